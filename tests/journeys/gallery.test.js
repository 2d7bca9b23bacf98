// The pictures that the build draws: the gallery of examples, and the one that a first visit shows at once.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Explorer, FOLDER, startSite } from "./explorer.js";
import { fromFolder, serve } from "./server.js";

const site = await startSite();
after(site.stop);
const still = { reducedMotion: "reduce" };

// Keeps a file back until `resolve` is called.
function held() {
  const hold = {};
  hold.promise = new Promise((resolve) => (hold.resolve = resolve));
  return hold;
}

const stageColour = () => getComputedStyle(document.documentElement).getPropertyValue("--stage");

for (const colorScheme of ["light", "dark"]) {
  test(`each example has its own ${colorScheme} picture and a question, and opens on the view that answers it`, () =>
    site.visit(async (explorer) => {
      await explorer.click("Examples");
      const cards = await explorer.page.locator(".gallery li").evaluateAll((items) =>
        Promise.all(items.map(async (item) => {
          const picture = item.querySelector("img");
          const svg = new DOMParser().parseFromString(await (await fetch(picture.src)).text(), "image/svg+xml");
          picture.loading = "eager";
          await picture.decode();
          const pen = new OffscreenCanvas(2, 2).getContext("2d");
          pen.drawImage(picture, 0, 0);
          const [red, green, blue] = pen.getImageData(1, 1, 1, 1).data;
          const background = `#${[red, green, blue].map((value) => value.toString(16).padStart(2, "0")).join("")}`;
          return { background, title: svg.querySelector("title").textContent, name: item.querySelector("button").textContent, question: item.querySelector("p").textContent };
        })));
      assert.ok(cards.length >= 16);
      for (const { background, title, name, question } of cards) {
        assert.equal(title, name);
        assert.ok(question.endsWith("?"), name);
        assert.equal(background, await explorer.page.evaluate(stageColour), name);
      }
      await explorer.page.locator(".gallery li", { hasText: "An 8 × 8 torus" }).click({ position: { x: 40, y: 40 } });
      await explorer.settled();
      assert.equal(await explorer.figure("nodes"), "64");
      assert.equal(await explorer.text(".dock [role=tab][aria-selected=true]"), "Bisection");
    }, { ...still, colorScheme }));
}

test("a first visit shows its picture before either module has loaded, and no other visit does", async (context) => {
  const modules = { explorer: held(), engine: held() };
  const server = await serve(async (file) => {
    await modules[file.match(/^([a-z]+).*\.wasm$/)?.[1]]?.promise;
    return fromFolder(FOLDER)(file);
  });
  const page = await site.browser.newPage({ ...still, serviceWorkers: "block" });
  context.after(() => Promise.all([page.close(), server.stop()]));
  const pictureOf = (selector) => page.locator(selector).evaluate((element) => getComputedStyle(element).backgroundImage);

  const [response] = await Promise.all([page.waitForResponse(/loading\.svg/), page.goto(server.address, { waitUntil: "commit" })]);
  assert.match(await pictureOf("#fabricscope-loading"), /loading\.svg"/);
  modules.explorer.resolve();
  assert.match(await pictureOf(".surface"), /loading\.svg"/);
  modules.engine.resolve();
  const explorer = new Explorer(page);
  await page.locator("[data-figure=nodes]").waitFor();
  assert.equal(await pictureOf(".surface"), "none");
  const [, title] = (await response.text()).match(/<title>(.*)<\/title>/);
  assert.equal(await page.title(), `${title} · Fabricscope`);

  await explorer.set("fabric.nodes", "16");
  modules.engine = held();
  await page.goto(server.address);
  assert.equal(await pictureOf(".surface"), "none");
  modules.engine.resolve();
});
