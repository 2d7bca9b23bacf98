//! Scenario A of a comparison is pinned, with a worker and results of its own. B is whatever is open.
//!
//! A's stored document is never changed by a comparison. B is another document, which holds A's text too.

use super::App;
use crate::address::HistoryEntry;
use crate::document::{Pinning, Saving};
use crate::storage;
use crate::view::Tab;
use leptos::prelude::*;
use sim_view::messages::{Reply, Request};
use std::sync::Arc;

impl App {
    /// Empty while there is no A. It is known before A has been read, so nothing is compared with an empty cluster.
    pub fn text_of_a(self) -> Arc<str> {
        self.results.pinned.track();
        self.document.compared_with().unwrap_or_default()
    }

    /// Makes the open document A, and goes on in a copy of it.
    pub fn compare_with_copy(self) {
        let document = self.document;
        if document.text().is_empty() {
            return;
        }
        let was_stored = untrack(|| document.saving()) != Saving::NotNeeded;
        if document.compared_with().is_some() {
            self.apply_pinning(Pinning::Unpin);
            if was_stored {
                self.autosave();
            }
        }
        // Back leads to A alone.
        self.write_address(HistoryEntry::Current);
        self.apply_pinning(Pinning::Pin(document.text()));
        document.use_slot(None);
        if was_stored {
            self.autosave();
        }
        self.write_address(HistoryEntry::New);
    }

    /// B stays open as a document of its own. A copy that was never changed gives way to A's document.
    pub fn stop_comparing(self) {
        let document = self.document;
        let is_unchanged = document.compared_with() == Some(document.text()) && untrack(|| document.draft()).is_none();
        self.apply_pinning(Pinning::Unpin);
        if untrack(|| document.saving()) != Saving::NotNeeded {
            match (document.slot(), document.stored_twin()) {
                (Some(copy), Some(original))
                    if is_unchanged && !copy.is_borrowed && !copy.was_written_by_another_tab() =>
                {
                    storage::delete(&copy.id);
                    document.use_slot(Some(original.into_own()));
                }
                _ => self.autosave(),
            }
        }
        self.write_address(HistoryEntry::Current);
    }

    pub(super) fn apply_pinning(self, pinning: Pinning) {
        match pinning {
            Pinning::Keep => {}
            Pinning::Unpin => self.unpin(),
            Pinning::Pin(text) => self.pin(text),
        }
    }

    fn pin(self, text: Arc<str>) {
        self.results.forget_pinned();
        self.document.set_compared_with(Some(text.clone()));
        let worker = self.results.workers().pinned;
        worker.ask(&Arc::default(), Request::Show(text), move |reply| match reply {
            Reply::Shown(shown) => {
                self.results.pinned.set(Some(Arc::new(*shown)));
                self.compute_pinned();
            }
            Reply::Refused(error) => {
                self.unpin();
                self.view.show_error(format!("Could not open the scenario to compare with: {error}"));
            }
            _ => {}
        });
    }

    fn unpin(self) {
        self.document.set_compared_with(None);
        self.results.forget_pinned();
        if self.view.tab_untracked() == Tab::Compare {
            self.view.open_tab(Tab::Bisection);
        }
    }

    pub(super) fn compute_pinned(self) {
        if self.results.pinned.read_untracked().is_some() {
            self.results.compute_pinned(self.playback);
            self.load_traffic();
        } else if let Some(text) = self.document.compared_with() {
            // It was stopped before it had been read.
            self.pin(text);
        }
    }
}
