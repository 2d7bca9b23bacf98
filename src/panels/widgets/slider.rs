//! A slider that changes the scenario while it is dragged.

use super::messages::Refusal;
use crate::app::App;
use leptos::html::Input;
use leptos::prelude::*;
use sim_view::form::Field;

/// It stands under the text box of a field that has stops. A value between two stops shows as the nearer.
pub fn slider(app: App, field: Memo<Field>, refusal: Refusal) -> AnyView {
    let element = NodeRef::<Input>::new();
    let is_held = RwSignal::new(false);
    // While it is held the answers lag behind it, and must not pull it back.
    Effect::new(move || {
        let position = field.read().nearest_stop();
        if let Some(element) = element.get()
            && !is_held.get()
            && !app.document.is_editing.get()
        {
            element.set_value(&position.to_string());
        }
    });
    let slide = move |event| {
        let Field { key, stops, .. } = field.get_untracked();
        let Some(stop) = event_target_value(&event).parse().ok().and_then(|position: usize| stops.get(position)) else {
            return;
        };
        is_held.set(true);
        refusal.clear();
        app.slide_then(key, stop.clone(), move |outcome| {
            if let Err(error) = outcome {
                refusal.show(error);
            }
        });
    };
    let let_go = move |_| {
        app.end_slide();
        is_held.set(false);
    };
    let Field { key, label, .. } = field.get_untracked();
    view! {
        <input
            node_ref=element
            class="stops"
            id=format!("slider-{}", key.join("."))
            type="range"
            min="0"
            max=move || field.read().stops.len().saturating_sub(1)
            aria-label=format!("Slider: {label}")
            aria-valuetext=move || field.read().value_or_default().to_owned()
            disabled=move || field.read().is_locked
            on:input=slide
            on:change=let_go
            on:pointerup=move |event: web_sys::PointerEvent| let_go(event.into())
        />
    }
    .into_any()
}
