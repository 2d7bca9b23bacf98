//! One moment of a played workload: who runs, who waits, and who slows whom.

use super::colours::RunColours;
use super::{events, wording};
use sim_analysis::model::Model;
use sim_analysis::scheduler::playback::{
    LargestFit, LinkLoad, PendingState, RentedNodes, RunningState, SlowdownCause, Snapshot,
};
use sim_analysis::scheduler::site_use;
use sim_analysis::scheduler::timeline::{Activity, Failed, GiveUpReason, Pace, Run, Timeline};
use sim_base::hostlist;
use sim_base::ids::{DeviceId, LinkId};
use sim_base::units::{Bandwidth, Seconds};
use sim_base::words::{counted, excerpt, grouped, some_of};
use sim_fabric::resources::{Resource, ResourceKind};
use sim_scenario::schema::workload::Level;
use sim_view::jobs::{JobLoad, Moment, RunningJob, WaitingJob};

/// Watching begins at the start of one of the first runs, so that most of the workload still lies ahead.
const EARLY_RUNS: usize = 40;
/// More jobs than this make a picture no livelier.
const ENOUGH_JOBS: usize = 5;

/// An early time when several large jobs run, which is a good place to start watching.
pub fn lively_time(timeline: &Timeline) -> Seconds {
    let early = &timeline.runs[..timeline.runs.len().min(EARLY_RUNS)];
    // Going backwards makes the earliest win among equals.
    let liveliest = early.iter().rev().max_by_key(|run| liveliness(early, run.start));
    liveliest.map_or(Seconds::ZERO, |run| run.start)
}

/// A large job counts for more than its nodes, since it also lights up the fabric.
fn liveliness(runs: &[Run], time: Seconds) -> usize {
    let mut job_count = 0;
    let mut weight = 0;
    for run in runs.iter().filter(|run| run.is_running_at(time)) {
        let nodes = run.allocation.nodes.len().max(1);
        job_count += 1;
        weight += nodes * (1 + nodes.ilog2() as usize);
    }
    job_count.min(ENOUGH_JOBS) * weight
}

pub fn describe(model: &Model, timeline: &Timeline, colours: &RunColours, snapshot: Snapshot) -> Moment {
    let job_load =
        |of_link: &LinkLoad| JobLoad { link: of_link.link, load: of_link.load as f32, job: of_link.job as u32 };
    let mut summary = summary(model, &snapshot);
    if let Some(rented) = rented_nodes(model, &snapshot.rented) {
        summary += &format!(" {rented}");
    }
    if let Some(rejection) = last_rejection(timeline, snapshot.from) {
        summary += &format!(" {rejection}");
    }
    Moment {
        from: snapshot.from.0,
        until: snapshot.until.0,
        summary,
        running: snapshot.running.iter().map(|state| running_job(model, timeline, colours, state)).collect(),
        waiting: snapshot.pending.iter().map(|state| waiting_job(timeline, state)).collect(),
        loads: snapshot.link_loads.iter().map(job_load).collect(),
        shared_loads: snapshot.shared_loads.iter().map(job_load).collect(),
        events: snapshot.events.iter().map(|&event| events::describe(model, timeline, colours, event)).collect(),
        down: snapshot.down,
        released_nodes: indices(&snapshot.rented.released),
        idle_rented_nodes: indices(&snapshot.rented.idle),
    }
}

fn indices(nodes: &[DeviceId]) -> Vec<u32> {
    nodes.iter().map(|node| node.index() as u32).collect()
}

/// None if no node is rented on demand.
fn rented_nodes(model: &Model, rented: &RentedNodes) -> Option<String> {
    let total = rented.up.len() + rented.starting.len() + rented.released.len();
    if total == 0 {
        return None;
    }
    let mut sentence = format!("Rented nodes up: {} of {}", grouped(rented.up.len()), grouped(total));
    if !rented.up.is_empty() {
        let names: Vec<&str> = rented.up.iter().map(|&node| model.cluster.name(node)).collect();
        sentence += &format!(" ({})", excerpt(&hostlist::compress(&names)));
    }
    if !rented.starting.is_empty() {
        sentence += &format!(", and {} starting", grouped(rented.starting.len()));
    }
    Some(sentence + ".")
}

fn summary(model: &Model, snapshot: &Snapshot) -> String {
    let running = counted(snapshot.running.len(), "job");
    let slowed_count = snapshot.running.iter().filter(|state| state.slowed_by.is_some()).count();
    let slowed = if slowed_count == 0 { "none".to_owned() } else { grouped(slowed_count) };
    let mut summary = format!("{running} running, {slowed} slowed, {} waiting.", grouped(snapshot.pending_count));
    let mut parts_down = 0;
    for &failed in &snapshot.failed {
        match failed {
            Failed::Site(site) => summary += &format!(" The site {} is down.", model.cluster.site_name(site)),
            Failed::Part(_) => parts_down += 1,
        }
    }
    if parts_down > 0 {
        summary += &format!(" {} down.", counted(parts_down, "part"));
    }
    format!("{summary} Largest that would fit: {}.", largest_fit(snapshot.largest_fit))
}

/// A rejected job neither runs nor waits, and would otherwise vanish without a word.
fn last_rejection(timeline: &Timeline, time: Seconds) -> Option<String> {
    for given_up in timeline.given_up.iter().rev() {
        let job = timeline.job(given_up.job);
        if given_up.reason == GiveUpReason::Rejected && job.submit <= time {
            return Some(format!("Rejected {}: {}.", job.name, wording::give_up_reason(&given_up.reason, job)));
        }
    }
    None
}

fn largest_fit(fit: LargestFit) -> String {
    match fit {
        LargestFit::Nothing => "none".to_owned(),
        LargestFit::Processors(count) => counted(count, "processor"),
        LargestFit::Gpus(count) => counted(count, "GPU"),
        LargestFit::Nodes(count) => counted(count, "node"),
        LargestFit::NodesAtSites { nodes, at_one_site } => {
            format!("{} at one site, of {} idle", counted(at_one_site, "node"), grouped(nodes))
        }
        LargestFit::NodesWithLevel { nodes, in_one_group, level } => {
            let group = if level == Level::Domain { "NVLink domain" } else { level.name() };
            format!("{}, or {in_one_group} in one {group}", counted(nodes, "node"))
        }
    }
}

fn waiting_job(timeline: &Timeline, state: &PendingState) -> WaitingJob {
    let job = timeline.job(state.job);
    WaitingJob {
        id: state.job.index() as u32,
        name: job.name.to_string(),
        team: timeline.jobs.teams[job.team].clone(),
        size: wording::size_and_needs(job),
        reason: state.reason,
    }
}

fn running_job(model: &Model, timeline: &Timeline, colours: &RunColours, state: &RunningState) -> RunningJob {
    let run = &timeline.runs[state.run];
    let job = timeline.job(run.job);
    let mut doing = match state.pace.activity {
        Activity::Computing if state.pace.rate > Bandwidth::ZERO => format!("{}, {}", job.kind, job.pattern),
        Activity::Computing => job.kind.to_string(),
        Activity::Booting => "waits for its rented nodes to start".to_owned(),
        Activity::Staging => "writing to local NVMe".to_owned(),
        Activity::AwaitingDrain => "waits for its last checkpoint to drain".to_owned(),
        Activity::Restarting => "restarting".to_owned(),
        Activity::Reading => "reading".to_owned(),
        Activity::Writing => "writing".to_owned(),
        Activity::Holding => format!("holds {} idle", counted(run.allocation.nodes.len().max(1), "node")),
    };
    if state.pace.activity == Activity::Computing && state.pace.drain_rate > Bandwidth::ZERO {
        doing += ", draining";
    }
    if model.cluster.site_count() > 1 {
        match site_use::sites_of(&model.cluster, run)[..] {
            [] => {}
            [site] => doing += &format!(", at {}", model.cluster.site_name(site)),
            ref sites => doing += &format!(", across {}", counted(sites.len(), "site")),
        }
    }
    let bottleneck = match state.slowed_by {
        Some(SlowdownCause::Bottleneck { link, .. }) if model.resources().kind(link) == ResourceKind::Cable => {
            Some(link)
        }
        _ => None,
    };
    let cause = match &state.slowed_by {
        Some(cause) => slowdown_cause(model, timeline, cause, state.pace),
        None => String::new(),
    };
    RunningJob {
        id: run.job.index() as u32,
        colour: colours.of(state.run),
        name: job.name.to_string(),
        team: timeline.jobs.teams[job.team].clone(),
        size: wording::size_and_needs(job),
        doing,
        nodes: indices(&run.allocation.nodes),
        slowdown: state.pace.slowdown,
        is_slowed: !matches!(state.slowed_by, None | Some(SlowdownCause::OwnCollectives)),
        bottleneck,
        cause,
    }
}

fn slowdown_cause(model: &Model, timeline: &Timeline, cause: &SlowdownCause, pace: Pace) -> String {
    match cause {
        SlowdownCause::Bottleneck { link, shared_with } => {
            let name = resource_name(model, *link, pace);
            if shared_with.is_empty() {
                return name;
            }
            let others: Vec<&str> = shared_with.iter().map(|&job| &*timeline.job(job).name).collect();
            format!("{name}, shared with {}", some_of(&others))
        }
        SlowdownCause::NoRoute => "no route".to_owned(),
        SlowdownCause::SlowNode(node) => format!("the slow {}", model.cluster.name(*node)),
        SlowdownCause::OwnCollectives => "its own collectives".to_owned(),
        SlowdownCause::SharedGpu => "a shared GPU".to_owned(),
    }
}

pub fn resource_name(model: &Model, link: LinkId, pace: Pace) -> String {
    match model.resources().describe(link) {
        Resource::Cable(cable) => model.cluster.cable_name(cable),
        Resource::InNode { node, .. } => format!("a link inside {}", model.cluster.name(node)),
        Resource::Disks(node) if pace.has_small_requests => format!("the IOPS of {}", model.cluster.name(node)),
        Resource::Disks(node) => format!("the disks of {}", model.cluster.name(node)),
    }
}
