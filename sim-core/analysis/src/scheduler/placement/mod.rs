//! Chooses a job's nodes among those that have room, as a select plugin does in Slurm.
//!
//! Each placement is one file, whose `STRATEGY` says all that the scheduler knows of it.

mod block;
mod first_fit;
mod free_nodes;
mod grid_box;
mod least_contention;
mod pack;
mod random;
mod spread;
mod topology_aware;

pub use free_nodes::FreeNodes;
pub use topology_aware::nodes as among_free;

use super::coupling::Routes;
use super::flows::Flows;
use super::levels::Levels;
use super::rules::Rules;
use crate::model::Model;
use sim_base::ids::DeviceId;
use sim_base::random::Random;
use sim_base::terms::scheduling::Placement;
use sim_fabric::cluster::{Cluster, Shape};
use sim_scenario::schema::workload::{JobPattern, Level};

pub struct Strategy {
    /// It is refused on any fabric but a mesh or a torus.
    pub needs_grid: bool,
    /// A job waits until it fits in as few blocks as could ever hold it.
    pub waits_for_blocks: bool,
    pub node_sharing: NodeSharing,
    /// Gives the nodes in the order of the job's ranks, or None to make the job wait for a better shape.
    pub choose: fn(Search) -> Option<Vec<DeviceId>>,
}

/// Which of the nodes with room are offered to a job that needs only a part of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeSharing {
    Any,
    Fullest,
    Emptiest,
}

/// One job's search for nodes.
pub struct Search<'a> {
    /// There are at least `node_count`.
    pub free: FreeNodes<'a>,
    pub node_count: usize,
    pub pattern: JobPattern,
    /// False once the job has waited for `level_wait`, and takes any nodes.
    pub may_wait: bool,
    pub model: &'a Model,
    pub routes: &'a mut Routes,
    /// The traffic of the jobs that run.
    pub flows: &'a mut Flows,
    pub random: &'a mut Random,
}

impl Strategy {
    pub fn of(placement: Placement) -> Self {
        match placement {
            Placement::FirstFit => first_fit::STRATEGY,
            Placement::Random => random::STRATEGY,
            Placement::Pack => pack::STRATEGY,
            Placement::Spread => spread::STRATEGY,
            Placement::TopologyAware => topology_aware::STRATEGY,
            Placement::Block => block::STRATEGY,
            Placement::Box => grid_box::STRATEGY,
            Placement::LeastContention => least_contention::STRATEGY,
        }
    }

    pub fn suits(&self, cluster: &Cluster) -> bool {
        !self.needs_grid || (matches!(cluster.shape, Shape::Grid(_)) && cluster.site_count() == 1)
    }
}

/// The level of which a job must take as few groups as could ever hold it, as in Kueue, if the rules ask for one.
pub fn required_level(rules: &Rules, levels: &Levels) -> Option<Level> {
    if rules.level.is_none() && Strategy::of(rules.placement).waits_for_blocks {
        return Some(levels.block_level());
    }
    rules.level
}

/// Where a job would be well placed if nothing else ran.
pub fn on_idle_cluster(model: &Model, levels: &Levels, node_count: usize) -> Vec<DeviceId> {
    let all_nodes = FreeNodes::new(levels, vec![true; model.cluster.device_count()]);
    topology_aware::nodes(&all_nodes, node_count)
}

/// Whether the placement works only on a mesh or a torus.
pub fn needs_grid(placement: Placement) -> bool {
    Strategy::of(placement).needs_grid
}

/// Whether a job may wait for a level, a block or a box although enough nodes are free.
pub fn waits_for_a_shape(rules: &Rules) -> bool {
    let strategy = Strategy::of(rules.placement);
    rules.level.is_some() || strategy.waits_for_blocks || strategy.needs_grid
}
