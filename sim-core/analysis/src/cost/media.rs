//! Gives a cable the cheapest medium that reaches. Left out: connectors' and patch panels' loss, and the fact that
//! both ports of a twin-port transceiver must use one medium.

use super::prices::Prices;
use crate::model::Model;
use sim_base::ids::CableId;
use sim_base::units::{Bandwidth, Dollars, Length, Watts};
use sim_scenario::catalog::Medium;
use sim_scenario::schema::MediumKind;

/// What one link is made of, and what that costs.
#[derive(Debug, Clone, Copy)]
pub struct LinkMedium {
    /// An index into the cluster's media.
    pub medium: usize,
    pub reach: Length,
    /// These two are for one of its two ends.
    pub end_price: Dollars,
    pub end_power: Watts,
    /// That of what lies between the ends.
    pub run_price: Dollars,
    /// `[costs]` prices it by its rate.
    pub is_priced_by_rate: bool,
    /// By the catalogue. It decides among media that `[costs]` prices alike.
    list_price: Dollars,
}

impl LinkMedium {
    /// Where no medium reaches, it is the one that comes nearest. None if no medium is sold for the cable's rate.
    pub fn of(model: &Model, prices: &Prices, cable: CableId) -> Option<Self> {
        Self::cheapest(model, prices, model.cluster.cable(cable).built_rate, model.floor().length(cable))
    }

    pub(super) fn cheapest(model: &Model, prices: &Prices, rate: Bandwidth, length: Length) -> Option<Self> {
        let mut best: Option<Self> = None;
        for (index, medium) in model.cluster.media.iter().enumerate() {
            let Some(offer) = Self::offer(index, medium, rate, length, prices) else { continue };
            if best.is_none_or(|best| offer.is_better_than(best, length)) {
                best = Some(offer);
            }
        }
        best
    }

    pub fn price(self) -> Dollars {
        2.0 * self.end_price + self.run_price
    }

    fn offer(index: usize, medium: &Medium, rate: Bandwidth, length: Length, prices: &Prices) -> Option<Self> {
        let grade = medium.grade_for(rate)?;
        let run_price = medium.price_per_metre * length.0;
        let mut offer = Self {
            medium: index,
            reach: grade.reach,
            end_price: Dollars(grade.dollars),
            end_power: Watts(grade.watts),
            run_price,
            is_priced_by_rate: false,
            list_price: 2.0 * Dollars(grade.dollars) + run_price,
        };
        let per_gbps = if medium.kind == MediumKind::Copper { prices.copper_per_gbps } else { prices.optical_per_gbps };
        if let Some(per_gbps) = per_gbps {
            offer.end_price = per_gbps * rate.gbps() / 2.0;
            offer.run_price = Dollars::ZERO;
            offer.is_priced_by_rate = true;
        }
        Some(offer)
    }

    fn is_better_than(self, other: Self, length: Length) -> bool {
        if self.reach < length || other.reach < length {
            return self.reach > other.reach;
        }
        if self.price() == other.price() { self.list_price < other.list_price } else { self.price() < other.price() }
    }
}
