//! A profile holds the latencies, efficiencies and channels of a communication library, such as NCCL or MPI.
//!
//! An efficiency is the share of a link's rate that is reached. Scale-up links join the GPUs of one NVLink domain.
//!
//! The figures and their sources are in `data/libraries.toml`. Scenarios override them by key, so a
//! field with a clearer name than its key is renamed for serde.

mod parts;
mod retired;

pub use parts::{ChannelCount, Channels, GpuFamily, HopCosts, Launch, Pat, Protocol, Sends, Slices, Transport};
pub use retired::retired_keys_in;

use crate::model::Model;
use serde::Deserialize;
use serde_json::Value;
use sim_base::error::Result;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::Seconds;
use sim_scenario::catalog::{Gpus, built_in, within};
use sim_scenario::document::read_tree;
use sim_scenario::schema::{Library, Technology, Vendor};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

static LIBRARIES: LazyLock<Value> = LazyLock::new(|| built_in(include_str!("../../../../data/libraries.toml")));

static SHIPPED_NCCL: LazyLock<Profile> =
    LazyLock::new(|| Profile::new(Library::Nccl, &Value::Null).expect("built-in data is valid"));

// What a scenario may set. The ranges are wide, and only keep every time finite and positive.
const OTHER_TRAFFIC_RANGE: RangeInclusive<f64> = 0.0..=1.0;
const GPUS_PER_NODE_RANGE: RangeInclusive<f64> = 1.0..=1024.0;
const LATENCY_CORRECTION_RANGE: RangeInclusive<f64> = 0.01..=1000.0;
const EFFICIENCY_CORRECTION_RANGE: RangeInclusive<f64> = 0.001..=10.0;
const CHANNEL_COUNT_RANGE: RangeInclusive<f64> = 1.0..=1024.0;
const COUNT_RANGE: RangeInclusive<f64> = 0.0..=100.0;
const FACTOR_RANGE: RangeInclusive<f64> = 0.01..=100.0;
const SHARE_RANGE: RangeInclusive<f64> = 0.01..=1.0;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub title: String,
    /// Where the figures come from.
    pub note: String,
    /// What `auto` chooses among.
    pub algorithms: BTreeMap<Operation, Vec<Algorithm>>,
    /// Each time comes with the terms of its α-β sum.
    pub shows_formula: bool,
    /// Packet headers take their share of each cable.
    pub counts_headers: bool,
    /// PXN: data crosses NVLink to the GPU on the destination's rail, and leaves by that GPU's NIC.
    #[serde(rename = "forwards_to_rail")]
    pub pxn: bool,
    /// Plain sends run on the GPU's SMs, and so slow the kernels beside them.
    #[serde(default = "as_in_nccl")]
    pub sends_take_sms: bool,
    /// Scales the latency of any collective that leaves a domain.
    #[serde(rename = "latency_between_nodes")]
    pub remote_latency_scale: f64,
    /// The share of NVLink's rate that is reached, unless the GPU's family has its own.
    pub scale_up_efficiency: f64,
    /// The same for PCIe and the links between sockets.
    pub pcie_efficiency: f64,
    /// What a tree's chain gets of that on NVLink, where each channel sends both up and down.
    pub tree_chain_efficiency: f64,
    /// What an all-to-all gets of the rate that other operations reach.
    pub all_to_all_efficiency: f64,
    /// What each peer in another domain adds to an all-to-all, a scatter or a gather.
    #[serde(rename = "peer_step")]
    pub peer_latency: Option<Seconds>,
    /// Without these five, a library has one channel of any rate, launches at once, and sends each message whole.
    pub channels: Option<Channels>,
    pub sends: Option<Sends>,
    pub slices: Option<Slices>,
    pub launch: Option<Launch>,
    pub pat: Option<Pat>,
    pub protocols: BTreeMap<String, Protocol>,
    #[serde(default, rename = "gpus")]
    pub gpu_families: BTreeMap<String, GpuFamily>,
    #[serde(default, rename = "technologies")]
    pub transports: BTreeMap<Technology, Transport>,
    #[serde(skip)]
    pub usage: Usage,
}

fn as_in_nccl() -> bool {
    true
}

/// How a scenario uses a library.
#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub correction: Correction,
    pub gpus_per_process: u32,
}

impl Default for Usage {
    fn default() -> Self {
        Self { correction: Correction::default(), gpus_per_process: 1 }
    }
}

/// A scenario's own factors on the library's figures, usually fitted to an nccl-tests log.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Correction {
    pub latency_scale: f64,
    /// Scales every rate.
    pub efficiency: f64,
}

impl Default for Correction {
    fn default() -> Self {
        Self { latency_scale: 1.0, efficiency: 1.0 }
    }
}

impl Profile {
    /// A library's profile with some of its keys replaced.
    pub fn new(library: Library, changes: &Value) -> Result<Self> {
        let mut tree = shipped_tree(library);
        overlay(&mut tree, &retired::without_retired_keys(changes));
        let profile: Self = read_tree(&tree).map_err(|error| error.under(&["profile"]))?;
        check_numbers("profile", &tree)?;
        Ok(profile)
    }

    /// The profile that the scenario's `[collectives]` describes.
    pub fn of(model: &Model) -> Result<Self> {
        Self::from_settings(model).map_err(|error| error.under(&["collectives"]))
    }

    fn from_settings(model: &Model) -> Result<Self> {
        let settings = &model.scenario().collectives;
        checked("other_traffic", settings.other_traffic.unwrap_or(0.0), OTHER_TRAFFIC_RANGE)?;
        checked("gpus_per_node", settings.gpus_per_node.unwrap_or(1).into(), GPUS_PER_NODE_RANGE)?;
        let gpus_per_process = settings.gpus_per_process.unwrap_or(1);
        checked("gpus_per_process", gpus_per_process.into(), GPUS_PER_NODE_RANGE)?;
        let correction = Correction {
            latency_scale: checked("latency_scale", settings.latency_scale.unwrap_or(1.0), LATENCY_CORRECTION_RANGE)?,
            efficiency: checked("efficiency", settings.efficiency.unwrap_or(1.0), EFFICIENCY_CORRECTION_RANGE)?,
        };
        let profile = Self::new(library_of(model), &settings.profile)?;
        Ok(Self { usage: Usage { correction, gpus_per_process }, ..profile })
    }

    /// The same profile with other factors on its latencies and rates.
    pub fn corrected(&self, correction: Correction) -> Self {
        Self { usage: Usage { correction, ..self.usage }, ..self.clone() }
    }

    /// The family that lists these GPUs, or else the one that their catalogue entry names.
    pub(super) fn family(&self, gpus: &Gpus) -> Option<&GpuFamily> {
        if let Some(family) = self.gpu_families.values().find(|family| family.lists(&gpus.model)) {
            return Some(family);
        }
        let family = self.gpu_families.get(&gpus.entry().nccl_family)?;
        // A family with a list of its own holds no GPU that is not on it.
        if family.models.is_some() { None } else { Some(family) }
    }

    /// A profile that does not know these GPUs leaves this to the hardware, which NCCL's profile describes.
    pub(super) fn supports_nvls(&self, gpus: &Gpus) -> bool {
        let family = self.family(gpus).or_else(|| SHIPPED_NCCL.family(gpus));
        family.is_some_and(|family| family.nvls_efficiency.is_some())
    }

    /// The algorithms that `auto` chooses among.
    pub(super) fn allowed(&self, op: Operation) -> &[Algorithm] {
        self.algorithms.get(&op).map_or(&[], Vec::as_slice)
    }
}

/// The scenario's library. By default that is RCCL on AMD's GPUs, NCCL on any others, and MPI where there are none.
pub fn library_of(model: &Model) -> Library {
    if let Some(library) = model.scenario().collectives.library {
        return library;
    }
    let first_gpus = model.network.nodes.iter().find_map(|&node| model.cluster.node_type(node).gpus.as_ref());
    match first_gpus {
        Some(gpus) if gpus.entry().vendor == Vendor::Amd => Library::Rccl,
        Some(_) => Library::Nccl,
        None => Library::Mpi,
    }
}

/// The keys of a library's profile as it is shipped, with those of the library that it is `like`.
pub fn shipped_tree(library: Library) -> Value {
    let mut table = LIBRARIES[library.name()].clone();
    let like = table.as_object_mut().and_then(|keys| keys.shift_remove("like"));
    let mut tree = match like {
        Some(Value::String(parent)) => LIBRARIES[&parent].clone(),
        _ => Value::Null,
    };
    overlay(&mut tree, &table);
    tree
}

/// Tables are merged key by key, and anything else is replaced.
pub fn overlay(tree: &mut Value, changes: &Value) {
    match (tree, changes) {
        (_, Value::Null) => {}
        (Value::Object(table), Value::Object(changes)) => {
            for (key, change) in changes {
                overlay(table.entry(key).or_insert(Value::Null), change);
            }
        }
        (tree, _) => *tree = changes.clone(),
    }
}

/// Every plain number of a profile has a range, which its key decides.
fn check_numbers(key: &str, value: &Value) -> Result<()> {
    if let Value::Object(table) = value {
        for (inner_key, inner_value) in table {
            check_numbers(inner_key, inner_value).map_err(|error| error.under(&[key]))?;
        }
        return Ok(());
    }
    let Some(number) = value.as_f64() else { return Ok(()) };
    let range = match key {
        // These are sizes, which were checked when they were read.
        "bytes_each" | "buffer" | "smallest" | "in_domain" | "between_nodes" | "per_rail" | "largest_slice" => {
            return Ok(());
        }
        "per_nic" | "least" | "most" => CHANNEL_COUNT_RANGE,
        "wire_crossings" => COUNT_RANGE,
        "latency_between_nodes" => FACTOR_RANGE,
        _ => SHARE_RANGE,
    };
    checked(key, number, range)?;
    Ok(())
}

fn checked(key: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64> {
    within(value, *range.start(), *range.end(), key)
}
