//! Brings a network up to date after a few cables have failed or been repaired, without reading the whole cluster.

use super::{Grid, Lists, Network, Trunk, TrunkId};
use crate::cluster::Cluster;
use sim_base::ids::{CableId, DeviceId};
use std::mem;

impl Network {
    /// Afterwards it is what `Network::new` makes of the cluster. Only `cables` and the devices at their ends may
    /// have changed, and only in their health.
    pub fn mend(&mut self, cluster: &Cluster, cables: &[CableId]) {
        let mut is_touched = vec![false; self.device_count()];
        for &cable in cables {
            let capacity = if cluster.carries(cable) { cluster.cable(cable).rate.bytes_per_second() } else { 0.0 };
            for link in cable.links() {
                self.capacities[link] = capacity;
            }
            for end in cluster.ends(cable) {
                is_touched[end] = true;
            }
        }
        self.nodes = super::build::live_nodes(cluster);

        let old_nics = mem::take(&mut self.nics);
        let old_trunks = mem::take(&mut self.trunks);
        let old_links = mem::take(&mut self.trunk_links);
        self.nics = Lists::as_large_as(&old_nics);
        self.trunks = Lists::as_large_as(&old_trunks);
        self.trunk_links = Lists::as_large_as(&old_links);
        for id in DeviceId::range(self.device_count()) {
            if is_touched[id] {
                self.add_device(cluster, id);
                continue;
            }
            self.nics.push(old_nics[id].iter().copied());
            let trunks = &old_trunks[id];
            let new_ids = self.trunk_links.count()..;
            self.trunks.push(trunks.iter().zip(new_ids).map(|(&trunk, id)| Trunk { id: TrunkId::new(id), ..trunk }));
            if let Some(first) = trunks.first() {
                self.trunk_links.copy_from(&old_links, first.id.index()..first.id.index() + trunks.len());
            }
        }
        self.region = self.find_regions();
        self.height = self.find_heights();
        self.grid = Grid::of(cluster, self);
        self.twins.take();
    }

    /// A device without trunks counts as a region of its own.
    pub fn region_count(&self) -> usize {
        self.region.iter().enumerate().filter(|&(device, &region)| device == region).count()
    }
}
