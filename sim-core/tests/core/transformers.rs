//! The shapes of models, against their published sizes, and as they are read from a `config.json`.

use crate::{assert_close, assert_says, model};
use sim_analysis::transformer::Transformer;
use sim_engine::files;

fn named(name: &str) -> Transformer {
    Transformer::from_preset(Some(name)).unwrap()
}

/// The shape replaces that of a model which has every optional part.
fn read(config: &str) -> Transformer {
    let before = model("[training]\nmodel = 'deepseek-v3'\nsliding_window = 64\nshared_experts = 3\n");
    let after = files::with_settings(before, &files::model_shape(config.as_bytes()).unwrap()).unwrap();
    Transformer::new(&after.scenario().training).unwrap()
}

#[test]
fn mixtures_of_experts_have_their_published_sizes() {
    let published_billions = [
        ("deepseek-v3", 671.0),
        ("qwen3-30b-a3b", 30.5),
        ("qwen3-235b-a22b", 235.0),
        ("gpt-oss-20b", 20.91),
        ("gpt-oss-120b", 116.83),
    ];
    for (name, billions) in published_billions {
        let ratio = named(name).parameters() / 1e9 / billions;
        assert!((ratio - 1.0).abs() < 0.005, "{name}: {ratio}");
    }
    assert_eq!((named("qwen3-235b-a22b").active_parameters() / 1e9).round(), 22.0);
    // These two publishers leave the input embedding out.
    assert_eq!((named("deepseek-v3").multiplied_parameters(8.0) / 1e9).round(), 37.0);
    assert_eq!((named("gpt-oss-120b").multiplied_parameters(4.0) / 1e8).round(), 51.0);
}

#[test]
fn a_latent_and_a_window_shrink_the_kv_cache() {
    assert_close(named("llama-3-405b").cached_values(1.0), 126.0 * 2.0 * 8.0 * 128.0);
    assert_close(named("deepseek-v3").cached_values(1.0), 61.0 * (512.0 + 64.0));
    assert_close(named("gpt-oss-20b").cached_values(1000.0), 12.0 * (1000.0 + 128.0) * 2.0 * 8.0 * 64.0);
}

#[test]
fn a_config_with_latent_attention_and_dense_layers_gives_the_named_model() {
    let config = r#"{"num_hidden_layers": 61, "hidden_size": 7168, "vocab_size": 129280, "num_attention_heads": 128,
        "kv_lora_rank": 512, "q_lora_rank": 1536, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "v_head_dim": 128,
        "intermediate_size": 18432, "moe_intermediate_size": 2048, "n_routed_experts": 256, "n_shared_experts": 1,
        "num_experts_per_tok": 8, "first_k_dense_replace": 3}"#;
    assert_close(read(config).parameters(), named("deepseek-v3").parameters());
    assert_close(read(config).cached_values(1000.0), named("deepseek-v3").cached_values(1000.0));
}

#[test]
fn a_config_leaves_nothing_of_the_model_before() {
    let config = r#"{"text_config": {"num_hidden_layers": 4, "hidden_size": 100, "vocab_size": 1000, "head_dim": 20,
        "num_attention_heads": 10, "num_key_value_heads": 2, "intermediate_size": 300, "tie_word_embeddings": true,
        "sliding_window": 8,
        "layer_types": ["sliding_attention", "full_attention", "sliding_attention", "full_attention"]}}"#;
    let attention = 100.0 * (200.0 + 40.0 + 40.0 + 200.0);
    assert_close(read(config).parameters(), 4.0 * (attention + 3.0 * 100.0 * 300.0) + 100.0 * 1000.0);
    assert_close(read(config).cached_values(50.0), 2.0 * (50.0 + 8.0) * 80.0);
}

#[test]
fn a_bad_config_is_refused_with_its_cause() {
    let refusal = |config: &str| files::model_shape(config.as_bytes()).unwrap_err().to_string();
    assert_says(&refusal("{"), "not JSON");
    assert_says(&refusal(r#"{"hybrid_override_pattern": "M-M*-"}"#), "which are not modelled");
    assert_says(&refusal("[]"), "one JSON object");
    assert_says(&refusal(r#"{"num_hidden_layers": 2}"#), "`hidden_size`");
    assert_says(&refusal(r#"{"num_hidden_layers": -2}"#), "must be a whole number");
}
