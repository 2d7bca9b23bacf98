//! Many short lists in one allocation, as in the compressed sparse row format.

use sim_base::ids::DeviceId;
use std::ops::{Index, Range};

/// Lists stored end to end.
#[derive(Debug, Clone)]
pub struct Lists<T> {
    /// Where each list starts among the items, and at last where they all end.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    /// It has no lists yet, and room for as much as `other` holds.
    pub(super) fn as_large_as(other: &Self) -> Self {
        let mut starts = Vec::with_capacity(other.starts.len());
        starts.push(0);
        Self { starts, items: Vec::with_capacity(other.items.len()) }
    }

    /// Pushes some of the lists of `other`.
    pub(super) fn copy_from(&mut self, other: &Self, lists: Range<usize>)
    where
        T: Copy,
    {
        let old_start = other.starts[lists.start];
        let new_start = self.items.len() as u32;
        self.items.extend_from_slice(&other.items[old_start as usize..other.starts[lists.end] as usize]);
        self.starts.extend(other.starts[lists.start + 1..=lists.end].iter().map(|end| end - old_start + new_start));
    }

    /// The number of lists.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of items in all the lists.
    pub fn total(&self) -> usize {
        self.items.len()
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, list: usize) -> &[T] {
        let start = self.starts[list] as usize;
        let end = self.starts[list + 1] as usize;
        &self.items[start..end]
    }
}

impl<T> Index<DeviceId> for Lists<T> {
    type Output = [T];

    fn index(&self, device: DeviceId) -> &[T] {
        &self[device.index()]
    }
}
