//! What a switch does: it queues a packet for its next port, sends in turn, and holds back the port upstream.

use super::dcqcn;
use super::ports::{PortId, PortSpec};
use super::queues::{ChannelId, Lane, PacketId, Place, Sending};
use super::simulation::{Event, Run};
use super::time::Picos;
use sim_base::terms::packets::{CongestionControl, FlowControl, Queues};

impl PortSpec {
    /// PFC lets the port go on when its far buffer is down to four fifths, as htsim does with 12 packets of 15.
    #[inline]
    pub(super) fn resume_level(&self) -> u64 {
        self.buffer - self.buffer / 5
    }
}

impl Run<'_> {
    /// A packet has come to the end of a wire.
    #[inline]
    pub fn arrive(&mut self, id: PacketId) {
        let setup = self.setup;
        let packet = &self.state.packets.slots[id];
        let came_by = &setup.ports.specs[packet.port];
        let Some(switch) = came_by.far_switch else {
            self.deliver(id);
            return;
        };
        let input_port = packet.port;
        let input = setup.channel(input_port, packet.channel_number);
        let bytes = u64::from(packet.bytes);

        let port = self.choose_port(id, switch);
        let now = self.now();
        let packet = &mut self.state.packets.slots[id];
        let heading = setup.ports.specs[port].heading;
        let channel_count = setup.settings.virtual_channels;
        packet.channel_number = came_by.heading.next_channel(heading, packet.channel_number, channel_count);
        packet.port = port;
        packet.since = now;
        packet.switches_passed += 1;
        let output = setup.channel(port, packet.channel_number);

        let must_wait = self.must_wait(input, output, port);
        let held = self.state.channels[input].buffer.bytes;
        if setup.settings.flow_control == FlowControl::Drop && must_wait && held + bytes > came_by.buffer {
            self.drop_packet(id);
            return;
        }
        if 2 * held >= came_by.buffer {
            self.note_full_buffer(id, input, output);
        }
        self.admit(input_port, input, port, bytes);
        if must_wait {
            self.enqueue(id, input, output);
        } else {
            self.forward(id, input);
        }
    }

    #[inline]
    fn must_wait(&self, input: ChannelId, output: ChannelId, port: PortId) -> bool {
        let buffer = &self.state.channels[input].buffer;
        let is_behind_others =
            self.setup.settings.queues == Queues::Input && (buffer.is_sending || !buffer.lanes.is_empty());
        is_behind_others
            || self.state.ports[port].sending.is_some()
            || self.state.channels[output].stopped_since.is_some()
    }

    /// A packet that finds a buffer filled by packets for other ports suffers from a jam that is not its own.
    fn note_full_buffer(&mut self, id: PacketId, input: ChannelId, output: ChannelId) {
        let lanes = &self.state.channels[input].buffer.lanes;
        if !lanes.is_empty() && lanes.iter().all(|lane| lane.output != output) {
            let sender = self.state.packets.slots[id].sender;
            self.state.counters.senders[sender].met_others_jams += 1;
        }
    }

    /// Counts a packet into its buffer and into its next port's queue.
    #[inline]
    fn admit(&mut self, input_port: PortId, input: ChannelId, port: PortId, bytes: u64) {
        let state = &mut *self.state;
        state.ports[port].queue += bytes;
        let peak = &mut state.counters.ports[port].max_queue;
        *peak = state.ports[port].queue.max(*peak);

        let came_by = &self.setup.ports.specs[input_port];
        let buffer = &mut state.channels[input].buffer;
        buffer.bytes += bytes;
        if self.setup.settings.flow_control == FlowControl::Pfc && buffer.bytes >= came_by.buffer && !buffer.has_paused
        {
            buffer.has_paused = true;
            state.agenda.after(came_by.delay, Event::Pause(input));
        }
    }

    fn drop_packet(&mut self, id: PacketId) {
        let state = &mut *self.state;
        let packet = &mut state.packets.slots[id];
        packet.place = Place::Lost;
        state.counters.dropped += 1;
        state.counters.ports[packet.port].drops += 1;
        state.counters.senders[packet.sender].drops += 1;
        state.agenda.after(self.setup.settings.timeout, Event::TimedOut(id));
    }

    #[inline]
    fn enqueue(&mut self, id: PacketId, input: ChannelId, output: ChannelId) {
        let state = &mut *self.state;
        state.packets.slots[id].place = Place::Queued;
        let buffer = &mut state.channels[input].buffer;
        let lane = match self.setup.settings.queues {
            Queues::Output => buffer.lanes.iter_mut().find(|lane| lane.output == output),
            Queues::Input => buffer.lanes.first_mut(),
        };
        if let Some(lane) = lane {
            state.packets.slots[lane.last].behind = id;
            lane.last = id;
            return;
        }
        buffer.lanes.push(Lane { output, first: id, last: id });
        if !buffer.is_sending {
            state.channels[output].inputs.push_back(input);
        }
    }

    /// Lets an idle port send its next packet, if it has one that may go.
    #[inline]
    pub fn send_next(&mut self, port: PortId) {
        if self.state.ports[port].sending.is_some() {
            return;
        }
        if self.setup.ports.specs[port].is_nic {
            self.send_from_nic(port);
            return;
        }
        let channel_count = self.setup.settings.virtual_channels;
        let mut number = self.state.ports[port].next_channel;
        for _ in 0..channel_count {
            let output = self.setup.channel(port, number);
            number = if number + 1 == channel_count { 0 } else { number + 1 };
            let channel = &mut self.state.channels[output];
            if channel.stopped_since.is_none()
                && let Some(input) = channel.inputs.pop_front()
            {
                self.state.ports[port].next_channel = number;
                self.dequeue(input, output);
                return;
            }
        }
    }

    #[inline]
    fn dequeue(&mut self, input: ChannelId, output: ChannelId) {
        let state = &mut *self.state;
        let lanes = &mut state.channels[input].buffer.lanes;
        let Some(place) = lanes.iter().position(|lane| lane.output == output) else { return };
        let lane = &mut lanes[place];
        let id = lane.first;
        if id == lane.last {
            lanes.swap_remove(place);
        } else {
            lane.first = state.packets.slots[id].behind;
            match self.setup.settings.queues {
                Queues::Output => state.channels[output].inputs.push_back(input),
                Queues::Input => {
                    let next = &state.packets.slots[lane.first];
                    lane.output = self.setup.channel(next.port, next.channel_number);
                }
            }
        }
        self.forward(id, input);
    }

    /// Sends a packet on from a switch's buffer, and marks it if it leaves a long queue behind.
    #[inline]
    fn forward(&mut self, id: PacketId, input: ChannelId) {
        let settings = &self.setup.settings;
        let state = &mut *self.state;
        if settings.queues == Queues::Input {
            state.channels[input].buffer.is_sending = true;
        }
        if settings.congestion_control == CongestionControl::Dcqcn {
            let packet = &mut state.packets.slots[id];
            let behind_it = state.ports[packet.port].queue - u64::from(packet.bytes);
            let chance = dcqcn::marking_chance(behind_it, settings.buffer.0);
            if !packet.is_marked && chance > 0.0 && state.random.unit() < chance {
                packet.is_marked = true;
                state.counters.marked += 1;
                state.counters.ports[packet.port].marks += 1;
            }
        }
        self.transmit(id, Some(input));
    }

    /// Puts a packet on the wire of its port, which is idle. It gives the time that the port will be busy.
    #[inline]
    pub fn transmit(&mut self, id: PacketId, input: Option<ChannelId>) -> Picos {
        let setup = self.setup;
        let now = self.now();
        let state = &mut *self.state;
        let packet = &mut state.packets.slots[id];
        packet.waited += now - packet.since;
        packet.since = now;
        packet.place = Place::OnWire;
        let port = packet.port;
        let bytes = packet.bytes;
        let output = setup.channel(port, packet.channel_number);

        let spec = &setup.ports.specs[port];
        let is_full = u64::from(bytes) == setup.settings.packet_bytes();
        let busy = if is_full { spec.packet_time } else { Picos::to_send(bytes.into(), spec.rate) };
        state.ports[port].sending = Some(Sending { input, bytes });
        if is_full {
            state.agenda.after(busy, Event::Sent(port));
            state.agenda.after(busy + spec.delay, Event::Arrived(id));
        } else {
            state.agenda.at(now + busy, Event::Sent(port));
            state.agenda.at(now + busy + spec.delay, Event::Arrived(id));
        }
        state.counters.hops += u64::from(spec.link.is_some());
        if now >= setup.warm_up {
            state.counters.ports[port].bytes += u64::from(bytes);
        }

        if setup.settings.flow_control == FlowControl::Credits && spec.far_switch.is_some() {
            let channel = &mut state.channels[output];
            channel.uncredited += u64::from(bytes);
            if channel.uncredited + setup.settings.packet_bytes() > spec.buffer {
                self.stop(output);
            }
        }
        busy
    }

    #[inline]
    pub fn finish_sending(&mut self, port: PortId) {
        let Some(Sending { input, bytes }) = self.state.ports[port].sending.take() else { return };
        if let Some(input) = input {
            self.state.ports[port].queue -= u64::from(bytes);
            self.release(input, bytes);
        }
        self.send_next(port);
    }

    /// A packet has left a buffer, which tells the port upstream.
    #[inline]
    fn release(&mut self, input: ChannelId, bytes: u32) {
        let setup = self.setup;
        let came_by = &setup.ports.specs[setup.port_of_channel(input)];
        let state = &mut *self.state;
        let buffer = &mut state.channels[input].buffer;
        buffer.bytes -= u64::from(bytes);
        if setup.settings.flow_control == FlowControl::Credits {
            state.agenda.after(came_by.delay, Event::Credit { channel: input, bytes });
        } else if buffer.has_paused && buffer.bytes <= came_by.resume_level() {
            buffer.has_paused = false;
            state.agenda.after(came_by.delay, Event::Resume(input));
        }

        if buffer.is_sending {
            buffer.is_sending = false;
            if let Some(&Lane { output, .. }) = buffer.lanes.first() {
                state.channels[output].inputs.push_back(input);
                self.send_next(setup.port_of_channel(output));
            }
        }
    }

    #[inline]
    pub fn take_credit(&mut self, id: ChannelId, bytes: u32) {
        let channel = &mut self.state.channels[id];
        channel.uncredited -= u64::from(bytes);
        if channel.stopped_since.is_some() {
            let buffer = self.setup.ports.specs[self.setup.port_of_channel(id)].buffer;
            if channel.uncredited + self.setup.settings.packet_bytes() <= buffer {
                self.restart(id);
            }
        }
    }

    pub fn stop(&mut self, channel: ChannelId) {
        self.state.channels[channel].stopped_since = Some(self.now());
        self.state.counters.ports[self.setup.port_of_channel(channel)].stops += 1;
    }

    pub fn restart(&mut self, channel: ChannelId) {
        let port = self.setup.port_of_channel(channel);
        if let Some(since) = self.state.channels[channel].stopped_since.take() {
            let stopped_for = self.now() - since;
            self.state.counters.ports[port].time_stopped += stopped_for;
        }
        self.send_next(port);
    }
}
