//! What a lesson's step means for the rest of the page: which keys are locked, and which figures are hidden.

use super::App;
use crate::document::Document;
use crate::view::ViewState;
use leptos::prelude::*;
use sim_view::lesson::Hidden;
use sim_view::messages::Request;

/// The step that is in force, from 0. None without a lesson, and at its end, where the reader may do anything.
fn step_in_force(document: Document, view: ViewState) -> Option<usize> {
    let last_step = document.shown.read().lesson.len().checked_sub(1)?;
    if view.is_lesson_finished.get() { None } else { Some(view.lesson_step.get().min(last_step)) }
}

pub(super) fn hidden(document: Document, view: ViewState) -> Memo<Hidden> {
    Memo::new(move |_| match step_in_force(document, view) {
        Some(step) => view.lesson_progress.read().hidden(&document.shown.read().lesson, step),
        None => Hidden::default(),
    })
}

impl App {
    pub fn lesson_step(self) -> Option<usize> {
        step_in_force(self.document, self.view)
    }

    /// The key's parts are joined by dots.
    pub fn is_locked(self, key: &str) -> bool {
        self.lesson_step().is_some_and(|step| self.document.shown.read().lesson[step].locks.holds(key))
    }

    /// Whether the open view would give a hidden figure away.
    pub fn is_view_covered(self) -> bool {
        let hidden = self.hidden.read();
        !hidden.is_empty() && hidden.covers(self.view.view_of(self.view.tab()))
    }

    /// Has the engine hold an edit against the step's locks. Any other request stays as it is.
    pub(super) fn under_locks(self, request: Request) -> Request {
        let has_locks = |step: &usize| !self.document.shown.read_untracked().lesson[*step].locks.is_empty();
        match (request, untrack(|| self.lesson_step()).filter(has_locks)) {
            (Request::Edit(edit), Some(step)) => {
                Request::LessonEdit { edit, step, opened_text: self.document.opened_text() }
            }
            (request, _) => request,
        }
    }

    /// Forgets every answer.
    pub fn reset_lesson(self) {
        self.view.lesson_step.set(0);
        self.view.lesson_progress.set(Default::default());
        self.view.is_lesson_finished.set(false);
    }
}
