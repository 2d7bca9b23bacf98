//! Reads scenario text. TOML and JSON become one tree, so both get the same checks and messages.

pub use crate::explain::read_tree;

use crate::explain::read_tree_with;
use crate::schema::{Scenario, VERSION};
use crate::toml::{locate, long_lists, tree as toml_tree};
use crate::{catalog, migrations, misplaced_key, presets};
use serde_json::Value;
use sim_base::error::{Error, Result};

/// Below this, an `f64` holds every whole number exactly.
const MAX_EXACT_INTEGER: f64 = 9e15;

/// A scenario with the text it came from, so that later errors can name their line.
#[derive(Debug, Clone)]
pub struct Document {
    text: String,
    pub scenario: Scenario,
    /// What was typed, less the long lists of parts.
    pub tree: Value,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        match Self::parse_in_batches(text) {
            Some(document) => Ok(document),
            None => Self::parse_whole(text),
        }
    }

    /// Saves memory on a long list of parts. It gives None for any other text, and for one with a mistake.
    fn parse_in_batches(text: &str) -> Option<Self> {
        let (rest, lists) = long_lists::set_aside(text)?;
        let mut document = Self::parse_whole(&rest).ok()?;
        lists.read_into(&mut document.scenario.parts)?;
        document.text = text.to_owned();
        Some(document)
    }

    fn parse_whole(text: &str) -> Result<Self> {
        let mut tree = if is_json(text) { read_json(text)? } else { toml_tree::read(text)? };
        turn_whole_floats_into_integers(&mut tree);
        let scenario = read_scenario(&tree).map_err(|error| locate_error(text, error))?;
        if let Some(table) = tree.as_object_mut() {
            table.shift_remove("parts");
        }
        Ok(Self { text: text.to_owned(), scenario, tree })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text as TOML, which is what edits are applied to.
    pub fn toml(&self) -> Result<String> {
        if !is_json(&self.text) {
            return Ok(self.text.clone());
        }
        let tree = read_json(&self.text)?;
        Ok(toml_tree::write_toml(&tree))
    }

    /// The names at the end of `edits.fail`, if they are all that it adds to `earlier`. It does not compare listed
    /// parts, and gives None if there are any.
    pub fn failures_added_to(&self, earlier: &Self) -> Option<&[String]> {
        let added = self.scenario.edits.fail.strip_prefix(earlier.scenario.edits.fail.as_slice())?;
        let is_otherwise_equal = !added.is_empty() && self.apart_from_failures()? == earlier.apart_from_failures()?;
        if is_otherwise_equal { Some(added) } else { None }
    }

    fn apart_from_failures(&self) -> Option<Value> {
        let parts = &self.scenario.parts;
        if !parts.nodes.is_empty() || !parts.switches.is_empty() || !parts.cables.is_empty() {
            return None;
        }
        let mut tree = self.tree.clone();
        let edits = tree.as_object_mut()?.entry("edits").or_insert(Value::Object(Default::default()));
        edits.as_object_mut()?.shift_remove("fail");
        Some(tree)
    }

    /// Tells one `[lesson]` from another, whatever the rest of the scenario holds.
    pub fn lesson_checksum(&self) -> u32 {
        presets::checksum(&self.tree["lesson"].to_string())
    }

    /// Gives an error that names a key its line and column.
    pub fn place(&self, error: Error) -> Error {
        locate_error(&self.text, error)
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

fn read_json(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| json_syntax_error(&error))
}

fn json_syntax_error(error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let mut located = Error::new(format!("not valid JSON: {cause}")).on_line(error.line());
    located.column = Some(error.column().max(1));
    located
}

/// Programs write 8 as 8.0, which a key that counts things would refuse.
fn turn_whole_floats_into_integers(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                turn_whole_floats_into_integers(item);
            }
        }
        Value::Object(table) => {
            for item in table.values_mut() {
                turn_whole_floats_into_integers(item);
            }
        }
        Value::Number(number) if number.is_f64() => {
            let float = number.as_f64().unwrap_or_default();
            if float.fract() == 0.0 && float.abs() < MAX_EXACT_INTEGER {
                *value = Value::from(float as i64);
            }
        }
        _ => {}
    }
}

fn locate_error(text: &str, error: Error) -> Error {
    if error.key.is_empty() || error.line.is_some() {
        return error;
    }
    let offset = if is_json(text) { locate::in_json(text, &error.key) } else { locate::in_toml(text, &error.key) };
    match offset {
        Some(offset) => error.at_offset(text, offset),
        None => error,
    }
}

fn read_scenario(tree: &Value) -> Result<Scenario> {
    // The version comes first, because a newer version's unknown keys are no typing mistakes.
    check_version(tree)?;
    let mut scenario: Scenario = read_tree_with(tree, misplaced_key::refusal)?;
    migrations::apply(&mut scenario);
    if let Some(fabric) = tree["fabric"].as_object() {
        for key in fabric.keys() {
            scenario.fabric.kind.check_key(key)?;
        }
    }
    catalog::follow_switches(&mut scenario, !tree["fabric"]["technology"].is_null())?;
    Ok(scenario)
}

fn check_version(tree: &Value) -> Result<()> {
    let version = tree["version"].as_u64().unwrap_or(VERSION);
    if version == VERSION {
        return Ok(());
    }
    let advice = if version > VERSION { "open it in a newer Fabricscope" } else { "versions start at 1" };
    let message = format!("this scenario is version {version} and this release reads version {VERSION}: {advice}");
    Err(Error::new(message).under(&["version"]))
}
