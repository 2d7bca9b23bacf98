//! The clocks by which the simulated jobs and packets are watched, and the one job that is followed.

use crate::browser::prefers_reduced_motion;
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use sim_view::jobs::Workload;

/// A simulated minute per second.
pub const DEFAULT_SPEED: f64 = 60.0;
/// The pointer must rest on a job this long, so that the picture does not flicker as it passes over others.
const POINTING_DELAY_MS: u32 = 120;

#[derive(Clone, Copy)]
pub struct Playback {
    /// Seconds into the workload; None until it is first simulated.
    pub clock: RwSignal<Option<f64>>,
    pub is_playing: RwSignal<bool>,
    /// Simulated seconds per real second.
    pub speed: RwSignal<f64>,

    /// The id of the job that the pointer or the keyboard's focus is on.
    pub pointed: RwSignal<Option<u32>>,
    /// That of the job that was clicked.
    pub chosen: RwSignal<Option<u32>>,
    /// That of the running job that the picture singles out.
    pub followed: RwSignal<Option<u32>>,
    pointing: StoredValue<Option<Timeout>, LocalStorage>,

    pub packets: PacketClock,
}

#[derive(Clone, Copy)]
pub struct PacketClock {
    /// Seconds into the run.
    pub time: RwSignal<f64>,
    pub is_playing: RwSignal<bool>,
    /// Simulated seconds per real second, once the user has chosen.
    pub speed: RwSignal<Option<f64>>,
}

impl PacketClock {
    pub fn start_over(self) {
        self.time.set(0.0);
        self.is_playing.set(!prefers_reduced_motion());
    }
}

impl Playback {
    pub fn new() -> Self {
        Self {
            clock: RwSignal::new(None),
            is_playing: RwSignal::new(!prefers_reduced_motion()),
            speed: RwSignal::new(DEFAULT_SPEED),
            pointed: RwSignal::new(None),
            chosen: RwSignal::new(None),
            followed: RwSignal::new(None),
            pointing: StoredValue::new_local(None),
            packets: PacketClock {
                time: RwSignal::new(0.0),
                is_playing: RwSignal::new(!prefers_reduced_motion()),
                speed: RwSignal::new(None),
            },
        }
    }

    pub fn point_at(self, job: Option<u32>) {
        let is_news = self.pointed.get_untracked() != job;
        self.pointing.set_value(is_news.then(|| Timeout::new(POINTING_DELAY_MS, move || self.pointed.set(job))));
    }

    /// Pointing ends, so that letting a job go shows at once.
    pub fn toggle_chosen(self, job: u32) {
        self.pointing.set_value(None);
        self.pointed.set(None);
        self.chosen.update(|chosen| *chosen = if *chosen == Some(job) { None } else { Some(job) });
    }

    /// Runs the calling effect again when the clock is set by hand. While it plays, frames come anyway.
    pub fn track_paused_clock(self) {
        if !self.is_playing.get() {
            self.clock.track();
            self.speed.track();
        }
    }

    /// The clock, or zero before it is set.
    pub fn time_untracked(self) -> f64 {
        self.clock.get_untracked().unwrap_or(0.0)
    }

    /// Moves the clock on, as far as has been simulated. At the workload's end it starts over.
    pub fn advance(self, real_seconds: f64, workload: &Workload) {
        let simulated_seconds = real_seconds * self.speed.get_untracked();
        self.clock.update(|clock| {
            let Some(time) = clock else { return };
            let later = *time + simulated_seconds;
            if workload.report.is_some() {
                *time = later % workload.end;
            } else {
                *time = later.min(workload.end).max(*time);
            }
        });
    }

    /// Puts the clock at a busy time, if it is not set or lies past the workload's end.
    pub fn keep_within(self, workload: &Workload) {
        let needs_time = match self.clock.get_untracked() {
            Some(time) => time >= workload.end && workload.report.is_some(),
            None => true,
        };
        if needs_time {
            self.clock.set(Some(workload.lively_time));
        }
    }
}
