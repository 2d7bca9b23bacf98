//! The bill of materials: how many there are of each part, what they cost and what they draw.
//!
//! Links that share a cage share what is plugged into it: one transceiver, or the head of one breakout cable. Such a
//! part is assumed to cost and draw what its ports would one by one, used or not. A device's links of one medium and
//! rate are assumed to be gathered in as few cages as can be. Left out: spares, patch panels, racks and trays.

use super::media::LinkMedium;
use super::prices::Prices;
use crate::checkup::inventory::WholeRate;
use crate::model::Model;
use sim_base::ids::{CableId, DeviceId};
use sim_base::terms::cluster::{Net, Role};
use sim_base::units::{Dollars, Watts};
use sim_fabric::cluster::{Cluster, Port};
use sim_scenario::catalog::Medium;
use sim_scenario::schema::MediumKind;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// What a line counts. `rate` is that of each of the part's ports, and `medium` an index into the cluster's media.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    /// With its GPUs, and without its NICs.
    Node {
        node_type: usize,
    },
    Nic {
        rate: WholeRate,
        ports: u32,
    },
    Switch {
        title: String,
    },
    /// A cable with its plugs, or the fibre between two transceivers. A breakout cable holds several links.
    Cable {
        medium: usize,
        rate: WholeRate,
        links: u32,
    },
    Transceiver {
        medium: usize,
        rate: WholeRate,
        ports: u32,
    },
}

impl Item {
    /// NICs count with their nodes.
    pub fn is_of_node(&self) -> bool {
        match self {
            Self::Node { .. } | Self::Nic { .. } => true,
            Self::Switch { .. } | Self::Cable { .. } | Self::Transceiver { .. } => false,
        }
    }

    fn links_served(&self) -> usize {
        match *self {
            Self::Node { .. } | Self::Switch { .. } => 1,
            Self::Nic { ports, .. } | Self::Transceiver { ports, .. } => ports as usize,
            Self::Cable { links, .. } => links as usize,
        }
    }
}

/// All parts of one kind in one network.
#[derive(Debug, Clone)]
pub struct Line {
    pub part: Item,
    /// None for nodes.
    pub network: Option<Net>,
    pub count: usize,
    /// These two are for all of them together. The power is at full load.
    pub price: Dollars,
    pub power: Watts,
}

#[derive(Debug, Clone)]
pub struct Bill {
    /// The nodes, and then network by network.
    pub lines: Vec<Line>,
    /// Cables that no medium reaches. They are priced as the one that comes nearest, if any is sold for their rate.
    pub beyond_reach: Vec<CableId>,
    media: Arc<Vec<Medium>>,
    /// By cable: an index into `media`.
    medium_of: Vec<Option<u8>>,
}

impl Bill {
    /// `prices` are for the network. Each node has those of its own GPU. `is_rented` is by device.
    pub(super) fn new(model: &Model, prices: &Prices, is_rented: &[bool]) -> Self {
        let cluster = &model.cluster;
        let mut links = vec![None; cluster.cable_count()];
        let mut beyond_reach = Vec::new();
        // Lengths are those in stock, so few pairs of a rate and a length occur.
        let mut chosen = HashMap::new();
        for cable in cluster.cables() {
            let length = model.floor().length(cable);
            let rate_and_length = [cluster.cable(cable).built_rate.0, length.0].map(f64::to_bits);
            links[cable] = *chosen.entry(rate_and_length).or_insert_with(|| LinkMedium::of(model, prices, cable));
            if links[cable].is_none_or(|link| link.reach < length) {
                beyond_reach.push(cable);
            }
        }

        let mut all = Tallies::default();
        for device in [Role::Compute, Role::Storage, Role::Switch].into_iter().flat_map(|role| cluster.devices(role)) {
            let mut of_device = Tallies::default();
            let ports = cluster.used_ports(device);
            if cluster.device(device).role == Role::Switch {
                of_device.add_switch(cluster, prices, device);
            } else if !is_rented[device] {
                of_device.add_node(model, device, &ports);
            }
            for &port in &ports {
                if let Some(link) = links[port.cable] {
                    of_device.add_cable_end(cluster, port, link);
                }
            }
            all.add_in_whole_parts(of_device);
        }

        let mut lines = Vec::new();
        for ((network, part), tally) in all.0 {
            lines.push(Line { part, network, count: tally.count, price: tally.price, power: tally.power });
        }
        let medium_of = links.iter().map(|link| link.map(|link| link.medium as u8)).collect();
        Self { lines, beyond_reach, media: cluster.media.clone(), medium_of }
    }

    /// None for a removed cable, and for one whose rate no medium is sold for.
    pub fn medium(&self, cable: CableId) -> Option<&Medium> {
        Some(&self.media[usize::from(self.medium_of[cable]?)])
    }

    pub fn price(&self) -> Dollars {
        self.lines.iter().fold(Dollars::ZERO, |sum, line| sum + line.price)
    }

    /// That of the switches, cables and transceivers.
    pub fn network_price(&self) -> Dollars {
        let of_networks = self.lines.iter().filter(|line| !line.part.is_of_node());
        of_networks.fold(Dollars::ZERO, |sum, line| sum + line.price)
    }

    /// The networks' share of the price, which is nothing if all is free.
    pub fn network_share(&self) -> f64 {
        self.network_price() / self.price().max(Dollars(1.0))
    }

    /// At full load, without cooling.
    pub fn power(&self) -> Watts {
        self.lines.iter().fold(Watts::ZERO, |sum, line| sum + line.power)
    }

    pub(super) fn node_power(&self) -> Watts {
        self.lines.iter().filter(|line| line.part.is_of_node()).map(|line| line.power).sum()
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    price: Dollars,
    power: Watts,
    /// The ports of a part that stay empty add nothing to its price.
    is_priced_by_rate: bool,
}

impl Tally {
    fn one(price: Dollars, power: Watts) -> Self {
        Self { count: 1, price, power, is_priced_by_rate: false }
    }
}

/// Those of one device count links, and the sum over the devices counts parts.
#[derive(Default)]
struct Tallies(BTreeMap<(Option<Net>, Item), Tally>);

impl Tallies {
    fn add(&mut self, network: Option<Net>, part: Item, more: Tally) {
        let tally = self.0.entry((network, part)).or_default();
        tally.count += more.count;
        tally.price += more.price;
        tally.power += more.power;
        tally.is_priced_by_rate = more.is_priced_by_rate;
    }

    fn add_in_whole_parts(&mut self, of_device: Self) {
        for ((network, part), of_links) in of_device.0 {
            let count = of_links.count.div_ceil(part.links_served());
            let bought_over_used = (count * part.links_served()) as f64 / of_links.count as f64;
            let price = if of_links.is_priced_by_rate { of_links.price } else { bought_over_used * of_links.price };
            self.add(network, part, Tally { count, price, power: bought_over_used * of_links.power, ..of_links });
        }
    }

    fn add_switch(&mut self, cluster: &Cluster, prices: &Prices, switch: DeviceId) {
        let hardware = cluster.switch_hardware(switch);
        let tally = Tally::one(prices.of_switch(&hardware), hardware.power);
        self.add(Some(cluster.device(switch).network), Item::Switch { title: hardware.title }, tally);
    }

    /// Its NICs are those that its cables show, and their power is part of its own.
    fn add_node(&mut self, model: &Model, node: DeviceId, ports: &[Port]) {
        let cluster = &model.cluster;
        let device = cluster.device(node);
        let node_type = cluster.node_type(node);
        let prices = Prices::of_node(model, node);
        let price = prices.host + prices.gpu * cluster.gpus(node) as f64;
        self.add(None, Item::Node { node_type: device.node_type }, Tally::one(price, Watts(node_type.watts)));
        // A node that forwards has its router built in.
        if device.forwards {
            return;
        }
        let has_one_dual_port_nic = model.scenario().fabric.dual_homed && node_type.nics == 1;
        for port in ports {
            let cable = cluster.cable(port.cable);
            let is_dual_port = has_one_dual_port_nic && cable.network == Net::Compute;
            let ports = if is_dual_port { 2 } else { cluster.links_per_cage(port.cable, port.end) };
            let tally = Tally::one(prices.nic_per_gbps * cable.built_rate.gbps(), Watts::ZERO);
            let part = Item::Nic { rate: WholeRate::of(cable.built_rate), ports };
            self.add(Some(cable.network), part, Tally { is_priced_by_rate: true, ..tally });
        }
    }

    fn add_cable_end(&mut self, cluster: &Cluster, port: Port, link: LinkMedium) {
        let cable = cluster.cable(port.cable);
        let network = Some(cable.network);
        let medium = link.medium;
        let rate = WholeRate::of(cable.built_rate);
        let tally = |price, power| Tally { is_priced_by_rate: link.is_priced_by_rate, ..Tally::one(price, power) };
        let links_here = cluster.links_per_cage(port.cable, port.end);

        let kind = cluster.media[medium].kind;
        if kind.has_transceivers() {
            // Optics for long distances have one port each.
            let ports = if kind == MediumKind::LeasedFibre { 1 } else { links_here };
            self.add(network, Item::Transceiver { medium, rate, ports }, tally(link.end_price, link.end_power));
            if port.end == 0 {
                self.add(network, Item::Cable { medium, rate, links: 1 }, tally(link.run_price, Watts::ZERO));
            }
            return;
        }
        // A breakout cable is counted at its head.
        let links_there = cluster.links_per_cage(port.cable, 1 - port.end);
        if links_here > links_there || (links_here == links_there && port.end == 0) {
            self.add(
                network,
                Item::Cable { medium, rate, links: links_here },
                tally(link.price(), 2.0 * link.end_power),
            );
        }
    }
}
