//! A scenario with its cluster built: what every analysis starts from.

use sim_base::error::{Error, Result};
use sim_base::ids::{CableId, DeviceId, Part};
use sim_base::terms::cluster::{Health, Role};
use sim_fabric::cluster::Cluster;
use sim_fabric::floor::{Floor, Rules};
use sim_fabric::network::Network;
use sim_fabric::resources::Resources;
use sim_fabric::routing::{Router, RoutingConfig};
use sim_scenario::catalog::LinkTechnology;
use sim_scenario::document::Document;
use sim_scenario::schema::Scenario;
use std::sync::{Arc, OnceLock};

#[derive(Debug)]
pub struct Model {
    pub document: Arc<Document>,
    pub cluster: Cluster,
    pub network: Network,
    pub technology: LinkTechnology,
    pub routing: RoutingConfig,
    resources: OnceLock<Resources>,
    rack_rules: Rules,
    floor: OnceLock<Floor>,
}

impl Model {
    /// Builds the cluster. The settings of the analyses are checked apart, by `validation`.
    pub fn build(document: Document) -> Result<Self> {
        let scenario = &document.scenario;
        let mut cluster = Cluster::build(scenario).map_err(|error| document.place(error))?;
        let rack_rules = Rules::of(scenario).map_err(|error| document.place(error))?;
        let mut floor = OnceLock::new();
        if rack_rules.is_planned {
            let planned = Floor::lay(&cluster, scenario, &rack_rules);
            if let Some(breach) = planned.breaches.first() {
                return Err(document.place(breach.clone()));
            }
            cluster.take_lengths(&planned);
            floor = OnceLock::from(planned);
        }
        let technology = LinkTechnology::of(&scenario.fabric).map_err(|error| document.place(error))?;
        let routing = RoutingConfig::of(scenario, &cluster).map_err(|error| document.place(error))?;
        Ok(Self {
            network: Network::new(&cluster),
            document: Arc::new(document),
            cluster,
            technology,
            routing,
            resources: OnceLock::new(),
            rack_rules,
            floor,
        })
    }

    /// What `build` gives. Where `document` only fails more cables, it is made of this model, in about half the time.
    pub fn build_successor(&self, document: Document) -> Result<Self> {
        let Some(cables) = self.cables_newly_failed(&document) else { return Self::build(document) };
        let mut cluster = self.cluster.clone();
        for &cable in &cables {
            cluster.set_health(Part::Cable(cable), Health::Failed);
        }
        let mut network = self.network.clone();
        network.mend(&cluster, &cables);
        Ok(Self {
            routing: RoutingConfig::of(&document.scenario, &cluster).map_err(|error| document.place(error))?,
            document: Arc::new(document),
            cluster,
            network,
            technology: self.technology.clone(),
            resources: OnceLock::new(),
            rack_rules: self.rack_rules.clone(),
            floor: OnceLock::new(),
        })
    }

    /// The cables that `document` fails beyond this model's. None if anything else differs, or if one is not live.
    pub fn cables_newly_failed(&self, document: &Document) -> Option<Vec<CableId>> {
        let mut cables = Vec::new();
        for name in document.failures_added_to(&self.document)? {
            for part in self.cluster.resolve(name).ok()? {
                if self.cluster.health(part) != Health::Live {
                    return None;
                }
                cables.push(part.cable()?);
            }
        }
        Some(cables)
    }

    /// The same scenario on a cluster that differs in its parts' states.
    pub fn variant(&self, change: impl FnOnce(&mut Cluster)) -> Self {
        let mut cluster = self.cluster.clone();
        change(&mut cluster);
        Self {
            network: Network::new(&cluster),
            document: self.document.clone(),
            cluster,
            technology: self.technology.clone(),
            routing: self.routing.for_another_network(),
            resources: OnceLock::new(),
            rack_rules: self.rack_rules.clone(),
            floor: OnceLock::new(),
        }
    }

    /// Makes this variant of `sound` the one in which `down` have failed, after `changed` have joined or left those.
    pub(crate) fn mend(&mut self, sound: &Self, changed: &[Part], down: &[Part]) {
        let mut cables = Vec::new();
        for &part in changed {
            self.cluster.set_health(part, sound.cluster.health(part));
            cables.extend(self.cables_of(part));
        }
        for &cable in &cables {
            self.cluster.set_health(Part::Cable(cable), sound.cluster.cable(cable).health);
        }
        for &part in down {
            self.cluster.set_health(part, Health::Failed);
        }
        self.network.mend(&self.cluster, &cables);
        self.routing = self.routing.for_another_network();
        self.floor = OnceLock::new();
        let mut devices = changed.iter().filter_map(|part| part.device());
        if devices.any(|device| self.cluster.device(device).role != Role::Switch) {
            self.resources = OnceLock::new();
        } else if let Some(resources) = self.resources.get_mut() {
            resources.take_cables_from(&self.network);
        }
    }

    /// The cables that go down with a part.
    pub(crate) fn cables_of(&self, part: Part) -> Vec<CableId> {
        match part {
            Part::Cable(cable) => vec![cable],
            Part::Device(device) => self.cluster.cabled_ports(device).iter().map(|port| port.cable).collect(),
        }
    }

    pub fn scenario(&self) -> &Scenario {
        &self.document.scenario
    }

    /// The cables, the links inside the nodes and the disks. They are numbered when first asked for.
    pub fn resources(&self) -> &Resources {
        let disk_rate = self.scenario().workload.storage.rate;
        self.resources.get_or_init(|| Resources::new(&self.cluster, &self.network, disk_rate))
    }

    /// `[racks]` with its defaults, for which the floor need not be laid.
    pub fn rack_rules(&self) -> &Rules {
        &self.rack_rules
    }

    /// The racks, the rows and the cables' lengths. An assumed floor is laid when first asked for.
    pub fn floor(&self) -> &Floor {
        self.floor.get_or_init(|| Floor::lay(&self.cluster, self.scenario(), &self.rack_rules))
    }

    pub fn router(&self) -> Router<'_> {
        Router::new(&self.network, &self.routing)
    }

    /// A router whose hashes differ from the scenario's.
    pub fn router_with_seed(&self, seed: u64) -> Router<'_> {
        Router::with_seed(&self.network, &self.routing, seed)
    }

    pub fn find_node(&self, name: &str) -> Result<DeviceId> {
        let id = self.cluster.find(name)?;
        if self.cluster.device(id).role == Role::Switch {
            return Err(Error::new(format!("`{name}` is a switch, and traffic runs between nodes")));
        }
        Ok(id)
    }

    /// The live nodes that take work: those with a working GPU, or all of them in a cluster that has none.
    pub fn workers(&self) -> Vec<DeviceId> {
        let mut workers = self.with_gpus_if_any(self.network.nodes.clone());
        workers.retain(|&node| !self.cluster.has_lost_all_gpus(node));
        workers
    }

    /// Those of `nodes` that have GPUs, or all of them if none has.
    pub fn with_gpus_if_any(&self, nodes: Vec<DeviceId>) -> Vec<DeviceId> {
        let with_gpus: Vec<DeviceId> = nodes.iter().copied().filter(|&node| self.cluster.gpus(node) > 0).collect();
        if with_gpus.is_empty() { nodes } else { with_gpus }
    }
}
