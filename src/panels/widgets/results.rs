//! Ways to show results: figures, tables, a divided bar, and the wait for an answer.

use super::layout::{sentence, with_code};
use crate::results::Answer;
use crate::view::Movement;
use leptos::prelude::*;
use sim_base::units::Seconds;
use sim_view::figure::Figure;
use sim_view::lesson::Hidden;
use sim_view::scene::theme;
use std::sync::Arc;

/// The theme's category colours in an order in which neighbours are easy to tell apart.
const SPLIT_COLOURS: [usize; 5] = [0, 3, 4, 1, 2];

/// A value with its certainty. It opens to say what it means and how it was computed.
pub fn figure(figure: &Figure) -> AnyView {
    let masked = use_context::<Memo<Hidden>>().and_then(|hidden| hidden.read().mask(figure));
    // How far a hidden figure has moved would give it away too.
    let movement = if masked.is_some() { None } else { use_context::<Movement>() };
    let figure = masked.as_ref().unwrap_or(figure);
    let before = movement.and_then(|movement| movement.show(figure));
    let moved = before.and_then(|before| {
        let change = figure.moved_from(&before)?;
        Some(view! { <span class="moved" title=format!("It was {}.", before.value)>{change}</span> })
    });
    let Figure { key, label, value, range, certainty, meaning, how, .. } = figure.clone();
    let tooltip = meaning.clone();
    view! {
        <details class="figure" name="figure" data-figure=key>
            <summary title=tooltip>
                <span class="label">{label}</span>
                {moved}
                <b class="value">{value}</b>
                <span class=format!("certainty {certainty}")>{certainty.name()}</span>
                {range.map(|range| view! { <span class="range">{range}</span> })}
            </summary>
            <div class="why">
                <p>{with_code(&meaning)}</p>
                <p><b>"How it was computed. "</b>{with_code(&how)}</p>
            </div>
        </details>
    }
    .into_any()
}

pub fn figure_list<'a>(figures: impl IntoIterator<Item = &'a Figure>) -> AnyView {
    let figures = figures.into_iter().map(figure).collect_view();
    view! { <div class="figure-list">{figures}</div> }.into_any()
}

/// A reason may end in a question of its own.
pub fn no_result(reason: &str) -> String {
    let full_stop = if reason.ends_with(['?', '.']) { "" } else { "." };
    format!("No result: {reason}{full_stop}")
}

/// The latest result, or the reason that there is none. It is None before the first reply.
type Outcome<T> = Option<Result<Arc<T>, String>>;

/// Shows a result, dimmed while it is out of date, or why there is none.
pub fn answered<T: Send + Sync + 'static>(
    answer: RwSignal<Answer<T>>,
    show: impl Fn(Arc<T>) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    // A result that merely goes out of date is not drawn again.
    let outcome = Memo::new_with_compare(move |_| answer.read().last.clone(), is_other_outcome);
    let is_busy = Signal::derive(move || !answer.read().is_current);
    let drawn = move || Some(outcome.get()?.map(&show));
    answer_frame(Box::new(drawn), is_busy)
}

/// Draws an answer, or gives the reason why there is none. None until the first one comes.
type DrawAnswer = Box<dyn Fn() -> Option<Result<AnyView, String>> + Send + Sync>;

/// The part of `answered` that is the same for every type of answer, and so is compiled once.
fn answer_frame(drawn: DrawAnswer, is_busy: Signal<bool>) -> AnyView {
    let content = move || match drawn() {
        Some(Ok(view)) => view,
        Some(Err(reason)) => sentence(no_result(&reason)),
        None => view! { <p class="quiet">{is_busy.get().then_some("Working on it…")}</p> }.into_any(),
    };
    view! { <div class="answer" aria-busy=move || is_busy.get().to_string()>{content}</div> }.into_any()
}

fn is_other_outcome<T>(old: Option<&Outcome<T>>, new: Option<&Outcome<T>>) -> bool {
    match (old, new) {
        (Some(Some(Ok(old))), Some(Some(Ok(new)))) => !Arc::ptr_eq(old, new),
        _ => true,
    }
}

/// Numbers stand in every column but the first.
pub fn table(headers: &[&str], rows: impl IntoIterator<Item = Vec<AnyView>>) -> AnyView {
    let header_cell = |header: &&str| view! { <th scope="col">{header.to_string()}</th> };
    let header_cells = headers.iter().map(header_cell).collect_view();
    let rows = rows.into_iter().map(table_row).collect_view();
    view! {
        <div class="table" tabindex="0">
            <table>
                <thead>
                    <tr>{header_cells}</tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn table_row(contents: Vec<AnyView>) -> impl IntoView {
    let cells = contents.into_iter().map(|content| view! { <td>{content}</td> }).collect_view();
    view! { <tr>{cells}</tr> }
}

/// A row of a `table` that holds only text.
pub fn cells(texts: impl IntoIterator<Item = String>) -> Vec<AnyView> {
    texts.into_iter().map(|text| with_code(&text)).collect()
}

/// The first row is the header.
pub fn plain_table(rows: Vec<Vec<String>>) -> AnyView {
    let mut rows = rows.into_iter();
    let header_row = rows.next().unwrap_or_default();
    let headers: Vec<&str> = header_row.iter().map(String::as_str).collect();
    table(&headers, rows.map(cells))
}

/// A bar divided among named durations, in seconds.
pub fn split(parts: &[(&str, f64)]) -> AnyView {
    divided_bar(parts, |seconds| Seconds(seconds).to_string())
}

/// A bar divided among named amounts. `with_unit` writes one of them.
pub fn divided_bar(parts: &[(&str, f64)], with_unit: fn(f64) -> String) -> AnyView {
    let total: f64 = parts.iter().map(|(_, amount)| amount).sum();
    let mut segments = Vec::new();
    let mut legend = Vec::new();
    for (index, &(name, amount)) in parts.iter().enumerate() {
        let colour = theme::category(SPLIT_COLOURS[index % SPLIT_COLOURS.len()]).to_string();
        let share = amount / total.max(f64::MIN_POSITIVE);
        let segment_style = format!("flex:{share};background:{colour}");
        segments.push(view! { <i style=segment_style></i> });
        let label = format!("{name} {}", with_unit(amount));
        legend.push(view! { <li><i style:background=colour></i>{label}</li> });
    }
    view! {
        <div class="split" aria-hidden="true">{segments}</div>
        <ul class="legend">{legend}</ul>
    }
    .into_any()
}
