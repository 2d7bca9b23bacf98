//! The scenario: a recipe, parts listed one by one, and edits keyed by stable names.
//!
//! These types are the file format. Version 1's keys and defaults never change meaning. Their doc comments
//! become the descriptions in `public/scenario.schema.json`, which `fabricscope schema` writes.

mod collectives;
mod fabric;
mod forwarding_tables;
mod gpu;
mod guid;
mod hardware;
mod kind;
mod lesson;
mod node;
mod packets;
mod parts;
pub mod plan;
mod racks;
mod sites;
mod traffic;
pub mod workload;

pub use collectives::{CollectiveSpec, Collectives, Library, RankOrder};
pub use fabric::{Fabric, PerTier, Ratio, SideNetwork, Technology};
pub use forwarding_tables::ForwardingTables;
pub use gpu::{GpuSpec, Vendor};
pub use guid::Guid;
pub use hardware::{Grade, MediumKind, MediumSpec, SwitchSpec};
pub use kind::GridRule;
pub use kind::{KeyAndSample, Kind, KindProperties};
pub use lesson::{Lesson, LessonGoal, LessonNumber, LessonStep};
pub use node::{HostResource, HostResources, NodeRole, NodeSpec, PcieBranch, Pool};
pub use packets::Packets;
pub use parts::{Adapter, CablePart, Change, Edits, NodePart, Parts, SwitchPart};
pub use racks::{LeafPlace, RackPlace, Racks};
pub use sites::{SitePair, Sites};
pub use traffic::Traffic;

use serde::Deserialize;
use sim_base::named_enum;
use sim_base::terms::cluster::Net;
use std::collections::BTreeMap;

/// The version of the format that this release reads.
pub const VERSION: u64 = 1;

/// The tables that say nothing of the wiring, and so are in no other tool's file of a fabric.
pub const SETTING_TABLES: [&str; 12] = [
    "gpus",
    "switches",
    "media",
    "racks",
    "traffic",
    "packets",
    "collectives",
    "workload",
    "training",
    "inference",
    "costs",
    "advisor",
];

/// A cluster and the questions asked of it.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// The version of this format. The default is 1.
    pub version: Option<u64>,
    /// The title that the page and the reports show.
    pub name: String,
    /// Free text about the cluster.
    pub description: String,
    /// Fixes every random choice: hashes, traffic, jobs and random wiring. The default is 1.
    pub seed: Option<u64>,
    /// Figures taken from a publication, each with its source.
    pub published: Vec<String>,
    /// What the author or an importer had to guess.
    pub assumptions: Vec<String>,
    /// The parts of the cluster that were guessed. Figures that rest on them are estimates.
    pub assumed: Vec<Assumed>,
    /// What an importer left out or found odd.
    pub notices: Vec<String>,
    /// GPUs that the catalogue lacks, by the name that a node's `gpu` gives.
    pub gpus: BTreeMap<String, GpuSpec>,
    /// Switches that the catalogue lacks, by the name that a network's `switch` gives.
    pub switches: BTreeMap<String, SwitchSpec>,
    /// Cables and optics that the catalogue lacks. Each cable gets the cheapest medium that reaches.
    pub media: BTreeMap<String, MediumSpec>,
    /// The default node.
    pub node: NodeSpec,
    /// Further kinds of node, by name.
    pub node_types: BTreeMap<String, NodeSpec>,
    /// Further nodes, of other types than the default.
    pub pools: Vec<Pool>,
    /// The compute network.
    pub fabric: Fabric,
    /// Separate networks for storage, front-end and management traffic.
    pub networks: BTreeMap<Net, SideNetwork>,
    /// Several sites, each with the whole fabric, and the long links between them.
    pub sites: Sites,
    /// The racks and their rows. Without this table the floor is assumed.
    pub racks: Option<Racks>,
    /// Nodes, switches and cables that are listed one by one.
    pub parts: Parts,
    /// Parts that are removed, failed or changed.
    pub edits: Edits,
    /// The routes that a subnet manager gave the switches.
    pub forwarding_tables: ForwardingTables,
    /// The traffic pattern that loads the fabric.
    pub traffic: Traffic,
    /// Packets and queues: the finest scale of the model.
    pub packets: Packets,
    /// Who takes part in collective operations, and with which library.
    pub collectives: Collectives,
    /// The jobs, and how they are scheduled.
    pub workload: workload::Workload,
    /// The model to train, and how it is divided among the GPUs.
    pub training: plan::Training,
    /// The model to serve.
    pub inference: plan::Inference,
    /// Prices and power.
    pub costs: plan::Costs,
    /// What the advisor designs a fabric for.
    pub advisor: plan::Advisor,
    /// Steps that guide a reader through this scenario.
    pub lesson: Lesson,
}

impl Scenario {
    /// Nothing is generated, and its parts say which site they stand at.
    pub fn lists_its_sites(&self) -> bool {
        let names_a_site = self.parts.nodes.iter().any(|node| node.site.is_some())
            || self.parts.switches.iter().any(|switch| switch.site.is_some());
        self.fabric.kind == Kind::Custom && names_a_site
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    /// The names under a network's `switch`.
    pub fn switch_of(&self, network: Net) -> Option<&PerTier<String>> {
        if network == Net::Compute { self.fabric.switch.as_ref() } else { self.networks.get(&network)?.switch.as_ref() }
    }

    /// A further network that names neither a technology nor a switch has that of the compute network.
    pub fn technology_of(&self, network: Net) -> Technology {
        let own = self.networks.get(&network).and_then(|spec| spec.technology);
        own.unwrap_or(self.fabric.technology)
    }
}

named_enum! {
    /// Something that a fabric file does not state, and that its reader had to guess.
    Assumed, "assumed part" {
        Gpus = "gpus",
        Routing = "routing",
    }
}
