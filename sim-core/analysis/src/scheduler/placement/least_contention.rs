//! Tries what several other placements would choose, and takes the nodes that slow all jobs least.

use super::{NodeSharing, Search, Strategy, first_fit, pack, random, spread, topology_aware};
use crate::scheduler::communication::{Communication, Communicator};
use sim_base::ids::DeviceId;

pub const STRATEGY: Strategy =
    Strategy { needs_grid: false, waits_for_blocks: false, node_sharing: NodeSharing::Fullest, choose };

/// Contention that differs by less than this is equal but for rounding.
const TOLERANCE: f64 = 1e-9;

/// Of equally good candidates, the earlier wins.
const CANDIDATES: [fn(&mut Search) -> Vec<DeviceId>; 6] = [
    |search| topology_aware::nodes(&search.free, search.node_count),
    |search| pack::nodes(&search.free, search.node_count),
    |search| first_fit::nodes(&search.free, search.node_count),
    |search| spread::nodes(&search.free, search.node_count),
    |search| random::nodes(&search.free, search.node_count, search.random),
    |search| random::nodes(&search.free, search.node_count, search.random),
];

fn choose(mut search: Search) -> Option<Vec<DeviceId>> {
    if search.node_count == 1 {
        return Some(topology_aware::nodes(&search.free, 1));
    }
    let mut best_nodes = None;
    let mut min_contention = f64::INFINITY;
    for candidate in CANDIDATES {
        let nodes = candidate(&mut search);
        let contention = contention_on(&mut search, &nodes);
        let is_no_better = best_nodes.is_some() && min_contention <= contention + TOLERANCE;
        if !is_no_better {
            best_nodes = Some(nodes);
            min_contention = contention;
        }
        if contention < TOLERANCE {
            break;
        }
    }
    best_nodes
}

fn contention_on(search: &mut Search, nodes: &[DeviceId]) -> f64 {
    let communicator =
        Communicator { pattern: search.pattern, communication: Communication::Share(1.0), nodes, gpus: &[] };
    match search.routes.quick_traffic(search.model, communicator) {
        Ok(traffic) => search.flows.contention_with(&search.routes.capacities, traffic.demand),
        Err(_) => f64::INFINITY,
    }
}
