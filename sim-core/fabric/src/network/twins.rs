//! Folds switches that are twins: those whose trunks lead to the same devices, with the same capacities.
//!
//! The leaves of a pod are twins, and so are the top switches of a plane. Where one member of a class has a trunk to one
//! of another class, every member has such a trunk to every one, so a search need cross only one of them.

use super::{Lists, Network, TrunkId};
use sim_base::ids::DeviceId;
use sim_base::random::mix;
use sim_base::typed_id;
use std::collections::HashMap;

typed_id! {
    /// Some devices that are twins, or one that has no twin.
    ClassId
}

typed_id! {
    /// A bundle's place among all bundles.
    BundleId
}

/// All the trunks from the members of one class to those of another.
#[derive(Debug, Clone, Copy)]
pub struct Bundle {
    pub id: BundleId,
    pub to: ClassId,
    /// That of one of them.
    pub capacity: f64,
}

#[derive(Debug, Clone)]
pub struct Twins {
    /// By device. All that have no trunk are in one class.
    pub class_of: Vec<ClassId>,
    /// By class.
    pub members: Vec<Vec<DeviceId>>,
    /// By the class that they leave.
    bundles: Lists<Bundle>,
    /// By trunk: the one that runs the other way.
    pub reversed: Vec<TrunkId>,
}

impl Twins {
    pub fn of(network: &Network) -> Self {
        let mut twins = Self {
            class_of: Vec::new(),
            members: Vec::new(),
            bundles: Lists::default(),
            reversed: reversed_trunks(network),
        };
        let mut class_by_digest: HashMap<u64, usize> = HashMap::new();
        for device in DeviceId::range(network.device_count()) {
            let new_class = twins.members.len();
            let mut class = *class_by_digest.entry(digest(network, device)).or_insert(new_class);
            // Two wirings may have one digest. The later device then counts as having no twin.
            if class == new_class || !network.are_twins(device, twins.members[class][0]) {
                class = new_class;
                twins.members.push(Vec::new());
            }
            twins.members[class].push(device);
            twins.class_of.push(ClassId::new(class));
        }
        for class in ClassId::range(twins.members.len()) {
            twins.add_bundles(network, class);
        }
        twins
    }

    fn add_bundles(&mut self, network: &Network, class: ClassId) {
        let mut bundles = Vec::new();
        for trunk in &network.trunks[self.members[class][0]] {
            let to = self.class_of[trunk.to];
            if trunk.to == self.members[to][0] {
                let id = BundleId::new(self.bundles.total() + bundles.len());
                bundles.push(Bundle { id, to, capacity: trunk.capacity });
            }
        }
        self.bundles.push(bundles);
    }

    #[inline]
    pub fn bundles(&self, class: ClassId) -> &[Bundle] {
        &self.bundles[class.index()]
    }

    pub fn bundle_count(&self) -> usize {
        self.bundles.total()
    }

    #[inline]
    pub fn size(&self, class: ClassId) -> f64 {
        self.members[class].len() as f64
    }
}

/// Each device lists its trunks in the order of its neighbours, which is the order in which those come to it here.
fn reversed_trunks(network: &Network) -> Vec<TrunkId> {
    let mut reversed = Vec::with_capacity(network.trunks.total());
    let mut trunks_met = vec![0; network.device_count()];
    for device in DeviceId::range(network.device_count()) {
        for trunk in &network.trunks[device] {
            reversed.push(network.trunks[trunk.to][trunks_met[trunk.to]].id);
            trunks_met[trunk.to] += 1;
        }
    }
    reversed
}

fn digest(network: &Network, device: DeviceId) -> u64 {
    let mut digest = 0;
    for trunk in &network.trunks[device] {
        digest = mix(digest, trunk.to.index() as u64 ^ trunk.capacity.to_bits());
    }
    digest
}

impl Network {
    pub(crate) fn are_twins(&self, a: DeviceId, b: DeviceId) -> bool {
        let of_a = &self.trunks[a];
        let of_b = &self.trunks[b];
        of_a.len() == of_b.len() && of_a.iter().zip(of_b).all(|(a, b)| a.to == b.to && a.capacity == b.capacity)
    }
}
