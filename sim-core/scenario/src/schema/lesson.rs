//! The `[lesson]` table.

use serde::Deserialize;

/// A guided tour of the scenario.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Lesson {
    /// Keys or whole tables that the reader may not change in any step, such as `node.nic_rate` or `edits`.
    pub locked: Vec<String>,
    /// The steps, in order.
    pub steps: Vec<LessonStep>,
}

impl Lesson {
    /// The first step from this one on that has a question or goals.
    pub fn next_task(&self, step_index: usize) -> Option<usize> {
        let is_task = |step: &LessonStep| step.has_question() || !step.goals.is_empty();
        (step_index..self.steps.len()).find(|&index| is_task(&self.steps[index]))
    }
}

/// One step. Its texts may name figures in braces, such as `{bisection with fabric.nodes=64}`.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LessonStep {
    /// What the step says or asks.
    pub text: String,
    /// The tab to show, such as `bisection` or `jobs/gantt`.
    pub view: Option<String>,
    /// The answers that a question offers.
    pub choices: Vec<String>,
    /// The number of the right choice, from 1.
    pub answer: Option<u32>,
    /// A question that is answered by typing a number.
    pub number: Option<LessonNumber>,
    /// The explanation that follows a guess.
    pub why: String,
    /// What the reader must reach before going on.
    pub goals: Vec<LessonGoal>,
    /// Keys and values that meet the goals, such as `fabric.nodes=2; fabric.kind=star`.
    pub solution: String,
    /// Keys or whole tables that the reader may not change in this step, besides those that the lesson locks.
    pub locked: Vec<String>,
    /// The only keys or tables that the reader may change in this step.
    pub free: Option<Vec<String>>,
    /// The names of figures that are not shown until the step is answered, such as `bisection`.
    pub hide: Vec<String>,
}

impl LessonStep {
    pub fn has_question(&self) -> bool {
        !self.choices.is_empty() || self.number.is_some()
    }
}

/// The number that a step asks for: a figure, or a value.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LessonNumber {
    /// The figure that is the right answer, such as `bisection with fabric.nodes=64`.
    pub figure: Option<String>,
    /// The right answer, in place of a figure.
    pub value: Option<f64>,
    /// The unit that the reader answers in, such as `µs`. The default is the figure's.
    pub unit: Option<String>,
    /// The share of the right answer by which the reader may be off. The default is 0.1.
    pub within: Option<f64>,
}

/// A bound on a figure.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LessonGoal {
    /// The goal in words.
    pub text: String,
    /// The name of the figure, such as `bisection`.
    pub figure: String,
    /// Another figure, which the first is divided by.
    pub over: Option<String>,
    /// The smallest value that meets the goal.
    pub at_least: Option<f64>,
    /// The largest value that meets the goal.
    pub at_most: Option<f64>,
}
