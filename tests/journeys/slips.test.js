// The small slips of real hands: a double click, a tap before Enter.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { startSite } from "./explorer.js";

const site = await startSite();
after(site.stop);
const still = { reducedMotion: "reduce" };
const RING = '[fabric]\nkind = "ring"\nnodes = 6\n';

test("after the palette finds a part, keys go to the picture", () =>
  site.visit(async (explorer) => {
    await explorer.paste(RING);
    await explorer.page.locator('[name="fabric.kind"]').focus();
    await explorer.run("node3");
    await explorer.press("f");
    assert.equal(await explorer.page.locator('[name="fabric.kind"]').inputValue(), "ring");
    await explorer.page.locator("#fabric:focus").waitFor();
  }, still));

test("a double click draws one node", () =>
  site.visit(async (explorer) => {
    await explorer.run("Empty page");
    await explorer.click("Add a node");
    await explorer.page.mouse.dblclick(...(await explorer.spot(0.4, 0.5)));
    await explorer.settled();
    assert.equal(await explorer.figure("nodes"), "1");
  }, still));

test("by touch, a typed value goes to the switch that it was typed for", () =>
  site.visit(async (explorer) => {
    await explorer.paste('[fabric]\nkind = "fat-tree"\nk = 4\n');
    const [first, second] = [await explorer.find("leaf1"), await explorer.find("leaf5")];
    const tap = async (spot) => {
      await explorer.page.touchscreen.tap(...spot);
      await explorer.settled();
    };
    const ports = explorer.page.locator('.inspector [name="ports"]');
    await tap(first);
    await ports.fill("48");
    await tap(second);
    assert.notEqual(await ports.inputValue(), "48");
    await tap(first);
    assert.equal(await ports.inputValue(), "48");
  }, { ...still, hasTouch: true }));

test("Ctrl+S inside a field saves what was typed there", () =>
  site.visit(async (explorer) => {
    await explorer.page.locator('[name="fabric.nodes"]').fill("8");
    const [download] = await Promise.all([explorer.page.waitForEvent("download"), explorer.press("Control+s")]);
    assert.match(readFileSync(await download.path(), "utf8"), /^nodes = 8\b/m);
  }, still));

test("clearing From leaves To where it is", () =>
  site.visit(async (explorer) => {
    await explorer.paste(RING);
    await explorer.tab("Routes");
    const [from, to] = ["From", "To"].map((label) => explorer.page.getByLabel(label, { exact: true }));
    const end = await to.inputValue();
    await from.fill("");
    await explorer.press("Tab");
    assert.deepEqual([await from.inputValue(), await to.inputValue()], ["", end]);
    await explorer.clickPart("node2");
    assert.deepEqual([await from.inputValue(), await to.inputValue()], ["node2", end]);
  }, still));

test("listed jobs and failures can be removed one by one", () =>
  site.visit(async (explorer) => {
    const job = (name) => `[[workload.jobs]]\nname = "${name}"\nnodes = 1\nrun_time = "1 h"\n`;
    await explorer.paste(`${RING}${job("first")}${job("second")}[[workload.failures.scheduled]]\npart = "node6"\nat = "10 s"\n`);
    await explorer.tab("Jobs");
    await explorer.click("Add");
    const removers = () => explorer.page.locator(".dock .rows button span:first-child").allInnerTexts();
    assert.deepEqual(await removers(), ["first (training)", "second (training)", "node6 at 10 s"]);
    await explorer.click("Remove first (training)");
    await explorer.click("Remove node6 at 10 s");
    assert.deepEqual(await removers(), ["second (training)"]);
  }, still));

test("the answer to one edit leaves alone what is being typed for the next", () =>
  site.visit(async (explorer) => {
    const field = explorer.page.locator('[name="fabric.nodes"]');
    await field.evaluate((input) => {
      for (const [text, event] of [["64", "change"], ["4", "input"]]) {
        input.focus();
        input.value = text;
        input.dispatchEvent(new Event(event, { bubbles: true }));
      }
    });
    await explorer.settled();
    assert.equal(await explorer.figure("nodes"), "64");
    await field.press("8");
    await explorer.press("Enter");
    assert.equal(await explorer.figure("nodes"), "48");
  }, still));

test("Stop says that it has dropped a change", () =>
  site.visit(async (explorer) => {
    await explorer.page.locator('[name="fabric.nodes"]').evaluate(async (input) => {
      input.value = "64";
      input.dispatchEvent(new Event("change", { bubbles: true }));
      // The page updates in microtasks, all of which run before a worker's answer is heard.
      for (let turn = 0; turn < 1000 && !document.querySelector(".working button"); turn++) await Promise.resolve();
      document.querySelector(".working button").click();
    });
    await explorer.page.getByText("Any change that was still under way has not been made.").waitFor();
    assert.equal(await explorer.figure("nodes"), "32");
  }, still));
