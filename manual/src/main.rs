//! Writes the manual that ships with the site: `fabricscope-manual FOLDER`, from the repository's root.
//!
//! All pages go into one HTML file, whose style sheet shows the one that the address names. That is a fifth smaller
//! when gzipped than a file for each page, and needs no script.

mod contents;
mod figures;
mod links;
mod page;
#[cfg(test)]
mod tests;

use contents::Contents;
use figures::Figures;
use links::Links;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

/// The first page, whose tables list the others. Every path in this tool starts at the repository's root.
const FRONT_PAGE: &str = "README.md";

struct Manual {
    html: String,
    /// The files that readers and figures load. They stand beside the HTML under their own names.
    files: Vec<String>,
    /// Broken links, and figures that found no place.
    faults: Vec<String>,
}

fn read(root: &Path, path: &str) -> io::Result<String> {
    fs::read_to_string(root.join(path)).map_err(|error| io::Error::new(error.kind(), format!("{path}: {error}")))
}

fn build(root: &Path) -> io::Result<Manual> {
    let contents = Contents::of(&read(root, FRONT_PAGE)?);
    let mut links = Links::new(root, contents.paths());
    let mut figures = Figures::of(&read(root, "manual/figures.html")?);
    let mut pages = String::new();
    for path in contents.paths() {
        pages += &page::render(&path, &read(root, &path)?, &mut links, &mut figures);
    }
    let style = read(root, "style/tokens.css")? + &read(root, "manual/manual.css")?;
    let html = read(root, "manual/frame.html")?
        .replace("<!-- style -->", &format!("<style>{style}</style>"))
        .replace("<!-- contents -->", &contents.html())
        .replace("<!-- pages -->", &pages);

    let mut files = vec!["manual/manual.js".to_owned(), "public/icon.svg".to_owned()];
    files.extend(links.downloads);
    files.extend(figures.scenarios.iter().cloned());
    let mut faults = links.faults;
    faults.extend(figures.faults());
    Ok(Manual { html, files, faults })
}

fn write(folder: &Path) -> io::Result<()> {
    let manual = build(Path::new("."))?;
    // A slip in the docs must not keep anyone from the explorer. The tests refuse it.
    for fault in &manual.faults {
        eprintln!("warning: {fault}");
    }
    fs::create_dir_all(folder)?;
    for path in &manual.files {
        fs::write(folder.join(links::file_name(path)), read(Path::new("."), path)?)?;
    }
    fs::write(folder.join("index.html"), manual.html)
}

fn main() -> ExitCode {
    let Some(folder) = env::args_os().nth(1) else {
        eprintln!("usage: fabricscope-manual FOLDER");
        return ExitCode::FAILURE;
    };
    if let Err(error) = write(Path::new(&folder)) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
