//! Keeps the open document in the browser's storage: its last good text, its draft, and what it is compared with.
//!
//! A tab writes a document only if it is its own and nobody else has written it since the tab read it.
//! Otherwise the tab's version becomes a new document, so two tabs never overwrite each other.

use super::Document;
use crate::storage::{self, Slot, Stored};
use leptos::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Saving {
    /// An example that has not been changed.
    #[default]
    NotNeeded,
    Saved,
    /// Storage is full or blocked.
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SaveOutcome {
    Saved,
    /// Another tab had changed the stored document.
    SavedAsCopy,
    Failed,
}

impl Document {
    pub fn saving(self) -> Saving {
        self.saving.get()
    }

    /// Where the document is stored, whether or not its last change was saved.
    pub fn slot(self) -> Option<Slot> {
        self.slot.get_untracked()
    }

    /// The stored document, if that holds the last change.
    pub fn saved_slot(self) -> Option<Slot> {
        if self.saving.get_untracked() == Saving::Saved { self.slot() } else { None }
    }

    pub fn has_unsaved_changes(self) -> bool {
        let has_changes = !self.step_counts.get_untracked().is_empty() || self.draft_text().is_some();
        has_changes && self.saving.get_untracked() == Saving::Failed
    }

    pub fn use_slot(self, slot: Option<Slot>) {
        if let Some(slot) = &slot {
            storage::remember_open_document(slot);
            self.saving.set(Saving::Saved);
        } else {
            self.saving.set(Saving::NotNeeded);
        }
        self.slot.set(slot);
    }

    /// A stored document that holds just what is open. It is borrowed, so the first change makes a copy.
    pub fn stored_twin(self) -> Option<Slot> {
        let text = self.text();
        let compared_with = self.compared_with();
        let is_twin =
            |stored: &Stored| stored.text == *text && stored.compared_with.as_deref() == compared_with.as_deref();
        let twin = storage::documents().into_iter().find(|document| is_twin(&document.stored))?;
        Some(twin.borrowed_slot())
    }

    pub fn save(self) -> SaveOutcome {
        let own_slot = self.slot().filter(|slot| !slot.is_borrowed);
        let is_overtaken = own_slot.as_ref().is_some_and(Slot::was_written_by_another_tab);
        let id = match own_slot {
            Some(slot) if !is_overtaken => slot.id,
            _ => storage::unique_token(),
        };
        let slot = Slot { id, revision: storage::unique_token(), is_borrowed: false };
        let shown = self.shown.get_untracked();
        let opened_text = self.opened_text();
        let is_changed_lesson = !shown.lesson.is_empty() && opened_text != shown.text;
        let stored = Stored {
            name: shown.name.clone(),
            saved: js_sys::Date::now(),
            revision: slot.revision.clone(),
            text: shown.text.to_string(),
            draft: self.draft_text().as_deref().map(str::to_owned),
            compared_with: self.compared_with().as_deref().map(str::to_owned),
            lesson_beginning: is_changed_lesson.then(|| opened_text.to_string()),
        };
        if storage::write(&slot.id, &stored).is_err() {
            self.saving.set(Saving::Failed);
            return SaveOutcome::Failed;
        }
        storage::ask_for_persistence();
        self.use_slot(Some(slot));
        if is_overtaken { SaveOutcome::SavedAsCopy } else { SaveOutcome::Saved }
    }
}
