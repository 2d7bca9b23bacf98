//! Takes a lesson's scenario back to where a step begins, or on to where its goals are met, from any state.

use crate::lesson::{self, locks};
use crate::lesson_syntax::parse_settings;
use crate::validation;
use sim_analysis::model::Model;
use sim_base::error::Result;
use sim_scenario::document::Document;
use sim_scenario::presets;
use sim_view::edit::Edit;

/// The scenario as a reader finds it at this step, who has solved each earlier one as the lesson does.
/// `opened_text` stands for the lesson's beginning, unless the lesson is one of those built in.
pub fn start_again(model: &Model, opened_text: &str, step_index: usize) -> Result<Model> {
    let mut restarted = beginning(model, opened_text)?;
    for earlier_step in 0..step_index {
        restarted = with_solution(&restarted, &restarted, earlier_step)?;
    }
    Ok(restarted)
}

/// The reader's own changes stay, unless they are locked or keep the solution from meeting the goals.
pub fn show_me(model: &Model, opened_text: &str, step_index: usize) -> Result<Model> {
    let known_start = start_again(model, opened_text, step_index).ok();
    let start = known_start.as_ref().unwrap_or(model);
    if let Some(mended) = locks::put_back(model, start, step_index)
        && let Ok(solved) = with_solution(&mended, start, step_index)
        && lesson::is_solved(&solved, start, step_index)?
    {
        return Ok(solved);
    }
    start_again(model, opened_text, step_index + 1)
}

/// The reader's changes of other keys stay, unless they do not fit the locked ones.
pub fn put_back(model: &Model, opened_text: &str, step_index: usize) -> Result<Model> {
    let start = start_again(model, opened_text, step_index)?;
    Ok(locks::put_back(model, &start, step_index).unwrap_or(start))
}

/// A link holds the reader's changes, so a built-in lesson is taken afresh.
fn beginning(model: &Model, opened_text: &str) -> Result<Model> {
    let checksum = model.document.lesson_checksum();
    for built_in in presets::LESSONS.iter().filter(|lesson| lesson.name() == model.scenario().name) {
        if built_in.had_lesson(checksum) || Document::parse(built_in.text)?.lesson_checksum() == checksum {
            return validation::open(built_in.text);
        }
    }
    let opened = validation::open(opened_text)?;
    if opened.document.lesson_checksum() == checksum {
        return Ok(opened);
    }
    // The lesson has been rewritten since it was opened, and going back would lose its author's work.
    validation::open(model.document.text())
}

fn with_solution(model: &Model, start: &Model, step_index: usize) -> Result<Model> {
    let step = model.scenario().lesson.steps.get(step_index);
    let settings = parse_settings(step.map_or("", |step| &step.solution))?;
    Ok(locks::apply_keeping_size(model, start, step_index, &Edit::SetAll(settings))?.model)
}
