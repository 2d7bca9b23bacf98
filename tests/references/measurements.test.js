import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fabricscope, program, reference } from "./folder.js";

const score = (what, ...tables) =>
  execFileSync("python3", [reference("tools/score.py"), what, program("fabricscope"), ...tables], { encoding: "utf8" });

test("measured collectives are matched within 6% at large sizes and 20% at small", () => {
  const printed = score("collectives");
  const [large, small] = printed.match(/median error: ([\d.]+)% at 128 MiB and above, ([\d.]+)% below/).slice(1).map(Number);
  assert.ok(large <= 6 && small <= 20, printed);
});

test("no run of newer hardware is refused, and those are matched within 7% and 25%", () => {
  const printed = score("collectives", reference("reference/wider"));
  assert.doesNotMatch(printed, /refused/);
  const [large, small] = printed.match(/median error: ([\d.]+)% at 128 MiB and above, ([\d.]+)% below/).slice(1).map(Number);
  assert.ok(large <= 7 && small <= 25, printed);
});

test("fitted afresh with each system left out, the model scores what the docs say", () => {
  const printed = execFileSync(program("examples/fit_collectives"), ["--check"], { encoding: "utf8" });
  const figures = (text) => text.match(/Over \d+ series[^]*?Fitted to all/)[0].match(/\d+(\.\d+)?/g).map(Number);
  const fresh = figures(printed);
  const published = figures(readFileSync("docs/accuracy.md", "utf8"));
  // The stored predictions are rounded, which may move a last digit.
  fresh.forEach((figure, index) => assert.ok(Math.abs(figure / published[index] - 1) <= 0.025, printed));

  const [, , large, , small, insideLarge, insideSmall, widthLarge, widthSmall] = fresh;
  assert.ok(large <= 7 && small <= 25, printed);
  assert.ok(insideLarge >= 75 && insideSmall >= 75 && widthLarge <= 1.5 && widthSmall <= 2.3, printed);
});

test("no serving run is refused, and their median error is within 15%, with ranges that hold them", () => {
  const printed = score("inference");
  assert.doesNotMatch(printed, /refused/);
  const [inside, width] = printed.match(/(\d+)% inside the range, which spans a factor of ([\d.]+)/).slice(1).map(Number);
  assert.ok(Number(printed.match(/median ([\d.]+)%/)[1]) <= 15 && inside >= 75 && width <= 1.7, printed);
});

test("fitted afresh with each source left out, serving has the errors that are stored", () => {
  const errors = (text) => [...text.matchAll(/" = (\S+)/g)].map((found) => Number(found[1]));
  const fresh = errors(execFileSync(program("examples/fit_inference"), ["--check"], { encoding: "utf8" }));
  const stored = errors(readFileSync("sim-core/data/measured/inference-left-out.toml", "utf8"));
  assert.equal(fresh.length, stored.length);
  fresh.forEach((error, index) => assert.ok(Math.abs(error - stored[index]) <= 0.005, `${error} is not ${stored[index]}`));
});

const LOGS = {
  "a100-2n-sharp-old-error-column.log": [16, ["all-reduce"]],
  "h100-10n-five-collectives-v2.17.8.log": [80, ["all-reduce", "all-gather", "reduce-scatter", "all-to-all", "send-receive"]],
  "h100-1n-all_reduce-wrong-column.log": [8, ["all-reduce"]],
  "h100-2n-efa-srun-prefix.log": [16, ["all-reduce"]],
};

for (const [name, [ranks, operations]] of Object.entries(LOGS)) {
  test(`${name} is read whole`, () => {
    const { tests, assumptions } = JSON.parse(fabricscope(["nccl-log", reference(`data/nccl-logs/${name}`), "--json"]));
    assert.deepEqual(tests.map((own) => [own.ranks, own.op]), operations.map((op) => [ranks, op]));
    assert.doesNotMatch(assumptions.join(" "), /left out/);
  });
}

test("published training steps are matched within 5%", () => {
  assert.ok(Number(score("training").match(/mean error: ([\d.]+)%/)[1]) <= 5);
});

test("no training run of newer hardware is refused, and their median error is within 13%, with ranges that hold them", () => {
  const printed = score("training", reference("reference/wider"));
  assert.doesNotMatch(printed, /refused/);
  const [inside, width] = printed.match(/(\d+)% inside the range, which spans a factor of ([\d.]+)/).slice(1).map(Number);
  assert.ok(Number(printed.match(/median ([\d.]+)%/)[1]) <= 13 && inside >= 75 && width <= 1.7, printed);
});
