// Tori by their symmetry and with cables cut, and each kind of graph near the limits, as whole commands.
import { spawnSync } from "node:child_process";
import { program, scratch, shown, timed } from "./timing.js";

const fabricscope = program("fabricscope");

/**
 * A scenario file with one GPU in each node.
 * @param {string} keys The fabric's keys and any further tables, with `; ` for a new line.
 */
const fabric = (keys) => scratch("fabric.toml", `[node]\ngpu = "h100"\ngpus = 1\n[fabric]\n${keys.replaceAll("; ", "\n")}\n`);

/**
 * The edits that cut ten cables, spread over a torus.
 * @param {number} nodes
 */
function tenCuts(nodes) {
  const ports = Array.from({ length: 10 }, (_, place) => `node${1 + ((place * 7919) % nodes)}:${1 + (place % 6)}`);
  return `[edits]; fail = ${JSON.stringify(ports)}`;
}

const allToAll = ["collective", "--op", "all-to-all"];
const tori = [
  { name: "All-to-all", shape: [16, 20, 28], command: allToAll },
  { name: "A permutation", shape: [32, 32, 32], command: ["traffic"] },
];
for (const { name, shape, command } of tori) {
  const nodes = shape.reduce((product, side) => product * side);
  for (const routing of ["adaptive", "dimension-order"]) {
    const keys = `kind = "torus"; shape = [${shape}]; routing = "${routing}"`;
    const sound = timed(fabricscope, [...command, fabric(keys)]).seconds;
    const cut = timed(fabricscope, [...command, fabric(`${keys}; ${tenCuts(nodes)}`)]).seconds;
    console.log(`${name} on a ${shape.join(" × ")} torus, ${routing}: ${shown(sound)}; with ten cables cut, ${shown(cut)}`);
  }
}

for (const example of ["tpu-v4", "frontier"]) {
  console.log(`Training on ${example}: ${shown(timed(fabricscope, ["train", `sim-core/data/presets/${example}.toml`]).seconds)}`);
}
const hashed = scratch("hashed.toml", '[node]\nmodel = "dgx-h100"\n[fabric]\nkind = "rail-optimized"\nnodes = 256\nswitch_ports = 32\nrouting = "ecmp"\n');
console.log(`A hashed all-to-all on 2,048 GPUs: ${shown(timed(fabricscope, [...allToAll, hashed]).seconds)}`);

/**
 * The time to an answer, or to a refusal that names a limit.
 * @param {string[]} args
 */
function answerOrRefusal(args) {
  const start = performance.now();
  const done = spawnSync(fabricscope, args, { encoding: "utf8", maxBuffer: 1 << 30 });
  const time = shown((performance.now() - start) / 1000);
  if (done.status === 0) return time;
  if (!done.stderr.includes("past the limit")) throw new Error(`${args.join(" ")}: ${done.error ?? done.stderr}`);
  return `refused in ${time}`;
}

const nearTheLimits = {
  "A 66 × 66 × 66 torus": 'kind = "torus"; shape = [66, 66, 66]',
  "A hypercube of 18 dimensions": 'kind = "hypercube"; dimensions = 18',
  "A ring of 300,000 nodes": 'kind = "ring"; nodes = 300000',
  "A dragonfly of 262,656 nodes": 'kind = "dragonfly"; groups = 513; switches_per_group = 32; nodes_per_switch = 16; global_links = 16',
  "A jellyfish of 300,000 nodes": 'kind = "jellyfish"; switches = 100000; switch_links = 16; nodes_per_switch = 3',
};
for (const [name, keys] of Object.entries(nearTheLimits)) {
  const file = fabric(keys);
  const commands = {
    analyze: ["analyze", file],
    bom: ["bom", file],
    route: ["route", file, "node1", "node77777"],
    traffic: ["traffic", file],
    "all-reduce": ["collective", file],
    "all-to-all": [...allToAll, file],
    train: ["train", file],
    packets: ["packets", file],
  };
  console.log(`${name}: ${Object.entries(commands).map(([label, args]) => `${label} ${answerOrRefusal(args)}`).join("; ")}`);
}
