//! Where each link of the Markdown leads in the manual, and whether anything is there.

use crate::{FRONT_PAGE, page};
use std::fs;
use std::path::{Path, PathBuf};

/// Files in this folder that are not pages are the inputs of the walk-throughs, and ship with the manual.
const DOWNLOADS: &str = "docs/walk-throughs/";

#[derive(Debug, PartialEq)]
pub enum Target {
    /// A place in the manual, or another site.
    Address(String),
    /// The name of a file beside the manual.
    Download(String),
    /// The path of a file that only the repository has.
    Repository(String),
}

pub struct Links {
    root: PathBuf,
    pages: Vec<String>,
    pub downloads: Vec<String>,
    pub faults: Vec<String>,
}

impl Links {
    pub fn new(root: &Path, pages: Vec<String>) -> Self {
        Self { root: root.to_owned(), pages, downloads: Vec::new(), faults: Vec::new() }
    }

    pub fn follow(&mut self, from_page: &str, link: &str) -> Target {
        if link.contains("://") {
            return Target::Address(link.to_owned());
        }
        let (relative, anchor) = link.split_once('#').unwrap_or((link, ""));
        let path = resolve(from_page, relative);
        if !self.exists(&path, anchor) {
            self.faults.push(format!("{from_page}: the link to {link} leads nowhere"));
        }
        if self.pages.contains(&path) {
            return Target::Address(format!("#{}", heading_id(&path, anchor)));
        }
        if path.starts_with(DOWNLOADS) {
            self.downloads.push(path.clone());
            return Target::Download(file_name(&path).to_owned());
        }
        Target::Repository(path)
    }

    fn exists(&self, path: &str, anchor: &str) -> bool {
        let file = self.root.join(path);
        if anchor.is_empty() {
            return file.exists();
        }
        let markdown = fs::read_to_string(file).unwrap_or_default();
        page::anchors(&markdown).iter().any(|known| known == anchor)
    }
}

/// The path from the repository's root of a file that a page names.
pub fn resolve(from_page: &str, relative: &str) -> String {
    if relative.is_empty() {
        return from_page.to_owned();
    }
    let mut parts: Vec<&str> = from_page.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "." => {}
            ".." => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn page_id(path: &str) -> &str {
    if path == FRONT_PAGE { "overview" } else { file_name(path).trim_end_matches(".md") }
}

/// With no anchor, it is the id of the page.
pub fn heading_id(path: &str, anchor: &str) -> String {
    if anchor.is_empty() { page_id(path).to_owned() } else { format!("{}/{anchor}", page_id(path)) }
}
