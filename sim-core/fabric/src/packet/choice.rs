//! The port by which a packet leaves a switch.
//!
//! Adaptive routing takes the shortest queue among the shortest paths. UGAL (Singh, 2005) decides at the first switch,
//! from that switch's queues alone: it detours if queue times hops is less that way.

use super::ports::{PortId, SwitchId};
use super::queues::PacketId;
use super::routes::{Table, TableId, Way};
use super::simulation::Run;
use crate::routing::Choosing;
use sim_base::terms::traffic::Detours;

/// UGAL counts each queue as so many packets longer, so that a chance packet or two sends nothing the long way.
const UGAL_BIAS_PACKETS: f64 = 2.0;

impl Run<'_> {
    #[inline]
    pub fn choose_port(&mut self, id: PacketId, here: SwitchId) -> PortId {
        let routes = &self.setup.routes;
        let packet = &self.state.packets.slots[id];
        let route = &routes.all[packet.route];
        let table = match route.way {
            Way::Table(table) => &routes.tables[table],
            Way::Path(path) => {
                let next = routes.paths[path as usize].get(packet.switches_passed as usize);
                return next.copied().unwrap_or(route.last);
            }
        };

        let mut waypoint = packet.waypoint;
        if table.detours != Detours::Never {
            if packet.switches_passed == 0 && here != table.destination {
                waypoint = self.choose_waypoint(table, here);
            }
            waypoint = waypoint.filter(|&waypoint| routes.tables[waypoint].destination != here);
            self.state.packets.slots[id].waypoint = waypoint;
        }
        match waypoint {
            Some(waypoint) => self.choose_towards(&routes.tables[waypoint], here),
            None if here == table.destination => route.last,
            None => self.choose_towards(table, here),
        }
    }

    fn choose_waypoint(&mut self, table: &Table, here: SwitchId) -> Option<TableId> {
        let routes = &self.setup.routes;
        let waypoints = &routes.waypoints[table.waypoints];
        let waypoint = *waypoints.get(self.state.random.below(waypoints.len()))?;
        if table.detours == Detours::Always {
            return Some(waypoint);
        }
        let first_leg = &routes.tables[waypoint];
        if first_leg.destination == here || first_leg.destination == table.destination {
            return None;
        }
        let direct_hops = table.entries[here].hops_left;
        let detour_hops = first_leg.entries[here].hops_left + table.entries[first_leg.destination].hops_left;
        let direct_port = self.choose_towards(table, here);
        let detour_port = self.choose_towards(first_leg, here);
        let bias = UGAL_BIAS_PACKETS * self.setup.settings.packet_bytes() as f64;
        let cost = |port: PortId, hops: u32| {
            (self.state.ports[port].queue as f64 + bias) / self.setup.rate(port) * f64::from(hops)
        };
        if cost(detour_port, detour_hops) < cost(direct_port, direct_hops) { Some(waypoint) } else { None }
    }

    #[inline]
    fn choose_towards(&mut self, table: &Table, here: SwitchId) -> PortId {
        let choices = &self.setup.routes.choices[table.entries[here].choices as usize];
        if choices.len() == 1 {
            return choices[0];
        }
        let drawn = self.state.random.below(choices.len());
        if table.choosing != Choosing::ByQueueDepth {
            return choices[drawn];
        }
        // Ties go to the first from the one drawn.
        let mut best = choices[drawn];
        let mut least_wait = f64::INFINITY;
        for &port in choices[drawn..].iter().chain(&choices[..drawn]) {
            let queue = self.state.ports[port].queue;
            if queue == 0 {
                return port;
            }
            let wait = queue as f64 / self.setup.rate(port);
            if wait < least_wait {
                best = port;
                least_wait = wait;
            }
        }
        best
    }
}
