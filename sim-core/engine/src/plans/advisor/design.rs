//! The fabrics that the advisor tries: each topology, of each real switch, at each rate that suits it.

use crate::plans::wording::setting;
use sim_analysis::cost::TreeSketch;
use sim_analysis::model::Model;
use sim_base::error::Result;
use sim_base::terms::traffic::Routing;
use sim_base::units::{Bandwidth, Dollars};
use sim_scenario::catalog::{SwitchModel, SwitchModels};
use sim_scenario::schema::{Kind, Technology};
use sim_view::edit::Edit;
use std::sync::Arc;

const PLANE_COUNTS: [u32; 2] = [2, 4];
const OVERSUBSCRIPTIONS: [u32; 3] = [1, 2, 4];
const NIC_GBPS: [f64; 3] = [200.0, 400.0, 800.0];
/// NICs of this rate are also sold with two ports.
const TWIN_PORT_NIC: Nic = Nic { rate: Bandwidth::from_gbps(800.0), ports: 2 };
/// Fewer ports than these are a switch's uplinks, of which no fabric is built.
const MIN_PORTS: u32 = 8;
/// They tune one technology, and say nothing of another.
const KEYS_OF_A_TECHNOLOGY: [&str; 9] = [
    "fabric.technology",
    "fabric.queue_pairs",
    "fabric.in_network_reduction",
    "fabric.ecn",
    "fabric.nic_latency",
    "fabric.switch_latency",
    "fabric.efficiency",
    "packets.flow_control",
    "packets.congestion_control",
];

#[derive(Debug, Clone, Copy)]
struct Topology {
    kind: Kind,
    /// Only a multi-plane fabric has them.
    planes: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Nic {
    rate: Bandwidth,
    ports: u32,
}

impl Nic {
    fn port_rate(self) -> Bandwidth {
        self.rate / f64::from(self.ports)
    }
}

#[derive(Debug, Clone)]
pub struct Design {
    topology: Topology,
    switch: Arc<SwitchModel>,
    oversubscription: u32,
    nic: Nic,
}

/// What a design gives its nodes, as far as that can be told without building it.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    nic_rate: Bandwidth,
    /// What each NIC can send beyond its leaf when all do.
    uplink_rate: Bandwidth,
    /// Any NIC reaches any other.
    joins_rails: bool,
}

impl Offer {
    pub fn is_at_least(&self, other: &Self) -> bool {
        let is_as_fast = self.nic_rate >= other.nic_rate && self.uplink_rate >= other.uplink_rate;
        is_as_fast && (self.joins_rails || !other.joins_rails)
    }
}

impl Design {
    pub(super) fn offer(&self) -> Offer {
        Offer {
            nic_rate: self.nic.rate,
            uplink_rate: self.nic.rate / f64::from(self.oversubscription),
            joins_rails: self.topology.planes.is_none() && self.topology.kind != Kind::RailOnly,
        }
    }

    /// Only a design of the scenario's own technology keeps its routing.
    pub(super) fn is_hashed(&self, base: &Model) -> bool {
        self.switch.suits(base.scenario().fabric.technology) && base.routing.rule.properties().is_hashed
    }

    /// That of its network at one site, for the nodes of `base`.
    pub(super) fn rough_price(&self, base: &Model) -> Dollars {
        let nics = base.cluster.default_node_type().nics;
        let usual_planes = if self.topology.kind == Kind::RailOnly { nics } else { 1 };
        let nodes = base.network.nodes.len() / base.cluster.site_count();
        let sketch = TreeSketch {
            switch: &self.switch,
            link_rate: self.nic.port_rate(),
            host_ports: nodes * (nics * self.nic.ports) as usize,
            planes: self.topology.planes.unwrap_or(usual_planes),
            oversubscription: f64::from(self.oversubscription),
        };
        sketch.price(base)
    }

    pub(super) fn name(&self) -> String {
        let topology = match self.topology.planes {
            Some(planes) => format!("{planes} planes"),
            None => self.topology.kind.to_string(),
        };
        let rate = match self.nic.ports {
            1 => self.nic.rate.to_string(),
            ports => format!("{ports} × {}", self.nic.port_rate()),
        };
        format!("{topology}, {}, {}:1, {rate}", self.switch.name, self.oversubscription)
    }

    /// Turns a scenario whose fabric is of `technology` into this design.
    pub(super) fn edit(&self, technology: Technology) -> Edit {
        let mut settings = vec![
            setting("name", self.name()),
            setting("fabric.kind", self.topology.kind),
            setting("fabric.switch_ports", ""),
            setting("fabric.switch", &self.switch.name),
            setting("fabric.oversubscription", self.oversubscription),
            setting("node.nic_rate", self.nic.rate.in_full()),
        ];
        if self.nic.ports > 1 {
            settings.push(setting("node.nic_ports", self.nic.ports));
        }
        if let Some(planes) = self.topology.planes {
            settings.push(setting("fabric.planes", planes));
        }
        if !self.switch.suits(technology) {
            settings.extend(KEYS_OF_A_TECHNOLOGY.map(|key| setting(key, "")));
            // Today's switches of every technology offer it, and under plain ECMP Ethernet would lose unfairly.
            settings.push(setting("fabric.routing", Routing::Adaptive));
        }
        Edit::SetAll(settings)
    }
}

/// `base` has NICs of one port.
pub fn designs(base: &Model) -> Result<Vec<Design>> {
    let node_type = base.cluster.default_node_type();
    let mut designs = Vec::new();
    for switch in SwitchModels::of(base.scenario())?.all {
        for nic in nics_for(&switch, node_type.nic_rate) {
            for topology in topologies(node_type.nics, nic) {
                for oversubscription in OVERSUBSCRIPTIONS {
                    designs.push(Design { topology, switch: switch.clone(), oversubscription, nic });
                }
            }
        }
    }
    Ok(designs)
}

/// The node's own, if the switch carries it, and the usual ones that waste none of the switch's capacity.
fn nics_for(switch: &SwitchModel, own_rate: Bandwidth) -> Vec<Nic> {
    let own = Nic { rate: own_rate, ports: 1 };
    let mut nics = Vec::new();
    if switch.ports_at(own.rate) >= MIN_PORTS {
        nics.push(own);
    }
    let with_one_port = NIC_GBPS.map(|gbps| Nic { rate: Bandwidth::from_gbps(gbps), ports: 1 });
    for nic in with_one_port.into_iter().chain([TWIN_PORT_NIC]) {
        let ports = switch.ports_at(nic.port_rate());
        let fills_the_switch = f64::from(ports) * nic.port_rate() >= switch.capacity();
        if nic != own && ports >= MIN_PORTS && fills_the_switch {
            nics.push(nic);
        }
    }
    nics
}

/// Those that suit nodes with `count` such NICs.
fn topologies(count: u32, nic: Nic) -> Vec<Topology> {
    // Twin ports are bought so that each can lead to a plane of its own.
    if nic.ports > 1 {
        return vec![Topology { kind: Kind::MultiPlane, planes: Some(nic.ports) }];
    }
    let mut topologies = Vec::new();
    if count > 1 {
        topologies.push(Topology { kind: Kind::RailOptimized, planes: None });
        topologies.push(Topology { kind: Kind::RailOnly, planes: None });
    }
    topologies.push(Topology { kind: Kind::Clos, planes: None });
    for planes in PLANE_COUNTS {
        if planes < count && count.is_multiple_of(planes) {
            topologies.push(Topology { kind: Kind::MultiPlane, planes: Some(planes) });
        }
    }
    topologies
}
