// A link or a reload goes on from where the user was, and a new document starts clean.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Explorer, startSite } from "./explorer.js";

const site = await startSite();
after(site.stop);
const still = { reducedMotion: "reduce" };
const ring = (nodes) => `name = "Ring"\n[fabric]\nkind = "ring"\nnodes = ${nodes}\n`;
// The address follows the view once it has rested.
const ADDRESS_DELAY_MS = 700;

// Opens the address in a profile that has stored nothing.
async function inFreshProfile(explorer, journey) {
  await explorer.page.waitForTimeout(ADDRESS_DELAY_MS);
  const page = await site.browser.newPage({ ...still, viewport: { width: 1440, height: 900 } });
  const visitor = new Explorer(page);
  await visitor.go(explorer.page.url());
  await journey(visitor);
  await page.close();
}

test("a link holds a whole selection and both sides of a cut", () =>
  site.visit(async (explorer) => {
    await explorer.paste(ring(80));
    await explorer.tab("Bisection");
    const sides = explorer.page.locator(".settings button");
    await explorer.run("node1", /^node1\b/);
    await sides.nth(0).click();
    await explorer.run("node9", /^node9\b/);
    await sides.nth(1).click();
    await explorer.page.locator("#fabric").focus();
    await explorer.press("Control+a");
    const [inspected, cut] = [await explorer.text(".inspector"), await explorer.text(".settings")];
    assert.match(inspected, /\b80\b/);
    assert.match(cut, /200 Gb\/s/);
    await inFreshProfile(explorer, async (visitor) => {
      assert.equal(await visitor.text(".inspector"), inspected);
      assert.equal(await visitor.text(".settings"), cut);
    });
  }, still));

test("a link holds the step shown and the sweep", () =>
  site.visit(async (explorer) => {
    await explorer.paste(ring(4));
    await explorer.tab("Collectives");
    await explorer.click("Step through");
    await explorer.click("Next step");
    await explorer.click("Next step");
    await inFreshProfile(explorer, (visitor) => visitor.page.getByText(/^Step 2 of/).waitFor());

    await explorer.tab("Plan");
    await explorer.click("Scale up or out");
    await explorer.choose("Chart", "diameter");
    await explorer.page.getByLabel("Values").fill("6, 10");
    await explorer.press("Tab");
    await inFreshProfile(explorer, (visitor) => visitor.page.getByText(/from 6 to 10.*from 3 hops to 5 hops/).waitFor());
  }, still));

test("a lesson keeps its step and guess, and can be finished after a wrong turn and a reload", () =>
  site.visit(async (explorer) => {
    await explorer.run("Rails and planes");
    await explorer.click("Next");
    await explorer.click("No");
    await inFreshProfile(explorer, (visitor) => visitor.page.getByText(/^Not so\./).waitFor());
    await explorer.click("Next");
    await explorer.set("fabric.kind", "ring");
    await explorer.page.waitForTimeout(ADDRESS_DELAY_MS);
    await explorer.reload();
    assert.match(await explorer.text(".lesson h2"), /step 3 of 3/i);
    await explorer.click("Start again");
    assert.equal(await explorer.figure("gpus"), "512");
    await explorer.set("fabric.kind", "ring");
    await explorer.click("Show me");
    await explorer.click("Finish");
    await explorer.page.getByText("0 of 2 right at the first try.").waitFor();
  }, still));

test("a reload straight after Next stays on the step, whose explanation ignores the reader's changes", () =>
  site.visit(async (explorer) => {
    await explorer.run("Rails and planes");
    await explorer.page.getByRole("button", { name: "Next" }).click();
    await explorer.reload();
    assert.match(await explorer.text(".lesson h2"), /step 2 of 3/i);
    await explorer.click("No");
    await explorer.set("fabric.nodes", "2");
    assert.match(await explorer.text(".lesson p[role=status]"), /with 8 switches against 24/);
  }, still));

test("a forced algorithm does not reach the next cluster", () =>
  site.visit(async (explorer) => {
    await explorer.paste(ring(16));
    const unforced = await explorer.figure("collective");
    await explorer.paste(ring(8));
    await explorer.tab("Collectives");
    await explorer.choose("Algorithm", "tree");
    await explorer.paste(ring(16));
    assert.equal(await explorer.figure("collective"), unforced);
    assert.equal(await explorer.page.getByLabel("Algorithm", { exact: true }).inputValue(), "auto");
  }, still));

test("a comparison names A, lists the changed settings, and covers training", () =>
  site.visit(async (explorer) => {
    await explorer.paste('name = "Old hall"\n[node]\nmodel = "dgx-a100"\n[fabric]\nkind = "clos"\nnodes = 32\n');
    await explorer.click("Compare");
    await explorer.set("node.model", "dgx-h100");
    await explorer.tab("A against B");
    await explorer.page.getByText("A is “Old hall”").waitFor();
    await explorer.page.getByRole("row", { name: "node.model dgx-a100 dgx-h100" }).waitFor();
    await explorer.page.getByRole("row", { name: /step.*−\d+/i }).first().waitFor();
    const column = await explorer.page.locator(".dock .wider").boundingBox();
    const lastCell = await explorer.page.locator(".dock .wider td").last().boundingBox();
    assert.ok(lastCell.x < column.x + column.width, "the table's last column is in sight");
    await explorer.run("Rails and planes");
    assert.equal(await explorer.page.getByRole("tab", { name: "A against B" }).count(), 0);
  }, still));
