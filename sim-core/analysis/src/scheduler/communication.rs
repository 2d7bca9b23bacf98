//! What a job sends while it computes, as one standing demand made from its own collective.
//!
//! The demand's rate is what the job's busiest node sends, and its limit is the rate that the collective reaches on
//! the nodes as they were built. All running jobs are taken to communicate at once, which is the worst case. Left out:
//! that computing can hide communication, the latency of a halo exchange, and jobs that meet inside one node.

use super::coupling::line_rate;
use crate::collective::group::{Group, Rank};
use crate::collective::plan::Plan;
use crate::collective::profile::Profile;
use crate::model::Model;
use crate::traffic::{halo, near_cube};
use crate::training::{self, StandingTraffic};
use sim_base::error::Result;
use sim_base::ids::DeviceId;
use sim_base::terms::cluster::ResourceKind;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::{Bandwidth, Bytes, Seconds, Volume};
use sim_fabric::flow::Demand;
use sim_fabric::resources::Resources;
use sim_fabric::routing::PairTraffic;
use sim_scenario::schema::GridRule;
use sim_scenario::schema::workload::{JobPattern, JobSpec, Workload};

/// A simulation's ranks exchange halos with their neighbours in space.
const HALO_DIMENSIONS: u32 = 3;
/// A job that names no message size sends so much at a time that latency does not count.
const LARGE_MESSAGE: Bytes = Bytes(1 << 44);
/// A link inside a node that is short of the limit by less than this share is so through rounding.
const ROUNDING: f64 = 1e-9;

/// How much a job communicates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Communication {
    /// For this share of its run time, while nothing holds it back.
    Share(f64),
    /// It runs one collective of this size after each step of computing. Its run time is the computing alone.
    Messages { size: Bytes, step_time: Seconds },
}

impl Communication {
    pub const NONE: Self = Self::Share(0.0);

    /// That of the jobs that are not from a log, unless they have their own.
    pub(super) fn of_workload(workload: &Workload) -> Self {
        match workload.message_size {
            Some(size) => Self::Messages { size, step_time: workload.step_time() },
            None => Self::Share(workload.communication()),
        }
    }

    /// `usual` is that of its kind of job in this workload.
    pub(super) fn of_listed(spec: &JobSpec, workload: &Workload, usual: Self) -> Self {
        if let Some(share) = spec.communication {
            return Self::Share(share);
        }
        let step_time = spec.step_time.unwrap_or(workload.step_time());
        match (spec.message_size, usual) {
            (Some(size), _) | (None, Self::Messages { size, .. }) => Self::Messages { size, step_time },
            (None, Self::Share(_)) => usual,
        }
    }

    fn message_size(self) -> Bytes {
        match self {
            Self::Share(_) => LARGE_MESSAGE,
            Self::Messages { size, .. } => size,
        }
    }
}

/// The ranks of a job, and what they do.
#[derive(Debug, Clone, Copy)]
pub struct Communicator<'a> {
    pub pattern: JobPattern,
    pub communication: Communication,
    /// In rank order.
    pub nodes: &'a [DeviceId],
    /// Which GPUs of a shared node. Empty for whole nodes.
    pub gpus: &'a [u32],
}

#[derive(Debug, Clone, Default)]
pub struct JobTraffic {
    pub demand: Demand,
    pub stretch: Stretch,
}

impl JobTraffic {
    /// Of a job that communicates for a share of its time, on GPUs that all have their full speed.
    pub(super) fn on_sound_nodes(demand: Demand, share: f64) -> Self {
        Self { demand, stretch: Stretch { at_full_rate: 0.0, transfers: share } }
    }
}

/// What communication and slowed GPUs add to a job's run time, in multiples of that.
#[derive(Debug, Clone, Copy, Default)]
pub struct Stretch {
    /// While it gets its full rate.
    at_full_rate: f64,
    /// The time for which it moves data at that rate.
    transfers: f64,
}

impl Stretch {
    /// How many times as long the job takes if its transfers take `network_slowdown` times as long.
    pub fn slowdown(self, network_slowdown: f64) -> f64 {
        1.0 + self.at_full_rate + self.transfers * (network_slowdown - 1.0)
    }
}

/// One round of a job's pattern.
pub(super) struct Exchange {
    pub demand: Demand,
    /// What the data takes at the demand's limit.
    transfer_time: Seconds,
    latency: Seconds,
}

impl Exchange {
    /// In bytes per second.
    pub fn full_rate(&self) -> f64 {
        self.demand.limit.unwrap_or(f64::INFINITY)
    }

    /// If the solver gives it so many bytes per second.
    pub fn time_at(&self, rate: f64) -> Seconds {
        self.latency + self.transfer_time * (self.full_rate() / rate)
    }
}

impl Communicator<'_> {
    /// An error if some of it has no route.
    pub fn traffic(&self, model: &Model, profile: &Profile) -> Result<JobTraffic> {
        if self.pattern == JobPattern::Training {
            return self.planned_training(model);
        }
        // A slowed GPU stretches the computing here, and the communication through its links.
        let added_by_slow_gpu = 1.0 / self.slowest_gpu_speed(model) - 1.0;
        let Some(Exchange { demand, transfer_time, latency }) = self.exchange(model, profile)? else {
            let stretch = Stretch { at_full_rate: added_by_slow_gpu, transfers: 0.0 };
            return Ok(JobTraffic { demand: Demand::default(), stretch });
        };
        let stretch = match self.communication {
            Communication::Share(share) => {
                Stretch { at_full_rate: (1.0 - share) * added_by_slow_gpu, transfers: share }
            }
            Communication::Messages { step_time, .. } => Stretch {
                at_full_rate: added_by_slow_gpu + (latency + transfer_time) / step_time,
                transfers: transfer_time / step_time,
            },
        };
        Ok(JobTraffic { demand, stretch })
    }

    /// The step of the scenario's `[training]`, played on the job's own nodes, says what it sends and what that costs.
    fn planned_training(&self, model: &Model) -> Result<JobTraffic> {
        let StandingTraffic { demand, slowdown, network_sensitivity } = training::standing_traffic(model, self.nodes)?;
        Ok(JobTraffic { demand, stretch: Stretch { at_full_rate: slowdown - 1.0, transfers: network_sensitivity } })
    }

    fn slowest_gpu_speed(&self, model: &Model) -> f64 {
        let mut speed: f64 = 1.0;
        for &node in self.nodes {
            let condition = model.cluster.condition(node);
            if self.gpus.is_empty() {
                speed = speed.min(condition.slowest_gpu_speed());
            }
            for &gpu in self.gpus {
                speed = speed.min(condition.gpu_speed(gpu));
            }
        }
        speed
    }

    pub(super) fn exchange(&self, model: &Model, profile: &Profile) -> Result<Option<Exchange>> {
        if !self.can_be_slowed(model) {
            return Ok(None);
        }
        match self.pattern {
            JobPattern::Ring => self.collective(model, profile, Operation::AllReduce, Algorithm::Ring),
            JobPattern::AllReduce => self.collective(model, profile, Operation::AllReduce, Algorithm::Auto),
            JobPattern::AllToAll => self.collective(model, profile, Operation::AllToAll, Algorithm::Pairwise),
            JobPattern::Halo => self.halo_exchange(model),
            JobPattern::Training => Ok(None),
        }
    }

    /// Most jobs lie in one sound NVLink domain, which they have to themselves, and so need no routing.
    fn can_be_slowed(&self, model: &Model) -> bool {
        match self.communication {
            Communication::Messages { .. } => true,
            Communication::Share(share) => {
                let has_fault = |&node: &DeviceId| !model.cluster.condition(node).is_sound();
                share > 0.0 && (self.spans_domains(model) || self.nodes.iter().any(has_fault))
            }
        }
    }

    fn spans_domains(&self, model: &Model) -> bool {
        let domain = |node: DeviceId| model.cluster.device(node).domain;
        self.nodes.iter().any(|&node| domain(node) != domain(self.nodes[0]))
    }

    fn group(&self, model: &Model) -> Group {
        if self.gpus.is_empty() {
            return Group::of_nodes(&model.cluster, self.nodes, None);
        }
        let ranks = self.gpus.iter().map(|&gpu| Rank { node: self.nodes[0], gpu }).collect();
        Group::new(&model.cluster, ranks)
    }

    /// None for a single rank.
    fn collective(
        &self,
        model: &Model,
        profile: &Profile,
        op: Operation,
        algorithm: Algorithm,
    ) -> Result<Option<Exchange>> {
        let group = self.group(model);
        if group.ranks.len() < 2 {
            return Ok(None);
        }
        let size = self.communication.message_size();
        let plan = Plan::between_nodes(model, profile, &group, op, algorithm, size)?;
        let sent_by_a_node: Volume = plan.stages.iter().map(|stage| stage.bytes_per_node).sum();
        // Inside one domain no node sends anything, and the rate is that of the array.
        let bytes = if sent_by_a_node > Volume::ZERO { sent_by_a_node } else { size.volume() };
        let transfer_time = plan.time_as_built - plan.latency;

        let resources = model.resources();
        let mut demand = plan.bytes_on_wire(resources);
        for (_, weight) in &mut demand.weights {
            *weight /= bytes.0;
        }
        demand.limit = Some((bytes / transfer_time).bytes_per_second());
        // The rest of its time, so that a job that is alone takes just what its collective does.
        let rate_alone = Bandwidth::from_bytes_per_second(demand.alone(resources.capacities()).rate);
        let latency = plan.time - bytes / rate_alone;
        drop_idle_inside_links(&mut demand, resources);
        Ok(Some(Exchange { demand, transfer_time, latency }))
    }

    /// Each node sends the message's size in all. None inside one NVLink domain.
    fn halo_exchange(&self, model: &Model) -> Result<Option<Exchange>> {
        if !self.spans_domains(model) {
            return Ok(None);
        }
        let Some(limit) = line_rate(model, self.nodes) else { return Ok(None) };
        let routed = model.router().together(self.halo_pairs(model)).map_err(|error| error.explain(&model.cluster))?;
        let on_wire = self.communication.message_size().volume() / model.technology.efficiency;
        Ok(Some(Exchange {
            demand: Demand { limit: Some(limit), ..routed },
            transfer_time: on_wire / Bandwidth::from_bytes_per_second(limit),
            latency: Seconds::ZERO,
        }))
    }

    /// The neighbours that lie in different NVLink domains.
    pub(super) fn halo_pairs(&self, model: &Model) -> Vec<PairTraffic> {
        let nodes = self.nodes;
        let neighbours = halo(&near_cube(nodes.len(), HALO_DIMENSIONS), GridRule::WrappedEdges);
        let weight = nodes.len() as f64 / neighbours.len() as f64;
        let domain = |node: DeviceId| model.cluster.device(node).domain;
        let mut pairs = Vec::new();
        for [from, to] in neighbours {
            if domain(nodes[from]) != domain(nodes[to]) {
                pairs.push(PairTraffic { from: nodes[from], to: nodes[to], weight });
            }
        }
        pairs
    }
}

/// No other job uses the links inside its nodes, so only those that are too slow for its limit can matter.
fn drop_idle_inside_links(demand: &mut Demand, resources: &Resources) {
    let limit = demand.limit.unwrap_or(f64::INFINITY);
    demand.weights.retain(|&(link, weight)| {
        let is_too_slow = resources.capacities()[link] < weight * limit * (1.0 - ROUNDING);
        resources.kind(link) == ResourceKind::Cable || is_too_slow
    });
}
