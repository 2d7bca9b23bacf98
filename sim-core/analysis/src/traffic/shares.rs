//! Any pattern as a list of pairs with their shares, which is how packets are sent.

use super::patterns::{self, NodePair};
use crate::model::Model;
use sim_base::error::Result;
use sim_base::ids::DeviceId;
use sim_base::random::{Random, Stream};
use sim_base::terms::traffic::Pattern;
use sim_fabric::routing::PairTraffic;

/// The scenario's pattern, over a `selection` of the nodes if there is one. The weights of one sender add up to 1.
/// The list is never empty, and for a pattern in which all send to all it is long.
pub fn shares(model: &Model, selection: Option<&[DeviceId]>) -> Result<Vec<PairTraffic>> {
    let traffic = &model.scenario().traffic;
    let shares = if traffic.pattern.is_all_to_all() {
        let has_hot_spot = traffic.pattern == Pattern::HotSpot;
        let target = if has_hot_spot { patterns::target_among(model, traffic, selection)? } else { None };
        all_to_all(selection.unwrap_or(&model.workers()), target, traffic.hot_share())
    } else {
        let mut random = Random::new(model.scenario().seed(), Stream::Traffic);
        evenly(model, &patterns::pairs_among(model, traffic, selection, &mut random)?)
    };
    if shares.is_empty() {
        return Err(patterns::nobody_sends(traffic.pattern));
    }
    Ok(shares)
}

fn evenly(model: &Model, pairs: &[NodePair]) -> Vec<PairTraffic> {
    let mut partners = vec![0.0; model.network.device_count()];
    for pair in pairs {
        partners[pair.from] += 1.0;
    }
    pairs.iter().map(|&NodePair { from, to }| PairTraffic { from, to, weight: 1.0 / partners[from] }).collect()
}

fn all_to_all(nodes: &[DeviceId], hot_spot: Option<DeviceId>, hot_share: f64) -> Vec<PairTraffic> {
    let mut shares = Vec::new();
    for &from in nodes {
        let target = hot_spot.filter(|&target| target != from);
        let diverted = if target.is_some() { hot_share } else { 0.0 };
        let even_share = (1.0 - diverted) / (nodes.len() - 1) as f64;
        for &to in nodes.iter().filter(|&&to| to != from && Some(to) != target) {
            shares.push(PairTraffic { from, to, weight: even_share });
        }
        if let Some(to) = target {
            let weight = if nodes.contains(&to) { even_share + diverted } else { diverted };
            shares.push(PairTraffic { from, to, weight });
        }
    }
    shares.retain(|share| share.weight > 0.0);
    shares
}
