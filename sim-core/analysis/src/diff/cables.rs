//! Which cable of one cluster is which of the other. Those that agree in most are paired first.

use super::{Change, How, Pairing, Sides, health_change};
use crate::model::Model;
use sim_base::ids::{CableId, DeviceId, Part};
use sim_base::terms::cluster::{Health, Role};
use std::collections::HashMap;

/// Rates that agree to this share are the same, since a design may round what a dump works out from its lanes.
const RATE_TOLERANCE: f64 = 0.005;

/// Where on its device a cable ends.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Socket {
    /// One of the clusters does not say, or numbers its ports in a way of its own.
    Unknown,
    Number(u32),
    /// An adapter's name, and the port on it.
    Adapter(String, u32),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct End {
    /// Its hops from the nearest node in the first cluster, so that the lower end sorts first.
    height: u32,
    /// As the first cluster numbers it.
    device: DeviceId,
    socket: Socket,
}

/// A cable between two devices that both clusters have.
struct Placed {
    id: CableId,
    /// The lower one first.
    ends: [End; 2],
}

/// What must agree for two cables to be one.
#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    /// The devices, and the sockets at those ends that are true here.
    Devices { sockets: [bool; 2] },
    /// The old cable's lower (0) or upper (1) end.
    OneEnd(usize),
}

const AGREEMENTS: [Agreement; 6] = [
    Agreement::Devices { sockets: [true, true] },
    Agreement::Devices { sockets: [false, true] },
    Agreement::Devices { sockets: [true, false] },
    Agreement::Devices { sockets: [false, false] },
    Agreement::OneEnd(0),
    Agreement::OneEnd(1),
];

/// What a cluster says of one device's ports.
#[derive(Clone, Copy)]
struct PortFacts {
    cables: usize,
    has_numbers: bool,
    has_adapters: bool,
}

/// How the ports of a device can be compared.
#[derive(Clone, Copy)]
enum Naming {
    None,
    ByNumber,
    ByAdapter,
}

pub(super) fn changes(sides: Sides, pairing: &Pairing) -> Vec<Change> {
    let namings = namings(sides, pairing);
    let mut changes = Vec::new();
    let mut old_cables = Vec::new();
    for id in sides.before.cluster.cables() {
        let devices = sides.before.cluster.ends(id);
        if devices.iter().all(|&device| pairing.after_of[device].is_some()) {
            old_cables.push(place(sides, sides.before, id, devices, &namings));
        } else {
            changes.push(Change { follows_device: true, ..Change::removed(Part::Cable(id)) });
        }
    }
    let mut new_cables = Vec::new();
    for id in sides.after.cluster.cables() {
        if let [Some(a), Some(b)] = sides.after.cluster.ends(id).map(|device| pairing.before_of[device]) {
            new_cables.push(place(sides, sides.after, id, [a, b], &namings));
        } else {
            changes.push(Change { follows_device: true, ..Change::added(Part::Cable(id)) });
        }
    }

    for agreement in AGREEMENTS {
        for [old, new] in take_pairs(sides, &mut old_cables, &mut new_cables, agreement) {
            changes.extend(differences(sides, pairing, &old, &new));
        }
    }
    changes.extend(old_cables.iter().map(|old| Change::removed(Part::Cable(old.id))));
    changes.extend(new_cables.iter().map(|new| Change::added(Part::Cable(new.id))));
    changes
}

fn port_facts(model: &Model) -> Vec<PortFacts> {
    let cluster = &model.cluster;
    let mut facts = vec![PortFacts { cables: 0, has_numbers: true, has_adapters: true }; cluster.device_count()];
    for id in cluster.cable_ids() {
        let cable = cluster.cable(id);
        for (end, device) in cluster.ends(id).into_iter().enumerate() {
            facts[device].cables += 1;
            facts[device].has_adapters &= cable.adapter(end).is_some_and(|adapter| adapter.name.is_some());
            if let Some(index) = cable.listed {
                let listed = &model.scenario().parts.cables[index as usize];
                let (_, port) = cluster.split_end([&listed.from, &listed.to][end]);
                facts[device].has_numbers &= port.is_some();
            }
        }
    }
    facts
}

/// By device of the first cluster.
fn namings(sides: Sides, pairing: &Pairing) -> Vec<Naming> {
    let old_facts = port_facts(sides.before);
    let new_facts = port_facts(sides.after);
    let mut namings = vec![Naming::None; old_facts.len()];
    for id in sides.before.cluster.device_ids() {
        let Some(partner) = pairing.after_of[id] else { continue };
        let old = old_facts[id];
        let new = new_facts[partner];
        // A dump counts a node's cables as it finds them, so the loss of one gives the others new numbers.
        let keeps_numbers = sides.before.cluster.device(id).role == Role::Switch || old.cables == new.cables;
        if old.has_adapters && new.has_adapters {
            namings[id] = Naming::ByAdapter;
        } else if old.has_numbers && new.has_numbers && keeps_numbers {
            namings[id] = Naming::ByNumber;
        }
    }
    namings
}

/// `devices` are the cable's ends as the first cluster numbers them.
fn place(sides: Sides, owner: &Model, id: CableId, devices: [DeviceId; 2], namings: &[Naming]) -> Placed {
    let cable = owner.cluster.cable(id);
    let mut ends = [0, 1].map(|end| {
        let device = devices[end];
        let socket = match (namings[device], cable.adapter(end)) {
            (Naming::ByAdapter, Some(adapter)) => {
                Socket::Adapter(adapter.name.clone().unwrap_or_default(), adapter.port())
            }
            (Naming::ByNumber, _) => Socket::Number(cable.ports[end]),
            _ => Socket::Unknown,
        };
        End { height: sides.before.network.height[device], device, socket }
    });
    if ends[0] > ends[1] {
        ends.reverse();
    }
    Placed { id, ends }
}

impl Placed {
    /// Its ends, less what need not agree. An agreement on one end takes the one at `lone_end`.
    fn key(&self, agreement: Agreement, lone_end: usize) -> [End; 2] {
        let mut ends = self.ends.clone();
        match agreement {
            Agreement::Devices { sockets } => {
                for (end, must_agree) in ends.iter_mut().zip(sockets) {
                    if !must_agree {
                        end.socket = Socket::Unknown;
                    }
                }
            }
            Agreement::OneEnd(_) => ends[1 - lone_end] = ends[lone_end].clone(),
        }
        ends
    }
}

/// Takes the cables that agree out of both lists, and gives them in pairs of old and new.
fn take_pairs(sides: Sides, old: &mut Vec<Placed>, new: &mut Vec<Placed>, agreement: Agreement) -> Vec<[Placed; 2]> {
    let mut places_by_key: HashMap<[End; 2], Vec<usize>> = HashMap::new();
    for (place, cable) in new.iter().enumerate().rev() {
        places_by_key.entry(cable.key(agreement, 0)).or_default().push(place);
        if let Agreement::OneEnd(_) = agreement {
            places_by_key.entry(cable.key(agreement, 1)).or_default().push(place);
        }
    }
    let mut waiting: Vec<Option<Placed>> = new.drain(..).map(Some).collect();
    let mut pairs = Vec::new();
    for cable in std::mem::take(old) {
        let mut partner = None;
        if let Some(key) = wanted_key(sides, &cable, agreement)
            && let Some(places) = places_by_key.get_mut(&key)
        {
            while partner.is_none()
                && let Some(place) = places.pop()
            {
                partner = waiting[place].take();
            }
        }
        match partner {
            Some(partner) => pairs.push([cable, partner]),
            None => old.push(cable),
        }
    }
    new.extend(waiting.into_iter().flatten());
    pairs
}

/// None for an end on a switch whose ports are unknown: any two of its cables would pass for one that was moved.
fn wanted_key(sides: Sides, old: &Placed, agreement: Agreement) -> Option<[End; 2]> {
    let Agreement::OneEnd(lone_end) = agreement else {
        return Some(old.key(agreement, 0));
    };
    let end = &old.ends[lone_end];
    if end.socket == Socket::Unknown && sides.before.cluster.device(end.device).forwards {
        return None;
    }
    Some(old.key(agreement, lone_end))
}

fn differences(sides: Sides, pairing: &Pairing, old: &Placed, new: &Placed) -> Vec<Change> {
    let old_cable = sides.before.cluster.cable(old.id);
    let new_cable = sides.after.cluster.cable(new.id);
    let change = |how| Change::of_pair(how, Part::Cable(old.id), Part::Cable(new.id));
    let mut changes = Vec::new();
    if let Some(how) = health_change(old_cable.health, new_cable.health) {
        let follows_device = old.ends.iter().any(|end| has_other_health(sides, pairing, end.device));
        changes.push(Change { follows_device, ..change(how) });
    }
    if old.ends[0].device != new.ends[0].device || old.ends[1].device != new.ends[1].device {
        changes.push(change(How::Moved));
    } else if old.ends != new.ends {
        changes.push(change(How::OtherPort));
    }
    let rate_ratio = new_cable.rate / old_cable.rate;
    // A cable that has failed is listed as that, whatever its rate was last.
    let is_live = new_cable.health == Health::Live;
    if is_live && rate_ratio < 1.0 - RATE_TOLERANCE {
        changes.push(change(How::Slowed));
    } else if is_live && rate_ratio > 1.0 + RATE_TOLERANCE {
        changes.push(change(How::Faster));
    }
    if old_cable.network != new_cable.network {
        changes.push(change(How::OtherNetwork));
    }
    changes
}

fn has_other_health(sides: Sides, pairing: &Pairing, old: DeviceId) -> bool {
    let Some(new) = pairing.after_of[old] else { return true };
    sides.before.cluster.device(old).health != sides.after.cluster.device(new).health
}
