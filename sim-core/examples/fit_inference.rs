//! Fits the serving kernels' constants to the published times between tokens, and again with each source left out.
//!
//! Run it in `sim-core/`. It rewrites `data/measured/inference-left-out.toml`, and prints the constants for
//! `data/serving-kernels.toml`. With `--check` it prints that first file and writes nothing. With `--table` it prints
//! the table of `docs/accuracy.md`.

mod fitting;

use sim_analysis::inference::published::PublishedRun;
use sim_analysis::inference::{KERNELS, Kernels, Server};
use sim_engine::plans::inference::accuracy;
use std::collections::BTreeSet;

const LEFT_OUT_PATH: &str = "data/measured/inference-left-out.toml";
const LEFT_OUT_HEADER: &str =
    "# Each run's error with its source left out of the fit, written by the `fit_inference` example.\n";

/// Runs of one setting differ by about this share. The misfit grows only slowly beyond it, so that one odd version
/// of a server does not move the constants.
const USUAL_SCATTER: f64 = 0.1;
/// How firmly each constant is held to its start.
const PULL_TO_START: f64 = 5.0;

/// A key of `data/serving-kernels.toml`, and its least plausible, starting and greatest plausible value.
struct Constant {
    key: &'static str,
    field: fn(&mut Kernels) -> &mut f64,
    range: [f64; 3],
}

const CONSTANTS: [Constant; 11] = [
    Constant { key: "memory_efficiency", field: |k| &mut k.memory_efficiency, range: [0.6, 0.8, 0.95] },
    Constant { key: "cache_efficiency", field: |k| &mut k.cache_efficiency, range: [0.4, 0.7, 0.95] },
    Constant { key: "matmul_efficiency", field: |k| &mut k.matmul_efficiency, range: [0.4, 0.7, 0.9] },
    Constant { key: "expert_efficiency", field: |k| &mut k.expert_efficiency, range: [0.2, 0.5, 0.8] },
    Constant { key: "attention_efficiency", field: |k| &mut k.attention_efficiency, range: [0.25, 0.5, 0.8] },
    Constant { key: "cuda_kernel_us", field: |k| &mut k.cuda_kernel_us, range: [1.5, 4.0, 10.0] },
    Constant { key: "rocm_kernel_us", field: |k| &mut k.rocm_kernel_us, range: [1.5, 4.0, 10.0] },
    Constant { key: "all_reduce_us", field: |k| &mut k.all_reduce_us, range: [3.0, 8.0, 25.0] },
    Constant { key: "step_us", field: |k| &mut k.step_us, range: [100.0, 500.0, 2000.0] },
    Constant { key: "request_us", field: |k| &mut k.request_us, range: [1.0, 10.0, 50.0] },
    Constant { key: "routing_correlation", field: |k| &mut k.routing_correlation, range: [0.003, 0.03, 0.2] },
];

/// A run with its collectives routed, so that it can be timed with any kernels.
struct Case<'a> {
    run: &'a PublishedRun,
    server: Server<'a>,
}

impl Case<'_> {
    /// The predicted time over the published one.
    fn ratio(&mut self, kernels: Kernels) -> f64 {
        self.server.kernels = kernels;
        let deployment = self.server.deployment().expect("a published run has a layout");
        deployment.performance.inter_token() / self.run.inter_token
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let has_flag = |flag: &str| std::env::args().any(|argument| argument == flag);
    if has_flag("--table") {
        println!("{}", accuracy::markdown()?);
        return Ok(());
    }
    let runs = PublishedRun::all();
    let models = runs.iter().map(PublishedRun::model).collect::<Result<Vec<_>, _>>()?;
    let mut cases = Vec::new();
    for (run, model) in runs.iter().zip(&models) {
        cases.push(Case { run, server: Server::new(model)? });
    }

    let left_out = left_out_errors(&mut cases);
    if has_flag("--check") {
        print!("{left_out}");
        return Ok(());
    }
    std::fs::write(LEFT_OUT_PATH, left_out)?;
    for (constant, value) in CONSTANTS.iter().zip(fit(&mut cases, None)) {
        println!("{} = {value:.3}", constant.key);
    }
    Ok(())
}

fn left_out_errors(cases: &mut [Case]) -> String {
    let sources: BTreeSet<String> = cases.iter().map(|case| case.run.source.clone()).collect();
    let mut text = LEFT_OUT_HEADER.to_owned();
    for source in sources {
        let kernels = kernels_with(&fit(cases, Some(&source)));
        for case in cases.iter_mut().filter(|case| case.run.source == source) {
            let error = case.ratio(kernels) - 1.0;
            text += &format!("\"{}\" = {error:.4}\n", case.run.name);
        }
    }
    text
}

/// The values of `CONSTANTS` that best match the runs of all other sources.
fn fit(cases: &mut [Case], left_out_source: Option<&str>) -> Vec<f64> {
    fitting::descend(&CONSTANTS.map(|constant| constant.range), PULL_TO_START, |values| {
        let kernels = kernels_with(values);
        let mut misfit = 0.0;
        for case in cases.iter_mut().filter(|case| Some(case.run.source.as_str()) != left_out_source) {
            let scatters = case.ratio(kernels).ln() / USUAL_SCATTER;
            misfit += scatters.powi(2).ln_1p();
        }
        misfit
    })
}

fn kernels_with(values: &[f64]) -> Kernels {
    let mut kernels = *KERNELS;
    for (constant, &value) in CONSTANTS.iter().zip(values) {
        *(constant.field)(&mut kernels) = value;
    }
    kernels
}
