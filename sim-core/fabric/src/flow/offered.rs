//! What standing demands offer to each link as they come and go, which tells the links that can limit a rate.
//!
//! Most links cannot, and are kept from the solver: those with room for all that is offered, and those loaded just as
//! the cable before them is, like the sprayed uplinks of one leaf.

use super::{Demand, Share, Solver};
use sim_base::random::mix;

/// A link counts as overloaded above this multiple of its capacity, which allows for rounding.
const OVERLOAD: f64 = 1.0 + 1e-9;
/// A cable is two links, so the same direction of the cable before is two links back.
const LINKS_PER_CABLE: usize = 2;

#[derive(Debug, Clone, Copy, Default)]
struct Offer {
    /// The bytes per second that the link would carry if nothing held any demand back.
    rate: f64,
    /// The sum of a hash of each demand on it with its weight. Links that are loaded alike have equal sums.
    fingerprint: u64,
}

#[derive(Debug, Default)]
pub struct OfferedLoads {
    /// By link. Each solve goes through them, so they end at the last link that any demand has used.
    offers: Vec<Offer>,
}

#[derive(Clone, Copy)]
enum Change {
    Add,
    Remove,
}

impl OfferedLoads {
    /// `key` tells the demand from the others. Gives whether any of its links is overloaded now.
    pub fn add(&mut self, capacities: &[f64], key: usize, demand: &Demand) -> bool {
        let link_count = demand.weights.iter().map(|(link, _)| link.index() + 1).max().unwrap_or(0);
        if self.offers.len() < link_count {
            self.offers.resize(link_count, Offer::default());
        }
        self.update(capacities, key, demand, Change::Add)
    }

    /// Takes away a demand that was added under this key. Gives whether any of its links was overloaded.
    pub fn remove(&mut self, capacities: &[f64], key: usize, demand: &Demand) -> bool {
        self.update(capacities, key, demand, Change::Remove)
    }

    fn update(&mut self, capacities: &[f64], key: usize, demand: &Demand, change: Change) -> bool {
        let limit = demand.limit.unwrap_or(0.0);
        let added_rate = match change {
            Change::Add => limit,
            Change::Remove => -limit,
        };
        let mut meets_overload = false;
        // Neighbouring links often have one weight, which is then hashed once.
        let mut hashed_weight = f64::NAN;
        let mut added_hash = 0;
        for &(link, weight) in &demand.weights {
            if weight != hashed_weight {
                hashed_weight = weight;
                let hash = mix(key as u64, weight.to_bits());
                added_hash = match change {
                    Change::Add => hash,
                    Change::Remove => hash.wrapping_neg(),
                };
            }
            let offer = &mut self.offers[link];
            let max_rate = capacities[link] * OVERLOAD;
            meets_overload |= offer.rate > max_rate;
            offer.rate += weight * added_rate;
            offer.fingerprint = offer.fingerprint.wrapping_add(added_hash);
            meets_overload |= offer.rate > max_rate;
        }
        meets_overload
    }

    /// The max-min fair share of each demand. They must be just those that have been added and not removed.
    pub fn share(&self, capacities: &[f64], demands: &[&Demand]) -> Vec<Share> {
        let capacities = &capacities[..self.offers.len()];
        let can_limit = self.links_that_can_limit(capacities);
        let mut reduced = Vec::with_capacity(demands.len());
        for demand in demands {
            let weights = demand.weights.iter().copied().filter(|&(link, _)| can_limit[link]).collect();
            reduced.push(Demand { weights, limit: demand.limit });
        }
        Solver::new(capacities).share(&reduced)
    }

    /// By link: whether the solver has to know of it.
    fn links_that_can_limit(&self, capacities: &[f64]) -> Vec<bool> {
        let is_overloaded = |(offer, capacity): (&Offer, &f64)| offer.rate > capacity * OVERLOAD;
        let mut can_limit: Vec<bool> = self.offers.iter().zip(capacities).map(is_overloaded).collect();
        // From the back, each link's twin still tells whether that is overloaded.
        for link in (LINKS_PER_CABLE..can_limit.len()).rev() {
            let twin = link - LINKS_PER_CABLE;
            if can_limit[link] && can_limit[twin] {
                let is_loaded_alike = self.offers[twin].fingerprint == self.offers[link].fingerprint;
                can_limit[link] = !is_loaded_alike || capacities[twin] != capacities[link];
            }
        }
        can_limit
    }
}
