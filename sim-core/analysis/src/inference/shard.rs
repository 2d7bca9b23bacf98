//! What one GPU of a replica holds: its part of the weights and of each request's KV cache.
//!
//! Precisions follow the published quantised checkpoints. The embedding and the output layer stay in 16 bits. In a
//! 4-bit mixture of experts, so does everything but the routed experts. A server reserves a request's whole context.

use super::layout::Layout;
use super::settings::Settings;
use crate::transformer::LayerKind;
use sim_base::units::Volume;
use sim_scenario::schema::plan::Precision;

/// The rest of a GPU's memory is for activations and the runtime. It is the default of vLLM.
pub const USABLE_MEMORY_SHARE: f64 = 0.9;

pub(super) fn value_size(precision: Precision) -> Volume {
    match precision {
        Precision::Bits16 => Volume(2.0),
        Precision::Bits8 => Volume(1.0),
        // Each 16 values share a scale of one byte, as in NVFP4.
        Precision::Bits4 => Volume(0.5 + 1.0 / 16.0),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shard<'a> {
    pub settings: &'a Settings,
    pub layout: Layout,
}

impl Shard<'_> {
    pub fn tensor(self) -> f64 {
        self.layout.tensor.into()
    }

    /// That of the weights that every token meets.
    pub fn unrouted_precision(self) -> Precision {
        let is_mixture = self.settings.transformer.is_mixture();
        match self.settings.precision {
            Precision::Bits4 if is_mixture => Precision::Bits16,
            precision => precision,
        }
    }

    /// Its part of one layer's attention, router and dense block.
    pub fn unrouted_parameters(self, kind: LayerKind) -> f64 {
        let transformer = &self.settings.transformer;
        let router_width = if transformer.is_routed(kind) { f64::from(transformer.experts) } else { 0.0 };
        let undivided = transformer.hidden * (transformer.compressed_width() + router_width);
        let mut divided = transformer.unrouted_parameters(kind) - undivided;
        if transformer.latent.is_none() {
            let further_copies = f64::from(self.layout.kv_copies(transformer) - 1);
            divided += further_copies * transformer.hidden * transformer.key_and_value_width();
        }
        undivided + divided / self.tensor()
    }

    /// The routed experts of one layer that it has a slice of, on the GPU that has the most.
    pub fn experts(self) -> f64 {
        self.settings.transformer.experts.div_ceil(self.layout.expert).into()
    }

    /// Those of its slice of one expert.
    pub fn expert_parameters(self) -> f64 {
        self.settings.transformer.expert_parameters() / f64::from(self.layout.expert_slices())
    }

    /// Its part of the output layer. The embedding has as many.
    pub fn output_parameters(self) -> f64 {
        self.settings.transformer.embedding_parameters() / self.tensor()
    }

    /// In one layer.
    pub fn cache_per_token(self) -> Volume {
        let transformer = &self.settings.transformer;
        let share = f64::from(self.layout.kv_copies(transformer)) / self.tensor();
        share * transformer.cached_values_per_token() * value_size(self.settings.kv_precision)
    }

    /// Of the longest stage.
    pub fn share_of_layers(self) -> f64 {
        let transformer = &self.settings.transformer;
        f64::from(self.layout.layers_per_stage(transformer)) / f64::from(transformer.layers)
    }

    pub fn weights(self) -> Volume {
        let transformer = &self.settings.transformer;
        let mut of_all_layers = Volume::ZERO;
        for layers in transformer.layer_kinds() {
            let mut of_one = self.unrouted_parameters(layers.kind) * value_size(self.unrouted_precision());
            if transformer.is_routed(layers.kind) {
                of_one += self.experts() * self.expert_parameters() * value_size(self.settings.precision);
            }
            of_all_layers += f64::from(layers.count) * of_one;
        }
        // In a pipeline, the first stage has the embedding and the last the output layer.
        let has_both_ends = self.layout.pipeline == 1 && !transformer.has_tied_embeddings;
        let ends = if has_both_ends { 2.0 } else { 1.0 };
        self.share_of_layers() * of_all_layers + ends * self.output_parameters() * value_size(Precision::Bits16)
    }

    /// For one request of so many tokens.
    pub fn cache(self, tokens: f64) -> Volume {
        let kept_in_all_layers = self.settings.transformer.sum_over_layers(|kind| kind.attended(tokens));
        self.share_of_layers() * kept_in_all_layers * self.cache_per_token()
    }

    /// The weights, and the cache of its share of so many requests.
    pub fn memory(self, batch: u32) -> Volume {
        let requests = batch.div_ceil(self.layout.attention_groups());
        self.weights() + f64::from(requests) * self.cache(self.settings.request.context())
    }

    /// The requests that the whole replica has room for, if each GPU has this memory.
    pub fn max_batch(self, usable_memory: Volume) -> u32 {
        let room = (usable_memory - self.weights()).max(Volume::ZERO);
        let per_group = room / self.cache(self.settings.request.context());
        (per_group as u32).saturating_mul(self.layout.attention_groups())
    }
}
