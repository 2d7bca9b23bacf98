//! The routes as a packet meets them: one whole path, or a choice of links at each switch.

use super::connection::Connection;
use super::detour::switches_with_nodes;
use super::forwarding::Forwarding;
use super::router::Router;
use super::shortest::NextHops;
use crate::network::Network;
use sim_base::ids::{DeviceId, LinkId};
use sim_base::terms::traffic::Detours;

/// How a packet comes by its next link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choosing {
    /// Its flow has one path.
    ByFlow,
    AtRandom,
    ByQueueDepth,
}

impl<'a> Router<'a> {
    pub fn network(&self) -> &'a Network {
        self.network
    }

    /// The flows that each connection is split into.
    pub fn queue_pairs(&self) -> u32 {
        self.queue_pairs
    }

    /// Whether the packets of one flow may take different paths.
    pub fn sprays(&self) -> bool {
        self.choosing() != Choosing::ByFlow
    }

    pub(crate) fn detours(&self) -> Detours {
        self.detours
    }

    pub(crate) fn choosing(&self) -> Choosing {
        match self.forwarding {
            Forwarding::SinglePath(_) => Choosing::ByFlow,
            Forwarding::Spray(NextHops::All) if self.detours != Detours::Always => Choosing::ByQueueDepth,
            Forwarding::Spray(_) => Choosing::AtRandom,
        }
    }

    /// The switches that a detour may pass.
    pub(crate) fn waypoints(&self) -> Vec<DeviceId> {
        switches_with_nodes(self.network)
    }

    /// Tells `visit` the index, the queue pair and the links between the switches of each flow of these connections.
    /// It does nothing under a rule that sprays.
    pub(crate) fn for_each_path(&mut self, connections: &[Connection], mut visit: impl FnMut(usize, u32, &[LinkId])) {
        let Forwarding::SinglePath(rule) = self.forwarding else { return };
        let mut by_destination: Vec<usize> = (0..connections.len()).collect();
        by_destination.sort_by_key(|&index| connections[index].to);
        for group in by_destination.chunk_by(|&a, &b| connections[a].to == connections[b].to) {
            let sources = group.iter().map(|&index| connections[index].from);
            self.paths.search_from(connections[group[0]].to, sources, NextHops::All);
            for &index in group {
                let connection = &connections[index];
                for queue_pair in 0..self.queue_pairs {
                    let links = if connection.crosses_fabric() {
                        self.single_path(rule, connection, queue_pair)
                    } else {
                        Vec::new()
                    };
                    visit(index, queue_pair, &links);
                }
            }
        }
    }

    /// Tells `visit` each device on the way from `sources` to `destination`, the farthest first, with the hops that
    /// are left and the links that a packet may take there. A hash may take any that lead nearer.
    pub(crate) fn for_each_choice(
        &mut self,
        destination: DeviceId,
        sources: &[DeviceId],
        mut visit: impl FnMut(DeviceId, usize, &[LinkId]),
    ) {
        let network = self.network;
        let next_hops = self.forwarding.next_hops();
        let in_reach = sources.iter().copied().filter(|&source| network.region[source] == network.region[destination]);
        self.paths.search_from(destination, in_reach.clone(), next_hops);
        let graph = self.paths.path_graph(in_reach, next_hops);
        let mut links = Vec::new();
        for (device, trunks) in graph.fans() {
            links.clear();
            for trunk in trunks {
                links.extend_from_slice(network.links(trunk.id));
            }
            visit(device, self.paths.distance(device), &links);
        }
    }
}
