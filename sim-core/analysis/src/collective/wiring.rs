//! Puts a group's traffic on the links inside its nodes, and on connections from NIC to NIC.
//!
//! Every amount here is in bytes for each byte of the array. An all-to-all and SHARP are routed from node to node, so
//! their cables are those of all a node's NICs, even where only some of its GPUs take part.

use super::channels::{ExitSlice, Exits, GroupExits};
use super::rank_traffic::{Duplex, RankTraffic, Sent};
use crate::model::Model;
use sim_base::terms::cluster::ScaleUp;
use sim_fabric::flow::Tally;
use sim_fabric::resources::{GpuId, Resources};
use sim_fabric::routing::{Connection, RoutingError, pair_evenly};
use std::ops::Range;

/// Whether traffic between GPUs goes round the dead links of a mesh.
#[derive(Clone, Copy)]
pub enum InsidePaths {
    Live,
    AsBuilt,
}

pub struct Wiring<'a> {
    pub paths: InsidePaths,
    pub model: &'a Model,
    pub traffic: &'a RankTraffic<'a>,
    pub exits: &'a GroupExits,
    /// What the links inside the nodes carry.
    pub inside: &'a mut Tally,
    pub connections: &'a mut Vec<Connection>,
}

impl<'a> Wiring<'a> {
    pub fn add_all(&mut self) -> Result<(), RoutingError> {
        let traffic = self.traffic;
        let domains = &traffic.group.domains;
        for &Sent { from, to, bytes } in &traffic.local {
            self.add_gpu_to_gpu(from, to, bytes);
        }
        for domain in domains {
            self.spread_in_domain(domain.clone());
        }
        for &Sent { from, to, bytes } in &traffic.remote {
            self.connect(from..from + 1, to..to + 1, bytes)?;
        }
        for (&[from, to], &bytes) in &traffic.between_domains {
            self.connect(domains[from].clone(), domains[to].clone(), bytes)?;
        }
        let is_routed_by_node = traffic.is_all_to_all || !traffic.sharp_trees.is_empty();
        if is_routed_by_node && domains.len() > 1 {
            self.feed_own_nics();
        }
        Ok(())
    }

    fn resources(&self) -> &'a Resources {
        self.model.resources()
    }

    fn gpu(&self, rank: usize) -> GpuId {
        self.traffic.group.ranks[rank].gpu_id()
    }

    fn add_gpu_to_gpu(&mut self, from: usize, to: usize, bytes: f64) {
        let [from, to] = [self.gpu(from), self.gpu(to)];
        match self.paths {
            InsidePaths::AsBuilt => self.resources().gpu_to_gpu_as_built(from, to, |link| self.inside.add(link, bytes)),
            InsidePaths::Live => {
                self.resources().gpu_to_gpu(from, to, |link, share| self.inside.add(link, share * bytes))
            }
        }
    }

    /// The channels of a ring or tree take the ranks in different orders, so that they use all the links between them.
    fn spread_in_domain(&mut self, domain: Range<usize>) {
        let first = self.gpu(domain.start);
        let Some(gpus) = &self.model.cluster.node_type(first.node).gpus else { return };
        let is_one_node = first.node == self.gpu(domain.end - 1).node;
        match gpus.scale_up {
            ScaleUp::NvSwitch => self.spread_over_ports(domain),
            ScaleUp::NvLink if !is_one_node => self.spread_over_ports(domain),
            ScaleUp::NvLink => self.spread_over_peers(domain),
            ScaleUp::Pcie if self.traffic.is_all_to_all => self.spread_over_peers(domain),
            // PCIe offers no other way than to the next GPU.
            ScaleUp::Pcie => {
                for rank in domain.clone() {
                    let next = if rank + 1 == domain.end { domain.start } else { rank + 1 };
                    self.add_gpu_to_gpu(rank, next, self.traffic.of_ranks[rank].spread_in_domain.sent);
                }
            }
        }
    }

    fn spread_over_ports(&mut self, domain: Range<usize>) {
        for rank in domain {
            let Duplex { sent, received } = self.traffic.of_ranks[rank].spread_in_domain;
            let gpu = self.gpu(rank);
            self.resources().gpu_to_peers(gpu, |link, share| self.inside.add(link, share * sent));
            self.resources().peers_to_gpu(gpu, |link, share| self.inside.add(link, share * received));
        }
    }

    fn spread_over_peers(&mut self, domain: Range<usize>) {
        let peers = domain.len() - 1;
        for from in domain.clone() {
            let sent = self.traffic.of_ranks[from].spread_in_domain.sent;
            for to in domain.clone() {
                if to != from {
                    self.add_gpu_to_gpu(from, to, sent / peers as f64);
                }
            }
        }
    }

    /// Joins the NICs of some ranks to those of others. Where their own NICs will not do, they use their domains'.
    pub fn connect(&mut self, senders: Range<usize>, receivers: Range<usize>, bytes: f64) -> Result<(), RoutingError> {
        let own_sending = self.exits.of(senders.clone());
        let own_receiving = self.exits.of(receivers.clone());
        if self.try_to_connect(own_sending, own_receiving, bytes) {
            return Ok(());
        }
        let all_sending = self.exits_of_domain(senders.start);
        let all_receiving = self.exits_of_domain(receivers.start);
        let is_connected = self.try_to_connect(all_sending.all(), own_receiving, bytes)
            || self.try_to_connect(own_sending, all_receiving.all(), bytes)
            || self.try_to_connect(all_sending.all(), all_receiving.all(), bytes);
        if !is_connected {
            return Err(RoutingError::CutOff {
                from: self.gpu(senders.start).node,
                to: self.gpu(receivers.start).node,
            });
        }
        Ok(())
    }

    fn exits_of_domain(&self, rank: usize) -> Exits {
        let group = self.traffic.group;
        Exits::of_whole_nodes(self.model, group, group.domains[self.traffic.domain_of[rank]].clone())
    }

    /// False if no NIC of one side reaches any of the other.
    fn try_to_connect(&mut self, sending: ExitSlice, receiving: ExitSlice, bytes: f64) -> bool {
        let network = &self.model.network;
        let pairs = pair_evenly(network, sending.nics, receiving.nics);
        for pair in &pairs {
            let bytes = bytes * pair.share;
            let from = &sending.nics[pair.sending];
            let to = &receiving.nics[pair.receiving];
            self.connections.push(Connection::between(network, from, to, bytes));
            self.feed(sending, pair.sending, Duplex { sent: bytes, received: 0.0 });
            self.feed(receiving, pair.receiving, Duplex { sent: 0.0, received: bytes });
        }
        !pairs.is_empty()
    }

    /// Loads the way between each rank and its own NICs with all that the rank sends and receives.
    fn feed_own_nics(&mut self) {
        for (rank, bytes) in self.traffic.of_ranks.iter().enumerate() {
            let nics = self.exits.of(rank..rank + 1).nics;
            let share = 1.0 / nics.len() as f64;
            for exit in nics {
                let nic = self.resources().nic_of(exit.node, &exit.nic);
                self.add_gpu_and_nic(rank, nic, bytes.network, share);
            }
        }
    }

    /// Loads the way between a NIC and the ranks that share it.
    fn feed(&mut self, exits: ExitSlice, exit: usize, bytes: Duplex) {
        let nic = self.resources().nic_of(exits.nics[exit].node, &exits.nics[exit].nic);
        let ranks = exits.ranks[exit].clone();
        let share = 1.0 / ranks.len() as f64;
        for rank in ranks {
            self.add_gpu_and_nic(rank, nic, bytes, share);
        }
    }

    fn add_gpu_and_nic(&mut self, rank: usize, nic: u32, bytes: Duplex, share: f64) {
        let gpu = self.gpu(rank);
        if bytes.sent > 0.0 {
            self.resources().gpu_to_nic(gpu, nic, |link| self.inside.add(link, share * bytes.sent));
        }
        if bytes.received > 0.0 {
            self.resources().nic_to_gpu(gpu, nic, |link| self.inside.add(link, share * bytes.received));
        }
    }
}
