//! How switches and NICs treat packets.

use super::cluster::Net;
use crate::named_enum;

named_enum! {
    /// What keeps a sender from overrunning the buffer at the far end of its cable.
    FlowControl, "flow control" {
        Credits = "credits",
        Pfc = "pfc",
        Drop = "drop",
    }
}

impl FlowControl {
    pub fn is_lossless(self) -> bool {
        self != Self::Drop
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Credits => "A port sends only when it knows of room at the far end, as in InfiniBand.",
            Self::Pfc => "A full buffer pauses the port that feeds it, as in RoCE.",
            Self::Drop => "A full buffer drops the packet, and its sender sends it again after a timeout.",
        }
    }
}

named_enum! {
    /// What slows a sender whose packets meet a long queue.
    CongestionControl, "congestion control" {
        None = "none",
        Dcqcn = "dcqcn",
    }
}

named_enum! {
    /// Where packets wait in a switch.
    #[derive(Default)]
    Queues, "kind of queues" {
        #[default]
        Output = "output",
        Input = "input",
    }
}

named_enum! {
    /// Whose packets they are. All but the first may have a network of their own.
    TrafficClass, "traffic class" {
        Compute = "compute",
        Storage = "storage",
        Tenant = "tenant",
        Management = "management",
    }
}

impl TrafficClass {
    /// Those that run beside the compute traffic.
    pub const SIDE: [Self; 3] = [Self::Storage, Self::Tenant, Self::Management];

    /// The network that carries it, if the cluster has that.
    pub fn own_network(self) -> Net {
        match self {
            Self::Compute => Net::Compute,
            Self::Storage => Net::Storage,
            Self::Tenant => Net::FrontEnd,
            Self::Management => Net::Management,
        }
    }
}

named_enum! {
    /// Why a flow of packets ends at another time than its fluid. Each name is also its label.
    Divergence, "reason" {
        CutOff = "cut-off",
        Unfinished = "unfinished",
        Deadlock = "deadlock",
        Drops = "drops",
        RateCuts = "rate-cuts",
        Victim = "victim",
        HeadOfLine = "head-of-line",
        SmallBuffers = "small-buffers",
        OtherTraffic = "other-traffic",
        ShortFlow = "short-flow",
        FewerTurns = "fewer-turns",
        MoreTurns = "more-turns",
        OthersHeldBack = "others-held-back",
        LocalChoices = "local-choices",
    }
}

impl Divergence {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::CutOff => "No live route joins its two nodes.",
            Self::Unfinished => "The run was stopped before it ended.",
            Self::Deadlock => "Its packets are caught in a deadlock.",
            Self::Drops => "It lost packets, and sent them again after a timeout.",
            Self::RateCuts => "DCQCN cut its rate, and raises it again only slowly.",
            Self::Victim => "It is a victim: other flows' packets fill a buffer on its way, which stops its cable.",
            Self::HeadOfLine => "Its packets wait in a FIFO behind packets for a busy port.",
            Self::SmallBuffers => "A buffer on its way holds less than its cable's round trip, so the cable idles.",
            Self::OtherTraffic => "It shares cables with other traffic, which the fluid's time leaves out.",
            Self::ShortFlow => "It is only a few packets long, and each switch takes a packet in whole.",
            Self::FewerTurns => "A port takes its inputs in turn, and this flow shares its input with others.",
            Self::MoreTurns => "It gets more than its fair share, since ports take turns by input and not by flow.",
            Self::OthersHeldBack => "Drops or rate cuts held other flows back more, and it took their share.",
            Self::LocalChoices => "Each switch sees only its own queues, while the fluid spreads traffic perfectly.",
        }
    }
}
