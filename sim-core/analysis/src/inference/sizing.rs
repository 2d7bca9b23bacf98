//! The replicas that take a steady rate of requests within the targets for latency.
//!
//! Each runs the largest batch whose mean times meet the targets, or the scenario's batch if it gives none.
//! Left out: bursts, for which a real service keeps spare replicas.

use super::replica::Performance;
use super::server::{Deployment, Server};
use super::settings::Target;
use sim_base::error::Result;
use sim_base::units::Dollars;

#[derive(Debug, Clone, Copy)]
pub enum Sizing {
    Met(Fleet),
    /// A replica misses a target even with one request, at which it delivers this.
    Missed(Performance),
}

#[derive(Debug, Clone, Copy)]
pub struct Fleet {
    /// One replica at its largest batch.
    pub each: Performance,
    pub replicas: u64,
    /// Those that only read prompts, besides.
    pub prefill_replicas: u64,
    pub gpus: u64,
    pub cost_per_hour: Dollars,
}

impl Target {
    fn is_met_by(self, performance: &Performance) -> bool {
        let starts_in_time = self.first_token.is_none_or(|limit| performance.first_token() <= limit);
        let keeps_pace = self.inter_token.is_none_or(|limit| performance.inter_token() <= limit);
        starts_in_time && keeps_pace
    }
}

/// `own`, which must fit, unless another layout of its GPUs meets the target with fewer of them in all.
pub(super) fn best(server: &mut Server, own: Deployment, target: Target) -> Result<(Deployment, Sizing)> {
    let gpus_needed = |sizing: &Sizing| match sizing {
        Sizing::Met(fleet) => fleet.gpus,
        Sizing::Missed(_) => u64::MAX,
    };
    let mut best = (own, size(server, &own, target)?);
    for other in server.alternatives_to(&own)? {
        let sizing = size(server, &other, target)?;
        if gpus_needed(&sizing) < gpus_needed(&best.1) {
            best = (other, sizing);
        }
    }
    Ok(best)
}

fn size(server: &mut Server, deployment: &Deployment, target: Target) -> Result<Sizing> {
    let alone = server.with_batch(deployment, 1)?.performance;
    if !target.is_met_by(&alone) {
        return Ok(Sizing::Missed(alone));
    }
    let mut max_batch = deployment.max_batch;
    if target.first_token.is_none() && target.inter_token.is_none() {
        max_batch = deployment.performance.running;
    }

    // Both times grow with the batch, so bisection finds the largest.
    let mut each = alone;
    let mut too_large = max_batch + 1;
    while each.batch + 1 < too_large {
        let trial = server.with_batch(deployment, each.batch.midpoint(too_large))?.performance;
        if target.is_met_by(&trial) {
            each = trial;
        } else {
            too_large = trial.batch;
        }
    }

    let busy_replicas = target.requests_per_second / each.requests_per_second;
    let replicas = busy_replicas.ceil();
    let prefill_replicas = each.prefill_pool.map_or(0.0, |pool| (busy_replicas * pool.replicas).ceil());
    let all_replicas = replicas + prefill_replicas;
    Ok(Sizing::Met(Fleet {
        each,
        replicas: replicas as u64,
        prefill_replicas: prefill_replicas as u64,
        gpus: (all_replicas * f64::from(deployment.layout.gpus())) as u64,
        cost_per_hour: all_replicas * server.cost_per_hour(deployment.allocation),
    }))
}
