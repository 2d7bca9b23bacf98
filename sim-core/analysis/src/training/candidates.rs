//! The layouts that the search chooses among. All keep the rules of Megatron-LM, and some leave GPUs idle to do so.

use super::layout::{Layout, expert_tensor_given, usual_sharding, virtual_stages_given};
use super::memory::Memory;
use super::rules;
use crate::transformer::Transformer;
use sim_base::units::Volume;
use sim_scenario::schema::plan::{Recompute, Schedule, Sharding, Training};

/// The greatest degrees that are tried.
const MAX_TENSOR: u32 = 16;
const MAX_CONTEXT: u32 = 64;
const MAX_PIPELINE: u32 = 64;
const MAX_EXPERT: u32 = 256;
/// Context parallelism leaves each GPU at least this much of a sequence.
const MIN_CONTEXT_TOKENS: u32 = 2048;

const GRAINS: [Grain; 7] = [
    Grain { virtual_stages: 1, micro_batch: 1 },
    Grain { virtual_stages: 1, micro_batch: 2 },
    Grain { virtual_stages: 1, micro_batch: 4 },
    Grain { virtual_stages: 2, micro_batch: 1 },
    Grain { virtual_stages: 4, micro_batch: 1 },
    Grain { virtual_stages: 4, micro_batch: 2 },
    Grain { virtual_stages: 8, micro_batch: 1 },
];

/// How finely the pipeline's work is cut.
#[derive(Clone, Copy, PartialEq)]
struct Grain {
    virtual_stages: u32,
    micro_batch: u32,
}

/// The keys that the search varies unless they have a value here.
#[derive(Default)]
struct HeldKeys {
    virtual_stages: Option<u32>,
    micro_batch: Option<u32>,
    expert_tensor_parallel: Option<u32>,
    recompute: Option<Recompute>,
    sharding: Option<Sharding>,
}

/// The GPUs that a layout may use.
pub(super) struct Pool<'a> {
    pub gpus: usize,
    pub domain_size: usize,
    /// The GPUs that are left if each NVLink domain gives only whole blocks of some size.
    pub in_blocks: &'a dyn Fn(usize) -> usize,
}

/// The user's global batch and switches always hold. So does every other key, unless the scenario names a
/// layout: the search is then for an alternative to that.
pub(super) struct Candidates<'a> {
    transformer: &'a Transformer,
    /// It has the batch and the switches, on one GPU.
    base: Layout,
    held: HeldKeys,
    usable_memory: Volume,
}

impl<'a> Candidates<'a> {
    pub fn new(given: &Training, transformer: &'a Transformer, mut base: Layout, usable_memory: Volume) -> Self {
        let mut held = HeldKeys::default();
        if given.names_a_layout() {
            base.schedule = Schedule::OneForwardOneBackward;
            if base.sharding == Sharding::Full {
                base.sharding = usual_sharding(base.overlap);
            }
        } else {
            held = HeldKeys {
                virtual_stages: virtual_stages_given(given),
                micro_batch: given.micro_batch,
                expert_tensor_parallel: expert_tensor_given(given, transformer),
                recompute: given.recompute,
                sharding: given.sharding,
            };
        }
        Self { transformer, base, held, usable_memory }
    }

    pub fn excess_memory(&self, layout: &Layout) -> Volume {
        Memory::needed(self.transformer, layout).total() - self.usable_memory
    }

    pub fn fits(&self, layout: &Layout) -> bool {
        self.excess_memory(layout) <= Volume::ZERO
    }

    /// Each recomputes as little as lets it fit, or else all that it may.
    pub fn in_pool(&self, pool: &Pool) -> Vec<Layout> {
        let mut layouts = Vec::new();
        for grain in self.grains() {
            let replica_counts = divisors(self.base.global_batch / grain.micro_batch, pool.gpus as u32);
            for layer_split in self.layer_splits(pool) {
                let layout = Layout { micro_batch: grain.micro_batch, ..layer_split }.interleaved(grain.virtual_stages);
                for gpus in useful_gpu_counts(&layout, pool) {
                    self.add_pipelines(layout, gpus, &replica_counts, &mut layouts);
                }
            }
        }
        layouts
    }

    fn grains(&self) -> Vec<Grain> {
        let mut grains = Vec::new();
        for usual in GRAINS {
            let grain = Grain {
                virtual_stages: self.held.virtual_stages.unwrap_or(usual.virtual_stages),
                micro_batch: self.held.micro_batch.unwrap_or(usual.micro_batch),
            };
            if !grains.contains(&grain) {
                grains.push(grain);
            }
        }
        grains
    }

    /// The ways to divide one layer. A tensor group divides an NVLink domain, or takes whole ones.
    fn layer_splits(&self, pool: &Pool) -> Vec<Layout> {
        let transformer = self.transformer;
        let max_context = (transformer.sequence / MIN_CONTEXT_TOKENS).clamp(1, MAX_CONTEXT);
        let domain_size = pool.domain_size as u32;
        let mut splits = Vec::new();
        for tensor_parallel in divisors(transformer.heads, MAX_TENSOR) {
            let suits_domains = domain_size.is_multiple_of(tensor_parallel) || tensor_parallel.is_power_of_two();
            if !suits_domains {
                continue;
            }
            for context_parallel in (0..=max_context.ilog2()).map(|power| 1 << power) {
                for expert_parallel in divisors(transformer.experts, MAX_EXPERT) {
                    let split = Layout { tensor_parallel, context_parallel, expert_parallel, ..self.base };
                    let divided = self.held.expert_tensor_parallel.unwrap_or(tensor_parallel);
                    splits.push(Layout { expert_tensor_parallel: divided, ..split });
                    if self.held.expert_tensor_parallel.is_none() && expert_parallel > 1 && tensor_parallel > 1 {
                        splits.push(Layout { expert_tensor_parallel: 1, ..split });
                    }
                }
            }
        }
        splits
    }

    /// For each number of replicas, the most first, adds the longest pipeline that so many GPUs then allow.
    fn add_pipelines(&self, split: Layout, gpus: usize, replica_counts: &[u32], layouts: &mut Vec<Layout>) {
        let mut longest_so_far = if split.is_interleaved() { 1 } else { 0 };
        for &data_parallel in replica_counts.iter().rev() {
            let one_stage = Layout { data_parallel, ..split };
            if !one_stage.do_experts_divide_a_stage() {
                continue;
            }
            let room = (gpus / one_stage.gpus_per_stage()).min(MAX_PIPELINE as usize) as u32;
            for pipeline_parallel in (longest_so_far + 1..=room).rev() {
                let layout = Layout { pipeline_parallel, ..one_stage };
                if layout.has_enough_layers(self.transformer) && rules::broken_by(&layout, self.transformer).is_empty()
                {
                    longest_so_far = pipeline_parallel;
                    self.add_shardings(layout, layouts);
                    break;
                }
            }
        }
    }

    fn add_shardings(&self, layout: Layout, layouts: &mut Vec<Layout>) {
        layouts.push(self.with_recomputation(layout));
        // Unasked, full sharding is tried only without a pipeline.
        if self.held.sharding.is_none() && layout.pipeline_parallel == 1 {
            layouts.push(self.with_recomputation(Layout { sharding: Sharding::Full, ..layout }));
        }
    }

    fn with_recomputation(&self, layout: Layout) -> Layout {
        if let Some(recompute) = self.held.recompute {
            return Layout { recompute, ..layout };
        }
        for recompute in [Recompute::None, Recompute::Selective] {
            if self.fits(&Layout { recompute, ..layout }) {
                return Layout { recompute, ..layout };
            }
        }
        Layout { recompute: Recompute::Full, ..layout }
    }
}

/// All GPUs, and those that are left if the layout's groups are kept within NVLink domains.
fn useful_gpu_counts(layout: &Layout, pool: &Pool) -> Vec<usize> {
    let tensor = layout.tensor_parallel as usize;
    let expert_span = layout.expert_parallel as usize * layout.expert_tensor_parallel as usize;
    let mut counts = vec![pool.gpus];
    for block in [tensor, tensor * layout.context_parallel as usize, expert_span] {
        let count = (pool.in_blocks)(block);
        if count > 0 && !counts.contains(&count) {
            counts.push(count);
        }
    }
    counts
}

/// Those up to `max`, the smallest first.
fn divisors(number: u32, max: u32) -> Vec<u32> {
    (1..=number.min(max)).filter(|&divisor| number.is_multiple_of(divisor)).collect()
}
