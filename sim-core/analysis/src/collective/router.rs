//! Puts a schedule on the real routes, and finds the heaviest link loads of each of its phases.
//!
//! The transfers of a phase advance together, so they are one `Demand`: a single rate that loads each link
//! by a weight. The fullest link sets the pace. Against other traffic, each NIC of the collective counts as one flow.
//! Under a rule that hashes, each channel is a flow of its own, and the cables are loaded anew for each of several
//! hash seeds.

use super::algorithms;
use super::cannot_run::Reason;
use super::channels::GroupExits;
use super::endpoints::{InsideLoads, NicLoads, NodeSums};
use super::group::{Group, Rank};
use super::link_load::LinkLoad;
use super::profile::{ChannelCount, Profile};
use super::rank_traffic::RankTraffic;
use super::routed::{Bottleneck, Phase, RoutedSchedule, RoutedStep, WireLatency, have_nvlink};
use super::schedule::{Schedule, Step};
use super::wiring::{InsidePaths, Wiring};
use crate::model::Model;
use sim_base::ids::DeviceId;
use sim_base::random::mix;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::{Bandwidth, Seconds};
use sim_fabric::flow::{Demand, Solver, Tally};
use sim_fabric::routing::{Connection, LoadDistribution, Member, Rails, Router, RoutingError};
use sim_scenario::catalog::Gpus;
use std::ops::Range;
use std::sync::Arc;

/// Hash draws stop at about this many flows in all. The more flows there are, the less one draw differs from the next.
const FLOWS_IN_ALL_DRAWS: usize = 16_000;
const MIN_HASH_DRAWS: usize = 2;
const MAX_HASH_DRAWS: usize = 64;

/// How much is worked out and kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The heaviest loads under the scenario's hash seed.
    OwnSeed,
    /// Those under other seeds too.
    SeveralSeeds,
    /// The bytes on every link, under the scenario's hash seed.
    LinkBytes,
    /// The same for the cables and for the fullest links inside the nodes, which is all that a job needs.
    CableBytes,
}

impl Detail {
    /// What is played out beside other traffic meets that traffic there.
    pub fn meets_other_traffic(self) -> bool {
        matches!(self, Self::OwnSeed | Self::SeveralSeeds)
    }
}

/// What routing needs for each link and device of the cluster. On a large one, making it takes longer than routing a
/// small group, so one collective may hand it on to the next.
pub(crate) struct Scratch<'a> {
    pub router: Router<'a>,
    /// It adds up the bytes on each link while a phase is routed, and is empty in between.
    pub tally: Tally,
    node_sums: NodeSums,
}

impl<'a> Scratch<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            router: model.router(),
            tally: Tally::new(model.resources().capacities().len()),
            node_sums: NodeSums::new(model.network.device_count()),
        }
    }
}

/// What the hash draws of one phase have in common, and the seed of the one at hand.
struct Draws {
    seed: u64,
    /// By group.
    all_to_alls: Vec<Option<LoadDistribution>>,
}

/// Routes the schedules of groups that all run at the same time.
pub struct ScheduleRouter<'a, 'm> {
    model: &'a Model,
    profile: &'a Profile,
    groups: &'a [Group],
    detail: Detail,
    /// By group.
    exits: Vec<GroupExits>,
    gpu_types: Vec<Gpus>,
    /// A GPU or an NVLink port of one of the nodes has failed or slowed.
    has_inner_faults: bool,
    scratch: &'a mut Scratch<'m>,
    /// What the scenario sends meanwhile.
    other_traffic: Vec<Demand>,
}

impl<'a, 'm> ScheduleRouter<'a, 'm> {
    pub fn new(
        model: &'a Model,
        profile: &'a Profile,
        groups: &'a [Group],
        detail: Detail,
        scratch: &'a mut Scratch<'m>,
    ) -> Self {
        Self {
            model,
            profile,
            groups,
            detail,
            exits: groups.iter().map(|group| GroupExits::new(model, group)).collect(),
            gpu_types: gpu_types(model, groups),
            has_inner_faults: groups
                .iter()
                .flat_map(Group::nodes)
                .any(|node| !model.cluster.condition(node).is_sound()),
            scratch,
            other_traffic: Vec::new(),
        }
    }

    /// Adds the traffic that the scenario's `[collectives]` has running meanwhile.
    pub fn with_other_traffic(self) -> sim_base::error::Result<Self> {
        let share_of_line_rate = self.model.scenario().collectives.other_traffic.unwrap_or(0.0);
        Ok(Self { other_traffic: crate::traffic::flows(self.model, share_of_line_rate)?, ..self })
    }

    pub fn route(&mut self, op: Operation, algorithm: Algorithm) -> Result<RoutedSchedule, Reason> {
        let model = self.model;
        let mut schedules = Vec::new();
        for group in self.groups {
            schedules.push(algorithms::schedule(model, self.profile, group, op, algorithm)?);
        }
        let channels = self.channel_count();
        let channels_per_connection = self.channels_per_connection(op);
        self.scratch.router.set_channels(channels_per_connection as u32);
        let hash_draws = self.hash_draws(&schedules, op, channels_per_connection);
        Ok(RoutedSchedule {
            op,
            algorithm,
            phases: self.route_phases(&schedules, hash_draws)?,
            is_pipelined: schedules[0].is_pipelined,
            ranks: self.groups[0].ranks.len(),
            domains: self.groups.iter().map(|group| group.domains.len()).max().unwrap_or(1),
            spans_sites: self.spans_sites(),
            channels: channels.in_all,
            hash_draws,
            gpu_types: self.gpu_types.clone(),
            technology: model.scenario().fabric.technology,
            payload_efficiency: model.technology.efficiency,
        })
    }

    fn spans_sites(&self) -> bool {
        self.groups.iter().any(Group::spans_sites)
    }

    /// What `auto` chooses among: the library's algorithms, and across sites the hierarchical one too.
    pub fn allowed(&self, op: Operation) -> Vec<Algorithm> {
        let mut allowed = self.profile.allowed(op).to_vec();
        if self.spans_sites() && Algorithm::Hierarchical.does(op) && !allowed.contains(&Algorithm::Hierarchical) {
            allowed.push(Algorithm::Hierarchical);
        }
        allowed
    }

    pub fn channels_per_connection(&self, op: Operation) -> usize {
        // An all-to-all has a connection for every pair of ranks, with one channel in each.
        if op == Operation::AllToAll { 1 } else { self.channel_count().per_nic }
    }

    fn channel_count(&self) -> ChannelCount {
        let Some(channels) = &self.profile.channels else { return ChannelCount { in_all: 1, per_nic: 1 } };
        let nics = self.exits.iter().map(|exits| exits.min_nics_per_domain).min().unwrap_or(usize::MAX);
        let is_own_router = self.model.network.forwards[self.groups[0].ranks[0].node];
        if nics == usize::MAX || is_own_router {
            return channels.without_nics();
        }
        channels.over_nics(nics, have_nvlink(&self.gpu_types))
    }

    fn hash_draws(&self, schedules: &[Schedule], op: Operation, channels_per_connection: usize) -> usize {
        let is_hashed = self.model.routing.rule.properties().is_hashed;
        let leaves_a_domain = self.groups.iter().any(|group| group.domains.len() > 1);
        if self.detail != Detail::SeveralSeeds || !is_hashed || !leaves_a_domain {
            return 1;
        }
        let group = &self.groups[0];
        let nodes = group.nodes();
        let nics: usize = nodes.iter().map(|&node| self.model.network.nics[node].len()).sum();
        let peers = if op == Operation::AllToAll { nodes.len() } else { schedules[0].step_count().min(nodes.len()) };
        let flows = nics * peers * channels_per_connection * self.model.routing.queue_pairs as usize;
        (FLOWS_IN_ALL_DRAWS / flows.max(1)).clamp(MIN_HASH_DRAWS, MAX_HASH_DRAWS)
    }

    fn route_phases(&mut self, schedules: &[Schedule], hash_draws: usize) -> Result<Vec<Phase>, RoutingError> {
        let step_count = schedules.iter().map(Schedule::step_count).max().unwrap_or(0);
        if schedules[0].is_pipelined {
            return Ok(vec![self.route_phase(schedules, 0..step_count, hash_draws)?]);
        }
        let are_equally_long = schedules.iter().all(|schedule| schedule.step_count() == step_count);
        let mut phases: Vec<Phase> = Vec::new();
        for index in 0..step_count {
            // A ring's all-gather sends what its reduce-scatter sent, so it need not be routed again.
            let twin = if are_equally_long { earlier_twin(&schedules[0].strands[0], index) } else { None };
            let phase = match twin {
                Some(earlier) => phases[earlier].clone(),
                None => self.route_phase(schedules, index..index + 1, hash_draws)?,
            };
            phases.push(phase);
        }
        Ok(phases)
    }

    /// Routes the steps at these places of every strand of every group, all at once.
    fn route_phase(
        &mut self,
        schedules: &[Schedule],
        step_indices: Range<usize>,
        hash_draws: usize,
    ) -> Result<Phase, RoutingError> {
        let model = self.model;
        let mut traffic = Vec::new();
        for (group, schedule) in self.groups.iter().zip(schedules) {
            traffic.push(RankTraffic::new(model, self.profile, group, schedule));
        }
        let mut steps = Vec::new();
        for index in step_indices {
            if let Some(step) = self.add_step(&mut traffic, index)? {
                steps.push(step);
            }
        }
        for of_group in &mut traffic {
            of_group.even_out_rotated_roles();
        }

        let mut connections = Vec::new();
        let bytes_inside = self.tallied(|router| router.wire(InsidePaths::Live, &traffic, &mut connections))?;
        let InsideLoads { mut nvlink, pcie } = InsideLoads::of(model.resources(), &bytes_inside);
        if self.has_inner_faults {
            let as_built = self.tallied(|router| router.wire(InsidePaths::AsBuilt, &traffic, &mut Vec::new()))?;
            nvlink.as_built = InsideLoads::of(model.resources(), &as_built).nvlink.as_built;
        }
        let NicLoads { heaviest: nics, totals } =
            NicLoads::of(model, &traffic, &connections, &mut self.scratch.node_sums);
        let mut phase = Phase { steps, totals, nvlink, pcie, nics, cables: Vec::new(), link_bytes: None };

        let mut draws = Draws { seed: model.routing.seed, all_to_alls: vec![None; traffic.len()] };
        for draw in 0..hash_draws {
            if draw > 0 {
                draws.seed = mix(model.routing.seed, draw as u64);
            }
            self.scratch.router.reseed(draws.seed);
            let bytes_on_cables = self.tallied(|router| router.load_cables(&traffic, &connections, &mut draws))?;
            phase.link_bytes = self.bytes_to_keep(&phase, &bytes_on_cables, &bytes_inside).map(Arc::new);
            phase.cables.push(self.fullest_cable(bytes_on_cables, totals.nic));
        }
        Ok(phase)
    }

    fn bytes_to_keep(&self, phase: &Phase, on_cables: &Demand, inside: &Demand) -> Option<Demand> {
        let fullest_inside = [phase.nvlink.as_it_is, phase.pcie.as_it_is].into_iter().flatten();
        let fullest_inside: Vec<_> = fullest_inside.map(|fullest| (fullest.link, fullest.load.bytes)).collect();
        let kept_inside = match self.detail {
            Detail::OwnSeed | Detail::SeveralSeeds => return None,
            Detail::LinkBytes => &inside.weights,
            Detail::CableBytes => &fullest_inside,
        };
        Some(Demand { weights: [on_cables.weights.as_slice(), kept_inside].concat(), limit: None })
    }

    /// Adds the step at `index` of every strand to its group's traffic, and describes them as one step.
    fn add_step(&mut self, traffic: &mut [RankTraffic], index: usize) -> Result<Option<RoutedStep>, RoutingError> {
        let mut node_pairs = Vec::new();
        let mut combined: Option<RoutedStep> = None;
        for of_group in traffic {
            let schedule = of_group.schedule;
            for strand in &schedule.strands {
                let Some(step) = strand.get(index) else { continue };
                of_group.add(step);
                let remote = of_group.remote_messages(step);
                node_pairs.extend(remote.node_pairs);
                let combined = combined.get_or_insert(RoutedStep {
                    rounds: step.rounds,
                    via: step.via,
                    message_share: schedule.message_share(step),
                    remote_share: remote.share,
                    wire_latency: WireLatency::default(),
                });
                combined.rounds = combined.rounds.max(step.rounds);
                combined.remote_share = combined.remote_share.max(remote.share);
            }
        }
        let wire_latency = self.wire_latency(&node_pairs)?;
        Ok(combined.map(|step| RoutedStep { wire_latency, ..step }))
    }

    fn wire_latency(&mut self, node_pairs: &[[DeviceId; 2]]) -> Result<WireLatency, RoutingError> {
        let lengths = self.scratch.router.latencies(node_pairs)?;
        let mut sum = Seconds::ZERO;
        let mut max = Seconds::ZERO;
        let mut between_sites = Seconds::ZERO;
        let site = &self.model.network.site;
        for (length, &[from, to]) in lengths.iter().zip(node_pairs) {
            if site[from] != site[to] {
                between_sites = between_sites.max(length.cable_delay);
            }
            let latency = length.latency(&self.model.technology);
            sum += latency;
            max = max.max(latency);
        }
        Ok(WireLatency { mean: sum / lengths.len().max(1) as f64, max, between_sites })
    }

    /// What `load` adds to the tally.
    fn tallied(&mut self, load: impl FnOnce(&mut Self) -> Result<(), RoutingError>) -> Result<Demand, RoutingError> {
        let outcome = load(self);
        // The tally is emptied after a failure too, since the next algorithm will use it.
        let demand = self.scratch.tally.take();
        outcome?;
        Ok(demand)
    }

    fn wire(
        &mut self,
        paths: InsidePaths,
        traffic: &[RankTraffic],
        connections: &mut Vec<Connection>,
    ) -> Result<(), RoutingError> {
        for (of_group, exits) in traffic.iter().zip(&self.exits) {
            Wiring { paths, model: self.model, traffic: of_group, exits, inside: &mut self.scratch.tally, connections }
                .add_all()?;
        }
        Ok(())
    }

    fn load_cables(
        &mut self,
        traffic: &[RankTraffic],
        connections: &[Connection],
        draws: &mut Draws,
    ) -> Result<(), RoutingError> {
        self.scratch.router.check(connections)?;
        self.scratch.router.check_effort(connections)?;
        self.scratch.tally.add_demand(&self.scratch.router.route_together(connections), 1.0);
        for (of_group, all_to_all) in traffic.iter().zip(&mut draws.all_to_alls) {
            for (nodes, &load) in &of_group.sharp_trees {
                self.scratch.router.reduce_in_switches(nodes, load, &mut self.scratch.tally)?;
            }
            if of_group.is_all_to_all && of_group.group.domains.len() > 1 {
                let demand = self.route_all_to_all(of_group, draws.seed, all_to_all)?;
                let block = 1.0 / of_group.group.ranks.len() as f64;
                self.scratch.tally.add_demand(&demand, block);
            }
        }
        Ok(())
    }

    /// Loads that are drawn from a distribution leave it in `kept`, for the next seed.
    fn route_all_to_all(
        &mut self,
        traffic: &RankTraffic,
        seed: u64,
        kept: &mut Option<LoadDistribution>,
    ) -> Result<Demand, RoutingError> {
        if let Some(distribution) = kept {
            return Ok(distribution.draw(seed));
        }
        let ranks = &traffic.group.ranks;
        let mut members = Vec::new();
        for on_node in ranks.chunk_by(Rank::shares_node_with) {
            let node = on_node[0].node;
            members.push(Member { node, ranks: on_node.len(), domain: self.model.cluster.device(node).domain });
        }
        let uses_one_rail = ranks.iter().all(|rank| rank.gpu == ranks[0].gpu);
        let rails = if traffic.uses_pxn || uses_one_rail { Rails::KeptEvenly } else { Rails::Crossed };
        let router = &mut self.scratch.router;
        if !router.draws_loads(&traffic.group.nodes(), rails) {
            return router.between_domains(&members, rails);
        }
        let distribution = kept.insert(router.load_distribution(&members, rails)?);
        Ok(distribution.draw(seed))
    }

    /// The link that holds the demand back when it shares the fabric max-min with the other traffic.
    fn fullest_cable(&self, mut demand: Demand, max_nic_bytes: f64) -> Option<Bottleneck> {
        // With a weight of 1 on its busiest NIC, the collective competes as one flow for each NIC.
        for (_, weight) in &mut demand.weights {
            *weight /= max_nic_bytes;
        }
        let capacities = &self.model.network.capacities;
        let share = if self.other_traffic.is_empty() {
            demand.alone(capacities)
        } else {
            let mut demands = vec![&demand];
            demands.extend(&self.other_traffic);
            Solver::new(capacities).share(&demands)[0]
        };
        let bottleneck = share.bottleneck?;
        let &(link, weight) = demand.weights.iter().find(|(link, _)| *link == bottleneck)?;
        let rate = Bandwidth::from_bytes_per_second(weight * share.rate);
        Some(Bottleneck { link, load: LinkLoad { bytes: weight * max_nic_bytes, rate } })
    }
}

/// The first step before `index` that sends the same messages in the same direction.
fn earlier_twin(steps: &[Step], index: usize) -> Option<usize> {
    steps[..index].iter().position(|earlier| earlier.sends_the_same_as(&steps[index]))
}

fn gpu_types(model: &Model, groups: &[Group]) -> Vec<Gpus> {
    let nodes = groups.iter().flat_map(Group::nodes);
    let mut node_types: Vec<usize> = nodes.map(|node| model.cluster.device(node).node_type).collect();
    node_types.sort_unstable();
    node_types.dedup();
    node_types.into_iter().filter_map(|index| model.cluster.node_types[index].gpus.clone()).collect()
}
