//! Valiant's routing (SIAM J. Comput. 1982) and a fluid reading of UGAL (Singh, 2005).
//!
//! A detour passes a switch drawn evenly from those with nodes, so its two legs depend only on how
//! much each switch sends and receives. Real UGAL decides packet by packet from queue lengths; here
//! one share of all the traffic detours, the least that makes the busiest link as idle as it can be.
//! A detour stays within its site, and traffic between sites takes none.
//! Left out: detours that stay within a dragonfly's group.

use super::connection::Connection;
use super::detour_legs::{Legs, SwitchTraffic};
use super::router::Router;
use super::shortest::NextHops;
use crate::flow::Demand;
use crate::network::{Network, TrunkId};
use sim_base::ids::DeviceId;
use sim_base::terms::traffic::Detours;
use std::collections::BTreeMap;

/// UGAL tries the shares from none to all in this many steps.
const SHARE_STEPS: u32 = 64;
/// A step that lowers the load by less than this share of it has only met rounding.
const MIN_IMPROVEMENT: f64 = 1e-9;

/// What each switch sends on detours and receives from them.
#[derive(Default)]
pub struct DetourTraffic {
    by_switch: BTreeMap<DeviceId, SwitchTraffic>,
    /// The load of the traffic between sites, which keeps to shortest paths whatever share detours.
    between_sites: Vec<(TrunkId, f64)>,
}

impl DetourTraffic {
    fn add(&mut self, connection: &Connection) {
        if connection.crosses_fabric() {
            self.by_switch.entry(connection.from).or_default().sent += connection.weight;
            self.by_switch.entry(connection.to).or_default().received += connection.weight;
        }
    }

    /// Notes that a switch sends so much to others of its site, and receives as much.
    pub fn add_exchange(&mut self, switch: DeviceId, weight: f64) {
        let traffic = self.by_switch.entry(switch).or_default();
        traffic.sent += weight;
        traffic.received += weight;
    }
}

/// The traffic that goes by way of a waypoint.
#[derive(Default)]
pub struct Detour {
    /// Its share of all the traffic.
    pub share: f64,
    /// The load if that were all of it.
    pub load: Demand,
}

/// How full a link is if no traffic detours, and if all does.
struct Extremes {
    direct: f64,
    detoured: f64,
}

impl<'a> Router<'a> {
    /// Notes the connections that may detour. They end at the destination last searched.
    pub(super) fn offer_detours(&mut self, group: &[Connection], next_hops: NextHops) {
        let site = &self.network.site;
        let mut from_other_sites = Vec::new();
        for connection in group {
            if site[connection.from] == site[connection.to] {
                self.detour_traffic.add(connection);
            } else {
                from_other_sites.push((connection.from, connection.weight));
            }
        }
        if !from_other_sites.is_empty() {
            let loads = &mut self.detour_traffic.between_sites;
            self.paths.spread(from_other_sites.into_iter(), next_hops, |trunk, weight| loads.push((trunk, weight)));
        }
    }

    /// The detours of what has been routed, whose load on shortest paths is `direct`. With no `share`, it finds the best.
    pub(super) fn take_detour(&mut self, direct: &Demand, share: Option<f64>) -> Detour {
        let traffic = std::mem::take(&mut self.detour_traffic);
        let is_empty = traffic.by_switch.is_empty() && traffic.between_sites.is_empty();
        if is_empty || share == Some(0.0) {
            return Detour::default();
        }
        if let Some(share) = share {
            return Detour { share, load: self.route_detours(&traffic) };
        }
        // Routing detours searches the whole fabric, and they cannot relieve a host link.
        let host_utilisation = self.host_utilisation();
        if !is_fuller_than_hosts(self.network, direct, host_utilisation) {
            return Detour::default();
        }
        let load = self.route_detours(&traffic);
        let share = best_share(&self.extremes(direct, &load), host_utilisation);
        Detour { share, load }
    }

    /// The steps that the detours of what has been routed would take. The router starts afresh.
    pub(super) fn take_detour_steps(&mut self) -> u64 {
        let network = self.network;
        let direct = self.take_direct_loads();
        let may_detour =
            self.detours == Detours::Always || is_fuller_than_hosts(network, &direct, self.host_utilisation());
        let traffic = std::mem::take(&mut self.detour_traffic);
        self.discard_routed();
        if !may_detour || self.legs().symmetric_grid(&traffic.by_switch).is_some() {
            return 0;
        }
        traffic.by_switch.len() as u64 * network.trunks.total() as u64
    }

    /// The load if all the traffic that may detour does so.
    fn route_detours(&mut self, traffic: &DetourTraffic) -> Demand {
        let network = self.network;
        let mut by_trunk = self.legs().loads(&traffic.by_switch);
        for &(trunk, weight) in &traffic.between_sites {
            by_trunk[trunk].sent += weight;
        }
        for trunk in TrunkId::range(by_trunk.len()) {
            let SwitchTraffic { sent, received } = by_trunk[trunk];
            for (link, share) in network.split_over_links(trunk, 1.0) {
                // The way in from every waypoint is the way out to it, reversed.
                self.link_loads.add(link.reversed(), share * received);
                self.link_loads.add(link, share * sent);
            }
        }
        self.link_loads.take()
    }

    fn legs(&mut self) -> &mut Legs<'a> {
        self.detour_legs.get_or_insert_with(|| Legs::new(self.network))
    }

    fn host_utilisation(&mut self) -> f64 {
        for &(link, weight) in self.host_uplinks.iter().chain(&self.host_downlinks) {
            self.link_loads.add(link, weight);
        }
        max_utilisation(self.network, &self.link_loads.take())
    }

    /// For each link that either way loads.
    fn extremes(&mut self, direct: &Demand, detoured: &Demand) -> Vec<Extremes> {
        let capacities = &self.network.capacities;
        let mut extremes = Vec::new();
        self.link_loads.add_demand(direct, 1.0);
        for &(link, weight) in &detoured.weights {
            let direct = self.link_loads.sum(link) / capacities[link];
            extremes.push(Extremes { direct, detoured: weight / capacities[link] });
        }
        self.link_loads.take_sums();
        // Of the links that no detour takes, only the fullest matters. Counting any other with them does no harm.
        extremes.push(Extremes { direct: max_utilisation(self.network, direct), detoured: 0.0 });
        extremes
    }
}

fn is_fuller_than_hosts(network: &Network, direct: &Demand, host_utilisation: f64) -> bool {
    max_utilisation(network, direct) * (1.0 - MIN_IMPROVEMENT) > host_utilisation
}

/// The least share of detours that makes the busiest link as idle as it can be.
fn best_share(links: &[Extremes], host_utilisation: f64) -> f64 {
    let mut best_share = 0.0;
    let mut best_utilisation = f64::INFINITY;
    for step in 0..=SHARE_STEPS {
        let share = f64::from(step) / f64::from(SHARE_STEPS);
        let mut utilisation = host_utilisation;
        for link in links {
            utilisation = utilisation.max((1.0 - share) * link.direct + share * link.detoured);
        }
        // The load is convex in the share, so the first step that does not help is the last.
        if utilisation > best_utilisation * (1.0 - MIN_IMPROVEMENT) {
            break;
        }
        best_share = share;
        best_utilisation = utilisation;
    }
    best_share
}

/// It is equal for the switches among which detours are drawn: those of one site that reach each other.
pub(crate) fn detour_area(network: &Network, switch: DeviceId) -> usize {
    network.site[switch] * network.device_count() + network.region[switch]
}

pub(super) fn switches_with_nodes(network: &Network) -> Vec<DeviceId> {
    let mut switches = Vec::new();
    for &node in &network.nodes {
        switches.extend(network.nics[node].iter().map(|nic| nic.peer));
    }
    switches.sort_unstable();
    switches.dedup();
    switches
}

/// The load over the capacity of the busiest link, when the demand's rate is 1.
fn max_utilisation(network: &Network, demand: &Demand) -> f64 {
    let utilisations = demand.weights.iter().map(|&(link, weight)| weight / network.capacities[link]);
    utilisations.fold(0.0, f64::max)
}
