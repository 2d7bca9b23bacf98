//! The running jobs' demands, and the rates that the max-min solver gives them.

use super::ids::JobId;
use sim_fabric::flow::{Demand, OfferedLoads, Share};
use std::collections::BTreeMap;

/// Stands for a job whose placement is only being tried. It comes after every real job.
const TRIAL_JOB: JobId = JobId::new(u32::MAX as usize);

#[derive(Debug, Default)]
pub struct Flows {
    demands: BTreeMap<JobId, Demand>,
    offered: OfferedLoads,
    /// A demand has come or gone on a link that was or is overloaded.
    needs_solving: bool,
}

impl Flows {
    /// Replaces the job's demand.
    pub fn set(&mut self, capacities: &[f64], job: JobId, demand: Demand) {
        self.remove(capacities, job);
        if !demand.weights.is_empty() {
            self.needs_solving |= self.offered.add(capacities, job.index(), &demand);
            self.demands.insert(job, demand);
        }
    }

    pub fn remove(&mut self, capacities: &[f64], job: JobId) {
        if let Some(demand) = self.demands.remove(&job) {
            self.needs_solving |= self.offered.remove(capacities, job.index(), &demand);
        }
    }

    /// After a failure or a repair.
    pub fn note_new_capacities(&mut self) {
        self.needs_solving = true;
    }

    /// Every job's share, or nothing if none can have changed since the last call.
    pub fn changed_shares(&mut self, capacities: &[f64]) -> Vec<(JobId, Share)> {
        if !self.needs_solving {
            return Vec::new();
        }
        self.needs_solving = false;
        self.solve(capacities)
    }

    fn solve(&self, capacities: &[f64]) -> Vec<(JobId, Share)> {
        let demands: Vec<&Demand> = self.demands.values().collect();
        let shares = self.offered.share(capacities, &demands);
        self.demands.keys().copied().zip(shares).collect()
    }

    /// How much longer each job's communication would take with one more demand, summed. It is 0 if none is slowed.
    pub fn contention_with(&mut self, capacities: &[f64], demand: Demand) -> f64 {
        let needed_solving = self.needs_solving;
        self.set(capacities, TRIAL_JOB, demand);
        let mut contention = 0.0;
        for (job, share) in self.solve(capacities) {
            let full_rate = self.demands[&job].limit.unwrap_or(share.rate);
            contention += full_rate / share.rate - 1.0;
        }
        self.remove(capacities, TRIAL_JOB);
        self.needs_solving = needed_solving;
        contention
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sim_base::ids::LinkId;
    use sim_base::random::{Random, Stream};
    use sim_fabric::flow::Solver;

    /// On a few neighbouring cables, so that some links are loaded alike.
    fn random_demand(random: &mut Random) -> Demand {
        let first_link = random.below(6);
        let weight = if random.below(2) == 0 { 0.5 } else { 1.0 };
        let cables = 0..=random.below(4);
        let weights = cables.map(|cable| (LinkId::new(first_link + 2 * cable), weight)).collect();
        Demand { weights, limit: Some(0.8) }
    }

    #[test]
    fn leaving_links_out_changes_no_rate() {
        for seed in 0..200 {
            let mut random = Random::new(seed, Stream::Traffic);
            let mut flows = Flows::default();
            let capacities: Vec<f64> = (0..12).map(|_| if random.below(4) == 3 { 0.5 } else { 1.0 }).collect();
            for _ in 0..12 {
                let demand = random_demand(&mut random);
                let is_added = random.below(4) > 0;
                let job = JobId::new(random.below(5));
                if is_added {
                    flows.set(&capacities, job, demand);
                } else {
                    flows.remove(&capacities, job);
                }
                let whole_demands: Vec<&Demand> = flows.demands.values().collect();
                let expected_shares = Solver::new(&capacities).share(&whole_demands);
                for ((_, share), expected) in flows.changed_shares(&capacities).into_iter().zip(expected_shares) {
                    assert!((share.rate - expected.rate).abs() < 1e-9, "seed {seed}");
                }
            }
        }
    }
}
