//! Each job's times and nodes, as a CSV table.

use super::wording;
use sim_analysis::model::Model;
use sim_analysis::scheduler::JobId;
use sim_analysis::scheduler::timeline::{FirstAndLast, GiveUpReason, Timeline};
use sim_base::escape::csv_table;
use sim_base::hostlist;
use sim_base::units::Seconds;
use std::collections::BTreeMap;
use std::iter::once;

const HEADER: [&str; 11] =
    ["job", "team", "kind", "size", "submit_s", "start_s", "end_s", "wait_s", "run_time_s", "outcome", "nodes"];
/// Times are rounded to milliseconds.
const STEPS_PER_SECOND: f64 = 1e3;

type Row = [String; HEADER.len()];

/// The cells that are empty for a job that never started.
#[derive(Default)]
struct RunCells {
    start: String,
    end: String,
    wait: String,
    ending: String,
    nodes: String,
}

pub fn job_table(model: &Model, timeline: &Timeline) -> String {
    let runs = timeline.first_and_last_runs();
    let reasons: BTreeMap<JobId, &GiveUpReason> =
        timeline.given_up.iter().map(|given_up| (given_up.job, &given_up.reason)).collect();
    let rows = JobId::range(runs.len()).map(|job| row(model, timeline, job, runs[job], reasons.get(&job).copied()));
    csv_table(once(HEADER.map(str::to_owned)).chain(rows))
}

fn row(
    model: &Model,
    timeline: &Timeline,
    id: JobId,
    runs: Option<FirstAndLast>,
    give_up_reason: Option<&GiveUpReason>,
) -> Row {
    let job = timeline.job(id);
    let cells = match runs {
        Some(runs) => run_cells(model, timeline, runs, job.submit),
        None => RunCells::default(),
    };
    let outcome = match give_up_reason {
        Some(reason) => wording::give_up_reason(reason, job),
        None => cells.ending,
    };
    [
        job.name.to_string(),
        timeline.jobs.teams[job.team].clone(),
        job.kind.to_string(),
        wording::size(job.size),
        time_cell(job.submit),
        cells.start,
        cells.end,
        cells.wait,
        time_cell(job.run_time),
        outcome,
        cells.nodes,
    ]
}

fn run_cells(model: &Model, timeline: &Timeline, runs: FirstAndLast, submit: Seconds) -> RunCells {
    let first = &timeline.runs[runs.first];
    let last = &timeline.runs[runs.last];
    let node_names: Vec<&str> = last.allocation.nodes.iter().map(|&node| model.cluster.name(node)).collect();
    RunCells {
        start: time_cell(first.began()),
        end: time_cell(last.end),
        wait: time_cell(first.began() - submit),
        ending: wording::ending(last.ending).to_owned(),
        nodes: hostlist::compress(&node_names),
    }
}

fn time_cell(time: Seconds) -> String {
    let rounded = (time.0 * STEPS_PER_SECOND).round() / STEPS_PER_SECOND;
    rounded.to_string()
}
