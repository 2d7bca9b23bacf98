//! Plays an experiment to its end, and reads the result.

use super::experiment::{Experiment, Sent};
use super::flows::{self, Circumstances, FlowOutcome};
use super::offered::LoadOutcome;
use super::recording::Recording;
use super::side_traffic;
use crate::model::Model;
use sim_base::limits;
use sim_base::units::Seconds;
use sim_fabric::packet::{Deadlock, Picos, Simulation};

/// Between two looks at the progress and for a deadlock.
const HOPS_PER_STRETCH: u64 = 200_000;
/// What is sent again is not foreseen, so a run may make this many times the hops that the limit allows to start.
const OVERRUN: u64 = 2;
/// No run goes on longer than this, however slow its links.
const HORIZON: Seconds = Seconds::HOUR;

pub struct Outcome {
    /// At its end.
    pub run: Simulation,
    pub deadlock: Option<Deadlock>,
    /// It was stopped at the limit of work or of time.
    pub is_cut_short: bool,
    pub is_side_traffic_behind: bool,
    /// Empty unless flows were sent.
    pub flows: Vec<FlowOutcome>,
    pub load: Option<LoadOutcome>,
    /// The time of each run of a collective that ended.
    pub collective_times: Vec<Seconds>,
}

impl Experiment {
    /// `progress` hears the share done.
    pub fn play(&self, model: &Model, mut recording: Option<&mut Recording>, progress: &dyn Fn(f64)) -> Outcome {
        let mut run = self.start.clone();
        let horizon = Picos::of(HORIZON);
        let max_hops = OVERRUN * limits::PACKET_HOPS.max;
        let mut deadlock = None;
        let mut next_look = HOPS_PER_STRETCH;
        while !run.has_ended() && run.counters().hops < max_hops && run.now() < horizon {
            let until = recording.as_ref().map_or(horizon, |recording| recording.next_time().min(horizon));
            run.run(until, next_look - run.counters().hops);
            if let Some(recording) = &mut recording {
                recording.take(&run);
            }
            if run.counters().hops >= next_look {
                next_look = run.counters().hops + HOPS_PER_STRETCH;
                progress(self.share_done(&run));
                deadlock = deadlock.or_else(|| run.deadlock());
                if deadlock.is_some() && run.is_open_ended() {
                    break;
                }
            }
        }
        let deadlock = deadlock.or_else(|| run.deadlock());
        self.outcome(model, run, deadlock)
    }

    fn share_done(&self, run: &Simulation) -> f64 {
        let counters = run.counters();
        if let Some(end) = run.setup().end {
            return run.now().seconds() / end.seconds();
        }
        let useful_hops = counters.hops as f64 * counters.delivered as f64 / counters.sent.max(1) as f64;
        (useful_hops / self.expected_hops).min(1.0)
    }

    fn outcome(&self, model: &Model, run: Simulation, deadlock: Option<Deadlock>) -> Outcome {
        let mut outcome = Outcome {
            is_cut_short: !run.has_ended() && deadlock.is_none(),
            is_side_traffic_behind: side_traffic::falls_behind(&run),
            run,
            deadlock,
            flows: Vec::new(),
            load: None,
            collective_times: Vec::new(),
        };
        match &self.sent {
            Sent::Flows(flows) => {
                let around = Circumstances {
                    is_deadlocked: outcome.deadlock.is_some(),
                    has_side_traffic: self.side_traffic.iter().any(|side| !side.has_own_network),
                };
                outcome.flows = flows::outcomes(model, flows, &outcome.run, around);
            }
            Sent::Load(offered) => outcome.load = Some(offered.outcome(&outcome.run)),
            Sent::Collective(_) => {
                let mut start = Picos::ZERO;
                for &end in &outcome.run.counters().repeat_ends {
                    outcome.collective_times.push((end - start).seconds());
                    start = end;
                }
            }
        }
        outcome
    }
}
