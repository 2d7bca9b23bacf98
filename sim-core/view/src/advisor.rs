//! The fabrics that the advisor tried, with their cost and speed.

use serde::{Deserialize, Serialize};
use sim_base::sort;
use sim_base::units::{Dollars, Seconds, Watts};
use sim_base::words::percent;

const MILLION: f64 = 1e6;
/// A dearer design must take less than this share of a cheaper one's time. A smaller gain is not worth any price.
const WORTH_PAYING_FOR: f64 = 0.998;

/// One design. Field names are the JSON keys, and name their unit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Point {
    /// Its name, which gives its topology, switch size, oversubscription and link rate.
    pub design: String,
    /// The price of its nodes, switches and cables.
    pub hardware_dollars: f64,
    /// The part of that which is switches and cables.
    pub network_dollars: f64,
    /// What the site draws at full load.
    pub megawatts: f64,
    /// The time of a training step, or of the collective at 1 GiB.
    pub time_s: f64,
    /// Whether it keeps to the scenario's budgets of money and power.
    pub is_within_limits: bool,
    /// Within the limits, nothing is both cheaper and about as fast.
    pub is_best: bool,
    /// A scenario's text that opens with these figures.
    pub scenario: String,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

impl Point {
    pub const COLUMNS: [&str; 6] = ["Fabric", "Time", "Hardware", "Its network", "Power", "Trade-off"];

    pub fn cells(&self) -> [String; 6] {
        let verdict = if self.is_best {
            "best"
        } else if self.is_within_limits {
            ""
        } else {
            "past a limit"
        };
        [
            self.design.clone(),
            self.time().to_string(),
            self.price().to_string(),
            Dollars(self.network_dollars).to_string(),
            self.power().to_string(),
            verdict.to_owned(),
        ]
    }

    pub fn million_dollars(&self) -> f64 {
        self.hardware_dollars / MILLION
    }

    pub fn steps_per_hour(&self) -> f64 {
        Seconds::HOUR / self.time()
    }

    fn time(&self) -> Seconds {
        Seconds(self.time_s)
    }

    fn price(&self) -> Dollars {
        Dollars(self.hardware_dollars)
    }

    fn power(&self) -> Watts {
        Watts(self.megawatts * MILLION)
    }

    /// The less, the more speed for the money.
    fn price_per_speed(&self) -> f64 {
        self.hardware_dollars * self.time_s
    }
}

/// Sorts the cheapest first, drops duplicates and marks the best trade-offs, which are the Pareto front.
///
/// It is here because the page gathers the points from several workers.
pub fn rank(points: impl IntoIterator<Item = Point>) -> Vec<Point> {
    let mut points: Vec<Point> = points.into_iter().collect();
    sort::by(&mut points, |a, b| a.price().total_cmp(&b.price()).then(a.time().total_cmp(&b.time())));
    points.dedup_by(|a, b| a.price() == b.price() && a.time() == b.time());
    let mut shortest_so_far = Seconds::FOREVER;
    for point in &mut points {
        point.is_best = point.is_within_limits && point.time() < WORTH_PAYING_FOR * shortest_so_far;
        if point.is_best {
            shortest_so_far = point.time();
        }
    }
    points
}

/// The advice in a sentence, for points that have been ranked.
pub fn sentence(points: &[Point]) -> String {
    let Some(cheapest) = points.first() else {
        return "No fabric that was tried can run this workload.".to_owned();
    };
    let front: Vec<&Point> = points.iter().filter(|point| point.is_best).collect();
    let best_value = front.iter().min_by(|a, b| a.price_per_speed().total_cmp(&b.price_per_speed()));
    let (Some(best_value), Some(fastest)) = (best_value, front.last()) else {
        let price = cheapest.price();
        let power = cheapest.power();
        return format!("No fabric is within the limits: the cheapest costs {price} and draws {power}.");
    };

    let alternative = if fastest.time() == best_value.time() {
        "None within the limits is faster.".to_owned()
    } else {
        let speedup = percent(best_value.time() / fastest.time() - 1.0);
        let extra_price = fastest.price() - best_value.price();
        format!("The fastest, {}, is {speedup} faster for {extra_price} more.", fastest.design)
    };
    format!(
        "Of {} fabrics, the most speed for the money is {}: an estimated {} for {}. {alternative}",
        points.len(),
        best_value.design,
        best_value.time(),
        best_value.price()
    )
}

/// What `fabricscope advise --json` prints.
#[derive(Debug, Clone, Serialize)]
pub struct Advice {
    /// Every design that could be built and run.
    pub points: Vec<Point>,
    /// The revision of the models that gave these figures.
    pub model_revision: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}
