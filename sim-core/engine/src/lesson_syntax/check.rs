//! Finds the mistakes in a lesson when it is opened, without running any analysis.

use super::{Expression, fill_in, locks, number, parse_settings};
use sim_base::error::{Error, Result};
use sim_scenario::key_path;
use sim_scenario::schema::{Lesson, LessonGoal, LessonStep};
use sim_view::sweep::Probe;
use sim_view::tabs::View;

pub fn check(lesson: &Lesson) -> Result<()> {
    check_keys(&lesson.locked).map_err(|error| error.under(&["lesson", "locked"]))?;
    if lesson.steps.is_empty() && !lesson.locked.is_empty() {
        return Err(Error::new("`locked` needs a lesson with steps").under(&["lesson", "locked"]));
    }
    for (index, step) in lesson.steps.iter().enumerate() {
        let in_step = |error: Error| error.under(&["lesson", "steps", &index.to_string()]);
        check_step(step).map_err(in_step)?;
        check_locks(lesson, index).map_err(in_step)?;
        check_hidden(lesson, index).map_err(|error| in_step(error.under(&["hide"])))?;
    }
    Ok(())
}

fn check_step(step: &LessonStep) -> Result<()> {
    if let Some(path) = &step.view {
        View::from_path(path).map_err(|error| error.under(&["view"]))?;
    }
    check_text(&step.text, "text")?;
    check_text(&step.why, "why")?;
    for choice in &step.choices {
        check_text(choice, "choices")?;
    }
    check_answer(step)?;
    if let Some(spec) = &step.number {
        if !step.choices.is_empty() {
            return Err(Error::new("a step asks either for a `number` or for one of `choices`").under(&["number"]));
        }
        number::check(spec).map_err(|error| error.under(&["number"]))?;
    }
    check_goals(&step.goals).map_err(|error| error.under(&["goals"]))?;
    parse_settings(&step.solution).map_err(|error| error.under(&["solution"]))?;
    Ok(())
}

fn check_keys(keys: &[String]) -> Result<()> {
    for key in keys {
        key_path::check(key)?;
        let table = key.split('.').next().unwrap_or_default();
        if locks::NEVER_LOCKED.contains(&table) {
            return Err(Error::new(format!("`{key}` changes no figure, so it is always free")));
        }
    }
    Ok(())
}

fn check_locks(lesson: &Lesson, step_index: usize) -> Result<()> {
    let step = &lesson.steps[step_index];
    let free = step.free.as_deref().unwrap_or_default();
    check_keys(&step.locked).map_err(|error| error.under(&["locked"]))?;
    check_keys(free).map_err(|error| error.under(&["free"]))?;
    if let Some(key) = free.iter().find(|key| step.locked.contains(key)) {
        return Err(Error::new(format!("`{key}` is both locked and free in this step")).under(&["free"]));
    }
    let locks = locks::of_step(lesson, step_index);
    for (key, _) in parse_settings(&step.solution)? {
        if locks.holds(&key) {
            return Err(Error::new(format!("`solution` sets `{key}`, which this step locks")).under(&["solution"]));
        }
    }
    Ok(())
}

fn check_hidden(lesson: &Lesson, step_index: usize) -> Result<()> {
    let names = &lesson.steps[step_index].hide;
    for name in names {
        name.parse::<Probe>()?;
    }
    if !names.is_empty() && lesson.next_task(step_index).is_none() {
        return Err(Error::new("`hide` needs a question or a goal, in this step or a later one"));
    }
    Ok(())
}

fn check_text(text: &str, key: &str) -> Result<()> {
    fill_in(text, |_| String::new()).map_err(|error| error.under(&[key]))?;
    Ok(())
}

fn check_answer(step: &LessonStep) -> Result<()> {
    let is_valid = match step.answer {
        Some(number) => (1..=step.choices.len()).contains(&(number as usize)),
        None => step.choices.is_empty(),
    };
    if !is_valid {
        return Err(Error::new("`answer` is the number of one of `choices`, from 1").under(&["answer"]));
    }
    Ok(())
}

fn check_goals(goals: &[LessonGoal]) -> Result<()> {
    for goal in goals {
        Expression::parse(&goal.figure)?;
        if let Some(divisor) = &goal.over {
            Expression::parse(divisor)?;
        }
    }
    if goals.iter().any(|goal| goal.at_least.is_none() && goal.at_most.is_none()) {
        return Err(Error::new("a goal needs `at_least` or `at_most`"));
    }
    Ok(())
}
