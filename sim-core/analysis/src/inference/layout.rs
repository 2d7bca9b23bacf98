//! How one replica divides the model among its GPUs, in the counts that vLLM and TensorRT-LLM accept.
//!
//! The GPUs of a pipeline stage share its layers. A tensor group divides the attention heads and the dense blocks.
//! The experts are dealt out among `expert` GPUs, and each is sliced among the rest of the stage. Where `expert`
//! exceeds `tensor`, the stage has several tensor groups, each with its own requests: data-parallel attention.
//! Ranks are numbered by tensor group first, and by stage last.

use super::settings::MAX_GPUS;
use crate::transformer::Transformer;
use sim_base::error::{Error, Result};
use sim_base::words::counted;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub tensor: u32,
    pub pipeline: u32,
    pub expert: u32,
}

/// The counts that a scenario fixes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Degrees {
    pub gpus: Option<u32>,
    pub tensor: Option<u32>,
    pub pipeline: Option<u32>,
    pub expert: Option<u32>,
}

impl Layout {
    pub(super) const ONE_GPU: Self = Self { tensor: 1, pipeline: 1, expert: 1 };

    pub fn gpus(self) -> u32 {
        self.stage_gpus() * self.pipeline
    }

    pub(super) fn stage_gpus(self) -> u32 {
        self.tensor.max(self.expert)
    }

    /// The tensor groups of one stage.
    pub fn attention_groups(self) -> u32 {
        self.stage_gpus() / self.tensor
    }

    /// The GPUs that divide one expert's matrices.
    pub(super) fn expert_slices(self) -> u32 {
        self.stage_gpus() / self.expert
    }

    /// How many GPUs of a tensor group keep the same keys and values. All heads share a latent, so each GPU keeps it.
    pub fn kv_copies(self, transformer: &Transformer) -> u32 {
        if transformer.latent.is_some() { self.tensor } else { (self.tensor / transformer.kv_heads).max(1) }
    }

    /// Those of the stage that has the most.
    pub(super) fn layers_per_stage(self, transformer: &Transformer) -> u32 {
        transformer.layers.div_ceil(self.pipeline)
    }

    fn is_accepted(self, transformer: &Transformer) -> bool {
        let slices_experts_evenly = transformer.experts == 1 || divides(self.expert_slices(), transformer.ffn);
        are_nested(self.tensor, self.expert)
            && slices_experts_evenly
            && tensor_fault(transformer, self.tensor).is_none()
            && self.pipeline <= transformer.layers
            && self.expert <= transformer.experts
    }
}

/// The smaller divides the greater.
fn are_nested(a: u32, b: u32) -> bool {
    a.max(b).is_multiple_of(a.min(b))
}

fn divides(parts: u32, width: f64) -> bool {
    width % f64::from(parts) == 0.0
}

/// Why a server refuses a tensor group of this size.
fn tensor_fault(transformer: &Transformer, tensor: u32) -> Option<String> {
    if !transformer.heads.is_multiple_of(tensor) {
        return Some(format!("must divide the {} attention heads", transformer.heads));
    }
    if !are_nested(tensor, transformer.kv_heads) {
        return Some(format!("must divide the {} KV heads, or be a multiple of them", transformer.kv_heads));
    }
    for layers in transformer.layer_kinds() {
        let width = transformer.unrouted_ffn(layers.kind);
        if !divides(tensor, width) {
            return Some(format!("must divide the feed-forward width of {width}"));
        }
    }
    None
}

/// Refuses counts that no server accepts, whatever the cluster is.
pub(super) fn check(transformer: &Transformer, degrees: Degrees) -> Result<()> {
    let refuse = |key: &str, count: u32, fault: &str| {
        let message = format!("to serve {}, `{key}` {fault}, and it is {count}", transformer.title());
        Err(Error::new(message).under(&[key]))
    };
    if let Some(tensor) = degrees.tensor
        && let Some(fault) = tensor_fault(transformer, tensor)
    {
        return refuse("tensor_parallel", tensor, &fault);
    }
    if let Some(pipeline) = degrees.pipeline
        && pipeline > transformer.layers
    {
        return refuse("pipeline_parallel", pipeline, &format!("must not exceed its {} layers", transformer.layers));
    }
    if let Some(expert) = degrees.expert {
        if expert > transformer.experts {
            let experts = counted(transformer.experts as usize, "expert");
            return refuse("expert_parallel", expert, &format!("must not exceed its {experts}"));
        }
        if !are_nested(degrees.tensor.unwrap_or(1), expert) {
            return refuse("expert_parallel", expert, "must divide `tensor_parallel`, or be a multiple of it");
        }
    }
    if let Some(gpus) = degrees.gpus
        && accepted(transformer, degrees, gpus).is_empty()
    {
        return Err(no_layout(transformer, gpus).under(&["gpus"]));
    }
    Ok(())
}

pub(super) fn no_layout(transformer: &Transformer, gpus: u32) -> Error {
    Error::new(format!(
        "no server divides {} among {} in this way: their number must be `pipeline_parallel` times the greater of \
        `tensor_parallel` and `expert_parallel`, and those must suit its {} layers and {} heads",
        transformer.title(),
        counted(gpus as usize, "GPU"),
        transformer.layers,
        transformer.heads,
    ))
}

/// The layouts of so many GPUs that keep the given degrees, the fewest stages first.
fn accepted(transformer: &Transformer, degrees: Degrees, gpus: u32) -> Vec<Layout> {
    let mut layouts = Vec::new();
    for pipeline in choices(degrees.pipeline, gpus) {
        let stage_gpus = gpus / pipeline;
        for tensor in choices(degrees.tensor, stage_gpus) {
            for expert in choices(degrees.expert, stage_gpus) {
                let layout = Layout { tensor, pipeline, expert };
                // Unless told otherwise, a server slices every expert or none.
                let is_plain = degrees.expert.is_some() || expert == 1 || expert == stage_gpus;
                if is_plain && layout.gpus() == gpus && layout.is_accepted(transformer) {
                    layouts.push(layout);
                }
            }
        }
    }
    layouts
}

/// The given degree, or else each divisor of `whole`.
fn choices(given: Option<u32>, whole: u32) -> Vec<u32> {
    let degrees = given.map_or(1..=whole, |degree| degree..=degree);
    degrees.filter(|&degree| whole.is_multiple_of(degree)).collect()
}

/// The layouts that are worth timing on one kind of node.
#[derive(Clone, Copy)]
pub(super) struct Candidates<'a> {
    pub transformer: &'a Transformer,
    pub degrees: Degrees,
    pub gpus_per_node: u32,
    pub gpus_per_domain: u32,
}

impl Candidates<'_> {
    /// Those with the fewest stages, and those with a stage in each NVLink domain.
    pub fn on(self, gpus: u32) -> Vec<Layout> {
        let mut layouts = accepted(self.transformer, self.degrees, gpus);
        let fewest_stages = layouts.first().map(|layout| layout.pipeline);
        layouts.retain(|layout| Some(layout.pipeline) == fewest_stages || layout.stage_gpus() == self.gpus_per_domain);
        layouts
    }

    /// The sizes of replica that an operator would think of, the smallest first.
    pub fn usual_counts(self) -> impl Iterator<Item = u32> {
        (1..=MAX_GPUS).filter(move |&gpus| self.on(gpus).into_iter().any(|layout| self.is_usual(layout)))
    }

    /// As far as the scenario leaves the choice: a stage is a part of a node or whole nodes, there are several only
    /// across nodes, and each GPU has as many experts.
    fn is_usual(self, layout: Layout) -> bool {
        let Degrees { tensor, pipeline, expert, .. } = self.degrees;
        let is_whole_nodes = layout.stage_gpus().is_multiple_of(self.gpus_per_node);
        let is_part_of_node = layout.stage_gpus() < self.gpus_per_node;
        let has_usual_stages = layout.pipeline == pipeline.unwrap_or(1);
        let is_stage_given = tensor == Some(layout.stage_gpus()) || expert == Some(layout.stage_gpus());
        let has_even_experts = expert.is_some() || self.transformer.experts.is_multiple_of(layout.expert);
        has_even_experts && (is_stage_given || is_whole_nodes || (is_part_of_node && has_usual_stages))
    }
}
