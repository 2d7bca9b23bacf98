//! Changes the open document.
//!
//! Changes go to the editor worker one at a time, and only a good result replaces the text.

use super::App;
use crate::address::HistoryEntry;
use crate::document::{Change, ChangeKind, JobLog, JobLogs, OnOutcome, Origin, SaveOutcome, Saving};
use leptos::prelude::*;
use sim_base::error::{Error, Result};
use sim_view::edit::Edit;
use sim_view::messages::Reply;
use sim_view::shown::Shown;
use sim_view::tabs::View;
use std::sync::Arc;

/// A pasted text can bring any number at once, and About has the rest.
const MAX_NOTICES_TOLD: usize = 3;

impl App {
    pub fn edit(self, edit: Edit) {
        self.change(Change::Edit(edit));
    }

    /// For a form, which shows a refusal in its own place.
    pub fn edit_then(self, edit: Edit, on_outcome: impl FnOnce(Result<()>) + 'static) {
        self.change(Change::Awaited(edit, Box::new(on_outcome)));
    }

    pub fn edit_selection(self, make_edit: impl FnOnce(Vec<String>) -> Edit + 'static) {
        self.change(Change::OfSelection(Box::new(make_edit)));
    }

    /// Keeps typed text at once, whatever it holds. `check_draft` makes it the scenario if it is good.
    pub fn type_text(self, text: Arc<str>) {
        self.document.set_draft(text);
        self.store_change();
    }

    pub fn check_draft(self) {
        self.change(Change::Draft);
    }

    pub fn discard_draft(self) {
        self.document.discard_draft();
        self.store_change();
    }

    pub fn change(self, change: Change) {
        // A read-only embed still takes its host's scenario and its sliders' values.
        let is_from_host = matches!(change, Change::Open { .. } | Change::Slide(..));
        if self.is_read_only() && !is_from_host {
            return;
        }
        self.document.queue_change(change);
        self.send_next_change();
    }

    pub(super) fn send_next_change(self) {
        let editor = self.results.workers().editor;
        while !editor.is_busy() {
            let Some(change) = self.document.take_next_change() else { return };
            let selection = self.view.selection.get_untracked();
            let Some(prepared) = self.document.prepare(change, selection.as_deref()) else { continue };
            let kind = prepared.kind;
            let text = prepared.base_text.unwrap_or_else(|| self.document.text());
            editor.ask(&text, self.under_locks(prepared.request), move |reply| match prepared.on_outcome {
                Some(on_outcome) => self.on_awaited_reply(reply, &kind, on_outcome),
                None => self.on_editor_reply(reply, kind),
            });
        }
    }

    fn on_awaited_reply(self, reply: Reply, kind: &ChangeKind, on_outcome: OnOutcome) {
        match reply {
            Reply::Shown(shown) => {
                self.accept_change(*shown, kind);
                on_outcome(Ok(()));
            }
            Reply::Refused(error) => {
                self.view.forget_error();
                on_outcome(Err(error));
            }
            _ => {}
        }
    }

    fn on_editor_reply(self, reply: Reply, kind: ChangeKind) {
        match (reply, kind) {
            (Reply::Shown(shown), ChangeKind::Opened(opening)) => self.offer_opened(*shown, opening),
            (Reply::Shown(shown), kind) => self.accept_change(*shown, &kind),
            (Reply::Log(log), _) => self.show_log(log),
            (Reply::JobLog(bytes), ChangeKind::Opened(opening)) => {
                let name = match opening.origin {
                    Origin::File(name) => name,
                    _ => "a pasted log".to_owned(),
                };
                self.replay(JobLog { name, bytes, columns: Default::default() });
            }
            (Reply::Joined(joined), _) => self.open_joined(joined),
            (Reply::Addition(file), _) => self.change(Change::AddFile(file)),
            (Reply::ModelShape(edit), _) => {
                self.edit(edit);
                self.view.open_view(View::Training);
            }
            (Reply::Refused(error), kind) => self.report_refusal(error, kind),
            _ => {}
        }
    }

    fn report_refusal(self, error: Error, kind: ChangeKind) {
        match kind {
            ChangeKind::Typed(text) => self.document.refuse_draft(&text, error),
            ChangeKind::Opened(opening) => self.refuse_opening(&error, &opening),
            _ => self.view.show_refusal(&error),
        }
    }

    /// Makes the editor's result the open scenario.
    fn accept_change(self, shown: Shown, kind: &ChangeKind) {
        let document = self.document;
        let old = document.shown.get_untracked();
        // Whatever was wrong before, this change was good.
        self.view.clear_messages();
        document.offers_reading.set(false);
        let moves_through_history = matches!(kind, ChangeKind::Undone | ChangeKind::Redone);
        if let ChangeKind::Typed(text) = kind {
            document.accept_draft(text);
        }
        let is_typed = matches!(kind, ChangeKind::Typed(_));
        if shown.text == old.text && !moves_through_history {
            if is_typed {
                self.store_change();
            }
            return;
        }
        if !is_typed {
            document.mark_draft_overtaken();
        }
        // A drag is one change, so its figures are held against those from before it.
        let continues_slide = *kind == ChangeKind::Slid && document.is_sliding();
        if !continues_slide && *kind != ChangeKind::Moved {
            self.view.movement.start_change();
        }
        self.view.glide_to_next_picture();
        document.record(kind, old.text.clone());
        if !moves_through_history {
            self.tell_what_is_new(&old, &shown);
        }
        if shown.job_log != old.job_log {
            document.job_logs.update(JobLogs::forget_refused);
        }
        if shown.lesson_checksum != old.lesson_checksum {
            // Whoever rewrites a lesson is its author, and so sets its beginning.
            document.set_opened_text(shown.text.clone());
        }

        self.adjust_camera(&old, &shown, kind);
        let added = shown.added.clone();
        document.shown.set(Arc::new(shown));
        self.refresh_picture();
        if added.is_empty() {
            self.refresh_selection();
        } else {
            self.select_named(added);
        }
        self.autosave();
        // The workers start first, since writing the address takes some milliseconds.
        if *kind != ChangeKind::Moved {
            self.recompute();
        }
        // Browsers limit how often the address may be written, so a drag writes it when it ends.
        if *kind != ChangeKind::Slid {
            self.write_address(HistoryEntry::Current);
        }
    }

    /// About lists all notices, but may be out of sight, so a new one is also said at once.
    fn tell_what_is_new(self, old: &Shown, new: &Shown) {
        let mut news: Vec<&str> = new.message.as_deref().into_iter().collect();
        let new_notices = new.notices.iter().filter(|notice| !old.notices.contains(notice));
        news.extend(new_notices.take(MAX_NOTICES_TOLD).map(String::as_str));
        if !news.is_empty() {
            self.view.show_message(news.join(" "));
        }
    }

    fn adjust_camera(self, old: &Shown, new: &Shown, kind: &ChangeKind) {
        let is_resized = old.picture.glyphs.len().abs_diff(new.picture.glyphs.len()) > 1;
        if matches!(kind, ChangeKind::Drawn | ChangeKind::Moved) {
            // What was just drawn must stay under the pointer.
            self.view.hold_camera();
        } else if is_resized || *kind == ChangeKind::Rearranged {
            self.view.fit_picture();
        }
    }

    /// Saves a change that leaves the address's link as it is.
    pub(super) fn store_change(self) {
        let id_before = self.document.saved_slot().map(|slot| slot.id);
        self.autosave();
        // Browsers limit how often the address may be written, so it is left alone while it names this document.
        if self.document.saved_slot().map(|slot| slot.id) != id_before {
            self.write_address(HistoryEntry::Current);
        }
    }

    /// Deleting a document may have made room for the work that could not be saved.
    pub fn retry_saving(self) {
        if untrack(|| self.document.saving()) == Saving::Failed {
            self.store_change();
        }
    }

    pub(super) fn autosave(self) {
        if self.embed.is_some() {
            return;
        }
        if self.document.save() == SaveOutcome::SavedAsCopy {
            self.view.show_message(
                "Another tab changed this document, so this tab's version is now a copy. Both are under Documents.",
            );
        }
    }
}
