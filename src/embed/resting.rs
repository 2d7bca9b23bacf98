//! An article may hold many figures, so each keeps only the workers that its reader can have use for.

use super::tell_host;
use crate::app::App;
use crate::browser::on_window;
use crate::view::Tab;
use js_sys::Array;
use leptos::prelude::*;
use serde_json::Value;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type IntersectionObserver;
    type Sighting;

    #[wasm_bindgen(constructor)]
    fn new(on_sightings: &JsValue) -> IntersectionObserver;
    #[wasm_bindgen(method)]
    fn observe(this: &IntersectionObserver, element: &web_sys::Element);
    #[wasm_bindgen(method, getter, js_name = isIntersecting)]
    fn is_in_sight(this: &Sighting) -> bool;
}

#[derive(Clone, Copy)]
pub struct Rest {
    app: App,
    /// The reader has pressed something here, so the figure may hold their work.
    is_touched: RwSignal<bool>,
    /// The workers that held the played workloads have been released.
    is_simulation_lost: StoredValue<bool>,
}

impl Rest {
    pub fn start(app: App) {
        let rest = Self { app, is_touched: RwSignal::new(false), is_simulation_lost: StoredValue::new(false) };
        for kind in ["pointerdown", "keydown", "input", "click", "drop"] {
            on_window(kind, move |_: &web_sys::Event| rest.note_touch());
        }
        rest.watch_sight();
        Effect::new(move || rest.keep_needed_workers());
    }

    fn note_touch(self) {
        if !self.is_touched.get_untracked() {
            self.is_touched.set(true);
            tell_host("touched", Value::Null);
        }
    }

    /// The frame looks for itself, because a plain one has no script in the host to tell it.
    fn watch_sight(self) {
        let on_sightings = Closure::<dyn Fn(Array)>::new(move |sightings: Array| {
            let latest: Sighting = sightings.pop().unchecked_into();
            self.app.view.is_off_screen.set(!latest.is_in_sight());
        });
        IntersectionObserver::new(&on_sightings.into_js_value()).observe(&gloo::utils::document_element());
    }

    fn keep_needed_workers(self) {
        let app = self.app;
        let is_in_sight = !app.view.is_off_screen.get();
        let is_in_use = is_in_sight && self.is_touched.get();
        let needs_simulation = is_in_sight && app.view.tab() == Tab::Jobs;
        if needs_simulation && self.is_simulation_lost.get_value() {
            self.is_simulation_lost.set_value(false);
            untrack(|| {
                app.results.simulate_jobs(app.playback);
                app.results.compute_pinned(app.playback);
            });
        }
        let shows_packets = is_in_sight && app.results.packets.read().is_some();
        if app.is_working() || is_in_use || shows_packets || app.document.text().is_empty() {
            return;
        }
        let workers = app.results.workers();
        workers.release_idle();
        if !needs_simulation {
            workers.release_simulations();
            self.is_simulation_lost.set_value(true);
        }
    }
}
