//! One model on one cluster: which layout a number of GPUs takes, and what that delivers and costs.

use super::kernels::{KERNELS, Kernels, Roofline};
use super::layout::{self, Candidates, Layout};
use super::network::Network;
use super::replica::{Performance, Replica};
use super::settings::{MAX_BATCH, MAX_GPUS, Settings};
use super::shard::{Shard, USABLE_MEMORY_SHARE};
use crate::cost::Prices;
use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::units::{Dollars, Seconds, Volume};
use sim_base::words::counted;
use sim_scenario::catalog::Gpus;
use sim_scenario::schema::Scenario;

/// The equal parts into which a GPU can be divided, as under MIG, the smallest part first.
const GPU_PARTITIONS: [u32; 3] = [7, 4, 2];
/// How much slower a shared GPU is, unless `[workload]` says otherwise. Assumed.
const DEFAULT_SHARING_OVERHEAD: f64 = 0.1;
const MILLION: f64 = 1e6;

/// What one replica runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Allocation {
    /// One of so many parts of a GPU.
    Shared {
        parts: u32,
    },
    Whole {
        gpus: u32,
        nodes: u32,
    },
}

impl Allocation {
    /// Those that it has some of.
    pub fn gpus(self) -> u32 {
        match self {
            Self::Shared { .. } => 1,
            Self::Whole { gpus, .. } => gpus,
        }
    }
}

/// What a replica has of each of its GPUs.
#[derive(Debug, Clone, Copy)]
pub(super) struct GpuShare {
    pub memory: f64,
    pub speed: f64,
}

/// One way to serve the model, with its batch always in flight.
#[derive(Debug, Clone, Copy)]
pub struct Deployment {
    pub allocation: Allocation,
    pub layout: Layout,
    /// What the fullest GPU needs for the running requests, or for one if it has no room.
    pub memory_per_gpu: Volume,
    /// The requests that its KV cache has room for.
    pub max_batch: u32,
    /// If it does not fit, this is what it would deliver with enough memory.
    pub performance: Performance,
    /// With its share of the prefill pool.
    pub cost_per_hour: Dollars,
    share: GpuShare,
}

impl Deployment {
    /// It holds the weights and at least one request, so a server starts.
    pub fn fits(&self) -> bool {
        self.max_batch > 0
    }

    /// Of generated tokens.
    pub fn cost_per_million_tokens(&self) -> Dollars {
        let cost_per_second = self.cost_per_hour / Seconds::HOUR.0;
        cost_per_second / self.performance.tokens_per_second * MILLION
    }

    fn is_better_than(&self, other: &Self) -> bool {
        match (self.fits(), other.fits()) {
            (true, true) => self.performance.tokens_per_second > other.performance.tokens_per_second,
            (false, false) => self.memory_per_gpu < other.memory_per_gpu,
            (fits, _) => fits,
        }
    }
}

pub struct Server<'a> {
    pub settings: Settings,
    pub kernels: Kernels,
    /// The weakest kind in the cluster.
    pub gpus: Gpus,
    scenario: &'a Scenario,
    network: Network<'a>,
}

impl<'a> Server<'a> {
    pub fn new(model: &'a Model) -> Result<Self> {
        let scenario = model.scenario();
        let network = Network::new(model)?;
        let gpus = network.communicators.weakest_gpus()?;
        Ok(Self { settings: Settings::new(scenario)?, kernels: *KERNELS, gpus, scenario, network })
    }

    pub(super) fn cluster_gpus(&self) -> usize {
        self.network.communicators.ranks.len()
    }

    pub(super) fn usable_memory(&self) -> Volume {
        USABLE_MEMORY_SHARE * self.gpus.memory.volume()
    }

    pub(super) fn shard(&self, layout: Layout) -> Shard<'_> {
        Shard { settings: &self.settings, layout }
    }

    fn candidates(&self) -> Candidates<'_> {
        Candidates {
            transformer: &self.settings.transformer,
            degrees: self.settings.degrees,
            gpus_per_node: self.gpus.count,
            gpus_per_domain: self.gpus.count * self.gpus.nodes_per_domain,
        }
    }

    pub(super) fn whole(&self, gpus: u32) -> Allocation {
        // A node that has lost a GPU holds fewer ranks. Past the cluster's end, nodes are taken to be whole.
        let nodes = match self.network.communicators.ranks.get(..gpus as usize) {
            Some(ranks) => ranks.chunk_by(|a, b| a.node == b.node).count() as u32,
            None => gpus.div_ceil(self.gpus.count),
        };
        Allocation::Whole { gpus, nodes }
    }

    pub(super) fn has_layout_on(&self, gpus: u32) -> bool {
        !self.candidates().on(gpus).is_empty()
    }

    /// The fewest that hold the whole batch, however many the cluster has.
    pub(super) fn fewest_gpus(&self) -> Option<u32> {
        let candidates = self.candidates();
        let holds_batch = |layout| self.shard(layout).max_batch(self.usable_memory()) >= self.settings.batch;
        candidates.usual_counts().find(|&gpus| candidates.on(gpus).into_iter().any(holds_batch))
    }

    /// Those that the scenario gives; or else the fewest that hold the batch; or else as many as can be used.
    pub(crate) fn replica_gpus(&self) -> Result<u32> {
        if let Some(gpus) = self.settings.degrees.gpus {
            return Ok(gpus);
        }
        let available = self.cluster_gpus();
        if let Some(fewest) = self.fewest_gpus()
            && fewest as usize <= available
        {
            return Ok(fewest);
        }
        let most = self.candidates().usual_counts().take_while(|&gpus| gpus as usize <= available).last();
        most.ok_or_else(|| {
            let limit = counted(available.min(MAX_GPUS as usize), "GPU");
            Error::new(format!("the parallelism under `[inference]` takes more than the {limit} that it can have here"))
        })
    }

    /// The scenario's own replica.
    pub fn deployment(&mut self) -> Result<Deployment> {
        let gpus = self.replica_gpus()?;
        self.on_whole_gpus(gpus)
    }

    /// On the cluster's first GPUs, at the pace of the slowest of them.
    pub(super) fn on_whole_gpus(&mut self, gpus: u32) -> Result<Deployment> {
        let speed = self.network.communicators.slowest_gpu_speed(gpus as usize);
        self.best_on(gpus, GpuShare { memory: 1.0, speed })
    }

    /// On the smallest part of a GPU that holds the batch, if any does.
    pub(super) fn on_shared_gpu(&mut self) -> Result<Option<Deployment>> {
        let needed = self.shard(Layout::ONE_GPU).memory(self.settings.batch);
        let smallest = GPU_PARTITIONS.into_iter().find(|&parts| needed * f64::from(parts) <= self.usable_memory());
        let Some(parts) = smallest else { return Ok(None) };
        if !self.has_layout_on(1) {
            return Ok(None);
        }
        let part = 1.0 / f64::from(parts);
        let slowdown = 1.0 + self.scenario.workload.sharing_overhead.unwrap_or(DEFAULT_SHARING_OVERHEAD);
        let speed = part * self.network.communicators.slowest_gpu_speed(1) / slowdown;
        let share = GpuShare { memory: part, speed };
        Ok(Some(self.deploy(Allocation::Shared { parts }, Layout::ONE_GPU, share, self.settings.batch)?))
    }

    /// With the layout that generates the most tokens.
    pub(super) fn best_on(&mut self, gpus: u32, share: GpuShare) -> Result<Deployment> {
        let limit = self.cluster_gpus().min(MAX_GPUS as usize);
        if gpus as usize > limit {
            let message =
                format!("a replica is to have {}, and here it can have {limit}", counted(gpus as usize, "GPU"));
            return Err(Error::new(message).under(&["inference", "gpus"]));
        }
        let mut best: Option<Deployment> = None;
        for layout in self.candidates().on(gpus) {
            let deployment = self.deploy(self.whole(gpus), layout, share, self.settings.batch)?;
            if best.is_none_or(|best| deployment.is_better_than(&best)) {
                best = Some(deployment);
            }
        }
        best.ok_or_else(|| layout::no_layout(&self.settings.transformer, gpus))
    }

    /// The replica's GPUs under each layout that fits on them.
    pub(super) fn alternatives_to(&mut self, own: &Deployment) -> Result<Vec<Deployment>> {
        let mut deployments = Vec::new();
        for layout in self.candidates().on(own.layout.gpus()) {
            deployments.push(self.deploy(own.allocation, layout, own.share, self.settings.batch)?);
        }
        deployments.retain(Deployment::fits);
        Ok(deployments)
    }

    /// The same replica with another number of requests in flight.
    pub(super) fn with_batch(&mut self, like: &Deployment, batch: u32) -> Result<Deployment> {
        self.deploy(like.allocation, like.layout, like.share, batch)
    }

    fn deploy(&mut self, allocation: Allocation, layout: Layout, share: GpuShare, batch: u32) -> Result<Deployment> {
        let shard = Shard { settings: &self.settings, layout };
        let max_batch = shard.max_batch(share.memory * self.usable_memory()).min(MAX_BATCH);
        let running = if max_batch == 0 { batch } else { batch.min(max_batch) };
        let roofline = Roofline { kernels: &self.kernels, gpu: self.gpus.entry(), speed: share.speed };
        let performance = Replica { shard, roofline, network: &mut self.network }.performance(batch, running)?;
        Ok(Deployment {
            allocation,
            layout,
            memory_per_gpu: shard.memory(batch.min(max_batch).max(1)),
            max_batch,
            performance,
            cost_per_hour: performance.replicas() * self.cost_per_hour(allocation),
            share,
        })
    }

    pub(super) fn cost_per_hour(&self, allocation: Allocation) -> Dollars {
        let rent = Prices::new(&self.scenario.costs, Some(self.gpus.entry())).rent_per_gpu_hour;
        match allocation {
            Allocation::Shared { parts } => rent / f64::from(parts),
            Allocation::Whole { gpus, nodes } => match self.scenario.inference.hourly_prices.get(nodes as usize - 1) {
                // A listed price is for whole nodes, and only the GPUs that are used count.
                Some(&price) => Dollars(price) * f64::from(gpus) / f64::from(nodes * self.gpus.count),
                None => rent * f64::from(gpus),
            },
        }
    }
}
