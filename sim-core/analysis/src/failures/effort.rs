//! How many failures are tried, and which figures are worked out. Effort is counted in steps, so it is the same
//! everywhere. A step is about a microsecond of a native build.

use super::candidates::Candidates;
use super::kinds::Kind;
use super::loss::Measure;
use super::trial::Baseline;
use crate::model::Model;
use sim_base::terms::cluster::Net;

/// Further members of each kind are tried until this is spent.
const USUAL_STEPS: u64 = 2_000_000;
/// Their bisections may take this beside it. After that, they are compared without.
const USUAL_SEARCH_STEPS: u64 = 1_000_000;
/// A figure is skipped if one trial of each kind would take more with it.
const MAX_STEPS: u64 = 15_000_000;
/// Once the searches for bisections have taken this, the kinds that are left go without.
const MAX_SEARCH_STEPS: u64 = 8_000_000;

const STEPS_PER_TRIAL: u64 = 1000;
/// To copy the cluster and see who is cut off.
const COPY_STEPS_PER_CABLE: u64 = 1;
const BISECTION_STEPS_PER_CABLE: u64 = 2;
const TRAINING_STEPS_PER_GPU: u64 = 15;
const TRAINING_STEPS_PER_EVENT: u64 = 5;
const ALL_TO_ALL_STEPS_PER_GPU: u64 = 4;
/// What a rule that hashes adds to either, since it routes each flow by itself.
const HASHING_STEPS_PER_GPU: u64 = 50;
const TRUNKS_SEARCHED_PER_STEP: u64 = 500;
/// A rule that detours searches so many times as much, and does so for about so many collectives of a training step.
const SEARCHES_WITH_DETOURS: u64 = 6;
const COLLECTIVES_WITH_DETOURS: u64 = 2;
/// A bisection counts its own work, in smaller steps.
const BISECTION_WORK_PER_STEP: u64 = 100;

pub struct Effort {
    /// Those that can be afforded.
    pub measures: Vec<Measure>,
    copying_steps: u64,
    measuring_steps: u64,
    /// Those of the trials so far, apart from their bisections' searches.
    trial_steps: u64,
    search_steps: u64,
}

impl Effort {
    pub fn of(model: &Model, kinds: &[Candidates]) -> Self {
        let copying_steps = STEPS_PER_TRIAL + COPY_STEPS_PER_CABLE * model.cluster.cable_count() as u64;
        // The whole cluster is measured too.
        let mut first_trials = 1;
        for candidates in kinds {
            if touches_compute(candidates.kind) {
                first_trials += candidates.needed as u64;
            }
        }
        let mut measuring_steps = 0;
        let mut measures = Vec::new();
        for measure in Measure::ALL {
            let steps = steps_of(model, measure);
            if first_trials * (copying_steps + measuring_steps + steps) <= MAX_STEPS {
                measuring_steps += steps;
                measures.push(measure);
            }
        }
        Self { measures, copying_steps, measuring_steps, trial_steps: 0, search_steps: 0 }
    }

    pub fn note_trial(&mut self, kind: Kind, baseline: &Baseline) {
        self.trial_steps += self.copying_steps;
        if touches_compute(kind) {
            self.trial_steps += self.measuring_steps + TRAINING_STEPS_PER_EVENT * baseline.step_events() as u64;
        }
        self.search_steps = baseline.bisection_work() / BISECTION_WORK_PER_STEP;
    }

    /// Of the usual effort. The first trial of each kind may take it beyond 1.
    pub fn share_spent(&self) -> f64 {
        self.trial_steps as f64 / USUAL_STEPS as f64
    }

    pub fn allows_further_searches(&self) -> bool {
        self.search_steps < USUAL_SEARCH_STEPS
    }

    pub fn allows_needed_searches(&self) -> bool {
        self.search_steps < MAX_SEARCH_STEPS
    }
}

/// A loss on another network changes none of the figures.
fn touches_compute(kind: Kind) -> bool {
    match kind {
        Kind::Switch { network, .. } | Kind::Cable { network, .. } | Kind::LongLink(network) => network == Net::Compute,
        Kind::GlobalCable | Kind::Rack(_) | Kind::Site => true,
    }
}

fn steps_of(model: &Model, measure: Measure) -> u64 {
    let cluster = &model.cluster;
    let network = &model.network;
    let gpus: u64 = network.nodes.iter().map(|&node| cluster.gpus(node).max(1) as u64).sum();
    let detours = model.scenario().fabric.routing().detours();
    let routing = if detours { SEARCHES_WITH_DETOURS * routing_steps(model) } else { routing_steps(model) };
    let hashing = if model.routing.rule.properties().is_hashed { HASHING_STEPS_PER_GPU * gpus } else { 0 };
    match measure {
        Measure::Bisection => BISECTION_STEPS_PER_CABLE * cluster.cable_count() as u64,
        Measure::AllToAll => ALL_TO_ALL_STEPS_PER_GPU * gpus + routing + hashing,
        // Without detours, a step's few partners need only short searches.
        Measure::Training if detours => TRAINING_STEPS_PER_GPU * gpus + COLLECTIVES_WITH_DETOURS * routing,
        Measure::Training => TRAINING_STEPS_PER_GPU * gpus + hashing,
    }
}

/// A search of every trunk for each switch that has nodes.
fn routing_steps(model: &Model) -> u64 {
    let network = &model.network;
    let mut leaves = Vec::new();
    for &node in &network.nodes {
        leaves.extend(network.nics[node].iter().map(|nic| nic.peer));
    }
    leaves.sort_unstable();
    leaves.dedup();
    leaves.len() as u64 * model.router().trunks_searched() as u64 / TRUNKS_SEARCHED_PER_STEP
}
