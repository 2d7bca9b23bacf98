//! One box that finds any command, and any part by its name.

use crate::app::App;
use crate::browser::focus;
use crate::commands;
use leptos::prelude::*;
use sim_base::ids::{DeviceId, Part};
use sim_base::sort;
use sim_base::words::grouped;
use sim_scenario::presets;
use sim_view::tabs::Tab;
use std::sync::Arc;
use web_sys::KeyboardEvent;

const MAX_PARTS_LISTED: usize = 12;
/// A part that is found is shown at this scale at least, where its name can be read.
const REVEAL_SCALE: f32 = 0.6;

#[derive(Clone)]
struct Entry {
    label: String,
    /// Its shortcut, or what kind of thing it is.
    aside: &'static str,
    run: Arc<dyn Fn() + Send + Sync>,
}

impl Entry {
    fn new(label: impl Into<String>, aside: &'static str, run: impl Fn() + Send + Sync + 'static) -> Self {
        Self { label: label.into(), aside, run: Arc::new(run) }
    }
}

/// What was typed, in lower case.
struct Query(String);

impl Query {
    /// A label matches if it holds every word, in any order.
    fn matches(&self, label: &str) -> bool {
        let label = label.to_lowercase();
        self.0.split_whitespace().all(|word| label.contains(word))
    }
}

fn command_entries(app: App) -> Vec<Entry> {
    let mut entries = Vec::new();
    for command in commands::ALL {
        if (command.is_enabled)(app) {
            let key = command.keys.first().copied().unwrap_or("");
            entries.push(Entry::new(command.label, key, move || (command.run)(app)));
        }
    }
    for (place, tab) in Tab::standing().enumerate() {
        let key = commands::TAB_KEYS.get(place).copied().unwrap_or("");
        entries.push(Entry::new(tab.title(), key, move || app.view.open_tab(tab)));
    }
    for format in commands::export_formats() {
        entries.push(Entry::new(commands::export_label(format), "", move || app.save(format)));
    }
    entries
}

/// The views of the tabs that have several.
fn view_entries(app: App, query: &Query) -> Vec<Entry> {
    let mut entries = Vec::new();
    for tab in Tab::standing().filter(|tab| tab.views().len() > 1) {
        for &view in tab.views() {
            let label = format!("{}: {}", tab.title(), view.title());
            if query.matches(&label) {
                entries.push(Entry::new(label, "view", move || app.view.open_view(view)));
            }
        }
    }
    entries
}

fn go_to(app: App, devices: &[DeviceId]) {
    app.select(devices.iter().copied().map(Part::Device).collect());
    if let &[only] = devices {
        app.reveal(only, REVEAL_SCALE);
    }
    focus_picture();
}

/// The next keys are meant for what was found. The closing dialog first gives the focus back to where it was.
fn focus_picture() {
    request_animation_frame(|| focus("fabric"));
}

/// The shortest names first, since they match most closely.
fn device_entries(app: App, query: &Query) -> Vec<Entry> {
    let picture = app.view.picture.get();
    let name = |device: DeviceId| &picture.glyphs[device].name;
    let mut devices: Vec<DeviceId> = picture.shown_devices().filter(|&device| query.matches(name(device))).collect();
    sort::by_key(&mut devices, |&device| name(device).len());

    let mut entries = Vec::new();
    for &device in devices.iter().take(MAX_PARTS_LISTED) {
        entries.push(Entry::new(name(device), "part", move || go_to(app, &[device])));
    }
    if devices.len() > 1 {
        let label = format!("Select all {} that match", grouped(devices.len()));
        entries.push(Entry::new(label, "parts", move || go_to(app, &devices)));
    }
    entries
}

fn entries(app: App, typed: &str) -> Vec<Entry> {
    let typed = typed.trim();
    let query = Query(typed.to_lowercase());
    let mut entries = command_entries(app);
    entries.retain(|entry| query.matches(&entry.label));
    if typed.is_empty() {
        return entries;
    }

    entries.extend(device_entries(app, &query));
    let may_name_a_cable = typed.contains("--") || typed.contains(':');
    if may_name_a_cable {
        let name = typed.to_owned();
        entries.push(Entry::new(format!("Select {name}"), "cable", move || {
            app.select_named(vec![name.clone()]);
            focus_picture();
        }));
    }
    for (shelf, kind) in [(presets::EXAMPLES, "example"), (presets::MACHINES, "example"), (presets::LESSONS, "lesson")]
    {
        for preset in shelf.iter().filter(|preset| query.matches(preset.name())) {
            entries.push(Entry::new(preset.name(), kind, move || app.open_example(preset.text)));
        }
    }
    entries.extend(view_entries(app, &query));
    // An exact match comes first.
    sort::by_key(&mut entries, |entry| !entry.label.eq_ignore_ascii_case(typed));
    entries
}

fn entry_id(index: usize) -> String {
    format!("entry-{index}")
}

pub fn palette(app: App) -> AnyView {
    let typed = RwSignal::new(String::new());
    let highlighted = RwSignal::new(0);
    let listed = Memo::new_with_compare(move |_| entries(app, &typed.get()), |_, _| true);
    let run = move |index: usize| {
        let Some(entry) = listed.get_untracked().get(index).cloned() else { return };
        app.view.dialog.set(None);
        untrack(|| (entry.run)());
    };
    let highlight = move |index: usize| {
        highlighted.set(index);
        if let Some(entry) = document().get_element_by_id(&entry_id(index)) {
            entry.scroll_into_view_with_bool(false);
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let count = listed.read_untracked().len().max(1);
        let index = highlighted.get_untracked();
        match event.key().as_str() {
            "ArrowDown" => highlight((index + 1) % count),
            "ArrowUp" => highlight((index + count - 1) % count),
            "Enter" => run(index),
            _ => return,
        }
        // The key must not go on to whatever has the focus once the dialog is gone.
        event.prevent_default();
    };
    let on_input = move |event| {
        typed.set(event_target_value(&event));
        highlighted.set(0);
    };
    let option = move |(index, entry): (usize, Entry)| {
        let is_selected = move || (highlighted.get() == index).to_string();
        view! {
            <li id=entry_id(index) role="option" aria-selected=is_selected on:click=move |_| run(index)>
                <span>{entry.label}</span>
                <span class="quiet">{entry.aside}</span>
            </li>
        }
    };
    let options = move || listed.get().into_iter().enumerate().map(option).collect_view();
    let input = NodeRef::<leptos::html::Input>::new();
    input.on_load(|input| input.focus().unwrap_or_default());
    view! {
        <h2 id="dialog-title">"Find a part or a command"</h2>
        <input
            node_ref=input
            autofocus
            role="combobox"
            aria-label="Name of a part or a command"
            aria-expanded="true"
            aria-controls="entries"
            aria-activedescendant=move || entry_id(highlighted.get())
            spellcheck="false"
            on:input=on_input
            on:keydown=on_key
        />
        <ul id="entries" role="listbox" aria-label="Matches" tabindex="0">{options}</ul>
    }
    .into_any()
}
