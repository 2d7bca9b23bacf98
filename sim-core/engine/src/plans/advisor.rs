//! Searches fabrics for a number of GPUs, to find the best trade-offs of cost and speed.
//!
//! Each point is a scenario's text, and its figures are computed from that text, so it opens the same.
//! The nodes stay as they are. Each fabric gets its own best training layout, but on a large cluster that
//! takes too long, and the best on non-blocking rails is kept.

use super::training::layout;
use super::wording::setting;
use crate::{collectives, edit};
use sim_analysis::cost::Ownership;
use sim_analysis::model::Model;
use sim_analysis::training::{self, Depth};
use sim_base::error::{Error, Result};
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::{Bytes, Dollars, Seconds};
use sim_scenario::catalog::within;
use sim_scenario::schema::Kind;
use sim_scenario::schema::plan::{Advisor, Goal};
use sim_view::advisor::Point;
use sim_view::edit::Edit;

const MIN_GPUS: f64 = 2.0;
const MAX_GPUS: f64 = 300_000.0;
/// Up to this size, each design gets its own search for a training layout.
const MAX_GPUS_SEARCHED_AGAIN: usize = 1024;
const MILLION_DOLLARS: Dollars = Dollars(1e6);

/// The switches of the non-blocking rails that all designs start from.
const BASE_SWITCH_PORTS: u32 = 64;
/// The keys that name parts of the user's own cluster, or describe it.
const CLEARED_KEYS: [&str; 12] = [
    "parts",
    "edits",
    "pools",
    "traffic",
    "workload",
    "published",
    "assumptions",
    "notices",
    "description",
    "collectives.members",
    "collectives.nodes",
    "fabric.uplink_rate",
];

/// The choices that are tried, in every combination.
const PLANE_COUNTS: [u32; 2] = [2, 4];
const OVERSUBSCRIPTIONS: [u32; 3] = [1, 2, 4];
const NIC_GBPS: [u32; 4] = [100, 200, 400, 800];
const SMALL_SWITCH_PORTS: [u32; 2] = [32, 64];
const LARGE_SWITCH_PORTS: [u32; 2] = [64, 128];
/// Two tiers of 32-port switches reach this far.
const MAX_NODES_ON_SMALL_SWITCHES: usize = 512;

#[derive(Debug, Clone, Copy)]
struct Topology {
    kind: Kind,
    /// Only a multi-plane fabric has them.
    planes: Option<u32>,
}

#[derive(Debug, Clone, Copy)]
pub struct Design {
    topology: Topology,
    switch_ports: u32,
    oversubscription: u32,
    nic_gbps: u32,
}

impl Design {
    fn name(&self) -> String {
        let topology = match self.topology.planes {
            Some(planes) => format!("{planes} planes"),
            None => self.topology.kind.to_string(),
        };
        format!("{topology}, {} ports, {}:1, {}", self.switch_ports, self.oversubscription, self.nic_rate())
    }

    fn nic_rate(&self) -> String {
        format!("{} Gb/s", self.nic_gbps)
    }

    fn edit(&self) -> Edit {
        let mut settings = vec![
            setting("name", self.name()),
            setting("fabric.kind", self.topology.kind),
            setting("fabric.switch_ports", self.switch_ports),
            setting("fabric.oversubscription", self.oversubscription),
            setting("node.nic_rate", self.nic_rate()),
        ];
        if let Some(planes) = self.topology.planes {
            settings.push(setting("fabric.planes", planes));
        }
        Edit::SetAll(settings)
    }
}

/// The scenario that the designs are tried on: the wanted size on non-blocking rails.
pub fn base_scenario(model: &Model) -> Result<Model> {
    check_limits(&model.scenario().advisor).map_err(|error| model.document.place(error.under(&["advisor"])))?;
    let mut settings: Vec<_> = CLEARED_KEYS.iter().map(|key| setting(key, "")).collect();
    settings.extend([
        setting("fabric.kind", Kind::RailOptimized),
        setting("fabric.nodes", node_count(model)?),
        setting("fabric.switch_ports", BASE_SWITCH_PORTS),
        setting("fabric.oversubscription", 1),
    ]);
    let base = edit::apply(model, &Edit::SetAll(settings))?.model;
    if model.scenario().advisor.workload != Goal::Training {
        return Ok(base);
    }

    let run = training::run(&base, Depth::Step)?;
    let gpus = run.layout.gpus();
    if !run.fits() {
        let title = run.transformer.title();
        return Err(Error::new(format!("{title} does not fit on {gpus} GPUs: see Training")));
    }
    if gpus <= MAX_GPUS_SEARCHED_AGAIN {
        return Ok(base);
    }
    Ok(edit::apply(&base, &layout::as_edit(&run.layout))?.model)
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

/// The default nodes that it takes to have the wanted GPUs.
fn node_count(model: &Model) -> Result<usize> {
    let gpus_per_node = model.cluster.node_types[0].gpu_count();
    if gpus_per_node == 0 {
        return Err(Error::new("the advisor needs a default node with GPUs"));
    }
    let gpus = match model.scenario().advisor.gpus {
        Some(gpus) => gpus as usize,
        None => model.workers().iter().map(|&node| model.cluster.gpus(node)).sum(),
    };
    within(gpus as f64, MIN_GPUS, MAX_GPUS, "gpus").map_err(|error| model.document.place(error.under(&["advisor"])))?;
    Ok(gpus.div_ceil(gpus_per_node))
}

pub fn designs(model: &Model) -> Result<Vec<Design>> {
    let is_large = node_count(model)? > MAX_NODES_ON_SMALL_SWITCHES;
    let switch_sizes = if is_large { LARGE_SWITCH_PORTS } else { SMALL_SWITCH_PORTS };
    let mut designs = Vec::new();
    for topology in topologies(model.cluster.node_types[0].nics) {
        for switch_ports in switch_sizes {
            for oversubscription in OVERSUBSCRIPTIONS {
                for nic_gbps in NIC_GBPS {
                    designs.push(Design { topology, switch_ports, oversubscription, nic_gbps });
                }
            }
        }
    }
    Ok(designs)
}

/// Those that suit nodes with so many NICs.
fn topologies(nics: u32) -> Vec<Topology> {
    let mut topologies = vec![Topology { kind: Kind::Clos, planes: None }];
    if nics > 1 {
        topologies.push(Topology { kind: Kind::RailOptimized, planes: None });
        topologies.push(Topology { kind: Kind::RailOnly, planes: None });
    }
    for planes in PLANE_COUNTS {
        if planes < nics && nics.is_multiple_of(planes) {
            topologies.push(Topology { kind: Kind::MultiPlane, planes: Some(planes) });
        }
    }
    topologies
}

/// None if it cannot be built or cannot run the workload.
pub fn try_design(base: &Model, design: Design) -> Option<Point> {
    let model = edit::apply(base, &design.edit()).ok()?.model;
    let time = workload_time(&model).ok()?;
    let ownership = Ownership::of(&model);
    Some(Point {
        design: design.name(),
        hardware_dollars: ownership.bill.price().0,
        network_dollars: ownership.bill.network_price().0,
        megawatts: ownership.site_power().megawatts(),
        time_s: time.0,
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

fn workload_time(model: &Model) -> Result<Seconds> {
    match model.scenario().advisor.workload {
        Goal::Training => Ok(training::run(model, Depth::Step)?.step_time()),
        Goal::AllReduce => collective_time(model, Operation::AllReduce),
        Goal::AllToAll => collective_time(model, Operation::AllToAll),
    }
}

fn collective_time(model: &Model, op: Operation) -> Result<Seconds> {
    let report = collectives::report(model, op, Algorithm::Auto, &[Bytes::GIB.0])?;
    Ok(Seconds::from_micros(report.results[0].time_us))
}
