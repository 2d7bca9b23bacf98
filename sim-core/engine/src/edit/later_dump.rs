//! Gives a later dump of a fabric what the user had set up on the earlier one, so that only the wiring differs.

use super::Editor;
use serde_json::{Value, json};
use sim_analysis::model::Model;
use sim_base::error::Result;
use sim_base::ids::Part;
use sim_base::terms::cluster::Role;
use sim_base::terms::traffic::Routing;
use sim_scenario::migrations::records_guessed_gpus;
use sim_scenario::schema::SETTING_TABLES;

/// The dump's cables give these.
const NIC_KEYS: [&str; 2] = ["nics", "nic_rate"];

/// None if there is nothing to take over.
pub fn with_settings_of(earlier: &Model, later: &Model) -> Result<Option<Model>> {
    let old = &earlier.document.tree;
    let new = &later.document.tree;
    let mut editor = Editor::new(later)?;
    for table in ["node"].into_iter().chain(SETTING_TABLES) {
        editor.take_keys(&[table], &old[table], &new[table]);
    }
    // The dump's guess of a GPU would hide that of a catalogue model.
    for key in new["node"].as_object().into_iter().flat_map(|node| node.keys()) {
        if old["node"][key].is_null() && !NIC_KEYS.contains(&key.as_str()) {
            editor.text.remove(&["node", key]);
        }
    }
    // Forwarding tables hold for the wiring of their own moment alone.
    if earlier.scenario().fabric.routing() != Routing::Tables && old["fabric"]["routing"] != new["fabric"]["routing"] {
        editor.text.set(&["fabric", "routing"], Some(json!(earlier.scenario().fabric.routing())));
    }
    for key in ["seed", "assumed"] {
        if old[key] != new[key] {
            editor.text.set(&[key], old.get(key).cloned());
        }
    }
    if !earlier.scenario().assumptions.iter().any(|sentence| records_guessed_gpus(sentence)) {
        let sentences = &later.scenario().assumptions;
        editor.text.retain(&["assumptions"], |place| !records_guessed_gpus(&sentences[place]));
    }
    editor.take_node_types(earlier, new);
    if editor.text.to_string() == later.document.text() {
        return Ok(None);
    }
    editor.edited_model().map(Some)
}

impl Editor<'_> {
    fn take_keys(&mut self, table: &[&str], old: &Value, new: &Value) {
        for (key, value) in old.as_object().into_iter().flatten() {
            if *value != new[key] && !NIC_KEYS.contains(&key.as_str()) {
                self.text.set(&[table, &[key.as_str()]].concat(), Some(value.clone()));
            }
        }
    }

    /// Each node keeps its type. `new` is the tree of the later dump.
    fn take_node_types(&mut self, earlier: &Model, new: &Value) {
        for (name, keys) in earlier.document.tree["node_types"].as_object().into_iter().flatten() {
            // A listed cable without a rate has that of its node's type, which must stay the dump's.
            let mut keys = keys.clone();
            keys["nic_rate"] = new["node"]["nic_rate"].clone();
            if keys != new["node_types"][name] {
                self.text.set(&["node_types", name], Some(keys));
            }
        }
        for node in self.cluster.devices(Role::Compute) {
            let name = self.cluster.name(node);
            if !earlier.cluster.has_name(name) {
                continue;
            }
            let Ok(old_node) = earlier.cluster.find(name) else { continue };
            let old_type = earlier.cluster.node_type(old_node);
            if old_type.name != self.cluster.node_type(node).name {
                let nics = self.cluster.ports_taken(node).max(1);
                self.change_parts(&[Part::Device(node)], "type", &old_type.name);
                self.change_parts(&[Part::Device(node)], "nics", &nics.to_string());
            }
        }
    }
}
