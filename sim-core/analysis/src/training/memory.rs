//! The memory that a layout needs on its fullest GPU.
//!
//! Model state is 16 bytes per parameter, of which sharding divides some (Rajbhandari et al., SC 2020). Activations
//! follow Korthikanti et al. (arXiv 2205.05198). A model with a gated feed-forward block is taken to have no dropout.
//! Under FP8, what a projection keeps of its input is in 8 bits. Left out: buffers, fragmentation and FP8 copies of the
//! weights, for which 5% is kept free, and offloading.

use super::kernels::FP8_BYTES_PER_VALUE;
use super::layout::{BYTES_PER_VALUE, Layout};
use super::schedule;
use crate::transformer::{LayerKind, Transformer};
use sim_base::units::Volume;
use sim_scenario::catalog::Gpus;
use sim_scenario::schema::plan::{Recompute, Sharding};

const USABLE_SHARE: f64 = 0.95;

/// A parameter's master weight and Adam's two moments, in 32 bits each.
const OPTIMIZER_STATE_BYTES: f64 = 12.0;
/// Full sharding holds whole the layer that runs and the one that it prefetches.
const GATHERED_LAYERS: f64 = 2.0;

/// A layer has an attention block and a feed-forward block, each with a norm before it and perhaps a dropout after.
const BLOCKS_PER_LAYER: f64 = 2.0;
const DROPOUT_MASK_BYTES: f64 = 1.0;
/// Kept for each score of unfused attention: the softmax, its dropout and that one's mask.
const BYTES_PER_SCORE: f64 = 5.0;
/// The loss keeps the logits of one micro-batch in 32 bits.
const BYTES_PER_LOGIT: f64 = 4.0;

#[derive(Debug, Clone, Copy)]
pub struct Memory {
    /// That of the fullest GPU, from 0.
    pub stage: u32,
    pub weights: Volume,
    pub gradients: Volume,
    pub optimizer: Volume,
    pub activations: Volume,
}

impl Memory {
    /// The last stage has the logits. Before it, the stages that follow the second and the dense layers have ever fewer
    /// layers and micro-batches, so they need no look.
    pub(super) fn needed(transformer: &Transformer, layout: &Layout) -> Self {
        let last = layout.pipeline_parallel - 1;
        let mut fullest = Self::of_stage(transformer, layout, last);
        for stage in 0..last {
            let of_stage = Self::of_stage(transformer, layout, stage);
            if of_stage.total() > fullest.total() {
                fullest = of_stage;
            }
            if stage > 0 && layout.layers_of_chunk(transformer, stage).start >= transformer.dense_layers {
                break;
            }
        }
        fullest
    }

    fn of_stage(transformer: &Transformer, layout: &Layout, stage: u32) -> Self {
        let held = layout.parameters_of_stage(transformer, stage);
        let whole = held.total();
        let shard = layout.shard_of(held);
        let layers = layout.layers_of_stage(transformer, stage).max(1);
        let shard_and_gathered = whole.min(shard + GATHERED_LAYERS * whole / f64::from(layers));
        let (weights, gradients, optimizer) = match layout.sharding {
            Sharding::None => (whole, whole, whole),
            Sharding::Optimizer => (whole, whole, shard),
            Sharding::Gradients => (whole, shard_and_gathered, shard),
            Sharding::Full => (shard_and_gathered, shard_and_gathered, shard),
        };
        Self {
            stage,
            weights: Volume(BYTES_PER_VALUE * weights),
            gradients: Volume(BYTES_PER_VALUE * gradients),
            optimizer: Volume(OPTIMIZER_STATE_BYTES * optimizer),
            activations: activations(transformer, layout, stage),
        }
    }

    pub fn total(&self) -> Volume {
        self.weights + self.gradients + self.optimizer + self.activations
    }
}

/// What one of these GPUs has for state and activations.
pub(super) fn usable(gpus: &Gpus) -> Volume {
    USABLE_SHARE * gpus.memory.volume()
}

fn activations(transformer: &Transformer, layout: &Layout, stage: u32) -> Volume {
    let tokens = layout.tokens_per_gpu(transformer);
    let layer_input = Volume(BYTES_PER_VALUE * tokens * transformer.hidden / layout.sequence_shards());
    let keeps_only_inputs = layout.recompute == Recompute::Full;
    let mut of_all_chunks = Volume::ZERO;
    let mut recomputed = Volume::ZERO;
    for chunk in layout.chunks_of(stage) {
        for layers in transformer.layer_kinds_in(layout.layers_of_chunk(transformer, chunk)) {
            let mut kept = kept_by_layer(transformer, layout, layers.kind);
            if keeps_only_inputs {
                recomputed = recomputed.max(kept);
                kept = layer_input;
            }
            of_all_chunks += f64::from(layers.count) * kept;
        }
    }
    let passes_kept = schedule::most_passes_kept(layout, stage);
    let kept = of_all_chunks * passes_kept as f64 / f64::from(layout.virtual_stages) + recomputed;
    if stage + 1 < layout.pipeline_parallel {
        return kept;
    }
    kept + Volume(BYTES_PER_LOGIT * tokens * transformer.vocab / f64::from(layout.tensor_parallel))
}

/// What one layer keeps of one micro-batch for its backward pass.
fn kept_by_layer(transformer: &Transformer, layout: &Layout, kind: LayerKind) -> Volume {
    let tokens = layout.tokens_per_gpu(transformer);
    let tensor = f64::from(layout.tensor_parallel);
    let is_selective = layout.recompute == Recompute::Selective;
    // With no scores to drop, selective recomputation drops the results of norms and of the activation function.
    let drops_cheap_results = is_selective && layout.flash_attention;
    let input_bytes = if layout.is_fp8() { FP8_BYTES_PER_VALUE } else { BYTES_PER_VALUE };
    let cheap_input_bytes = if drops_cheap_results { 0.0 } else { input_bytes };

    let mask_bytes = if transformer.has_gated_ffn { 0.0 } else { DROPOUT_MASK_BYTES };
    let residual_width = transformer.hidden / layout.sequence_shards();
    let around_blocks = BLOCKS_PER_LAYER * residual_width * (BYTES_PER_VALUE + cheap_input_bytes + mask_bytes);

    let mut attention_values = transformer.attention_output_width() / tensor;
    attention_values += transformer.compressed_width() / layout.sequence_shards();
    if !(drops_cheap_results && transformer.latent.is_some()) {
        attention_values += transformer.query_width() / tensor + layout.key_and_value_width_per_gpu(transformer);
    }
    let mut in_attention = BYTES_PER_VALUE * attention_values;
    if !layout.flash_attention && !is_selective {
        in_attention += BYTES_PER_SCORE * f64::from(transformer.heads) * f64::from(transformer.sequence) / tensor;
    }

    let bytes_per_ffn_value = BYTES_PER_VALUE * transformer.up_projections() + cheap_input_bytes;
    let in_ffn = bytes_per_ffn_value * transformer.unrouted_ffn(kind) / tensor;
    let mut bytes = tokens * (around_blocks + in_attention + in_ffn);
    if transformer.is_routed(kind) {
        let ffn = transformer.ffn / f64::from(layout.expert_tensor_parallel);
        let per_routed_token = input_bytes * transformer.hidden + bytes_per_ffn_value * ffn;
        bytes += layout.routed_tokens_per_gpu(transformer) * per_routed_token;
    }
    Volume(bytes)
}
