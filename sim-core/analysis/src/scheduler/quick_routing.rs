//! The traffic of the commonest jobs, found without planning each one's collective rank by rank.
//!
//! A job is regular if it has whole, sound nodes of one build at one site, each of them an NVLink domain, and
//! communicates for a share of its time. Its ring, all-to-all or halo then comes to fixed weights between its nodes,
//! which a `TwinRouter` sprays. Its limit is that of the first job of the same shape, whose collective was planned in
//! full. The demand is the one that `Communicator::traffic` gives, but for rounding, and other jobs take that way.

use super::communication::{Communication, Communicator, JobTraffic};
use super::coupling::line_rate;
use crate::collective::profile::Profile;
use crate::model::Model;
use sim_base::error::Result;
use sim_base::ids::DeviceId;
use sim_base::terms::cluster::{ResourceKind, ScaleUp};
use sim_base::terms::traffic::Routing;
use sim_fabric::network::Nic;
use sim_fabric::resources::GpuId;
use sim_fabric::routing::{Footprint, LeafTraffic, PairTraffic, Rails, TwinRouter};
use sim_scenario::schema::workload::JobPattern;

/// The limits are searched one by one, so they are forgotten once there are so many.
const MAX_KNOWN_LIMITS: usize = 2000;

/// All that a regular collective's limit depends on, beside the build of its nodes.
#[derive(Debug, PartialEq)]
struct CollectiveShape {
    pattern: JobPattern,
    node_count: usize,
    /// A channel sends one buffer in a round trip, so the longest path counts.
    max_hops: u32,
    /// A bit for each live NIC of a node. Each set that occurs is listed once, in order.
    live_nics: Vec<u64>,
}

#[derive(Debug)]
struct KnownLimit {
    shape: CollectiveShape,
    built_like: DeviceId,
    limit: Option<f64>,
}

#[derive(Debug)]
pub struct QuickRouter {
    twins: TwinRouter,
    known_limits: Vec<KnownLimit>,
}

impl QuickRouter {
    pub fn new(model: &Model) -> Self {
        Self { twins: TwinRouter::new(&model.network), known_limits: Vec::new() }
    }

    /// After a part has failed or been repaired.
    pub fn forget_routes(&mut self, model: &Model) {
        self.twins.forget_routes(&model.network);
    }

    /// What a job sends while it computes. An error if some of it has no route.
    pub fn traffic(&mut self, model: &Model, profile: &Profile, job: Communicator) -> Result<JobTraffic> {
        if model.routing.rule == Routing::Adaptive
            && let Some(traffic) = self.regular_traffic(model, profile, job)
        {
            return Ok(traffic);
        }
        job.traffic(model, profile)
    }

    /// None unless the job's traffic depends on nothing but its NICs and the shortest paths between them.
    pub fn footprint(&mut self, model: &Model, profile: &Profile, job: Communicator) -> Option<Footprint> {
        // The other rules balance their tables over the whole fabric, or take detours.
        if ![Routing::Adaptive, Routing::Ecmp].contains(&model.routing.rule) {
            return None;
        }
        self.twins.footprint(&model.network, &leaf_traffic(model, profile, job)?)
    }

    fn regular_traffic(&mut self, model: &Model, profile: &Profile, job: Communicator) -> Option<JobTraffic> {
        let Communication::Share(share) = job.communication else { return None };
        let mut demand = self.twins.spray(&model.network, &leaf_traffic(model, profile, job)?)?;
        if job.pattern == JobPattern::Halo {
            demand.limit = line_rate(model, job.nodes);
            return Some(JobTraffic::on_sound_nodes(demand, share));
        }
        let shape = self.shape_of(model, job)?;
        let is_alike =
            |known: &&KnownLimit| known.shape == shape && are_built_alike(model, known.built_like, job.nodes[0]);
        if let Some(known) = self.known_limits.iter().find(is_alike) {
            demand.limit = known.limit;
            return Some(JobTraffic::on_sound_nodes(demand, share));
        }

        let planned = job.traffic(model, profile).ok()?;
        if planned.demand.weights.iter().all(|&(link, _)| model.resources().kind(link) == ResourceKind::Cable) {
            if self.known_limits.len() == MAX_KNOWN_LIMITS {
                self.known_limits.clear();
            }
            self.known_limits.push(KnownLimit { shape, built_like: job.nodes[0], limit: planned.demand.limit });
        }
        Some(planned)
    }

    /// None if a node's live NICs might carry unequal parts of its traffic.
    fn shape_of(&mut self, model: &Model, job: Communicator) -> Option<CollectiveShape> {
        let nodes = job.nodes;
        if !reach_each_other_evenly(model, nodes) {
            return None;
        }
        let mut max_hops = 0;
        let mut live_nics = Vec::new();
        for (place, &node) in nodes.iter().enumerate() {
            // The latency of an all-to-all is taken from the paths to its first rank.
            let peer = if job.pattern == JobPattern::Ring { nodes[(place + 1) % nodes.len()] } else { nodes[0] };
            if peer != node {
                max_hops = max_hops.max(self.twins.hops(&model.network, node, peer)?);
            }
            let live = live_nics_of(model, node)?;
            if let Err(place) = live_nics.binary_search(&live) {
                live_nics.insert(place, live);
            }
        }
        Some(CollectiveShape { pattern: job.pattern, node_count: nodes.len(), max_hops, live_nics })
    }
}

/// With a weight of 1 on all that a node sends. None unless the job is regular.
fn leaf_traffic(model: &Model, profile: &Profile, job: Communicator) -> Option<LeafTraffic> {
    if !is_regular(model, job) {
        return None;
    }
    let nodes = job.nodes;
    match job.pattern {
        JobPattern::Ring => {
            let mut pairs = Vec::with_capacity(nodes.len());
            for (place, &from) in nodes.iter().enumerate() {
                pairs.push(PairTraffic { from, to: nodes[(place + 1) % nodes.len()], weight: 1.0 });
            }
            LeafTraffic::of_pairs(&model.network, &pairs, Rails::KeptEvenly)
        }
        JobPattern::AllToAll => {
            let rails = if keeps_to_rails(model, profile, nodes[0]) { Rails::KeptEvenly } else { Rails::Crossed };
            LeafTraffic::of_all_pairs(&model.network, nodes, rails)
        }
        JobPattern::Halo => LeafTraffic::of_pairs(&model.network, &job.halo_pairs(model), Rails::Kept),
        JobPattern::AllReduce | JobPattern::Training => None,
    }
}

fn is_regular(model: &Model, job: Communicator) -> bool {
    let has_a_share = matches!(job.communication, Communication::Share(share) if share > 0.0);
    if !has_a_share || job.nodes.len() < 2 || model.network.has_delays() {
        return false;
    }
    let cluster = &model.cluster;
    let first = job.nodes[0];
    let is_like_first = |&node: &DeviceId| {
        let device = cluster.device(node);
        let is_plain = !device.forwards && !device.shares_domain && cluster.condition(node).is_sound();
        is_plain && device.site == cluster.device(first).site && are_built_alike(model, node, first)
    };
    job.nodes.iter().all(is_like_first) && uses_each_nic_in_order(model, first)
}

fn are_built_alike(model: &Model, node: DeviceId, other: DeviceId) -> bool {
    let rates = model.network.built_rates[node];
    let other_rates = model.network.built_rates[other];
    // Nodes of one type and fitting share one graph.
    let have_same_graph = std::ptr::eq(model.resources().graph(node), model.resources().graph(other));
    have_same_graph && rates.total == other_rates.total && rates.widest == other_rates.widest
}

/// Whether the NICs beside a node's GPUs, which its channels use, are just all its NICs.
fn uses_each_nic_in_order(model: &Model, node: DeviceId) -> bool {
    let resources = model.resources();
    let gpus = 0..(model.cluster.gpus(node) as u32).max(1);
    let mut beside_gpus: Vec<&[u32]> = gpus.map(|index| resources.nearest_nics(GpuId { node, index })).collect();
    beside_gpus.dedup();
    beside_gpus.concat().into_iter().eq(0..resources.nic_count(node))
}

/// Whether an all-to-all does, by PXN or because a node has one rank.
fn keeps_to_rails(model: &Model, profile: &Profile, node: DeviceId) -> bool {
    match &model.cluster.node_type(node).gpus {
        Some(gpus) => model.cluster.gpus(node) == 1 || (profile.pxn && gpus.scale_up != ScaleUp::Pcie),
        None => true,
    }
}

/// Whether all their NICs lead into one region, or else all nodes have the same rails.
fn reach_each_other_evenly(model: &Model, nodes: &[DeviceId]) -> bool {
    let network = &model.network;
    let region = |nic: &Nic| network.region[nic.peer];
    let rails = |node: DeviceId| network.nics[node].iter().map(|nic| (nic.port, region(nic)));
    let first_region = network.nics[nodes[0]].first().map(region);
    let is_in_first_region = |&node: &DeviceId| network.nics[node].iter().all(|nic| Some(region(nic)) == first_region);
    nodes.iter().all(is_in_first_region) || nodes.iter().all(|&node| rails(node).eq(rails(nodes[0])))
}

/// A bit for each. None if there are too many, or if one has several cables.
fn live_nics_of(model: &Model, node: DeviceId) -> Option<u64> {
    let nics = &model.network.nics[node];
    let mut bits = 0;
    for nic in nics {
        bits |= 1_u64.checked_shl(model.resources().nic_of(node, nic))?;
    }
    (bits.count_ones() as usize == nics.len()).then_some(bits)
}
