//! The distances and the spread of `ShortestPaths`, found on a network whose twins are folded.
//!
//! Traffic that passes through a class is divided equally among its members, so only its first and its last hop tell
//! one twin from another. All destinations of one class share a search, which goes on only as far as is asked for.

use crate::flow::SparseSums;
use crate::network::{BundleId, ClassId, Network, TrunkId, Twins};
use sim_base::ids::DeviceId;

const UNREACHED: u32 = u32::MAX;
/// Twins have no trunk between them, and have all their neighbours in common.
const HOPS_BETWEEN_TWINS: u32 = 2;

pub struct TwinPaths<'a> {
    network: &'a Network,
    twins: &'a Twins,
    /// By class: the hops to the destination, which alone stands for its own class.
    distance: Vec<u32>,
    /// The classes that the search has reached, nearest first. The first is the destination's.
    reached: Vec<ClassId>,
    /// So many of those have been searched from, and have their `onward_capacity`.
    settled: usize,
    /// By class: what one member can carry towards the destination.
    onward_capacity: Vec<f64>,
    /// What each source has sent to the destination's class, of which the first hop is not yet loaded.
    sent_by_source: SparseSums<DeviceId>,
    /// Those that had to be worked out when a distance to another class was asked for.
    first_hops_set_aside: Vec<(TrunkId, f64)>,
    /// Empty between calls: what each class sends to the destination.
    sent_by_class: SparseSums<ClassId>,
    /// By class, and all 0 between calls: the traffic that others send through each member.
    inflow: Vec<f64>,
    /// By distance, and all empty between calls: the classes that have an inflow.
    layers: Vec<Vec<ClassId>>,
    /// What each trunk of a bundle carries between two hops, until `finish`.
    bundle_loads: Vec<f64>,
    /// The classes that those bundles leave.
    loaded_classes: SparseSums<ClassId>,
}

impl<'a> TwinPaths<'a> {
    pub fn new(network: &'a Network, twins: &'a Twins) -> Self {
        let class_count = twins.members.len();
        Self {
            network,
            twins,
            distance: vec![UNREACHED; class_count],
            reached: Vec::new(),
            settled: 0,
            onward_capacity: vec![0.0; class_count],
            sent_by_source: SparseSums::<DeviceId>::new(network.device_count()),
            first_hops_set_aside: Vec::new(),
            sent_by_class: SparseSums::<ClassId>::new(class_count),
            inflow: vec![0.0; class_count],
            layers: Vec::new(),
            bundle_loads: vec![0.0; twins.bundle_count()],
            loaded_classes: SparseSums::<ClassId>::new(class_count),
        }
    }

    /// The most steps that one search takes.
    pub(super) fn bundle_count(&self) -> usize {
        self.twins.bundle_count()
    }

    /// The hops between two forwarding devices that can reach each other.
    pub fn distance(&mut self, source: DeviceId, destination: DeviceId) -> u32 {
        if !self.is_aimed_at(destination) {
            let mut set_aside = std::mem::take(&mut self.first_hops_set_aside);
            self.load_first_hops(&mut |trunk, weight| set_aside.push((trunk, weight)));
            self.first_hops_set_aside = set_aside;
        }
        self.search(source, destination)
    }

    fn is_aimed_at(&self, destination: DeviceId) -> bool {
        self.reached.first() == Some(&self.twins.class_of[destination])
    }

    /// Gives the distance. The first hops towards another class must have been loaded.
    fn search(&mut self, source: DeviceId, destination: DeviceId) -> u32 {
        if source == destination {
            return 0;
        }
        self.aim_at(self.twins.class_of[destination]);
        let class = self.twins.class_of[source];
        while let Some(&next) = self.reached.get(self.settled)
            && self.distance[next] < self.distance_of_others(class)
        {
            self.settle(next);
        }
        self.distance_of_others(class)
    }

    /// That of any member of a class but the destination itself.
    fn distance_of_others(&self, class: ClassId) -> u32 {
        if self.distance[class] == 0 { HOPS_BETWEEN_TWINS } else { self.distance[class] }
    }

    fn aim_at(&mut self, destination: ClassId) {
        if self.reached.first() == Some(&destination) {
            return;
        }
        for class in self.reached.drain(..) {
            self.distance[class] = UNREACHED;
        }
        self.distance[destination] = 0;
        self.reached.push(destination);
        self.settled = 0;
    }

    /// All nearer classes must have been settled.
    fn settle(&mut self, class: ClassId) {
        let distance = self.distance[class];
        for bundle in self.twins.bundles(class) {
            if self.distance[bundle.to] == UNREACHED {
                self.distance[bundle.to] = distance + 1;
                self.reached.push(bundle.to);
            }
        }
        self.onward_capacity[class] = if distance == 0 { f64::INFINITY } else { self.capacity_from(class, distance) };
        self.settled += 1;
    }

    /// What a member of the class can carry over all its trunks that lead one hop nearer.
    fn capacity_from(&self, class: ClassId, distance: u32) -> f64 {
        let mut capacity = 0.0;
        for bundle in self.twins.bundles(class) {
            if self.distance[bundle.to] == distance - 1 {
                let trunks = if distance == 1 { 1.0 } else { self.twins.size(bundle.to) };
                capacity += trunks * self.capacity_through(bundle.capacity, bundle.to);
            }
        }
        capacity
    }

    /// What can reach the destination by way of one trunk to a member of the class.
    #[inline]
    fn capacity_through(&self, trunk_capacity: f64, class: ClassId) -> f64 {
        let beyond = self.onward_capacity[class];
        if trunk_capacity < beyond { trunk_capacity } else { beyond }
    }

    /// Sends each source's weight to the destination, and tells `load` what the last hops carry. `finish` tells the rest.
    pub fn spread(
        &mut self,
        sources: impl Iterator<Item = (DeviceId, f64)>,
        destination: DeviceId,
        mut load: impl FnMut(TrunkId, f64),
    ) {
        if !self.is_aimed_at(destination) {
            self.load_first_hops(&mut load);
        }
        for (source, weight) in sources {
            match self.search(source, destination) {
                0 | UNREACHED => {}
                1 => load(self.network.trunk_between(source, destination), weight),
                _ => {
                    self.sent_by_source.add(source, weight);
                    self.sent_by_class.add(self.twins.class_of[source], weight);
                }
            }
        }
        for (class, weight) in self.sent_by_class.take_sums() {
            self.send_from(class, weight);
        }
        for distance in (2..self.layers.len()).rev() {
            while let Some(class) = self.layers[distance].pop() {
                self.pass_through(class);
            }
        }
        for trunk in &self.network.trunks[destination] {
            load(self.twins.reversed[trunk.id], self.inflow[self.twins.class_of[trunk.to]]);
        }
        while let Some(class) = self.layers.get_mut(1).and_then(Vec::pop) {
            self.inflow[class] = 0.0;
        }
    }

    fn send_from(&mut self, class: ClassId, weight: f64) {
        let distance = self.distance_of_others(class);
        let utilisation = weight / self.capacity_from(class, distance);
        for bundle in self.twins.bundles(class) {
            if self.distance[bundle.to] == distance - 1 {
                self.add_inflow(bundle.to, utilisation * self.capacity_through(bundle.capacity, bundle.to));
            }
        }
    }

    /// A source divides its traffic in the same way for all destinations of one class.
    fn load_first_hops(&mut self, load: &mut impl FnMut(TrunkId, f64)) {
        for (source, weight) in self.sent_by_source.take_sums() {
            let class = self.twins.class_of[source];
            let distance = self.distance_of_others(class);
            let utilisation = weight / self.capacity_from(class, distance);
            for trunk in &self.network.trunks[source] {
                let next = self.twins.class_of[trunk.to];
                if self.distance[next] == distance - 1 {
                    load(trunk.id, utilisation * self.capacity_through(trunk.capacity, next));
                }
            }
        }
    }

    fn pass_through(&mut self, class: ClassId) {
        let twins = self.twins;
        let inflow = std::mem::take(&mut self.inflow[class]);
        let utilisation = inflow / self.onward_capacity[class];
        self.loaded_classes.add(class, inflow);
        for bundle in twins.bundles(class) {
            if self.distance[bundle.to] == self.distance[class] - 1 {
                let on_each_trunk = utilisation * self.capacity_through(bundle.capacity, bundle.to);
                self.bundle_loads[bundle.id] += on_each_trunk;
                self.add_inflow(bundle.to, twins.size(class) * on_each_trunk);
            }
        }
    }

    #[inline]
    fn add_inflow(&mut self, class: ClassId, weight: f64) {
        if self.inflow[class] == 0.0 && weight > 0.0 {
            let distance = self.distance[class] as usize;
            if self.layers.len() <= distance {
                self.layers.resize(distance + 1, Vec::new());
            }
            self.layers[distance].push(class);
        }
        self.inflow[class] += weight;
    }

    /// Tells `load` what all the other hops of everything spread so far carry, and starts afresh.
    pub fn finish(&mut self, mut load: impl FnMut(TrunkId, f64)) {
        self.load_first_hops(&mut load);
        for (trunk, weight) in self.first_hops_set_aside.drain(..) {
            load(trunk, weight);
        }
        let twins = self.twins;
        let loaded_classes = self.loaded_classes.take_sums();
        if loaded_classes.is_empty() {
            return;
        }
        let mut bundle_to = vec![BundleId::default(); twins.members.len()];
        for (class, _) in loaded_classes {
            for bundle in twins.bundles(class) {
                bundle_to[bundle.to] = bundle.id;
            }
            for &member in &twins.members[class] {
                for trunk in &self.network.trunks[member] {
                    load(trunk.id, self.bundle_loads[bundle_to[twins.class_of[trunk.to]]]);
                }
            }
            for bundle in twins.bundles(class) {
                self.bundle_loads[bundle.id] = 0.0;
            }
        }
    }
}
