//! Searches fabrics for a number of GPUs, to find the best trade-offs of cost and speed.
//!
//! Each point is a scenario's text, and its figures are computed from that text, so it opens the same.
//! The nodes stay as they are. Each fabric gets its own best training layout, but on a large cluster that
//! takes too long, and the best on non-blocking rails is kept. A large cluster also has only a `shortlist` tried.

mod design;
mod shortlist;

pub use design::{Design, designs};

use super::training::layout;
use super::wording::setting;
use crate::executor::Executor;
use crate::{collectives, edit};
use serde_json::json;
use sim_analysis::cost::Ownership;
use sim_analysis::model::Model;
use sim_analysis::training::{self, Depth};
use sim_base::error::{Error, Result};
use sim_base::terms::advisor::Goal;
use sim_base::terms::cluster::Net;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::{Bytes, Dollars, Seconds};
use sim_scenario::catalog::within;
use sim_scenario::schema::plan::Advisor;
use sim_scenario::schema::{Kind, NodeRole};
use sim_view::advisor::{OtherWorkload, Point, Tried};
use sim_view::edit::Edit;

const MIN_GPUS: f64 = 2.0;
const MAX_GPUS: f64 = 300_000.0;
/// Up to this size, each design gets its own search for a training layout.
const MAX_GPUS_SEARCHED_AGAIN: usize = 1024;
/// Up to this size, layouts are played to find the one that is kept. Beyond it, their estimates decide.
const MAX_GPUS_PLAYED: usize = 16_384;
const MILLION_DOLLARS: Dollars = Dollars(1e6);

/// The switches of the non-blocking rails that all designs start from.
const BASE_SWITCH_PORTS: u32 = 64;
/// The keys that name parts of the user's own cluster, or describe it.
const CLEARED_KEYS: [&str; 13] = [
    "parts",
    "edits",
    "traffic",
    "workload",
    "published",
    "assumptions",
    "notices",
    "description",
    "collectives.members",
    "collectives.nodes",
    "fabric.uplink_rate",
    "fabric.switch",
    "node.nic_ports",
];

/// The designs to try, the most promising first.
pub struct Search {
    base: Model,
    shortlist: Vec<Design>,
    untried: usize,
}

impl Search {
    pub fn new(model: &Model) -> Result<Self> {
        let base = base_scenario(model)?;
        let all = designs(&base)?;
        let design_count = all.len();
        let shortlist = shortlist::of(&base, gpu_count(&base), all);
        Ok(Self { base, untried: design_count - shortlist.len(), shortlist })
    }

    pub fn run(&self, executor: &impl Executor) -> Tried {
        let points = executor.map(self.shortlist.clone(), |design| try_design(&self.base, design));
        Tried { points: points.into_iter().flatten().collect(), untried: self.untried }
    }
}

/// The scenario that the designs are tried on: the wanted size on non-blocking rails.
pub fn base_scenario(model: &Model) -> Result<Model> {
    check_limits(&model.scenario().advisor).map_err(|error| model.document.place(error.under(&["advisor"])))?;
    let mut settings: Vec<_> = CLEARED_KEYS.iter().map(|key| setting(key, "")).collect();
    settings.extend([
        setting("pools", storage_pools(model)),
        setting("fabric.kind", Kind::RailOptimized),
        setting("fabric.nodes", node_count(model)?),
        setting("fabric.switch_ports", BASE_SWITCH_PORTS),
        setting("fabric.oversubscription", 1),
    ]);
    // The switch that is cleared may have set it.
    if model.scenario().fabric.switch.is_some() {
        settings.push(setting("fabric.technology", model.scenario().fabric.technology));
    }
    let base = edit::apply(model, &Edit::SetAll(settings))?.model;
    match with_training_layout(&base) {
        Ok(Some(with_layout)) => Ok(with_layout),
        Err(error) if model.scenario().advisor.workload == Goal::Training => Err(error),
        // As one of the other workloads, training is left out if it cannot run.
        Ok(None) | Err(_) => Ok(base),
    }
}

/// Those that have a network of their own, and so suit every design, as a value of `pools`.
fn storage_pools(model: &Model) -> String {
    let scenario = model.scenario();
    let mut kept = Vec::new();
    for pool in &scenario.pools {
        let node_type = model.cluster.node_types.iter().find(|node_type| node_type.name == pool.node_type);
        let is_storage = node_type.is_some_and(|node_type| node_type.role == NodeRole::Storage);
        if is_storage && scenario.networks.contains_key(&Net::Storage) {
            kept.push(format!("{{ type = {}, nodes = {} }}", json!(pool.node_type), pool.nodes));
        }
    }
    if kept.is_empty() { String::new() } else { format!("[{}]", kept.join(", ")) }
}

/// The base with its best layout written in, or None if it is small enough for each design to search its own.
fn with_training_layout(base: &Model) -> Result<Option<Model>> {
    if gpu_count(base) > MAX_GPUS_PLAYED
        && let Some(layout) = training::promising_layout(base)?
    {
        return Ok(Some(edit::apply(base, &layout::as_edit(&layout))?.model));
    }
    let run = training::run(base, Depth::Step)?;
    let gpus = run.layout.gpus();
    if !run.fits() {
        let title = run.transformer.title();
        return Err(Error::new(format!("{title} does not fit on {gpus} GPUs: see Training")));
    }
    if gpus <= MAX_GPUS_SEARCHED_AGAIN {
        return Ok(None);
    }
    Ok(Some(edit::apply(base, &layout::as_edit(&run.layout))?.model))
}

fn check_limits(advisor: &Advisor) -> Result<()> {
    let limits = [("most_million_dollars", advisor.most_million_dollars), ("most_megawatts", advisor.most_megawatts)];
    for (key, limit) in limits {
        if let Some(limit) = limit
            && (limit <= 0.0 || limit.is_nan())
        {
            let message = format!("`{key}` must be above zero, and is {limit}: leave it out for no limit");
            return Err(Error::new(message).under(&[key]));
        }
    }
    Ok(())
}

/// The default nodes that each site takes for all to have the wanted GPUs.
fn node_count(model: &Model) -> Result<usize> {
    let gpus_per_node = model.cluster.node_types[0].gpu_count();
    if gpus_per_node == 0 {
        return Err(Error::new("the advisor needs a default node with GPUs"));
    }
    let gpus = match model.scenario().advisor.gpus {
        Some(gpus) => gpus as usize,
        None => gpu_count(model),
    };
    within(gpus as f64, MIN_GPUS, MAX_GPUS, "gpus").map_err(|error| model.document.place(error.under(&["advisor"])))?;
    Ok(gpus.div_ceil(gpus_per_node * model.cluster.site_count()))
}

fn gpu_count(model: &Model) -> usize {
    model.workers().iter().map(|&node| model.cluster.gpus(node)).sum()
}

/// None if it cannot be built or cannot run the workload.
pub fn try_design(base: &Model, design: Design) -> Option<Point> {
    let model = edit::apply(base, &design.edit(base.scenario().fabric.technology)).ok()?.model;
    let goal = model.scenario().advisor.workload;
    let time = workload_time(&model, goal)?;
    let ownership = Ownership::of(&model);
    Some(Point {
        design: design.name(),
        hardware_dollars: ownership.bill.price().0,
        network_dollars: ownership.bill.network_price().0,
        megawatts: ownership.site_power().megawatts(),
        time_s: time.0,
        other_workloads: other_workloads(&model, goal),
        is_within_limits: is_within_limits(&ownership, &model.scenario().advisor),
        is_best: false,
        scenario: model.document.text().to_owned(),
        _non_exhaustive: (),
    })
}

fn is_within_limits(ownership: &Ownership, limits: &Advisor) -> bool {
    let price = ownership.bill.price();
    let megawatts = ownership.site_power().megawatts();
    let is_affordable = limits.most_million_dollars.is_none_or(|millions| price <= millions * MILLION_DOLLARS);
    let can_be_powered = limits.most_megawatts.is_none_or(|max_megawatts| megawatts <= max_megawatts);
    is_affordable && can_be_powered
}

fn other_workloads(model: &Model, goal: Goal) -> Vec<OtherWorkload> {
    let mut others = Vec::new();
    for &workload in Goal::ALL {
        if workload != goal
            && let Some(time) = workload_time(model, workload)
        {
            others.push(OtherWorkload { workload, time_s: time.0, slowdown: 1.0, _non_exhaustive: () });
        }
    }
    others
}

/// None if it cannot run.
fn workload_time(model: &Model, workload: Goal) -> Option<Seconds> {
    match workload {
        Goal::Training => step_time(model),
        Goal::AllReduce => collective_time(model, Operation::AllReduce),
        Goal::AllToAll => collective_time(model, Operation::AllToAll),
    }
}

fn step_time(model: &Model) -> Option<Seconds> {
    let run = training::run(model, Depth::Step).ok()?;
    if run.fits() { Some(run.step_time()) } else { None }
}

fn collective_time(model: &Model, op: Operation) -> Option<Seconds> {
    let report = collectives::report(model, op, Algorithm::Auto, &[Bytes::GIB.0]).ok()?;
    Some(Seconds::from_micros(report.results[0].time_us))
}
