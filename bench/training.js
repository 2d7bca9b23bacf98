// A training step played on the fabric: alone, and with the search for a layout and every change that might help.
import { readFileSync } from "node:fs";
import { rails, scratch, shown, stopwatch } from "./timing.js";

const llama = `${rails(2048, 64)}[training]\nmodel = "llama-3-405b"\ntensor_parallel = 8\npipeline_parallel = 16\nvirtual_stages = 8\n`;
const deepSeek = readFileSync("sim-core/data/presets/deepseek-v3.toml", "utf8");
const slowNode = `[workload]\nslow_nodes = "node200"\n`;

for (const [name, scenario] of [["Llama 3 405B on 16,384 GPUs", llama], ["DeepSeek-V3 on 2,048 GPUs", deepSeek]]) {
  for (const [condition, more] of [["", ""], [", one slow node", slowNode]]) {
    const { open, step, train, mebibytes } = stopwatch(scratch("training.toml", scenario + more), ["step", "train"]);
    console.log(`${name}${condition}: a step in ${shown(open + step)}; with the search and the diagnosis, ${shown(open + train)} and ${mebibytes?.toFixed(0)} MiB`);
  }
}
