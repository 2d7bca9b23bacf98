//! Equal-cost multi-path routing: a hash of the flow picks one of the next hops.
//!
//! Each switch hashes afresh, so flows collide but there is no polarisation (RFC 2992).

use super::{Flow, SinglePathRule};
use crate::routing::shortest::ShortestPaths;
use sim_base::ids::LinkId;
use sim_base::random::{Stream, mix};

#[derive(Debug)]
pub struct Ecmp;

impl SinglePathRule for Ecmp {
    fn prepare(_paths: &mut ShortestPaths) -> Self {
        Self
    }

    fn path(&self, flow: &Flow, paths: &ShortestPaths) -> Vec<LinkId> {
        let flow_hash = hash(flow);
        paths.walk(flow.connection.from, |switch| {
            let choices = paths.next_links(switch);
            let hash_here = mix(flow_hash, switch.index() as u64);
            choices[(hash_here % choices.len() as u64) as usize]
        })
    }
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
