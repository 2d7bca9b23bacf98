//! The moment of a training step that is on show. The picture has the traffic of that moment.

use crate::app::App;
use crate::browser::prefers_reduced_motion;
use crate::results::Answer;
use gloo::timers::callback::Interval;
use leptos::prelude::*;
use sim_view::messages::{Reply, Request};
use sim_view::timeline::{StepTimeline, Window};
use std::sync::Arc;

/// Each tick paints the whole fabric anew.
const TICK_MS: u32 = 125;
/// The clock crosses the window in so many ticks, so zooming in slows it down.
const TICKS_PER_WINDOW: f64 = 128.0;

#[derive(Clone, Copy)]
pub struct Clock {
    app: App,
    answer: RwSignal<Answer<StepTimeline>>,
    /// As a share of the timeline.
    pub moment: RwSignal<f64>,
    pub window: RwSignal<Window>,
    pub is_playing: RwSignal<bool>,
    /// The traffic of some moment is on its way.
    is_asking: StoredValue<bool>,
}

impl Clock {
    pub fn new(app: App, answer: RwSignal<Answer<StepTimeline>>) -> Self {
        let clock = Self {
            app,
            answer,
            moment: RwSignal::new(0.0),
            window: RwSignal::new(Window::WHOLE),
            is_playing: RwSignal::new(!prefers_reduced_motion()),
            is_asking: StoredValue::new(false),
        };
        let ticker = StoredValue::new_local(None);
        Effect::new(move || {
            // A new scenario may have cost the worker its requests.
            clock.is_asking.set_value(false);
            let is_seen = !app.view.is_off_screen.get();
            let is_moving = clock.is_playing.get() && answer.read().current().is_some() && !app.is_view_covered();
            ticker.set_value((is_moving && is_seen).then(|| Interval::new(TICK_MS, move || untrack(|| clock.tick()))));
        });
        Effect::new(move || clock.show_traffic());
        clock
    }

    /// It stays until its successor is in.
    pub fn step(self) -> Option<Arc<StepTimeline>> {
        self.answer.read().value()
    }

    fn tick_length(self) -> f64 {
        self.window.get().length / TICKS_PER_WINDOW
    }

    fn tick(self) {
        let later = self.moment.get() + self.tick_length();
        self.set_moment(if later < 1.0 { later } else { 0.0 });
    }

    fn set_moment(self, moment: f64) {
        self.moment.set(moment);
        let following = self.window.get_untracked().following(moment);
        if following != self.window.get_untracked() {
            self.window.set(following);
        }
    }

    /// Pauses there.
    pub fn go_to(self, moment: f64) {
        self.is_playing.set(false);
        self.set_moment(moment);
    }

    /// Round the moment that is on show.
    pub fn zoom(self, factor: f64) {
        let moment = self.moment.get_untracked();
        self.window.update(|window| *window = window.zoomed(factor, window.place_of(moment).clamp(0.0, 1.0)));
    }

    /// The stretch of one tick from the clock's moment on, in seconds.
    fn stretch(self) -> Option<[f64; 2]> {
        let end = self.answer.read().current()?.end;
        let from = self.moment.get().min(1.0 - self.tick_length());
        Some([from * end, (from + self.tick_length()) * end])
    }

    /// One request is out at a time. If the clock has moved meanwhile, its answer asks again.
    fn show_traffic(self) {
        let results = self.app.results;
        let Some(stretch) = self.stretch() else { return };
        if self.is_asking.get_value() || results.is_stopped.get_untracked() {
            return;
        }
        self.is_asking.set_value(true);
        results.workers().studies[0].ask(&results.analyzed_text(), Request::StepTraffic(stretch), move |reply| {
            // The view may have closed.
            if self.is_asking.try_set_value(false).is_some() {
                return;
            }
            if let Reply::Marked(marked) = reply {
                self.app.view.marked.set(Some(marked));
            }
            if untrack(|| self.stretch()) != Some(stretch) {
                untrack(|| self.show_traffic());
            }
        });
    }
}
