//! What the ranks of a stage send: which collective, among whom, and how large.
//!
//! A reduce-scatter is timed as the all-gather that sends the same. Tokens for experts in another NVLink domain cross
//! the network once for each such domain, as under DeepEP, and choose their experts at random. Left out: routers that
//! limit a token to a few nodes, and FP8 in anything but a tensor group's gathers.

use super::kernels::FP8_BYTES_PER_VALUE;
use super::layout::{BYTES_PER_VALUE, HeldParameters, Layout};
use crate::collective::communicators::Collective;
use crate::collective::schedule::RankAxis;
use crate::transformer::Transformer;
use sim_base::named_enum;
use sim_base::terms::collective::Operation;
use sim_base::units::Volume;
use sim_scenario::schema::plan::Sharding;

/// Of the five collectives round a block under sequence parallelism, three gather the input of a projection.
const SHARE_OF_GATHERS: f64 = 3.0 / 5.0;

named_enum! {
    /// The reason for some communication.
    Parallelism, "kind of parallelism" {
        Tensor = "tensor",
        Context = "context",
        Expert = "expert",
        Pipeline = "pipeline",
        Data = "data",
    }
}

impl Parallelism {
    /// Its traffic belongs to the layers of a pass, and not to what comes between passes or steps.
    pub(super) fn is_within_passes(self) -> bool {
        matches!(self, Self::Tensor | Self::Context | Self::Expert)
    }
}

/// One communicator of a stage. It makes one collective at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exchange {
    Tensor,
    Context,
    /// Tokens to their experts, or back.
    Dispatch,
    ExpertTensor,
    ToNextStage,
    ToPreviousStage,
    /// Weights or their gradients, a bucket at a time.
    DenseWeights,
    ExpertWeights,
}

/// How the expert groups lie on the NVLink domains.
#[derive(Debug, Clone, Copy)]
pub(super) struct ExpertSpread {
    /// The most that one group lies in.
    pub domains: usize,
    /// The rate of a GPU's NICs over that of its NVLink.
    pub network_over_nvlink: f64,
}

impl Exchange {
    pub const ALL: [Self; 8] = [
        Self::Tensor,
        Self::Context,
        Self::Dispatch,
        Self::ExpertTensor,
        Self::ToNextStage,
        Self::ToPreviousStage,
        Self::DenseWeights,
        Self::ExpertWeights,
    ];
    pub const OF_WEIGHTS: [Self; 2] = [Self::DenseWeights, Self::ExpertWeights];

    pub fn parallelism(self) -> Parallelism {
        match self {
            Self::Tensor => Parallelism::Tensor,
            Self::Context => Parallelism::Context,
            Self::Dispatch | Self::ExpertTensor => Parallelism::Expert,
            Self::ToNextStage | Self::ToPreviousStage => Parallelism::Pipeline,
            Self::DenseWeights | Self::ExpertWeights => Parallelism::Data,
        }
    }

    /// Otherwise it is a collective with a kernel of its own.
    pub fn is_made_of_sends(self) -> bool {
        matches!(self, Self::Dispatch | Self::ToNextStage | Self::ToPreviousStage)
    }

    /// The stage that a hand-over goes to. Interleaving joins the last stage to the first.
    pub fn receiving_stage(self, layout: &Layout, stage: u32) -> Option<u32> {
        let stages = layout.pipeline_parallel;
        let wraps = layout.is_interleaved();
        match self {
            Self::ToNextStage if wraps || stage + 1 < stages => Some((stage + 1) % stages),
            Self::ToPreviousStage if wraps || stage > 0 => Some((stage + stages - 1) % stages),
            _ => None,
        }
    }

    /// The parameters that one of `OF_WEIGHTS` keeps equal.
    pub fn parameters_among(self, held: HeldParameters) -> f64 {
        if self == Self::ExpertWeights { held.experts } else { held.dense }
    }

    /// One of its collectives. None if it sends nothing.
    pub fn collective(
        self,
        transformer: &Transformer,
        layout: &Layout,
        stage: u32,
        spread: ExpertSpread,
    ) -> Option<Collective> {
        let axes = layout.axes();
        let tokens = layout.tokens_per_gpu(transformer);
        let activations = Volume(BYTES_PER_VALUE * tokens * transformer.hidden);
        let routed = Volume(BYTES_PER_VALUE * layout.routed_tokens_per_gpu(transformer) * transformer.hidden);
        let gather = |axis, size| Collective { op: Operation::AllGather, axis, size };
        let collective = match self {
            Self::Tensor if layout.sequence_parallel => gather(axes.tensor, activations * share_left_by_fp8(layout)),
            Self::Tensor => Collective { op: Operation::AllReduce, axis: axes.tensor, size: activations },
            Self::Context => {
                let values = tokens * axes.context.size as f64 * layout.key_and_value_width_per_gpu(transformer);
                gather(axes.context, Volume(BYTES_PER_VALUE * values))
            }
            Self::Dispatch => {
                let size = routed / axes.expert_tensor.size as f64 * spread.share_sent(transformer);
                Collective { op: Operation::AllToAll, axis: axes.expert, size }
            }
            Self::ExpertTensor if layout.has_expert_groups() => gather(axes.expert_tensor, routed),
            Self::ExpertTensor => return None,
            Self::ToNextStage | Self::ToPreviousStage => {
                self.receiving_stage(layout, stage)?;
                // Each GPU sends its shard one way. That is a scatter between two, which sends half its array.
                let pair = RankAxis { stride: axes.pipeline.stride, size: 2 };
                Collective { op: Operation::Scatter, axis: pair, size: 2.0 * activations / axes.tensor.size as f64 }
            }
            Self::DenseWeights | Self::ExpertWeights => {
                let op = if layout.sharding == Sharding::None { Operation::AllReduce } else { Operation::AllGather };
                let axis = if self == Self::ExpertWeights { axes.expert_replicas } else { axes.dense_replicas };
                Collective { op, axis, size: Volume(BYTES_PER_VALUE * self.bucket(transformer, layout, stage)) }
            }
        };
        if collective.sends_nothing() { None } else { Some(collective) }
    }

    /// The parameters in one collective of `OF_WEIGHTS`: a layer's, unless all can go at once.
    pub fn bucket(self, transformer: &Transformer, layout: &Layout, stage: u32) -> f64 {
        let parameters = self.parameters_among(layout.parameters_of_stage(transformer, stage));
        let is_whole = !layout.overlap && matches!(layout.sharding, Sharding::None | Sharding::Optimizer);
        if is_whole { parameters } else { parameters / f64::from(layout.layers_of_stage(transformer, stage).max(1)) }
    }
}

fn share_left_by_fp8(layout: &Layout) -> f64 {
    let saved_by_a_gather = if layout.is_fp8() { 1.0 - FP8_BYTES_PER_VALUE / BYTES_PER_VALUE } else { 0.0 };
    1.0 - SHARE_OF_GATHERS * saved_by_a_gather
}

impl ExpertSpread {
    /// The size of the plain all-to-all that takes as long, as a share of all copies of the tokens.
    fn share_sent(self, transformer: &Transformer) -> f64 {
        if self.domains == 1 {
            return 1.0;
        }
        let domains = self.domains as f64;
        let copies = f64::from(transformer.experts_per_token);
        let remote_share = 1.0 - 1.0 / domains;
        let domains_reached = domains * (1.0 - libm::pow(remote_share, copies));
        // Every copy still crosses NVLink, which may take longer.
        let as_long_as_nvlink = self.network_over_nvlink / remote_share;
        (domains_reached / copies).max(as_long_as_nvlink).min(1.0)
    }
}
