//! One scheduling pass: each pending job in turn starts if it can, and otherwise may get a reservation.
//!
//! A job further back is backfilled if it fits now and delays no reservation. A reservation is the start that
//! this pass plans for a pending job. EASY backfill makes one in each zone, for the first job that cannot start.
//! Conservative backfill makes one for every such job, as Slurm does, in a `Profile`: a forecast of free slots.

use super::Simulation;
use super::events::Event;
use super::queue::PendingJob;
use super::site_reservations::StartAtSites;
use crate::model::Model;
use crate::scheduler::backfill::{EasyReservation, Profile, Reservations};
use crate::scheduler::ids::{JobId, ZoneId};
use crate::scheduler::machine::Request;
use crate::scheduler::rules::Backfill;
use sim_base::terms::scheduling::PendingReason;
use sim_base::units::Seconds;
use sim_scenario::schema::workload::{Order, Quotas};

/// Conservative backfill looks no further down the queue, like Slurm with its default `bf_max_job_test`.
const MAX_BACKFILL_DEPTH: usize = 500;

/// A team borrows when it uses idle GPUs beyond its quota. Where teams may, a pass goes through the queue twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Round {
    WithinQuota,
    Borrowing,
}

/// The circumstances in which a job gets its turn.
#[derive(Debug, Clone, Copy)]
pub struct Turn {
    pub round: Round,
    /// Some job ahead of it could not start.
    pub is_backfill: bool,
}

#[derive(PartialEq, Eq)]
pub enum Outcome {
    Started,
    StillPending,
}

/// When and where a pending job is expected to start.
struct ExpectedStart {
    time: Seconds,
    zone: ZoneId,
    slots: u64,
    /// None unless the zone keeps its sites apart.
    at_sites: Option<StartAtSites>,
}

/// Where EASY backfill reserves.
#[derive(Clone, Copy)]
struct EasyPlace {
    zone: ZoneId,
    /// None for anywhere in the zone.
    site: Option<usize>,
    reservation: EasyReservation,
}

impl Simulation {
    pub(super) fn scheduling_pass(&mut self, model: &Model) {
        if self.rules().order == Order::FairShare {
            self.sort_queue_by_fair_share();
        }
        self.reservations.fill(Reservations::Nothing);
        self.site_reservations.fill(Vec::new());
        self.node_reservations.clear();
        self.max_placeable_slots.fill(u64::MAX);
        let passed_over = self.go_through_queue(model, Round::WithinQuota, 0);
        if self.rules().quotas == Quotas::Borrowing {
            self.go_through_queue(model, Round::Borrowing, passed_over);
        }
    }

    /// `passed_over` counts the jobs that this pass has left pending. Returns the new count.
    fn go_through_queue(&mut self, model: &Model, round: Round, mut passed_over: usize) -> usize {
        if self.lookalikes.is_some() {
            return self.go_through_lookalikes(model, round, passed_over);
        }
        let mut index = 0;
        while index < self.queue.len() {
            let is_too_deep = self.rules().backfill == Backfill::Conservative && passed_over >= MAX_BACKFILL_DEPTH;
            if is_too_deep || !self.is_any_zone_open() {
                break;
            }
            // Once nothing more will be reserved, only a job that could start now is worth a look.
            if self.are_reservations_final() {
                let Some(skipped) = self.distance_to_backfill_candidate(index) else {
                    break;
                };
                index += skipped;
                passed_over += skipped;
            }
            let turn = Turn { round, is_backfill: passed_over > 0 };
            if self.give_turn(model, index, turn) == Outcome::Started {
                self.dequeue(index);
            } else {
                index += 1;
                passed_over += 1;
            }
        }
        passed_over
    }

    /// Starts the job at `index` of the queue, or else records why not and reserves for it.
    pub(super) fn give_turn(&mut self, model: &Model, index: usize, turn: Turn) -> Outcome {
        let job = self.queue[index].job;
        let quotas = self.rules().quotas;
        if let Some(opening) = self.rules().next_window(self.job(job).kind, self.now()) {
            self.await_window(opening);
            return Outcome::StillPending;
        }
        if quotas != Quotas::Off {
            let round_of_job = if self.would_exceed_quota(job) { Round::Borrowing } else { Round::WithinQuota };
            if round_of_job != turn.round {
                if round_of_job == Round::Borrowing && (quotas == Quotas::Strict || turn.is_backfill) {
                    self.record_reason(index, PendingReason::Quota);
                }
                return Outcome::StillPending;
            }
        }

        let Err(reason) = self.try_to_start(model, job, turn) else {
            return Outcome::Started;
        };
        // A borrower behind other jobs waits because of its quota, whatever else is in its way.
        let waits_for_quota = turn.round == Round::Borrowing && turn.is_backfill;
        if !waits_for_quota {
            self.record_reason(index, reason);
        }
        if self.rules().is_pod_by_pod {
            self.grow_partial_gang(job);
        }
        let could_be_overtaken = index + 1 < self.queue.len() || quotas == Quotas::Borrowing;
        if could_be_overtaken {
            self.reserve(job);
        }
        Outcome::StillPending
    }

    fn await_window(&mut self, opening: Seconds) {
        if self.awaited_window != opening {
            self.awaited_window = opening;
            self.events.push(opening, Event::Timer);
        }
    }

    /// Protects a job that cannot start from the jobs behind it, as far as the backfill rule does.
    fn reserve(&mut self, job: JobId) {
        match self.rules().backfill {
            Backfill::Never => self.block_zones_of(job),
            Backfill::Easy if self.runs_on_chosen_nodes(job) => self.reserve_chosen_nodes_easy(job),
            Backfill::Easy => self.reserve_easy(job),
            Backfill::Conservative if self.runs_on_chosen_nodes(job) => self.reserve_chosen_nodes_conservative(job),
            Backfill::Conservative => self.reserve_conservative(job),
            Backfill::Unrestricted => {}
        }
    }

    fn block_zones_of(&mut self, job: JobId) {
        for zone in self.machine.zone_ids() {
            if self.reservations[zone].can_grow() && self.machine.request(zone, self.job(job)).is_some() {
                self.reservations[zone] = Reservations::WholeZone;
            }
        }
    }

    /// Of the zones that have no reservation yet, reserves the one where the job can start soonest.
    fn reserve_easy(&mut self, job: JobId) {
        let mut soonest: Option<EasyPlace> = None;
        for zone in self.machine.zone_ids() {
            if !self.reservations[zone].can_grow() {
                continue;
            }
            let Some(request) = self.machine.request(zone, self.job(job)) else {
                continue;
            };
            let place = self.easy_place(job, zone, request);
            if soonest.is_none_or(|best| place.reservation.start < best.reservation.start) {
                soonest = Some(place);
            }
        }
        match soonest {
            Some(EasyPlace { zone, site: Some(site), reservation }) => self.reserve_site_easy(zone, site, reservation),
            Some(EasyPlace { zone, site: None, reservation }) => {
                self.reservations[zone] = Reservations::Easy(reservation)
            }
            None => {}
        }
    }

    fn easy_place(&self, job: JobId, zone: ZoneId, request: Request) -> EasyPlace {
        if self.machine.keeps_to_one_site(&self.machine.zones[zone], self.job(job), request)
            && let Some((site, reservation)) = self.soonest_site(zone, request)
        {
            return EasyPlace { zone, site: Some(site), reservation };
        }
        let free_slots = self.machine.zones[zone].free_slots;
        EasyPlace {
            zone,
            site: None,
            reservation: EasyReservation::new(free_slots, &self.expected_ends[zone], request.slots),
        }
    }

    /// Reserves the soonest start in any zone that delays no earlier reservation.
    fn reserve_conservative(&mut self, job: JobId) {
        let estimate = self.job(job).estimate();
        let mut soonest: Option<ExpectedStart> = None;
        for zone in self.machine.zone_ids() {
            let Some(request) = self.machine.request(zone, self.job(job)) else {
                continue;
            };
            if let Some(start) = self.earliest_start_in(job, zone, request)
                && soonest.as_ref().is_none_or(|best| start.time < best.time)
            {
                soonest = Some(start);
            }
        }
        if let Some(start) = soonest {
            self.reservations[start.zone].book(start.time, estimate, start.slots);
            if let Some(at_sites) = &start.at_sites {
                self.book_sites(start.zone, at_sites, estimate);
            }
        }
    }

    fn earliest_start_in(&mut self, job: JobId, zone: ZoneId, request: Request) -> Option<ExpectedStart> {
        self.open_profile(zone);
        let Reservations::Conservative(profile) = &self.reservations[zone] else {
            return None;
        };
        if !self.machine.keeps_sites_apart(&self.machine.zones[zone]) {
            let time = profile.earliest_start(self.job(job).estimate(), request.slots)?;
            return Some(ExpectedStart { time, zone, slots: request.slots, at_sites: None });
        }
        let at_sites = self.earliest_start_at_sites(job, zone, request)?;
        Some(ExpectedStart { time: at_sites.time, zone, slots: request.slots, at_sites: Some(at_sites) })
    }

    /// Makes the zone's forecast of free slots, unless this pass has one already.
    pub(super) fn open_profile(&mut self, zone: ZoneId) {
        if let Reservations::Nothing = self.reservations[zone] {
            let profile = Profile::new(self.now(), self.machine.zones[zone].free_slots, &self.expected_ends[zone]);
            self.reservations[zone] = Reservations::Conservative(profile);
        }
    }

    /// A zone is open if a job further back in the queue could still start, preempt or hold nodes there.
    fn is_any_zone_open(&self) -> bool {
        for (zone, reservations) in self.machine.zones.iter().zip(&self.reservations) {
            let has_prospects = zone.free_slots > 0 || self.rules().jobs_act_without_room();
            if has_prospects && !reservations.block_all_jobs() {
                return true;
            }
        }
        false
    }

    fn are_reservations_final(&self) -> bool {
        let never_reserves = self.rules().backfill == Backfill::Unrestricted && !self.rules().jobs_act_without_room();
        never_reserves || !self.reservations.iter().any(Reservations::can_grow)
    }

    /// How many places on from `index` the next job is that might be backfilled in some zone.
    fn distance_to_backfill_candidate(&self, index: usize) -> Option<usize> {
        let mut max_free_slots = 0;
        let mut max_spare_slots = 0;
        let mut latest_end = Seconds(f64::NEG_INFINITY);
        for zone in self.machine.zone_ids() {
            match &self.reservations[zone] {
                Reservations::WholeZone => continue,
                Reservations::Easy(reservation) => {
                    max_spare_slots = max_spare_slots.max(reservation.spare_slots);
                    latest_end = latest_end.max(reservation.start);
                }
                Reservations::Nothing | Reservations::Conservative(_) => latest_end = Seconds::FOREVER,
            }
            let usable_slots = self.machine.zones[zone].free_slots.min(self.max_placeable_slots[zone]);
            max_free_slots = max_free_slots.max(usable_slots);
        }
        let now = self.now();
        let is_candidate = |pending: &PendingJob| {
            let fits_now = pending.min_slots <= max_free_slots;
            let fits_beside_reservation = pending.min_slots <= max_spare_slots;
            let ends_before_reservation = now + pending.estimate <= latest_end;
            // This is the hottest loop of a replay. `&` and `|` spare the processor branches that it cannot predict.
            fits_now & (fits_beside_reservation | ends_before_reservation)
        };
        self.queue.range(index..).position(is_candidate)
    }
}
