//! The training model's errors on published runs, in words, for the page and for `docs/accuracy.md`.

use super::wording::signed_percent;
use sim_analysis::training::published::{self, Comparison, Errors};
use sim_base::error::Result;
use sim_base::statistics::{mean, median};
use sim_base::units::Seconds;
use sim_base::words::percent;
use sim_view::plans::{Plan, Table};

const NOT_COVERED: &str = "All are modelled on non-blocking rails, and some of their settings are assumed. No published \
    run here covers an oversubscribed fabric, a fault, uneven experts, GPipe or overlapped all-to-alls.";

pub(super) fn plan() -> Result<Plan> {
    let comparisons = published::comparisons()?;
    Ok(Plan {
        sentence: sentence(&comparisons),
        tables: vec![table(&comparisons)],
        notes: vec![NOT_COVERED.to_owned()],
        ..Plan::default()
    })
}

pub fn markdown() -> Result<String> {
    let comparisons = published::comparisons()?;
    let table = table(&comparisons);
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let mut text = format!("{}\n\n", sentence(&comparisons));
    text += &line(&table.header);
    text += "|---|---|--:|--:|--:|\n";
    for row in &table.rows {
        text += &line(row);
    }
    Ok(text)
}

fn sentence(comparisons: &[Comparison]) -> String {
    let runs = comparisons.len();
    let errors = || comparisons.iter().map(|comparison| &comparison.errors);
    let in_percent = |share: Option<f64>| 100.0 * share.unwrap_or(0.0);
    let left_out = in_percent(median(errors().map(|errors| errors.left_out.abs())));
    let left_out_mean = in_percent(mean(errors().map(|errors| errors.left_out.abs())));
    let fitted = in_percent(median(errors().map(|errors| errors.fitted.abs())));
    let width = published::range_factor(errors()).powi(2);
    let held = percent(share_within_range(comparisons));
    format!(
        "Over {runs} published runs, with each source left out of the fit in turn, the median error of a step's time is \
        {left_out:.1}% and the mean {left_out_mean:.1}%. Ranges that are made without the source then hold {held} of the \
        runs. A range spans a factor of {width:.2}. Fitted \
        to all runs, the median error is {fitted:.1}%."
    )
}

/// Each run is judged by the range that the other sources give.
fn share_within_range(comparisons: &[Comparison]) -> f64 {
    let mut held = 0;
    for Comparison { record, errors } in comparisons {
        let others = comparisons.iter().filter(|other| other.record.source != record.source);
        let factor = published::range_factor(others.map(|other| &other.errors));
        held += usize::from(errors.left_out_factor() <= factor);
    }
    held as f64 / comparisons.len() as f64
}

fn table(comparisons: &[Comparison]) -> Table {
    let mut table = Table::new(&["Run", "Source", "Published step", "Error", "Error when unseen"]);
    for &Comparison { record, errors: Errors { fitted, left_out } } in comparisons {
        table.rows.push(vec![
            record.name.clone(),
            record.source.clone(),
            Seconds(record.step_s).to_string(),
            signed_percent(fitted),
            signed_percent(left_out),
        ]);
    }
    table
}
