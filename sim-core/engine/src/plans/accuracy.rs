//! The training model's errors on published runs, in words, for the page and for `docs/accuracy.md`.

use super::wording::signed_percent;
use sim_analysis::training::published::{self, Accuracy, Comparison};
use sim_base::error::Result;
use sim_base::words::grouped;
use sim_view::plans::{Plan, Table};

const NOT_COVERED: &str = "All are dense models in 16 bits on A100 and H100, modelled on non-blocking rails. \
    No published run here covers experts, full sharding, other GPUs or an oversubscribed fabric.";

pub(super) fn plan() -> Result<Plan> {
    let accuracy = published::accuracy()?;
    Ok(Plan {
        sentence: sentence(&accuracy),
        tables: vec![table(&accuracy)],
        notes: vec![NOT_COVERED.to_owned()],
        ..Plan::default()
    })
}

pub fn markdown() -> Result<String> {
    let accuracy = published::accuracy()?;
    let table = table(&accuracy);
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let mut text = format!("{}\n\n", sentence(&accuracy));
    text += &line(&table.header);
    text += "|---|---|--:|--:|--:|--:|\n";
    for row in &table.rows {
        text += &line(row);
    }
    Ok(text)
}

fn sentence(accuracy: &Accuracy) -> String {
    let runs = accuracy.comparisons.len();
    let fitted = 100.0 * accuracy.mean_absolute.fitted;
    let left_out = 100.0 * accuracy.mean_absolute.left_out;
    format!(
        "Over {runs} published runs, the mean error of a step's time is {fitted:.1}%. \
        With each source left out of the fit it is {left_out:.1}%."
    )
}

fn table(accuracy: &Accuracy) -> Table {
    let mut table = Table::new(&["Run", "Source", "GPUs", "Published step", "Error", "Left out"]);
    for Comparison { run, errors } in &accuracy.comparisons {
        table.rows.push(vec![
            run.name.clone(),
            run.source.clone(),
            format!("{} {}", grouped(run.layout.gpus()), run.gpu.title),
            run.step_time.to_string(),
            signed_percent(errors.fitted),
            signed_percent(errors.left_out),
        ]);
    }
    table
}
