//! Backfill reservations in a zone of several sites. Slots at two sites are of no use to a job that keeps to one, so
//! each site has reservations of its own, beside those of the whole zone.
//!
//! A job that keeps to one site reserves the one where it can start soonest. Under EASY, a job that spans sites needs
//! only the zone's count. Under conservative backfill it is booked at each site, since later jobs are.

use super::Simulation;
use crate::scheduler::backfill::{EasyReservation, Profile, Reservations};
use crate::scheduler::expected_ends::ExpectedEnds;
use crate::scheduler::ids::{JobId, ZoneId};
use crate::scheduler::machine::{Allocation, Request};
use sim_base::ids::DeviceId;
use sim_base::sort;
use sim_base::units::Seconds;

/// When a pending job is expected to start, and what it will take.
pub struct StartAtSites {
    pub time: Seconds,
    /// By site of the zone.
    pub slots: Vec<u64>,
}

/// The slots that an allocation has among the nodes of one site, which are in order.
fn slots_at(allocation: &Allocation, site: &[DeviceId]) -> u64 {
    let nodes_here = allocation.nodes.iter().filter(|node| site.binary_search(node).is_ok()).count();
    allocation.slots * nodes_here as u64 / allocation.nodes.len() as u64
}

impl Simulation {
    fn expected_ends_at(&self, zone: ZoneId, site: &[DeviceId]) -> ExpectedEnds {
        let mut ends = ExpectedEnds::default();
        for &job in &self.running_jobs {
            let Some(running) = &self.running[job] else { continue };
            let allocation = &self.timeline.runs[running.run].allocation;
            if allocation.zone == zone {
                ends.insert(running.expected_end, slots_at(allocation, site));
            }
        }
        ends
    }

    /// The site of the zone at which the request can start soonest, with its reservation there.
    pub(super) fn soonest_site(&self, zone_id: ZoneId, request: Request) -> Option<(usize, EasyReservation)> {
        let zone = &self.machine.zones[zone_id];
        let mut soonest: Option<(usize, EasyReservation)> = None;
        for (site, nodes) in zone.sites.iter().enumerate() {
            let free_slots = self.machine.free_slots_among(zone, nodes);
            let reservation = EasyReservation::new(free_slots, &self.expected_ends_at(zone_id, nodes), request.slots);
            if soonest.is_none_or(|(_, best)| reservation.start < best.start) {
                soonest = Some((site, reservation));
            }
        }
        soonest
    }

    pub(super) fn reserve_site_easy(&mut self, zone: ZoneId, site: usize, reservation: EasyReservation) {
        self.site_reservations[zone] = vec![Reservations::Nothing; self.machine.zones[zone].sites.len()];
        self.site_reservations[zone][site] = Reservations::Easy(reservation);
        // The job needs nothing at the other sites, so the zone as a whole sets no limit.
        self.reservations[zone] = Reservations::Easy(EasyReservation { spare_slots: u64::MAX, ..reservation });
    }

    /// Makes each site's forecast of free slots, unless this pass has them already.
    fn open_site_profiles(&mut self, zone_id: ZoneId) {
        if !self.site_reservations[zone_id].is_empty() {
            return;
        }
        let zone = &self.machine.zones[zone_id];
        for nodes in &zone.sites {
            let free_slots = self.machine.free_slots_among(zone, nodes);
            let profile = Profile::new(self.now(), free_slots, &self.expected_ends_at(zone_id, nodes));
            self.site_reservations[zone_id].push(Reservations::Conservative(profile));
        }
    }

    /// The soonest start that delays no earlier reservation at any site.
    pub(super) fn earliest_start_at_sites(
        &mut self,
        job: JobId,
        zone_id: ZoneId,
        request: Request,
    ) -> Option<StartAtSites> {
        self.open_site_profiles(zone_id);
        let mut profiles = Vec::new();
        for reservations in &self.site_reservations[zone_id] {
            if let Reservations::Conservative(profile) = reservations {
                profiles.push(profile);
            }
        }
        let job = self.job(job);
        if self.machine.keeps_to_one_site(&self.machine.zones[zone_id], job, request) {
            earliest_at_one(&profiles, job.estimate(), request.slots)
        } else {
            earliest_at_several(&profiles, job.estimate(), request.slots)
        }
    }

    pub(super) fn book_sites(&mut self, zone: ZoneId, start: &StartAtSites, duration: Seconds) {
        for (reservations, &slots) in self.site_reservations[zone].iter_mut().zip(&start.slots) {
            if slots > 0 {
                reservations.book(start.time, duration, slots);
            }
        }
    }

    /// Notes a job that starts now.
    pub(super) fn book_sites_of(&mut self, allocation: &Allocation, duration: Seconds) {
        if !self.site_reservations[allocation.zone].is_empty() {
            let sites = &self.machine.zones[allocation.zone].sites;
            let slots = sites.iter().map(|site| slots_at(allocation, site)).collect();
            self.book_sites(allocation.zone, &StartAtSites { time: self.now(), slots }, duration);
        }
    }

    /// By site of the zone: how many nodes the job may take now without delaying a reservation.
    pub(super) fn nodes_allowed_at_sites(&self, job: JobId, zone: ZoneId, request: Request) -> Vec<usize> {
        let mut allowed = vec![usize::MAX; self.machine.zones[zone].sites.len()];
        let slots_per_node = request.slots / request.nodes.max(1) as u64;
        for (nodes, reservations) in allowed.iter_mut().zip(&self.site_reservations[zone]) {
            let slots = reservations.allowance(self.now(), self.job(job).estimate());
            *nodes = usize::try_from(slots / slots_per_node.max(1)).unwrap_or(usize::MAX);
        }
        allowed
    }
}

fn earliest_at_one(profiles: &[&Profile], duration: Seconds, slots: u64) -> Option<StartAtSites> {
    let mut soonest: Option<StartAtSites> = None;
    for (site, profile) in profiles.iter().enumerate() {
        if let Some(time) = profile.earliest_start(duration, slots)
            && soonest.as_ref().is_none_or(|best| time < best.time)
        {
            let mut by_site = vec![0; profiles.len()];
            by_site[site] = slots;
            soonest = Some(StartAtSites { time, slots: by_site });
        }
    }
    soonest
}

fn earliest_at_several(profiles: &[&Profile], duration: Seconds, slots: u64) -> Option<StartAtSites> {
    let mut times: Vec<Seconds> = profiles.iter().flat_map(|profile| profile.changes()).collect();
    sort::by(&mut times, |a, b| a.total_cmp(b));
    for time in times {
        let mut missing = slots;
        let mut by_site = Vec::new();
        for profile in profiles {
            let taken = profile.free_throughout(time, duration).min(missing);
            missing -= taken;
            by_site.push(taken);
        }
        if missing == 0 {
            return Some(StartAtSites { time, slots: by_site });
        }
    }
    None
}
