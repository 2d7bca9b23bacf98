//! A pass through a long queue in which no job reserves, but each may preempt or hold nodes, as under Kubernetes.
//!
//! Pending jobs that ask for the same on the same terms are lookalikes. If the turn of one changes nothing, the turns
//! of those behind it would change nothing either, so they are skipped until some job starts or takes a node. A pass
//! then costs as much as there are sorts of job, however many wait, and gives the schedule that every turn would.

use super::Simulation;
use super::pass::{Outcome, Round, Turn};
use super::queue::{PendingJob, QueueRank};
use crate::model::Model;
use crate::scheduler::ids::JobId;
use crate::scheduler::job::Job;
use crate::scheduler::rules::{Backfill, Rules};
use sim_base::terms::scheduling::PendingReason;
use sim_scenario::schema::workload::{Order, Quotas};
use std::collections::VecDeque;

/// Pending jobs whose turns go alike.
#[derive(Debug)]
pub struct Lookalikes {
    /// The one that was last recorded for each of them.
    reason: PendingReason,
    /// Never empty. They are in order of submission, which is also their order in the queue.
    jobs: VecDeque<JobId>,
}

impl Lookalikes {
    pub fn suit(rules: &Rules) -> bool {
        rules.backfill == Backfill::Unrestricted && rules.jobs_act_without_room()
    }

    fn next_after(&self, job: JobId) -> Option<JobId> {
        self.jobs.get(self.jobs.partition_point(|&other| other <= job)).copied()
    }
}

/// A later job may still wait for a shape that an earlier one has given up on, but then it fails wherever that does.
fn are_alike(rules: &Rules, job: &Job, other: &Job) -> bool {
    let teams_matter = rules.quotas != Quotas::Off || rules.order == Order::FairShare || !rules.partitions.is_empty();
    let has_same_terms = job.priority == other.priority && job.kind == other.kind;
    has_same_terms && (job.team == other.team || !teams_matter) && job.asks_for_the_same_as(other)
}

impl Simulation {
    /// As `go_through_queue`.
    pub(super) fn go_through_lookalikes(&mut self, model: &Model, round: Round, passed_over: usize) -> usize {
        let mut turns = self.turns_after(None);
        while let Some(rank) = turns.pop() {
            let index = self.place_of_rank(rank);
            let pending = self.queue[index];
            let holds_nodes = self.partial_gangs.contains_key(&pending.job);
            let run_count = self.timeline.runs.len();
            let turn = Turn { round, is_backfill: passed_over + index > 0 };
            if self.give_turn(model, index, turn) == Outcome::Started {
                self.dequeue(index);
            }
            if self.timeline.runs.len() > run_count {
                turns = self.turns_after(Some(rank));
                continue;
            }
            let stands_for_those_behind =
                turn.is_backfill && !holds_nodes && self.queue[index].reason == pending.reason;
            if !stands_for_those_behind && let Some(next) = self.next_lookalike(pending) {
                add_turn(&mut turns, self.rank(next));
            }
        }
        passed_over + self.queue.len()
    }

    /// The first of each sort of job behind this place, and each job there that holds nodes. The last comes first.
    fn turns_after(&self, place: Option<QueueRank>) -> Vec<QueueRank> {
        let is_behind = |job: JobId| Some(self.rank(job)) > place;
        let mut turns: Vec<QueueRank> = Vec::new();
        for Lookalikes { jobs, .. } in self.lookalikes.iter().flatten() {
            let first_behind = if is_behind(jobs[0]) { 0 } else { jobs.partition_point(|&job| !is_behind(job)) };
            if let Some(&job) = jobs.get(first_behind) {
                turns.push(self.rank(job));
            }
        }
        for &job in self.partial_gangs.keys() {
            if is_behind(job) {
                turns.push(self.rank(job));
            }
        }
        turns.sort_unstable_by(|a, b| b.cmp(a));
        turns.dedup();
        turns
    }

    fn next_lookalike(&self, pending: PendingJob) -> Option<JobId> {
        self.lookalikes.as_ref()?[self.find_lookalikes(pending)?].next_after(pending.job)
    }

    fn find_lookalikes(&self, pending: PendingJob) -> Option<usize> {
        let job = self.job(pending.job);
        let is_match = |group: &Lookalikes| {
            group.reason == pending.reason && are_alike(self.rules(), job, self.job(group.jobs[0]))
        };
        self.lookalikes.as_ref()?.iter().position(is_match)
    }

    pub(super) fn join_lookalikes(&mut self, pending: PendingJob) {
        let place = self.find_lookalikes(pending);
        let Some(groups) = &mut self.lookalikes else { return };
        let Some(place) = place else {
            groups.push(Lookalikes { reason: pending.reason, jobs: VecDeque::from([pending.job]) });
            return;
        };
        let jobs = &mut groups[place].jobs;
        jobs.insert(jobs.partition_point(|&other| other < pending.job), pending.job);
    }

    pub(super) fn leave_lookalikes(&mut self, pending: PendingJob) {
        let Some(place) = self.find_lookalikes(pending) else { return };
        let Some(groups) = &mut self.lookalikes else { return };
        let jobs = &mut groups[place].jobs;
        jobs.remove(jobs.partition_point(|&other| other < pending.job));
        if jobs.is_empty() {
            groups.swap_remove(place);
        }
    }
}

fn add_turn(turns: &mut Vec<QueueRank>, rank: QueueRank) {
    if let Err(place) = turns.binary_search_by(|other| rank.cmp(other)) {
        turns.insert(place, rank);
    }
}
