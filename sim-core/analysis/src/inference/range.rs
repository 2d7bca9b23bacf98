//! How far a real time between tokens may lie from the estimate.
//!
//! The factor comes from the published runs, each predicted with constants that were fitted to the other sources.
//! It is the same to both sides: the bias of those predictions says more about the sources than about the model.

use crate::collective::range::TimeRange;
use sim_base::statistics::percentile;
use sim_base::units::Seconds;
use sim_scenario::catalog::built_in;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The share of measurements that a range is meant to hold.
const COVERAGE: f64 = 0.8;

/// By the run's name: the predicted time over the measured one, less one.
pub(super) static LEFT_OUT_ERRORS: LazyLock<BTreeMap<String, f64>> =
    LazyLock::new(|| built_in(include_str!("../../../data/measured/inference-left-out.toml")));

/// The high end of a range over its middle.
pub fn factor() -> f64 {
    let log_errors = LEFT_OUT_ERRORS.values().map(|&error| libm::log1p(error).abs());
    libm::exp(percentile(log_errors, COVERAGE).unwrap_or(0.0))
}

pub fn around(inter_token: Seconds) -> TimeRange {
    let factor = factor();
    TimeRange { low: inter_token / factor, high: inter_token * factor }
}
