//! A traffic pattern on the routed fabric: what each node gets, and each link carries.
//!
//! Every flow sends as fast as its fair share allows, up to its NIC's rate. Where there are too many
//! to solve one by one, all advance in step, at the pace of the slowest. Pairs with no route count
//! as sending nothing, so they lower the result and never raise it.

mod background;
mod effective_bisection;
mod effort;
mod grid;
mod hot_spot;
mod link_loads;
mod patterns;
mod pause;
mod shares;
mod solution;
mod uniform;

pub use background::flows;
pub use effective_bisection::{EffectiveBisection, effective_bisection};
pub use grid::{halo, near_cube};
pub use link_loads::{LinkLoad, LinkLoads};
pub use patterns::NodePair;
pub use shares::shares;

use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::random::{Random, Stream};
use sim_base::terms::traffic::PauseModel;
use sim_scenario::schema::Traffic;
use solution::Solution;
use uniform::Uniform;

/// A range over fewer hash seeds would say little, so these are solved whatever they cost.
const MIN_SEEDS: u64 = 3;

/// What a pattern gets of the fabric.
#[derive(Debug, Clone)]
pub struct Throughput {
    /// The nodes that send, those with no route included.
    pub senders: usize,
    pub total_gbps: f64,
    /// Per sender.
    pub mean_gbps: f64,
    pub slowest_gbps: f64,
    /// None unless the result depends on the routing's hashes.
    pub over_seeds: Option<SeedRange>,
    /// All flows were held to the pace of the slowest.
    pub in_step: bool,
    /// The flows were too many to hash one by one, so the links' loads are a statistical draw.
    pub is_drawn: bool,
    /// The pairs that have no route.
    pub cut_off: Vec<NodePair>,
    /// Flows slowed only by another's pauses.
    pub paused_flows: usize,
    /// None unless the fabric is RoCE without ECN.
    pub pause_model: Option<PauseModel>,
    pub links: LinkLoads,
}

/// How the mean rate per sender varies with the hash seed.
#[derive(Debug, Clone, Copy)]
pub struct SeedRange {
    pub seeds: u64,
    pub min_gbps: f64,
    pub max_gbps: f64,
}

/// Refuses `[traffic]` settings that name nodes which the cluster lacks, or are out of range.
pub fn check(model: &Model) -> Result<()> {
    let traffic = &model.scenario().traffic;
    patterns::named_nodes(model, traffic)?;
    if !(0.0..=1.0).contains(&traffic.hot_share()) {
        return Err(Error::new("`hot_share` must be from 0 to 1").under(&["traffic", "hot_share"]));
    }
    Ok(())
}

pub fn run(model: &Model, traffic: &Traffic) -> Result<Throughput> {
    let seed = model.scenario().seed();
    let pattern = traffic.pattern;
    let pairs = patterns::pairs(model, traffic, &mut Random::new(seed, Stream::Traffic))?;
    let has_senders = if pattern.is_all_to_all() { model.workers().len() > 1 } else { !pairs.is_empty() };
    if !has_senders {
        return Err(patterns::nobody_sends(pattern));
    }

    solution::check_effort(model, &pairs)?;
    let flows =
        if pattern.is_all_to_all() { Flows::Uniform(Uniform::new(model, traffic)?) } else { Flows::Listed(pairs) };
    let solution = solve(model, &flows, seed)?;
    Ok(Throughput {
        senders: solution.sender_count(),
        total_gbps: solution.total_gbps(),
        mean_gbps: solution.mean_gbps(),
        slowest_gbps: solution.slowest_gbps(),
        over_seeds: range_over_seeds(model, &flows, &solution)?,
        links: LinkLoads::new(&model.network, &solution),
        in_step: solution.in_step,
        is_drawn: matches!(&flows, Flows::Uniform(uniform) if uniform.is_drawn()),
        paused_flows: solution.paused_flows,
        pause_model: pause::lacks_ecn(model).then_some(solution.pause_model),
        cut_off: solution.cut_off,
    })
}

enum Flows<'a> {
    Uniform(Uniform<'a>),
    Listed(Vec<NodePair>),
}

fn solve(model: &Model, flows: &Flows, hash_seed: u64) -> Result<Solution> {
    match flows {
        Flows::Uniform(uniform) => Ok(Solution::of_uniform_traffic(model, uniform.demand(hash_seed)?)),
        Flows::Listed(pairs) => Ok(Solution::of_pairs(model, pairs, hash_seed)),
    }
}

/// Solves the same flows again under the seeds that follow the scenario's, whose solution is `first`.
fn range_over_seeds(model: &Model, flows: &Flows, first: &Solution) -> Result<Option<SeedRange>> {
    if !model.scenario().fabric.routing().properties().is_hashed {
        return Ok(None);
    }
    let pair_count = match flows {
        Flows::Uniform(uniform) => uniform.effort_in_pairs(),
        Flows::Listed(pairs) => pairs.len(),
    };
    let is_played = first.pause_model == PauseModel::Packets;
    let seeds = if is_played { MIN_SEEDS } else { effort::affordable_solutions(model, pair_count).max(MIN_SEEDS) };
    let mut range = SeedRange { seeds, min_gbps: first.mean_gbps(), max_gbps: first.mean_gbps() };
    for offset in 1..seeds {
        let hash_seed = model.scenario().seed().wrapping_add(offset);
        let mean_gbps = solve(model, flows, hash_seed)?.mean_gbps();
        range.min_gbps = range.min_gbps.min(mean_gbps);
        range.max_gbps = range.max_gbps.max(mean_gbps);
    }
    Ok(Some(range))
}
