//! The figure and the unit of a question that is answered by a number.

use super::Expression;
use super::typed_number::{conversion, is_physical};
use sim_base::error::{Error, Result, excerpt};
use sim_scenario::schema::LessonNumber;
use sim_view::sweep::Probe;

/// Finds the mistakes in a question without running any analysis.
pub(super) fn check(spec: &LessonNumber) -> Result<()> {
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

/// That of the figure's amount. The days to train have theirs in their label.
pub fn unit_of(probe: Probe) -> &'static str {
    if probe == Probe::Days { "days" } else { probe.unit() }
}

/// What the figure's amount is multiplied by to be in `unit`.
pub fn amount_to_unit(probe: Probe, unit: &str) -> Result<f64> {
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
