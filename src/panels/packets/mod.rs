//! The Packets tab: what happens in the queues.

mod live;
mod switch;

pub use live::live;

use super::plan;
use super::widgets::{fields, set_key};
use crate::app::App;
use crate::view::Tab;
use leptos::prelude::*;
use sim_view::messages::Request;
use sim_view::packets::Study;

pub fn study(app: App, study: Study) -> AnyView {
    plan::answer(app, Request::PacketStudy(study))
}

/// The fields of the view that is open.
pub fn settings(app: App) -> AnyView {
    let open_fields = Signal::derive(move || {
        let open_view = app.view.view_of(Tab::Packets);
        app.document.shown.read().packet_fields.get(&open_view).cloned().unwrap_or_default()
    });
    view! { <div class="settings">{fields(app, open_fields, set_key)}</div> }.into_any()
}
