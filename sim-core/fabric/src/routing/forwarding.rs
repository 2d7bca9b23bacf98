//! How switches forward under each routing rule. This is the only place in the router that names the rules.
//!
//! What else there is to know of a rule, such as whether it detours, is in `Routing::properties`.

use super::shortest::NextHops;
use super::single_path::{RuleSetup, d_mod_k, ecmp, min_hop, up_down};
use sim_base::terms::traffic::Routing;

#[derive(Clone, Copy)]
pub enum Forwarding {
    /// Each flow keeps to one path, which the rule chooses.
    SinglePath(RuleSetup),
    /// Traffic is a fluid that every device divides among these next hops.
    Spray(NextHops),
}

impl Forwarding {
    pub fn of(routing: Routing) -> Self {
        match routing {
            Routing::Ecmp => Self::SinglePath(RuleSetup::of::<ecmp::Ecmp>()),
            Routing::DModK => Self::SinglePath(RuleSetup::of::<d_mod_k::DModK>()),
            // Given tables take the place of these on the network that they cover.
            Routing::MinHop | Routing::Tables => Self::SinglePath(RuleSetup::of::<min_hop::MinHop>()),
            Routing::UpDown => Self::SinglePath(RuleSetup::of::<up_down::UpDown>()),
            Routing::Adaptive | Routing::Valiant | Routing::Ugal => Self::Spray(NextHops::All),
            Routing::DimensionOrder => Self::Spray(NextHops::LowestDimension),
        }
    }

    /// Those that any traffic may take. A rule with single paths chooses among all.
    pub fn next_hops(self) -> NextHops {
        match self {
            Self::SinglePath(_) => NextHops::All,
            Self::Spray(next_hops) => next_hops,
        }
    }
}
