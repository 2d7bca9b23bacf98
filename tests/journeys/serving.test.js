import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startSite } from "./explorer.js";

const site = await startSite();
after(site.stop);
const still = { reducedMotion: "reduce" };
const showMore = (explorer) => explorer.page.locator(".dock .settings").getByText("More", { exact: true }).click();

test("a model is served, a larger batch trades latency for throughput, and a rate gives the replicas", () =>
  site.visit(async (explorer) => {
    const amount = async (key) => parseFloat((await explorer.figure(key)).replaceAll(",", ""));
    await explorer.tab("Plan");
    await explorer.click("Inference");
    assert.match(await explorer.text(".study"), /Software versions alone move real runs by tens of percent/);
    await explorer.page.getByRole("img", { name: "Tokens/s against batch" }).waitFor();

    const betweenTokens = await amount("inter-token");
    const throughput = await amount("serving-tokens");
    await explorer.set("inference.batch", "32");
    assert.ok((await amount("inter-token")) > betweenTokens);
    assert.ok((await amount("serving-tokens")) > throughput);

    await explorer.set("inference.requests_per_second", "20");
    const replicas = await amount("replicas");
    await showMore(explorer);
    await explorer.set("inference.inter_token_target", "25 ms");
    assert.ok((await amount("replicas")) > replicas);

    await explorer.set("inference.gpus", "1");
    assert.match(await explorer.text(".study .sentence"), /does not fit on 1 GPU.* would fit on 4 GPUs/);
  }, still));

test("with separate prefill, the KV cache takes time to cross the fabric", () =>
  site.visit(async (explorer) => {
    await explorer.tab("Plan");
    await explorer.click("Inference");
    assert.match(await explorer.text(".study .legend"), /Others' prompts/);
    await showMore(explorer);
    await explorer.set("inference.separate_prefill", "true");
    assert.doesNotMatch(await explorer.text(".study .legend"), /Others' prompts/);
    assert.match(await explorer.text(".study"), /The KV cache of each takes [\d.]+ ms/);
  }, still));
