//! All-to-all traffic as one demand.
//!
//! A single-path rule routes every flow while they are few. Otherwise nodes that are alike form `classes`, and no
//! pair is listed. That is exact for a rule that sprays, and for one that goes `by_destination`. For a `hashed` rule
//! it gives the distribution of each link's load, from which the hash seed draws. Where the classes are many, it
//! is quicker to go `by_switch`, and on a sound torus by its symmetry.

mod by_destination;
mod by_switch;
mod classes;
mod hashed;

pub use hashed::LoadDistribution;

use super::connection::{Connection, PairTraffic};
use super::effort::check_steps;
use super::error::Result;
use super::forwarding::Forwarding;
use super::nic_pairs::Rails;
use super::router::Router;
use crate::flow::Demand;
use by_destination::DestinationFold;
use by_switch::RanksBySwitch;
use classes::{Bundle, ClassTraffic, Classes, NicLoad, nodes_of};
use hashed::HashedLoads;
use sim_base::ids::DeviceId;

/// Up to here single-path rules route every flow, which takes a fraction of a second.
const MAX_FLOWS_LISTED: u64 = 600_000;
/// A path from one switch to one NIC is as much work as searching so many trunks.
const WORK_PER_PATH: u64 = 8;
/// Among fewer members or switches than this, their classes are quick enough.
const MIN_SWITCHES: usize = 128;
/// Work is counted as destinations times trunks. From about half a second on, progress is reported.
const MIN_WORK_FOR_PROGRESS: u64 = 30_000_000;
/// Often enough for a smooth progress bar.
const PROGRESS_REPORTS: usize = 50;

/// A node that takes part in an all-to-all.
#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub node: DeviceId,
    /// The ranks on it that take part.
    pub ranks: usize,
    /// Members of one domain send each other nothing over the fabric.
    pub domain: DeviceId,
}

impl Router<'_> {
    /// Every node sends 1 in all, an equal part to each of the others.
    pub fn all_pairs(&mut self, nodes: &[DeviceId]) -> Result<Demand> {
        Ok(self.all_pairs_distribution(nodes)?.draw(self.seed))
    }

    /// The same before any draw. Where `draws_loads` holds, it serves for every hash seed.
    pub fn all_pairs_distribution(&mut self, nodes: &[DeviceId]) -> Result<LoadDistribution> {
        let members: Vec<Member> = nodes.iter().map(|&node| Member { node, ranks: 1, domain: node }).collect();
        let mut loads = self.load_distribution(&members, Rails::Kept)?;
        let other_nodes = nodes.len() as f64 - 1.0;
        loads.divide_by(other_nodes);
        Ok(loads)
    }

    /// Whether an all-to-all among these nodes has so many hashed flows that its loads are a statistical draw.
    pub fn draws_loads(&self, nodes: &[DeviceId], rails: Rails) -> bool {
        self.config.rule.properties().is_hashed && !self.lists_every_flow(nodes, rails)
    }

    /// Every rank sends 1 to each rank of another domain.
    pub fn between_domains(&mut self, members: &[Member], rails: Rails) -> Result<Demand> {
        Ok(self.load_distribution(members, rails)?.draw(self.seed))
    }

    /// The same before any draw. Where `draws_loads` holds, it serves for every hash seed.
    pub fn load_distribution(&mut self, members: &[Member], rails: Rails) -> Result<LoadDistribution> {
        if self.lists_every_flow(&nodes_of(members), rails) {
            return Ok(LoadDistribution::certain(self.route_every_flow(members, rails)?));
        }
        if members.len() >= MIN_SWITCHES
            && let Some(ranks) = RanksBySwitch::of(self.network, members)
            && ranks.switches.len() >= MIN_SWITCHES
            && let Some(loads) = self.by_switch(members, &ranks, rails)?
        {
            return Ok(loads);
        }
        self.between_classes(members, rails)
    }

    /// The loads of `between_domains` from switch to switch, however few those are. None where that cannot be done.
    pub fn between_switches(&mut self, members: &[Member], rails: Rails) -> Result<Option<LoadDistribution>> {
        match RanksBySwitch::of(self.network, members) {
            Some(ranks) => self.by_switch(members, &ranks, rails),
            None => Ok(None),
        }
    }

    fn by_switch(
        &mut self,
        members: &[Member],
        ranks: &RanksBySwitch,
        rails: Rails,
    ) -> Result<Option<LoadDistribution>> {
        let network = self.network;
        if let Forwarding::Spray(next_hops) = self.forwarding {
            return Ok(Some(LoadDistribution::certain(self.spray_between_switches(members, ranks, next_hops)?)));
        }
        let Some(grid) = ranks.symmetric_grid(network) else { return Ok(None) };
        let are_own_routers = members.iter().all(|member| network.forwards[member.node]);
        if !self.config.rule.properties().is_hashed || !are_own_routers {
            return Ok(None);
        }
        let classes = Classes::new(network, members);
        let to_one_member = ClassTraffic::new(network, &classes, rails).add_received_by(0)?;
        let mut loads = HashedLoads::new(network, self.queue_pairs);
        loads.add(&mut self.paths, &to_one_member);
        loads.repeat_for_each_device(grid);
        Ok(Some(loads.into_distribution(Demand::default(), members)))
    }

    /// The loads of `between_domains` without listing the flows, however few they are.
    pub fn between_classes(&mut self, members: &[Member], rails: Rails) -> Result<LoadDistribution> {
        let network = self.network;
        let classes = Classes::new(network, members);
        let search_work = classes.members.len() as u64 * network.trunks.total() as u64;
        match self.forwarding {
            Forwarding::Spray(_) => {
                self.carry_between_classes(&classes, rails, search_work, Self::spray_bundles)?;
                Ok(LoadDistribution::certain(self.take_demand()))
            }
            Forwarding::SinglePath(_) if self.config.rule.properties().is_hashed => {
                let mut loads = HashedLoads::new(network, self.queue_pairs);
                let carry = |router: &mut Self, _, bundles: &[Bundle]| loads.add(&mut router.paths, bundles);
                self.carry_between_classes(&classes, rails, search_work, carry)?;
                Ok(loads.into_distribution(self.take_demand(), members))
            }
            Forwarding::SinglePath(setup) => {
                let nics: usize = members.iter().map(|member| network.nics[member.node].len()).sum();
                let path_work = WORK_PER_PATH * nics as u64 * classes.members.len() as u64;
                let mut fold = DestinationFold::new(network, &classes, self.config.prepared_rule(setup, network));
                let carry = |router: &mut Self, class, bundles: &[Bundle]| fold.carry(router, class, bundles);
                self.carry_between_classes(&classes, rails, search_work.max(path_work), carry)?;
                Ok(LoadDistribution::certain(self.take_demand()))
            }
        }
    }

    fn lists_every_flow(&self, nodes: &[DeviceId], rails: Rails) -> bool {
        let mut nic_pairs_to_each_node = 0;
        for &node in nodes {
            let nics = self.network.nics[node].len() as u64;
            nic_pairs_to_each_node += match rails {
                Rails::Kept | Rails::KeptEvenly => nics,
                Rails::Crossed => nics * nics,
            };
        }
        let flows = nic_pairs_to_each_node * nodes.len() as u64 * u64::from(self.queue_pairs);
        match self.forwarding {
            Forwarding::SinglePath(_) => flows <= MAX_FLOWS_LISTED,
            Forwarding::Spray(_) => false,
        }
    }

    fn route_every_flow(&mut self, members: &[Member], rails: Rails) -> Result<Demand> {
        let nics: usize = members.iter().map(|member| self.network.nics[member.node].len()).sum();
        let mut connections = Vec::with_capacity(nics * members.len());
        for sender in members {
            for receiver in members {
                if sender.domain != receiver.domain {
                    let weight = (sender.ranks * receiver.ranks) as f64;
                    let traffic = PairTraffic { from: sender.node, to: receiver.node, weight };
                    self.add_connections(traffic, rails, &mut connections)?;
                }
            }
        }
        Ok(self.route_together(&connections))
    }

    /// Loads the host links, and hands `carry` each receiving class with what crosses the fabric to it.
    fn carry_between_classes(
        &mut self,
        classes: &Classes,
        rails: Rails,
        work: u64,
        mut carry: impl FnMut(&mut Self, usize, &[Bundle]),
    ) -> Result<()> {
        let class_count = classes.members.len();
        check_steps(work)?;

        let mut traffic = ClassTraffic::new(self.network, classes, rails);
        for receiving in 0..class_count {
            if work > MIN_WORK_FOR_PROGRESS && receiving % class_count.div_ceil(PROGRESS_REPORTS) == 0 {
                (self.config.progress)(receiving as f64 / class_count as f64);
            }
            // A pair with no route must leave nothing half routed for the next caller.
            let bundles = traffic.add_received_by(receiving).inspect_err(|_| self.discard_routed())?;
            self.check_bundles(&bundles, &classes.members[receiving]).inspect_err(|_| self.discard_routed())?;
            carry(self, receiving, &bundles);
        }

        for (class, nic_loads) in classes.members.iter().zip(&traffic.nic_loads) {
            for member in class {
                self.load_nics(member.node, nic_loads);
            }
        }
        Ok(())
    }

    /// Forwarding tables may treat nodes that are cabled alike differently, so each receiver is checked.
    fn check_bundles(&self, bundles: &[Bundle], receivers: &[Member]) -> Result<()> {
        if !self.config.rule.needs_tables() {
            return Ok(());
        }
        for bundle in bundles {
            for receiver in receivers {
                let traffic = PairTraffic { from: bundle.connection.nodes[0], to: receiver.node, weight: 1.0 };
                self.check(&[bundle.nic_pair.connection(self.network, traffic)])?;
            }
        }
        Ok(())
    }

    fn spray_bundles(&mut self, _receiving_class: usize, bundles: &[Bundle]) {
        let connections: Vec<Connection> = bundles.iter().map(|bundle| bundle.connection).collect();
        self.carry_all(&connections, self.forwarding);
    }

    fn load_nics(&mut self, node: DeviceId, loads: &[NicLoad]) {
        for (nic, load) in self.network.nics[node].iter().zip(loads) {
            if let Some(link) = nic.link {
                self.host_uplinks.push((link, load.sent));
                self.host_downlinks.push((link.reversed(), load.received));
            }
        }
    }
}
