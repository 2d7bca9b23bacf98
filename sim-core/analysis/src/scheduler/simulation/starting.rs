//! Finds a pending job its allocation: free nodes if there are any, or else those of jobs that it may preempt.

use super::Simulation;
use super::pass::{Round, Turn};
use super::sites::Limits;
use crate::model::Model;
use crate::scheduler::ids::{JobId, ZoneId};
use crate::scheduler::machine::{Allocation, Machine, Request};
use crate::scheduler::placement::{self, FreeNodes, NodeSharing, Search, Strategy};
use sim_base::ids::DeviceId;
use sim_base::terms::scheduling::PendingReason;
use sim_scenario::schema::HostResources;
use sim_scenario::schema::workload::Preemption;
use std::collections::BTreeSet;

impl Simulation {
    /// Starts the job, or says why it must wait.
    pub(super) fn try_to_start(&mut self, model: &Model, job: JobId, turn: Turn) -> Result<(), PendingReason> {
        // The nodes that the job holds as a partial gang are free to it, for the time of the search.
        let held = self.partial_gangs.get(&job).copied();
        if let Some(run) = held {
            self.machine.release(&self.timeline.runs[run].allocation);
        }
        let allocation = match self.find_allocation(model, job, turn) {
            Ok(allocation) => allocation,
            Err(reason) => {
                if let Some(run) = held {
                    self.machine.allocate(&self.timeline.runs[run].allocation);
                }
                return Err(reason);
            }
        };
        let now = self.now();
        let estimate = self.job(job).estimate();
        self.reservations[allocation.zone].book(now, estimate, allocation.slots);
        self.book_sites_of(&allocation, estimate);
        self.close_partial_gang(job);
        self.start(model, job, allocation, turn);
        Ok(())
    }

    /// Takes the first zone that has room. Jobs are preempted only if none has.
    fn find_allocation(&mut self, model: &Model, job: JobId, turn: Turn) -> Result<Allocation, PendingReason> {
        let may_preempt = self.rules().preemption != Preemption::Off && turn.round == Round::WithinQuota;
        let mut reason = PendingReason::Full;
        for zone in self.machine.zone_ids() {
            let Some(request) = self.machine.request(zone, self.job(job)) else {
                continue;
            };
            if request.slots > self.machine.zones[zone].free_slots {
                continue;
            }
            match self.find_free_allocation(model, job, zone, request) {
                Ok(allocation) => return Ok(allocation),
                Err(PendingReason::Fragmented) if !may_preempt && self.rules_out_larger_requests(job, request) => {
                    self.max_placeable_slots[zone] = self.max_placeable_slots[zone].min(request.slots - 1);
                }
                Err(obstacle) => reason = obstacle,
            }
        }
        if may_preempt && let Some(allocation) = self.preempt_for(model, job) {
            return Ok(allocation);
        }
        Err(reason)
    }

    /// Whether no larger request can be placed if this one cannot. Partial gangs and parts of GPUs break that rule,
    /// and so does a job that may have found its GPUs, but not the rest of what it needs.
    fn rules_out_larger_requests(&self, job: JobId, request: Request) -> bool {
        let needs_only_gpus = self.job(job).host_needs() == HostResources::NONE;
        self.partial_gangs.is_empty() && request.part_of_node.is_none_or(|part| part.gpus > 1 && needs_only_gpus)
    }

    fn find_free_allocation(
        &mut self,
        model: &Model,
        job: JobId,
        zone: ZoneId,
        request: Request,
    ) -> Result<Allocation, PendingReason> {
        let reservations = &self.reservations[zone];
        if reservations.block_all_jobs() {
            return Err(PendingReason::Queue);
        }
        if !reservations.allow_start(self.now(), self.job(job).estimate(), request.slots) {
            return Err(PendingReason::Reservation);
        }
        self.place(model, job, zone, request)
    }

    /// Chooses nodes and GPUs in a zone that has enough free slots. It allocates nothing yet.
    pub(super) fn place(
        &mut self,
        model: &Model,
        job: JobId,
        zone: ZoneId,
        request: Request,
    ) -> Result<Allocation, PendingReason> {
        let mut allocation = Allocation { zone, slots: request.slots, ..Allocation::default() };
        if self.machine.zones[zone].is_flat() {
            return Ok(allocation);
        }
        let reserved = self.nodes_reserved_against(job);
        let node_list = self.job(job).node_list();
        if node_list.is_empty() {
            allocation.nodes = self.choose_nodes_starting_few(model, job, zone, request, &reserved)?;
        } else if let Some(obstacle) = self.machine.obstacle_on(node_list) {
            return Err(obstacle);
        } else if node_list.iter().any(|node| reserved.contains(node))
            || self.exceeds_a_sites_allowance(job, zone, request)
        {
            return Err(PendingReason::Reservation);
        } else {
            allocation.nodes = node_list.to_vec();
        }
        if let Some(part) = request.part_of_node {
            allocation.gpus = self.machine.choose_gpus(allocation.nodes[0], part).unwrap_or_default();
            let needs = self.job(job).host_needs();
            if needs != HostResources::NONE {
                allocation.host = Some(Box::new(needs));
            }
        }
        Ok(allocation)
    }

    /// Starts as few rented nodes as it can, unless the job's level or shape calls for others.
    fn choose_nodes_starting_few(
        &mut self,
        model: &Model,
        job: JobId,
        zone: ZoneId,
        request: Request,
        reserved: &BTreeSet<DeviceId>,
    ) -> Result<Vec<DeviceId>, PendingReason> {
        if self.machine.zones[zone].is_on_demand {
            let mut avoided = reserved.clone();
            avoided.extend(self.nodes_not_worth_starting(job, zone, request));
            if let Ok(nodes) = self.choose_nodes_by_site(model, job, zone, request, &avoided) {
                return Ok(nodes);
            }
        }
        self.choose_nodes_by_site(model, job, zone, request, reserved)
    }

    pub(super) fn choose_nodes(
        &mut self,
        model: &Model,
        job: JobId,
        zone: ZoneId,
        request: Request,
        limits: Limits,
    ) -> Result<Vec<DeviceId>, PendingReason> {
        let rules = &self.timeline.rules;
        let job = self.timeline.job(job);
        let strategy = Strategy::of(rules.placement);
        let mut free = free_nodes(&self.machine, zone, request, job.host_needs(), strategy.node_sharing, limits);
        if free.count() < request.nodes {
            let is_unlimited = limits.reserved.is_empty() && limits.nodes_by_site.is_empty();
            return Err(if is_unlimited { PendingReason::Fragmented } else { PendingReason::Reservation });
        }
        let may_wait = self.timeline.now < job.submit + rules.level_wait;
        // A level is a tier of the topology, as in `topology.conf`. Its groups are, say, the nodes of each leaf switch.
        if let Some(level) = placement::required_level(rules, free.levels) {
            match free.in_fewest_groups(level, request.nodes) {
                Some(confined) => free = confined,
                None if may_wait => return Err(PendingReason::Topology),
                None => {}
            }
        }
        let search = Search {
            free,
            node_count: request.nodes,
            pattern: job.pattern,
            may_wait,
            model,
            routes: &mut self.routes,
            flows: &mut self.flows,
            random: &mut self.placement_random,
        };
        (strategy.choose)(search).ok_or(PendingReason::Topology)
    }
}

/// The nodes of a zone that a placement may choose from.
fn free_nodes<'a>(
    machine: &'a Machine,
    zone: ZoneId,
    request: Request,
    needs: HostResources,
    sharing: NodeSharing,
    limits: Limits,
) -> FreeNodes<'a> {
    let levels = &machine.zones[zone].levels;
    let is_available = |node: &DeviceId| machine.has_room(*node, request, needs) && !limits.reserved.contains(node);
    let mut with_room: Vec<DeviceId> = Vec::new();
    for (site, nodes) in machine.zones[zone].sites.iter().enumerate() {
        let most = limits.nodes_by_site.get(site).copied().unwrap_or(usize::MAX);
        with_room.extend(nodes.iter().copied().filter(is_available).take(most));
    }
    let used_slots = with_room.iter().map(|&node| machine.used_slots[node]);
    let wanted_used_slots = match sharing {
        NodeSharing::Any => None,
        NodeSharing::Fullest => used_slots.max(),
        NodeSharing::Emptiest => used_slots.min(),
    };
    let mut is_free = vec![false; machine.used_slots.len()];
    for node in with_room {
        is_free[node] = wanted_used_slots.is_none_or(|wanted| machine.used_slots[node] == wanted);
    }
    FreeNodes::new(levels, is_free)
}
