//! The heaviest loads on the nodes' own links: their NICs, and the links inside them.

use super::link_load::LinkLoad;
use super::rank_traffic::{Duplex, RankTraffic};
use super::routed::{Bottleneck, InsideLoad, Totals};
use crate::model::Model;
use sim_base::ids::DeviceId;
use sim_base::units::Bandwidth;
use sim_fabric::flow::Demand;
use sim_fabric::resources::{ResourceKind, Resources};
use sim_fabric::routing::Connection;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct InsideLoads {
    pub nvlink: InsideLoad,
    pub pcie: InsideLoad,
}

impl InsideLoads {
    pub fn of(resources: &Resources, bytes_inside: &Demand) -> Self {
        let mut loads = Self::default();
        for &(link, bytes) in &bytes_inside.weights {
            let of_kind =
                if resources.kind(link) == ResourceKind::NvLink { &mut loads.nvlink } else { &mut loads.pcie };
            let load = load_at(bytes, resources.capacities()[link]);
            if of_kind.as_it_is.is_none_or(|fullest| load.time_per_byte() > fullest.load.time_per_byte()) {
                of_kind.as_it_is = Some(Bottleneck { link, load });
            }
            // Nothing inside a node is faster than it was built, so most links need no look-up.
            if load.time_per_byte() > of_kind.as_built.time_per_byte() {
                of_kind.as_built = of_kind.as_built.slower(load_at(bytes, resources.built_capacity(link)));
            }
        }
        loads
    }
}

/// The bytes through NICs, by device. All are 0 between phases.
pub struct NodeSums {
    of_nodes: Vec<Duplex>,
    of_domains: Vec<Duplex>,
}

impl NodeSums {
    pub fn new(device_count: usize) -> Self {
        Self { of_nodes: vec![Duplex::default(); device_count], of_domains: vec![Duplex::default(); device_count] }
    }
}

/// The NICs as they were built, so that this holds for a perfect fabric.
#[derive(Default)]
pub struct NicLoads {
    pub heaviest: LinkLoad,
    pub totals: Totals,
}

impl NicLoads {
    pub fn of(model: &Model, traffic: &[RankTraffic], connections: &[Connection], sums: &mut NodeSums) -> Self {
        let domain_of = |node| model.cluster.device(node).domain;
        let mut loads = Self::default();
        for of_group in traffic {
            loads.totals.rank = loads.totals.rank.max(of_group.max_sent_by_a_rank());
            for (rank, bytes) in of_group.group.ranks.iter().zip(&of_group.of_ranks) {
                sums.of_nodes[rank.node] += bytes.network;
                sums.of_domains[domain_of(rank.node)] += bytes.network;
                loads.add_gpu(model, rank.node, bytes.network);
            }
        }
        // A sum is taken when its first rank is met, and the later ones find 0.
        for rank in traffic.iter().flat_map(|of_group| &of_group.group.ranks) {
            let bytes = std::mem::take(&mut sums.of_nodes[rank.node]).busier_direction();
            if bytes > 0.0 {
                let ports = model.network.built_rates[rank.node];
                loads.add(bytes, ports.total);
                loads.totals.node = loads.totals.node.max(bytes);
                loads.totals.nic = loads.totals.nic.max(bytes * ports.widest / ports.total);
                let of_domain = std::mem::take(&mut sums.of_domains[domain_of(rank.node)]);
                loads.totals.domain = loads.totals.domain.max(of_domain.busier_direction());
            }
        }
        loads.add_own_routers(model, connections);
        loads
    }

    /// A GPU has its share of the node's NICs, and at least a whole one.
    fn add_gpu(&mut self, model: &Model, node: DeviceId, bytes: Duplex) {
        let Some(gpus) = &model.cluster.node_type(node).gpus else { return };
        if !model.network.forwards[node] {
            let ports = model.network.built_rates[node];
            self.add(bytes.busier_direction(), ports.widest.max(ports.total / f64::from(gpus.count)));
        }
    }

    /// A node that is its own router, as in a torus, reaches each other node over one port.
    fn add_own_routers(&mut self, model: &Model, connections: &[Connection]) {
        let mut between_nodes: BTreeMap<[DeviceId; 2], f64> = BTreeMap::new();
        for connection in connections {
            if connection.up.is_none() {
                *between_nodes.entry(connection.nodes).or_default() += connection.weight;
            }
        }
        for ([sender, _], bytes) in between_nodes {
            self.add(bytes, model.network.built_rates[sender].widest);
        }
    }

    fn add(&mut self, bytes: f64, bytes_per_second: f64) {
        self.heaviest = self.heaviest.slower(load_at(bytes, bytes_per_second));
    }
}

fn load_at(bytes: f64, bytes_per_second: f64) -> LinkLoad {
    LinkLoad { bytes, rate: Bandwidth::from_bytes_per_second(bytes_per_second) }
}
