//! The figures that a sweep or a lesson can ask for by name. Lessons and scripts rely on the names, so they stay.

use sim_base::named_enum;

/// Each row is a probe's name, its label, and the unit of its amount, which is empty for a count or a ratio.
macro_rules! probes {
    ($($Probe:ident = $name:literal, $label:literal, $unit:literal;)+) => {
        named_enum! {
            /// A figure of a scenario.
            Probe, "figure" { $($Probe = $name,)+ }
        }

        impl Probe {
            pub fn label(self) -> &'static str {
                match self { $(Self::$Probe => $label,)+ }
            }

            pub fn unit(self) -> &'static str {
                match self { $(Self::$Probe => $unit,)+ }
            }
        }
    };
}

probes! {
    Days = "days", "Days to train", "";
    Step = "step", "Training step", "s";
    Tokens = "tokens", "Training tokens per second", "";
    Mfu = "flops-utilisation", "Training MFU", "";
    Memory = "memory", "Training memory per GPU", "B";

    AllReduce = "all-reduce", "1 GiB all-reduce", "µs";
    AllToAll = "all-to-all", "1 GiB all-to-all", "µs";
    SmallRing = "small-ring", "1 KiB all-reduce on a ring", "µs";
    SmallTree = "small-tree", "1 KiB all-reduce on a tree", "µs";
    LargeRing = "large-ring", "16 GiB all-reduce on a ring", "µs";
    LargeTree = "large-tree", "16 GiB all-reduce on a tree", "µs";

    Bisection = "bisection", "Bisection", "Gb/s";
    EffectiveBisection = "effective-bisection", "Effective bisection", "Gb/s";
    Diameter = "diameter", "Diameter", "hops";
    Nodes = "nodes", "Nodes", "";
    Gpus = "gpus", "GPUs", "";
    Switches = "switches", "Switches", "";
    Cables = "cables", "Cables", "";

    Traffic = "traffic", "Rate per node under the pattern", "Gb/s";

    Finish = "finish", "Finish time of the packets", "µs";
    WorstSlowdown = "worst-slowdown", "Worst flow against its fluid", "";
    Delivered = "delivered", "Share of the packets delivered", "";
    AcceptedLoad = "accepted-load", "Accepted load", "";
    PacketLatency = "packet-latency", "Mean packet latency", "µs";
    TailLatency = "tail-latency", "Packet latency, 99th percentile", "µs";
    LongestQueue = "longest-queue", "Longest queue", "KiB";
    Dropped = "dropped", "Dropped packets", "";
    Pauses = "pauses", "Pauses", "";
    CollectiveJitter = "collective-jitter", "Jitter of a collective as packets", "µs";
    Saturation = "saturation", "Load at saturation", "";

    Wait = "wait", "Mean wait", "s";
    Slowdown = "slowdown", "Mean stretch", "";
    UsefulWork = "useful", "Useful work", "";
    Fragmentation = "fragmentation", "Fragmentation", "";
    LateRequests = "late", "Late requests", "";

    Weights = "weights", "Served weights", "B";
    FewestGpus = "fewest-gpus", "Fewest GPUs to serve on", "";
    ServingTokens = "serving-tokens", "Served tokens per second", "";
    ServingCost = "serving-cost", "Cost per million served tokens", "$";

    TimeToFailure = "time-to-failure", "Time to failure", "s";
    UsefulTime = "useful-time", "Useful training time", "";

    Peak = "peak", "Peak", "PFLOPS";
    Power = "power", "Power", "MW";
    Hardware = "hardware", "Hardware", "$";
    UsefulHour = "useful-hour", "Cost per useful GPU-hour", "$";
}

impl Probe {
    /// The label, with the unit if there is one.
    pub fn title(self) -> String {
        let label = self.label();
        let unit = self.unit();
        if unit.is_empty() { label.to_owned() } else { format!("{label}, {unit}") }
    }
}
