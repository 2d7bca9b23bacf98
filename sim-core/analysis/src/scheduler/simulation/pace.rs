//! A job's pace: its present activity, with the rate and the slowdown that the fabric and its GPUs give it.

use super::Simulation;
use crate::scheduler::ids::{JobId, RunId};
use crate::scheduler::machine::Allocation;
use crate::scheduler::timeline::{Activity, Pace};
use sim_base::units::{Bandwidth, Seconds};
use sim_scenario::schema::workload::{JobPattern, Sharing};

// These two keep rounding from passing for a difference.
const FULL_RATE_SHARE: f64 = 1.0 - 1e-9;
const SLOWDOWN_TOLERANCE: f64 = 1e-12;

impl Simulation {
    /// Gives each job its max-min share of the links, and slows it accordingly.
    pub(super) fn share_the_fabric(&mut self) {
        for (job, share) in self.flows.changed_shares(&self.routes.capacities) {
            let fair_rate = Bandwidth::from_bytes_per_second(share.rate);
            if let Some(draining_job) = self.drained_by(job) {
                self.set_drain_rate(draining_job, fair_rate);
                continue;
            }
            let Some(running) = &self.running[job] else {
                continue;
            };
            let is_held_back = fair_rate < running.full_rate * FULL_RATE_SHARE;
            let rate = if is_held_back { fair_rate } else { running.full_rate };
            let bottleneck = if is_held_back { share.bottleneck } else { None };
            let network_slowdown = running.full_rate / rate;
            let slowdown = if running.pace.activity == Activity::Computing {
                running.computing_slowdown(network_slowdown)
            } else {
                network_slowdown
            };
            let has_new_slowdown = (slowdown / running.pace.slowdown - 1.0).abs() > SLOWDOWN_TOLERANCE;
            if has_new_slowdown || bottleneck != running.pace.bottleneck {
                self.set_pace(job, Pace { rate, slowdown, bottleneck, ..running.pace });
            }
        }
    }

    /// Counts the work done at the old pace, and moves the end of the activity to where the new pace puts it.
    pub(super) fn set_pace(&mut self, job: JobId, mut pace: Pace) {
        let now = self.now();
        let Some(running) = &mut self.running[job] else {
            return;
        };
        running.remaining = running.remaining_at(now);
        running.updated_at = now;
        if let Some(drain) = &running.drain {
            pace.drain_rate = drain.rate;
        } else {
            pace.drain_rate = Bandwidth::ZERO;
        }
        if running.pace != pace {
            self.timeline.record_pace(running.run, pace);
        }
        running.pace = pace;
        let end = if running.remaining > Seconds::ZERO { now + running.remaining * pace.slowdown } else { now };
        self.events.set_activity_end(job, end.min(running.must_stop_at));
    }

    /// Updates the job of a run that has started or stopped, and the jobs that take turns on a GPU with it.
    pub(super) fn update_compute_slowdowns(&mut self, run: RunId) {
        let rules = self.rules();
        let run = &self.timeline.runs[run];
        let shares_a_gpu = self.job(run.job).size.is_part_of_a_gpu() && !run.allocation.gpus.is_empty();
        let takes_turns = shares_a_gpu && rules.sharing == Sharing::TimeSlices;
        let affected = if takes_turns { self.jobs_on_same_gpu(&run.allocation) } else { vec![run.job] };

        let mut slowdown = 1.0;
        // These partitions are MIG instances, and not Slurm's partitions.
        if shares_a_gpu && rules.sharing == Sharing::Mig {
            slowdown = 1.0 + rules.sharing_overhead;
        } else if affected.len() > 1 {
            let gpus_wanted: f64 = affected.iter().map(|&job| self.job(job).size.amount()).sum();
            slowdown = (1.0 + rules.sharing_overhead) * gpus_wanted.max(1.0);
        }
        // A job is as slow as its slowest node, unless its step is played, which tells that more exactly.
        let is_played = self.job(run.job).pattern == JobPattern::Training;
        if !is_played && run.allocation.nodes.iter().any(|&node| self.machine.is_slow[node]) {
            slowdown *= rules.slow_factor;
        }
        for job in affected {
            self.set_compute_slowdown(job, slowdown);
        }
    }

    fn jobs_on_same_gpu(&self, allocation: &Allocation) -> Vec<JobId> {
        let mut jobs = Vec::new();
        for &job in &self.running_jobs {
            let Some(running) = &self.running[job] else {
                continue;
            };
            let other = &self.timeline.runs[running.run].allocation;
            if other.nodes == allocation.nodes && other.gpus == allocation.gpus {
                jobs.push(job);
            }
        }
        jobs
    }

    fn set_compute_slowdown(&mut self, job: JobId, compute_slowdown: f64) {
        let Some(running) = &mut self.running[job] else {
            return;
        };
        let pace = running.pace;
        let fabric_slowdown = pace.slowdown / running.compute_slowdown;
        running.compute_slowdown = compute_slowdown;
        if pace.activity == Activity::Computing && running.remaining > Seconds::ZERO {
            self.set_pace(job, Pace { slowdown: fabric_slowdown * compute_slowdown, ..pace });
        }
    }
}
