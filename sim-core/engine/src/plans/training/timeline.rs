//! A played step as bars for the page, and the traffic that goes with a stretch of it.

use super::{actions, figures, sentences};
use sim_analysis::model::Model;
use sim_analysis::training::{Activity, Event, Parallelism, Run};
use sim_base::ids::LinkId;
use sim_base::units::Seconds;
use sim_base::words::grouped;
use sim_view::picture::Marked;
use sim_view::timeline::{Bar, BarKind, StepTimeline};
use sim_view::traffic::LinkLoad;
use std::ops::Range;

pub fn timeline(run: &Run, model: &Model) -> StepTimeline {
    let mut sentence = if run.fits() { summary(run, model) } else { sentences::too_large(run) };
    if let Some(lesser) = sentences::lesser_hindrances(run, model) {
        sentence += &format!(" {lesser}");
    }
    StepTimeline {
        sentence,
        note: folding_note(run),
        stages: run.layout.pipeline_parallel,
        end: run.timeline.end.0,
        bars: run.timeline.events.iter().map(bar).collect(),
        what_ifs: actions::what_ifs(run, model),
    }
}

fn summary(run: &Run, model: &Model) -> String {
    let title = run.transformer.title();
    let range = figures::step_range(run);
    format!("A step of {title} takes an estimated {} ({range}). {}", run.step_time(), sentences::diagnosis(run, model))
}

/// None if every micro-batch was played.
pub fn folding_note(run: &Run) -> Option<String> {
    let all = run.layout.micro_batches();
    let played = run.timeline.micro_batches;
    if played == all {
        return None;
    }
    let added = run.step_time() - run.timeline.end;
    let counts = format!("{} of the {}", grouped(played), grouped(all));
    Some(format!("This shows {counts} micro-batches. The others repeat its middle, and add {added}."))
}

pub fn kind_of(activity: Activity) -> BarKind {
    match activity {
        Activity::Forward => BarKind::Forward,
        Activity::Backward => BarKind::Backward,
        Activity::Optimizer => BarKind::Optimizer,
        Activity::Transfer(Parallelism::Tensor) => BarKind::Tensor,
        Activity::Transfer(Parallelism::Context) => BarKind::Context,
        Activity::Transfer(Parallelism::Expert) => BarKind::Expert,
        Activity::Transfer(Parallelism::Pipeline) => BarKind::Pipeline,
        Activity::Transfer(Parallelism::Data) => BarKind::Data,
    }
}

fn bar(event: &Event) -> Bar {
    Bar {
        start: event.start.0 as f32,
        end: event.end.0 as f32,
        stage: event.stage,
        micro_batch: event.micro_batch.map_or(0, |index| index + 1),
        virtual_stage: event.virtual_stage.unwrap_or(0) as u16,
        kind: kind_of(event.activity) as u8,
        is_critical: event.is_critical.into(),
    }
}

/// Each cable's mean load in that stretch.
pub fn traffic(run: &Run, model: &Model, stretch: &Range<Seconds>) -> Marked {
    let seconds = (stretch.end - stretch.start).0;
    // A picture with no loads at all would go back to other colours.
    let mut loads = vec![LinkLoad { link: LinkId::new(0), load: 0.0 }];
    for (link, bytes) in run.bytes_on_cables(model, stretch).weights {
        let load = bytes / seconds / model.network.capacities[link];
        loads.push(LinkLoad { link, load: load.min(1.0) as f32 });
    }
    Marked { loads, ..Marked::default() }
}
