//! Adds up what the steps of one phase have each rank of a group send, and to whom. `wiring` puts that on links.
//!
//! Every amount here is in bytes for each byte of the array.

use super::group::{Group, nodes_of};
use super::profile::Profile;
use super::schedule::{Payload, Roles, Schedule, Step, Via};
use crate::model::Model;
use sim_base::ids::DeviceId;
use sim_base::terms::cluster::ScaleUp;
use sim_fabric::routing::TreeLoad;
use std::collections::BTreeMap;
use std::ops::AddAssign;

/// The bytes in each direction of a full-duplex link.
#[derive(Debug, Clone, Copy, Default)]
pub struct Duplex {
    pub sent: f64,
    pub received: f64,
}

impl Duplex {
    fn each_way(bytes: f64) -> Self {
        Self { sent: bytes, received: bytes }
    }

    fn divided_among(self, count: usize) -> Self {
        Self { sent: self.sent / count as f64, received: self.received / count as f64 }
    }

    pub fn busier_direction(self) -> f64 {
        self.sent.max(self.received)
    }
}

impl AddAssign for Duplex {
    fn add_assign(&mut self, other: Self) {
        self.sent += other.sent;
        self.received += other.received;
    }
}

/// The bytes on one rank's links.
#[derive(Debug, Clone, Copy, Default)]
pub struct RankBytes {
    /// To and from its own domain, as far as they have no particular peer: channels spread them over all its links.
    pub spread_in_domain: Duplex,
    /// To and from other domains.
    pub network: Duplex,
}

/// Bytes from one rank to another, or from one domain to another, by their places in the group.
#[derive(Debug, Clone, Copy)]
pub struct Sent {
    pub from: usize,
    pub to: usize,
    pub bytes: f64,
}

/// The messages of a step that leave their domain.
pub struct RemoteMessages {
    pub node_pairs: Vec<[DeviceId; 2]>,
    /// Their share of all the step's messages.
    pub share: f64,
}

/// The nodes under one tree of reducing switches, and what each sends to it or gets from it.
#[derive(Default)]
struct SharpTree {
    nodes: Vec<DeviceId>,
    bytes: f64,
}

/// The traffic of one group in one phase.
pub struct RankTraffic<'a> {
    pub group: &'a Group,
    pub schedule: &'a Schedule,
    /// For each rank, the index of its domain in the group.
    pub domain_of: Vec<usize>,
    pub of_ranks: Vec<RankBytes>,
    /// By rank: all that it sends, with its role in the schedule. This is the work of one channel.
    sent_by_rank: Vec<f64>,
    /// From rank to rank of one domain. These two are filled by a schedule with fixed roles.
    pub local: Vec<Sent>,
    /// From rank to rank of another domain.
    pub remote: Vec<Sent>,
    /// Filled by a schedule with rotated roles.
    pub between_domains: BTreeMap<[usize; 2], f64>,
    /// By the nodes under each tree of reducing switches.
    pub sharp_trees: BTreeMap<Vec<DeviceId>, TreeLoad>,
    /// Every rank sends an equal block to every other.
    pub is_all_to_all: bool,
    /// PXN: data for another rail first crosses NVLink to the GPU on that rail.
    pub uses_pxn: bool,
}

impl<'a> RankTraffic<'a> {
    pub fn new(model: &Model, profile: &Profile, group: &'a Group, schedule: &'a Schedule) -> Self {
        let mut domain_of = vec![0; group.ranks.len()];
        for (index, ranks) in group.domains.iter().enumerate() {
            domain_of[ranks.clone()].fill(index);
        }
        let gpus = model.cluster.node_type(group.ranks[0].node).gpus.as_ref();
        let lacks_nvlink = gpus.is_some_and(|gpus| gpus.scale_up == ScaleUp::Pcie);
        Self {
            group,
            schedule,
            domain_of,
            of_ranks: vec![RankBytes::default(); group.ranks.len()],
            sent_by_rank: vec![0.0; group.ranks.len()],
            local: Vec::new(),
            remote: Vec::new(),
            between_domains: BTreeMap::new(),
            sharp_trees: BTreeMap::new(),
            is_all_to_all: false,
            uses_pxn: profile.pxn && !lacks_nvlink,
        }
    }

    pub fn remote_messages(&self, step: &Step) -> RemoteMessages {
        let ranks = &self.group.ranks;
        // Where every rank reaches every other, the paths to the first rank stand for all paths.
        let to_first_rank = || (1..ranks.len()).map(|rank| [rank, 0]).collect();
        let rank_pairs: Vec<[usize; 2]> = match (step.via, &step.payload) {
            (Via::Nvls, _) => Vec::new(),
            (Via::Sharp, _) | (Via::Peer, Payload::PeersBlock) => to_first_rank(),
            (Via::Peer, _) => step.messages.iter().map(|message| step.ends(message)).collect(),
        };
        let mut node_pairs = Vec::new();
        for &[from, to] in &rank_pairs {
            if self.domain_of[from] != self.domain_of[to] {
                node_pairs.push([ranks[from].node, ranks[to].node]);
            }
        }
        let share = match step.via {
            Via::Sharp => 1.0,
            Via::Peer | Via::Nvls => node_pairs.len() as f64 / rank_pairs.len().max(1) as f64,
        };
        node_pairs.dedup();
        RemoteMessages { node_pairs, share }
    }

    pub fn add(&mut self, step: &Step) {
        if let Payload::PeersBlock = step.payload {
            self.add_all_to_all();
            return;
        }
        // In a chain each message goes in one round only, and otherwise in every round.
        let repeats = if step.is_chain() { 1.0 } else { step.rounds as f64 };
        let arrays = repeats / self.schedule.strands.len() as f64;
        let mut trees_by_switch: BTreeMap<usize, SharpTree> = BTreeMap::new();
        for message in step.messages.iter() {
            let [from, to] = step.ends(message);
            let bytes = arrays * step.share_of_array(message, self.schedule.chunks);
            // Switches are numbered after the ranks, so the lower end of a message to or from one is the rank.
            let rank = from.min(to);
            let at_rank =
                if to < from { Duplex { sent: 0.0, received: bytes } } else { Duplex { sent: bytes, received: 0.0 } };
            if let Some(sent) = self.sent_by_rank.get_mut(from) {
                *sent += bytes;
            }
            match step.via {
                Via::Peer if self.domain_of[from] == self.domain_of[to] => self.add_local(Sent { from, to, bytes }),
                Via::Peer => self.add_remote(Sent { from, to, bytes }),
                Via::Nvls => self.of_ranks[rank].spread_in_domain += at_rank,
                Via::Sharp => {
                    self.of_ranks[rank].network += at_rank;
                    let tree = trees_by_switch.entry(from.max(to)).or_default();
                    tree.nodes.push(self.group.ranks[rank].node);
                    tree.bytes = bytes;
                }
            }
        }
        for tree in trees_by_switch.into_values() {
            let load = self.sharp_trees.entry(tree.nodes).or_default();
            if step.is_reversed {
                load.up += tree.bytes;
            } else {
                load.down += tree.bytes;
            }
        }
    }

    fn add_local(&mut self, sent: Sent) {
        match self.schedule.roles {
            Roles::Fixed => self.local.push(sent),
            Roles::Rotated => {
                self.of_ranks[sent.from].spread_in_domain.sent += sent.bytes;
                self.of_ranks[sent.to].spread_in_domain.received += sent.bytes;
            }
        }
    }

    fn add_remote(&mut self, mut sent: Sent) {
        match self.schedule.roles {
            Roles::Rotated => {
                let domains = [self.domain_of[sent.from], self.domain_of[sent.to]];
                *self.between_domains.entry(domains).or_default() += sent.bytes;
            }
            Roles::Fixed => {
                if let Some(relay) = self.pxn_relay(sent) {
                    self.local.push(Sent { to: relay, ..sent });
                    sent.from = relay;
                }
                self.remote.push(sent);
            }
        }
        self.of_ranks[sent.from].network.sent += sent.bytes;
        self.of_ranks[sent.to].network.received += sent.bytes;
    }

    /// The rank of the sender's node that lies on the receiver's rail, unless the sender does.
    pub fn pxn_relay(&self, sent: Sent) -> Option<usize> {
        let sender = self.group.ranks[sent.from];
        let rail = self.group.ranks[sent.to].gpu;
        if !self.uses_pxn || sender.gpu == rail {
            return None;
        }
        let on_node = |&rank: &usize| self.group.ranks[rank].node == sender.node;
        let after = (sent.from..self.group.ranks.len()).take_while(on_node);
        let before = (0..sent.from).rev().take_while(on_node);
        after.chain(before).find(|&rank| self.group.ranks[rank].gpu == rail)
    }

    /// Adds a pairwise all-to-all in closed form, because its messages are too many to list.
    fn add_all_to_all(&mut self) {
        self.is_all_to_all = true;
        let all_ranks = self.of_ranks.len() as f64;
        self.sent_by_rank.fill(1.0 - 1.0 / all_ranks);
        for domain in &self.group.domains {
            let to_local_peers = (domain.len() - 1) as f64 / all_ranks;
            let to_remote_peers = 1.0 - domain.len() as f64 / all_ranks;
            let nodes = nodes_of(&self.group.ranks[domain.clone()]).len();
            let rails = (domain.len() / nodes) as f64;
            let by_pxn = if self.uses_pxn { to_remote_peers * (1.0 - 1.0 / rails) } else { 0.0 };
            self.of_ranks[domain.clone()].fill(RankBytes {
                spread_in_domain: Duplex::each_way(to_local_peers + by_pxn),
                network: Duplex::each_way(to_remote_peers),
            });
        }
    }

    /// Gives each rank its domain's mean, where channels leave by different NICs and so turn the ranks' roles round.
    pub fn even_out_rotated_roles(&mut self) {
        if self.schedule.roles == Roles::Fixed || self.group.domains.len() == 1 {
            return;
        }
        for domain in &self.group.domains {
            let members = &mut self.of_ranks[domain.clone()];
            let mut total = RankBytes::default();
            for member in members.iter() {
                total.spread_in_domain += member.spread_in_domain;
                total.network += member.network;
            }
            members.fill(RankBytes {
                spread_in_domain: total.spread_in_domain.divided_among(domain.len()),
                network: total.network.divided_among(domain.len()),
            });
        }
    }

    /// The most that any rank sends.
    pub fn max_sent_by_a_rank(&self) -> f64 {
        self.sent_by_rank.iter().copied().fold(0.0, f64::max)
    }
}
