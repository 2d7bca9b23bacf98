//! The nested groups that nodes form, from an island down to an NVLink domain, like Slurm's `topology.conf`.
//!
//! They are read from the graph, so imported and drawn clusters have them too.

use crate::model::Model;
use petgraph::unionfind::UnionFind;
use sim_base::ids::DeviceId;
use sim_base::sort;
use sim_fabric::cluster::{Cluster, Shape};
use sim_scenario::schema::workload::Level;
use std::ops::Range;

/// Tiers of switches above these make no more levels.
const MAX_SWITCH_TIERS: u32 = 4;
/// The height of a device that no node reaches.
const NO_HEIGHT: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub struct Group {
    /// Its place among the groups of all levels, from the top down.
    pub number: usize,
    pub nodes: Vec<DeviceId>,
    /// Its parts among the groups of the next level down.
    pub children: Range<usize>,
}

/// The level at depth 0 is one group of all nodes. Each group lies within one of the level above.
#[derive(Debug, Clone, Default)]
pub struct Levels(Vec<Vec<Group>>);

/// A label for each device. Nodes with the same label can all reach each other: they share a region of the
/// fabric, or are all cabled to each other, or have no cable and share an NVLink domain.
pub fn island_labels(model: &Model) -> Vec<usize> {
    let network = &model.network;
    // Each of the three kinds of island has its own range of labels, and regions have the first.
    let device_count = network.device_count();
    let first_domain_label = device_count;
    let first_clique_label = 2 * device_count;

    let mut nics_in_region = vec![0usize; device_count];
    for &node in &network.nodes {
        for region in regions_of_nics(model, node) {
            nics_in_region[region] += 1;
        }
    }
    let mut labels: Vec<usize> = Vec::new();
    let mut island_sizes = vec![0; 3 * device_count];
    for device in DeviceId::range(device_count) {
        let largest_region = regions_of_nics(model, device).max_by_key(|&region| (nics_in_region[region], region));
        let label = if let Some(region) = largest_region {
            region
        } else if network.nics[device].is_empty() {
            first_domain_label + model.cluster.device(device).domain.index()
        } else {
            let peer_labels = labels_of_earlier_peers(model, device, &labels);
            let peers_in = |label: usize| peer_labels.iter().filter(|&&other| other == label).count();
            let can_join = |&label: &usize| label >= first_clique_label && peers_in(label) == island_sizes[label];
            peer_labels.iter().copied().find(can_join).unwrap_or(first_clique_label + device.index())
        };
        island_sizes[label] += 1;
        labels.push(label);
    }
    labels
}

/// The region of the fabric that each of a node's NICs leads into.
fn regions_of_nics(model: &Model, node: DeviceId) -> impl Iterator<Item = usize> {
    let network = &model.network;
    let into_fabric = network.nics[node].iter().filter(|nic| network.forwards[nic.peer]);
    into_fabric.map(|nic| network.region[nic.peer])
}

fn labels_of_earlier_peers(model: &Model, device: DeviceId, labels: &[usize]) -> Vec<usize> {
    let mut peers: Vec<DeviceId> = model.network.neighbours(device).filter(|&peer| peer < device).collect();
    peers.sort_unstable();
    peers.dedup();
    peers.into_iter().map(|peer| labels[peer]).collect()
}

/// For each level below the island, from the top down, a label for each device that tells its group.
pub fn group_labels(model: &Model) -> Vec<Vec<usize>> {
    let cluster = &model.cluster;
    let network = &model.network;
    let devices = || DeviceId::range(network.device_count());
    let nvlink_domains: Vec<usize> = devices().map(|id| cluster.device(id).domain.index()).collect();
    let mut levels = vec![nvlink_domains];

    // Each tier of switches joins the groups below it.
    let mut joined = UnionFind::new(network.device_count());
    let top = network.height.iter().copied().filter(|&height| height != NO_HEIGHT).max().unwrap_or(0);
    for height in 0..top.min(MAX_SWITCH_TIERS) {
        for lower in devices().filter(|&id| network.height[id] == height) {
            for upper in network.neighbours(lower).filter(|&id| network.height[id] == height + 1) {
                joined.union(lower.index(), upper.index());
            }
        }
        levels.push(devices().map(|id| joined.find(id.index())).collect());
    }
    if cluster.shape == Shape::Groups {
        let group_of = |id: DeviceId| match network.nics[id].first() {
            Some(nic) => cluster.device(nic.peer).group,
            None => 0,
        };
        levels.push(devices().map(group_of).collect());
    }
    if cluster.site_count() > 1 {
        levels.push(devices().map(|id| cluster.device(id).site).collect());
    }
    levels.reverse();
    levels
}

/// Those of each site that has any, in their order.
pub fn by_site(cluster: &Cluster, nodes: &[DeviceId]) -> Vec<Vec<DeviceId>> {
    let mut sites = vec![Vec::new(); cluster.site_count()];
    for &node in nodes {
        sites[cluster.device(node).site].push(node);
    }
    sites.retain(|nodes| !nodes.is_empty());
    sites
}

/// The groups of nodes with equal labels, in the order of their first nodes.
fn split_by_label(nodes: &[DeviceId], labels: &[usize]) -> Vec<Group> {
    let mut nodes = nodes.to_vec();
    sort::by_key(&mut nodes, |&node| labels[node]);
    let mut groups = Vec::new();
    for members in nodes.chunk_by(|&a, &b| labels[a] == labels[b]) {
        groups.push(Group { number: 0, nodes: members.to_vec(), children: 0..0 });
    }
    sort::by_key(&mut groups, |group| group.nodes[0]);
    groups
}

impl Levels {
    pub fn new(nodes: Vec<DeviceId>, group_labels: &[Vec<usize>]) -> Self {
        let mut levels = vec![vec![Group { number: 0, nodes, children: 0..0 }]];
        for (depth, labels) in group_labels.iter().enumerate() {
            let mut below = Vec::new();
            for parent in &mut levels[depth] {
                let children = split_by_label(&parent.nodes, labels);
                parent.children = below.len()..below.len() + children.len();
                below.extend(children);
            }
            levels.push(below);
        }
        for (number, group) in levels.iter_mut().flatten().enumerate() {
            group.number = number;
        }
        Self(levels)
    }

    /// How many nodes of each group are marked, by its number. `is_marked` is by device.
    pub fn count_marked(&self, is_marked: &[bool]) -> Vec<usize> {
        let mut counts = vec![0; self.0.iter().map(Vec::len).sum()];
        for (depth, groups) in self.0.iter().enumerate().rev() {
            for group in groups {
                counts[group.number] = match self.0.get(depth + 1) {
                    Some(below) => below[group.children.clone()].iter().map(|child| counts[child.number]).sum(),
                    None => group.nodes.iter().filter(|&&node| is_marked[node]).count(),
                };
            }
        }
        counts
    }

    /// How many levels there are. A flat pool has none.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn nodes(&self) -> &[DeviceId] {
        match self.0.first() {
            Some(top) => &top[0].nodes,
            None => &[],
        }
    }

    pub fn at_depth(&self, depth: usize) -> &[Group] {
        &self.0[depth]
    }

    /// The top level stands in for one that the fabric lacks.
    pub fn at(&self, level: Level) -> &[Group] {
        let from_bottom = match level {
            Level::Domain => 1,
            Level::Leaf => 2,
            Level::Pod => 3,
        };
        self.at_depth(self.count().saturating_sub(from_bottom))
    }

    /// Blocks are NVLink domains where those span nodes, and otherwise leaves.
    pub fn block_level(&self) -> Level {
        if self.at(Level::Domain).len() < self.nodes().len() { Level::Domain } else { Level::Leaf }
    }
}
