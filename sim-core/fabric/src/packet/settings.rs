//! How switches and NICs treat packets: the scenario's `[packets]`, with the technology's defaults.

use super::time::Picos;
use crate::routing::{DeadlockRisk, Router};
use sim_base::error::{Error, Result};
use sim_base::limits;
use sim_base::terms::packets::{CongestionControl, FlowControl, Queues};
use sim_base::units::{Bytes, Seconds};
use sim_scenario::catalog::LinkTechnology;
use sim_scenario::schema::{Packets, Scenario, Technology};

/// Assumed. It is of the order of a data-centre switch's memory divided among its ports.
const USUAL_BUFFER: Bytes = Bytes(256 << 10);
/// The short timeout of Mittal et al., "Revisiting network support for RDMA", SIGCOMM 2018.
const USUAL_TIMEOUT: Seconds = Seconds::from_micros(100.0);
const MAX_PACKET_PART: Bytes = Bytes::MIB;
const MAX_BUFFER: Bytes = Bytes::GIB;
const MAX_TIMEOUT: Seconds = Seconds(0.1);

#[derive(Debug, Clone)]
pub struct Settings {
    pub flow_control: FlowControl,
    pub congestion_control: CongestionControl,
    pub queues: Queues,
    pub payload: Bytes,
    pub header: Bytes,
    /// For each input port and virtual channel.
    pub buffer: Bytes,
    /// No buffer was given, so a port whose cable needs more gets more.
    pub buffers_follow_cables: bool,
    /// It is 1 unless the scenario gives it, until `choose_channels` has looked at the routing.
    pub virtual_channels: u8,
    pub timeout: Picos,
    pub nic_latency: Picos,
    pub switch_latency: Picos,
    pub seed: u64,
}

impl Settings {
    /// A second or two.
    pub const DEADLOCK_SEARCH_STEPS: u64 = 150_000_000;

    /// `packets` stands in for the scenario's own table. It refuses values that are out of range.
    pub fn of(scenario: &Scenario, packets: &Packets, technology: &LinkTechnology) -> Result<Self> {
        let fabric = &scenario.fabric;
        let usual_payload = fabric.technology.usual_payload();
        let usual_header = (usual_payload.0 as f64 * (1.0 / technology.efficiency - 1.0)).round();
        let has_ecn = fabric.technology == Technology::Roce && fabric.ecn != Some(false);
        let usual_control = if has_ecn { CongestionControl::Dcqcn } else { CongestionControl::None };

        let virtual_channels = packets.virtual_channels.unwrap_or(1);
        limits::VIRTUAL_CHANNELS.check(virtual_channels).map_err(|error| under(error, "virtual_channels"))?;
        let settings = Self {
            flow_control: packets.flow_control.unwrap_or(fabric.technology.usual_flow_control()),
            congestion_control: packets.congestion_control.unwrap_or(usual_control),
            queues: packets.queues,
            payload: packets.payload.unwrap_or(usual_payload),
            header: packets.header.unwrap_or(Bytes(usual_header as u64)),
            buffer: packets.buffer.unwrap_or(USUAL_BUFFER),
            buffers_follow_cables: packets.buffer.is_none(),
            virtual_channels: virtual_channels as u8,
            timeout: Picos::of(packets.timeout.unwrap_or(USUAL_TIMEOUT)),
            nic_latency: Picos::of(technology.nic_latency),
            switch_latency: Picos::of(technology.switch_latency),
            seed: scenario.seed(),
        };
        settings.check()?;
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        let refuse = |key: &str, rule: String| Err(under(Error::new(format!("`{key}` {rule}")), key));
        if self.payload == Bytes(0) || self.payload > MAX_PACKET_PART {
            return refuse("payload", format!("lies between 1 B and {MAX_PACKET_PART}"));
        }
        if self.header > MAX_PACKET_PART {
            return refuse("header", format!("is at most {MAX_PACKET_PART}"));
        }
        let packet = Bytes(self.packet_bytes());
        if !self.buffers_follow_cables && (self.buffer < packet || self.buffer > MAX_BUFFER) {
            return refuse("buffer", format!("lies between one packet, which is {} B, and {MAX_BUFFER}", packet.0));
        }
        if self.virtual_channels == 0 {
            return refuse("virtual_channels", "must be at least 1".to_owned());
        }
        if self.timeout == Picos::ZERO || self.timeout.seconds() > MAX_TIMEOUT {
            return refuse("timeout", format!("is more than zero and at most {MAX_TIMEOUT}"));
        }
        Ok(())
    }

    /// Takes the fewest virtual channels that are safe, unless a number was `given`, and says what risk remains.
    pub fn choose_channels(&mut self, router: &mut Router, given: Option<u32>) -> DeadlockRisk {
        if !self.flow_control.is_lossless() {
            return DeadlockRisk::None;
        }
        if given.is_some() {
            return router.deadlock_risk(self.virtual_channels, Self::DEADLOCK_SEARCH_STEPS);
        }
        let channels = router.channels_against_deadlock(Self::DEADLOCK_SEARCH_STEPS);
        self.virtual_channels = channels.count;
        channels.risk
    }

    /// A full packet on the wire.
    #[inline]
    pub fn packet_bytes(&self) -> u64 {
        self.payload.0 + self.header.0
    }

    pub fn packets_in(&self, bytes: u64) -> u64 {
        bytes.div_ceil(self.payload.0)
    }

    /// So much data with its packets' headers.
    pub fn bytes_on_wire(&self, bytes: u64) -> u64 {
        bytes.saturating_add(self.packets_in(bytes).saturating_mul(self.header.0))
    }
}

fn under(error: Error, key: &str) -> Error {
    error.under(&["packets", key])
}
