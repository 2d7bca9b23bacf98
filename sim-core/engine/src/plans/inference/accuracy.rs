//! The serving model's errors on published runs, in words, for the page and for `docs/accuracy.md`.

use crate::plans::wording::signed_percent;
use sim_analysis::inference::published::{self, Accuracy};
use sim_base::error::Result;
use sim_base::words::rounded;
use sim_view::plans::{Plan, Table};

const NOT_COVERED: &str = "A run's name gives its batch times the tokens of prompt and output. Software versions alone \
    move real runs by tens of percent. No published run here covers a pipeline, a KV cache that crosses the fabric or \
    more than two nodes.";

pub fn plan() -> Result<Plan> {
    let accuracy = published::accuracy()?;
    Ok(Plan {
        sentence: sentence(&accuracy),
        tables: vec![table(&accuracy)],
        notes: vec![first_token_note(&accuracy), NOT_COVERED.to_owned()],
        ..Plan::default()
    })
}

pub fn markdown() -> Result<String> {
    let accuracy = published::accuracy()?;
    let mut lines: Vec<String> = table(&accuracy).lines().iter().map(|cells| cells.join(" | ")).collect();
    lines.insert(1, "--- | --- | --- | --: | --: | --:".to_owned());
    Ok(format!("{}\n{}\n\n| {} |\n", sentence(&accuracy), first_token_note(&accuracy), lines.join(" |\n| ")))
}

fn sentence(accuracy: &Accuracy) -> String {
    format!(
        "Over {} published runs, the median error of the time between tokens is {:.1}%. With each source left out of \
        the fit it is {:.1}%. A range spans a factor of {:.2}, and holds {:.0}% of the runs, or {:.0}% with each \
        source left out.",
        accuracy.comparisons.len(),
        100.0 * accuracy.fitted.median_error,
        100.0 * accuracy.left_out.median_error,
        accuracy.range_width,
        100.0 * accuracy.fitted.coverage,
        100.0 * accuracy.left_out.coverage,
    )
}

fn first_token_note(accuracy: &Accuracy) -> String {
    format!(
        "The time to first token is not in the fit, and the published ones are in the median {} times the estimate.",
        rounded(accuracy.median_first_token_ratio, 2)
    )
}

fn table(accuracy: &Accuracy) -> Table {
    let mut table = Table::new(&["Run", "Server", "Source", "Between tokens", "Error", "Error when unseen"]);
    for comparison in &accuracy.comparisons {
        let run = &comparison.run;
        table.rows.push(vec![
            run.name.clone(),
            run.software.clone(),
            run.source.clone(),
            run.inter_token.to_string(),
            signed_percent(comparison.error),
            signed_percent(comparison.left_out_error),
        ]);
    }
    table
}
