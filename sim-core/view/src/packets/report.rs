//! What `fabricscope packets --json` prints.

use crate::plans::{Plan, PlanReport};
use serde::Serialize;
use sim_base::certainty::Certainty;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::terms::packets::{CongestionControl, Divergence, FlowControl, Queues, TrafficClass};
use sim_base::terms::traffic::{Pattern, Routing};
use std::collections::BTreeMap;

/// One run of packets. Latencies are those of the compute traffic, and None if none of it was delivered.
#[derive(Debug, Clone, Serialize)]
pub struct PacketReport {
    /// Who sent to whom, unless a collective did.
    pub pattern: Option<Pattern>,
    /// The rule that chose the paths.
    pub routing: Routing,
    /// What a full buffer did.
    pub flow_control: FlowControl,
    /// What slowed the senders.
    pub congestion_control: CongestionControl,
    /// Where packets waited.
    pub queues: Queues,
    /// On each cable.
    pub virtual_channels: u8,
    /// How far the figures can be trusted.
    pub certainty: Certainty,
    /// How long the run lasted.
    pub end_us: f64,

    /// In the order of the pattern's pairs. It is empty under a load or a collective.
    pub flows: Vec<PacketFlow>,
    /// A share of the senders' line rate. This and the next two are None unless a load was offered.
    pub offered_load: Option<f64>,
    /// What was delivered after the warm-up, in the same unit.
    pub accepted_load: Option<f64>,
    /// Queues kept growing, so the latencies depend on the length of the run.
    pub saturated: Option<bool>,
    /// None unless a collective was played.
    pub collective: Option<CollectiveAsPackets>,
    /// What ran beside the compute traffic.
    pub side_traffic: Vec<SideTrafficReport>,

    /// From a packet's making to its delivery.
    pub mean_latency_ns: Option<f64>,
    /// One packet in a hundred takes longer.
    pub p99_latency_ns: Option<f64>,
    /// The standard deviation of the latency.
    pub jitter_ns: Option<f64>,
    /// The part of the mean latency that a packet waits: on the way, and under a load also at its source.
    pub mean_queueing_ns: Option<f64>,
    /// The most that ever waited for one port.
    pub max_queue_bytes: u64,

    /// Packets that left a NIC, each time that they did. It is the sum of the next three.
    pub sent: u64,
    /// Packets that arrived.
    pub delivered: u64,
    /// What finite flows have to send, some of which a deadlock keeps from ever being sent.
    #[doc(hidden)]
    #[serde(skip)]
    pub packets_of_flows: u64,
    /// Packets that a full buffer dropped.
    pub dropped: u64,
    /// Packets that were in the fabric at the end.
    pub queued: u64,
    /// Packets that ECN marked.
    pub marked: u64,
    /// How often a port was paused, or ran out of credit.
    pub pauses: u64,
    /// The cables crossed by all packets.
    pub packet_hops: u64,

    /// Whether the routing's channel dependencies have a cycle. None if the fabric is too large to tell.
    pub can_deadlock: Option<bool>,
    /// Whether this run locked.
    pub deadlocked: bool,
    /// When it did.
    pub deadlock_us: Option<f64>,
    /// The devices round the cycle that locked, or else round one that could.
    pub cycle: Vec<String>,

    /// What was assumed or left out in this run.
    pub notes: Vec<String>,
    /// The revision of the models that gave these figures.
    pub model_revision: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// What one node sent to another.
#[derive(Debug, Clone, Serialize)]
pub struct PacketFlow {
    /// The sender.
    pub from: String,
    /// The receiver.
    pub to: String,
    /// Without headers.
    pub bytes: u64,
    /// When its last packet arrived. None if one never did.
    pub finish_us: Option<f64>,
    /// The same under max-min sharing. None if it has no route, or if the flows are too many.
    pub fluid_us: Option<f64>,
    /// The likeliest cause, if the two differ by more than 5%.
    pub reason: Option<Divergence>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// A collective's schedule, played as packets.
#[derive(Debug, Clone, Serialize)]
pub struct CollectiveAsPackets {
    /// What it does.
    pub op: Operation,
    /// How it does it.
    pub algorithm: Algorithm,
    /// The size of the whole array.
    pub bytes: u64,
    /// The GPUs, or nodes without any, that take part.
    pub ranks: usize,
    /// Of each run that ended, without the library's overheads.
    pub times_us: Vec<f64>,
    /// What the collective model gives, with those overheads and without side traffic.
    pub fluid_us: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// Storage, tenant or management traffic.
#[derive(Debug, Clone, Serialize)]
pub struct SideTrafficReport {
    /// Which of those it is.
    pub class: TrafficClass,
    /// What each node offered.
    pub gbps: f64,
    /// It did not share the compute fabric.
    pub own_network: bool,
    /// From the offer of a burst to the delivery of each of its packets. None if none was delivered.
    pub mean_latency_ns: Option<f64>,
    /// One packet in a hundred takes longer.
    pub p99_latency_ns: Option<f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// What `fabricscope packets --study --json` prints.
#[derive(Debug, Clone, Serialize)]
pub struct StudyReport {
    /// Its sentence, figures and notes.
    #[serde(flatten)]
    pub summary: PlanReport,
    /// The points of each curve that it charts, by name. Loads are shares of the line rate, and times are in µs.
    pub curves: BTreeMap<String, Vec<(f64, f64)>>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

impl Plan {
    pub fn study_report(&self) -> StudyReport {
        let mut curves = BTreeMap::new();
        for series in self.charts.iter().flat_map(|chart| &chart.series) {
            curves.insert(series.name.clone(), series.points.clone());
        }
        StudyReport { summary: self.report(), curves, _non_exhaustive: () }
    }
}
