//! A layout's collectives on the real routes, as demands for the transfer engine.
//!
//! Ranks that are alike are folded: all groups of one exchange in one stage are one demand, and so go at the pace of
//! the slowest. That is right where they must wait for one another anyway. If different replicas are slow at
//! different times it is an upper bound. The phases of a collective are played as one transfer that takes as long.

use super::exchange::{Exchange, ExpertSpread};
use super::layout::Layout;
use crate::collective::communicators::{Collective, Communicators, groups_along};
use crate::collective::group::{Group, Rank};
use crate::collective::plan::Plan;
use crate::collective::{Scratch, Timer};
use crate::model::Model;
use crate::transformer::Transformer;
use sim_base::error::Result;
use sim_base::ids::{CableId, LinkId};
use sim_base::terms::cluster::{ResourceKind, Role};
use sim_base::terms::collective::Operation;
use sim_base::units::{Bytes, Seconds, Volume};
use sim_fabric::flow::{Demand, Solver, Tally};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// For the limit of steps to route, a stage counts as so many collectives like the one at hand.
const EXCHANGES_ACROSS_NODES: u64 = 2;

/// One collective of one exchange, in all groups of a stage at once.
#[derive(Debug, Clone)]
pub(super) struct Flow {
    pub stage: u32,
    pub exchange: Exchange,
    pub latency: Seconds,
    /// What its busiest NIC puts on the wire, or the whole array if it uses none.
    pub bytes: Volume,
    pub bytes_per_node: Volume,
    /// Its limit is the rate that it gets while the job sends nothing else.
    pub demand: Demand,
    /// The same on the nodes as they were built, with a perfect fabric.
    pub rate_as_built: f64,
    /// The link that sets its limit. None if the library's channels do.
    pub bottleneck: Option<LinkId>,
}

#[derive(Debug, Clone)]
pub(super) struct Flows {
    pub list: Vec<Flow>,
    /// By link: what is left for the job.
    pub capacities: Vec<f64>,
}

/// The ranks of a layout, and the collectives that have been routed among them. Those hold for every size.
pub(super) struct Routes<'a> {
    communicators: &'a Communicators<'a>,
    pub ranks: Vec<Rank>,
    timers: BTreeMap<RouteKey, Timer>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RouteKey {
    stage: u32,
    receiving_stage: Option<u32>,
    stride: usize,
    group_size: usize,
    op: Operation,
}

impl<'a> Routes<'a> {
    pub fn new(communicators: &'a Communicators<'a>, ranks: Vec<Rank>) -> Self {
        Self { communicators, ranks, timers: BTreeMap::new() }
    }

    /// Every layout that is asked for must have the same stages.
    pub fn flows(&mut self, transformer: &Transformer, layout: &Layout) -> Result<Flows> {
        let Communicators { model, profile, .. } = self.communicators;
        let mut scratch = Scratch::new(model);
        scratch.router.set_repeats(EXCHANGES_ACROSS_NODES * u64::from(layout.pipeline_parallel));
        let mut list = Vec::new();
        for stage in 0..layout.pipeline_parallel {
            let spread = self.expert_spread(layout, stage);
            for exchange in Exchange::ALL {
                let Some(collective) = exchange.collective(transformer, layout, stage, spread) else { continue };
                let timer = self.timer(layout, stage, exchange, collective, &mut scratch)?;
                let plan = Plan::of_timer(model, profile, timer, Bytes(collective.size.0.ceil() as u64));
                list.push(Flow::new(model, stage, exchange, &plan, &mut scratch.tally));
            }
        }
        Ok(Flows { list, capacities: model.resources().capacities().to_vec() })
    }

    pub fn ranks_of(&self, layout: &Layout, stage: u32) -> &[Rank] {
        let count = layout.gpus_per_stage();
        &self.ranks[stage as usize * count..][..count]
    }

    fn expert_spread(&self, layout: &Layout, stage: u32) -> ExpertSpread {
        let axis = layout.axes().expert;
        let mut domains = 1;
        if axis.size > 1 {
            let groups = groups_along(self.communicators.model, self.ranks_of(layout, stage), axis);
            domains = groups.iter().map(|group| group.domains.len()).max().unwrap_or(1);
        }
        ExpertSpread { domains, network_over_nvlink: self.communicators.rates().network_over_nvlink() }
    }

    fn timer(
        &mut self,
        layout: &Layout,
        stage: u32,
        exchange: Exchange,
        collective: Collective,
        scratch: &mut Scratch,
    ) -> Result<&Timer> {
        let Communicators { model, profile, .. } = self.communicators;
        let Collective { op, axis, .. } = collective;
        let receiving_stage = exchange.receiving_stage(layout, stage);
        let count = layout.gpus_per_stage();
        let ranks_of = |stage: u32| &self.ranks[stage as usize * count..][..count];

        let key = RouteKey { stage, receiving_stage, stride: axis.stride, group_size: axis.size, op };
        let slot = match self.timers.entry(key) {
            Entry::Occupied(routed) => return Ok(routed.into_mut()),
            Entry::Vacant(slot) => slot,
        };
        let groups = match receiving_stage {
            Some(receiving) => pairs(model, ranks_of(stage), ranks_of(receiving)),
            None => groups_along(model, ranks_of(stage), axis),
        };
        Ok(slot.insert(Timer::with_link_bytes(model, profile, &groups, op, scratch)?))
    }
}

fn pairs(model: &Model, senders: &[Rank], receivers: &[Rank]) -> Vec<Group> {
    let mut pairs = Vec::with_capacity(senders.len());
    for (&sender, &receiver) in senders.iter().zip(receivers) {
        pairs.push(Group::new(&model.cluster, vec![sender, receiver]));
    }
    pairs
}

impl Flow {
    fn new(model: &Model, stage: u32, exchange: Exchange, plan: &Plan, tally: &mut Tally) -> Self {
        let resources = model.resources();
        let mut time = Seconds::ZERO;
        let mut time_as_built = Seconds::ZERO;
        let mut longest_phase = Seconds::ZERO;
        let mut bottleneck = None;
        for phase in &plan.stages {
            let share = phase.demand.alone(resources.capacities());
            let of_phase = Seconds(phase.bytes.0 / share.rate);
            time += of_phase;
            time_as_built += Seconds(phase.bytes.0 / phase.demand.limit.unwrap_or(share.rate));
            if of_phase > longest_phase {
                longest_phase = of_phase;
                bottleneck = share.bottleneck;
            }
        }

        let bytes: Volume = plan.stages.iter().map(|phase| phase.bytes).sum();
        let mut demand = plan.sum_of_stages(tally);
        for (_, weight) in &mut demand.weights {
            *weight /= bytes.0;
        }
        demand.limit = Some(bytes.0 / time.0);
        Self {
            stage,
            exchange,
            latency: plan.stages.iter().map(|phase| phase.latency).sum(),
            bytes,
            bytes_per_node: plan.stages.iter().map(|phase| phase.bytes_per_node).sum(),
            demand,
            rate_as_built: bytes.0 / time_as_built.0,
            bottleneck,
        }
    }

    pub fn rate(&self) -> f64 {
        self.demand.limit.unwrap_or(self.rate_as_built)
    }

    fn leaves_its_domain(&self) -> bool {
        self.bytes_per_node > Volume::ZERO
    }
}

impl Flows {
    /// Beside standing traffic. The rates are max-min fair when the job sends one flow and when it sends all of them.
    pub fn beside(mut self, background: &[Demand]) -> Self {
        if background.is_empty() {
            return self;
        }
        let mut solver = Solver::new(&self.capacities);
        let mut all: Vec<&Demand> = background.iter().collect();
        all.extend(self.list.iter().map(|flow| &flow.demand));
        let with_all = solver.share(&all);

        for flow in self.list.iter_mut().filter(|flow| flow.leaves_its_domain()) {
            let mut demands = vec![&flow.demand];
            demands.extend(background);
            let share = solver.share(&demands)[0];
            flow.bottleneck = share.bottleneck.or(flow.bottleneck);
            flow.demand.limit = Some(share.rate);
        }
        for (demand, share) in background.iter().zip(with_all) {
            for &(link, weight) in &demand.weights {
                self.capacities[link] -= weight * share.rate;
            }
        }
        self
    }

    /// On the nodes as they were built, with switches and cables between them that hold nothing back.
    pub fn on_a_perfect_fabric(&self, model: &Model) -> Self {
        let resources = model.resources();
        let joins_switches = |cable: CableId| {
            model.cluster.ends(cable).iter().all(|&end| model.cluster.device(end).role == Role::Switch)
        };
        let mut flows = self.clone();
        for link in LinkId::range(flows.capacities.len()) {
            let is_in_fabric = resources.kind(link) == ResourceKind::Cable && joins_switches(link.cable());
            flows.capacities[link] = if is_in_fabric { f64::INFINITY } else { resources.built_capacity(link) };
        }
        for flow in &mut flows.list {
            flow.demand.limit = Some(flow.rate_as_built);
        }
        flows
    }

    /// With all that crosses the network taking `factor` times as long.
    pub fn with_network_slowed(&self, model: &Model, factor: f64) -> Self {
        let mut flows = self.clone();
        for capacity in &mut flows.capacities[..model.network.capacities.len()] {
            *capacity /= factor;
        }
        for flow in flows.list.iter_mut().filter(|flow| flow.leaves_its_domain()) {
            flow.demand.limit = Some(flow.rate() / factor);
        }
        flows
    }
}
