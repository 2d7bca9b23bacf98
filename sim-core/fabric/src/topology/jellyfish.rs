//! Jellyfish (Singla et al., NSDI 2012): switches joined in a seeded random regular graph.
//!
//! A circulant graph is shuffled by swapping the ends of pairs of cables, which keeps every degree.
//! One ring is never touched, so the fabric is always connected.

use super::hosts::{SwitchGroups, add_switches_with_nodes};
use super::keys::required;
use super::sizing::product;
use crate::builder::Builder;
use crate::cluster::Shape;
use sim_base::error::{Error, Result};
use sim_base::random::{Random, Stream};

/// Enough tries to leave no trace of the circulant graph.
const SWAPS_PER_CABLE: usize = 10;
/// Up to here a bit for each pair of switches takes at most 32 MB. More switches have few links each.
const MAX_SWITCHES_IN_MATRIX: usize = 16_384;

/// A cable between two switches, by their numbers.
#[derive(Clone, Copy)]
struct Edge {
    low: usize,
    high: usize,
}

impl Edge {
    fn between(a: usize, b: usize) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }
}

pub fn generate(builder: &mut Builder) -> Result<()> {
    let fabric = &builder.scenario.fabric;
    let switch_count = required(builder, "switches", fabric.switches)?;
    let degree = required(builder, "switch_links", fabric.switch_links)?;
    let nodes_per_switch = required(builder, "nodes_per_switch", fabric.nodes_per_switch)?;
    let cable_ends = product(&[switch_count, degree]);
    if degree < 2 || degree >= switch_count || cable_ends % 2 == 1 {
        let message = "`switch_links` must be at least 2, fewer than the switches, and even if their number is odd";
        return Err(Error::new(message).under(&["switch_links"]));
    }
    let sizes = SwitchGroups { groups: 1, switches_per_group: switch_count, nodes_per_switch };
    let switches = add_switches_with_nodes(builder, "switch", sizes)?;
    builder.check_room_for_cables(cable_ends / 2)?;

    let mut random = Random::new(builder.scenario.seed(), Stream::Wiring);
    let mut edges = circulant_graph(switches.len(), degree as usize);
    shuffle_all_but_ring(&mut edges, switches.len(), &mut random);
    // Renumbered, or neighbouring nodes would always sit on neighbouring switches.
    let renumbered = random.order(switches.len());
    for edge in edges {
        builder.connect(switches[renumbered[edge.low]], switches[renumbered[edge.high]]);
    }
    builder.cluster.shape = Shape::Groups;
    Ok(())
}

/// Joins each switch of a circle to its nearest neighbours, and for an odd degree to the one opposite.
/// The first `switch_count` edges are the ring.
fn circulant_graph(switch_count: usize, degree: usize) -> Vec<Edge> {
    let mut edges = Vec::new();
    for offset in 1..=degree / 2 {
        for switch in 0..switch_count {
            edges.push(Edge::between(switch, (switch + offset) % switch_count));
        }
    }
    if degree % 2 == 1 {
        for switch in 0..switch_count / 2 {
            edges.push(Edge::between(switch, switch + switch_count / 2));
        }
    }
    edges
}

fn shuffle_all_but_ring(edges: &mut [Edge], ring_length: usize, random: &mut Random) {
    let mut existing = EdgeSet::of_regular_graph(edges, ring_length);
    let movable = &mut edges[ring_length..];
    for _ in 0..movable.len() * SWAPS_PER_CABLE {
        let first_index = random.below(movable.len());
        let second_index = random.below(movable.len());
        let first = movable[first_index];
        let second = movable[second_index];
        let swapped = if random.below(2) == 0 {
            [Edge::between(first.low, second.low), Edge::between(first.high, second.high)]
        } else {
            [Edge::between(first.low, second.high), Edge::between(first.high, second.low)]
        };
        let makes_loop_or_double = swapped.iter().any(|edge| edge.low == edge.high || existing.contains(*edge));
        if makes_loop_or_double {
            continue;
        }
        existing.remove(first);
        existing.remove(second);
        existing.insert(swapped[0]);
        existing.insert(swapped[1]);
        movable[first_index] = swapped[0];
        movable[second_index] = swapped[1];
    }
}

/// The edges of a regular graph. A hash set would spend most of a large fabric's time in waiting for memory.
enum EdgeSet {
    /// A bit for each pair of switches.
    Matrix { switch_count: usize, bits: Vec<u64> },
    /// For each switch, `degree` places for its neighbours with higher numbers.
    Rows { degree: usize, places: Vec<u32> },
}

/// Switch 0 is nobody's higher neighbour.
const FREE_PLACE: u32 = 0;

impl EdgeSet {
    fn of_regular_graph(edges: &[Edge], switch_count: usize) -> Self {
        let mut set = if switch_count <= MAX_SWITCHES_IN_MATRIX {
            Self::Matrix { switch_count, bits: vec![0; (switch_count * switch_count).div_ceil(64)] }
        } else {
            Self::Rows { degree: 2 * edges.len() / switch_count, places: vec![FREE_PLACE; 2 * edges.len()] }
        };
        for &edge in edges {
            set.insert(edge);
        }
        set
    }

    fn contains(&self, edge: Edge) -> bool {
        match self {
            Self::Matrix { switch_count, bits } => {
                let pair = edge.low * switch_count + edge.high;
                bits[pair / 64] & (1 << (pair % 64)) != 0
            }
            Self::Rows { degree, places } => places[edge.low * degree..][..*degree].contains(&(edge.high as u32)),
        }
    }

    /// The edge must be new.
    fn insert(&mut self, edge: Edge) {
        self.toggle(edge, FREE_PLACE, edge.high as u32);
    }

    /// The edge must be there.
    fn remove(&mut self, edge: Edge) {
        self.toggle(edge, edge.high as u32, FREE_PLACE);
    }

    /// Flips the edge's bit, or replaces `old` in its row.
    fn toggle(&mut self, edge: Edge, old: u32, new: u32) {
        match self {
            Self::Matrix { switch_count, bits } => {
                let pair = edge.low * *switch_count + edge.high;
                bits[pair / 64] ^= 1 << (pair % 64);
            }
            Self::Rows { degree, places } => {
                let row = &mut places[edge.low * *degree..][..*degree];
                if let Some(place) = row.iter_mut().find(|place| **place == old) {
                    *place = new;
                }
            }
        }
    }
}
