//! The bytes that one collective puts on each link.

use super::DIGITS_WITHIN_RANGE;
use crate::picture::Marked;
use serde::{Deserialize, Serialize};
use sim_base::certainty::Certainty;
use sim_base::terms::collective::Operation;
use sim_base::units::{Bytes, Seconds};
use sim_base::words::{grouped, percent};

/// What `fabricscope collective --links --json` prints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinksReport {
    /// The operation that was routed.
    pub op: Operation,
    /// The size of the whole array.
    pub bytes: u64,
    /// The algorithm that it ran.
    pub algorithm: String,
    /// Under the scenario's own hash seed, and without other traffic.
    pub time_us: f64,
    /// Always an estimate.
    pub certainty: Certainty,
    /// Each kind of link that it uses.
    pub kinds: Vec<KindOfLink>,
    /// Each direction of each link that carries something, the busiest first.
    pub links: Vec<LinkTraffic>,
    /// The revision of the models that gave these figures.
    pub model_revision: u32,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// All links of one kind together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KindOfLink {
    /// `host cable`, `fabric cable`, `NVLink`, `PCIe`, `socket link` or `host bridge`.
    pub kind: String,
    /// Those that carry something, each direction apart.
    pub links: usize,
    /// Their sum.
    pub bytes: f64,
    /// That of the busiest.
    pub max_utilisation: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// One direction of one link.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinkTraffic {
    /// As in [`KindOfLink`].
    pub kind: String,
    /// A port such as `leaf1:17`, or a part of a node such as `node1 GPU 2`.
    pub from: String,
    /// Likewise.
    pub to: String,
    /// Data alone, without headers and flags.
    pub bytes: f64,
    /// The share of the collective's time for which it is busy.
    pub utilisation: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _non_exhaustive: (),
}

/// A report that lists only the busiest links, with the loads of all cables for the picture.
#[derive(Debug, Serialize, Deserialize)]
pub struct Links {
    pub report: LinksReport,
    pub marked: Marked,
}

impl LinksReport {
    #[doc(hidden)]
    pub fn sentence(&self) -> String {
        let time = Seconds::from_micros(self.time_us).to_digits(DIGITS_WITHIN_RANGE);
        let opening = format!("The {} {} ({})", Bytes(self.bytes), self.op, self.algorithm);
        let Some(busiest) = self.links.first() else {
            return format!("{opening} puts no data on any link.");
        };
        format!(
            "{opening} takes an estimated {time} with the fabric to itself. Its busiest link, from {} to {}, is busy \
            for {} of that.",
            busiest.from,
            busiest.to,
            percent(busiest.utilisation)
        )
    }
}

impl KindOfLink {
    #[doc(hidden)]
    pub const COLUMNS: [&str; 4] = ["Kind of link", "Directions in use", "Total carried", "Highest utilisation"];

    #[doc(hidden)]
    pub fn cells(&self) -> [String; 4] {
        [self.kind.clone(), grouped(self.links), size(self.bytes), percent(self.max_utilisation)]
    }
}

impl LinkTraffic {
    #[doc(hidden)]
    pub const COLUMNS: [&str; 4] = ["Link", "Kind", "Carries", "Busy"];

    #[doc(hidden)]
    pub fn cells(&self) -> [String; 4] {
        [format!("{} → {}", self.from, self.to), self.kind.clone(), size(self.bytes), percent(self.utilisation)]
    }
}

fn size(bytes: f64) -> String {
    Bytes(bytes.round() as u64).to_string()
}
