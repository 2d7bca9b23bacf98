//! The figures of serving, each with what it means and how it was found.

use super::sentences::likely_range;
use crate::plans::wording::estimate;
use sim_analysis::inference::{Allocation, Deployment, Fleet, Performance, Serving, Sizing, USABLE_MEMORY_SHARE};
use sim_base::words::{grouped, percent, rounded};
use sim_view::figure::Figure;

pub fn figures(serving: &Serving) -> Vec<Figure> {
    let Serving { weights, kv_cache, deployment, .. } = serving;
    let mut figures = Vec::new();
    if deployment.fits() {
        figures.push(first_token(&deployment.performance));
        figures.push(inter_token(&deployment.performance));
        figures.push(throughput(&deployment.performance));
        figures.push(cost(deployment));
    }
    if let Some(Sizing::Met(fleet)) = &serving.sizing {
        figures.push(replicas(fleet));
    }
    figures.push(estimate("weights", "Weights", weights.0, weights).explained(
        "The memory that the parameters take.",
        "Their count times the precision. The embedding and the output layer stay in 16 bits, and in a 4-bit mixture \
        of experts so does all but the routed experts.",
    ));
    figures.push(estimate("kv-cache", "KV cache", kv_cache.0, kv_cache).explained(
        "One copy of the keys and values of every request in the batch.",
        "What each layer keeps for a token, times the tokens that it attends to, the batch and the precision.",
    ));
    if let Some(gpus) = serving.fewest.map(Allocation::gpus) {
        let how = format!(
            "In a count that a server accepts, with {} usable on each, {} of its memory.",
            serving.usable_memory_per_gpu,
            percent(USABLE_MEMORY_SHARE)
        );
        let figure = estimate("fewest-gpus", "Fewest GPUs", gpus.into(), grouped(gpus));
        figures.push(figure.explained("The fewest that hold both.", how));
    }
    figures
}

fn first_token(performance: &Performance) -> Figure {
    let time = performance.first_token();
    let how = format!(
        "{} in the queue, and {} until its prompt has been read and its KV cache is in place. Requests are taken to \
        arrive one by one.",
        performance.queueing, performance.prefill
    );
    estimate("first-token", "Time to first token", time.0, time)
        .explained("From a request's arrival to the first token of its answer.", how)
}

fn inter_token(performance: &Performance) -> Figure {
    let time = performance.inter_token();
    let likely = likely_range(time);
    let how = format!(
        "A step of {} reads the weights and the KV cache once, with its collectives on the real routes. The prompts \
        of other requests add {}. Four in five real runs are expected to take {likely}.",
        performance.step.total(),
        performance.interruption
    );
    let figure = estimate("inter-token", "Time between tokens", time.0, time)
        .explained("The mean time between two tokens of one request.", how);
    Figure { range: Some(likely), ..figure }
}

fn throughput(performance: &Performance) -> Figure {
    let rate = performance.tokens_per_second;
    let how = format!("It finishes {} requests a second.", rounded(performance.requests_per_second, 3));
    estimate("serving-tokens", "Tokens per second", rate, rounded(rate, 3))
        .explained("What one replica generates, over its whole batch.", how)
}

fn cost(deployment: &Deployment) -> Figure {
    let cost = deployment.cost_per_million_tokens();
    let how = format!("At an assumed {} an hour.", deployment.cost_per_hour);
    estimate("serving-cost", "Cost per million tokens", cost.0, cost)
        .explained("The price of generated tokens with the batch always full.", how)
}

fn replicas(fleet: &Fleet) -> Figure {
    let how = format!(
        "With a batch of {}, each takes {} requests a second, at {} to the first token and {} between tokens. \
        All together cost an assumed {} an hour. None is spare for bursts.",
        grouped(fleet.each.batch),
        rounded(fleet.each.requests_per_second, 3),
        fleet.each.first_token(),
        fleet.each.inter_token(),
        fleet.cost_per_hour
    );
    estimate("replicas", "Replicas", fleet.replicas as f64, grouped(fleet.replicas))
        .explained("The copies of the model that take the rate of requests within the targets.", how)
}
