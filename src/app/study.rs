//! A study is a result that only one view needs. It follows the scenario and the request while that view is open.

use super::App;
use crate::results::{Answer, ReplyReader, read_reply};
use leptos::prelude::*;
use sim_view::messages::Reply;
use sim_view::messages::Request;
use sim_view::messages::Slice;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

enum StudyEvent {
    Started,
    /// The reply about one slice.
    Replied(Slice, Reply),
}

impl App {
    pub fn study<T: Send + Sync + 'static>(
        self,
        request: impl Fn() -> Request + 'static,
        reader: ReplyReader<T>,
    ) -> RwSignal<Answer<T>> {
        let answer = RwSignal::new(Answer::default());
        let on_event = move |event| match event {
            StudyEvent::Started => answer.update(Answer::invalidate),
            StudyEvent::Replied(_, reply) => answer.set(Answer::from_reply(reply, reader)),
        };
        self.run_study(1, Box::new(move |_| request()), Rc::new(on_event));
        answer
    }

    /// For a list of tasks, which all study workers share. The results come in the order of the tasks.
    pub fn study_each<T: Send + Sync + 'static>(
        self,
        request: impl Fn(Slice) -> Request + 'static,
        reader: ReplyReader<Vec<T>>,
    ) -> RwSignal<Answer<Vec<T>>> {
        let answer = RwSignal::new(Answer::default());
        let replies = Replies::default();
        let on_event = move |event| match event {
            StudyEvent::Started => {
                replies.forget();
                answer.update(Answer::invalidate);
            }
            StudyEvent::Replied(slice, reply) => {
                if let Some(all_replies) = replies.add(slice, reply) {
                    answer.set(Answer::of(interleave(all_replies, reader)));
                }
            }
        };
        self.run_study(self.results.workers().studies.len(), Box::new(request), Rc::new(on_event));
        answer
    }

    /// For a long list of tasks, cut into so many parts. The answer grows by each part as it comes, and is current
    /// once it has all, in the order of their slices.
    pub fn study_in_parts<T: Clone + Send + Sync + 'static>(
        self,
        part_count: usize,
        request: impl Fn(Slice) -> Request + 'static,
        reader: ReplyReader<T>,
    ) -> RwSignal<Answer<Vec<T>>> {
        let answer = RwSignal::new(Answer::default());
        let parts = RefCell::new(Vec::new());
        let on_event = move |event| match event {
            StudyEvent::Started => {
                parts.replace(vec![None; part_count]);
                answer.update(Answer::invalidate);
            }
            StudyEvent::Replied(slice, reply) => {
                parts.borrow_mut()[slice.index] = Some(read_reply(reply, reader));
                let so_far: Vec<_> = parts.borrow().iter().flatten().cloned().collect();
                self.results.progress.set(so_far.len() as f64 / part_count as f64);
                let is_current = so_far.len() == part_count;
                answer.set(Answer { is_current, ..Answer::of(so_far.into_iter().collect()) });
            }
        };
        self.run_study(part_count, Box::new(request), Rc::new(on_event));
        answer
    }

    /// Asks again whenever the scenario changes, or a signal that `request` reads. The workers take the slices in turn.
    fn run_study(self, count: usize, request: Box<dyn Fn(Slice) -> Request>, on_event: Rc<dyn Fn(StudyEvent)>) {
        let results = self.results;
        results.is_studying.set(true);
        Effect::new(move || {
            results.track_generation();
            let workers = results.workers();
            let text = results.analyzed_text();
            workers.cancel_studies();
            results.is_studying.set(true);
            results.progress.set(0.0);
            on_event(StudyEvent::Started);
            if text.is_empty() {
                return;
            }

            let unanswered = Rc::new(Cell::new(count));
            for (index, worker) in (0..count).zip(workers.studies.iter().cycle()) {
                let slice = Slice { index, count };
                let unanswered = unanswered.clone();
                let on_event = on_event.clone();
                worker.ask(&text, request(slice), move |reply| {
                    on_event(StudyEvent::Replied(slice, reply));
                    unanswered.set(unanswered.get() - 1);
                    if unanswered.get() == 0 {
                        results.is_studying.set(false);
                    }
                });
            }
        });
        on_cleanup(move || {
            results.workers().cancel_studies();
            results.is_studying.set(false);
            self.view.marked.set(None);
        });
    }
}

/// Gathers the replies about all slices.
#[derive(Default)]
struct Replies(RefCell<Vec<Option<Reply>>>);

impl Replies {
    fn forget(&self) {
        self.0.take();
    }

    /// Returns all the replies once the last has come.
    fn add(&self, slice: Slice, reply: Reply) -> Option<Vec<Reply>> {
        let mut replies = self.0.borrow_mut();
        replies.resize_with(slice.count, || None);
        replies[slice.index] = Some(reply);
        if replies.iter().any(Option::is_none) {
            return None;
        }
        replies.drain(..).collect()
    }
}

/// The tasks were dealt out in turn, so their results are picked up in turn.
fn interleave<T>(replies: Vec<Reply>, reader: ReplyReader<Vec<T>>) -> Result<Vec<T>, String> {
    let mut slices = Vec::new();
    for reply in replies {
        slices.push(read_reply(reply, reader)?.into_iter());
    }
    let mut merged = Vec::new();
    for worker in (0..slices.len()).cycle() {
        let Some(result) = slices[worker].next() else { break };
        merged.push(result);
    }
    Ok(merged)
}
