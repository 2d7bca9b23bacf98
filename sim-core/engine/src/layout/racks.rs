//! The floor: racks in rows.
//!
//! Parts stand in the rack that they name. The rest is an assumption: an NVLink domain is a rack,
//! other nodes fill racks of 32 GPUs or 16 nodes, a leaf tops the rack that holds all its nodes,
//! and the other switches fill racks of their own.

use super::arrangement::Arrangement;
use super::enclosing::enclose_domains;
use sim_base::ids::DeviceId;
use sim_base::sort;
use sim_base::terms::cluster::{Health, Role};
use sim_fabric::cluster::Cluster;
use sim_view::geometry::{Point, Rect, World, point};
use sim_view::picture::{Orientation, Style};
use std::collections::HashMap;

const GPUS_PER_RACK: usize = 32;
const DEVICES_PER_RACK: usize = 16;
/// The compute trays of a GB200 NVL72.
const NODES_PER_NVLINK_RACK: usize = 18;
/// No leaf is added to a rack that is this full: the units of a tall rack.
const MAX_SLOTS: usize = 48;

const SLOT_WIDTH: f32 = 104.0;
const SLOT_HEIGHT: f32 = 26.0;
const DEVICE_WIDTH: f32 = 92.0;
const DEVICE_HEIGHT: f32 = 22.0;
/// Above a rack's first slot and below its last.
const RACK_PADDING: f32 = 4.0;
/// Between racks in a row, and between rows.
const RACK_GAP: f32 = 36.0;
const COLUMN_PITCH: f32 = SLOT_WIDTH + RACK_GAP;
const AISLE: f32 = 130.0;
/// The floor's width over its depth.
const WIDE_FLOOR: f32 = 2.0;
const UPRIGHT_FLOOR: f32 = 0.75;
const MAX_ROWS: usize = 200;

struct Rack {
    name: String,
    devices: Vec<DeviceId>,
}

pub fn arrange(cluster: &Cluster, orientation: Orientation) -> Arrangement {
    let mut racks = fill_racks(cluster);
    let aspect = match orientation {
        Orientation::Wide => WIDE_FLOOR,
        Orientation::Upright => UPRIGHT_FLOOR,
    };
    let columns = columns_for(&racks, aspect);

    let mut arrangement = Arrangement::new(cluster, Style::Floor);
    let mut row_top = 0.0;
    for row in racks.chunks_mut(columns) {
        let height = row_height(row);
        for (column, rack) in row.iter_mut().enumerate() {
            place_rack(&mut arrangement, cluster, rack, point(column as f32 * COLUMN_PITCH, row_top), height);
        }
        row_top += height + AISLE;
    }
    let contents: Vec<Vec<DeviceId>> = racks.into_iter().map(|rack| rack.devices).collect();
    enclose_domains(&mut arrangement, cluster, &contents);
    arrangement
}

/// The racks of a row are as tall as the fullest of them.
fn row_height(row: &[Rack]) -> f32 {
    row.iter().map(|rack| rack.devices.len()).max().unwrap_or(0) as f32 * SLOT_HEIGHT
}

/// The length of row that lets the floor be drawn largest on a screen of this width over height.
fn columns_for(racks: &[Rack], aspect: f32) -> usize {
    let needed_width = |columns: usize| {
        let depth: f32 = racks.chunks(columns).map(|row| row_height(row) + AISLE).sum();
        (columns as f32 * COLUMN_PITCH).max((depth - AISLE) * aspect)
    };
    let lengths = (1..=racks.len().min(MAX_ROWS)).map(|rows| racks.len().div_ceil(rows));
    lengths.min_by_key(|&columns| needed_width(columns) as u32).unwrap_or(1)
}

fn place_rack(arrangement: &mut Arrangement, cluster: &Cluster, rack: &mut Rack, top: Point<World>, height: f32) {
    // Switches go at the top of the rack.
    sort::by_key(&mut rack.devices, |&id| !is_switch(cluster, id));
    for (slot, &id) in rack.devices.iter().enumerate() {
        let centre = top.moved(0.0, (slot as f32 + 0.5) * SLOT_HEIGHT);
        arrangement.rects[id] = Rect::centred(centre, DEVICE_WIDTH, DEVICE_HEIGHT);
        arrangement.join_block(id, rack.devices[0]);
    }
    if rack.devices.iter().any(|&id| cluster.device(id).health != Health::Removed) {
        let top_left = top.moved(-SLOT_WIDTH / 2.0, -RACK_PADDING);
        let bottom_right = top.moved(SLOT_WIDTH / 2.0, height + RACK_PADDING);
        arrangement.racks.push((Rect::spanning(top_left, bottom_right), rack.name.clone()));
    }
}

fn is_switch(cluster: &Cluster, id: DeviceId) -> bool {
    cluster.device(id).role == Role::Switch
}

fn fill_racks(cluster: &Cluster) -> Vec<Rack> {
    let mut filler = RackFiller {
        cluster,
        racks: Vec::new(),
        rack_of: vec![None; cluster.device_count()],
        by_name: HashMap::new(),
        open: None,
    };
    // Nodes go first, so that each leaf can follow its nodes.
    let (switches, nodes): (Vec<DeviceId>, Vec<DeviceId>) =
        cluster.device_ids().partition(|&id| is_switch(cluster, id));
    for id in nodes.into_iter().chain(switches) {
        filler.install(id);
    }
    filler.racks
}

/// What devices must have in common to share an assumed rack.
#[derive(Clone, Copy, PartialEq)]
struct Purpose {
    role: Role,
    node_type: usize,
    /// Its NVLink domain, if that spans several nodes.
    domain: Option<DeviceId>,
}

/// The assumed rack that is being filled.
#[derive(Clone, Copy)]
struct OpenRack {
    rack: usize,
    purpose: Purpose,
}

/// Racks are known by their places in `racks`.
struct RackFiller<'a> {
    cluster: &'a Cluster,
    racks: Vec<Rack>,
    /// By device.
    rack_of: Vec<Option<usize>>,
    by_name: HashMap<&'a str, usize>,
    open: Option<OpenRack>,
}

impl<'a> RackFiller<'a> {
    fn install(&mut self, id: DeviceId) {
        let cluster = self.cluster;
        let rack = if let Some(name) = &cluster.device(id).rack {
            self.named_rack(name)
        } else if let Some(rack) = self.rack_to_top(id) {
            rack
        } else {
            self.assumed_rack(id)
        };
        self.racks[rack].devices.push(id);
        self.rack_of[id] = Some(rack);
    }

    fn add_rack(&mut self, name: String) -> usize {
        self.racks.push(Rack { name, devices: Vec::new() });
        self.racks.len() - 1
    }

    fn named_rack(&mut self, name: &'a str) -> usize {
        if let Some(&rack) = self.by_name.get(name) {
            return rack;
        }
        let rack = self.add_rack(name.to_owned());
        self.by_name.insert(name, rack);
        rack
    }

    /// For a switch: the one rack that holds all its nodes, if that has room.
    fn rack_to_top(&self, id: DeviceId) -> Option<usize> {
        if !is_switch(self.cluster, id) {
            return None;
        }
        let ports = self.cluster.cabled_ports(id);
        let mut nodes = ports.iter().map(|port| port.peer).filter(|&peer| !is_switch(self.cluster, peer));
        let rack = self.rack_of[nodes.next()?]?;
        let holds_all = nodes.all(|node| self.rack_of[node] == Some(rack));
        let has_room = self.racks[rack].devices.len() < MAX_SLOTS;
        if holds_all && has_room { Some(rack) } else { None }
    }

    /// The open rack if it suits the device and has room, or else a new one.
    fn assumed_rack(&mut self, id: DeviceId) -> usize {
        let device = self.cluster.device(id);
        let domain = multi_node_domain(self.cluster, id);
        let purpose = Purpose { role: device.role, node_type: device.node_type, domain };
        if let Some(open) = self.open
            && open.purpose == purpose
            && self.racks[open.rack].devices.len() < devices_per_rack(self.cluster, id)
        {
            return open.rack;
        }
        let rack = self.add_rack(format!("assumed {}", self.racks.len() + 1));
        self.open = Some(OpenRack { rack, purpose });
        rack
    }
}

/// A node's NVLink domain, if that spans several nodes.
fn multi_node_domain(cluster: &Cluster, id: DeviceId) -> Option<DeviceId> {
    let device = cluster.device(id);
    if device.role != Role::Compute {
        return None;
    }
    let gpus = cluster.node_type(id).gpus.as_ref()?;
    if gpus.nodes_per_domain > 1 { Some(device.domain) } else { None }
}

/// How many devices like this one an assumed rack holds.
fn devices_per_rack(cluster: &Cluster, id: DeviceId) -> usize {
    if multi_node_domain(cluster, id).is_some() {
        return NODES_PER_NVLINK_RACK;
    }
    match cluster.gpus(id) {
        0 => DEVICES_PER_RACK,
        gpus => (GPUS_PER_RACK / gpus).clamp(1, DEVICES_PER_RACK),
    }
}
