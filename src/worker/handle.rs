//! The page's handle on one worker, which starts on demand and can be stopped in mid-run.

use super::engine_module;
use gloo::events::{EventListener, EventListenerOptions};
use js_sys::{Array, Uint8Array};
use sim_view::messages::{Reply, Request};
use sim_wire::{OtherBuild, Question};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use wasm_bindgen::prelude::*;
use web_sys::{Event, EventTarget, MessageChannel, MessageEvent, Worker, WorkerOptions, WorkerType};

/// A longer reply takes some milliseconds to decode.
const MAX_BYTES_TO_ACT_ON_AT_ONCE: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum WorkerEvent {
    /// The share of the current request that is done.
    Progress(f64),
    /// Nothing is left to answer.
    Idle,
    /// The worker died. Its open requests are lost, and the next one starts another.
    Crashed,
    /// The engine could not be fetched or compiled. The next request tries again.
    Unavailable,
    /// The engine that was fetched is of another build than the page. Only a reload helps.
    OtherBuild,
}

type ReplyCallback = Box<dyn FnOnce(Reply)>;

struct RunningWorker {
    worker: Worker,
    _listeners: [EventListener; 3],
    /// The scenario that the worker is known to hold.
    known_text: Option<Arc<str>>,
    /// One per open request. They are dropped with the worker, so a stale answer has nobody to go to.
    callbacks: VecDeque<ReplyCallback>,
    /// Replies that have been decoded. Acting on a long one is a task of its own, so that neither task is long.
    replies: VecDeque<Reply>,
    /// A message through this channel schedules that task.
    dispatch_channel: MessageChannel,
}

impl RunningWorker {
    /// The text goes along only if the worker needs it and does not hold it yet.
    fn send(&mut self, text: &Arc<str>, request: Request, on_reply: ReplyCallback) {
        let carries_scenario = matches!(request, Request::Open { .. } | Request::Show(_));
        let replaces_scenario = carries_scenario
            || matches!(request, Request::Edit(_) | Request::LessonEdit { .. } | Request::LessonHelp { .. });
        let is_text_known = self.known_text.as_ref().is_some_and(|known| Arc::ptr_eq(known, text));
        let text_to_send = if carries_scenario || text.is_empty() || is_text_known { None } else { Some(text.clone()) };

        self.known_text = if replaces_scenario { None } else { Some(text.clone()) };
        self.callbacks.push_back(on_reply);
        let encoded = sim_wire::encode(&Question { text: text_to_send, request });
        let message = Uint8Array::from(encoded.as_slice()).buffer();
        self.worker.post_message_with_transfer(&message, &Array::of1(&message)).unwrap_throw();
    }
}

impl Drop for RunningWorker {
    fn drop(&mut self) {
        self.worker.terminate();
        self.dispatch_channel.port2().close();
    }
}

pub struct WorkerHandle {
    name: &'static str,
    running: RefCell<Option<RunningWorker>>,
    on_event: Box<dyn Fn(WorkerEvent)>,
}

impl WorkerHandle {
    pub fn new(name: &'static str, on_event: impl Fn(WorkerEvent) + 'static) -> Rc<Self> {
        Rc::new(Self { name, running: RefCell::new(None), on_event: Box::new(on_event) })
    }

    pub fn is_busy(&self) -> bool {
        self.running.borrow().as_ref().is_some_and(|running| !running.callbacks.is_empty())
    }

    /// Abandons whatever is being worked on. An idle worker is kept.
    pub fn cancel(&self) {
        if self.is_busy() {
            self.terminate();
        }
    }

    /// Gives an idle worker's memory back.
    pub fn release_if_idle(&self) {
        if !self.is_busy() {
            self.terminate();
        }
    }

    /// Asks about the scenario `text`. Replies come in the order of the requests.
    pub fn ask(self: &Rc<Self>, text: &Arc<str>, request: Request, on_reply: impl FnOnce(Reply) + 'static) {
        if self.running.borrow().is_none() {
            let Ok(running) = self.start() else {
                (self.on_event)(WorkerEvent::Crashed);
                return;
            };
            self.running.replace(Some(running));
        }
        if let Some(running) = self.running.borrow_mut().as_mut() {
            running.send(text, request, Box::new(on_reply));
        }
    }

    /// Its open requests are lost, and the next one starts another worker.
    pub fn terminate(&self) {
        self.running.take();
    }

    fn start(self: &Rc<Self>) -> Result<RunningWorker, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        options.set_name(self.name);
        let worker = Worker::new_with_options(&engine_module::address_of("worker.js"), &options)?;
        wasm_bindgen_futures::spawn_local(self.clone().hand_over_engine(worker.clone()));

        let dispatch_channel = MessageChannel::new()?;
        dispatch_channel.port2().start();
        let listeners = [
            self.listen(&worker, "message", Self::on_message),
            self.listen(&dispatch_channel.port2(), "message", Self::on_dispatch),
            self.listen(&worker, "error", Self::on_error),
        ];
        Ok(RunningWorker {
            worker,
            _listeners: listeners,
            known_text: None,
            callbacks: VecDeque::new(),
            replies: VecDeque::new(),
            dispatch_channel,
        })
    }

    /// A worker that was terminated meanwhile takes no notice.
    async fn hand_over_engine(self: Rc<Self>, worker: Worker) {
        match engine_module::compiled().await {
            Ok(module) => {
                let script = engine_module::address_of("engine.js");
                worker.post_message(&Array::of2(&script.into(), &module)).unwrap_throw();
            }
            Err(_) => self.fail(WorkerEvent::Unavailable),
        }
    }

    fn fail(&self, event: WorkerEvent) {
        self.terminate();
        (self.on_event)(event);
    }

    fn listen(self: &Rc<Self>, target: &EventTarget, kind: &'static str, method: fn(&Self, &Event)) -> EventListener {
        // The handle owns its listeners, so they must not keep it alive.
        let weak_handle = Rc::downgrade(self);
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(target, kind, options, move |event| {
            if let Some(handle) = weak_handle.upgrade() {
                method(&handle, event);
            }
        })
    }

    fn on_message(&self, event: &Event) {
        let message = Uint8Array::new(&event.unchecked_ref::<MessageEvent>().data()).to_vec();
        let reply = match sim_wire::decode(&message) {
            Ok(reply) => reply,
            Err(OtherBuild) => {
                self.fail(WorkerEvent::OtherBuild);
                return;
            }
        };
        // The browser may draw a whole frame between two tasks, so a short reply does not wait for another.
        if let Some(running) = self.running.borrow_mut().as_mut()
            && (message.len() > MAX_BYTES_TO_ACT_ON_AT_ONCE || !running.replies.is_empty())
        {
            running.replies.push_back(reply);
            running.dispatch_channel.port1().post_message(&JsValue::NULL).unwrap_throw();
            return;
        }
        self.act_on(reply);
    }

    fn on_dispatch(&self, _: &Event) {
        if let Some(reply) = self.take_reply() {
            self.act_on(reply);
        }
    }

    fn act_on(&self, reply: Reply) {
        if let Reply::Progress(share_done) = reply {
            (self.on_event)(WorkerEvent::Progress(share_done));
            return;
        }
        if let Some(on_reply) = self.take_callback() {
            on_reply(reply);
        }
        if !self.is_busy() {
            (self.on_event)(WorkerEvent::Idle);
        }
    }

    fn take_reply(&self) -> Option<Reply> {
        self.running.borrow_mut().as_mut()?.replies.pop_front()
    }

    /// The borrow ends here, because the callback may ask this worker again.
    fn take_callback(&self) -> Option<ReplyCallback> {
        self.running.borrow_mut().as_mut()?.callbacks.pop_front()
    }

    fn on_error(&self, event: &Event) {
        event.prevent_default();
        self.fail(WorkerEvent::Crashed);
    }
}
