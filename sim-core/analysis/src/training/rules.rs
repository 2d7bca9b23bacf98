//! What Megatron-LM asks of a layout before it starts, beyond what `Layout` refuses.
//!
//! The search keeps to these rules. A layout that the scenario names is timed even if it breaks one, and the report
//! says so. Source: the checks of Megatron-LM's arguments and transformer configuration, as recalled.

use super::layout::Layout;
use crate::transformer::Transformer;

/// Causal attention is balanced by giving each GPU of a context group an early and a late part of the sequence.
const PARTS_PER_CONTEXT_RANK: u64 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BrokenRule {
    /// The replicas' micro-batches do not divide the global batch.
    UnevenBatch,
    /// Under interleaving, the stages do not divide the number of micro-batches.
    UnevenRounds,
    /// The tensor parallelism does not divide the key and value heads.
    UnevenKvHeads,
    /// The sequence must be a multiple of this, and is not.
    UnevenSequence { parts: u64 },
    /// A mixture of experts has tensor parallelism without sequence parallelism.
    ExpertsWithoutSequenceParallel,
}

pub(super) fn broken_by(layout: &Layout, transformer: &Transformer) -> Vec<BrokenRule> {
    let mut broken = Vec::new();
    if !layout.global_batch.is_multiple_of(layout.data_parallel * layout.micro_batch) {
        broken.push(BrokenRule::UnevenBatch);
    }
    if layout.is_interleaved() && !layout.micro_batches().is_multiple_of(layout.pipeline_parallel) {
        broken.push(BrokenRule::UnevenRounds);
    }
    if !transformer.kv_heads.is_multiple_of(layout.tensor_parallel) {
        broken.push(BrokenRule::UnevenKvHeads);
    }
    let parts = sequence_parts(layout);
    if !u64::from(transformer.sequence).is_multiple_of(parts) {
        broken.push(BrokenRule::UnevenSequence { parts });
    }
    if transformer.is_mixture() && layout.tensor_parallel > 1 && !layout.sequence_parallel {
        broken.push(BrokenRule::ExpertsWithoutSequenceParallel);
    }
    broken
}

fn sequence_parts(layout: &Layout) -> u64 {
    let context = u64::from(layout.context_parallel);
    let shards = layout.sequence_shards() as u64;
    let needs_halving = context > 1 && !shards.is_multiple_of(PARTS_PER_CONTEXT_RANK);
    if needs_halving { context * shards * PARTS_PER_CONTEXT_RANK } else { context * shards }
}
