//! Places one row of a tree: the nodes, unit by unit, or a tier of switches, block by block.

use super::tree::{Pod, Tree, Unit};
use crate::layout::arrangement::{
    Arrangement, LARGE_SWITCH_HEIGHT, LARGE_SWITCH_WIDTH, SMALL_SWITCH_HEIGHT, node_rect,
};
use crate::layout::enclosing::runs_of_one_domain;
use sim_base::ids::DeviceId;
use sim_base::sort;
use sim_fabric::cluster::Cluster;
use sim_view::geometry::{Rect, offset_in_row, point};
use sim_view::picture::{NODE_SIZE, PITCH};

/// A small tree is stretched to this width, so that its switches have room for their names.
const MIN_WIDTH: f32 = 640.0;
/// Stretching moves the nodes of a unit at most this many pitches apart.
const MAX_NODE_STRETCH: f32 = 1.5;

// The nodes fold into as few rows as keep them within a budget of columns.
/// The budget is this many times the side of a square of all nodes, which makes a strip about 30 to 1.
const COLUMNS_PER_SQUARE_SIDE: f32 = 5.4;
const MIN_COLUMN_BUDGET: f32 = 40.0;
/// Allows for rounding in a sum of many fractions.
const COLUMN_BUDGET_SLACK: f32 = 0.5;
/// Between units, in columns.
const UNIT_GAP: f32 = 0.6;
/// Between the NVLink domains of a unit, in columns.
const DOMAIN_GAP: f32 = 0.4;

/// The share of its room that a block of switches fills, among others and alone.
const BLOCK_FILL: f32 = 0.86;
const LONE_BLOCK_FILL: f32 = 0.94;
/// Blocks are ordered by their position in this many steps per block. That is coarse, so that blocks which all
/// span the fabric keep the order of their names.
const ORDER_STEPS_PER_BLOCK: f32 = 0.6;

const SWITCH_GAP: f32 = 8.0;
const SWITCH_ROW_PITCH: f32 = SMALL_SWITCH_HEIGHT + SWITCH_GAP;
/// Keeps rounding from taking a column away from a slot that is a whole number of pitches wide.
const COLUMN_TOLERANCE: f32 = 0.01;

/// The room that one block of switches has in its row.
pub struct Slot {
    pub switches: Vec<DeviceId>,
    middle: f32,
    width: f32,
}

/// The row of nodes, which starts at the origin.
pub struct NodeRow {
    pub width: f32,
    pub depth: f32,
    /// Above each unit, the room for its leaves.
    pub leaf_slots: Vec<Slot>,
}

/// The way that a network grows from the nodes.
#[derive(Clone, Copy)]
pub enum Growth {
    Up,
    Down,
}

impl Growth {
    /// The y that lies so far beyond `y`.
    pub fn beyond(self, y: f32, distance: f32) -> f32 {
        match self {
            Self::Up => y - distance,
            Self::Down => y + distance,
        }
    }
}

/// A unit's nodes by NVLink domain. Each domain has columns of its own, so that a box can go round it.
struct SplitUnit<'a> {
    unit: &'a Unit,
    domains: Vec<&'a [DeviceId]>,
}

pub fn place_nodes(arrangement: &mut Arrangement, cluster: &Cluster, units: &[Unit]) -> NodeRow {
    let units: Vec<SplitUnit> =
        units.iter().map(|unit| SplitUnit { unit, domains: runs_of_one_domain(cluster, &unit.nodes) }).collect();
    let rows = node_rows(&units);
    let natural_width = total_columns(&units, rows) * PITCH;
    let width = natural_width.max(MIN_WIDTH);
    let stretch = width / natural_width.max(1.0);
    let node_pitch = PITCH * stretch.min(MAX_NODE_STRETCH);

    let mut row = NodeRow { width, depth: 0.0, leaf_slots: Vec::new() };
    let mut left = 0.0;
    for split in &units {
        let room = (unit_columns(split, rows) + UNIT_GAP) * PITCH * stretch;
        let middle = left + room / 2.0;
        // Under more leaves than it has nodes, a unit's nodes spread out.
        let node_rows = if split.domains.len() == 1 {
            split.unit.nodes.len().div_ceil(unit_columns(split, rows) as usize)
        } else {
            rows
        };
        let mut domain_left = middle - node_columns(split, node_rows) * node_pitch / 2.0;
        for domain in &split.domains {
            let columns = domain.len().div_ceil(node_rows);
            for (index, &id) in domain.iter().enumerate() {
                let x = domain_left + ((index % columns) as f32 + 0.5) * node_pitch;
                let y = ((index / columns) as f32 + 0.5) * PITCH;
                arrangement.rects[id] = node_rect(point(x, y));
                arrangement.join_block(id, split.unit.nodes[0]);
            }
            row.depth = row.depth.max(domain.len().div_ceil(columns) as f32 * PITCH);
            domain_left += (columns as f32 + DOMAIN_GAP) * node_pitch;
        }
        row.leaf_slots.push(Slot { switches: split.unit.leaves.clone(), middle, width: room - UNIT_GAP * PITCH });
        left += room;
    }
    row
}

/// The fewest rows of nodes that keep within the budget of columns.
fn node_rows(units: &[SplitUnit]) -> usize {
    let node_count: usize = units.iter().map(|split| split.unit.nodes.len()).sum();
    let strip_columns = (node_count as f32).sqrt() * COLUMNS_PER_SQUARE_SIDE;
    let fewest_columns = total_columns(units, usize::MAX);
    let budget = strip_columns.max(MIN_COLUMN_BUDGET).max(fewest_columns);
    (1..=node_count).find(|&rows| total_columns(units, rows) <= budget + COLUMN_BUDGET_SLACK).unwrap_or(1)
}

fn total_columns(units: &[SplitUnit], rows: usize) -> f32 {
    units.iter().map(|unit| unit_columns(unit, rows) + UNIT_GAP).sum()
}

fn unit_columns(split: &SplitUnit, rows: usize) -> f32 {
    let leaf_columns = split.unit.leaves.len().div_ceil(rows).max(1);
    node_columns(split, rows).max(leaf_columns as f32)
}

fn node_columns(split: &SplitUnit, rows: usize) -> f32 {
    let columns: usize = split.domains.iter().map(|domain| domain.len().div_ceil(rows)).sum();
    columns as f32 + DOMAIN_GAP * split.domains.len().saturating_sub(1) as f32
}

/// Each pod's spines stand over its own units, however few those are.
pub fn spread_over_pods(node_row: &NodeRow, pods: &[Pod]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for pod in pods {
        let first = &node_row.leaf_slots[pod.units.start];
        let last = &node_row.leaf_slots[pod.units.end - 1];
        let left = first.middle - (first.width + UNIT_GAP * PITCH) / 2.0;
        let right = last.middle + (last.width + UNIT_GAP * PITCH) / 2.0;
        slots.extend(spread_evenly(pod.spine_blocks.clone(), left, right - left, BLOCK_FILL));
    }
    slots
}

/// The blocks of a tier from left to right, each switch with an even share of the width.
pub fn spread_blocks(arrangement: &Arrangement, tree: &Tree, tier: usize, width: f32) -> Vec<Slot> {
    let mut blocks = tree.blocks(tier);
    let blocks_per_length = blocks.len() as f32 / width;
    let place_of = |block: &[DeviceId]| {
        let off_centre = mean_x_below(arrangement, tree, block) - width / 2.0;
        (off_centre * blocks_per_length * ORDER_STEPS_PER_BLOCK).round() as i64
    };
    sort::by_key(&mut blocks, |block| (place_of(block), block[0]));
    let fill = if blocks.len() > 1 { BLOCK_FILL } else { LONE_BLOCK_FILL };
    spread_evenly(blocks, 0.0, width, fill)
}

fn spread_evenly(blocks: Vec<Vec<DeviceId>>, left: f32, width: f32, fill: f32) -> Vec<Slot> {
    let switch_count: usize = blocks.iter().map(Vec::len).sum();
    let room_per_switch = width / switch_count.max(1) as f32;
    let mut slots = Vec::new();
    let mut right = left;
    for switches in blocks {
        let room = room_per_switch * switches.len() as f32;
        right += room;
        slots.push(Slot { switches, middle: right - room / 2.0, width: room * fill });
    }
    slots
}

/// The middle of what a block of switches serves.
fn mean_x_below(arrangement: &Arrangement, tree: &Tree, block: &[DeviceId]) -> f32 {
    let mut sum = 0.0;
    let mut count: usize = 0;
    for &switch in block {
        for lower in tree.below(switch) {
            sum += arrangement.rects[lower].centre().x;
            count += 1;
        }
    }
    sum / count.max(1) as f32
}

/// Lays a tier of switches against the height `edge`, and returns its depth. A crowded slot folds into several rows.
pub fn place_switches(arrangement: &mut Arrangement, slots: &[Slot], edge: f32, growth: Growth) -> f32 {
    let slots: Vec<&Slot> = slots.iter().filter(|slot| !slot.switches.is_empty()).collect();
    // All switches of a tier have the size that suits the tightest slot.
    let mut tightest_pitch = f32::MAX;
    for slot in &slots {
        tightest_pitch = tightest_pitch.min(slot.width / slot.switches.len() as f32);
    }
    let switch_width = (tightest_pitch - SWITCH_GAP).clamp(NODE_SIZE, LARGE_SWITCH_WIDTH);
    let switch_height = if switch_width > PITCH { LARGE_SWITCH_HEIGHT } else { SMALL_SWITCH_HEIGHT };

    let mut depth: f32 = 0.0;
    for slot in slots {
        let max_columns = ((slot.width / PITCH + COLUMN_TOLERANCE) as usize).max(1);
        let rows = slot.switches.len().div_ceil(max_columns);
        let columns = slot.switches.len().div_ceil(rows);
        let pitch = if rows == 1 { slot.width / columns as f32 } else { PITCH };
        for (index, &id) in slot.switches.iter().enumerate() {
            let x = slot.middle + offset_in_row(index % columns, columns) * pitch;
            let y = growth.beyond(edge, ((index / columns) as f32 + 0.5) * SWITCH_ROW_PITCH);
            arrangement.rects[id] = Rect::centred(point(x, y), switch_width, switch_height);
            arrangement.join_block(id, slot.switches[0]);
        }
        depth = depth.max(rows as f32 * SWITCH_ROW_PITCH);
    }
    depth
}
