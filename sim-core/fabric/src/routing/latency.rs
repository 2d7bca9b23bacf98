//! How far apart pairs of nodes are, in hops and in the delay of their cables.
//!
//! A message is whole only when its last part arrives, so the delay is that of the slowest way that the routing may
//! send any of it: over any pair of NICs, and any of the equal paths. Left out: the longer paths of detours.

use super::connection::{Connection, PairTraffic};
use super::error::Result;
use super::forwarding::Forwarding;
use super::nic_pairs::{self, Rails};
use super::router::Router;
use super::shortest::NextHops;
use sim_base::ids::DeviceId;
use sim_base::units::Seconds;
use sim_scenario::catalog::LinkTechnology;

/// What a message between two nodes crosses. Both figures are zero for a node and itself.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PathLength {
    /// The cables between their first NICs, on a shortest path that the routing allows, or the one in its tables.
    pub hops: usize,
    /// What the lengths of the cables add one way.
    pub cable_delay: Seconds,
}

impl PathLength {
    /// The time from NIC to NIC.
    pub fn latency(self, technology: &LinkTechnology) -> Seconds {
        if self.hops == 0 {
            return Seconds::ZERO;
        }
        technology.latency(self.hops) + self.cable_delay
    }
}

/// A connection of one of the pairs that were asked about.
struct Probe {
    connection: Connection,
    pair_index: usize,
    joins_first_nics: bool,
}

impl Router<'_> {
    /// The length of each pair's path, in the order of `pairs`.
    pub fn latencies(&mut self, pairs: &[[DeviceId; 2]]) -> Result<Vec<PathLength>> {
        let network = self.network;
        let mut probes = self.probes(pairs)?;
        // A planned floor gives every NIC of every pair a probe, so this is a hot loop. The order of ties is no matter.
        probes.sort_unstable_by_key(|probe| probe.connection.to);

        let mut lengths = vec![PathLength::default(); pairs.len()];
        if !network.has_delays()
            && self.are_folded_searches_few()
            && let Some(twin_paths) = &mut self.twin_paths
        {
            for Probe { connection, pair_index, .. } in &probes {
                let host_links = connection.up.into_iter().chain(connection.down).count();
                lengths[*pair_index].hops = twin_paths.distance(connection.from, connection.to) as usize + host_links;
            }
            return Ok(lengths);
        }

        if let Some(lengths) = self.lengths_on_sound_grid(&probes, pairs.len()) {
            return Ok(lengths);
        }
        // Any one shortest path gives the hops, and on a grid the one in dimension order is the quickest to find.
        let next_hops = if network.has_delays() { self.forwarding.next_hops() } else { NextHops::LowestDimension };
        let connections: Vec<Connection> = probes.iter().map(|probe| probe.connection).collect();
        self.check_searches(&connections, next_hops, network.has_delays())?;

        let mut onward_delays = vec![Seconds::ZERO; if network.has_delays() { network.device_count() } else { 0 }];
        for group in probes.chunk_by(|a, b| a.connection.to == b.connection.to) {
            let sources = group.iter().map(|probe| probe.connection.from);
            self.paths.search_from(group[0].connection.to, sources, next_hops);
            if network.has_delays() {
                self.find_onward_delays(group, &mut onward_delays);
            }
            for Probe { connection, pair_index, joins_first_nics } in group {
                let length = &mut lengths[*pair_index];
                let host_links = connection.up.into_iter().chain(connection.down);
                if *joins_first_nics {
                    length.hops = self.hops_in_fabric(connection) + host_links.clone().count();
                }
                if network.has_delays() {
                    let on_host_links: Seconds = host_links.map(|link| network.delay(link)).sum();
                    let delay = on_host_links + self.fabric_delay(connection, &onward_delays);
                    length.cable_delay = length.cable_delay.max(delay);
                }
            }
        }
        Ok(lengths)
    }

    /// None unless the coordinates alone give them. Each pair then has at most one probe.
    fn lengths_on_sound_grid(&self, probes: &[Probe], pair_count: usize) -> Option<Vec<PathLength>> {
        let grid = self.network.grid.as_ref()?;
        let rule = self.config.rule;
        if grid.has_damage() || self.network.has_delays() || rule.properties().has_roots || rule.needs_tables() {
            return None;
        }
        let mut lengths = vec![PathLength::default(); pair_count];
        for Probe { connection, pair_index, .. } in probes {
            let host_links = connection.up.into_iter().chain(connection.down).count();
            lengths[*pair_index].hops = grid.distance(connection.from, connection.to) + host_links;
        }
        Some(lengths)
    }

    /// Each pair's first connection, and its others too where cables may make them slower.
    fn probes(&self, pairs: &[[DeviceId; 2]]) -> Result<Vec<Probe>> {
        let network = self.network;
        let mut probes = Vec::with_capacity(pairs.len());
        let mut nic_pairs = Vec::new();
        for (pair_index, &[from, to]) in pairs.iter().enumerate() {
            if network.has_delays() {
                nic_pairs = nic_pairs::between(network, from, to, Rails::Kept)?;
            } else {
                nic_pairs.extend(nic_pairs::first_between(network, from, to)?);
            }
            for (place, nic_pair) in nic_pairs.drain(..).enumerate() {
                let connection = nic_pair.connection(network, PairTraffic { from, to, weight: 1.0 });
                self.check(&[connection])?;
                probes.push(Probe { connection, pair_index, joins_first_nics: place == 0 });
            }
        }
        Ok(probes)
    }

    /// Writes, for each device on the group's paths, the most delay between it and the destination last searched.
    fn find_onward_delays(&mut self, group: &[Probe], onward_delays: &mut [Seconds]) {
        let network = self.network;
        let next_hops = self.forwarding.next_hops();
        let graph = self.paths.path_graph(group.iter().map(|probe| probe.connection.from), next_hops);
        onward_delays[group[0].connection.to.index()] = Seconds::ZERO;
        for (device, trunks) in graph.fans().rev() {
            let mut slowest = Seconds::ZERO;
            for trunk in trunks {
                for &link in network.links(trunk.id) {
                    slowest = slowest.max(network.delay(link) + onward_delays[trunk.to.index()]);
                }
            }
            onward_delays[device.index()] = slowest;
        }
    }

    /// The delay between a connection's first and last switch. Its destination must be the one last searched.
    fn fabric_delay(&self, connection: &Connection, onward_delays: &[Seconds]) -> Seconds {
        // A hash may pick any of the equal paths, but a table always gives the same one.
        if let Forwarding::SinglePath(rule) = self.forwarding
            && !self.config.rule.properties().is_hashed
        {
            let links = self.single_path(rule, connection, 0);
            return links.into_iter().map(|link| self.network.delay(link)).sum();
        }
        onward_delays[connection.from.index()]
    }
}
