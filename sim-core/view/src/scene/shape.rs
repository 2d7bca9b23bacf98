//! The shapes that everything is drawn with: lines, boxes, areas and text. Lengths are in pixels.

use super::theme::Colour;
use crate::geometry::{Point, Rect, Screen};

/// The length of a dashed line's dashes, and of its gaps.
pub const DASH_LENGTH: u8 = 4;

pub const FONT_FAMILY: &str = "Inter, system-ui, sans-serif";
pub const FONT_WEIGHT: u16 = 500;

/// A typical letter's width as a share of the font's size: enough to judge whether a label fits.
const LETTER_WIDTH: f32 = 0.61;
/// These are half as wide.
const NARROW_LETTERS: &str = " ,.·il";
/// Distances to a curve are measured to this many straight pieces.
const CURVE_PIECES: u8 = 8;
/// Keeps a piece of no length from dividing by zero.
const MIN_SQUARED_LENGTH: f32 = 1e-6;

/// Which part of a text stands at its position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Align {
    Start,
    Middle,
    End,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    Line {
        curve: Curve,
        width: f32,
        colour: Colour,
        dashed: bool,
    },
    Box {
        rect: Rect<Screen>,
        /// Of its corners.
        radius: f32,
        colour: Colour,
        /// The width of its outline. With none, the box is filled.
        outline: Option<f32>,
    },
    /// A filled polygon.
    Area {
        corners: Vec<Point<Screen>>,
        colour: Colour,
    },
    Text {
        /// Halfway up the letters.
        at: Point<Screen>,
        text: String,
        size: f32,
        colour: Colour,
        align: Align,
    },
}

impl Shape {
    pub fn line(curve: Curve, width: f32, colour: Colour) -> Self {
        Self::Line { curve, width, colour, dashed: false }
    }

    pub fn dashed_line(curve: Curve, width: f32, colour: Colour) -> Self {
        Self::Line { curve, width, colour, dashed: true }
    }

    pub fn filled_box(rect: Rect<Screen>, radius: f32, colour: Colour) -> Self {
        Self::Box { rect, radius, colour, outline: None }
    }

    pub fn outlined_box(rect: Rect<Screen>, radius: f32, colour: Colour, line_width: f32) -> Self {
        Self::Box { rect, radius, colour, outline: Some(line_width) }
    }

    pub fn disc(centre: Point<Screen>, radius: f32, colour: Colour) -> Self {
        Self::filled_box(Rect::centred(centre, 2.0 * radius, 2.0 * radius), radius, colour)
    }

    pub fn circle(centre: Point<Screen>, radius: f32, colour: Colour, line_width: f32) -> Self {
        Self::outlined_box(Rect::centred(centre, 2.0 * radius, 2.0 * radius), radius, colour, line_width)
    }

    pub fn centred_text(at: Point<Screen>, text: String, size: f32, colour: Colour) -> Self {
        Self::Text { at, text, size, colour, align: Align::Middle }
    }

    pub fn colour(&self) -> Colour {
        match *self {
            Self::Line { colour, .. }
            | Self::Box { colour, .. }
            | Self::Area { colour, .. }
            | Self::Text { colour, .. } => colour,
        }
    }
}

/// An estimate, because no font is at hand to measure with.
pub(super) fn text_width(text: &str, font_size: f32) -> f32 {
    let letters: f32 = text.chars().map(|letter| if NARROW_LETTERS.contains(letter) { 0.5 } else { 1.0 }).sum();
    letters * font_size * LETTER_WIDTH
}

/// A quadratic Bézier curve; straight when `via` is halfway.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Curve {
    pub from: Point<Screen>,
    pub via: Point<Screen>,
    pub to: Point<Screen>,
}

impl Curve {
    pub fn straight(from: Point<Screen>, to: Point<Screen>) -> Self {
        Self { from, via: from.halfway_to(to), to }
    }

    /// The point that lies `share` of the way along.
    pub(super) fn at(&self, share: f32) -> Point<Screen> {
        let on_first_leg = self.from.towards(self.via, share);
        let on_second_leg = self.via.towards(self.to, share);
        on_first_leg.towards(on_second_leg, share)
    }

    /// The stretch between two shares of the way along.
    pub(super) fn part(&self, start: f32, end: f32) -> Self {
        let via = self.from.towards(self.via, start).towards(self.via.towards(self.to, start), end);
        Self { from: self.at(start), via, to: self.at(end) }
    }

    /// The distance between its ends, but at least one pixel, so that it is safe to divide by.
    pub(super) fn span(&self) -> f32 {
        self.from.distance(self.to).max(1.0)
    }

    pub(super) fn reversed(self) -> Self {
        Self { from: self.to, via: self.via, to: self.from }
    }

    /// The same curve, so many pixels to its right.
    pub(super) fn beside(self, pixels: f32) -> Self {
        let share = pixels / self.span();
        let right = (self.from.y - self.to.y) * share;
        let down = (self.to.x - self.from.x) * share;
        Self { from: self.from.moved(right, down), via: self.via.moved(right, down), to: self.to.moved(right, down) }
    }

    pub(super) fn distance(&self, to: Point<Screen>) -> f32 {
        let mut nearest = f32::MAX;
        for piece in 0..CURVE_PIECES {
            let start = self.at(f32::from(piece) / f32::from(CURVE_PIECES));
            let end = self.at(f32::from(piece + 1) / f32::from(CURVE_PIECES));
            nearest = nearest.min(distance_to_segment(to, start, end));
        }
        nearest
    }
}

fn distance_to_segment(from: Point<Screen>, start: Point<Screen>, end: Point<Screen>) -> f32 {
    let projection = (from.x - start.x) * (end.x - start.x) + (from.y - start.y) * (end.y - start.y);
    let squared_length = start.distance(end).powi(2).max(MIN_SQUARED_LENGTH);
    let share = (projection / squared_length).clamp(0.0, 1.0);
    start.towards(end, share).distance(from)
}
