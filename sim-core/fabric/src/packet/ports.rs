//! The ports that packets leave by. Only links that some route takes have one, so a small selection of a large
//! cluster is cheap. A node that is its own router gets further ports, into that router and out of it.

use super::settings::Settings;
use super::time::Picos;
use crate::routing::{Heading, Router};
use sim_base::ids::{DeviceId, LinkId};
use sim_base::typed_id;
use std::collections::HashMap;

/// A default buffer holds so many round trips of its cable, so that neither credits nor PFC leave the cable idle.
const ROUND_TRIPS_IN_BUFFER: u64 = 2;

typed_id! {
    /// A port's place among those of a simulation.
    PortId
}

typed_id! {
    /// A forwarding device's place among those of a simulation.
    SwitchId
}

/// How a node that is its own router sends and receives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OwnPorts {
    /// Through one port at its NIC's rate, as in the textbooks.
    One,
    /// Each flow at its NIC's rate, as in the fluid model.
    PerFlow,
}

#[derive(Debug, Clone)]
pub struct PortSpec {
    /// None between a node and its own router.
    pub link: Option<LinkId>,
    /// The device that it belongs to.
    pub owner: DeviceId,
    /// The switch that it leads to. None if it leads to a node, which takes all that comes.
    pub far_switch: Option<SwitchId>,
    /// Senders feed it, and not other ports.
    pub is_nic: bool,
    pub(super) heading: Heading,
    /// In bytes a second.
    pub rate: f64,
    /// What a full packet takes at that rate.
    pub packet_time: Picos,
    pub delay: Picos,
    /// At the far end, for each virtual channel, in bytes.
    pub buffer: u64,
    /// What the port sends between a packet and the return of its credit, in bytes.
    pub round_trip_bytes: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Ports {
    pub specs: Vec<PortSpec>,
    of_links: HashMap<LinkId, PortId>,
    /// By node and by whether it leads inward.
    shared_own_ports: HashMap<(DeviceId, bool), PortId>,
    switches: HashMap<DeviceId, SwitchId>,
}

impl Ports {
    pub fn find(&self, link: LinkId) -> Option<PortId> {
        self.of_links.get(&link).copied()
    }

    pub(super) fn switch(&mut self, device: DeviceId) -> SwitchId {
        let next = SwitchId::new(self.switches.len());
        *self.switches.entry(device).or_insert(next)
    }

    pub(super) fn of_link(&mut self, settings: &Settings, router: &Router, link: LinkId) -> PortId {
        if let Some(port) = self.find(link) {
            return port;
        }
        let network = router.network();
        let far_device = network.head(link);
        let leads_to_switch = network.forwards[far_device];
        let far_latency = if leads_to_switch { settings.switch_latency } else { settings.nic_latency };
        let far_switch = if leads_to_switch { Some(self.switch(far_device)) } else { None };
        let owner = network.tail(link);
        let delay = Picos::of(network.delay(link)) + far_latency;
        let port = self.add(PortSpec {
            link: Some(link),
            far_switch,
            is_nic: !network.forwards[owner],
            heading: router.heading(link),
            ..PortSpec::outward(settings, owner, network.capacities[link], delay)
        });
        self.of_links.insert(link, port);
        port
    }

    /// Into a node's own router, or out of it, at so many bytes a second.
    pub(super) fn own(&mut self, settings: &Settings, own: OwnPort) -> PortId {
        let key = (own.node, own.is_inward);
        if own.sharing == OwnPorts::One
            && let Some(&port) = self.shared_own_ports.get(&key)
        {
            return port;
        }
        let spec = if own.is_inward {
            PortSpec {
                far_switch: Some(self.switch(own.node)),
                is_nic: true,
                heading: Heading::INWARD,
                ..PortSpec::outward(settings, own.node, own.rate, Picos::ZERO)
            }
        } else {
            // The last cable's delay held a switch's latency, which the receiver's own router does not add.
            PortSpec::outward(settings, own.node, own.rate, settings.nic_latency - settings.switch_latency)
        };
        let port = self.add(spec);
        if own.sharing == OwnPorts::One {
            self.shared_own_ports.insert(key, port);
        }
        port
    }

    fn add(&mut self, spec: PortSpec) -> PortId {
        self.specs.push(spec);
        PortId::new(self.specs.len() - 1)
    }
}

/// A port between a node and its own router.
pub(super) struct OwnPort {
    pub node: DeviceId,
    pub is_inward: bool,
    /// In bytes a second.
    pub rate: f64,
    pub sharing: OwnPorts,
}

impl PortSpec {
    /// From a router to its own node.
    fn outward(settings: &Settings, owner: DeviceId, rate: f64, delay: Picos) -> Self {
        let in_flight = (2.0 * delay.seconds().0 * rate) as u64;
        let round_trip_bytes = in_flight.saturating_add(2 * settings.packet_bytes());
        let mut buffer = settings.buffer.0;
        if settings.buffers_follow_cables {
            buffer = buffer.max(round_trip_bytes.saturating_mul(ROUND_TRIPS_IN_BUFFER));
        }
        Self {
            link: None,
            owner,
            far_switch: None,
            is_nic: false,
            heading: Heading::OUTWARD,
            rate,
            packet_time: Picos::to_send(settings.packet_bytes(), rate),
            delay,
            buffer,
            round_trip_bytes,
        }
    }
}
