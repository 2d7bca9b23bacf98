//! Makes a service of a listed job or of a mix, with a plain service time or with the model of `[inference]`.

use super::Jobs;
use crate::inference::{Performance, Server};
use crate::model::Model;
use crate::scheduler::job::{Constraints, Job, Rejection, Size};
use crate::scheduler::replica_queue::ReplicaQueue;
use crate::scheduler::service::Service;
use sim_base::error::{Error, Result};
use sim_base::units::Seconds;
use sim_scenario::schema::plan::Inference;
use sim_scenario::schema::workload::JobSpec;
use std::sync::Arc;

// Assumed, for a service that does not say.
const DEFAULT_PEAK_REQUESTS_PER_SECOND: f64 = 50.0;
const DEFAULT_SERVICE_TIME: Seconds = Seconds(0.05);
const DEFAULT_LATENCY_TARGET: Seconds = Seconds(1.0);
/// By default, the first token of a served model may come so much later than without a queue.
const DEFAULT_ALLOWED_WAIT: Seconds = Seconds(1.0);

/// A scenario that says nothing of inference keeps the plain service time, as does a cluster without GPUs.
pub fn serves_the_model(model: &Model, spec: &JobSpec) -> bool {
    if spec.service_time.is_some() || model.scenario().inference == Inference::default() {
        return false;
    }
    model.workers().first().is_some_and(|&node| model.cluster.gpus(node) > 0)
}

pub fn plain_service(spec: &JobSpec) -> Service {
    let from = spec.submit.unwrap_or_default();
    Service {
        from,
        until: from + spec.run_time.unwrap_or(Seconds::DAY),
        peak_requests_per_second: spec.peak_requests.unwrap_or(DEFAULT_PEAK_REQUESTS_PER_SECOND),
        replica: ReplicaQueue::Plain { service_time: spec.service_time.unwrap_or(DEFAULT_SERVICE_TIME) },
        latency_target: spec.latency_target.unwrap_or(DEFAULT_LATENCY_TARGET),
    }
}

/// With replicas of this size.
pub fn service_of(model: &Model, spec: &JobSpec, size: Size) -> Result<Service> {
    if !serves_the_model(model, spec) {
        return Ok(plain_service(spec));
    }
    let mut server = Server::new(model)?;
    let gpus = match size {
        Size::Gpus(gpus) => gpus,
        Size::Nodes(nodes) | Size::Processors(nodes) => f64::from(nodes) * f64::from(server.gpus.count),
    };
    let performance = server.live_replica(gpus)?.performance;
    let service = Service {
        replica: ReplicaQueue::serving(&performance),
        latency_target: first_token_target(model, spec, &performance)?,
        ..plain_service(spec)
    };
    service.check()?;
    Ok(service)
}

fn first_token_target(model: &Model, spec: &JobSpec, performance: &Performance) -> Result<Seconds> {
    let given = spec.latency_target.or(model.scenario().inference.first_token_target);
    let target = given.unwrap_or(performance.prefill + DEFAULT_ALLOWED_WAIT);
    if target < performance.prefill {
        let message = format!("a replica takes {} to its first token, and the target is {target}", performance.prefill);
        return Err(Error::new(message));
    }
    Ok(target)
}

/// Those of the replica that `[inference]` describes, for a service that gives no size. A plain one takes a node.
pub fn nodes_per_replica(model: &Model, spec: &JobSpec) -> Result<u32> {
    if !serves_the_model(model, spec) {
        return Ok(1);
    }
    let server = Server::new(model)?;
    Ok(server.replica_gpus()?.div_ceil(server.gpus.count))
}

impl Jobs {
    /// A service that cannot run is one rejected job, and costs the others nothing.
    pub(in crate::scheduler) fn reject_service(&mut self, replica: &Job, cause: Error) {
        let constraints = Constraints { rejection: Some(Rejection::BadKey(cause)), ..Constraints::default() };
        self.jobs.push(Job { constraints: Some(Arc::new(constraints)), ..replica.clone() });
    }
}
