//! The end of a lesson: what was right at the first try, and what comes next.

use super::figures::Figures;
use super::restart;
use super::{number, right_choice};
use sim_analysis::model::Model;
use sim_base::error::Result;
use sim_scenario::presets::LESSONS;
use sim_scenario::schema::LessonStep;
use sim_view::lesson::{Attempt, Mark, Progress, Results, Verdict};

pub fn results(model: &Model, opened_text: &str, progress: &Progress) -> Result<Results> {
    let mut marks = Vec::new();
    for (index, step) in model.scenario().lesson.steps.iter().enumerate() {
        let attempt = progress.at(index);
        if step.has_question() {
            let start = restart::start_again(model, opened_text, index).ok();
            let mut at_start = Figures::of(start.as_ref().unwrap_or(model));
            marks.push(question_mark(step, &attempt, &mut at_start)?);
        }
        if !step.goals.is_empty() {
            marks.push(goals_mark(step, &attempt));
        }
    }
    let right = marks.iter().filter(|mark| mark.is_right_at_first_try).count();
    let total = if marks.is_empty() {
        "It had no question and no goal.".to_owned()
    } else {
        format!("{right} of {} right at the first try.", marks.len())
    };
    let place = LESSONS.iter().position(|lesson| lesson.name() == model.scenario().name);
    let next_lesson = place.map(|place| place + 1).filter(|&next| next < LESSONS.len());
    Ok(Results { total, marks, next_lesson })
}

fn question_mark(step: &LessonStep, attempt: &Attempt, at_start: &mut Figures) -> Result<Mark> {
    let given;
    let right;
    if let Some(spec) = &step.number {
        let question = number::question(spec, at_start)?;
        given = number::as_understood(&question, &attempt.first_answer);
        right = question.in_words;
    } else {
        given = quoted_choice(step, attempt.first_answer.parse().ok(), at_start)?;
        right = quoted_choice(step, right_choice(step), at_start)?;
    }
    let remark = match attempt.first_verdict {
        None => "Not answered.".to_owned(),
        Some(Verdict::Right) => format!("Right at the first try: {given}."),
        Some(Verdict::Wrong) => format!("You first chose {given}. The answer is {right}."),
        Some(Verdict::TooHigh) => format!("You first said {given}, which is too high. The answer is {right}."),
        Some(Verdict::TooLow) => format!("You first said {given}, which is too low. The answer is {right}."),
    };
    let task = question_in(&at_start.fill_in(&step.text)?).to_owned();
    Ok(Mark { task, is_right_at_first_try: attempt.first_verdict == Some(Verdict::Right), remark })
}

fn quoted_choice(step: &LessonStep, index: Option<usize>, at_start: &mut Figures) -> Result<String> {
    match index.and_then(|index| step.choices.get(index)) {
        Some(choice) => Ok(format!("“{}”", at_start.fill_in(choice)?)),
        None => Ok("another answer".to_owned()),
    }
}

/// The last sentence that asks, without what leads up to it. A text that has no question mark is given whole.
fn question_in(text: &str) -> &str {
    let Some(end) = text.rfind('?') else { return text };
    let start = text[..end].rfind(". ").map_or(0, |full_stop| full_stop + ". ".len());
    &text[start..=end]
}

/// A step's goals are met together, and most of them only guard the main one. So they share a mark.
fn goals_mark(step: &LessonStep, attempt: &Attempt) -> Mark {
    let remark = if attempt.was_shown {
        "You were shown the solution."
    } else if attempt.has_met_goals {
        "Met without Show me."
    } else {
        "Not met."
    };
    let goals: Vec<&str> = step.goals.iter().map(|goal| goal.text.as_str()).collect();
    Mark {
        task: goals.join(" · "),
        is_right_at_first_try: attempt.has_met_goals && !attempt.was_shown,
        remark: remark.to_owned(),
    }
}
