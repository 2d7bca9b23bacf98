//! Words a refusal for someone who filled in a form, and has seen neither keys nor TOML.

use crate::form::label_of;
use sim_base::error::Error;

/// What the scenario's reader says of TOML, and what holds for a field.
const FORM_WORDS: [(&str, &str); 6] = [
    (", without quotes", ""),
    ("text in quotes", "text"),
    ("a list in square brackets", "a list with commas between its entries"),
    (", not the text ", ", not "),
    (", not the number ", ", not "),
    ("`kind = \"inference\"`", "the kind `inference`"),
];

/// The keys of `[racks]` that a refusal of any other key may point to.
const RACK_LIMITS: [&str; 5] = ["power", "cooling", "height", "nodes_per_rack", "split_domains"];

/// It also drops the line, which means nothing to someone who did not type the text. The key stays, so that a
/// form can show the refusal beside its field.
pub(super) fn in_form_words(error: Error) -> Error {
    let mut message = error.message;
    for (of_toml, of_form) in FORM_WORDS {
        message = message.replace(of_toml, of_form);
    }
    for key in RACK_LIMITS {
        if let Some(label) = label_of(&["racks".to_owned(), key.to_owned()]) {
            message = message.replace(&format!("`racks.{key}`"), &format!("“{label}”"));
        }
    }
    if let Some(label) = label_of(&error.key) {
        message = with_label(&message, &error.key, &label);
    }
    let mut refusal = Error::new(message);
    refusal.key = error.key;
    refusal
}

/// Calls the key at fault by the label of its field.
fn with_label(message: &str, key: &[String], label: &str) -> String {
    // The reader names a value of the wrong type by its whole path, such as `workload.jobs[0].count`.
    if let Some((subject, demand)) = message.split_once("` must be ")
        && let Some(path) = subject.strip_prefix('`')
        && path.contains('.')
        && !path.contains('`')
    {
        return format!("“{label}” must be {demand}");
    }
    match key.last() {
        Some(name) => message.replace(&format!("`{name}`"), &format!("“{label}”")),
        None => message.to_owned(),
    }
}
