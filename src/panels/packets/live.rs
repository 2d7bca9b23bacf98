//! The packets' time line, the run's figures, and the queue of whatever is selected.

use super::switch;
use crate::app::App;
use crate::charts::{Chart, chart_in_time};
use crate::commands;
use crate::panels::plan::show_plan;
use crate::panels::widgets::{answered, choice, columns, figure_list, play_button, quiet, sentence, stack};
use crate::results::{Answer, expecting};
use leptos::prelude::*;
use sim_base::units::Seconds;
use sim_view::messages::{Reply, Request};
use sim_view::packets::{PlayedPackets, SPEEDS};

/// The slider has so many steps.
const STEPS: f64 = 2000.0;
/// Each change of the words lays the page out anew, so while it plays they change only this often in a real second.
const FACES_PER_SECOND: f64 = 5.0;
const HINT: &str = "Click a cable to chart its queue, or a switch to see its buffers.";

pub fn live(app: App) -> AnyView {
    let played = app.watch_packets();
    let time = shown_time(app);
    let is_playable = move || app.results.packets.read().is_some();
    let player = view! { <div class="packet-player" hidden=move || !is_playable()>{player(app, time)}</div> };
    let chart = queue_chart(app, played);
    let outcome = answered(played, move |played| {
        if played.duration == 0.0 {
            return show_plan(app, &played.plan);
        }
        let figures = view! { <div class="aside">{figure_list(&played.plan.figures)}</div> };
        let now = Signal::derive(move || Some(Seconds(time.get()).micros()));
        let queue = answered(chart, move |chart| chart_in_time(app, (*chart).clone(), now));
        let evidence = columns([figures.into_any(), queue, switch::buffers(app)]);
        let mut notes = played.plan.notes.clone();
        notes.push(HINT.to_owned());
        stack([sentence(played.plan.sentence.clone()), evidence, quiet(notes.join(" "))])
    });
    stack([player.into_any(), outcome])
}

/// The time on the clock, in larger steps while it plays.
fn shown_time(app: App) -> Memo<f64> {
    let clock = app.playback.packets;
    Memo::new(move |_| {
        let step = app.packet_speed() / FACES_PER_SECOND;
        if clock.is_playing.get() && step > 0.0 { (clock.time.get() / step).floor() * step } else { clock.time.get() }
    })
}

fn queue_chart(app: App, played: RwSignal<Answer<PlayedPackets>>) -> RwSignal<Answer<Chart>> {
    let chart = RwSignal::new(Answer::default());
    let parts = Memo::new(move |_| app.selected_parts());
    Effect::new(move || {
        let parts = parts.get();
        chart.update(Answer::invalidate);
        if played.read().current().is_some_and(|played| played.duration > 0.0) {
            let text = app.results.analyzed_text();
            app.results.workers().studies[0].ask(&text, Request::QueueChart(parts), move |reply| {
                chart.try_set(Answer::from_reply(reply, expecting!(Reply::Chart)));
            });
        }
    });
    chart
}

fn player(app: App, time: Memo<f64>) -> AnyView {
    let clock = app.playback.packets;
    let duration = move || app.results.packets.read().as_ref().map_or(1.0, |played| played.duration);
    let step = move || (STEPS * time.get() / duration()).round();
    let on_slide = move |event| {
        let step: f64 = event_target_value(&event).parse().unwrap_or(0.0);
        clock.time.set(step / STEPS * duration());
    };
    let has_frame = Memo::new(move |_| app.results.packet_frame.read().is_some());
    let summary = move || {
        time.track();
        has_frame.track();
        let frame = app.results.packet_frame;
        let frame = if clock.is_playing.get() { frame.get_untracked() } else { frame.get() };
        frame.map(|frame| frame.summary.clone())
    };
    let speeds = SPEEDS.iter().map(|&speed| (speed.to_string(), format!("{} a second", Seconds(speed)))).collect();
    let choose_speed = move |speed: String| clock.speed.set(speed.parse().ok());
    let face = move || Seconds(time.get()).to_string();
    view! {
        <div class="player">
            {play_button(clock.is_playing, commands::PLAY.tooltip(), Box::new(move || app.toggle_packets()))}
            {choice("Speed", speeds, move || app.packet_speed().to_string(), choose_speed)}
            <input type="range" aria-label="Time" aria-valuetext=face min="0" max=STEPS prop:value=step on:input=on_slide />
            <span class="clock">{face}</span>
            <p class="quiet">{summary}</p>
        </div>
    }
    .into_any()
}
