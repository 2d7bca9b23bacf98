//! Which virtual channel a packet takes on its next link.
//!
//! Devices are ranked by their height above the nodes, and then by id. A packet starts on channel 0, and moves up one
//! at each valley of its path, where it comes down in rank and goes up again. Paths without a valley cannot close a
//! cycle (Schroeder et al., Autonet, 1991), so enough channels free any routing on any graph of deadlock. On a ring
//! the only valley is the first node, which makes this the date line of Dally and Seitz (1987). Under dimension order
//! a packet starts each dimension on channel 0 again, so two channels serve any torus. A packet that is on the last
//! channel stays there.

use super::router::Router;
use crate::network::Network;
use sim_base::ids::{DeviceId, LinkId};

/// All that the choice of a channel needs to know of a link.
#[derive(Debug, Clone, Copy)]
pub struct Heading {
    goes_up: bool,
    /// The same for all links, unless the routing takes dimensions in order.
    dimension: u8,
}

impl Heading {
    /// From a node into its own router.
    pub const INWARD: Self = Self { goes_up: true, dimension: 0 };
    /// From a router out to its own node.
    pub const OUTWARD: Self = Self { goes_up: false, dimension: 0 };

    /// The channel on the `next` link, for a packet that came over this one on `channel`.
    #[inline]
    pub fn next_channel(self, next: Self, channel: u8, channel_count: u8) -> u8 {
        if self.dimension != next.dimension {
            return 0;
        }
        let is_valley = !self.goes_up && next.goes_up;
        if is_valley && channel + 1 < channel_count { channel + 1 } else { channel }
    }
}

impl Router<'_> {
    pub(crate) fn heading(&self, link: LinkId) -> Heading {
        let network = self.network;
        let takes_dimensions_in_order = self.config.rule.properties().needs_dimensions;
        Heading {
            goes_up: is_above(network, network.head(link), network.tail(link)),
            dimension: if takes_dimensions_in_order { network.dimension_of_link(link) } else { 0 },
        }
    }
}

pub(super) fn is_above(network: &Network, device: DeviceId, other: DeviceId) -> bool {
    (network.height[device], device) > (network.height[other], other)
}
