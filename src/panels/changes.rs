//! Which nodes, switches and cables differ between A and B, and what does each cost?

use super::checkup::finding_list;
use super::widgets::{action, actions, answered, quiet, sentence, stack};
use crate::app::App;
use crate::browser::download;
use crate::results::expecting;
use leptos::prelude::*;
use sim_view::diff::Changes;
use sim_view::messages::{Reply, Request};

pub fn changes(app: App) -> AnyView {
    // The tab waits for the traffic in both its views.
    app.load_traffic();
    let changes = app.study(move || Request::ChangesFrom(app.text_of_a()), expecting!(Reply::Changes));
    on_cleanup(move || app.view.marked_on_a.set(None));
    answered(changes, move |changes| describe(app, &changes))
}

fn describe(app: App, changes: &Changes) -> AnyView {
    let [on_a, on_b] = changes.marked.clone();
    app.view.marked_on_a.set(Some(on_a));
    app.view.marked.set(Some(on_b));
    let lead = sentence(changes.sentence.clone());
    let notes = quiet(changes.notes.join(" "));
    let csv = changes.csv.clone();
    let save = move || download(&app.document.file_name("changes.csv"), &csv);
    let stop = move || app.stop_comparing();
    stack([
        lead,
        quiet(changes.total.clone()),
        finding_list(app, &changes.listed),
        actions([action("Save the changes as CSV".to_owned(), save), action("Stop comparing".to_owned(), stop)]),
        notes,
    ])
}
