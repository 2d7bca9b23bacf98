//! Which keys of the scenario a lesson's step keeps the reader from changing.

use serde::{Deserialize, Serialize};

/// Each entry is a key or a whole table, with its parts joined by dots.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Locks {
    pub locked: Vec<String>,
    pub free: Vec<String>,
    /// Whether a key that no entry covers is locked.
    pub locks_the_rest: bool,
}

impl Locks {
    pub fn is_empty(&self) -> bool {
        self.locked.is_empty() && !self.locks_the_rest
    }

    /// The entry that names the key most closely decides. Of two alike, the free one does.
    pub fn holds(&self, key: &str) -> bool {
        let locked = closest_entry(&self.locked, key);
        let free = closest_entry(&self.free, key);
        if locked == 0 && free == 0 { self.locks_the_rest } else { locked > free }
    }
}

/// The length of the longest entry that is the key or a table round it, or 0 if there is none.
fn closest_entry(entries: &[String], key: &str) -> usize {
    let mut longest = 0;
    for entry in entries {
        if let Some(rest) = key.strip_prefix(entry.as_str())
            && (rest.is_empty() || rest.starts_with('.'))
        {
            longest = longest.max(entry.len());
        }
    }
    longest
}
