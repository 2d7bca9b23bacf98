//! Fits the kernels' constants to the published step times, and again with each source left out.
//!
//! Playing every step for each trial would take hours. So the logarithm of each time is taken to be linear in the
//! logarithms of the constants, that is fitted, and the steps are played again at the result, a few times over.
//!
//! Run it in `sim-core/`, for about ten minutes. It rewrites `data/measured/training-errors.toml`, and prints the constants for
//! `data/kernels.toml`. With `--table` it prints the table of `docs/accuracy.md` instead.

mod fitting;

use sim_analysis::training::published::{self, PublishedRun};
use sim_analysis::training::{Extent, KERNELS, Kernels};
use sim_base::error::Result;
use sim_engine::plans::accuracy;

const ERRORS_PATH: &str = "data/measured/training-errors.toml";
const ERRORS_HEADER: &str =
    "# Each run's error, also with its source left out of the fit, written by the `fit_training` example.\n";

/// Up to this error a run counts by its square. Beyond it, it counts ever less, so that no odd run moves the fit.
const TOLERATED_ERROR: f64 = 0.07;
/// How firmly each constant is held to its start.
const PULL_TO_START: f64 = 5.0;
const ROUNDS: usize = 3;
/// A constant's logarithm is moved by so much to find its effect.
const NUDGE: f64 = 0.05;

/// A key of `data/kernels.toml` that is fitted, with its minimum, start and maximum.
struct Constant {
    key: &'static str,
    field: fn(&mut Kernels) -> &mut f64,
    range: [f64; 3],
}

macro_rules! constant {
    ($field:ident, $range:expr) => {
        Constant { key: stringify!($field), field: |kernels| &mut kernels.$field, range: $range }
    };
}

const CONSTANTS: [Constant; 15] = [
    constant!(a100_efficiency, [0.5, 0.78, 0.95]),
    constant!(hopper_efficiency, [0.5, 0.72, 0.95]),
    constant!(blackwell_efficiency, [0.5, 0.7, 0.95]),
    constant!(instinct_efficiency, [0.35, 0.55, 0.9]),
    constant!(fp8_efficiency, [0.6, 0.85, 1.0]),
    constant!(grouped_efficiency, [0.5, 0.85, 1.0]),
    constant!(attention_efficiency, [0.4, 0.7, 1.0]),
    constant!(memory_efficiency, [0.6, 0.8, 0.95]),
    constant!(kernel_us, [2.0, 8.0, 30.0]),
    constant!(tensor_overlap_share, [0.3, 0.7, 0.95]),
    constant!(communication_sm_share, [0.05, 0.15, 0.25]),
    constant!(host_layer_us, [150.0, 750.0, 2000.0]),
    constant!(host_routing_us, [500.0, 2000.0, 6000.0]),
    constant!(host_expert_us, [10.0, 60.0, 200.0]),
    constant!(routing_stall_us, [50.0, 400.0, 3000.0]),
];

/// The logarithm of one run's predicted time over its published one, near some values of the constants.
struct Tangent {
    log_ratio: f64,
    /// By constant.
    slopes: Vec<f64>,
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    if std::env::args().any(|argument| argument == "--table") {
        println!("{}", accuracy::markdown()?);
        return Ok(());
    }
    let runs: Vec<PublishedRun> = published::records().iter().map(PublishedRun::new).collect::<Result<_>>()?;
    let fitted = fit(&runs.iter().collect::<Vec<_>>())?;
    for (constant, value) in CONSTANTS.iter().zip(&fitted) {
        println!("{} = {value}", constant.key);
    }

    let mut text = ERRORS_HEADER.to_owned();
    for of_source in runs.chunk_by(|a, b| a.record.source == b.record.source) {
        let source = &of_source[0].record.source;
        let others: Vec<&PublishedRun> = runs.iter().filter(|run| run.record.source != *source).collect();
        let without_source = fit(&others)?;
        for run in of_source {
            let error_with = |values: &[f64]| run.ratio(&kernels_with(values), Extent::Ample).map(|ratio| ratio - 1.0);
            text += &format!(
                "\"{}\" = {{ fitted = {:.4}, left_out = {:.4} }}\n",
                run.record.name,
                error_with(&fitted)?,
                error_with(&without_source)?,
            );
        }
    }
    std::fs::write(ERRORS_PATH, text)?;
    Ok(())
}

/// The values of `CONSTANTS` that match these runs best, to three decimals.
fn fit(runs: &[&PublishedRun]) -> Result<Vec<f64>> {
    let ranges = CONSTANTS.map(|constant| constant.range);
    let mut values: Vec<f64> = ranges.iter().map(|&[_, start, _]| start).collect();
    for _ in 0..ROUNDS {
        let tangents: Vec<Tangent> = runs.iter().map(|run| Tangent::new(run, &values)).collect::<Result<_>>()?;
        values = fitting::descend(&ranges, PULL_TO_START, |trial| {
            let moves: Vec<f64> = trial.iter().zip(&values).map(|(trial, value)| (trial / value).ln()).collect();
            tangents.iter().map(|tangent| tangent.misfit(&moves)).sum()
        });
    }
    Ok(values.into_iter().map(|value| (1000.0 * value).round() / 1000.0).collect())
}

impl Tangent {
    fn new(run: &PublishedRun, values: &[f64]) -> Result<Self> {
        let log_ratio_with = |values: &[f64]| run.ratio(&kernels_with(values), Extent::Brief).map(f64::ln);
        let log_ratio = log_ratio_with(values)?;
        let mut slopes = Vec::new();
        for index in 0..values.len() {
            let mut nudged = values.to_vec();
            nudged[index] *= (-NUDGE).exp();
            slopes.push((log_ratio - log_ratio_with(&nudged)?) / NUDGE);
        }
        Ok(Self { log_ratio, slopes })
    }

    /// `moves` are those of the constants' logarithms.
    fn misfit(&self, moves: &[f64]) -> f64 {
        let change: f64 = self.slopes.iter().zip(moves).map(|(slope, moved)| slope * moved).sum();
        ((self.log_ratio + change) / TOLERATED_ERROR).powi(2).ln_1p()
    }
}

fn kernels_with(values: &[f64]) -> Kernels {
    let mut kernels = *KERNELS;
    for (constant, &value) in CONSTANTS.iter().zip(values) {
        *(constant.field)(&mut kernels) = value;
    }
    kernels
}
