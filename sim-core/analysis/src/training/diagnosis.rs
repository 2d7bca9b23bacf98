//! What holds a step back, and what each change that a user could make would gain. Every change is played.

use super::exchange::Parallelism;
use super::flows::Flows;
use super::layout::Layout;
use super::search::TimedLayout;
use super::timeline::{Extent, Timeline};
use super::trainer::{Placed, Trainer};
use crate::collective::communicators::Communicators;
use crate::collective::group::Rank;
use crate::model::Model;
use sim_base::error::Result;
use sim_base::ids::{CableId, DeviceId, LinkId, Part};
use sim_base::sort;
use sim_base::terms::cluster::Health;
use sim_base::units::Seconds;
use sim_fabric::cluster::Cluster;
use sim_scenario::schema::plan::Precision;

/// A change is worth a mention only if the step then takes less than this share of its time.
const WORTH_MENTIONING: f64 = 0.99;
/// A step that computes for more than this share of its time is held back by its GPUs.
const MOSTLY_COMPUTE: f64 = 0.85;
/// A flow is held back by the fabric if it gets less than this share of what its nodes could send.
const HELD_BACK: f64 = 0.95;

/// Something that is wrong with the cluster, or that a perfect run would not have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hindrance {
    /// The job's GPUs that are slowed or have a faulty NVLink port.
    Gpus(Faulty<Rank>),
    /// The job's nodes that `slow_nodes` lists.
    Nodes(Faulty<DeviceId>),
    /// Those that run below the rate that they were built with.
    SlowCables(Faulty<CableId>),
    /// Those that have failed, alone or with a device.
    FailedCables(Faulty<CableId>),
    OtherTraffic,
    UnevenExperts,
}

/// Some parts with one kind of fault.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Faulty<Id> {
    pub first: Id,
    pub count: usize,
}

impl<Id: Copy + PartialEq> Faulty<Id> {
    /// A part that comes several times in a row counts once. None if there are no parts.
    fn among(parts: impl Iterator<Item = Id>) -> Option<Self> {
        let mut parts: Vec<Id> = parts.collect();
        parts.dedup();
        Some(Self { first: *parts.first()?, count: parts.len() })
    }
}

/// The largest cause of a step's time that something could be done about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Bottleneck {
    Kernels,
    /// The GPUs wait for their hosts to launch kernels.
    Host,
    Bubble,
    /// With the link that holds it back, if that is slower than the nodes' own.
    Communication(Parallelism, Option<LinkId>),
    /// Overlapped communication takes SMs from the kernels.
    LostSms,
    Hindrances,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Change {
    RemoveHindrances,
    Layout(Layout),
    Fp8,
    Overlap,
    ExpertOverlap,
}

#[derive(Debug, Clone, Copy)]
pub struct Remedy {
    pub change: Change,
    pub step_time: Seconds,
}

#[derive(Debug, Clone)]
pub struct Diagnosis {
    pub bottleneck: Bottleneck,
    /// The part of the step that it accounts for.
    pub bottleneck_time: Seconds,
    pub hindrances: Vec<Hindrance>,
    /// If there are hindrances: the same layout on the same GPUs without any.
    pub unhindered_step: Option<Seconds>,
    /// Those that would help, the best first.
    pub remedies: Vec<Remedy>,
}

impl Diagnosis {
    pub(super) fn new(
        trainer: &Trainer,
        placed: &mut Placed,
        timeline: &Timeline,
        suggestion: Option<TimedLayout>,
    ) -> Result<Self> {
        let step_time = timeline.step.total();
        let hindrances = hindrances(trainer, placed);
        let mut remedies = Vec::new();
        let mut unhindered_step = None;
        if !hindrances.is_empty() {
            let time = unhindered(trainer.communicators.model, placed)?;
            unhindered_step = Some(time);
            remedies.push(Remedy { change: Change::RemoveHindrances, step_time: time });
        }
        if let Some(TimedLayout { layout, step_time }) = suggestion {
            remedies.push(Remedy { change: Change::Layout(layout), step_time });
        }
        for (change, layout) in switches_to_try(trainer, placed.layout) {
            remedies.push(Remedy { change, step_time: placed.play_variant(&layout)?.step.total() });
        }
        remedies.retain(|remedy| remedy.step_time < WORTH_MENTIONING * step_time);
        sort::by(&mut remedies, |a, b| a.step_time.total_cmp(&b.step_time));

        let (bottleneck, bottleneck_time) = bottleneck(timeline, &placed.flows, unhindered_step);
        Ok(Self { bottleneck, bottleneck_time, hindrances, unhindered_step, remedies })
    }
}

fn hindrances(trainer: &Trainer, placed: &Placed) -> Vec<Hindrance> {
    let model = trainer.communicators.model;
    let cluster = &model.cluster;
    let mut found = Vec::new();
    let faulty_gpus =
        cluster.inner_faults().into_iter().map(|(inner, _)| Rank { node: inner.node, gpu: inner.part.gpu });
    found.extend(Faulty::among(faulty_gpus.filter(|rank| placed.ranks().contains(rank))).map(Hindrance::Gpus));
    let nodes = placed.ranks().iter().map(|rank| rank.node);
    found.extend(Faulty::among(nodes.filter(|&node| trainer.communicators.is_slow_node(node))).map(Hindrance::Nodes));

    let is_slow = |&id: &CableId| cluster.carries(id) && cluster.cable(id).rate < cluster.cable(id).built_rate;
    found.extend(Faulty::among(cluster.cable_ids().filter(is_slow)).map(Hindrance::SlowCables));
    let has_failed = |&id: &CableId| cluster.health(Part::Cable(id)) == Health::Failed;
    found.extend(Faulty::among(cluster.cable_ids().filter(has_failed)).map(Hindrance::FailedCables));

    if model.scenario().collectives.other_traffic.is_some_and(|share| share > 0.0) {
        found.push(Hindrance::OtherTraffic);
    }
    if placed.layout.expert_imbalance > 1.0 && placed.layout.expert_parallel > 1 {
        found.push(Hindrance::UnevenExperts);
    }
    found
}

fn unhindered(model: &Model, placed: &Placed) -> Result<Seconds> {
    let mended = model.variant(Cluster::mend_all);
    let ranks = placed.ranks().to_vec();
    let trainer = Trainer::new(Communicators::among(&mended, ranks.clone())?, Vec::new())?;
    let layout = Layout { expert_imbalance: 1.0, ..placed.layout };
    Ok(trainer.place_on(layout, ranks)?.play(Extent::Ample)?.step.total())
}

fn switches_to_try(trainer: &Trainer, layout: Layout) -> Vec<(Change, Layout)> {
    let mut switches = Vec::new();
    if !layout.is_fp8() && trainer.gpus.entry().fp8_tflops.is_some() {
        switches.push((Change::Fp8, Layout { precision: Precision::Bits8, ..layout }));
    }
    if !layout.overlap {
        switches.push((Change::Overlap, Layout { overlap: true, ..layout }));
    }
    if !layout.expert_overlap && layout.expert_parallel > 1 {
        switches.push((Change::ExpertOverlap, Layout { expert_overlap: true, ..layout }));
    }
    switches
}

fn bottleneck(timeline: &Timeline, flows: &Flows, unhindered_step: Option<Seconds>) -> (Bottleneck, Seconds) {
    let step = &timeline.step;
    let mut causes = vec![
        (Bottleneck::Host, timeline.host_wait),
        (Bottleneck::Bubble, step.bubble),
        (Bottleneck::LostSms, step.lost_sms),
    ];
    for &kind in Parallelism::ALL {
        causes.push((Bottleneck::Communication(kind, link_holding_back(flows, kind)), step.exposed(kind)));
    }
    let mut largest = causes[0];
    for cause in causes {
        if cause.1 > largest.1 {
            largest = cause;
        }
    }

    let kernels = step.compute - timeline.host_wait;
    let hindered = unhindered_step.map_or(Seconds::ZERO, |time| step.total() - time);
    // What a hindrance adds shows in one of the other causes too, so it need only explain half of the largest.
    if hindered > largest.1 / 2.0 && hindered > (1.0 - WORTH_MENTIONING) * step.total() {
        (Bottleneck::Hindrances, hindered)
    } else if kernels > MOSTLY_COMPUTE * step.total() {
        (Bottleneck::Kernels, kernels)
    } else {
        largest
    }
}

fn link_holding_back(flows: &Flows, kind: Parallelism) -> Option<LinkId> {
    let mut lowest_share = HELD_BACK;
    let mut link = None;
    for flow in &flows.list {
        let share = flow.rate() / flow.rate_as_built;
        if flow.exchange.parallelism() == kind && share < lowest_share {
            lowest_share = share;
            link = flow.bottleneck;
        }
    }
    link
}
