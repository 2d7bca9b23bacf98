//! The `config.json` of a Hugging Face model, as the keys of `[training]` that give its shape.
//!
//! It knows the names of Llama, Mistral, Mixtral, Qwen, DeepSeek, Gemma, gpt-oss and GPT-2. Of a model that also reads
//! pictures, it takes the language model. Dense layers are counted, and taken to come first.

use serde_json::{Map, Value};
use sim_base::error::{Error, Result};

const LAYERS: &[&str] = &["num_hidden_layers", "n_layer", "n_layers"];
const HIDDEN: &[&str] = &["hidden_size", "n_embd", "d_model"];
const HEADS: &[&str] = &["num_attention_heads", "n_head", "n_heads"];
const FFN: &[&str] = &["intermediate_size", "n_inner", "ffn_dim"];
const EXPERTS: &[&str] = &["num_local_experts", "num_experts", "n_routed_experts"];
const EXPERTS_PER_TOKEN: &[&str] = &["num_experts_per_tok", "experts_per_token"];

/// Only models that mix attention with other kinds of layer have these.
const KEYS_OF_HYBRIDS: [&str; 6] = [
    "hybrid_override_pattern",
    "attn_layer_period",
    "mamba_d_state",
    "ssm_cfg",
    "linear_attn_config",
    "linear_num_value_heads",
];

/// The values of `model_type` whose feed-forward block has no gate.
const UNGATED_TYPES: [&str; 10] =
    ["gpt2", "gptj", "gpt_neox", "gpt_bigcode", "opt", "bloom", "falcon", "mpt", "phi", "starcoder2"];
/// Without a gate, the block is by custom so many times as wide as the hidden state.
const USUAL_FFN_RATIO: u64 = 4;
/// The start of the `model_type`s whose output layer is the embedding, unless the file says otherwise.
const TIED_TYPES: [&str; 5] = ["gpt2", "gemma", "opt", "bloom", "mpt"];

/// A dotted key of the scenario, and its value. An empty value clears the key.
pub type Setting = (String, String);

pub fn recognises(text: &str) -> bool {
    let has_key = |key: &&str| text.contains(&format!("\"{key}\""));
    text.trim_start().starts_with('{') && LAYERS.iter().any(has_key)
}

/// Every key of the shape is set or cleared, so that nothing of an earlier model stays.
pub fn read(text: &str) -> Result<Vec<Setting>> {
    let tree: Value = serde_json::from_str(text).map_err(|error| Error::new(format!("this is not JSON: {error}")))?;
    let language_model = tree.get("text_config").unwrap_or(&tree);
    let Some(keys) = language_model.as_object() else {
        return Err(Error::new("a model's config.json is one JSON object, and this is not"));
    };
    if let Some(key) = KEYS_OF_HYBRIDS.iter().find(|&&key| keys.get(key).is_some_and(|value| !value.is_null())) {
        return Err(Error::new(format!(
            "`{key}` tells of state-space or linear attention layers, which are not modelled"
        )));
    }
    let config = Config(keys);
    let mut shape = Shape::default();
    shape.set("model", None::<u64>);
    shape.set("layers", Some(config.required(LAYERS)?));
    shape.set("hidden", Some(config.required(HIDDEN)?));
    shape.set("vocab", Some(config.required(&["vocab_size"])?));
    let is_usually_tied = TIED_TYPES.iter().any(|start| config.model_type().starts_with(start));
    shape.set("tied_embeddings", Some(config.flag("tie_word_embeddings").unwrap_or(is_usually_tied)));
    read_attention(&config, &mut shape)?;
    read_window(&config, &mut shape)?;
    read_feed_forward(&config, &mut shape)?;
    Ok(shape.0)
}

fn read_attention(config: &Config, shape: &mut Shape) -> Result<()> {
    let heads = config.required(HEADS)?;
    shape.set("heads", Some(heads));
    shape.set("query_latent", config.count(&["q_lora_rank"])?);
    shape.set("value_head_size", config.count(&["v_head_dim"])?);
    let kv_latent = config.count(&["kv_lora_rank"])?;
    shape.set("kv_latent", kv_latent);
    if kv_latent.is_some() {
        shape.set("kv_heads", None::<u64>);
        shape.set("head_size", Some(config.required(&["qk_nope_head_dim"])?));
        shape.set("rotary_size", config.count(&["qk_rope_head_dim"])?);
        return Ok(());
    }
    let usual_kv_heads = if config.flag("multi_query") == Some(true) { 1 } else { heads };
    shape.set("kv_heads", Some(config.count(&["num_key_value_heads"])?.unwrap_or(usual_kv_heads)));
    shape.set("head_size", config.count(&["head_dim"])?);
    shape.set("rotary_size", None::<u64>);
    Ok(())
}

fn read_window(config: &Config, shape: &mut Shape) -> Result<()> {
    let mut window = config.count(&["sliding_window"])?;
    if config.flag("use_sliding_window") == Some(false) {
        window = None;
    }
    let mut full_attention_every = config.count(&["sliding_window_pattern"])?;
    if config.model_type() == "gemma2" {
        full_attention_every = Some(2);
    }
    if let Some(Value::Array(kinds)) = config.0.get("layer_types") {
        let mut full_layers = 0;
        for kind in kinds {
            match kind.as_str() {
                Some("full_attention") => full_layers += 1,
                Some("sliding_attention") => {}
                _ => return Err(Error::new(format!("`layer_types` has {kind}, a kind of layer that is not modelled"))),
            }
        }
        full_attention_every = (kinds.len() as u64).checked_div(full_layers);
    }
    if full_attention_every == Some(1) {
        window = None;
    }
    shape.set("sliding_window", window);
    shape.set("full_attention_every", window.and(full_attention_every));
    Ok(())
}

fn read_feed_forward(config: &Config, shape: &mut Shape) -> Result<()> {
    let is_gated = !UNGATED_TYPES.contains(&config.model_type());
    shape.set("gated_ffn", Some(is_gated));
    let ffn = match config.count(FFN)? {
        None if !is_gated => USUAL_FFN_RATIO.saturating_mul(config.required(HIDDEN)?),
        _ => config.required(FFN)?,
    };
    let Some(experts) = config.count(EXPERTS)? else {
        shape.set("ffn", Some(ffn));
        for key in ["experts", "experts_per_token", "shared_experts", "dense_layers", "dense_ffn"] {
            shape.set(key, None::<u64>);
        }
        return Ok(());
    };

    let expert_ffn = config.count(&["moe_intermediate_size"])?.unwrap_or(ffn);
    shape.set("ffn", Some(expert_ffn));
    shape.set("experts", Some(experts));
    shape.set("experts_per_token", Some(config.required(EXPERTS_PER_TOKEN)?));
    // One wide shared expert does the work of several of the usual width.
    let shared_width = config.count(&["shared_expert_intermediate_size"])?;
    let shared_experts = config.count(&["n_shared_experts", "num_shared_experts"])?;
    shape.set("shared_experts", shared_experts.or(shared_width.map(|width| width.div_ceil(expert_ffn))));

    let dense_layers = dense_layers(config)?;
    let has_dense_layers = dense_layers > 0;
    shape.set("dense_layers", has_dense_layers.then_some(dense_layers));
    let dense_ffn = config.count(&["intermediate_size_mlp"])?.unwrap_or(ffn);
    shape.set("dense_ffn", has_dense_layers.then_some(dense_ffn));
    Ok(())
}

fn dense_layers(config: &Config) -> Result<u64> {
    let layers = config.required(LAYERS)?;
    let leading = config.count(&["first_k_dense_replace"])?.unwrap_or(0);
    let listed = config.0.get("mlp_only_layers").and_then(Value::as_array).map_or(0, Vec::len) as u64;
    let sparse_every = config.count(&["decoder_sparse_step", "interleave_moe_layer_step"])?.unwrap_or(1);
    let sparse_layers = layers.saturating_sub(leading).saturating_sub(listed) / sparse_every;
    Ok(layers - sparse_layers)
}

struct Config<'a>(&'a Map<String, Value>);

impl Config<'_> {
    fn model_type(&self) -> &str {
        self.0.get("model_type").and_then(Value::as_str).unwrap_or_default()
    }

    fn flag(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    /// The value under the first of `names` that has one. Null and zero both mean that the model has no such thing.
    fn count(&self, names: &[&str]) -> Result<Option<u64>> {
        for &name in names {
            let value = self.0.get(name).unwrap_or(&Value::Null);
            match value.as_u64() {
                Some(0) => {}
                Some(count) => return Ok(Some(count)),
                None if value.is_null() => {}
                None => return Err(Error::new(format!("`{name}` must be a whole number, written with digits alone"))),
            }
        }
        Ok(None)
    }

    fn required(&self, names: &[&str]) -> Result<u64> {
        let missing = || Error::new(format!("a model's config.json gives `{}`, and this does not", names[0]));
        self.count(names)?.ok_or_else(missing)
    }
}

#[derive(Default)]
struct Shape(Vec<Setting>);

impl Shape {
    fn set(&mut self, key: &str, value: Option<impl ToString>) {
        let typed = value.map(|value| value.to_string()).unwrap_or_default();
        self.0.push((format!("training.{key}"), typed));
    }
}
