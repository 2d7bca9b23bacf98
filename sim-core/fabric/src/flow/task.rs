//! What the transfer engine is given, and what it answers.

use super::Demand;
use sim_base::ids::LinkId;
use sim_base::typed_id;
use sim_base::units::{Seconds, Volume};

typed_id! {
    /// A task's place in the list that is played.
    TaskId
}

/// So many bytes at a demand's rate. Each link carries that times its weight. Many transfers may share a demand.
#[derive(Debug, Clone, Copy)]
pub struct Transfer<'a> {
    pub demand: &'a Demand,
    pub size: Volume,
}

/// It starts when all that it depends on have ended, lets its delay pass, and then makes its transfer, if it has one.
///
/// Delays share nothing. Work that takes turns on one GPU is a chain of tasks, each after the one before.
#[derive(Debug, Clone, Default)]
pub struct Task<'a> {
    /// The tasks that must end first. They may stand anywhere in the list.
    pub after: Vec<TaskId>,
    pub delay: Seconds,
    pub transfer: Option<Transfer<'a>>,
}

/// When a task ran, and what held it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Span {
    pub start: Seconds,
    /// When its delay was over.
    pub transfer_start: Seconds,
    pub end: Seconds,
    /// The one of its dependencies that ended last.
    pub waited_for: Option<TaskId>,
    /// Each thing that set its transfer's rate for a while, once. Their times add up to the transfer's.
    pub holds: Vec<Hold>,
}

/// The part of a transfer during which one link was its bottleneck.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hold {
    /// None where the demand's own limit held it.
    pub link: Option<LinkId>,
    pub time: Seconds,
    /// What it sent meanwhile.
    pub sent: Volume,
}

impl Span {
    /// The link that held its transfer longest. None if that was its own limit, or if nothing held it.
    pub fn bottleneck(&self) -> Option<LinkId> {
        self.holds.iter().max_by(|a, b| a.time.total_cmp(&b.time))?.link
    }
}

/// How a list of tasks played out.
#[derive(Debug, Clone, PartialEq)]
pub struct Played {
    /// By task.
    pub spans: Vec<Span>,
}

impl Played {
    /// When the last task ended.
    pub fn end(&self) -> Seconds {
        self.spans.iter().map(|span| span.end).fold(Seconds::ZERO, Seconds::max)
    }

    /// The task that ended last.
    pub fn last(&self) -> Option<TaskId> {
        TaskId::range(self.spans.len()).max_by(|&a, &b| self.spans[a].end.total_cmp(&self.spans[b].end))
    }

    /// The tasks from time zero to the end, of which each started as the one before it ended.
    pub fn critical_path(&self) -> Vec<TaskId> {
        let mut next = self.last();
        let mut path = Vec::new();
        while let Some(task) = next {
            path.push(task);
            next = self.spans[task].waited_for;
        }
        path.reverse();
        path
    }
}

/// Why a list of tasks cannot be played to its end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PlayError {
    /// Each of these tasks waits for the next, and the last for the first.
    Cycle(Vec<TaskId>),
    /// The task has bytes to send over a link with no capacity.
    DeadLink { task: TaskId, link: LinkId },
    /// Its demand's limit is zero, or it would end later than a number can tell.
    NeverEnds(TaskId),
    /// Its delay or its size is negative or not finite.
    BadAmount(TaskId),
    /// It waits for a task that is not in the list.
    UnknownDependency(TaskId),
}
