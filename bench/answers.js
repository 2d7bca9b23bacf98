// Every command on every example, on one thread, and how soon the advisor has its first design.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { program, shown, stopwatch } from "./timing.js";

const PRESETS = "sim-core/data/presets";
const COMMANDS = ["analyze", "route", "collective", "collective --op all-to-all", "traffic", "packets", "schedule", "train", "infer", "plan reliability", "plan failures", "plan costs", "plan racks", "bom", "review", "advise", "render", "export --format csv", "share"];
/** Quicker answers are only counted. */
const NOTABLE_SECONDS = 2;
const REFUSED = 2;

/**
 * The seconds to an answer, or to a refusal such as that of training without GPUs.
 * @param {string} command
 * @param {string} file
 */
function secondsOf(command, file) {
  const args = [...command.split(" "), file, ...(command === "route" ? ["node1", "node2"] : [])];
  const start = performance.now();
  const done = spawnSync(program("fabricscope"), args, { stdio: "ignore", env: { ...process.env, RAYON_NUM_THREADS: "1" } });
  if (done.status !== 0 && done.status !== REFUSED) throw new Error(`${args.join(" ")}: ${done.error ?? done.status}`);
  return (performance.now() - start) / 1000;
}

let quick = 0;
const examples = readdirSync(PRESETS).filter((name) => name.endsWith(".toml"));
for (const example of examples) {
  const notable = [];
  for (const command of COMMANDS) {
    const seconds = secondsOf(command, join(PRESETS, example));
    if (seconds < NOTABLE_SECONDS) quick += 1;
    else notable.push(`${command} ${shown(seconds)}`);
  }
  if (notable.length > 0) console.log(`${example}: ${notable.join("; ")}`);
}
console.log(`${quick} of ${examples.length * COMMANDS.length} answers take less than ${NOTABLE_SECONDS} s`);

for (const example of ["gpus-100k.toml", "frontier.toml"]) {
  console.log(`The advisor's first design on ${example}: ${shown(stopwatch(join(PRESETS, example), ["first-design"])["first-design"])}`);
}
