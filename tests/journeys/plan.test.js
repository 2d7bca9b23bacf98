import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startSite } from "./explorer.js";

const site = await startSite();
after(site.stop);
const still = { reducedMotion: "reduce" };

test("from a preset, each answer is two clicks away and starts with a sentence", () =>
  site.visit(async (explorer) => {
    await explorer.tab("Plan");
    const answers = {
      Training: /a step of Llama 3 70B takes an estimated/,
      Timeline: /A step of Llama 3 70B takes an estimated/,
      Inference: /141 GB of weights.* fits on 4 GPUs in 1 node/,
      Reliability: /fails every 4.81 d/,
      "Power and cost": /With 256 GPUs, it costs an estimated \$/,
      Advisor: /the most speed for the money is/,
      "Scale up or out": /As fabric.nodes goes from 8 to 256/,
      "Training accuracy": /median error of a step/,
      "Inference accuracy": /median error of the time between tokens/,
    };
    for (const [view, sentence] of Object.entries(answers)) {
      await explorer.click(view);
      assert.match(await explorer.text(".study .answer > :first-child"), sentence);
    }
  }, still));

test("one DGX Spark is priced against two", () =>
  site.visit(async (explorer) => {
    await explorer.run("Two DGX Sparks");
    await explorer.tab("Plan");
    await explorer.click("Inference");
    assert.match(await explorer.text(".dock table"), /1 GPU in 1 node.*\$0.79[^]+2 GPUs in 2 nodes.*\$1.79/);
  }, still));

test("a layout that does not fit is mended, shown on the fabric and run among the jobs", () =>
  site.visit(async (explorer) => {
    await explorer.tab("Plan");
    await explorer.set("training.tensor_parallel", "1");
    assert.match(await explorer.text(".study .sentence"), /does not fit.* too much/);
    await explorer.click("Use the suggested layout");
    assert.match(await explorer.text(".surface .legend"), /by each node's first GPU/);
    await explorer.click("Run two hours of it under Jobs");
    await explorer.page.getByRole("cell", { name: "Llama 3 70B" }).waitFor();
  }, still));

test("a dot of the advisor's chart names its design, and a click opens it", () =>
  site.visit(async (explorer) => {
    const { page } = explorer;
    await explorer.tab("Plan");
    await explorer.click("Advisor");
    assert.match(await explorer.text(".study .answer > :first-child"), /times as long as on|other workloads/);
    const chart = page.locator(".dock .chart canvas");
    await chart.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await chart.boundingBox();
    let readout = "";
    for (let down = 10; down < height && !readout; down += 20) {
      for (let across = 60; across < width && !readout; across += 20) {
        await page.mouse.move(x + across, y + down);
        readout = await page.locator(".dock .chart output").textContent();
      }
    }
    const [design, figures] = readout.split("\n");
    await page.mouse.down();
    await page.mouse.up();
    await page.waitForFunction((wanted) => document.querySelector("header .name").value === wanted, design);
    await explorer.click("Power and cost");
    assert.equal(await explorer.figure("hardware"), figures.split(" for ")[1]);
  }, still));

test("the palette opens the advisor, whose first designs show while the others are tried", () =>
  site.visit(async (explorer) => {
    const rowCounts = await explorer.page.evaluateHandle(() => {
      const counts = [];
      const note = () => counts.push(document.querySelectorAll(".study .answer[aria-busy=true] tbody tr").length);
      new MutationObserver(note).observe(document.body, { subtree: true, childList: true });
      return counts;
    });
    await explorer.run("Advisor", /Plan: Advisor/);
    const rows = await explorer.page.locator(".study tbody tr").count();
    assert.ok((await rowCounts.jsonValue()).some((count) => count > 0 && count < rows));
  }, still));

test("an advisor's design opens with the same figures, and the search can be stopped", () =>
  site.visit(async (explorer) => {
    await explorer.tab("Plan");
    await explorer.click("Advisor");
    const [design, time, price] = await explorer.page.locator(".dock tbody tr").first().locator("td").allInnerTexts();
    await explorer.page.getByRole("button", { name: design }).click();
    await explorer.page.locator("header .name").evaluate((name, wanted) => new Promise(function wait(done) {
      return name.value === wanted ? done() : requestAnimationFrame(() => wait(done));
    }), design);
    await explorer.click("Training");
    assert.equal(await explorer.figure("step"), time);
    await explorer.click("Power and cost");
    assert.equal(await explorer.figure("hardware"), price);

    await explorer.click("Advisor");
    await explorer.page.locator('[name="advisor.gpus"]').fill("65536");
    await explorer.page.keyboard.press("Tab");
    await explorer.page.locator("progress[value]").waitFor();
    await explorer.click("Stop");
    await explorer.page.getByRole("button", { name: "Restart" }).waitFor();
  }, still));
