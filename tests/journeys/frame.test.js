import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startSite } from "./explorer.js";

const site = await startSite();
after(site.stop);
const still = { reducedMotion: "reduce" };
const phone = { ...still, viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

const moved = (explorer, key) => explorer.text(`[data-figure=${key}] .moved`);

// The share of a grid of points on which the picture is uppermost.
const shareOfPicture = ({ page }) =>
  page.evaluate(() => {
    const steps = Array.from({ length: 180 }, (_, step) => (step + 0.5) / 180);
    const hits = steps.flatMap((x) => steps.map((y) => document.elementFromPoint(x * innerWidth, y * innerHeight).id));
    return hits.filter((id) => id === "fabric").length / hits.length;
  });

async function dragThrough(explorer, label, shares) {
  const box = await explorer.page.getByRole("slider", { name: `Slider: ${label}` }).boundingBox();
  const seen = [];
  for (const [index, share] of shares.entries()) {
    await explorer.page.mouse.move(box.x + share * box.width, box.y + box.height / 2);
    if (index === 0) await explorer.page.mouse.down();
    await explorer.settled();
    seen.push(await explorer.figure("gpus"));
  }
  await explorer.page.mouse.up();
  await explorer.settled();
  return seen;
}

test("the picture has most of a first visit, and the panels make way for it", () =>
  site.visit(async (explorer) => {
    const { page } = explorer;
    await explorer.click("Close the guide");
    const atFirst = await shareOfPicture(explorer);
    assert.ok(atFirst >= 0.6, `${atFirst}`);
    assert.ok(await page.locator(".inspector").isHidden());
    await explorer.clickPart("leaf2");
    assert.match(await explorer.text(".inspector"), /leaf2/);
    await explorer.click("Deselect");
    assert.ok(await page.locator(".inspector").isHidden());

    await explorer.press("h");
    const { y } = await page.locator(".dock").boundingBox();
    await explorer.drag([300, y], [300, y - 333]);
    assert.equal(Math.round((await page.locator(".dock").boundingBox()).y), Math.round(y - 333));
    await page.getByRole("separator").press("Home");
    assert.ok((await shareOfPicture(explorer)) > 0.8);
    await explorer.tab("Bisection");
    await page.locator(".dock .sentence").click();
  }, still));

test("the guide leads from a cut that hurts to mending it", () =>
  site.visit(async (explorer) => {
    assert.ok(parseFloat(await explorer.figure("slowdown")) > 1.1);
    await explorer.clickPart("leaf4 – spine2");
    await explorer.press("Delete");
    assert.equal(await moved(explorer, "cables"), "−2");
    assert.ok(parseFloat((await moved(explorer, "collective")).slice(1)) >= 20);
    assert.match(await explorer.text(".guide"), /2 of 3[^]+went from [\d.]+ ms to [\d.]+ ms/);
    assert.match(await explorer.text(".surface .legend"), /glowing/);
    await explorer.tab("Collectives");
    assert.ok(await explorer.page.locator(".minimap").isHidden(), "the picture is fitted to what the drawer leaves");
    await explorer.click("Mend it");
    await explorer.press("ArrowLeft");
    assert.match(await explorer.text(".guide"), /Mended/);
    assert.match(await moved(explorer, "collective"), /^−/);
  }, still));

test("the guide stops when anything but a cut would be blamed on the cut", async () => {
  const changes = [(explorer) => explorer.choose("Algorithm", "tree"), (explorer) => explorer.set("fabric.routing", "ecmp")];
  for (const change of changes) {
    await site.visit(async (explorer) => {
      await explorer.click("Cut it for me");
      await explorer.tab("Collectives");
      assert.match(await explorer.text(".guide"), /2 of 3/);
      await change(explorer);
      assert.equal(await explorer.page.locator(".guide").count(), 0);
    }, still);
  }
});

test("a slider acts while it is dragged, loses no edit on the way, and is undone in one step", () =>
  site.visit(async (explorer) => {
    await explorer.clickPart("node30");
    await explorer.press("Delete");
    const seen = await dragThrough(explorer, "GPUs in all", [0.4, 0.01, 0.5]);
    assert.deepEqual(seen, ["248", "16", "504"]);
    assert.equal(await moved(explorer, "gpus"), "+256");
    await explorer.click("Undo");
    assert.equal(await explorer.figure("gpus"), "248");
    await explorer.click("Redo");
    await explorer.reload();
    assert.equal(await explorer.figure("gpus"), "504");

    await explorer.set("fabric.total_gpus", "1,001");
    assert.match(await explorer.text(".message"), /1,008 in all/);
  }, still));

test("parts glide to their new places, and come to rest on the same picture as without motion", async () => {
  const resized = (options) =>
    site.visit(async (explorer) => {
      await explorer.tab("Check-up");
      await explorer.page.locator(".surface canvas").first().evaluate((canvas) => {
        window.pictures = new Set();
        const note = () => window.pictures.add(canvas.toDataURL()) && requestAnimationFrame(note);
        note();
      });
      await explorer.set("fabric.nodes", "12");
      await explorer.page.waitForTimeout(1000);
      return { count: await explorer.page.evaluate(() => window.pictures.size), last: await explorer.pixels() };
    }, options);
  const [gliding, jumping] = [await resized({}), await resized(still)];
  assert.ok(gliding.count > jumping.count);
  assert.ok(gliding.last === jumping.last);
});

test("on a phone the picture comes first, and settings and the selection are sheets", () =>
  site.visit(async (explorer) => {
    const { page } = explorer;
    assert.match(await explorer.text(".guide"), /Tap the blue line/);
    assert.ok((await page.locator("header").boundingBox()).height <= 48);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await explorer.click("Close the guide");
    assert.ok((await shareOfPicture(explorer)) > 0.5);

    // A finger may miss what it aims at.
    const [x, y] = await explorer.find("spine1");
    await page.touchscreen.tap(x, y - 14);
    await explorer.settled();
    assert.match(await explorer.text(".inspector"), /spine1/);
    await explorer.click("Deselect");

    await page.touchscreen.tap(...(await explorer.find("leaf2")));
    await explorer.settled();
    const sheet = await page.locator(".inspector").boundingBox();
    assert.deepEqual([sheet.width, Math.round(sheet.y + sheet.height)], [390, 844]);
    assert.ok((await page.getByRole("button", { name: "Delete" }).boundingBox()).height >= 40);
    await explorer.click("Deselect");
    await explorer.set("fabric.nodes", "16");
    assert.equal(await explorer.figure("gpus"), "128");
    await explorer.click("Documents");
    assert.match(await explorer.text("dialog"), /A 256-GPU cluster/);
  }, phone));

test("a small change to the page restyles few of its elements", () =>
  site.visit(async ({ page }) => {
    await site.browser.startTracing(page, { categories: ["devtools.timeline"] });
    await page.evaluate(() => {
      const added = document.querySelector(".headline .activity").appendChild(document.createElement("span"));
      document.querySelector("main").ariaBusy = "true";
      return getComputedStyle(added).color;
    });
    const { traceEvents } = JSON.parse(String(await site.browser.stopTracing()));
    const restyled = traceEvents.filter((event) => event.name === "UpdateLayoutTree").map((event) => event.args.elementCount);
    assert.ok(restyled.length > 0 && Math.max(...restyled) < 100, `it restyled ${restyled.join(", ")} elements`);
  }, still));
