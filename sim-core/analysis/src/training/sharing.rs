//! The few links on which a job's flows can hold one another back.
//!
//! A large job loads a hundred thousand links, and most of them alike. A flow's limit already stands for all links
//! that it has to itself. Of the links that several flows can overfill, these are kept: for each pair of flows the one
//! that the two fill most, and for each flow the fullest that it crosses.

use super::exchange::Exchange;
use super::flows::Flows;
use sim_base::ids::LinkId;
use sim_base::random::mix;
use sim_base::units::{Seconds, Volume};
use sim_fabric::flow::Demand;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A link counts as overfull above this multiple of its capacity, which allows for rounding.
const OVERFULL: f64 = 1.0 + 1e-6;

/// The flows of a job, on links of its own numbering. With none, communication is free.
#[derive(Debug, Clone, Default)]
pub(super) struct Sharing {
    pub capacities: Vec<f64>,
    /// In the order of `Flows::list`.
    pub flows: Vec<SharedFlow>,
}

#[derive(Debug, Clone)]
pub(super) struct SharedFlow {
    pub stage: u32,
    pub exchange: Exchange,
    pub latency: Seconds,
    pub bytes: Volume,
    pub demand: Demand,
}

/// A flow on one link.
#[derive(Clone, Copy)]
struct User {
    flow: usize,
    weight: f64,
    /// The share of the link that it takes at its limit.
    load: f64,
}

struct Candidate {
    link: LinkId,
    users: Vec<User>,
}

impl Sharing {
    pub fn of(flows: &Flows) -> Self {
        let mut sharing = Self::default();
        for flow in &flows.list {
            let demand = Demand { weights: Vec::new(), limit: flow.demand.limit };
            let shared = SharedFlow {
                stage: flow.stage,
                exchange: flow.exchange,
                latency: flow.latency,
                bytes: flow.bytes,
                demand,
            };
            sharing.flows.push(shared);
        }
        let candidates = overfull_links(flows);
        for kept in fullest(&candidates) {
            let own_number = LinkId::new(sharing.capacities.len());
            sharing.capacities.push(flows.capacities[candidates[kept].link]);
            for user in &candidates[kept].users {
                sharing.flows[user.flow].demand.weights.push((own_number, user.weight));
            }
        }
        sharing
    }
}

/// Those that all flows together would overfill. Of links that are loaded alike it gives one.
fn overfull_links(flows: &Flows) -> Vec<Candidate> {
    let link_count = flows.capacities.len();
    let mut loads = vec![0.0; link_count];
    let mut fingerprints = vec![0_u64; link_count];
    for_each_use(flows, |link, user| {
        loads[link] += user.load;
        fingerprints[link] = fingerprints[link].wrapping_add(mix(user.flow as u64, user.load.to_bits()));
    });

    let mut candidates = Vec::new();
    let mut places = vec![None; link_count];
    let mut seen = HashSet::new();
    for link in LinkId::range(link_count) {
        if loads[link] > OVERFULL && seen.insert(fingerprints[link]) {
            places[link] = Some(candidates.len() as u32);
            candidates.push(Candidate { link, users: Vec::new() });
        }
    }
    for_each_use(flows, |link, user| {
        if let Some(place) = places[link] {
            candidates[place as usize].users.push(user);
        }
    });
    candidates
}

fn for_each_use(flows: &Flows, mut visit: impl FnMut(LinkId, User)) {
    for (index, flow) in flows.list.iter().enumerate() {
        for &(link, weight) in &flow.demand.weights {
            visit(link, User { flow: index, weight, load: weight * flow.rate() / flows.capacities[link] });
        }
    }
}

/// The places of the candidates that are kept.
fn fullest(candidates: &[Candidate]) -> BTreeSet<usize> {
    // A flow paired with itself stands for all that share a link with it.
    let mut fullest_of_pairs: BTreeMap<[usize; 2], (usize, f64)> = BTreeMap::new();
    let mut offer = |pair: [usize; 2], place: usize, load: f64| {
        if load > OVERFULL {
            let fullest = fullest_of_pairs.entry(pair).or_insert((place, load));
            if load > fullest.1 * OVERFULL {
                *fullest = (place, load);
            }
        }
    };
    for (place, Candidate { users, .. }) in candidates.iter().enumerate() {
        let total = users.iter().map(|user| user.load).sum();
        for (index, user) in users.iter().enumerate() {
            offer([user.flow, user.flow], place, total);
            for other in &users[..index] {
                offer([other.flow, user.flow], place, other.load + user.load);
            }
        }
    }
    fullest_of_pairs.into_values().map(|(place, _)| place).collect()
}
