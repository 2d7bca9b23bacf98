//! Where the packets are at this moment, and how full the queues.

use super::ports::PortId;
use super::queues::Place;
use super::simulation::Simulation;
use super::time::Picos;
use super::work::SenderId;
use sim_base::ids::LinkId;
use sim_base::random::mix;

#[derive(Debug, Clone, Copy)]
pub struct OnWire {
    pub link: LinkId,
    /// From 0, as its first byte leaves, to 1, as its last arrives.
    pub progress: f64,
    pub sender: SenderId,
    pub is_marked: bool,
    /// A hash that stays with the packet, by which a picture can follow some packets and leave out the rest.
    pub tag: u64,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct PortState {
    /// The bytes in its switch that wait for it, without the packet that it is sending.
    pub queue: u64,
    /// The bytes in the fullest of the buffers at its far end.
    pub far_buffer: u64,
    /// Some virtual channel of it is paused or out of credit.
    pub is_stopped: bool,
    /// So far, summed over its virtual channels.
    pub time_stopped: Picos,
}

impl Simulation {
    pub fn packets_on_wires(&self) -> impl Iterator<Item = OnWire> {
        let on_wires = self.state.packets.slots.iter().filter(|packet| packet.place == Place::OnWire);
        on_wires.filter_map(|packet| {
            let port = &self.setup().ports.specs[packet.port];
            let flight = Picos::to_send(packet.bytes.into(), port.rate) + port.delay;
            Some(OnWire {
                link: port.link?,
                progress: (self.now() - packet.since).0 as f64 / flight.0 as f64,
                sender: packet.sender,
                is_marked: packet.is_marked,
                tag: mix(packet.born.0, packet.sender.index() as u64),
            })
        })
    }

    /// The port that each packet was to leave by, of those dropped since a time and not yet missed.
    pub fn drops_since(&self, time: Picos) -> impl Iterator<Item = PortId> {
        let slots = self.state.packets.slots.iter();
        slots.filter(move |packet| packet.place == Place::Lost && packet.since >= time).map(|packet| packet.port)
    }

    /// How far an offered load has fallen behind.
    pub fn backlog(&self, sender: SenderId) -> Picos {
        self.state.senders[sender].oldest_offer().map_or(Picos::ZERO, |offered| self.now() - offered)
    }

    /// Those on wires and in switches, counted one by one.
    pub fn packets_in_fabric(&self) -> u64 {
        let slots = self.state.packets.slots.iter();
        slots.filter(|packet| matches!(packet.place, Place::OnWire | Place::Queued)).count() as u64
    }

    /// The most packets that were kept at once.
    pub fn max_packets_kept(&self) -> usize {
        self.state.packets.slots.len()
    }

    pub fn port_state(&self, id: PortId) -> PortState {
        let port = &self.state.ports[id];
        let being_sent = port.sending.map_or(0, |sending| u64::from(sending.bytes));
        let mut state = PortState {
            queue: port.queue.saturating_sub(being_sent),
            time_stopped: self.counters().ports[id].time_stopped,
            ..PortState::default()
        };
        for channel in self.setup().channels_of(id) {
            let channel = &self.state.channels[channel];
            state.far_buffer = state.far_buffer.max(channel.buffer.bytes);
            if let Some(since) = channel.stopped_since {
                state.is_stopped = true;
                state.time_stopped += self.now() - since;
            }
        }
        state
    }

    /// The bytes in the buffer of each virtual channel at a port's far end.
    pub fn far_buffers(&self, id: PortId) -> Vec<u64> {
        self.setup().channels_of(id).map(|channel| self.state.channels[channel].buffer.bytes).collect()
    }
}
