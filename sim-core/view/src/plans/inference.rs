//! What `infer` reports. Field names are the JSON keys, and name their unit.

use super::Plan;
use serde::Serialize;
use sim_base::certainty::Certainty;

/// The serving of a model, as numbers and in words.
#[derive(Debug, Clone)]
pub struct Inference {
    pub report: InferenceReport,
    pub plan: Plan,
}

/// What `fabricscope infer --json` prints. Its figures are those of one replica.
#[derive(Debug, Clone, Serialize)]
pub struct InferenceReport {
    /// Whether the GPUs hold the weights and at least one request. If not, the times are those with enough memory.
    pub fits: bool,
    /// From a request's arrival to its first token, with any wait for room in the KV cache.
    pub first_token_ms: f64,
    /// The mean time between two tokens of a request, with the reading of others' prompts.
    pub inter_token_ms: f64,
    /// Low and high. It is meant to hold four in five real measurements.
    pub inter_token_range_ms: [f64; 2],
    /// Generated tokens, over the whole batch.
    pub tokens_per_s: f64,
    /// The requests that it finishes.
    pub requests_per_s: f64,
    /// The price of generated tokens, with the replica's share of any prefill pool.
    pub dollars_per_million_tokens: f64,
    /// Always an estimate.
    pub certainty: Certainty,
    /// The transformer's name.
    pub model: String,
    /// The GPUs of one replica.
    pub gpus: u32,
    /// How they divide the model.
    pub layout: ServingLayout,
    /// The fewest that hold the whole batch. None if no replica is large enough.
    pub fewest_gpus: Option<u32>,
    /// The requests in flight.
    pub batch: u32,
    /// The requests that the KV cache has room for. Any others wait.
    pub max_batch: u32,
    /// What the fullest GPU needs.
    pub memory_bytes: f64,
    /// What a GPU has for that.
    pub usable_memory_bytes: f64,
    /// With separate prefill: the replicas that read the prompts of this one.
    pub prefill_replicas: Option<f64>,
    /// With separate prefill: the time that one prompt's KV cache takes. None if the cluster holds only one replica.
    pub kv_transfer_ms: Option<f64>,
    /// The same replica at other batch sizes.
    pub by_batch: Vec<BatchPoint>,
    /// What takes `requests_per_second` within the targets. None without that key, or if no replica meets them.
    pub fleet: Option<ServingFleet>,
    /// What the answer assumes and leaves out.
    pub notes: Vec<String>,
    /// The revision of the models that gave these figures.
    pub model_revision: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// How one replica divides the model.
#[derive(Debug, Clone, Serialize)]
pub struct ServingLayout {
    /// The GPUs that divide the attention heads and the dense blocks.
    pub tensor_parallel: u32,
    /// The stages that divide the layers.
    pub pipeline_parallel: u32,
    /// The GPUs among which each layer's experts are dealt out.
    pub expert_parallel: u32,
    /// The tensor groups of a stage, each with its own requests.
    pub attention_groups: u32,
    /// The GPUs of a tensor group that keep the same keys and values.
    pub kv_copies: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// A replica at one batch size.
#[derive(Debug, Clone, Serialize)]
pub struct BatchPoint {
    /// The requests in flight.
    pub batch: u32,
    /// From a request's arrival to its first token.
    pub first_token_ms: f64,
    /// Between two tokens of a request.
    pub inter_token_ms: f64,
    /// Generated tokens, over the whole batch.
    pub tokens_per_s: f64,
    /// Their price.
    pub dollars_per_million_tokens: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// The replicas that meet a rate of requests.
#[derive(Debug, Clone, Serialize)]
pub struct ServingFleet {
    /// Those that generate.
    pub replicas: u64,
    /// Those that only read prompts, besides.
    pub prefill_replicas: u64,
    /// The largest batch at which a replica meets the targets.
    pub batch: u32,
    /// Of all replicas.
    pub gpus: u64,
    /// Their price.
    pub dollars_per_hour: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}
