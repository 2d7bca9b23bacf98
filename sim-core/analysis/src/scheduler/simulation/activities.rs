//! A job on its nodes: it restarts, reads, and then computes and writes in turns, as fast as the fabric allows.
//! Each of these is an activity.
//!
//! It computes more slowly by what its `communication` adds, and stands still while it writes a checkpoint. With no
//! storage nodes, reads and writes take no time.

use super::Simulation;
use super::io::IoPerNode;
use crate::model::Model;
use crate::scheduler::ids::JobId;
use crate::scheduler::timeline::{Activity, Ending};
use sim_base::terms::scheduling::JobKind;
use sim_base::units::{Seconds, Volume};

// These two keep rounding from passing for a difference.
/// A job with no more than this left at its time limit has finished.
const NEGLIGIBLE_WORK: Seconds = Seconds(1e-6);
const FINISHED_SHARE: f64 = 1.0 - 1e-12;

/// A replica computes until its deadline stops it.
const ENDLESS_WORK: Seconds = Seconds(f64::MAX);

/// How much there is to do in one activity.
#[derive(Clone, Copy)]
enum Amount {
    Time(Seconds),
    Data(Volume),
}

impl Amount {
    fn is_nothing(self) -> bool {
        match self {
            Self::Time(time) => time <= Seconds::ZERO,
            Self::Data(data) => data <= Volume::ZERO,
        }
    }
}

impl Simulation {
    pub(super) fn on_activity_end(&mut self, model: &Model, job: JobId) {
        let now = self.now();
        let is_replica = self.job(job).is_replica();
        let Some(running) = &mut self.running[job] else {
            return;
        };
        let is_out_of_time = now >= running.must_stop_at;
        if is_out_of_time && is_replica {
            self.leave(model, job, Ending::Done);
        } else if is_out_of_time && running.remaining_at(now) > NEGLIGIBLE_WORK {
            self.leave(model, job, Ending::TimedOut);
        } else {
            running.remaining = Seconds::ZERO;
            let finished = running.pace.activity;
            self.begin_next(model, job, finished);
        }
    }

    pub(super) fn begin_next(&mut self, model: &Model, job: JobId, finished: Activity) {
        let Some(running) = &self.running[job] else {
            return;
        };
        let work_done = running.work_after_activity;
        let run = running.run;
        let is_finished = work_done >= self.job(job).run_time * FINISHED_SHARE;
        match finished {
            Activity::Booting => self.begin_on_ready_nodes(model, job),
            Activity::Restarting => self.begin(model, job, Activity::Reading),
            Activity::Computing | Activity::AwaitingDrain => {
                let activity = self.way_to_write(model, job, is_finished);
                self.begin(model, job, activity);
            }
            Activity::Staging => {
                self.begin_drain(model, job, run);
                self.begin(model, job, Activity::Computing);
            }
            Activity::Writing if is_finished => self.leave(model, job, Ending::Done),
            Activity::Reading | Activity::Writing | Activity::Holding => {
                self.progress[job].saved_work = work_done;
                self.begin(model, job, Activity::Computing);
            }
        }
    }

    fn leave(&mut self, model: &Model, job: JobId, ending: Ending) {
        self.stop(model, job, ending);
        self.record_exit(job);
    }

    /// Goes on to the next activity at once if there is nothing to do in this one.
    pub(super) fn begin(&mut self, model: &Model, job: JobId, activity: Activity) {
        let Some(running) = &self.running[job] else {
            return;
        };
        let io = self.io_per_node(model, running.run);
        let amount = match activity {
            Activity::Booting => Amount::Time(self.timeline.runs[running.run].boot_time),
            Activity::Staging => Amount::Time(self.staging_time(model, running.run)),
            // The end of the drain ends it.
            Activity::AwaitingDrain => Amount::Time(Seconds::FOREVER),
            Activity::Restarting => Amount::Time(model.scenario().workload.failures.restart_time),
            Activity::Reading => Amount::Data(io.input),
            Activity::Writing => Amount::Data(io.checkpoint),
            Activity::Computing | Activity::Holding => {
                Amount::Time(self.work_until_next_write(model, job, running.work_after_activity, &io))
            }
        };
        if amount.is_nothing() {
            self.begin_next(model, job, activity);
            return;
        }
        let pace = self.route(model, job, activity);
        let Some(running) = &mut self.running[job] else {
            return;
        };
        running.updated_at = self.timeline.now;
        running.remaining = match amount {
            Amount::Time(time) => time,
            Amount::Data(data) => data / running.full_rate,
        };
        if activity == Activity::Computing {
            running.work_after_activity += running.remaining;
        }
        self.set_pace(job, pace);
    }

    fn work_until_next_write(&self, model: &Model, job: JobId, work_done: Seconds, io: &IoPerNode) -> Seconds {
        if self.job(job).is_replica() {
            return ENDLESS_WORK;
        }
        let work_left = self.job(job).run_time - work_done;
        if io.checkpoint > Volume::ZERO { work_left.min(self.checkpoint_interval(model, job)) } else { work_left }
    }

    /// Infinite for a job that writes no checkpoints.
    pub(super) fn checkpoint_interval(&self, model: &Model, job: JobId) -> Seconds {
        let interval = model.scenario().workload.storage.checkpoint_every;
        let writes_checkpoints = match self.job(job).kind {
            JobKind::Training | JobKind::Simulation => interval > Seconds::ZERO,
            JobKind::Batch | JobKind::Inference => false,
        };
        if writes_checkpoints { interval } else { Seconds::FOREVER }
    }
}
