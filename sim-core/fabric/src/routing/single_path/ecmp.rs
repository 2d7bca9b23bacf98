//! Equal-cost multi-path routing: a hash of the flow picks one of the next hops.
//!
//! Each switch hashes afresh, so flows collide but there is no polarisation (RFC 2992).

use super::{Flow, FromWiring, SinglePathRule};
use crate::flow::Tally;
use crate::routing::shortest::ShortestPaths;
use sim_base::ids::{DeviceId, LinkId};
use sim_base::random::{Stream, mix};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Debug)]
pub struct Ecmp;

impl FromWiring for Ecmp {
    fn prepare(_paths: &mut ShortestPaths) -> Self {
        Self
    }
}

impl SinglePathRule for Ecmp {
    fn path(&self, flow: &Flow, paths: &ShortestPaths) -> Vec<LinkId> {
        let flow_hash = hash(flow);
        paths.walk(flow.connection.from, |switch| {
            let choices = paths.next_links(switch);
            choices[choose(flow_hash, switch, choices.len())]
        })
    }

    /// Many flows pass the same switches, whose choices are then found once.
    fn carry_flows(&self, flows: &[(Flow, f64)], paths: &ShortestPaths, loads: &mut Tally) {
        let mut known = KnownChoices { paths, place_of: BTreeMap::new(), switches: Vec::new(), choices: Vec::new() };
        for from_one_switch in flows.chunk_by(|(a, _), (b, _)| a.connection.from == b.connection.from) {
            let first_place = known.place(from_one_switch[0].0.connection.from);
            for (flow, weight) in from_one_switch {
                known.walk(first_place, hash(flow), |link| loads.add(link, *weight));
            }
        }
    }
}

/// The switches that flows to one destination have passed, each with its next links.
struct KnownChoices<'a> {
    paths: &'a ShortestPaths<'a>,
    /// Each switch's place in `switches`.
    place_of: BTreeMap<DeviceId, usize>,
    switches: Vec<KnownSwitch>,
    choices: Vec<Choice>,
}

struct KnownSwitch {
    id: DeviceId,
    /// A range of all choices. The destination's is empty.
    choices: Range<usize>,
}

struct Choice {
    link: LinkId,
    /// The place of the switch that it leads to. None until a flow takes it.
    next_place: Option<usize>,
}

impl KnownChoices<'_> {
    fn place(&mut self, switch: DeviceId) -> usize {
        *self.place_of.entry(switch).or_insert_with(|| {
            let first = self.choices.len();
            self.choices
                .extend(self.paths.next_links(switch).into_iter().map(|link| Choice { link, next_place: None }));
            self.switches.push(KnownSwitch { id: switch, choices: first..self.choices.len() });
            self.switches.len() - 1
        })
    }

    /// Tells `visit` each link of a flow, from the switch at `place` on.
    fn walk(&mut self, mut place: usize, flow_hash: u64, mut visit: impl FnMut(LinkId)) {
        while !self.switches[place].choices.is_empty() {
            let KnownSwitch { id, choices } = &self.switches[place];
            let chosen = choices.start + choose(flow_hash, *id, choices.len());
            let Choice { link, next_place } = self.choices[chosen];
            visit(link);
            place = next_place.unwrap_or_else(|| self.place(self.paths.network().head(link)));
            self.choices[chosen].next_place = Some(place);
        }
    }
}

/// The place of a flow's link among so many choices.
fn choose(flow_hash: u64, switch: DeviceId, choice_count: usize) -> usize {
    if choice_count == 1 {
        return 0;
    }
    let hash_here = mix(flow_hash, switch.index() as u64);
    (hash_here % choice_count as u64) as usize
}

/// Stands for the hash of a packet's addresses and ports.
fn hash(flow: &Flow) -> u64 {
    let [sender, receiver] = flow.connection.nodes;
    let sending_nic = flow.connection.up.unwrap_or_default();
    let receiving_nic = flow.connection.down.unwrap_or_default();
    let mut hash = mix(flow.seed, Stream::Hashing as u64);
    hash = mix(hash, sender.index() as u64);
    hash = mix(hash, receiver.index() as u64);
    hash = mix(hash, sending_nic.index() as u64);
    hash = mix(hash, receiving_nic.index() as u64);
    mix(hash, flow.queue_pair.into())
}
