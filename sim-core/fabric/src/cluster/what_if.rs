//! Changes to a finished cluster, for questions such as "what if this switch failed?".

use super::Cluster;
use sim_base::ids::Part;
use sim_base::terms::cluster::{Health, Net, Role};

impl Cluster {
    /// A device takes its cables with it.
    pub fn set_health(&mut self, part: Part, health: Health) {
        match part {
            Part::Cable(id) => self.cable_mut(id).health = health,
            Part::Device(id) => {
                self.device_mut(id).health = health;
                for port in self.cabled_ports(id) {
                    self.cable_mut(port.cable).health = health;
                }
            }
        }
    }

    /// Undoes failures, removals and changes of rate.
    pub fn restore_all(&mut self) {
        self.conditions.clear();
        for id in self.device_ids() {
            self.device_mut(id).health = Health::Live;
        }
        for id in self.cable_ids() {
            let cable = self.cable_mut(id);
            cable.health = Health::Live;
            cable.rate = cable.built_rate;
        }
    }

    /// Undoes failures and slowdowns. What was removed or made faster is taken to be meant, and stays.
    pub fn mend_all(&mut self) {
        self.conditions.clear();
        for id in self.device_ids() {
            let device = self.device_mut(id);
            if device.health == Health::Failed {
                device.health = Health::Live;
            }
        }
        for id in self.cable_ids() {
            let cable = self.cable_mut(id);
            if cable.health == Health::Failed {
                cable.health = Health::Live;
            }
            cable.rate = cable.rate.max(cable.built_rate);
        }
    }

    /// Makes `network` the one that carries traffic. No node forwards on it.
    pub fn route_over(&mut self, network: Net) {
        for id in self.cable_ids() {
            let cable = self.cable_mut(id);
            cable.network = if cable.network == network { Net::Compute } else { Net::Management };
        }
        for id in self.device_ids() {
            let device = self.device_mut(id);
            device.forwards = device.role == Role::Switch;
        }
    }
}
