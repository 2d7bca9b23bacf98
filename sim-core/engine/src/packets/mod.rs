//! Packets and queues in words: one run, the player that shows it, and the studies that take several.

mod deadlock;
mod figures;
mod load_curve;
mod planes;
mod player;
mod queue_chart;
mod report;
mod wording;

pub use figures::all_figures;
pub use player::Player;
pub use wording::describe;

use crate::executor::Executor;
use sim_analysis::model::Model;
use sim_analysis::packets::{self, Experiment};
use sim_base::error::{Error, Result};
use sim_view::edit::Edit;
use sim_view::packets::{PacketReport, PlayedPackets, Study};
use sim_view::plans::{Action, Plan};

/// Plays the scenario's `[packets]`.
pub fn report(model: &Model, executor: &impl Executor) -> Result<PacketReport> {
    let experiment = Experiment::of(model)?;
    let outcome = experiment.play(model, None, &|share| executor.progress(share));
    Ok(report::of(model, &experiment, &outcome))
}

pub fn study(model: &Model, study: Study, executor: &impl Executor) -> Result<Plan> {
    let progress = |share| executor.progress(share);
    match study {
        Study::Run => Ok(describe(&report(model, executor)?)),
        Study::Load => load_curve::plan(model, &progress),
        Study::Deadlock => deadlock::plan(model, &progress),
        Study::Planes => planes::plan(model, &progress),
    }
}

/// For the page: a refusal for too much work becomes an answer, with a button for a smaller selection.
pub fn refused_study(model: &Model, study: Study, error: Error) -> Result<Plan> {
    let own = &model.scenario().packets;
    let spec = match study {
        Study::Run | Study::Deadlock => own.clone(),
        Study::Load => packets::load_curve::as_load(own, 1.0),
        Study::Planes => packets::planes::with_company(own),
    };
    let smaller = if packets::is_past_a_limit(&error) { packets::smaller_selection(model, &spec) } else { None };
    let Some(nodes) = smaller else { return Err(error) };
    let action = Action {
        label: format!("Play the first {nodes} nodes"),
        edit: setting("packets.nodes", nodes),
        then_show: None,
    };
    Ok(Plan {
        sentence: format!("This is too much to play: {}.", error.message),
        actions: vec![action],
        ..Plan::default()
    })
}

pub fn refused_run(model: &Model, error: Error) -> Result<PlayedPackets> {
    Ok(PlayedPackets { plan: refused_study(model, Study::Run, error)?, ..PlayedPackets::default() })
}

fn setting(dotted_key: &str, value: impl ToString) -> Edit {
    Edit::Set { key: dotted_key.split('.').map(str::to_owned).collect(), value: value.to_string() }
}
