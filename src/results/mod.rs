//! What has been computed of the open scenario and of the pinned one, and the workers that compute it.

mod answer;
mod client;
mod inside;
mod paths;
mod scenario;
mod workers;

pub(crate) use answer::expecting;
pub use answer::{Answer, ReplyReader, read_reply};
pub use scenario::{ScenarioResults, TrafficNeed};
pub use workers::{WorkerEvent, WorkerHandle, Workers};

use crate::playback::Playback;
use client::ScenarioClient;
use leptos::prelude::*;
use sim_base::terms::collective::Algorithm;
use sim_view::collectives::Question;
use sim_view::fabric::Between;
use sim_view::messages::Reply;
use sim_view::messages::Request;
use sim_view::packets::{FrameQuestion, PacketFrame, PlayedPackets};
use sim_view::route::Routed;
use sim_view::shown::Shown;
use sim_view::sweep::Sweep;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy, Default)]
pub struct Results {
    pub of_open: ScenarioResults,
    /// Scenario A of a comparison.
    pub pinned: RwSignal<Option<Arc<Shown>>>,
    pub of_pinned: ScenarioResults,

    /// The collective to time.
    pub question: RwSignal<Question>,
    /// None until the user changes the sweep that is offered first.
    pub sweep: RwSignal<Option<Sweep>>,
    /// The nccl-tests log to check against the prediction.
    pub nccl_log: RwSignal<Option<Arc<[u8]>>>,
    /// The names of the nodes that were clicked for a route.
    pub route_ends: RwSignal<Vec<String>>,
    pub route: RwSignal<Answer<Routed>>,
    /// The names of the two selections to find a cut between.
    pub cut_ends: RwSignal<[Vec<String>; 2]>,
    pub cut: RwSignal<Answer<Between>>,

    /// The run of packets that is being watched, which stays until its successor is in, and the moment on show.
    pub packets: RwSignal<Option<Arc<PlayedPackets>>>,
    pub packet_frame: RwSignal<Option<Arc<PacketFrame>>>,
    /// What that frame answers, or the one on its way.
    pub frame_question: StoredValue<Option<FrameQuestion>>,

    /// The share of the running computation that is done.
    pub progress: RwSignal<f64>,
    pub is_studying: RwSignal<bool>,
    pub is_checking_lesson: RwSignal<bool>,
    /// Work was cancelled or crashed, and waits to be started again.
    pub is_stopped: RwSignal<bool>,
    /// Why, if it was not the user who stopped it.
    pub failure: RwSignal<Option<&'static str>>,

    workers: StoredValue<Option<Workers>, LocalStorage>,
    analyzed_text: StoredValue<Arc<str>>,
    /// Counts the times that results were asked for afresh.
    generation: RwSignal<u32>,
}

impl Results {
    /// The workers report to the app, so they can be made only after it.
    pub fn set_workers(self, workers: Workers) {
        self.workers.set_value(Some(workers));
    }

    pub fn workers(self) -> Workers {
        self.workers.get_value().expect("made with the app")
    }

    /// The text that the results are of. Moving parts changes the scenario but not this.
    pub fn analyzed_text(self) -> Arc<str> {
        self.analyzed_text.get_value()
    }

    /// Runs the calling effect again whenever results are asked for afresh.
    pub fn track_generation(self) {
        self.generation.track();
    }

    pub fn generation_untracked(self) -> u32 {
        self.generation.get_untracked()
    }

    /// Abandons the work on the old text.
    pub fn start_generation(self, text: Arc<str>) {
        let workers = self.workers();
        workers.figures.cancel();
        workers.jobs.cancel();
        self.analyzed_text.set_value(text);
        self.generation.update(|generation| *generation += 1);
    }

    pub fn are_current(self, traffic_need: TrafficNeed) -> bool {
        let is_pinned_done = self.pinned.read().is_none() || self.of_pinned.are_current(traffic_need);
        self.of_open.are_current(traffic_need)
            && is_pinned_done
            && self.route.read().is_current
            && self.cut.read().is_current
            && !self.is_studying.get()
            && !self.is_checking_lesson.get()
    }

    pub fn forget_open(self) {
        self.of_open.forget();
        self.route.set(Answer::default());
        self.route_ends.set(Vec::new());
        self.cut_ends.set(Default::default());
        self.sweep.set(None);
        self.packets.set(None);
        // A forced algorithm would go on deciding the next cluster's headline, unseen.
        self.question.update(|question| question.algorithm = Algorithm::Auto);
    }

    pub fn forget_pinned(self) {
        self.workers().pinned.cancel();
        self.pinned.set(None);
        self.of_pinned.forget();
    }

    /// Asks for the open scenario's figures, the quickest first. Its traffic is only marked as out of date.
    pub fn compute_figures(self, on_analyzed: impl FnOnce() + 'static) {
        self.of_open.traffic.update(Answer::invalidate);
        let client = self.open_client(self.workers().figures);
        client.ask(Request::Headline, self.of_open.headline, expecting!(Reply::Headline));
        // With few cores, the long analysis would keep the page from showing the headline.
        self.of_open.analysis.update(Answer::invalidate);
        let later_client = client.clone();
        client.time_collective(move || later_client.analyze(on_analyzed));
    }

    pub fn simulate_jobs(self, playback: Playback) {
        self.open_client(self.workers().jobs).simulate_jobs(playback);
    }

    pub fn compute_pinned(self, playback: Playback) {
        let Some(client) = self.pinned_client() else { return };
        client.analyze(|| {});
        client.time_collective(|| {});
        client.simulate_jobs(playback);
    }

    pub fn load_traffic(self) {
        self.open_client(self.workers().figures).load_traffic();
        if let Some(client) = self.pinned_client() {
            client.load_traffic();
        }
    }

    pub fn time_collective(self) {
        self.open_client(self.workers().figures).time_collective(|| {});
        if let Some(client) = self.pinned_client() {
            client.time_collective(|| {});
        }
    }

    /// Asks what is running at `time`, unless that is already on show.
    pub fn show_moment_at(self, time: f64) {
        if self.is_stopped.get_untracked() {
            return;
        }
        self.open_client(self.workers().jobs).show_moment_at(time);
        if let Some(client) = self.pinned_client() {
            client.show_moment_at(time);
        }
    }

    fn open_client(self, worker: Rc<WorkerHandle>) -> ScenarioClient {
        ScenarioClient { results: self, worker, text: self.analyzed_text(), answers: self.of_open }
    }

    fn pinned_client(self) -> Option<ScenarioClient> {
        let text = self.pinned.get_untracked()?.text.clone();
        Some(ScenarioClient { results: self, worker: self.workers().pinned, text, answers: self.of_pinned })
    }
}
