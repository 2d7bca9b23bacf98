//! The table of contents. It is read from the README, so that the pages are listed in one place.

use crate::FRONT_PAGE;
use crate::links::page_id;
use crate::page::escaped;

/// These are about the code, and are read in the repository.
const NOT_SHIPPED: [&str; 2] = ["docs/architecture.md", "CONTRIBUTING.md"];

pub struct Contents {
    chapters: Vec<Chapter>,
}

/// One of the README's tables, named by the head of its first column.
struct Chapter {
    title: String,
    entries: Vec<Entry>,
}

struct Entry {
    title: String,
    path: String,
}

impl Entry {
    /// Reads a cell that is one link to a page.
    fn of(cell: &str) -> Option<Self> {
        let link = cell.strip_prefix('[')?.strip_suffix(')')?;
        let (title, path) = link.split_once("](")?;
        if !path.ends_with(".md") || NOT_SHIPPED.contains(&path) {
            return None;
        }
        Some(Self { title: title.to_owned(), path: path.to_owned() })
    }
}

impl Contents {
    pub fn of(readme: &str) -> Self {
        let mut chapters = Vec::new();
        for block in readme.split("\n\n") {
            let mut first_cells = block.lines().filter_map(first_cell);
            let Some(title) = first_cells.next() else { continue };
            let entries: Vec<Entry> = first_cells.filter_map(Entry::of).collect();
            if !entries.is_empty() {
                chapters.push(Chapter { title: title.to_owned(), entries });
            }
        }
        Self { chapters }
    }

    /// All pages, in the order of reading.
    pub fn paths(&self) -> Vec<String> {
        let mut paths = vec![FRONT_PAGE.to_owned()];
        for chapter in &self.chapters {
            paths.extend(chapter.entries.iter().map(|entry| entry.path.clone()));
        }
        paths
    }

    pub fn html(&self) -> String {
        let mut html = format!("<ul><li><a href=\"#{}\">Overview</a></ul>", page_id(FRONT_PAGE));
        for chapter in &self.chapters {
            html += &format!("<h2>{}</h2><ul>", escaped(&chapter.title));
            for entry in &chapter.entries {
                html += &format!("<li><a href=\"#{}\">{}</a>", page_id(&entry.path), escaped(&entry.title));
            }
            html += "</ul>";
        }
        html
    }
}

fn first_cell(line: &str) -> Option<&str> {
    let (cell, _) = line.strip_prefix('|')?.split_once('|')?;
    Some(cell.trim())
}
