//! How much a job reads and writes, and what that costs the disks.

use super::Simulation;
use crate::model::Model;
use crate::scheduler::coupling::Io;
use crate::scheduler::ids::{JobId, RunId};
use crate::scheduler::iops::{self, Requests};
use crate::scheduler::timeline::Activity;
use sim_base::terms::scheduling::JobKind;
use sim_base::units::{Bytes, Seconds, Volume};

/// What each node of a job reads and writes.
#[derive(Default)]
pub struct IoPerNode {
    /// At its start: the dataset, and the checkpoint if it resumes from one.
    pub input: Volume,
    pub checkpoint: Volume,
    /// How many times as long as at their rate the disks take over each of the two, for its small requests.
    pub read_cost: f64,
    pub write_cost: f64,
}

impl Simulation {
    pub(super) fn io_per_node(&self, model: &Model, run: RunId) -> IoPerNode {
        let run = &self.timeline.runs[run];
        let job = self.job(run.job);
        let allocation = &run.allocation;
        // A logged job comes from a real cluster's log, so its run time includes its reads and writes already.
        if !self.routes.has_storage || job.is_logged || allocation.nodes.is_empty() {
            return IoPerNode::default();
        }
        let storage = &model.scenario().workload.storage;
        let dataset = if job.kind == JobKind::Training { storage.dataset } else { Bytes(0) };
        let checkpoint = self.written_per_whole_node(model, run.job);
        let resumes = self.progress[run.job].saved_work > Seconds::ZERO;
        let restored = if resumes { checkpoint } else { Bytes(0) };
        let input = Bytes(dataset.0 + restored.0);
        let slots_per_node = f64::from(self.machine.zones[allocation.zone].slots_per_node());
        let share_of_node = allocation.slots as f64 / (allocation.nodes.len() as f64 * slots_per_node);
        IoPerNode {
            input: input.volume() * share_of_node,
            checkpoint: checkpoint.volume() * share_of_node,
            read_cost: iops::cost_of_reading(storage, dataset.volume(), restored.volume()),
            write_cost: Requests::Checkpoints.cost(storage),
        }
    }

    pub(super) fn written_per_whole_node(&self, model: &Model, job: JobId) -> Bytes {
        let storage = &model.scenario().workload.storage;
        match self.job(job).kind {
            JobKind::Training => storage.checkpoint(),
            JobKind::Simulation => storage.output,
            JobKind::Batch | JobKind::Inference => Bytes(0),
        }
    }

    /// It is 1 for an activity that uses no storage.
    pub(super) fn disk_cost(&self, model: &Model, run: RunId, activity: Activity) -> f64 {
        match activity.io() {
            Some(Io::Read) => self.io_per_node(model, run).read_cost,
            Some(Io::Write) => self.io_per_node(model, run).write_cost,
            None => 1.0,
        }
    }
}
