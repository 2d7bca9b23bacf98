//! What the picture shows of a run of packets: its ground, and one moment.

use crate::traffic::LinkLoad;
use serde::{Deserialize, Serialize};
use sim_base::ids::{DeviceId, LinkId};
use sim_base::terms::packets::{FlowControl, TrafficClass};

/// What stays the same all through a run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PacketGround {
    /// False if the run was refused.
    pub is_played: bool,
    /// Over the whole run, for pictures that have no line for each cable.
    #[serde(with = "crate::bulk")]
    pub loads: Vec<LinkLoad>,
    /// The nodes whose packets have a colour of their own, which is a number for `theme::category`.
    pub senders: Vec<(DeviceId, usize)>,
    pub side_classes: Vec<TrafficClass>,
    /// What stops a port or drops a packet, if that ever happens.
    pub flow_control: Option<FlowControl>,
    pub has_marks: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FrameQuestion {
    /// In seconds.
    pub time: f64,
    /// A drop shows for so many seconds.
    pub afterglow: f64,
    /// The device whose buffers are wanted.
    pub opened: Option<DeviceId>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PacketFrame {
    /// On the cables. Of a great many, it is a sample that stays the same from frame to frame.
    #[serde(with = "crate::bulk")]
    pub packets: Vec<PacketDot>,
    /// The ports with something to show.
    #[serde(with = "crate::bulk")]
    pub ports: Vec<PortMark>,
    /// The cycle of a deadlock, once it has closed.
    pub locked: Vec<LinkId>,
    pub opened: Option<SwitchBuffers>,
    /// What is going on, in a sentence.
    pub summary: String,
}

#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PacketDot {
    pub link: LinkId,
    /// From 0 to 1.
    pub progress: f32,
    /// A number for `theme::category`, which only compute traffic uses.
    pub colour: u16,
    /// A place in `TrafficClass::ALL`.
    pub class: u8,
    /// 1 if ECN has marked it.
    pub is_marked: u8,
}

/// The port that a link leaves by.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PortMark {
    pub link: LinkId,
    /// What waits for it, as a multiple of one input's buffer.
    pub queue: f32,
    /// 1 if it is paused or out of credit.
    pub is_stopped: u16,
    /// The packets for it that were dropped just now.
    pub drops: u16,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SwitchBuffers {
    pub title: String,
    /// Those that some route takes, by number.
    pub ports: Vec<PortBuffers>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PortBuffers {
    pub number: u32,
    /// The device at the other end.
    pub peer: String,
    /// By virtual channel: the share of its input buffer that is filled.
    pub inputs: Vec<f32>,
    /// The device at the other end may not send to it.
    pub holds_back_peer: bool,
    /// What waits to leave by it, as a share of the longest queue of the run in this switch.
    pub output: f32,
    /// It may not send.
    pub is_stopped: bool,
}
