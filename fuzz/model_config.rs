//! The `config.json` of a Hugging Face model.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(sim_engine::files::model_shape(bytes)));
