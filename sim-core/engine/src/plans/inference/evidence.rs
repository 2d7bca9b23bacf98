//! What bears the answer out: where a token's time goes, and what other batches and numbers of GPUs give.

use super::sentences;
use sim_analysis::inference::{Deployment, Serving};
use sim_base::units::Seconds;
use sim_base::words::{percent, rounded};
use sim_view::plans::{Table, TimePart};
use sim_view::scene::chart::axis::Unit;
use sim_view::scene::chart::{Chart, Series};

/// The parts of the time between tokens.
pub fn split(serving: &Serving) -> Vec<TimePart> {
    if !serving.deployment.fits() {
        return Vec::new();
    }
    let performance = &serving.deployment.performance;
    let mut parts = Vec::new();
    for (label, time) in [
        ("Weights", performance.step.weights),
        ("Attention", performance.step.attention),
        ("Fixed costs", performance.step.fixed),
        ("Communication", performance.step.communication),
        ("Others' prompts", performance.interruption),
    ] {
        if time > Seconds::ZERO {
            parts.push(TimePart { label: label.to_owned(), time });
        }
    }
    parts
}

pub fn charts(serving: &Serving) -> Vec<Chart> {
    if serving.by_batch.len() < 2 {
        return Vec::new();
    }
    let series = |name: &str, colour: usize, figure: fn(&Deployment) -> f64| {
        let points = serving.by_batch.iter().map(|each| (f64::from(each.performance.batch), figure(each)));
        Series::new(name, colour, points)
    };
    let chart = |title: &str, unit: Unit, series: Vec<Series>| {
        let own_batch = f64::from(serving.deployment.performance.running);
        Chart { marks: vec![(own_batch, "now".to_owned())], ..Chart::new(title, [Unit::Batch, unit], series) }
    };
    let throughput = series("tokens per second", 0, |each| each.performance.tokens_per_second);
    let cost = series("dollars per million tokens", 0, |each| each.cost_per_million_tokens().0);
    let first_token = series("first token", 2, |each| each.performance.first_token().0);
    let inter_token = series("between tokens", 0, |each| each.performance.inter_token().0);
    vec![
        chart("Tokens/s against batch", Unit::Number, vec![throughput]),
        chart("$ per million tokens against batch", Unit::Number, vec![cost]),
        chart("Latency against batch", Unit::Seconds, vec![first_token, inter_token]),
    ]
}

pub fn tables(serving: &Serving) -> Vec<Table> {
    if serving.by_size.is_empty() {
        return Vec::new();
    }
    let mut table = Table::new(&[
        "On",
        "Parallelism",
        "First token",
        "Between tokens",
        "Communicating",
        "Tokens/s",
        "Per hour",
        "Per million tokens",
    ]);
    for deployment in &serving.by_size {
        let performance = &deployment.performance;
        table.rows.push(vec![
            sentences::allocation(deployment.allocation),
            sentences::parallelism(deployment.layout),
            performance.first_token().to_string(),
            performance.inter_token().to_string(),
            percent(performance.step.communication / performance.step.total()),
            rounded(performance.tokens_per_second, 3),
            deployment.cost_per_hour.to_string(),
            deployment.cost_per_million_tokens().to_string(),
        ]);
    }
    vec![table]
}
