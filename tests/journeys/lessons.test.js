import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";
import { startSite } from "./explorer.js";

const site = await startSite();
after(site.stop);
const FOLDER = "sim-core/data/lessons";
const still = { reducedMotion: "reduce" };

const panelOf = (explorer) => explorer.page.getByRole("region", { name: "Lesson" });

async function answer(explorer, typed) {
  await explorer.page.getByLabel("Your answer").fill(typed);
  await explorer.click("Check");
}

for (const file of readdirSync(FOLDER)) {
  const name = readFileSync(`${FOLDER}/${file}`, "utf8").match(/^name = "(.*)"/m)[1];
  test(`the lesson "${name}" can be finished, and its goal is unmet at the start`, () =>
    site.visit(async (explorer) => {
      await explorer.run(name);
      const lesson = panelOf(explorer);
      const onward = lesson.getByRole("button", { name: /^(Next|Finish)$/ });
      let goals = 0;
      while (await onward.count()) {
        if (await lesson.locator(".verdict").count()) {
          assert.ok(await onward.isDisabled(), "a prediction comes first");
          if (await lesson.locator(".number").count()) await answer(explorer, "1");
          else await lesson.locator(".choices button").first().click();
          await lesson.getByText(/^(Right|Not so|Too high|Too low)\./).waitFor();
        }
        if (await lesson.locator(".goals li").count()) {
          assert.ok((await lesson.getByText(/^Goal: /).count()) > 0 && (await onward.isDisabled()));
          await explorer.click("Show me");
          assert.equal(await lesson.getByText(/^Goal: /).count(), 0);
          goals++;
        }
        assert.doesNotMatch(await lesson.innerText(), /no figure|No result|[{}]/);
        await explorer.click(await onward.innerText());
      }
      assert.ok(goals > 0);
      assert.match(await lesson.innerText(), /\d+ of \d+ right at the first try/);
      assert.equal(await lesson.getByText("You were shown the solution.").count(), goals);
    }, still));
}

// Two cables of 100 Gb/s cross the middle of a ring, and eight that of a 4 × 4 torus.
const EXERCISE = `name = "Rings"

[fabric]
kind = "ring"
nodes = 16

[lesson]
locked = ["node", "fabric.nodes"]

[[lesson.steps]]
view = "bisection"
text = "What is the bisection?"
hide = ["bisection"]
number = { figure = "bisection", within = 0.1 }
why = "Two cables cross."

[[lesson.steps]]
text = "Find a better topology."
goals = [{ text = "Four times as much", figure = "bisection", at_least = 800 }]
free = ["fabric.kind", "fabric.shape"]
solution = "fabric.kind=torus; fabric.shape=4x4"
`;

test("a hidden figure is nowhere on the page until a number is given, and a wrong one is remembered", () =>
  site.visit(async (explorer) => {
    await explorer.paste(EXERCISE);
    assert.equal(await explorer.figure("bisection"), "?");
    assert.match(await explorer.text(".dock"), /Answer first/);
    assert.doesNotMatch(await explorer.text("main"), /200 Gb\/s|cut cable/);
    await explorer.page.locator("#fabric").focus();
    await explorer.press("b");
    assert.match(await explorer.text(".tables"), /Bisection\s+\?/);

    await answer(explorer, "3 ms");
    assert.match(await explorer.text(".number .advice"), /give the answer in Gb\/s/);
    assert.equal(await explorer.page.getByLabel("Your answer").inputValue(), "3 ms");
    assert.equal(await explorer.figure("bisection"), "?");

    await answer(explorer, "1,6 Tb/s");
    assert.equal(await explorer.text(".verdict.wrong"), "Too high. It is 200 Gb/s. Two cables cross.");
    assert.equal(await explorer.figure("bisection"), "200 Gb/s");
    assert.match(await explorer.text(".dock"), /Bisection: 200 Gb\/s/);

    await explorer.reload();
    assert.equal(await explorer.page.getByLabel("Your answer").inputValue(), "1,6 Tb/s");
    await answer(explorer, "190");
    assert.match(await explorer.text(".verdict"), /^Right\./);
    await explorer.click("Next");
    await explorer.set("fabric.kind", "torus");
    await explorer.set("fabric.shape", "4x4");
    await explorer.click("Finish");
    await explorer.reload();
    assert.match(await explorer.text(".lesson"), /1 of 2 right at the first try/);
    assert.match(await explorer.text(".marks .wrong"), /You first said 1,6 Tb\/s, which is too high/);
    assert.ok(await explorer.page.locator('[name="node.nic_rate"]').isEnabled(), "the end lifts the locks");

    await explorer.click("Restart the lesson");
    assert.match(await explorer.text(".lesson h2"), /step 1 of 2/i);
    assert.deepEqual(await explorer.figures("bisection", "cables"), ["?", "16"]);
  }, still));

test("a locked key is disabled, refused on the picture, and meets no goal when typed, even after a reload", () =>
  site.visit(async (explorer) => {
    const { page } = explorer;
    await explorer.paste(EXERCISE);
    await answer(explorer, "200");
    await explorer.click("Next");
    assert.ok(await page.locator('[name="node.nic_rate"]').isDisabled());
    assert.ok(await page.getByLabel("Slider: Nodes").isDisabled());
    await explorer.clickPart("node1");
    await explorer.click("Fail");
    assert.match(await explorer.text(".message"), /Not changed: this step of the lesson locks the cluster's parts/);

    const cheat = `${EXERCISE}\n[node]\nnic_rate = "400 Gb/s"\n`;
    await explorer.tab("Text");
    await page.locator("textarea").fill(cheat);
    await page.locator(".broken-locks").waitFor();
    assert.equal(await page.locator("textarea").inputValue(), cheat);
    await explorer.reload();
    assert.equal(await explorer.figure("bisection"), "800 Gb/s");
    assert.match(await explorer.text(".broken-locks"), /node\.nic_rate is 400 Gb\/s: leave it out/);
    assert.ok(await page.getByRole("button", { name: "Finish" }).isDisabled());

    await explorer.click("Put it back");
    assert.equal(await explorer.figure("bisection"), "200 Gb/s");
    assert.equal(await page.locator(".broken-locks").count(), 0);
  }, still));

test("a wrong choice is marked, and the end leads to the next lesson", () =>
  site.visit(async (explorer) => {
    await explorer.run("Nodes, storage and a two-node cluster");
    await explorer.click("Next");
    await explorer.click("Both ports' rates together");
    assert.equal(await explorer.text(".choices .wrong"), "Both ports' rates together");
    await explorer.click("One port's rate");
    await explorer.click("Next");
    await explorer.set("fabric.nodes", "2");
    await explorer.click("Finish");
    assert.match(await explorer.text(".marks .wrong"), /You first chose “Both ports' rates together”/);
    assert.match(await explorer.text(".marks .right"), /Met without Show me/);
    await explorer.click("Next lesson: Star, mesh, torus, fat tree and dragonfly");
    assert.match(await explorer.text(".lesson"), /step 1 of 3\s+A star is simplest/i);
  }, still));

test("a link to an earlier edition of a lesson keeps its step and its guess", () => {
  const packed = (text) => deflateSync(text).toString("base64url");
  const text = readFileSync("sim-core/tests/core/earlier_lesson.toml", "utf8");
  const link = `${site.address}#v1.${packed(text)}&s=${packed('{"lesson_step":1,"lesson_guess":2}')}`;
  return site.visit(async (explorer) => {
    assert.equal(await explorer.text(".choices .wrong"), "An eighth");
    assert.match(await explorer.text(".verdict"), /^Not so\./);
  }, { ...still, link });
});

test("hidden packets wait for the answer, and then play", () =>
  site.visit(async (explorer) => {
    const cluster = `fabric = { kind = "star", nodes = 4 }\ntraffic.pattern = "incast"\npackets.bytes = "400 kB"`;
    await explorer.paste(`${cluster}\n[[lesson.steps]]\nview = "packets"\nhide = ["finish"]\nnumber = { figure = "finish" }`);
    assert.match(await explorer.text(".dock"), /Answer first/);
    assert.equal(await explorer.page.locator("[data-figure=finish]:visible").count(), 0);
    const clock = explorer.page.locator(".packet-player .clock");
    assert.equal(await clock.textContent(), "0 s");

    // Three senders put 1.2 MB through one cable of 100 Gb/s, which takes 96 µs without headers.
    await answer(explorer, "0,1 ms");
    assert.match(await explorer.text(".verdict"), /^Right\./);
    await explorer.page.locator("[data-figure=finish]:visible").waitFor();
    await clock.filter({ hasText: "µs" }).waitFor();
  }));
