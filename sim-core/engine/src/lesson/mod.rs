//! A scenario's `[lesson]`, with the simulation's figures put into its texts and its goals checked.

mod figures;
pub mod locks;
pub mod number;
pub mod restart;
mod results;

pub use results::results;

use crate::lesson_syntax::{Expression, fill_in, parse_settings};
use figures::Figures;
use sim_analysis::model::Model;
use sim_base::error::{Error, Result};
use sim_scenario::schema::{Lesson, LessonGoal, LessonStep};
use sim_view::lesson::{Goal, Hidden, Outline, Page, Wording};
use sim_view::sweep::Probe;

pub fn outlines(lesson: &Lesson) -> Vec<Outline> {
    let mut outlines = Vec::new();
    for (index, step) in lesson.steps.iter().enumerate() {
        outlines.push(Outline {
            view: step.view.clone(),
            locks: locks::of_step(lesson, index),
            hidden: Hidden::of(&hidden_probes(step)),
            uncovered_by: lesson.next_task(index).unwrap_or(index),
            has_question: step.has_question(),
            answer: right_choice(step),
        });
    }
    outlines
}

/// One step, counting from 0. `model` is the scenario as the reader has it, and `start` as the step began.
///
/// A question and its explanation were written for `start`, and might be false of anything else. So only the goals,
/// and a plain `{figure}` in the step's text, follow the reader's changes.
pub fn page(model: &Model, start: &Model, step_index: usize) -> Result<Page> {
    let step = step_of(model, step_index)?;
    let mut now = Figures::of(model);
    let mut at_start = Figures::of(start);
    let text = Wording {
        open: step_text(step, &[], &mut now, &mut at_start)?,
        covered: step_text(step, &hidden_probes(step), &mut now, &mut at_start)?,
    };
    let mut choices = Vec::new();
    for choice in &step.choices {
        choices.push(at_start.fill_in(choice)?);
    }
    let number = match &step.number {
        Some(spec) => Some(number::question(spec, &mut at_start)?),
        None => None,
    };

    let mut goals = check_goals(step, &mut now);
    let broken_locks = if goals.is_empty() { None } else { locks::broken(model, start, step_index) };
    if broken_locks.is_some() {
        for goal in &mut goals {
            goal.is_met = false;
        }
    }
    Ok(Page {
        text,
        choices,
        answer: right_choice(step),
        number,
        why: at_start.fill_in(&step.why)?,
        goals,
        broken_locks,
        has_solution: !parse_settings(&step.solution)?.is_empty(),
    })
}

/// Whether the step's goals are met, with its locks whole.
pub fn is_solved(model: &Model, start: &Model, step_index: usize) -> Result<bool> {
    if locks::broken(model, start, step_index).is_some() {
        return Ok(false);
    }
    let goals = check_goals(step_of(model, step_index)?, &mut Figures::of(model));
    Ok(goals.iter().all(|goal| goal.is_met))
}

fn step_of(model: &Model, step_index: usize) -> Result<&LessonStep> {
    let steps = &model.scenario().lesson.steps;
    steps.get(step_index).ok_or_else(|| Error::new("the lesson has no such step"))
}

fn right_choice(step: &LessonStep) -> Option<usize> {
    step.answer.map(|number| number as usize - 1)
}

/// The names were checked when the scenario was opened.
fn hidden_probes(step: &LessonStep) -> Vec<Probe> {
    step.hide.iter().filter_map(|name| name.parse().ok()).collect()
}

/// A figure of a changed scenario is never hidden: its author gives it as something to reason from.
fn step_text(step: &LessonStep, hidden: &[Probe], now: &mut Figures, at_start: &mut Figures) -> Result<String> {
    fill_in(&step.text, |expression| {
        let is_plain = expression.settings.is_empty() && expression.compared_settings.is_none();
        if !is_plain {
            at_start.in_words_or_why_not(expression)
        } else if hidden.contains(&expression.probe) {
            Hidden::MASK.to_owned()
        } else {
            now.in_words_or_why_not(expression)
        }
    })
}

fn check_goals(step: &LessonStep, figures: &mut Figures) -> Vec<Goal> {
    let hidden = hidden_probes(step);
    step.goals.iter().map(|goal| check_goal(goal, &hidden, figures)).collect()
}

fn check_goal(goal: &LessonGoal, hidden: &[Probe], figures: &mut Figures) -> Goal {
    let figure = figures.goal_figure(&goal.figure);
    let divisor = match &goal.over {
        Some(expression) => figures.goal_figure(expression).and_then(|divisor| divisor.amount),
        None => Some(1.0),
    };
    let is_met = match (figure.as_ref().and_then(|figure| figure.amount), divisor) {
        (Some(amount), Some(divisor)) => is_within_bounds(goal, amount / divisor),
        _ => false,
    };

    let value = figure.as_ref().map_or("none", |figure| &figure.value);
    let is_hidden = Expression::parse(&goal.figure).is_ok_and(|expression| hidden.contains(&expression.probe));
    let covered_value = if is_hidden { Hidden::MASK } else { value };
    let with_value = |value: &str| format!("{} (now {value})", goal.text);
    Goal { text: Wording { open: with_value(value), covered: with_value(covered_value) }, is_met }
}

fn is_within_bounds(goal: &LessonGoal, amount: f64) -> bool {
    let is_high_enough = goal.at_least.is_none_or(|min| amount >= min);
    let is_low_enough = goal.at_most.is_none_or(|max| amount <= max);
    is_high_enough && is_low_enough
}
