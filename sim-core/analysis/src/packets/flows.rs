//! Flows of a given size between the pairs of a pattern, and their finish times beside the fluid model's.
//!
//! A flow is divided among its nodes' NICs and queue pairs in advance, and ends with its slowest part. The fluid carries
//! the same parts, headers included, over the same routes, and adds the path's latency.

use super::experiment::{Draft, TypicalPath, as_limit};
use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::ids::DeviceId;
use sim_base::terms::packets::{CongestionControl, Divergence, Queues};
use sim_base::units::{Bandwidth, Bytes, Seconds, Volume};
use sim_fabric::flow::{self, Transfer};
use sim_fabric::packet::{Message, MessageId, OwnPorts, Part, Picos, SenderCounters, Settings, Simulation};
use sim_fabric::routing::{Connection, PairTraffic};

/// Packets and fluid agree if they differ by no more than this share.
const AGREEMENT: f64 = 0.05;
/// A flow is short if the time of so many packets explains the difference: one for each switch on a long path.
const PACKETS_STORED_ON_THE_WAY: f64 = 8.0;
/// With more link weights than this, the fluid would take longer than the packets.
const MAX_LINK_WEIGHTS: usize = 4_000_000;

#[derive(Debug, Clone)]
pub struct Flow {
    pub from: DeviceId,
    pub to: DeviceId,
    pub bytes: Bytes,
    /// None if no route joins its nodes.
    pub message: Option<MessageId>,
    connections: Vec<Connection>,
}

#[derive(Debug, Clone, Copy)]
pub struct FlowOutcome {
    pub from: DeviceId,
    pub to: DeviceId,
    pub bytes: Bytes,
    /// None if it never ended.
    pub finish: Option<Seconds>,
    /// None if it has no route, or if the flows are too many for the fluid.
    pub fluid_finish: Option<Seconds>,
    /// None where the two agree.
    pub divergence: Option<Divergence>,
}

/// A sender's flows have `bytes` on average, and differ only under a hot spot.
pub(super) fn add(draft: &mut Draft, pairs: &[PairTraffic], bytes: Bytes) -> Result<Vec<Flow>> {
    let model = draft.model;
    let path = TypicalPath::of(model, pairs.iter().map(|pair| [pair.from, pair.to]));
    draft.expect_hops(pairs.len() as f64 * draft.setup.settings.packets_in(bytes.0) as f64 * path.hops)?;

    let mut partners = vec![0.0; model.network.device_count()];
    for pair in pairs {
        partners[pair.from] += 1.0;
    }
    let mut router = model.router();
    let mut flows = Vec::new();
    for &PairTraffic { from, to, weight } in pairs {
        let bytes = Bytes(((bytes.0 as f64 * weight * partners[from]).round() as u64).max(1));
        let connections = router.connections([PairTraffic { from, to, weight: 1.0 }]).unwrap_or_default();
        if !connections.is_empty() {
            let line_rate = Bandwidth::from_bytes_per_second(model.network.line_rate(from));
            draft.expected_time = draft.expected_time.max(partners[from] * bytes.volume() / line_rate + path.latency);
        }
        flows.push(Flow { from, to, bytes, message: None, connections });
    }

    let connections: Vec<Connection> = flows.iter().flat_map(|flow| flow.connections.clone()).collect();
    if connections.is_empty() {
        return Err(Error::new("no live route joins any pair of this pattern"));
    }
    let mut routes =
        draft.setup.add_routes(&mut router, &connections, OwnPorts::PerFlow).map_err(as_limit)?.into_iter();
    for flow in flows.iter_mut().filter(|flow| !flow.connections.is_empty()) {
        let mut parts = Vec::new();
        for (bytes, route) in flow.part_sizes(router.queue_pairs()).into_iter().zip(&mut routes) {
            if bytes > 0 {
                parts.push(Part { sender: draft.setup.add_queue_pair(route), bytes });
            }
        }
        flow.message = Some(draft.setup.add_message(Message { parts, ..Message::default() }));
    }
    Ok(flows)
}

impl Flow {
    /// For each queue pair of each connection.
    fn part_sizes(&self, queue_pairs: u32) -> Vec<u64> {
        part_sizes(self.bytes.0, &self.connections, queue_pairs)
    }
}

/// Divides bytes among the queue pairs of connections whose weights add up to 1, so that none is lost to rounding.
pub(super) fn part_sizes(bytes: u64, connections: &[Connection], queue_pairs: u32) -> Vec<u64> {
    let mut sizes = Vec::new();
    let mut share_so_far = 0.0;
    let mut bytes_so_far = 0;
    for connection in connections {
        for _ in 0..queue_pairs {
            share_so_far += connection.weight / f64::from(queue_pairs);
            let size = ((share_so_far * bytes as f64).round() as u64).min(bytes) - bytes_so_far;
            bytes_so_far += size;
            sizes.push(size);
        }
    }
    sizes
}

/// What else a run had that may explain a difference.
#[derive(Clone, Copy)]
pub(super) struct Circumstances {
    pub is_deadlocked: bool,
    pub has_side_traffic: bool,
}

pub(super) fn outcomes(model: &Model, flows: &[Flow], run: &Simulation, around: Circumstances) -> Vec<FlowOutcome> {
    let fluid_times = fluid_finish_times(model, flows, &run.setup().settings);
    let has_small_buffers = run.setup().has_small_buffers();
    let judge = Judge { model, run, around, has_small_buffers, is_sprayed: model.router().sprays() };
    let mut outcomes = Vec::new();
    for (index, flow) in flows.iter().enumerate() {
        let mut outcome = FlowOutcome {
            from: flow.from,
            to: flow.to,
            bytes: flow.bytes,
            finish: flow.message.and_then(|message| run.end_of(message)).map(Picos::seconds),
            fluid_finish: fluid_times.as_ref().and_then(|times| times[index]),
            divergence: None,
        };
        outcome.divergence = judge.divergence(flow, &outcome);
        outcomes.push(outcome);
    }
    outcomes
}

/// By flow.
fn fluid_finish_times(model: &Model, flows: &[Flow], settings: &Settings) -> Option<Vec<Option<Seconds>>> {
    let network = &model.network;
    let mut router = model.router();
    let queue_pairs = router.queue_pairs();
    let mut connections = Vec::new();
    // By connection: its flow, and the size of each of its queue pairs' parts.
    let mut owners = Vec::new();
    for (index, flow) in flows.iter().enumerate() {
        for &connection in &flow.connections {
            let size = (flow.bytes.0 as f64 * connection.weight / f64::from(queue_pairs)).round();
            connections.push(connection);
            owners.push((index, Volume(settings.bytes_on_wire(size as u64) as f64)));
        }
    }
    let mut demands = router.route_each(&connections, MAX_LINK_WEIGHTS)?;
    for (index, demand) in &mut demands {
        // A node that is its own router has no host cable to hold a flow to its NIC's rate.
        let connection = &connections[*index];
        if connection.up.is_none() {
            demand.limit = Some(network.line_rate(connection.from) / f64::from(queue_pairs));
        }
    }
    let transfers: Vec<Transfer> =
        demands.iter().map(|(index, demand)| Transfer { demand, size: owners[*index].1 }).collect();
    let ends = flow::finish_times(&network.capacities, &transfers).ok()?;

    let mut times = vec![None; flows.len()];
    for ((index, _), end) in demands.iter().zip(ends) {
        let time: &mut Option<Seconds> = &mut times[owners[*index].0];
        *time = Some(time.map_or(end, |known| known.max(end)));
    }
    let routed = flows.iter().filter(|flow| flow.message.is_some());
    let pairs: Vec<[DeviceId; 2]> = routed.map(|flow| [flow.from, flow.to]).collect();
    for (time, length) in times.iter_mut().flatten().zip(router.latencies(&pairs).ok()?) {
        *time += length.latency(&model.technology);
    }
    Some(times)
}

/// Names the likeliest cause of a difference, from what the flow's packets met.
struct Judge<'a> {
    model: &'a Model,
    run: &'a Simulation,
    around: Circumstances,
    has_small_buffers: bool,
    is_sprayed: bool,
}

impl Judge<'_> {
    fn divergence(&self, flow: &Flow, outcome: &FlowOutcome) -> Option<Divergence> {
        let Some(message) = flow.message else { return Some(Divergence::CutOff) };
        let Some(finish) = outcome.finish else {
            return Some(if self.around.is_deadlocked { Divergence::Deadlock } else { Divergence::Unfinished });
        };
        let fluid = outcome.fluid_finish?;
        if (finish / fluid - 1.0).abs() <= AGREEMENT {
            return None;
        }
        let settings = &self.run.setup().settings;
        if finish < fluid {
            let are_rates_cut =
                settings.congestion_control == CongestionControl::Dcqcn && self.run.counters().marked > 0;
            let has_lucky_rate = are_rates_cut || self.run.counters().dropped > 0;
            return Some(if has_lucky_rate { Divergence::OthersHeldBack } else { Divergence::MoreTurns });
        }

        let met = self.counters_of(message);
        let network = &self.model.network;
        let nic_rate = network.line_rate(flow.from) / network.nics[flow.from].len() as f64;
        let packet_time = Picos::to_send(settings.packet_bytes(), nic_rate).seconds();
        Some(if met.drops > 0 {
            Divergence::Drops
        } else if met.rate_cuts > 0 {
            Divergence::RateCuts
        } else if finish - fluid <= PACKETS_STORED_ON_THE_WAY * packet_time {
            Divergence::ShortFlow
        } else if self.has_small_buffers {
            Divergence::SmallBuffers
        } else if settings.queues == Queues::Input {
            Divergence::HeadOfLine
        } else if met.is_victim(settings) {
            Divergence::Victim
        } else if self.around.has_side_traffic {
            Divergence::OtherTraffic
        } else if self.is_sprayed && self.has_several_paths(flow) {
            Divergence::LocalChoices
        } else {
            Divergence::FewerTurns
        })
    }

    fn counters_of(&self, message: MessageId) -> SenderCounters {
        let mut total = SenderCounters::default();
        for part in self.run.setup().parts(message) {
            let of_part = &self.run.counters().senders[part.sender];
            total.bytes += of_part.bytes;
            total.drops += of_part.drops;
            total.rate_cuts += of_part.rate_cuts;
            total.met_others_jams += of_part.met_others_jams;
        }
        total
    }

    fn has_several_paths(&self, flow: &Flow) -> bool {
        let network = &self.model.network;
        let has_choice = |connection: &Connection| network.trunks[connection.from].len() > 1;
        flow.connections.iter().any(|connection| connection.from != connection.to && has_choice(connection))
    }
}
