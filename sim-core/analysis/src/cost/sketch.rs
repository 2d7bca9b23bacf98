//! A rough price for a tree that has not been built. It only orders the advisor's designs, and is never shown.
//!
//! Every tier is taken to be full, and every cable to be of one length.

use super::media::LinkMedium;
use super::prices::Prices;
use crate::model::Model;
use sim_base::units::{Bandwidth, Dollars, Length};
use sim_scenario::catalog::SwitchModel;

/// About the mean in a hall of some thousand nodes.
const USUAL_LENGTH: Length = Length(50.0);

/// Some equal planes, each a folded Clos of one model of switch.
pub struct TreeSketch<'a> {
    pub switch: &'a SwitchModel,
    pub link_rate: Bandwidth,
    /// The nodes' ports in all planes together.
    pub host_ports: usize,
    pub planes: u32,
    /// At the leaves.
    pub oversubscription: f64,
}

impl TreeSketch<'_> {
    /// That of its NICs, switches and cables, at the prices of `model`.
    pub fn price(&self, model: &Model) -> Dollars {
        let prices = Prices::of_first(model, &model.network.nodes);
        let ports = f64::from(self.switch.ports_at(self.link_rate));
        let port_price = prices.of_switch_model(self.switch) / ports;
        let link = LinkMedium::cheapest(model, &prices, self.link_rate, USUAL_LENGTH);
        let link_price = link.map_or(Dollars::ZERO, LinkMedium::price);

        let of_host_link = prices.nic_per_gbps * self.link_rate.gbps() + link_price + port_price;
        let uplinks_per_host = f64::from(self.tiers(ports) - 1) / self.oversubscription;
        self.host_ports as f64 * (of_host_link + uplinks_per_host * (link_price + 2.0 * port_price))
    }

    fn tiers(&self, ports: f64) -> u32 {
        let hosts_in_plane = self.host_ports as f64 / f64::from(self.planes);
        let mut tiers = 1;
        let mut hosts_reached = ports;
        // Each new tier goes in below the top one, and gives some of its ports to uplinks.
        let mut downlinks = ports * self.oversubscription / (self.oversubscription + 1.0);
        while hosts_reached < hosts_in_plane {
            tiers += 1;
            hosts_reached *= downlinks;
            downlinks = ports / 2.0;
        }
        tiers
    }
}
