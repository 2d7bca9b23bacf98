//! The scenario's traffic pattern, with the names of its nodes and cables.

use sim_analysis::model::Model;
use sim_analysis::traffic::{self, NodePair, Throughput};
use sim_base::MODEL_REVISION;
use sim_base::certainty::Certainty;
use sim_base::error::Result;
use sim_view::traffic::{HotLink, LinkLoad, Loaded, TrafficReport};

/// Enough pairs to tell which nodes are cut off.
const MAX_CUT_OFF_EXAMPLES: usize = 20;

pub fn load(model: &Model) -> Result<Loaded> {
    let throughput = traffic::run(model, &model.scenario().traffic)?;
    let links_in_use = throughput.links.in_use.iter();
    let loads = links_in_use.map(|load| LinkLoad { link: load.link, load: load.carried as f32 }).collect();
    Ok(Loaded { report: report(model, &throughput), loads })
}

fn report(model: &Model, throughput: &Throughput) -> TrafficReport {
    let scenario = model.scenario();
    let names = |pair: &NodePair| [model.cluster.name(pair.from).to_owned(), model.cluster.name(pair.to).to_owned()];
    TrafficReport {
        pattern: scenario.traffic.pattern,
        routing: scenario.fabric.routing(),
        certainty: Certainty::Estimate,
        senders: throughput.senders,
        total_gbps: throughput.total_gbps,
        mean_gbps: throughput.mean_gbps,
        slowest_gbps: throughput.slowest_gbps,
        seed_range_gbps: throughput.over_seeds.map(|range| [range.min_gbps, range.max_gbps]),
        seeds: throughput.over_seeds.map_or(1, |range| range.seeds),
        in_step: throughput.in_step,
        is_drawn: throughput.is_drawn,
        cut_off_pairs: throughput.cut_off.len(),
        cut_off_examples: throughput.cut_off.iter().take(MAX_CUT_OFF_EXAMPLES).map(names).collect(),
        paused_flows: throughput.paused_flows,
        pause_model: throughput.pause_model,
        histogram: throughput.links.histogram,
        hottest: throughput.links.hottest.iter().map(|load| hot_link(model, load)).collect(),
        model_revision: MODEL_REVISION,
        _non_exhaustive: (),
    }
}

fn hot_link(model: &Model, load: &traffic::LinkLoad) -> HotLink {
    let cluster = &model.cluster;
    let cable = load.link.cable();
    let ports = cluster.cable(cable).ports;
    let from_end = if load.link == cable.link_from(0) { 0 } else { 1 };
    HotLink {
        cable: cluster.cable_name(cable),
        from: cluster.name(model.network.tail(load.link)).to_owned(),
        to: cluster.name(model.network.head(load.link)).to_owned(),
        from_port: ports[from_end],
        to_port: ports[1 - from_end],
        asked: load.asked,
        carried: load.carried,
        _non_exhaustive: (),
    }
}
