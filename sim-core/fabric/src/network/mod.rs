//! The live compute network as flat arrays, for the hot loops. Its rates are in bytes a second.
//!
//! Traffic leaves a node by a NIC, crosses trunks between forwarding devices, and arrives by another NIC.

mod build;
mod grid;
mod lists;
mod mend;
mod node_groups;
mod twins;

pub use grid::Grid;
pub(crate) use grid::{Axis, Direction};
pub use lists::Lists;
pub use twins::{BundleId, ClassId, Twins};

use sim_base::ids::{DeviceId, LinkId};
use sim_base::typed_id;
use sim_base::units::Seconds;
use std::sync::OnceLock;

/// A network with fewer trunks is searched as quickly as its twins are found.
const MIN_TRUNKS_TO_FOLD: usize = 10_000;

typed_id! {
    /// A trunk's place among all trunks.
    TrunkId
}

/// The parallel links from one forwarding device to another.
#[derive(Debug, Clone, Copy)]
pub struct Trunk {
    pub id: TrunkId,
    pub to: DeviceId,
    /// That of all its links.
    pub capacity: f64,
}

/// Where a node's traffic enters the forwarding devices.
#[derive(Debug, Clone, Copy)]
pub struct Nic {
    /// The link out of the node. None for a node that is its own router.
    pub link: Option<LinkId>,
    pub port: u32,
    /// The device at the other end, or the node itself if it is its own router.
    pub peer: DeviceId,
    pub capacity: f64,
}

/// A node's compute cables before any edit.
#[derive(Debug, Clone, Copy, Default)]
pub struct BuiltRates {
    /// The rate of all of them together.
    pub total: f64,
    /// The rate of the fastest.
    pub widest: f64,
}

#[derive(Debug, Clone)]
pub struct Network {
    /// The live compute nodes.
    pub nodes: Vec<DeviceId>,
    /// By link; 0 where it carries nothing.
    pub capacities: Vec<f64>,
    /// By device: whether it passes on others' traffic.
    pub forwards: Vec<bool>,
    /// By the device that they leave, in the order of the devices that they lead to.
    pub trunks: Lists<Trunk>,
    /// By device, the live ones only.
    pub nics: Lists<Nic>,
    /// By device.
    pub built_rates: Vec<BuiltRates>,
    /// By device. It is equal for forwarding devices that can reach each other.
    pub region: Vec<usize>,
    /// By device: the hops to the nearest node, or `u32::MAX` if it reaches none.
    pub height: Vec<u32>,
    /// By device.
    pub site: Vec<usize>,
    /// None unless the trunks are those of a mesh or torus, or some of those.
    pub grid: Option<Grid>,
    /// By cable. It is empty if no cable delays anything.
    delays: Vec<Seconds>,
    /// By trunk.
    trunk_links: Lists<LinkId>,
    /// By cable: the axis that it runs along in a mesh, torus, hypercube or HyperX.
    dimensions: Vec<u8>,
    /// The compute and storage nodes that have not been removed.
    all_nodes: Vec<DeviceId>,
    /// By link: the device that it leads to.
    heads: Vec<DeviceId>,
    twins: OnceLock<Option<Twins>>,
}

impl Network {
    pub fn device_count(&self) -> usize {
        self.forwards.len()
    }

    /// The devices that pass on others' traffic, failed ones too.
    pub(crate) fn forwarding_devices(&self) -> impl Iterator<Item = DeviceId> + Clone {
        DeviceId::range(self.device_count()).filter(|&device| self.forwards[device])
    }

    /// Where traffic can go from here, the last hop to a plain node aside.
    pub fn neighbours(&self, id: DeviceId) -> impl Iterator<Item = DeviceId> {
        let cabled_nics = self.nics[id].iter().filter(|nic| nic.link.is_some());
        let by_nic = cabled_nics.map(|nic| nic.peer);
        let by_trunk = self.trunks[id].iter().map(|trunk| trunk.to);
        by_nic.chain(by_trunk)
    }

    /// The device that a link leads to.
    pub fn head(&self, link: LinkId) -> DeviceId {
        self.heads[link]
    }

    /// The device that a link leaves.
    pub fn tail(&self, link: LinkId) -> DeviceId {
        self.head(link.reversed())
    }

    /// What the length of a link's cable adds to a message.
    pub fn delay(&self, link: LinkId) -> Seconds {
        if self.has_delays() { self.delays[link.cable()] } else { Seconds::ZERO }
    }

    /// Whether any cable's length adds to a message's time.
    pub fn has_delays(&self) -> bool {
        !self.delays.is_empty()
    }

    /// What a node can send through all its NICs, or through one port if it is its own router.
    pub fn line_rate(&self, node: DeviceId) -> f64 {
        self.nics[node].iter().map(|nic| nic.capacity).sum()
    }

    /// The live NICs of the compute and storage nodes.
    pub(crate) fn nics_of_all_nodes(&self) -> impl Iterator<Item = &Nic> {
        self.all_nodes.iter().flat_map(|&node| &self.nics[node])
    }

    pub(crate) fn links(&self, trunk: TrunkId) -> &[LinkId] {
        &self.trunk_links[trunk.index()]
    }

    /// The trunk that leads the other way, of one that leaves `device`.
    pub(crate) fn reversed(&self, device: DeviceId, trunk: &Trunk) -> TrunkId {
        self.trunk_between(trunk.to, device)
    }

    /// There must be one.
    pub(crate) fn trunk_between(&self, from: DeviceId, to: DeviceId) -> TrunkId {
        let trunks = &self.trunks[from];
        trunks[trunks.partition_point(|trunk| trunk.to < to)].id
    }

    /// None where folding them would save little. They are found when first asked for.
    pub(crate) fn twins(&self) -> Option<&Twins> {
        let find = || {
            if self.trunks.total() < MIN_TRUNKS_TO_FOLD {
                return None;
            }
            let twins = Twins::of(self);
            let saves_a_quarter = 4 * twins.bundle_count() <= 3 * self.trunks.total();
            if saves_a_quarter { Some(twins) } else { None }
        };
        self.twins.get_or_init(find).as_ref()
    }

    /// The axis that a trunk runs along.
    pub(crate) fn dimension(&self, trunk: TrunkId) -> u8 {
        self.dimension_of_link(self.links(trunk)[0])
    }

    pub(crate) fn dimension_of_link(&self, link: LinkId) -> u8 {
        self.dimensions[link.cable()]
    }

    /// Divides a weight among a trunk's links, by their capacities.
    pub(crate) fn split_over_links(&self, trunk: TrunkId, weight: f64) -> impl Iterator<Item = (LinkId, f64)> {
        let links = self.links(trunk);
        let trunk_capacity: f64 = links.iter().map(|&link| self.capacities[link]).sum();
        links.iter().map(move |&link| (link, weight * self.capacities[link] / trunk_capacity))
    }
}
