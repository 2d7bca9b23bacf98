//! Numbers the resources of a cluster, and gives each its capacity.

use super::{CableFigures, Inside, Resources};
use crate::cluster::Cluster;
use crate::cluster::interior::{Interior, Recipe};
use crate::network::Network;
use sim_base::error::Result;
use sim_base::ids::{CableId, DeviceId, LinkId};
use sim_base::limits;
use sim_base::terms::cluster::{Health, ResourceKind, Role};
use sim_base::units::{Bandwidth, Seconds};
use sim_scenario::catalog::NodeCondition;

/// The places of the interior without links, which all switches share, and of the condition of all sound nodes.
const SWITCH_INTERIOR: usize = 0;
const SOUND_CONDITION: usize = 0;
/// A node is held against this many of the latest kinds, so that a cluster whose nodes all differ is still quick.
const KINDS_REMEMBERED: usize = 64;

impl Resources {
    /// Refuses a cluster with more GPUs than can each be given links and loads.
    pub fn check_size(cluster: &Cluster) -> Result<()> {
        let gpu_count: u64 = cluster.devices(Role::Compute).map(|node| cluster.gpus(node) as u64).sum();
        limits::GPUS_IN_ALL.check(gpu_count)
    }

    /// `network` is that of `cluster`, and `disk_rate` is what the disks of one storage node deliver.
    pub fn new(cluster: &Cluster, network: &Network, disk_rate: Bandwidth) -> Self {
        let mut resources = Self {
            capacities: network.capacities.clone(),
            kinds: vec![ResourceKind::Cable; network.capacities.len()],
            cables: cluster.cable_ids().map(|cable| cable_figures(cluster, cable)).collect(),
            interiors: vec![Interior::default()],
            conditions: vec![NodeCondition::SOUND],
            insides: Vec::with_capacity(cluster.device_count()),
            storage_nodes: cluster.device_ids().filter(|&id| cluster.device(id).role == Role::Storage).collect(),
            first_disk: LinkId::default(),
            disk_rate: disk_rate.bytes_per_second(),
        };
        resources.add_insides(cluster);
        resources.add_disks(cluster);
        resources
    }

    /// After cables or switches have failed or been repaired, which changes nothing inside a node.
    pub fn take_cables_from(&mut self, network: &Network) {
        self.capacities[..network.capacities.len()].copy_from_slice(&network.capacities);
    }

    fn add_insides(&mut self, cluster: &Cluster) {
        let mut known_kinds: Vec<(Recipe, usize)> = Vec::new();
        for id in cluster.device_ids() {
            if cluster.device(id).role == Role::Switch {
                self.add_inside(cluster, id, SWITCH_INTERIOR);
                continue;
            }
            let recipe = Recipe::of(cluster, id);
            let alike = known_kinds.iter().rev().take(KINDS_REMEMBERED).find(|(known, _)| *known == recipe);
            let interior = alike.map_or(self.interiors.len(), |&(_, interior)| interior);
            if alike.is_none() {
                self.interiors.push(recipe.clone().build(cluster));
                known_kinds.push((recipe, interior));
            }
            self.add_inside(cluster, id, interior);
        }
    }

    fn add_inside(&mut self, cluster: &Cluster, id: DeviceId, interior: usize) {
        let condition = cluster.condition(id);
        let first_link = LinkId::new(self.capacities.len());
        let mut inside = Inside { first_link, interior, condition: SOUND_CONDITION };
        if !condition.is_sound() {
            inside.condition = self.conditions.len();
            self.conditions.push(condition.clone());
        }
        self.insides.push(inside);

        let is_live = cluster.device(id).health == Health::Live;
        let graph = &self.interiors[interior].graph;
        for link in graph.links() {
            let share = if is_live { graph.working_share(link, condition) } else { 0.0 };
            self.capacities.push(share * link.rate.bytes_per_second());
            self.kinds.push(link.kind);
        }
    }

    fn add_disks(&mut self, cluster: &Cluster) {
        self.first_disk = LinkId::new(self.capacities.len());
        for &node in &self.storage_nodes {
            let is_live = cluster.device(node).health == Health::Live;
            self.capacities.push(if is_live { self.disk_rate } else { 0.0 });
            self.kinds.push(ResourceKind::Disk);
        }
    }
}

fn cable_figures(cluster: &Cluster, id: CableId) -> CableFigures {
    // The time on a cable is part of the technology's latency for each switch.
    CableFigures { built_capacity: cluster.cable(id).built_rate.bytes_per_second(), delay: Seconds::ZERO }
}
