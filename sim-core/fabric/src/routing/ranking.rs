//! Which way is up, for up*/down* routing (Schroeder et al., "Autonet", IEEE JSAC 1991).
//!
//! A forwarding device's rank is its hops from the nearest root. A link leads up if it leads to a lower rank, or
//! within a rank to a lower id. That orders all devices, so every cycle of links somewhere turns from down to up.
//! Paths that never make this turn cannot wait for each other in a cycle, and so cannot deadlock.

use crate::network::Network;
use sim_base::ids::DeviceId;
use std::collections::VecDeque;

/// The rank of a device that no root reaches.
const NO_RANK: u32 = u32::MAX;

#[derive(Debug)]
pub struct Ranking {
    pub roots: Vec<DeviceId>,
    /// By device.
    ranks: Vec<u32>,
}

impl Ranking {
    /// Searches breadth first from all the roots at once.
    pub fn new(network: &Network, roots: Vec<DeviceId>) -> Self {
        let mut ranks = vec![NO_RANK; network.device_count()];
        for &root in &roots {
            ranks[root] = 0;
        }
        let mut queue = VecDeque::from(roots.clone());
        while let Some(device) = queue.pop_front() {
            for trunk in &network.trunks[device] {
                if ranks[trunk.to] == NO_RANK {
                    ranks[trunk.to] = ranks[device] + 1;
                    queue.push_back(trunk.to);
                }
            }
        }
        Self { roots, ranks }
    }

    /// Whether the links from one device to its neighbour lead up.
    #[inline]
    pub fn leads_up(&self, from: DeviceId, to: DeviceId) -> bool {
        (self.ranks[to], to) < (self.ranks[from], from)
    }
}
