//! The event loop. Its clock jumps from one instant, a time at which something happens, to the next. At each it
//! handles all that ends, fails or is repaired, then queues the jobs that are submitted, then makes a scheduling
//! pass, and last shares the network's bandwidth among the jobs that run.
//!
//! It can stop after any instant and go on later, so that a user can watch before the end is known.
//!
//! A job runs within one zone: the nodes of one Slurm partition that have the same type and can reach each other.
//! A zone's room is counted in slots. A slot is the least that can be allocated: a node, a GPU or a part of a GPU.
//! Two kinds of zone have only a count of slots, with no nodes and no network. A flat pool replaces the whole
//! cluster, and a rented zone is capacity elsewhere that takes the jobs of one tier.
//!
//! A run is one stay of a job on its nodes, so a requeued job has several. A team is like a Slurm account.
//! A replica is a job that serves inference until a fixed time, its deadline. Other jobs have no deadline.
//!
//! A job's way leads through `queue` (pending), `pass` (its turn, and backfill), `starting` (its nodes),
//! `running` (its start and end) and `activities` (what it does meanwhile, with its `io` and `traffic`, at its `pace`).
//! `failures` take parts down, and `mending` finds whose routes that changes. `renting` starts and releases the nodes
//! that are rented on demand, and `staging` sends checkpoints to storage by way of the nodes' NVMe.
//! A zone may cover several sites, and `sites` keeps a job within one of them.

pub(super) mod accounts;
mod activities;
mod chosen_nodes;
mod events;
mod failures;
mod gangs;
mod io;
mod lookalikes;
mod mending;
mod pace;
mod pass;
mod preemption;
mod queue;
mod renting;
mod running;
mod site_reservations;
mod sites;
mod staging;
mod starting;
mod traffic;

pub(super) use accounts::QUOTA_TOLERANCE;

use super::backfill::Reservations;
use super::baselines::Baselines;
use super::coupling::Routes;
use super::expected_ends::ExpectedEnds;
use super::flows::Flows;
use super::ids::{JobId, RunId};
use super::job::Job;
use super::machine::Machine;
use super::named_parts::NamedParts;
use super::rules::Rules;
use super::timeline::{Ending, GiveUpReason, GivenUp, Timeline};
use super::workload::Jobs;
use crate::model::Model;
use accounts::Account;
use chosen_nodes::NodeReservation;
use events::{Event, EventQueue};
use failures::Failures;
use lookalikes::Lookalikes;
use preemption::PreemptibleSlots;
use queue::PendingJob;
use running::{Progress, RunningJob};
use sim_base::error::Result;
use sim_base::random::{Random, Stream};
use sim_base::units::Seconds;
use sim_scenario::schema::workload::Order;
use std::collections::{BTreeMap, VecDeque};

/// Checkpoints and failures can make any number of instants, so the simulation stops after these...
const MAX_INSTANTS: usize = 3_000_000;
/// ...and these more for each job.
const MAX_INSTANTS_PER_JOB: usize = 10;
const INSTANTS_PER_PROGRESS_REPORT: usize = 500;

#[derive(Debug)]
pub struct Simulation {
    /// The jobs, the rules, the clock, and all that has happened so far.
    pub timeline: Timeline,
    events: EventQueue,
    instants_played: usize,
    failures: Failures,

    // The jobs.
    submitted_count: usize,
    queue: VecDeque<PendingJob>,
    /// The same jobs by what they ask for. None under rules whose pass has no use for that.
    lookalikes: Option<Vec<Lookalikes>>,
    /// Jobs that have lost their nodes, and join the queue before the next pass.
    requeued: Vec<JobId>,
    /// In no order.
    running_jobs: Vec<JobId>,
    /// By job; None unless it runs.
    running: Vec<Option<Box<RunningJob>>>,
    /// By job.
    progress: Vec<Progress>,
    /// A partial gang is a pending job that holds some of its nodes idle, as under plain Kubernetes.
    partial_gangs: BTreeMap<JobId, RunId>,
    /// Empty if no job preempts.
    preemptible: Vec<PreemptibleSlots>,
    /// By team.
    accounts: Vec<Account>,
    /// Some kinds of job may start only in a time window. This is the last opening for which a pass was arranged.
    awaited_window: Seconds,

    // The nodes. The first four lists are by zone.
    machine: Machine,
    expected_ends: Vec<ExpectedEnds>,
    /// These are backfill's planned starts for pending jobs, and not Slurm's advance reservations.
    reservations: Vec<Reservations>,
    /// The same for each site of the zone. Empty unless this pass has reserved something at one.
    site_reservations: Vec<Vec<Reservations>>,
    /// This pass has found the free slots too fragmented for any request larger than this.
    max_placeable_slots: Vec<u64>,
    /// What this pass has reserved for jobs that name their nodes, as with `--nodelist`.
    node_reservations: Vec<NodeReservation>,
    placement_random: Random,
    /// By device: a rented node's latest lease, as an index of the timeline's.
    latest_lease: Vec<Option<usize>>,

    // The fabric, which is the network between the nodes.
    routes: Routes,
    /// This holds each running job's traffic and its share of the links.
    flows: Flows,
    /// These are the rates that jobs from a log would get if they were well placed and alone.
    baselines: Baselines,
}

impl Simulation {
    /// The scenario's own workload and policy.
    pub fn of(model: &Model) -> Result<Self> {
        let workload = &model.scenario().workload;
        let rules = Rules::new(workload, workload.policy)?;
        let jobs = Jobs::new(model, &rules, None)?;
        Ok(Self::new(model, rules, jobs))
    }

    pub fn new(model: &Model, rules: Rules, jobs: Jobs) -> Self {
        let named = NamedParts::find(model, &rules);
        let mut machine = Machine::new(model, &rules, &jobs, &named);
        machine.update_node_states(model, &[]);
        let failures = Failures::new(model, &rules, named.outages);
        let job_count = jobs.jobs.len();
        let zone_count = machine.zones.len();
        let mut events = EventQueue::new(job_count);
        for (index, outage) in failures.scheduled.iter().enumerate() {
            events.push(outage.from, Event::ScheduledFailure(index));
        }
        let accounts = accounts::of_teams(&model.scenario().workload, &jobs.teams, machine.total_gpus());
        let lookalikes = Lookalikes::suit(&rules).then(Vec::new);
        let mut timeline = Timeline::new(rules, jobs, machine.clone());
        timeline.quota_gpus = accounts.iter().map(|account| account.quota_gpus).collect();
        Self {
            timeline,
            events,
            instants_played: 0,
            failures,
            submitted_count: 0,
            queue: VecDeque::new(),
            lookalikes,
            requeued: Vec::new(),
            running_jobs: Vec::new(),
            running: (0..job_count).map(|_| None).collect(),
            progress: vec![Progress::default(); job_count],
            partial_gangs: BTreeMap::new(),
            preemptible: Vec::new(),
            accounts,
            awaited_window: Seconds::ZERO,
            machine,
            expected_ends: vec![ExpectedEnds::default(); zone_count],
            reservations: vec![Reservations::Nothing; zone_count],
            site_reservations: vec![Vec::new(); zone_count],
            max_placeable_slots: vec![u64::MAX; zone_count],
            node_reservations: Vec::new(),
            placement_random: Random::new(model.scenario().seed(), Stream::Placement),
            latest_lease: vec![None; model.cluster.device_count()],
            routes: Routes::with_quick_router(model),
            flows: Flows::default(),
            baselines: Baselines::default(),
        }
    }

    /// Gives every pending job its turn, plans every job's collective, and routes all jobs afresh after a failure.
    /// The schedule is the same, but for rounding, so this serves to check the quicker ways. It must not have begun.
    pub fn without_shortcuts(self, model: &Model) -> Self {
        Self { lookalikes: None, routes: Routes::new(model, &[]), ..self }
    }

    /// Plays to the end. `on_progress` hears the share that is done.
    pub fn finish(mut self, model: &Model, mut on_progress: impl FnMut(f64)) -> Timeline {
        while !self.timeline.is_done {
            self.advance(model, INSTANTS_PER_PROGRESS_REPORT);
            on_progress(self.share_done());
        }
        self.timeline
    }

    /// Plays so many more instants, or until no job is left.
    pub fn advance(&mut self, model: &Model, instants: usize) {
        let max_instants = MAX_INSTANTS + MAX_INSTANTS_PER_JOB * self.job_count();
        for _ in 0..instants {
            if self.next_submit_time().is_none() && self.queue.is_empty() && self.running_jobs.is_empty() {
                self.timeline.is_done = true;
                return;
            }
            self.instants_played += 1;
            if self.instants_played > max_instants {
                self.give_up_on_all(model);
            } else if let Some(time) = self.next_instant() {
                self.play_instant(model, time);
            } else {
                self.break_deadlock(model);
            }
        }
    }

    /// None if only random failures lie ahead: those never run out, and would keep a deadlock going for ever.
    fn next_instant(&mut self) -> Option<Seconds> {
        let time = match (self.events.next_time(), self.next_submit_time()) {
            (Some(event), Some(submit)) => event.min(submit),
            (Some(time), None) | (None, Some(time)) => time,
            (None, None) => return None,
        };
        Some(time.min(self.failures.next_random_time))
    }

    fn play_instant(&mut self, model: &Model, time: Seconds) {
        self.move_clock_to(time);
        while let Some(event) = self.events.pop_at(time) {
            match event {
                Event::ActivityEnd { job, .. } => self.on_activity_end(model, job),
                Event::DrainEnd(job) => self.on_drain_end(model, job),
                Event::Repair(failed) => self.repair(model, failed),
                Event::ScheduledFailure(index) => self.fail(model, self.failures.scheduled[index]),
                Event::Timer => self.drop_jobs_past_deadline(),
            }
        }
        if self.failures.next_random_time == time {
            self.fail_at_random(model);
        }
        while self.next_submit_time() == Some(time) {
            let job = JobId::new(self.submitted_count);
            self.submitted_count += 1;
            self.enqueue(job);
        }
        self.schedule(model);
    }

    /// Starts every job that may start now. A pass that preempts jobs requeues them, and so calls for another.
    fn schedule(&mut self, model: &Model) {
        loop {
            while let Some(job) = self.requeued.pop() {
                self.enqueue(job);
            }
            if !self.queue.is_empty() {
                self.scheduling_pass(model);
            }
            if self.requeued.is_empty() {
                break;
            }
        }
        self.share_the_fabric();
    }

    fn move_clock_to(&mut self, time: Seconds) {
        let elapsed = time - self.now();
        self.timeline.now = time;
        if !self.queue.is_empty() {
            self.timeline.idle_gpu_time_with_queue += elapsed * self.machine.free_gpus();
        }
        if self.rules().order == Order::FairShare {
            let half_life = self.rules().half_life;
            accounts::charge_usage(&mut self.accounts, elapsed, half_life);
        }
    }

    /// Jobs are left, but nothing more will happen by itself.
    fn break_deadlock(&mut self, model: &Model) {
        if let Some(&job) = self.running_jobs.first() {
            let cause = self.why_unroutable(model, job).unwrap_or_else(|| "it has no route".to_owned());
            self.stop(model, job, Ending::Failed);
            self.give_up(job, GiveUpReason::Unroutable(cause));
        } else if self.partial_gangs.len() > 1 {
            // Partial gangs wait for each other's nodes, until their pods time out.
            self.release_all_partial_gangs();
        } else if let Some(pending) = self.dequeue(0) {
            let obstacle = self.machine.obstacle_on(self.job(pending.job).node_list());
            self.give_up(pending.job, GiveUpReason::WouldWaitForever(obstacle.unwrap_or(pending.reason)));
        }
        self.schedule(model);
    }

    fn give_up_on_all(&mut self, model: &Model) {
        let mut unfinished = self.running_jobs.clone();
        for &job in &unfinished {
            self.stop(model, job, Ending::Failed);
        }
        while let Some(pending) = self.dequeue(0) {
            unfinished.push(pending.job);
        }
        unfinished.extend(JobId::range(self.job_count()).skip(self.submitted_count));
        self.submitted_count = self.job_count();
        for job in unfinished {
            self.give_up(job, GiveUpReason::EventLimit { limit: MAX_INSTANTS });
        }
    }

    /// The job leaves unfinished.
    fn give_up(&mut self, job: JobId, reason: GiveUpReason) {
        self.release_partial_gang(job);
        self.record_exit(job);
        self.timeline.given_up.push(GivenUp { job, reason });
    }

    /// The job will neither run nor wait again.
    fn record_exit(&mut self, job: JobId) {
        self.timeline.exit_times[job] = self.now();
    }

    /// The share of all jobs that have been submitted and are not pending.
    pub fn share_done(&self) -> f64 {
        (self.submitted_count - self.queue.len()) as f64 / self.job_count().max(1) as f64
    }

    /// In no order.
    pub fn running_jobs(&self) -> &[JobId] {
        &self.running_jobs
    }

    fn next_submit_time(&self) -> Option<Seconds> {
        Some(self.timeline.jobs.jobs.get(self.submitted_count)?.submit)
    }

    fn now(&self) -> Seconds {
        self.timeline.now
    }

    fn rules(&self) -> &Rules {
        &self.timeline.rules
    }

    fn job(&self, id: JobId) -> &Job {
        self.timeline.job(id)
    }

    fn job_count(&self) -> usize {
        self.timeline.jobs.jobs.len()
    }
}
