//! The finest scale of the model: the scenario's traffic, played packet by packet by `sim_fabric::packet`.
//!
//! 1. `source`: what `[packets]` asks to be sent, and by which nodes.
//! 2. `experiment`: sets that up, from `flows`, an `offered` load or a `collective`, with any `side_traffic`.
//! 3. `outcome`: plays it to its end. A `recording` keeps what a viewer needs to go back to any moment.
//! 4. `load_curve` and `planes` play several experiments each.

mod collective;
mod experiment;
mod flows;
pub mod load_curve;
mod offered;
mod outcome;
pub mod planes;
mod recording;
mod side_traffic;
mod source;

pub use collective::CollectiveRun;
pub use experiment::{Experiment, Sent, is_past_a_limit, smaller_selection};
pub use flows::{Flow, FlowOutcome};
pub use offered::{LoadOutcome, OfferedLoad};
pub use outcome::Outcome;
pub use recording::{QueueSample, Recording};
pub use side_traffic::SideTraffic;
pub use source::{Source, check};
