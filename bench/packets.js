// Packet hops a second: against ns-3 on the same network, in harder cases, and in the page.
import { spawnSync } from "node:child_process";
import { startSite } from "../tests/journeys/explorer.js";
import { rails, scratch, shown, stopwatch, timed } from "./timing.js";

const [LEAVES, SPINES, NODES_PER_LEAF, LOAD, MICROSECONDS] = [8, 8, 8, 0.8, 2000];
const NS3_LIBRARIES = ["core", "network", "internet", "point-to-point", "applications", "traffic-control"];
const millions = (rate) => `${(rate / 1e6).toPrecision(3)} million hops a second`;

function measure(name, scenario) {
  const { packets: seconds, hops, mebibytes } = stopwatch(scratch("packets.toml", scenario), ["packets"]);
  console.log(`Packets, ${name}: ${hops} hops in ${shown(seconds)}, ${millions(hops / seconds)}, ${mebibytes?.toFixed(0)} MiB`);
  return hops / seconds;
}

function againstNs3() {
  const ours = measure("64 nodes on a leaf-spine fabric", `[fabric]
kind = "leaf-spine"
leaves = ${LEAVES}
spines = ${SPINES}
nodes_per_leaf = ${NODES_PER_LEAF}
technology = "ethernet"
routing = "d-mod-k"
nic_latency = "1 us"
[traffic]
pattern = "shift"
[packets]
payload = 4096
header = 30
load = ${LOAD}
duration = "${MICROSECONDS} us"`);
  const peer = scratch("ns3");
  const flags = ["-O2", "-std=c++17", "bench/ns3_leaf_spine.cc", ...NS3_LIBRARIES.map((library) => `-lns3-${library}`)];
  if (spawnSync("g++", [...flags, "-o", peer]).status !== 0) {
    console.log("ns-3: skipped. It needs g++ and libns3-dev.");
    return;
  }
  const { output } = timed(peer, [LEAVES, SPINES, NODES_PER_LEAF, LOAD, MICROSECONDS].map(String), { runs: 1 });
  const [hops, seconds] = output.split(" ").map(Number);
  console.log(`ns-3, the same: ${hops} hops in ${shown(seconds)}, ${millions(hops / seconds)}; ours is ${((ours * seconds) / hops).toFixed(0)} times as fast`);
}

// Each frame of packets clears the upper canvas once.
async function inThePage(explorer) {
  const start = performance.now();
  await explorer.tab("Packets");
  console.log(`Packets in the page, the first example: playing after ${shown((performance.now() - start) / 1000)}`);
  await explorer.page.waitForTimeout(8000);
  const seconds = 6;
  const frames = await explorer.page.evaluate(async (watched) => {
    let count = 0;
    const { clearRect } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.clearRect = function (...area) {
      count += this.canvas.id === "fabric";
      clearRect.apply(this, area);
    };
    await new Promise((done) => setTimeout(done, watched * 1000));
    return count;
  }, seconds);
  console.log(`The same: ${(frames / seconds).toFixed(0)} frames a second`);
}

againstNs3();
const uniform = (duration) => `[traffic]\npattern = "uniform"\n[packets]\nload = 0.7\nduration = "${duration}"\n`;
const torus = `[fabric]\nkind = "torus"\nshape = [9, 9]\nrouting = "dimension-order"\n`;
measure("a 9 × 9 torus near saturation, credits", torus + uniform("4 ms"));
measure("the same for ten times as long", torus + uniform("40 ms"));
measure("256 GPUs, uniform traffic, adaptive routing", rails(32, 16) + uniform("500 us"));
measure("256 GPUs, a permutation under ECMP, PFC and DCQCN", `${rails(32, 16)}technology = "roce"\n[packets]\nbytes = "128 MiB"`);
measure("8,192 GPUs, a permutation", rails(1024, 64));
const site = await startSite();
await site.visit(inThePage);
await site.stop();
