//! What a traffic pattern gets of the fabric.

use crate::figure::Figure;
use serde::{Deserialize, Serialize};
use sim_base::certainty::Certainty;
use sim_base::ids::LinkId;
use sim_base::terms::traffic::{Pattern, PauseModel, Routing};
use sim_base::units::Bandwidth;
use sim_base::words::counted;

/// The slowest sender is worth naming only below this share of the mean.
const NOTICEABLY_SLOWER: f64 = 0.999;
/// A sentence has room for so many pairs that are cut off.
const EXAMPLES_IN_SENTENCE: usize = 3;
/// What is said of any answer whose `is_drawn` holds.
pub const DRAWN_LOADS: &str =
    "The flows are too many to hash one by one, so each link's load is a statistical draw of what hashing gives.";

/// What `fabricscope traffic --json` prints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrafficReport {
    /// Who sends to whom.
    pub pattern: Pattern,
    /// The rule that chose the paths.
    pub routing: Routing,
    /// How far the rates can be trusted.
    pub certainty: Certainty,
    /// The nodes that send, those with no route included.
    pub senders: usize,
    /// What all senders get together.
    pub total_gbps: f64,
    /// What a sender gets on average.
    pub mean_gbps: f64,
    /// What the slowest sender gets.
    pub slowest_gbps: f64,
    /// The least and greatest mean over several hash seeds, where the routing has any.
    pub seed_range_gbps: Option<[f64; 2]>,
    /// How many hash seeds were tried.
    pub seeds: u64,
    /// All flows were held to the pace of the slowest.
    pub in_step: bool,
    /// The flows were too many to hash one by one, so the links' loads are a statistical draw.
    #[serde(default)]
    pub is_drawn: bool,
    /// The pairs with no route, which count as sending nothing.
    pub cut_off_pairs: usize,
    /// The first few of them, each as its sender and its receiver.
    pub cut_off_examples: Vec<[String; 2]>,
    /// Flows slowed only by another's pauses.
    pub paused_flows: usize,
    /// How pauses were accounted for. None unless the fabric is RoCE without ECN.
    #[serde(default)]
    pub pause_model: Option<PauseModel>,
    /// How many live links, each direction apart, carry up to 10% of their capacity, up to 20%, and so on.
    pub histogram: [usize; 10],
    /// The fullest links, the worst first.
    pub hottest: Vec<HotLink>,
    /// The revision of the models that gave these figures.
    pub model_revision: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// One direction of a heavily loaded cable.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HotLink {
    /// The cable's name, as edits take it.
    pub cable: String,
    /// The device that the traffic leaves.
    pub from: String,
    /// The device that it enters.
    pub to: String,
    /// The port that it leaves by.
    pub from_port: u32,
    /// The port that it enters by.
    pub to_port: u32,
    /// The share of its capacity that it would carry if every node sent at full rate.
    pub asked: f64,
    /// The share of its capacity that it does carry.
    pub carried: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

impl HotLink {
    /// Where the traffic leaves and where it enters, each as `leaf1:17`.
    #[doc(hidden)]
    pub fn ends(&self) -> [String; 2] {
        [format!("{}:{}", self.from, self.from_port), format!("{}:{}", self.to, self.to_port)]
    }
}

/// A report, with the loads that colour the picture.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loaded {
    pub report: TrafficReport,
    /// Every link that carries something.
    #[serde(with = "crate::bulk")]
    pub loads: Vec<LinkLoad>,
}

#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct LinkLoad {
    pub link: LinkId,
    /// The share of its capacity that it carries.
    pub load: f32,
}

/// One bar of the histogram of link loads.
#[derive(Debug, Clone, Copy)]
pub struct LoadBin {
    /// Its links carry up to this share of their capacity, and more than those of the bin before.
    pub max_load: f64,
    pub links: usize,
}

impl TrafficReport {
    #[doc(hidden)]
    pub fn load_bins(&self) -> Vec<LoadBin> {
        let bin_count = self.histogram.len() as f64;
        let mut bins = Vec::new();
        for (index, &links) in self.histogram.iter().enumerate() {
            bins.push(LoadBin { max_load: (index + 1) as f64 / bin_count, links });
        }
        bins
    }
}

/// The report in a few sentences.
pub fn traffic_sentence(report: &TrafficReport) -> String {
    let mut sentences = vec![rate_sentence(report)];
    if report.is_drawn {
        sentences.push(DRAWN_LOADS.to_owned());
    }
    if let Some(range) = report.seed_range_gbps {
        let [min, max] = range.map(Bandwidth::from_gbps);
        sentences.push(format!("Over {} hash seeds the mean runs from {min} to {max}.", report.seeds));
    }
    if report.paused_flows > 0 {
        sentences.push(format!("Without ECN, pauses also slow {}.", counted(report.paused_flows, "bystanding flow")));
    }
    sentences.extend(report.pause_model.map(|model| pause_sentence(model).to_owned()));
    if report.cut_off_pairs > 0 {
        sentences.push(cut_off_sentence(report));
    }
    sentences.join(" ")
}

fn rate_sentence(report: &TrafficReport) -> String {
    let senders = counted(report.senders, "sender");
    let mean = Bandwidth::from_gbps(report.mean_gbps);
    let opening = format!("Under {} routing, each of {senders} gets an estimated {mean}", report.routing);
    if report.slowest_gbps < report.mean_gbps * NOTICEABLY_SLOWER {
        format!("{opening} on average, and the slowest {}.", Bandwidth::from_gbps(report.slowest_gbps))
    } else if report.in_step {
        format!("{opening}, all moving in step.")
    } else {
        format!("{opening}.")
    }
}

fn pause_sentence(model: PauseModel) -> &'static str {
    if model == PauseModel::Packets {
        "These rates were measured on packets and their queues."
    } else if model == PauseModel::OneStep {
        "Packets could not settle this quickly, so pauses are taken to spread one step back from each bottleneck."
    } else {
        "Pauses are left out of these rates; the Packets tab plays them."
    }
}

fn cut_off_sentence(report: &TrafficReport) -> String {
    let first_few = report.cut_off_examples.iter().take(EXAMPLES_IN_SENTENCE);
    let examples: Vec<String> = first_few.map(|[from, to]| format!("{from} to {to}")).collect();
    let pairs = counted(report.cut_off_pairs, "pair");
    format!("Cut off, and counted as sending nothing: {pairs}, such as {}.", examples.join(", "))
}

pub fn traffic_figure(report: &TrafficReport) -> Figure {
    let label = format!("Rate per node, {}", report.pattern);
    let figure = Figure::new("traffic", &label, Bandwidth::from_gbps(report.mean_gbps), report.certainty);
    figure.of(report.mean_gbps).explained(report.pattern.explanation(), traffic_sentence(report))
}
