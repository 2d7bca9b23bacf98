//! The live figures of `figures.html`, each of which waits for its place in a page.

use crate::links::file_name;
use std::collections::BTreeMap;

pub struct Figures {
    /// The elements that have no place yet, by the path of their page or of the picture that they replace.
    waiting: BTreeMap<String, String>,
    /// The files that the elements load.
    pub scenarios: Vec<String>,
}

impl Figures {
    pub fn of(html: &str) -> Self {
        let mut figures = Self { waiting: BTreeMap::new(), scenarios: Vec::new() };
        for block in html.split("<!-- for ").skip(1) {
            let Some((place, element)) = block.split_once(" -->") else { continue };
            let mut shipped = element.trim().to_owned();
            if let Some(path) = source_of(element) {
                shipped = shipped.replace(path, file_name(path));
                figures.scenarios.push(path.to_owned());
            }
            figures.waiting.insert(place.to_owned(), shipped);
        }
        figures
    }

    pub fn take(&mut self, place: &str) -> Option<String> {
        self.waiting.remove(place)
    }

    pub fn faults(&self) -> impl Iterator<Item = String> {
        self.waiting.keys().map(|place| format!("manual/figures.html: the manual has no place for {place}"))
    }
}

fn source_of(element: &str) -> Option<&str> {
    let (_, rest) = element.split_once(" src=\"")?;
    let (path, _) = rest.split_once('"')?;
    Some(path)
}
