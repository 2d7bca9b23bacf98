//! CSV for those who install a cluster: a row for each cable, with its label, racks, positions, length and medium.
//!
//! Rows for the devices that need one follow, and then a row for each setting of the hardware. With those the file
//! opens again as the same cluster, with the same bill.

use super::Source;
use super::attributes::{self, ADAPTER_KEYS, Attributes};
use super::cable_list::attribute_cells;
use serde_json::{Value, json};
use sim_base::escape::csv_table;
use sim_base::ids::{CableId, DeviceId};
use sim_base::terms::cluster::{Net, Role};
use sim_base::units::Length;
use sim_fabric::cluster::Cluster;
use sim_fabric::floor::Floor;
use sim_scenario::toml::tree::write_lines;
use std::collections::HashSet;

/// The parts of a scenario that a plan copies whole.
pub const PLAN_TABLES: [&str; 10] =
    ["name", "seed", "assumed", "gpus", "switches", "media", "node", "node_types", "racks", "costs"];
/// The keys of `[fabric]` that it copies. The others shape the wiring, which the rows give.
pub const PLAN_FABRIC_KEYS: [&str; 9] = [
    "breakout",
    "dual_homed",
    "routing",
    "queue_pairs",
    "in_network_reduction",
    "ecn",
    "nic_latency",
    "switch_latency",
    "efficiency",
];

/// For each end: the device, its rack, its lowest unit there, the port and the role.
const END_HEADINGS: [[&str; 5]; 2] = [
    ["from", "from_rack", "from_position", "from_port", "from_role"],
    ["to", "to_rack", "to_position", "to_port", "to_role"],
];
const CABLE_HEADINGS: [&str; 6] = ["network", "rate", "length_m", "medium", "status", "assumed"];
const DEVICE_HEADINGS: [&str; 5] = ["site", "node_type", "model", "ports", "nvlink_domain"];

/// What a plan needs besides the cluster.
pub struct Installation<'a> {
    pub floor: &'a Floor,
    /// What each cable is made of, by its id.
    pub media: Vec<String>,
}

pub fn write(source: &Source, installation: &Installation) -> String {
    let cluster = source.cluster;
    let mut headings = [&["label"][..], END_HEADINGS.as_flattened(), &CABLE_HEADINGS, &DEVICE_HEADINGS].concat();
    if cluster.cables().any(|id| (0..2).any(|end| cluster.cable(id).adapter(end).is_some())) {
        headings.extend(ADAPTER_KEYS.as_flattened());
    }
    if cluster.device_ids().any(|id| cluster.device(id).guid.is_some()) {
        headings.push("guid");
    }
    headings.push("setting");

    let labels = cable_labels(cluster);
    let cables = cluster.cables().map(|id| of_cable(source, installation, id, &labels[id]));
    let devices = attributes::present_devices(cluster).filter_map(|id| of_device(cluster, installation.floor, id));
    let settings = write_lines(&settings(source, installation.floor)).into_iter().map(|line| vec![("setting", line)]);
    let rows = cables.chain(devices).chain(settings).map(|attributes| attribute_cells(&attributes, &headings));
    let header = headings.iter().map(|&heading| heading.to_owned()).collect();
    csv_table(std::iter::once(header).chain(rows))
}

/// By cable, and all different. One without a label of its own is numbered within its network, as `C-00017` is.
/// A removed cable keeps its number, so that no other changes.
pub fn cable_labels(cluster: &Cluster) -> Vec<String> {
    let given: HashSet<&str> = cluster.cable_ids().filter_map(|id| cluster.cable(id).label.as_deref()).collect();
    let mut taken = HashSet::new();
    let mut counts = vec![0; Net::ALL.len()];
    let mut labels = Vec::with_capacity(cluster.cable_count());
    for id in cluster.cable_ids() {
        let cable = cluster.cable(id);
        let count = &mut counts[cable.network as usize];
        *count += 1;
        let mut label = format!("{}-{count:05}", cable.network.name()[..1].to_uppercase());
        if let Some(own) = cable.label.as_deref()
            && !own.trim().is_empty()
        {
            if taken.insert(own) {
                labels.push(own.to_owned());
                continue;
            }
            label = format!("{own} {label}");
        }
        while given.contains(label.as_str()) {
            label.push('a');
        }
        labels.push(label);
    }
    labels
}

fn of_cable(source: &Source, installation: &Installation, id: CableId, label: &str) -> Attributes {
    let cluster = source.cluster;
    let cable = cluster.cable(id);
    let mut attributes = attributes::of_cable(source, id);
    for (end, device) in cluster.ends(id).into_iter().enumerate() {
        attributes.extend(of_end(cluster, installation.floor, device, end, cable.ports[end].to_string()));
    }
    attributes.extend([
        ("label", label.to_owned()),
        ("network", cable.network.to_string()),
        ("length_m", length_cell(installation.floor.length(id))),
        ("medium", installation.media[id].clone()),
    ]);
    attributes
}

/// A long one has its unit, since a spreadsheet might group its digits, and `80.000` reads as 80.
fn length_cell(length: Length) -> String {
    if length < Length::KILOMETRE { length.0.to_string() } else { length.in_full() }
}

fn of_end(cluster: &Cluster, floor: &Floor, device: DeviceId, end: usize, port: String) -> Attributes {
    let [name_key, rack_key, position_key, port_key, role_key] = END_HEADINGS[end];
    let mut attributes = vec![
        (name_key, cluster.name(device).to_owned()),
        (port_key, port),
        (role_key, attributes::role_name(cluster, device).to_owned()),
    ];
    if let Some(place) = floor.place(device) {
        attributes.push((rack_key, floor.racks[place.rack].name.clone()));
        attributes.push((position_key, place.unit.to_string()));
    }
    attributes
}

/// None for a device of which its cables' rows say everything.
fn of_device(cluster: &Cluster, floor: &Floor, id: DeviceId) -> Option<Attributes> {
    let device = cluster.device(id);
    let mut attributes = attributes::of_device(cluster, id);
    // The settings describe a node's GPUs.
    attributes.retain(|(key, _)| ["ports", "guid", "model", "nvlink_domain", "network", "status"].contains(key));
    if device.role != Role::Switch {
        let node_type = cluster.node_type(id);
        if !std::ptr::eq(node_type, cluster.default_node_type()) {
            attributes.push(("node_type", node_type.name.clone()));
        }
        if let Some(nics) = device.ports
            && (nics != node_type.nics || device.forwards)
        {
            attributes.push(("ports", nics.to_string()));
        }
    }
    if let Some(hardware) = &device.hardware {
        // The first of two values counts, which leaves a listed switch its own words.
        attributes.push(("model", hardware.name.clone()));
    }
    if cluster.site_count() > 1 {
        attributes.push(("site", cluster.site_name(device.site).to_owned()));
    }
    if attributes.is_empty() && !cluster.used_ports(id).is_empty() {
        return None;
    }
    attributes.extend(of_end(cluster, floor, id, 0, String::new()));
    Some(attributes)
}

fn settings(source: &Source, floor: &Floor) -> Value {
    let tree = &source.document.tree;
    let scenario = &source.document.scenario;
    let mut settings = json!({});
    for table in PLAN_TABLES {
        settings[table] = tree[table].clone();
    }
    settings["fabric"]["technology"] = json!(scenario.fabric.technology);
    for key in PLAN_FABRIC_KEYS {
        settings["fabric"][key] = tree["fabric"][key].clone();
    }
    if source.cluster.breakout == 1 {
        // A named switch overrules the key.
        settings["fabric"]["breakout"] = Value::Null;
    }
    if source.cluster.site_count() > 1 {
        let names = (0..source.cluster.site_count()).map(|site| source.cluster.site_name(site));
        settings["sites"]["names"] = names.collect();
    }
    for rack in &floor.racks {
        settings["edits"]["racks"][&rack.name] = json!({ "row": rack.row + 1, "position": rack.position + 1 });
    }
    settings
}
