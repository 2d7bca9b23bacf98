//! A job's start and end: its allocation, its team's account, and how much of its work outlasts the run.

use super::Simulation;
use super::pass::Turn;
use super::staging::Drain;
use crate::model::Model;
use crate::scheduler::communication::JobTraffic;
use crate::scheduler::ids::{JobId, RunId};
use crate::scheduler::machine::Allocation;
use crate::scheduler::timeline::{Activity, Ending, GiveUpReason, Pace};
use sim_base::units::{Bandwidth, Seconds, Volume};
use sim_fabric::routing::Footprint;
use sim_scenario::schema::workload::{Preemption, Sharing};

/// A job that fails this often in a row without saving any work would never finish.
const MAX_FRUITLESS_FAILURES: u8 = 100;

/// What outlasts a job's runs.
#[derive(Debug, Clone, Copy, Default)]
pub struct Progress {
    /// The part of its run time that a checkpoint holds.
    pub saved_work: Seconds,
    fruitless_failures: u8,
    has_run: bool,
}

/// Work is measured in the time that it takes with no slowdown.
#[derive(Debug)]
pub struct RunningJob {
    pub run: RunId,
    /// Its index among the running jobs.
    place: usize,
    /// This says what it is doing now, at which network rate, and with which slowdown.
    pub pace: Pace,
    /// The work that was left of its present activity at `updated_at`.
    pub remaining: Seconds,
    pub updated_at: Seconds,
    /// The part of its run time that will be done when the present activity ends.
    pub work_after_activity: Seconds,
    work_at_start: Seconds,
    /// What each node would send if no link held it back.
    pub full_rate: Bandwidth,
    /// What it sends while it computes. It is kept over a checkpoint, and routed afresh if a failure touches it.
    pub traffic: Option<JobTraffic>,
    /// Where that traffic goes. It is found when the first part fails.
    pub footprint: Option<Footprint>,
    /// The staged checkpoint that is on its way to storage.
    pub drain: Option<Drain>,
    /// What a slow node or a shared GPU costs it, whatever the fabric does.
    pub compute_slowdown: f64,
    /// As backfill sees it.
    pub expected_end: Seconds,
    /// Its deadline, or its time limit where that is enforced.
    pub must_stop_at: Seconds,
}

impl RunningJob {
    pub fn remaining_at(&self, now: Seconds) -> Seconds {
        let done_since = (now - self.updated_at) / self.pace.slowdown;
        (self.remaining - done_since).max(Seconds::ZERO)
    }

    /// How many times as long it computes if its transfers take `network_slowdown` times as long.
    pub fn computing_slowdown(&self, network_slowdown: f64) -> f64 {
        let stretch = self.traffic.as_ref().map(|traffic| traffic.stretch).unwrap_or_default();
        self.compute_slowdown * stretch.slowdown(network_slowdown)
    }

    /// The part of its run time that is done.
    fn work_at(&self, now: Seconds) -> Seconds {
        if self.pace.activity == Activity::Computing {
            self.work_after_activity - self.remaining_at(now)
        } else {
            self.work_after_activity
        }
    }
}

impl Simulation {
    pub(super) fn start(&mut self, model: &Model, id: JobId, allocation: Allocation, turn: Turn) {
        let now = self.now();
        let boot_time = self.rent(model, &allocation);
        let job = self.timeline.job(id);
        let expected_end = now + boot_time + job.estimate();
        let must_stop_at = match job.time_limit {
            Some(limit) if model.scenario().workload.kill_at_limit => now + boot_time + limit,
            _ => job.deadline(),
        };
        self.machine.allocate(&allocation);
        self.expected_ends[allocation.zone].insert(expected_end, allocation.slots);
        self.accounts[job.team].running_gpus += self.machine.zones[allocation.zone].owned_gpus_in(allocation.slots);
        let has_nodes = !allocation.nodes.is_empty();
        let run = self.timeline.open_run(id, allocation);
        self.timeline.runs[run].is_backfilled = turn.is_backfill;
        self.timeline.runs[run].boot_time = boot_time;

        let saved_work = self.progress[id].saved_work;
        self.running[id] = Some(Box::new(RunningJob {
            run,
            place: self.running_jobs.len(),
            pace: Pace::FULL,
            remaining: Seconds::ZERO,
            updated_at: now,
            work_after_activity: saved_work,
            work_at_start: saved_work,
            full_rate: Bandwidth::ZERO,
            traffic: None,
            footprint: None,
            drain: None,
            compute_slowdown: 1.0,
            expected_end,
            must_stop_at,
        }));
        self.running_jobs.push(id);
        self.count_preemptible_slots(run, u64::saturating_add);
        if has_nodes {
            self.update_compute_slowdowns(run);
        }
        if boot_time > Seconds::ZERO {
            self.begin(model, id, Activity::Booting);
        } else {
            self.begin_on_ready_nodes(model, id);
        }
    }

    pub(super) fn begin_on_ready_nodes(&mut self, model: &Model, id: JobId) {
        let first_activity = if self.progress[id].has_run { Activity::Restarting } else { Activity::Reading };
        self.progress[id].has_run = true;
        self.begin(model, id, first_activity);
    }

    /// Ends the job's run and frees its allocation.
    pub(super) fn stop(&mut self, model: &Model, job: JobId, ending: Ending) {
        let Some(running) = self.running[job].take() else {
            return;
        };
        self.running_jobs.swap_remove(running.place);
        if let Some(&moved) = self.running_jobs.get(running.place)
            && let Some(moved) = &mut self.running[moved]
        {
            moved.place = running.place;
        }
        self.count_preemptible_slots(running.run, u64::saturating_sub);
        self.events.cancel_activity_end(job);
        self.flows.remove(&self.routes.capacities, job);
        if running.drain.is_some() {
            self.flows.remove(&self.routes.capacities, self.flow_of_drain(job));
        }
        self.record_work(model, job, &running, ending);

        let run = &self.timeline.runs[running.run];
        self.machine.release(&run.allocation);
        self.expected_ends[run.allocation.zone].remove(running.expected_end, run.allocation.slots);
        let gpus = self.machine.zones[run.allocation.zone].owned_gpus_in(run.allocation.slots);
        let account = &mut self.accounts[self.timeline.job(job).team];
        account.running_gpus = (account.running_gpus - gpus).max(0.0);
        if self.rules().sharing == Sharing::TimeSlices && !run.allocation.gpus.is_empty() {
            self.update_compute_slowdowns(running.run);
        }
        self.plan_release(model, running.run);
        self.timeline.close_run(running.run, ending);
    }

    /// Stops a job before its end and requeues it, unless that would be of no use.
    pub(super) fn interrupt(&mut self, model: &Model, job: JobId, ending: Ending) {
        self.stop(model, job, ending);
        if ending == Ending::Preempted && self.rules().preemption == Preemption::Cancel {
            self.give_up(job, GiveUpReason::CancelledByPreemption);
        } else if self.progress[job].fruitless_failures >= MAX_FRUITLESS_FAILURES {
            self.give_up(job, GiveUpReason::KeptFailing { failures: MAX_FRUITLESS_FAILURES });
        } else if self.job(job).deadline() > self.now() {
            self.requeued.push(job);
        } else {
            self.record_exit(job);
        }
    }

    /// Settles how much of the run's work is kept and how much is lost.
    fn record_work(&mut self, model: &Model, job: JobId, running: &RunningJob, ending: Ending) {
        let now = self.now();
        let is_replica = self.job(job).is_replica();
        let saved_work = self.work_saved_at_stop(model, job, running, ending);
        let run = &mut self.timeline.runs[running.run];
        let progress = &mut self.progress[job];
        if is_replica {
            run.kept_work = (now - run.began()).max(Seconds::ZERO);
        } else {
            run.kept_work = saved_work - running.work_at_start;
            run.lost_work = running.work_at(now) - saved_work;
            progress.saved_work = saved_work;
        }
        if run.kept_work > Seconds::ZERO || ending != Ending::Failed {
            progress.fruitless_failures = 0;
        } else {
            progress.fruitless_failures += 1;
        }
    }

    /// The part of the job's run time that it will not have to do again.
    fn work_saved_at_stop(&self, model: &Model, job: JobId, running: &RunningJob, ending: Ending) -> Seconds {
        let work_done = running.work_at(self.now());
        match (ending, self.rules().preemption) {
            (Ending::Done, _) | (Ending::Preempted, Preemption::Checkpoint) => return work_done,
            (Ending::Preempted, Preemption::Cancel) => return running.work_at_start,
            _ => {}
        }
        let last_written = self.progress[job].saved_work;
        let interval = self.checkpoint_interval(model, job);
        // Checkpoints that take no time make no events, so the last one has to be worked out.
        let are_checkpoints_free = self.io_per_node(model, running.run).checkpoint == Volume::ZERO;
        if are_checkpoints_free && interval.is_finite() {
            return last_written.max((work_done / interval).floor() * interval);
        }
        last_written
    }
}
