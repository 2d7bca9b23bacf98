//! Keeps the results in step with the scenario and the clock. New input cancels old work.

use super::App;
use crate::results::TrafficNeed;
use crate::view::Tab;
use leptos::prelude::*;
use sim_base::ids::DeviceId;

impl App {
    pub fn recompute(self) {
        let results = self.results;
        results.start_generation(self.document.text());
        if results.is_stopped.get_untracked() {
            self.compute_pinned();
        }
        results.is_stopped.set(false);
        results.failure.set(None);
        results.progress.set(0.0);
        results.invalidate_route(&self.document.shown.get_untracked().picture);
        results.compute_figures(move || self.find_route());
        self.load_traffic();
        results.find_cut();
        results.simulate_jobs(self.playback);
    }

    fn traffic_need(self) -> TrafficNeed {
        if matches!(self.view.tab(), Tab::Traffic | Tab::Compare) { TrafficNeed::Shown } else { TrafficNeed::Hidden }
    }

    /// A traffic pattern can take long, so it waits until it is on show.
    pub fn load_traffic(self) {
        if untrack(|| self.traffic_need()) == TrafficNeed::Shown {
            self.results.load_traffic();
        }
    }

    pub fn pick_route_end(self, node: DeviceId) {
        let picture = self.view.picture.get_untracked();
        let Some(glyph) = picture.glyphs.get(node.index()) else { return };
        self.results.add_route_end(glyph.name.clone());
        self.find_route();
    }

    pub fn find_route(self) {
        self.results.find_route(self.document.text());
    }

    pub fn is_working(self) -> bool {
        let is_done = self.results.are_current(self.traffic_need());
        if self.document.is_reading.get() || self.document.is_editing.get() {
            return true;
        }
        !is_done && !self.results.is_stopped.get()
    }

    pub fn stop(self) {
        if self.document.is_editing.get_untracked() {
            self.view.show_message("Stopped. Any change that was still under way has not been made.");
        }
        self.results.workers().cancel_all();
        self.document.drop_waiting_changes();
        self.results.is_stopped.set(true);
    }

    pub(super) fn stop_after_failure(self, message: &'static str) {
        self.document.drop_waiting_changes();
        self.results.is_stopped.set(true);
        self.results.failure.set(Some(message));
    }

    pub(super) fn follow_clock(self) {
        if let Some(time) = self.playback.clock.get_untracked() {
            self.results.show_moment_at(time);
        }
    }

    /// Moves the clock on by so many seconds of real time.
    pub fn tick(self, real_seconds: f64) {
        let Some(workload) = self.results.of_open.workload.read_untracked().value() else { return };
        if workload.end > 0.0 {
            self.playback.advance(real_seconds, &workload);
            self.follow_clock();
        }
    }

    pub fn go_to_time(self, time: f64) {
        self.playback.clock.set(Some(time));
        self.follow_clock();
    }

    pub fn step_to_next_event(self) {
        self.playback.is_playing.set(false);
        let Some(moment) = self.results.of_open.moment.get_untracked() else { return };
        if moment.until.is_finite() {
            self.go_to_time(moment.until);
        }
    }

    /// Goes to just before the last event.
    pub fn step_to_previous_event(self) {
        self.playback.is_playing.set(false);
        let Some(moment) = self.results.of_open.moment.get_untracked() else { return };
        let time = moment.from.next_down().max(0.0);
        if time.is_finite() {
            self.go_to_time(time);
        }
    }
}
