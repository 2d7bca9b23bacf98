//! One network seen as a tree: its tiers, and which of their devices belong together.

use petgraph::unionfind::UnionFind;
use sim_base::ids::DeviceId;
use sim_base::sort;
use sim_base::terms::cluster::Net;
use sim_fabric::structure::{Frame, NO_TIER, tiers_of};
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

const NODE_TIER: usize = 0;
pub const LEAF_TIER: usize = 1;
pub const SPINE_TIER: usize = 2;

/// Nodes that share leaves, and those leaves.
pub struct Unit {
    pub nodes: Vec<DeviceId>,
    pub leaves: Vec<DeviceId>,
}

/// Units that share spines, in a tree that has a tier above those.
pub struct Pod {
    /// Their places among all units.
    pub units: Range<usize>,
    pub spine_blocks: Vec<Vec<DeviceId>>,
}

pub struct Tree<'a> {
    frame: &'a Frame<'a>,
    network: Net,
    /// By device.
    pub tier_of: Vec<usize>,
    pub top_tier: usize,
}

impl<'a> Tree<'a> {
    pub fn new(frame: &'a Frame, network: Net) -> Self {
        let tier_of = tiers_of(frame, network);
        let top_tier = *tier_of.iter().filter(|&&tier| tier != NO_TIER).max().unwrap_or(&NODE_TIER);
        Self { frame, network, tier_of, top_tier }
    }

    pub fn members(&self, tier: usize) -> impl Iterator<Item = DeviceId> {
        self.frame.devices.iter().copied().filter(move |&id| self.tier_of[id] == tier)
    }

    /// A switch's neighbours in the tier just below its own.
    pub fn below(&self, switch: DeviceId) -> impl Iterator<Item = DeviceId> {
        self.peers_in_tier(switch, self.tier_of[switch] - 1)
    }

    fn peers_in_tier(&self, id: DeviceId, tier: usize) -> impl Iterator<Item = DeviceId> {
        self.frame.peers(id, self.network).filter(move |&peer| self.tier_of[peer] == tier)
    }

    /// The switches of a tier, in blocks that serve the same switches below.
    pub fn blocks(&self, tier: usize) -> Vec<Vec<DeviceId>> {
        let component = self.components(tier..=tier);
        let mut switches: Vec<DeviceId> = self.members(tier).collect();
        sort::by_key(&mut switches, |&id| component[id]);
        switches.chunk_by(|&a, &b| component[a] == component[b]).map(<[DeviceId]>::to_vec).collect()
    }

    /// The units from left to right, with those of a pod side by side.
    pub fn units(&self) -> Vec<Unit> {
        let mut devices: Vec<DeviceId> = self.members(NODE_TIER).chain(self.members(LEAF_TIER)).collect();
        let mut unit_of = self.components(LEAF_TIER..=LEAF_TIER);
        // Nodes with no leaf stay together, and so do leaves with no node. Both go last.
        let bare_nodes = self.gather_bare(NODE_TIER, LEAF_TIER, &mut unit_of);
        let bare_leaves = self.gather_bare(LEAF_TIER, NODE_TIER, &mut unit_of);
        // The pods that each tier makes, from the largest to the smallest.
        let pods_by_tier: Vec<Vec<DeviceId>> =
            (SPINE_TIER..=self.top_tier).rev().map(|tier| self.components(LEAF_TIER..=tier)).collect();

        let place_of = |id: DeviceId| {
            let unit = unit_of[id];
            let is_bare = Some(unit) == bare_nodes || Some(unit) == bare_leaves;
            Place { is_bare, pods: pods_of(unit, &pods_by_tier), unit, device: id }
        };
        sort::by_key(&mut devices, |&id| place_of(id));

        let mut units = Vec::new();
        for members in devices.chunk_by(|&a, &b| unit_of[a] == unit_of[b]) {
            let (nodes, leaves) = members.iter().partition(|&&id| self.tier_of[id] == NODE_TIER);
            units.push(Unit { nodes, leaves });
        }
        units
    }

    /// From left to right. There are none unless there are several, and every spine is in one.
    pub fn pods(&self, units: &[Unit]) -> Vec<Pod> {
        if self.top_tier <= SPINE_TIER {
            return Vec::new();
        }
        let pod_of = self.components(LEAF_TIER..=SPINE_TIER);
        let mut blocks_by_pod: BTreeMap<DeviceId, Vec<Vec<DeviceId>>> = BTreeMap::new();
        for block in self.blocks(SPINE_TIER) {
            blocks_by_pod.entry(pod_of[block[0]]).or_default().push(block);
        }
        let label_of = |unit: &Unit| unit.leaves.first().map(|&leaf| pod_of[leaf]);
        let mut pods = Vec::new();
        let mut start = 0;
        for run in units.chunk_by(|a, b| label_of(a) == label_of(b)) {
            if let Some(spine_blocks) = label_of(&run[0]).and_then(|label| blocks_by_pod.remove(&label)) {
                pods.push(Pod { units: start..start + run.len(), spine_blocks });
            }
            start += run.len();
        }
        if pods.len() > 1 && blocks_by_pod.is_empty() { pods } else { Vec::new() }
    }

    /// Makes one unit of the devices of `tier` that have no neighbour in `other_tier`, and returns its label.
    fn gather_bare(&self, tier: usize, other_tier: usize, unit_of: &mut [DeviceId]) -> Option<DeviceId> {
        let mut first_bare = None;
        for id in self.members(tier) {
            if self.peers_in_tier(id, other_tier).next().is_none() {
                unit_of[id] = *first_bare.get_or_insert(id);
            }
        }
        first_bare
    }

    /// Labels each device with the first device that it is joined to by the cables down from these tiers.
    pub fn components(&self, tiers: RangeInclusive<usize>) -> Vec<DeviceId> {
        let cluster = self.frame.cluster;
        let mut joined = UnionFind::new(cluster.device_count());
        for tier in tiers {
            for upper in self.members(tier) {
                for lower in self.below(upper) {
                    joined.union(upper.index(), lower.index());
                }
            }
        }
        let mut first_by_root = vec![None; cluster.device_count()];
        let mut labels = Vec::with_capacity(cluster.device_count());
        for id in cluster.device_ids() {
            let root = joined.find(id.index());
            labels.push(*first_by_root[root].get_or_insert(id));
        }
        labels
    }
}

/// Where a node or a leaf comes from left to right. The fields are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    is_bare: bool,
    pods: Vec<DeviceId>,
    unit: DeviceId,
    device: DeviceId,
}

fn pods_of(unit: DeviceId, pods_by_tier: &[Vec<DeviceId>]) -> Vec<DeviceId> {
    pods_by_tier.iter().map(|pod_of| pod_of[unit]).collect()
}
