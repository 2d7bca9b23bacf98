//! Plays a workload in the way that suits it: a log of this very cluster is replayed, and all else is scheduled.

use super::replay::{NameMatch, Replay};
use super::rules::Rules;
use super::simulation::Simulation;
use super::timeline::Timeline;
use super::workload::{Jobs, Notice};
use crate::model::Model;
use sim_base::error::Result;
use sim_base::terms::scheduling::Replay as Wish;
use sim_fabric::resources::Resources;
use sim_formats::import::trace::{self, Trace};

pub enum Play {
    Scheduled(Box<Simulation>),
    Replayed(Box<Replay>),
}

impl Play {
    /// `log` takes the place of the scenario's own jobs.
    pub fn new(model: &Model, log: Option<Trace>) -> Result<Self> {
        let workload = &model.scenario().workload;
        let rules = Rules::new(workload, workload.policy)?;
        let wish = workload.trace.as_ref().and_then(|spec| spec.replay);
        if wish == Some(Wish::Anew) {
            return Self::scheduled(model, log, None);
        }
        let mut stored = None;
        if let Some(spec) = &workload.trace
            && log.is_none()
            && trace::stores_node_lists(spec)
        {
            // The scheduler reports a fault in the rows with its place.
            stored = trace::read_stored(spec).ok();
        }
        let has_node_lists = |log: &&Trace| log.jobs.iter().any(|job| job.node_list().is_some());
        let replayable = log.as_ref().or(stored.as_ref()).filter(has_node_lists);
        let (Some(replayable), None) = (replayable, rules.flat_pool) else {
            return Self::scheduled(model, log, wish.and(Some(Notice::NothingToReplay)));
        };
        let names = NameMatch::of(model, replayable);
        if names.is_convincing() || (wish == Some(Wish::AsLogged) && names.matched > 0) {
            Resources::check_size(&model.cluster)?;
            return Ok(Self::Replayed(Box::new(Replay::new(model, rules, replayable, names)?)));
        }
        Self::scheduled(model, log, Some(Notice::NotReplayed(Box::new(names.counts()))))
    }

    /// By the scenario's rules, wherever a log's jobs really ran.
    pub fn scheduled(model: &Model, log: Option<Trace>, notice: Option<Notice>) -> Result<Self> {
        let workload = &model.scenario().workload;
        let rules = Rules::new(workload, workload.policy)?;
        let mut jobs = Jobs::new(model, &rules, log)?;
        jobs.notices.splice(0..0, notice);
        Ok(Self::Scheduled(Box::new(Simulation::new(model, rules, jobs))))
    }

    /// Plays so many more instants, or until no job is left.
    pub fn advance(&mut self, model: &Model, instants: usize) {
        match self {
            Self::Scheduled(simulation) => simulation.advance(model, instants),
            Self::Replayed(replay) => replay.advance(model, instants),
        }
    }

    pub fn share_done(&self) -> f64 {
        match self {
            Self::Scheduled(simulation) => simulation.share_done(),
            Self::Replayed(replay) => replay.share_done(),
        }
    }

    pub fn timeline(&self) -> &Timeline {
        match self {
            Self::Scheduled(simulation) => &simulation.timeline,
            Self::Replayed(replay) => &replay.timeline,
        }
    }

    pub fn replay(&self) -> Option<&Replay> {
        match self {
            Self::Scheduled(_) => None,
            Self::Replayed(replay) => Some(replay),
        }
    }
}
