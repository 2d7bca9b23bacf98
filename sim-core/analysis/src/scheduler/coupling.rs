//! The routes that running jobs' traffic takes while some parts are down, and their traffic to storage.
//!
//! A job's traffic is one demand, whose rate is what each of its nodes sends. Reads and writes are striped over the
//! storage nodes, each of which has its disks as one more resource; the writer sends each replica itself.
//! A node uses the storage nodes of its own site, if that has any.

use super::communication::{Communicator, JobTraffic};
use super::ids::JobId;
use super::levels;
use super::quick_routing::QuickRouter;
use crate::checkup::cut_off::storage_network;
use crate::collective::profile::Profile;
use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::ids::{DeviceId, Part};
use sim_base::terms::cluster::{Health, Net, Role};
use sim_fabric::flow::Demand;
use sim_fabric::routing::{Footprint, PairTraffic};

/// Beyond this many pairs of a node and a storage node, each node takes fewer stripes, to keep routing quick.
const MAX_FULLY_STRIPED_PAIRS: usize = 4096;

/// The bytes per second that the slowest of these nodes can send with its NICs as built.
pub(super) fn line_rate(model: &Model, nodes: &[DeviceId]) -> Option<f64> {
    let of_node = |&node: &DeviceId| {
        let rates = &model.network.built_rates[node];
        // A node that is its own router sends through one port.
        if model.network.forwards[node] { rates.widest } else { rates.total }
    };
    nodes.iter().map(of_node).reduce(f64::min)
}

/// Which way data moves between a job and storage.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Io {
    Read,
    Write,
}

/// The routes as they are while some parts are down.
#[derive(Debug)]
pub struct Routes {
    /// None while it is the scenario's own.
    compute: Option<Model>,
    /// None if storage is on the compute network.
    storage: Option<Model>,
    /// Those that have a live NIC.
    storage_nodes: Vec<DeviceId>,
    pub has_storage: bool,
    /// In bytes per second: the model's resources, with the cables of both networks as they are now.
    pub capacities: Vec<f64>,
    /// That of the jobs' collectives.
    profile: Result<Profile>,
    /// Without it, every job is routed in full, and every failure builds the network anew.
    quick_router: Option<QuickRouter>,
}

/// Those of `parts` that routes depend on.
fn on_routes(model: &Model, parts: &[Part]) -> Vec<Part> {
    parts.iter().copied().filter(|&part| Routes::depend_on(model, part)).collect()
}

/// None if the parts that are down change no route.
fn with_failures(model: &Model, down: &[Part]) -> Option<Model> {
    let failed = on_routes(model, down);
    if failed.is_empty() {
        return None;
    }
    Some(model.variant(|cluster| {
        for &part in &failed {
            cluster.set_health(part, Health::Failed);
        }
    }))
}

impl Routes {
    pub fn new(model: &Model, down: &[Part]) -> Self {
        let compute = with_failures(model, down);
        let over_compute = compute.as_ref().unwrap_or(model);
        let network = storage_network(&model.cluster);
        let storage = match network {
            None | Some(Net::Compute) => None,
            Some(network) => Some(over_compute.variant(|cluster| cluster.route_over(network))),
        };
        let mut routes = Self {
            compute,
            storage,
            storage_nodes: Vec::new(),
            has_storage: network.is_some(),
            capacities: model.resources().capacities().to_vec(),
            profile: Profile::of(model),
            quick_router: None,
        };
        routes.take_stock(model);
        routes
    }

    /// The routes of a sound cluster, for a simulation that will route one job after another.
    pub(super) fn with_quick_router(model: &Model) -> Self {
        Self { quick_router: Some(QuickRouter::new(model)), ..Self::new(model, &[]) }
    }

    /// Brings them up to date after `changed` have failed or been repaired. `down` are all the parts that are down now.
    pub(super) fn mend(&mut self, model: &Model, changed: &[Part], down: &[Part]) {
        let Some(quick_router) = &mut self.quick_router else {
            *self = Self::new(model, down);
            return;
        };
        let changed = on_routes(model, changed);
        let down = on_routes(model, down);
        let compute = self.compute.get_or_insert_with(|| model.variant(|_| {}));
        compute.mend(model, &changed, &down);
        quick_router.forget_routes(compute);
        if let Some(storage) = &mut self.storage {
            storage.mend(model, &changed, &down);
        }
        self.take_stock(model);
    }

    /// Reads the cables' capacities and the storage nodes that can be reached from the networks.
    fn take_stock(&mut self, model: &Model) {
        let over_compute = self.compute.as_ref().unwrap_or(model);
        let over_storage = self.storage.as_ref().unwrap_or(over_compute);
        let has_live_nic = |&node: &DeviceId| !over_storage.network.nics[node].is_empty();
        self.storage_nodes = model.cluster.devices(Role::Storage).filter(has_live_nic).collect();

        let of_cables = &over_compute.network.capacities;
        self.capacities[..of_cables.len()].copy_from_slice(of_cables);
        if let Some(storage) = &self.storage {
            for (link, capacity) in storage.network.capacities.iter().enumerate() {
                self.capacities[link] += capacity;
            }
        }
    }

    /// Whether any route changes when this part goes down. None does for a plain compute node.
    pub(super) fn depend_on(model: &Model, part: Part) -> bool {
        let Part::Device(id) = part else {
            return true;
        };
        let device = model.cluster.device(id);
        device.forwards || device.role == Role::Storage
    }

    /// The model whose router takes traffic between compute nodes.
    pub(super) fn compute<'a>(&'a self, model: &'a Model) -> &'a Model {
        self.compute.as_ref().unwrap_or(model)
    }

    /// What a job sends while it computes.
    pub(super) fn traffic(&self, model: &Model, communicator: Communicator) -> Result<JobTraffic> {
        let profile = self.profile.as_ref().map_err(Error::clone)?;
        communicator.traffic(self.compute(model), profile)
    }

    /// The same, with the help of what earlier jobs' routing has found.
    pub(super) fn quick_traffic(&mut self, model: &Model, communicator: Communicator) -> Result<JobTraffic> {
        match (&mut self.quick_router, &self.profile) {
            (Some(router), Ok(profile)) => {
                router.traffic(self.compute.as_ref().unwrap_or(model), profile, communicator)
            }
            _ => self.traffic(model, communicator),
        }
    }

    /// Where that traffic goes. None if a failure anywhere might change it.
    pub(super) fn footprint(&mut self, model: &Model, communicator: Communicator) -> Option<Footprint> {
        let profile = self.profile.as_ref().ok()?;
        self.quick_router.as_mut()?.footprint(self.compute.as_ref().unwrap_or(model), profile, communicator)
    }

    /// What a job sends while it reads or writes. Each job's stripes start at another storage node.
    /// Each byte loads the disks as `disk_cost` bytes do, which is more than 1 where their IOPS are the limit.
    pub fn storage_traffic(
        &self,
        model: &Model,
        nodes: &[DeviceId],
        io: Io,
        disk_cost: f64,
        job: JobId,
    ) -> Result<Demand> {
        if self.storage_nodes.is_empty() {
            return Err(Error::new("no storage node can be reached"));
        }
        let copies = match io {
            Io::Read => 1.0,
            Io::Write => f64::from(model.scenario().workload.storage.replicas),
        };
        let mut pairs = Vec::new();
        let mut disk_weights = vec![0.0; self.storage_nodes.len()];
        for nodes in levels::by_site(&model.cluster, nodes) {
            let servers = self.servers_for(model, nodes[0]);
            let is_fully_striped = nodes.len() * servers.len() <= MAX_FULLY_STRIPED_PAIRS;
            let stripes_per_node = if is_fully_striped { servers.len() } else { servers.len().div_ceil(nodes.len()) };
            let weight = copies / stripes_per_node as f64;
            for stripe in 0..nodes.len() * stripes_per_node {
                let node = nodes[stripe / stripes_per_node];
                let place = servers[(stripe + job.index()) % servers.len()];
                let server = self.storage_nodes[place];
                disk_weights[place] += weight;
                pairs.push(match io {
                    Io::Read => PairTraffic { from: server, to: node, weight },
                    Io::Write => PairTraffic { from: node, to: server, weight },
                });
            }
        }
        let over_storage = self.storage.as_ref().unwrap_or(self.compute(model));
        let routed = over_storage.router().together(pairs);
        let mut demand = routed.map_err(|error| error.explain(&model.cluster))?;

        for (&server, disk_weight) in self.storage_nodes.iter().zip(disk_weights) {
            if disk_weight > 0.0
                && let Some(disks) = model.resources().disks(server)
            {
                demand.weights.push((disks, disk_weight * disk_cost));
            }
        }
        Ok(Demand { limit: line_rate(over_storage, nodes), ..demand })
    }

    /// The storage nodes at a node's own site, or else all, as places among `storage_nodes`.
    fn servers_for(&self, model: &Model, node: DeviceId) -> Vec<usize> {
        let site_of = |device: DeviceId| model.cluster.device(device).site;
        let all = 0..self.storage_nodes.len();
        let local: Vec<usize> =
            all.clone().filter(|&place| site_of(self.storage_nodes[place]) == site_of(node)).collect();
        if local.is_empty() { all.collect() } else { local }
    }
}
