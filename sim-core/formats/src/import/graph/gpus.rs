//! What a vertex says of its GPUs, and the node type that this makes.

use super::{Vertex, number};
use serde_json::{Value, json};
use sim_base::words::some_of;
use sim_scenario::catalog::{CATALOG, DEFAULT_GPU, NodeType, OwnGpus};
use sim_scenario::document::read_tree;
use sim_scenario::schema::NodeSpec;
use std::collections::{BTreeMap, BTreeSet};

/// The attributes that mean what the same keys of `[node]` do.
const DETAIL_KEYS: [&str; 5] = ["gpu_memory", "scale_up", "scale_up_rate", "scale_up_gpus", "pcie"];

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gpus {
    count: u32,
    /// Its key in the catalogue.
    model: Option<String>,
    details: BTreeMap<&'static str, String>,
}

impl Gpus {
    pub fn of(vertex: &Vertex) -> Self {
        let named_model = vertex.attributes.get("gpu").map(|name| name.to_lowercase());
        let model = named_model.filter(|name| CATALOG.gpus.contains_key(name));
        let default_count = if model.is_some() { 1 } else { 0 };
        let count = number(&vertex.attributes, "gpus").unwrap_or(default_count);
        let mut gpus = Self { count, model, details: BTreeMap::new() };
        for key in DETAIL_KEYS {
            if let Some(value) = vertex.attributes.get(key) {
                gpus.details.insert(key, value.clone());
            }
        }
        // Another tool may mean something else by these keys, and its file must still open.
        if !gpus.details.is_empty() && !gpus.make_a_valid_node() {
            gpus.details.clear();
        }
        gpus
    }

    pub fn node_keys(&self) -> Value {
        let count = (self.count > 0).then_some(self.count);
        let mut keys = json!({ "gpu": self.model, "gpus": count });
        for (&key, text) in &self.details {
            keys[key] = match text.parse::<u32>() {
                Ok(number) => json!(number),
                Err(_) => json!(text),
            };
        }
        keys
    }

    fn make_a_valid_node(&self) -> bool {
        let Ok(spec) = read_tree::<NodeSpec>(&self.node_keys()) else {
            return false;
        };
        NodeType::resolve("", &spec, &OwnGpus::default()).is_ok_and(|node_type| node_type.gpus.is_some())
    }
}

/// Tells of GPUs that the vertices name and the catalogue lacks.
pub fn assumption<'a>(vertices: impl Iterator<Item = &'a Vertex>) -> Option<String> {
    let mut unknown = BTreeSet::new();
    for vertex in vertices {
        let gpus = Gpus::of(vertex);
        if let Some(name) = vertex.attributes.get("gpu")
            && gpus.model.is_none()
            && gpus.count > 0
        {
            unknown.insert(name.as_str());
        }
    }
    if unknown.is_empty() {
        return None;
    }
    let names = some_of(&Vec::from_iter(unknown));
    Some(format!("The catalogue has no GPU named {names}, so the {} stands in.", CATALOG.gpus[DEFAULT_GPU].title))
}

/// Names node types after their GPUs, such as `8-h100`. Those with details are numbered as well.
#[derive(Default)]
pub struct TypeNames {
    numbers: BTreeMap<Gpus, usize>,
}

impl TypeNames {
    pub fn of(&mut self, gpus: &Gpus) -> String {
        let name = format!("{}-{}", gpus.count, gpus.model.as_deref().unwrap_or("gpus"));
        if gpus.details.is_empty() {
            return name;
        }
        let next_number = self.numbers.len() + 1;
        let number = self.numbers.entry(gpus.clone()).or_insert(next_number);
        format!("{name}-{number}")
    }
}
