//! Times of collective operations on the routed fabric.
//!
//! The fabric is the network between the nodes. The array is the buffer that a collective works on, and "size" is
//! its size in bytes. A `Model` is the scenario (the user's input) with its cluster built.
//!
//! Read it in this order:
//!
//! 1. `group`: the ranks of a communicator, and their domains. A domain is one node, or several that NVLink joins.
//! 2. `algorithms`: each makes a `schedule`, which says who sends which chunks of the array to whom. A schedule
//!    consists of steps, and a step repeats the same messages for some rounds.
//! 3. `router`: puts a schedule on the real links. `rank_traffic` adds up what each rank sends, `channels` finds the
//!    NICs that it leaves by, and `wiring` loads NVLink, PCIe and the NICs. The result, in `routed`, is a list of
//!    phases: steps that move data at the same time. A phase's `link_load`s count bytes per byte of the array, so they
//!    hold for every size.
//! 4. `cost`: turns those loads into the time of one size, as a latency α plus a time β for each byte. It uses a
//!    `profile`, which holds the latencies, efficiencies and channels of a library such as NCCL.
//! 5. `Timer`: does all of that for each algorithm in question, and takes the one that the library would. `range`
//!    says how far from that time a real measurement may lie.
//!
//! The other modules use these times. `plan` gives the bytes on every link and the demands of jobs, and `together` plays
//! several plans at once. `study` sweeps sizes and algorithms, and `walkthrough` shows an algorithm round by round.
//! `messages` lists a schedule's messages one by one, to be played as packets.
//! `communicators` has the ranks of a job that trains or serves a model, and times collectives among them.
//! `log` compares the model with an nccl-tests log, and `accuracy` with times measured on real clusters.

pub mod accuracy;
pub mod algorithms;
pub mod cannot_run;
mod channels;
pub(crate) mod communicators;
pub mod cost;
mod endpoints;
pub mod group;
pub mod holdings;
pub mod link_load;
pub mod log;
pub mod messages;
pub mod plan;
pub mod profile;
pub mod range;
mod rank_traffic;
mod routed;
mod router;
mod sample;
pub mod schedule;
pub mod study;
mod timer;
pub mod together;
pub mod walkthrough;
mod wiring;

pub(crate) use router::Scratch;
pub use timer::{HashSpread, Timer, Timing};

use crate::model::Model;
use profile::Profile;
use sim_base::error::Result;

/// Refuses `[collectives]` settings that are out of range.
pub fn check(model: &Model) -> Result<()> {
    Profile::of(model)?;
    together::check(&model.scenario().collectives.together).map_err(|error| error.under(&["collectives"]))
}
