//! Failures of nodes, and checkpoints, in words and figures.

use super::wording::estimate;
use sim_analysis::model::Model;
use sim_analysis::reliability::Reliability;
use sim_base::certainty::Certainty;
use sim_base::error::Result;
use sim_base::units::Seconds;
use sim_base::words::{counted, grouped, percent, rounded};
use sim_view::figure::Figure;
use sim_view::plans::Plan;
use sim_view::scene::chart::axis::Unit;
use sim_view::scene::chart::{Chart, Series};

/// For one job on all the nodes that take work.
pub fn plan(model: &Model) -> Result<Plan> {
    let nodes = model.workers();
    let job = Reliability::new(model, &nodes)?;

    let mut notes = Vec::new();
    if job.is_storage_assumed {
        notes.push("There are no storage nodes, so each node is assumed to read and write 1 GB/s.".to_owned());
    }
    notes.extend(storage_notes(model, &job));
    let failures = &model.scenario().workload.failures;
    if failures.cable_rate > 0.0 || failures.switch_rate > 0.0 {
        notes
            .push("Only nodes fail here. The failure rates of cables and switches apply to scheduled jobs.".to_owned());
    }
    notes.push("See Failures for what the loss of a switch, a cable, a rack or a site takes down.".to_owned());
    let gpus_per_node = model.cluster.gpus(nodes[0]).max(1);
    Ok(Plan {
        sentence: sentence(&job),
        figures: figures(&job),
        charts: if job.can_fail() { vec![scaling_chart(&job, gpus_per_node)] } else { Vec::new() },
        notes,
        ..Plan::default()
    })
}

fn storage_notes(model: &Model, job: &Reliability) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(direct) = job.without_staging() {
        let mut note = format!(
            "A staged checkpoint drains to storage in {}, and counts only then. The interval is no shorter than that.",
            direct.checkpoint_time
        );
        if job.can_fail() {
            let useful = percent(direct.useful_share(direct.best_interval()));
            note += &format!(" Without staging, {useful} of the time would be useful.");
        }
        notes.push(note);
    } else if model.scenario().workload.storage.stage_checkpoints {
        notes.push("Checkpoints are not staged, because some nodes have too little `nvme`, or state none.".to_owned());
    }
    if job.do_iops_limit_writing {
        notes.push("The storage nodes' IOPS limit how fast a checkpoint is written to them.".to_owned());
    }
    if job.do_iops_limit_reading {
        notes.push("The storage nodes' IOPS limit how fast a restart reads.".to_owned());
    }
    notes
}

fn sentence(job: &Reliability) -> String {
    let nodes = counted(job.nodes, "node");
    if !job.can_fail() {
        return format!("With a node failure rate of 0, a job on all {nodes} never fails and needs no checkpoints.");
    }
    let mttf = job.mean_time_to_failure();
    let interval = job.best_interval();
    let useful = percent(job.useful_share(interval));
    format!(
        "A job on all {nodes} fails every {mttf}, as an estimate. \
        With a checkpoint every {interval}, {useful} of its time is useful."
    )
}

pub fn figures(job: &Reliability) -> Vec<Figure> {
    let nodes = counted(job.nodes, "node");
    let failure_rate = rounded(job.failures_per_thousand_node_days(), 3);
    let mttf = job.mean_time_to_failure();
    let interval = job.best_interval();
    let useful_share = if job.can_fail() { job.useful_share(interval) } else { 1.0 };
    let time_or_never = |key: &str, label: &str, time: Seconds| {
        if job.can_fail() {
            estimate(key, label, time.0, time)
        } else {
            Figure::new(key, label, "never", Certainty::Estimate)
        }
    };
    let spares = job.spares();
    let destination = if job.drain_time.is_some() { "their own NVMe" } else { "storage" };
    vec![
        time_or_never("time-to-failure", "Time to failure", mttf).explained(
            "How long a job on all nodes runs, in the mean, before one of them fails.",
            format!("{nodes} at {failure_rate} failures per 1,000 node-days."),
        ),
        estimate("checkpoint", "Writing a checkpoint", job.checkpoint_time.0, job.checkpoint_time).explained(
            "How long the job stands still to save itself.",
            format!("{} from all nodes at once to {destination}.", job.checkpoint_size),
        ),
        time_or_never("interval", "Best interval", interval).explained(
            "The work between checkpoints that loses the least time.",
            "Where writing more often costs as much as it saves.",
        ),
        estimate("useful-time", "Useful time", useful_share, percent(useful_share)).explained(
            "The share of the time that is training and is kept.",
            format!("Daly's formula, with {} to restart and read.", job.restart_time),
        ),
        estimate("spares", "Spare nodes", spares as f64, grouped(spares)).explained(
            "Enough to stand in for all the nodes in repair, 99% of the time.",
            format!("With {} to repair a node.", job.repair_time),
        ),
    ]
}

fn scaling_chart(job: &Reliability, gpus_per_node: usize) -> Chart {
    let mut points = Vec::new();
    for size in job.scaling() {
        points.push(((size.nodes * gpus_per_node) as f64, size.mean_time_to_failure.0));
    }
    Chart::new("Time to failure against GPUs", [Unit::Ranks, Unit::Seconds], vec![Series::new("time", 0, points)])
}
