//! The router carries connections over the network and adds up what each link gets, until a demand is taken.

use super::config::RoutingConfig;
use super::connection::{Connection, PairTraffic, sort_by_destination};
use super::detour::{Detour, DetourTraffic};
use super::detour_legs::Legs;
use super::error::{Result, RoutingError};
use super::forwarding::Forwarding;
use super::nic_pairs::{self, Rails};
use super::shortest::{MAX_TRACED_SOURCES, NextHops, ShortestPaths};
use super::single_path::{Flow, RuleSetup};
use super::twin_paths::TwinPaths;
use crate::flow::{Demand, SparseSums, Tally};
use crate::network::{Network, TrunkId};
use sim_base::ids::LinkId;
use sim_base::terms::traffic::Detours;

/// Routing flow by flow is given up early if, with this share of the room taken, the rest would need so many times all of it.
const MIN_SHARE_TO_JUDGE: f64 = 0.1;
const HOPELESS_OVERRUN: f64 = 8.0;

pub struct Router<'a> {
    pub(super) network: &'a Network,
    pub(super) config: &'a RoutingConfig,
    pub(super) forwarding: Forwarding,
    pub(super) detours: Detours,
    /// The flows that each connection is split into.
    pub(super) queue_pairs: u32,
    pub(super) seed: u64,
    /// How often traffic like that at hand is to be routed. The limit of steps holds for all of it together.
    pub(super) repeats: u64,
    pub(super) paths: ShortestPaths<'a>,
    /// The same paths, found more quickly. None unless the network folds, and the rule allows every shortest path.
    pub(super) twin_paths: Option<TwinPaths<'a>>,

    // The rest is what has been routed since the last demand was taken.
    /// On the links out of the senders.
    pub(super) host_uplinks: Vec<(LinkId, f64)>,
    /// On the links into the receivers.
    pub(super) host_downlinks: Vec<(LinkId, f64)>,
    /// On the links between forwarding devices.
    pub(super) link_loads: Tally,
    /// Sprayed traffic goes by trunk, since dividing it among links once is quicker than for each destination.
    pub(super) trunk_loads: SparseSums<TrunkId>,
    pub(super) detour_traffic: DetourTraffic,

    /// None until traffic first detours.
    pub(super) detour_legs: Option<Legs<'a>>,
}

/// The demand of one flow, with the index of its connection.
type RoutedFlow = (usize, Demand);

/// The load between forwarding devices if all the traffic took shortest paths, and what detours instead.
struct FabricLoads {
    direct: Demand,
    detour: Detour,
}

impl<'a> Router<'a> {
    pub fn new(network: &'a Network, config: &'a RoutingConfig) -> Self {
        Self::with_seed(network, config, config.seed)
    }

    /// With another hash seed than the configured one.
    pub fn with_seed(network: &'a Network, config: &'a RoutingConfig, seed: u64) -> Self {
        let properties = config.rule.properties();
        Self {
            network,
            config,
            forwarding: Forwarding::of(config.rule),
            detours: properties.detours,
            queue_pairs: if properties.is_hashed { config.queue_pairs } else { 1 },
            seed,
            repeats: 1,
            paths: config.paths(network),
            twin_paths: config.twin_paths(network),
            host_uplinks: Vec::new(),
            host_downlinks: Vec::new(),
            link_loads: Tally::new(network.capacities.len()),
            trunk_loads: SparseSums::<TrunkId>::new(network.trunks.total()),
            detour_traffic: DetourTraffic::default(),
            detour_legs: None,
        }
    }

    /// Hashes all that follows with another seed.
    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
    }

    /// From now on each connection holds so many channels, each with its own queue pairs and so its own hashes.
    pub fn set_channels(&mut self, channels: u32) {
        if self.config.rule.properties().is_hashed {
            self.queue_pairs = self.config.queue_pairs.saturating_mul(channels);
        }
    }

    /// One demand for pairs whose traffic advances together, each with its weight.
    pub fn together(&mut self, pairs: impl IntoIterator<Item = PairTraffic>) -> Result<Demand> {
        let connections = self.connections(pairs)?;
        self.check_effort(&connections)?;
        Ok(self.route_together(&connections))
    }

    /// Shares each pair's weight out over its NICs.
    pub fn connections(&self, pairs: impl IntoIterator<Item = PairTraffic>) -> Result<Vec<Connection>> {
        let mut connections = Vec::new();
        for pair in pairs {
            self.add_connections(pair, Rails::Kept, &mut connections)?;
        }
        Ok(connections)
    }

    pub(super) fn add_connections(&self, traffic: PairTraffic, rails: Rails, list: &mut Vec<Connection>) -> Result<()> {
        let nic_pairs = nic_pairs::between(self.network, traffic.from, traffic.to, rails)?;
        let first = list.len();
        list.extend(nic_pairs.iter().map(|nic_pair| nic_pair.connection(self.network, traffic)));
        self.check(&list[first..])
    }

    /// Refuses connections that the scenario's forwarding tables do not deliver. A rule delivers all.
    pub fn check(&self, connections: &[Connection]) -> Result<()> {
        let Some(tables) = self.config.given_tables(self.network) else { return Ok(()) };
        for connection in connections {
            if let Err(fault) = tables.follow(self.network, connection, |_| {}) {
                let [from, to] = connection.nodes;
                return Err(RoutingError::BrokenTables { from, to, fault });
            }
        }
        Ok(())
    }

    /// The hops between a connection's first and last switch. Its destination must be the one last searched.
    pub(super) fn hops_in_fabric(&self, connection: &Connection) -> usize {
        let Some(tables) = self.config.given_tables(self.network) else {
            return self.paths.distance(connection.from);
        };
        let mut hops = 0;
        tables.follow(self.network, connection, |_| hops += 1).ok();
        hops
    }

    /// One demand for connections whose traffic advances together.
    pub fn route_together(&mut self, connections: &[Connection]) -> Demand {
        self.carry_all(connections, self.forwarding);
        self.take_demand()
    }

    /// A demand for each flow, with the index of its connection. None if they hold over `max_weights` in all,
    /// or if the first of them show that they would hold many times that.
    pub fn route_each(&mut self, connections: &[Connection], max_weights: usize) -> Option<Vec<RoutedFlow>> {
        let detour_share = self.detour_share_of_all(connections);
        let mut by_destination: Vec<usize> = (0..connections.len()).collect();
        by_destination.sort_by_key(|&index| connections[index].to);

        let next_hops = self.forwarding.next_hops();
        let mut flows = Vec::new();
        let mut weight_count = 0;
        for group in by_destination.chunk_by(|&a, &b| connections[a].to == connections[b].to) {
            let destination = connections[group[0]].to;
            let sources = group.iter().map(|&index| connections[index].from);
            self.paths.search_from(destination, sources.clone(), next_hops);
            for &index in group {
                for queue_pair in 0..self.queue_pairs {
                    let demand = self.route_flow(&connections[index], queue_pair, detour_share);
                    weight_count += demand.weights.len();
                    flows.push((index, demand));
                }
                let share_routed = flows.len() as f64 / (connections.len() as f64 * f64::from(self.queue_pairs));
                let share_spent = weight_count as f64 / max_weights as f64;
                let is_hopeless = share_spent > MIN_SHARE_TO_JUDGE && share_spent > HOPELESS_OVERRUN * share_routed;
                if weight_count > max_weights || is_hopeless {
                    return None;
                }
            }
        }
        Some(flows)
    }

    /// The share that detours answers to all the traffic, not to one flow.
    fn detour_share_of_all(&mut self, connections: &[Connection]) -> f64 {
        if let Some(share) = self.detours.fixed_share() {
            return share;
        }
        self.carry_all(connections, self.forwarding);
        let share = self.take_fabric_loads(None).detour.share;
        self.discard_routed();
        share
    }

    /// The demand of one flow of weight 1. Its destination must be the one last searched.
    fn route_flow(&mut self, connection: &Connection, queue_pair: u32, detour_share: f64) -> Demand {
        let connection = Connection { weight: 1.0, ..*connection };
        self.load_host_links(&connection);
        match self.forwarding {
            Forwarding::SinglePath(rule) => self.carry_flow(rule, &connection, queue_pair, 1.0),
            Forwarding::Spray(next_hops) => self.spray(&[connection], next_hops),
        }
        let loads = self.take_fabric_loads(Some(detour_share));
        self.combine(&loads)
    }

    fn load_host_links(&mut self, connection: &Connection) {
        if let Some(link) = connection.up {
            self.host_uplinks.push((link, connection.weight));
        }
        if let Some(link) = connection.down {
            self.host_downlinks.push((link, connection.weight));
        }
    }

    /// Adds the connections to what has been routed, with one search for each destination.
    pub(super) fn carry_all(&mut self, connections: &[Connection], forwarding: Forwarding) {
        let mut crossing = Vec::with_capacity(connections.len());
        for connection in connections {
            self.load_host_links(connection);
            if connection.crosses_fabric() {
                crossing.push(*connection);
            }
        }
        sort_by_destination(&mut crossing, self.network.device_count());
        if self.network.grid.is_some() && matches!(forwarding, Forwarding::Spray(NextHops::All)) {
            crossing = self.spray_on_grid(&crossing);
        }
        let is_folded = self.sprays_over_twins(forwarding);
        for group in crossing.chunk_by(|a, b| a.to == b.to) {
            if is_folded && let Some(twin_paths) = &mut self.twin_paths {
                let sources = group.iter().map(|connection| (connection.from, connection.weight));
                twin_paths.spread(sources, group[0].to, |trunk, weight| self.trunk_loads.add(trunk, weight));
                continue;
            }
            let sources = group.iter().map(|connection| connection.from);
            self.paths.search_from(group[0].to, sources, forwarding.next_hops());
            match forwarding {
                Forwarding::SinglePath(rule) => self.carry_each_flow(rule, group),
                Forwarding::Spray(next_hops) => self.spray(group, next_hops),
            }
        }
    }

    /// Whether traffic that is forwarded in this way is spread by `twin_paths`.
    pub(super) fn sprays_over_twins(&self, forwarding: Forwarding) -> bool {
        let is_plain_spray = matches!(forwarding, Forwarding::Spray(NextHops::All)) && self.detours == Detours::Never;
        is_plain_spray && self.twin_paths.is_some()
    }

    /// Sprays the connections that need no search, and returns the others. They are sorted by destination.
    fn spray_on_grid(&mut self, connections: &[Connection]) -> Vec<Connection> {
        let mut others = Vec::new();
        for group in connections.chunk_by(|a, b| a.to == b.to) {
            for connection in group {
                let load = |trunk, weight| self.trunk_loads.add(trunk, weight);
                let may_trace = self.detours == Detours::Never && group.len() <= MAX_TRACED_SOURCES;
                if !may_trace || !self.paths.spread_on_grid([connection.from, connection.to], connection.weight, load) {
                    others.push(*connection);
                }
            }
        }
        others
    }

    fn carry_each_flow(&mut self, rule: RuleSetup, group: &[Connection]) {
        let mut flows = Vec::with_capacity(group.len() * self.queue_pairs as usize);
        for connection in group {
            let weight_per_flow = connection.weight / f64::from(self.queue_pairs);
            for queue_pair in 0..self.queue_pairs {
                flows.push((Flow { connection, queue_pair, seed: self.seed }, weight_per_flow));
            }
        }
        self.config.prepared_rule(rule, self.network).carry_flows(&flows, &self.paths, &mut self.link_loads);
    }

    fn carry_flow(&mut self, rule: RuleSetup, connection: &Connection, queue_pair: u32, weight: f64) {
        for link in self.single_path(rule, connection, queue_pair) {
            self.link_loads.add(link, weight);
        }
    }

    /// A flow's links between its switches. Its destination must be the one last searched.
    pub(super) fn single_path(&self, rule: RuleSetup, connection: &Connection, queue_pair: u32) -> Vec<LinkId> {
        let flow = Flow { connection, queue_pair, seed: self.seed };
        self.config.prepared_rule(rule, self.network).path(&flow, &self.paths)
    }

    /// Spreads connections that end at the destination last searched.
    fn spray(&mut self, group: &[Connection], next_hops: NextHops) {
        if self.detours != Detours::Always {
            let sources = group.iter().map(|connection| (connection.from, connection.weight));
            self.paths.spread(sources, next_hops, |trunk, weight| self.trunk_loads.add(trunk, weight));
        }
        if self.detours != Detours::Never {
            self.offer_detours(group, next_hops);
        }
    }

    /// All that was routed, as one demand. The router starts afresh.
    pub(super) fn take_demand(&mut self) -> Demand {
        let loads = self.take_fabric_loads(self.detours.fixed_share());
        self.combine(&loads)
    }

    /// Forgets all that was routed.
    pub(super) fn discard_routed(&mut self) {
        self.host_uplinks.clear();
        self.host_downlinks.clear();
        self.link_loads.take_sums();
        self.finish_twin_paths();
        self.trunk_loads.take_sums();
        self.detour_traffic = DetourTraffic::default();
    }

    fn finish_twin_paths(&mut self) {
        if let Some(twin_paths) = &mut self.twin_paths {
            twin_paths.finish(|trunk, weight| self.trunk_loads.add(trunk, weight));
        }
    }

    /// With no `detour_share`, it finds the best.
    fn take_fabric_loads(&mut self, detour_share: Option<f64>) -> FabricLoads {
        let direct = self.take_direct_loads();
        let detour = self.take_detour(&direct, detour_share);
        FabricLoads { direct, detour }
    }

    /// The load between forwarding devices if all the traffic took shortest paths.
    pub(super) fn take_direct_loads(&mut self) -> Demand {
        self.finish_twin_paths();
        for (trunk, trunk_weight) in self.trunk_loads.take_sums() {
            for (link, weight) in self.network.split_over_links(trunk, trunk_weight) {
                self.link_loads.add(link, weight);
            }
        }
        self.link_loads.take()
    }

    /// Joins the loads of the fabric to those of the host links, in the order that traffic meets them.
    fn combine(&mut self, loads: &FabricLoads) -> Demand {
        for (link, weight) in self.host_uplinks.drain(..) {
            self.link_loads.add(link, weight);
        }
        self.link_loads.add_demand(&loads.direct, 1.0 - loads.detour.share);
        self.link_loads.add_demand(&loads.detour.load, loads.detour.share);
        for (link, weight) in self.host_downlinks.drain(..) {
            self.link_loads.add(link, weight);
        }
        self.link_loads.take()
    }
}
