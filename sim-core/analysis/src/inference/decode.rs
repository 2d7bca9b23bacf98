//! The memory and the work of one decode step, which gives each request of the batch its next token.

use super::{DEFAULT_BATCH, DEFAULT_CONTEXT, DEFAULT_PRECISION};
use crate::training::KERNELS;
use crate::training::kernels::Roofline;
use crate::training::layout::BYTES_PER_VALUE;
use crate::transformer::Transformer;
use sim_base::units::{Seconds, Volume};
use sim_scenario::catalog::GpuEntry;
use sim_scenario::schema::plan::{Inference, Precision};

#[derive(Clone, Copy)]
pub(super) struct Decode<'a> {
    pub transformer: &'a Transformer,
    /// In requests.
    pub batch: f64,
    /// The tokens of each request.
    context: f64,
    /// That of the weights, and of the arithmetic as far as the GPU has it.
    precision: Precision,
    kv_value_size: Volume,
}

impl<'a> Decode<'a> {
    pub fn new(transformer: &'a Transformer, given: &Inference) -> Self {
        Self {
            transformer,
            batch: given.batch.unwrap_or(DEFAULT_BATCH).into(),
            context: given.context.unwrap_or(DEFAULT_CONTEXT).into(),
            precision: given.precision.unwrap_or(DEFAULT_PRECISION),
            kv_value_size: value_size(given.kv_precision.unwrap_or(DEFAULT_PRECISION)),
        }
    }

    pub fn weights(&self) -> Volume {
        self.transformer.parameters() * value_size(self.precision)
    }

    pub fn kv_cache(&self) -> Volume {
        // Each layer keeps a key and a value for each token.
        let values_per_token = 2.0 * f64::from(self.transformer.layers) * self.transformer.kv_width();
        values_per_token * self.context * self.batch * self.kv_value_size
    }

    /// The hidden states of the batch's new tokens.
    pub fn activations(&self) -> Volume {
        Volume(BYTES_PER_VALUE * self.batch * self.transformer.hidden)
    }

    /// On one GPU that holds all of it: the longer of reading memory and computing.
    pub fn step_time(&self, gpu: &GpuEntry) -> Seconds {
        let roofline = Roofline::new(&KERNELS, gpu);
        let speed_up = gpu.peak(self.precision) / gpu.peak(Precision::Bits16);
        let weights_read = self.transformer.multiplied_parameters(self.active_experts()) * value_size(self.precision);
        let memory_time = (weights_read + self.kv_cache()) / roofline.memory_bandwidth;
        let forward_pass = self.batch * self.transformer.training_flop_per_token() / 3.0;
        memory_time.max(forward_pass / (roofline.gemm_rate * speed_up))
    }

    /// The experts of a layer that some token of the batch meets, in the mean, if each chooses at random.
    fn active_experts(&self) -> f64 {
        let experts = f64::from(self.transformer.experts);
        let missed_by_one_token = 1.0 - f64::from(self.transformer.experts_per_token) / experts;
        let missed_by_all = libm::pow(missed_by_one_token, self.batch);
        experts * (1.0 - missed_by_all)
    }
}

fn value_size(precision: Precision) -> Volume {
    match precision {
        Precision::Bits16 => Volume(2.0),
        Precision::Bits8 => Volume(1.0),
        Precision::Bits4 => Volume(0.5),
    }
}
