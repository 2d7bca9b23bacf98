//! Puts the advisor's designs in the order in which they are tried, and drops those that a large cluster has no time for.
//!
//! A design is promising if none that is roughly cheaper offers as much. The promising ones come first, spread over the
//! range of prices, and then those that are promising among the rest.

use super::design::{Design, Offer};
use sim_analysis::model::Model;
use sim_base::sort;
use sim_base::units::Dollars;

/// The GPUs of all the designs that are tried. This many take some seconds.
const MAX_GPUS_IN_ALL: usize = 600_000;
/// A design whose flows are hashed takes about so many times as long.
const EFFORT_OF_HASHING: usize = 6;
/// Fewer would show no trade-off.
const MIN_DESIGNS: usize = 6;

struct Candidate {
    design: Design,
    offer: Offer,
    rough_price: Dollars,
}

pub(super) fn of(base: &Model, gpus: usize, designs: Vec<Design>) -> Vec<Design> {
    let mut waiting = Vec::new();
    for design in designs {
        waiting.push(Candidate { offer: design.offer(), rough_price: design.rough_price(base), design });
    }
    sort::by(&mut waiting, |a, b| a.rough_price.total_cmp(&b.rough_price));

    let mut shortlist = Vec::new();
    let mut gpus_in_all = 0;
    while !waiting.is_empty() {
        for design in spread_by_price(take_promising(&mut waiting)) {
            gpus_in_all += if design.is_hashed(base) { EFFORT_OF_HASHING * gpus } else { gpus };
            if gpus_in_all > MAX_GPUS_IN_ALL && shortlist.len() >= MIN_DESIGNS {
                return shortlist;
            }
            shortlist.push(design);
        }
    }
    shortlist
}

/// Both lists have the cheapest first.
fn take_promising(waiting: &mut Vec<Candidate>) -> Vec<Candidate> {
    let mut promising: Vec<Candidate> = Vec::new();
    for candidate in std::mem::take(waiting) {
        if promising.iter().any(|cheaper| cheaper.offer.is_at_least(&candidate.offer)) {
            waiting.push(candidate);
        } else {
            promising.push(candidate);
        }
    }
    promising
}

/// The cheapest, and then each time the one whose price is the farthest, by ratio, from any before it.
fn spread_by_price(mut candidates: Vec<Candidate>) -> Vec<Design> {
    let mut designs = Vec::new();
    let mut ratios_to_nearest = vec![f64::INFINITY; candidates.len()];
    while !candidates.is_empty() {
        let mut farthest = 0;
        for (place, &ratio) in ratios_to_nearest.iter().enumerate() {
            if ratio > ratios_to_nearest[farthest] {
                farthest = place;
            }
        }
        ratios_to_nearest.remove(farthest);
        let taken = candidates.remove(farthest);
        for (nearest, other) in ratios_to_nearest.iter_mut().zip(&candidates) {
            let ratio = other.rough_price.max(taken.rough_price) / other.rough_price.min(taken.rough_price);
            *nearest = nearest.min(ratio);
        }
        designs.push(taken.design);
    }
    designs
}
