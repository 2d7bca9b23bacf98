//! Fluid spread to one destination after another from sources all over the network.
//!
//! It gives the loads of `ShortestPaths::spread`. That looks for the devices on the sources' paths, which here are
//! nearly all; this lists the hops while it searches, and then runs over that one list.

use super::{NextHops, UNREACHED};
use crate::network::{Network, TrunkId};
use sim_base::ids::DeviceId;

/// A step of a shortest path, from `farther` to `nearer`.
#[derive(Clone, Copy, Default)]
struct Hop {
    farther: DeviceId,
    nearer: DeviceId,
    /// The trunk that leads the other way, which is the one that the search meets.
    outward: TrunkId,
    /// That of the trunk, and then what can reach the destination by way of it.
    capacity: f64,
}

#[derive(Clone, Copy, Default)]
struct Passage {
    /// What the device can carry towards the destination.
    onward_capacity: f64,
    inflow: f64,
}

pub struct Flood<'a> {
    network: &'a Network,
    /// By device: what it sends to each destination.
    sent: Vec<f64>,
    source_count: usize,
    /// By trunk, under dimension order only: the dimension of the trunk that leads the other way.
    inward_dimensions: Option<Vec<u8>>,
    /// By device, and all `UNREACHED` between destinations.
    distance: Vec<u32>,
    /// By device.
    passages: Vec<Passage>,
    /// By device.
    lowest_dimension: Vec<u8>,
    /// The first `reached_count` are those that the search reached, nearest first.
    reached: Vec<DeviceId>,
    reached_count: usize,
    /// The first `hop_count` are those of the search, nearest first.
    hops: Vec<Hop>,
    hop_count: usize,
}

impl<'a> Flood<'a> {
    /// `sent` has, by device, what it sends to each destination. All senders and destinations must be of one region.
    pub fn new(network: &'a Network, sent: Vec<f64>, next_hops: NextHops) -> Self {
        let device_count = network.device_count();
        Self {
            network,
            source_count: sent.iter().filter(|&&weight| weight > 0.0).count(),
            sent,
            inward_dimensions: match next_hops {
                NextHops::All => None,
                NextHops::LowestDimension => Some(inward_dimensions(network)),
            },
            distance: vec![UNREACHED; device_count],
            passages: vec![Passage::default(); device_count],
            lowest_dimension: vec![0; device_count],
            // Each list has a spare place, for what the search writes down and does not keep.
            reached: vec![DeviceId::default(); device_count + 1],
            reached_count: 0,
            hops: vec![Hop::default(); network.trunks.total() / 2 + 1],
            hop_count: 0,
        }
    }

    /// Tells `load` the traffic on each trunk to `destination`. It names the trunk that leads the other way.
    pub fn spread(&mut self, destination: DeviceId, mut load: impl FnMut(TrunkId, f64)) {
        self.search(destination);
        for &device in &self.reached[..self.reached_count] {
            self.distance[device] = UNREACHED;
            self.passages[device] = Passage { onward_capacity: 0.0, inflow: self.sent[device] };
            self.lowest_dimension[device] = u8::MAX;
        }
        self.keep_lowest_dimensions();

        let hops = &mut self.hops[..self.hop_count];
        let passages = &mut self.passages[..];
        passages[destination].onward_capacity = f64::INFINITY;
        for hop in hops.iter_mut() {
            let beyond = passages[hop.nearer].onward_capacity;
            hop.capacity = if hop.capacity < beyond { hop.capacity } else { beyond };
            passages[hop.farther].onward_capacity += hop.capacity;
        }
        for hop in hops.iter().rev() {
            let Passage { onward_capacity, inflow } = passages[hop.farther];
            let weight = inflow / onward_capacity * hop.capacity;
            passages[hop.nearer].inflow += weight;
            load(hop.outward, weight);
        }
    }

    /// Breadth first, until the layer with the last source is whole.
    fn search(&mut self, destination: DeviceId) {
        let distance = &mut self.distance[..];
        let reached = &mut self.reached[..];
        let hops = &mut self.hops[..];
        distance[destination] = 0;
        reached[0] = destination;
        let mut reached_count = 1;
        let mut hop_count = 0;
        let mut sources_left = self.source_count;
        let mut layer = 0..1;
        for next_distance in 1.. {
            sources_left -= reached[layer.clone()].iter().filter(|&&device| self.sent[device] > 0.0).count();
            if sources_left == 0 || layer.is_empty() {
                break;
            }
            for index in layer.clone() {
                let nearer = reached[index];
                // Each is written down and then counted or not, since no processor can predict a branch here.
                for trunk in &self.network.trunks[nearer] {
                    let known = distance[trunk.to];
                    distance[trunk.to] = known.min(next_distance);
                    reached[reached_count] = trunk.to;
                    reached_count += usize::from(known == UNREACHED);
                    hops[hop_count] = Hop { farther: trunk.to, nearer, outward: trunk.id, capacity: trunk.capacity };
                    hop_count += usize::from(known >= next_distance);
                }
            }
            layer = layer.end..reached_count;
        }
        self.reached_count = reached_count;
        self.hop_count = hop_count;
    }

    /// Under dimension order, drops the hops of each device that are not along its lowest dimension.
    fn keep_lowest_dimensions(&mut self) {
        let Some(dimensions) = &self.inward_dimensions else { return };
        let hops = &mut self.hops[..self.hop_count];
        for hop in hops.iter() {
            let lowest = &mut self.lowest_dimension[hop.farther];
            *lowest = dimensions[hop.outward].min(*lowest);
        }
        let mut kept = 0;
        for index in 0..hops.len() {
            let hop = hops[index];
            hops[kept] = hop;
            kept += usize::from(dimensions[hop.outward] == self.lowest_dimension[hop.farther]);
        }
        self.hop_count = kept;
    }
}

fn inward_dimensions(network: &Network) -> Vec<u8> {
    let mut dimensions = vec![0; network.trunks.total()];
    for device in network.forwarding_devices() {
        for trunk in &network.trunks[device] {
            dimensions[network.reversed(device, trunk)] = network.dimension(trunk.id);
        }
    }
    dimensions
}
