//! Axes: their range, their ticks and the words on them.
//!
//! A value's position is how far along the axis it goes: its logarithm, or on a linear axis the value itself.

use serde::{Deserialize, Serialize};
use sim_base::units::{Bytes, Seconds};
use sim_base::words::{grouped, in_words, percent, rounded};
use std::ops::Range;

/// Zero has no logarithm, so shorter times are drawn as this.
const MIN_SECONDS: f64 = 1e-12;
/// These times stay in seconds, because minutes would make round powers of ten look odd.
const PLAIN_SECONDS: Range<f64> = 10.0..10_000.0;
/// From here on, a number is written with M or G.
const MILLION: f64 = 1e6;
/// The significant digits of a label, with a unit and without.
const QUANTITY_DIGITS: i32 = 3;
const NUMBER_DIGITS: i32 = 4;

/// The doublings between the ticks of a binary axis. Most divide 10, so that ticks fall on KiB, MiB and GiB.
const BINARY_STEPS: [f64; 5] = [1.0, 2.0, 5.0, 10.0, 20.0];
/// The step of a linear axis is one of these times a power of ten.
const ROUND_STEPS: [f64; 3] = [1.0, 2.0, 5.0];
/// A round step will do if it is this share of the one wanted, which allows for rounding.
const STEP_TOLERANCE: f64 = 0.999;
/// Keeps the step above zero when all values are the same.
const MIN_STEP: f64 = 1e-9;
/// A value within this share of a step from a tick counts as on it.
const TICK_TOLERANCE: f64 = 1e-9;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Unit {
    Bytes,
    Seconds,
    /// These two are on linear axes.
    Kibibytes,
    Microseconds,
    GigabytesPerSecond,
    Share,
    Count,
    Ranks,
    /// The requests that are served at once.
    Batch,
    /// Its unit is in the chart's title.
    Number,
    /// The same, on an axis that need not start at zero.
    Range,
}

/// How values are spread along an axis.
#[derive(Clone, Copy)]
enum Spacing {
    Log2,
    Log10,
    Linear,
}

/// An axis that has been fitted to its values.
#[derive(Debug, Clone, PartialEq)]
pub struct Scale {
    /// The positions that it spans.
    pub span: Range<f64>,
    /// The round values to mark on it.
    pub ticks: Vec<f64>,
}

/// An axis in positions: where it starts and ends, and how far apart its ticks are.
struct Ruler {
    start: f64,
    end: f64,
    step: f64,
}

impl Unit {
    fn spacing(self) -> Spacing {
        match self {
            Self::Bytes | Self::Ranks | Self::Batch => Spacing::Log2,
            Self::Seconds => Spacing::Log10,
            Self::Kibibytes | Self::Microseconds => Spacing::Linear,
            Self::GigabytesPerSecond | Self::Share | Self::Count | Self::Number | Self::Range => Spacing::Linear,
        }
    }

    pub(super) fn position(self, value: f64) -> f64 {
        match self.spacing() {
            Spacing::Log2 => value.max(1.0).log2(),
            Spacing::Log10 => value.max(MIN_SECONDS).log10(),
            Spacing::Linear => value,
        }
    }

    fn value_at(self, position: f64) -> f64 {
        match self.spacing() {
            Spacing::Log2 => position.exp2(),
            Spacing::Log10 => 10f64.powf(position),
            Spacing::Linear => position,
        }
    }

    /// The heading of a column of plain numbers.
    pub(super) fn column(self) -> &'static str {
        match self {
            Self::Bytes => "bytes",
            Self::Seconds => "seconds",
            Self::Kibibytes => "KiB",
            Self::Microseconds => "microseconds",
            Self::GigabytesPerSecond => "GB/s",
            Self::Share => "share",
            Self::Count => "count",
            Self::Ranks => "ranks",
            Self::Batch => "batch",
            Self::Number | Self::Range => "value",
        }
    }

    pub fn label(self, value: f64) -> String {
        match self {
            Self::Bytes => Bytes(value as u64).to_string(),
            Self::Seconds if PLAIN_SECONDS.contains(&value) => format!("{} s", rounded(value, QUANTITY_DIGITS)),
            Self::Seconds => Seconds(value).to_string(),
            Self::Kibibytes => format!("{} KiB", rounded(value, QUANTITY_DIGITS)),
            Self::Microseconds => Seconds::from_micros(value).to_string(),
            Self::GigabytesPerSecond => format!("{} GB/s", rounded(value, QUANTITY_DIGITS)),
            Self::Share => percent(value),
            Self::Count | Self::Ranks | Self::Batch => grouped(value.round() as u64),
            Self::Number | Self::Range if value >= MILLION => {
                in_words(value).replace(" million", " M").replace(" billion", " G")
            }
            Self::Number | Self::Range => rounded(value, NUMBER_DIGITS),
        }
    }

    /// An axis that holds the values from `min` to `max`, with about `wanted_ticks` ticks.
    pub fn scale(self, min: f64, max: f64, wanted_ticks: usize) -> Scale {
        let low = self.position(min);
        let high = self.position(max);
        let intervals = wanted_ticks.max(1) as f64;
        let Ruler { start, end, step } = match self.spacing() {
            Spacing::Log2 => binary_ruler(low, high, intervals),
            Spacing::Log10 => decade_ruler(low, high, intervals),
            Spacing::Linear => self.linear_ruler(low, high, intervals),
        };
        let first_tick = (start / step).ceil() as i64;
        let last_tick = (end / step + TICK_TOLERANCE).floor() as i64;
        let ticks = (first_tick..=last_tick).map(|tick| self.value_at(tick as f64 * step)).collect();
        Scale { span: start..end, ticks }
    }

    /// It starts and ends on a tick.
    fn linear_ruler(self, low: f64, high: f64, intervals: f64) -> Ruler {
        let low = if self == Self::Range && high > low { low } else { 0.0 };
        let min_step = if self == Self::Count { 1.0 } else { MIN_STEP };
        let step = round_step(((high - low) / intervals).max(min_step));
        let start = (low / step).floor() * step;
        let end = (high / step - TICK_TOLERANCE).ceil().max(1.0) * step;
        Ruler { start, end, step }
    }
}

/// It spans just the values, but at least one doubling.
fn binary_ruler(low: f64, high: f64, intervals: f64) -> Ruler {
    let wanted_step = (high - low) / intervals;
    // A lone tick gives no scale, so two must fit.
    let max_step = (high - low) / 2.0;
    let mut step = BINARY_STEPS[0];
    for coarser in BINARY_STEPS {
        if step >= wanted_step || coarser > max_step {
            break;
        }
        step = coarser;
    }
    Ruler { start: low, end: high.max(low + 1.0), step }
}

/// It spans whole powers of ten, and at least one.
fn decade_ruler(low: f64, high: f64, intervals: f64) -> Ruler {
    let start = low.floor();
    let end = high.ceil();
    let step = ((end - start) / intervals).ceil().max(1.0);
    Ruler { start, end: end.max(start + 1.0), step }
}

/// The smallest round step that is as large as the one wanted.
fn round_step(wanted: f64) -> f64 {
    let decade = 10f64.powf(wanted.log10().floor());
    for digit in ROUND_STEPS {
        let step = digit * decade;
        if step >= wanted * STEP_TOLERANCE {
            return step;
        }
    }
    10.0 * decade
}
