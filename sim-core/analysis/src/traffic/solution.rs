//! Routes a pattern under one hash seed, and shares the links among its flows.
//!
//! Rates here are in bytes per second, as the network's capacities are.

use super::patterns::NodePair;
use super::pause;
use crate::model::Model;
use sim_base::error::Result;
use sim_base::ids::DeviceId;
use sim_base::terms::traffic::PauseModel;
use sim_fabric::flow::{Demand, Solver};
use sim_fabric::network::Network;
use sim_fabric::routing::{Connection, PairTraffic, Router};

/// Link weights that flows may take in all before they are solved in step.
pub const MAX_LINK_WEIGHTS: usize = 4_000_000;
/// Reports promise their last digit, and `Bandwidth::gbps` rounds that differently from this factor.
const GBPS_PER_BYTE_PER_SECOND: f64 = 8e-9;

/// A pattern's pairs, from NIC to NIC.
pub struct Connected {
    /// The weight of each is the rate that it asks for.
    pub connections: Vec<Connection>,
    /// The pairs that have no route.
    pub cut_off: Vec<NodePair>,
}

/// Each sender divides its line rate evenly among its partners.
pub fn connect(network: &Network, router: &Router, pairs: &[NodePair]) -> Connected {
    let mut partners = vec![0.0; network.device_count()];
    for pair in pairs {
        partners[pair.from] += 1.0;
    }
    let mut connected = Connected { connections: Vec::new(), cut_off: Vec::new() };
    for &pair in pairs {
        let weight = network.line_rate(pair.from) / partners[pair.from];
        match router.connections([PairTraffic { from: pair.from, to: pair.to, weight }]) {
            Ok(connections) => connected.connections.extend(connections),
            Err(_) => connected.cut_off.push(pair),
        }
    }
    connected
}

/// Refuses pairs that are past the limit of steps to route.
pub fn check_effort(model: &Model, pairs: &[NodePair]) -> Result<()> {
    let mut router = model.router();
    let connections = connect(&model.network, &router, pairs).connections;
    router.check_effort(&connections).map_err(|error| error.explain(&model.cluster))
}

pub struct Solution {
    /// What each sender gets.
    sender_rates: Vec<f64>,
    /// For each link, what it would carry if every node sent at its line rate.
    pub asked: Vec<f64>,
    /// For each link, what it does carry.
    pub carried: Vec<f64>,
    /// All flows were held to the pace of the slowest.
    pub in_step: bool,
    pub cut_off: Vec<NodePair>,
    pub paused_flows: usize,
    pub pause_model: PauseModel,
}

impl Solution {
    fn idle(network: &Network) -> Self {
        Self {
            sender_rates: Vec::new(),
            asked: vec![0.0; network.capacities.len()],
            carried: vec![0.0; network.capacities.len()],
            in_step: true,
            cut_off: Vec::new(),
            paused_flows: 0,
            pause_model: PauseModel::LeftOut,
        }
    }

    /// Every node sends to all others, in step.
    pub fn of_uniform_traffic(model: &Model, mut demand: Demand) -> Self {
        let network = &model.network;
        let nodes = model.workers();
        let line_rate = nodes.iter().map(|&node| network.line_rate(node)).fold(f64::INFINITY, f64::min);
        demand.limit = Some(line_rate);
        let rate = Solver::new(&network.capacities).alone(&demand).rate;

        let mut solution = Self::idle(network);
        solution.add_load(&demand, line_rate, rate);
        solution.sender_rates = vec![rate; nodes.len()];
        solution
    }

    pub fn of_pairs(model: &Model, pairs: &[NodePair], hash_seed: u64) -> Self {
        let network = &model.network;
        let mut router = model.router_with_seed(hash_seed);
        let Connected { connections, cut_off } = connect(network, &router, pairs);
        let mut solution = Self { cut_off, ..Self::idle(network) };
        let mut rate_by_device = match router.route_each(&connections, MAX_LINK_WEIGHTS) {
            Some(flows) => solution.share_fairly(model, &connections, flows),
            None => solution.move_in_step(network, &connections, router.route_together(&connections)),
        };

        if pause::lacks_ecn(model)
            && let Some(played) = pause::play(model, &mut router, &connections)
        {
            solution.carried = played.carried;
            solution.paused_flows = played.victims;
            solution.pause_model = PauseModel::Packets;
            solution.in_step = false;
            rate_by_device = played.rate_by_device;
        }

        let mut is_sender = vec![false; network.device_count()];
        for pair in pairs {
            is_sender[pair.from] = true;
        }
        let senders = DeviceId::range(network.device_count()).filter(|&device| is_sender[device]);
        solution.sender_rates = senders.map(|sender| rate_by_device[sender]).collect();
        solution
    }

    /// Gives each flow its max-min fair rate, and returns what each device sends.
    /// A flow comes with the index of its connection.
    fn share_fairly(&mut self, model: &Model, connections: &[Connection], flows: Vec<(usize, Demand)>) -> Vec<f64> {
        let network = &model.network;
        // ECMP may spread each connection over several queue pairs, which are a flow each.
        let flow_share = connections.len() as f64 / flows.len().max(1) as f64;
        let mut owners = Vec::with_capacity(flows.len());
        let mut demands = Vec::with_capacity(flows.len());
        for (index, mut demand) in flows {
            let connection = &connections[index];
            // A node that is its own router has no host cable to hold a flow to its NIC's rate.
            if connection.up.is_none() {
                demand.limit = Some(network.line_rate(sender_of(connection)) * flow_share);
            }
            owners.push(connection);
            demands.push(demand);
        }

        let mut shares = Solver::new(&network.capacities).share(&demands);
        if pause::lacks_ecn(model) {
            self.paused_flows = pause::throttle(network, &demands, &mut shares);
            self.pause_model = PauseModel::OneStep;
        }

        let mut rate_by_device = vec![0.0; network.device_count()];
        for (flow, connection) in owners.into_iter().enumerate() {
            let rate = shares[flow].rate;
            self.add_load(&demands[flow], connection.weight * flow_share, rate);
            rate_by_device[sender_of(connection)] += rate;
        }
        self.in_step = false;
        rate_by_device
    }

    /// Gives all connections the same share of what they ask for, and returns what each device sends.
    fn move_in_step(&mut self, network: &Network, connections: &[Connection], mut together: Demand) -> Vec<f64> {
        together.limit = Some(1.0);
        let share = Solver::new(&network.capacities).alone(&together).rate;
        self.add_load(&together, 1.0, share);
        let mut rate_by_device = vec![0.0; network.device_count()];
        for connection in connections {
            rate_by_device[sender_of(connection)] += connection.weight * share;
        }
        rate_by_device
    }

    fn add_load(&mut self, demand: &Demand, asked_rate: f64, rate: f64) {
        for &(link, weight) in &demand.weights {
            self.asked[link] += weight * asked_rate;
            self.carried[link] += weight * rate;
        }
    }

    pub fn sender_count(&self) -> usize {
        self.sender_rates.len()
    }

    pub fn total_gbps(&self) -> f64 {
        self.sender_rates.iter().sum::<f64>() * GBPS_PER_BYTE_PER_SECOND
    }

    pub fn mean_gbps(&self) -> f64 {
        self.total_gbps() / self.sender_count() as f64
    }

    pub fn slowest_gbps(&self) -> f64 {
        let slowest = self.sender_rates.iter().copied().fold(f64::INFINITY, f64::min);
        slowest * GBPS_PER_BYTE_PER_SECOND
    }
}

fn sender_of(connection: &Connection) -> DeviceId {
    connection.nodes[0]
}
