//! How often a job fails, and how often it should checkpoint.
//!
//! Nodes fail independently at a constant rate, and a spare is always at hand. Useful time is Daly's
//! formula (FGCS 2006). Small jobs fail more often than that: Kokolis et al. (arXiv 2410.21680) measured
//! 7.9 h on 1,024 GPUs, where the rate gives 28.8 h. Left out: failures of software and of the network.
//!
//! A checkpoint that is staged on the nodes' NVMe counts only once it has drained to storage. So the first one
//! after a restart comes that much later, and Daly's formula holds with the drain added to the restart.

use crate::model::Model;
use crate::scheduler::JobId;
use crate::scheduler::coupling::Io;
use crate::scheduler::coupling::Routes;
use crate::scheduler::iops::{self, Requests};
use crate::transformer::Transformer;
use sim_base::error::{Error, Result};
use sim_base::ids::DeviceId;
use sim_base::terms::cluster::ResourceKind;
use sim_base::units::{Bandwidth, Seconds, Volume};
use sim_fabric::flow::Solver;
use sim_fabric::resources::Resources;

/// Failures per 1,000 node-days, as Kokolis et al. measured.
pub const DEFAULT_NODE_RATE: f64 = 6.5;
/// Each node's rate if there are no storage nodes. Llama 3 had 2 TB/s for 2,048 nodes (arXiv 2407.21783).
const ASSUMED_STORAGE_RATE: Bandwidth = Bandwidth::from_bytes_per_second(1e9);
/// The weight in 16 bits, and in 32 with both of Adam's moments.
const CHECKPOINT_PER_PARAMETER: Volume = Volume(14.0);
/// Failure rates are quoted per this much of a node's time.
const THOUSAND_DAYS: Seconds = Seconds(1000.0 * Seconds::DAY.0);

/// So many halvings exhaust the precision of a number.
const BISECTION_STEPS: usize = 60;
const MIN_INTERVAL: Seconds = Seconds(1.0);

/// There are enough spares if one is at hand for this share of the time.
const SPARE_AVAILABILITY: f64 = 0.99;
/// A Poisson count is as good as never so many standard deviations below its mean.
const NEGLIGIBLE_DEVIATIONS: f64 = 8.0;
const MAX_POISSON_TERMS: usize = 100_000;

/// The scaling curve goes at least this far, which is 131,072 GPUs in nodes of eight.
const MIN_CURVE_NODES: usize = 16_384;

/// A job that stops whenever one of its nodes fails, and starts again from its last checkpoint.
#[derive(Debug, Clone, Copy)]
pub struct Reliability {
    pub nodes: usize,
    /// Those of one node.
    pub failures_per_second: f64,
    /// Over all nodes.
    pub checkpoint_size: Volume,
    /// How long the job stands still for it.
    pub checkpoint_time: Seconds,
    /// How long a staged checkpoint takes from there to storage. None if it is written there directly.
    pub drain_time: Option<Seconds>,
    /// With the reading of the checkpoint and the data set.
    pub restart_time: Seconds,
    pub repair_time: Seconds,
    pub is_storage_assumed: bool,
    /// The storage nodes' IOPS set the pace of writing, and of reading at a restart.
    pub do_iops_limit_writing: bool,
    pub do_iops_limit_reading: bool,
}

/// The mean time to failure of a job of another size.
#[derive(Debug, Clone, Copy)]
pub struct ScalingPoint {
    pub nodes: usize,
    pub mean_time_to_failure: Seconds,
}

impl Reliability {
    /// For a job on `nodes` that trains the scenario's model.
    pub fn new(model: &Model, nodes: &[DeviceId]) -> Result<Self> {
        if nodes.is_empty() {
            return Err(Error::new("there are no live nodes"));
        }
        let failures = &model.scenario().workload.failures;
        let storage = &model.scenario().workload.storage;
        let node_count = nodes.len() as f64;
        let node_rate = failures.node_rate.unwrap_or(DEFAULT_NODE_RATE);

        let model_state = CHECKPOINT_PER_PARAMETER * Transformer::new(&model.scenario().training)?.parameters();
        let written_per_node = match storage.checkpoint {
            Some(size) => size.volume(),
            None => model_state / node_count,
        };
        let read_per_node = written_per_node + storage.dataset.volume();
        Resources::check_size(&model.cluster)?;
        let routes = Routes::new(model, &[]);
        let read_cost = iops::cost_of_reading(storage, storage.dataset.volume(), written_per_node);
        let writing = Transfer::of_all(model, &routes, nodes, Io::Write, Requests::Checkpoints.cost(storage))?;
        let reading = Transfer::of_all(model, &routes, nodes, Io::Read, read_cost)?;
        let direct_time = written_per_node / writing.rate_per_node;
        let staging_time = if storage.stage_checkpoints { staging_time(model, nodes, written_per_node) } else { None };
        Ok(Self {
            nodes: nodes.len(),
            failures_per_second: node_rate / THOUSAND_DAYS.0,
            checkpoint_size: written_per_node * node_count,
            checkpoint_time: staging_time.unwrap_or(direct_time),
            drain_time: staging_time.is_some().then_some(direct_time),
            restart_time: failures.restart_time + read_per_node / reading.rate_per_node,
            repair_time: failures.repair_time,
            is_storage_assumed: !routes.has_storage,
            do_iops_limit_writing: writing.is_limited_by_iops,
            do_iops_limit_reading: reading.is_limited_by_iops,
        })
    }

    /// The same job if it wrote straight to storage. None if it does.
    pub fn without_staging(&self) -> Option<Self> {
        Some(Self { checkpoint_time: self.drain_time?, drain_time: None, ..*self })
    }

    /// If not, there is no time to failure, and no interval between checkpoints is best.
    pub fn can_fail(&self) -> bool {
        self.mean_time_to_failure().0.is_finite()
    }

    pub fn failures_per_thousand_node_days(&self) -> f64 {
        self.failures_per_second * THOUSAND_DAYS.0
    }

    pub fn mean_time_to_failure(&self) -> Seconds {
        Seconds(1.0 / (self.nodes as f64 * self.failures_per_second))
    }

    /// For each power of two of nodes.
    pub fn scaling(&self) -> Vec<ScalingPoint> {
        let mut points = Vec::new();
        for power in 0..=self.nodes.max(MIN_CURVE_NODES).ilog2() {
            let nodes = 1 << power;
            let resized = Self { nodes, ..*self };
            points.push(ScalingPoint { nodes, mean_time_to_failure: resized.mean_time_to_failure() });
        }
        points
    }

    /// The share of the time that is work and is kept, with `interval` of work between checkpoints.
    pub fn useful_share(&self, interval: Seconds) -> f64 {
        let mttf = self.mean_time_to_failure();
        let drain_time = self.drain_time.unwrap_or_default();
        // A checkpoint waits until the one before has drained.
        let period = interval.max(drain_time) + self.checkpoint_time;
        let failures_per_interval = libm::expm1(period / mttf);
        let time_per_failure = mttf * libm::exp((self.restart_time + drain_time) / mttf);
        interval / (time_per_failure * failures_per_interval)
    }

    /// The interval τ at which `useful_share` is greatest. With the mean time to failure M and the
    /// checkpoint's time δ, it solves τ = M (1 − e^(−(τ + δ)/M)). It is no shorter than a drain.
    pub fn best_interval(&self) -> Seconds {
        let mttf = self.mean_time_to_failure();
        let mut low = Seconds::ZERO;
        let mut high = mttf;
        for _ in 0..BISECTION_STEPS {
            let middle = (low + high) / 2.0;
            let exponent = (middle + self.checkpoint_time) / mttf;
            let failure_chance = -libm::expm1(-exponent);
            if middle < mttf * failure_chance {
                low = middle;
            } else {
                high = middle;
            }
        }
        high.max(MIN_INTERVAL).max(self.drain_time.unwrap_or_default())
    }

    /// The 99th percentile of the nodes in repair, which are a Poisson count.
    pub fn spares(&self) -> usize {
        let mean = self.repair_time / self.mean_time_to_failure();
        if mean == 0.0 {
            return 0;
        }
        let first = (mean - NEGLIGIBLE_DEVIATIONS * mean.sqrt()).max(0.0) as usize;
        let mut cumulative = 0.0;
        for count in first..first + MAX_POISSON_TERMS {
            cumulative += poisson_probability(count as f64, mean);
            if cumulative >= SPARE_AVAILABILITY {
                return count;
            }
        }
        mean as usize
    }
}

/// A read or a write that all nodes of a job make at once.
struct Transfer {
    rate_per_node: Bandwidth,
    is_limited_by_iops: bool,
}

impl Transfer {
    fn of_all(model: &Model, routes: &Routes, nodes: &[DeviceId], io: Io, disk_cost: f64) -> Result<Self> {
        if !routes.has_storage {
            return Ok(Self { rate_per_node: ASSUMED_STORAGE_RATE, is_limited_by_iops: false });
        }
        let demand = routes.storage_traffic(model, nodes, io, disk_cost, JobId::default())?;
        let share = Solver::new(&routes.capacities).alone(&demand);
        let are_disks_full = share.bottleneck.is_some_and(|link| model.resources().kind(link) == ResourceKind::Disk);
        Ok(Self {
            rate_per_node: Bandwidth::from_bytes_per_second(share.rate),
            is_limited_by_iops: are_disks_full && disk_cost > 1.0,
        })
    }
}

/// How long the slowest node takes to write its part to its own NVMe. None if some node has no room for it.
fn staging_time(model: &Model, nodes: &[DeviceId], written_per_node: Volume) -> Option<Seconds> {
    let mut time = Seconds::ZERO;
    for &node in nodes {
        let node_type = model.cluster.node_type(node);
        if node_type.host.nvme?.volume() < written_per_node {
            return None;
        }
        time = time.max(written_per_node / node_type.nvme_rate);
    }
    Some(time)
}

fn poisson_probability(count: f64, mean: f64) -> f64 {
    libm::exp(count * libm::log(mean) - mean - libm::lgamma(count + 1.0))
}
