//! The cluster that a scenario describes: a graph of devices and cables. `assembly` makes one.
//!
//! Removed and failed parts keep their place in the graph, so that ids, routing hashes and the
//! layout of everything else stay as they were.

mod gpu_parts;
mod hardware;
pub(crate) mod interior;
mod names;
mod parts;
mod sites;
mod what_if;

pub use gpu_parts::{InnerName, InnerPart};
pub use hardware::SwitchHardware;
pub(crate) use names::CableEnd;
pub use parts::{Cable, Device, Port};
pub use sites::{LongLinks, SiteCaveats};

use sim_base::error::{Error, Result};
use sim_base::ids::{CableId, DeviceId, LinkId, Part};
use sim_base::terms::cluster::{Health, Net, Role};
use sim_base::units::Bandwidth;
use sim_scenario::catalog::{Medium, NodeCondition, NodeType};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// The index, among a cluster's node types, of the one under `[node]`.
pub(crate) const DEFAULT_NODE_TYPE: usize = 0;

/// What the generator knows of its own structure, for the layout.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Shape {
    /// Nothing: the layout has to find the structure in the graph.
    #[default]
    Unknown,
    /// A tree, with the nodes at the bottom.
    Tiers,
    /// A mesh or torus with these sides.
    Grid(Vec<usize>),
    /// Routers of equal rank, each in its `group`.
    Groups,
}

/// A theorem's lower bound on the bisection of the generated fabric, before any edit.
#[derive(Debug, Clone)]
pub struct ClosedForm {
    pub at_least: Bandwidth,
    /// The nodes that it speaks of, ordered so that the first half is a good side.
    pub nodes: Vec<DeviceId>,
    /// Why the bound holds.
    pub basis: &'static str,
}

#[derive(Debug, Clone, Default)]
pub struct Cluster {
    devices: Vec<Device>,
    cables: Vec<Cable>,
    /// By cable.
    ends: Vec<[DeviceId; 2]>,
    /// By device: the links that leave it, in the order in which their cables were added.
    links_out: Vec<Vec<LinkId>>,
    by_name: HashMap<String, DeviceId>,
    /// Of the nodes that have a GPU or an NVLink port under `[edits]`.
    conditions: BTreeMap<DeviceId, NodeCondition>,
    pub node_types: Vec<NodeType>,
    /// Empty with one site.
    pub(crate) site_names: Vec<String>,
    pub site_caveats: SiteCaveats,
    /// What its cables can be made of.
    pub media: Arc<Vec<Medium>>,
    pub shape: Shape,
    pub closed_form: Option<ClosedForm>,
    /// Host cables that share one physical switch port.
    pub breakout: u32,
}

impl Cluster {
    /// A cluster with no parts yet.
    pub(crate) fn new(node_types: Vec<NodeType>) -> Self {
        Self { node_types, breakout: 1, ..Self::default() }
    }

    /// Refuses a name that is taken.
    pub(crate) fn add_device(&mut self, device: Device) -> Result<DeviceId> {
        let id = DeviceId::new(self.device_count());
        let namesake = self.by_name.insert(device.name.clone(), id);
        if namesake.is_some() {
            return Err(Error::new(format!("two parts are named `{}`", device.name)));
        }
        self.devices.push(device);
        self.links_out.push(Vec::new());
        Ok(id)
    }

    pub(crate) fn add_cable(&mut self, [a, b]: [DeviceId; 2], cable: Cable) -> CableId {
        let id = CableId::new(self.cable_count());
        self.cables.push(cable);
        self.ends.push([a, b]);
        self.links_out[a].push(id.link_from(0));
        self.links_out[b].push(id.link_from(1));
        id
    }

    pub fn device_count(&self) -> usize {
        self.devices.len()
    }

    pub fn cable_count(&self) -> usize {
        self.cables.len()
    }

    /// Every device, removed ones too.
    pub fn device_ids(&self) -> impl DoubleEndedIterator<Item = DeviceId> + ExactSizeIterator + Clone + use<> {
        DeviceId::range(self.device_count())
    }

    /// Every cable, removed ones too.
    pub fn cable_ids(&self) -> impl DoubleEndedIterator<Item = CableId> + ExactSizeIterator + Clone + use<> {
        CableId::range(self.cable_count())
    }

    /// Whether the id is that of a part of this cluster, even a removed one.
    pub fn holds(&self, part: Part) -> bool {
        match part {
            Part::Device(id) => id.index() < self.device_count(),
            Part::Cable(id) => id.index() < self.cable_count(),
        }
    }

    #[inline]
    pub fn device(&self, id: DeviceId) -> &Device {
        &self.devices[id]
    }

    pub(crate) fn device_mut(&mut self, id: DeviceId) -> &mut Device {
        &mut self.devices[id]
    }

    #[inline]
    pub fn cable(&self, id: CableId) -> &Cable {
        &self.cables[id]
    }

    pub(crate) fn cable_mut(&mut self, id: CableId) -> &mut Cable {
        &mut self.cables[id]
    }

    #[inline]
    pub fn ends(&self, id: CableId) -> [DeviceId; 2] {
        self.ends[id]
    }

    pub fn health(&self, part: Part) -> Health {
        match part {
            Part::Device(id) => self.device(id).health,
            Part::Cable(id) => self.cable(id).health,
        }
    }

    pub fn name(&self, id: DeviceId) -> &str {
        &self.device(id).name
    }

    pub fn node_type(&self, id: DeviceId) -> &NodeType {
        &self.node_types[self.device(id).node_type]
    }

    pub fn default_node_type(&self) -> &NodeType {
        &self.node_types[DEFAULT_NODE_TYPE]
    }

    pub fn gpus(&self, id: DeviceId) -> usize {
        if self.device(id).role == Role::Compute { self.node_type(id).gpu_count() } else { 0 }
    }

    /// The devices of one role that have not been removed.
    pub fn devices(&self, role: Role) -> impl Iterator<Item = DeviceId> {
        self.device_ids().filter(move |&id| {
            let device = self.device(id);
            device.role == role && device.health != Health::Removed
        })
    }

    /// The cables that have not been removed.
    pub fn cables(&self) -> impl Iterator<Item = CableId> {
        self.cable_ids().filter(|&id| self.cable(id).health != Health::Removed)
    }

    /// A device's ports that have a cable, even a removed one, by number. A loop takes two.
    pub fn cabled_ports(&self, id: DeviceId) -> Vec<Port> {
        let links = &self.links_out[id];
        let mut ports = Vec::with_capacity(links.len());
        for link in links {
            let cable = link.cable();
            let end = link.source_end();
            ports.push(Port { number: self.cable(cable).ports[end], cable, end, peer: self.ends(cable)[1 - end] });
        }
        ports.sort_unstable_by_key(|port| (port.number, port.cable));
        ports
    }

    /// The ports whose cables have not been removed.
    pub fn used_ports(&self, id: DeviceId) -> Vec<Port> {
        let mut ports = self.cabled_ports(id);
        ports.retain(|port| self.cable(port.cable).health != Health::Removed);
        ports
    }

    /// The cables that count against a device's `ports`. A node's are its compute NICs alone.
    pub fn ports_taken(&self, id: DeviceId) -> usize {
        let ports = self.used_ports(id);
        if self.device(id).role == Role::Switch {
            return ports.len();
        }
        ports.iter().filter(|port| self.cable(port.cable).network == Net::Compute).count()
    }

    /// Whether compute traffic can cross this cable.
    #[inline]
    pub fn carries(&self, id: CableId) -> bool {
        let cable = self.cable(id);
        let [a, b] = self.ends(id);
        cable.network == Net::Compute && cable.health == Health::Live && a != b
    }

    pub fn has_assumed_wiring(&self) -> bool {
        self.cables().any(|id| self.cable(id).assumed && self.cable(id).network == Net::Compute)
    }
}
