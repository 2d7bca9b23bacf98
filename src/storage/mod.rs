//! What the browser's storage holds: one key per document, this tab's open document, and the theme.

pub mod backup;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use sim_base::sort;
use std::sync::Once;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Storage, StorageManager};

const DOCUMENT_KEY_PREFIX: &str = "fabricscope:document:";
/// In session storage, so that each tab comes back to its own document.
const OPEN_KEY: &str = "fabricscope:open";
/// Starts the name of a borrowed slot, and no id.
const BORROWED_MARK: &str = "borrowed ";
const THEME_KEY: &str = "fabricscope:theme";

/// The stored format. It may gain keys that have defaults, and must lose none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    pub name: String,
    /// Milliseconds since 1970.
    pub saved: f64,
    pub revision: String,
    /// The last good text.
    pub text: String,
    /// What has been typed since, if that is not good.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub draft: Option<String>,
    /// The text of scenario A, if this is B of a comparison.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compared_with: Option<String>,
    /// The text that its lesson began with, if the reader has changed it. Locks are held against that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lesson_beginning: Option<String>,
}

impl Stored {
    fn has_content_of(&self, other: &Self) -> bool {
        self.text == other.text && self.draft == other.draft && self.compared_with == other.compared_with
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct StoredDocument {
    pub id: String,
    pub stored: Stored,
}

impl StoredDocument {
    pub fn slot(&self) -> Slot {
        Slot { id: self.id.clone(), revision: self.stored.revision.clone(), is_borrowed: false }
    }

    pub fn borrowed_slot(&self) -> Slot {
        Slot { is_borrowed: true, ..self.slot() }
    }
}

/// Which stored document is open, as this tab last saw it.
#[derive(Debug, Clone, PartialEq)]
pub struct Slot {
    pub id: String,
    pub revision: String,
    /// A link or a file had the same text as this document. The tab reads it, and writes a copy.
    pub is_borrowed: bool,
}

impl Slot {
    /// What the browser's history and the session remember it by.
    pub fn name(&self) -> String {
        if self.is_borrowed { format!("{BORROWED_MARK}{}", self.id) } else { self.id.clone() }
    }

    pub fn into_own(self) -> Self {
        Self { is_borrowed: false, ..self }
    }

    pub fn compared_with(&self) -> Option<String> {
        read(&self.id)?.stored.compared_with
    }

    pub fn was_written_by_another_tab(&self) -> bool {
        read(&self.id).is_some_and(|document| document.stored.revision != self.revision)
    }
}

/// Storage is full or blocked.
#[derive(Debug)]
pub struct WriteError;

/// An embed keeps nothing, and sees nothing that the explorer keeps.
fn local_storage() -> Option<Storage> {
    if crate::embed::is_embedded() {
        return None;
    }
    window().local_storage().ok()?
}

fn session_storage() -> Option<Storage> {
    window().session_storage().ok()?
}

fn document_key(id: &str) -> String {
    format!("{DOCUMENT_KEY_PREFIX}{id}")
}

/// A new id or revision: the time, and 32 random bits.
pub fn unique_token() -> String {
    let milliseconds = js_sys::Date::now() as u64;
    let random = (js_sys::Math::random() * f64::from(u32::MAX)) as u32;
    format!("{milliseconds:x}{random:08x}")
}

pub fn read(id: &str) -> Option<StoredDocument> {
    let Ok(Some(json)) = local_storage()?.get_item(&document_key(id)) else { return None };
    let stored = serde_json::from_str(&json).ok()?;
    Some(StoredDocument { id: id.to_owned(), stored })
}

/// The document of the slot with this name, and that slot.
pub fn find(slot_name: &str) -> Option<(StoredDocument, Slot)> {
    let borrowed_id = slot_name.strip_prefix(BORROWED_MARK);
    let document = read(borrowed_id.unwrap_or(slot_name))?;
    let slot = if borrowed_id.is_some() { document.borrowed_slot() } else { document.slot() };
    Some((document, slot))
}

pub fn write(id: &str, stored: &Stored) -> Result<(), WriteError> {
    let storage = local_storage().ok_or(WriteError)?;
    let json = serde_json::to_string(stored).map_err(|_| WriteError)?;
    storage.set_item(&document_key(id), &json).map_err(|_| WriteError)
}

pub fn delete(id: &str) {
    if let Some(storage) = local_storage() {
        storage.remove_item(&document_key(id)).ok();
    }
}

/// The newest first.
pub fn documents() -> Vec<StoredDocument> {
    let Some(storage) = local_storage() else { return Vec::new() };
    let mut documents = Vec::new();
    for index in 0..storage.length().unwrap_or(0) {
        let Ok(Some(key)) = storage.key(index) else { continue };
        let Some(id) = key.strip_prefix(DOCUMENT_KEY_PREFIX) else { continue };
        if let Some(document) = read(id) {
            documents.push(document);
        }
    }
    sort::by(&mut documents, |a, b| b.stored.saved.total_cmp(&a.stored.saved));
    documents
}

pub fn remember_open_document(slot: &Slot) {
    if let Some(session) = session_storage() {
        session.set_item(OPEN_KEY, &slot.name()).ok();
    }
}

/// The name of the slot of this tab's document, or else of the newest.
pub fn last_slot_name() -> Option<String> {
    if let Some(session) = session_storage()
        && let Ok(Some(name)) = session.get_item(OPEN_KEY)
        && find(&name).is_some()
    {
        return Some(name);
    }
    documents().first().map(|newest| newest.id.clone())
}

/// Pages served without HTTPS have none.
fn storage_manager() -> Option<StorageManager> {
    if window().is_secure_context() { Some(window().navigator().storage()) } else { None }
}

/// Asks the browser not to clear the documents of its own accord. Some browsers ask the user, so it is asked once.
pub fn ask_for_persistence() {
    static ASKED: Once = Once::new();
    ASKED.call_once(|| {
        if let Some(Ok(answer)) = storage_manager().map(|manager| manager.persist()) {
            spawn_local(async {
                JsFuture::from(answer).await.ok();
            });
        }
    });
}

pub async fn is_persistent() -> bool {
    let Some(Ok(answer)) = storage_manager().map(|manager| manager.persisted()) else { return false };
    JsFuture::from(answer).await.is_ok_and(|answer| answer.is_truthy())
}

/// None until the user has chosen a theme.
pub fn is_dark() -> Option<bool> {
    let Ok(Some(theme)) = local_storage()?.get_item(THEME_KEY) else { return None };
    Some(theme == "dark")
}

pub fn set_dark(is_dark: bool) {
    let theme = if is_dark { "dark" } else { "light" };
    if let Some(storage) = local_storage() {
        storage.set_item(THEME_KEY, theme).ok();
    }
}
