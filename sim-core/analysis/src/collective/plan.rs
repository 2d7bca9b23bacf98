//! One collective at one size, link by link: the bytes that it puts on each, and its demands on the solver.
//!
//! A plan holds for the scenario's own hash seed, and leaves out `other_traffic`, since it is made to be played
//! beside other work.

use super::cost::CostModel;
use super::group::Group;
use super::profile::Profile;
use super::range::{self, Span, TimeRange};
use super::routed::Phase;
use super::router::Detail;
use super::{HashSpread, Timer};
use crate::model::Model;
use sim_base::error::Result;
use sim_base::ids::LinkId;
use sim_base::terms::cluster::ResourceKind;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::{Bandwidth, Bytes, Seconds, Volume};
use sim_fabric::flow::{Demand, Tally};
use sim_fabric::resources::Resources;
use std::slice;

#[derive(Debug, Clone)]
pub struct Plan {
    /// Never `auto`.
    pub algorithm: Algorithm,
    /// With the fabric to itself.
    pub time: Seconds,
    /// The same on the nodes as they were built, with a perfect fabric.
    pub time_as_built: Seconds,
    /// The part of that which moves no data.
    pub latency: Seconds,
    /// They run one after another. Alone on the fabric they take `time`.
    pub stages: Vec<Stage>,
    size: Volume,
    span: Span,
    efficiencies: Efficiencies,
}

/// The share of each kind of link's rate that carries data.
#[derive(Debug, Clone)]
struct Efficiencies([f64; ResourceKind::ALL.len()]);

impl Efficiencies {
    fn of(&self, kind: ResourceKind) -> f64 {
        self.0[kind as usize]
    }
}

/// A wait, and then a transfer on the links of `Model::resources`.
#[derive(Debug, Clone)]
pub struct Stage {
    pub latency: Seconds,
    /// What its busiest NIC puts on the wire, or the whole array if it uses none.
    pub bytes: Volume,
    /// What its busiest node puts on the wire.
    pub bytes_per_node: Volume,
    /// With a weight of 1 on the busiest NIC, so that max-min treats collectives alike. Its limit is the rate that
    /// the nodes reach as they were built.
    pub demand: Demand,
}

#[derive(Debug, Clone, Copy)]
pub struct LinkBytes {
    pub link: LinkId,
    /// Data alone, without headers and flags.
    pub bytes: Volume,
    /// The share of the collective's time for which the link is busy, from 0 to 1.
    pub utilisation: f64,
}

impl Plan {
    pub fn new(
        model: &Model,
        profile: &Profile,
        group: &Group,
        op: Operation,
        algorithm: Algorithm,
        size: Bytes,
    ) -> Result<Self> {
        let timer = Timer::in_detail(Detail::LinkBytes, model, profile, slice::from_ref(group), op, algorithm)?;
        Ok(Self::of_timer(model, profile, &timer, size))
    }

    /// For ranks that have their nodes to themselves: of the links inside those, it lists only the fullest.
    pub fn between_nodes(
        model: &Model,
        profile: &Profile,
        group: &Group,
        op: Operation,
        algorithm: Algorithm,
        size: Bytes,
    ) -> Result<Self> {
        let timer = Timer::in_detail(Detail::CableBytes, model, profile, slice::from_ref(group), op, algorithm)?;
        Ok(Self::of_timer(model, profile, &timer, size))
    }

    /// The timer must have kept the bytes on its links.
    pub(crate) fn of_timer(model: &Model, profile: &Profile, timer: &Timer, size: Bytes) -> Self {
        let chosen = timer.choose(profile, size);
        let cost = chosen.cost(0);
        let resources = model.resources();
        let efficiencies = Efficiencies(ResourceKind::ALL.map(|kind| chosen.efficiency(kind)));

        let mut stages = Vec::new();
        let mut time_of_phases = Seconds::ZERO;
        for phase in &chosen.routed.phases {
            let phase_cost = chosen.phase_cost(phase, 0);
            time_of_phases += phase_cost.latency + chosen.size.0 * phase_cost.beta;
            stages.push(stage(&chosen, &efficiencies, resources, phase, phase_cost.latency));
        }
        // What remains is the launch.
        stages[0].latency += (cost.total() - time_of_phases).max(Seconds::ZERO);
        Self {
            algorithm: chosen.routed.algorithm,
            time: cost.total(),
            time_as_built: cost.latency + cost.bandwidth,
            latency: cost.latency,
            stages,
            size: chosen.size,
            span: timer.span(),
            efficiencies,
        }
    }

    /// On the ranks that the scenario's `[collectives]` chooses.
    pub fn of_chosen_ranks(model: &Model, op: Operation, algorithm: Algorithm, size: Bytes) -> Result<Self> {
        Self::new(model, &Profile::of(model)?, &Group::chosen(model)?, op, algorithm, size)
    }

    /// The range round the time that it takes among other work.
    pub fn range_around(&self, time: Seconds, hash_spread: Option<HashSpread>) -> TimeRange {
        range::around(time, self.span, self.size, hash_spread)
    }

    /// What all stages together take of each link, with headers and flags, as the weights of a demand.
    pub fn bytes_on_wire(&self, resources: &Resources) -> Demand {
        // A tally is as long as the cluster has links, which one stage does without.
        if let [only] = &self.stages[..] {
            let weights = only.demand.weights.iter().map(|&(link, weight)| (link, weight * only.bytes.0));
            return Demand { weights: weights.filter(|&(_, bytes)| bytes > 0.0).collect(), limit: None };
        }
        self.sum_of_stages(&mut Tally::new(resources.capacities().len()))
    }

    /// The same with an empty tally of all resources, which it leaves empty.
    pub(crate) fn sum_of_stages(&self, tally: &mut Tally) -> Demand {
        for stage in &self.stages {
            tally.add_demand(&stage.demand, stage.bytes.0);
        }
        tally.take()
    }

    /// Each link that it uses, once.
    pub fn link_bytes(&self, resources: &Resources) -> Vec<LinkBytes> {
        let mut all = Vec::new();
        for (link, on_wire) in self.bytes_on_wire(resources).weights {
            let busy_time = Volume(on_wire) / Bandwidth::from_bytes_per_second(resources.capacities()[link]);
            let bytes = Volume(on_wire * self.efficiencies.of(resources.kind(link)));
            all.push(LinkBytes { link, bytes, utilisation: busy_time / self.time });
        }
        all
    }
}

fn stage(
    chosen: &CostModel,
    efficiencies: &Efficiencies,
    resources: &Resources,
    phase: &Phase,
    latency: Seconds,
) -> Stage {
    let on_wire = |bytes: f64| bytes / efficiencies.of(ResourceKind::Cable);
    let scale = if phase.totals.nic > 0.0 { on_wire(phase.totals.nic) } else { 1.0 };
    let mut weights = Vec::with_capacity(bytes_of(phase).len());
    for &(link, bytes) in bytes_of(phase) {
        weights.push((link, bytes / efficiencies.of(resources.kind(link)) / scale));
    }
    let rate_as_built = Volume(scale) / chosen.load_as_built(phase).time_per_byte();
    Stage {
        latency,
        bytes: chosen.size * scale,
        bytes_per_node: chosen.size * on_wire(phase.totals.node),
        demand: Demand { weights, limit: Some(rate_as_built.bytes_per_second()) },
    }
}

/// For each byte of the array.
fn bytes_of(phase: &Phase) -> &[(LinkId, f64)] {
    phase.link_bytes.as_ref().map_or(&[], |demand| &demand.weights)
}
