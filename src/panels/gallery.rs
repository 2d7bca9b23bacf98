//! The examples as pictures, each with the question that it answers. The build draws the pictures.

use super::widgets::action;
use crate::app::App;
use crate::commands;
use crate::document::{Opening, Origin};
use leptos::prelude::*;
use sim_scenario::presets::{self, Preset};
use sim_scenario::questions;
use sim_view::linked_view::LinkedView;

pub fn gallery(app: App) -> AnyView {
    let start_empty = action(commands::NEW.label, move || {
        app.view.dialog.set(None);
        (commands::NEW.run)(app);
    });
    view! {
        <h2 id="dialog-title">"Examples"</h2>
        <div class="gallery-lead">
            <p>"Each opens on the view that answers its question, and is yours to change."</p>
            {start_empty}
        </div>
        {shelf(app, "To learn from", presets::EXAMPLES)}
        {shelf(app, "Real machines", presets::MACHINES)}
    }
    .into_any()
}

fn shelf(app: App, title: &'static str, presets: &'static [Preset]) -> AnyView {
    let cards: Vec<AnyView> = presets.iter().filter_map(|preset| card(app, preset)).collect();
    view! {
        <h3>{title}</h3>
        <ul class="gallery">{cards}</ul>
    }
    .into_any()
}

fn card(app: App, preset: &'static Preset) -> Option<AnyView> {
    let question = questions::of_preset(preset.key)?;
    let theme = if app.view.is_dark.get() { "dark" } else { "light" };
    let picture = format!("pictures/{}.svg#{theme}", preset.key);
    let open = move |_| {
        app.view.dialog.set(None);
        let view = LinkedView { view: question.view.to_owned(), ..LinkedView::default() };
        app.open_with(preset.text, Opening { view: Some(Box::new(view)), ..Opening::new(Origin::Example) });
    };
    let question_id = format!("question-{}", preset.key);
    let card = view! {
        <li>
            <img loading="lazy" alt="" src=picture />
            <button aria-describedby=question_id.clone() on:click=open>{preset.name()}</button>
            <p id=question_id.clone()>{question.text}</p>
        </li>
    };
    Some(card.into_any())
}
