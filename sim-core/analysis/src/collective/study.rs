//! One operation seen from several sides: by algorithm, by size and by the number of GPUs.

use super::cannot_run::CannotRun;
use super::group::Group;
use super::profile::Profile;
use super::router::{Detail, ScheduleRouter, Scratch};
use super::{Timer, Timing};
use crate::model::Model;
use sim_base::error::Result;
use sim_base::terms::collective::{Algorithm, Operation, usual_sizes};
use sim_base::units::Bytes;

/// Trying this many sizes between one power of two and the next places a crossover closely enough to mark it.
const SIZES_PER_DOUBLING: u64 = 8;

/// An operation on the scenario's chosen ranks, at several sizes.
#[derive(Debug)]
pub struct SizeSweep {
    pub profile: Profile,
    pub group: Group,
    /// One for each size, in the order asked for.
    pub timings: Vec<Timing>,
}

/// Every algorithm for an operation, against size.
#[derive(Debug)]
pub struct Curves {
    pub curves: Vec<Curve>,
    /// The first is at the smallest size.
    pub crossovers: Vec<Crossover>,
    /// The algorithms that cannot run here.
    pub missing: Vec<CannotRun>,
}

#[derive(Debug)]
pub struct Curve {
    pub algorithm: Algorithm,
    /// The library's `auto` may choose it.
    pub is_allowed: bool,
    pub timings: Vec<Timing>,
}

/// From this size on, `auto` takes this algorithm.
#[derive(Debug, Clone, Copy)]
pub struct Crossover {
    pub size: Bytes,
    pub algorithm: Algorithm,
}

#[derive(Debug)]
pub struct ScalingPoint {
    pub ranks: usize,
    pub timing: Timing,
}

/// Times `op` over the ranks that the scenario chooses, which are all GPUs unless it says otherwise.
pub fn size_sweep(model: &Model, op: Operation, algorithm: Algorithm, sizes: &[u64]) -> Result<SizeSweep> {
    let profile = Profile::of(model)?;
    let group = Group::chosen(model)?;
    let timer = Timer::new(model, &profile, std::slice::from_ref(&group), op, algorithm)?;
    let timings = timer.timings(&profile, sizes);
    Ok(SizeSweep { profile, group, timings })
}

pub fn curves(model: &Model, op: Operation, mut progress: impl FnMut(f64)) -> Result<Curves> {
    let profile = Profile::of(model)?;
    let groups = [Group::chosen(model)?];
    let sizes = usual_sizes(op);
    let algorithms: Vec<Algorithm> = Algorithm::all_for(op).filter(|&algorithm| algorithm != Algorithm::Auto).collect();

    let mut scratch = Scratch::new(model);
    let mut router =
        ScheduleRouter::new(model, &profile, &groups, Detail::SeveralSeeds, &mut scratch).with_other_traffic()?;
    let mut curves = Vec::new();
    let mut missing = Vec::new();
    let mut allowed_timers = Vec::new();
    for (index, &algorithm) in algorithms.iter().enumerate() {
        progress(index as f64 / algorithms.len() as f64);
        match Timer::route(&mut router, &profile, op, algorithm) {
            Ok(timer) => {
                let is_allowed = router.allowed(op).contains(&algorithm);
                curves.push(Curve { algorithm, is_allowed, timings: timer.timings(&profile, &sizes) });
                if is_allowed {
                    allowed_timers.push(timer);
                }
            }
            Err(why) => missing.push(why),
        }
    }
    let crossovers = match Timer::choosing_among(allowed_timers) {
        Some(auto) => crossovers(&auto, &profile, &sizes),
        None => Vec::new(),
    };
    Ok(Curves { curves, crossovers, missing })
}

/// `sizes` double from each to the next.
fn crossovers(auto: &Timer, profile: &Profile, sizes: &[u64]) -> Vec<Crossover> {
    let largest = Bytes(sizes.last().copied().unwrap_or(0));
    let mut choices = Vec::new();
    for &bytes in sizes {
        for step in 0..SIZES_PER_DOUBLING {
            let size = Bytes(bytes + bytes * step / SIZES_PER_DOUBLING);
            if size <= largest {
                choices.push(Crossover { size, algorithm: auto.algorithm(profile, size) });
            }
        }
    }
    choices.dedup_by_key(|choice| choice.algorithm);
    choices
}

/// The time on the first 1, 2, 4, … and on all of the chosen nodes. A count on which it cannot run is left out.
pub fn scaling(model: &Model, op: Operation, algorithm: Algorithm, size: Bytes) -> Result<Vec<ScalingPoint>> {
    let profile = Profile::of(model)?;
    let nodes = Group::chosen(model)?.nodes();
    let gpus_per_node = model.scenario().collectives.gpus_per_node;
    let mut points = Vec::new();
    for count in doubling_up_to(nodes.len()) {
        let groups = [Group::of_nodes(&model.cluster, &nodes[..count], gpus_per_node)];
        if let Ok(timer) = Timer::new(model, &profile, &groups, op, algorithm) {
            points.push(ScalingPoint { ranks: groups[0].ranks.len(), timing: timer.timing(&profile, size) });
        }
    }
    Ok(points)
}

fn doubling_up_to(last: usize) -> Vec<usize> {
    let mut counts = Vec::new();
    let mut count = 1;
    while count < last {
        counts.push(count);
        count *= 2;
    }
    counts.push(last);
    counts
}
