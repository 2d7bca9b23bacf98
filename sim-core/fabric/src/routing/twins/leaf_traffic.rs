//! Traffic among nodes as the fabric sees it: loads on host links, and weights from leaf to leaf.

use crate::network::Network;
use crate::routing::connection::PairTraffic;
use crate::routing::nic_pairs::{self, Rails};
use sim_base::ids::{DeviceId, LinkId};

/// An all-to-all with more is left to the `Router`, which lists none.
const MAX_CROSSINGS: usize = 1 << 19;

/// What one leaf sends to another.
#[derive(Debug, Clone, Copy)]
pub(super) struct Crossing {
    pub from: DeviceId,
    pub to: DeviceId,
    pub weight: f64,
}

/// A link or a pair of leaves may be listed several times.
#[derive(Debug, Default)]
pub struct LeafTraffic {
    pub(super) host_loads: Vec<(LinkId, f64)>,
    pub(super) crossings: Vec<Crossing>,
}

impl LeafTraffic {
    /// None if a pair has no route, or a NIC has no cable to a switch.
    pub fn of_pairs(network: &Network, pairs: &[PairTraffic], rails: Rails) -> Option<Self> {
        let mut traffic = Self::default();
        for &pair in pairs {
            for nic_pair in nic_pairs::between(network, pair.from, pair.to, rails).ok()? {
                let connection = nic_pair.connection(network, pair);
                traffic.host_loads.push((connection.up?, connection.weight));
                traffic.host_loads.push((connection.down?, connection.weight));
                traffic.add_crossing(connection.from, connection.to, connection.weight);
            }
        }
        Some(traffic)
    }

    /// Every node sends 1 in all, an equal part to each of the others. Nodes that are cabled alike are handled once.
    pub fn of_all_pairs(network: &Network, nodes: &[DeviceId], rails: Rails) -> Option<Self> {
        let weight_per_pair = 1.0 / (nodes.len() - 1) as f64;
        let classes = network.alike(nodes);
        let by_nic = |class: &Vec<DeviceId>| vec![0.0; network.nics[class[0]].len()];
        let mut sent_by_each: Vec<Vec<f64>> = classes.iter().map(by_nic).collect();
        let mut received_by_each = sent_by_each.clone();

        let mut traffic = Self::default();
        for (sending, senders) in classes.iter().enumerate() {
            for (receiving, receivers) in classes.iter().enumerate() {
                let peers = receivers.len() - usize::from(sending == receiving);
                let weight = (senders.len() * peers) as f64 * weight_per_pair;
                // The first and the last are two nodes even within one class, unless that has no other.
                let pair = PairTraffic { from: senders[0], to: receivers[receivers.len() - 1], weight };
                for nic_pair in nic_pairs::between(network, pair.from, pair.to, rails).ok()? {
                    let connection = nic_pair.connection(network, pair);
                    if !connection.has_both_host_links() {
                        return None;
                    }
                    sent_by_each[sending][nic_pair.sending] += connection.weight / senders.len() as f64;
                    received_by_each[receiving][nic_pair.receiving] += connection.weight / receivers.len() as f64;
                    traffic.add_crossing(connection.from, connection.to, connection.weight);
                }
            }
            if traffic.crossings.len() > MAX_CROSSINGS {
                return None;
            }
        }
        for (class, members) in classes.iter().enumerate() {
            for &node in members {
                for (place, nic) in network.nics[node].iter().enumerate() {
                    traffic.host_loads.push((nic.link?, sent_by_each[class][place]));
                    traffic.host_loads.push((nic.link?.reversed(), received_by_each[class][place]));
                }
            }
        }
        Some(traffic)
    }

    fn add_crossing(&mut self, from: DeviceId, to: DeviceId, weight: f64) {
        if from != to {
            self.crossings.push(Crossing { from, to, weight });
        }
    }
}
