//! The answer in a sentence, and the notes on what it assumes.

use sim_analysis::inference::{Allocation, Deployment, Layout, MAX_GPUS, PrefillPool, Serving, Sizing, range};
use sim_base::units::Seconds;
use sim_base::words::{counted, grouped, rounded};
use sim_view::collectives::range_in_words;

const BURSTS_NOTE: &str = "Where many requests arrive at once, first tokens come several times later than this.";
const LEFT_OUT_NOTE: &str = "Speculative decoding and the reuse of cached prefixes are left out.";

pub fn summary(serving: &Serving) -> String {
    let mut sentences = vec![format!(
        "Serving {} takes {} of weights and {} of KV cache.",
        serving.settings.transformer.title(),
        serving.weights,
        serving.kv_cache
    )];
    if serving.deployment.fits() {
        sentences.push(speed(&serving.deployment));
        sentences.extend(queue(serving));
        sentences.extend(sizing(serving));
    } else {
        sentences.push(shortfall(serving));
    }
    sentences.join(" ")
}

fn speed(deployment: &Deployment) -> String {
    let performance = &deployment.performance;
    format!(
        "It fits on {}, where a request waits an estimated {} for its first token and {} for each further one.",
        allocation(deployment.allocation),
        performance.first_token(),
        performance.inter_token(),
    )
}

fn queue(serving: &Serving) -> Option<String> {
    let performance = &serving.deployment.performance;
    if performance.running == performance.batch {
        return None;
    }
    Some(format!(
        "The cache has room for only {} of the {} requests, so the others queue. {}",
        grouped(performance.running),
        grouped(performance.batch),
        remedy(serving)
    ))
}

fn shortfall(serving: &Serving) -> String {
    format!(
        "It does not fit on {}: with one request a GPU needs {}, and it has {}. {}",
        allocation(serving.deployment.allocation),
        serving.deployment.memory_per_gpu,
        serving.usable_memory_per_gpu,
        remedy(serving)
    )
}

fn remedy(serving: &Serving) -> String {
    let with_more_gpus = match serving.fewest {
        Some(fewest) => format!("The whole batch would fit on {}", allocation(fewest)),
        None => format!("No replica of up to {} GPUs holds the whole batch", grouped(MAX_GPUS)),
    };
    format!("{with_more_gpus}; fewer bits or shorter requests need less.")
}

fn sizing(serving: &Serving) -> Option<String> {
    let rate = rounded(serving.settings.target?.requests_per_second, 3);
    let fleet = match serving.sizing? {
        Sizing::Met(fleet) => fleet,
        Sizing::Missed(alone) => {
            return Some(format!(
                "No number of such replicas meets the target: even alone, a request waits {} and then {} a token.",
                alone.first_token(),
                alone.inter_token()
            ));
        }
    };
    let mut sentence = format!(
        "A rate of {rate} requests a second takes {} with a batch of {}",
        counted(fleet.replicas as usize, "replica"),
        grouped(fleet.each.batch)
    );
    if fleet.prefill_replicas > 0 {
        sentence += &format!(", and {} more to read prompts", grouped(fleet.prefill_replicas));
    }
    if fleet.gpus > serving.cluster_gpus as u64 {
        sentence += &format!(": {} GPUs, and this cluster has {}", grouped(fleet.gpus), grouped(serving.cluster_gpus));
    }
    Some(sentence + ".")
}

pub fn notes(serving: &Serving) -> Vec<String> {
    let Deployment { layout, performance, .. } = serving.deployment;
    let request = serving.settings.request;
    let mut notes = vec![format!(
        "Each request has a prompt of {} and an output of {}, with {} always in flight. The weights are {}.",
        counted(request.prompt_tokens as usize, "token"),
        grouped(request.output_tokens),
        grouped(performance.batch),
        serving.settings.precision
    )];
    if layout.gpus() > 1 {
        notes.push(format!("The replica's parallelism is {}.", parallelism(layout)));
    }
    let kv_copies = layout.kv_copies(&serving.settings.transformer);
    if kv_copies > 1 {
        notes.push(format!(
            "The KV cache cannot be divided that far, so a tensor group keeps {kv_copies} copies of it."
        ));
    }
    notes.extend(performance.prefill_pool.map(prefill_pool));
    if serving.deployment.fits() {
        notes.push(format!(
            "Software versions alone move real runs by tens of percent: four in five are expected to take {} between \
            tokens.",
            likely_range(performance.inter_token())
        ));
        notes.push(BURSTS_NOTE.to_owned());
    }
    notes.push(LEFT_OUT_NOTE.to_owned());
    notes
}

fn prefill_pool(pool: PrefillPool) -> String {
    let readers =
        format!("Its prompts keep {} more such replicas busy, which the price includes.", rounded(pool.replicas, 2));
    match pool.transfer {
        Some(transfer) => format!("{readers} The KV cache of each takes {transfer} to come from there."),
        None => format!("{readers} This cluster has no room for one, so the KV cache is taken to arrive at once."),
    }
}

/// Of a time between tokens.
pub fn likely_range(inter_token: Seconds) -> String {
    let likely = range::around(inter_token);
    range_in_words([likely.low.micros(), likely.high.micros()])
}

pub fn allocation(allocation: Allocation) -> String {
    match allocation {
        Allocation::Shared { parts } => format!("1/{parts} of a shared GPU"),
        Allocation::Whole { gpus, nodes } => {
            format!("{} in {}", counted(gpus as usize, "GPU"), counted(nodes as usize, "node"))
        }
    }
}

/// Such as `tensor 8, pipeline 2`.
pub fn parallelism(layout: Layout) -> String {
    let mut degrees = Vec::new();
    for (name, degree) in [("tensor", layout.tensor), ("pipeline", layout.pipeline), ("expert", layout.expert)] {
        if degree > 1 {
            degrees.push(format!("{name} {degree}"));
        }
    }
    if degrees.is_empty() { "none".to_owned() } else { degrees.join(", ") }
}
