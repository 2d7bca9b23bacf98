//! What `[packets]` asks to be sent, and by which nodes.

use crate::collective::group::named_nodes;
use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::ids::DeviceId;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::terms::packets::{CongestionControl, TrafficClass};
use sim_base::units::{Bytes, Seconds};
use sim_base::words::counted;
use sim_fabric::packet::Settings;
use sim_scenario::schema::Packets;

const USUAL_LOAD: f64 = 0.5;
/// Some hundreds of packets, which is enough for queues to fill.
const USUAL_BYTES_PER_NIC: Bytes = Bytes::MIB;
const USUAL_COLLECTIVE_SIZE: Bytes = Bytes(16 << 20);
/// Beside other traffic no two runs are alike, and so many give an idea of the spread.
const REPEATS_FOR_JITTER: u32 = 8;
const MAX_REPEATS: u32 = 1000;
const MAX_DURATION: Seconds = Seconds::MINUTE;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// Each pair of the pattern sends so much.
    Flows(Bytes),
    /// The pattern at this share of the line rate.
    Load(f64),
    Collective {
        op: Operation,
        algorithm: Algorithm,
        size: Bytes,
        repeats: u32,
    },
}

impl Source {
    /// With no key that says, a pattern in which all send to all is a load, and any other is flows.
    pub fn of(model: &Model, spec: &Packets) -> Self {
        if let Some(op) = spec.collective {
            let has_side_traffic = TrafficClass::SIDE.iter().any(|&class| spec.side_traffic(class).is_some());
            let has_company = has_side_traffic || other_traffic(model).is_some();
            return Self::Collective {
                op,
                algorithm: spec.algorithm.unwrap_or_default(),
                size: spec.bytes.unwrap_or(USUAL_COLLECTIVE_SIZE),
                repeats: spec.repeats.unwrap_or(if has_company { REPEATS_FOR_JITTER } else { 1 }),
            };
        }
        if let Some(load) = spec.load {
            return Self::Load(load);
        }
        if let Some(bytes) = spec.bytes {
            return Self::Flows(bytes);
        }
        if model.scenario().traffic.pattern.is_all_to_all() {
            return Self::Load(USUAL_LOAD);
        }
        let nics = model.workers().first().map_or(1, |&node| model.network.nics[node].len().max(1));
        Self::Flows(Bytes(USUAL_BYTES_PER_NIC.0 * nics as u64))
    }
}

/// The load at which the pattern runs beside a collective.
pub(super) fn other_traffic(model: &Model) -> Option<f64> {
    model.scenario().collectives.other_traffic.filter(|&share| share > 0.0)
}

/// Those of `candidates` that take part, or the `members` if it lists them. None if it selects nothing.
pub(super) fn selection(model: &Model, spec: &Packets, candidates: Vec<DeviceId>) -> Result<Option<Vec<DeviceId>>> {
    if spec.members.is_none() && spec.nodes.is_none() {
        return Ok(None);
    }
    let mut nodes = match &spec.members {
        Some(list) => named_nodes(model, list).map_err(|error| error.under(&["packets", "members"]))?,
        None => candidates,
    };
    if let Some(wanted) = spec.nodes.map(|count| count as usize) {
        if wanted > nodes.len() {
            let message = format!("`packets.nodes` asks for {}, and only {} can", counted(wanted, "node"), nodes.len());
            return Err(Error::new(format!("{message} take part")));
        }
        nodes.truncate(wanted);
    }
    Ok(Some(nodes))
}

/// Refuses `[packets]` settings that are wrong whatever the cluster. Nodes are looked up only when it is played.
pub fn check(model: &Model) -> Result<()> {
    let scenario = model.scenario();
    let spec = &scenario.packets;
    Settings::of(scenario, spec, &model.technology)?;
    let refuse = |key: &str, message: &str| Err(Error::new(message).under(&["packets", key]));
    if spec.load.is_some_and(|load| !(load > 0.0 && load <= 1.0)) {
        return refuse("load", "`load` is a probability: more than 0, and at most 1");
    }
    if spec.bytes == Some(Bytes(0)) {
        return refuse("bytes", "`bytes` must be at least 1");
    }
    if spec.duration.is_some_and(|duration| duration <= Seconds::ZERO || duration > MAX_DURATION) {
        return refuse("duration", &format!("`duration` is more than zero and at most {MAX_DURATION}"));
    }
    if spec.repeats.is_some_and(|repeats| !(1..=MAX_REPEATS).contains(&repeats)) {
        return refuse("repeats", &format!("`repeats` lies between 1 and {MAX_REPEATS}"));
    }
    if spec.nodes.is_some_and(|nodes| nodes < 2) {
        return refuse("nodes", "`nodes` must be at least 2");
    }
    if let (Some(op), Some(algorithm)) = (spec.collective, spec.algorithm)
        && !algorithm.does(op)
    {
        return refuse("algorithm", &format!("the algorithm `{algorithm}` does not do {op}"));
    }
    if spec.congestion_control == Some(CongestionControl::Dcqcn) && scenario.fabric.ecn == Some(false) {
        return refuse("congestion_control", "`dcqcn` needs the marks of ECN, which `fabric.ecn = false` turns off");
    }
    Ok(())
}
