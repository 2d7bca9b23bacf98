//! Routing rules and traffic patterns.

use crate::named_enum;

named_enum! {
    /// How traffic finds its way between switches.
    Routing, "routing" {
        Ecmp = "ecmp",
        Adaptive = "adaptive",
        DModK = "d-mod-k",
        MinHop = "min-hop",
        UpDown = "up-down",
        DimensionOrder = "dimension-order",
        Valiant = "valiant",
        Ugal = "ugal",
        Tables = "tables",
    }
}

/// How much traffic goes by way of a random switch. Only a rule that sprays traffic can detour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detours {
    Never,
    Always,
    /// As much as relieves the busiest link.
    WhenCongested,
}

impl Detours {
    /// The share of the traffic that detours, unless that depends on the traffic.
    pub fn fixed_share(self) -> Option<f64> {
        match self {
            Self::Never => Some(0.0),
            Self::Always => Some(1.0),
            Self::WhenCongested => None,
        }
    }
}

/// What forms, checks and analyses need to know of a routing rule. They ask this, and never which rule it is.
#[derive(Debug, Clone, Copy)]
pub struct RoutingProperties {
    /// A flow's path comes from a hash, so the seed and `queue_pairs` change the result.
    pub is_hashed: bool,
    /// It works only where cables run along axes, as in a torus.
    pub needs_dimensions: bool,
    pub detours: Detours,
    /// A path never turns back towards the fabric's roots. That rules out deadlock, and may rule out the shortest path.
    pub has_roots: bool,
    /// One sentence for the user.
    pub explanation: &'static str,
}

impl Routing {
    pub fn properties(self) -> RoutingProperties {
        match self {
            Self::Ecmp => RoutingProperties {
                is_hashed: true,
                needs_dimensions: false,
                detours: Detours::Never,
                has_roots: false,
                explanation: "Each flow is hashed onto one shortest path, so flows can collide while other \
                    cables idle.",
            },
            Self::Adaptive => RoutingProperties {
                is_hashed: false,
                needs_dimensions: false,
                detours: Detours::Never,
                has_roots: false,
                explanation: "Traffic is sprayed over all shortest paths, in proportion to what each can carry.",
            },
            Self::DModK => RoutingProperties {
                is_hashed: false,
                needs_dimensions: false,
                detours: Detours::Never,
                has_roots: false,
                explanation: "Each switch picks its uplink from the destination's number, the usual static rule \
                    for trees.",
            },
            Self::MinHop => RoutingProperties {
                is_hashed: false,
                needs_dimensions: false,
                detours: Detours::Never,
                has_roots: false,
                explanation: "Each switch deals destinations out evenly over its shortest ports, as OpenSM's \
                    default does.",
            },
            Self::UpDown => RoutingProperties {
                is_hashed: false,
                needs_dimensions: false,
                detours: Detours::Never,
                has_roots: true,
                explanation: "Traffic climbs towards a root and then only descends, so it cannot deadlock, but \
                    some paths are longer than the shortest.",
            },
            Self::DimensionOrder => RoutingProperties {
                is_hashed: false,
                needs_dimensions: true,
                detours: Detours::Never,
                has_roots: false,
                explanation: "Traffic finishes one dimension before it starts the next, on a shortest live path.",
            },
            Self::Valiant => RoutingProperties {
                is_hashed: false,
                needs_dimensions: false,
                detours: Detours::Always,
                has_roots: false,
                explanation: "All traffic goes by way of a random switch: twice the hops, but no pattern is \
                    a worst case.",
            },
            Self::Ugal => RoutingProperties {
                is_hashed: false,
                needs_dimensions: false,
                detours: Detours::WhenCongested,
                has_roots: false,
                explanation: "Just enough traffic takes Valiant's detour to relieve the busiest link.",
            },
            Self::Tables => RoutingProperties {
                is_hashed: false,
                needs_dimensions: false,
                detours: Detours::Never,
                has_roots: false,
                explanation: "Each switch follows the forwarding table that it was given, which does not change \
                    when a part fails.",
            },
        }
    }

    /// Whether some traffic may go by way of a random switch.
    pub fn detours(self) -> bool {
        self.properties().detours != Detours::Never
    }

    /// Whether it follows tables in the scenario, where the others work their routes out from the wiring.
    pub fn needs_tables(self) -> bool {
        self == Self::Tables
    }

    pub fn explanation(self) -> &'static str {
        self.properties().explanation
    }
}

named_enum! {
    /// Which nodes send to which.
    #[derive(Default)]
    Pattern, "traffic pattern" {
        Uniform = "uniform",
        #[default]
        Permutation = "permutation",
        Pairing = "pairing",
        Shift = "shift",
        Tornado = "tornado",
        Transpose = "transpose",
        BitReversal = "bit-reversal",
        BitComplement = "bit-complement",
        Shuffle = "shuffle",
        Halo = "halo",
        Incast = "incast",
        HotSpot = "hot-spot",
        Pairs = "pairs",
    }
}

impl Pattern {
    /// Whether every node sends to every other. Such a pattern is never listed as pairs.
    pub fn is_all_to_all(self) -> bool {
        matches!(self, Self::Uniform | Self::HotSpot)
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Uniform => "Every node sends equally to all others.",
            Self::Permutation => "Every node sends to one other, drawn at random, and receives from one.",
            Self::Pairing => "A random half of the nodes sends to the other half, one to one.",
            Self::Shift => "Every node sends to the one a fixed number of places further on, by default halfway round.",
            Self::Tornado => "Every node sends just under halfway round each dimension, a torus's worst case.",
            Self::Transpose => "With the nodes as a matrix, each sends to its mirror image across the diagonal.",
            Self::BitReversal => "Every node sends to the one whose number has the same bits in reverse, as in an FFT.",
            Self::BitComplement => "The first node sends to the last, the second to the last but one, and so on.",
            Self::Shuffle => "Every node sends to the one whose number has the same bits, rotated left by one.",
            Self::Halo => "With the nodes as a grid, each sends to its neighbours, as a simulation does.",
            Self::Incast => "All nodes send to one.",
            Self::HotSpot => "Every node sends a share of its traffic to one node, and the rest equally to all others.",
            Self::Pairs => "The pairs that you list, each from its first node to its second.",
        }
    }
}

named_enum! {
    /// How a steady pattern's rates take account of pauses, on RoCE without ECN.
    #[non_exhaustive]
    PauseModel, "pause model" {
        /// The flows were played packet by packet.
        Packets = "packets",
        /// Pauses were taken to spread one step back from each bottleneck.
        OneStep = "one-step",
        /// The flows were held in step, and pauses were not considered.
        LeftOut = "left-out",
    }
}
