//! Backfill reservations, from counts of slots and the jobs' own time limits. Every pass makes them afresh.
//!
//! EASY is Lifka's (JSSPP 1995) and conservative backfill Mu'alem and Feitelson's (TPDS 2001).
//! They reserve a number of slots and not particular nodes, so a job that needs a block can still be kept waiting.
//! A job that names its nodes has them reserved as well, in `simulation::chosen_nodes`.
//! Where jobs keep to one site, each site has reservations of its own, in `simulation::site_reservations`.

use super::expected_ends::ExpectedEnds;
use sim_base::units::Seconds;

/// EASY backfill's one reservation, for the first job that cannot start.
#[derive(Debug, Clone, Copy)]
pub struct EasyReservation {
    /// When that job can start. The literature calls this the shadow time.
    pub start: Seconds,
    /// The slots that it leaves free then, which a backfilled job may keep for as long as it likes.
    pub spare_slots: u64,
}

impl EasyReservation {
    pub fn new(free_slots: u64, ends: &ExpectedEnds, needed_slots: u64) -> Self {
        let mut available = free_slots;
        let mut start = Seconds(f64::NEG_INFINITY);
        for end in ends.iter() {
            if available >= needed_slots && end.time > start {
                break;
            }
            available += end.slots;
            start = end.time;
        }
        if available < needed_slots {
            return Self { start: Seconds::FOREVER, spare_slots: 0 };
        }
        Self { start, spare_slots: available - needed_slots }
    }
}

/// Conservative backfill's forecast of the free slots, less all that is reserved.
#[derive(Debug, Clone)]
pub struct Profile(Vec<Step>);

/// It lasts until the next step.
#[derive(Debug, Clone, Copy)]
struct Step {
    from: Seconds,
    free_slots: u64,
}

impl Profile {
    pub fn new(now: Seconds, mut free_slots: u64, ends: &ExpectedEnds) -> Self {
        // A job past its estimate may end at any moment, but has not ended yet.
        let just_after_now = Seconds(now.0.next_up());
        let mut steps = vec![Step { from: now, free_slots }];
        for end in ends.iter() {
            let from = end.time.max(just_after_now);
            free_slots += end.slots;
            steps.pop_if(|last| last.from == from);
            steps.push(Step { from, free_slots });
        }
        Self(steps)
    }

    /// The first time from which `slots` stay free for all of `duration`.
    pub fn earliest_start(&self, duration: Seconds, slots: u64) -> Option<Seconds> {
        self.earliest_start_from(Seconds(f64::NEG_INFINITY), duration, slots)
    }

    /// The same, among the steps that begin no sooner than `not_before`.
    pub fn earliest_start_from(&self, not_before: Seconds, duration: Seconds, slots: u64) -> Option<Seconds> {
        let mut start: Option<Seconds> = None;
        for step in self.0.iter().skip_while(|step| step.from < not_before) {
            if start.is_some_and(|start| start + duration <= step.from) {
                break;
            }
            if step.free_slots < slots {
                start = None;
            } else if start.is_none() {
                start = Some(step.from);
            }
        }
        start
    }

    /// The times at which the forecast changes, from now on.
    pub fn changes(&self) -> impl Iterator<Item = Seconds> {
        self.0.iter().map(|step| step.from)
    }

    /// The slots that stay free for all of `duration` from `start`.
    pub fn free_throughout(&self, start: Seconds, duration: Seconds) -> u64 {
        let first = self.0.partition_point(|step| step.from <= start).saturating_sub(1);
        let later = self.0[first + 1..].iter().take_while(|step| step.from < start + duration);
        later.fold(self.0[first].free_slots, |least, step| least.min(step.free_slots))
    }

    fn book(&mut self, start: Seconds, end: Seconds, slots: u64) {
        let steps = &mut self.0;
        let first = steps.partition_point(|step| step.from < start);
        // A job on several sites may start when nothing else changes at this one.
        if first > 0 && steps.get(first).is_none_or(|next| next.from > start) {
            let free_slots = steps[first - 1].free_slots;
            steps.insert(first, Step { from: start, free_slots });
        }
        let after_last = steps.partition_point(|step| step.from < end);
        let ends_within_a_step = after_last > 0 && steps.get(after_last).is_none_or(|next| next.from > end);
        if ends_within_a_step {
            let free_slots = steps[after_last - 1].free_slots;
            steps.insert(after_last, Step { from: end, free_slots });
        }
        for step in &mut steps[first..after_last] {
            step.free_slots = step.free_slots.saturating_sub(slots);
        }
    }
}

/// What one pass has reserved in a zone for the jobs that it could not start.
#[derive(Debug, Clone)]
pub enum Reservations {
    Nothing,
    /// Without backfill, a job that cannot start blocks all behind it.
    WholeZone,
    Easy(EasyReservation),
    Conservative(Profile),
}

impl Reservations {
    pub fn block_all_jobs(&self) -> bool {
        matches!(self, Self::WholeZone)
    }

    /// Whether another job can still get a reservation in this pass.
    pub fn can_grow(&self) -> bool {
        match self {
            Self::Nothing | Self::Conservative(_) => true,
            Self::WholeZone | Self::Easy(_) => false,
        }
    }

    /// Whether a job that starts now would delay no reservation.
    pub fn allow_start(&self, now: Seconds, duration: Seconds, slots: u64) -> bool {
        match self {
            Self::Nothing => true,
            Self::WholeZone => false,
            Self::Easy(reservation) => now + duration <= reservation.start || slots <= reservation.spare_slots,
            Self::Conservative(profile) => profile.earliest_start(duration, slots) == Some(now),
        }
    }

    /// The most slots that a job which starts now may take.
    pub fn allowance(&self, now: Seconds, duration: Seconds) -> u64 {
        match self {
            Self::Nothing => u64::MAX,
            Self::WholeZone => 0,
            Self::Easy(reservation) if now + duration <= reservation.start => u64::MAX,
            Self::Easy(reservation) => reservation.spare_slots,
            Self::Conservative(profile) => profile.free_throughout(now, duration),
        }
    }

    /// Notes that a job will use `slots` from `start` on.
    pub fn book(&mut self, start: Seconds, duration: Seconds, slots: u64) {
        let end = start + duration;
        match self {
            Self::Nothing | Self::WholeZone => {}
            Self::Easy(reservation) => {
                if end > reservation.start {
                    reservation.spare_slots = reservation.spare_slots.saturating_sub(slots);
                }
            }
            Self::Conservative(profile) => profile.book(start, end, slots),
        }
    }
}
