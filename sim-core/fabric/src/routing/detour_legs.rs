//! The loads of detours: of the legs from each switch to all waypoints in its reach, and of those back.

use super::detour::{detour_area, switches_with_nodes};
use super::shortest::{Flood, NextHops};
use crate::network::{Grid, Network, TrunkId};
use sim_base::ids::DeviceId;
use sim_base::sort;
use std::collections::{BTreeMap, VecDeque};

/// The legs of fewer switches than this are found again about as quickly as they are read.
const MIN_SWITCHES_REMEMBERED: usize = 8;
/// A stage of a pipeline talks to itself and to its two neighbours.
const MAX_SETS_REMEMBERED: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct SwitchTraffic {
    pub sent: f64,
    pub received: f64,
}

/// The legs of some switches, if each sends 1.
struct KnownLegs {
    switches: Vec<DeviceId>,
    /// By trunk.
    loads: Vec<f64>,
}

pub struct Legs<'a> {
    network: &'a Network,
    waypoints: Vec<DeviceId>,
    /// From the waypoints of the area last met, with that area.
    flood: Option<(usize, Flood<'a>)>,
    /// The latest last. One collective after another runs among the same switches, with the same traffic at each.
    known: VecDeque<KnownLegs>,
}

impl<'a> Legs<'a> {
    pub fn new(network: &'a Network) -> Self {
        Self { network, waypoints: switches_with_nodes(network), flood: None, known: VecDeque::new() }
    }

    /// The network's grid, if that, the waypoints and this traffic look the same from every device.
    pub fn symmetric_grid(&self, traffic: &BTreeMap<DeviceId, SwitchTraffic>) -> Option<&'a Grid> {
        let grid = self.network.grid.as_ref()?;
        let first = traffic.values().next()?;
        let is_even = traffic.len() == grid.device_count() && traffic.values().all(|own| own == first);
        let is_all_of_grid = self.waypoints.iter().copied().eq(DeviceId::range(grid.device_count()));
        (grid.is_symmetric() && is_even && is_all_of_grid).then_some(grid)
    }

    /// By trunk: the traffic of the switches from which it leads away.
    pub fn loads(&mut self, traffic: &BTreeMap<DeviceId, SwitchTraffic>) -> Vec<SwitchTraffic> {
        let network = self.network;
        let mut by_trunk = vec![SwitchTraffic::default(); network.trunks.total()];
        if let Some(grid) = self.symmetric_grid(traffic) {
            // Each leg is then an all-to-all.
            for trunk in TrunkId::range(by_trunk.len()) {
                let share = grid.all_to_all_load(network.dimension(trunk)) / grid.device_count() as f64;
                by_trunk[trunk].add(traffic[&self.waypoints[0]], share);
            }
            return by_trunk;
        }

        let mut switches: Vec<DeviceId> = traffic.keys().copied().collect();
        sort::by_key(&mut switches, |&switch| detour_area(network, switch));
        for alike in switches.chunk_by(|a, b| traffic[a] == traffic[b]) {
            let of_each = traffic[&alike[0]];
            if alike.len() < MIN_SWITCHES_REMEMBERED {
                self.spread(alike, |trunk, share| by_trunk[trunk].add(of_each, share));
                continue;
            }
            for (sum, &share) in by_trunk.iter_mut().zip(self.known_loads(alike)) {
                sum.add(of_each, share);
            }
        }
        by_trunk
    }

    fn known_loads(&mut self, switches: &[DeviceId]) -> &[f64] {
        if let Some(place) = self.known.iter().position(|known| known.switches == switches) {
            return &self.known[place].loads;
        }
        let mut loads = vec![0.0; self.network.trunks.total()];
        self.spread(switches, |trunk, share| loads[trunk] += share);
        if self.known.len() == MAX_SETS_REMEMBERED {
            self.known.pop_front();
        }
        self.known.push_back(KnownLegs { switches: switches.to_vec(), loads });
        &self.known[self.known.len() - 1].loads
    }

    /// Tells `load` the share of each switch's traffic that a trunk carries away from it.
    fn spread(&mut self, switches: &[DeviceId], mut load: impl FnMut(TrunkId, f64)) {
        for &switch in switches {
            let area = detour_area(self.network, switch);
            self.flood.take_if(|(last_area, _)| *last_area != area);
            let (_, flood) = self.flood.get_or_insert_with(|| (area, flood_from(self.network, &self.waypoints, area)));
            flood.spread(switch, &mut load);
        }
    }
}

/// From all the waypoints of an area, each with an equal share.
fn flood_from<'a>(network: &'a Network, waypoints: &[DeviceId], area: usize) -> Flood<'a> {
    let in_reach = waypoints.iter().copied().filter(|&waypoint| detour_area(network, waypoint) == area);
    let share_per_waypoint = 1.0 / in_reach.clone().count() as f64;
    let mut shares = vec![0.0; network.device_count()];
    for waypoint in in_reach {
        shares[waypoint] = share_per_waypoint;
    }
    Flood::new(network, shares, NextHops::All)
}

impl SwitchTraffic {
    fn add(&mut self, other: Self, share: f64) {
        self.sent += share * other.sent;
        self.received += share * other.received;
    }
}
