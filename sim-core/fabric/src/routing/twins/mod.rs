//! Adaptive routing on a tree for one demand after another, with routes that are remembered.
//!
//! Leaves are twins if they have equal trunks to the same switches, as those of one pod do. Spraying treats twins
//! alike, and is linear in the traffic. So one route serves for all that a family of twins sends to another, and the
//! loads are those that the `Router` finds, but for rounding. On a fabric with few twins this saves nothing, and the
//! caller is told to ask the `Router`. That folds twins too, with `twin_paths`, but keeps nothing for the next demand.

mod families;
mod footprint;
mod leaf_traffic;

pub use footprint::{Footprint, Vicinity};
pub use leaf_traffic::LeafTraffic;

use super::nic_pairs::{self, Rails};
use crate::flow::{Demand, Tally};
use crate::network::Network;
use families::Families;
use sim_base::ids::DeviceId;

/// The `Router` searches once for each leaf, so it is the quicker where many more routes than that are needed.
const MAX_ROUTES_PER_LEAF: usize = 4;
/// The place of a device that is no leaf of the traffic at hand.
const NO_PLACE: usize = usize::MAX;

/// It belongs to one network, and must forget its routes when that changes.
#[derive(Debug)]
pub struct TwinRouter {
    families: Families,
    /// By device, and all `NO_PLACE` between calls: its place among the leaves of the traffic at hand.
    places: Vec<usize>,
    loads: Tally,
}

/// A leaf at which some of the traffic at hand enters or leaves the fabric.
struct Leaf {
    switch: DeviceId,
    family: usize,
    /// By the family at the other end.
    exchanged: Vec<BothWays>,
}

#[derive(Clone, Copy, Default)]
struct BothWays {
    sent: f64,
    received: f64,
}

impl TwinRouter {
    pub fn new(network: &Network) -> Self {
        Self {
            families: Families::new(network),
            places: vec![NO_PLACE; network.device_count()],
            loads: Tally::new(network.capacities.len()),
        }
    }

    /// For the same cluster with its parts in other states.
    pub fn forget_routes(&mut self, network: &Network) {
        self.families = Families::new(network);
    }

    /// The loads of traffic that is sprayed over all shortest paths. None if the `Router` has to find them.
    pub fn spray(&mut self, network: &Network, traffic: &LeafTraffic) -> Option<Demand> {
        let leaves = self.leaves_with_routes(network, traffic)?;
        for &(link, weight) in &traffic.host_loads {
            self.loads.add(link, weight);
        }
        let mut demand = self.loads.take();
        // No two leaves have a trunk in common, so most of the links need no tally.
        demand.weights.reserve(leaves.iter().map(|leaf| 2 * network.trunks[leaf.switch].len()).sum());
        let mut on_trunks = Vec::new();
        for leaf in &leaves {
            self.find_trunk_loads(network, leaf, &mut on_trunks);
            list_links(network, leaf.switch, &on_trunks, &mut demand);
        }
        self.load_upper_tiers(&leaves);
        let upper = self.loads.take();
        // Round a failed cable, a path may dip through a third leaf, whose links may be listed already.
        if upper.weights.iter().any(|&(link, _)| self.families.has_met(network.head(link))) {
            self.loads.add_demand(&demand, 1.0);
            self.loads.add_demand(&upper, 1.0);
            return Some(self.loads.take());
        }
        demand.weights.extend(upper.weights);
        Some(demand)
    }

    /// The hops between the leaves of two nodes' first pair of NICs. None where `spray` would give none.
    pub fn hops(&mut self, network: &Network, from: DeviceId, to: DeviceId) -> Option<u32> {
        let nic_pairs = nic_pairs::between(network, from, to, Rails::Kept).ok()?;
        let first = nic_pairs.first()?;
        self.families.hops(network, network.nics[from][first.sending].peer, network.nics[to][first.receiving].peer)
    }

    /// Adds up what each leaf exchanges with each family, and finds the routes that are not yet known.
    fn leaves_with_routes(&mut self, network: &Network, traffic: &LeafTraffic) -> Option<Vec<Leaf>> {
        let mut leaves = Vec::new();
        let outcome = self.add_leaves(network, traffic, &mut leaves);
        for leaf in &leaves {
            self.places[leaf.switch] = NO_PLACE;
        }
        outcome?;

        let count = self.families.count();
        // Two leaves of each family stand for it, so that it can send to itself.
        let mut examples: Vec<Vec<DeviceId>> = vec![Vec::new(); count];
        let mut is_needed = vec![false; count * count];
        for leaf in &leaves {
            if examples[leaf.family].len() < 2 {
                examples[leaf.family].push(leaf.switch);
            }
            for (sending, exchanged) in leaf.exchanged.iter().enumerate() {
                is_needed[leaf.family * count + sending] |= exchanged.received > 0.0;
            }
        }
        if is_needed.iter().filter(|&&is_needed| is_needed).count() > MAX_ROUTES_PER_LEAF * leaves.len() {
            return None;
        }
        self.families.forget_routes_if_too_many();
        for (receiving, receivers) in examples.iter().enumerate() {
            let mut sources = Vec::new();
            for (sending, senders) in examples.iter().enumerate() {
                if is_needed[receiving * count + sending] {
                    sources.extend(senders.last());
                }
            }
            if !sources.is_empty() {
                self.families.find_routes(network, &sources, receivers[0]);
            }
        }
        Some(leaves)
    }

    fn add_leaves(&mut self, network: &Network, traffic: &LeafTraffic, leaves: &mut Vec<Leaf>) -> Option<()> {
        for crossing in &traffic.crossings {
            for switch in [crossing.from, crossing.to] {
                if self.places[switch] == NO_PLACE {
                    let family = self.families.family_of(network, switch)?;
                    self.places[switch] = leaves.len();
                    leaves.push(Leaf { switch, family, exchanged: Vec::new() });
                }
            }
        }
        for leaf in leaves.iter_mut() {
            leaf.exchanged.resize(self.families.count(), BothWays::default());
        }
        for crossing in &traffic.crossings {
            let from = self.places[crossing.from];
            let to = self.places[crossing.to];
            let sending_family = leaves[from].family;
            let receiving_family = leaves[to].family;
            leaves[from].exchanged[receiving_family].sent += crossing.weight;
            leaves[to].exchanged[sending_family].received += crossing.weight;
        }
        Some(())
    }

    /// The first hop of all that the leaf sends, and the last hop of all that it receives.
    fn find_trunk_loads(&self, network: &Network, leaf: &Leaf, on_trunks: &mut Vec<BothWays>) {
        on_trunks.clear();
        on_trunks.resize(network.trunks[leaf.switch].len(), BothWays::default());
        for (other, exchanged) in leaf.exchanged.iter().enumerate() {
            if exchanged.sent > 0.0
                && let Some(route) = self.families.route(leaf.family, other)
            {
                for (on_trunk, share) in on_trunks.iter_mut().zip(&route.first_hop) {
                    on_trunk.sent += exchanged.sent * share;
                }
            }
            if exchanged.received > 0.0
                && let Some(route) = self.families.route(other, leaf.family)
            {
                for (on_trunk, share) in on_trunks.iter_mut().zip(&route.last_hop) {
                    on_trunk.received += exchanged.received * share;
                }
            }
        }
    }

    /// The hops between the first and the last, which all leaves of two families have in common.
    fn load_upper_tiers(&mut self, leaves: &[Leaf]) {
        let count = self.families.count();
        let mut between_families = vec![0.0; count * count];
        for leaf in leaves {
            for (receiving, exchanged) in leaf.exchanged.iter().enumerate() {
                between_families[leaf.family * count + receiving] += exchanged.sent;
            }
        }
        for (pair, &weight) in between_families.iter().enumerate() {
            if weight > 0.0
                && let Some(route) = self.families.route(pair / count, pair % count)
            {
                self.loads.add_demand(&route.middle, weight);
            }
        }
    }
}

/// Lists one direction after the other, so that links with equal weights stand together.
fn list_links(network: &Network, leaf: DeviceId, on_trunks: &[BothWays], demand: &mut Demand) {
    let trunks = &network.trunks[leaf];
    for (trunk, on_trunk) in trunks.iter().zip(on_trunks) {
        if on_trunk.sent > 0.0 {
            let utilisation = on_trunk.sent / trunk.capacity;
            for &link in network.links(trunk.id) {
                demand.weights.push((link, utilisation * network.capacities[link]));
            }
        }
    }
    for (trunk, on_trunk) in trunks.iter().zip(on_trunks) {
        if on_trunk.received > 0.0 {
            let utilisation = on_trunk.received / trunk.capacity;
            for &link in network.links(trunk.id) {
                demand.weights.push((link.reversed(), utilisation * network.capacities[link]));
            }
        }
    }
}
