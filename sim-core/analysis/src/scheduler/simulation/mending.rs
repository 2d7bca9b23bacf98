//! Mends the routes when parts fail or are repaired, and finds the running jobs whose traffic that may change.
//!
//! A job is untouched if the part is not cabled to one of its nodes and lies on none of its shortest paths. Where that
//! cannot be told, as for storage traffic or when the fabric falls apart, the job counts as touched.

use super::Simulation;
use crate::model::Model;
use crate::scheduler::ids::JobId;
use sim_base::ids::{DeviceId, Part};
use sim_fabric::routing::Vicinity;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HealthChange {
    Failure,
    Repair,
}

/// What the change of one part can reach.
pub struct Reach {
    /// By device: whether it has gained or lost a cable.
    is_recabled: Vec<bool>,
    /// None for a node's own cable, which carries nobody else's traffic.
    vicinity: Option<Vicinity>,
}

impl Simulation {
    /// None if any route may have changed.
    pub(super) fn mend_routes(&mut self, model: &Model, parts: &[Part], change: HealthChange) -> Option<Reach> {
        let &[part] = parts else {
            self.routes.mend(model, parts, self.failures.down());
            return None;
        };
        self.find_footprints(model);
        let regions_before = self.routes.compute(model).network.region_count();
        let mut vicinity = None;
        if change == HealthChange::Failure {
            vicinity = vicinity_of(self.routes.compute(model), part);
        }
        self.routes.mend(model, parts, self.failures.down());
        if change == HealthChange::Repair {
            vicinity = vicinity_of(self.routes.compute(model), part);
        }

        // NICs are paired within regions. A switch that is down is a region of its own.
        let regions_after = self.routes.compute(model).network.region_count();
        let usual_difference = usize::from(part.device().is_some());
        if regions_after.abs_diff(regions_before) != usual_difference {
            return None;
        }
        let mut is_recabled = vec![false; model.cluster.device_count()];
        for cable in model.cables_of(part) {
            for end in model.cluster.ends(cable) {
                is_recabled[end] = true;
            }
        }
        Some(Reach { is_recabled, vicinity })
    }

    /// Of the jobs that have been routed since the last change.
    fn find_footprints(&mut self, model: &Model) {
        for &job in &self.running_jobs {
            if let Some(running) = &mut self.running[job]
                && running.traffic.is_some()
                && running.footprint.is_none()
            {
                let allocation = &self.timeline.runs[running.run].allocation;
                running.footprint = self.routes.footprint(model, self.timeline.job(job).communicator(allocation));
            }
        }
    }

    /// Whether what the job sends while it computes is known to stay as it is.
    pub(super) fn is_out_of_reach(&self, job: JobId, reach: &Reach) -> bool {
        let Some(running) = &self.running[job] else { return false };
        let Some(footprint) = &running.footprint else { return false };
        let nodes = &self.timeline.runs[running.run].allocation.nodes;
        if nodes.iter().any(|&node| reach.is_recabled[node]) {
            return false;
        }
        !reach.vicinity.as_ref().is_some_and(|vicinity| vicinity.touches(footprint))
    }
}

/// None if no traffic can pass through the part.
fn vicinity_of(model: &Model, part: Part) -> Option<Vicinity> {
    let ends: Vec<DeviceId> = match part {
        Part::Cable(cable) => model.cluster.ends(cable).to_vec(),
        Part::Device(device) => vec![device],
    };
    ends.iter().all(|&end| model.network.forwards[end]).then(|| Vicinity::of(&model.network, &ends))
}
