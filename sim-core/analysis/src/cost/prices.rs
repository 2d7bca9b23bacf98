//! The prices of `[costs]`. What a scenario leaves out comes from the GPU's catalogue entry or `data/prices.toml`.

use crate::model::Model;
use serde::Deserialize;
use sim_base::error::Result;
use sim_base::ids::DeviceId;
use sim_base::units::Dollars;
use sim_fabric::cluster::SwitchHardware;
use sim_scenario::catalog::{GpuEntry, HostClass, SwitchModel, built_in, within};
use sim_scenario::schema::Scenario;
use sim_scenario::schema::plan::{Cooling, Costs};
use std::sync::LazyLock;

/// The greatest price of a whole part, and of one unit of something.
const MAX_PART_PRICE: f64 = 1e9;
const MAX_UNIT_PRICE: f64 = 1e6;

/// `data/prices.toml`. No key may be left out, so nothing can come to cost nothing by an oversight.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Assumptions {
    dated: String,
    defaults: DefaultPrices,
    pue: Pue,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DefaultPrices {
    host: Dollars,
    small_host: Dollars,
    cpu_node_rent_per_hour: Dollars,
    nic_per_gbps: Dollars,
    switch_port_per_gbps: Dollars,
    smallest_switch: Dollars,
    facility_per_watt: Dollars,
    per_kwh: Dollars,
    upkeep_share: f64,
    years: f64,
    utilisation: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pue {
    air: f64,
    liquid: f64,
}

static ASSUMPTIONS: LazyLock<Assumptions> = LazyLock::new(|| built_in(include_str!("../../../data/prices.toml")));

/// When the assumed prices were set.
pub fn date_of_prices() -> &'static str {
    &ASSUMPTIONS.dated
}

/// `[costs]` for one kind of node, with every key settled.
#[derive(Debug, Clone, Copy)]
pub struct Prices {
    /// The share of the time that is useful work.
    pub utilisation: f64,
    pub per_kwh: Dollars,
    pub gpu: Dollars,
    /// For a node without GPUs, that of the whole node.
    pub rent_per_gpu_hour: Dollars,
    /// The hardware is written off over so many.
    pub years: f64,
    /// Power usage effectiveness: what the site draws over what its equipment does.
    pub pue: f64,
    /// A node without its GPUs and NICs.
    pub host: Dollars,
    pub nic_per_gbps: Dollars,
    /// These three replace the catalogue's prices where they are given.
    pub switch_port_per_gbps: Option<Dollars>,
    pub copper_per_gbps: Option<Dollars>,
    pub optical_per_gbps: Option<Dollars>,
    pub facility_per_watt: Dollars,
    /// The share of the hardware's price that goes to upkeep each year.
    pub upkeep_share: f64,
}

impl Prices {
    /// For a node with this GPU, or with none.
    pub(crate) fn new(given: &Costs, gpu: Option<&GpuEntry>) -> Self {
        let defaults = Self::defaults(gpu, given.cooling);
        let price = |given: Option<f64>, default: Dollars| given.map_or(default, Dollars);
        Self {
            utilisation: given.utilisation.unwrap_or(defaults.utilisation),
            per_kwh: price(given.per_kwh, defaults.per_kwh),
            gpu: price(given.gpu, defaults.gpu),
            rent_per_gpu_hour: price(given.rent_per_gpu_hour, defaults.rent_per_gpu_hour),
            years: given.years.unwrap_or(defaults.years),
            pue: given.pue.unwrap_or(defaults.pue),
            host: price(given.host, defaults.host),
            nic_per_gbps: price(given.nic_per_gbps, defaults.nic_per_gbps),
            switch_port_per_gbps: given.switch_port_per_gbps.map(Dollars),
            copper_per_gbps: given.copper_per_gbps.map(Dollars),
            optical_per_gbps: given.optical_per_gbps.map(Dollars),
            facility_per_watt: price(given.facility_per_watt, defaults.facility_per_watt),
            upkeep_share: given.upkeep_share.unwrap_or(defaults.upkeep_share),
        }
    }

    pub(super) fn of_node(model: &Model, node: DeviceId) -> Self {
        let gpus = model.cluster.node_type(node).gpus.as_ref();
        Self::new(&model.scenario().costs, gpus.map(|gpus| gpus.entry()))
    }

    /// For the first of `nodes`, or for a node without GPUs if there is none.
    pub fn of_first(model: &Model, nodes: &[DeviceId]) -> Self {
        match nodes.first() {
            Some(&node) => Self::of_node(model, node),
            None => Self::new(&model.scenario().costs, None),
        }
    }

    pub(super) fn of_switch(&self, hardware: &SwitchHardware) -> Dollars {
        if let Some(model) = &hardware.model {
            return self.of_switch_model(model);
        }
        let gbps = hardware.capacity.gbps();
        if let Some(per_gbps) = self.switch_port_per_gbps {
            return per_gbps * gbps;
        }
        let assumed = &ASSUMPTIONS.defaults;
        (assumed.switch_port_per_gbps * gbps).max(assumed.smallest_switch)
    }

    pub(super) fn of_switch_model(&self, model: &SwitchModel) -> Dollars {
        match self.switch_port_per_gbps {
            Some(per_gbps) => per_gbps * model.capacity().gbps(),
            None => model.price,
        }
    }

    fn defaults(gpu: Option<&GpuEntry>, cooling: Cooling) -> Self {
        let assumed = &ASSUMPTIONS.defaults;
        let without_gpus = Self {
            utilisation: assumed.utilisation,
            per_kwh: assumed.per_kwh,
            // It has none to buy.
            gpu: Dollars::ZERO,
            rent_per_gpu_hour: assumed.cpu_node_rent_per_hour,
            years: assumed.years,
            pue: match cooling {
                Cooling::Air => ASSUMPTIONS.pue.air,
                Cooling::Liquid => ASSUMPTIONS.pue.liquid,
            },
            host: assumed.host,
            nic_per_gbps: assumed.nic_per_gbps,
            switch_port_per_gbps: None,
            copper_per_gbps: None,
            optical_per_gbps: None,
            facility_per_watt: assumed.facility_per_watt,
            upkeep_share: assumed.upkeep_share,
        };
        let Some(gpu) = gpu else { return without_gpus };
        Self {
            gpu: Dollars(gpu.dollars),
            rent_per_gpu_hour: Dollars(gpu.dollars_per_hour),
            host: match gpu.host {
                HostClass::Server => assumed.host,
                HostClass::Small => assumed.small_host,
            },
            ..without_gpus
        }
    }
}

/// Refuses what is out of range under `[costs]`.
pub fn check(scenario: &Scenario) -> Result<()> {
    let given = &scenario.costs;
    check_key("utilisation", given.utilisation, 0.01, 1.0)?;
    check_key("per_kwh", given.per_kwh, 0.0, 100.0)?;
    check_key("gpu", given.gpu, 0.0, MAX_PART_PRICE)?;
    check_key("rent_per_gpu_hour", given.rent_per_gpu_hour, 0.0, MAX_UNIT_PRICE)?;
    check_key("years", given.years, 0.1, 100.0)?;
    check_key("pue", given.pue, 1.0, 5.0)?;
    check_key("host", given.host, 0.0, MAX_PART_PRICE)?;
    check_key("nic_per_gbps", given.nic_per_gbps, 0.0, MAX_UNIT_PRICE)?;
    check_key("switch_port_per_gbps", given.switch_port_per_gbps, 0.0, MAX_UNIT_PRICE)?;
    check_key("copper_per_gbps", given.copper_per_gbps, 0.0, MAX_UNIT_PRICE)?;
    check_key("optical_per_gbps", given.optical_per_gbps, 0.0, MAX_UNIT_PRICE)?;
    check_key("facility_per_watt", given.facility_per_watt, 0.0, MAX_UNIT_PRICE)?;
    check_key("upkeep_share", given.upkeep_share, 0.0, 10.0)
}

fn check_key(key: &str, value: Option<f64>, min: f64, max: f64) -> Result<()> {
    if let Some(value) = value {
        within(value, min, max, key).map_err(|error| error.under(&["costs"]))?;
    }
    Ok(())
}
