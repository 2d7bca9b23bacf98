//! The ranks of a job, how fast each computes, and the times of collectives among them on the cluster's routes.

use super::Timer;
use super::group::{Group, Rank};
use super::profile::Profile;
use super::schedule::RankAxis;
use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::hostlist;
use sim_base::ids::DeviceId;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::{Bandwidth, Bytes, Seconds, Volume};
use sim_scenario::catalog::Gpus;
use sim_scenario::schema::Library;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

/// It keeps times finite for a node without cables.
const MIN_RATE: Bandwidth = Bandwidth::from_bytes_per_second(1.0);

/// One operation, run at once in every group of ranks that differ only along `axis`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Collective {
    pub op: Operation,
    pub axis: RankAxis,
    pub size: Volume,
}

impl Collective {
    pub fn sends_nothing(&self) -> bool {
        self.axis.size == 1 || self.size == Volume::ZERO
    }
}

/// All that the routes of a collective depend on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RouteKey {
    rank_count: usize,
    stride: usize,
    group_size: usize,
    op: Operation,
}

/// What one GPU can send.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GpuRates {
    pub scale_up: Bandwidth,
    /// Its share of its node's NICs.
    pub network: Bandwidth,
}

impl GpuRates {
    pub fn network_over_nvlink(self) -> f64 {
        self.network / self.scale_up
    }
}

pub(crate) struct Communicators<'a> {
    pub model: &'a Model,
    pub profile: Profile,
    pub ranks: Vec<Rank>,
    /// Those that the workload's `slow_nodes` lists.
    slow_nodes: BTreeSet<DeviceId>,
    timers: BTreeMap<RouteKey, Timer>,
}

impl<'a> Communicators<'a> {
    /// Among the ranks of the scenario's `[collectives]`, on nodes that may be slow.
    pub fn new(model: &'a Model) -> Result<Self> {
        Self::among(model, Group::chosen(model)?.ranks)?.with_slow_nodes()
    }

    pub fn with_slow_nodes(mut self) -> Result<Self> {
        let model = self.model;
        // The workload tells of a list that is malformed, and of names that the cluster lacks.
        let listed = model.scenario().workload.slow_nodes.as_deref().unwrap_or("");
        for name in hostlist::expand(listed).unwrap_or_default() {
            if model.cluster.has_name(&name) {
                self.slow_nodes.insert(model.cluster.find(&name)?);
            }
        }
        Ok(self)
    }

    /// It leaves `slow_nodes` out.
    pub fn among(model: &'a Model, ranks: Vec<Rank>) -> Result<Self> {
        Ok(Self { model, profile: Profile::of(model)?, ranks, slow_nodes: BTreeSet::new(), timers: BTreeMap::new() })
    }

    /// The same with another library's costs.
    pub fn under(&self, library: Library) -> Result<Self> {
        let profile = Profile::new(library, &self.model.scenario().collectives.profile)?;
        Ok(Self {
            model: self.model,
            profile: Profile { usage: self.profile.usage, ..profile },
            ranks: self.ranks.clone(),
            slow_nodes: self.slow_nodes.clone(),
            timers: BTreeMap::new(),
        })
    }

    pub fn is_slow_node(&self, node: DeviceId) -> bool {
        self.slow_nodes.contains(&node)
    }

    /// The share of its usual speed at which a rank computes.
    pub fn speed_of(&self, rank: Rank) -> f64 {
        let speed = self.model.cluster.condition(rank.node).gpu_speed(rank.gpu);
        let slow_factor = self.model.scenario().workload.slow_factor();
        if self.is_slow_node(rank.node) { speed / slow_factor } else { speed }
    }

    /// That of the slowest of the first `rank_count` ranks.
    pub fn slowest_gpu_speed(&self, rank_count: usize) -> f64 {
        self.ranks.iter().take(rank_count).map(|&rank| self.speed_of(rank)).fold(1.0, f64::min)
    }

    /// The GPUs that hold the others back: the slowest kind among the ranks, with the smallest memory of any.
    pub fn weakest_gpus(&self) -> Result<Gpus> {
        let mut kinds: Vec<&Gpus> = Vec::new();
        for node_ranks in self.ranks.chunk_by(|a, b| a.node == b.node) {
            if let Some(gpus) = &self.model.cluster.node_type(node_ranks[0].node).gpus {
                kinds.push(gpus);
            }
        }
        let Some(&slowest) = kinds.iter().min_by(|a, b| a.entry().tflops.total_cmp(&b.entry().tflops)) else {
            return Err(Error::new("this cluster has no GPUs: give its nodes some, or open an example"));
        };
        let mut weakest = slowest.clone();
        for gpus in kinds {
            weakest.memory = weakest.memory.min(gpus.memory);
        }
        Ok(weakest)
    }

    /// Those of the first rank, as it was built.
    pub fn rates(&self) -> GpuRates {
        let node = self.ranks[0].node;
        let node_rate = Bandwidth::from_bytes_per_second(self.model.network.built_rates[node].total);
        let network = (node_rate / self.model.cluster.gpus(node).max(1) as f64).max(MIN_RATE);
        let gpus = self.model.cluster.node_type(node).gpus.as_ref();
        let scale_up = gpus.map_or(network, |gpus| gpus.scale_up_rate * self.profile.scale_up_efficiency);
        GpuRates { scale_up, network }
    }

    /// The time of a collective among the first `rank_count` ranks.
    pub fn time(&mut self, rank_count: usize, collective: Collective) -> Result<Seconds> {
        if collective.sends_nothing() {
            return Ok(Seconds::ZERO);
        }
        let Collective { op, axis, size } = collective;
        let key = RouteKey { rank_count, stride: axis.stride, group_size: axis.size, op };
        let timer = match self.timers.entry(key) {
            Entry::Occupied(routed) => routed.into_mut(),
            Entry::Vacant(slot) => {
                let groups = groups_along(self.model, &self.ranks[..rank_count], axis);
                slot.insert(Timer::under_own_seed(self.model, &self.profile, &groups, op, Algorithm::Auto)?)
            }
        };
        Ok(timer.duration(&self.profile, Bytes(size.0 as u64)))
    }
}

pub(crate) fn groups_along(model: &Model, ranks: &[Rank], axis: RankAxis) -> Vec<Group> {
    let mut groups = Vec::new();
    for first in 0..ranks.len() {
        if axis.of(first) == 0 {
            let members = (0..axis.size).map(|place| ranks[first + place * axis.stride]).collect();
            groups.push(Group::new(&model.cluster, members));
        }
    }
    groups
}
