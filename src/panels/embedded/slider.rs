//! A slider that the host has given its figure.

use crate::app::App;
use crate::panels::widgets::LOCKED;
use leptos::prelude::*;
use sim_view::sliders::Slider;

pub fn slider(app: App, slider: &'static Slider) -> AnyView {
    let field = Memo::new(move |_| {
        let shown = app.document.shown.read();
        shown.fields().into_iter().find(|field| field.key.join(".") == slider.key).cloned()
    });
    // The stop that the reader chose. It is shown until the scenario has taken or refused it.
    let chosen = RwSignal::new(None::<usize>);
    let is_dragged = RwSignal::new(false);
    Effect::new(move || {
        let is_settled = !is_dragged.get() && !app.document.is_editing.get();
        // A key with no field in the forms has no other value to show.
        if is_settled && field.read().is_some() {
            chosen.set(None);
        }
    });

    let label = move || field.get().map_or(slider.key.clone(), |field| field.label);
    let value = Memo::new(move |_| match (chosen.get(), field.get()) {
        (Some(position), _) => slider.stops[position].clone(),
        (None, Some(field)) => field.value_or_default().to_owned(),
        (None, None) => String::new(),
    });
    let position = move || chosen.get().unwrap_or_else(|| slider.position_of(&value.get()));
    let on_slide = move |event| {
        let Ok(position) = event_target_value(&event).parse::<usize>() else { return };
        let Some(stop) = slider.stops.get(position) else { return };
        chosen.set(Some(position));
        is_dragged.set(true);
        app.slide(slider.key.split('.').map(String::from).collect(), stop.clone());
    };
    let is_locked = move || app.is_locked(&slider.key);
    let let_go = move || {
        app.end_slide();
        is_dragged.set(false);
    };
    view! {
        <label class="figure-slider" title=move || is_locked().then_some(LOCKED)>
            <span>{label}</span>
            <input
                type="range"
                min="0"
                max=slider.stops.len() - 1
                disabled=is_locked
                prop:value=position
                aria-valuetext=value
                on:input=on_slide
                on:change=move |_| let_go()
                on:pointerup=move |_| let_go()
            />
            <b>{value}</b>
        </label>
    }
    .into_any()
}
