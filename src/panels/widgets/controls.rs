//! Buttons and drop-down lists.

use crate::app::App;
use crate::browser;
use crate::commands::Command;
use leptos::prelude::*;

/// `path` is SVG path data in a square of 20.
pub fn icon(path: &'static str) -> AnyView {
    view! {
        <svg viewBox="0 0 20 20" aria-hidden="true">
            <path d=path></path>
        </svg>
    }
    .into_any()
}

/// A command's icon. With `is_pressed` it is a tool, which stays down while it is in use.
pub fn icon_button(app: App, command: Command, is_pressed: Option<Signal<bool>>) -> AnyView {
    let run = move |_| {
        (command.run)(app);
        // A tool is used on the picture, so Enter and the arrows go there next.
        if is_pressed.is_some() {
            browser::focus("fabric");
        }
    };
    let pressed_state = move || is_pressed.map(|pressed| pressed.get().to_string());
    let is_disabled = move || !(command.is_enabled)(app);
    view! {
        <button
            class="icon"
            title=command.tooltip()
            aria-label=command.label
            aria-pressed=pressed_state
            disabled=is_disabled
            on:click=run
        >
            {icon(command.icon)}
        </button>
    }
    .into_any()
}

/// A command under its label.
pub fn button(app: App, command: Command) -> AnyView {
    let run = move |_| (command.run)(app);
    let is_disabled = move || !(command.is_enabled)(app);
    view! { <button title=command.tooltip() disabled=is_disabled on:click=run>{command.label}</button> }.into_any()
}

/// A button for something that is not in the list of commands.
pub fn action(label: impl Into<String>, run: impl Fn() + 'static) -> AnyView {
    boxed_action(label.into(), Box::new(run))
}

/// With its closure in a box, a widget is compiled once rather than once for each use.
fn boxed_action(label: String, run: Box<dyn Fn()>) -> AnyView {
    view! { <button on:click=move |_| run()>{label}</button> }.into_any()
}

/// A drop-down list of values, each with its title. Only screen readers get the label.
pub fn choice(
    label: &'static str,
    choices: Vec<(String, String)>,
    chosen: impl Fn() -> String + Copy + Send + Sync + 'static,
    choose: impl Fn(String) + 'static,
) -> AnyView {
    boxed_choice(label, choices, Signal::derive(chosen), Box::new(choose))
}

fn boxed_choice(
    label: &'static str,
    choices: Vec<(String, String)>,
    chosen: Signal<String>,
    choose: Box<dyn Fn(String)>,
) -> AnyView {
    let mut options = Vec::new();
    for (value, title) in choices {
        let option_value = value.clone();
        let is_selected = move || chosen.get() == value;
        options.push(view! { <option value=option_value prop:selected=is_selected>{title}</option> });
    }
    let on_change = move |event| choose(event_target_value(&event));
    view! { <select aria-label=label on:change=on_change>{options}</select> }.into_any()
}

/// A labelled list of `options`, for what is no part of the scenario.
pub fn setting(
    label: &'static str,
    options: Vec<String>,
    chosen: Signal<String>,
    choose: impl Fn(String) + 'static,
) -> AnyView {
    let choices = options.into_iter().map(|option| (option.clone(), option)).collect();
    let list = boxed_choice(label, choices, chosen, Box::new(choose));
    view! {
        <div class="field">
            <span>{label}</span>
            {list}
        </div>
    }
    .into_any()
}
