// The scheduler's hard cases, natively: long queues, failures on a large fabric, snapshots, and every example.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { program, rails, scratch, shown, timed } from "./timing.js";

/**
 * @param {...string} args Those of `fabricscope schedule`.
 * @returns {number} Its seconds.
 */
const schedule = (...args) => timed(program("fabricscope"), ["schedule", ...args, "--json"]).seconds;

/**
 * Prints the time of the larger input, and how much longer it takes than a tenth of it.
 * @param {string} name
 * @param {number} size
 * @param {(size: number) => number} seconds
 */
function growth(name, size, seconds) {
  const small = seconds(size / 10);
  const large = seconds(size);
  console.log(`${name}: ${shown(large)}, which is ${(large / small).toFixed(1)} times as long as a tenth of it`);
}

const PRESETS = "sim-core/data/presets";
const { REFERENCES } = process.env;
if (REFERENCES) {
  const log = join(REFERENCES, "data/traces/philly-chronus-derived.csv");
  for (const policy of ["easy", "kubernetes", "kubernetes-gang"]) {
    const seconds = schedule(join(PRESETS, "first-visit.toml"), "--trace", log, "--policy", policy);
    console.log(`Philly's log on the first example, under ${policy}: ${shown(seconds)}`);
  }
}

for (const load of [0.8, 2]) {
  for (const policy of ["easy", "kubernetes", "kubernetes-gang"]) {
    growth(`20,000 jobs on 128 DGX at load ${load}, under ${policy}`, 20_000, (jobs) => {
      const workload = `[workload]\nrandom_jobs = ${jobs}\nload = ${load}\npolicy = "${policy}"\n`;
      return schedule(scratch("jobs.toml", `${rails(128, 64)}oversubscription = 2\n${workload}`));
    });
  }
}

for (const nodes of [256, 2048]) {
  const workload = "[workload]\nrandom_jobs = 1000\nfailures = { node_rate = 6.5, cable_rate = 1, switch_rate = 1 }\n";
  const seconds = schedule(scratch("jobs.toml", rails(nodes, 64) + workload));
  console.log(`1,000 jobs on ${nodes} DGX with node, cable and switch failures: ${shown(seconds)}`);
}

/**
 * @param {number} jobs
 * @param {number} nodes Those of each job, which lie far apart.
 * @returns {string} The path of a file with what `squeue` prints for them.
 */
function squeue(jobs, nodes = 1) {
  const list = (/** @type {number} */ job) => Array.from({ length: nodes }, (_, place) => `node${job + place * jobs}`).join(",");
  const row = (/** @type {number} */ job) => `${job} gpu run user${job % 50} R ${1 + (job % 59)}:${10 + (job % 47)} ${nodes} ${list(job)}`;
  const rows = Array.from({ length: jobs }, (_, place) => row(place + 1));
  return scratch("squeue", `JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n${rows.join("\n")}\n`);
}

growth("squeue with 200,000 jobs, played on a flat pool", 200_000, (jobs) => schedule("--trace", squeue(jobs)));
const clos = (/** @type {number} */ nodes) => scratch("cluster.toml", `[fabric]\nkind = "clos"\nnodes = ${nodes}\nswitch_ports = 64\n`);
growth("squeue with 50,000 jobs, replayed on as many nodes", 50_000, (jobs) => schedule(clos(jobs), "--trace", squeue(jobs)));
growth("squeue with 2,500 scattered jobs, replayed on 5,000 nodes", 2500, (jobs) => schedule(clos(2 * jobs), "--trace", squeue(jobs, 2)));

const examples = readdirSync(PRESETS).filter((name) => name.endsWith(".toml") && name !== "empty.toml");
const times = examples.map((name) => ({ name, seconds: schedule(join(PRESETS, name)) }));
times.sort((a, b) => b.seconds - a.seconds);
console.log(`The slowest examples: ${times.slice(0, 4).map(({ name, seconds }) => `${name} ${shown(seconds)}`).join(", ")}`);
