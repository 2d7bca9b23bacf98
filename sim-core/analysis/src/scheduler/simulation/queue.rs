//! The queue of pending jobs: which are accepted, in which order they stand, and why they wait.

use super::Simulation;
use super::accounts::Account;
use super::events::Event;
use crate::scheduler::ids::JobId;
use crate::scheduler::timeline::{GiveUpReason, ReasonChange, Timeline};
use sim_base::terms::scheduling::PendingReason;
use sim_base::units::Seconds;
use sim_scenario::schema::workload::{Order, Quotas};

/// It repeats what backfill needs to know of the job, so that a long queue is quick to search.
#[derive(Debug, Clone, Copy)]
pub struct PendingJob {
    pub job: JobId,
    /// The fewest slots that it requests of any zone.
    pub min_slots: u64,
    /// Backfill expects it to run this long: its time limit, or its true run time if it has no limit.
    pub estimate: Seconds,
    pub reason: PendingReason,
}

/// The queue is in the order of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueueRank {
    standing: u64,
    job: JobId,
}

impl QueueRank {
    fn of(job: JobId, timeline: &Timeline, accounts: &[Account]) -> Self {
        let standing = match timeline.rules.order {
            Order::Arrival => 0,
            Order::Priority => i32::MAX.abs_diff(timeline.job(job).priority).into(),
            // Usage is not negative, so it orders as its bits do.
            Order::FairShare => accounts[timeline.job(job).team].usage_per_share().0.to_bits(),
        };
        Self { standing, job }
    }
}

/// The least that a job requests of any zone.
#[derive(Debug, Clone, Copy)]
struct MinRequest {
    slots: u64,
    /// Those that count against its team's quota.
    gpus: f64,
}

impl Simulation {
    /// Queues a job, or rejects it if it could never run.
    pub(super) fn enqueue(&mut self, id: JobId) {
        let min_request = match self.admit(id) {
            Ok(min_request) => min_request,
            Err(reason) => {
                self.give_up(id, reason);
                return;
            }
        };
        let job = self.job(id);
        let pending =
            PendingJob { job: id, min_slots: min_request.slots, estimate: job.estimate(), reason: PendingReason::Full };
        let deadline = job.deadline();
        // Like the time in `sbatch --switches=count@time`, `level_wait` limits the wait for nodes close together.
        let stops_waiting_for_shape = job.submit + self.rules().level_wait;
        self.queue.insert(self.place_in_queue(id), pending);
        self.join_lookalikes(pending);
        for time in [deadline, stops_waiting_for_shape] {
            if time > self.now() {
                self.events.push(time, Event::Timer);
            }
        }
    }

    /// Why the job would be given up as soon as it is submitted, if it would.
    pub fn why_never_runs(&self, id: JobId) -> Option<GiveUpReason> {
        self.admit(id).err()
    }

    fn admit(&self, id: JobId) -> Result<MinRequest, GiveUpReason> {
        let job = self.job(id);
        if job.rejection().is_some() {
            return Err(GiveUpReason::Rejected);
        }
        let Some(min_request) = self.min_request(id) else {
            return Err(match self.machine.host_shortage(job) {
                Some(shortage) => GiveUpReason::HostTooSmall(shortage),
                None if self.machine.zones.iter().any(|zone| zone.is_on_demand) => {
                    GiveUpReason::FitsNeitherBoughtNorRented
                }
                None => GiveUpReason::FitsNowhere,
            });
        };
        if self.rules().quotas == Quotas::Strict && self.accounts[job.team].exceeds_quota(min_request.gpus) {
            return Err(GiveUpReason::LargerThanQuota);
        }
        Ok(min_request)
    }

    /// None if no zone can ever run the job.
    fn min_request(&self, job: JobId) -> Option<MinRequest> {
        let mut min: Option<MinRequest> = None;
        for zone in self.machine.zone_ids() {
            let Some(request) = self.machine.request(zone, self.job(job)) else {
                continue;
            };
            let slots = request.slots;
            let gpus = self.machine.zones[zone].owned_gpus_in(slots);
            min = Some(match min {
                Some(min) => MinRequest { slots: min.slots.min(slots), gpus: min.gpus.min(gpus) },
                None => MinRequest { slots, gpus },
            });
        }
        min
    }

    /// Under fair share it holds until the clock moves.
    pub(super) fn rank(&self, job: JobId) -> QueueRank {
        QueueRank::of(job, &self.timeline, &self.accounts)
    }

    /// How many pending jobs come before this rank.
    pub(super) fn place_of_rank(&self, rank: QueueRank) -> usize {
        self.queue.partition_point(|other| self.rank(other.job) < rank)
    }

    fn place_in_queue(&self, job: JobId) -> usize {
        // Under fair share every pass sorts the queue afresh.
        if self.rules().order == Order::FairShare {
            return self.queue.len();
        }
        // Most jobs belong at the back, which needs no search.
        if self.queue.back().is_none_or(|last| self.rank(last.job) <= self.rank(job)) {
            return self.queue.len();
        }
        self.place_of_rank(self.rank(job))
    }

    pub(super) fn sort_queue_by_fair_share(&mut self) {
        let rank = |pending: &PendingJob| QueueRank::of(pending.job, &self.timeline, &self.accounts);
        self.queue.make_contiguous().sort_by_key(rank);
    }

    /// Takes the job at `index` off the queue.
    pub(super) fn dequeue(&mut self, index: usize) -> Option<PendingJob> {
        let pending = self.queue.remove(index)?;
        self.leave_lookalikes(pending);
        Some(pending)
    }

    /// An inference replica that is still pending when it should have ended is no longer wanted.
    pub(super) fn drop_jobs_past_deadline(&mut self) {
        let timeline = &self.timeline;
        let is_expired = |job: JobId| timeline.job(job).deadline() <= timeline.now;
        let expired: Vec<PendingJob> = self.queue.iter().copied().filter(|pending| is_expired(pending.job)).collect();
        self.queue.retain(|pending| !is_expired(pending.job));
        for pending in expired {
            self.leave_lookalikes(pending);
            self.give_up(pending.job, GiveUpReason::DeadlinePassed);
        }
    }

    /// Whether the job would take its team beyond its quota if it started.
    pub(super) fn would_exceed_quota(&self, job: JobId) -> bool {
        if self.machine.is_rented_for(self.job(job)) {
            return false;
        }
        let gpus = self.min_request(job).map_or(0.0, |request| request.gpus);
        let account = &self.accounts[self.job(job).team];
        account.exceeds_quota(account.running_gpus + gpus)
    }

    /// Records why the job at `index` of the queue still waits, unless `playback` can work that out afterwards.
    pub(super) fn record_reason(&mut self, index: usize, reason: PendingReason) {
        let needs_record = match reason {
            PendingReason::Quota | PendingReason::Topology | PendingReason::Queue | PendingReason::Reservation => true,
            PendingReason::Full | PendingReason::Fragmented | PendingReason::Window => false,
            PendingReason::NodeDown | PendingReason::NodeBusy | PendingReason::Logged => false,
            PendingReason::Cores | PendingReason::Ram | PendingReason::Nvme | PendingReason::Site => false,
        };
        let pending = self.queue[index];
        if needs_record && pending.reason != reason {
            self.queue[index].reason = reason;
            self.leave_lookalikes(pending);
            self.join_lookalikes(self.queue[index]);
            let change = ReasonChange { time: self.timeline.now, job: pending.job, reason };
            self.timeline.reason_changes.push(change);
        }
    }
}
