//! A decoder-only transformer's shape, from `data/transformers.toml` and the scenario's own keys.
//!
//! A layer is an attention block and a feed-forward block. Attention is grouped-query or latent (DeepSeek-V2, arXiv
//! 2405.04434), over all earlier tokens or a sliding window. The feed-forward block is dense or a mixture of experts.
//! Left out: norms and biases, which are under 0.2% of the parameters, and multi-token prediction.

use serde::Deserialize;
use sim_base::error::{Error, Result};
use sim_base::units::Flop;
use sim_scenario::catalog::{built_in, within};
use sim_scenario::schema::plan::Training;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

pub const DEFAULT_PRESET: &str = "llama-3-70b";
pub const BILLION: f64 = 1e9;

/// The greatest value of any count under `[training]`.
const MAX_COUNT: f64 = 1e8;
const MIN_BILLION_TOKENS: f64 = 1e-6;
const MAX_BILLION_TOKENS: f64 = 1e9;
/// Each weight, and each term of a dot product, costs a multiplication and an addition.
const FLOP_PER_PRODUCT: f64 = 2.0;
/// The backward pass has two gradients to compute, so training costs three forward passes.
const TRAINING_PASSES: f64 = 3.0;

/// A published model.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub title: String,
    pub source: String,
    shape: Training,
}

pub static PRESETS: LazyLock<BTreeMap<String, Preset>> =
    LazyLock::new(|| built_in(include_str!("../../data/transformers.toml")));

#[derive(Debug, Clone)]
pub struct Transformer {
    /// What the scenario's keys started from.
    pub preset: &'static Preset,
    /// Whether those keys change its number of layers, widths or experts.
    is_resized: bool,
    pub layers: u32,
    /// The width of the residual stream.
    pub hidden: f64,
    /// The inner width of the feed-forward network, or of one expert.
    pub ffn: f64,
    pub has_gated_ffn: bool,
    pub heads: u32,
    /// Under latent attention every head has its own keys and values, made from the latent.
    pub kv_heads: u32,
    /// The width of one head's queries and keys, with any rotary part.
    pub key_size: f64,
    pub value_size: f64,
    pub latent: Option<Latent>,
    /// The width that queries are compressed to.
    pub query_latent: Option<f64>,
    pub window: Option<Window>,
    pub has_tied_embeddings: bool,
    pub vocab: f64,
    /// A dense model has one expert, which every token meets.
    pub experts: u32,
    pub experts_per_token: u32,
    /// Those that every token meets besides.
    pub shared_experts: u32,
    /// So many of the first layers have one block of width `dense_ffn` in place of experts.
    pub dense_layers: u32,
    pub dense_ffn: f64,
    /// In tokens.
    pub sequence: u32,
    /// The preset's global batch, in sequences.
    pub default_batch: u32,
    /// How many it is trained on in all.
    pub training_tokens: f64,
}

/// Keys and values are kept as one short vector for each token, which all heads share.
#[derive(Debug, Clone, Copy)]
pub struct Latent {
    pub width: f64,
    /// The part of a key that carries the position. It is kept beside the latent, once for all heads.
    pub rotary_size: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub tokens: u32,
    /// The last of every so many layers attends to all tokens. With 0, none does.
    pub full_attention_every: u32,
}

/// What tells one layer of a model from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LayerKind {
    /// It is one of the `dense_layers`. A model with one expert needs none of those to be dense.
    pub is_dense: bool,
    /// The most tokens that a token attends to.
    pub window: Option<u32>,
}

/// The layers of one kind.
#[derive(Debug, Clone, Copy)]
pub struct Layers {
    pub kind: LayerKind,
    pub count: u32,
}

impl LayerKind {
    /// The tokens that one more token attends to after `context` others. They are also those that the KV cache keeps.
    pub fn attended(self, context: f64) -> f64 {
        self.window.map_or(context, |window| context.min(window.into()))
    }

    /// The same in the mean over all tokens of a sequence, each of which sees only those before it.
    pub fn mean_attended(self, sequence: f64) -> f64 {
        let reach = self.attended(sequence);
        reach * (1.0 - reach / (2.0 * sequence))
    }
}

impl Transformer {
    /// The preset that `given` names, with the keys of `given` in place of the preset's.
    pub fn new(given: &Training) -> Result<Self> {
        let preset = find_preset(given.model.as_deref())?;
        check_layout_counts(given)?;

        let shape = &preset.shape;
        let heads = count("heads", given.heads.or(shape.heads))?;
        let layers = count("layers", given.layers.or(shape.layers))?;
        let hidden = count("hidden", given.hidden.or(shape.hidden))?;
        let ffn = count("ffn", given.ffn.or(shape.ffn))?;
        let kv_heads = count("kv_heads", given.kv_heads.or(shape.kv_heads))?;
        let vocab = count("vocab", given.vocab.or(shape.vocab))?;
        let experts = count("experts", given.experts.or(shape.experts))?;
        let experts_per_token = count("experts_per_token", given.experts_per_token.or(shape.experts_per_token))?;
        let sequence = count("sequence", given.sequence.or(shape.sequence))?;
        let billion_tokens = given.billion_tokens.or(shape.billion_tokens).unwrap_or(1.0);
        within(billion_tokens, MIN_BILLION_TOKENS, MAX_BILLION_TOKENS, "billion_tokens")?;
        within(experts_per_token.into(), 1.0, experts.into(), "experts_per_token")?;

        let usual_head_size = f64::from(hidden) / f64::from(heads);
        let head_size = size("head_size", given.head_size.or(shape.head_size))?.unwrap_or(usual_head_size);
        let value_size = size("value_head_size", given.value_head_size.or(shape.value_head_size))?;
        let rotary_size = size("rotary_size", given.rotary_size.or(shape.rotary_size))?.unwrap_or(0.0);
        let kv_latent = size("kv_latent", given.kv_latent.or(shape.kv_latent))?;
        let latent = kv_latent.map(|width| Latent { width, rotary_size });
        let window_tokens = size("sliding_window", given.sliding_window.or(shape.sliding_window))?;
        let full_attention_every = given.full_attention_every.or(shape.full_attention_every).unwrap_or(0);

        let shared_experts = size("shared_experts", given.shared_experts.or(shape.shared_experts))?.unwrap_or(0.0);
        within(given.dense_layers.unwrap_or(0).into(), 0.0, layers.into(), "dense_layers")?;
        let active_width = (f64::from(experts_per_token) + shared_experts) * f64::from(ffn);

        let sizes = [
            given.layers,
            given.hidden,
            given.ffn,
            given.experts,
            given.head_size,
            given.kv_latent,
            given.shared_experts,
            given.dense_layers,
        ];
        Ok(Self {
            preset,
            is_resized: sizes.iter().any(Option::is_some),
            layers,
            hidden: hidden.into(),
            ffn: ffn.into(),
            has_gated_ffn: given.gated_ffn.or(shape.gated_ffn).unwrap_or(false),
            heads,
            kv_heads: if latent.is_some() { heads } else { kv_heads.min(heads) },
            key_size: head_size + latent.map_or(0.0, |latent| latent.rotary_size),
            value_size: value_size.unwrap_or(head_size),
            latent,
            query_latent: size("query_latent", given.query_latent.or(shape.query_latent))?,
            window: window_tokens.map(|tokens| Window { tokens: tokens as u32, full_attention_every }),
            has_tied_embeddings: given.tied_embeddings.or(shape.tied_embeddings).unwrap_or(false),
            vocab: vocab.into(),
            experts,
            experts_per_token,
            shared_experts: shared_experts as u32,
            dense_layers: given.dense_layers.or(shape.dense_layers).unwrap_or(0).min(layers),
            dense_ffn: size("dense_ffn", given.dense_ffn.or(shape.dense_ffn))?.unwrap_or(active_width),
            sequence,
            default_batch: shape.global_batch.unwrap_or(1),
            training_tokens: BILLION * billion_tokens,
        })
    }

    /// The preset of this name as it was published, or else the default one.
    pub fn from_preset(name: Option<&str>) -> Result<Self> {
        Self::new(&Training { model: name.map(str::to_owned), ..Training::default() })
    }

    /// What errors and reports call it.
    pub fn title(&self) -> &'static str {
        if self.is_resized { "your model" } else { &self.preset.title }
    }

    /// Each kind of layer that it has, with their number.
    pub fn layer_kinds(&self) -> Vec<Layers> {
        self.layer_kinds_in(0..self.layers)
    }

    /// The same among some of its layers, which are numbered from 0.
    pub fn layer_kinds_in(&self, layers: Range<u32>) -> Vec<Layers> {
        let first_sparse = self.dense_layers.clamp(layers.start, layers.end);
        let mut kinds = Vec::new();
        for (is_dense, part) in [(true, layers.start..first_sparse), (false, first_sparse..layers.end)] {
            let all = part.end - part.start;
            let full = match self.window {
                None => all,
                Some(Window { full_attention_every: 0, .. }) => 0,
                Some(Window { full_attention_every: every, .. }) => part.end / every - part.start / every,
            };
            let window = self.window.map(|window| window.tokens);
            kinds.push(Layers { kind: LayerKind { is_dense, window: None }, count: full });
            kinds.push(Layers { kind: LayerKind { is_dense, window }, count: all - full });
        }
        kinds.retain(|layers| layers.count > 0);
        kinds
    }

    /// The sum of a figure over all layers.
    pub fn sum_over_layers(&self, of_layer: impl Fn(LayerKind) -> f64) -> f64 {
        self.layer_kinds().iter().map(|layers| f64::from(layers.count) * of_layer(layers.kind)).sum()
    }

    /// Whether a router sends each token of such a layer to some of its experts.
    pub fn is_routed(&self, kind: LayerKind) -> bool {
        self.is_mixture() && !kind.is_dense
    }

    pub(crate) fn is_mixture(&self) -> bool {
        self.experts > 1
    }

    /// The width of all heads' queries.
    pub fn query_width(&self) -> f64 {
        f64::from(self.heads) * self.key_size
    }

    /// The width of all heads' results.
    pub fn attention_output_width(&self) -> f64 {
        f64::from(self.heads) * self.value_size
    }

    /// The width of the keys and values together, as the heads use them.
    pub fn key_and_value_width(&self) -> f64 {
        f64::from(self.kv_heads) * (self.key_size + self.value_size)
    }

    /// The values that one layer's KV cache keeps for one token.
    pub fn cached_values_per_token(&self) -> f64 {
        match self.latent {
            Some(latent) => latent.width + latent.rotary_size,
            None => self.key_and_value_width(),
        }
    }

    /// The values that the KV cache of all layers keeps for one request of `context` tokens.
    pub fn cached_values(&self, context: f64) -> f64 {
        self.cached_values_per_token() * self.sum_over_layers(|kind| kind.attended(context))
    }

    /// A gate is a second up projection.
    pub fn up_projections(&self) -> f64 {
        if self.has_gated_ffn { 2.0 } else { 1.0 }
    }

    /// The width of the projections from the hidden state to the latents. A tensor group does not divide them.
    pub fn compressed_width(&self) -> f64 {
        let of_keys = self.latent.map_or(0.0, |latent| latent.width + latent.rotary_size);
        of_keys + self.query_latent.unwrap_or(0.0)
    }

    /// Those of one layer's query, key, value and output projections.
    pub fn attention_parameters(&self) -> f64 {
        let queries = self.query_latent.unwrap_or(self.hidden) * self.query_width();
        let keys_and_values = match self.latent {
            Some(latent) => latent.width * (self.key_and_value_width() - f64::from(self.heads) * latent.rotary_size),
            None => self.hidden * self.key_and_value_width(),
        };
        self.hidden * (self.compressed_width() + self.attention_output_width()) + queries + keys_and_values
    }

    /// Those of one expert's up and down projections.
    pub fn expert_parameters(&self) -> f64 {
        self.feed_forward_parameters(self.ffn)
    }

    fn feed_forward_parameters(&self, width: f64) -> f64 {
        self.hidden * width * (self.up_projections() + 1.0)
    }

    /// The inner width of what every token meets in a layer's feed-forward block.
    pub fn unrouted_ffn(&self, kind: LayerKind) -> f64 {
        if kind.is_dense {
            return self.dense_ffn;
        }
        let only_expert = if self.is_routed(kind) { 0.0 } else { self.ffn };
        only_expert + f64::from(self.shared_experts) * self.ffn
    }

    /// Those of a layer that every token meets: attention, the router, and the dense block or the shared experts.
    pub fn unrouted_parameters(&self, kind: LayerKind) -> f64 {
        let router = if self.is_routed(kind) { self.hidden * f64::from(self.experts) } else { 0.0 };
        self.attention_parameters() + router + self.feed_forward_parameters(self.unrouted_ffn(kind))
    }

    /// Those of so many of a layer's routed experts. It is 0 for a layer that has none.
    pub fn routed_parameters(&self, kind: LayerKind, experts: f64) -> f64 {
        if self.is_routed(kind) { experts * self.expert_parameters() } else { 0.0 }
    }

    /// Those of the input embedding. The output layer multiplies by as many.
    pub fn embedding_parameters(&self) -> f64 {
        self.vocab * self.hidden
    }

    pub fn parameters(&self) -> f64 {
        self.multiplied_parameters(self.experts.into()) + self.looked_up_parameters()
    }

    /// Those that one token meets, with the embedding.
    pub fn active_parameters(&self) -> f64 {
        self.multiplied_parameters(self.experts_per_token.into()) + self.looked_up_parameters()
    }

    fn looked_up_parameters(&self) -> f64 {
        if self.has_tied_embeddings { 0.0 } else { self.embedding_parameters() }
    }

    /// The parameters that are multiplied if so many of each layer's routed experts are used. The input embedding is
    /// only looked up.
    pub fn multiplied_parameters(&self, experts: f64) -> f64 {
        let of_layer = |kind| self.unrouted_parameters(kind) + self.routed_parameters(kind, experts);
        self.sum_over_layers(of_layer) + self.embedding_parameters()
    }

    /// One token's products with the weights, going forward.
    pub fn weight_flop_per_token(&self) -> Flop {
        Flop(FLOP_PER_PRODUCT * self.multiplied_parameters(self.experts_per_token.into()))
    }

    /// One layer's score and weighted value for one token and one that it attends to, over all heads.
    pub fn attention_flop_per_pair(&self) -> Flop {
        Flop(FLOP_PER_PRODUCT * (self.query_width() + self.attention_output_width()))
    }

    /// The same while generating. Latent attention then works on the cached latents, without expanding them.
    pub fn cached_attention_flop_per_pair(&self) -> Flop {
        let Some(latent) = self.latent else { return self.attention_flop_per_pair() };
        Flop(FLOP_PER_PRODUCT * f64::from(self.heads) * (2.0 * latent.width + latent.rotary_size))
    }

    /// Forward and backward, with causal attention and no recomputation.
    pub fn training_flop_per_token(&self) -> Flop {
        let pairs = self.sum_over_layers(|kind| kind.mean_attended(self.sequence.into()));
        TRAINING_PASSES * (self.weight_flop_per_token() + pairs * self.attention_flop_per_pair())
    }
}

fn find_preset(name: Option<&str>) -> Result<&'static Preset> {
    let name = name.unwrap_or(DEFAULT_PRESET);
    let key = name.trim().to_lowercase().replace([' ', '_'], "-");
    match PRESETS.get(&key) {
        Some(preset) => Ok(preset),
        None => Err(Error::unknown("model", name, PRESETS.keys().map(String::as_str)).under(&["model"])),
    }
}

/// A count that is left out is 1.
fn count(key: &str, value: Option<u32>) -> Result<u32> {
    let count = value.unwrap_or(1);
    within(count.into(), 1.0, MAX_COUNT, key)?;
    Ok(count)
}

/// A size that is left out, or is 0, belongs to a part that the model lacks.
fn size(key: &str, value: Option<u32>) -> Result<Option<f64>> {
    let size = within(value.unwrap_or(0).into(), 0.0, MAX_COUNT, key)?;
    Ok(if size > 0.0 { Some(size) } else { None })
}

fn check_layout_counts(given: &Training) -> Result<()> {
    count("global_batch", given.global_batch)?;
    count("micro_batch", given.micro_batch)?;
    count("tensor_parallel", given.tensor_parallel)?;
    count("context_parallel", given.context_parallel)?;
    count("pipeline_parallel", given.pipeline_parallel)?;
    count("data_parallel", given.data_parallel)?;
    count("expert_parallel", given.expert_parallel)?;
    count("expert_tensor_parallel", given.expert_tensor_parallel)?;
    count("virtual_stages", given.virtual_stages)?;
    Ok(())
}
