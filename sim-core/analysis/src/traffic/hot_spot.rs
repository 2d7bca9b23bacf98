//! Uniform traffic of which a share goes to one node instead (Dally and Towles, chapter 3).
//!
//! The rest of a node's traffic goes evenly to all other workers, the target among them. The target sends all of its
//! own evenly. A target that is no worker, such as a storage node, only receives the hot share.
//!
//! Left out: under UGAL, the hot share and the rest each find their share of detours as if they were alone.

use super::patterns;
use crate::model::Model;
use sim_base::error::Result;
use sim_base::terms::traffic::Pattern;
use sim_fabric::flow::{Demand, Tally};
use sim_fabric::routing::PairTraffic;
use sim_scenario::schema::Traffic;

pub struct HotSpot {
    share: f64,
    /// Where each node sends that share. The weights of one sender add up to 1.
    pairs: Vec<PairTraffic>,
}

impl HotSpot {
    /// None under any other pattern.
    pub fn of(model: &Model, traffic: &Traffic) -> Result<Option<Self>> {
        if traffic.pattern != Pattern::HotSpot {
            return Ok(None);
        }
        let Some(target) = patterns::target_among(model, traffic, None)? else { return Ok(None) };
        let workers = model.workers();
        let target_sends = workers.contains(&target);
        let mut pairs = Vec::new();
        for &worker in &workers {
            if worker == target {
                continue;
            }
            pairs.push(PairTraffic { from: worker, to: target, weight: 1.0 });
            if target_sends {
                pairs.push(PairTraffic { from: target, to: worker, weight: 1.0 / (workers.len() - 1) as f64 });
            }
        }
        Ok(Some(Self { share: traffic.hot_share(), pairs }))
    }

    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }

    /// Turns the hot share of `uniform` towards the target. Every node sends 1 in all, before and after.
    pub fn divert(&self, model: &Model, uniform: &Demand, hash_seed: u64) -> Result<Demand> {
        let mut router = model.router_with_seed(hash_seed);
        let hot = router.together(self.pairs.iter().copied()).map_err(|error| error.explain(&model.cluster))?;
        let mut tally = Tally::new(model.network.capacities.len());
        tally.add_demand(uniform, 1.0 - self.share);
        tally.add_demand(&hot, self.share);
        Ok(tally.take())
    }
}
