//! One job as it was submitted, with every default settled.

use super::communication::{Communication, Communicator};
use super::ids::TeamId;
use super::machine::Allocation;
use sim_base::error::Error;
use sim_base::ids::DeviceId;
use sim_base::terms::scheduling::JobKind;
use sim_base::units::{Bytes, Seconds};
use sim_scenario::schema::HostResources;
use sim_scenario::schema::workload::JobPattern;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Size {
    Nodes(u32),
    /// Below one, a part of a GPU. Above a node's GPUs, it takes whole nodes.
    Gpus(f64),
    /// Of a flat pool.
    Processors(u32),
}

impl Size {
    pub fn amount(self) -> f64 {
        match self {
            Self::Nodes(count) | Self::Processors(count) => count.into(),
            Self::Gpus(count) => count,
        }
    }

    pub fn is_part_of_a_gpu(self) -> bool {
        matches!(self, Self::Gpus(count) if count < 1.0)
    }
}

/// Why a name in a list of nodes is of no use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NodeFault {
    Missing,
    Failed,
    /// It is drained, because one of its GPUs has failed.
    FailedGpu,
    Switch,
    NotCompute,
    ListedTwice,
    InEarlierPartition,
}

/// Why a job is turned away when it is submitted.
#[derive(Debug, Clone)]
pub enum Rejection {
    /// The first name of its node list that it cannot run on.
    UnusableNode { name: String, fault: NodeFault },
    /// Its host list is malformed, its partition or pool does not exist, or its GPUs cannot train or serve the model.
    BadKey(Error),
}

/// What few jobs have. It is kept apart so that a log of a million jobs stays small.
#[derive(Debug, Clone, Default)]
pub struct Constraints {
    pub memory_per_gpu: Bytes,
    /// The cores, RAM and NVMe that it needs on each of its nodes.
    pub host: HostResources,
    /// An index of the cluster's node types.
    pub node_type: Option<usize>,
    pub partition: Option<String>,
    /// The very nodes that it must run on, as with Slurm's `--nodelist`; empty if any will do.
    pub node_list: Vec<DeviceId>,
    pub rejection: Option<Rejection>,
    /// The index of the service that it is a replica of.
    pub service: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Job {
    pub name: Box<str>,
    pub kind: JobKind,
    pub team: TeamId,
    pub size: Size,
    pub submit: Seconds,
    /// On a perfect fabric; for a logged job, when well placed and alone; with a message size, its computing alone.
    pub run_time: Seconds,
    pub is_logged: bool,
    pub time_limit: Option<Seconds>,
    pub communication: Communication,
    pub pattern: JobPattern,
    pub priority: i32,
    pub is_preemptible: bool,
    pub constraints: Option<Arc<Constraints>>,
}

fn default_priority(kind: JobKind) -> i32 {
    match kind {
        JobKind::Batch => 0,
        JobKind::Simulation => 1,
        JobKind::Training => 2,
        JobKind::Inference => 3,
    }
}

impl Job {
    /// A job with the defaults of its kind.
    pub(super) fn new(
        name: impl Into<Box<str>>,
        kind: JobKind,
        size: Size,
        run_time: Seconds,
        communication: Communication,
    ) -> Self {
        Self {
            name: name.into(),
            kind,
            team: TeamId::default(),
            size,
            submit: Seconds::ZERO,
            run_time,
            is_logged: false,
            time_limit: None,
            communication: if kind == JobKind::Batch { Communication::NONE } else { communication },
            pattern: if kind == JobKind::Simulation { JobPattern::Halo } else { JobPattern::Ring },
            priority: default_priority(kind),
            is_preemptible: kind != JobKind::Inference,
            constraints: None,
        }
    }

    pub(super) fn communicator<'a>(&self, allocation: &'a Allocation) -> Communicator<'a> {
        Communicator {
            pattern: self.pattern,
            communication: self.communication,
            nodes: &allocation.nodes,
            gpus: &allocation.gpus,
        }
    }

    /// Whether the two need as much, of the same nodes.
    pub(super) fn asks_for_the_same_as(&self, other: &Self) -> bool {
        if self.size != other.size {
            return false;
        }
        match (&self.constraints, &other.constraints) {
            (None, None) => true,
            (Some(own), Some(theirs)) => {
                let needs_as_much = own.memory_per_gpu == theirs.memory_per_gpu && own.host == theirs.host;
                let has_same_pool = own.node_type == theirs.node_type && own.partition == theirs.partition;
                needs_as_much && has_same_pool && own.node_list == theirs.node_list
            }
            (None, Some(_)) | (Some(_), None) => false,
        }
    }

    /// How long backfill expects it to run.
    pub(super) fn estimate(&self) -> Seconds {
        self.time_limit.unwrap_or(self.run_time)
    }

    /// Empty if any nodes will do.
    pub(super) fn node_list(&self) -> &[DeviceId] {
        match &self.constraints {
            Some(constraints) => &constraints.node_list,
            None => &[],
        }
    }

    /// What it needs on each of its nodes.
    pub fn host_needs(&self) -> HostResources {
        match &self.constraints {
            Some(constraints) => constraints.host,
            None => HostResources::NONE,
        }
    }

    pub fn rejection(&self) -> Option<&Rejection> {
        self.constraints.as_ref()?.rejection.as_ref()
    }

    pub(super) fn service(&self) -> Option<usize> {
        self.constraints.as_ref()?.service
    }

    /// Whether it is one replica of an inference service.
    pub fn is_replica(&self) -> bool {
        self.service().is_some()
    }

    /// A replica ends when its hours do, however late it started. Other jobs have no deadline.
    pub(super) fn deadline(&self) -> Seconds {
        if self.is_replica() { self.submit + self.run_time } else { Seconds::FOREVER }
    }
}
