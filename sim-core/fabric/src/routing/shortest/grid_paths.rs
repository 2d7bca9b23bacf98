//! The shortest paths between two devices of a grid, from their coordinates.
//!
//! They fill the box that has the two devices at opposite corners. Where both ways round a ring are equally long,
//! there is a box for each way. Damage outside the boxes changes nothing, and with damage inside they are not used.

use super::NextHops;
use crate::network::{Axis, Direction, Grid, TrunkId};
use sim_base::ids::DeviceId;

/// A set of a box's legs, with a bit for each. A grid within the limit of nodes has at most 18 axes with hops.
type LegSet = u32;

/// The part of the way that runs along one axis.
#[derive(Clone, Copy)]
struct Leg {
    dimension: usize,
    axis: Axis,
    direction: Direction,
    hops: usize,
    /// The other way round is as short.
    is_tied: bool,
}

/// A device of a box.
#[derive(Clone, Copy)]
pub struct Cell {
    pub device: DeviceId,
    pub hops_left: u32,
    /// The legs that have hops left.
    unfinished: LegSet,
    /// Those of them that may still go either way round.
    undecided: LegSet,
}

/// Where a hop along one leg leads.
struct Exit {
    port: usize,
    /// How far on among the cells of the box.
    stride: usize,
}

/// The paths last traced. It keeps its lists from one pair to the next.
#[derive(Default)]
pub struct GridPaths {
    legs: Vec<Leg>,
    /// Box after box. In each the first leg runs fastest, so that a cell comes after all that send to it.
    cells: Vec<Cell>,
    /// By cell of one box: the traffic that passes it.
    inflow: Vec<f64>,
    exits: Vec<Exit>,
}

impl GridPaths {
    /// False if damage may have changed the paths.
    pub fn trace(&mut self, grid: &Grid, from: DeviceId, to: DeviceId, next_hops: NextHops) -> bool {
        if !grid.holds(from) || !grid.holds(to) {
            return false;
        }
        self.find_legs(grid, from, to);
        self.cells.clear();
        match next_hops {
            NextHops::All => self.add_boxes(from),
            NextHops::LowestDimension => self.add_lines(from),
        }
        !grid.has_damage() || !self.cells.iter().any(|cell| grid.is_damaged(cell.device))
    }

    /// Every device on the paths. Some may come more than once.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    fn find_legs(&mut self, grid: &Grid, from: DeviceId, to: DeviceId) {
        self.legs.clear();
        for (dimension, &axis) in grid.axes.iter().enumerate() {
            let start = axis.coordinate(from);
            let end = axis.coordinate(to);
            if start == end {
                continue;
            }
            let ahead = (end + axis.side - start) % axis.side;
            let behind = axis.side - ahead;
            let goes_forward = if axis.wraps { ahead <= behind } else { start < end };
            self.legs.push(Leg {
                dimension,
                axis,
                direction: if goes_forward { Direction::Forward } else { Direction::Backward },
                hops: if goes_forward { ahead } else { behind },
                is_tied: axis.wraps && ahead == behind,
            });
        }
    }

    fn first_cell(&self, device: DeviceId) -> Cell {
        let mut cell = Cell { device, hops_left: 0, unfinished: 0, undecided: 0 };
        for (place, leg) in self.legs.iter().enumerate() {
            cell.hops_left += leg.hops as u32;
            cell.unfinished |= 1 << place;
            cell.undecided |= LegSet::from(leg.is_tied) << place;
        }
        cell
    }

    fn box_count(&self) -> usize {
        1 << self.legs.iter().filter(|leg| leg.is_tied).count()
    }

    /// Turns the tied legs to the directions of the next box, as a binary counter counts. After the last comes the first.
    fn turn_to_next_box(&mut self) {
        for leg in self.legs.iter_mut().filter(|leg| leg.is_tied) {
            if leg.direction == Direction::Forward {
                leg.direction = Direction::Backward;
                return;
            }
            leg.direction = Direction::Forward;
        }
    }

    fn add_boxes(&mut self, from: DeviceId) {
        for _ in 0..self.box_count() {
            let first = self.cells.len();
            self.cells.push(self.first_cell(from));
            for place in 0..self.legs.len() {
                self.sweep(first, place);
            }
            self.turn_to_next_box();
        }
    }

    /// Repeats the cells from `first` on at each hop of a leg, which makes a row of a point and a plane of a row.
    fn sweep(&mut self, first: usize, place: usize) {
        let leg = self.legs[place];
        let face = first..self.cells.len();
        let corner = self.cells[first].device;
        for (hop, moved_corner) in (1..=leg.hops).zip(leg.axis.walk(corner, leg.direction)) {
            let finished = LegSet::from(hop == leg.hops) << place;
            let copy = self.cells.len();
            self.cells.extend_from_within(face.clone());
            for cell in &mut self.cells[copy..] {
                cell.device = DeviceId::new(cell.device.index() + moved_corner.index() - corner.index());
                cell.hops_left -= hop as u32;
                cell.unfinished &= !finished;
                cell.undecided &= !(1 << place);
            }
        }
    }

    /// One leg after another, and a tied one both ways round.
    fn add_lines(&mut self, from: DeviceId) {
        let mut corner = self.first_cell(from);
        self.cells.push(corner);
        for leg in &self.legs {
            let both_ways = [Direction::Forward, Direction::Backward];
            let directions = if leg.is_tied { &both_ways[..] } else { &[leg.direction][..] };
            let start = corner;
            for &direction in directions {
                corner = start;
                for device in leg.axis.walk(start.device, direction).take(leg.hops) {
                    corner.device = device;
                    corner.hops_left -= 1;
                    self.cells.push(corner);
                }
            }
        }
    }

    /// Sends `weight` over paths that were traced with all next hops, and tells `load` what each trunk carries.
    /// The trunks are alike, so each device divides its traffic evenly. The boxes are mirror images, and take equal parts.
    pub fn spread(&mut self, grid: &Grid, weight: f64, mut load: impl FnMut(TrunkId, f64)) {
        let box_count = self.box_count();
        let volume = self.cells.len() / box_count;
        for index in 0..box_count {
            self.find_exits();
            self.inflow.clear();
            self.inflow.resize(volume, 0.0);
            self.inflow[0] = weight / box_count as f64;
            for (place, cell) in self.cells[index * volume..][..volume - 1].iter().enumerate() {
                // An undecided leg is two ways on, both of which this box stands for.
                let ways = cell.unfinished.count_ones() + cell.undecided.count_ones();
                let per_way = self.inflow[place] / f64::from(ways);
                let trunks = grid.trunks_of(cell.device);
                let mut legs_left = cell.unfinished;
                while legs_left != 0 {
                    let leg = legs_left.trailing_zeros();
                    legs_left &= legs_left - 1;
                    let sent = if cell.undecided & (1 << leg) == 0 { per_way } else { 2.0 * per_way };
                    let exit = &self.exits[leg as usize];
                    self.inflow[place + exit.stride] += sent;
                    load(trunks[exit.port], sent);
                }
            }
            self.turn_to_next_box();
        }
    }

    fn find_exits(&mut self) {
        self.exits.clear();
        let mut stride = 1;
        for leg in &self.legs {
            self.exits.push(Exit { port: Grid::port(leg.dimension, leg.direction), stride });
            stride *= leg.hops + 1;
        }
    }
}
