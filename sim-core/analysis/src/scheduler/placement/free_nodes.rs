//! The nodes of a zone that a job could take now, group by group.

use crate::scheduler::levels::{Group, Levels};
use sim_base::ids::DeviceId;
use sim_scenario::schema::workload::Level;
use std::borrow::Cow;
use std::cmp::Reverse;

pub struct FreeNodes<'a> {
    pub levels: &'a Levels,
    /// By device.
    is_free: Cow<'a, [bool]>,
    /// By the number of a group.
    free_counts: Cow<'a, [usize]>,
}

#[derive(Clone, Copy)]
pub struct CountedGroup<'a> {
    pub group: &'a Group,
    pub free_count: usize,
}

impl<'a> FreeNodes<'a> {
    pub fn new(levels: &'a Levels, is_free: Vec<bool>) -> Self {
        Self { levels, free_counts: levels.count_marked(&is_free).into(), is_free: is_free.into() }
    }

    /// For a caller that keeps the counts up to date itself.
    pub fn counted(levels: &'a Levels, is_free: &'a [bool], free_counts: &'a [usize]) -> Self {
        Self { levels, is_free: is_free.into(), free_counts: free_counts.into() }
    }

    pub fn contains(&self, node: DeviceId) -> bool {
        self.is_free[node.index()]
    }

    /// In order of number.
    pub fn iter(&self) -> impl Iterator<Item = DeviceId> {
        self.among(self.levels.nodes())
    }

    pub fn among(&self, nodes: &[DeviceId]) -> impl Iterator<Item = DeviceId> {
        nodes.iter().copied().filter(|&node| self.contains(node))
    }

    pub fn count(&self) -> usize {
        self.count_of(&self.levels.at_depth(0)[0])
    }

    pub fn count_of(&self, group: &Group) -> usize {
        self.free_counts[group.number]
    }

    pub fn count_in(&self, groups: &'a [Group]) -> Vec<CountedGroup<'a>> {
        groups.iter().map(|group| CountedGroup { group, free_count: self.count_of(group) }).collect()
    }

    pub fn leaves(&self) -> Vec<CountedGroup<'a>> {
        self.count_in(self.levels.at(Level::Leaf))
    }

    /// The free nodes of as few groups as the job needs on an idle cluster. None if those cannot hold it now.
    pub fn in_fewest_groups(&self, level: Level, node_count: usize) -> Option<Self> {
        let needed_groups = fewest_groups(self.levels.at(level), node_count);
        let mut groups = self.count_in(self.levels.at(level));
        if needed_groups == 1 {
            // The tightest group that holds the job comes first.
            groups.sort_by_key(|counted| (counted.free_count < node_count, counted.free_count));
        } else {
            groups.sort_by_key(|counted| Reverse(counted.free_count));
        }
        let mut is_free = self.is_free.to_vec();
        for left_out in groups.iter().skip(needed_groups) {
            for &node in &left_out.group.nodes {
                is_free[node] = false;
            }
        }
        let confined = Self::new(self.levels, is_free);
        (confined.count() >= node_count).then_some(confined)
    }
}

fn fewest_groups(groups: &[Group], node_count: usize) -> usize {
    let mut sizes: Vec<usize> = groups.iter().map(|group| group.nodes.len()).collect();
    sizes.sort_by_key(|&size| Reverse(size));
    let mut needed_groups = 1;
    let mut held_nodes = 0;
    for size in sizes {
        held_nodes += size;
        if held_nodes >= node_count {
            break;
        }
        needed_groups += 1;
    }
    needed_groups
}
