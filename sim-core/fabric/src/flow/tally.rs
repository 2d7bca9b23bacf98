//! Adds up weights, link by link or trunk by trunk.

use super::Demand;
use sim_base::ids::LinkId;
use std::ops::IndexMut;

/// A sum for each id. Reading and clearing them costs only as much as the ids that were used.
#[derive(Debug)]
pub struct SparseSums<Id> {
    sums: Vec<f64>,
    /// In the order that they were first met.
    used: Vec<Id>,
}

impl<Id: Copy> SparseSums<Id>
where
    Vec<f64>: IndexMut<Id, Output = f64>,
{
    /// For the first `id_count` ids.
    pub fn new(id_count: usize) -> Self {
        Self { sums: vec![0.0; id_count], used: Vec::new() }
    }

    pub fn add(&mut self, id: Id, weight: f64) {
        let sum = &mut self.sums[id];
        if *sum == 0.0 && weight > 0.0 {
            self.used.push(id);
        }
        *sum += weight;
    }

    pub fn sum(&self, id: Id) -> f64 {
        self.sums[id]
    }

    /// The sums so far, ids in the order that they were first met. All start afresh.
    pub(crate) fn take_sums(&mut self) -> Vec<(Id, f64)> {
        self.used.drain(..).map(|id| (id, std::mem::take(&mut self.sums[id]))).collect()
    }
}

/// Adds up weights link by link, to make a demand.
pub type Tally = SparseSums<LinkId>;

impl Tally {
    pub fn add_demand(&mut self, demand: &Demand, rate: f64) {
        for &(link, weight) in &demand.weights {
            self.add(link, weight * rate);
        }
    }

    /// The sums so far, links in the order that they were first met. The tally starts afresh.
    pub fn take(&mut self) -> Demand {
        Demand { weights: self.take_sums(), limit: None }
    }
}
