import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { Explorer, startSite } from "./explorer.js";

const site = await startSite();
after(() => site.stop());
const still = { reducedMotion: "reduce" };

// Opens the manual from the explorer's tab, so that its errors and its requests to other sites are caught too.
const read = (journey, options) =>
  site.visit(async ({ page }) => {
    await page.goto(`${site.address}manual/`);
    await journey(page);
  }, { ...still, ...options });

const pageIds = (page) => page.locator("article").evaluateAll((articles) => articles.map((article) => article.id));

async function turnTo(page, id) {
  await page.evaluate((hash) => (location.hash = hash), id);
  await page.locator(`nav [aria-current][href="#${id}"]`).waitFor({ state: "attached" });
}

async function reportOf(page, id) {
  const figure = page.locator(`#${id} fabric-scope`);
  await figure.scrollIntoViewIfNeeded();
  const report = await page.waitForFunction((element) => element.report, await figure.elementHandle());
  return report.jsonValue();
}

test("the help and the command list open the manual, where a walk-through has a live figure", () =>
  site.visit(async (explorer) => {
    const opened = async (act) => (await Promise.all([explorer.page.context().waitForEvent("page"), act()]))[0];
    await explorer.click("Help");
    const { page } = new Explorer(await opened(() => explorer.page.getByRole("link", { name: "Read the manual" }).click()));
    await page.getByRole("navigation").getByRole("link", { name: "For a student" }).click();
    assert.equal((await reportOf(page, "student")).bisection.upper_gbps, 800);
    await page.close();

    await explorer.press("Escape");
    const again = await opened(() => explorer.run("manual"));
    await again.waitForURL(`${site.address}manual/index.html`);
  }, still));

test("every link of the manual leads somewhere, and an address shows its heading on its page alone", () =>
  read(async (page) => {
    const { ids, links } = await page.evaluate(() => ({
      ids: [...document.querySelectorAll("[id]")].map((element) => element.id),
      links: [...document.querySelectorAll("a")].map((link) => link.getAttribute("href")),
    }));
    assert.equal(new Set(ids).size, ids.length);
    assert.deepEqual(links.filter((link) => link.startsWith("#") && !ids.includes(link.slice(1))), []);
    const files = links.filter((link) => !/^#|^https?:/.test(link));
    assert.ok(files.includes("monday.txt"));
    for (const file of files) assert.ok((await fetch(new URL(file, page.url()))).ok, file);

    await page.goto("about:blank");
    await page.goto(`${site.address}manual/#scenario/limits`);
    assert.deepEqual(await page.locator("h1:visible").allInnerTexts(), ["Scenarios"]);
    await page.waitForFunction(() => document.getElementById("scenario/limits").getBoundingClientRect().bottom < innerHeight);
    await page.locator("footer [rel=next]").click();
    await page.getByRole("heading", { name: "Hardware", exact: true }).waitFor();
    await page.goBack();
    await page.getByRole("heading", { name: "Limits", exact: true }).waitFor();
  }));

test("every figure of the manual reports, with all its sliders and no error", () =>
  read(async (page) => {
    const ids = await page.locator("article:has(fabric-scope)").evaluateAll((articles) => articles.map((article) => article.id));
    assert.deepEqual(ids.slice(0, 5), ["overview", "student", "operator", "architect", "ml-engineer"]);
    for (const id of ids) {
      await turnTo(page, id);
      await reportOf(page, id);
      const frame = page.frameLocator(`#${id} iframe`);
      await frame.locator("main[aria-busy=false]").waitFor();
      const sliders = (await page.locator(`#${id} fabric-scope`).getAttribute("sliders"))?.split(",") ?? [];
      assert.equal(await frame.locator(".figure-slider").count(), sliders.length, id);
      assert.deepEqual(await frame.locator(".error, .unread").allInnerTexts(), [], id);
    }
  }));

for (const colorScheme of ["light", "dark"]) {
  test(`on a phone in the ${colorScheme} theme, every page fits, the contents open, and axe finds nothing serious`, () =>
    read(async (page) => {
      assert.equal(await page.locator("html").getAttribute("data-theme"), colorScheme);
      await page.locator("fabric-scope").evaluateAll((figures) => figures.forEach((figure) => figure.remove()));
      for (const id of await pageIds(page)) {
        await turnTo(page, id);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 390), id);
      }
      await page.getByRole("button", { name: "Contents" }).click();
      await page.getByRole("navigation").getByRole("link", { name: "Embedding" }).click();
      await page.getByRole("navigation").waitFor({ state: "hidden" });
      await page.addScriptTag({ path: createRequire(import.meta.url).resolve("axe-core") });
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(serious.map(({ id, nodes }) => `${id} ${nodes[0].html}`), []);
    }, { colorScheme, viewport: { width: 390, height: 844 } }));
}
