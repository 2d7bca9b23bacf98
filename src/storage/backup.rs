//! All stored documents as one file, and back.

use super::Stored;
use serde::{Deserialize, Serialize};

/// The file's format. It may gain keys that have defaults, and must lose none.
#[derive(Serialize, Deserialize)]
struct Backup {
    fabricscope_documents: Vec<Stored>,
}

/// What became of a backup's documents.
#[derive(Debug, Default)]
pub struct Restored {
    pub added: usize,
    pub already_here: usize,
    /// Storage had no room for them.
    pub failed: usize,
}

pub fn write() -> String {
    let documents = super::documents().into_iter().map(|document| document.stored).collect();
    serde_json::to_string_pretty(&Backup { fabricscope_documents: documents }).expect("documents are plain data")
}

/// Adds the documents that this browser lacks, and changes none that it has. None if the file is no backup.
pub fn restore(file: &[u8]) -> Option<Restored> {
    let json = str::from_utf8(file).ok()?;
    let backup: Backup = serde_json::from_str(json).ok()?;
    let present = super::documents();
    let mut restored = Restored::default();
    for stored in backup.fabricscope_documents {
        if present.iter().any(|document| document.stored.has_content_of(&stored)) {
            restored.already_here += 1;
        } else if super::write(&super::unique_token(), &stored).is_ok() {
            restored.added += 1;
        } else {
            restored.failed += 1;
        }
    }
    Some(restored)
}
