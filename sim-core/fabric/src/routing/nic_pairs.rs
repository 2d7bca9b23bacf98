//! Which NIC talks to which.
//!
//! As NCCL does, a pair of nodes keeps to its rails: NIC n talks to NIC n. What a missing NIC leaves over crosses to
//! the other rails. Plain traffic is shared out in proportion to the NICs' rates. A library gives each live NIC the
//! same share, however slow it is.

use super::connection::{Connection, PairTraffic};
use super::error::{Result, RoutingError};
use crate::network::{Network, Nic};
use sim_base::ids::{DeviceId, LinkId};

/// What is left of a NIC's share below this part of the whole is only rounding.
const NEGLIGIBLE_SHARE: f64 = 1e-12;

/// Which NICs of two nodes talk to each other, and how much.
#[derive(Clone, Copy)]
pub enum Rails {
    /// NIC n talks to NIC n, where it can, in proportion to their rates.
    Kept,
    /// The same with an equal share for each live NIC, as a library's channels have.
    KeptEvenly,
    /// Every NIC talks to every NIC, as when each GPU keeps to its own and there is no PXN.
    Crossed,
}

/// A NIC of one of the nodes that send or receive together, such as those of an NVLink domain.
#[derive(Debug, Clone, Copy)]
pub struct RailNic {
    pub node: DeviceId,
    /// The node's place among those nodes. NICs with the same place and port lie on one rail.
    pub place: u32,
    pub nic: Nic,
}

impl RailNic {
    fn is_on_rail_of(&self, other: &Self) -> bool {
        self.place == other.place && self.nic.port == other.nic.port
    }
}

/// A NIC of the sender and one of the receiver, as indices into each side's NICs.
#[derive(Debug, Clone, Copy)]
pub struct NicPair {
    pub sending: usize,
    pub receiving: usize,
    /// Its part of the traffic between the two sides.
    pub share: f64,
}

impl NicPair {
    /// This pair's part of the traffic between two nodes.
    pub fn connection(&self, network: &Network, traffic: PairTraffic) -> Connection {
        let sending = RailNic { node: traffic.from, place: 0, nic: network.nics[traffic.from][self.sending] };
        let receiving = RailNic { node: traffic.to, place: 0, nic: network.nics[traffic.to][self.receiving] };
        Connection::between(network, &sending, &receiving, traffic.weight * self.share)
    }
}

impl Connection {
    pub fn between(network: &Network, sending: &RailNic, receiving: &RailNic, weight: f64) -> Self {
        let is_back_to_back = !network.forwards[sending.nic.peer];
        Self {
            nodes: [sending.node, receiving.node],
            up: sending.nic.link,
            down: if is_back_to_back { None } else { receiving.nic.link.map(LinkId::reversed) },
            from: sending.nic.peer,
            to: if is_back_to_back { sending.nic.peer } else { receiving.nic.peer },
            weight,
        }
    }
}

/// The pairs of NICs that carry traffic from one node to another. A node needs none to reach itself.
pub fn between(network: &Network, from: DeviceId, to: DeviceId, rails: Rails) -> Result<Vec<NicPair>> {
    match rails {
        Rails::Kept => along_rails(network, from, to, |nic| nic.capacity),
        Rails::KeptEvenly => along_rails(network, from, to, equal_claim),
        Rails::Crossed => across_rails(network, from, to, &along_rails(network, from, to, equal_claim)?),
    }
}

/// The first pair of `between` with the rails kept, without its share. None for a node and itself.
pub fn first_between(network: &Network, from: DeviceId, to: DeviceId) -> Result<Option<NicPair>> {
    let sending = &network.nics[from];
    if from != to && !sending.is_empty() && have_same_rails(network, sending, &network.nics[to]) {
        return Ok(Some(NicPair { sending: 0, receiving: 0, share: 1.0 }));
    }
    Ok(between(network, from, to, Rails::Kept)?.first().copied())
}

/// The pairs that give each NIC of a side an equal share. There are none if the sides cannot reach each other.
pub fn pair_evenly(network: &Network, sending: &[RailNic], receiving: &[RailNic]) -> Vec<NicPair> {
    let are_alike =
        |(a, b): (&RailNic, &RailNic)| reach(network, &a.nic) == reach(network, &b.nic) && a.is_on_rail_of(b);
    let have_same_rails = sending.len() == receiving.len() && sending.iter().zip(receiving).all(are_alike);
    if have_same_rails {
        return as_shares(
            (0..sending.len()).map(|rail| NicPair { sending: rail, receiving: rail, share: 1.0 }).collect(),
        );
    }
    as_shares(pair_unlike_nics(network, sending, receiving, equal_claim))
}

/// How much a NIC takes of its side's traffic, against the other NICs.
type Claim = fn(&Nic) -> f64;

fn equal_claim(_: &Nic) -> f64 {
    1.0
}

/// Two NICs can talk if this is equal: their region, or the cable that joins them back to back.
fn reach(network: &Network, nic: &Nic) -> usize {
    if let Some(link) = nic.link
        && !network.forwards[nic.peer]
    {
        // Regions are numbered like devices, so cables come after those.
        return network.device_count() + link.cable().index();
    }
    network.region[nic.peer]
}

fn along_rails(network: &Network, from: DeviceId, to: DeviceId, claim: Claim) -> Result<Vec<NicPair>> {
    if from == to {
        return Ok(Vec::new());
    }
    let sending = &network.nics[from];
    let receiving = &network.nics[to];
    let pairs = if have_same_rails(network, sending, receiving) {
        let pair_on_rail = |(rail, nic): (usize, &Nic)| NicPair { sending: rail, receiving: rail, share: claim(nic) };
        sending.iter().enumerate().map(pair_on_rail).collect()
    } else {
        pair_unlike_nics(network, &nics_of(network, from), &nics_of(network, to), claim)
    };
    if pairs.is_empty() {
        return Err(RoutingError::CutOff { from, to });
    }
    Ok(as_shares(pairs))
}

fn nics_of(network: &Network, node: DeviceId) -> Vec<RailNic> {
    network.nics[node].iter().map(|&nic| RailNic { node, place: 0, nic }).collect()
}

/// Scales the pairs' claims so that they add up to 1.
fn as_shares(mut pairs: Vec<NicPair>) -> Vec<NicPair> {
    let total: f64 = pairs.iter().map(|pair| pair.share).sum();
    for pair in &mut pairs {
        pair.share /= total;
    }
    pairs
}

fn have_same_rails(network: &Network, sending: &[Nic], receiving: &[Nic]) -> bool {
    let are_alike =
        |(a, b): (&Nic, &Nic)| a.port == b.port && a.capacity == b.capacity && reach(network, a) == reach(network, b);
    sending.len() == receiving.len() && sending.iter().zip(receiving).all(are_alike)
}

fn pair_unlike_nics(network: &Network, sending: &[RailNic], receiving: &[RailNic], claim: Claim) -> Vec<NicPair> {
    let mut reaches: Vec<usize> = sending.iter().map(|sender| reach(network, &sender.nic)).collect();
    reaches.sort_unstable();
    reaches.dedup();
    let mut pairs = Vec::new();
    for common_reach in reaches {
        let sender = Side::within(network, sending, common_reach, claim);
        let receiver = Side::within(network, receiving, common_reach, claim);
        pair_up(sender, receiver, &mut pairs);
    }
    pairs
}

/// One side's NICs while they are being paired.
struct Side<'a> {
    nics: &'a [RailNic],
    /// By NIC: the part of its claim that is not yet in any pair.
    claims_left: Vec<f64>,
}

impl<'a> Side<'a> {
    /// Only the NICs with this reach take part.
    fn within(network: &Network, nics: &'a [RailNic], common_reach: usize, claim: Claim) -> Self {
        let usable = |RailNic { nic, .. }: &RailNic| if reach(network, nic) == common_reach { claim(nic) } else { 0.0 };
        Self { nics, claims_left: nics.iter().map(usable).collect() }
    }

    fn total(&self) -> f64 {
        self.claims_left.iter().sum()
    }

    fn scale_to(&mut self, total: f64) {
        let factor = total / self.total();
        for claim in &mut self.claims_left {
            *claim *= factor;
        }
    }
}

/// Fills the weaker side's NICs: first along the rails, then with whatever is left.
fn pair_up(mut sender: Side, mut receiver: Side, pairs: &mut Vec<NicPair>) {
    let common_total = sender.total().min(receiver.total());
    if common_total == 0.0 {
        return;
    }
    sender.scale_to(common_total);
    receiver.scale_to(common_total);
    for may_cross_rails in [false, true] {
        for (sending, sending_nic) in sender.nics.iter().enumerate() {
            for (receiving, receiving_nic) in receiver.nics.iter().enumerate() {
                if !may_cross_rails && !sending_nic.is_on_rail_of(receiving_nic) {
                    continue;
                }
                let share = sender.claims_left[sending].min(receiver.claims_left[receiving]);
                if share > common_total * NEGLIGIBLE_SHARE {
                    sender.claims_left[sending] -= share;
                    receiver.claims_left[receiving] -= share;
                    pairs.push(NicPair { sending, receiving, share });
                }
            }
        }
    }
}

/// Joins the sending NIC of each pair along the rails to the receiving NIC of every one.
fn across_rails(network: &Network, from: DeviceId, to: DeviceId, along_rails: &[NicPair]) -> Result<Vec<NicPair>> {
    let mut pairs = Vec::new();
    for near in along_rails {
        let sending_reach = reach(network, &network.nics[from][near.sending]);
        for far in along_rails {
            if reach(network, &network.nics[to][far.receiving]) != sending_reach {
                return Err(RoutingError::RailsApart { from, to });
            }
            pairs.push(NicPair { sending: near.sending, receiving: far.receiving, share: near.share * far.share });
        }
    }
    Ok(pairs)
}
