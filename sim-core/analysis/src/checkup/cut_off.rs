//! The live nodes that a network no longer reaches. It needs only the cluster, so a picture can mark them at once.

use petgraph::unionfind::UnionFind;
use sim_base::ids::{CableId, DeviceId};
use sim_base::sort;
use sim_base::terms::cluster::{Health, Net, Role};
use sim_fabric::cluster::Cluster;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The compute nodes outside the largest island, or all of them if no two are joined.
pub fn compute_nodes(cluster: &Cluster) -> Vec<DeviceId> {
    let takes_part = |id: DeviceId| cluster.device(id).forwards || cluster.device(id).role == Role::Compute;
    let joins = |cable: CableId| cluster.carries(cable) && cluster.ends(cable).into_iter().all(takes_part);
    let nodes: Vec<DeviceId> = live_devices(cluster, Role::Compute).collect();
    outside_largest_piece(&nodes, &pieces(cluster, joins))
}

/// The nodes that failures and removals have parted from most of those that `network` was built to join them to.
///
/// Of the compute network it gives only the storage nodes, since `compute_nodes` has the others.
pub fn from_network(cluster: &Cluster, network: Net) -> Vec<DeviceId> {
    if network == Net::Compute && live_devices(cluster, Role::Storage).next().is_none() {
        return Vec::new();
    }
    let belongs = |cable: CableId| cluster.cable(cable).network == network;
    let is_live = |cable: CableId| cluster.cable(cable).health == Health::Live;
    if cluster.cable_ids().all(|cable| !belongs(cable) || is_live(cable)) {
        return Vec::new();
    }
    let built_pieces = pieces(cluster, belongs);
    let live_pieces = pieces(cluster, |cable| belongs(cable) && is_live(cable));
    let nodes = live_devices(cluster, Role::Compute).chain(live_devices(cluster, Role::Storage));

    let mut cut_off = Vec::new();
    for built_together in grouped_by_piece(nodes, &built_pieces) {
        cut_off.extend(outside_largest_piece(&built_together, &live_pieces));
    }
    if network == Net::Compute {
        cut_off.retain(|&node| cluster.device(node).role == Role::Storage);
    }
    cut_off.sort_unstable();
    cut_off
}

/// The nodes that are cut off on at least one network, in order.
pub fn on_any_network(cluster: &Cluster) -> Vec<DeviceId> {
    let mut nodes = compute_nodes(cluster);
    for &network in Net::ALL {
        nodes.extend(from_network(cluster, network));
    }
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

/// The network that storage is reached over: its own, or else the compute network, or else any that it is on.
pub fn storage_network(cluster: &Cluster) -> Option<Net> {
    let mut networks = Vec::new();
    for node in cluster.devices(Role::Storage) {
        for port in cluster.used_ports(node) {
            networks.push(cluster.cable(port.cable).network);
        }
    }
    for preferred in [Net::Storage, Net::Compute] {
        if networks.contains(&preferred) {
            return Some(preferred);
        }
    }
    networks.first().copied()
}

/// Which compute nodes and storage nodes have a route to each other.
pub struct StorageReach {
    /// The live compute nodes that reach no storage node, in order.
    pub nodes_without_storage: Vec<DeviceId>,
    /// Those that some compute node reaches.
    pub storage_nodes_reached: usize,
}

/// None if no storage node has a cable.
pub fn storage_reach(cluster: &Cluster) -> Option<StorageReach> {
    let network = storage_network(cluster)?;
    let is_live =
        |cable: CableId| cluster.cable(cable).network == network && cluster.cable(cable).health == Health::Live;
    let forwards = |id: DeviceId| {
        let device = cluster.device(id);
        if network == Net::Compute { device.forwards } else { device.role == Role::Switch }
    };
    let regions = pieces(cluster, |cable| is_live(cable) && cluster.ends(cable).into_iter().all(forwards));

    // A node enters the regions of the devices that it is cabled to. A storage node may be cabled straight to a node.
    let mut entries: Vec<(DeviceId, usize)> = cluster.device_ids().map(|id| (id, regions[id])).collect();
    for cable in cluster.cable_ids().filter(|&cable| is_live(cable)) {
        let [a, b] = cluster.ends(cable);
        for [node, peer] in [[a, b], [b, a]] {
            let is_direct = cluster.device(node).role == Role::Compute && cluster.device(peer).role == Role::Storage;
            if forwards(peer) || is_direct {
                entries.push((node, regions[peer]));
            }
        }
    }
    entries.retain(|&(id, _)| cluster.device(id).health == Health::Live);
    let reaching = |role: Role| {
        let mut holds_one = vec![false; cluster.device_count()];
        for &(id, region) in &entries {
            holds_one[region] |= cluster.device(id).role == role;
        }
        let mut reaches_one = vec![false; cluster.device_count()];
        for &(id, region) in &entries {
            reaches_one[id] |= holds_one[region];
        }
        reaches_one
    };
    let reaches_storage = reaching(Role::Storage);
    let reaches_compute = reaching(Role::Compute);
    Some(StorageReach {
        nodes_without_storage: live_devices(cluster, Role::Compute).filter(|&node| !reaches_storage[node]).collect(),
        storage_nodes_reached: live_devices(cluster, Role::Storage).filter(|&node| reaches_compute[node]).count(),
    })
}

fn live_devices(cluster: &Cluster, role: Role) -> impl Iterator<Item = DeviceId> {
    cluster.devices(role).filter(|&id| cluster.device(id).health == Health::Live)
}

/// For each device, a label that it shares with all that these cables join it to.
fn pieces(cluster: &Cluster, joins: impl Fn(CableId) -> bool) -> Vec<usize> {
    let mut joined = UnionFind::new(cluster.device_count());
    for cable in cluster.cable_ids().filter(|&cable| joins(cable)) {
        let [a, b] = cluster.ends(cable);
        joined.union(a.index(), b.index());
    }
    joined.into_labeling()
}

fn grouped_by_piece(nodes: impl Iterator<Item = DeviceId>, pieces: &[usize]) -> Vec<Vec<DeviceId>> {
    let mut groups: BTreeMap<usize, Vec<DeviceId>> = BTreeMap::new();
    for node in nodes {
        groups.entry(pieces[node]).or_default().push(node);
    }
    groups.into_values().collect()
}

fn outside_largest_piece(nodes: &[DeviceId], pieces: &[usize]) -> Vec<DeviceId> {
    let mut groups = grouped_by_piece(nodes.iter().copied(), pieces);
    if groups.len() <= 1 {
        return Vec::new();
    }
    sort::by_key(&mut groups, |group| (Reverse(group.len()), group[0]));
    if groups[0].len() == 1 {
        return groups.concat();
    }
    groups[1..].concat()
}
