//! The scenario's traffic pattern as background flows, for a collective to compete with.

use super::patterns;
use super::solution::{MAX_LINK_WEIGHTS, connect};
use super::uniform::Uniform;
use crate::model::Model;
use sim_base::error::Result;
use sim_base::random::{Random, Stream};
use sim_fabric::flow::Demand;

/// Each flow asks for `share` of its full rate.
pub fn flows(model: &Model, share: f64) -> Result<Vec<Demand>> {
    if share == 0.0 {
        return Ok(Vec::new());
    }
    let workers = model.workers();
    if workers.len() < 2 {
        return Ok(Vec::new());
    }
    let network = &model.network;
    let traffic = &model.scenario().traffic;
    let nic_rate = network.built_rates[workers[0]].widest;

    if traffic.pattern.is_all_to_all() {
        let all_pairs = Uniform::new(model, traffic)?.demand(model.routing.seed)?;
        let line_rate = network.line_rate(workers[0]);
        return Ok(vec![as_one_flow_per_nic(all_pairs, line_rate, nic_rate, share)]);
    }

    let mut random = Random::new(model.scenario().seed(), Stream::Traffic);
    let pairs = patterns::pairs(model, traffic, &mut random)?;
    let mut router = model.router();
    let connections = connect(network, &router, &pairs).connections;
    router.check_effort(&connections).map_err(|error| error.explain(&model.cluster))?;
    let Some(flows) = router.route_each(&connections, MAX_LINK_WEIGHTS) else {
        // The connections' weights are their full rates already.
        let together = router.route_together(&connections);
        return Ok(vec![as_one_flow_per_nic(together, 1.0, nic_rate, share)]);
    };
    let asked_share = share * connections.len() as f64 / flows.len().max(1) as f64;
    let mut demands = Vec::with_capacity(flows.len());
    for (index, mut demand) in flows {
        demand.limit = Some(connections[index].weight * asked_share);
        demands.push(demand);
    }
    Ok(demands)
}

/// Rescales traffic that moves in step, so that its rate is one NIC's and each NIC competes as one flow.
/// `full_rate` is the rate of `demand` at which every node sends all that it can.
fn as_one_flow_per_nic(mut demand: Demand, full_rate: f64, nic_rate: f64, share: f64) -> Demand {
    for (_, weight) in &mut demand.weights {
        *weight *= full_rate / nic_rate;
    }
    demand.limit = Some(share * nic_rate);
    demand
}
