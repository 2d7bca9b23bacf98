// The command line's packets against BookSim's waits and htsim's finish times.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fabricscope, table } from "./folder.js";

const PACKET = `payload = "4096 B"\nheader = "64 B"`;
// At 100 Gb/s.
const PACKET_TIME_NS = 332.8;

const play = (scenario) => JSON.parse(fabricscope(["packets", "-", "--json"], scenario));

test("waits under uniform traffic are within 20% or 0.2 packet times of BookSim's", (context) => {
  for (const { kind, shape, load, wait_packet_times: expected } of table("reference/queueing.tsv")) {
    const size = kind === "ring" ? `nodes = ${shape}` : `shape = [${shape.replace("x", ", ")}]`;
    const report = play(`[fabric]\nkind = "${kind}"\n${size}\nrouting = "dimension-order"
[traffic]\npattern = "uniform"\n[packets]\n${PACKET}\nvirtual_channels = 2\nload = ${load}`);
    const wait = report.mean_queueing_ns / PACKET_TIME_NS;
    const line = `${kind} ${shape} at ${load}: ${wait.toFixed(3)}, against ${expected}`;
    context.diagnostic(line);
    assert.ok(Math.abs(wait - expected) <= Math.max(0.2 * expected, 0.2), line);
  }
});

test("finish times under PFC are within 10% of htsim's", (context) => {
  for (const { case: name, pairs, finish_us: finishes } of table("reference/lossless.tsv")) {
    const listed = pairs.split(" ").map((pair) => pair.split(">").map((number) => `node${number}`));
    const report = play(`[fabric]\nkind = "leaf-spine"\nleaves = 4\nspines = 1\nnodes_per_leaf = 8\ntechnology = "roce"
[traffic]\npattern = "pairs"\npairs = ${JSON.stringify(listed)}
[packets]\n${PACKET}\nflow_control = "pfc"\ncongestion_control = "none"\nbuffer = "60 KiB"\nbytes = "20 MB"`);
    const errors = finishes.split(" ").map((expected, flow) => Math.abs(report.flows[flow].finish_us / expected - 1));
    const line = `${name}: off by at most ${(100 * Math.max(...errors)).toFixed(1)}%`;
    context.diagnostic(line);
    assert.ok(Math.max(...errors) <= 0.1, line);
  }
});
