//! A question that is answered by a number: what is right, in which unit, and whether an answer is near enough.

use super::figures::Figures;
use crate::lesson_syntax::Expression;
use crate::lesson_syntax::number::{amount_to_unit, unit_of};
use crate::lesson_syntax::typed_number::{self, with_unit};
use sim_base::error::{Error, Result, excerpt};
use sim_base::words::{percent, rounded};
use sim_scenario::schema::LessonNumber;
use sim_view::lesson::{NumberQuestion, Verdict};

const DEFAULT_WITHIN: f64 = 0.1;
/// Keeps an answer at the very edge of the tolerance from being lost to rounding.
const ROUNDING_SLACK: f64 = 1e-9;
const DIGITS_OF_VALUE: i32 = 6;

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
