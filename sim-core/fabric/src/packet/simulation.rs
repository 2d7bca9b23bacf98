//! The state of a run, and its loop over events. A copy goes on exactly as the original would.

use super::agenda::Agenda;
use super::counters::Counters;
use super::ports::PortId;
use super::queues::{Channel, ChannelId, PacketId, Packets, Port};
use super::sending::Sender;
use super::setup::Setup;
use super::time::Picos;
use super::work::{MessageId, SenderId};
use sim_base::random::{Random, Stream};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    /// The last byte of a packet has left the port.
    Sent(PortId),
    Arrived(PacketId),
    Credit {
        channel: ChannelId,
        bytes: u32,
    },
    Pause(ChannelId),
    Resume(ChannelId),
    /// A sender may have a packet now.
    Wake(SenderId),
    TimedOut(PacketId),
    /// A congestion notification has reached the sender.
    Notified(SenderId),
    /// A message's delay is over.
    Start(MessageId),
}

#[derive(Debug, Clone)]
pub struct Simulation {
    setup: Arc<Setup>,
    pub(super) state: State,
}

/// All that changes.
#[derive(Debug, Clone)]
pub(super) struct State {
    pub agenda: Agenda<Event>,
    pub packets: Packets,
    pub ports: Vec<Port>,
    /// Port by port.
    pub channels: Vec<Channel>,
    pub senders: Vec<Sender>,
    pub messages: Vec<MessageState>,
    pub messages_left: usize,
    /// For the switches' choices and marks.
    pub random: Random,
    pub counters: Counters,
    pub has_ended: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct MessageState {
    pub waits_for: u32,
    pub packets_left: u64,
    pub end: Option<Picos>,
}

/// A simulation while it runs. `sending`, `switching` and `choice` hold its methods.
pub(super) struct Run<'a> {
    pub setup: &'a Setup,
    pub state: &'a mut State,
}

impl Simulation {
    pub fn new(setup: Setup) -> Self {
        let settings = &setup.settings;
        let sender_ids = SenderId::range(setup.senders.len());
        let mut state = State {
            agenda: Agenda::new(),
            packets: Packets::default(),
            ports: vec![Port::default(); setup.port_count()],
            channels: vec![Channel::default(); setup.port_count() * usize::from(settings.virtual_channels)],
            senders: sender_ids.clone().map(|id| Sender::new(&setup, id)).collect(),
            messages: vec![MessageState::default(); setup.messages.len()],
            messages_left: 0,
            random: Random::new(settings.seed, Stream::PacketSwitches),
            counters: Counters::new(setup.port_count(), setup.senders.len()),
            has_ended: false,
        };
        let mut run = Run { setup: &setup, state: &mut state };
        run.start_messages();
        for sender in sender_ids {
            run.wake(sender);
        }
        Self { setup: Arc::new(setup), state }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn now(&self) -> Picos {
        self.state.agenda.now()
    }

    /// Its time is up, its messages have ended, or nothing can move any more.
    pub fn has_ended(&self) -> bool {
        self.state.has_ended
    }

    pub fn counters(&self) -> &Counters {
        &self.state.counters
    }

    /// When a message ended, in the latest of the repeats.
    pub fn end_of(&self, message: MessageId) -> Option<Picos> {
        self.state.messages[message].end
    }

    /// Whether it would go on for ever if its messages could not end.
    pub fn is_open_ended(&self) -> bool {
        self.setup.end.is_none() && self.setup.has_offers()
    }

    /// Plays up to a time, or until so many more packet hops have been made.
    pub fn run(&mut self, until: Picos, max_hops: u64) {
        let end = self.setup.end.unwrap_or(Picos::NEVER);
        let limit = until.min(end);
        let last_hop = self.state.counters.hops.saturating_add(max_hops);
        let mut run = Run { setup: &self.setup, state: &mut self.state };
        while !run.state.has_ended && run.state.counters.hops < last_hop {
            let Some(event) = run.state.agenda.take_until(limit) else {
                run.state.has_ended = limit == end || run.state.agenda.is_empty();
                return;
            };
            run.handle(event);
        }
    }
}

impl Run<'_> {
    #[inline]
    pub fn now(&self) -> Picos {
        self.state.agenda.now()
    }

    #[inline]
    fn handle(&mut self, event: Event) {
        match event {
            Event::Sent(port) => self.finish_sending(port),
            Event::Arrived(packet) => self.arrive(packet),
            Event::Credit { channel, bytes } => self.take_credit(channel, bytes),
            Event::Pause(channel) => self.stop(channel),
            Event::Resume(channel) => self.restart(channel),
            Event::Wake(sender) => self.wake(sender),
            Event::TimedOut(packet) => self.time_out(packet),
            Event::Notified(sender) => self.slow_down(sender),
            Event::Start(message) => self.start_message(message),
        }
    }
}

impl Setup {
    #[inline]
    pub(super) fn channel(&self, port: PortId, number: u8) -> ChannelId {
        ChannelId::new(port.index() * usize::from(self.settings.virtual_channels) + usize::from(number))
    }

    #[inline]
    pub(super) fn port_of_channel(&self, channel: ChannelId) -> PortId {
        PortId::new((channel.index() as u32 / u32::from(self.settings.virtual_channels)) as usize)
    }

    pub(super) fn channels_of(&self, port: PortId) -> impl Iterator<Item = ChannelId> {
        (0..self.settings.virtual_channels).map(move |number| self.channel(port, number))
    }
}
