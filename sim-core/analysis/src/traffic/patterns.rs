//! Who sends to whom: the synthetic patterns of Dally and Towles, chapter 3, and a few more.

use super::grid::{halo, moved, near_cube};
use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::ids::DeviceId;
use sim_base::random::Random;
use sim_base::terms::cluster::{Health, Role};
use sim_base::terms::traffic::Pattern;
use sim_base::words::grouped;
use sim_fabric::cluster::Shape;
use sim_scenario::schema::GridRule;
use sim_scenario::schema::Traffic;

/// A transpose needs a matrix.
const MATRIX_DIMENSIONS: u32 = 2;
/// On a fabric that is no grid, a halo exchange is that of a simulation of space.
const HALO_DIMENSIONS: u32 = 3;

/// A node that sends, and the node that it sends to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NodePair {
    pub from: DeviceId,
    pub to: DeviceId,
}

/// The nodes that the `[traffic]` table names.
pub(super) struct NamedNodes {
    target: Option<DeviceId>,
    pairs: Vec<NodePair>,
}

pub(super) fn named_nodes(model: &Model, traffic: &Traffic) -> Result<NamedNodes> {
    let find = |name: &str, key: &'static str| model.find_node(name).map_err(|error| error.under(&["traffic", key]));
    let mut named = NamedNodes { target: None, pairs: Vec::new() };
    if let Some(name) = &traffic.target {
        named.target = Some(find(name, "target")?);
    }
    for [from, to] in &traffic.pairs {
        named.pairs.push(NodePair { from: find(from, "pairs")?, to: find(to, "pairs")? });
    }
    Ok(named)
}

/// The node that an incast or a hot spot aims at: the one named, or else the first worker if there is any.
pub(super) fn target_among(
    model: &Model,
    traffic: &Traffic,
    selection: Option<&[DeviceId]>,
) -> Result<Option<DeviceId>> {
    let named = named_nodes(model, traffic)?.target;
    let first_worker = selection.unwrap_or(&model.workers()).first().copied();
    Ok(named.or(first_worker))
}

/// Uniform and hot-spot traffic are never listed, and give no pairs here.
///
/// Nodes that the user named are never dropped: if one has failed, its pair is later reported as cut off.
pub(super) fn pairs(model: &Model, traffic: &Traffic, random: &mut Random) -> Result<Vec<NodePair>> {
    pairs_among(model, traffic, None, random)
}

/// With a `selection`, the pattern is laid over those nodes alone, in their order.
pub(super) fn pairs_among(
    model: &Model,
    traffic: &Traffic,
    selection: Option<&[DeviceId]>,
    random: &mut Random,
) -> Result<Vec<NodePair>> {
    let places = || Places::of(model, selection);
    let mut pairs = match traffic.pattern {
        Pattern::Uniform | Pattern::HotSpot => Vec::new(),
        Pattern::Permutation => random_cycle(selection.unwrap_or(&model.workers()), random),
        Pattern::Pairing => random_pairing(selection.unwrap_or(&model.network.nodes), random),
        Pattern::Shift => places().shift(traffic.shift),
        Pattern::Tornado => places().tornado(),
        Pattern::Transpose => places().transpose(),
        Pattern::BitReversal => places().bit_reversal()?,
        Pattern::BitComplement => places().bit_complement(),
        Pattern::Shuffle => places().perfect_shuffle()?,
        Pattern::Halo => places().halo_exchange(),
        Pattern::Incast => places().incast(target_among(model, traffic, selection)?),
        Pattern::Pairs => named_nodes(model, traffic)?.pairs,
    };
    pairs.retain(|pair| pair.from != pair.to);
    if let Some(selection) = selection
        && traffic.pattern == Pattern::Pairs
    {
        pairs.retain(|pair| selection.contains(&pair.from));
    }
    Ok(pairs)
}

pub(super) fn nobody_sends(pattern: Pattern) -> Error {
    let advice =
        if pattern == Pattern::Pairs { "list some pairs" } else { "it needs more live nodes, or another shape" };
    Error::new(format!("no node sends to another in this pattern: {advice}"))
}

fn shuffled(nodes: &[DeviceId], random: &mut Random) -> Vec<DeviceId> {
    random.order(nodes.len()).into_iter().map(|index| nodes[index]).collect()
}

/// Each node sends to the next in a random order, so that none is left to send to itself.
fn random_cycle(nodes: &[DeviceId], random: &mut Random) -> Vec<NodePair> {
    let order = shuffled(nodes, random);
    let to_next = |index: usize| NodePair { from: order[index], to: order[(index + 1) % order.len()] };
    (0..order.len()).map(to_next).collect()
}

/// A random half of the nodes sends to the other half, one to one.
pub(super) fn random_pairing(nodes: &[DeviceId], random: &mut Random) -> Vec<NodePair> {
    let order = shuffled(nodes, random);
    order.chunks_exact(2).map(|two| NodePair { from: two[0], to: two[1] }).collect()
}

/// The nodes by their places in a pattern. Places count the nodes as built, so a failed node leaves a gap
/// and shifts nobody.
struct Places<'a> {
    model: &'a Model,
    nodes: Vec<DeviceId>,
    grid_rule: GridRule,
}

impl<'a> Places<'a> {
    fn of(model: &'a Model, selection: Option<&[DeviceId]>) -> Self {
        let cluster = &model.cluster;
        let as_built = cluster.device_ids().filter(|&id| cluster.device(id).role == Role::Compute).collect();
        Self {
            model,
            nodes: selection.map_or_else(|| model.with_gpus_if_any(as_built), <[DeviceId]>::to_vec),
            grid_rule: model.scenario().fabric.kind.properties().grid_rule,
        }
    }

    /// The sides of the fabric's own grid, if it has one with a place for each node.
    fn fabric_grid(&self) -> Option<Vec<usize>> {
        if let Shape::Grid(sides) = &self.model.cluster.shape
            && sides.iter().product::<usize>() == self.nodes.len()
        {
            return Some(sides.clone());
        }
        match self.grid_rule {
            GridRule::OneCycle => Some(vec![self.nodes.len()]),
            GridRule::OpenEdges | GridRule::WrappedEdges => None,
        }
    }

    fn is_live(&self, node: DeviceId) -> bool {
        self.model.cluster.device(node).health == Health::Live
    }

    /// The nodes at these pairs of places, where both are live.
    fn live_pairs(&self, places: impl IntoIterator<Item = [usize; 2]>) -> Vec<NodePair> {
        let mut pairs = Vec::new();
        for [from, to] in places {
            let pair = NodePair { from: self.nodes[from], to: self.nodes[to] };
            if self.is_live(pair.from) && self.is_live(pair.to) {
                pairs.push(pair);
            }
        }
        pairs
    }

    fn each_sends_to(&self, destination_of: impl Fn(usize) -> usize) -> Vec<NodePair> {
        self.live_pairs((0..self.nodes.len()).map(|place| [place, destination_of(place)]))
    }

    /// By half of the nodes, unless a distance is given.
    fn shift(&self, distance: Option<u32>) -> Vec<NodePair> {
        let count = self.nodes.len();
        let distance = distance.map_or(count / 2, |distance| distance as usize);
        self.each_sends_to(|place| (place + distance % count) % count)
    }

    fn tornado(&self) -> Vec<NodePair> {
        let sides = self.fabric_grid().unwrap_or(vec![self.nodes.len()]);
        let just_under_halfway = |dimension: usize| sides[dimension].div_ceil(2) - 1;
        self.each_sends_to(|place| moved(place, &sides, just_under_halfway))
    }

    fn transpose(&self) -> Vec<NodePair> {
        let count = self.nodes.len();
        let width = match self.fabric_grid().as_deref() {
            Some(&[width, _height]) => width,
            _ => near_cube(count, MATRIX_DIMENSIONS)[0],
        };
        self.each_sends_to(|place| {
            let column = place % width;
            let row = place / width;
            column * (count / width) + row
        })
    }

    /// How many bits number the places. It refuses a count that leaves some numbers without a node.
    fn address_bits(&self, pattern: Pattern) -> Result<u32> {
        let count = self.nodes.len().max(1);
        if count.is_power_of_two() {
            return Ok(count.ilog2());
        }
        let more = count.next_power_of_two();
        let message = format!(
            "`{pattern}` needs a number of nodes that is a power of two, such as {} or {}, \
            and this cluster was built with {}",
            grouped(more / 2),
            grouped(more),
            grouped(count)
        );
        Err(Error::new(message).under(&["traffic", "pattern"]))
    }

    fn bit_reversal(&self) -> Result<Vec<NodePair>> {
        let bits = self.address_bits(Pattern::BitReversal)?;
        Ok(self.each_sends_to(|place| {
            let mut reversed = 0;
            for bit in 0..bits {
                reversed = 2 * reversed + (place >> bit) % 2;
            }
            reversed
        }))
    }

    /// Among a power of two of places, counting from the far end flips every bit. It serves for any other count too.
    fn bit_complement(&self) -> Vec<NodePair> {
        self.each_sends_to(|place| self.nodes.len() - 1 - place)
    }

    /// Doubling moves every bit one to the left, and the one that falls out comes in on the right.
    fn perfect_shuffle(&self) -> Result<Vec<NodePair>> {
        let count = 1 << self.address_bits(Pattern::Shuffle)?;
        Ok(self.each_sends_to(|place| 2 * place % count + 2 * place / count))
    }

    fn halo_exchange(&self) -> Vec<NodePair> {
        let sides = self.fabric_grid().unwrap_or_else(|| near_cube(self.nodes.len(), HALO_DIMENSIONS));
        self.live_pairs(halo(&sides, self.grid_rule))
    }

    /// Every live node sends to the target.
    fn incast(&self, target: Option<DeviceId>) -> Vec<NodePair> {
        let Some(to) = target else { return Vec::new() };
        let senders = self.nodes.iter().filter(|&&node| self.is_live(node));
        senders.map(|&from| NodePair { from, to }).collect()
    }
}
