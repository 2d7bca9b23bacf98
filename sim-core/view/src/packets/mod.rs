//! The answers of the Packets tab.

mod report;

pub use crate::packet_frame::{
    FrameQuestion, PacketDot, PacketFrame, PacketGround, PortBuffers, PortMark, SwitchBuffers,
};
pub use report::{CollectiveAsPackets, PacketFlow, PacketReport, SideTrafficReport, StudyReport};

use crate::plans::Plan;
use serde::{Deserialize, Serialize};
use sim_base::named_enum;

/// In simulated seconds for each real one.
pub const SPEEDS: [f64; 8] = [0.25e-6, 1e-6, 3e-6, 10e-6, 30e-6, 100e-6, 300e-6, 1e-3];

named_enum! {
    /// A question about packets.
    Study, "study" {
        Run = "run",
        Load = "load",
        Deadlock = "deadlock",
        Planes = "planes",
    }
}

/// A run that has been played to its end, and can be watched.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PlayedPackets {
    /// Its sentence and figures. If the run was refused, the sentence says why and an action offers a smaller one.
    pub plan: Plan,
    /// In seconds; zero if it was refused.
    pub duration: f64,
    /// The one of `SPEEDS` at which a packet can be followed along its cable.
    pub usual_speed: f64,
    pub ground: PacketGround,
    pub is_deadlocked: bool,
}
