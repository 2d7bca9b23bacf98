//! The live network seen as a mesh or torus, where paths and loads follow from coordinates and need no search.
//!
//! The generator only suggests the sides. Every trunk is held against them, so a network that an edit has given a
//! shortcut is no grid, and the devices at a cut, slowed or doubled cable are known to be damaged.

use super::{Network, Trunk, TrunkId};
use crate::cluster::{Cluster, Shape};
use sim_base::ids::DeviceId;
use sim_base::terms::cluster::Role;

/// One dimension. The first runs fastest in the devices' numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Axis {
    /// The devices in a row along it.
    pub side: usize,
    /// How far apart the numbers of two neighbours in such a row are.
    pub stride: usize,
    /// Its rows are rings. A ring of two has one cable, and counts as a line.
    pub wraps: bool,
}

/// The way that a trunk leads along its axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

impl Axis {
    pub fn coordinate(self, device: DeviceId) -> usize {
        device.index() / self.stride % self.side
    }

    /// The devices that follow one in its row, round and round.
    pub fn walk(self, device: DeviceId, direction: Direction) -> impl Iterator<Item = DeviceId> {
        let mut coordinate = self.coordinate(device);
        let row_start = device.index() - coordinate * self.stride;
        std::iter::repeat_with(move || {
            coordinate = match direction {
                Direction::Forward if coordinate + 1 == self.side => 0,
                Direction::Forward => coordinate + 1,
                Direction::Backward if coordinate == 0 => self.side - 1,
                Direction::Backward => coordinate - 1,
            };
            DeviceId::new(row_start + coordinate * self.stride)
        })
    }

    /// In a symmetric grid.
    pub fn trunks_per_device(self) -> f64 {
        if self.wraps { 2.0 } else { 1.0 }
    }

    /// Whether a step leads round from one end of the row to the other.
    fn leaves_row(self, device: DeviceId, direction: Direction) -> bool {
        match direction {
            Direction::Forward => self.coordinate(device) + 1 == self.side,
            Direction::Backward => self.coordinate(device) == 0,
        }
    }

    /// None if the devices would be no neighbours even in a ring.
    fn direction(self, from: DeviceId, to: DeviceId) -> Option<Direction> {
        let leads_there = |&direction: &Direction| self.walk(from, direction).next() == Some(to);
        let direction = [Direction::Forward, Direction::Backward].into_iter().find(leads_there)?;
        // In a row of two both ways lead there, and the one that stays within the row counts.
        Some(if self.side == 2 && from > to { Direction::Backward } else { direction })
    }

    /// Those that the device has along this axis when nothing is cut.
    fn neighbour_count(self, device: DeviceId) -> usize {
        let is_open = |direction| self.wraps || !self.leaves_row(device, direction);
        usize::from(is_open(Direction::Forward)) + usize::from(is_open(Direction::Backward))
    }
}

/// Its devices are the first of the network, and no other has a trunk.
#[derive(Debug, Clone)]
pub struct Grid {
    /// By dimension.
    pub(crate) axes: Vec<Axis>,
    /// By device: it lacks a trunk, or has one that is not a single cable at the usual rate.
    is_damaged: Vec<bool>,
    has_damage: bool,
    /// By device, dimension and direction. It holds only for trunks that are there.
    trunks: Vec<TrunkId>,
}

impl Grid {
    /// None unless every trunk joins two neighbours along the axis that its cables name.
    pub(super) fn of(cluster: &Cluster, network: &Network) -> Option<Self> {
        let mut axes = Vec::new();
        let mut device_count = 1;
        for side in suggested_sides(cluster) {
            axes.push(Axis { side, stride: device_count, wraps: false });
            device_count *= side;
        }
        if device_count < 2 || device_count > network.device_count() {
            return None;
        }
        let trunks = vec![TrunkId::default(); device_count * axes.len() * 2];
        let mut grid = Self { axes, is_damaged: vec![false; device_count], has_damage: false, trunks };
        for device in DeviceId::range(network.device_count()) {
            for trunk in &network.trunks[device] {
                grid.add_trunk(network, device, trunk)?;
            }
        }
        grid.find_damage(network);
        Some(grid)
    }

    fn add_trunk(&mut self, network: &Network, device: DeviceId, trunk: &Trunk) -> Option<()> {
        if !self.holds(device) {
            return None;
        }
        let dimension = usize::from(network.dimension(trunk.id));
        let axis = self.axes.get_mut(dimension)?;
        let direction = axis.direction(device, trunk.to)?;
        axis.wraps |= axis.leaves_row(device, direction);
        let place = device.index() * self.ports() + Self::port(dimension, direction);
        self.trunks[place] = trunk.id;
        Some(())
    }

    fn find_damage(&mut self, network: &Network) {
        let usual_rate = network.built_rates[0].widest;
        let is_usual = |trunk: &Trunk| trunk.capacity == usual_rate && network.links(trunk.id).len() == 1;
        for device in DeviceId::range(self.device_count()) {
            let neighbours: usize = self.axes.iter().map(|axis| axis.neighbour_count(device)).sum();
            let trunks = &network.trunks[device];
            self.is_damaged[device] = trunks.len() != neighbours || !trunks.iter().all(is_usual);
        }
        self.has_damage = self.is_damaged.contains(&true);
    }

    pub fn device_count(&self) -> usize {
        self.is_damaged.len()
    }

    pub(crate) fn holds(&self, device: DeviceId) -> bool {
        device.index() < self.device_count()
    }

    pub(crate) fn has_damage(&self) -> bool {
        self.has_damage
    }

    pub(crate) fn is_damaged(&self, device: DeviceId) -> bool {
        self.is_damaged[device]
    }

    /// Whether it is a sound torus, ring or hypercube, which looks the same from every device and in every mirror.
    pub fn is_symmetric(&self) -> bool {
        !self.has_damage && self.axes.iter().all(|axis| axis.wraps || axis.side <= 2)
    }

    /// The hops between two devices of a grid that has no damage.
    pub(crate) fn distance(&self, from: DeviceId, to: DeviceId) -> usize {
        let mut hops = 0;
        for axis in &self.axes {
            let apart = axis.coordinate(from).abs_diff(axis.coordinate(to));
            hops += if axis.wraps { apart.min(axis.side - apart) } else { apart };
        }
        hops
    }

    fn ports(&self) -> usize {
        2 * self.axes.len()
    }

    /// The place of a trunk among those of its device.
    pub(crate) fn port(dimension: usize, direction: Direction) -> usize {
        2 * dimension + direction as usize
    }

    /// Those of a device that is not damaged, by `port`.
    #[inline]
    pub(crate) fn trunks_of(&self, device: DeviceId) -> &[TrunkId] {
        &self.trunks[device.index() * self.ports()..][..self.ports()]
    }

    /// What a trunk along `dimension` of a symmetric grid carries if each device sends 1 to each other.
    ///
    /// All shortest paths of a pair take equally many hops along each axis. A rule that treats all devices and both
    /// directions alike shares those hops evenly among the axis's trunks.
    pub(crate) fn all_to_all_load(&self, dimension: u8) -> f64 {
        let axis = self.axes[usize::from(dimension)];
        let rows = (self.device_count() / axis.side) as f64;
        let hops_to_all_of_a_row = (axis.side / 2) as f64 * axis.side.div_ceil(2) as f64;
        rows * hops_to_all_of_a_row / axis.trunks_per_device()
    }
}

/// A ring is drawn as a circle, and so has no sides of its own. Any other cluster of routers is tried as one.
fn suggested_sides(cluster: &Cluster) -> Vec<usize> {
    if let Shape::Grid(sides) = &cluster.shape {
        return sides.clone();
    }
    let is_own_router = |&id: &DeviceId| cluster.device(id).forwards && cluster.device(id).role != Role::Switch;
    vec![cluster.device_ids().take_while(is_own_router).count()]
}
