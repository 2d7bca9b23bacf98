//! Tells whether a switch, or a cable between two, lies on a shortest path of some traffic.
//!
//! A switch does if the way from a sender to it and on to the receiver is no longer than the shortest. For a cable it
//! is asked of both ends, which now and then takes in a cable that is on no such path, and never misses one.

use super::{LeafTraffic, TwinRouter};
use crate::network::Network;
use crate::routing::shortest::ShortestPaths;
use sim_base::ids::DeviceId;

/// The pairs of leaves that some traffic joins, with the length of their shortest paths.
#[derive(Debug)]
pub struct Footprint(Vec<Span>);

#[derive(Debug)]
struct Span {
    from: DeviceId,
    to: DeviceId,
    hops: u32,
}

/// The distances from a switch, or from each end of a cable.
pub struct Vicinity(Vec<Vec<Option<u32>>>);

impl Vicinity {
    /// On a network in which the part works: before it fails, or after it is repaired.
    pub fn of(network: &Network, ends: &[DeviceId]) -> Self {
        let mut paths = ShortestPaths::new(network);
        let mut distances = Vec::new();
        for &end in ends {
            paths.search(end, network.forwarding_devices());
            let distance = |device| paths.has_reached(device).then(|| paths.distance(device) as u32);
            distances.push(DeviceId::range(network.device_count()).map(distance).collect());
        }
        Self(distances)
    }

    pub fn touches(&self, footprint: &Footprint) -> bool {
        footprint.0.iter().any(|span| self.0.iter().all(|distances| span.passes(distances)))
    }
}

impl Span {
    /// Whether the device that has these distances is on the way.
    fn passes(&self, distances: &[Option<u32>]) -> bool {
        match (distances[self.from], distances[self.to]) {
            (Some(before), Some(after)) => before + after <= self.hops,
            _ => false,
        }
    }
}

impl TwinRouter {
    /// None where `spray` would give none.
    pub fn footprint(&mut self, network: &Network, traffic: &LeafTraffic) -> Option<Footprint> {
        self.leaves_with_routes(network, traffic)?;
        let mut spans = Vec::with_capacity(traffic.crossings.len());
        for crossing in &traffic.crossings {
            let hops = self.families.hops(network, crossing.from, crossing.to)?;
            spans.push(Span { from: crossing.from, to: crossing.to, hops });
        }
        Some(Footprint(spans))
    }
}
