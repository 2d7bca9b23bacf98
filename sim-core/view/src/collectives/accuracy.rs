//! Measured collectives beside their predictions.

use serde::{Deserialize, Serialize};
use sim_base::statistics::median;
use sim_base::terms::collective::Operation;
use sim_base::units::{Bytes, Seconds};
use std::collections::BTreeMap;

pub const NOT_COVERED: &str = "No source states its wiring, so each run is modelled on non-blocking rails. \
    No measurement here covers contention on an oversubscribed fabric, failed cables, other traffic, scatter, \
    gather, barrier, or any library but NCCL and RCCL.";

/// The headings of `Series::cells`.
pub const COLUMNS: [&str; 5] = [
    "Cluster, nodes × GPUs: operation",
    "From 128 MiB, unseen",
    "Below, unseen",
    "From 128 MiB, fitted",
    "Below, fitted",
];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Accuracy {
    pub series: Vec<Series>,
    /// The machines that they were measured on.
    pub systems: usize,
    /// From 128 MiB up.
    pub large: Coverage,
    pub small: Coverage,
}

/// How the ranges do on systems that neither the fit nor the ranges have seen.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Coverage {
    /// The share of measurements inside their range.
    pub inside: f64,
    /// The median of high over low.
    pub width: f64,
}

/// One operation of one run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Series {
    pub title: String,
    pub cluster: String,
    pub source: String,
    pub remark: String,
    pub op: Operation,
    pub points: Vec<Point>,
    /// With the constants as they are shipped.
    pub errors: Errors,
    /// With constants that were fitted without its cluster.
    pub left_out: Errors,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Point {
    pub size: Bytes,
    pub measured: Seconds,
    pub predicted: Seconds,
    /// With constants that were fitted without its cluster.
    pub left_out: Seconds,
}

/// Median errors, as shares of the measured time. None where nothing was measured.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Errors {
    /// From 128 MiB up.
    pub large: Option<f64>,
    pub small: Option<f64>,
}

impl Series {
    pub fn name(&self) -> String {
        format!("{}: {}", self.title, self.op)
    }

    pub fn cells(&self) -> Vec<String> {
        vec![
            self.name(),
            error_cell(self.left_out.large),
            error_cell(self.left_out.small),
            error_cell(self.errors.large),
            error_cell(self.errors.small),
        ]
    }
}

fn error_cell(error: Option<f64>) -> String {
    match error {
        Some(error) => format!("{:.0}%", 100.0 * error),
        None => "–".to_owned(),
    }
}

impl Accuracy {
    /// The median of one column of errors.
    pub fn median(&self, column: fn(&Series) -> Option<f64>) -> f64 {
        median(self.series.iter().filter_map(column)).unwrap_or(0.0)
    }

    pub fn summary(&self) -> String {
        let overall = |column| format!("{:.1}%", 100.0 * self.median(column));
        format!(
            "Over {} series measured on {} systems, with each system left out of the fit in turn, the median error \
            is {} at 128 MiB and above, and {} below. The ranges then hold {:.0}% and {:.0}% of the measurements, \
            and the median range spans a factor of {:.2} and {:.2}. Fitted to all systems, the error is {} and {}.",
            self.series.len(),
            self.systems,
            overall(|series| series.left_out.large),
            overall(|series| series.left_out.small),
            100.0 * self.large.inside,
            100.0 * self.small.inside,
            self.large.width,
            self.small.width,
            overall(|series| series.errors.large),
            overall(|series| series.errors.small),
        )
    }

    /// As Markdown, for the docs: the median of each system's series, with that system left out.
    pub fn table(&self) -> String {
        let mut by_system: BTreeMap<&str, Vec<Errors>> = BTreeMap::new();
        for series in &self.series {
            by_system.entry(&series.cluster).or_default().push(series.left_out);
        }
        let mut text = format!("{}\n\n| System | Series | From 128 MiB | Below |\n|---|--:|--:|--:|\n", self.summary());
        for (system, errors) in by_system {
            let large = error_cell(median(errors.iter().filter_map(|errors| errors.large)));
            let small = error_cell(median(errors.iter().filter_map(|errors| errors.small)));
            text += &format!("| {system} | {} | {large} | {small} |\n", errors.len());
        }
        text
    }
}
