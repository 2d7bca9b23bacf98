//! Tells a deadlock from a jam that will clear.
//!
//! A stopped channel stays stopped if enough of the packets in its far buffer wait for channels that stay stopped.
//! The largest set for which that holds is found by striking out channels until none can be.

use super::queues::{ChannelId, Lane};
use super::simulation::Simulation;
use super::time::Picos;
use sim_base::ids::LinkId;
use sim_base::terms::packets::FlowControl;

#[derive(Debug, Clone, PartialEq)]
pub struct Deadlock {
    /// When the last of its links stopped.
    pub since: Picos,
    /// One cycle: the buffer at the end of each link is full of packets for the next.
    pub links: Vec<LinkId>,
}

impl Simulation {
    pub fn deadlock(&self) -> Option<Deadlock> {
        let channels = &self.state.channels;
        let mut is_stuck: Vec<bool> = channels.iter().map(|channel| channel.stopped_since.is_some()).collect();
        let mut stuck: Vec<ChannelId> = ChannelId::range(channels.len()).filter(|&id| is_stuck[id]).collect();
        loop {
            let count_before = stuck.len();
            stuck.retain(|&id| {
                is_stuck[id] = self.stays_stopped(id, &is_stuck);
                is_stuck[id]
            });
            if stuck.len() == count_before {
                break;
            }
        }

        // Each stuck channel waits for another, so following them comes round to one already seen.
        let mut place_in_walk = vec![None; channels.len()];
        let mut walk = Vec::new();
        let mut channel = *stuck.first()?;
        while place_in_walk[channel].is_none() {
            place_in_walk[channel] = Some(walk.len());
            walk.push(channel);
            channel = channels[channel].buffer.lanes.iter().find(|lane| is_stuck[lane.output])?.output;
        }
        let cycle = &walk[place_in_walk[channel]?..];
        let setup = self.setup();
        Some(Deadlock {
            since: cycle.iter().filter_map(|&id| channels[id].stopped_since).max()?,
            links: cycle.iter().filter_map(|&id| setup.link(setup.port_of_channel(id))).collect(),
        })
    }

    fn stays_stopped(&self, id: ChannelId, is_stuck: &[bool]) -> bool {
        let setup = self.setup();
        let port = &setup.ports.specs[setup.port_of_channel(id)];
        let buffer = &self.state.channels[id].buffer;
        let stuck_lanes = buffer.lanes.iter().filter(|lane| is_stuck[lane.output]);
        let stuck_bytes: u64 = stuck_lanes.map(|lane| self.bytes_in(lane)).sum();
        match setup.settings.flow_control {
            FlowControl::Credits => stuck_bytes + setup.settings.packet_bytes() > port.buffer,
            FlowControl::Pfc => buffer.has_paused && stuck_bytes > port.resume_level(),
            FlowControl::Drop => false,
        }
    }

    fn bytes_in(&self, lane: &Lane) -> u64 {
        let slots = &self.state.packets.slots;
        let mut id = lane.first;
        let mut bytes = u64::from(slots[id].bytes);
        while id != lane.last {
            id = slots[id].behind;
            bytes += u64::from(slots[id].bytes);
        }
        bytes
    }
}
