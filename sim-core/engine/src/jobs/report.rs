//! The report of a workload that has been played to its end.

use super::{sites, wording};
use sim_analysis::model::Model;
use sim_analysis::scheduler::metrics::{CapacityUnit, Metrics, SizeClassWaits, TeamWaits, WaitTimes};
use sim_analysis::scheduler::rent::{self, Rent};
use sim_analysis::scheduler::team_use;
use sim_analysis::scheduler::timeline::{Ending, Timeline};
use sim_base::MODEL_REVISION;
use sim_base::units::Joules;
use sim_base::words::counted;
use sim_view::jobs::{RentedNodes, ScheduleReport, TeamUse, Waits, WithoutRentedNodes};

/// A long log can leave any number of jobs unfinished, and the CSV has them all.
const MAX_UNFINISHED_EXAMPLES: usize = 50;

/// If nodes are rented, it plays the workload once more, to give the waits without them.
pub fn full_report(model: &Model, timeline: &Timeline) -> ScheduleReport {
    let mut full = report(model, timeline);
    if let Some(rented) = &mut full.rented_nodes
        && let Some(without) = rent::played_without(model, timeline)
    {
        let ScheduleReport { job_count, mean_wait_s, p95_wait_s, unfinished, .. } = report(model, &without);
        rented.without =
            Some(WithoutRentedNodes { job_count, mean_wait_s, p95_wait_s, unfinished, _non_exhaustive: () });
    }
    full
}

pub fn report(model: &Model, timeline: &Timeline) -> ScheduleReport {
    let metrics = Metrics::of(model, timeline);
    let unit = match metrics.unit {
        CapacityUnit::Gpu => "GPU",
        CapacityUnit::Node => "node",
        CapacityUnit::Processor => "processor",
    };
    let of_team = |row: &TeamWaits| waits(timeline.jobs.teams[row.team].clone(), row.waits);
    let of_size = |row: &SizeClassWaits| waits(format!("up to {}", counted(row.max_gpus, unit)), row.waits);
    ScheduleReport {
        source: timeline.source,
        policy: timeline.rules.policy,
        placement: timeline.rules.placement,
        certainty: metrics.certainty,
        unit: unit.to_owned(),
        capacity_gpus: metrics.total_gpus,
        job_count: metrics.waits.job_count,
        total_wait_s: metrics.waits.total.0,
        mean_wait_s: metrics.waits.mean.0,
        p95_wait_s: metrics.waits.p95.0,
        max_wait_s: metrics.waits.max.0,
        mean_bounded_slowdown: metrics.mean_bounded_slowdown,
        mean_stretch: metrics.mean_stretch,
        makespan_s: metrics.makespan.0,
        utilisation: metrics.utilisation,
        useful_work: metrics.useful_work,
        fragmentation: metrics.fragmentation,
        lost_gpu_hours: metrics.gpu_time.lost.hours(),
        held_gpu_hours: metrics.gpu_time.held.hours(),
        rented_gpu_hours: metrics.gpu_time.rented.hours(),
        rented_nodes: Rent::of(model, timeline).map(rented_nodes),
        sites: sites::site_use(model, timeline, unit),
        late_requests: metrics.late_request_share,
        energy_kwh: metrics.energy.map(Joules::kilowatt_hours),
        backfilled: metrics.backfilled,
        killed: metrics.killed,
        preemptions: metrics.preemptions,
        restarts: metrics.restarts,
        unfinished: timeline.given_up.len() + metrics.killed,
        unfinished_examples: unfinished_examples(timeline),
        by_team: metrics.waits_by_team.iter().map(of_team).collect(),
        teams: teams(model, timeline),
        by_size: metrics.waits_by_size.iter().map(of_size).collect(),
        ranking: None,
        notices: metrics.notices.iter().map(wording::notice).collect(),
        model_revision: MODEL_REVISION,
        _non_exhaustive: (),
    }
}

fn rented_nodes(rent: Rent) -> RentedNodes {
    RentedNodes {
        nodes: rent.nodes,
        starts: rent.starts,
        node_hours: rent.node_time.hours(),
        dollars: rent.cost.0,
        without: None,
        _non_exhaustive: (),
    }
}

fn teams(model: &Model, timeline: &Timeline) -> Vec<TeamUse> {
    let mut teams = Vec::new();
    for (name, team) in timeline.jobs.teams.iter().zip(team_use::of_teams(model, timeline)) {
        teams.push(TeamUse {
            name: name.clone(),
            gpu_hours: team.gpu_time.hours(),
            quota_gpus: team.quota_gpus,
            borrowed_gpu_hours: team.quota_gpus.is_some().then_some(team.borrowed.hours()),
            preemptions: team.preemptions,
            preempted_gpu_hours: team.preempted_work.hours(),
            _non_exhaustive: (),
        });
    }
    teams
}

fn waits(name: String, times: WaitTimes) -> Waits {
    Waits { name, job_count: times.job_count, mean_wait_s: times.mean.0, p95_wait_s: times.p95.0, _non_exhaustive: () }
}

/// Those that were given up, and then those that were killed.
fn unfinished_examples(timeline: &Timeline) -> Vec<String> {
    let mut examples = Vec::new();
    for given_up in timeline.given_up.iter().take(MAX_UNFINISHED_EXAMPLES) {
        let job = timeline.job(given_up.job);
        examples.push(format!("{}: {}", job.name, wording::give_up_reason(&given_up.reason, job)));
    }
    let killed = timeline.runs.iter().filter(|run| run.ending == Ending::TimedOut);
    for run in killed.take(MAX_UNFINISHED_EXAMPLES - examples.len()) {
        examples.push(format!("{}: it was killed at its time limit", timeline.job(run.job).name));
    }
    examples
}
