// The core on large fabrics, natively and in Chromium, and how soon an edit shows in the page.
import { readFileSync } from "node:fs";
import { startSite } from "../tests/journeys/explorer.js";
import { exported, rails, scratch, shown, stopwatch } from "./timing.js";

const large = scratch("large.toml", rails(16_384));
// Rows without a port describe a device.
const cables = exported(large, "csv").trim().split("\n").slice(1).filter((row) => row.split(",")[1]);
const ten = Array.from({ length: 10 }, (_, place) => cables[Math.floor(((place + 0.5) * cables.length) / 10)].split(",").slice(0, 2).join(":"));
const fabrics = {
  "16,384 GPUs": scratch("small.toml", rails(2048)),
  "131,072 GPUs": large,
  "131,072 GPUs, ten cables cut": scratch("cut.toml", `${rails(16_384)}[edits]\nfail = ${JSON.stringify(ten)}\n`),
};

// The page's own module, called as the npm package does. Each call builds the cluster anew.
async function inChromium([text, parts]) {
  const engine = await import(new URL("engine.js", location.href));
  await engine.default();
  const commandOf = (part) => (part === "analyze" ? { analyze: {} } : { collective: { op: part, sizes: [2 ** 30] } });
  const once = () => {
    const start = performance.now();
    for (const part of parts) engine.call(JSON.stringify({ command: commandOf(part) }), new TextEncoder().encode(text));
    return (performance.now() - start) / 1000;
  };
  return Math.min(once(), once(), once());
}

// From the change of a field until each part of the headline is new: the fabric's figures, the collective and the jobs.
async function editTimes() {
  const field = document.querySelector('[name="fabric.oversubscription"]');
  const headline = document.querySelector(".headline");
  const parts = [...headline.querySelectorAll(".answer")];
  const times = parts.map(() => []);
  const until = (holds) => new Promise((done) => new MutationObserver((_, observer) => holds() && done(observer.disconnect())).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true }));
  const bisection = () => headline.querySelector("[data-figure=bisection]").textContent;
  for (let turn = 0; turn < 15; turn++) {
    const [before, start] = [bisection(), performance.now()];
    field.value = String(((turn + 1) % 3) + 1);
    field.dispatchEvent(new Event("change", { bubbles: true }));
    await Promise.all(parts.map(async (part, place) => {
      await until(() => bisection() !== before && part.ariaBusy !== "true");
      times[place].push((performance.now() - start) / 1000);
    }));
    await new Promise((done) => setTimeout(done, 1000));
  }
  return times.map((ofPart) => ofPart.toSorted((a, b) => a - b));
}

const cut = stopwatch(large, ["cut"]);
console.log(`A cut cable on 131,072 GPUs, natively: the picture after ${shown(cut.picture)}, the fabric's figures after ${shown(cut.headline)}, the all-reduce after ${shown(cut.cut)}`);

const site = await startSite();
await site.visit(async (explorer) => {
  await explorer.paste(rails(256, 64));
  const times = await explorer.page.evaluate(editTimes);
  for (const [place, part] of ["the fabric's figures", "the all-reduce", "the jobs' stretch"].entries()) {
    console.log(`An edit on 2,048 GPUs, until ${part}: ${shown(times[place][7])} at the median of 15, ${shown(times[place].at(-1))} at most`);
  }
  for (const [name, file] of Object.entries(fabrics)) {
    for (const parts of [["analyze", "all-reduce"], ["all-to-all"]]) {
      const native = stopwatch(file, parts);
      const seconds = parts.reduce((sum, part) => sum + native[part], native.open);
      const browser = await explorer.page.evaluate(inChromium, [readFileSync(file, "utf8"), parts]);
      const ratio = (browser / (seconds + (parts.length - 1) * native.open)).toFixed(1);
      console.log(`${name}, ${parts.join(" and ")}: ${shown(seconds)} in ${native.mebibytes.toFixed(0)} MiB; Chromium takes ${ratio} times as long`);
    }
  }
}, { reducedMotion: "reduce" });
await site.stop();
