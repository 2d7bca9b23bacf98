//! The numbers of `fabricscope infer --json`.

use sim_analysis::inference::{Allocation, Deployment, Serving, Sizing, range};
use sim_base::MODEL_REVISION;
use sim_base::certainty::Certainty;
use sim_base::units::Seconds;
use sim_view::plans::{BatchPoint, InferenceReport, ServingFleet, ServingLayout};

pub fn report(serving: &Serving, notes: Vec<String>) -> InferenceReport {
    let deployment = &serving.deployment;
    let Deployment { layout, performance, .. } = *deployment;
    let transformer = &serving.settings.transformer;
    let inter_token_range = range::around(performance.inter_token());
    InferenceReport {
        fits: deployment.fits(),
        first_token_ms: performance.first_token().millis(),
        inter_token_ms: performance.inter_token().millis(),
        inter_token_range_ms: [inter_token_range.low.millis(), inter_token_range.high.millis()],
        tokens_per_s: performance.tokens_per_second,
        requests_per_s: performance.requests_per_second,
        dollars_per_million_tokens: deployment.cost_per_million_tokens().0,
        certainty: Certainty::Estimate,
        model: transformer.title().to_owned(),
        gpus: layout.gpus(),
        layout: ServingLayout {
            tensor_parallel: layout.tensor,
            pipeline_parallel: layout.pipeline,
            expert_parallel: layout.expert,
            attention_groups: layout.attention_groups(),
            kv_copies: layout.kv_copies(transformer),
            _non_exhaustive: (),
        },
        fewest_gpus: serving.fewest.map(Allocation::gpus),
        batch: performance.batch,
        max_batch: deployment.max_batch,
        memory_bytes: deployment.memory_per_gpu.0,
        usable_memory_bytes: serving.usable_memory_per_gpu.0,
        prefill_replicas: performance.prefill_pool.map(|pool| pool.replicas),
        kv_transfer_ms: performance.prefill_pool.and_then(|pool| pool.transfer).map(Seconds::millis),
        by_batch: serving.by_batch.iter().map(batch_point).collect(),
        fleet: fleet(serving),
        notes,
        model_revision: MODEL_REVISION,
        _non_exhaustive: (),
    }
}

fn batch_point(deployment: &Deployment) -> BatchPoint {
    let performance = &deployment.performance;
    BatchPoint {
        batch: performance.batch,
        first_token_ms: performance.first_token().millis(),
        inter_token_ms: performance.inter_token().millis(),
        tokens_per_s: performance.tokens_per_second,
        dollars_per_million_tokens: deployment.cost_per_million_tokens().0,
        _non_exhaustive: (),
    }
}

fn fleet(serving: &Serving) -> Option<ServingFleet> {
    let Some(Sizing::Met(fleet)) = serving.sizing else { return None };
    Some(ServingFleet {
        replicas: fleet.replicas,
        prefill_replicas: fleet.prefill_replicas,
        batch: fleet.each.batch,
        gpus: fleet.gpus,
        dollars_per_hour: fleet.cost_per_hour.0,
        _non_exhaustive: (),
    })
}
