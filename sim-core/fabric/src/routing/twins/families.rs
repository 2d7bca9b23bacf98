//! Sorts leaves into families of twins as they are met, and keeps the route from one family to another.

use crate::flow::Demand;
use crate::network::Network;
use crate::routing::shortest::{NextHops, ShortestPaths};
use sim_base::ids::DeviceId;

/// A fabric with more families has too few twins.
const MAX_FAMILIES: usize = 128;
/// The routes are forgotten once they hold so many links, which take 32 MiB.
const MAX_LINKS_KEPT: usize = 1 << 21;

/// How a unit of traffic spreads from any leaf of one family to any other leaf of another, or of the same.
#[derive(Debug)]
pub struct Route {
    pub hops: u32,
    /// By trunk of the sending leaf.
    pub first_hop: Vec<f64>,
    pub middle: Demand,
    /// By trunk of the receiving leaf, against its direction.
    pub last_hop: Vec<f64>,
}

#[derive(Debug)]
struct Family {
    first_member: DeviceId,
    /// By the family that sends. It may be short.
    routes_in: Vec<Option<Route>>,
}

#[derive(Debug)]
pub struct Families {
    families: Vec<Family>,
    /// By device, for the leaves that have been met.
    family_of: Vec<Option<usize>>,
    links_kept: usize,
}

impl Families {
    pub fn new(network: &Network) -> Self {
        Self { families: Vec::new(), family_of: vec![None; network.device_count()], links_kept: 0 }
    }

    pub fn count(&self) -> usize {
        self.families.len()
    }

    /// None if there are too many families, or if the switch is cabled to another that has nodes, as in a dragonfly.
    pub fn family_of(&mut self, network: &Network, leaf: DeviceId) -> Option<usize> {
        if let Some(family) = self.family_of[leaf] {
            return Some(family);
        }
        let trunks = &network.trunks[leaf];
        if trunks.iter().any(|trunk| network.height[trunk.to] <= network.height[leaf]) {
            return None;
        }
        let known = self.families.iter().position(|family| network.are_twins(leaf, family.first_member));
        let family = known.unwrap_or(self.count());
        if family == MAX_FAMILIES {
            return None;
        }
        if known.is_none() {
            self.families.push(Family { first_member: leaf, routes_in: Vec::new() });
        }
        self.family_of[leaf] = Some(family);
        Some(family)
    }

    /// Whether it is a leaf that has been given its family.
    pub fn has_met(&self, switch: DeviceId) -> bool {
        self.family_of[switch].is_some()
    }

    /// None unless it has been found.
    pub fn route(&self, sending: usize, receiving: usize) -> Option<&Route> {
        self.families[receiving].routes_in.get(sending)?.as_ref()
    }

    /// Between two leaves of one region.
    pub fn hops(&mut self, network: &Network, from: DeviceId, to: DeviceId) -> Option<u32> {
        if from == to {
            return Some(0);
        }
        let sending = self.family_of(network, from)?;
        let receiving = self.family_of(network, to)?;
        if self.route(sending, receiving).is_none() {
            self.find_routes(network, &[from], to);
        }
        Some(self.route(sending, receiving)?.hops)
    }

    /// Finds those that are missing, with one search. All the leaves must have been given their families.
    pub fn find_routes(&mut self, network: &Network, sources: &[DeviceId], destination: DeviceId) {
        let Some(receiving) = self.family_of[destination] else { return };
        let mut missing = Vec::new();
        for &source in sources {
            if let Some(sending) = self.family_of[source]
                && self.route(sending, receiving).is_none()
            {
                missing.push((source, sending));
            }
        }
        if missing.is_empty() {
            return;
        }
        let mut paths = ShortestPaths::new(network);
        paths.search(destination, missing.iter().map(|&(source, _)| source));
        let count = self.count();
        let routes_in = &mut self.families[receiving].routes_in;
        routes_in.resize_with(count, || None);
        for (source, sending) in missing {
            let route = Route::find(&mut paths, source, destination);
            self.links_kept += route.middle.weights.len();
            routes_in[sending] = Some(route);
        }
    }

    pub fn forget_routes_if_too_many(&mut self) {
        if self.links_kept > MAX_LINKS_KEPT {
            self.links_kept = 0;
            for family in &mut self.families {
                family.routes_in.clear();
            }
        }
    }
}

impl Route {
    /// The destination must be the one last searched.
    fn find(paths: &mut ShortestPaths, source: DeviceId, destination: DeviceId) -> Self {
        let network = paths.network();
        let mut route = Self {
            hops: paths.distance(source) as u32,
            first_hop: vec![0.0; network.trunks[source].len()],
            middle: Demand::default(),
            last_hop: vec![0.0; network.trunks[destination].len()],
        };
        // A device's trunks are in the order of its neighbours.
        let place = |leaf: DeviceId, peer: DeviceId| network.trunks[leaf].partition_point(|trunk| trunk.to < peer);
        paths.spread([(source, 1.0)].into_iter(), NextHops::All, |trunk, share| {
            let link = network.links(trunk)[0];
            if network.tail(link) == source {
                route.first_hop[place(source, network.head(link))] = share;
            } else if network.head(link) == destination {
                route.last_hop[place(destination, network.tail(link))] = share;
            } else {
                route.middle.weights.extend(network.split_over_links(trunk, share));
            }
        });
        route
    }
}
