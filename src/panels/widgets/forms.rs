//! Inputs for the fields of a scenario.

use super::controls::icon;
use super::keyed::keyed_list;
use super::layout::stack;
use super::messages::{Refusal, error_in_place};
use super::slider::slider;
use crate::app::App;
use leptos::html::{Input, Select};
use leptos::prelude::*;
use sim_view::edit::Edit;
use sim_view::form::{Field, Section};
use sim_view::shown::Shown;

/// Why a control is disabled.
pub const LOCKED: &str = "Locked in this step of the lesson.";
const PADLOCK: &str = "M5 9h10v8H5zM7 9V6a3 3 0 0 1 6 0v3";

/// Gives the edit for a value that was typed or chosen in a field, if there is one to make.
type ToEdit = fn(App, &Field, String) -> Option<Edit>;

/// Sets the key that a field stands for.
pub fn set_key(_: App, field: &Field, value: String) -> Option<Edit> {
    Some(Edit::Set { key: field.key.clone(), value })
}

/// The first section's fields, and the others folded under their titles.
pub fn sections(app: App, sections_of: fn(&Shown) -> &[Section]) -> AnyView {
    let count = Memo::new(move |_| sections_of(&app.document.shown.read()).len());
    // Only a change in their number builds the sections again.
    let build_section = move |index: usize| untrack(|| section(app, sections_of, index));
    let all_sections = move || stack((0..count.get()).map(build_section));
    all_sections.into_any()
}

fn section(app: App, sections_of: fn(&Shown) -> &[Section], index: usize) -> AnyView {
    let section_fields = Signal::derive(move || match sections_of(&app.document.shown.read()).get(index) {
        Some(section) => section.fields.clone(),
        None => Vec::new(),
    });
    let inputs = fields(app, section_fields, set_key);
    if index == 0 {
        return inputs;
    }
    let title = sections_of(&app.document.shown.read_untracked())[index].title.clone();
    view! {
        <details class="more">
            <summary>{title}</summary>
            {inputs}
        </details>
    }
    .into_any()
}

/// An input for each field, with the rare ones folded away under "More".
pub fn fields(app: App, fields: Signal<Vec<Field>>, to_edit: ToEdit) -> AnyView {
    let usual_inputs = input_list(app, fields, |field| !field.is_rare, to_edit);
    let rare_inputs = input_list(app, fields, |field| field.is_rare, to_edit);
    let has_no_rare_field = move || !fields.read().iter().any(|field| field.is_rare);
    view! {
        {usual_inputs}
        <details class="more" hidden=has_no_rare_field>
            <summary>"More"</summary>
            {rare_inputs}
        </details>
    }
    .into_any()
}

/// Inputs that outlive each change of their values, so that typing never loses its place.
fn input_list(app: App, fields: Signal<Vec<Field>>, is_listed: fn(&Field) -> bool, to_edit: ToEdit) -> AnyView {
    let listed_fields = move || fields.get().into_iter().filter(is_listed).collect::<Vec<_>>();
    // An input reads its label and choices once, so others need a new input.
    let identity =
        |field: &Field| format!("{:?} {} {} {}", field.key, field.choices.len(), field.stops.is_empty(), field.label);
    let live_input = move |initial: Field| scenario_input(app, latest_version(app, fields, initial, to_edit), to_edit);
    keyed_list(listed_fields, identity, live_input)
}

/// Follows the field that has the key of `initial`.
fn latest_version(app: App, fields: Signal<Vec<Field>>, initial: Field, to_edit: ToEdit) -> Memo<Field> {
    Memo::new(move |_| {
        let fields = fields.read();
        let latest = fields.iter().find(|field| field.key == initial.key);
        let mut field = latest.unwrap_or(&initial).clone();
        field.is_locked = app.lesson_step().is_some() && is_locked(app, to_edit(app, &field, String::new()));
        field
    })
}

/// Whether the lesson is sure to refuse a field's edits.
fn is_locked(app: App, edit: Option<Edit>) -> bool {
    match edit {
        Some(Edit::Set { key, .. }) => app.is_locked(&key.join(".")),
        // A part's keys are in one of the two, as it was generated or listed.
        Some(Edit::Change { .. }) => app.is_locked("edits.change") && app.is_locked("parts"),
        _ => false,
    }
}

/// Each value is an edit of the scenario at once.
fn scenario_input(app: App, field: Memo<Field>, to_edit: ToEdit) -> AnyView {
    let refusal = Refusal::new(app);
    let commit = move |value| {
        let Some(edit) = to_edit(app, &field.get_untracked(), value) else { return };
        app.edit_then(edit, move |outcome| {
            if let Err(error) = outcome {
                refusal.show(error);
            }
        });
    };
    let problem = Signal::derive(move || refusal.error().map(|error| format!("Not changed: {error}")));
    let text_box = input(field, problem, move || refusal.clear(), commit);
    if field.read_untracked().stops.is_empty() {
        return text_box;
    }
    view! { <div class="sliding">{text_box}{slider(app, field, refusal)}</div> }.into_any()
}

/// One field with its label and help: a drop-down list if it has choices, and otherwise a text box.
///
/// A `problem` shows under it, until it is dismissed or the user types again.
pub fn input(
    field: Memo<Field>,
    problem: Signal<Option<String>>,
    dismiss_problem: impl Fn() + Copy + Send + Sync + 'static,
    commit: impl Fn(String) + Copy + 'static,
) -> AnyView {
    let text_box = NodeRef::<Input>::new();
    let drop_down = NodeRef::<Select>::new();
    let value = Memo::new(move |_| field.read().value.clone());
    let has_uncommitted_text = StoredValue::new(false);
    let show_value = move || {
        let value = value.get();
        // The answer to one edit may come while the next is being typed. Even the same text would drop the selection.
        if let Some(text_box) = text_box.get()
            && !has_uncommitted_text.get_value()
            && text_box.value() != value
        {
            text_box.set_value(&value);
        }
        if let Some(drop_down) = drop_down.get() {
            drop_down.set_value(&value);
        }
    };
    Effect::new(show_value);
    // A refused value gives way to the one that holds.
    Effect::new(move || {
        if problem.read().is_some() {
            untrack(show_value);
        }
    });
    let on_input = move |_| {
        has_uncommitted_text.set_value(true);
        dismiss_problem();
    };
    let on_change = move |event: web_sys::Event| {
        has_uncommitted_text.set_value(false);
        commit(event_target_value(&event));
    };
    // Text that was typed and taken back again is never committed.
    let on_blur = move |_| {
        if has_uncommitted_text.try_get_value() == Some(true) {
            has_uncommitted_text.set_value(false);
            untrack(show_value);
        }
    };

    let Field { key, label, choices, .. } = field.get_untracked();
    let name = key.join(".");
    let is_locked = move || field.read().is_locked;
    let control = if choices.is_empty() {
        let placeholder = move || field.read().default.clone();
        view! {
            <input
                node_ref=text_box
                name=name
                placeholder=placeholder
                disabled=is_locked
                autocomplete="off"
                spellcheck="false"
                on:input=on_input
                on:change=on_change
                on:blur=on_blur
            />
        }
        .into_any()
    } else {
        let option = |(value, title): (String, String)| view! { <option value=value>{title}</option> };
        view! {
            <select node_ref=drop_down name=name disabled=is_locked on:input=on_input on:change=on_change>
                {default_option(field)}
                {choices.into_iter().map(option).collect_view()}
            </select>
        }
        .into_any()
    };
    let help = move || if is_locked() { LOCKED.to_owned() } else { field.read().help.clone() };
    let padlock = move || is_locked().then(|| icon(PADLOCK));
    view! {
        <label class="field" class:refused=move || problem.read().is_some() title=help>
            <span>{label}</span>
            {control}
            {padlock}
            <small aria-hidden="true">{help}</small>
        </label>
        {move || problem.get().map(|text| error_in_place(text, dismiss_problem))}
    }
    .into_any()
}

/// Shows the default while the key is left out, and otherwise offers to leave it out again.
fn default_option(field: Memo<Field>) -> impl IntoView {
    let is_hidden = move || {
        let field = field.read();
        field.default.is_empty() || field.value.is_empty()
    };
    let title = move || {
        let field = field.read();
        if field.value.is_empty() { field.default.clone() } else { format!("{} (default)", field.default) }
    };
    view! { <option value="" hidden=is_hidden>{title}</option> }
}
