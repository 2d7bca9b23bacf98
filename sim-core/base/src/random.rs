//! Seeded randomness that is the same on every platform and in every release of version 1.
//!
//! Only PCG's raw output is used: a library's ranges and shuffles may change between its versions.

use rand_core::RngCore;
use rand_pcg::Pcg32;

/// Each use has a stream of its own, so that changing one leaves a comparison fair.
#[derive(Clone, Copy)]
pub enum Stream {
    Wiring = 1,
    Hashing = 2,
    Traffic = 3,
    Workload = 4,
    Search = 5,
    Ranks = 6,
    Placement = 7,
    Failures = 8,
    PacketSources = 9,
    PacketSwitches = 10,
    SideTraffic = 11,
}

#[derive(Debug, Clone)]
pub struct Random(Pcg32);

impl Random {
    pub fn new(seed: u64, stream: Stream) -> Self {
        Self(Pcg32::new(mix(seed, stream as u64), stream as u64))
    }

    /// Uniform in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Uniform in the open interval from 0 to 1.
    pub fn unit(&mut self) -> f64 {
        const OUTPUTS: f64 = (1u64 << 32) as f64;
        (f64::from(self.0.next_u32()) + 0.5) / OUTPUTS
    }

    pub fn exponential(&mut self, mean: f64) -> f64 {
        -mean * libm::log(self.unit())
    }

    /// With a mean of 0 and a standard deviation of 1.
    pub fn normal(&mut self) -> f64 {
        // The Box-Muller transform.
        let radius = libm::sqrt(-2.0 * libm::log(self.unit()));
        let angle = std::f64::consts::TAU * self.unit();
        radius * libm::cos(angle)
    }

    /// With a mean of 1; `spread` is the standard deviation of its logarithm.
    pub fn lognormal(&mut self, spread: f64) -> f64 {
        libm::exp(spread * self.normal() - spread * spread / 2.0)
    }

    /// An index, as likely as its weight.
    pub fn weighted(&mut self, weights: &[f64]) -> usize {
        let mut left = self.unit() * weights.iter().sum::<f64>();
        for (index, weight) in weights.iter().enumerate() {
            left -= weight;
            if left < 0.0 {
                return index;
            }
        }
        weights.len() - 1
    }

    /// The numbers `0..count` in a random order.
    pub fn order(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        for last in (1..count).rev() {
            order.swap(last, self.below(last + 1));
        }
        order
    }
}

/// Hashes two words into one with SplitMix64's finaliser.
pub fn mix(a: u64, b: u64) -> u64 {
    let mut z = a.rotate_left(23).wrapping_add(b.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
