//! Packets, and the queues in which they wait. A packet keeps its slot from its making to its delivery, and a slot is
//! then used again, so memory follows the packets in flight.

use super::ports::PortId;
use super::routes::{RouteId, TableId};
use super::time::Picos;
use super::work::{MessageId, SenderId};
use sim_base::typed_id;
use std::collections::VecDeque;

typed_id! {
    /// A packet's slot.
    PacketId
}

typed_id! {
    /// One virtual channel of one port, with its buffer at the far end.
    ChannelId
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    OnWire,
    Queued,
    /// Dropped, and not yet missed.
    Lost,
    /// Missed, and not yet sent again.
    TimedOut,
    Delivered,
}

#[derive(Debug, Clone)]
pub struct Packet {
    pub sender: SenderId,
    pub route: RouteId,
    pub message: Option<MessageId>,
    /// With its header.
    pub bytes: u32,
    pub born: Picos,
    /// All the time that it has not spent on wires.
    pub waited: Picos,
    pub place: Place,
    /// When it came to that place.
    pub since: Picos,
    /// The port whose wire it is on, or that it waits for.
    pub port: PortId,
    /// Its virtual channel there.
    pub channel_number: u8,
    pub switches_passed: u32,
    /// Where its detour leads, until it gets there.
    pub waypoint: Option<TableId>,
    /// By ECN.
    pub is_marked: bool,
    /// The next in its lane, if it has one.
    pub behind: PacketId,
}

#[derive(Debug, Clone, Default)]
pub struct Packets {
    pub slots: Vec<Packet>,
    free: Vec<PacketId>,
}

impl Packets {
    #[inline]
    pub fn add(&mut self, packet: Packet) -> PacketId {
        if let Some(id) = self.free.pop() {
            self.slots[id] = packet;
            return id;
        }
        self.slots.push(packet);
        PacketId::new(self.slots.len() - 1)
    }

    #[inline]
    pub fn remove(&mut self, id: PacketId) {
        self.slots[id].place = Place::Delivered;
        self.free.push(id);
    }
}

/// Packets of one buffer that leave in the order that they came. It is never empty.
#[derive(Debug, Clone, Copy)]
pub struct Lane {
    /// The channel that its first packet waits for.
    pub output: ChannelId,
    pub first: PacketId,
    pub last: PacketId,
}

#[derive(Debug, Clone, Default)]
pub struct Channel {
    /// The inputs with a packet for it, in the order of their turns.
    pub inputs: VecDeque<ChannelId>,
    /// What it has sent and has no credit back for, in bytes.
    pub uncredited: u64,
    /// Since when it may not send, for lack of credit or because of a pause.
    pub stopped_since: Option<Picos>,
    pub buffer: Buffer,
}

/// A switch's buffer for one input port and virtual channel.
#[derive(Debug, Clone, Default)]
pub struct Buffer {
    /// A packet counts until its last byte has left.
    pub bytes: u64,
    /// One for each output that packets wait for. An input FIFO has a single one.
    pub lanes: Vec<Lane>,
    /// The last word that it sent upstream was "pause".
    pub has_paused: bool,
    /// An input FIFO is sending a packet, and so cannot offer its next.
    pub is_sending: bool,
}

/// What a port is sending.
#[derive(Debug, Clone, Copy)]
pub struct Sending {
    /// The buffer that the packet leaves. None at a NIC.
    pub input: Option<ChannelId>,
    pub bytes: u32,
}

#[derive(Debug, Clone, Default)]
pub struct Port {
    pub sending: Option<Sending>,
    /// The bytes in the switch that wait for it, with those that it is sending.
    pub queue: u64,
    /// The virtual channel whose turn it is.
    pub next_channel: u8,
    /// At a NIC: the senders with a packet, in the order of their turns.
    pub senders: VecDeque<SenderId>,
}
