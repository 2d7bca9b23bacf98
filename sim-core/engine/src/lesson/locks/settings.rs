//! A scenario's settings as a flat list, so that two scenarios can be compared key by key.

use crate::lesson_syntax::locks::NEVER_LOCKED;
use serde_json::{Value, json};
use sim_analysis::model::Model;
use sim_scenario::schema::Kind;
use sim_scenario::toml::typed::typed_value;
use std::collections::{BTreeMap, BTreeSet};

/// Where a part is drawn, which changes no figure either.
const POSITION_KEY: &str = "at";

pub type Path = Vec<String>;

/// The value of each key that is set. A list is one value.
pub struct Settings(BTreeMap<Path, Value>);

impl Settings {
    pub fn of(model: &Model) -> Self {
        let mut settings = Self(BTreeMap::new());
        for (key, value) in model.document.tree.as_object().into_iter().flatten() {
            if !NEVER_LOCKED.contains(&key.as_str()) && key != "pools" {
                settings.add(vec![key.clone()], value);
            }
        }
        settings.0.retain(|path, _| path[0] != "edits" || path[path.len() - 1] != POSITION_KEY);

        // A form has a field for the size of each pool, so each can be locked.
        let scenario = model.scenario();
        for pool in &scenario.pools {
            let path = vec!["pools".to_owned(), pool.node_type.clone()];
            let earlier_nodes = settings.get(&path).as_u64().unwrap_or(0);
            settings.0.insert(path, json!(earlier_nodes + u64::from(pool.nodes)));
        }

        let mut parts = scenario.parts.clone();
        for node in &mut parts.nodes {
            node.at = None;
        }
        for switch in &mut parts.switches {
            switch.at = None;
        }
        settings.add(vec!["parts".to_owned()], &json!(parts));
        settings
    }

    fn add(&mut self, path: Path, value: &Value) {
        match value {
            Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            // An empty table under `networks` adds that network.
            Value::Object(table) if table.is_empty() && path.len() == 2 && path[0] == "networks" => {
                self.0.insert(path, value.clone());
            }
            Value::Object(table) => {
                for (key, inner) in table {
                    let mut inner_path = path.clone();
                    inner_path.push(key.clone());
                    self.add(inner_path, inner);
                }
            }
            _ => {
                self.0.insert(path, value.clone());
            }
        }
    }

    /// Null for a key that is left out.
    pub fn get(&self, path: &[String]) -> &Value {
        self.0.get(path).unwrap_or(&Value::Null)
    }

    /// Another topology takes other keys. Those that both take keep their values, and the new ones get their samples.
    pub fn switch_kind(&mut self, old: Kind, new: Kind) {
        for (key, _) in old.keys() {
            if !new.takes(key) {
                self.0.remove(&fabric_key(key));
            }
        }
        for (key, sample) in new.keys() {
            if !old.takes(key)
                && let Some(value) = typed_value(key, sample)
            {
                self.0.insert(fabric_key(key), value);
            }
        }
    }

    pub fn keys_that_differ(&self, other: &Self) -> Vec<Path> {
        let paths: BTreeSet<&Path> = self.0.keys().chain(other.0.keys()).collect();
        paths.into_iter().filter(|path| self.get(path) != other.get(path)).cloned().collect()
    }
}

pub fn fabric_key(key: &str) -> Path {
    vec!["fabric".to_owned(), key.to_owned()]
}
