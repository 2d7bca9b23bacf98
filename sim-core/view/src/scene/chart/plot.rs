//! Draws a chart's axes, marks, curves and bars. Lengths are in pixels.

use super::axis::{Scale, Unit};
use super::names::{self, Naming};
use super::{Chart, Series, Style};
use crate::geometry::{Point, Rect, Screen, point};
use crate::scene::shape::text_width;
use crate::scene::theme::{Colour, Theme};
use crate::scene::{Align, Curve, Shape};

pub const FONT_SIZE: f32 = 12.0;
pub const LINE_HEIGHT: f32 = 14.0;
const TOP_MARGIN: f32 = 8.0;
/// Half of the last tick's label lies in it.
const MIN_RIGHT_MARGIN: f32 = 24.0;
const BOTTOM_MARGIN: f32 = 22.0;
/// Between an axis and the labels of its ticks.
const TICK_LABEL_GAP: f32 = 7.0;
/// Widths of text are estimates, and some fonts have wide digits.
const LEFT_MARGIN: f32 = 6.0;
/// What one tick's label needs along each axis.
const X_TICK_ROOM: f32 = 72.0;
const Y_TICK_ROOM: f32 = 26.0;
const GRID_OPACITY: f32 = 0.2;

/// The labels of marks stand beside their lines, each a row lower than the last so that they do not collide.
const MARK_LABEL_GAP: f32 = 5.0;
/// The labels of more marks would run into the curves, so they are listed in the top left corner.
const MAX_MARKS_LABELLED_IN_PLACE: usize = 2;

const LINE_WIDTH: f32 = 2.4;
const THIN_LINE_WIDTH: f32 = 1.2;
const DOT_SIZE: f32 = 6.0;
const POINTED_DOT_SIZE: f32 = 9.0;

/// The bars of all series stand side by side. They start this share of a bar's width before their point, and fill
/// this share of it together, which leaves an equal gap at each side.
const BARS_START: f64 = 0.94;
const BARS_FILL: f64 = 0.88;

/// A chart that has been fitted to a box.
pub struct Plot<'a> {
    pub chart: &'a Chart,
    pub area: Rect<Screen>,
    /// The part between the axes.
    pub frame: Rect<Screen>,
    naming: Naming,
    x_scale: Scale,
    y_scale: Scale,
}

impl<'a> Plot<'a> {
    pub fn new(chart: &'a Chart, area: Rect<Screen>) -> Self {
        let naming = Naming::of(chart, area);
        let top = area.top + TOP_MARGIN + naming.height_above();
        let bottom = area.bottom - BOTTOM_MARGIN;
        let y_scale = fitted_scale(chart.y_unit(), chart.points().map(|(_, y)| y), (bottom - top) / Y_TICK_ROOM);
        let label_widths = y_scale.ticks.iter().map(|&tick| text_width(&chart.y_unit().label(tick), FONT_SIZE));
        let left = area.left + LEFT_MARGIN + label_widths.fold(0.0, f32::max) + TICK_LABEL_GAP;
        let right = area.right - naming.width_beside().max(MIN_RIGHT_MARGIN);
        let x_scale = fitted_scale(chart.x_unit(), chart.points().map(|(x, _)| x), (right - left) / X_TICK_ROOM);
        Self { chart, area, frame: Rect::spanning(point(left, top), point(right, bottom)), naming, x_scale, y_scale }
    }

    pub fn pixel_x(&self, x: f64) -> f32 {
        self.frame.left + self.frame.width() * share(&self.x_scale, self.chart.x_unit().position(x))
    }

    fn pixel_y(&self, y: f64) -> f32 {
        self.frame.bottom - self.frame.height() * share(&self.y_scale, self.chart.y_unit().position(y))
    }

    pub fn pixel(&self, (x, y): (f64, f64)) -> Point<Screen> {
        point(self.pixel_x(x), self.pixel_y(y))
    }

    pub fn shapes(&self, theme: &Theme, pointed_x: Option<f64>) -> Vec<Shape> {
        let mut shapes = Vec::new();
        self.draw_axes(theme, &mut shapes);
        self.draw_marks(theme, &mut shapes);
        for (index, series) in self.chart.series.iter().enumerate() {
            match self.chart.bar_width {
                Some(bar_width) => self.draw_bars(series, index, bar_width, &mut shapes),
                None => self.draw_curve(series, pointed_x, &mut shapes),
            }
        }
        if self.chart.bar_width.is_none()
            && let Some(x) = pointed_x
        {
            shapes.push(Shape::line(self.upright(self.pixel_x(x)), 1.0, theme.muted));
        }
        names::draw(self, &self.naming, theme, &mut shapes);
        shapes
    }

    fn upright(&self, x: f32) -> Curve {
        Curve::straight(point(x, self.frame.top), point(x, self.frame.bottom))
    }

    fn draw_axes(&self, theme: &Theme, shapes: &mut Vec<Shape>) {
        let frame = self.frame;
        let grid = theme.wire.faded(GRID_OPACITY);
        for &tick in &self.x_scale.ticks {
            let x = self.pixel_x(tick);
            let at = point(x, frame.bottom + TICK_LABEL_GAP + FONT_SIZE / 2.0);
            shapes.push(Shape::line(self.upright(x), 1.0, grid));
            shapes.push(text(at, self.chart.x_unit().label(tick), theme.muted, Align::Middle));
        }
        for &tick in &self.y_scale.ticks {
            let y = self.pixel_y(tick);
            shapes.push(Shape::line(Curve::straight(point(frame.left, y), point(frame.right, y)), 1.0, grid));
            shapes.push(text(
                point(frame.left - TICK_LABEL_GAP, y),
                self.chart.y_unit().label(tick),
                theme.muted,
                Align::End,
            ));
        }
    }

    fn draw_marks(&self, theme: &Theme, shapes: &mut Vec<Shape>) {
        for (row, (value, label)) in self.chart.marks.iter().enumerate() {
            let x = self.pixel_x(*value);
            shapes.push(Shape::dashed_line(self.upright(x), 1.0, theme.muted));
            let y = self.frame.top + LINE_HEIGHT * (row as f32 + 0.6);
            if self.chart.marks.len() > MAX_MARKS_LABELLED_IN_PLACE {
                shapes.push(text(point(self.frame.left + MARK_LABEL_GAP, y), label.clone(), theme.muted, Align::Start));
                continue;
            }
            // Curves rise to the right, so the left is free if the label fits there.
            let start = x - MARK_LABEL_GAP - text_width(label, FONT_SIZE);
            let fits_left = start > self.frame.left || x > self.frame.centre().x;
            let (right, align) = if fits_left { (-MARK_LABEL_GAP, Align::End) } else { (MARK_LABEL_GAP, Align::Start) };
            shapes.push(text(point(x + right, y), label.clone(), theme.muted, align));
        }
    }

    fn draw_bars(&self, series: &Series, index: usize, bar_width: f64, shapes: &mut Vec<Shape>) {
        let series_count = self.chart.series.len() as f64;
        let left_edge = bar_width * (BARS_START - BARS_FILL * index as f64 / series_count);
        let right_edge = bar_width * (BARS_START - BARS_FILL * (index + 1) as f64 / series_count);
        for &(x, y) in series.points.iter().filter(|&&(_, y)| y > 0.0) {
            let foot = point(self.pixel_x(x - left_edge), self.frame.bottom);
            shapes.push(Shape::filled_box(Rect::spanning(foot, self.pixel((x - right_edge, y))), 0.0, series.colour));
        }
    }

    fn draw_curve(&self, series: &Series, pointed_x: Option<f64>, shapes: &mut Vec<Shape>) {
        if series.style != Style::Dots {
            let width = if series.style == Style::Thin { THIN_LINE_WIDTH } else { LINE_WIDTH };
            for pair in series.points.windows(2) {
                shapes.push(Shape::line(
                    Curve::straight(self.pixel(pair[0]), self.pixel(pair[1])),
                    width,
                    series.colour,
                ));
            }
        }
        for &(x, y) in &series.points {
            let is_pointed = Some(x) == pointed_x;
            if is_pointed || series.style == Style::Dots || series.points.len() == 1 {
                let size = if is_pointed { POINTED_DOT_SIZE } else { DOT_SIZE };
                shapes.push(Shape::filled_box(
                    Rect::centred(self.pixel((x, y)), size, size),
                    size / 2.0,
                    series.colour,
                ));
            }
        }
    }
}

pub fn text(at: Point<Screen>, text: String, colour: Colour, align: Align) -> Shape {
    Shape::Text { at, text, size: FONT_SIZE, colour, align }
}

/// How far along an axis a position is, from 0 to 1.
fn share(scale: &Scale, position: f64) -> f32 {
    ((position - scale.span.start) / (scale.span.end - scale.span.start)) as f32
}

/// With no values, the axis is that of the value 1, which suits every spacing.
fn fitted_scale(unit: Unit, values: impl Iterator<Item = f64> + Clone, wanted_ticks: f32) -> Scale {
    let min = values.clone().reduce(f64::min).unwrap_or(1.0);
    let max = values.reduce(f64::max).unwrap_or(1.0);
    unit.scale(min, max, wanted_ticks as usize)
}
