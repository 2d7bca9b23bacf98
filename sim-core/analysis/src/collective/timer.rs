//! Times an operation at any size, with the algorithm and protocol that the library's tuner would choose.

use super::cannot_run::{CannotRun, Reason};
use super::cost::{AlphaBetaTerms, Cost, CostModel};
use super::group::Group;
use super::profile::Profile;
use super::range::{self, Span, TimeRange};
use super::routed::RoutedSchedule;
use super::router::{Detail, ScheduleRouter, Scratch};
use crate::model::Model;
use sim_base::error::Result;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::{Bytes, Seconds};
use sim_fabric::routing::RoutingError;

/// An algorithm that takes less than this share of the chosen one's time is worth a mention.
const CLEARLY_QUICKER: f64 = 0.8;

/// An operation that has been routed once with each algorithm in question, so that timing a size is cheap.
#[derive(Debug, Clone)]
pub struct Timer {
    /// Never empty, and the profile has a protocol for each.
    candidates: Vec<RoutedSchedule>,
}

/// All that is known of the time of one size.
#[derive(Debug, Clone)]
pub struct Timing {
    pub size: Bytes,
    pub algorithm: Algorithm,
    /// Its key in the profile, such as `LL128`.
    pub protocol: String,
    /// The mean over the hash draws, with the bottleneck under the scenario's own seed.
    pub cost: Cost,
    /// It is meant to hold four in five real measurements.
    pub range: TimeRange,
    /// None unless the time depends on how flows are hashed.
    pub hash_spread: Option<HashSpread>,
    /// Size over time, as in nccl-tests.
    pub algbw_gbytes_per_s: f64,
    /// The bus bandwidth of nccl-tests.
    pub busbw_gbytes_per_s: f64,
    /// Only under a profile that shows its formula.
    pub terms: Option<AlphaBetaTerms>,
    /// None unless contention makes the tuner's choice a poor one.
    pub passed_over: Option<PassedOver>,
}

/// An algorithm that is clearly quicker here than the one that the tuner chose.
#[derive(Debug, Clone, Copy)]
pub struct PassedOver {
    pub algorithm: Algorithm,
    pub time: Seconds,
}

/// The times under several hash seeds. Each run of a real job draws anew, since its connections get new ports.
#[derive(Debug, Clone, Copy)]
pub struct HashSpread {
    pub draws: usize,
    pub own_seed: Seconds,
    pub fastest: Seconds,
    pub slowest: Seconds,
}

impl Timer {
    /// All of `groups` run the operation at the same time. `auto` passes over algorithms that cannot run.
    /// Under a routing rule that hashes, times are means over several seeds.
    pub fn new(
        model: &Model,
        profile: &Profile,
        groups: &[Group],
        op: Operation,
        algorithm: Algorithm,
    ) -> Result<Self> {
        Self::in_detail(Detail::SeveralSeeds, model, profile, groups, op, algorithm)
    }

    /// The same with the scenario's hash seed alone, as for one run of a job.
    pub fn under_own_seed(
        model: &Model,
        profile: &Profile,
        groups: &[Group],
        op: Operation,
        algorithm: Algorithm,
    ) -> Result<Self> {
        Self::in_detail(Detail::OwnSeed, model, profile, groups, op, algorithm)
    }

    /// With the library's choice of algorithm, for making a `Plan` of any size.
    pub(crate) fn with_link_bytes(
        model: &Model,
        profile: &Profile,
        groups: &[Group],
        op: Operation,
        scratch: &mut Scratch,
    ) -> Result<Self> {
        let mut router = ScheduleRouter::new(model, profile, groups, Detail::LinkBytes, scratch);
        Self::route(&mut router, profile, op, Algorithm::Auto).map_err(|why| why.refusal(&model.cluster))
    }

    pub(super) fn in_detail(
        detail: Detail,
        model: &Model,
        profile: &Profile,
        groups: &[Group],
        op: Operation,
        algorithm: Algorithm,
    ) -> Result<Self> {
        let mut scratch = Scratch::new(model);
        let mut router = ScheduleRouter::new(model, profile, groups, detail, &mut scratch);
        if detail.meets_other_traffic() {
            router = router.with_other_traffic()?;
        }
        Self::route(&mut router, profile, op, algorithm).map_err(|why| why.refusal(&model.cluster))
    }

    /// Gives the reason for a failure as a value.
    pub(super) fn route(
        router: &mut ScheduleRouter,
        profile: &Profile,
        op: Operation,
        algorithm: Algorithm,
    ) -> std::result::Result<Self, CannotRun> {
        let wanted = if algorithm == Algorithm::Auto { router.allowed(op) } else { vec![algorithm] };
        let mut candidates = Vec::new();
        let mut first_failure = None;
        for algorithm in wanted {
            if algorithm == Algorithm::Auto {
                continue;
            }
            match router.route(op, algorithm) {
                Ok(routed) => {
                    if CostModel::for_each_protocol(&routed, profile, Bytes(0)).next().is_some() {
                        candidates.push(routed);
                    }
                }
                // The library might have chosen this one, so no other may answer in its place.
                Err(reason @ Reason::Unroutable(RoutingError::TooManySteps { .. })) => {
                    return Err(CannotRun { op, algorithm, reason });
                }
                Err(reason) => {
                    first_failure.get_or_insert(CannotRun { op, algorithm, reason });
                }
            }
        }
        if candidates.is_empty() {
            return Err(first_failure.unwrap_or(CannotRun { op, algorithm, reason: Reason::NotInProfile }));
        }
        Ok(Self { candidates })
    }

    /// A timer that chooses among the algorithms of all `timers`. None if there are none.
    pub(super) fn choosing_among(timers: Vec<Self>) -> Option<Self> {
        if timers.is_empty() {
            return None;
        }
        let candidates = timers.into_iter().flat_map(|timer| timer.candidates).collect();
        Some(Self { candidates })
    }

    /// The algorithm and protocol with the lowest estimate.
    pub(super) fn choose<'a>(&'a self, profile: &'a Profile, size: Bytes) -> CostModel<'a> {
        lowest_estimate(&self.candidates, profile, size)
    }

    fn passed_over(&self, profile: &Profile, size: Bytes, chosen: Cost) -> Option<PassedOver> {
        if chosen.contention <= Seconds::ZERO {
            return None;
        }
        let mut quickest = None;
        let mut time_to_beat = chosen.total() * CLEARLY_QUICKER;
        for routed in &self.candidates {
            let alone = lowest_estimate(std::slice::from_ref(routed), profile, size);
            let time = mean_cost(&costs_by_draw(&alone)).total();
            if time < time_to_beat {
                time_to_beat = time;
                quickest = Some(PassedOver { algorithm: routed.algorithm, time });
            }
        }
        quickest
    }

    pub fn algorithm(&self, profile: &Profile, size: Bytes) -> Algorithm {
        self.choose(profile, size).routed.algorithm
    }

    pub fn cost(&self, profile: &Profile, size: Bytes) -> Cost {
        mean_cost(&costs_by_draw(&self.choose(profile, size)))
    }

    /// The time of one size, without the details of `timing`.
    pub fn duration(&self, profile: &Profile, size: Bytes) -> Seconds {
        self.cost(profile, size).total()
    }

    /// What joins the ranks, which decides how wide a range is.
    pub fn span(&self) -> Span {
        Span::of(&self.candidates[0])
    }

    pub fn timing(&self, profile: &Profile, size: Bytes) -> Timing {
        let chosen = self.choose(profile, size);
        let routed = chosen.routed;
        let costs = costs_by_draw(&chosen);
        let cost = mean_cost(&costs);
        let times: Vec<Seconds> = costs.iter().map(Cost::total).collect();
        let hash_spread = HashSpread::of_times(&times);
        let moves_data = routed.op.carries_data() && size > Bytes(0);
        let algbw = if moves_data { (size.volume() / cost.total()).gbytes_per_second() } else { 0.0 };
        Timing {
            size,
            algorithm: routed.algorithm,
            protocol: chosen.protocol_name.to_owned(),
            cost,
            range: range::around(cost.total(), self.span(), chosen.size, hash_spread),
            hash_spread,
            algbw_gbytes_per_s: algbw,
            busbw_gbytes_per_s: algbw * routed.op.bus_factor(routed.ranks),
            terms: if profile.shows_formula { Some(chosen.alpha_beta_terms()) } else { None },
            passed_over: self.passed_over(profile, size, cost),
        }
    }

    pub(crate) fn timings(&self, profile: &Profile, sizes: &[u64]) -> Vec<Timing> {
        sizes.iter().map(|&bytes| self.timing(profile, Bytes(bytes))).collect()
    }
}

fn lowest_estimate<'a>(candidates: &'a [RoutedSchedule], profile: &'a Profile, size: Bytes) -> CostModel<'a> {
    let all = candidates.iter().flat_map(|routed| CostModel::for_each_protocol(routed, profile, size));
    let estimated = all.map(|model| (expected_time(&model), model));
    let (_, chosen) = estimated.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a timer keeps only what has a protocol");
    chosen
}

/// A library knows nothing of the fabric. One that runs across sites is taken to be tuned to the links as they are.
fn expected_time(model: &CostModel) -> Seconds {
    if model.routed.spans_sites { mean_cost(&costs_by_draw(model)).total() } else { model.estimate().total() }
}

fn costs_by_draw(chosen: &CostModel) -> Vec<Cost> {
    (0..chosen.routed.hash_draws).map(|draw| chosen.cost(draw)).collect()
}

/// Only the contention differs between draws.
fn mean_cost(costs: &[Cost]) -> Cost {
    let contention: Seconds = costs.iter().map(|cost| cost.contention).sum();
    Cost { contention: contention / costs.len() as f64, ..costs[0] }
}

impl HashSpread {
    /// The first time is under the scenario's own seed. None if all are equal.
    pub(super) fn of_times(times: &[Seconds]) -> Option<Self> {
        let fastest = times.iter().copied().reduce(Seconds::min)?;
        let slowest = times.iter().copied().reduce(Seconds::max)?;
        if fastest == slowest {
            return None;
        }
        Some(Self { draws: times.len(), own_seed: times[0], fastest, slowest })
    }
}
