//! The words for the scheduler's enums.

use super::ranking;
use sim_analysis::scheduler::compare::Setup;
use sim_analysis::scheduler::iops::Requests;
use sim_analysis::scheduler::timeline::{Ending, GiveUpReason};
use sim_analysis::scheduler::workload::{NodeList, Notice};
use sim_analysis::scheduler::{HostShortage, Job, NodeFault, Rejection, Size};
use sim_base::error::excerpt;
use sim_base::terms::scheduling::JobKind;
use sim_base::units::{Bandwidth, Bytes};
use sim_base::words::{counted, grouped, rounded, some_of};
use sim_scenario::schema::HostResource;
use sim_scenario::schema::workload::Separate;

/// Rounding that adds less work than this is not worth a word.
const MIN_NOTABLE_INFLATION: f64 = 1.01;
const INFLATION_DIGITS: i32 = 3;
const RATE_DIGITS: i32 = 3;

pub fn size(size: Size) -> String {
    match size {
        Size::Nodes(count) => counted(count as usize, "node"),
        Size::Processors(count) => counted(count as usize, "processor"),
        Size::Gpus(count) if count < 1.0 => format!("{} GPU", rounded(count, 2)),
        Size::Gpus(count) => counted(count.ceil() as usize, "GPU"),
    }
}

pub fn ending(ending: Ending) -> &'static str {
    match ending {
        Ending::Done => "done",
        Ending::TimedOut => "killed at its limit",
        Ending::Preempted => "preempted",
        Ending::Failed => "failed",
        Ending::Held => "held",
    }
}

pub fn give_up_reason(reason: &GiveUpReason, job: &Job) -> String {
    match *reason {
        GiveUpReason::Rejected => rejection(job),
        GiveUpReason::FitsNowhere => {
            format!("it needs {}, and no nodes that it may use, of one type and connected, hold that", size(job.size))
        }
        GiveUpReason::FitsNeitherBoughtNorRented => format!(
            "it needs {}, and neither the bought nor the rented nodes that it may use, of one type and connected, \
             hold that alone",
            size(job.size)
        ),
        GiveUpReason::HostTooSmall(shortage) => host_shortage(shortage, job),
        GiveUpReason::LargerThanQuota => format!("it needs {}, which is more than its team's quota", size(job.size)),
        GiveUpReason::DeadlinePassed => "its hours passed while it waited".to_owned(),
        GiveUpReason::Unroutable(ref cause) => format!("its traffic could not be routed ({cause})"),
        GiveUpReason::WouldWaitForever(reason) => format!("it would wait for ever ({})", reason.explanation()),
        GiveUpReason::CancelledByPreemption => "it was cancelled to make room".to_owned(),
        GiveUpReason::KeptFailing { failures } => format!("it failed {failures} times in a row before any checkpoint"),
        GiveUpReason::EventLimit { limit } => format!("the run passed the limit of {} events", grouped(limit)),
    }
}

/// `amount` is in cores or bytes.
fn host_amount(resource: HostResource, amount: u64) -> String {
    match resource {
        HostResource::Cores => counted(amount as usize, "core"),
        HostResource::Ram => format!("{} of RAM", Bytes(amount).volume()),
        HostResource::Nvme => format!("{} of NVMe", Bytes(amount).volume()),
    }
}

/// Such as "4 nodes, 700 GB of RAM": its size, and what it needs on each node.
pub fn size_and_needs(job: &Job) -> String {
    let mut pieces = vec![size(job.size)];
    pieces.extend(host_needs(job));
    pieces.join(", ")
}

fn host_needs(job: &Job) -> Vec<String> {
    let mut needs = Vec::new();
    for &resource in HostResource::ALL {
        if let Some(amount) = job.host_needs().amount(resource) {
            needs.push(host_amount(resource, amount));
        }
    }
    needs
}

fn host_shortage(shortage: HostShortage, job: &Job) -> String {
    let needs = host_needs(job).join(" and ");
    match shortage {
        HostShortage::NoNode { resource, most } => format!(
            "it needs {} on a node, and no node that it may use has more than {}",
            host_amount(resource, job.host_needs().amount(resource).unwrap_or(0)),
            host_amount(resource, most)
        ),
        HostShortage::TooFewNodes(0) => format!("it needs {needs} on a node, and no node that it may use has all that"),
        HostShortage::TooFewNodes(count) => format!(
            "it needs {} with {needs} on each node, and can get at most {}, of one type and connected",
            size(job.size),
            counted(count, "such node")
        ),
    }
}

fn rejection(job: &Job) -> String {
    match job.rejection() {
        Some(Rejection::UnusableNode { name, fault }) => format!("it asks for `{name}`, which {}", of_one_node(*fault)),
        Some(Rejection::BadKey(cause)) => cause.message.clone(),
        None => "it was rejected".to_owned(),
    }
}

fn of_one_node(fault: NodeFault) -> &'static str {
    match fault {
        NodeFault::Missing => "is not in the cluster",
        NodeFault::Failed => "has failed",
        NodeFault::FailedGpu => "has a failed GPU",
        NodeFault::Switch => "is a switch",
        NodeFault::NotCompute => "is not a compute node",
        NodeFault::ListedTwice => "it lists twice",
        NodeFault::InEarlierPartition => "is in an earlier partition",
    }
}

fn of_several_nodes(fault: NodeFault) -> &'static str {
    match fault {
        NodeFault::Missing => "are not in the cluster",
        NodeFault::Failed => "have failed",
        NodeFault::FailedGpu => "have failed GPUs",
        NodeFault::Switch => "are switches",
        NodeFault::NotCompute => "are not compute nodes",
        NodeFault::ListedTwice => "it lists twice",
        NodeFault::InEarlierPartition => "are in an earlier partition",
    }
}

fn node_list(list: &NodeList) -> String {
    match list {
        NodeList::Partition(name) => format!("The partition `{}`", excerpt(name)),
        NodeList::Rented => "`workload.rented`".to_owned(),
        NodeList::SlowNodes => "`slow_nodes`".to_owned(),
    }
}

fn nodes_left_out(list: &NodeList, fault: NodeFault, names: &[String]) -> String {
    let fault = if names.len() == 1 { of_one_node(fault) } else { of_several_nodes(fault) };
    format!("{} goes without {}, which {fault}.", node_list(list), some_of(names))
}

fn failures_left_out(parts: &[String]) -> String {
    let failures = counted(parts.len(), "scheduled failure");
    format!("Left out {failures}, because the cluster has no {}.", some_of(parts))
}

fn teams_spelt_alike(groups: &[Vec<String>]) -> String {
    let groups: Vec<String> = groups.iter().map(|names| format!("`{}`", names.join("` and `"))).collect();
    format!(
        "Teams whose names differ only by case or punctuation are counted apart: {}. \
         If they are one team, spell it one way.",
        some_of(&groups)
    )
}

fn log_scaled(processors: usize, nodes: usize, inflation: f64) -> String {
    let scaled = format!(
        "The log's {} are scaled to the cluster's {}, and each job is rounded up.",
        counted(processors, "processor"),
        counted(nodes, "node")
    );
    if inflation < MIN_NOTABLE_INFLATION {
        return scaled;
    }
    format!(
        "{scaled} That makes {} times the work, so the waits are not those of the log's own machine. \
         A flat pool of {} plays the log at its own size.",
        rounded(inflation, INFLATION_DIGITS),
        counted(processors, "processor")
    )
}

fn pool_guessed(size: usize, is_largest_job: bool) -> String {
    let basis = if is_largest_job { "its largest job" } else { "the most that ran at once" };
    format!(
        "The log does not state its machine's size, so the pool of {} is only as large as {basis}, and the waits \
         may be far too long. Give the real size with `--processors` or `flat_pool`.",
        grouped(size)
    )
}

pub fn notice(notice: &Notice) -> String {
    match notice {
        Notice::FromLog(text) => text.clone(),
        Notice::LogScaled { processors, nodes, inflation } => log_scaled(*processors, *nodes, *inflation),
        Notice::LogTimesScaled { time_unit } => format!("`time_unit` makes each second of the log {time_unit}."),
        Notice::LogHasNoProcessors => {
            "`processors_per_node` has no effect, because the log's sizes are not processors.".to_owned()
        }
        Notice::PoolGuessed { size, is_largest_job } => pool_guessed(*size, *is_largest_job),
        Notice::LogJobsWithoutGpus(count) => {
            format!("{} skipped for having no GPU, as sizes are GPUs.", counted(*count, "row"))
        }
        Notice::LoggedNeedsCutDown(count) => format!(
            "For {}, the logged CPUs or memory are more than a node here has, and are cut down to that.",
            counted(*count, "job")
        ),
        Notice::Replayed(names) => ranking::replayed(names),
        Notice::NotReplayed(names) => ranking::not_replayed(names),
        Notice::NothingToReplay => {
            "The jobs are scheduled anew: `replay` needs a log with start times and node lists, and no flat pool."
                .to_owned()
        }
        Notice::OtherJobsNotReplayed => {
            "The scenario's other jobs are left out, unless the log's are scheduled anew.".to_owned()
        }
        Notice::NodesLeftOut { list, fault, names } => nodes_left_out(list, *fault, names),
        Notice::ListLeftOut { list, cause } => format!("{} has no nodes: {}.", node_list(list), cause.message),
        Notice::FailuresLeftOut { parts } => failures_left_out(parts),
        Notice::TeamsWithoutJobs(teams) => {
            format!("No job belongs to {}, for which the scenario has a quota, shares or a partition.", some_of(teams))
        }
        Notice::TeamsSpeltAlike(groups) => teams_spelt_alike(groups),
        Notice::HostResourceUnstated(resource) => format!(
            "Jobs ask for `{resource}`, which some nodes do not state. Those nodes are taken to have enough for any job."
        ),
        Notice::NotStaged => {
            "Some checkpoints went straight to storage, because their nodes have too little `nvme`, or state none."
                .to_owned()
        }
        Notice::IopsLimit { requests, size, rate } => iops_limit(*requests, *size, *rate),
        Notice::NoStorage => "There are no storage nodes, so reads and checkpoints take no time.".to_owned(),
    }
}

fn iops_limit(requests: Requests, size: Bytes, rate: Bandwidth) -> String {
    let what = match requests {
        Requests::Samples => "samples",
        Requests::Checkpoints => "checkpoints and output in requests",
    };
    let rate = rounded(rate.gbytes_per_second(), RATE_DIGITS);
    format!("With {what} of {size}, its IOPS hold each storage node to {rate} GB/s, below the rate of its disks.")
}

/// Such as "training", "physics, vision" or "batch of physics".
fn separated(separate: &Separate) -> String {
    let kinds: Vec<&str> = separate.kinds.iter().map(|kind| kind.name()).collect();
    let teams = &separate.teams;
    match (kinds.is_empty(), teams.is_empty()) {
        (true, true) => JobKind::Training.to_string(),
        (true, false) => some_of(teams),
        (false, true) => some_of(&kinds),
        (false, false) => format!("{} of {}", some_of(&kinds), some_of(teams)),
    }
}

pub fn setup(setup: Setup, separate: &Separate) -> String {
    let tier = separated(separate);
    match setup {
        Setup::Policy(policy) => policy.to_string(),
        Setup::Placement(placement) => placement.to_string(),
        Setup::OneCluster { nodes } => format!("one cluster of {}", counted(nodes, "node")),
        Setup::TwoTiers { separate_nodes, other_nodes } if separate.is_given() => {
            format!("two tiers, {separate_nodes} for {tier} and {other_nodes} for the rest")
        }
        Setup::TwoTiers { separate_nodes, other_nodes } => {
            format!("two tiers, {separate_nodes} for {tier} and {other_nodes}")
        }
        Setup::RentedTier { owned_nodes } if separate.is_given() => {
            format!("{}, and rented ones for {tier}", counted(owned_nodes, "node"))
        }
        Setup::RentedTier { owned_nodes } => format!("{} and rented {tier}", counted(owned_nodes, "node")),
    }
}
