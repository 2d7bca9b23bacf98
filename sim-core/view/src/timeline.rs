//! A training step as bars on a time axis, by pipeline stage.

use crate::action::Action;
use serde::{Deserialize, Serialize};
use sim_base::named_enum;
use sim_base::units::Seconds;

/// The shortest stretch that fills the width, as a share of the whole.
const MIN_SHARE_SHOWN: f64 = 1e-4;

named_enum! {
    /// What a stage does during a bar.
    BarKind, "kind of bar" {
        Forward = "forward",
        Backward = "backward",
        Optimizer = "optimizer",
        Tensor = "tensor",
        Context = "context",
        Expert = "expert",
        Pipeline = "pipeline",
        Data = "data",
    }
}

impl BarKind {
    pub fn is_transfer(self) -> bool {
        !matches!(self, Self::Forward | Self::Backward | Self::Optimizer)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct StepTimeline {
    pub sentence: String,
    /// What it leaves out of the step, if anything.
    pub note: Option<String>,
    pub stages: u32,
    /// In seconds.
    pub end: f64,
    #[serde(with = "crate::bulk")]
    pub bars: Vec<Bar>,
    pub what_ifs: Vec<Action>,
}

/// Its times are in seconds.
#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Bar {
    pub start: f32,
    pub end: f32,
    /// From 0.
    pub stage: u32,
    /// From 1. It is 0 for what belongs to the whole step.
    pub micro_batch: u32,
    /// From 0.
    pub virtual_stage: u16,
    /// A place in `BarKind::ALL`.
    pub kind: u8,
    /// 1 on the critical path.
    pub is_critical: u8,
}

impl Bar {
    pub fn kind(&self) -> BarKind {
        BarKind::ALL[usize::from(self.kind)]
    }

    pub fn describe(&self) -> String {
        let kind = self.kind();
        let mut text = format!("Stage {}, {kind}{}", self.stage + 1, if kind.is_transfer() { " traffic" } else { "" });
        if self.micro_batch > 0 {
            text += &format!(" of micro-batch {}", self.micro_batch);
        }
        if self.virtual_stage > 0 {
            text += &format!(" in virtual stage {}", self.virtual_stage + 1);
        }
        let critical = if self.is_critical > 0 { ", on the critical path" } else { "" };
        format!("{text}: {}{critical}.", Seconds(f64::from(self.end - self.start)))
    }
}

/// The part of a timeline that fills the width, in shares of the whole. So it stays when the step changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub from: f64,
    pub length: f64,
}

impl Window {
    pub const WHOLE: Self = Self { from: 0.0, length: 1.0 };

    /// The moment at some share of the width.
    pub fn at(self, share_of_width: f64) -> f64 {
        self.from + share_of_width * self.length
    }

    /// The reverse of `at`.
    pub fn place_of(self, moment: f64) -> f64 {
        (moment - self.from) / self.length
    }

    /// What is at that share of the width stays there.
    pub fn zoomed(self, factor: f64, share_of_width: f64) -> Self {
        let length = (self.length / factor).clamp(MIN_SHARE_SHOWN, 1.0);
        Self { length, ..self }.starting_at(self.at(share_of_width) - share_of_width * length)
    }

    pub fn starting_at(self, from: f64) -> Self {
        Self { from: from.clamp(0.0, 1.0 - self.length), ..self }
    }

    /// It turns to a moment that it does not hold.
    pub fn following(self, moment: f64) -> Self {
        if (0.0..=1.0).contains(&self.place_of(moment)) { self } else { self.starting_at(moment) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_moment_under_the_pointer_and_stays_within_the_step() {
        let zoomed = Window::WHOLE.zoomed(4.0, 0.75);
        assert_eq!(zoomed.at(0.75), 0.75);
        assert_eq!(zoomed.length, 0.25);
        assert_eq!(zoomed.zoomed(0.01, 0.1), Window::WHOLE);
        assert_eq!(zoomed.following(0.99).at(1.0), 1.0);
        assert_eq!(zoomed.following(0.7), zoomed);
    }
}
