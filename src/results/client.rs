//! Asks one worker about one scenario, and files the answers.

use super::{Answer, ReplyReader, Results, ScenarioResults, WorkerHandle, expecting};
use crate::playback::Playback;
use leptos::prelude::*;
use sim_view::messages::Reply;
use sim_view::messages::Request;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub struct ScenarioClient {
    pub results: Results,
    pub worker: Rc<WorkerHandle>,
    pub text: Arc<str>,
    /// Where the answers about this scenario go.
    pub answers: ScenarioResults,
}

impl ScenarioClient {
    pub fn ask<T: Send + Sync + 'static>(&self, request: Request, answer: RwSignal<Answer<T>>, reader: ReplyReader<T>) {
        self.ask_then(request, answer, reader, Box::new(|| {}));
    }

    /// `on_done` runs once the answer has been filed.
    fn ask_then<T: Send + Sync + 'static>(
        &self,
        request: Request,
        answer: RwSignal<Answer<T>>,
        reader: ReplyReader<T>,
        on_done: Box<dyn FnOnce()>,
    ) {
        answer.update(Answer::invalidate);
        self.worker.ask(&self.text, request, move |reply| {
            answer.set(Answer::from_reply(reply, reader));
            on_done();
        });
    }

    pub fn analyze(&self, on_done: impl FnOnce() + 'static) {
        let reader = |reply| match reply {
            Reply::Analysis(analysis) => Some(*analysis),
            _ => None,
        };
        self.ask_then(Request::Analyze, self.answers.analysis, reader, Box::new(on_done));
    }

    pub fn time_collective(&self, on_done: impl FnOnce() + 'static) {
        let question = self.results.question.get_untracked();
        let reader = |reply| match reply {
            Reply::Collective(timed) => Some(*timed),
            _ => None,
        };
        self.ask_then(Request::Collective(question), self.answers.collective, reader, Box::new(on_done));
    }

    pub fn load_traffic(&self) {
        let is_current = self.answers.traffic.read_untracked().is_current;
        if !is_current && !self.text.is_empty() {
            self.ask(Request::Traffic, self.answers.traffic, expecting!(Reply::Traffic));
        }
    }

    pub fn simulate_jobs(&self, playback: Playback) {
        self.answers.workload.update(Answer::invalidate);
        // The moment on show stays until another comes, but holds for no time.
        self.answers.moment.update_untracked(|moment| {
            if let Some(moment) = moment {
                Arc::make_mut(moment).until = 0.0;
            }
        });
        self.simulate_further(playback);
    }

    /// Asks again and again until the workload has ended. Meanwhile what has been simulated can be watched.
    fn simulate_further(&self, playback: Playback) {
        let client = self.clone();
        self.worker.ask(&self.text, Request::Simulate, move |reply| client.on_simulated(reply, playback));
    }

    fn on_simulated(&self, reply: Reply, playback: Playback) {
        let mut answer = Answer::from_reply(reply, expecting!(Reply::Workload));
        let Some(workload) = answer.value() else {
            self.answers.workload.set(answer);
            self.answers.moment.set(None);
            return;
        };
        let has_ended = workload.report.is_some();
        answer.is_current = has_ended;
        self.answers.workload.set(answer);

        let is_open_scenario = Arc::ptr_eq(&self.text, &self.results.analyzed_text());
        if is_open_scenario {
            playback.keep_within(&workload);
        }
        self.show_moment_at(playback.time_untracked());
        if !has_ended {
            self.results.progress.set(workload.share_done);
            self.simulate_further(playback);
        }
    }

    pub fn show_moment_at(&self, time: f64) {
        let shown_moment = self.answers.moment.get_untracked();
        let is_on_show = shown_moment.is_some_and(|moment| moment.from <= time && time < moment.until);
        if is_on_show || self.worker.is_busy() {
            return;
        }
        let Some(workload) = self.answers.workload.read_untracked().value() else { return };
        let is_simulated = time <= workload.end || workload.report.is_some();
        if !is_simulated {
            return;
        }
        let shown_moment = self.answers.moment;
        let is_stopped = self.results.is_stopped;
        self.worker.ask(&self.text, Request::Moment(time), move |reply| match reply {
            Reply::Moment(moment) => shown_moment.set(Some(Arc::new(moment))),
            _ => is_stopped.set(true),
        });
    }
}
