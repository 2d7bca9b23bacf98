//! What a cluster draws and costs, summed from its parts at assumed prices.
//!
//! Purchases are written off evenly. Left out: staff, financing, software, and the disks of storage nodes.

mod bill;
mod media;
mod prices;
mod sketch;

pub use bill::{Bill, Item, Line};
pub use media::LinkMedium;
pub use prices::{Prices, check, date_of_prices};
pub use sketch::TreeSketch;

use crate::model::Model;
use sim_base::hostlist;
use sim_base::ids::DeviceId;
use sim_base::terms::cluster::Role;
use sim_base::units::{Bandwidth, Dollars, FlopRate, Watts};

/// What an idle node draws, as a share of its maximum. Assumed.
pub const IDLE_POWER: f64 = 0.25;
/// A year of 365.25 days.
const HOURS_PER_YEAR: f64 = 8766.0;
const WATTS_PER_KILOWATT: f64 = 1e3;
/// A building outlasts this many generations of hardware.
const GENERATIONS_PER_FACILITY: f64 = 3.0;

/// What is rented by the hour: GPUs, or compute nodes in a cluster that has none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BillingUnit {
    Gpu,
    Node,
}

/// The total cost of ownership of a cluster, and what is had for it.
#[derive(Debug, Clone)]
pub struct Ownership {
    pub bill: Bill,
    /// Those of the first node that takes work.
    pub prices: Prices,
    /// Those under `workload.rented`, which are no part of any figure here.
    pub rented_nodes: usize,
    pub unit: BillingUnit,
    pub unit_count: usize,
    /// What it would cost to rent all of them.
    pub rent_per_hour: Dollars,
    /// These two are summed over all GPUs' data sheets.
    pub peak: FlopRate,
    pub memory_bandwidth: Bandwidth,
}

#[derive(Debug, Clone, Copy)]
pub struct YearlyCost {
    pub hardware: Dollars,
    pub building: Dollars,
    /// That of the equipment alone.
    pub electricity: Dollars,
    pub cooling: Dollars,
    pub upkeep: Dollars,
}

impl YearlyCost {
    pub fn total(&self) -> Dollars {
        self.hardware + self.building + self.electricity + self.cooling + self.upkeep
    }
}

impl Ownership {
    pub fn of(model: &Model) -> Self {
        let cluster = &model.cluster;
        let rented = rented_nodes(model);
        let mut is_rented = vec![false; cluster.device_count()];
        for &node in &rented {
            is_rented[node] = true;
        }
        // Failed nodes were paid for too.
        let workers = model.with_gpus_if_any(cluster.devices(Role::Compute).filter(|&node| !is_rented[node]).collect());
        let prices = Prices::of_first(model, &workers);
        let has_gpus = workers.iter().any(|&node| cluster.gpus(node) > 0);
        let mut ownership = Self {
            bill: Bill::new(model, &prices, &is_rented),
            prices,
            rented_nodes: is_rented.iter().filter(|&&is_rented| is_rented).count(),
            unit: if has_gpus { BillingUnit::Gpu } else { BillingUnit::Node },
            unit_count: 0,
            rent_per_hour: Dollars::ZERO,
            peak: FlopRate::ZERO,
            memory_bandwidth: Bandwidth::ZERO,
        };
        for node in workers {
            let units = cluster.gpus(node).max(1);
            ownership.unit_count += units;
            ownership.rent_per_hour += units as f64 * Prices::of_node(model, node).rent_per_gpu_hour;
            if let Some(gpus) = &cluster.node_type(node).gpus {
                let gpu = gpus.entry();
                ownership.peak += FlopRate::from_tflops(units as f64 * gpu.tflops);
                ownership.memory_bandwidth += units as f64 * gpu.memory_rate;
            }
        }
        ownership
    }

    /// At full load, with cooling.
    pub fn site_power(&self) -> Watts {
        self.prices.pue * self.bill.power()
    }

    pub fn site_power_per_unit(&self) -> Watts {
        self.site_power() / self.units()
    }

    pub fn rent_per_unit_hour(&self) -> Dollars {
        self.rent_per_hour / self.units()
    }

    /// At the scenario's utilisation.
    pub fn yearly(&self) -> YearlyCost {
        self.yearly_at(self.prices.utilisation)
    }

    pub fn yearly_at(&self, utilisation: f64) -> YearlyCost {
        let prices = &self.prices;
        let saved_by_idling = self.bill.node_power() * (1.0 - IDLE_POWER) * (1.0 - utilisation);
        let mean_power = self.site_power() / prices.pue - saved_by_idling;
        let kilowatt_hours = mean_power.0 / WATTS_PER_KILOWATT * HOURS_PER_YEAR;
        let electricity = kilowatt_hours * prices.per_kwh;
        let facility = prices.facility_per_watt * self.site_power().0;
        YearlyCost {
            hardware: self.bill.price() / prices.years,
            building: facility / (GENERATIONS_PER_FACILITY * prices.years),
            electricity,
            cooling: electricity * (prices.pue - 1.0),
            upkeep: prices.upkeep_share * self.bill.price(),
        }
    }

    /// The cost of an hour in which one unit does useful work.
    pub fn cost_per_useful_hour(&self) -> Dollars {
        let useful_hours = self.units() * HOURS_PER_YEAR * self.prices.utilisation;
        self.yearly().total() / useful_hours
    }

    /// The utilisation above which owning is cheaper than renting only what is used. None if it never is.
    pub fn break_even_utilisation(&self) -> Option<f64> {
        let fixed_cost = self.yearly_at(0.0).total();
        let cost_of_full_use = self.yearly_at(1.0).total() - fixed_cost;
        let rent_of_full_use = self.rent_per_hour * HOURS_PER_YEAR;
        let utilisation = fixed_cost / (rent_of_full_use - cost_of_full_use);
        if (0.0..=1.0).contains(&utilisation) { Some(utilisation) } else { None }
    }

    /// The count to divide by, which an empty cluster must not make zero.
    fn units(&self) -> f64 {
        self.unit_count.max(1) as f64
    }
}

/// The nodes that `workload.rented` names. The scheduler tells of a list or a count that it cannot use.
fn rented_nodes(model: &Model) -> Vec<DeviceId> {
    let rented = &model.scenario().workload.rented;
    if let Some(count) = rented.count {
        let mut workers = model.workers();
        let bought = workers.len().checked_sub(count as usize).unwrap_or(workers.len());
        return workers.split_off(bought);
    }
    let names = hostlist::expand(rented.nodes.as_deref().unwrap_or("")).unwrap_or_default();
    let mut nodes: Vec<DeviceId> = names.iter().filter_map(|name| model.cluster.find(name).ok()).collect();
    nodes.retain(|&node| model.cluster.device(node).role == Role::Compute);
    nodes
}
