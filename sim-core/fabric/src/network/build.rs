//! Flattens a cluster into a network. This runs after every edit.

use super::{BuiltRates, Grid, Lists, Network, Nic, Trunk, TrunkId};
use crate::cluster::Cluster;
use petgraph::unionfind::UnionFind;
use sim_base::ids::{DeviceId, LinkId};
use sim_base::terms::cluster::{Health, Net, Role};
use sim_base::units::Seconds;
use std::collections::VecDeque;
use std::sync::OnceLock;

/// The height of a device that reaches no node.
const NO_HEIGHT: u32 = u32::MAX;

/// A live link out of a device.
struct Outlet {
    link: LinkId,
    port: u32,
    peer: DeviceId,
    capacity: f64,
}

impl Network {
    pub fn new(cluster: &Cluster) -> Self {
        let mut network = Self {
            nodes: live_nodes(cluster),
            capacities: link_capacities(cluster),
            forwards: cluster.device_ids().map(|id| cluster.device(id).forwards).collect(),
            trunks: Lists::default(),
            nics: Lists::default(),
            built_rates: built_rates(cluster),
            region: Vec::new(),
            height: Vec::new(),
            site: cluster.device_ids().map(|id| cluster.device(id).site).collect(),
            grid: None,
            delays: cable_delays(cluster),
            trunk_links: Lists::default(),
            dimensions: cluster.cable_ids().map(|cable| cluster.cable(cable).dimension).collect(),
            all_nodes: cluster.devices(Role::Compute).chain(cluster.devices(Role::Storage)).collect(),
            heads: link_heads(cluster),
            twins: OnceLock::new(),
        };
        for id in cluster.device_ids() {
            network.add_device(cluster, id);
        }
        network.region = network.find_regions();
        network.height = network.find_heights();
        network.grid = Grid::of(cluster, &network);
        network
    }

    /// Lists its NICs and trunks after those of the device before it.
    pub(super) fn add_device(&mut self, cluster: &Cluster, id: DeviceId) {
        let outlets = self.outlets(cluster, id);
        if self.forwards[id] {
            self.add_forwarding_device(id, cluster.device(id).role, outlets);
        } else {
            self.add_plain_node(&outlets);
        }
    }

    /// In the order of the device's ports.
    fn outlets(&self, cluster: &Cluster, id: DeviceId) -> Vec<Outlet> {
        let ports = cluster.cabled_ports(id);
        let mut outlets = Vec::with_capacity(ports.len());
        for port in ports {
            if cluster.carries(port.cable) {
                let link = port.cable.link_from(port.end);
                outlets.push(Outlet { link, port: port.number, peer: port.peer, capacity: self.capacities[link] });
            }
        }
        outlets
    }

    /// A node that does not forward has a NIC for each cable, and no trunks.
    fn add_plain_node(&mut self, outlets: &[Outlet]) {
        let nic_of = |&Outlet { link, port, peer, capacity }: &Outlet| Nic { link: Some(link), port, peer, capacity };
        self.nics.push(outlets.iter().map(nic_of));
        self.trunks.push([]);
    }

    fn add_forwarding_device(&mut self, id: DeviceId, role: Role, mut outlets: Vec<Outlet>) {
        // A node that is its own router has one NIC on board, as fast as its fastest cable within the site.
        let within_site = outlets.iter().filter(|outlet| self.site[outlet.peer] == self.site[id]);
        let at_home = within_site.map(|outlet| outlet.capacity).reduce(f64::max);
        let fastest = at_home.unwrap_or(outlets.iter().map(|outlet| outlet.capacity).fold(0.0, f64::max));
        if role != Role::Switch && fastest > 0.0 {
            self.nics.push([Nic { link: None, port: 0, peer: id, capacity: fastest }]);
        } else {
            self.nics.push([]);
        }

        outlets.retain(|outlet| self.forwards[outlet.peer]);
        outlets.sort_by_key(|outlet| outlet.peer);
        let mut trunks = Vec::new();
        for parallel in outlets.chunk_by(|a, b| a.peer == b.peer) {
            trunks.push(Trunk {
                id: TrunkId::new(self.trunk_links.count()),
                to: parallel[0].peer,
                capacity: parallel.iter().map(|outlet| outlet.capacity).sum(),
            });
            self.trunk_links.push(parallel.iter().map(|outlet| outlet.link));
        }
        self.trunks.push(trunks);
    }

    pub(super) fn find_regions(&self) -> Vec<usize> {
        let mut regions = UnionFind::new(self.device_count());
        for id in DeviceId::range(self.device_count()) {
            // A trunk to an earlier device has been met from its other end.
            for trunk in self.trunks[id].iter().filter(|trunk| trunk.to > id) {
                regions.union(id.index(), trunk.to.index());
            }
        }
        regions.into_labeling()
    }

    /// Searches breadth first from all the nodes at once.
    pub(super) fn find_heights(&self) -> Vec<u32> {
        let mut height = vec![NO_HEIGHT; self.device_count()];
        for &node in &self.nodes {
            height[node] = 0;
        }
        let mut queue = VecDeque::from(self.nodes.clone());
        while let Some(device) = queue.pop_front() {
            for neighbour in self.neighbours(device) {
                if height[neighbour] == NO_HEIGHT {
                    height[neighbour] = height[device] + 1;
                    queue.push_back(neighbour);
                }
            }
        }
        height
    }
}

pub(super) fn live_nodes(cluster: &Cluster) -> Vec<DeviceId> {
    cluster.devices(Role::Compute).filter(|&id| cluster.device(id).health == Health::Live).collect()
}

fn link_capacities(cluster: &Cluster) -> Vec<f64> {
    let mut capacities = vec![0.0; 2 * cluster.cable_count()];
    for cable in cluster.cable_ids() {
        if cluster.carries(cable) {
            for link in cable.links() {
                capacities[link] = cluster.cable(cable).rate.bytes_per_second();
            }
        }
    }
    capacities
}

fn cable_delays(cluster: &Cluster) -> Vec<Seconds> {
    let delays = || cluster.cable_ids().map(|cable| cluster.cable(cable).delay());
    if delays().all(|delay| delay == Seconds::ZERO) {
        return Vec::new();
    }
    delays().collect()
}

fn link_heads(cluster: &Cluster) -> Vec<DeviceId> {
    let mut heads = Vec::with_capacity(2 * cluster.cable_count());
    for cable in cluster.cable_ids() {
        // A cable's first link leaves its first end, and so leads to its second.
        let [first_end, second_end] = cluster.ends(cable);
        heads.push(second_end);
        heads.push(first_end);
    }
    heads
}

fn built_rates(cluster: &Cluster) -> Vec<BuiltRates> {
    let mut rates = vec![BuiltRates::default(); cluster.device_count()];
    for id in cluster.cable_ids() {
        let cable = cluster.cable(id);
        if cable.network != Net::Compute {
            continue;
        }
        let rate = cable.built_rate.bytes_per_second();
        for end in cluster.ends(id) {
            rates[end].total += rate;
            rates[end].widest = rates[end].widest.max(rate);
        }
    }
    rates
}
