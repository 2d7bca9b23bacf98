//! A question that is answered by a number: what is right, in which unit, and whether an answer is near enough.

use super::figures::Figures;
use super::typed_number::{self, conversion, is_physical, with_unit};
use crate::lesson_syntax::Expression;
use sim_base::error::{Error, Result, excerpt};
use sim_base::words::{percent, rounded};
use sim_scenario::schema::LessonNumber;
use sim_view::lesson::{NumberQuestion, Verdict};
use sim_view::sweep::Probe;

const DEFAULT_WITHIN: f64 = 0.1;
/// Keeps an answer at the very edge of the tolerance from being lost to rounding.
const ROUNDING_SLACK: f64 = 1e-9;
const DIGITS_OF_VALUE: i32 = 6;

/// Finds the mistakes in a question without running any analysis.
pub(crate) fn check(spec: &LessonNumber) -> Result<()> {
    if spec.within.is_some_and(|within| !(0.0..=1.0).contains(&within)) {
        return Err(Error::new("`within` is a share from 0 to 1: write 0.1 for 10%").under(&["within"]));
    }
    if spec.figure.is_some() == spec.value.is_some() {
        return Err(Error::new("`number` needs either a `figure` or a `value`"));
    }
    let Some(figure) = &spec.figure else { return Ok(()) };
    let expression = Expression::parse(figure).map_err(|error| error.under(&["figure"]))?;
    if expression.compared_settings.is_some() {
        return Err(Error::new("a number is one figure: write `with`, not `from` and `to`").under(&["figure"]));
    }
    if let Some(unit) = &spec.unit {
        amount_to_unit(expression.probe, unit).map_err(|error| error.under(&["unit"]))?;
    }
    Ok(())
}

pub(super) fn question(spec: &LessonNumber, at_start: &mut Figures) -> Result<NumberQuestion> {
    let within = spec.within.unwrap_or(DEFAULT_WITHIN);
    let hint =
        if within == 0.0 { "It must be exact.".to_owned() } else { format!("Within {} is right.", percent(within)) };
    let Some(figure_text) = &spec.figure else {
        let value = spec.value.unwrap_or_default();
        let unit = spec.unit.clone().unwrap_or_default();
        let in_words = with_unit(&rounded(value, DIGITS_OF_VALUE), &unit);
        return Ok(NumberQuestion { value, unit, within, in_words, hint });
    };

    let expression = Expression::parse(figure_text)?;
    let figure = at_start.figure(&expression, &expression.settings)?;
    let Some(amount) = figure.amount else {
        return Err(Error::new(format!("`{}` is {}, which is not one number", expression.probe, figure.value)));
    };
    let unit = match (&spec.unit, unit_of(expression.probe)) {
        (Some(unit), _) => unit,
        // The reader answers in the terms that the page shows such a figure in.
        (None, "") if figure.value.ends_with('%') => "%",
        (None, "B") => "GB",
        (None, unit) => unit,
    };
    let value = amount * amount_to_unit(expression.probe, unit)?;
    Ok(NumberQuestion { value, unit: unit.to_owned(), within, in_words: figure.value, hint })
}

/// An error says why the text is no answer at all, which costs the reader no try.
pub fn judge(question: &NumberQuestion, typed: &str) -> Result<Verdict> {
    let answer = typed_number::read(typed, &question.unit)?;
    let tolerance = question.value.abs() * (question.within + ROUNDING_SLACK);
    let verdict = if answer > question.value + tolerance {
        Verdict::TooHigh
    } else if answer < question.value - tolerance {
        Verdict::TooLow
    } else {
        Verdict::Right
    };
    Ok(verdict)
}

/// The answer with the unit that it was taken to have.
pub(super) fn as_understood(question: &NumberQuestion, typed: &str) -> String {
    let typed = excerpt(typed.trim());
    let is_bare = typed.ends_with(|last: char| last.is_ascii_digit()) && !typed.contains('$');
    if is_bare { with_unit(&typed, &question.unit) } else { typed }
}

/// That of the figure's amount. The days to train have theirs in their label.
fn unit_of(probe: Probe) -> &'static str {
    if probe == Probe::Days { "days" } else { probe.unit() }
}

/// What the figure's amount is multiplied by to be in `unit`.
fn amount_to_unit(probe: Probe, unit: &str) -> Result<f64> {
    let own_unit = unit_of(probe);
    let factor = match (own_unit, unit) {
        ("", "%") => Some(100.0),
        // A count may be given the name of what it counts.
        ("", _) if !is_physical(unit) => Some(1.0),
        _ => conversion(own_unit, unit),
    };
    let own = if own_unit.is_empty() { "a plain number".to_owned() } else { format!("in {own_unit}") };
    factor.ok_or_else(|| Error::new(format!("`{probe}` is {own}, which cannot be given in `{}`", excerpt(unit))))
}
