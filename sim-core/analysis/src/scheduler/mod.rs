//! An event-driven batch scheduler whose running jobs share the fabric.
//!
//! `workload` makes the jobs and `rules` settles the policy. The `simulation` is the event loop: it allocates
//! the nodes of a `machine` by a `placement`, routes each job's `communication` by `coupling`, gets its rate
//! from `flows`, and writes a `timeline`. `playback` reads any moment from that, and `metrics` sums up the whole.
//! A `replay` writes the timeline from a log's own nodes and times instead, and `play` chooses between the two.

mod backfill;
mod baselines;
mod communication;
pub mod compare;
pub mod coupling;
mod expected_ends;
mod flows;
mod ids;
pub mod iops;
mod job;
mod levels;
mod machine;
pub mod metrics;
pub mod mix;
mod named_parts;
mod placement;
mod play;
pub mod playback;
mod quick_routing;
pub mod rent;
pub mod replay;
mod replica_queue;
pub mod rules;
mod service;
mod simulation;
pub mod site_use;
pub mod team_use;
pub mod timeline;
pub mod workload;

pub use ids::{JobId, RunId, TeamId};
pub use job::{Job, NodeFault, Rejection, Size};
pub use machine::HostShortage;
pub use placement::{needs_grid, waits_for_a_shape};
pub use play::Play;
pub use playback::Playback;
pub use simulation::Simulation;
pub use workload::{Jobs, check};
