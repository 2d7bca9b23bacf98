//! Steady rates on RoCE with priority flow control and no ECN (Zhu et al., SIGCOMM 2015).
//!
//! Nothing slows a congested flow at its source, so its queue backs up and pauses every link before its bottleneck.
//! `play` measures that with endless flows of packets, under the scenario's `[packets]`.
//!
//! For more flows than that can afford, `throttle` estimates it. A paused link drains in order, so each flow on it
//! gets no more, link weight for link weight, than the congested one. Those pauses spread one step only, not on from
//! the victims, and ports share by flow and not by input.

use crate::model::Model;
use sim_base::ids::LinkId;
use sim_fabric::flow::{Demand, Share};
use sim_fabric::network::Network;
use sim_fabric::packet::{Message, OwnPorts, Part, Picos, PortId, SenderId, Settings, Setup, Simulation};
use sim_fabric::routing::{Connection, Router};
use sim_scenario::schema::Technology;

/// A flow is a victim only if it loses more than rounding could explain.
const JUST_UNDER_ONE: f64 = 1.0 - 1e-9;

const MAX_PLAYED_FLOWS: usize = 2048;
/// The warm-up makes so many packet hops for each flow, and so does the measurement after it.
const HOPS_PER_FLOW: u64 = 1000;
const MIN_HOPS: u64 = 200_000;
/// The warm-up must span so many times the longest flight over a cable, or the queues have not settled.
const MIN_FLIGHTS: u64 = 20;
const ENDLESS: u64 = 1 << 50;

pub fn lacks_ecn(model: &Model) -> bool {
    let fabric = &model.scenario().fabric;
    fabric.technology == Technology::Roce && fabric.ecn == Some(false)
}

/// In bytes a second.
pub struct Played {
    pub rate_by_device: Vec<f64>,
    /// By link.
    pub carried: Vec<f64>,
    /// The flows that keep meeting buffers which others have filled.
    pub victims: usize,
}

/// None if the flows are too many, their cables too long, or they deadlock.
pub fn play(model: &Model, router: &mut Router, connections: &[Connection]) -> Option<Played> {
    let flow_count = connections.len() * router.queue_pairs() as usize;
    if flow_count > MAX_PLAYED_FLOWS {
        return None;
    }
    let scenario = model.scenario();
    let mut settings = Settings::of(scenario, &scenario.packets, &model.technology).ok()?;
    settings.choose_channels(router, scenario.packets.virtual_channels);
    let mut setup = Setup::new(settings);
    let routes = setup.add_routes(router, connections, OwnPorts::PerFlow).ok()?;
    let parts = routes.into_iter().map(|route| Part { sender: setup.add_queue_pair(route), bytes: ENDLESS }).collect();
    setup.add_message(Message { parts, ..Message::default() });
    let longest_flight = PortId::range(setup.port_count()).map(|port| setup.flight_time(port)).max()?;

    let hops = (flow_count as u64 * HOPS_PER_FLOW).max(MIN_HOPS);
    let mut run = Simulation::new(setup);
    run.run(Picos::NEVER, hops);
    let start = run.now();
    let before = run.counters().clone();
    run.run(Picos::NEVER, hops);
    if start < longest_flight.times(MIN_FLIGHTS) || run.deadlock().is_some() {
        return None;
    }

    let after = run.counters();
    let seconds = (run.now() - start).seconds().0;
    let network = &model.network;
    let mut played = Played { rate_by_device: vec![0.0; network.device_count()], carried: Vec::new(), victims: 0 };
    for sender in SenderId::range(flow_count) {
        let bytes = after.senders[sender].bytes - before.senders[sender].bytes;
        played.rate_by_device[run.setup().node(sender)] += bytes as f64 / seconds;
        played.victims += usize::from(after.senders[sender].is_victim(&run.setup().settings));
    }
    for link in LinkId::range(network.capacities.len()) {
        let bytes = run.setup().port_of(link).map_or(0, |port| after.ports[port].bytes - before.ports[port].bytes);
        played.carried.push((bytes as f64 / seconds).min(network.capacities[link]));
    }
    Some(played)
}

/// Lowers the fair rates of the flows that share a paused link, and says how many that slows.
/// A pause frees nothing for others: the links stand idle.
pub fn throttle(network: &Network, demands: &[Demand], shares: &mut [Share]) -> usize {
    let pace = pace_of_links(network, demands, shares);
    let mut victims = 0;
    for (demand, share) in demands.iter().zip(shares) {
        let allowed_rates = demand.weights.iter().map(|&(link, weight)| pace[link] / weight);
        let paused_rate = allowed_rates.fold(f64::INFINITY, f64::min);
        if paused_rate < share.rate * JUST_UNDER_ONE {
            share.rate = paused_rate;
            victims += 1;
        } else if let Some(limit) = demand.limit {
            share.rate = share.rate.min(limit);
        }
    }
    victims
}

/// For each link, the most that its pauses let one flow send over it. That is infinite if it is not paused.
fn pace_of_links(network: &Network, demands: &[Demand], shares: &[Share]) -> Vec<f64> {
    let mut pace = vec![f64::INFINITY; network.capacities.len()];
    for (demand, share) in demands.iter().zip(shares) {
        let Some(bottleneck) = share.bottleneck else { continue };
        // Weights are in the order that traffic meets the links.
        let Some(links_before) = demand.weights.iter().position(|&(link, _)| link == bottleneck) else { continue };
        let congested_device = network.tail(bottleneck);
        for &(link, weight) in &demand.weights[..links_before] {
            // Other links out of the same device run beside the bottleneck, not before it.
            if network.tail(link) != congested_device {
                pace[link] = pace[link].min(share.rate * weight);
            }
        }
    }
    pace
}
