//! Latency against load, as charts and a table.

use super::figures::{share_figure, time_figure};
use super::report::{TAIL, load_caveats};
use super::wording::time_or_dash;
use sim_analysis::model::Model;
use sim_analysis::packets::load_curve::{self, LoadCurve, LoadPoint};
use sim_base::error::Result;
use sim_base::units::Seconds;
use sim_base::words::{percent, rounded};
use sim_view::figure::Figure;
use sim_view::plans::{Plan, Table};
use sim_view::scene::chart::axis::Unit;
use sim_view::scene::chart::{Chart, Series};

const METHOD: &str = "Each point is a short run of the pattern, whose first quarter is a warm-up. Saturation is the \
    greatest load at which the queues did not keep growing, found to within a few percent.";

pub fn plan(model: &Model, progress: &dyn Fn(f64)) -> Result<Plan> {
    let curve = load_curve::run(model, progress)?;
    let mut notes = vec![METHOD.to_owned()];
    if curve.points.iter().any(|point| point.is_deadlocked) {
        notes.push("Some runs deadlocked, and count as saturated.".to_owned());
    }
    if model.scenario().packets.collective.is_some() {
        notes.push("This study plays the traffic pattern, and leaves the `collective` out.".to_owned());
    }
    let mut sentences = vec![sentence(model, &curve)];
    sentences.extend(load_caveats(&curve.full_load));
    Ok(Plan {
        sentence: sentences.join(" "),
        figures: figures(&curve),
        charts: vec![latency_chart(&curve)],
        tables: vec![table(&curve)],
        notes,
        ..Plan::default()
    })
}

/// The search is too coarse for more digits.
fn in_percent(load: f64) -> String {
    format!("{}%", rounded(100.0 * load, if load < 0.995 { 2 } else { 3 }))
}

fn stable_points(curve: &LoadCurve) -> impl Iterator<Item = &LoadPoint> {
    curve.points.iter().filter(|point| !point.load.is_saturated)
}

fn sentence(model: &Model, curve: &LoadCurve) -> String {
    let pattern = model.scenario().traffic.pattern;
    let mut latencies = stable_points(curve).filter_map(|point| Some((point.load.offered, point.latencies.mean()?)));
    let (Some((_, lightest)), Some((load, heaviest))) = (latencies.next(), latencies.last()) else {
        return format!("Under `{pattern}` traffic, no load that was tried is stable.");
    };
    let rise = format!("A packet takes {lightest} at light load, and {heaviest} at {}.", in_percent(load));
    match curve.saturation {
        Some(load) => {
            format!("Under `{pattern}` traffic the fabric saturates at about {} load. {rise}", in_percent(load))
        }
        None if curve.full_load.cut_off_pairs > 0 => {
            format!("Under `{pattern}` traffic the pairs that still have a route do not saturate the fabric. {rise}")
        }
        None => format!("Under `{pattern}` traffic the fabric takes the full line rate. {rise}"),
    }
}

fn figures(curve: &LoadCurve) -> Vec<Figure> {
    let saturation = curve.saturation.unwrap_or(1.0);
    let meaning = "The greatest offered load, as a share of the NICs' rate, at which queues do not keep growing.";
    let figure = share_figure("saturation", "Saturates at", saturation).explained(meaning, METHOD);
    let mut figures = vec![Figure { value: in_percent(saturation), ..figure }];
    if let Some(full) = curve.points.last() {
        let meaning = "What is delivered when every NIC offers all that it can.";
        figures
            .push(share_figure("throughput", "Accepted at full load", full.load.accepted).explained(meaning, METHOD));
    }
    if let Some(latency) = stable_points(curve).next().and_then(|point| point.latencies.mean()) {
        let meaning = "The mean latency when packets hardly ever wait.";
        figures
            .push(time_figure("light-latency", "Latency at light load", latency.micros()).explained(meaning, METHOD));
    }
    figures
}

fn latency_chart(curve: &LoadCurve) -> Chart {
    let series = |name: &str, colour: usize, latency: fn(&LoadPoint) -> Option<Seconds>| {
        let points = stable_points(curve).filter_map(|point| Some((point.load.offered, latency(point)?.micros())));
        Series::new(name, colour, points)
    };
    let all = vec![
        series("mean", 0, |point| point.latencies.mean()),
        series("99th percentile", 2, |point| point.latencies.percentile(TAIL)),
    ];
    let marks = curve.saturation.iter().map(|&load| (load, "saturation".to_owned())).collect();
    Chart { marks, ..Chart::new("Latency against offered load", [Unit::Share, Unit::Microseconds], all) }
}

fn table(curve: &LoadCurve) -> Table {
    let mut table = Table::new(&["Offered", "Accepted", "Mean", "Tail"]);
    for point in &curve.points {
        let mut row = vec![percent(point.load.offered), percent(point.load.accepted)];
        if point.load.is_saturated {
            let state = if point.is_deadlocked { "deadlock" } else { "saturated" };
            row.extend([state.to_owned(), time_or_dash(None)]);
        } else {
            let latencies = [point.latencies.mean(), point.latencies.percentile(TAIL)];
            row.extend(latencies.map(|latency| time_or_dash(latency.map(Seconds::micros))));
        }
        table.rows.push(row);
    }
    table
}
