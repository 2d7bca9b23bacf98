//! The events to come, by time, and by the order of their making where times tie.
//!
//! Nearly all events lie one of a few fixed delays ahead: a packet's time on a link, or a link's delay. Those with the
//! same delay are made in the order that they happen, so each such delay has a plain queue. Only the rest need a heap.

use super::time::Picos;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

const QUEUES: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry<Event> {
    time: Picos,
    serial: u64,
    event: Event,
}

#[derive(Debug, Clone)]
pub struct Agenda<Event> {
    now: Picos,
    made: u64,
    /// The delay that each queue stands for while it holds anything.
    delays: [Picos; QUEUES],
    queues: [VecDeque<Entry<Event>>; QUEUES],
    heap: BinaryHeap<Reverse<Entry<Event>>>,
}

impl<Event: Copy + Ord> Agenda<Event> {
    pub fn new() -> Self {
        Self {
            now: Picos::ZERO,
            made: 0,
            delays: [Picos::NEVER; QUEUES],
            queues: std::array::from_fn(|_| VecDeque::new()),
            heap: BinaryHeap::new(),
        }
    }

    #[inline]
    pub fn now(&self) -> Picos {
        self.now
    }

    pub fn is_empty(&self) -> bool {
        self.heap.is_empty() && self.queues.iter().all(VecDeque::is_empty)
    }

    /// For a delay that many events share.
    #[inline]
    pub fn after(&mut self, delay: Picos, event: Event) {
        let entry = self.entry(self.now + delay, event);
        if let Some(index) = self.delays.iter().position(|&known| known == delay) {
            self.queues[index].push_back(entry);
        } else if let Some(index) = self.queues.iter().position(VecDeque::is_empty) {
            self.delays[index] = delay;
            self.queues[index].push_back(entry);
        } else {
            self.heap.push(Reverse(entry));
        }
    }

    /// For any other time from now on.
    pub fn at(&mut self, time: Picos, event: Event) {
        let entry = self.entry(time, event);
        self.heap.push(Reverse(entry));
    }

    #[inline]
    fn entry(&mut self, time: Picos, event: Event) -> Entry<Event> {
        self.made += 1;
        Entry { time, serial: self.made, event }
    }

    /// Moves the clock to the next event and takes it. If that lies after `limit`, the clock stops at `limit`.
    /// With no event left, the clock stays.
    #[inline]
    pub fn take_until(&mut self, limit: Picos) -> Option<Event> {
        let mut earliest = self.heap.peek().map(|Reverse(entry)| (entry.time, entry.serial));
        let mut earliest_queue = None;
        for (index, queue) in self.queues.iter().enumerate() {
            if let Some(entry) = queue.front()
                && earliest.is_none_or(|known| (entry.time, entry.serial) < known)
            {
                earliest = Some((entry.time, entry.serial));
                earliest_queue = Some(index);
            }
        }
        let (time, _) = earliest?;
        if time > limit {
            self.now = self.now.max(limit);
            return None;
        }
        self.now = time;
        let entry = match earliest_queue {
            Some(index) => self.queues[index].pop_front()?,
            None => self.heap.pop()?.0,
        };
        Some(entry.event)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sim_base::random::{Random, Stream};

    #[test]
    fn events_come_in_the_order_that_sorting_gives() {
        let mut random = Random::new(1, Stream::Traffic);
        let mut agenda = Agenda::new();
        let mut made = Vec::new();
        let mut taken = Vec::new();
        for serial in 0..5000 {
            // More delays than there are queues, and many ties.
            let delay = Picos(random.below(3 * QUEUES) as u64);
            made.push((agenda.now() + delay, serial));
            if random.below(4) == 0 {
                agenda.at(agenda.now() + delay, serial);
            } else {
                agenda.after(delay, serial);
            }
            for _ in 0..random.below(3) {
                taken.extend(agenda.take_until(Picos::NEVER).map(|event| (agenda.now(), event)));
            }
        }
        while let Some(event) = agenda.take_until(Picos::NEVER) {
            taken.push((agenda.now(), event));
        }
        made.sort();
        assert_eq!(taken, made);
    }
}
