//! The rule that Slurm documents for trees: the lowest switch that can hold the job, and best fit below it.

use super::free_nodes::CountedGroup;
use super::{FreeNodes, NodeSharing, Strategy};
use crate::scheduler::levels::Group;
use sim_base::ids::DeviceId;
use std::cmp::Reverse;

pub const STRATEGY: Strategy = Strategy {
    needs_grid: false,
    waits_for_blocks: false,
    node_sharing: NodeSharing::Fullest,
    choose: |search| Some(nodes(&search.free, search.node_count)),
};

pub fn nodes(free: &FreeNodes, node_count: usize) -> Vec<DeviceId> {
    let whole_zone = Holder { depth: 0, group: &free.levels.at_depth(0)[0] };
    let Holder { depth, group } = lowest_holder(free, whole_zone, node_count);
    best_fit(free, depth, group, node_count)
}

/// A group that has enough free nodes.
#[derive(Clone, Copy)]
struct Holder<'a> {
    depth: usize,
    group: &'a Group,
}

/// The lowest group within `outer` that has enough free nodes. Of several it is the tightest, and then the first.
fn lowest_holder<'a>(free: &FreeNodes<'a>, outer: Holder<'a>, node_count: usize) -> Holder<'a> {
    let mut best = outer;
    let depth = outer.depth + 1;
    if depth == free.levels.count() {
        return best;
    }
    let merit = |holder: Holder| (holder.depth, Reverse(free.count_of(holder.group)));
    let perfect = (free.levels.count() - 1, Reverse(node_count));
    for group in &free.levels.at_depth(depth)[outer.group.children.clone()] {
        if free.count_of(group) < node_count {
            continue;
        }
        let holder = lowest_holder(free, Holder { depth, group }, node_count);
        if merit(holder) > merit(best) {
            best = holder;
        }
        if merit(best) == perfect {
            break;
        }
    }
    best
}

/// The group with the fewest free nodes that still has enough.
fn tightest<'a>(groups: &[CountedGroup<'a>], node_count: usize) -> Option<&'a Group> {
    let with_room = groups.iter().filter(|counted| counted.free_count >= node_count);
    Some(with_room.min_by_key(|counted| counted.free_count)?.group)
}

/// Takes the emptiest children whole, and then the tightest one that holds the remainder.
fn best_fit(free: &FreeNodes, depth: usize, group: &Group, node_count: usize) -> Vec<DeviceId> {
    let has_subgroups = !group.children.is_empty() && group.children.len() != group.nodes.len();
    if !has_subgroups {
        return consecutive_nodes(free, group, node_count);
    }
    let mut children = free.count_in(&free.levels.at_depth(depth + 1)[group.children.clone()]);
    children.sort_by_key(|child| Reverse(child.free_count));
    let mut pieces = Vec::new();
    let mut missing = node_count;
    for (index, emptiest) in children.iter().enumerate() {
        if emptiest.free_count >= missing {
            let last = tightest(&children[index..], missing).unwrap_or(emptiest.group);
            pieces.push(best_fit(free, depth + 1, last, missing));
            break;
        }
        pieces.push(best_fit(free, depth + 1, emptiest.group, emptiest.free_count));
        missing -= emptiest.free_count;
    }
    pieces.sort();
    pieces.concat()
}

/// Neighbours in a torus or a ring are neighbours in number, so the shortest unbroken range that fits is best.
fn consecutive_nodes(free: &FreeNodes, group: &Group, node_count: usize) -> Vec<DeviceId> {
    let free_ranges = group.nodes.split(|&node| !free.contains(node));
    let long_enough = free_ranges.filter(|range| range.len() >= node_count);
    match long_enough.min_by_key(|range| range.len()) {
        Some(range) => range[..node_count].to_vec(),
        None => free.among(&group.nodes).take(node_count).collect(),
    }
}
