//! The jobs of a scenario: those that it lists, a log's, and a seeded mix.

mod check;
mod listed;
mod logged;
mod logged_needs;
mod needs;
mod notice;
pub(super) mod services;

pub use check::check;
pub use listed::DEFAULT_TEAM;
pub use notice::{NodeList, Notice};

use super::ids::TeamId;
use super::job::{Constraints, Job};
use super::mix;
use super::named_parts::NamedParts;
use super::rules::Rules;
use super::service::Service;
use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::limits;
use sim_base::sort;
use sim_base::terms::cluster::Role;
use sim_fabric::resources::Resources;
use sim_formats::import::trace::{self, Trace};
use sim_scenario::schema::HostResources;
use sim_scenario::schema::workload::Workload;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

#[derive(Debug, Clone, Default)]
pub struct Jobs {
    /// In order of submission.
    pub jobs: Vec<Job>,
    /// Their names, by id.
    pub teams: Vec<String>,
    pub(super) services: Vec<Service>,
    pub notices: Vec<Notice>,
    team_ids: HashMap<String, TeamId>,
}

/// What the jobs of a log or a mix are scaled to: the cluster as it was built.
#[derive(Debug, Clone, Copy)]
pub(super) struct ClusterSize {
    /// Or the processors of a flat pool.
    pub nodes: usize,
    /// It is 1 where there are none.
    pub gpus_per_node: f64,
    pub is_flat: bool,
    pub largest_host: HostResources,
}

impl ClusterSize {
    fn of(model: &Model, rules: &Rules) -> Self {
        if let Some(processors) = rules.flat_pool {
            return Self {
                nodes: processors as usize,
                gpus_per_node: 1.0,
                is_flat: true,
                largest_host: HostResources::NONE,
            };
        }
        let nodes = model.with_gpus_if_any(model.cluster.devices(Role::Compute).collect());
        let gpus_per_node = nodes.first().map_or(1, |&node| model.cluster.gpus(node).max(1));
        let largest_host = logged_needs::largest_host(model);
        Self { nodes: nodes.len(), gpus_per_node: gpus_per_node as f64, is_flat: false, largest_host }
    }
}

/// Those that have a quota, shares or a partition.
fn teams_with_rules(workload: &Workload) -> impl Iterator<Item = &String> {
    let of_partitions = workload.partitions.iter().flat_map(|partition| &partition.teams);
    workload.teams.keys().chain(of_partitions)
}

impl Jobs {
    /// `log` takes the place of the scenario's own jobs.
    pub fn new(model: &Model, rules: &Rules, log: Option<Trace>) -> Result<Self> {
        Resources::check_size(&model.cluster)?;
        let cluster = ClusterSize::of(model, rules);
        let workload = &model.scenario().workload;
        let mut jobs = Self::default();
        if let Some(log) = log {
            jobs.add_log(workload, log, cluster);
        } else {
            jobs.add_scenario(model, cluster).map_err(|error| model.document.place(error.under(&["workload"])))?;
        }
        jobs.add_needs_of_kinds(workload);
        // A long log is nearly always in order, and sorting it would take much memory.
        if !jobs.jobs.is_sorted_by(|a, b| a.submit <= b.submit) {
            sort::by(&mut jobs.jobs, |a, b| a.submit.total_cmp(&b.submit));
        }
        jobs.notices.extend(NamedParts::find(model, rules).notices);
        jobs.notices.extend(jobs.teams_spelt_alike(workload));
        jobs.notices.extend(jobs.teams_without_jobs(workload));
        Ok(jobs)
    }

    fn teams_without_jobs(&self, workload: &Workload) -> Option<Notice> {
        let idle_teams: BTreeSet<&String> =
            teams_with_rules(workload).filter(|name| !self.team_ids.contains_key(*name)).collect();
        if idle_teams.is_empty() {
            return None;
        }
        Some(Notice::TeamsWithoutJobs(idle_teams.into_iter().cloned().collect()))
    }

    /// Unix tells `Ann` from `ann`, and someone who edits a spreadsheet may not, so neither reading is taken silently.
    fn teams_spelt_alike(&self, workload: &Workload) -> Option<Notice> {
        let mut spellings: BTreeMap<String, BTreeSet<&String>> = BTreeMap::new();
        for name in self.teams.iter().chain(teams_with_rules(workload)) {
            let mut letters = name.to_lowercase();
            letters.retain(char::is_alphanumeric);
            spellings.entry(letters).or_default().insert(name);
        }
        let mut groups = Vec::new();
        for names in spellings.into_values() {
            if names.len() > 1 {
                groups.push(names.into_iter().cloned().collect());
            }
        }
        if groups.is_empty() { None } else { Some(Notice::TeamsSpeltAlike(groups)) }
    }

    fn add_scenario(&mut self, model: &Model, cluster: ClusterSize) -> Result<()> {
        let workload = &model.scenario().workload;
        for (index, spec) in workload.jobs.iter().enumerate() {
            self.add_listed(model, spec, index + 1).map_err(|error| error.under(&["jobs", &index.to_string()]))?;
        }
        if let Some(spec) = &workload.trace {
            let log = trace::read_stored(spec)
                .map_err(|error| Error::new(format!("in the rows of the trace, {error}")).under(&["trace", "rows"]))?;
            self.add_log(workload, log, cluster);
        }
        mix::add(self, model, cluster)?;
        limits::JOBS.check(self.jobs.len())
    }

    /// Adds the team if it is new.
    pub(super) fn team(&mut self, name: &str) -> TeamId {
        if let Some(&id) = self.team_ids.get(name) {
            return id;
        }
        let id = TeamId::new(self.teams.len());
        self.teams.push(name.to_owned());
        self.team_ids.insert(name.to_owned(), id);
        id
    }

    /// Adds a job like `replica` for each shift that the service needs.
    pub(super) fn add_service(&mut self, service: Service, replica: &Job) -> Result<()> {
        let mut constraints: Constraints = replica.constraints.as_deref().cloned().unwrap_or_default();
        constraints.service = Some(self.services.len());
        let constraints = Arc::new(constraints);
        for (index, shift) in service.shifts().enumerate() {
            limits::JOBS.check(self.jobs.len() + 1)?;
            self.jobs.push(Job {
                name: format!("{}-{}", replica.name, index + 1).into(),
                submit: shift.from,
                run_time: shift.until - shift.from,
                time_limit: None,
                constraints: Some(Arc::clone(&constraints)),
                ..replica.clone()
            });
        }
        self.services.push(service);
        Ok(())
    }
}
