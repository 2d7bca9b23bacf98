//! Every action, with its label, shortcut and condition. Buttons, keys, the palette and the help all read this list.

mod actions;

use crate::app::App;
use crate::document::Change;
use crate::files;
use crate::stage::gestures::Tool;
use crate::view::{Dialog, Layout};
use actions::*;
use leptos::prelude::*;
use sim_base::terms::cluster::Role;
use sim_base::terms::formats::Format;
use sim_scenario::presets;
use sim_view::edit::{Edit, Piece, Wiring};

/// Two steps about double the scale.
const ZOOM_STEP: f32 = 1.4;

#[derive(Clone, Copy)]
pub struct Command {
    pub label: &'static str,
    /// As people read them. Ctrl also stands for ⌘.
    pub keys: &'static [&'static str],
    /// An SVG path in a 20 by 20 box.
    pub icon: &'static str,
    pub is_enabled: fn(App) -> bool,
    pub run: fn(App),
}

const fn command(label: &'static str, keys: &'static [&'static str], run: fn(App)) -> Command {
    Command { label, keys, icon: "", is_enabled: |_| true, run }
}

impl Command {
    const fn with_icon(self, icon: &'static str) -> Self {
        Self { icon, ..self }
    }

    const fn enabled_if(self, is_enabled: fn(App) -> bool) -> Self {
        Self { is_enabled, ..self }
    }

    pub fn tooltip(&self) -> String {
        match self.keys.first() {
            Some(key) => format!("{} ({key})", self.label),
            None => self.label.to_owned(),
        }
    }
}

pub const SELECT: Command =
    command("Select and move", &["V"], |app| app.view.tool.set(Tool::Select)).with_icon("M5 3l10 7-4.5 1L8 16z");
pub const ADD_NODE: Command = command("Add a node", &["N"], |app| choose_piece(app, Piece::Device(Role::Compute)))
    .with_icon("M5 4h10l1 1v10l-1 1H5l-1-1V5zM7.5 12v1M10 12v1M12.5 12v1");
pub const ADD_STORAGE: Command =
    command("Add a storage node", &["D"], |app| choose_piece(app, Piece::Device(Role::Storage)))
        .with_icon("M4 6c0-3 12-3 12 0s-12 3-12 0v8c0 3 12 3 12 0V6");
pub const ADD_SWITCH: Command = command("Add a switch", &["S"], |app| choose_piece(app, Piece::Device(Role::Switch)))
    .with_icon("M6 6.5h8a3.5 3.5 0 010 7H6a3.5 3.5 0 010-7zM7 10h.01M10 10h.01M13 10h.01");
pub const ADD_RACK: Command = command("Add a rack", &["R"], |app| choose_piece(app, Piece::Rack))
    .with_icon("M5.5 3h9v14h-9zM5.5 7h9M5.5 10.3h9M5.5 13.6h9");
pub const ADD_CABLE: Command = command("Draw a cable", &["C"], |app| app.view.tool.set(Tool::Cable))
    .with_icon("M6.5 13.5l7-7M3 15a2 2 0 104 0 2 2 0 10-4 0M13 5a2 2 0 104 0 2 2 0 10-4 0");
pub const HOLD: Command = command("Connect to…", &["W"], App::hold_selection).enabled_if(has_devices);
pub const CONNECT: [Command; 3] = [
    command("Connect all to all", &[], |app| app.connect_held(Wiring::AllToAll)).enabled_if(has_both_sides),
    command("Connect one to one", &[], |app| app.connect_held(Wiring::OneToOne)).enabled_if(has_both_sides),
    command("Connect by rail", &[], |app| app.connect_held(Wiring::ByRail)).enabled_if(has_both_sides),
];
pub const DELETE: Command =
    command("Delete", &["Delete", "Backspace"], |app| app.edit_selection(Edit::Remove)).enabled_if(has_selection);
pub const FAIL: Command = command("Fail or restore", &["X"], toggle_failure).enabled_if(has_selection);
pub const INSIDE: Command = command("Look inside", &["I"], look_inside).enabled_if(can_look_inside);
pub const UNDO: Command = command("Undo", &["Ctrl+Z"], |app| app.change(Change::Undo))
    .with_icon("M7 4L3.5 7.5 7 11M4 7.5h8a4 4 0 010 8H8")
    .enabled_if(|app| app.document.step_counts().undo > 0);
pub const REDO: Command = command("Redo", &["Ctrl+Shift+Z", "Ctrl+Y"], |app| app.change(Change::Redo))
    .with_icon("M13 4l3.5 3.5L13 11M16 7.5H8a4 4 0 000 8h4")
    .enabled_if(|app| app.document.step_counts().redo > 0);
pub const PALETTE: Command =
    command("Find a part or a command", &["Ctrl+K", "/"], |app| app.view.dialog.set(Some(Dialog::Palette)))
        .with_icon("M4 9a5 5 0 1010 0A5 5 0 104 9M12.7 12.7l3.8 3.8");
pub const ZOOM_IN: Command = command("Zoom in", &["+", "="], |app| zoom(app, ZOOM_STEP)).with_icon("M5 10h10M10 5v10");
pub const ZOOM_OUT: Command = command("Zoom out", &["-"], |app| zoom(app, 1.0 / ZOOM_STEP)).with_icon("M5 10h10");
pub const FIT: Command = command("Fit the picture", &["F"], |app| app.view.fit_picture())
    .with_icon("M4 8V4h4M12 4h4v4M16 12v4h-4M8 16H4v-4");
pub const PLAY: Command = command("Play or pause the jobs or packets", &["P"], play_or_pause);
pub const STEP_BACK: Command =
    command("Back one event", &[","], App::step_to_previous_event).with_icon("M6 5v10M14 5l-6 5 6 5z");
pub const STEP_ON: Command =
    command("On one event", &["."], App::step_to_next_event).with_icon("M14 5v10M6 5l6 5-6 5z");
pub const FAIL_NOW: Command = command("Fail now, for a while", &["Shift+X"], App::fail_now).enabled_if(has_selection);
pub const FAIL_SITE_NOW: Command = command("Fail its site now, for a while", &[], App::fail_site_now)
    .enabled_if(|app| app.view.selection.read().as_ref().is_some_and(|selected| selected.inspection.site.is_some()));
pub const TALL_DOCK: Command =
    command("More or less room for results", &["M"], toggle_dock_height).with_icon("M6 7.5l4-4 4 4M6 12.5l4 4 4-4");
pub const FOLD_BUILD: Command =
    command("Fold or unfold the settings", &["H"], |app| app.view.is_build_folded.update(|is| *is = !*is))
        .with_icon("M6 12l4-4 4 4");
pub const COMPARE: Command = command("Compare", &["A"], compare);
pub const PIN_AGAIN: Command = command("Pin B as A", &[], pin_open_scenario).enabled_if(is_comparing);
pub const UNPIN: Command = command("Stop comparing", &[], App::stop_comparing).enabled_if(is_comparing);
pub const NEW: Command = command("Empty page", &[], |app| app.open_example(presets::EMPTY));
pub const EXAMPLES: Command = command("Examples", &[], |app| app.view.dialog.set(Some(Dialog::Examples)));
pub const OPEN: Command = command("Open", &["Ctrl+O"], |_| files::choose_file());
pub const DOCUMENTS: Command = command("Documents", &[], |app| app.view.dialog.set(Some(Dialog::Documents)));
pub const READING: Command =
    command("How the last file was read", &[], |app| app.view.dialog.set(Some(Dialog::Reading)))
        .enabled_if(|app| app.document.fabric_file.read().is_some());
pub const SAVE: Command = command("Save the scenario", &["Ctrl+S"], App::save_with_typing);
pub const SAVE_SVG: Command = command("Save the picture as SVG", &[], App::save_svg);
pub const SAVE_PNG: Command = command("Save the picture as PNG", &[], App::save_png);
pub const SAVE_PARTS: Command = command("Save the parts list as CSV", &[], App::save_parts_list);
pub const REVIEW: Command = command("Review", &[], |app| app.review(false));
pub const PRINT_REVIEW: Command = command("Print the review", &["Ctrl+P"], |app| app.review(true));
pub const SHARE: Command = command("Share", &[], App::share);
pub const THEME: Command = command("Light or dark", &["T"], |app| app.view.toggle_theme())
    .with_icon("M16 11.5A6.5 6.5 0 018.5 4a6.5 6.5 0 107.5 7.5z");
pub const HELP: Command = command("Help", &["?"], |app| app.view.dialog.set(Some(Dialog::Help)))
    .with_icon("M7 7.5a3 3 0 114.5 2.6c-1 .6-1.5 1-1.5 2.2M10 15.5h.01");
pub const MANUAL: Command = command("Read the manual", &[], |_| open_manual());

/// The build puts the manual beside the page. Not every static host finds a folder's index by itself.
pub const MANUAL_ADDRESS: &str = "manual/index.html";

/// The browser turns these keys into events of its own, which carry the system's clipboard.
pub const CLIPBOARD_KEYS: [&str; 2] = [COPY_KEY, PASTE_KEY];
const COPY_KEY: &str = "Ctrl+C";
const PASTE_KEY: &str = "Ctrl+V";

/// These open the tabs, in the order of the bar.
pub const TAB_KEYS: [&str; 9] = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// The formats of other tools.
pub fn export_formats() -> impl Iterator<Item = Format> {
    Format::ALL.iter().copied().filter(|&format| format != Format::Scenario)
}

pub fn export_label(format: Format) -> &'static str {
    match format {
        Format::Scenario => SAVE.label,
        Format::Slurm => "Save as Slurm topology.conf",
        Format::Dot => "Save as DOT",
        Format::GraphMl => "Save as GraphML",
        Format::Csv => "Save as a CSV cable list",
        Format::CablePlan => "Save the cable plan as CSV",
    }
}

/// In the order of the palette and the help, which add the tabs and the formats from their own tables.
pub const ALL: &[Command] = &[
    PALETTE,
    SELECT,
    ADD_NODE,
    ADD_STORAGE,
    ADD_SWITCH,
    ADD_RACK,
    ADD_CABLE,
    command("Use the tool here", &["Enter"], App::use_tool),
    HOLD,
    CONNECT[0],
    CONNECT[1],
    CONNECT[2],
    DELETE,
    FAIL,
    INSIDE,
    command("Copy", &[COPY_KEY], copy).enabled_if(has_devices),
    command("Paste", &[PASTE_KEY], App::paste_copied),
    command("Duplicate", &["Ctrl+D"], |app| app.duplicate(1)).enabled_if(has_devices),
    command("Select all", &["Ctrl+A"], select_all),
    command("Select its next cable", &["]"], App::next_cables).enabled_if(has_selection),
    command("Deselect", &["Escape"], deselect),
    command("Tidy the layout", &[], |app| app.edit(Edit::Tidy)),
    UNDO,
    REDO,
    ZOOM_IN,
    ZOOM_OUT,
    FIT,
    command("Logical view", &["L"], |app| app.set_layout(Layout::Logical)),
    command("Block diagram", &["G"], |app| app.set_layout(Layout::Blocks)),
    command("Rack floor", &["K"], |app| app.set_layout(Layout::Floor)),
    command("Table of parts and results", &["B"], |app| app.set_layout(Layout::Table)),
    command("Next colouring", &["O"], |app| app.view.next_colouring()),
    TALL_DOCK,
    FOLD_BUILD,
    PLAY,
    STEP_BACK,
    STEP_ON,
    FAIL_NOW,
    FAIL_SITE_NOW,
    COMPARE,
    PIN_AGAIN,
    UNPIN,
    NEW,
    EXAMPLES,
    OPEN,
    DOCUMENTS,
    READING,
    SAVE,
    SAVE_SVG,
    SAVE_PNG,
    SAVE_PARTS,
    REVIEW,
    PRINT_REVIEW,
    SHARE,
    THEME,
    HELP,
    MANUAL,
];

/// What the arrow keys do while some modifiers are held.
#[derive(Clone, Copy)]
pub struct ArrowCommand {
    pub label: &'static str,
    pub modifiers: &'static str,
    /// Takes the arrow's direction: to the right, and down.
    pub run: fn(App, [f32; 2]),
}

pub const ARROWS: [ArrowCommand; 5] = [
    ArrowCommand { label: "Select the next part", modifiers: "", run: |app, direction| app.step(direction, false) },
    ArrowCommand { label: "Add the next part", modifiers: "Shift+", run: |app, direction| app.step(direction, true) },
    ArrowCommand { label: "Move the selection", modifiers: "Alt+", run: App::nudge },
    ArrowCommand { label: "Pan", modifiers: "Ctrl+", run: App::pan },
    ArrowCommand { label: "Turn a 3D grid", modifiers: "Ctrl+Shift+", run: App::turn },
];
