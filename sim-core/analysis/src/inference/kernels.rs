//! What a GPU delivers of its data sheet while it serves, from `data/serving-kernels.toml`.

use serde::Deserialize;
use sim_base::units::{Flop, Seconds, Volume};
use sim_scenario::catalog::{GpuEntry, built_in};
use sim_scenario::schema::Vendor;
use sim_scenario::schema::plan::Precision;
use std::sync::LazyLock;

pub static KERNELS: LazyLock<Kernels> = LazyLock::new(|| built_in(include_str!("../../../data/serving-kernels.toml")));

/// The data file explains each.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernels {
    pub memory_efficiency: f64,
    pub cache_efficiency: f64,
    pub matmul_efficiency: f64,
    pub expert_efficiency: f64,
    pub attention_efficiency: f64,
    pub cuda_kernel_us: f64,
    pub rocm_kernel_us: f64,
    pub all_reduce_us: f64,
    pub step_us: f64,
    pub request_us: f64,
    pub front_end_us: f64,
    pub routing_correlation: f64,
}

/// The work of one kernel, or of several of one kind.
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub bytes: Volume,
    pub flop: Flop,
    /// That of the arithmetic, as far as the GPU has it.
    pub precision: Precision,
}

/// One GPU with its kernels.
#[derive(Clone, Copy)]
pub(super) struct Roofline<'a> {
    pub kernels: &'a Kernels,
    pub gpu: &'a GpuEntry,
    /// The share of its usual speed: less than 1 if it is slowed or shared.
    pub speed: f64,
}

impl Roofline<'_> {
    pub fn matmul(self, work: Work) -> Seconds {
        self.time(work, self.kernels.memory_efficiency, self.kernels.matmul_efficiency)
    }

    pub fn grouped_matmul(self, work: Work) -> Seconds {
        self.time(work, self.kernels.memory_efficiency, self.kernels.expert_efficiency)
    }

    pub fn attention(self, work: Work) -> Seconds {
        self.time(work, self.kernels.cache_efficiency, self.kernels.attention_efficiency)
    }

    /// Of kernels that only move memory.
    pub fn elementwise(self, bytes: Volume) -> Seconds {
        bytes / (self.gpu.memory_rate * self.kernels.memory_efficiency) / self.speed
    }

    /// What so many kernels take however little they do.
    pub fn fixed(self, kernel_count: f64) -> Seconds {
        let each = match self.gpu.vendor {
            Vendor::Amd => self.kernels.rocm_kernel_us,
            Vendor::Nvidia | Vendor::Other => self.kernels.cuda_kernel_us,
        };
        kernel_count * Seconds::from_micros(each) / self.speed
    }

    /// Near the roofline's ridge a kernel hides neither time wholly behind the other, so the two add in squares.
    fn time(self, work: Work, memory_efficiency: f64, arithmetic_efficiency: f64) -> Seconds {
        let reading = work.bytes / (self.gpu.memory_rate * memory_efficiency);
        let computing = work.flop / (self.gpu.peak(work.precision) * arithmetic_efficiency);
        Seconds(libm::hypot(reading.0, computing.0)) / self.speed
    }
}
