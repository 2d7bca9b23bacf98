//! Refuses a new job or partition that could never be used, while its form is still there to be corrected.
//!
//! A scenario that lists one still opens, since the cluster may have changed under it.

use super::{rules_of, wording};
use sim_analysis::model::Model;
use sim_analysis::scheduler::timeline::GiveUpReason;
use sim_analysis::scheduler::{HostShortage, JobId, Jobs, Simulation, Size};
use sim_base::error::{Error, Result, excerpt};
use sim_base::hostlist;
use sim_scenario::catalog::within;
use sim_scenario::schema::workload::Partition;

/// `model` has a new last entry in the list with this key.
pub fn check_new_entry(model: &Model, list: &[&str]) -> Result<()> {
    match list {
        ["workload", "jobs"] => check_new_job(model),
        ["workload", "partitions"] => check_new_partition(model),
        _ => Ok(()),
    }
}

/// `model` has a new value for this key.
pub fn check_changed_key(model: &Model, key: &[&str]) -> Result<()> {
    let workload = &model.scenario().workload;
    if let ["workload", "partitions", index, _] = key
        && let Ok(index) = index.parse::<usize>()
        && let Some(partition) = workload.partitions.get(index)
    {
        return check_nodes_of(partition);
    }
    Ok(())
}

fn check_nodes_of(partition: &Partition) -> Result<()> {
    if let Some(share) = partition.share {
        within(share, 0.0, 1.0, "share").map_err(|error| error.under(&["workload", "partitions"]))?;
    }
    if let Some(host_list) = &partition.nodes {
        hostlist::expand(host_list).map_err(|error| error.under(&["workload", "partitions", "nodes"]))?;
    }
    Ok(())
}

fn check_new_partition(model: &Model) -> Result<()> {
    let Some((new, others)) = model.scenario().workload.partitions.split_last() else {
        return Ok(());
    };
    if others.iter().any(|other| other.name == new.name) {
        let message = format!("there is already a partition called `{}`", excerpt(&new.name));
        return Err(Error::new(message).under(&["workload", "partitions", "name"]));
    }
    check_nodes_of(new)
}

fn check_new_job(model: &Model) -> Result<()> {
    let jobs = Jobs::of_last_listed(model)?;
    // Copies and replicas are all alike, so the first stands for them.
    let Some(job) = jobs.jobs.first().cloned() else {
        return Err(Error::new("a job needs at least one copy").under(&["workload", "jobs", "count"]));
    };
    let simulation = Simulation::new(model, rules_of(model)?, jobs);
    let Some(reason) = simulation.why_never_runs(JobId::new(0)) else {
        return Ok(());
    };

    let mut message = format!("this job could never run: {}", wording::give_up_reason(&reason, &job));
    let memory = model.scenario().workload.jobs.last().and_then(|spec| spec.memory);
    if let (GiveUpReason::FitsNowhere | GiveUpReason::FitsNeitherBoughtNorRented, Some(memory)) = (&reason, memory) {
        message += &format!(" with {memory} of memory per GPU");
    }
    let key = match (&reason, job.size) {
        (GiveUpReason::HostTooSmall(HostShortage::NoNode { resource, .. }), _) => resource.name(),
        (_, Size::Gpus(_)) => "gpus",
        _ => "nodes",
    };
    Err(Error::new(message).under(&["workload", "jobs", key]))
}
