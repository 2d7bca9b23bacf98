//! Where the same jobs would have sat under topology-aware placement.
//!
//! A job keeps its number of nodes of each type and island, and may take any such nodes that are free. Jobs that
//! shared a node still share one, so no more nodes are ever needed than the log had busy, and no job has to wait.

use crate::model::Model;
use crate::scheduler::levels::{self, Levels};
use crate::scheduler::placement::{self, FreeNodes};
use sim_base::ids::DeviceId;
use sim_base::terms::cluster::Role;
use std::collections::BTreeMap;

/// The nodes in pools, within each of which one could stand in for another.
pub struct Pools {
    pub levels: Vec<Levels>,
    /// By device.
    pool_of: Vec<usize>,
    /// By pool and number of nodes.
    idle_placements: BTreeMap<(usize, usize), Vec<DeviceId>>,
}

impl Pools {
    pub fn new(model: &Model) -> Self {
        let islands = levels::island_labels(model);
        let mut members: BTreeMap<(usize, usize), Vec<DeviceId>> = BTreeMap::new();
        for node in model.cluster.devices(Role::Compute) {
            members.entry((model.cluster.device(node).node_type, islands[node])).or_default().push(node);
        }
        let group_labels = levels::group_labels(model);
        let mut pool_of = vec![0; model.cluster.device_count()];
        let mut levels = Vec::new();
        for nodes in members.into_values() {
            for &node in &nodes {
                pool_of[node] = levels.len();
            }
            levels.push(Levels::new(nodes, &group_labels));
        }
        Self { levels, pool_of, idle_placements: BTreeMap::new() }
    }

    /// None if they are of several.
    pub fn common_pool(&self, nodes: &[DeviceId]) -> Option<usize> {
        let pool = self.pool_of[*nodes.first()?];
        nodes.iter().all(|&node| self.pool_of[node] == pool).then_some(pool)
    }

    fn by_pool(&self, nodes: impl Iterator<Item = DeviceId>) -> BTreeMap<usize, Vec<DeviceId>> {
        let mut parts: BTreeMap<usize, Vec<DeviceId>> = BTreeMap::new();
        for node in nodes {
            parts.entry(self.pool_of[node]).or_default().push(node);
        }
        parts
    }

    /// Where a job with nodes like these would be placed if nothing else ran.
    pub fn on_idle_cluster(&mut self, nodes: &[DeviceId]) -> Vec<DeviceId> {
        let mut placed = Vec::new();
        for (pool, part) in self.by_pool(nodes.iter().copied()) {
            let place = || {
                let all_nodes = FreeNodes::new(&self.levels[pool], vec![true; self.pool_of.len()]);
                placement::among_free(&all_nodes, part.len())
            };
            placed.extend_from_slice(self.idle_placements.entry((pool, part.len())).or_insert_with(place));
        }
        placed
    }
}

/// The first four lists are by device.
pub struct BetterPlacement {
    /// The node that stands in for this one of the log, for as long as this one is busy.
    stand_in: Vec<DeviceId>,
    /// How many of the log's jobs are on it.
    job_count: Vec<u32>,
    /// Whether it stands in for none.
    is_free: Vec<bool>,
    /// The numbers of the groups of its pool that it lies in.
    groups_of: Vec<Vec<usize>>,
    /// By pool, and then by the number of a group.
    free_counts: Vec<Vec<usize>>,
}

impl BetterPlacement {
    pub fn new(pools: &Pools) -> Self {
        let count = pools.pool_of.len();
        let is_free = vec![true; count];
        let mut groups_of = vec![Vec::new(); count];
        for levels in &pools.levels {
            for group in (0..levels.count()).flat_map(|depth| levels.at_depth(depth)) {
                for &node in &group.nodes {
                    groups_of[node].push(group.number);
                }
            }
        }
        let free_counts = pools.levels.iter().map(|levels| levels.count_marked(&is_free)).collect();
        Self { stand_in: DeviceId::range(count).collect(), job_count: vec![0; count], is_free, groups_of, free_counts }
    }

    /// The nodes that the job gets in place of those that it had, in the order of its ranks.
    pub fn start(&mut self, pools: &Pools, logged_nodes: &[DeviceId]) -> Vec<DeviceId> {
        let mut placed = Vec::new();
        let mut idle = Vec::new();
        for &node in logged_nodes {
            if self.job_count[node] > 0 {
                placed.push(self.stand_in[node]);
            } else {
                idle.push(node);
            }
            self.job_count[node] += 1;
        }
        // Neighbours in number tend to be neighbours in the fabric.
        placed.sort_unstable();
        for (pool, part) in pools.by_pool(idle.into_iter()) {
            let free = FreeNodes::counted(&pools.levels[pool], &self.is_free, &self.free_counts[pool]);
            let stand_ins = placement::among_free(&free, part.len());
            for (&node, stand_in) in part.iter().zip(stand_ins) {
                self.stand_in[node] = stand_in;
                self.is_free[stand_in] = false;
                for &group in &self.groups_of[stand_in] {
                    self.free_counts[pool][group] -= 1;
                }
                placed.push(stand_in);
            }
        }
        placed
    }

    pub fn end(&mut self, pools: &Pools, logged_nodes: &[DeviceId]) {
        for &node in logged_nodes {
            self.job_count[node] -= 1;
            if self.job_count[node] == 0 {
                let stand_in = self.stand_in[node];
                self.is_free[stand_in] = true;
                for &group in &self.groups_of[stand_in] {
                    self.free_counts[pools.pool_of[stand_in]][group] += 1;
                }
            }
        }
    }
}
