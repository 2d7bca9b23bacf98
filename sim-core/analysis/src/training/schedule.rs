//! The order in which a pipeline stage takes its forward and backward passes.
//!
//! GPipe runs all forward passes and then all backward ones (Huang et al., NeurIPS 2019). 1F1B warms up and then
//! alternates, and its interleaved form does so over several chunks of each stage, in rounds of one micro-batch per
//! stage (Narayanan et al., SC 2021). Left out: schedules that split the backward pass, such as DualPipe.

use super::layout::Layout;
use sim_scenario::schema::plan::Schedule;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// One micro-batch through one chunk of layers.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pass {
    pub direction: Direction,
    pub chunk: u32,
    pub micro_batch: u32,
}

/// The forward passes that a stage makes before it starts to alternate.
fn warm_up(layout: &Layout, stage: u32) -> u64 {
    let stages = u64::from(layout.pipeline_parallel);
    let later_stages = stages - u64::from(stage) - 1;
    match layout.schedule {
        Schedule::GPipe => u32::MAX.into(),
        Schedule::OneForwardOneBackward => later_stages,
        Schedule::Interleaved => 2 * later_stages + u64::from(layout.virtual_stages - 1) * stages,
    }
}

/// The most forward passes of a stage that wait for their backward pass at one time.
pub(super) fn most_passes_kept(layout: &Layout, stage: u32) -> u64 {
    let all = u64::from(layout.micro_batches()) * u64::from(layout.virtual_stages);
    all.min(warm_up(layout, stage) + 1)
}

/// The passes of a stage in a step of so many micro-batches.
pub(super) fn passes(layout: &Layout, stage: u32, micro_batches: u32) -> Vec<Pass> {
    let chunks: Vec<u32> = layout.chunks_of(stage).collect();
    let per_round = layout.pipeline_parallel;
    let mut forward = Vec::new();
    let mut backward = Vec::new();
    // A last round that is not full is scheduled as if it were, which keeps all stages in step.
    for first in (0..micro_batches).step_by(per_round as usize) {
        for (&chunk, &mirrored) in chunks.iter().zip(chunks.iter().rev()) {
            for micro_batch in first..first + per_round {
                forward.push(Pass { direction: Direction::Forward, chunk, micro_batch });
                backward.push(Pass { direction: Direction::Backward, chunk: mirrored, micro_batch });
            }
        }
    }

    let ahead = warm_up(layout, stage).min(forward.len() as u64) as usize;
    let mut order = forward[..ahead].to_vec();
    for (place, &pass) in backward.iter().enumerate() {
        order.extend(forward.get(ahead + place));
        order.push(pass);
    }
    order.retain(|pass| pass.micro_batch < micro_batches);
    order
}
