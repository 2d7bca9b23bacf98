// The transfer engine against SimGrid, on random flows through a fat tree that start together or one after another.
import { spawnSync } from "node:child_process";
import { program, scratch, shown, timed } from "./timing.js";

const PORTS = 16;
const HALF = PORTS / 2;
const HOSTS = HALF * HALF * PORTS;
const FLOWS = 4096;
const BYTES_PER_SECOND = 12.5e9;
const PLAIN_MAX_MIN = ["network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "maxmin/precision:1e-12", "surf/precision:1e-12"];

/** Park and Miller's generator, so that every run has the same flows. */
function seededRandom() {
  let state = 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** The links between two hosts, where each tier chooses its way up by the destination. @param {number} from @param {number} to */
function route(from, to) {
  const up = [];
  const down = [];
  for (let hostsBelow = 1; hostsBelow < HOSTS / 2; hostsBelow *= HALF) {
    const sending = Math.floor(from / hostsBelow);
    const receiving = Math.floor(to / hostsBelow);
    if (sending === receiving) break;
    const way = `${hostsBelow}-${to % hostsBelow}`;
    up.push(`up${way}-${sending}`);
    down.unshift(`down${way}-${receiving}`);
  }
  return [...up, ...down];
}

/** Flows of 1 MB to 1 GB, whose starts are spread over so many seconds. @param {number} seconds */
function problem(seconds) {
  const random = seededRandom();
  const links = new Set();
  const lines = [];
  let start = 0;
  for (let flow = 0; flow < FLOWS; flow++) {
    const from = Math.floor(random() * HOSTS);
    const to = (from + 1 + Math.floor(random() * (HOSTS - 1))) % HOSTS;
    const path = route(from, to);
    for (const link of path) links.add(`link ${link} ${BYTES_PER_SECOND}`);
    start += (2 * random() * seconds) / FLOWS;
    lines.push(`start ${start}`, `flow ${Math.round(1e6 + random() * 999e6)} ${path.join(" ")}`);
  }
  return scratch("problem", [...links, ...lines].join("\n"));
}

const peer = scratch("peer");
if (spawnSync("g++", ["-O2", "-std=c++17", "bench/simgrid_flows.cc", "-lsimgrid", "-o", peer]).status !== 0) {
  console.log("Transfer engine: skipped. It needs g++ and SimGrid (libsimgrid-dev).");
  process.exit();
}
for (const [name, seconds] of Object.entries({ "all at once": 0, "over 1 s": 1 })) {
  const file = problem(seconds);
  const simulated = spawnSync(peer, [file, ...PLAIN_MAX_MIN.map((setting) => `--cfg=${setting}`)], { encoding: "utf8" });
  const theirs = Number(simulated.stderr.match(/seconds=(\S+)/)[1]);
  const ours = timed(program("examples/flows"), [file]);
  const [found, expected] = [ours.output, simulated.stdout].map((text) => text.trim().split("\n").map(Number));
  const error = Math.max(...expected.map((time, flow) => Math.abs(found[flow] / time - 1)));
  const ratio = (theirs / ours.seconds).toFixed(1);
  console.log(`Flows that start ${name}: ${shown(ours.seconds)}; SimGrid ${shown(theirs)}; ${ratio} times as fast; finish times differ by ${error.toExponential(0)} at most`);
}
