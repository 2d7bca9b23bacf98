//! What appears over the page: messages, dialogs and the help.

use super::widgets::{CROSS, icon, message_box};
use super::{documents, inside, palette, reading, review, share};
use crate::app::App;
use crate::view::{Dialog, Message};
use crate::{browser, commands};
use leptos::prelude::*;
use sim_view::tabs::Tab;

const HELP: &str = "Drag to pan and scroll to zoom. Click a part to inspect it; hold Shift to select several or to drag \
    a box. Click any figure to see how it was computed.";
const HELP_BY_TOUCH: &str =
    "Drag to pan and pinch to zoom. Tap a part to inspect it, and tap any figure to see how it was computed.";

pub fn message(app: App) -> impl IntoView {
    let failure = move || {
        let message = Message { text: app.results.failure.get()?.to_owned(), is_error: true };
        Some(message_box(&message, move || app.results.failure.set(None)))
    };
    let message = move || Some(message_box(&app.view.message.get()?, move || app.view.message.set(None)));
    let offer = move || reading::offer(app);
    view! { <div class="messages" role="alert">{failure}{message}{offer}</div> }
}

fn dialog_content(app: App, dialog: Dialog) -> AnyView {
    match dialog {
        Dialog::Help => help(),
        Dialog::Palette => palette::palette(app),
        Dialog::Examples => super::gallery::gallery(app),
        Dialog::Documents => documents::documents(app),
        Dialog::Unsaved => documents::unsaved(app),
        Dialog::Inside => inside::look_inside(app),
        Dialog::Reading => reading::dialog(app),
        Dialog::Review { prints_at_once, is_of_pinned } => review::review(app, prints_at_once, is_of_pinned),
        Dialog::Share(fragment) => share::share(app, &fragment),
    }
}

pub fn dialog(app: App) -> impl IntoView {
    let element = NodeRef::<leptos::html::Dialog>::new();
    Effect::new(move || {
        let is_wanted = app.view.dialog.read().is_some();
        let Some(dialog) = element.get() else { return };
        if is_wanted {
            dialog.show_modal().ok();
        } else {
            dialog.close();
        }
    });
    // One dialog may have given way to another by the time that the browser says it closed.
    let on_close = move |_| {
        if element.get_untracked().is_some_and(|dialog| !dialog.open()) {
            app.view.dialog.set(None);
        }
    };
    let content = move || app.view.dialog.get().map(|dialog| dialog_content(app, dialog));
    let close = move |_| app.view.dialog.set(None);
    view! {
        <dialog node_ref=element aria-labelledby="dialog-title" on:close=on_close>
            {content}
            <button class="icon close" aria-label="Close" on:click=close>{icon(CROSS)}</button>
        </dialog>
    }
}

fn shortcut(label: &'static str, keys: String) -> AnyView {
    view! { <li>{label}<kbd>{keys}</kbd></li> }.into_any()
}

fn help() -> AnyView {
    let mut shortcuts = Vec::new();
    for command in commands::ALL {
        if let Some(key) = command.keys.first() {
            shortcuts.push(shortcut(command.label, key.to_string()));
        }
    }
    for (tab, key) in Tab::standing().zip(commands::TAB_KEYS) {
        shortcuts.push(shortcut(tab.title(), key.to_owned()));
    }
    for arrow in commands::ARROWS {
        shortcuts.push(shortcut(arrow.label, format!("{}Arrows", arrow.modifiers)));
    }
    view! {
        <h2 id="dialog-title">"Help"</h2>
        <p class="manual">
            <a href=commands::MANUAL_ADDRESS target="_blank">{commands::MANUAL.label}</a>
            ", which starts with four short walk-throughs."
        </p>
        <p>{if browser::is_touched() { HELP_BY_TOUCH } else { HELP }}</p>
        <p>
            "Each figure is " <b>"exact"</b> " (counted or proved), a " <b>"bound"</b>
            " (the truth lies within it) or an " <b>"estimate"</b>
            " (it rests on a model or an assumption). Rates are one way; b is bits and B is bytes."
        </p>
        <ul class="shortcuts">{shortcuts}</ul>
    }
    .into_any()
}
