//! A policy and the scenario's own keys, settled into the rules of one simulation.
//!
//! The presets follow what Slurm, PBS, the Kubernetes scheduler and Kueue document, in style only.

use sim_base::error::{Error, Result, excerpt};
use sim_base::terms::scheduling::{JobKind, Placement, Policy};
use sim_base::units::Seconds;
use sim_scenario::schema::workload::{Level, Order, Partition, Preemption, Quotas, Sharing, Workload};
use std::collections::BTreeMap;

/// Slurm's default `PriorityDecayHalfLife`.
const DEFAULT_HALF_LIFE: Seconds = Seconds(7.0 * Seconds::DAY.0);
/// Assumed: sharing a GPU makes a job take a tenth longer.
const DEFAULT_SHARING_OVERHEAD: f64 = 0.1;

/// What later jobs may do while an earlier one is pending.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backfill {
    /// They wait.
    Never,
    /// They start if they do not delay the first pending job (Lifka, 1995).
    Easy,
    /// They start if they delay none of the jobs ahead.
    Conservative,
    /// They start if they fit.
    Unrestricted,
}

/// Which nodes are rented. All but the first serve to compare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Renting {
    /// Those that the scenario names come and go with the queue.
    NamedNodes,
    /// Those are not there at all.
    WithoutNamedNodes,
    /// All nodes are bought.
    Nothing,
    /// The nodes of the first partition come and go with the queue.
    TierOnDemand,
    /// The first partition is not bought, and its jobs run elsewhere, at once.
    TierAtOnce,
}

#[derive(Debug, Clone)]
pub struct Rules {
    pub policy: Policy,
    pub backfill: Backfill,
    pub order: Order,
    /// Of fair-share usage, in seconds.
    pub half_life: Seconds,
    pub quotas: Quotas,
    pub preemption: Preemption,
    /// A pending job holds the nodes that it can get.
    pub is_pod_by_pod: bool,
    pub placement: Placement,
    /// A job must take as few groups of this level as could ever hold it.
    pub level: Option<Level>,
    /// How long a job waits for its level, block or box before it takes any nodes.
    pub level_wait: Seconds,
    /// A job that one site could hold may run on several all the same.
    pub spans_sites: bool,
    pub sharing: Sharing,
    pub sharing_overhead: f64,
    /// The slowdown of a job on a slow node.
    pub slow_factor: f64,
    pub partitions: Vec<Partition>,
    /// When each kind of job may start. A kind that is not listed always may.
    pub windows: BTreeMap<JobKind, Window>,
    /// So many processors stand in for the cluster, with no nodes and no fabric.
    pub flat_pool: Option<u64>,
    pub renting: Renting,
}

/// What a policy sets. The scenario's own keys override it.
struct Preset {
    backfill: Backfill,
    order: Order,
    placement: Placement,
    quotas: Quotas,
    preemption: Preemption,
    is_pod_by_pod: bool,
}

impl Preset {
    fn of(policy: Policy) -> Self {
        let easy = Self {
            backfill: Backfill::Easy,
            order: Order::Arrival,
            placement: Placement::TopologyAware,
            quotas: Quotas::Off,
            preemption: Preemption::Off,
            is_pod_by_pod: false,
        };
        let kubernetes =
            Self { backfill: Backfill::Unrestricted, order: Order::Priority, preemption: Preemption::Requeue, ..easy };
        match policy {
            Policy::Fcfs => Self { backfill: Backfill::Never, ..easy },
            Policy::Easy => easy,
            Policy::Conservative => Self { backfill: Backfill::Conservative, ..easy },
            Policy::Greedy => Self { backfill: Backfill::Unrestricted, ..easy },
            Policy::Priority => Self { order: Order::Priority, ..easy },
            Policy::FairShare => Self { order: Order::FairShare, ..easy },
            Policy::Slurm => Self { backfill: Backfill::Conservative, order: Order::FairShare, ..easy },
            Policy::Pbs => Self { order: Order::Priority, placement: Placement::Pack, ..easy },
            Policy::Kubernetes => Self { placement: Placement::Spread, is_pod_by_pod: true, ..kubernetes },
            Policy::KubernetesGang => Self { placement: Placement::Pack, quotas: Quotas::Borrowing, ..kubernetes },
        }
    }
}

/// Two times of day. It runs over midnight unless `opens` is the earlier.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    opens: Seconds,
    closes: Seconds,
}

impl Window {
    fn parse(text: &str) -> Result<Self> {
        if let Some((opens, closes)) = text.split_once(['-', '–'])
            && let Some(opens) = parse_time_of_day(opens)
            && let Some(closes) = parse_time_of_day(closes)
        {
            return Ok(Self { opens, closes });
        }
        Err(Error::new(format!("`{}` is not a window such as \"20:00-08:00\"", excerpt(text))))
    }

    fn contains(self, time_of_day: Seconds) -> bool {
        if self.opens < self.closes {
            self.opens <= time_of_day && time_of_day < self.closes
        } else {
            self.opens <= time_of_day || time_of_day < self.closes
        }
    }
}

/// Reads `20`, `20:30` or `20.30`.
fn parse_time_of_day(text: &str) -> Option<Seconds> {
    let text = text.trim();
    let (hours, minutes) = text.split_once([':', '.']).unwrap_or((text, "0"));
    let hours: u8 = hours.parse().ok()?;
    let minutes: u8 = minutes.parse().ok()?;
    if hours > 24 || minutes >= 60 {
        return None;
    }
    Some(since_midnight(Seconds::HOUR * f64::from(hours) + Seconds::MINUTE * f64::from(minutes)))
}

/// The workload starts at midnight.
fn since_midnight(time: Seconds) -> Seconds {
    Seconds(time.0 % Seconds::DAY.0)
}

impl Rules {
    pub fn new(workload: &Workload, policy: Policy) -> Result<Self> {
        let preset = Preset::of(policy);
        let mut windows = BTreeMap::new();
        for (&kind, text) in &workload.windows {
            let window = Window::parse(text).map_err(|error| error.under(&["windows", kind.name()]))?;
            windows.insert(kind, window);
        }
        let states_quotas = workload.teams.values().any(|team| team.quota.is_some());
        let default_quotas = if states_quotas { Quotas::Borrowing } else { preset.quotas };
        Ok(Self {
            policy,
            backfill: preset.backfill,
            order: workload.order.unwrap_or(preset.order),
            half_life: workload.half_life.unwrap_or(DEFAULT_HALF_LIFE),
            quotas: workload.quotas.unwrap_or(default_quotas),
            preemption: workload.preemption.unwrap_or(preset.preemption),
            is_pod_by_pod: preset.is_pod_by_pod,
            placement: workload.placement.unwrap_or(preset.placement),
            level: workload.level,
            level_wait: workload.level_wait.unwrap_or(Seconds::FOREVER),
            spans_sites: workload.span_sites,
            sharing: workload.sharing.unwrap_or(Sharing::Gpus),
            sharing_overhead: workload.sharing_overhead.unwrap_or(DEFAULT_SHARING_OVERHEAD),
            slow_factor: workload.slow_factor(),
            partitions: workload.partitions.clone(),
            windows,
            flat_pool: workload.flat_pool.map(u64::from),
            renting: Renting::NamedNodes,
        })
    }

    /// Whether a job that does not fit can still do something: preempt others, or hold a part of its nodes.
    pub(super) fn jobs_act_without_room(&self) -> bool {
        self.preemption != Preemption::Off || self.is_pod_by_pod
    }

    /// When a job of this kind may next start. None if it may start now.
    pub(super) fn next_window(&self, kind: JobKind, now: Seconds) -> Option<Seconds> {
        let window = self.windows.get(&kind)?;
        let time_of_day = since_midnight(now);
        if window.contains(time_of_day) {
            return None;
        }
        let midnight = now - time_of_day;
        let opens_today = midnight + window.opens;
        Some(if time_of_day < window.opens { opens_today } else { opens_today + Seconds::DAY })
    }
}
