//! Draws a step's timeline. Each stage is a lane: its kernels on top, and thin rows of transfers under them.

use super::theme::{Colour, Theme, category};
use super::{Align, Shape};
use crate::geometry::{Point, Rect, Screen, point};
use crate::timeline::{Bar, BarKind, StepTimeline, Window};
use sim_base::units::Seconds;

// Lengths, in pixels.
pub const GUTTER_WIDTH: f32 = 24.0;
const AXIS_HEIGHT: f32 = 16.0;
const FONT_SIZE: f32 = 10.0;
const LINE_HEIGHT: f32 = 13.0;
const MAX_LANE_HEIGHT: f32 = 64.0;
/// The least width of a bar, and the gap after one that is wide enough for it.
const HAIRLINE: f32 = 0.6;
const MIN_WIDTH_WITH_GAP: f32 = 3.0;
const MIN_WIDTH_WITH_NUMBER: f32 = 20.0;
const MIN_WIDTH_PER_TICK: f32 = 110.0;

/// The top and the bottom of each row, as shares of a lane. The rest parts it from the next lane.
const KERNEL_ROW: [f32; 2] = [0.0, 0.5];
const WHOLE_LANE: [f32; 2] = [0.0, 1.0];
const LAYER_TRAFFIC_ROW: [f32; 2] = [0.52, 0.68];
const PIPELINE_ROW: [f32; 2] = [0.69, 0.79];
const DATA_ROW: [f32; 2] = [0.8, 0.92];

/// Every other virtual stage is paler, and so is all that lies off a critical path that is singled out.
const ALTERNATE_OPACITY: f32 = 0.7;
const OFF_PATH_OPACITY: f32 = 0.18;

pub struct TimelineScene<'a> {
    pub timeline: &'a StepTimeline,
    pub window: Window,
    /// The width and the height.
    pub size: [f32; 2],
    pub theme: &'a Theme,
    pub singles_out_critical_path: bool,
}

pub fn colour_of(kind: BarKind, theme: &Theme) -> Colour {
    match kind {
        BarKind::Forward => category(0),
        BarKind::Backward => category(1),
        BarKind::Optimizer => theme.muted,
        BarKind::Tensor => category(2),
        BarKind::Context => category(5),
        BarKind::Expert => category(3),
        BarKind::Pipeline => theme.text,
        BarKind::Data => theme.hot,
    }
}

impl TimelineScene<'_> {
    fn plot_width(&self) -> f32 {
        (self.size[0] - GUTTER_WIDTH).max(1.0)
    }

    fn lane_height(&self) -> f32 {
        ((self.size[1] - AXIS_HEIGHT) / self.timeline.stages as f32).min(MAX_LANE_HEIGHT)
    }

    /// The share of the bars' width that lies left of this point.
    pub fn share_of_width(&self, at: Point<Screen>) -> f64 {
        ((at.x - GUTTER_WIDTH) / self.plot_width()).clamp(0.0, 1.0).into()
    }

    /// None if it lies outside the window.
    fn rect(&self, bar: &Bar) -> Option<Rect<Screen>> {
        let place = |seconds: f32| self.window.place_of(f64::from(seconds) / self.timeline.end) as f32;
        if place(bar.end) < 0.0 || place(bar.start) > 1.0 {
            return None;
        }
        let left = GUTTER_WIDTH + place(bar.start).max(0.0) * self.plot_width();
        let mut width = GUTTER_WIDTH + place(bar.end).min(1.0) * self.plot_width() - left;
        if width > MIN_WIDTH_WITH_GAP {
            width -= HAIRLINE;
        }
        let row = match bar.kind() {
            _ if self.singles_out_critical_path && bar.is_critical > 0 => WHOLE_LANE,
            BarKind::Forward | BarKind::Backward | BarKind::Optimizer => KERNEL_ROW,
            BarKind::Tensor | BarKind::Context | BarKind::Expert => LAYER_TRAFFIC_ROW,
            BarKind::Pipeline => PIPELINE_ROW,
            BarKind::Data => DATA_ROW,
        };
        let [top, bottom] = row.map(|share| (bar.stage as f32 + share) * self.lane_height());
        Some(Rect::spanning(point(left, top), point(left + width, bottom)))
    }

    pub fn bar_at(&self, at: Point<Screen>) -> Option<&Bar> {
        self.timeline.bars.iter().find(|bar| self.rect(bar).is_some_and(|rect| rect.grown(HAIRLINE).contains(at)))
    }

    pub fn shapes(&self) -> Vec<Shape> {
        let mut shapes = Vec::new();
        for bar in &self.timeline.bars {
            if let Some(rect) = self.rect(bar) {
                self.draw_bar(bar, rect, &mut shapes);
            }
        }
        self.draw_stage_numbers(&mut shapes);
        self.draw_axis(&mut shapes);
        shapes
    }

    fn draw_bar(&self, bar: &Bar, rect: Rect<Screen>, shapes: &mut Vec<Shape>) {
        let colour = colour_of(bar.kind(), self.theme);
        let is_off_path = self.singles_out_critical_path && bar.is_critical == 0;
        let opacity = match (is_off_path, bar.virtual_stage % 2) {
            (true, _) => OFF_PATH_OPACITY,
            (false, 0) => 1.0,
            (false, _) => ALTERNATE_OPACITY,
        };
        // A bar that is thinner than a hairline is drawn as a faint one, so that many of them do not look like one.
        let coverage = (rect.width() / HAIRLINE).min(1.0);
        shapes.push(Shape::filled_box(rect.at_least(HAIRLINE, HAIRLINE), 0.0, colour.faded(opacity * coverage)));
        let has_room = rect.width() >= MIN_WIDTH_WITH_NUMBER && rect.height() >= FONT_SIZE;
        if has_room && bar.micro_batch > 0 && !is_off_path && !bar.kind().is_transfer() {
            shapes.push(Shape::centred_text(rect.centre(), bar.micro_batch.to_string(), FONT_SIZE, colour.ink()));
        }
    }

    fn draw_stage_numbers(&self, shapes: &mut Vec<Shape>) {
        let every = (LINE_HEIGHT / self.lane_height()).ceil().max(1.0) as usize;
        for stage in (0..self.timeline.stages).step_by(every) {
            let y = ((stage as f32 + KERNEL_ROW[1] / 2.0) * self.lane_height()).max(FONT_SIZE / 2.0);
            let number = (stage + 1).to_string();
            shapes.push(Shape::centred_text(point(GUTTER_WIDTH / 2.0, y), number, FONT_SIZE, self.theme.muted));
        }
    }

    /// The window's start, and then the time since that.
    fn draw_axis(&self, shapes: &mut Vec<Shape>) {
        let y = self.timeline.stages as f32 * self.lane_height() + AXIS_HEIGHT / 2.0;
        let intervals = (self.plot_width() / MIN_WIDTH_PER_TICK).clamp(1.0, 4.0) as u32;
        let start = Seconds(self.window.from * self.timeline.end);
        for tick in 0..=intervals {
            let share = tick as f32 / intervals as f32;
            let elapsed = Seconds(f64::from(share) * self.window.length * self.timeline.end);
            let sign = if start > Seconds::ZERO { "+" } else { "" };
            let (text, align) = match tick {
                0 => (start.to_string(), Align::Start),
                _ if tick == intervals => (format!("{sign}{elapsed}"), Align::End),
                _ => (format!("{sign}{elapsed}"), Align::Middle),
            };
            let at = point(GUTTER_WIDTH + share * self.plot_width(), y);
            shapes.push(Shape::Text { at, text, size: FONT_SIZE, colour: self.theme.muted, align });
        }
    }
}
