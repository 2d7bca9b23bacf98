import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startSite } from "./explorer.js";

const site = await startSite();
after(site.stop);
const still = { reducedMotion: "reduce" };

const INCAST = `[fabric]\nkind = "leaf-spine"\nleaves = 2\nspines = 2\nnodes_per_leaf = 3\ntechnology = "roce"
[traffic]\npattern = "incast"\n[packets]\ncongestion_control = "none"\nbuffer = "64 KiB"\nbytes = "2 MB"`;

const moment = (explorer) => explorer.page.locator(".packet-player .quiet");
const clock = (explorer) => explorer.text(".packet-player .clock");

async function openPackets(explorer, scenario) {
  await explorer.paste(scenario);
  await explorer.tab("Packets");
  await moment(explorer).getByText("on cables").waitFor();
}

async function scrub(explorer, step) {
  const before = await moment(explorer).innerText();
  await explorer.page.getByRole("slider", { name: "Time", exact: true }).fill(String(step));
  await explorer.page.waitForFunction((old) => document.querySelector(".packet-player .quiet").innerText !== old, before);
  await explorer.settled();
  return moment(explorer).innerText();
}

// The dock's own field, since the Build form may have one of the same name.
async function setInDock(explorer, key, value) {
  const control = explorer.page.locator(`.dock [name="${key}"]`);
  if (await control.evaluate((element) => element.tagName === "SELECT")) await control.selectOption(value);
  else await control.fill(value);
  await control.blur();
  await explorer.settled();
}

test("an incast can be scrubbed both ways, and its queues and buffers opened", () =>
  site.visit(async (explorer) => {
    await openPackets(explorer, INCAST);
    const early = await scrub(explorer, 200);
    const earlyPicture = await explorer.pixels("#fabric");
    assert.match(early, /[1-9] ports? paused/);
    await scrub(explorer, 1500);
    assert.notEqual(await explorer.pixels("#fabric"), earlyPicture);
    assert.equal(await scrub(explorer, 200), early);
    assert.equal(await explorer.pixels("#fabric"), earlyPicture);

    await explorer.page.getByText("The longest queue, leaf1:1 → node1:1").waitFor();
    await explorer.clickPart("spine1");
    await explorer.page.getByText(/^Inside spine1: input buffers of 64 KiB/).waitFor();
    await explorer.page.getByText(/^The queue, spine1:1 → leaf1/).waitFor();
  }, still));

test("packets play on through a change, and drops and marks show in the figures", () =>
  site.visit(async (explorer) => {
    await openPackets(explorer, INCAST);
    await explorer.page.waitForFunction(() => /[1-9]\d* delivered/.test(document.querySelector(".packet-player .quiet").innerText));
    await explorer.click("Pause");
    const stopped = await clock(explorer);
    await setInDock(explorer, "packets.flow_control", "drop");
    assert.notEqual(await explorer.figure("dropped"), "0");
    assert.equal(await clock(explorer), stopped);

    await explorer.click("Play");
    await explorer.clickPart("spine2");
    await explorer.run("Fail or restore");
    await explorer.page.getByText("no route of this traffic passes what is selected").waitFor();
    await explorer.page.waitForFunction((old) => document.querySelector(".packet-player .clock").innerText !== old, stopped);

    await setInDock(explorer, "packets.congestion_control", "dcqcn");
    assert.notEqual(await explorer.figure("marked"), "0");
    await explorer.click("Results");
    assert.match(await explorer.text(".dock table"), /node2 → node1/);
    await explorer.reload();
    assert.match(await explorer.text(".dock .sentence"), /^Under tail drop and DCQCN/);
  }));

test("a ring's cycle is in the check-up, locks when asked to, and is cured", () =>
  site.visit(async (explorer) => {
    await explorer.paste(`[fabric]\nkind = "ring"\nnodes = 8\nrouting = "dimension-order"`);
    await explorer.tab("Check-up");
    assert.match(await explorer.text(".findings"), /can deadlock round 8 cables/);
    await explorer.tab("Packets");
    await explorer.click("Deadlock");
    assert.match(await explorer.text(".stage .legend"), /each waits for the next/);
    await explorer.click("Watch it lock on one channel");
    assert.match(await explorer.text(".dock .sentence"), /^The fabric deadlocks after/);
    await moment(explorer).getByText("on cables").waitFor();
    assert.match(await scrub(explorer, 2000), /^Deadlock\./);

    await explorer.click("Deadlock");
    await explorer.click("Route up*/down*");
    assert.match(await explorer.text(".dock .sentence"), /cannot deadlock/);
  }, still));

test("the studies chart latency against load, and one network against three", () =>
  site.visit(async (explorer) => {
    await openPackets(explorer, `[fabric]\nkind = "star"\nnodes = 5\n[traffic]\npattern = "incast"\n[packets]\nload = 0.1\nduration = "1 ms"`);
    await explorer.click("Latency against load");
    assert.match(await explorer.figure("saturation"), /^2[3-7]%$/, "four senders share one cable");
    await explorer.click("One network or three");
    const [shared, separate] = (await explorer.figures("shared-time", "separate-time")).map(Number.parseFloat);
    assert.ok(shared > separate, `${shared} against ${separate}`);
    await explorer.click("Watch it as built");
    assert.match(await explorer.text(".stage .legend"), /storage/);
  }, still));

test("too much work is refused with a selection that plays, and a long run can be stopped", () =>
  site.visit(async (explorer) => {
    await explorer.paste(`[fabric]\nkind = "clos"\nnodes = 1024\n[packets]\nbytes = "200 MB"`);
    await explorer.tab("Packets");
    assert.match(await explorer.text(".dock .sentence"), /limit of 100,000,000 packet hops/);
    await explorer.page.getByRole("button", { name: /^Play the first \d+ nodes$/ }).click();
    await explorer.page.getByRole("button", { name: "Stop" }).click();
    await explorer.page.getByRole("button", { name: "Restart" }).waitFor();
    await setInDock(explorer, "packets.bytes", "100 kB");
    await moment(explorer).getByText("on cables").waitFor();
  }, still));
