//! An algorithm as messages that carry chunks between ranks. The same schedule is timed and carries data.
//!
//! A schedule has strands that run side by side, such as one for each direction round a torus. A strand is a list of
//! steps, and a step repeats the same messages for some rounds. So a ring all-reduce of any size is two steps. One of
//! NCCL's ring steps is a round here. NCCL's channels, the copies of one ring or tree that leave by different NICs,
//! are a single strand with `Roles::Rotated`.

use std::rc::Rc;

/// One axis of a grid of ranks or chunks, such as the GPUs within a node, or the nodes.
#[derive(Debug, Clone, Copy)]
pub struct RankAxis {
    /// How far apart two neighbours along the axis are numbered.
    pub stride: usize,
    pub size: usize,
}

impl RankAxis {
    /// The coordinate of a rank or chunk along this axis.
    pub fn of(self, number: usize) -> usize {
        number / self.stride % self.size
    }

    /// The rank or chunk that lies `distance` further along this axis, wrapping round.
    pub(super) fn shifted(self, number: usize, distance: isize) -> usize {
        let from = self.of(number);
        let to = (from as isize + distance).rem_euclid(self.size as isize) as usize;
        number - from * self.stride + to * self.stride
    }
}

#[derive(Debug, Clone)]
pub struct Schedule {
    /// Each strand works on an equal part of the array.
    pub strands: Vec<Vec<Step>>,
    /// How many chunks a strand cuts its part into.
    pub chunks: usize,
    /// Data flows through all steps at once, in small slices. Those are unrelated to `Payload::Slice`.
    pub is_pipelined: bool,
    pub roles: Roles,
}

impl Schedule {
    pub(super) fn step_count(&self) -> usize {
        self.strands[0].len()
    }

    /// The size of a step's first message, as a share of the whole array.
    pub(super) fn message_share(&self, step: &Step) -> f64 {
        let Some(message) = step.messages.first() else { return 0.0 };
        step.share_of_array(message, self.chunks) / self.strands.len() as f64
    }
}

/// Whether the ranks of a domain share out the traffic that the schedule lists for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Roles {
    /// Each rank sends exactly the messages that are listed for it.
    Fixed,
    /// The schedule stands for many channels in which a domain's GPUs take each other's places, as
    /// with NCCL's one ring for each NIC. So their loads even out.
    Rotated,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub purpose: Purpose,
    /// Shared, since a step is often repeated or run backwards.
    pub messages: Rc<[Message]>,
    pub rounds: usize,
    pub payload: Payload,
    pub action: Action,
    pub via: Via,
    /// Every message runs backwards.
    pub is_reversed: bool,
}

/// From one rank to another. Numbers past the last rank stand for switches that reduce.
///
/// Its fields are narrow, because large schedules hold millions.
#[derive(Debug, Clone, Copy)]
pub struct Message {
    from: u32,
    to: u32,
    /// One of the chunks that it carries. The step's `Payload` gives the others.
    chunk: u32,
}

impl Message {
    pub(super) fn new(from: usize, to: usize, chunk: usize) -> Self {
        Self { from: from as u32, to: to as u32, chunk: chunk as u32 }
    }
}

/// Which chunks each message of a step carries.
#[derive(Debug, Clone)]
pub enum Payload {
    WholeArray,
    /// The chunks that have the same coordinates along these axes as the message's own chunk.
    Slice(Vec<RankAxis>),
    /// A slice that moves one place along its last axis in each round, as in a ring.
    MovingSlice {
        axes: Vec<RankAxis>,
        /// 1 or −1.
        direction: isize,
        /// The places that it has moved before the first round.
        head_start: isize,
    },
    /// So many chunks in a row, wrapping round.
    Consecutive(usize),
    /// So many chunks in a row, or as many of them as lie before the array's end.
    UpTo(usize),
    /// The message's own chunk and others at equal distances before it, wrapping round.
    Strided {
        stride: usize,
        count: usize,
    },
    /// In Bruck's all-to-all, the blocks whose remaining distance has this bit set.
    BruckBit(usize),
    /// In a pairwise all-to-all, the receiver's block. Each round goes one rank further.
    PeersBlock,
    /// The whole array, passed along a chain by one message in each round.
    Chain,
}

/// What the receiver does with a chunk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// It replaces what it holds.
    Copy,
    /// It adds it to what it holds, and the sender is done with it.
    Reduce,
    /// It adds it to what it holds, and the sender keeps it too.
    Exchange,
}

/// Whether a step's messages pass between ranks, or between a rank and a switch that reduces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Via {
    /// From rank to rank.
    Peer,
    /// To or from the domain's NVSwitch, which adds and multicasts.
    Nvls,
    /// To or from the fabric's switches, which add and multicast.
    Sharp,
}

/// What a step is for, so that a walk-through can say it. It has no effect on the time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    RingReduceScatter,
    RingAllGather,
    TreeReduce,
    TreeBroadcast,
    ChainReduce,
    ChainBroadcast,
    PartnerReduce,
    PartnerAllGather,
    ExtraRanksHandIn,
    ExtraRanksGetResult,
    BruckAllToAll,
    BruckAllGather,
    BruckReduceScatter,
    PatAllGather,
    PatReduceScatter,
    Scatter,
    Gather,
    SendToNextRank,
    SendBlockToPeer,
    NvlsReduce,
    NvlsScatter,
    NvlsGather,
    NvlsMulticast,
    SharpReduce,
    SharpScatter,
    SharpGather,
    SharpMulticast,
}

/// One message in one round, with all its chunks listed.
#[derive(Debug, Clone, PartialEq)]
pub struct Transfer {
    pub from: usize,
    pub to: usize,
    pub chunks: Vec<usize>,
}

impl Step {
    /// One round of messages from rank to rank.
    pub(super) fn new(
        purpose: Purpose,
        messages: impl IntoIterator<Item = Message>,
        payload: Payload,
        action: Action,
    ) -> Self {
        let messages = messages.into_iter().collect();
        Self { purpose, messages, rounds: 1, payload, action, via: Via::Peer, is_reversed: false }
    }

    /// A step that spreads data reduces it when it runs backwards and adds.
    pub(super) fn reversed(&self, purpose: Purpose) -> Self {
        Self { purpose, action: Action::Reduce, is_reversed: true, ..self.clone() }
    }

    /// Whether one step was made from the other, and runs in the same direction.
    pub(super) fn sends_the_same_as(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.messages, &other.messages) && self.is_reversed == other.is_reversed
    }

    pub(super) fn is_chain(&self) -> bool {
        matches!(self.payload, Payload::Chain)
    }

    /// The sender and the receiver.
    pub(super) fn ends(&self, message: &Message) -> [usize; 2] {
        let from = message.from as usize;
        let to = message.to as usize;
        if self.is_reversed { [to, from] } else { [from, to] }
    }

    /// The size of a message, as a share of its strand's part of the array.
    pub fn share_of_array(&self, message: &Message, chunks: usize) -> f64 {
        let carried = match &self.payload {
            Payload::WholeArray | Payload::Chain => chunks,
            Payload::Slice(axes) | Payload::MovingSlice { axes, .. } => {
                // A slice has one chunk in every period, and the last period may be cut short.
                let period: usize = axes.iter().map(|axis| axis.size).product();
                let offset = if chunks.is_multiple_of(period) { 0 } else { self.chunk_in_round(message, 0) % period };
                (chunks - offset).div_ceil(period)
            }
            Payload::Consecutive(length) => *length,
            Payload::UpTo(length) => (chunks - message.chunk as usize).min(*length),
            Payload::Strided { count, .. } => *count,
            Payload::BruckBit(bit) => {
                // As the distance counts up, the bit is set in the second half of every period.
                let period = 2 * bit;
                chunks / period * bit + (chunks % period).saturating_sub(*bit)
            }
            Payload::PeersBlock => 1,
        };
        carried as f64 / chunks as f64
    }

    pub(super) fn messages_in(&self, round: usize) -> &[Message] {
        if !self.is_chain() {
            return &self.messages;
        }
        let index = if self.is_reversed { self.rounds - 1 - round } else { round };
        &self.messages[index..=index]
    }

    /// The sender and the receiver in one round.
    pub(super) fn ends_in(&self, message: &Message, round: usize, chunks: usize) -> [usize; 2] {
        let [from, to] = self.ends(message);
        if let Payload::PeersBlock = self.payload { [from, (to + round) % chunks] } else { [from, to] }
    }

    /// What is sent in one round. This lists every chunk, so it suits only small groups.
    pub fn transfers(&self, round: usize, chunks: usize) -> Vec<Transfer> {
        self.messages_in(round).iter().map(|message| self.transfer(message, round, chunks)).collect()
    }

    fn transfer(&self, message: &Message, round: usize, chunks: usize) -> Transfer {
        let [from, to] = self.ends_in(message, round, chunks);
        let first = self.chunk_in_round(message, round);
        let carried = match &self.payload {
            Payload::WholeArray | Payload::Chain => (0..chunks).collect(),
            Payload::Slice(axes) | Payload::MovingSlice { axes, .. } => {
                (0..chunks).filter(|&chunk| are_in_one_slice(axes, chunk, first)).collect()
            }
            Payload::Consecutive(length) => (first..first + length).map(|chunk| chunk % chunks).collect(),
            Payload::UpTo(length) => (first..chunks.min(first + length)).collect(),
            Payload::Strided { stride, count } => {
                (0..*count).map(|place| (first + chunks - place * stride) % chunks).collect()
            }
            Payload::BruckBit(bit) => {
                let distances = (*bit..chunks).step_by(2 * bit);
                distances.map(|distance| (from + distance) % chunks).collect()
            }
            Payload::PeersBlock => vec![to],
        };
        Transfer { from, to, chunks: carried }
    }

    fn chunk_in_round(&self, message: &Message, round: usize) -> usize {
        let chunk = message.chunk as usize;
        let Payload::MovingSlice { axes, direction, head_start } = &self.payload else { return chunk };
        let moving_axis = axes[axes.len() - 1];
        moving_axis.shifted(chunk, direction * (round as isize + head_start))
    }
}

fn are_in_one_slice(axes: &[RankAxis], chunk: usize, other_chunk: usize) -> bool {
    axes.iter().all(|axis| axis.of(chunk) == axis.of(other_chunk))
}
