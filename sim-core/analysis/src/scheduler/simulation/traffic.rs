//! Puts the traffic of a job's present activity on the fabric.

use super::Simulation;
use crate::model::Model;
use crate::scheduler::baselines::JobShape;
use crate::scheduler::communication::JobTraffic;
use crate::scheduler::ids::{JobId, RunId};
use crate::scheduler::timeline::{Activity, Pace, Run};
use sim_base::error::Result;
use sim_base::units::Bandwidth;
use sim_fabric::flow::Demand;

impl Simulation {
    /// Puts the job's traffic on the fabric, and gives its pace if no link holds it back.
    pub(super) fn route(&mut self, model: &Model, job: JobId, activity: Activity) -> Pace {
        let unhindered = Pace { activity, ..Pace::FULL };
        let Some(run) = self.running[job].as_ref().map(|running| running.run) else {
            return unhindered;
        };
        // A flat pool has no nodes, and no fabric.
        let Some(&first_node) = self.timeline.runs[run].allocation.nodes.first() else {
            return unhindered;
        };
        let routed = self.demand_of(model, run, activity);
        let has_small_requests = self.disk_cost(model, run, activity) > 1.0;
        let Some(running) = &mut self.running[job] else {
            return unhindered;
        };
        let Ok(demand) = routed else {
            // A transfer with no route keeps the rate that its remaining time was worked out with.
            running.full_rate = running.full_rate.max(model.cluster.node_type(first_node).nic_rate);
            self.flows.remove(&self.routes.capacities, job);
            return Pace { slowdown: f64::INFINITY, ..unhindered };
        };
        running.full_rate = Bandwidth::from_bytes_per_second(demand.limit.unwrap_or(0.0));
        self.flows.set(&self.routes.capacities, job, demand);
        let slowdown = if activity == Activity::Computing { running.computing_slowdown(1.0) } else { 1.0 };
        Pace { rate: running.full_rate, slowdown, has_small_requests, ..unhindered }
    }

    /// None if the traffic of its present activity can be routed.
    pub(super) fn why_unroutable(&mut self, model: &Model, job: JobId) -> Option<String> {
        let running = self.running[job].as_ref()?;
        let error = self.demand_of(model, running.run, running.pace.activity).err()?;
        Some(error.message)
    }

    /// An error if the traffic has no route.
    fn demand_of(&mut self, model: &Model, run: RunId, activity: Activity) -> Result<Demand> {
        let Run { job, allocation, .. } = &self.timeline.runs[run];
        let job = *job;
        if let Some(io) = activity.io() {
            return self.routes.storage_traffic(
                model,
                &allocation.nodes,
                io,
                self.disk_cost(model, run, activity),
                job,
            );
        }
        if activity != Activity::Computing {
            return Ok(Demand::default());
        }
        let known = self.running[job].as_mut().and_then(|running| running.traffic.take());
        let traffic = match known {
            Some(traffic) => traffic,
            None => self.traffic_of(model, run)?,
        };
        let demand = traffic.demand.clone();
        if let Some(running) = &mut self.running[job] {
            running.traffic = Some(traffic);
        }
        Ok(demand)
    }

    fn traffic_of(&mut self, model: &Model, run: RunId) -> Result<JobTraffic> {
        let run = &self.timeline.runs[run];
        let job = self.timeline.job(run.job);
        let mut traffic = self.routes.quick_traffic(model, job.communicator(&run.allocation))?;
        if job.is_logged
            && let Some(full_rate) = traffic.demand.limit
        {
            let node_count = run.allocation.nodes.len();
            let shape = JobShape { zone: run.allocation.zone, pattern: job.pattern, node_count };
            let baseline = self.baselines.rate(model, &self.machine.zones[shape.zone].levels, shape);
            traffic.demand.limit = Some(full_rate.min(baseline));
        }
        Ok(traffic)
    }

    /// Routes the job afresh after a failure or a repair, except for what it sends while it computes if it `keeps_traffic`.
    pub(super) fn reroute(&mut self, model: &Model, job: JobId, keeps_traffic: bool) {
        let Some(running) = &mut self.running[job] else {
            return;
        };
        let activity = running.pace.activity;
        if !keeps_traffic {
            running.traffic = None;
            running.footprint = None;
        } else if activity == Activity::Computing {
            self.route_drain(model, job);
            return;
        }
        let old_rate = running.full_rate;
        let pace = self.route(model, job, activity);
        self.set_pace(job, pace);
        // What remains of a read or a write is a time at the full rate, so it changes with that.
        if let Some(running) = &mut self.running[job]
            && activity.io().is_some()
            && running.full_rate != old_rate
        {
            running.remaining = running.remaining * (old_rate / running.full_rate);
            self.set_pace(job, pace);
        }
        self.route_drain(model, job);
    }
}
