//! Which keys a lesson's step locks.

use crate::form::{NEW_GPU_KEY, TOTAL_GPUS_KEY};
use sim_scenario::schema::Lesson;
use sim_view::lesson::Locks;

/// These change no figure, so no lock holds them.
pub const NEVER_LOCKED: [&str; 7] = ["version", "name", "description", "published", "assumptions", "notices", "lesson"];

pub fn of_step(lesson: &Lesson, step_index: usize) -> Locks {
    let Some(step) = lesson.steps.get(step_index) else { return Locks::default() };
    let mut locks = Locks {
        locked: [&lesson.locked[..], &step.locked].concat(),
        free: step.free.clone().unwrap_or_default(),
        locks_the_rest: step.free.is_some(),
    };
    add_fields_that_are_no_keys(&mut locks.locked);
    add_fields_that_are_no_keys(&mut locks.free);
    locks
}

/// A field that sets another key is locked and freed with that key.
fn add_fields_that_are_no_keys(entries: &mut Vec<String>) {
    for (table, key, field) in [("fabric", "nodes", TOTAL_GPUS_KEY), ("node", "gpu", NEW_GPU_KEY)] {
        if entries.contains(&format!("{table}.{key}")) {
            entries.push(format!("{table}.{field}"));
        }
    }
}
