import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startSite } from "./explorer.js";

const site = await startSite();
after(site.stop);

const still = { reducedMotion: "reduce" };

// Two leaves of two hosts, with two cables between them.
const MONDAY = `Switch\t8 "S-a1"\t\t# "MF0;leaf-a:MQM9700/U1" enhanced port 0 lid 1 lmc 0
[1]\t"H-11"[1](11)\t\t# "ant mlx5_0" lid 11 4xNDR
[2]\t"H-21"[1](21)\t\t# "bee mlx5_0" lid 21 4xNDR
[5]\t"S-b1"[7]\t\t# "MF0;leaf-b:MQM9700/U1" lid 2 4xNDR
[6]\t"S-b1"[8]\t\t# "MF0;leaf-b:MQM9700/U1" lid 2 4xNDR

Switch\t8 "S-b1"\t\t# "MF0;leaf-b:MQM9700/U1" enhanced port 0 lid 2 lmc 0
[1]\t"H-31"[1](31)\t\t# "cat mlx5_0" lid 31 4xNDR
[2]\t"H-41"[1](41)\t\t# "dog mlx5_0" lid 41 4xNDR
[7]\t"S-a1"[5]\t\t# "MF0;leaf-a:MQM9700/U1" lid 1 4xNDR
[8]\t"S-a1"[6]\t\t# "MF0;leaf-a:MQM9700/U1" lid 1 4xNDR
`;
const TUESDAY = MONDAY.replace(/^\[6\].*\n/m, "").replace(/^\[8\].*\n/m, "");
const SLURM_CONF = "NodeName=ant,bee,cat,dog CPUs=64 Gres=gpu:h200:4\n";

async function assertNamesTheCable(explorer) {
  assert.equal(await explorer.text(".dock .sentence"), "From A to B: 1 cable removed.");
  const change = await explorer.text(".dock .findings");
  assert.match(change, /leaf-a port 6 \(MQM9700, GUID 0x0+a1\) to leaf-b port 8 \(MQM9700, GUID 0x0+b1\)/);
  assert.match(change, /bisection 800 Gb\/s → 400 Gb\/s/);
}

test("a later dump that lacks a cable gives both its ends, also after a reload and as CSV", () =>
  site.visit(async (explorer) => {
    await explorer.open("monday.txt", MONDAY);
    await explorer.drop("tuesday.txt", TUESDAY);
    await assertNamesTheCable(explorer);
    await explorer.reload();
    await assertNamesTheCable(explorer);
    const csv = String(await explorer.download("Save the changes as CSV"));
    assert.match(csv, /^removed,cable,leaf-a:6 -- leaf-b:8,leaf-a,6,.*,leaf-b,8,/m);
  }, still));

test("two dumps of one fabric that are dropped together are compared", () =>
  site.visit(async (explorer) => {
    await explorer.dropTogether({ "2.txt": TUESDAY, "1.txt": MONDAY });
    await assertNamesTheCable(explorer);
  }, still));

test("the inspector leaves B in sight, and the list of changes can end the comparison", () =>
  site.visit(async (explorer) => {
    const { page } = explorer;
    await explorer.dropTogether({ "2.txt": TUESDAY, "1.txt": MONDAY });
    await explorer.run("bee");
    const isBesideInspector = () => document.querySelector("#fabric").getBoundingClientRect().right <= document.querySelector(".inspector").getBoundingClientRect().left;
    await page.waitForFunction(isBesideInspector);
    await explorer.click("Stop comparing");
    assert.equal(await page.locator(".surface.pinned").count(), 0);
    assert.equal(await explorer.figure("bisection"), "400 Gb/s");
  }, still));

test("while a double click may go on, the new inspector takes no click and moves no picture", () =>
  site.visit(async (explorer) => {
    const { page } = explorer;
    await explorer.dropTogether({ "2.txt": TUESDAY, "1.txt": MONDAY });
    // The moment must last however slow the machine is.
    await page.locator("main").evaluate((main) => main.style.setProperty("--double-click", "600s"));
    const before = await page.locator("#fabric").boundingBox();
    await explorer.run("bee");
    assert.deepEqual(await page.locator("#fabric").boundingBox(), before);
    const { x, y } = await page.locator(".inspector").getByRole("button", { name: "Delete" }).boundingBox();
    await explorer.clickAt([x + 5, y + 5]);
    assert.equal(await explorer.figure("nodes"), "4");
  }, still));

test("wiring, GPUs and jobs that are dropped together make one cluster", () =>
  site.visit(async (explorer) => {
    const jobs = "job,submit,run_time,gpus\na,0,60,4\nb,10,60,8\n";
    await explorer.dropTogether({ "jobs.csv": jobs, "slurm.conf": SLURM_CONF, "dump.txt": MONDAY });
    assert.deepEqual(await explorer.figures("nodes", "gpus"), ["4", "16"]);
    assert.match(await explorer.text(".dock .panel"), /2 jobs/);
  }, still));

test("a list of nodes that is dropped later adds to the cluster, until Undo", () =>
  site.visit(async (explorer) => {
    await explorer.open("dump.txt", MONDAY);
    await explorer.drop("slurm.conf", SLURM_CONF);
    assert.deepEqual(await explorer.figures("switches", "gpus"), ["2", "16"]);
    await explorer.press("Control+z");
    assert.equal(await explorer.figure("gpus"), "4");
  }, still));

test("a later dump keeps the GPUs that a list gave, and Back returns to the earlier one", () =>
  site.visit(async (explorer) => {
    await explorer.dropTogether({ "slurm.conf": SLURM_CONF, "monday.txt": MONDAY });
    await explorer.drop("tuesday.txt", TUESDAY);
    await assertNamesTheCable(explorer);
    assert.deepEqual(await explorer.figures("gpus", "cables"), ["16", "5"]);
    await explorer.page.goBack();
    await explorer.settled();
    assert.deepEqual(await explorer.figures("gpus", "cables"), ["16", "6"]);
  }, still));
