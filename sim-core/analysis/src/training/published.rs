//! The training model against the published step times in `data/measured/training.toml`, and the ranges that follow.
//!
//! Each run is modelled on non-blocking rails of its own size. `data/measured/training-errors.toml` keeps the errors,
//! since finding those with a source left out takes a fit.

use super::kernels::Kernels;
use super::layout::Layout;
use super::sharing::Sharing;
use super::timeline::{Extent, Player};
use super::trainer::Trainer;
use crate::collective::communicators::Communicators;
use crate::collective::range::TimeRange;
use crate::model::Model;
use crate::transformer::Transformer;
use serde::Deserialize;
use serde_json::{Value, json};
use sim_base::error::{Error, Result};
use sim_base::statistics::percentile;
use sim_base::units::Seconds;
use sim_scenario::catalog::{GpuEntry, built_in};
use sim_scenario::document::Document;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const SWITCH_PORTS: u32 = 64;
/// A range is meant for four in five new runs. The model's form was chosen with these in view, so it holds more of them.
const SHARE_HELD: f64 = 0.9;

static RECORDS: LazyLock<Records> = LazyLock::new(|| built_in(include_str!("../../../data/measured/training.toml")));
static ERRORS: LazyLock<BTreeMap<String, Errors>> =
    LazyLock::new(|| built_in(include_str!("../../../data/measured/training-errors.toml")));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Records {
    runs: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub name: String,
    /// The runs of one source are left out of the fit together.
    pub source: String,
    pub step_s: f64,
    /// The keys of `[node]`.
    node: Value,
    nodes: u32,
    /// The keys of `[training]`.
    training: Value,
}

/// Predicted times over a published one, less one.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Errors {
    /// With the constants that were fitted to all runs.
    pub fitted: f64,
    /// With those that were fitted without the run's source.
    pub left_out: f64,
}

impl Errors {
    /// The longer of the two times over the shorter.
    pub fn left_out_factor(&self) -> f64 {
        let ratio = 1.0 + self.left_out;
        ratio.max(1.0 / ratio)
    }
}

#[derive(Clone, Copy)]
pub struct Comparison {
    pub record: &'static Record,
    pub errors: Errors,
}

pub fn records() -> &'static [Record] {
    &RECORDS.runs
}

impl Record {
    pub fn model(&self) -> Result<Model> {
        let scenario = json!({
            "node": self.node,
            "fabric": { "kind": "rail-optimized", "nodes": self.nodes, "switch_ports": SWITCH_PORTS },
            "training": self.training,
        });
        Model::build(Document::parse(&scenario.to_string())?)
    }
}

/// A published run with its collectives routed, so that it can be played with any kernels.
pub struct PublishedRun {
    pub record: &'static Record,
    transformer: Transformer,
    gpu: GpuEntry,
    layout: Layout,
    sharing: Sharing,
}

impl PublishedRun {
    pub fn new(record: &'static Record) -> Result<Self> {
        let model = record.model()?;
        let trainer = Trainer::new(Communicators::new(&model)?, Vec::new())?;
        let layout = trainer.named_layout()?.ok_or_else(|| Error::new(format!("`{}` names no layout", record.name)))?;
        let sharing = trainer.place(layout)?.sharing;
        Ok(Self {
            record,
            transformer: trainer.transformer.clone(),
            gpu: trainer.gpus.entry().clone(),
            layout,
            sharing,
        })
    }

    /// The predicted time over the published one.
    pub fn ratio(&self, kernels: &Kernels, extent: Extent) -> Result<f64> {
        let player = Player {
            kernels,
            gpu: &self.gpu,
            transformer: &self.transformer,
            layout: &self.layout,
            speeds: &vec![1.0; self.layout.pipeline_parallel as usize],
            sharing: &self.sharing,
            sends_take_sms: true,
        };
        Ok(player.play(extent)?.step.total().0 / self.record.step_s)
    }
}

pub fn comparisons() -> Result<Vec<Comparison>> {
    let mut comparisons = Vec::new();
    for record in records() {
        let Some(&errors) = ERRORS.get(&record.name) else {
            return Err(Error::new(format!("`{}` has not been fitted: run the `fit_training` example", record.name)));
        };
        comparisons.push(Comparison { record, errors });
    }
    Ok(comparisons)
}

/// A range reaches from a time over this factor to the time times it. It is made from errors with sources left out.
pub fn range_factor<'a>(runs: impl Iterator<Item = &'a Errors>) -> f64 {
    percentile(runs.map(Errors::left_out_factor), SHARE_HELD).unwrap_or(1.0)
}

pub(super) fn range_around(step: Seconds) -> TimeRange {
    let factor = range_factor(ERRORS.values());
    TimeRange { low: step / factor, high: step * factor }
}
