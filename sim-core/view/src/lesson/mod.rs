//! A lesson as the page holds it: the outline of each step, one step with its figures filled in, and the results.

mod hiding;
mod locks;
mod progress;

pub use hiding::Hidden;
pub use locks::Locks;
pub use progress::{Attempt, Progress, Verdict};

use serde::{Deserialize, Serialize};

/// What is known of a step without running any analysis, so that it holds from the moment that the step is shown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The path of the view to show.
    pub view: Option<String>,
    pub locks: Locks,
    pub hidden: Hidden,
    /// The step whose answer uncovers what is hidden: this one, or the next that asks anything.
    pub uncovered_by: usize,
    pub has_question: bool,
    /// The index of the right choice.
    pub answer: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub text: Wording,
    /// The answers on offer, if the step is a question with choices.
    pub choices: Vec<String>,
    /// The index of the right choice.
    pub answer: Option<usize>,
    pub number: Option<NumberQuestion>,
    /// The explanation that follows a guess.
    pub why: String,
    pub goals: Vec<Goal>,
    /// Names the locked keys that differ from the step's start. While there are any, no goal is met.
    pub broken_locks: Option<String>,
    /// The lesson knows how to meet the goals, so it can show the reader.
    pub has_solution: bool,
}

/// A text that may name figures which the step hides.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    pub open: String,
    /// With `?` for each hidden figure.
    pub covered: String,
}

/// A question that is answered by typing a number.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NumberQuestion {
    /// The right answer, in `unit`.
    pub value: f64,
    /// That of a number which is typed without one. It is empty for a count or a ratio.
    pub unit: String,
    /// The share of `value` by which an answer may be off.
    pub within: f64,
    /// The right answer as people read it.
    pub in_words: String,
    /// How near an answer must be, in words.
    pub hint: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// The goal, and how its figure stands now.
    pub text: Wording,
    pub is_met: bool,
}

/// What a reader who is stuck can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Help {
    StartAgain,
    ShowMe,
    /// Gives the locked keys their values from the step's start, and leaves the others.
    PutBack,
}

/// What the end of a lesson shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// Such as "1 of 2 right at the first try."
    pub total: String,
    pub marks: Vec<Mark>,
    /// The place among the built-in lessons of the one to take next.
    pub next_lesson: Option<usize>,
}

/// How the reader did at one question, or at the goals of one step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub task: String,
    pub is_right_at_first_try: bool,
    /// What happened, in a sentence or two.
    pub remark: String,
}

impl Page {
    pub fn are_goals_met(&self) -> bool {
        self.goals.iter().all(|goal| goal.is_met)
    }

    pub fn has_question(&self) -> bool {
        self.answer.is_some() || self.number.is_some()
    }
}
