// Each function gives what the command of its name prints with `--json`. Reports may gain keys.

import type { Report } from "../public/embed/embed.d.ts";

export type { Report };

/** A scenario, a share link or a fabric file, gzipped or not. Bad input rejects with its line and cause. */
export type Input = string | Uint8Array;

export type Certainty = "exact" | "bound" | "estimate";

export type Operation =
  | "all-reduce" | "all-gather" | "reduce-scatter" | "all-to-all" | "broadcast" | "reduce"
  | "send-receive" | "barrier" | "scatter" | "gather";

/** A value of a scenario's key, such as `64`, `"400 Gb/s"` or `[8, 8]`. */
export type Value = string | number | boolean | Value[];

export interface Options {
  /** Other values for keys of the scenario, such as `{ "fabric.nodes": 64 }`. Null clears a key. */
  set?: Record<string, Value | null>;
  /** Which topology of a Slurm topology.yaml to open. */
  topology?: string;
  /** The texts of further files of the same cluster, by their names. */
  with?: Record<string, string>;
  /** Corrects how a fabric file is read, such as `{ "header-line": 0, from: 1, to: 3, switches: "ib-*" }`. */
  corrections?: Record<string, string | number>;
}

interface Revised {
  /** Counts the releases whose estimates or catalogue figures differ. */
  model_revision: number;
}

export function analyze(input: Input, options: Options | undefined): Promise<Report>;
export function analyze(input: Input): Promise<Report>;

/** Figures without a change and with it. One that does not exist is null. */
export interface ChangeCost {
  bisection_gbps: [number | null, number | null];
  bisection_certainty: Certainty;
  /** An estimate, for 1 GiB. */
  all_to_all_us: [number | null, number | null];
}

export interface PartChange {
  kind: "node" | "switch" | "cable";
  name: string;
  /** Such as `removed`, `slowed` or `moved`. */
  change: string;
  before: string | null;
  after: string | null;
  /** What this change does by itself, if it was tried. */
  cost: ChangeCost | null;
}

export interface DiffReport extends Revised {
  sentence: string;
  added: PartChange[];
  removed: PartChange[];
  changed: PartChange[];
  total: ChangeCost;
  notes: string[];
}

/** The parts that differ between two clusters. The options apply to both. */
export function diff(first: Input, second: Input, options?: Options): Promise<DiffReport>;

export interface RouteReport extends Revised {
  /** The names of the devices from end to end. */
  path: string[];
  hops: { from: string; to: string; gbps: number; latency_us: number }[];
  latency_us: number;
  gbps: number;
  bottleneck: string | null;
  equal_paths: number;
  /** How much longer the path is than a shortest one, where the routing (`up-down`) forbids them all. */
  extra_hops: number;
  nic_pairs: number;
  may_detour: boolean;
}

/** The route between the two nodes with these names. */
export function route(input: Input, from: string, to: string, options?: Options): Promise<RouteReport>;

export interface TrafficReport extends Revised {
  /**
   * `uniform`, `permutation`, `pairing`, `shift`, `tornado`, `transpose`, `bit-reversal`, `bit-complement`, `shuffle`,
   * `halo`, `incast`, `hot-spot` or `pairs`.
   */
  pattern: string;
  /** `ecmp`, `adaptive`, `d-mod-k`, `min-hop`, `up-down`, `dimension-order`, `valiant` or `ugal`. */
  routing: string;
  certainty: Certainty;
  senders: number;
  total_gbps: number;
  mean_gbps: number;
  slowest_gbps: number;
  seed_range_gbps: [number, number] | null;
  seeds: number;
  in_step: boolean;
  is_drawn: boolean;
  cut_off_pairs: number;
  cut_off_examples: [string, string][];
  paused_flows: number;
  /** How pauses were accounted for, on RoCE without ECN. */
  pause_model: "packets" | "one-step" | "left-out" | null;
  /** Links by tenth of their capacity. */
  histogram: number[];
  hottest: { cable: string; from: string; to: string; from_port: number; to_port: number; asked: number; carried: number }[];
}

/** The scenario's traffic pattern. Choose another with `set: { "traffic.pattern": "incast" }`. */
export function traffic(input: Input, options?: Options): Promise<TrafficReport>;

export interface PacketReport extends Revised {
  /** Null for a collective. */
  pattern: string | null;
  routing: string;
  flow_control: "credits" | "pfc" | "drop";
  congestion_control: "none" | "dcqcn";
  queues: "output" | "input";
  virtual_channels: number;
  certainty: Certainty;
  end_us: number;
  /** `finish_us` is null for a flow that never ends. `reason` is given where it differs from `fluid_us` by over 5%. */
  flows: { from: string; to: string; bytes: number; finish_us: number | null; fluid_us: number | null; reason: string | null }[];
  /** These three are null unless a load is offered. */
  offered_load: number | null;
  accepted_load: number | null;
  saturated: boolean | null;
  collective: { op: Operation; algorithm: string; bytes: number; ranks: number; times_us: number[]; fluid_us: number } | null;
  side_traffic: { class: string; gbps: number; own_network: boolean; mean_latency_ns: number | null; p99_latency_ns: number | null }[];
  mean_latency_ns: number | null;
  p99_latency_ns: number | null;
  jitter_ns: number | null;
  mean_queueing_ns: number | null;
  max_queue_bytes: number;
  /** The sum of `delivered`, `dropped` and `queued`. */
  sent: number;
  delivered: number;
  dropped: number;
  queued: number;
  marked: number;
  pauses: number;
  packet_hops: number;
  /** Null if the fabric is too large to tell. */
  can_deadlock: boolean | null;
  deadlocked: boolean;
  deadlock_us: number | null;
  /** The devices round the cycle that locked, or else round one that could. */
  cycle: string[];
  notes: string[];
}

/** Plays the scenario's `[packets]`. */
export function packets(input: Input, options?: Options): Promise<PacketReport>;

export interface StudyReport extends PlanReport {
  /** The points of each curve, by name. Loads are shares of the line rate, and times are in µs. */
  curves: Record<string, [number, number][]>;
}

/** Latency against `load`, the risk of `deadlock`, or one network against several `planes`. */
export function packetStudy(input: Input, study: "run" | "load" | "deadlock" | "planes", options?: Options): Promise<StudyReport>;

export interface CollectiveTime {
  bytes: number;
  /** Under a routing rule that hashes, the mean over hash seeds. */
  time_us: number;
  /** Low and high, meant to hold four in five real measurements. */
  range_us: [number, number];
  hash_seeds: { count: number; own_us: number; fastest_us: number; slowest_us: number } | null;
  algorithm: string;
  protocol: string;
  latency_us: number;
  bandwidth_us: number;
  contention_us: number;
  algbw_gbytes_per_s: number;
  busbw_gbytes_per_s: number;
  bottleneck: string | null;
  bottleneck_in_node: string | null;
  /** Why a better fabric could make this slower, where that is so. */
  paradox: string | null;
  formula: string | null;
  [key: string]: unknown;
}

export interface CollectiveReport extends Revised {
  op: Operation;
  ranks: number;
  nodes: number;
  library: string;
  library_note: string;
  certainty: Certainty;
  results: CollectiveTime[];
  /** How the scenario lies outside all that was measured. */
  unmeasured: string[];
  assumptions: string[];
  [key: string]: unknown;
}

export interface CollectiveOptions extends Options {
  op?: Operation;
  /** In bytes, or with a unit, such as `"1GiB"`. */
  sizes?: (number | string)[];
  /** Such as `ring` or `tree`. By default, the one that the library would choose. */
  algorithm?: string;
}

/** By default, an all-reduce of 1 GiB. */
export function collective(input: Input, options?: CollectiveOptions): Promise<CollectiveReport>;

export interface LinksReport extends Revised {
  op: Operation;
  bytes: number;
  algorithm: string;
  time_us: number;
  certainty: Certainty;
  kinds: { kind: string; links: number; bytes: number; max_utilisation: number }[];
  /** Each direction of each link that carries something, the busiest first. */
  links: { kind: string; from: string; to: string; bytes: number; utilisation: number }[];
}

/** The bytes on every link, by default of an all-reduce of 1 GiB. */
export function collectiveLinks(
  input: Input,
  options?: Options & { op?: Operation; size?: number | string; algorithm?: string },
): Promise<LinksReport>;

export interface TogetherReport extends Revised {
  certainty: Certainty;
  end_us: number;
  is_hashed: boolean;
  collectives: {
    name: string;
    op: Operation;
    bytes: number;
    ranks: number;
    algorithm: string;
    start_us: number;
    time_us: number;
    range_us: [number, number];
    alone_us: number;
    bottleneck: string | null;
  }[];
}

/** Plays the scenario's `[[collectives.together]]`. */
export function collectivesTogether(input: Input, options?: Options): Promise<TogetherReport>;

export interface LogReport extends Revised {
  tests: {
    number: number;
    op: Operation;
    ranks: number;
    nodes: number;
    groups: number;
    are_ranks_known: boolean;
    /** Under `measured-only`, the predicted figures are those of a placeholder. */
    footing: "judged" | "rough" | "measured-only";
    verdict: string;
    causes: string[];
    basis: string;
    rows: { logged_bytes: number; measured_us: number; measured_busbw_gbytes_per_s: number; fitted_us: number; predicted: CollectiveTime }[];
  }[];
  fit: { latency_scale: number; efficiency: number };
  fitted_scenario: string;
  is_cluster_assumed: boolean;
  assumptions: string[];
}

/** What you know better than the log. The ranks count only where it does not state them. */
export interface LogOptions extends Options {
  op?: Operation;
  ranks?: number;
  ranks_per_node?: number;
}

/** Holds the output of nccl-tests, OSU or IMB against the prediction for `input`, or for a cluster assumed from the log. */
export function ncclLog(log: Input, input?: Input | null, options?: LogOptions): Promise<LogReport>;

export interface Waits {
  name: string;
  job_count: number;
  mean_wait_s: number;
  p95_wait_s: number;
}

export interface TeamUse {
  name: string;
  gpu_hours: number;
  quota_gpus: number | null;
  borrowed_gpu_hours: number | null;
  preemptions: number;
  preempted_gpu_hours: number;
}

export interface RentedNodes {
  nodes: number;
  starts: number;
  node_hours: number;
  dollars: number;
  without: { job_count: number; mean_wait_s: number; p95_wait_s: number; unfinished: number } | null;
}

/** How many groups of one level a job spans: as logged, at the fewest, and under topology-aware placement. */
export interface Spanned {
  spanned: number;
  fewest: number;
  better: number;
}

/** A job of a replayed log. Its times are null in a snapshot, and its estimates if its traffic has no route. */
export interface RankedJob {
  name: string;
  team: string;
  nodes: number;
  /** How many more nodes it had than the cluster shows. */
  missing_nodes: number;
  node_list: string;
  start_s: number | null;
  run_time_s: number | null;
  domains: Spanned | null;
  leaves: Spanned | null;
  pods: Spanned | null;
  hops: number | null;
  better_hops: number | null;
  sharer_count: number;
  shares_with: { job: string; links: number; busiest_cable: string; overlap_s: number | null }[];
  bottleneck: string | null;
  /** An estimate of its run time over that when well placed and alone. */
  slowdown: number | null;
  better_slowdown: number | null;
  better_run_time_s: number | null;
}

/** Where the jobs of a replayed log sat. Slowdowns and savings are estimates, over the jobs on several nodes. */
export interface RankingReport {
  matched_names: number;
  unmatched_names: string[];
  jobs_left_out: number;
  jobs_in_part: number;
  ranked_jobs: number;
  scattered_jobs: number;
  sharing_jobs: number;
  slowdown: number | null;
  better_slowdown: number | null;
  /** The share of their node time that topology-aware placement would have saved. */
  saving: number | null;
  saved_node_hours: number | null;
  /** The thousand most scattered. */
  jobs: RankedJob[];
}

export interface ScheduleReport extends Revised {
  /** What decided where and when jobs ran. `policy` and `placement` count only if it is the scheduler. */
  source: "scheduler" | "log" | "snapshot";
  ranking?: RankingReport;
  policy: string;
  placement: string;
  certainty: Certainty;
  unit: string;
  capacity_gpus: number;
  job_count: number;
  total_wait_s: number;
  mean_wait_s: number;
  p95_wait_s: number;
  max_wait_s: number;
  mean_bounded_slowdown: number;
  mean_stretch: number;
  makespan_s: number;
  utilisation: number;
  useful_work: number;
  fragmentation: number;
  lost_gpu_hours: number;
  held_gpu_hours: number;
  rented_gpu_hours: number;
  rented_nodes: RentedNodes | null;
  late_requests: number | null;
  energy_kwh: number | null;
  backfilled: number;
  killed: number;
  preemptions: number;
  restarts: number;
  /** Null with one site. */
  sites: {
    spanning_jobs: number;
    losses: {
      site: string;
      at_s: number;
      duration_s: number;
      interrupted: number;
      resumed_elsewhere: number;
      lost_gpu_hours: number;
      mean_recovery_s: number | null;
    }[];
    sentence: string;
  } | null;
  unfinished: number;
  unfinished_examples: string[];
  by_team: Waits[];
  teams: TeamUse[];
  by_size: Waits[];
  notices: string[];
}

export interface ScheduleOptions extends Options {
  /** A job log to play in place of the scenario's jobs: SWF, CSV, PBS accounting, or the output of `sacct` or `squeue`. */
  log?: Input;
  /** The heading to read a column of the log from, such as `{ gpus: "num_cards" }`. */
  columns?: Record<string, string>;
}

/** Plays the workload. With no `input`, the log plays on a flat pool as large as it says. */
export function schedule(input: Input | null, options?: ScheduleOptions): Promise<ScheduleReport>;

export interface ScheduleComparison extends Revised {
  entries: { name: string; report: ScheduleReport }[];
}

/** Plays the same arrivals under all policies, under all placements, or on shared and separate tiers. */
export function compareSchedules(input: Input | null, what: "policies" | "placements" | "tiers", options?: ScheduleOptions): Promise<ScheduleComparison>;

/** Each key means what that of `[training]` does. */
export interface ParallelLayout {
  tensor_parallel: number;
  context_parallel: number;
  pipeline_parallel: number;
  data_parallel: number;
  expert_parallel: number;
  expert_tensor_parallel: number;
  schedule: "gpipe" | "1f1b" | "interleaved";
  virtual_stages: number;
  global_batch: number;
  micro_batch: number;
  recompute: string;
  sharding: string;
  sequence_parallel: boolean;
  flash_attention: boolean;
  overlap: boolean;
  expert_overlap: boolean;
  precision: "16-bit" | "8-bit";
}

export interface TrainingReport extends Revised {
  step_s: number;
  /** Low and high, meant to hold four in five real runs. */
  step_range_s: [number, number];
  compute_s: number;
  exposed_communication_s: number;
  bubble_s: number;
  certainty: Certainty;
  model: string;
  parameters: number;
  gpus: number;
  layout: ParallelLayout;
  /** Why Megatron-LM would refuse that layout. */
  broken_rules: string[];
  /** A sentence that names the bottleneck, and the change that would help most. */
  diagnosis: string;
  /** MFU. */
  utilisation: number;
  tokens_per_s: number;
  days: number;
  memory_bytes: number;
  memory: { weights_bytes: number; gradients_bytes: number; optimizer_bytes: number; activations_bytes: number };
  usable_memory_bytes: number;
  fits: boolean;
  suggestion: { layout: ParallelLayout; step_s: number } | null;
  gpus_needed: number | null;
  gain_over_nccl: number | null;
  notes: string[];
}

/** A step of the scenario's `[training]`. */
export function train(input: Input, options?: Options): Promise<TrainingReport>;

export interface BatchPoint {
  batch: number;
  first_token_ms: number;
  inter_token_ms: number;
  tokens_per_s: number;
  dollars_per_million_tokens: number;
}

export interface InferenceReport extends Revised, BatchPoint {
  /** Whether the GPUs hold the weights and at least one request. */
  fits: boolean;
  inter_token_range_ms: [number, number];
  requests_per_s: number;
  certainty: Certainty;
  model: string;
  gpus: number;
  layout: { tensor_parallel: number; pipeline_parallel: number; expert_parallel: number; attention_groups: number; kv_copies: number };
  fewest_gpus: number | null;
  max_batch: number;
  memory_bytes: number;
  usable_memory_bytes: number;
  prefill_replicas: number | null;
  kv_transfer_ms: number | null;
  by_batch: BatchPoint[];
  fleet: { replicas: number; prefill_replicas: number; batch: number; gpus: number; dollars_per_hour: number } | null;
  notes: string[];
}

/** One replica of the scenario's `[inference]`. */
export function infer(input: Input, options?: Options): Promise<InferenceReport>;

export interface Figure {
  /** Null for an interval. */
  amount: number | null;
  /** With its unit. */
  text: string;
  certainty: Certainty;
}

export interface PlanReport extends Revised {
  sentence: string;
  figures: Record<string, Figure>;
  /** As people read them. */
  tables: { header: string[]; rows: string[][] }[];
  notes: string[];
}

export function plan(input: Input, topic: "training" | "inference" | "reliability" | "failures" | "costs" | "parts" | "racks", options?: Options): Promise<PlanReport>;

export interface SweepReport extends Revised {
  /** Its title and unit. */
  figure: string;
  points: ({ value: string } & (Figure | { error: string }))[];
}

/** One figure, such as `all-reduce`, for each value of a key. */
export function sweep(input: Input, options: Options & { key: string; values: (string | number | boolean)[]; figure: string }): Promise<SweepReport>;

export interface Advice extends Revised {
  /** The less promising designs, which are not tried on a large cluster. */
  untried: number;
  points: {
    design: string;
    hardware_dollars: number;
    network_dollars: number;
    megawatts: number;
    time_s: number;
    /** The workloads that it was not chosen for. `slowdown` is its time over the shortest of any design. */
    other_workloads: { workload: "training" | "all-reduce" | "all-to-all"; time_s: number; slowdown: number }[];
    is_within_limits: boolean;
    is_best: boolean;
    scenario: string;
  }[];
}

/** Fabrics for these nodes, with the best trade-offs of cost and speed marked. */
export function advise(input: Input, options?: Options): Promise<Advice>;

export type Format = "scenario" | "slurm" | "dot" | "graphml" | "csv" | "cable-plan";

/** The text of a file in that format. */
export function exportAs(input: Input, format: Format, options?: Options): Promise<string>;

/** What that file loses, in sentences, or null if it loses nothing. */
export function exportLosses(input: Input, format: Format, options?: Options): Promise<string | null>;

export interface RenderOptions extends Options {
  /** By default, the wiring. */
  view?: "routes" | "traffic" | "packets" | "bisection" | "collectives" | "jobs";
  floor?: boolean;
  /** The block diagram: one unit in full, and how many like it there are. */
  blocks?: boolean;
  /** Where a 3D grid is seen from, in degrees: round to the right, and above (at most 80). */
  turn?: [number, number];
  theme?: "light" | "dark";
  /** In pixels. */
  width?: number;
  height?: number;
}

/** The picture as SVG. */
export function render(input: Input, options?: RenderOptions): Promise<string>;

export interface BomReport extends Revised {
  /** `kw` is at full load, with optics in every cage. Rows and positions count from 1, and devices from the bottom up. */
  racks: { name: string; kw: number; max_kw: number; site: string; row: number; position: number; devices: string[] }[];
  /** `dollars` and `kw` are the totals of the line. A node has no `network`. */
  lines: { part: string; count: number; dollars: number; kw: number; network: string | null }[];
  /** Of every network. */
  cables: {
    from: string;
    to: string;
    length_m: number;
    medium: string;
    label: string;
    network: string;
    gbps: number;
    from_port: number;
    to_port: number;
  }[];
  total_dollars: number;
  total_kw: number;
  date_of_prices: string;
  /** Without a `[racks]` table, racks and lengths are assumed. */
  is_floor_planned: boolean;
}

/** The bill of materials: the racks, the parts with their prices, and every cable. */
export function bom(input: Input, options?: Options): Promise<BomReport>;

/** The parts list as CSV. `exportAs(input, "cable-plan")` gives the cable plan. */
export function partsCsv(input: Input, options?: Options): Promise<string>;

export interface ReviewOptions extends Options {
  /** A second design to set beside it, which `set` does not change. By default, the scenario that the input has pinned. */
  alternative?: Input;
  /** Where the explorer is served, for the link that reopens the design. By default, that of the input if it is a link. */
  address?: string;
}

/** One self-contained HTML page that reviews the design. */
export function review(input: Input, options?: ReviewOptions): Promise<string>;

/** The fragment of a share link, starting with `#`. */
export function share(input: Input, options: Options | undefined): Promise<string>;
export function share(input: Input): Promise<string>;
