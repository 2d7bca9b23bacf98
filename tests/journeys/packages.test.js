import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { Explorer, FOLDER, startSite } from "./explorer.js";
import { fromFolder, serve } from "./server.js";

const outside = mkdtempSync(join(tmpdir(), "fabricscope-"));
after(() => rmSync(outside, { recursive: true }));
const run = (command, ...args) => execFileSync(command, args, { cwd: outside, encoding: "utf8" });
run(resolve("scripts/package"), "--built");
const packed = (ending) => resolve("target/packages", readdirSync("target/packages").find((name) => name.endsWith(ending)));

async function runsTheMainJob(folder) {
  const site = await startSite({ folder: join(outside, folder) });
  try {
    await site.visit(async (explorer) => {
      assert.deepEqual(await explorer.figures("gpus", "bisection"), ["256", "19.2 Tb/s"]);
      await explorer.page.getByText(/^[1-9]\d* jobs running/).waitFor();
    });
  } finally {
    await site.stop();
  }
}

test("the archive runs on a plain static server", () => {
  run("tar", "-xzf", packed(".tar.gz"));
  return runsTheMainJob("fabricscope");
});

test("an mdBook that follows docs/embedding.md has a live figure", async (context) => {
  const guide = readFileSync("docs/embedding.md", "utf8");
  const [, folder, script, head] = guide.match(/^\| mdBook \| `(.+?)` \| `(.+?)` to `(.+?)` \|$/m);
  const [, figure] = guide.match(/^```markdown\n(.+)\n```$/m);
  run("mdbook", "init", "--force", "--ignore", "none", "--title", "Our cluster", "notes");
  const notes = join(outside, "notes");
  run("tar", "-xzf", packed(".tar.gz"), "-C", join(notes, folder));
  mkdirSync(join(notes, "theme"));
  writeFileSync(join(notes, head), script);
  // The page is in a folder, so that both paths have to be relative.
  mkdirSync(join(notes, "src/fabric"));
  writeFileSync(join(notes, "src/SUMMARY.md"), "- [Our torus](fabric/torus.md)\n");
  writeFileSync(join(notes, "src/fabric/torus.md"), `# Our torus\n\n${figure}\n`);
  writeFileSync(join(notes, "src/fabric/torus.toml"), '[fabric]\nkind = "torus"\nshape = [8, 8]\n');
  run("mdbook", "build", "notes");

  const site = await startSite({ folder: join(notes, "book") });
  context.after(() => site.stop());
  const { page } = new Explorer(await site.browser.newPage());
  await page.goto(`${site.address}fabric/torus.html`);
  const report = await page.waitForFunction(() => document.querySelector("fabric-scope").report);
  assert.equal((await report.jsonValue()).bisection.upper_gbps, 1600);
});

test("the npm package gives a new project the core, its types and the site", () => {
  writeFileSync(join(outside, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", "--no-fund", packed(".tgz"));
  writeFileSync(join(outside, "main.js"), `
    import { analyze, bom, collective, exportAs, partsCsv, review, route, schedule, share, train } from "fabricscope";
    const torus = await share('[fabric]\\nkind = "torus"\\nshape = [8, 8]');
    const { fabric, bisection } = await analyze(torus);
    const { results } = await collective(torus, { sizes: [2 ** 33] });
    const refusal = await analyze("[fabric]\\nknd = 1").catch((error) => error.message);
    const { path } = await route(torus, "node1", "node3");
    const { job_count } = await schedule(null, { log: "submit,run time,gpus\\n0,10,1\\n5,10,2\\n" });
    const { gpus } = await train(torus, { set: { "node.model": "dgx-h100", "fabric.shape": [2, 2] } });
    const sizes = await Promise.all(["1GiB", -1, NaN].map((size) => collective(torus, { sizes: [size] }).then((report) => report.results[0].bytes, () => "refused")));
    const bill = await bom(torus);
    const { total_dollars } = await bom(await exportAs(torus, "cable-plan"));
    const page = await review(torus, { alternative: '[fabric]\\nkind = "ring"\\nnodes = 64', address: "https://example.org/" });
    const handedOver = [bill.cables.length, Math.abs(total_dollars - bill.total_dollars) < 1, (await partsCsv(torus)).split(",")[0], /Beside the alternative[^]+href="https:..example.org.#v1/.test(page)];
    console.log(JSON.stringify([fabric.diameter_hops, bisection.upper_gbps, results[0].bytes, refusal, [path, job_count, gpus, sizes], handedOver]));`);
  const [diameter, bisection, bytes, refusal, others, handedOver] = JSON.parse(run("node", "main.js"));
  assert.deepEqual(handedOver, [128, true, "part", true]);
  assert.deepEqual(others, [["node1", "node2", "node3"], 2, 32, [2 ** 30, "refused", "refused"]]);
  assert.deepEqual([diameter, bisection, bytes], [8, 1600, 2 ** 33]);
  assert.match(refusal, /line 2.*did you mean `kind`/);
  run(resolve("node_modules/.bin/tsc"), "--noEmit", "--strict", "--checkJs", "--module", "nodenext", "--target", "es2022", "main.js");
  return runsTheMainJob("node_modules/fabricscope/site");
});

test("after one visit the site works offline, and a half-published version is never stored", async (context) => {
  const [site, read] = [await startSite(), fromFolder(FOLDER)];
  let publish = read;
  const server = await serve((file) => publish(file));
  context.after(() => Promise.all([site.stop(), server.stop()]));
  const explorer = new Explorer(await site.browser.newPage({ reducedMotion: "reduce" }));
  await explorer.go(server.address);
  await explorer.page.waitForFunction(() => navigator.serviceWorker.controller);

  // The next version's list of files is there, and its page is not yet.
  publish = async (file) => (file === "offline.js" ? String(await read(file)).replace("FILES = [", 'FILES = ["next-0123456789abcdef.js",') : file.startsWith("next") ? " " : read(file));
  const outcome = await explorer.page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    while (installing?.state === "installing") await new Promise((changed) => installing.addEventListener("statechange", changed));
    return [installing?.state ?? "redundant", (await caches.keys()).length];
  });
  assert.deepEqual(outcome, ["redundant", 1]);

  server.stop();
  await explorer.reload();
  await explorer.set("fabric.nodes", "16");
  assert.equal(await explorer.figure("gpus"), "128");

  await explorer.page.goto(`${server.address}manual/`);
  await explorer.page.waitForFunction(() => document.querySelector("fabric-scope").report?.fabric.gpus === 256);
});

test("the offline cache keeps one build whole until its last page closes, and then holds the next", async (context) => {
  const [site, read] = [await startSite(), fromFolder(FOLDER)];
  const listing = String(await read("offline.js"));
  const [, hash] = listing.match(/explorer-([0-9a-f]+)\.js/);
  const nextHash = "f".repeat(hash.length);
  // The same site under other file names. The first build's names are gone from the server.
  const nextBuild = async (file) => {
    const content = !file.includes(hash) && (await read(file.replace(nextHash, hash)));
    if (!content) return null;
    const text = content.toString("latin1").replaceAll(hash, nextHash);
    return Buffer.from(file === "index.html" ? text.replaceAll(/integrity="[^"]*"/g, "") : text, "latin1");
  };
  let publish = read;
  const server = await serve((file) => publish(file));
  context.after(() => Promise.all([site.stop(), server.stop()]));
  const profile = await site.browser.newContext({ reducedMotion: "reduce" });
  const first = new Explorer(await profile.newPage());
  await first.go(server.address);
  await first.page.waitForFunction(() => navigator.serviceWorker.controller);

  publish = nextBuild;
  await first.page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    while (installing?.state === "installing") await new Promise((changed) => installing.addEventListener("statechange", changed));
  });
  await first.set("fabric.nodes", "16");
  assert.equal(await first.figure("gpus"), "128");
  await first.page.close();

  server.stop();
  const second = new Explorer(await profile.newPage());
  const runsNextBuild = async () => (await second.page.content()).includes(nextHash);
  for (let tries = 0; tries < 20 && !(await runsNextBuild()); tries++) {
    await second.page.goto("about:blank");
    await second.page.waitForTimeout(300);
    await second.go(server.address);
  }
  assert.ok(await runsNextBuild());
  assert.equal(await second.figure("gpus"), "128");
  assert.equal(await second.page.evaluate(async () => (await caches.keys()).length), 1);
});
