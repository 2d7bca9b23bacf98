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
use crate::collective::range::{Factors, TimeRange};
use crate::model::Model;
use crate::transformer::Transformer;
use serde::Deserialize;
use serde_json::{Value, json};
use sim_base::error::{Error, Result};
use sim_base::sort;
use sim_base::units::Seconds;
use sim_scenario::catalog::{GpuEntry, built_in};
use sim_scenario::document::Document;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const SWITCH_PORTS: u32 = 64;
/// A range leaves out this share of the runs at each end.
const TAIL_SHARE: f64 = 0.1;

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
    /// Mixtures of experts have a range of their own.
    pub has_experts: bool,
}

impl Errors {
    /// With its source left out of the fit.
    pub fn published_over_predicted(&self) -> f64 {
        1.0 / (1.0 + self.left_out)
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
    pub transformer: Transformer,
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

/// The range that these runs of one kind of model give, with their sources left out of the fit.
pub fn factors<'a>(runs: impl Iterator<Item = &'a Errors>, has_experts: bool) -> Factors {
    let of_kind = runs.filter(|errors| errors.has_experts == has_experts);
    let mut published_over_predicted: Vec<f64> = of_kind.map(Errors::published_over_predicted).collect();
    sort::by(&mut published_over_predicted, f64::total_cmp);
    let count = published_over_predicted.len();
    let left_out_at_each_end = (TAIL_SHARE * count as f64) as usize;
    Factors {
        low: published_over_predicted[left_out_at_each_end].min(1.0),
        high: published_over_predicted[count - 1 - left_out_at_each_end].max(1.0),
    }
}

pub(super) fn range_around(step: Seconds, transformer: &Transformer) -> TimeRange {
    let Factors { low, high } = factors(ERRORS.values(), transformer.experts > 1);
    TimeRange { low: low * step, high: high * step }
}
