//! The simulator's clock. It counts whole picoseconds, so that events which should tie do, on every platform.

use sim_base::units::Seconds;
use std::ops::{Add, AddAssign, Sub};

const PICOS_PER_SECOND: f64 = 1e12;

/// A duration, or a time since the start. Sums stop at `NEVER`, and differences at zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Picos(pub u64);

impl Picos {
    pub const ZERO: Self = Self(0);
    pub const NEVER: Self = Self(u64::MAX);

    pub const fn from_micros(micros: u64) -> Self {
        Self(micros * 1_000_000)
    }

    pub fn of(seconds: Seconds) -> Self {
        Self((seconds.0 * PICOS_PER_SECOND).round() as u64)
    }

    /// How long so many bytes take at so many bytes a second. It is never zero, so that time always moves on.
    #[inline]
    pub fn to_send(bytes: u64, rate: f64) -> Self {
        Self(((bytes as f64 * PICOS_PER_SECOND / rate + 0.5) as u64).max(1))
    }

    pub fn seconds(self) -> Seconds {
        Seconds(self.0 as f64 / PICOS_PER_SECOND)
    }

    pub fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }
}

impl Add for Picos {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Picos {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Picos {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}
