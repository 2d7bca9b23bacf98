//! The cluster and its results as tables, for those who cannot or would rather not use the picture.

use super::widgets::{action, cells, table};
use crate::app::App;
use crate::browser::download;
use leptos::prelude::*;
use sim_base::escape::csv_table;
use sim_base::ids::{DeviceId, Part};
use sim_base::terms::cluster::{Health, Role};
use sim_base::words::{counted, grouped};
use sim_view::picture::{Glyph, Picture};

const MAX_ROWS: usize = 200;
const PART_COLUMNS: [&str; 5] = ["Part", "Kind", "GPUs", "Cables", "State"];
const RESULT_COLUMNS: [&str; 4] = ["Figure", "Value", "Certainty", "How it was computed"];

#[derive(Clone, Copy, Default)]
struct CableCount {
    all: u32,
    failed: u32,
}

/// By device.
fn cable_counts(picture: &Picture) -> Vec<CableCount> {
    let mut counts = vec![CableCount::default(); picture.glyphs.len()];
    let Some(devices_level) = picture.levels.first() else { return counts };
    for band in &devices_level.bands {
        for end in band.ends {
            counts[end as usize].all += band.cables;
            counts[end as usize].failed += band.failed;
        }
    }
    counts
}

fn part_row(app: App, device: DeviceId, glyph: &Glyph, cables: CableCount) -> Vec<AnyView> {
    let kind = match glyph.role {
        Role::Compute => "node",
        Role::Storage => "storage",
        Role::Switch => "switch",
    };
    let state = if glyph.health == Health::Failed {
        "failed".to_owned()
    } else if cables.failed > 0 {
        counted(cables.failed as usize, "failed cable")
    } else {
        "sound".to_owned()
    };
    let select = move |_| app.select(vec![Part::Device(device)]);
    let mut row = vec![view! { <button class="link" on:click=select>{glyph.name.clone()}</button> }.into_any()];
    row.extend(cells([kind.to_owned(), grouped(glyph.gpus), grouped(cables.all), state]));
    row
}

fn parts(app: App, filter: &str) -> AnyView {
    let picture = app.view.picture.get();
    let wanted = filter.trim().to_lowercase();
    let is_wanted = |&device: &DeviceId| picture.glyphs[device].name.to_lowercase().contains(&wanted);
    let matching: Vec<DeviceId> = picture.shown_devices().filter(is_wanted).collect();

    let cables = cable_counts(&picture);
    let mut rows = Vec::new();
    for &device in matching.iter().take(MAX_ROWS) {
        rows.push(part_row(app, device, &picture.glyphs[device], cables[device]));
    }
    let mut remark = String::new();
    if matching.len() > MAX_ROWS {
        remark = format!("The first {MAX_ROWS} of {}: filter to find the others.", grouped(matching.len()));
    }
    view! { {table(&PART_COLUMNS, rows)} <p class="quiet">{remark}</p> }.into_any()
}

fn result_rows(app: App) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    for figure in app.results.of_open.figures() {
        let figure = app.hidden.read().mask(&figure).unwrap_or(figure);
        rows.push([figure.label, figure.value, figure.certainty.to_string(), figure.how]);
    }
    rows
}

fn save_results(app: App) {
    let mut rows = vec![RESULT_COLUMNS.map(str::to_owned)];
    rows.extend(untrack(|| result_rows(app)));
    download(&app.document.file_name("results.csv"), &csv_table(rows));
}

pub fn parts_table(app: App) -> AnyView {
    let filter = RwSignal::new(String::new());
    let on_input = move |event| filter.set(event_target_value(&event));
    let results = move || table(&RESULT_COLUMNS, result_rows(app).into_iter().map(cells));
    view! {
        <div class="tables">
            <div>
                <input aria-label="Filter the parts" placeholder="Filter the parts by name" on:input=on_input />
                {move || parts(app, &filter.get())}
            </div>
            <div>
                {action("Save the results as CSV", move || save_results(app))}
                {results}
            </div>
        </div>
    }
    .into_any()
}
