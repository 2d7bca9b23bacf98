//! Everything that happened in one simulation of the scheduler.

use super::coupling::Io;
use super::ids::{JobId, RunId};
use super::job::Job;
use super::machine::{Allocation, HostShortage, Machine};
use super::rules::Rules;
use super::workload::Jobs;
use sim_base::ids::{DeviceId, LinkId, Part};
use sim_base::terms::cluster::Health;
use sim_base::terms::scheduling::{PendingReason, ScheduleSource};
use sim_base::units::{Bandwidth, Seconds};
use sim_fabric::cluster::Cluster;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// It has rented nodes, and waits until they have all started.
    Booting,
    Restarting,
    Reading,
    Computing,
    Writing,
    /// It writes a checkpoint to its nodes' NVMe.
    Staging,
    /// It has something to write, and waits until its last checkpoint has drained to storage.
    AwaitingDrain,
    /// It is a partial gang, which holds nodes idle while it waits for the rest.
    Holding,
}

impl Activity {
    pub(super) fn io(self) -> Option<Io> {
        match self {
            Self::Reading => Some(Io::Read),
            Self::Writing => Some(Io::Write),
            Self::Restarting | Self::Computing | Self::Holding => None,
            Self::Booting | Self::Staging | Self::AwaitingDrain => None,
        }
    }
}

/// What a job is doing, and how fast.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pace {
    pub activity: Activity,
    /// What each of its nodes sends.
    pub rate: Bandwidth,
    /// How many times longer this activity takes than at best. Infinite while it has no route.
    pub slowdown: f64,
    pub bottleneck: Option<LinkId>,
    /// It reads or writes in requests so small that disks reach their IOPS before their rate.
    pub has_small_requests: bool,
    /// What each of its nodes sends meanwhile of a staged checkpoint.
    pub drain_rate: Bandwidth,
}

impl Pace {
    /// Computing with no traffic and no slowdown.
    pub const FULL: Self = Self {
        activity: Activity::Computing,
        rate: Bandwidth::ZERO,
        slowdown: 1.0,
        bottleneck: None,
        has_small_requests: false,
        drain_rate: Bandwidth::ZERO,
    };
}

#[derive(Debug, Clone, Copy)]
pub(super) struct PaceChange {
    pub time: Seconds,
    pub pace: Pace,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    /// At its time limit.
    TimedOut,
    Preempted,
    Failed,
    /// It only held nodes for the rest of its gang.
    Held,
}

/// One stay of a job on its nodes.
#[derive(Debug, Clone)]
pub struct Run {
    pub job: JobId,
    pub start: Seconds,
    /// How long after `start` its rented nodes were all up.
    pub boot_time: Seconds,
    /// Infinite while it runs.
    pub end: Seconds,
    pub ending: Ending,
    pub allocation: Allocation,
    /// It passed a job that was pending.
    pub is_backfilled: bool,
    /// How many runs had ended when it started. This orders the starts and ends of one instant.
    pub ends_before_start: usize,
    /// The part of the job's run time that it did and that was kept.
    pub kept_work: Seconds,
    /// The part that it did in vain.
    pub lost_work: Seconds,
    /// It starts at `Pace::FULL`.
    pub(super) pace_changes: Vec<PaceChange>,
}

impl Run {
    /// When its job's wait was over.
    pub fn began(&self) -> Seconds {
        (self.start + self.boot_time).min(self.end)
    }

    pub fn is_running_at(&self, time: Seconds) -> bool {
        self.start <= time && time < self.end
    }

    pub(super) fn pace_at(&self, time: Seconds) -> Pace {
        let changes_so_far = self.pace_changes.partition_point(|change| change.time <= time);
        match self.pace_changes[..changes_so_far].last() {
            Some(change) => change.pace,
            None => Pace::FULL,
        }
    }
}

/// A job's first and last run, which are the same unless it was requeued.
#[derive(Debug, Clone, Copy)]
pub struct FirstAndLast {
    pub first: RunId,
    pub last: RunId,
}

/// What is down during an outage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failed {
    Part(Part),
    /// All its nodes and switches go down at one instant.
    Site(usize),
}

impl Failed {
    pub fn parts(self, cluster: &Cluster) -> Vec<Part> {
        match self {
            Self::Part(part) => vec![part],
            Self::Site(site) => {
                let devices = cluster.devices_at(site).map(Part::Device);
                devices.filter(|&part| cluster.health(part) != Health::Removed).collect()
            }
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Outage {
    pub failed: Failed,
    pub from: Seconds,
    pub until: Seconds,
}

/// One time that a rented node is paid for.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lease {
    pub node: DeviceId,
    pub from: Seconds,
    /// When it has started.
    pub ready: Seconds,
    /// Infinite while a job has it. Otherwise it ends then, unless a job takes the node before.
    pub until: Seconds,
}

/// Why a job will never finish.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GiveUpReason {
    /// No connected nodes of one type that it may use can hold it.
    FitsNowhere,
    /// The same where some nodes are rented, since no job spans those and the bought ones.
    FitsNeitherBoughtNorRented,
    HostTooSmall(HostShortage),
    /// The job's `rejection` says why.
    Rejected,
    LargerThanQuota,
    /// It is a replica whose hours passed while it was pending.
    DeadlinePassed,
    /// With the router's words, since a limit may be the cause as well as a cut.
    Unroutable(String),
    WouldWaitForever(PendingReason),
    CancelledByPreemption,
    /// It failed so many times in a row before any checkpoint.
    KeptFailing {
        failures: u8,
    },
    /// The whole simulation was stopped.
    EventLimit {
        limit: usize,
    },
}

#[derive(Debug, Clone)]
pub struct GivenUp {
    pub job: JobId,
    pub reason: GiveUpReason,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct ReasonChange {
    pub time: Seconds,
    pub job: JobId,
    pub reason: PendingReason,
}

#[derive(Debug, Clone)]
pub struct Timeline {
    pub rules: Rules,
    pub jobs: Jobs,
    pub source: ScheduleSource,
    /// As it was before any job.
    pub(super) machine: Machine,
    /// In order of start.
    pub runs: Vec<Run>,
    /// The runs that are over, in order of end.
    pub ended_runs: Vec<RunId>,
    /// By job: when it left for good, finished or not. Infinite until then.
    pub exit_times: Vec<Seconds>,
    pub given_up: Vec<GivenUp>,
    /// Only the reasons that cannot be told from the state of the machine.
    pub(super) reason_changes: Vec<ReasonChange>,
    pub(super) outages: Vec<Outage>,
    /// In order of their beginnings.
    pub(super) leases: Vec<Lease>,
    /// By team.
    pub(super) quota_gpus: Vec<f64>,
    /// Some job was to stage a checkpoint, and its nodes had no room for it.
    pub(super) lacked_room_to_stage: bool,
    /// The time that GPUs were free while some job was pending, summed over the GPUs.
    pub(super) idle_gpu_time_with_queue: Seconds,
    /// How far it has been played.
    pub now: Seconds,
    pub is_done: bool,
}

impl Timeline {
    pub(super) fn new(rules: Rules, jobs: Jobs, machine: Machine) -> Self {
        let job_count = jobs.jobs.len();
        Self {
            rules,
            jobs,
            source: ScheduleSource::Scheduler,
            machine,
            runs: Vec::with_capacity(job_count),
            ended_runs: Vec::with_capacity(job_count),
            exit_times: vec![Seconds::FOREVER; job_count],
            given_up: Vec::new(),
            reason_changes: Vec::new(),
            outages: Vec::new(),
            leases: Vec::new(),
            quota_gpus: Vec::new(),
            lacked_room_to_stage: false,
            idle_gpu_time_with_queue: Seconds::ZERO,
            now: Seconds::ZERO,
            is_done: false,
        }
    }

    pub(super) fn open_run(&mut self, job: JobId, allocation: Allocation) -> RunId {
        let id = RunId::new(self.runs.len());
        self.runs.push(Run {
            job,
            start: self.now,
            boot_time: Seconds::ZERO,
            end: Seconds::FOREVER,
            ending: Ending::Done,
            allocation,
            is_backfilled: false,
            ends_before_start: self.ended_runs.len(),
            kept_work: Seconds::ZERO,
            lost_work: Seconds::ZERO,
            pace_changes: Vec::new(),
        });
        id
    }

    pub(super) fn close_run(&mut self, id: RunId, ending: Ending) {
        let run = &mut self.runs[id];
        run.end = self.now;
        run.ending = ending;
        self.ended_runs.push(id);
    }

    /// Of several changes at one instant, only the last is kept.
    pub(super) fn record_pace(&mut self, run: RunId, pace: Pace) {
        let changes = &mut self.runs[run].pace_changes;
        changes.pop_if(|last| last.time == self.now);
        changes.push(PaceChange { time: self.now, pace });
    }

    /// Whether its runs are a log's own, which no rule has queued or placed.
    pub fn is_replay(&self) -> bool {
        self.source != ScheduleSource::Scheduler
    }

    pub fn job(&self, id: JobId) -> &Job {
        &self.jobs.jobs[id]
    }

    /// The end of the last run, or else how far it has been played.
    pub fn end(&self) -> Seconds {
        if !self.is_done {
            return self.now;
        }
        self.runs.iter().map(|run| run.end).fold(Seconds::ZERO, Seconds::max)
    }

    /// Nodes or processors stand in where there are no GPUs.
    pub fn gpus(&self, run: &Run) -> f64 {
        self.machine.zones[run.allocation.zone].gpus_in(run.allocation.slots)
    }

    /// The slots of a whole node in the zone of this run.
    pub fn slots_per_node(&self, run: &Run) -> u32 {
        self.machine.zones[run.allocation.zone].slots_per_node()
    }

    /// All that jobs can run on, in order.
    pub fn nodes(&self) -> Vec<DeviceId> {
        let mut nodes: Vec<DeviceId> =
            self.machine.zones.iter().flat_map(|zone| zone.levels.nodes()).copied().collect();
        nodes.sort_unstable();
        nodes
    }

    /// By job; None for one that never started. Holding nodes for a gang is no start.
    pub fn first_and_last_runs(&self) -> Vec<Option<FirstAndLast>> {
        let mut by_job: Vec<Option<FirstAndLast>> = vec![None; self.jobs.jobs.len()];
        for id in RunId::range(self.runs.len()) {
            let run = &self.runs[id];
            if run.ending != Ending::Held {
                let runs = by_job[run.job].get_or_insert(FirstAndLast { first: id, last: id });
                runs.last = id;
            }
        }
        by_job
    }
}
