//! Says what a saved file loses: the settings that its format cannot hold, and what opening it again shows.

use crate::files::{self, Input};
use sim_analysis::collective::study;
use sim_analysis::cost::Ownership;
use sim_analysis::model::Model;
use sim_base::error::Result;
use sim_base::terms::cluster::{Health, Role};
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::terms::formats::Format;
use sim_base::units::{Bytes, Dollars, Seconds};
use sim_base::words::{counted, some_of};
use sim_fabric::cluster::Shape;
use sim_formats::export::{PLAN_FABRIC_KEYS, PLAN_TABLES};
use sim_scenario::schema::SETTING_TABLES;

/// Opening a file again takes as much memory as its cluster does, so a larger one is not tried.
const MAX_CABLES_TO_REOPEN: usize = 50_000;

/// The keys of a node that no other format holds.
const LOST_NODE_KEYS: [&str; 4] = ["pcie_tree", "pcie_switches", "sockets", "socket_rate"];

/// As `of_saved`, for a caller who has not written the file.
pub fn of_format(model: &Model, format: Format) -> Result<Option<String>> {
    let text = files::export(model, format)?;
    Ok(of_saved(model, format, &text))
}

/// `text` is what `files::export` wrote. The answer is None if no setting is lost and the all-reduce takes as long.
pub fn of_saved(model: &Model, format: Format, text: &str) -> Option<String> {
    let mut lost = match format {
        Format::Scenario => return None,
        Format::Slurm => vec!["cables, rates, lengths, failed parts, GPUs, the link technology".to_owned()],
        Format::Dot | Format::GraphMl | Format::Csv | Format::CablePlan => Vec::new(),
    };
    lost.extend(lost_settings(model));
    if format == Format::CablePlan {
        lost.retain(|setting| !is_in_cable_plan(setting));
        if model.scenario().networks.values().any(|network| network.technology.is_some()) {
            lost.push("the technology of further networks".to_owned());
        }
    }

    let mut sentences = Vec::new();
    if !lost.is_empty() {
        sentences.push(format!("This file does not hold: {}.", lost.join(", ")));
    }
    sentences.extend(changes_on_reopening(model, format, text));
    if sentences.is_empty() {
        return None;
    }
    Some(format!("{} Save the scenario to keep everything.", sentences.join(" ")))
}

fn lost_settings(model: &Model) -> Vec<String> {
    let tree = &model.document.tree;
    let mut lost = Vec::new();
    if let Shape::Grid(_) = model.cluster.shape {
        lost.push("the grid's coordinates".to_owned());
    }
    if model.cluster.site_count() > 1 {
        lost.push("the sites".to_owned());
    }
    if !model.cluster.inner_faults().is_empty() {
        lost.push("failed and slowed GPUs and NVLink ports".to_owned());
    }
    for key in LOST_NODE_KEYS {
        let mut node_types = tree["node_types"].as_object().into_iter().flat_map(|types| types.values());
        if !tree["node"][key].is_null() || node_types.any(|spec| !spec[key].is_null()) {
            lost.push(format!("node.{key}"));
        }
    }
    if !tree["seed"].is_null() {
        lost.push("seed".to_owned());
    }
    for key in PLAN_FABRIC_KEYS {
        if !tree["fabric"][key].is_null() {
            lost.push(format!("fabric.{key}"));
        }
    }
    if !tree["forwarding_tables"].is_null() {
        lost.push("the forwarding tables".to_owned());
    }
    for table in SETTING_TABLES.into_iter().chain(["lesson"]) {
        if !tree[table].is_null() {
            lost.push(format!("[{table}]"));
        }
    }
    lost
}

/// `setting` is `[table]`, `table.key` or a top-level key.
fn is_in_cable_plan(setting: &str) -> bool {
    match setting.trim_matches(['[', ']']).split_once('.') {
        Some(("fabric", key)) => PLAN_FABRIC_KEYS.contains(&key),
        Some((table, _)) => PLAN_TABLES.contains(&table),
        None => setting == "[sites]" || PLAN_TABLES.contains(&setting.trim_matches(['[', ']'])),
    }
}

fn changes_on_reopening(model: &Model, format: Format, text: &str) -> Vec<String> {
    if model.cluster.cable_count() > MAX_CABLES_TO_REOPEN {
        return vec!["The cluster is too large to check that it opens again with the same all-reduce time.".to_owned()];
    }
    let reopened = match files::open(Input { bytes: text.as_bytes(), ..Input::default() }) {
        Ok(reopened) => reopened,
        Err(error) => return vec![format!("Fabricscope cannot open it again: {}.", error.message)],
    };
    let mut changes = Vec::new();
    let missing_nodes = node_names(model).count().saturating_sub(node_names(&reopened).count());
    if missing_nodes > 0 {
        changes.push(format!("Opened again, it lacks {}.", counted(missing_nodes, "node")));
    }
    let mut renamed: Vec<&str> = node_names(model).collect();
    renamed.retain(|name| !reopened.cluster.has_name(name));
    if missing_nodes == 0 && !renamed.is_empty() {
        changes.push(format!("It gives other names to {}.", some_of(&renamed)));
    }
    if format == Format::CablePlan {
        let [before, after] = [model, &reopened].map(|model| Ownership::of(model).bill.price());
        if (after - before).0.abs() >= 1.0 {
            let way = if after > before { "more" } else { "less" };
            changes.push(format!("Opened again, its parts cost {} {way}.", Dollars((after - before).0.abs())));
        }
    }
    let Some(before) = all_reduce_time(model) else {
        return changes;
    };
    match all_reduce_time(&reopened) {
        // Times that read the same are the same to a user.
        Some(after) if after.to_string() == before.to_string() => {}
        Some(after) => changes.push(format!("Opened again, a 1 GiB all-reduce takes {after} instead of {before}.")),
        None => changes.push("Opened again, it cannot run an all-reduce.".to_owned()),
    }
    changes
}

fn node_names(model: &Model) -> impl Iterator<Item = &str> {
    let cluster = &model.cluster;
    let devices = cluster.device_ids().map(|id| cluster.device(id));
    let nodes = devices.filter(|device| device.role != Role::Switch && device.health != Health::Removed);
    nodes.map(|node| node.name.as_str())
}

fn all_reduce_time(model: &Model) -> Option<Seconds> {
    let sweep = study::size_sweep(model, Operation::AllReduce, Algorithm::Auto, &[Bytes::GIB.0]).ok()?;
    Some(sweep.timings[0].cost.total())
}
