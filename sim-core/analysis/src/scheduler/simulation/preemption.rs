//! Makes room for a job by preempting those of lower priority, and those of teams beyond their quota.

use super::Simulation;
use crate::model::Model;
use crate::scheduler::backfill::Reservations;
use crate::scheduler::ids::{JobId, RunId, TeamId, ZoneId};
use crate::scheduler::machine::{Allocation, Request};
use crate::scheduler::timeline::Ending;
use sim_base::sort;
use sim_scenario::schema::workload::{Preemption, Quotas};
use std::cmp::Reverse;

/// What the preemptible jobs of one team and priority hold in a zone. It is never nothing.
#[derive(Debug)]
pub struct PreemptibleSlots {
    zone: ZoneId,
    standing: Standing,
    slots: u64,
}

/// All that decides who may preempt whom.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Standing {
    team: TeamId,
    priority: i32,
}

impl Simulation {
    /// Counts the slots of a run that has started or stopped, as `change` adds or subtracts them.
    pub(super) fn count_preemptible_slots(&mut self, run: RunId, change: fn(u64, u64) -> u64) {
        let run = &self.timeline.runs[run];
        if self.rules().preemption == Preemption::Off || !self.job(run.job).is_preemptible {
            return;
        }
        let zone = run.allocation.zone;
        let standing = self.standing(run.job);
        let known = self.preemptible.iter().position(|held| held.zone == zone && held.standing == standing);
        let slots_before = match known {
            Some(place) => self.preemptible.swap_remove(place).slots,
            None => 0,
        };
        let slots = change(slots_before, run.allocation.slots);
        if slots > 0 {
            self.preemptible.push(PreemptibleSlots { zone, standing, slots });
        }
    }

    fn standing(&self, job: JobId) -> Standing {
        let job = self.job(job);
        Standing { team: job.team, priority: job.priority }
    }

    /// Jobs that have only just begun are counted too, though they are spared.
    fn max_preemptible_slots(&self, preemptor: JobId, zone: ZoneId) -> u64 {
        let preemptor = self.standing(preemptor);
        let mut slots = 0;
        for held in &self.preemptible {
            if held.zone == zone && self.may_preempt(preemptor, held.standing) {
                slots += held.slots;
            }
        }
        slots
    }

    /// The allocation that preemption has freed for the job. Nothing is preempted unless that lets it start.
    pub(super) fn preempt_for(&mut self, model: &Model, job: JobId) -> Option<Allocation> {
        for zone in self.machine.zone_ids() {
            // A job ahead in the queue has the first claim to a zone that it has reserved.
            if let Reservations::Nothing = self.reservations[zone]
                && let Some(request) = self.machine.request(zone, self.job(job))
                && let Some(allocation) = self.preempt_in_zone(model, job, zone, request)
            {
                return Some(allocation);
            }
        }
        None
    }

    fn preempt_in_zone(&mut self, model: &Model, job: JobId, zone: ZoneId, request: Request) -> Option<Allocation> {
        let max_slots = self.max_preemptible_slots(job, zone);
        if max_slots == 0 || self.machine.zones[zone].free_slots + max_slots < request.slots {
            return None;
        }
        let mut candidates = self.preemptible_runs(job, zone);
        let preemptible_slots: u64 = candidates.iter().map(|&run| self.timeline.runs[run].allocation.slots).sum();
        if self.machine.zones[zone].free_slots + preemptible_slots < request.slots {
            return None;
        }
        // The lowest priority goes first, and then the latest start.
        sort::by_key(&mut candidates, |&run| {
            let run = &self.timeline.runs[run];
            (self.job(run.job).priority, Reverse(run.start.0.to_bits()), run.job)
        });

        // Release one candidate after another, on trial, until the job can be placed.
        let mut released_count = 0;
        let mut placed = None;
        while placed.is_none() && released_count < candidates.len() {
            self.machine.release(&self.timeline.runs[candidates[released_count]].allocation);
            released_count += 1;
            if request.slots <= self.machine.zones[zone].free_slots {
                placed = self.place(model, job, zone, request).ok();
            }
        }
        let released = &candidates[..released_count];
        for &run in released {
            self.machine.allocate(&self.timeline.runs[run].allocation);
        }

        let allocation = placed?;
        for &run in released {
            let victim = &self.timeline.runs[run];
            if is_in_the_way(&victim.allocation, &allocation) {
                self.interrupt(model, victim.job, Ending::Preempted);
            }
        }
        Some(allocation)
    }

    fn preemptible_runs(&self, preemptor: JobId, zone: ZoneId) -> Vec<RunId> {
        let mut runs = Vec::new();
        for &job in &self.running_jobs {
            if self.job(job).is_preemptible
                && self.may_preempt(self.standing(preemptor), self.standing(job))
                && let Some(running) = &self.running[job]
            {
                let run = &self.timeline.runs[running.run];
                if run.allocation.zone == zone && run.began() < self.now() {
                    runs.push(running.run);
                }
            }
        }
        runs
    }

    fn may_preempt(&self, preemptor: Standing, victim: Standing) -> bool {
        let account = &self.accounts[victim.team];
        let is_borrowing = self.rules().quotas != Quotas::Off && account.exceeds_quota(account.running_gpus);
        let must_give_back = is_borrowing && victim.team != preemptor.team;
        victim.priority < preemptor.priority || must_give_back
    }
}

/// In a flat pool, which has no nodes, every job that was released is.
fn is_in_the_way(victim: &Allocation, wanted: &Allocation) -> bool {
    victim.nodes.is_empty() || victim.nodes.iter().any(|node| wanted.nodes.contains(node))
}
