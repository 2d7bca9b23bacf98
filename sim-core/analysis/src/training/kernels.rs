//! The time of one kernel on one GPU.
//!
//! A kernel takes its arithmetic at a share of the peak rate, its bytes at a share of the memory's, and a fixed
//! cost. `data/kernels.toml` holds those shares and costs, and says which were fitted. Left out: how well a shape
//! fills the GPU's last wave of tiles, and clocks that fall under load.

use super::layout::BYTES_PER_VALUE;
use serde::Deserialize;
use sim_base::units::{Bandwidth, Flop, FlopRate, Seconds, Volume};
use sim_scenario::catalog::{GpuEntry, KernelClass, built_in};
use sim_scenario::schema::plan::Precision;
use std::sync::LazyLock;

/// How much of its data sheet a GPU delivers. `data/kernels.toml` says what each field means.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernels {
    pub a100_efficiency: f64,
    pub hopper_efficiency: f64,
    pub blackwell_efficiency: f64,
    pub instinct_efficiency: f64,
    pub other_efficiency: f64,
    pub fp8_efficiency: f64,
    pub grouped_efficiency: f64,
    pub attention_efficiency: f64,
    pub memory_efficiency: f64,
    pub kernel_us: f64,
    pub tensor_overlap_share: f64,
    pub communication_sm_share: f64,
    pub host_layer_us: f64,
    pub host_routing_us: f64,
    pub host_expert_us: f64,
    pub routing_stall_us: f64,
}

pub static KERNELS: LazyLock<Kernels> = LazyLock::new(|| built_in(include_str!("../../../data/kernels.toml")));

/// Each expert's rows are padded to whole tiles of 128, which adds half a tile in the mean.
const PADDING_ROWS: f64 = 64.0;
/// A cast to FP8 reads a value in 16 bits, and writes it in 8 both as it is and transposed.
const CAST_BYTES_PER_VALUE: f64 = 4.0;
pub(super) const FP8_BYTES_PER_VALUE: f64 = 1.0;

/// Something that differs between the forward and the backward pass.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Passes<T> {
    pub forward: T,
    pub backward: T,
}

impl Passes<Seconds> {
    /// The backward pass takes `backward_ratio` times as long.
    pub fn of_forward(forward: Seconds, backward_ratio: f64) -> Self {
        Self { forward, backward: backward_ratio * forward }
    }
}

impl std::ops::AddAssign for Passes<Seconds> {
    fn add_assign(&mut self, other: Self) {
        self.forward += other.forward;
        self.backward += other.backward;
    }
}

/// A matrix product of `rows` × `inner` activations by `inner` × `columns` weights.
#[derive(Clone, Copy)]
pub(super) struct Gemm {
    pub rows: f64,
    pub inner: f64,
    pub columns: f64,
}

/// The rates that one GPU reaches in practice, with its matrix products in one precision.
#[derive(Debug, Clone, Copy)]
pub(super) struct Roofline {
    pub gemm_rate: FlopRate,
    pub memory_bandwidth: Bandwidth,
    /// It stays in 16 bits.
    pub(super) flash_attention_rate: FlopRate,
    grouped_efficiency: f64,
    is_fp8: bool,
    launch: Seconds,
}

impl Roofline {
    /// In 16 bits.
    pub fn new(kernels: &Kernels, gpu: &GpuEntry) -> Self {
        let gemm_efficiency = match gpu.kernels {
            KernelClass::A100 => kernels.a100_efficiency,
            KernelClass::Hopper => kernels.hopper_efficiency,
            KernelClass::Blackwell => kernels.blackwell_efficiency,
            KernelClass::Instinct => kernels.instinct_efficiency,
            KernelClass::Other => kernels.other_efficiency,
        };
        let gemm_rate = gpu.peak(Precision::Bits16) * gemm_efficiency;
        Self {
            gemm_rate,
            memory_bandwidth: gpu.memory_rate * kernels.memory_efficiency,
            flash_attention_rate: gemm_rate * kernels.attention_efficiency,
            grouped_efficiency: kernels.grouped_efficiency,
            is_fp8: false,
            launch: Seconds::from_micros(kernels.kernel_us),
        }
    }

    pub(super) fn in_fp8(kernels: &Kernels, gpu: &GpuEntry) -> Self {
        let in_16_bits = Self::new(kernels, gpu);
        let speed_up = gpu.peak(Precision::Bits8) / gpu.peak(Precision::Bits16) * kernels.fp8_efficiency;
        Self { gemm_rate: in_16_bits.gemm_rate * speed_up, is_fp8: true, ..in_16_bits }
    }

    pub(super) fn gemm(&self, gemm: Gemm) -> Passes<Seconds> {
        let arithmetic = Flop(2.0 * gemm.rows * gemm.inner * gemm.columns) / self.gemm_rate;
        self.with_data(gemm, 1.0, arithmetic)
    }

    /// The rows are divided among so many different matrices of weights.
    pub(super) fn grouped_gemm(&self, gemm: Gemm, matrices: f64) -> Passes<Seconds> {
        if matrices == 1.0 {
            return self.gemm(gemm);
        }
        let padded_rows = gemm.rows + matrices * PADDING_ROWS;
        let rate = self.gemm_rate * self.grouped_efficiency;
        self.with_data(gemm, matrices, Flop(2.0 * padded_rows * gemm.inner * gemm.columns) / rate)
    }

    /// Going backward there are two products: one for the input's gradient, and one that adds to the weights'.
    fn with_data(&self, Gemm { rows, inner, columns }: Gemm, matrices: f64, arithmetic: Seconds) -> Passes<Seconds> {
        let activations = Volume(BYTES_PER_VALUE * rows * (inner + columns));
        let parameters = matrices * inner * columns;
        let weights = Volume(parameters * if self.is_fp8 { FP8_BYTES_PER_VALUE } else { BYTES_PER_VALUE });
        let gradients_read_and_written = Volume(2.0 * BYTES_PER_VALUE * parameters);

        let with_weights = arithmetic + self.memory_bound(activations + weights, 1.0);
        let of_weights = arithmetic + self.memory_bound(activations + gradients_read_and_written, 1.0);
        let mut times = Passes { forward: with_weights, backward: with_weights + of_weights };
        if self.is_fp8 {
            times.forward += self.memory_bound(Volume(CAST_BYTES_PER_VALUE * rows * inner), 1.0);
            times.backward += self.memory_bound(Volume(CAST_BYTES_PER_VALUE * rows * columns), 1.0);
        }
        times
    }

    pub(super) fn memory_bound(&self, data: Volume, launches: f64) -> Seconds {
        data / self.memory_bandwidth + launches * self.launch
    }
}
