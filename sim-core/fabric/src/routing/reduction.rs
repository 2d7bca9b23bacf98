//! In-network reduction, as in SHARP: trees of switches that add what comes up and copy the sum back down.
//!
//! Each rail has one tree, rooted at the first node. It grows from each other node along a shortest path that the
//! routing allows, by the least loaded links, until it meets itself. Left out: that parts which are gathered or
//! scattered, and so not added, pile up on the links near the root.

use super::connection::{Connection, PairTraffic};
use super::error::{Result, RoutingError};
use super::nic_pairs::Rails;
use super::router::Router;
use crate::flow::Tally;
use sim_base::ids::{DeviceId, LinkId};
use sim_base::sort;
use std::cmp::Ordering;
use std::collections::HashSet;

/// What each node sends up the trees and gets back from them, over all its NICs.
#[derive(Debug, Clone, Copy, Default)]
pub struct TreeLoad {
    pub up: f64,
    pub down: f64,
}

impl TreeLoad {
    /// Loads a link that leads up a tree, and the way back, with a rail's share.
    fn add(self, tally: &mut Tally, upward: LinkId, share: f64) {
        tally.add(upward, share * self.up);
        tally.add(upward.reversed(), share * self.down);
    }
}

/// What speaks against a link for a tree, the weightier first.
#[derive(PartialEq, PartialOrd)]
struct LinkCost {
    utilisation: f64,
    adds_a_switch: bool,
}

impl Router<'_> {
    /// Each link of a tree carries its rail's part of `load` once. Trees avoid what `tally` holds.
    pub fn reduce_in_switches(&mut self, nodes: &[DeviceId], load: TreeLoad, tally: &mut Tally) -> Result<()> {
        let root = nodes[0];
        let mut connections = Vec::new();
        for &node in nodes {
            let to_root = PairTraffic { from: node, to: root, weight: 1.0 };
            self.add_connections(to_root, Rails::KeptEvenly, &mut connections)?;
        }
        if !connections.iter().all(Connection::has_both_host_links) {
            return Err(RoutingError::NoSwitches);
        }
        sort::by_key(&mut connections, |connection| connection.down);
        for rail in connections.chunk_by(|a, b| a.down == b.down) {
            self.add_tree(rail, load, tally);
        }
        Ok(())
    }

    /// The tree of the connections that end at one NIC of the root.
    fn add_tree(&mut self, rail: &[Connection], load: TreeLoad, tally: &mut Tally) {
        let rail_share = rail.iter().map(|connection| connection.weight).fold(0.0, f64::max);
        let rail_weight = rail_share * load.up.max(load.down);
        if let Some(link) = rail[0].down {
            load.add(tally, link.reversed(), rail_share);
        }
        self.paths.search(rail[0].to, rail.iter().map(|connection| connection.from));
        let mut in_tree = HashSet::from([rail[0].to]);
        for connection in rail {
            if let Some(link) = connection.up {
                load.add(tally, link, connection.weight);
            }
            let mut switch = connection.from;
            while !in_tree.contains(&switch) {
                in_tree.insert(switch);
                let Some(link) = self.cheapest_next_link(switch, rail_weight, tally, &in_tree) else { break };
                load.add(tally, link, rail_share);
                switch = self.network.head(link);
            }
        }
    }

    fn cheapest_next_link(
        &self,
        switch: DeviceId,
        weight: f64,
        tally: &Tally,
        in_tree: &HashSet<DeviceId>,
    ) -> Option<LinkId> {
        let cost = |link: LinkId| LinkCost {
            utilisation: (tally.sum(link) + weight) / self.network.capacities[link],
            adds_a_switch: !in_tree.contains(&self.network.head(link)),
        };
        let choices = self.paths.next_links(switch);
        choices.into_iter().min_by(|&a, &b| cost(a).partial_cmp(&cost(b)).unwrap_or(Ordering::Equal))
    }
}
