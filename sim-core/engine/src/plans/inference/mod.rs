//! The serving of a model in words, figures and charts.

pub mod accuracy;
mod evidence;
mod figures;
mod report;
mod sentences;

pub(super) use figures::figures;

use sim_analysis::inference::serve;
use sim_analysis::model::Model;
use sim_base::error::Result;
use sim_view::plans::{Inference, Plan};

/// What `fabricscope infer` reports, as numbers and in words.
pub fn infer(model: &Model) -> Result<Inference> {
    let serving = serve(model)?;
    let plan = Plan {
        sentence: sentences::summary(&serving),
        figures: figures(&serving),
        split: evidence::split(&serving),
        charts: evidence::charts(&serving),
        tables: evidence::tables(&serving),
        notes: sentences::notes(&serving),
        ..Plan::default()
    };
    Ok(Inference { report: report::report(&serving, plan.notes.clone()), plan })
}
