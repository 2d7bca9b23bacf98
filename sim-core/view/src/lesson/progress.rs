//! What a reader has done at each step of a lesson. Links hold it as JSON, so its keys stay.

use super::{Hidden, Outline};
use serde::{Deserialize, Serialize};
use sim_base::named_enum;

named_enum! {
    Verdict, "verdict" {
        Right = "right",
        Wrong = "wrong",
        TooHigh = "too-high",
        TooLow = "too-low",
    }
}

impl Verdict {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Right => "Right.",
            Self::Wrong => "Not so.",
            Self::TooHigh => "Too high.",
            Self::TooLow => "Too low.",
        }
    }
}

/// An answer is the index of a choice, or a number as it was typed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    pub first_answer: String,
    pub first_verdict: Option<Verdict>,
    /// The answer on show, which may be a later one.
    pub answer: String,
    pub verdict: Option<Verdict>,
    pub has_met_goals: bool,
    /// The reader asked to be shown the solution before meeting the goals.
    pub was_shown: bool,
}

/// One attempt for each step, as far as the reader has done anything.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Progress(Vec<Attempt>);

impl Progress {
    pub fn at(&self, step: usize) -> Attempt {
        self.0.get(step).cloned().unwrap_or_default()
    }

    fn at_mut(&mut self, step: usize) -> &mut Attempt {
        while self.0.len() <= step {
            self.0.push(Attempt::default());
        }
        &mut self.0[step]
    }

    pub fn record_answer(&mut self, step: usize, answer: String, verdict: Verdict) {
        let attempt = self.at_mut(step);
        if attempt.first_verdict.is_none() {
            attempt.first_answer = answer.clone();
            attempt.first_verdict = Some(verdict);
        }
        attempt.answer = answer;
        attempt.verdict = Some(verdict);
    }

    pub fn record_choice(&mut self, step: usize, choice: usize, right_choice: Option<usize>) {
        let verdict = if right_choice == Some(choice) { Verdict::Right } else { Verdict::Wrong };
        self.record_answer(step, choice.to_string(), verdict);
    }

    /// The question is asked anew, but its first answer stands.
    pub fn withdraw_answer(&mut self, step: usize) {
        let attempt = self.at_mut(step);
        attempt.answer.clear();
        attempt.verdict = None;
    }

    pub fn record_goals_met(&mut self, step: usize) {
        self.at_mut(step).has_met_goals = true;
    }

    pub fn record_show_me(&mut self, step: usize) {
        let attempt = self.at_mut(step);
        attempt.was_shown |= !attempt.has_met_goals;
    }

    /// What is still hidden at this step.
    pub fn hidden(&self, outlines: &[Outline], step: usize) -> Hidden {
        let Some(outline) = outlines.get(step) else { return Hidden::default() };
        let attempt = self.at(outline.uncovered_by);
        let has_question = outlines.get(outline.uncovered_by).is_some_and(|asking| asking.has_question);
        let is_answered = if has_question { attempt.verdict.is_some() } else { attempt.has_met_goals };
        if is_answered { Hidden::default() } else { outline.hidden.clone() }
    }
}
