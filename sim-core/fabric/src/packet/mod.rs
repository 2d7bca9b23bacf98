//! Packets and queues, event by event, on the routes that the fluid model uses.
//!
//! A port sends one packet at a time at its link's rate. The packet arrives whole after the link's delay, which holds
//! the latency of the switch or NIC at the far end, and then waits in that input's buffer for its next port. Credits,
//! pauses and marks are as in Dally and Towles, chapter 13, IEEE 802.1Qbb, and Zhu et al., SIGCOMM 2015.
//!
//! Assumptions: credits and pauses take as long as the link's delay and use none of its rate. PFC has all the
//! headroom that it needs. A lost packet alone is sent again, after a timeout. Receivers take packets in any order and
//! at once. Left out: cut-through, acknowledgements, windows, priorities, buffers shared among ports, and the links
//! inside nodes.
//!
//! Read it in this order:
//!
//! 1. `settings`: the scenario's `[packets]` with its defaults.
//! 2. `setup`: what is to be played. `ports` and `routes` are its part of the fabric, and `work` what is sent.
//! 3. `simulation`: the state, and the loop over the `agenda` of events.
//! 4. `sending` and `switching`: what NICs and switches do. `dcqcn` paces a sender, and `choice` picks a next port.
//! 5. `counters`, `stuck` and `snapshot`: what can be read from a simulation.

mod agenda;
mod choice;
mod counters;
mod dcqcn;
mod ports;
mod queues;
mod routes;
mod sending;
mod settings;
mod setup;
mod simulation;
mod snapshot;
mod stuck;
mod switching;
mod time;
mod work;

pub use counters::{Counters, Latencies, PortCounters, SenderCounters};
pub use ports::{OwnPorts, PortId};
pub use routes::RouteId;
pub use settings::Settings;
pub use setup::Setup;
pub use simulation::Simulation;
pub use snapshot::{OnWire, PortState};
pub use stuck::Deadlock;
pub use time::Picos;
pub use work::{Message, MessageId, Offer, Part, SenderId};
