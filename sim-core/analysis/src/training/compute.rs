//! What one GPU does for one micro-batch: the kernels of its layers, and how many collectives they need.
//!
//! The operations are those counted by Narayanan et al. (SC 2021). FP8 applies to the layers' projections, and not to
//! attention or the output layer. A layer takes at least as long as its host needs to launch its kernels, which is
//! what holds back many small experts. Left out: CUDA graphs, data loading, logging and garbage collection.

use super::kernels::{Gemm, Kernels, Passes, Roofline};
use super::layout::{BYTES_PER_VALUE, Layout};
use crate::transformer::{LayerKind, Transformer};
use sim_base::units::{Seconds, Volume};
use sim_scenario::catalog::GpuEntry;
use sim_scenario::schema::plan::{Recompute, Sharding};
use std::ops::Range;

/// Unfused attention reads and writes this much for each score going forward: in two GEMMs, softmax and dropout.
const BYTES_PER_SCORE: f64 = 13.0;
/// A layer's two norms, dropouts and residual sums read and write this much for each hidden value.
const NORM_BYTES_PER_VALUE: f64 = 22.0;
/// Something that is copied is read once and written once.
const COPY_BYTES_PER_VALUE: f64 = 2.0 * BYTES_PER_VALUE;
/// Each copy of a token is moved once on its way to its expert, and once on its way back.
const PERMUTATIONS: f64 = 2.0;
/// The loss reads and writes this much for each logit, forward and backward together.
const LOSS_BYTES_PER_LOGIT: f64 = 20.0;
/// Adam reads and writes its moments, the master weight, the gradient and the weight.
const OPTIMIZER_BYTES_PER_PARAMETER: f64 = 38.0;
/// Full sharding copies a layer's weights out of the gathered buffer in each pass. Going backward it also copies the
/// gradients into a buffer, and scales them.
const UNSHARDING_COPIES: Passes<f64> = Passes { forward: 1.0, backward: 3.0 };

/// The kernels launched for a layer's elementwise work, its router, unfused attention, and the loss.
const ELEMENTWISE_LAUNCHES: f64 = 5.0;
const ROUTING_LAUNCHES: f64 = 15.0;
const UNFUSED_ATTENTION_LAUNCHES: f64 = 4.0;
const LOSS_LAUNCHES: f64 = 8.0;

/// The backward pass of each, in forward passes. FlashAttention computes its scores again.
const ELEMENTWISE_BACKWARD: f64 = 1.5;
const UNFUSED_ATTENTION_BACKWARD: f64 = 1.5;
const FLASH_ATTENTION_BACKWARD: f64 = 2.5;

/// One pass of some layers, in one direction.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Work {
    /// The scores and their product with the values, behind which keys and values can go round.
    pub attention: Seconds,
    /// The products that a tensor group divides, behind which its collectives can run.
    pub projections: Seconds,
    /// All other kernels, and `host_wait`.
    pub rest: Seconds,
    /// The time for which the GPU waits for its host to launch kernels.
    pub host_wait: Seconds,
    pub tensor_collectives: f64,
    pub context_collectives: f64,
    pub all_to_alls: f64,
    pub expert_tensor_collectives: f64,
}

impl Work {
    pub fn time(&self) -> Seconds {
        self.attention + self.projections + self.rest
    }

    fn add(&mut self, other: &Self, times: f64) {
        self.attention += times * other.attention;
        self.projections += times * other.projections;
        self.rest += times * other.rest;
        self.host_wait += times * other.host_wait;
        self.tensor_collectives += times * other.tensor_collectives;
        self.context_collectives += times * other.context_collectives;
        self.all_to_alls += times * other.all_to_alls;
        self.expert_tensor_collectives += times * other.expert_tensor_collectives;
    }

    /// On a GPU that runs at this share of its usual speed.
    pub fn at_speed(self, speed: f64) -> Self {
        Self {
            attention: self.attention / speed,
            projections: self.projections / speed,
            rest: self.rest / speed,
            host_wait: self.host_wait / speed,
            ..self
        }
    }

    fn wait_for_host(&mut self, launching: Seconds) {
        self.host_wait = (launching - self.time()).max(Seconds::ZERO);
        self.rest += self.host_wait;
    }
}

/// Times the kernels of one model under one layout.
pub(super) struct Compute<'a> {
    kernels: &'a Kernels,
    transformer: &'a Transformer,
    layout: &'a Layout,
    in_16_bits: Roofline,
    /// For the layers' projections.
    in_own_precision: Roofline,
    /// Those of a micro-batch on one GPU.
    tokens: f64,
    tensor: f64,
}

impl<'a> Compute<'a> {
    pub fn new(kernels: &'a Kernels, gpu: &GpuEntry, transformer: &'a Transformer, layout: &'a Layout) -> Self {
        let in_16_bits = Roofline::new(kernels, gpu);
        Self {
            kernels,
            transformer,
            layout,
            in_16_bits,
            in_own_precision: if layout.is_fp8() { Roofline::in_fp8(kernels, gpu) } else { in_16_bits },
            tokens: layout.tokens_per_gpu(transformer),
            tensor: layout.tensor_parallel.into(),
        }
    }

    pub fn chunk(&self, chunk: u32) -> Passes<Work> {
        let mut work = self.layers(self.layout.layers_of_chunk(self.transformer, chunk));
        if chunk + 1 == self.layout.chunk_count() {
            let output = self.output_layer();
            work.forward.rest += output.forward;
            work.backward.rest += output.backward;
        }
        work
    }

    pub fn layers(&self, range: Range<u32>) -> Passes<Work> {
        let mut work = Passes::<Work>::default();
        for layers in self.transformer.layer_kinds_in(range) {
            let of_one = self.layer(layers.kind);
            work.forward.add(&of_one.forward, layers.count.into());
            work.backward.add(&of_one.backward, layers.count.into());
        }
        work
    }

    fn layer(&self, kind: LayerKind) -> Passes<Work> {
        let is_routed = self.transformer.is_routed(kind);
        let attention = self.attention(kind);
        let projections = self.projections(kind);
        let mut rest = Passes::of_forward(self.elementwise(kind), ELEMENTWISE_BACKWARD);
        if is_routed {
            rest += self.experts();
        }
        let Passes { forward, backward } = self.collectives(kind);
        let mut forward =
            Work { attention: attention.forward, projections: projections.forward, rest: rest.forward, ..forward };
        let mut backward =
            Work { attention: attention.backward, projections: projections.backward, rest: rest.backward, ..backward };

        let mut launching = Passes::of_forward(self.launching_one_pass(kind), 1.0);
        match self.layout.recompute {
            Recompute::None => {}
            Recompute::Selective if !self.layout.flash_attention => backward.attention += forward.attention,
            Recompute::Selective => backward.rest += self.cheap_recomputation(kind),
            Recompute::Full => {
                backward.add(&forward, 1.0);
                launching.backward += launching.forward;
            }
        }
        if self.layout.sharding == Sharding::Full {
            let one_copy = self.copying_weights(kind);
            forward.rest += UNSHARDING_COPIES.forward * one_copy;
            backward.rest += UNSHARDING_COPIES.backward * one_copy;
        }
        forward.wait_for_host(launching.forward);
        backward.wait_for_host(launching.backward);
        if is_routed {
            forward.rest += Seconds::from_micros(self.kernels.routing_stall_us);
        }
        Passes { forward, backward }
    }

    /// A block that a tensor group divides gathers its input and scatters its result, or else all-reduces that. Going
    /// backward, sequence parallelism gathers the input once more, and a context group also passes on gradients.
    fn collectives(&self, kind: LayerKind) -> Passes<Work> {
        let has_own_groups = self.transformer.is_routed(kind) && self.layout.has_expert_groups();
        let divides_ffn = !has_own_groups || self.transformer.unrouted_ffn(kind) > 0.0;
        let blocks = if divides_ffn { 2.0 } else { 1.0 };
        let (forward_per_block, backward_per_block) =
            if self.layout.sequence_parallel { (2.0, 3.0) } else { (1.0, 1.0) };
        let there_and_back = if has_own_groups { 2.0 } else { 0.0 };
        let either = Work { all_to_alls: there_and_back, expert_tensor_collectives: there_and_back, ..Work::default() };
        Passes {
            forward: Work { tensor_collectives: blocks * forward_per_block, context_collectives: 1.0, ..either },
            backward: Work { tensor_collectives: blocks * backward_per_block, context_collectives: 2.0, ..either },
        }
    }

    /// Those of attention, and of the dense block or the shared experts.
    fn projections(&self, kind: LayerKind) -> Passes<Seconds> {
        let transformer = self.transformer;
        let hidden = transformer.hidden;
        let mut times = self.projections_to_heads();
        times += self.divided(transformer.attention_output_width() / self.tensor, hidden);
        let ffn = transformer.unrouted_ffn(kind) / self.tensor;
        if ffn > 0.0 {
            times += self.divided(hidden, transformer.up_projections() * ffn);
            times += self.divided(ffn, hidden);
        }
        if transformer.compressed_width() > 0.0 {
            let rows = self.tokens / self.layout.sequence_shards();
            times += self.in_own_precision.gemm(Gemm { rows, inner: hidden, columns: transformer.compressed_width() });
        }
        times
    }

    /// Those that make the queries, keys and values, from the hidden state or from latents.
    fn projections_to_heads(&self) -> Passes<Seconds> {
        let transformer = self.transformer;
        let queries = transformer.query_width() / self.tensor;
        let keys_and_values = self.layout.key_and_value_width_per_gpu(transformer);
        if transformer.compressed_width() == 0.0 {
            return self.divided(transformer.hidden, queries + keys_and_values);
        }
        let mut times = self.divided(transformer.query_latent.unwrap_or(transformer.hidden), queries);
        times += self.divided(transformer.latent.map_or(transformer.hidden, |latent| latent.width), keys_and_values);
        times
    }

    /// A product over all of the GPU's tokens. One of the two widths is its part of a tensor group's.
    fn divided(&self, inner: f64, columns: f64) -> Passes<Seconds> {
        self.in_own_precision.gemm(Gemm { rows: self.tokens, inner, columns })
    }

    /// The routed experts, with the router and the copying of tokens to their experts and back.
    fn experts(&self) -> Passes<Seconds> {
        let transformer = self.transformer;
        let hidden = transformer.hidden;
        let rows = self.layout.routed_tokens_per_gpu(transformer);
        let ffn = transformer.ffn / f64::from(self.layout.expert_tensor_parallel);
        let experts = self.layout.experts_per_gpu(transformer);

        let own_tokens = self.tokens / self.tensor;
        let permuted = Volume(COPY_BYTES_PER_VALUE * hidden * (PERMUTATIONS * rows + own_tokens));
        let routing = self.in_16_bits.memory_bound(permuted + self.activation_bytes(rows * ffn), ROUTING_LAUNCHES);
        let mut times = Passes::of_forward(routing, ELEMENTWISE_BACKWARD);
        let up = Gemm { rows, inner: hidden, columns: transformer.up_projections() * ffn };
        times += self.in_own_precision.grouped_gemm(up, experts);
        times += self.in_own_precision.grouped_gemm(Gemm { rows, inner: ffn, columns: hidden }, experts);
        times
    }

    /// What the activation function reads and writes to make so many values.
    fn activation_bytes(&self, values: f64) -> Volume {
        Volume(BYTES_PER_VALUE * values * (self.transformer.up_projections() + 1.0))
    }

    fn residual_values(&self) -> f64 {
        self.tokens * self.transformer.hidden / self.layout.sequence_shards()
    }

    /// One layer's norms, dropouts, residual sums and activation function, going forward.
    fn elementwise(&self, kind: LayerKind) -> Seconds {
        let transformer = self.transformer;
        let mut data = Volume(NORM_BYTES_PER_VALUE * self.residual_values());
        data += self.activation_bytes(self.tokens * transformer.unrouted_ffn(kind) / self.tensor);
        if self.layout.flash_attention {
            // Its inputs are rotated by their positions and laid out by head.
            let width = transformer.query_width() / self.tensor + self.layout.key_and_value_width_per_gpu(transformer);
            data += Volume(COPY_BYTES_PER_VALUE * self.tokens * width);
        }
        self.in_16_bits.memory_bound(data, ELEMENTWISE_LAUNCHES)
    }

    /// The two norms, the activation function, and the heads of latent attention.
    fn cheap_recomputation(&self, kind: LayerKind) -> Seconds {
        let transformer = self.transformer;
        let mut activated = self.tokens * transformer.unrouted_ffn(kind) / self.tensor;
        if transformer.is_routed(kind) {
            let ffn = transformer.ffn / f64::from(self.layout.expert_tensor_parallel);
            activated += self.layout.routed_tokens_per_gpu(transformer) * ffn;
        }
        let norms = Volume(2.0 * COPY_BYTES_PER_VALUE * self.residual_values());
        let time = self.in_16_bits.memory_bound(norms + self.activation_bytes(activated), ELEMENTWISE_LAUNCHES);
        if transformer.latent.is_some() { time + self.projections_to_heads().forward } else { time }
    }

    /// One layer's scores, and their product with the values.
    fn attention(&self, kind: LayerKind) -> Passes<Seconds> {
        let transformer = self.transformer;
        let roofline = &self.in_16_bits;
        let sequence = f64::from(transformer.sequence);
        let per_attended_token = self.tokens / self.tensor * transformer.attention_flop_per_pair();
        if self.layout.flash_attention {
            // It skips what is masked, and keeps the scores out of memory. It runs once for each part of the context.
            let arithmetic = kind.mean_attended(sequence) * per_attended_token / roofline.flash_attention_rate;
            let launches = roofline.memory_bound(Volume::ZERO, self.layout.context_parallel.into());
            return Passes::of_forward(arithmetic + launches, FLASH_ATTENTION_BACKWARD);
        }
        let scores = self.tokens * sequence * f64::from(transformer.heads) / self.tensor;
        let data = roofline.memory_bound(Volume(BYTES_PER_SCORE * scores), UNFUSED_ATTENTION_LAUNCHES);
        Passes::of_forward(sequence * per_attended_token / roofline.gemm_rate + data, UNFUSED_ATTENTION_BACKWARD)
    }

    fn launching_one_pass(&self, kind: LayerKind) -> Seconds {
        let mut micros = self.kernels.host_layer_us;
        if self.transformer.is_routed(kind) {
            let experts = self.layout.experts_per_gpu(self.transformer);
            micros += self.kernels.host_routing_us + experts * self.kernels.host_expert_us;
        }
        Seconds::from_micros(micros)
    }

    fn copying_weights(&self, kind: LayerKind) -> Seconds {
        let held = self.layout.parameters_of_layer(self.transformer, kind);
        self.in_16_bits.memory_bound(Volume(COPY_BYTES_PER_VALUE * held.total()), 1.0)
    }

    /// With the loss.
    pub fn output_layer(&self) -> Passes<Seconds> {
        let columns = self.transformer.vocab / self.tensor;
        let mut times = self.in_16_bits.gemm(Gemm { rows: self.tokens, inner: self.transformer.hidden, columns });
        let loss = self.in_16_bits.memory_bound(Volume(LOSS_BYTES_PER_LOGIT * self.tokens * columns), LOSS_LAUNCHES);
        times += Passes::of_forward(loss / 2.0, 1.0);
        times
    }

    /// It comes once in a step.
    pub fn optimizer(&self, stage: u32) -> Seconds {
        let held = self.layout.parameters_of_stage(self.transformer, stage);
        let is_sharded = self.layout.sharding != Sharding::None;
        let updated = if is_sharded { self.layout.shard_of(held) } else { held.total() };
        self.in_16_bits.memory_bound(Volume(OPTIMIZER_BYTES_PER_PARAMETER * updated), 1.0)
    }
}
