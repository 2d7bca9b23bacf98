//! Two scenarios' figures side by side.

use crate::figure::Figure;
use serde::{Deserialize, Serialize};
use sim_base::certainty::Certainty;
use sim_base::sort;
use sim_base::words::percent;

/// Stands for a figure that one of the scenarios lacks.
const NO_VALUE: &str = "–";

/// What the engine finds when it holds both scenarios.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScenarioComparison {
    /// None if the scenarios are too long to go through.
    pub settings: Option<Vec<ChangedSetting>>,
    /// Cost, power, training, all-to-all and reliability, of the first scenario and of the second.
    pub overviews: [Vec<Figure>; 2],
}

/// The name under which the page knows it.
pub type Comparison = ScenarioComparison;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChangedSetting {
    /// With its parts joined by dots.
    pub key: String,
    /// In the first scenario, and in the second.
    pub values: [String; 2],
}

/// One figure in both scenarios.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub label: String,
    /// In the first scenario, and in the second.
    pub values: [String; 2],
    /// From the first to the second, in words; empty if they are the same.
    pub change: String,
    /// That of the less certain.
    pub certainty: Certainty,
}

impl Difference {
    /// A change too small to show in the values does not count.
    pub fn has_changed(&self) -> bool {
        self.values[0] != self.values[1]
    }

    /// `figure` is the one of `before` and `after` that gives its label.
    fn new(figure: &Figure, before: Option<&Figure>, after: Option<&Figure>) -> Self {
        let values = [value_of(before), value_of(after)];
        let change = if values[0] == values[1] { String::new() } else { change_in_words(before, after) };
        let certainty_of = |side: Option<&Figure>| side.unwrap_or(figure).certainty;
        let certainty = certainty_of(before).max(certainty_of(after));
        let mut label = figure.label.clone();
        // A tier's label counts its switches, which may differ between the two.
        if let Some(tier) = figure.key.strip_prefix("oversubscription-") {
            label = format!("Oversubscription, tier {tier}");
        }
        Self { label, values, change, certainty }
    }
}

/// The figures that differ come first.
pub fn compare(first: &[Figure], second: &[Figure]) -> Vec<Difference> {
    let only_in_first = first.iter().filter(|figure| find(second, &figure.key).is_none());
    let mut differences = Vec::new();
    for figure in second.iter().chain(only_in_first) {
        differences.push(Difference::new(figure, find(first, &figure.key), find(second, &figure.key)));
    }
    sort::by_key(&mut differences, |difference| !difference.has_changed());
    differences
}

fn find<'a>(figures: &'a [Figure], key: &str) -> Option<&'a Figure> {
    figures.iter().find(|figure| figure.key == key)
}

fn value_of(figure: Option<&Figure>) -> String {
    match figure {
        Some(figure) => figure.value.clone(),
        None => NO_VALUE.to_owned(),
    }
}

/// An interval has no one amount, so its change is not given as a share, which would claim too much.
fn change_in_words(before: Option<&Figure>, after: Option<&Figure>) -> String {
    if let Some(before) = before.and_then(|figure| figure.amount)
        && let Some(after) = after.and_then(|figure| figure.amount)
        && before > 0.0
    {
        let sign = if after < before { "−" } else { "+" };
        return format!("{sign}{}", percent((after / before - 1.0).abs()));
    }
    "differs".to_owned()
}
