//! The `[packets]` table.

use serde::Deserialize;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::terms::packets::{CongestionControl, FlowControl, Queues, TrafficClass};
use sim_base::units::{Bandwidth, Bytes, Seconds};

/// Plays the pattern of `[traffic]`, or a collective, packet by packet on the fabric's routes.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Packets {
    /// What a full buffer does. The default is the technology's.
    pub flow_control: Option<FlowControl>,
    /// The default is `dcqcn` on RoCE with ECN, and otherwise `none`.
    pub congestion_control: Option<CongestionControl>,
    /// With `output`, each port takes its inputs in turn. With `input`, each input has one FIFO.
    pub queues: Queues,
    /// The data in a full packet. The default is 4,096 B, or 1,448 B on plain Ethernet.
    pub payload: Option<Bytes>,
    /// What each packet adds on the wire. The default follows from the fabric's `efficiency`.
    pub header: Option<Bytes>,
    /// For each input port and virtual channel. The default is 256 KiB, or two round trips of the cable if that is more.
    pub buffer: Option<Bytes>,
    /// The default is the fewest with which the routing cannot deadlock.
    pub virtual_channels: Option<u32>,
    /// Under `drop`: how long a lost packet waits to be sent again. The default is 100 µs.
    pub timeout: Option<Seconds>,

    /// What each flow sends, or the size of the collective.
    pub bytes: Option<Bytes>,
    /// In place of `bytes`: the probability that a NIC offers a packet in each packet time.
    pub load: Option<f64>,
    /// How long a `load` is offered. The default is as long as about three million packet hops take.
    pub duration: Option<Seconds>,
    /// Plays this operation's own schedule in place of the pattern.
    pub collective: Option<Operation>,
    /// The collective's algorithm. By default, the one that the library would choose.
    pub algorithm: Option<Algorithm>,
    /// How many times the collective runs, one after another. The default is 1, or 8 beside other traffic.
    pub repeats: Option<u32>,

    /// The nodes that take part, as a host list. The default is all.
    pub members: Option<String>,
    /// How many nodes take part, from the first.
    pub nodes: Option<u32>,

    /// What each node writes to storage meanwhile: over `[networks.storage]`, or else over the compute fabric.
    pub storage_traffic: Option<Bandwidth>,
    /// What each node sends for tenants meanwhile: over `[networks.front-end]`, or else over the compute fabric.
    pub tenant_traffic: Option<Bandwidth>,
    /// What each node reports to the first meanwhile: over `[networks.management]`, or else over the compute fabric.
    pub management_traffic: Option<Bandwidth>,
}

impl Packets {
    /// What each node sends of a class that runs beside the compute traffic. None if that is nothing.
    pub fn side_traffic(&self, class: TrafficClass) -> Option<Bandwidth> {
        let rate = match class {
            TrafficClass::Compute => None,
            TrafficClass::Storage => self.storage_traffic,
            TrafficClass::Tenant => self.tenant_traffic,
            TrafficClass::Management => self.management_traffic,
        };
        rate.filter(|&rate| rate > Bandwidth::ZERO)
    }
}
