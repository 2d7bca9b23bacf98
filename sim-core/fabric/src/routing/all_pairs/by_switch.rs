//! A sprayed all-to-all among nodes that each hang on one switch, or are their own routers.
//!
//! One switch then sends another the product of their ranks, so not even pairs of classes are listed. On a symmetric
//! grid with equal members on every device, the loads are known without any search.

use super::{MIN_WORK_FOR_PROGRESS, Member, PROGRESS_REPORTS};
use crate::flow::Demand;
use crate::network::{Grid, Network, TrunkId};
use crate::routing::detour::detour_area;
use crate::routing::effort::check_steps;
use crate::routing::error::Result;
use crate::routing::router::Router;
use crate::routing::shortest::{Flood, NextHops};
use sim_base::ids::DeviceId;
use sim_base::terms::traffic::Detours;

/// The members' ranks, by where they enter the fabric.
pub struct RanksBySwitch {
    /// By device.
    ranks: Vec<f64>,
    /// The devices that have any, in order.
    pub switches: Vec<DeviceId>,
    total: f64,
}

impl RanksBySwitch {
    /// None unless each member is a domain of its own with equal NICs on one switch, and all those reach each other.
    pub fn of(network: &Network, members: &[Member]) -> Option<Self> {
        let area = detour_area(network, only_switch(network, members.first()?.node)?);
        let mut ranks = vec![0.0; network.device_count()];
        let mut is_domain_taken = vec![false; network.device_count()];
        for member in members {
            let switch = only_switch(network, member.node)?;
            if detour_area(network, switch) != area || is_domain_taken[member.domain] {
                return None;
            }
            is_domain_taken[member.domain] = true;
            ranks[switch] += member.ranks as f64;
        }
        let switches = DeviceId::range(ranks.len()).filter(|&device| ranks[device] > 0.0).collect();
        Some(Self { total: ranks.iter().sum(), ranks, switches })
    }

    /// The network's grid, if that and the ranks look the same from every device.
    pub fn symmetric_grid<'a>(&self, network: &'a Network) -> Option<&'a Grid> {
        let grid = network.grid.as_ref()?;
        let on_grid = &self.ranks[..grid.device_count()];
        let is_even = on_grid.iter().all(|&ranks| ranks > 0.0 && ranks == on_grid[0]);
        (grid.is_symmetric() && is_even).then_some(grid)
    }

    /// What so many ranks send to all others, which is also what they receive.
    fn exchanged_by(&self, ranks: f64) -> f64 {
        ranks * (self.total - ranks)
    }
}

/// The forwarding device that all NICs of a node lead to, if they have the same rate.
fn only_switch(network: &Network, node: DeviceId) -> Option<DeviceId> {
    let nics = &network.nics[node];
    let first = nics.first()?;
    let are_alike = nics.iter().all(|nic| nic.peer == first.peer && nic.capacity == first.capacity);
    (are_alike && network.forwards[first.peer]).then_some(first.peer)
}

impl Router<'_> {
    pub(super) fn spray_between_switches(
        &mut self,
        members: &[Member],
        ranks: &RanksBySwitch,
        next_hops: NextHops,
    ) -> Result<Demand> {
        let network = self.network;
        if let Some(grid) = ranks.symmetric_grid(network) {
            let per_pair = ranks.ranks[0] * ranks.ranks[0];
            for trunk in TrunkId::range(network.trunks.total()) {
                self.trunk_loads.add(trunk, per_pair * grid.all_to_all_load(network.dimension(trunk)));
            }
        } else if self.sprays_over_twins(self.forwarding) && self.are_folded_searches_few() {
            self.spread_over_twins(ranks);
        } else {
            let work = ranks.switches.len() as u64 * network.trunks.total() as u64;
            check_steps(work)?;
            if self.detours != Detours::Always {
                self.flood_each_switch(ranks, next_hops, work);
            }
        }

        if self.detours != Detours::Never && ranks.switches.len() > 1 {
            for &switch in &ranks.switches {
                self.detour_traffic.add_exchange(switch, ranks.exchanged_by(ranks.ranks[switch]));
            }
        }
        for member in members {
            let nics = &network.nics[member.node];
            let per_nic = ranks.exchanged_by(member.ranks as f64) / nics.len() as f64;
            for link in nics.iter().filter_map(|nic| nic.link) {
                self.host_uplinks.push((link, per_nic));
                self.host_downlinks.push((link.reversed(), per_nic));
            }
        }
        Ok(self.take_demand())
    }

    fn spread_over_twins(&mut self, ranks: &RanksBySwitch) {
        let Some(twin_paths) = &mut self.twin_paths else { return };
        for &receiving in &ranks.switches {
            let receivers = ranks.ranks[receiving];
            let sources = ranks.switches.iter().map(|&sending| (sending, ranks.ranks[sending] * receivers));
            twin_paths.spread(sources, receiving, |trunk, weight| self.trunk_loads.add(trunk, weight));
        }
    }

    fn flood_each_switch(&mut self, ranks: &RanksBySwitch, next_hops: NextHops, work: u64) {
        let network = self.network;
        let mut flood = Flood::new(network, ranks.ranks.clone(), next_hops);
        let mut against_trunk = vec![0.0; network.trunks.total()];
        let switch_count = ranks.switches.len();
        for (done, &switch) in ranks.switches.iter().enumerate() {
            if work > MIN_WORK_FOR_PROGRESS && done % switch_count.div_ceil(PROGRESS_REPORTS) == 0 {
                (self.config.progress)(done as f64 / switch_count as f64);
            }
            let receivers = ranks.ranks[switch];
            flood.spread(switch, |outward, weight| against_trunk[outward] += weight * receivers);
        }
        for device in network.forwarding_devices() {
            for trunk in &network.trunks[device] {
                self.trunk_loads.add(trunk.id, against_trunk[network.reversed(device, trunk)]);
            }
        }
    }
}
