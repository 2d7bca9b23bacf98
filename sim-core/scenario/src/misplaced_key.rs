//! Refuses an unknown key of a scenario, and names the table in which it, or one much like it, belongs.
//!
//! The tables and their keys are found by offering the schema's types a key that none has, since the refusal lists
//! those that it does have. So there is no second list to keep up.

use crate::explain::UnknownKey;
use crate::schema::Scenario;
use serde_json::{Value, json};
use sim_base::error::{Error, excerpt};
use sim_base::sort;
use sim_base::spelling::{likeness, nearest};
use std::collections::VecDeque;

/// Among the hundreds of keys of all tables, a loose likeness is found by chance.
const MIN_LIKENESS_ELSEWHERE: f64 = 0.8;
/// Beside a better key elsewhere, one of the same table is offered only if it is this alike.
const MIN_LIKENESS_OF_SECOND_CHOICE: f64 = 0.65;
const MAX_TABLES_NAMED: usize = 3;
const NO_KEY: &str = "?";

pub(crate) fn refusal(unknown: &UnknownKey) -> Error {
    let typed = unknown.name;
    let near_here = nearest(typed, &unknown.known);
    let likeness_here = near_here.map_or(0.0, |key| likeness(typed, key));

    let tables = all_tables();
    let all_keys: Vec<&str> = tables.iter().flat_map(|table| &table.keys).map(String::as_str).collect();
    let is_better = |key: &&str| likeness(typed, key) >= MIN_LIKENESS_ELSEWHERE && likeness(typed, key) > likeness_here;
    let Some(key) = nearest(typed, &all_keys).filter(is_better) else {
        return unknown.refusal();
    };
    let mut homes: Vec<&Table> = tables.iter().filter(|table| table.keys.iter().any(|other| other == key)).collect();
    // Whoever misplaces a node's `gpus` does not mean the table `[gpus]`.
    if homes.len() > 1 {
        homes.retain(|table| !table.path.is_empty() || table.inner(key).is_none());
    }
    let places: Vec<String> = homes.into_iter().take(MAX_TABLES_NAMED).map(Table::place).collect();
    let elsewhere = format!("`{key}` {}", places.join(" or "));
    let choices = match near_here {
        Some(here) if likeness_here >= MIN_LIKENESS_OF_SECOND_CHOICE => format!("`{here}`, or {elsewhere}"),
        _ => elsewhere,
    };
    Error::new(format!("unknown key `{}`; did you mean {choices}?", excerpt(typed)))
}

/// One step from a table to a table inside it.
#[derive(Clone)]
pub(crate) enum Step {
    Table(String),
    /// Any entry of a list of tables.
    Entry(String),
    /// Any of the tables that the user names, as under `node_types`.
    Named(String),
}

pub(crate) struct Table {
    pub path: Vec<Step>,
    pub keys: Vec<String>,
}

impl Table {
    /// None if the schema has no table there.
    pub fn at(path: Vec<Step>) -> Option<Self> {
        let mut probe = json!({ NO_KEY: 0 });
        for step in path.iter().rev() {
            probe = step.around(probe);
        }
        // Read as a real scenario is, because any other way compiles the whole schema's reader a second time.
        let refusal = serde_path_to_error::deserialize::<_, Scenario>(&probe).err()?;
        let message = refusal.inner().to_string();
        let unknown = UnknownKey::in_message(&message).filter(|unknown| unknown.name == NO_KEY)?;
        Some(Self { path, keys: unknown.known.into_iter().map(str::to_owned).collect() })
    }

    pub fn inner(&self, key: &str) -> Option<Self> {
        for step in [Step::Table(key.to_owned()), Step::Entry(key.to_owned()), Step::Named(key.to_owned())] {
            let mut path = self.path.clone();
            path.push(step);
            if let Some(table) = Self::at(path) {
                return Some(table);
            }
        }
        None
    }

    fn place(&self) -> String {
        let names: Vec<String> = self.path.iter().map(Step::name).collect();
        match self.path.last() {
            None => "before the first table".to_owned(),
            Some(Step::Entry(_)) => format!("under [[{}]]", names.join(".")),
            Some(Step::Table(_) | Step::Named(_)) => format!("under [{}]", names.join(".")),
        }
    }
}

impl Step {
    fn around(&self, inner: Value) -> Value {
        match self {
            Self::Table(key) => json!({ key: inner }),
            Self::Entry(key) => json!({ key: [inner] }),
            // Any name would do, but for `networks`, which takes only those of networks.
            Self::Named(key) => json!({ key: { "storage": inner } }),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Table(key) | Self::Entry(key) => key.clone(),
            Self::Named(key) => format!("{key}.NAME"),
        }
    }
}

/// The outer ones first, and of those the plain tables.
pub(crate) fn all_tables() -> Vec<Table> {
    let mut tables = Vec::new();
    let mut to_visit: VecDeque<Table> = Table::at(Vec::new()).into_iter().collect();
    while let Some(table) = to_visit.pop_front() {
        let mut inner: Vec<Table> = table.keys.iter().filter_map(|key| table.inner(key)).collect();
        sort::by_key(&mut inner, |inner| !matches!(inner.path.last(), Some(Step::Table(_))));
        to_visit.extend(inner);
        tables.push(table);
    }
    tables
}
