//! Parts (nodes, cables and switches) fail, at random or on schedule, and are repaired.
//!
//! Each part fails at a constant rate, independently, and whatever runs. A job that loses a node goes back
//! to its last checkpoint; one that loses a cable or a switch is routed round it at once.
//! A whole site fails only on schedule. Its checkpoints are taken to have copies at the other sites, made at no cost.

use super::Simulation;
use super::events::Event;
use super::mending::HealthChange;
use crate::model::Model;
use crate::scheduler::coupling::Routes;
use crate::scheduler::ids::{JobId, RunId};
use crate::scheduler::rules::Rules;
use crate::scheduler::timeline::{Ending, Failed, Outage};
use sim_base::ids::{DeviceId, Part};
use sim_base::random::{Random, Stream};
use sim_base::terms::cluster::{Health, Role};
use sim_base::units::Seconds;

/// A scenario gives the failures of one part in a thousand days.
const RATE_PERIOD: Seconds = Seconds(1000.0 * Seconds::DAY.0);

#[derive(Debug)]
pub struct Failures {
    pub scheduled: Vec<Outage>,
    /// Infinite if nothing fails at random.
    pub next_random_time: Seconds,
    /// The nodes, the cables and the switches.
    populations: Vec<Population>,
    random: Random,
    /// A part is listed twice if two of its outages overlap.
    down: Vec<Part>,
}

/// Parts that all fail at the same rate.
#[derive(Debug)]
struct Population {
    parts: Vec<Part>,
    /// Of all of them together.
    failures_per_second: f64,
}

impl Population {
    fn new(model: &Model, candidates: impl Iterator<Item = Part>, rate: f64) -> Self {
        let mut parts = Vec::new();
        if rate > 0.0 {
            parts.extend(candidates.filter(|&part| model.cluster.health(part) == Health::Live));
        }
        let failures_per_second = parts.len() as f64 * rate / RATE_PERIOD.0;
        Self { parts, failures_per_second }
    }
}

impl Failures {
    pub fn new(model: &Model, rules: &Rules, scheduled: Vec<Outage>) -> Self {
        let mut failures = Self {
            scheduled,
            next_random_time: Seconds::FOREVER,
            populations: Vec::new(),
            random: Random::new(model.scenario().seed(), Stream::Failures),
            down: Vec::new(),
        };
        // A flat pool has no parts that could fail.
        if rules.flat_pool.is_some() {
            return failures;
        }
        let cluster = &model.cluster;
        let settings = &model.scenario().workload.failures;
        failures.populations = vec![
            Population::new(model, cluster.devices(Role::Compute).map(Part::Device), settings.node_rate.unwrap_or(0.0)),
            Population::new(model, cluster.cables().map(Part::Cable), settings.cable_rate),
            Population::new(model, cluster.devices(Role::Switch).map(Part::Device), settings.switch_rate),
        ];
        failures.next_random_time = failures.draw_interval();
        failures
    }

    pub fn down(&self) -> &[Part] {
        &self.down
    }

    /// The time until the next random failure.
    fn draw_interval(&mut self) -> Seconds {
        let total_rate: f64 = self.populations.iter().map(|population| population.failures_per_second).sum();
        // A rate of −0 would give a negative infinity.
        Seconds(self.random.exponential(total_rate.recip()).abs())
    }

    fn draw_part(&mut self) -> Part {
        let rates: Vec<f64> = self.populations.iter().map(|population| population.failures_per_second).collect();
        let parts = &self.populations[self.random.weighted(&rates)].parts;
        parts[self.random.below(parts.len())]
    }
}

impl Simulation {
    pub(super) fn fail_at_random(&mut self, model: &Model) {
        let now = self.now();
        let part = self.failures.draw_part();
        let just_after_now = Seconds(now.0.next_up());
        self.failures.next_random_time = (now + self.failures.draw_interval()).max(just_after_now);
        if !self.failures.down.contains(&part) {
            let until = now + model.scenario().workload.failures.repair_time;
            self.fail(model, Outage { failed: Failed::Part(part), from: now, until });
        }
    }

    pub(super) fn fail(&mut self, model: &Model, outage: Outage) {
        self.timeline.outages.push(outage);
        let parts = outage.failed.parts(&model.cluster);
        self.failures.down.extend(&parts);
        self.events.push(outage.until, Event::Repair(outage.failed));
        self.on_health_change(model, &parts, HealthChange::Failure);
    }

    pub(super) fn repair(&mut self, model: &Model, failed: Failed) {
        let parts = failed.parts(&model.cluster);
        // A site's parts were listed in order, so from the back each is found at once.
        for &part in parts.iter().rev() {
            if let Some(place) = self.failures.down.iter().rposition(|&other| other == part) {
                self.failures.down.remove(place);
            }
        }
        self.on_health_change(model, &parts, HealthChange::Repair);
    }

    /// Requeues the jobs that have lost a node, and routes the others over what is left.
    fn on_health_change(&mut self, model: &Model, parts: &[Part], change: HealthChange) {
        let changes_routes = parts.iter().any(|&part| Routes::depend_on(model, part));
        let mut reach = None;
        if changes_routes {
            reach = self.mend_routes(model, parts, change);
            self.flows.note_new_capacities();
        }
        let failed_devices: Vec<DeviceId> = self.failures.down.iter().filter_map(|part| part.device()).collect();
        let was_down = self.machine.is_down.clone();
        self.machine.update_node_states(self.routes.compute(model), &failed_devices);

        for (job, run) in self.partial_gangs.clone() {
            if self.has_lost_a_node(run, &was_down) {
                self.release_partial_gang(job);
            }
        }
        let mut spared: Vec<JobId> = Vec::new();
        for job in self.running_jobs.clone() {
            if self.running[job].as_ref().is_some_and(|running| self.has_lost_a_node(running.run, &was_down)) {
                self.interrupt(model, job, Ending::Failed);
            } else {
                spared.push(job);
            }
        }
        if changes_routes {
            for job in spared {
                let keeps_traffic = reach.as_ref().is_some_and(|reach| self.is_out_of_reach(job, reach));
                self.reroute(model, job, keeps_traffic);
            }
        }
    }

    fn has_lost_a_node(&self, run: RunId, was_down: &[bool]) -> bool {
        let nodes = &self.timeline.runs[run].allocation.nodes;
        nodes.iter().any(|&node| self.machine.is_down[node] && !was_down[node])
    }
}
