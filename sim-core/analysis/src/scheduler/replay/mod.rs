//! Shows a log's jobs on the nodes that they had, when they had them, and estimates what their placement cost them.
//!
//! Nothing is queued or placed, and no run time is stretched: a logged run time already holds the job's contention.
//! The estimate works backwards. A job spends the share `communication` of its time in a collective when it is well
//! placed and alone, and that part grows with the collective's time on its real nodes, among its real neighbours.
//! The same jobs are played a second time, from the same starts to the same ends, on the nodes that topology-aware
//! placement would have chosen. The ratio of the two slowdowns is the ratio of the run times.
//!
//! Assumed: a job on GPUs runs a ring all-reduce and any other a halo exchange, on whole nodes and all the time; and
//! the fabric was as it is now. Left out: that a shorter run would have let later jobs start sooner.

mod contention;
mod exchanges;
mod hops;
mod names;
mod pools;
mod ranking;
mod scatter;
mod sharers;
mod stays;

pub use names::NameMatch;
pub use ranking::{Estimate, PlacedJob, Ranking};
pub use scatter::{Scatter, Span};
pub use sharers::{Sharer, Sharers};

use super::ids::{JobId, RunId};
use super::machine::{Allocation, Machine};
use super::rules::Rules;
use super::simulation::accounts;
use super::timeline::{Ending, Timeline};
use crate::model::Model;
use contention::Contention;
use exchanges::Exchanges;
use pools::{BetterPlacement, Pools};
use ranking::Findings;
use scatter::ScatterGauge;
use sharers::LinkUsers;
use sim_base::error::Result;
use sim_base::ids::DeviceId;
use sim_base::sort;
use sim_base::terms::scheduling::ScheduleSource;
use sim_base::units::Seconds;
use sim_formats::import::trace::Trace;
use stays::Stay;

pub struct Replay {
    pub timeline: Timeline,
    /// By job.
    stays: Vec<Stay>,
    by_start: Vec<JobId>,
    by_end: Vec<JobId>,
    /// For each place in `by_start`: when the first of the jobs from there on was submitted.
    first_submit_from: Vec<Seconds>,
    /// By job, once it has started.
    runs: Vec<RunId>,
    held_gpus: f64,

    pools: Pools,
    exchanges: Exchanges,
    gauge: ScatterGauge,
    link_users: LinkUsers,
    better_placement: BetterPlacement,
    as_logged: Contention,
    if_better_placed: Contention,
    /// By job. None for a job on one node, which sends nothing over the fabric.
    findings: Vec<Option<Box<Findings>>>,
    names: NameMatch,
}

impl Replay {
    pub(super) fn new(model: &Model, rules: Rules, log: &Trace, mut names: NameMatch) -> Result<Self> {
        let (jobs, stays) = stays::of_log(model, log, &mut names);
        let job_count = stays.len();
        let mut by_start: Vec<JobId> = JobId::range(job_count).collect();
        sort::by(&mut by_start, |&a, &b| stays[a].start.total_cmp(&stays[b].start));
        let mut by_end = by_start.clone();
        sort::by(&mut by_end, |&a, &b| stays[a].end.total_cmp(&stays[b].end));
        let mut first_submit_from = vec![Seconds::FOREVER; job_count + 1];
        for (place, &job) in by_start.iter().enumerate().rev() {
            first_submit_from[place] = jobs.jobs[job].submit.min(first_submit_from[place + 1]);
        }

        let machine = Machine::for_replay(model, &rules);
        let accounts = accounts::of_teams(&model.scenario().workload, &jobs.teams, machine.total_gpus());
        let mut timeline = Timeline::new(rules, jobs, machine);
        // No quota holds a job back, but the report tells how far each team went beyond its own.
        timeline.quota_gpus = accounts.iter().map(|account| account.quota_gpus).collect();
        timeline.source = if log.is_snapshot { ScheduleSource::Snapshot } else { ScheduleSource::Log };
        let pools = Pools::new(model);
        let communication = model.scenario().workload.communication();
        let mut replay = Self {
            timeline,
            stays,
            by_start,
            by_end,
            first_submit_from,
            runs: vec![RunId::default(); job_count],
            held_gpus: 0.0,
            exchanges: Exchanges::new(model)?,
            gauge: ScatterGauge::new(model, &pools),
            link_users: LinkUsers::new(model, job_count),
            better_placement: BetterPlacement::new(&pools),
            pools,
            as_logged: Contention::new(communication),
            if_better_placed: Contention::new(communication),
            findings: (0..job_count).map(|_| None).collect(),
            names,
        };
        replay.settle_held_gpus(model);
        Ok(replay)
    }

    /// Plays so many more instants, or to the last job's end.
    pub fn advance(&mut self, model: &Model, instants: usize) {
        for _ in 0..instants {
            let Some(ending) = self.next_to_end() else {
                self.timeline.is_done = true;
                return;
            };
            let next_start = self.next_to_start().map_or(Seconds::FOREVER, |job| self.stays[job].start);
            self.play_instant(model, next_start.min(self.stays[ending].end));
        }
    }

    pub fn share_done(&self) -> f64 {
        self.timeline.runs.len() as f64 / self.stays.len().max(1) as f64
    }

    fn next_to_start(&self) -> Option<JobId> {
        self.by_start.get(self.timeline.runs.len()).copied()
    }

    fn next_to_end(&self) -> Option<JobId> {
        self.by_end.get(self.timeline.ended_runs.len()).copied()
    }

    fn play_instant(&mut self, model: &Model, now: Seconds) {
        self.move_clock_to(now);
        while let Some(job) = self.next_to_end()
            && self.stays[job].end <= now
        {
            self.end(model, job);
        }
        while let Some(job) = self.next_to_start()
            && self.stays[job].start <= now
        {
            self.start(model, job);
        }
        self.if_better_placed.share(model, now);
        for (job, pace) in self.as_logged.share(model, now) {
            self.timeline.record_pace(self.runs[job], pace);
        }
    }

    fn move_clock_to(&mut self, now: Seconds) {
        let timeline = &mut self.timeline;
        let queue_since = self.first_submit_from[timeline.runs.len()].max(timeline.now);
        if queue_since < now {
            let idle_gpus = (timeline.machine.total_gpus() - self.held_gpus).max(0.0);
            timeline.idle_gpu_time_with_queue += (now - queue_since) * idle_gpus;
        }
        timeline.now = now;
    }

    fn start(&mut self, model: &Model, job: JobId) {
        let nodes = self.stays[job].nodes.clone();
        let better_nodes = self.better_placement.start(&self.pools, &nodes);
        if nodes.len() > 1 {
            self.start_sending(model, job, &nodes, &better_nodes);
        }
        let allocation = Allocation::replayed(nodes, self.stays[job].gpus);
        let run = self.timeline.open_run(job, allocation);
        self.runs[job] = run;
        self.held_gpus += self.stays[job].gpus;
    }

    fn start_sending(&mut self, model: &Model, job: JobId, nodes: &[DeviceId], better_nodes: &[DeviceId]) {
        let now = self.timeline.now;
        let pattern = self.timeline.job(job).pattern;
        let ideal_nodes = self.pools.on_idle_cluster(nodes);
        let scatter = self.gauge.measure(model, &self.pools, nodes, &ideal_nodes);
        let better_scatter = self.gauge.measure(model, &self.pools, better_nodes, &ideal_nodes);
        self.findings[job] = Some(Box::new(Findings::new(scatter, better_scatter)));

        let Some(ideal_time) = self.exchanges.time_alone(model, pattern, &ideal_nodes) else {
            return;
        };
        if let Some(exchange) = self.exchanges.on(model, pattern, nodes) {
            self.link_users.add(model, job, &exchange.demand, &self.stays);
            self.as_logged.start(model, job, exchange, ideal_time, now);
        }
        if let Some(exchange) = self.exchanges.on(model, pattern, better_nodes) {
            self.if_better_placed.start(model, job, exchange, ideal_time, now);
        }
    }

    fn end(&mut self, model: &Model, job: JobId) {
        let now = self.timeline.now;
        let stay = &self.stays[job];
        self.better_placement.end(&self.pools, &stay.nodes);
        self.held_gpus -= stay.gpus;
        if let Some(findings) = &mut self.findings[job] {
            findings.sharers = self.link_users.remove(job);
            findings.as_logged = self.as_logged.end(model, job, now);
            findings.if_better_placed = self.if_better_placed.end(model, job, now);
        }
        let run = self.runs[job];
        self.timeline.runs[run].kept_work = stay.end - stay.start;
        self.timeline.close_run(run, Ending::Done);
        self.timeline.exit_times[job] = now;
    }
}
