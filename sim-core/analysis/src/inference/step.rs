//! One pass through the model, which gives some requests their next token and may read a chunk of some prompts.
//!
//! Each layer reads the weights that its tokens meet and the KV cache of its requests once (Pope et al., "Efficiently
//! scaling transformer inference", MLSys 2023), and pays a fixed cost for each kernel. Nothing hides communication.

use super::experts;
use super::kernels::{Roofline, Work};
use super::network::Network;
use super::shard::{Shard, value_size};
use crate::transformer::{LayerKind, Transformer};
use sim_base::error::Result;
use sim_base::units::{Flop, Seconds};
use sim_scenario::schema::plan::Precision;

/// Each weight costs a token a multiplication and an addition.
const FLOP_PER_WEIGHT: f64 = 2.0;
const ACTIVATION: Precision = Precision::Bits16;

/// Two norms, four projections, the rotation of queries and keys, attention, and the activation function.
const KERNELS_PER_LAYER: f64 = 9.0;
/// The router, the choice of experts, and sorting the tokens before the experts and after them.
const ROUTING_KERNELS: f64 = 4.0;
/// The latents' norm and their projection, and folding that into the queries and the result.
const LATENT_KERNELS: f64 = 4.0;

/// Each of two norms reads and writes both the hidden state and the residual, and a projection reads its result.
const HIDDEN_STATE_PASSES: f64 = 10.0;
/// What the up projections give is written and read, and so is what the activation function makes of it.
const INNER_STATE_PASSES: f64 = 2.0;
/// A token's copy for an expert is written and read, and so is the expert's result.
const ROUTED_COPY_PASSES: f64 = 4.0;

/// What one pass works on, over the whole replica. The counts are means, so they need not be whole.
#[derive(Debug, Clone, Copy)]
pub(super) struct Load {
    /// The requests that get a token.
    pub generating: f64,
    pub prompts: f64,
    /// The share of each of those prompts that it reads.
    pub share_of_prompt: f64,
}

impl Load {
    /// That of the busiest of so many tensor groups. No request or prompt is divided among them.
    fn per_group(self, groups: u32) -> Self {
        let share = |count: f64| (count / f64::from(groups)).max(count.min(1.0));
        Self { generating: share(self.generating), prompts: share(self.prompts), ..self }
    }
}

/// The time of one pass through all stages.
#[derive(Debug, Clone, Copy, Default)]
pub struct StepTime {
    /// Reading the weights and multiplying by them, with the activations between.
    pub weights: Seconds,
    pub attention: Seconds,
    /// What kernels take however small they are, and the host's work.
    pub fixed: Seconds,
    pub communication: Seconds,
}

impl StepTime {
    pub fn total(self) -> Seconds {
        self.weights + self.attention + self.fixed + self.communication
    }

    pub(super) fn times(self, factor: f64) -> Self {
        Self {
            weights: factor * self.weights,
            attention: factor * self.attention,
            fixed: factor * self.fixed,
            communication: factor * self.communication,
        }
    }
}

pub(super) struct Step<'a> {
    shard: Shard<'a>,
    roofline: Roofline<'a>,
    transformer: &'a Transformer,
    whole: Load,
    of_group: Load,
}

impl<'a> Step<'a> {
    pub fn new(shard: Shard<'a>, roofline: Roofline<'a>, load: Load) -> Self {
        let of_group = load.per_group(shard.layout.attention_groups());
        Self { shard, roofline, transformer: &shard.settings.transformer, whole: load, of_group }
    }

    pub fn time(&self, network: &mut Network) -> Result<StepTime> {
        let mut time = StepTime {
            weights: self.output_layer(),
            attention: Seconds::ZERO,
            fixed: self.host(),
            communication: self.communication(network)?,
        };
        for layers in self.transformer.layer_kinds() {
            let count = f64::from(layers.count);
            let kind = layers.kind;
            time.weights += count * (self.unrouted(kind) + self.routed(kind));
            time.attention += count * (self.attention_to_cache(kind) + self.attention_in_prompts(kind));
            time.fixed += count * self.roofline.fixed(self.kernel_count(kind));
        }
        Ok(time)
    }

    fn prompt_tokens(&self, load: Load) -> f64 {
        load.prompts * load.share_of_prompt * self.shard.settings.request.prompt()
    }

    fn tokens(&self, load: Load) -> f64 {
        load.generating + self.prompt_tokens(load)
    }

    /// Only the last token of a prompt goes on to the output layer.
    fn sampled_tokens(&self) -> f64 {
        self.of_group.generating + self.of_group.prompts
    }

    fn host(&self) -> Seconds {
        let kernels = self.roofline.kernels;
        Seconds::from_micros(kernels.step_us + self.sampled_tokens() * kernels.request_us)
    }

    fn kernel_count(&self, kind: LayerKind) -> f64 {
        let mut count = KERNELS_PER_LAYER;
        if self.transformer.is_routed(kind) {
            count += ROUTING_KERNELS;
        }
        if self.transformer.latent.is_some() {
            count += LATENT_KERNELS;
        }
        count
    }

    fn output_layer(&self) -> Seconds {
        self.roofline.matmul(product(self.shard.output_parameters(), self.sampled_tokens(), Precision::Bits16))
    }

    /// What one token moves between the projections of a feed-forward block of this width.
    fn inner_values(&self, width: f64) -> f64 {
        INNER_STATE_PASSES * (self.transformer.up_projections() + 1.0) * width
    }

    fn unrouted(&self, kind: LayerKind) -> Seconds {
        let tokens = self.tokens(self.of_group);
        let work = product(self.shard.unrouted_parameters(kind), tokens, self.shard.unrouted_precision());
        let inner_values = self.inner_values(self.transformer.unrouted_ffn(kind) / self.shard.tensor());
        let values = HIDDEN_STATE_PASSES * self.transformer.hidden + inner_values;
        self.roofline.matmul(work) + self.roofline.elementwise(tokens * values * value_size(ACTIVATION))
    }

    /// The experts of the busiest GPU.
    fn routed(&self, kind: LayerKind) -> Seconds {
        if !self.transformer.is_routed(kind) {
            return Seconds::ZERO;
        }
        let layout = self.shard.layout;
        let held = self.shard.experts();
        let tokens = self.tokens(self.whole);

        let all_picks = tokens * f64::from(self.transformer.experts_per_token);
        let mean_picks = all_picks * held / f64::from(self.transformer.experts);
        let picks = experts::busiest(layout.expert, mean_picks, mean_picks).min(all_picks);

        let share_met = experts::share_met(self.transformer, tokens, self.roofline.kernels.routing_correlation);
        let mean_met = held * share_met;
        let met = experts::busiest(layout.expert, mean_met, mean_met * (1.0 - share_met)).min(held).min(picks);

        let precision = self.shard.settings.precision;
        let parameters = self.shard.expert_parameters();
        let work = Work { bytes: met * parameters * value_size(precision), ..product(parameters, picks, precision) };
        let inner_values = self.inner_values(self.transformer.ffn / f64::from(layout.expert_slices()));
        let values = ROUTED_COPY_PASSES * self.transformer.hidden + inner_values;
        self.roofline.grouped_matmul(work) + self.roofline.elementwise(picks * values * value_size(ACTIVATION))
    }

    fn attention_to_cache(&self, kind: LayerKind) -> Seconds {
        let pairs = self.of_group.generating * kind.attended(self.shard.settings.request.mean_context());
        self.roofline.attention(Work {
            bytes: pairs * self.shard.cache_per_token(),
            flop: pairs * self.transformer.cached_attention_flop_per_pair() / self.shard.tensor(),
            precision: self.attention_precision(),
        })
    }

    fn attention_in_prompts(&self, kind: LayerKind) -> Seconds {
        let tokens = self.prompt_tokens(self.of_group);
        let pairs = tokens * kind.mean_attended(self.shard.settings.request.prompt());
        self.roofline.attention(Work {
            bytes: tokens * self.shard.cache_per_token(),
            flop: pairs * self.transformer.attention_flop_per_pair() / self.shard.tensor(),
            precision: self.attention_precision(),
        })
    }

    /// Attention runs in FP8 on a quantised cache, and in nothing narrower.
    fn attention_precision(&self) -> Precision {
        match self.shard.settings.kv_precision {
            Precision::Bits16 => Precision::Bits16,
            Precision::Bits8 | Precision::Bits4 => Precision::Bits8,
        }
    }

    fn communication(&self, network: &mut Network) -> Result<Seconds> {
        let layout = self.shard.layout;
        let hidden_values = self.tokens(self.of_group) * self.transformer.hidden;
        let hidden_states = hidden_values * value_size(ACTIVATION);

        // One all-reduce follows the attention, and one the feed-forward block.
        let shot_latency = Seconds::from_micros(self.roofline.kernels.all_reduce_us);
        let all_reduces = 2.0 * f64::from(self.transformer.layers);
        let mut time = all_reduces * network.all_reduce(layout, hidden_states, shot_latency)?;

        // With one tensor group, every GPU has every token already.
        if layout.attention_groups() > 1 {
            let copies = f64::from(self.transformer.experts_per_token);
            let routed_values = copies * hidden_values / self.shard.tensor();
            let dispatch = network.all_to_all(layout, routed_values * value_size(self.shard.settings.precision))?;
            let combine = network.all_to_all(layout, routed_values * value_size(ACTIVATION))?;
            let routed_layers = self.transformer.layers - self.transformer.dense_layers;
            time += f64::from(routed_layers) * (dispatch + combine);
        }

        let hand_overs = f64::from(layout.pipeline - 1);
        Ok(time + hand_overs * network.hand_over(layout, hidden_states)?)
    }
}

/// So many tokens times a matrix.
fn product(parameters: f64, tokens: f64, precision: Precision) -> Work {
    Work { bytes: parameters * value_size(precision), flop: Flop(FLOP_PER_WEIGHT * parameters * tokens), precision }
}
