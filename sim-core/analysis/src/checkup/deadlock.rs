//! Whether the routing of a lossless fabric can deadlock. Unless the scenario gives a number of virtual channels,
//! the question is asked of one, which is what InfiniBand and RoCE fabrics usually run on.

use super::Finding;
use crate::model::Model;
use sim_fabric::packet::Settings;
use sim_fabric::routing::DeadlockRisk;

/// The check-up follows every edit, so its search is short. It is enough for a healthy tree of 131,072 GPUs.
const MAX_STEPS: u64 = 40_000_000;

pub(super) fn finding(model: &Model) -> Option<Finding> {
    let scenario = model.scenario();
    let settings = Settings::of(scenario, &scenario.packets, &model.technology).ok()?;
    if !settings.flow_control.is_lossless() || model.cluster.has_assumed_wiring() {
        return None;
    }
    match model.router().deadlock_risk(settings.virtual_channels, MAX_STEPS) {
        DeadlockRisk::None => None,
        DeadlockRisk::Unknown => Some(Finding::DeadlockUnchecked),
        DeadlockRisk::Cycle(cycle) => Some(Finding::CanDeadlock {
            virtual_channels: settings.virtual_channels,
            is_count_given: scenario.packets.virtual_channels.is_some(),
            cables: cycle.links.iter().map(|link| link.cable()).collect(),
        }),
    }
}
