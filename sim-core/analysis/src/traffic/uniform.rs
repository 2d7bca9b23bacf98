//! Uniform traffic, with or without a hot spot, under one hash seed after another.

use super::hot_spot::HotSpot;
use crate::model::Model;
use sim_base::error::Result;
use sim_fabric::flow::Demand;
use sim_fabric::routing::{LoadDistribution, Rails};
use sim_scenario::schema::Traffic;

/// Uniform traffic is routed as one demand, so that so many of its pairs cost about as much as one listed pair.
const PAIRS_PER_LISTED_PAIR: usize = 8;

pub struct Uniform<'a> {
    model: &'a Model,
    /// Where the flows are too many to hash one by one, every seed draws from this.
    distribution: Option<LoadDistribution>,
    hot_spot: Option<HotSpot>,
}

impl<'a> Uniform<'a> {
    /// It fails if some nodes are cut off, here or when a demand is asked for.
    pub fn new(model: &'a Model, traffic: &Traffic) -> Result<Self> {
        let nodes = model.workers();
        let mut router = model.router();
        let mut distribution = None;
        if router.draws_loads(&nodes, Rails::Kept) {
            distribution = Some(router.all_pairs_distribution(&nodes).map_err(|error| error.explain(&model.cluster))?);
        }
        Ok(Self { model, distribution, hot_spot: HotSpot::of(model, traffic)? })
    }

    pub fn is_drawn(&self) -> bool {
        self.distribution.is_some()
    }

    /// The number of listed pairs that take about as long to solve.
    pub fn effort_in_pairs(&self) -> usize {
        let nodes = self.model.workers().len();
        let of_all_pairs = if self.is_drawn() { nodes } else { nodes * nodes / PAIRS_PER_LISTED_PAIR };
        of_all_pairs + self.hot_spot.as_ref().map_or(0, HotSpot::pair_count)
    }

    /// Every node sends 1 in all.
    pub fn demand(&self, hash_seed: u64) -> Result<Demand> {
        let uniform = self.all_pairs(hash_seed)?;
        match &self.hot_spot {
            Some(hot_spot) => hot_spot.divert(self.model, &uniform, hash_seed),
            None => Ok(uniform),
        }
    }

    fn all_pairs(&self, hash_seed: u64) -> Result<Demand> {
        if let Some(distribution) = &self.distribution {
            return Ok(distribution.draw(hash_seed));
        }
        let model = self.model;
        model.router_with_seed(hash_seed).all_pairs(&model.workers()).map_err(|error| error.explain(&model.cluster))
    }
}
