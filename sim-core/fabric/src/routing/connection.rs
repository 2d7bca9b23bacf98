//! The traffic that a router is given: between two nodes, or between two of their NICs.

use sim_base::ids::{DeviceId, LinkId};

/// Traffic from one node to another, over all their NICs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PairTraffic {
    pub from: DeviceId,
    pub to: DeviceId,
    /// How much it sends for each unit of its demand's rate.
    pub weight: f64,
}

/// Traffic from one NIC to another.
#[derive(Debug, Clone, Copy)]
pub struct Connection {
    /// The sender and the receiver.
    pub nodes: [DeviceId; 2],
    /// The sender's host link; a node that is its own router has none.
    pub up: Option<LinkId>,
    /// The receiver's host link. There is none either if `up` leads straight to the receiver.
    pub down: Option<LinkId>,
    /// The forwarding device where it enters the fabric.
    pub from: DeviceId,
    /// The forwarding device where it leaves the fabric.
    pub to: DeviceId,
    /// How much it sends for each unit of its demand's rate.
    pub weight: f64,
}

impl Connection {
    /// Whether it takes any link between forwarding devices.
    pub(super) fn crosses_fabric(&self) -> bool {
        self.from != self.to
    }

    pub(super) fn has_both_host_links(&self) -> bool {
        self.up.is_some() && self.down.is_some()
    }
}

/// Those with one destination keep their order.
pub(super) fn sort_by_destination(connections: &mut Vec<Connection>, device_count: usize) {
    if connections.len() <= device_count {
        connections.sort_by_key(|connection| connection.to);
        return;
    }
    // A counting sort, which takes a fraction of the time for an all-to-all.
    let mut next_place = vec![0; device_count + 1];
    for connection in connections.iter() {
        next_place[connection.to.index() + 1] += 1;
    }
    for device in 1..device_count {
        next_place[device] += next_place[device - 1];
    }
    let mut sorted = vec![connections[0]; connections.len()];
    for connection in connections.iter() {
        sorted[next_place[connection.to]] = *connection;
        next_place[connection.to] += 1;
    }
    *connections = sorted;
}
