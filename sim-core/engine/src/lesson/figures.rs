//! Computes the figures that a lesson names, and puts them into words.

use crate::edit;
use crate::lesson_syntax::{Expression, Settings, fill_in};
use crate::plans::probe::{self, Source};
use sim_analysis::model::Model;
use sim_base::error::Result;
use sim_view::edit::Edit;
use sim_view::figure::Figure;

/// Computes figures on demand. Each analysis runs once for each changed scenario.
pub(super) struct Figures<'a> {
    model: &'a Model,
    runs: Vec<Run>,
}

/// One analysis of one changed scenario.
struct Run {
    source: Source,
    settings: Settings,
    figures: Result<Vec<Figure>>,
}

impl<'a> Figures<'a> {
    pub fn of(model: &'a Model) -> Self {
        Self { model, runs: Vec::new() }
    }

    pub fn fill_in(&mut self, text: &str) -> Result<String> {
        fill_in(text, |expression| self.in_words_or_why_not(expression))
    }

    /// The reader may have changed the scenario so that a figure no longer exists.
    pub fn in_words_or_why_not(&mut self, expression: &Expression) -> String {
        match self.in_words(expression) {
            Ok(words) => words,
            Err(error) => format!("(no figure: {})", error.message),
        }
    }

    fn in_words(&mut self, expression: &Expression) -> Result<String> {
        let before = self.figure(expression, &expression.settings)?;
        let Some(compared_settings) = &expression.compared_settings else {
            return Ok(before.value);
        };
        let after = self.figure(expression, compared_settings)?;
        Ok(describe_change(&before, &after))
    }

    pub fn goal_figure(&mut self, text: &str) -> Option<Figure> {
        let expression = Expression::parse(text).ok()?;
        self.figure(&expression, &expression.settings).ok()
    }

    /// The expression's figure, of the scenario with these settings.
    pub fn figure(&mut self, expression: &Expression, settings: &Settings) -> Result<Figure> {
        match &self.run(Source::of_probe(expression.probe), settings).figures {
            Ok(figures) => probe::select(figures, expression.probe),
            Err(error) => Err(error.clone()),
        }
    }

    fn run(&mut self, source: Source, settings: &Settings) -> &Run {
        if let Some(index) = self.runs.iter().position(|run| run.source == source && run.settings == *settings) {
            return &self.runs[index];
        }
        let figures = analyze_with(self.model, source, settings);
        self.runs.push(Run { source, settings: settings.clone(), figures });
        &self.runs[self.runs.len() - 1]
    }
}

fn analyze_with(model: &Model, source: Source, settings: &Settings) -> Result<Vec<Figure>> {
    if settings.is_empty() {
        return source.figures(model);
    }
    let edited = edit::apply(model, &Edit::SetAll(settings.clone()))?;
    source.figures(&edited.model)
}

/// Such as "25% lower".
fn describe_change(before: &Figure, after: &Figure) -> String {
    let Some(percent) = percent_change(before, after) else {
        return format!("{} and then {}", before.value, after.value);
    };
    if percent == 0.0 {
        return "no different".to_owned();
    }
    let direction = if percent < 0.0 { "lower" } else { "higher" };
    format!("{}% {direction}", percent.abs())
}

/// In whole percent. An interval has none, and nor has a change from zero.
fn percent_change(before: &Figure, after: &Figure) -> Option<f64> {
    let ratio = after.amount? / before.amount?;
    let percent = (100.0 * (ratio - 1.0)).round();
    if percent.is_finite() { Some(percent) } else { None }
}
