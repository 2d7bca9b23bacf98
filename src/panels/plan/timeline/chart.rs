//! The bars of a step. A drag sets the clock, and a pinch or the wheel with Ctrl zooms.

use super::clock::Clock;
use crate::app::App;
use crate::panels::widgets::on_resize;
use crate::stage::canvas;
use leptos::html::Canvas;
use leptos::prelude::*;
use sim_view::geometry::{Point, Screen, point};
use sim_view::scene::timeline::{GUTTER_WIDTH, TimelineScene, colour_of};
use sim_view::timeline::BarKind;
use web_sys::{MouseEvent, PointerEvent, WheelEvent};

/// In `PointerEvent::buttons`.
const PRIMARY_BUTTON: u16 = 1;
/// So many pixels of the wheel zoom by a factor of two.
const PIXELS_PER_DOUBLING: f64 = 100.0;
/// The chart is at least so many pixels high for each stage, up to `MAX_STAGES_IN_FULL`.
const PIXELS_PER_STAGE: u32 = 7;
const MAX_STAGES_IN_FULL: u32 = 40;
const HINT: &str =
    "Each lane is a stage: its kernels, with its traffic under them. Drag to set the time; Ctrl and the wheel zoom.";

#[derive(Clone, Copy)]
struct Chart {
    app: App,
    clock: Clock,
    size: RwSignal<[f32; 2]>,
    singles_out_path: RwSignal<bool>,
    /// The words for the bar under the pointer.
    pointed: RwSignal<Option<String>>,
}

impl Chart {
    fn with_scene(self, work: &dyn Fn(&TimelineScene)) {
        let Some(timeline) = self.clock.step() else { return };
        work(&TimelineScene {
            timeline: &timeline,
            window: self.clock.window.get(),
            size: self.size.get(),
            theme: self.app.view.theme(),
            singles_out_critical_path: self.singles_out_path.get(),
        });
    }

    fn on_pointer(self, event: &PointerEvent) {
        let at = place_of(event);
        self.with_scene(&|scene| {
            self.pointed.set(scene.bar_at(at).map(|bar| bar.describe()));
            if event.buttons() == PRIMARY_BUTTON {
                self.clock.go_to(scene.window.at(scene.share_of_width(at)));
            }
        });
    }

    /// The plain wheel is left to scroll the page.
    fn on_wheel(self, event: &WheelEvent) {
        self.with_scene(&|scene| {
            let window = scene.window;
            let moved = if event.ctrl_key() || event.meta_key() {
                let factor = (-event.delta_y() / PIXELS_PER_DOUBLING).exp2();
                window.zoomed(factor, scene.share_of_width(place_of(event)))
            } else if event.delta_x().abs() > event.delta_y().abs() {
                window.starting_at(window.at(event.delta_x() / f64::from(scene.size[0])))
            } else {
                return;
            };
            event.prevent_default();
            self.clock.is_playing.set(false);
            self.clock.window.set(moved);
        });
    }

    /// The kinds of bar that the step has.
    fn legend(self) -> AnyView {
        let Some(timeline) = self.clock.step() else { return ().into_any() };
        let mut entries = Vec::new();
        for &kind in BarKind::ALL {
            if timeline.bars.iter().any(|bar| bar.kind() == kind) {
                let colour = colour_of(kind, self.app.view.theme()).to_string();
                entries.push(view! { <li><i style:background=colour></i>{kind.to_string()}</li> });
            }
        }
        view! { <ul class="legend">{entries}</ul> }.into_any()
    }
}

fn place_of(event: &MouseEvent) -> Point<Screen> {
    point(event.offset_x() as f32, event.offset_y() as f32)
}

pub fn chart(app: App, clock: Clock, singles_out_path: RwSignal<bool>) -> AnyView {
    let chart = Chart { app, clock, size: RwSignal::new([0.0; 2]), singles_out_path, pointed: RwSignal::new(None) };
    let frame = NodeRef::new();
    let surface = NodeRef::<Canvas>::new();
    on_resize(frame, chart.size);
    Effect::new(move || {
        if let Some(surface) = surface.get() {
            chart.with_scene(&|scene| canvas::paint(&surface, scene.size, &scene.shapes()));
        }
    });
    let cursor_style = move || {
        let place = clock.window.get().place_of(clock.moment.get());
        let is_shown = (0.0..=1.0).contains(&place);
        if is_shown {
            format!("left:calc({GUTTER_WIDTH}px + {place} * (100% - {GUTTER_WIDTH}px))")
        } else {
            "display:none".to_owned()
        }
    };
    let frame_style = move || {
        let stages = clock.step().map_or(1, |step| step.stages.min(MAX_STAGES_IN_FULL));
        format!("--lanes:{}px", stages * PIXELS_PER_STAGE)
    };
    let caption = move || chart.pointed.get().unwrap_or(HINT.to_owned());
    let on_pointer = move |event: PointerEvent| chart.on_pointer(&event);
    view! {
        <figure class="chart gantt" style=frame_style>
            <div node_ref=frame>
                <canvas node_ref=surface role="img" aria-label="Timeline of the step; Save trace gives the same as a file"
                    on:pointermove=on_pointer on:pointerdown=on_pointer on:pointerleave=move |_| chart.pointed.set(None)
                    on:wheel=move |event| chart.on_wheel(&event)></canvas>
                <i style=cursor_style></i>
            </div>
            <figcaption>{move || chart.legend()} <span>{caption}</span></figcaption>
        </figure>
    }
    .into_any()
}
