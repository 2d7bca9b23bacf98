//! Chooses the roots of up*/down* routing, for each region of forwarding devices apart.
//!
//! The roots of a tree are its top tier, as OpenSM means them to be. OpenSM guesses that tier from each switch's
//! distances to the NICs. Here it is that of the fabric as built, so that a spine with a cut cable stays a root.
//!
//! Any other region has one root, and so has a tree in which the top tier would leave two NICs without a legal path.
//! One root always serves, since every device can climb to it and be reached from it. It is the most central of the
//! devices with NICs. In a tree that is a leaf: a spine would put the other spines below the leaves, and out of use.
//!
//! Left out: roots that the user names, and a search for the root that gives the most throughput.

use super::ranking::Ranking;
use super::shortest::ShortestPaths;
use crate::network::Network;
use crate::structure::{LEAF_TIER, NO_TIER};
use sim_base::ids::DeviceId;
use std::collections::BTreeMap;

/// Trunks to search for a region's most central device. Past this, only an evenly spaced sample is tried.
const MAX_WORK: usize = 20_000_000;

/// Forwarding devices that can all reach each other, by id.
#[derive(Default)]
struct Region {
    devices: Vec<DeviceId>,
    /// Those where traffic enters and leaves.
    with_nics: Vec<DeviceId>,
}

/// What speaks against a device as the only root, the weightier first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RootCost {
    is_above_leaves: bool,
    hops_to_all: usize,
}

/// `tiers` are by device, and `NO_TIER` outside a tree.
pub fn choose(network: &Network, tiers: &[usize]) -> Vec<DeviceId> {
    let regions = regions_with_nics(network);
    let top_tiers: Vec<Vec<DeviceId>> = regions.iter().map(|region| region.top_tier(tiers)).collect();
    let from_top_tiers = Ranking::new(network, top_tiers.concat());
    let mut legal_paths = ShortestPaths::up_then_down(network, &from_top_tiers);
    let mut all_paths = ShortestPaths::new(network);

    let mut roots = Vec::new();
    for (region, top_tier) in regions.iter().zip(top_tiers) {
        if !top_tier.is_empty() && region.is_joined_by(&mut legal_paths) {
            roots.extend(top_tier);
        } else {
            roots.extend(region.most_central(&mut all_paths, tiers));
        }
    }
    roots
}

fn regions_with_nics(network: &Network) -> Vec<Region> {
    let mut has_nic = vec![false; network.device_count()];
    for nic in network.nics_of_all_nodes() {
        has_nic[nic.peer] = true;
    }
    let mut regions: BTreeMap<usize, Region> = BTreeMap::new();
    for device in network.forwarding_devices() {
        let region = regions.entry(network.region[device]).or_default();
        region.devices.push(device);
        if has_nic[device] {
            region.with_nics.push(device);
        }
    }
    regions.into_values().filter(|region| !region.with_nics.is_empty()).collect()
}

fn is_above_leaves(tier: usize) -> bool {
    tier != NO_TIER && tier > LEAF_TIER
}

impl Region {
    /// It is empty unless the region has a tier above its leaves.
    fn top_tier(&self, tiers: &[usize]) -> Vec<DeviceId> {
        let upper_tiers = self.devices.iter().map(|&device| tiers[device]).filter(|&tier| is_above_leaves(tier));
        let Some(top) = upper_tiers.max() else { return Vec::new() };
        self.devices.iter().copied().filter(|&device| tiers[device] == top).collect()
    }

    /// Whether every NIC has a path to every other.
    fn is_joined_by(&self, paths: &mut ShortestPaths) -> bool {
        for &destination in &self.with_nics {
            paths.search(destination, self.with_nics.iter().copied());
            if !self.with_nics.iter().all(|&source| paths.has_reached(source)) {
                return false;
            }
        }
        true
    }

    /// Of equally good devices, the one with the lowest id.
    fn most_central(&self, paths: &mut ShortestPaths, tiers: &[usize]) -> Option<DeviceId> {
        let network = paths.network();
        let trunks: usize = self.devices.iter().map(|&device| network.trunks[device].len()).sum();
        let affordable_searches = (MAX_WORK / trunks.max(1)).max(1);
        let spacing = self.with_nics.len().div_ceil(affordable_searches);
        let candidates = self.with_nics.iter().copied().step_by(spacing);
        candidates.min_by_key(|&candidate| {
            paths.search(candidate, self.devices.iter().copied());
            let hops_to_all = self.devices.iter().map(|&device| paths.distance(device)).sum();
            RootCost { is_above_leaves: is_above_leaves(tiers[candidate]), hops_to_all }
        })
    }
}
