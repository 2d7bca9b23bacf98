//! The fabrics that the advisor tried, with their cost and speed.

use serde::{Deserialize, Serialize};
use sim_base::sort;
use sim_base::terms::advisor::Goal;
use sim_base::units::{Dollars, Seconds, Watts};
use sim_base::words::{percent, rounded};

const MILLION: f64 = 1e6;
/// A dearer design must take less than this share of a cheaper one's time. A smaller gain is not worth any price.
const WORTH_PAYING_FOR: f64 = 0.998;
/// A workload that takes less than so many times its best time is served well.
const NOTABLE_SLOWDOWN: f64 = 1.25;

/// One design. Field names are the JSON keys, and name their unit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Point {
    /// Its name, which gives its topology, switch, oversubscription and link rate.
    pub design: String,
    /// The price of its nodes, switches and cables.
    pub hardware_dollars: f64,
    /// The part of that which is switches and cables.
    pub network_dollars: f64,
    /// What the site draws at full load.
    pub megawatts: f64,
    /// The time of a training step, or of the collective at 1 GiB.
    pub time_s: f64,
    /// The workloads that it was not chosen for, but for any that cannot run on it.
    pub other_workloads: Vec<OtherWorkload>,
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

/// Some of the designs, not yet ranked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tried {
    /// Those that could be built and run.
    pub points: Vec<Point>,
    /// The designs of the whole search that the cluster's size left no time for.
    pub untried: usize,
}

/// How a design serves a workload that it was not chosen for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OtherWorkload {
    pub workload: Goal,
    pub time_s: f64,
    /// Its time over the shortest that any design takes. It is 1 until the designs are ranked.
    pub slowdown: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

impl Point {
    pub const COLUMNS: [&str; 6] = ["Fabric", "Time", "Hardware", "Its network", "Power", "Trade-off"];

    pub fn cells(&self) -> [String; 6] {
        [
            self.design.clone(),
            self.time().to_string(),
            self.price().to_string(),
            Dollars(self.network_dollars).to_string(),
            self.power().to_string(),
            self.trade_off(),
        ]
    }

    /// Such as "best; all-to-all 3.9× as long".
    fn trade_off(&self) -> String {
        let mut remarks = Vec::new();
        if self.is_best {
            remarks.push("best".to_owned());
        } else if !self.is_within_limits {
            remarks.push("past a limit".to_owned());
        }
        if let Some(other) = self.worst_served() {
            remarks.push(format!("{} {}× as long", other.workload, rounded(other.slowdown, 2)));
        }
        remarks.join("; ")
    }

    /// The other workload that it slows most, if it slows any notably.
    fn worst_served(&self) -> Option<&OtherWorkload> {
        let worst = self.other_workloads.iter().max_by(|a, b| a.slowdown.total_cmp(&b.slowdown))?;
        if worst.slowdown >= NOTABLE_SLOWDOWN { Some(worst) } else { None }
    }

    fn other_workload(&self, workload: Goal) -> Option<&OtherWorkload> {
        self.other_workloads.iter().find(|other| other.workload == workload)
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
    for &workload in Goal::ALL {
        set_slowdowns(&mut points, workload);
    }
    points.dedup_by(|a, b| a.price() == b.price() && a.time() == b.time() && serve_others_alike(a, b));
    let mut shortest_so_far = Seconds::FOREVER;
    for point in &mut points {
        point.is_best = point.is_within_limits && point.time() < WORTH_PAYING_FOR * shortest_so_far;
        if point.is_best {
            shortest_so_far = point.time();
        }
    }
    points
}

fn set_slowdowns(points: &mut [Point], workload: Goal) {
    let mut shortest_s = f64::INFINITY;
    for other in points.iter().filter_map(|point| point.other_workload(workload)) {
        shortest_s = shortest_s.min(other.time_s);
    }
    for other in points.iter_mut().flat_map(|point| &mut point.other_workloads) {
        if other.workload == workload {
            other.slowdown = other.time_s / shortest_s;
        }
    }
}

fn serve_others_alike(a: &Point, b: &Point) -> bool {
    let times = |point: &Point| point.other_workloads.iter().map(|other| other.time_s).collect::<Vec<_>>();
    times(a) == times(b)
}

/// What choosing this design costs the workloads that it was not chosen for.
fn caveat(chosen: &Point, points: &[Point]) -> String {
    let Some(worst) = chosen.worst_served() else {
        return "It serves the other workloads that were tried about as well as any.".to_owned();
    };
    let work = match worst.workload {
        Goal::Training => "a training step",
        Goal::AllReduce => "an all-reduce of 1 GiB",
        Goal::AllToAll => "an all-to-all of 1 GiB, as mixtures of experts need,",
    };
    // The cheapest comes first, so this is the least that it takes to serve that workload well.
    for remedy in points {
        if let Some(served) = remedy.other_workload(worst.workload)
            && served.slowdown < NOTABLE_SLOWDOWN
        {
            let times = rounded(worst.time_s / served.time_s, 2);
            return format!(
                "But on it {work} takes {times} times as long as on {}, which costs {}.",
                remedy.design,
                remedy.price()
            );
        }
    }
    String::new()
}

/// The advice in a few sentences, for points that have been ranked.
pub fn sentence(points: &[Point], untried: usize) -> String {
    let advice = advice_on(points);
    if untried == 0 {
        return advice;
    }
    format!(
        "{advice} At this size only the most promising fabrics are tried, and one of {untried} others may be better."
    )
}

fn advice_on(points: &[Point]) -> String {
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
        "Of {} fabrics, the most speed for the money is {}: an estimated {} for {}. {} {alternative}",
        points.len(),
        best_value.design,
        best_value.time(),
        best_value.price(),
        caveat(best_value, points)
    )
}

/// What `fabricscope advise --json` prints.
#[derive(Debug, Clone, Serialize)]
pub struct Advice {
    /// Every design that was tried, and could be built and run.
    pub points: Vec<Point>,
    /// The less promising designs, which are not tried on a large cluster.
    pub untried: usize,
    /// The revision of the models that gave these figures.
    pub model_revision: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}
