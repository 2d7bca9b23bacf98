// The walk-throughs of docs/, done in the page. With PICTURES=FOLDER it also takes their pictures and the README's,
// which is how scripts/illustrate makes them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startSite } from "./explorer.js";

const site = await startSite();
after(() => site.stop());
const still = { reducedMotion: "reduce" };
const input = (name) => readFileSync(join("docs/walk-throughs", name));

async function takePicture({ page }, name) {
  if (!process.env.PICTURES) return;
  await page.mouse.move(0, 0);
  await page.evaluate(() => document.activeElement?.blur());
  await page.screenshot({ path: join(process.env.PICTURES, `${name}.png`) });
}

async function assertShows(explorer, expected) {
  assert.match(await explorer.text(".dock"), expected);
}

test("the first visit shows jobs that slow each other down", () =>
  site.visit(async (explorer) => {
    await explorer.page.getByText(/^[1-9]\d* jobs running, [1-9]\d* slowed/).waitFor();
    await explorer.click("Close the guide");
    const grip = await explorer.page.locator(".dock .grip").boundingBox();
    const [x, y] = [grip.x + grip.width / 2, grip.y + grip.height / 2];
    await explorer.drag([x, y], [x, y - 90]);
    await explorer.click("Back one event");
    await takePicture(explorer, "first-visit");
  }, still));

test("a student finds why a full fat tree is slow", () =>
  site.visit(async (explorer) => {
    const choose = async (key, value) => {
      await explorer.page.locator(`.dock [name="${key}"]`).selectOption(value);
      await explorer.settled();
    };
    await explorer.open("tree.toml", input("tree.toml"));
    await explorer.tab("Bisection");
    await assertShows(explorer, /800 Gb\/s/);
    await explorer.tab("Traffic");
    await assertShows(explorer, /54\.17 Gb\/s on average[^]+spine2:3 → core3:1\s+100%\s+300%/);
    await takePicture(explorer, "student");
    await choose("fabric.routing", "d-mod-k");
    await assertShows(explorer, /gets an estimated 100 Gb\/s/);
    await choose("traffic.pattern", "permutation");
    await assertShows(explorer, /gets an estimated 62\.5 Gb\/s/);
    await choose("fabric.routing", "adaptive");
    await assertShows(explorer, /gets an estimated 100 Gb\/s/);
  }, still));

test("an operator finds the slow cable, and that the fabric is faster without it", () =>
  site.visit(async (explorer) => {
    await explorer.drop("monday.txt", input("monday.txt"));
    await explorer.drop("tuesday.txt", input("tuesday.txt"));
    await assertShows(explorer, /1 cable removed, 1 cable slowed\.\s+In all: [^\n]+ 22\.8 ms → 72\.6 ms/);
    await explorer.click("Dismiss");
    await takePicture(explorer, "operator");
    await explorer.tab("Check-up");
    await assertShows(explorer, /1 leaf with 3 uplinks[^]+See leaf3:8 -- spine4:3/);
    await explorer.run("leaf3:8");
    await explorer.press("x");
    await explorer.tab("A against B");
    await assertShows(explorer, /In all: [^\n]+ 22\.8 ms → 36\.4 ms/);
    assert.match(String(await explorer.download("Save the changes as CSV")), /leaf3/);
  }, still));

test("an architect weighs a thinner fabric, and hands the comparison over", () =>
  site.visit(async (explorer) => {
    await explorer.open("pod.toml", input("pod.toml"));
    await explorer.click("Compare");
    await explorer.set("fabric.oversubscription", "3");
    await takePicture(explorer, "architect");
    await explorer.press("m");
    await assertShows(explorer, /Switches\s+48\s+32[^]+Hardware\s+\$34\.7 million\s+\$33\.5 million/);
    await assertShows(explorer, /step\s+7\.36 s\s+7\.43 s/i);
    await assertShows(explorer, /all-to-all\s+28 ms\s+49 ms/);
    await explorer.tab("Plan");
    await explorer.click("Power and cost");
    const hiddenWidths = await explorer.page.locator(".study .table").evaluateAll((tables) => tables.map((table) => table.scrollWidth - table.clientWidth));
    assert.deepEqual(hiddenWidths, [0, 0, 0]);
    await explorer.click("Review");
    await explorer.page.frameLocator("dialog iframe").getByText("Beside the alternative").first().waitFor();
  }, still));

test("an ML engineer finds a layout that finishes in time", () =>
  site.visit(async (explorer) => {
    await explorer.open("run.toml", input("run.toml"));
    await explorer.tab("Plan");
    await explorer.press("m");
    await assertShows(explorer, /4\.94 s, and 100 billion tokens take 5\.45 d/);
    await explorer.click("Timeline");
    await takePicture(explorer, "ml-engineer");
    await explorer.click("Training");
    await explorer.click("Use the suggested layout");
    await assertShows(explorer, /3\.71 s, and 100 billion tokens take 4\.1 d[^]+2\.9 s to 4\.7 s/);
  }, still));
