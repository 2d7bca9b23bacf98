//! What is sent: messages that may wait for one another, and loads that are offered at random.

use super::ports::PortId;
use super::routes::RouteId;
use super::time::Picos;
use crate::routing::Connection;
use sim_base::terms::packets::TrafficClass;
use sim_base::typed_id;

typed_id! {
    /// One of those that take turns on a NIC: a queue pair, or an offered load. Each has a rate of its own.
    SenderId
}

typed_id! {
    /// A message's place among all.
    MessageId
}

/// It starts when all that it waits for have ended, lets its delay pass, and ends when its parts have arrived.
#[derive(Debug, Clone, Default)]
pub struct Message {
    /// Earlier messages.
    pub after: Vec<MessageId>,
    pub delay: Picos,
    pub parts: Vec<Part>,
}

/// What one queue pair sends of a message. It sends its parts in the order that they start.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub sender: SenderId,
    /// Without headers, and at least 1.
    pub bytes: u64,
}

/// Traffic that is offered at random, in bursts, each of which draws its connection anew.
#[derive(Debug, Clone, Copy)]
pub struct Offer<'a> {
    pub class: TrafficClass,
    /// Without headers.
    pub burst_bytes: u64,
    /// The weight of each is its mean rate on the wire, in bytes a second, and is more than zero.
    pub connections: &'a [Connection],
}

#[derive(Debug, Clone)]
pub struct SenderSpec {
    pub nic: PortId,
    pub class: TrafficClass,
    pub source: Source,
}

#[derive(Debug, Clone)]
pub enum Source {
    QueuePair(RouteId),
    Offered(Offered),
}

/// A Bernoulli source: in each time that a burst takes on its NIC, it offers one with the probability `load`.
#[derive(Debug, Clone)]
pub struct Offered {
    pub load: f64,
    pub burst_bytes: u64,
    pub burst_time: Picos,
    /// Each route with the sum of the weights up to it and its own.
    pub routes: Vec<(RouteId, f64)>,
}
