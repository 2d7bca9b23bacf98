//! A collective's schedule, message by message, with the NICs that each leaves by and the messages that it waits for.
//!
//! A rank sends once it has what earlier rounds brought it; the sends of an all-to-all wait for nothing. A pipelined
//! schedule runs once for each slice of the array. A message inside an NVLink domain only takes its time, at the
//! sender's full rate there. Left out: the library's launch and protocol, and switches that reduce.

use super::cannot_run::CannotRun;
use super::channels::GroupExits;
use super::group::Group;
use super::profile::Profile;
use super::rank_traffic::{RankTraffic, Sent};
use super::router::{Detail, ScheduleRouter, Scratch};
use super::schedule::{Payload, Roles, Schedule, Step, Via};
use super::wiring::{InsidePaths, Wiring};
use super::{Timer, algorithms};
use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::limits;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::{Bandwidth, Bytes, Seconds, Volume};
use sim_fabric::flow::Tally;
use sim_fabric::routing::Connection;
use std::collections::BTreeMap;
use std::ops::Range;
use std::slice;

/// A pipelined schedule is cut into slices of about this size, but no more than so many.
const SLICE: Bytes = Bytes(256 << 10);
const MAX_SLICES: u64 = 64;

pub struct Messages {
    /// Never `auto`.
    pub algorithm: Algorithm,
    /// What the collective model gives for the same operation, with the library's overheads.
    pub fluid_time: Seconds,
    pub channels_per_connection: usize,
    /// The weight of each is its share of the messages that take it.
    pub connections: Vec<Connection>,
    pub list: Vec<Message>,
}

pub struct Message {
    /// Earlier places in the list.
    pub after: Vec<usize>,
    pub size: Volume,
    pub way: Way,
}

pub enum Way {
    /// It stays in its domain, and takes so long.
    Inside(Seconds),
    /// It is divided among these of the `connections`.
    Across(Range<usize>),
}

impl Messages {
    pub fn new(model: &Model, group: &Group, op: Operation, algorithm: Algorithm, size: Bytes) -> Result<Self> {
        let profile = Profile::of(model)?;
        let groups = slice::from_ref(group);
        let timer = Timer::under_own_seed(model, &profile, groups, op, algorithm)?;
        let algorithm = timer.algorithm(&profile, size);
        let schedule = algorithms::schedule(model, &profile, group, op, algorithm)
            .map_err(|reason| CannotRun { op, algorithm, reason }.refusal(&model.cluster))?;
        let steps = || schedule.strands.iter().flatten();
        if steps().any(|step| step.via == Via::Sharp) {
            let message = "switches that reduce are not played as packets: choose an `algorithm` such as `ring`";
            return Err(Error::new(message).under(&["packets", "algorithm"]));
        }
        let slices = if schedule.is_pipelined { (size.0 / SLICE.0).clamp(1, MAX_SLICES) } else { 1 };
        let per_slice: u64 = steps().map(message_count).sum();
        limits::PACKET_MESSAGES.check(per_slice * slices).map_err(|error| error.under(&["packets", "nodes"]))?;

        let mut lister = Lister {
            model,
            traffic: RankTraffic::new(model, &profile, group, &schedule),
            exits: GroupExits::new(model, group),
            scratch: Tally::new(model.resources().capacities().len()),
            known_connections: BTreeMap::new(),
            connections: Vec::new(),
            list: Vec::new(),
        };
        let array = if op.carries_data() { size.volume() } else { Volume::ZERO };
        for strand in &schedule.strands {
            lister.add_strand(&schedule, strand, array / schedule.strands.len() as f64, slices)?;
        }
        let mut scratch = Scratch::new(model);
        let router = ScheduleRouter::new(model, &profile, groups, Detail::OwnSeed, &mut scratch);
        Ok(Self {
            algorithm,
            fluid_time: timer.duration(&profile, size),
            channels_per_connection: router.channels_per_connection(op),
            connections: lister.connections,
            list: lister.list,
        })
    }
}

fn message_count(step: &Step) -> u64 {
    let rounds = if step.is_chain() { 1 } else { step.rounds };
    rounds as u64 * step.messages.len() as u64
}

/// What a rank, or an NVSwitch, must have before it sends.
#[derive(Clone, Default)]
struct Inbox {
    messages: Vec<usize>,
    /// It has sent since they came, so the next to come replace them.
    is_passed_on: bool,
}

struct Lister<'a> {
    model: &'a Model,
    traffic: RankTraffic<'a>,
    exits: GroupExits,
    /// For the loads inside the nodes, which are not wanted here.
    scratch: Tally,
    /// By the first of the sending ranks and of the receiving ranks.
    known_connections: BTreeMap<[usize; 2], Range<usize>>,
    connections: Vec<Connection>,
    list: Vec<Message>,
}

impl Lister<'_> {
    fn add_strand(&mut self, schedule: &Schedule, strand: &[Step], part: Volume, slices: u64) -> Result<()> {
        // By step and rank. A rank's messages inside its domain share its links, so each follows the last.
        let mut last_inside: BTreeMap<[usize; 2], usize> = BTreeMap::new();
        for _ in 0..slices {
            let mut inboxes: BTreeMap<usize, Inbox> = BTreeMap::new();
            for (step_index, step) in strand.iter().enumerate() {
                for round in 0..step.rounds {
                    let mut arrivals = Vec::new();
                    for message in step.messages_in(round) {
                        let [from, to] = step.ends_in(message, round, schedule.chunks);
                        let size = part / slices as f64 * step.share_of_array(message, schedule.chunks);
                        let inbox = inboxes.entry(from).or_default();
                        inbox.is_passed_on = true;
                        let mut after = inbox.messages.clone();
                        let way = self.way(step, [from, to], size)?;
                        if let Way::Inside(_) = way {
                            // An NVSwitch is numbered after the ranks, and only the rank's own links hold it back.
                            let rank = if step.via == Via::Nvls { from.min(to) } else { from };
                            after.extend(last_inside.insert([step_index, rank], self.list.len()));
                        }
                        if !matches!(step.payload, Payload::PeersBlock) {
                            arrivals.push((to, self.list.len()));
                        }
                        self.list.push(Message { after, size, way });
                    }
                    for (to, message) in arrivals {
                        inboxes.entry(to).or_default().receive(message);
                    }
                }
            }
        }
        Ok(())
    }

    fn way(&mut self, step: &Step, [from, to]: [usize; 2], size: Volume) -> Result<Way> {
        if step.via == Via::Nvls {
            let rank = from.min(to);
            return Ok(Way::Inside(size / self.rate_inside(rank, rank)));
        }
        let traffic = &self.traffic;
        if traffic.domain_of[from] == traffic.domain_of[to] {
            return Ok(Way::Inside(size / self.rate_inside(from, to)));
        }
        let domains = &traffic.group.domains;
        let [senders, receivers] =
            if traffic.schedule.roles == Roles::Rotated && !matches!(step.payload, Payload::PeersBlock) {
                [from, to].map(|rank| domains[traffic.domain_of[rank]].clone())
            } else {
                let relay = traffic.pxn_relay(Sent { from, to, bytes: 1.0 });
                [relay.unwrap_or(from), to].map(|rank| rank..rank + 1)
            };
        let key = [senders.start, receivers.start];
        if let Some(known) = self.known_connections.get(&key) {
            return Ok(Way::Across(known.clone()));
        }

        let first = self.connections.len();
        let mut wiring = Wiring {
            paths: InsidePaths::Live,
            model: self.model,
            traffic,
            exits: &self.exits,
            inside: &mut self.scratch,
            connections: &mut self.connections,
        };
        wiring.connect(senders, receivers, 1.0).map_err(|error| error.explain(&self.model.cluster))?;
        self.known_connections.insert(key, first..self.connections.len());
        Ok(Way::Across(first..self.connections.len()))
    }

    /// All the sender's NVLink ports, or else the slowest link on the way.
    fn rate_inside(&self, from: usize, to: usize) -> Bandwidth {
        let resources = self.model.resources();
        let [from, to] = [from, to].map(|rank| self.traffic.group.ranks[rank].gpu_id());
        let mut rate = 0.0;
        resources.gpu_to_peers(from, |link, _| rate += resources.capacities()[link]);
        if rate == 0.0 {
            rate = f64::INFINITY;
            resources.gpu_to_gpu(from, to, |link, share| rate = rate.min(resources.capacities()[link] / share));
        }
        Bandwidth::from_bytes_per_second(rate)
    }
}

impl Inbox {
    fn receive(&mut self, message: usize) {
        if self.is_passed_on {
            *self = Self::default();
        }
        self.messages.push(message);
    }
}
