//! A training step that plays: its sentence, what could go wrong with it, and its timeline.

mod chart;
mod clock;

use super::answer::action_button;
use crate::app::App;
use crate::browser::download;
use crate::panels::widgets::{action, actions, answered, play_button, quiet, sentence, stack, symbol_button};
use crate::results::expecting;
use clock::Clock;
use leptos::prelude::*;
use sim_base::units::Seconds;
use sim_view::messages::{Reply, Request};
use sim_view::timeline::StepTimeline;

/// The slider has so many steps.
const STEPS: f64 = 2000.0;
/// What one press of a button zooms by.
const ZOOM_FACTOR: f64 = 2.0;
const ZOOM_IN_ICON: &str = "M10 5v10M5 10h10";
const ZOOM_OUT_ICON: &str = "M5 10h10";

pub fn timeline(app: App) -> AnyView {
    let answer = app.study(|| Request::PlayStep, expecting!(Reply::StepTimeline));
    let clock = Clock::new(app, answer);
    let singles_out_path = RwSignal::new(false);
    let lead = answered(answer, move |step| lead(app, &step));
    let note = move || clock.step().and_then(|step| step.note.clone()).map(quiet);
    let played = view! {
        <div class="timeline" hidden=move || clock.step().is_none()>
            {controls(app, clock, singles_out_path)}
            {chart::chart(app, clock, singles_out_path)}
            {note}
        </div>
    };
    stack([lead, played.into_any()])
}

fn lead(app: App, step: &StepTimeline) -> AnyView {
    let what_ifs = step.what_ifs.iter().map(|offered| action_button(app, offered.clone()));
    stack([sentence(step.sentence.clone()), actions(what_ifs)])
}

fn controls(app: App, clock: Clock, singles_out_path: RwSignal<bool>) -> AnyView {
    let toggle = move || clock.is_playing.update(|is_playing| *is_playing = !*is_playing);
    let on_slide = move |event| clock.go_to(event_target_value(&event).parse().unwrap_or(0.0) / STEPS);
    let position = move || (STEPS * clock.moment.get()).round();
    let face = move || Seconds(clock.moment.get() * clock.step().map_or(0.0, |step| step.end)).to_string();
    let is_pressed = move || singles_out_path.get().to_string();
    let toggle_path = move |_| singles_out_path.update(|is_on| *is_on = !*is_on);
    view! {
        <div class="player">
            {play_button(clock.is_playing, "Play or pause the step".to_owned(), Box::new(toggle))}
            <input type="range" aria-label="Time" aria-valuetext=face min="0" max=STEPS prop:value=position on:input=on_slide />
            <span class="clock">{face}</span>
            {symbol_button("Zoom the timeline in", ZOOM_IN_ICON, Box::new(move || clock.zoom(ZOOM_FACTOR)))}
            {symbol_button("Zoom the timeline out", ZOOM_OUT_ICON, Box::new(move || clock.zoom(1.0 / ZOOM_FACTOR)))}
            <button aria-pressed=is_pressed on:click=toggle_path>"Critical path"</button>
            {action("Save trace", move || save_trace(app))}
        </div>
    }
    .into_any()
}

fn save_trace(app: App) {
    app.results.workers().studies[0].ask(&app.results.analyzed_text(), Request::StepTrace, move |reply| match reply {
        Reply::Text(trace) => download(&app.document.file_name("trace.json"), &trace),
        Reply::Refused(error) => app.view.show_error(format!("Not saved: {error}")),
        _ => {}
    });
}
