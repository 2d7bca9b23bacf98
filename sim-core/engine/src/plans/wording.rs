//! What the wording of all plans shares.

use sim_base::certainty::Certainty;
use sim_view::figure::Figure;

/// A figure that rests on a model. `amount` is its number, and `value` the same as people read it.
pub fn estimate(key: &str, label: &str, amount: f64, value: impl ToString) -> Figure {
    Figure::new(key, label, value, Certainty::Estimate).of(amount)
}

/// A key of the scenario and its new value, as an `Edit` takes them.
pub fn setting(key: &str, value: impl ToString) -> (String, String) {
    (key.to_owned(), value.to_string())
}

/// `0.125` as `+12.5%`.
pub fn signed_percent(share: f64) -> String {
    format!("{:+.1}%", 100.0 * share)
}
