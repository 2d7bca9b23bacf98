//! The serving model against the published runs in `data/measured/inference.toml`.
//!
//! Each run is modelled on non-blocking rails of its own size. Sources rarely give a layout, so it takes the best found.

use super::range::{self, LEFT_OUT_ERRORS};
use super::server::Server;
use crate::model::Model;
use serde::Deserialize;
use serde_json::{Value, json};
use sim_base::error::{Error, Result};
use sim_base::statistics::{mean, median};
use sim_base::units::Seconds;
use sim_scenario::catalog::built_in;
use sim_scenario::document::Document;

const SWITCH_PORTS: u32 = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Records {
    runs: Vec<PublishedRun>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublishedRun {
    pub name: String,
    /// The runs of one source are left out of the fit together.
    pub source: String,
    pub software: String,
    pub inter_token: Seconds,
    pub first_token: Option<Seconds>,
    node: String,
    nodes: u32,
    technology: String,
    /// The keys of `[inference]`.
    inference: Value,
}

impl PublishedRun {
    pub fn all() -> Vec<Self> {
        let records: Records = built_in(include_str!("../../../data/measured/inference.toml"));
        records.runs
    }

    pub fn model(&self) -> Result<Model> {
        let scenario = json!({
            "node": { "model": self.node },
            "fabric": {
                "kind": "rail-optimized",
                "nodes": self.nodes,
                "switch_ports": SWITCH_PORTS,
                "technology": self.technology,
            },
            "inference": self.inference,
        });
        Model::build(Document::parse(&scenario.to_string())?)
    }
}

pub struct Comparison {
    pub run: PublishedRun,
    /// The predicted time between tokens over the published one, less one, with the constants fitted to all runs.
    pub error: f64,
    /// The same with those that were fitted without the run's source.
    pub left_out_error: f64,
    /// The published time to first token over the predicted one. It is not in the fit.
    pub first_token_ratio: Option<f64>,
}

pub struct Accuracy {
    pub comparisons: Vec<Comparison>,
    pub fitted: Summary,
    pub left_out: Summary,
    /// The high end of a range over its low end.
    pub range_width: f64,
    pub median_first_token_ratio: f64,
}

pub struct Summary {
    pub median_error: f64,
    /// The share of the measurements that lie inside their range.
    pub coverage: f64,
}

impl Summary {
    fn of(errors: &[f64]) -> Self {
        let factor = range::factor();
        let is_inside = |error: f64| (1.0 / factor..=factor).contains(&(1.0 + error));
        Self {
            median_error: median(errors.iter().map(|error| error.abs())).unwrap_or(0.0),
            coverage: mean(errors.iter().map(|&error| f64::from(is_inside(error)))).unwrap_or(0.0),
        }
    }
}

pub fn accuracy() -> Result<Accuracy> {
    let mut comparisons = Vec::new();
    for run in PublishedRun::all() {
        comparisons.push(compare(run)?);
    }
    let errors: Vec<f64> = comparisons.iter().map(|comparison| comparison.error).collect();
    let left_out_errors: Vec<f64> = comparisons.iter().map(|comparison| comparison.left_out_error).collect();
    let first_token_ratios = comparisons.iter().filter_map(|comparison| comparison.first_token_ratio);
    Ok(Accuracy {
        fitted: Summary::of(&errors),
        left_out: Summary::of(&left_out_errors),
        range_width: range::factor() * range::factor(),
        median_first_token_ratio: median(first_token_ratios).unwrap_or(1.0),
        comparisons,
    })
}

fn compare(run: PublishedRun) -> Result<Comparison> {
    let Some(&left_out_error) = LEFT_OUT_ERRORS.get(&run.name) else {
        return Err(Error::new(format!("`{}` has not been fitted: run the `fit_inference` example", run.name)));
    };
    let model = run.model()?;
    let predicted = Server::new(&model)?.deployment()?.performance;
    Ok(Comparison {
        error: predicted.inter_token() / run.inter_token - 1.0,
        left_out_error,
        first_token_ratio: run.first_token.map(|measured| measured / predicted.first_token()),
        run,
    })
}
