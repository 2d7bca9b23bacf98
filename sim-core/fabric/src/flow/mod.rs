//! The one model of sharing: max-min fair rates for demands on links.
//!
//! Source: progressive filling, in Bertsekas and Gallager, Data Networks, section 6.5. Traffic is a
//! fluid and reaches its fair rate at once. Left out: packets, queues and congestion control.
//!
//! The `Solver` shares the links among standing demands. The transfer engine, `play`, does so over time, for
//! `Task`s that wait for one another.
//!
//! The heaps here hold rates and times as their bits, because floats that are not negative order like
//! their bits, and integers compare faster.

mod dependencies;
mod engine;
mod incremental;
mod offered;
mod progress;
mod queue;
mod solver;
mod tally;
mod task;

pub use engine::{finish_times, play};
pub use offered::OfferedLoads;
pub use solver::{Share, Solver};
pub(crate) use tally::SparseSums;
pub use tally::Tally;
pub use task::{Hold, PlayError, Played, Span, Task, TaskId, Transfer};

use sim_base::ids::LinkId;

/// One rate, which loads each of its links by a weight. A plain flow weighs 1 along its path.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Demand {
    /// Each link at most once.
    pub weights: Vec<(LinkId, f64)>,
    /// The most that it asks for.
    pub limit: Option<f64>,
}

impl Demand {
    /// What it gets with the links to itself.
    pub fn alone(&self, capacities: &[f64]) -> Share {
        let mut share = Share { rate: self.limit.unwrap_or(f64::INFINITY), bottleneck: None };
        for &(link, weight) in &self.weights {
            let rate = capacities[link] / weight;
            if weight > 0.0 && rate < share.rate {
                share = Share { rate, bottleneck: Some(link) };
            }
        }
        share
    }
}
