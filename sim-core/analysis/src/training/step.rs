//! Where the time of a played step goes, as its busiest stage sees it.
//!
//! While that stage does not compute, the collectives of its own layers count as exposed. When those have ended too,
//! the tasks that it waits for are followed back. Hand-overs and weights among them count as exposed, and all else that
//! other stages do meanwhile is the bubble.

use super::exchange::Parallelism;
use super::tasks::{Activity, Label};
use sim_base::units::Seconds;
use sim_fabric::flow::{Played, Span, TaskId};

/// Times that differ by a smaller share than this are equal.
const ROUNDING: f64 = 1e-9;

#[derive(Debug, Clone, Copy, Default)]
pub struct Step {
    /// The stage whose passes take longest, from 0.
    pub busiest_stage: u32,
    pub compute: Seconds,
    /// By kind of parallelism.
    exposed: [Seconds; Parallelism::ALL.len()],
    /// How much longer the kernels take because communication beside them has some of the SMs.
    pub lost_sms: Seconds,
    /// The time that it waits for other stages.
    pub bubble: Seconds,
}

impl Step {
    pub(super) fn of(played: &Played, labels: &[Option<Label>], busiest_stage: u32) -> Self {
        let mut step = Self { busiest_stage, ..Self::default() };
        let mut idle_since = Seconds::ZERO;
        let mut own_transfers: Vec<(Parallelism, &Span)> = Vec::new();
        for (span, label) in played.spans.iter().zip(labels) {
            let Some(label) = label.filter(|label| label.stage == busiest_stage) else { continue };
            if let Activity::Transfer(kind) = label.activity {
                own_transfers.extend(kind.is_within_passes().then_some((kind, span)));
                continue;
            }
            for &(kind, transfer) in &own_transfers {
                let until = transfer.end.min(span.start);
                if transfer.start <= idle_since && until > idle_since {
                    step.exposed[kind as usize] += until - idle_since;
                    idle_since = until;
                }
            }
            step.add_wait(played, labels, idle_since, span.waited_for);
            step.compute += label.computing;
            step.lost_sms += span.end - span.start - label.computing;
            idle_since = span.end;
            own_transfers.retain(|(_, transfer)| transfer.end > idle_since);
        }
        step.add_wait(played, labels, idle_since, played.last());
        // Rounding leaves a trace of it where nothing overlaps.
        if step.lost_sms < step.compute * ROUNDING {
            step.lost_sms = Seconds::ZERO;
        }
        step
    }

    /// Shares out the time from `since` to the end of `awaited`.
    fn add_wait(&mut self, played: &Played, labels: &[Option<Label>], since: Seconds, mut awaited: Option<TaskId>) {
        while let Some(task) = awaited {
            let span = &played.spans[task];
            if span.end <= since {
                return;
            }
            *self.part_for(labels[task]) += span.end - span.start.max(since);
            awaited = span.waited_for;
        }
    }

    fn part_for(&mut self, label: Option<Label>) -> &mut Seconds {
        if let Some(Label { activity: Activity::Transfer(kind), .. }) = label
            && !kind.is_within_passes()
        {
            return &mut self.exposed[kind as usize];
        }
        &mut self.bubble
    }

    /// The step that comes of adding to this one, `times` over, what it has more than `shorter`.
    pub(super) fn extended(self, shorter: &Self, times: f64) -> Self {
        let extend = |own: Seconds, of_shorter: Seconds| (own + times * (own - of_shorter)).max(Seconds::ZERO);
        let mut step = Self { compute: extend(self.compute, shorter.compute), ..self };
        step.lost_sms = extend(self.lost_sms, shorter.lost_sms);
        step.bubble = extend(self.bubble, shorter.bubble);
        for (own, &of_shorter) in step.exposed.iter_mut().zip(&shorter.exposed) {
            *own = extend(*own, of_shorter);
        }

        // A part that shrinks stops at zero. The other waits then give way, so that the whole grows as it should.
        let waits = step.total() - step.compute;
        let excess = step.total() - extend(self.total(), shorter.total());
        if excess > ROUNDING * step.total() && waits > Seconds::ZERO {
            let kept = (1.0 - excess / waits).max(0.0);
            for wait in step.exposed.iter_mut().chain([&mut step.lost_sms, &mut step.bubble]) {
                *wait = kept * *wait;
            }
        }
        step
    }

    /// The transfers of one kind that no computation hides.
    pub fn exposed(&self, kind: Parallelism) -> Seconds {
        self.exposed[kind as usize]
    }

    /// All that communication adds.
    pub fn communication(&self) -> Seconds {
        self.exposed.iter().copied().sum::<Seconds>() + self.lost_sms
    }

    pub fn total(&self) -> Seconds {
        self.compute + self.communication() + self.bubble
    }
}

/// A stage is busy while it computes, and while its layers' collectives run.
pub(super) fn busiest_stage(played: &Played, labels: &[Option<Label>], stages: u32) -> u32 {
    let mut busy = vec![Seconds::ZERO; stages as usize];
    let mut busy_until = busy.clone();
    for (span, label) in played.spans.iter().zip(labels) {
        let Some(Label { stage, activity, .. }) = *label else { continue };
        if matches!(activity, Activity::Transfer(kind) if !kind.is_within_passes()) {
            continue;
        }
        let until = &mut busy_until[stage as usize];
        busy[stage as usize] += (span.end - span.start.max(*until)).max(Seconds::ZERO);
        *until = until.max(span.end);
    }
    let mut busiest = 0;
    for stage in 1..stages {
        if busy[stage as usize] > busy[busiest as usize] * (1.0 + ROUNDING) {
            busiest = stage;
        }
    }
    busiest
}
