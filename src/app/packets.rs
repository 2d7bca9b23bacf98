//! Watching packets. The first study worker plays the run to its end, and then shows whichever moment is asked for.

use super::App;
use crate::results::{Answer, expecting};
use leptos::prelude::*;
use sim_base::ids::Part;
use sim_view::messages::{Reply, Request};
use sim_view::packets::{FrameQuestion, PlayedPackets};
use std::sync::Arc;

/// A drop stays on show for so many real seconds.
const AFTERGLOW_SECONDS: f64 = 0.4;

impl App {
    /// The packets are on the picture for as long as the calling view is open. After a change of the scenario the run
    /// is played anew, and the clock goes on from where it was.
    pub fn watch_packets(self) -> RwSignal<Answer<PlayedPackets>> {
        let results = self.results;
        let clock = self.playback.packets;
        let answer = self.study(
            || Request::PlayPackets,
            |reply| expecting!(Reply::PlayedPackets)(reply).map(|played: Box<PlayedPackets>| *played),
        );
        Effect::new(move || {
            let answer = answer.read();
            results.frame_question.set_value(None);
            results.packet_frame.set(None);
            if !answer.is_current {
                return;
            }
            let played = answer.value().filter(|played| played.duration > 0.0);
            if played.as_ref().is_some_and(|played| clock.time.get_untracked() >= played.duration) {
                clock.start_over();
            }
            results.packets.set(played);
        });
        Effect::new(move || {
            results.packets.track();
            clock.time.track();
            self.view.selection.track();
            self.show_packet_frame();
        });
        on_cleanup(move || {
            results.packets.set(None);
            results.packet_frame.set(None);
        });
        answer
    }

    /// Simulated seconds per real second.
    pub fn packet_speed(self) -> f64 {
        let usual = self.results.packets.read().as_ref().map_or(0.0, |played| played.usual_speed);
        self.playback.packets.speed.get().unwrap_or(usual)
    }

    /// While a lesson covers them they wait, so that the reader who has answered sees the run from its start.
    pub fn are_packets_playing(self) -> bool {
        self.playback.packets.is_playing.get() && self.results.packet_frame.read().is_some() && !self.is_view_covered()
    }

    /// Moves the clock on by so many seconds of real time. At the run's end it starts over, but a deadlock stays.
    pub fn advance_packets(self, real_seconds: f64) {
        let Some(played) = self.results.packets.get() else { return };
        if !self.are_packets_playing() {
            return;
        }
        let clock = self.playback.packets;
        if clock.time.get() < played.duration {
            clock.time.set((clock.time.get() + real_seconds * self.packet_speed()).min(played.duration));
        } else if played.is_deadlocked {
            clock.is_playing.set(false);
        } else {
            clock.time.set(0.0);
        }
    }

    pub fn toggle_packets(self) {
        let clock = self.playback.packets;
        let duration = self.results.packets.get_untracked().map_or(0.0, |played| played.duration);
        if clock.time.get_untracked() >= duration {
            clock.time.set(0.0);
        }
        clock.is_playing.update(|is_playing| *is_playing = !*is_playing);
    }

    /// Asks for the clock's moment, unless that is on show or the worker is busy. It is called again when that is idle.
    pub(super) fn show_packet_frame(self) {
        let results = self.results;
        let worker = results.workers().studies[0].clone();
        let is_waiting = results.is_studying.get_untracked() || results.is_stopped.get_untracked();
        if results.packets.read_untracked().is_none() || is_waiting || worker.is_busy() {
            return;
        }
        let question = untrack(|| FrameQuestion {
            time: self.playback.packets.time.get(),
            afterglow: AFTERGLOW_SECONDS * self.packet_speed(),
            opened: if let [Part::Device(device)] = self.selected_parts()[..] { Some(device) } else { None },
        });
        if results.frame_question.get_value() == Some(question) {
            return;
        }
        results.frame_question.set_value(Some(question));
        worker.ask(&results.analyzed_text(), Request::PacketFrame(question), move |reply| {
            if let Reply::PacketFrame(frame) = reply {
                results.packet_frame.set(Some(Arc::new(frame)));
            }
        });
    }
}
