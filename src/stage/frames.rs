//! Draws frames, and only when something has changed or is moving.
//!
//! The fabric has one canvas. What changes often (traffic, highlights, a gesture) has another on top.

use super::gestures::Gestures;
use super::{canvas, consequences, overlay};
use crate::app::App;
use crate::browser::prefers_reduced_motion;
use crate::view::Tab;
use gloo::render::{AnimationFrame, request_animation_frame};
use gloo::timers::callback::Timeout;
use leptos::html::Canvas;
use leptos::prelude::*;
use sim_view::geometry::{Point, Screen};
use sim_view::glide::{Glide, OnScreen};
use sim_view::picture::Picture;
use sim_view::scene::{Camera, Paint, Scene, Stage, Target};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use web_sys::HtmlCanvasElement;

/// Traffic that is not a running job's moves for this long after a change, then rests.
const BRIEF_ANIMATION_SECONDS: f64 = 4.0;
/// A longer pause between frames, as in a hidden tab, counts as this long, so that nothing jumps.
const MAX_FRAME_SECONDS: f64 = 0.25;
/// Moving traffic rests so many times as long as a frame took, which without a GPU is mostly the browser's painting.
const REST_PER_WORK: f64 = 8.0;
const MIN_REST_MS: f64 = 16.0;
const MAX_REST_MS: f64 = 64.0;
const GLIDE_SECONDS: f64 = 0.35;
const MILLISECONDS_PER_SECOND: f64 = 1000.0;

#[derive(Clone, Copy)]
pub struct Canvases {
    pub fabric: NodeRef<Canvas>,
    pub overlay: NodeRef<Canvas>,
}

pub struct Frames {
    app: App,
    paint: Memo<Paint>,
    canvases: Canvases,
    /// What is on the fabric's canvas.
    scene: RefCell<Scene>,
    is_scene_stale: Cell<bool>,
    pub gestures: RefCell<Gestures>,
    pub hovered: Cell<Option<Target>>,
    /// The frame that has been asked of the browser. Dropping it would cancel it.
    requested: RefCell<Option<AnimationFrame>>,
    /// It asks for the next frame of an animation.
    rest: RefCell<Option<Timeout>>,
    /// Parts on the way to their new places, and when they set out.
    glide: RefCell<Option<Glide>>,
    glide_start: Cell<Option<f64>>,
    /// When the last frame of a running animation was drawn, in seconds.
    last_frame_time: Cell<Option<f64>>,
    /// How long the dots have been moving in all, which says where they are.
    animated_seconds: Cell<f64>,
    brief_seconds_left: Cell<f64>,
}

impl Frames {
    pub fn new(app: App, paint: Memo<Paint>, canvases: Canvases) -> Rc<Self> {
        Rc::new(Self {
            app,
            paint,
            canvases,
            scene: RefCell::default(),
            is_scene_stale: Cell::new(true),
            gestures: RefCell::default(),
            hovered: Cell::default(),
            requested: RefCell::default(),
            rest: RefCell::default(),
            glide: RefCell::default(),
            glide_start: Cell::default(),
            last_frame_time: Cell::default(),
            animated_seconds: Cell::default(),
            brief_seconds_left: Cell::default(),
        })
    }

    pub fn target_at(&self, picture: &Picture, camera: &Camera, at: Point<Screen>) -> Option<Target> {
        self.scene.borrow().target_at(picture, camera, at)
    }

    pub fn target_of_finger(&self, picture: &Picture, camera: &Camera, at: Point<Screen>) -> Option<Target> {
        self.scene.borrow().target_of_finger(picture, camera, at)
    }

    /// Drops the scene and the hovered target, which hold ids of the picture before.
    pub fn forget_picture(self: &Rc<Self>) {
        self.hovered.set(None);
        self.scene.replace(Scene::default());
        self.glide.replace(self.glide_from_last_picture());
        self.glide_start.set(None);
        self.redraw_fabric();
    }

    fn glide_from_last_picture(&self) -> Option<Glide> {
        let view = self.app.view;
        let (picture, camera) = view.glide_from.write_value().take().filter(|_| !prefers_reduced_motion())?;
        let old = OnScreen { picture: &picture, camera: &camera };
        Glide::between(old, OnScreen { picture: &view.picture.read(), camera: &view.current_camera() })
    }

    /// From 0 to 1. At the end the glide is dropped.
    fn glide_progress(&self, time: f64) -> f32 {
        if self.glide.borrow().is_none() {
            return 1.0;
        }
        let start = self.glide_start.get().unwrap_or(time);
        self.glide_start.set(Some(start));
        self.is_scene_stale.set(true);
        let progress = (time - start) / GLIDE_SECONDS;
        if progress >= 1.0 {
            self.glide.replace(None);
        }
        progress as f32
    }

    pub fn animate_briefly(&self) {
        let seconds = if prefers_reduced_motion() { 0.0 } else { BRIEF_ANIMATION_SECONDS };
        self.brief_seconds_left.set(seconds);
    }

    pub fn redraw_fabric(self: &Rc<Self>) {
        self.is_scene_stale.set(true);
        self.redraw_overlay();
    }

    pub fn redraw_overlay(self: &Rc<Self>) {
        if self.requested.borrow().is_some() {
            return;
        }
        let frames = self.clone();
        let on_frame = move |milliseconds: f64| untrack(|| frames.on_frame(milliseconds / MILLISECONDS_PER_SECOND));
        self.requested.replace(Some(request_animation_frame(on_frame)));
    }

    fn on_frame(self: &Rc<Self>, time: f64) {
        self.requested.replace(None);
        let Some(fabric) = self.canvases.fabric.get() else { return };
        let Some(overlay) = self.canvases.overlay.get() else { return };
        self.draw(&fabric, &overlay, self.glide_progress(time));
        self.animate(time);
        if self.glide.borrow().is_some() {
            self.redraw_overlay();
        }
    }

    fn draw(&self, fabric_canvas: &HtmlCanvasElement, overlay_canvas: &HtmlCanvasElement, glide_progress: f32) {
        let view = self.app.view;
        let at_rest = view.picture.get();
        let mut glide = self.glide.borrow_mut();
        let picture = match glide.as_mut() {
            Some(glide) => glide.at(glide_progress),
            None => &at_rest,
        };
        let camera = view.current_camera();
        let paint = self.paint.read();
        let stage = Stage { picture, camera: &camera, theme: view.theme(), paint: &paint };
        let size = view.stage_size.get();

        if self.is_scene_stale.get() {
            self.is_scene_stale.set(false);
            self.scene.replace(stage.scene());
            canvas::paint(fabric_canvas, size, &self.scene.borrow().shapes);
        }

        let mut shapes = self.scene.borrow().dots(self.animated_seconds.get());
        if let Some(frame) = self.app.results.packet_frame.get()
            && !self.app.is_view_covered()
        {
            shapes.extend(stage.packets(&frame));
        }
        consequences::draw(self.app, &stage, &mut shapes);
        overlay::draw_highlights(self.app, &stage, self.hovered.get(), &mut shapes);
        if let Some(preview) = self.gestures.borrow().preview(view.tool.get()) {
            overlay::draw_preview(self.app, &stage, preview, &mut shapes);
        }
        canvas::paint(overlay_canvas, size, &shapes);
    }

    /// While something moves, advances the clocks and asks for the next frame.
    fn animate(self: &Rc<Self>, time: f64) {
        if !self.is_moving() {
            self.last_frame_time.set(None);
            return;
        }
        let elapsed = match self.last_frame_time.get() {
            Some(last) => (time - last).min(MAX_FRAME_SECONDS),
            None => 0.0,
        };
        self.last_frame_time.set(Some(time));
        self.animated_seconds.set(self.animated_seconds.get() + elapsed);
        self.brief_seconds_left.set(self.brief_seconds_left.get() - elapsed);
        if self.app.view.tab() == Tab::Jobs {
            self.app.tick(elapsed);
        }
        self.app.advance_packets(elapsed);
        let frames = self.clone();
        // This runs once the browser has painted the frame.
        self.rest.replace(Some(Timeout::new(0, move || frames.rest_after_frame(time))));
    }

    fn rest_after_frame(self: &Rc<Self>, frame_time: f64) {
        let now_ms = window().performance().map_or(0.0, |performance| performance.now());
        let work_ms = now_ms - frame_time * MILLISECONDS_PER_SECOND;
        // Packets are followed by eye, and are on show only when asked for, so they take every frame that they can.
        let is_hurried = untrack(|| self.app.are_packets_playing());
        let rest_ms = if is_hurried { 0.0 } else { (work_ms * REST_PER_WORK).clamp(MIN_REST_MS, MAX_REST_MS) };
        let frames = self.clone();
        self.rest.replace(Some(Timeout::new(rest_ms as u32, move || frames.redraw_overlay())));
    }

    fn is_moving(&self) -> bool {
        let app = self.app;
        if app.view.is_off_screen.get() {
            return false;
        }
        if app.view.tab() == Tab::Jobs {
            let workload = app.results.of_open.workload.read().value();
            let has_jobs = workload.is_some_and(|workload| workload.end > 0.0);
            return has_jobs && app.playback.is_playing.get();
        }
        app.are_packets_playing() || (self.brief_seconds_left.get() > 0.0 && self.scene.borrow().has_traffic())
    }
}
