//! Reads a tree into a type, and rewords serde's errors for someone who has never seen Rust.
//!
//! Serde gives the cause of an error only as a sentence, so that sentence has to be taken apart here.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};
use sim_base::error::{Error, Result, excerpt};

/// An error names the key at fault.
pub fn read_tree<T: DeserializeOwned>(tree: &Value) -> Result<T> {
    read_tree_with(tree, |unknown| unknown.refusal())
}

/// The same, with another way to refuse an unknown key.
pub(crate) fn read_tree_with<T: DeserializeOwned>(tree: &Value, refuse: fn(&UnknownKey) -> Error) -> Result<T> {
    serde_path_to_error::deserialize(tree).map_err(|error| {
        let message = error.inner().to_string();
        let mut explained = match UnknownKey::in_message(&message) {
            Some(unknown) => refuse(&unknown),
            None => reword(&message, error.path()),
        };
        explained.key = error.path().iter().map(key_name).collect();
        explained
    })
}

pub(crate) struct UnknownKey<'a> {
    pub name: &'a str,
    /// The keys of the table in which it stands.
    pub known: Vec<&'a str>,
}

impl<'a> UnknownKey<'a> {
    /// From "unknown field `nodse`, expected one of `kind`, `nodes`".
    pub fn in_message(message: &'a str) -> Option<Self> {
        let details = message.strip_prefix("unknown field ")?;
        let mut quoted_names = details.split('`').skip(1).step_by(2);
        let name = quoted_names.next().unwrap_or_default();
        Some(Self { name, known: quoted_names.collect() })
    }

    pub fn refusal(&self) -> Error {
        Error::unknown("key", self.name, self.known.iter().copied())
    }
}

fn key_name(segment: &Segment) -> String {
    match segment {
        Segment::Seq { index } => index.to_string(),
        other => other.to_string(),
    }
}

fn reword(message: &str, path: &Path) -> Error {
    // "invalid type: string "4", expected u32"
    if let Some(details) = message.strip_prefix("invalid ")
        && let Some((given, expected)) = details.rsplit_once(", expected ")
    {
        let expected = expected_in_plain_words(expected);
        let given = excerpt(&given_in_plain_words(given));
        return Error::new(format!("`{path}` must be {expected}, not {given}"));
    }
    Error::new(message.replace("missing field", "missing key"))
}

fn expected_in_plain_words(expected: &str) -> &str {
    if expected.starts_with("struct") || expected == "a map" {
        return "a table of keys";
    }
    match expected {
        "u32" | "u64" => "a whole number from 0 to 4,294,967,295, without quotes",
        "i32" => "a whole number, without quotes",
        "f64" => "a number, without quotes",
        "a boolean" => "true or false, without quotes",
        "a sequence" => "a list in square brackets",
        "a string" => "text in quotes",
        "an array of length 2" | "fewer elements in array" => "a pair of two",
        other => other,
    }
}

fn given_in_plain_words(given: &str) -> String {
    let value = match given.split_once(": ") {
        Some((_kind_of_mistake, value)) => value,
        None => given,
    };
    value
        .replace("floating point", "the number")
        .replace("integer", "the number")
        .replace("sequence", "a list")
        .replace("string", "the text")
}
