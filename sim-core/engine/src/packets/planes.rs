//! One network or three, in words.

use super::figures::{spread, time_figure};
use super::report::{SIDE_TRAFFIC_BEHIND, TAIL};
use super::wording::time_or_dash;
use sim_analysis::model::Model;
use sim_analysis::packets::planes::{self, Arrangement, Case, Planes};
use sim_base::error::Result;
use sim_base::statistics;
use sim_base::units::Seconds;
use sim_base::words::{counted, some_of};
use sim_view::edit::Edit;
use sim_view::figure::Figure;
use sim_view::plans::{Action, Plan, Table};
use sim_view::scene::chart::axis::Unit;
use sim_view::scene::chart::{Chart, Series};
use sim_view::tabs::View;

const METHOD: &str = "The collective's schedule was played packet by packet, without the library's overheads. Side \
    traffic comes in bursts of assumed sizes, and on one network it shares the same queues, with no priorities.";

pub fn plan(model: &Model, progress: &dyn Fn(f64)) -> Result<Plan> {
    let planes = planes::run(model, progress)?;
    let rates: Vec<String> =
        planes.side_traffic.iter().map(|side| format!("{} of {}", side.rate, side.class)).collect();
    let assumed = if planes.is_side_traffic_assumed { "an assumed " } else { "" };
    let mut notes = vec![format!("Each node also sends {assumed}{} traffic.", some_of(&rates))];
    for case in planes.cases.iter().filter(|case| case.is_side_traffic_behind) {
        notes.push(format!("With “{}”, the {SIDE_TRAFFIC_BEHIND}", title(case)));
    }
    let own = &model.scenario().packets;
    if own.collective.is_none() && own.bytes.is_some() {
        notes.push(
            "The scenario names no `collective`, so its `bytes` are those of flows, and are not used here.".to_owned(),
        );
    }
    notes.push(METHOD.to_owned());
    Ok(Plan {
        sentence: sentence(&planes),
        figures: figures(&planes),
        charts: vec![chart(&planes)],
        tables: vec![table(&planes)],
        notes,
        actions: vec![watch(&planes)],
        ..Plan::default()
    })
}

fn title(case: &Case) -> &'static str {
    match case.arrangement {
        Arrangement::OneNetwork => "One network",
        Arrangement::AsBuilt => "Some apart",
        Arrangement::Separate => "All apart",
    }
}

fn micros_of(case: &Case) -> Vec<f64> {
    case.times.iter().map(|time| time.micros()).collect()
}

fn shared_and_separate(planes: &Planes) -> [&Case; 2] {
    [&planes.cases[0], &planes.cases[planes.cases.len() - 1]]
}

fn sentence(planes: &Planes) -> String {
    let collective = &planes.collective;
    let subject = format!("the {} {} of {}", collective.size, collective.op, counted(collective.ranks, "rank"));
    let [shared, separate] = shared_and_separate(planes).map(|case| {
        let times = micros_of(case);
        if case.is_deadlocked {
            return "deadlocks the fabric".to_owned();
        }
        let Some(mean) = statistics::mean(times.iter().copied()) else { return "does not end".to_owned() };
        let jitter = spread(&times).map(|jitter| match Seconds::from_micros(jitter) {
            Seconds::ZERO => " every time".to_owned(),
            jitter => format!(", with a jitter of {jitter}"),
        });
        format!("takes an estimated {}{}", Seconds::from_micros(mean), jitter.unwrap_or_default())
    });
    format!("On one network, {subject} {shared}. With the other traffic apart, it {separate}.")
}

fn figures(planes: &Planes) -> Vec<Figure> {
    let mut figures = Vec::new();
    for (case, key) in shared_and_separate(planes).into_iter().zip(["shared-time", "separate-time"]) {
        let Some(mean) = statistics::mean(micros_of(case)) else { continue };
        let meaning = format!("The collective's mean time over {}.", counted(case.times.len(), "run"));
        figures.push(time_figure(key, title(case), mean).explained(&meaning, METHOD));
    }
    figures
}

fn chart(planes: &Planes) -> Chart {
    let mut all = Vec::new();
    for (colour, case) in planes.cases.iter().enumerate() {
        let points = micros_of(case).into_iter().enumerate().map(|(run, time)| ((run + 1) as f64, time));
        all.push(Series::new(title(case), colour, points));
    }
    Chart::new("The collective's time, run by run", [Unit::Count, Unit::Microseconds], all)
}

/// A column for each case.
fn table(planes: &Planes) -> Table {
    let mut table = Table::new(&[""]);
    for case in &planes.cases {
        table.header.push(format!("{}{}", title(case), if case.is_current { " (as built)" } else { "" }));
    }
    let mut add_row = |label: String, micros: &dyn Fn(&Case) -> Option<f64>| {
        let mut row = vec![label];
        row.extend(planes.cases.iter().map(|case| time_or_dash(micros(case))));
        table.rows.push(row);
    };
    add_row("Collective, mean".to_owned(), &|case| statistics::mean(micros_of(case)));
    add_row("Collective, slowest".to_owned(), &|case| micros_of(case).into_iter().reduce(f64::max));
    add_row("Collective, jitter".to_owned(), &|case| spread(&micros_of(case)));
    for (index, side) in planes.side_traffic.iter().enumerate() {
        let tail = |case: &Case| case.side_latencies[index].percentile(TAIL).map(Seconds::micros);
        add_row(format!("Tail latency of {}", side.class), &tail);
    }
    table
}

/// Writes what the study assumed into the scenario.
fn watch(planes: &Planes) -> Action {
    let collective = &planes.collective;
    let mut settings = vec![
        ("packets.collective".to_owned(), collective.op.to_string()),
        ("packets.bytes".to_owned(), collective.size.to_string()),
        ("packets.algorithm".to_owned(), collective.algorithm.to_string()),
    ];
    for side in &planes.side_traffic {
        settings.push((format!("packets.{}_traffic", side.class), side.rate.to_string()));
    }
    Action { label: "Watch it as built".to_owned(), edit: Edit::SetAll(settings), then_show: Some(View::LivePackets) }
}
