import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startSite } from "./explorer.js";

const site = await startSite();
after(site.stop);
const still = { reducedMotion: "reduce" };
const stepSeconds = async (explorer) => Number((await explorer.text(".study .sentence")).match(/estimated ([\d.]+) s/)[1]);
const timelinePixels = (explorer) => explorer.pixels(".timeline canvas");

test("two clicks from the gallery play DeepSeek-V3's step, and a third slows a NIC", () =>
  site.visit(async (explorer) => {
    const { page } = explorer;
    await explorer.click("Examples");
    await page.getByRole("button", { name: /Training DeepSeek-V3/ }).click();
    await page.getByText(/A step of DeepSeek-V3 takes an estimated/).waitFor();
    await page.locator(".surface .legend", { hasText: /near idle|a third|two thirds|full/ }).waitFor();
    const time = page.locator(".timeline").getByRole("slider", { name: "Time" });
    await page.waitForFunction((slider) => Number(slider.value) > 0, await time.elementHandle());

    const sound = await stepSeconds(explorer);
    await page.getByRole("button", { name: "Slow a NIC" }).click();
    await page.getByText(/It loses \d+(\.\d)?% to a slow link \(node\d+:/).waitFor();
    assert.ok((await stepSeconds(explorer)) > 1.1 * sound);
    await page.getByRole("button", { name: "Mend the NIC" }).click();
    await page.getByRole("button", { name: "Slow a NIC" }).waitFor();
    assert.equal(await stepSeconds(explorer), sound);
  }));

test("the timeline zooms, singles out its critical path, tells of a bar and is saved as a trace", () =>
  site.visit(async (explorer) => {
    const { page } = explorer;
    await explorer.tab("Plan");
    await explorer.set("training.pipeline_parallel", "4");
    await explorer.set("training.tensor_parallel", "8");
    assert.match(await explorer.text(".study"), /weights [\d.]+ GB[^]*gradients[^]*optimizer[^]*activations/);
    await explorer.click("Timeline");

    const whole = await timelinePixels(explorer);
    await explorer.click("Zoom the timeline in");
    assert.notEqual(await timelinePixels(explorer), whole);
    await explorer.click("Zoom the timeline out");
    assert.equal(await timelinePixels(explorer), whole);
    await explorer.click("Critical path");
    assert.notEqual(await timelinePixels(explorer), whole);

    await page.locator(".timeline canvas").hover({ position: { x: 300, y: 4 } });
    assert.match(await explorer.text(".timeline figcaption"), /Stage 1, (forward|backward) of micro-batch \d+/);

    const { traceEvents } = JSON.parse(await explorer.download("Save trace"));
    const stages = new Set(traceEvents.filter((event) => event.cat === "backward").map((event) => event.pid));
    assert.equal(stages.size, 4);
  }, still));

test("a dropped config.json gives the open cluster its model, and a reload keeps it", () =>
  site.visit(async (explorer) => {
    const config = { model_type: "llama", hidden_size: 2048, intermediate_size: 8192, num_hidden_layers: 16, num_attention_heads: 32, num_key_value_heads: 8, vocab_size: 128256 };
    await explorer.drop("config.json", JSON.stringify(config));
    await explorer.reload();
    await explorer.tab("Plan");
    assert.match(await explorer.text(".study .sentence"), /256 GPUs.*a step of your model takes/);
    assert.equal(await explorer.page.locator('[name="training.layers"]').inputValue(), "16");
  }, still));
