//! The commands' conditions, and those of their actions that take more than a line.

use crate::app::App;
use crate::panels::drawer;
use crate::stage::gestures::Tool;
use crate::view::{Dialog, Layout, Tab};
use leptos::prelude::*;
use sim_base::ids::Part;
use sim_view::edit::{Edit, Piece};

pub fn has_selection(app: App) -> bool {
    app.view.selection.read().is_some()
}

pub fn has_devices(app: App) -> bool {
    let Some(selected) = app.view.selection.get() else { return false };
    selected.parts.iter().any(|part| part.device().is_some())
}

pub fn has_both_sides(app: App) -> bool {
    has_devices(app) && !app.view.connect_from.read().is_empty()
}

pub fn can_look_inside(app: App) -> bool {
    app.view.selection.get().is_some_and(|selected| selected.inside.is_some())
}

pub fn is_comparing(app: App) -> bool {
    app.results.pinned.read().is_some()
}

/// Zooms towards the selected part if it is in view, or else towards the middle.
pub fn zoom(app: App, factor: f32) {
    let camera = app.view.current_camera();
    let picture = app.view.picture.get();
    let mut anchor = camera.centre;
    if let Some(&device) = app.selected_devices().last() {
        let centre = picture.rect(device).centre();
        if camera.view().contains(centre) {
            anchor = centre;
        }
    }
    let zoomed = camera.zoomed(&picture, factor, camera.to_screen(anchor));
    app.view.camera.set(Some(zoomed));
}

/// New parts get a place in the logical layout, so that is where they are drawn.
pub fn choose_piece(app: App, piece: Piece) {
    app.set_layout(Layout::Logical);
    app.view.tool.set(Tool::Add(piece));
}

pub fn toggle_failure(app: App) {
    let has_failed = app.view.selection.get().is_some_and(|selected| selected.inspection.has_failed);
    app.edit_selection(if has_failed { Edit::Restore } else { Edit::Fail });
}

pub fn look_inside(app: App) {
    app.view.dialog.set(Some(Dialog::Inside));
}

pub fn copy(app: App) {
    app.copy();
}

pub fn select_all(app: App) {
    let devices = app.view.picture.read().shown_devices().map(Part::Device).collect();
    app.select(devices);
}

/// With nothing selected, it closes the rack that is open.
pub fn deselect(app: App) {
    if !has_selection(app) {
        app.set_layout(app.view.layout.get());
    }
    app.view.tool.set(Tool::Select);
    app.view.clear_messages();
    app.view.connect_from.set(Vec::new());
    app.select(Vec::new());
}

/// It is for the packets while they are on show, and otherwise for the jobs, which from another tab always play.
pub fn play_or_pause(app: App) {
    if app.results.packets.read().is_some() {
        app.toggle_packets();
        return;
    }
    let is_seen_playing = app.playback.is_playing.get() && app.view.tab() == Tab::Jobs;
    app.playback.is_playing.set(!is_seen_playing);
    app.view.open_tab(Tab::Jobs);
}

/// Of the most that the dock can be pulled to.
const TALL_SHARE: f32 = 0.75;

pub fn toggle_dock_height(app: App) {
    let tall = TALL_SHARE * drawer::highest();
    app.view.dock_height.set(if drawer::height() < tall - 1.0 { Some(tall) } else { None });
}

pub fn compare(app: App) {
    if app.document.compared_with().is_some() {
        app.view.open_tab(Tab::Compare);
    } else {
        pin_open_scenario(app);
    }
}

pub fn pin_open_scenario(app: App) {
    app.compare_with_copy();
    app.view.open_tab(Tab::Compare);
    app.view.fit_picture();
}

/// In a tab of its own, so that a walk-through can be followed beside the explorer.
pub fn open_manual() {
    window().open_with_url_and_target(super::MANUAL_ADDRESS, "_blank").ok();
}
