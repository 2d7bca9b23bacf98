//! The advisor's designs, charted by price and speed and listed with the best trade-offs first.

use crate::app::App;
use crate::charts::axis::Unit;
use crate::charts::{Chart, Choice, Series, Style, chart_of_choices};
use crate::document::Origin;
use crate::panels::widgets::{answered, cells, columns, sentence, stack, table};
use crate::results::expecting;
use leptos::prelude::*;
use sim_base::sort;
use sim_view::advisor::{self, Point, Tried};
use sim_view::messages::{Reply, Request};

/// The chart is drawn again as each of so many parts of the search comes in.
const PARTS: usize = 16;

/// Places in the theme's list of category colours.
const BEST_COLOUR: usize = 4;
const OTHERS_COLOUR: usize = 5;
const PAST_LIMIT_COLOUR: usize = 6;

pub fn advisor(app: App) -> AnyView {
    let tried = app.study_in_parts(PARTS, Request::Advise, expecting!(Reply::Advised));
    answered(tried, move |tried| show_designs(app, &tried))
}

fn show_designs(app: App, parts: &[Tried]) -> AnyView {
    let points = advisor::rank(parts.iter().flat_map(|part| part.points.clone()));
    let untried = parts.first().map_or(0, |part| part.untried);
    let choices = points.iter().map(|point| choice(app, point)).collect();
    let chart = chart_of_choices(app, trade_off_chart(&points), choices);
    stack([sentence(advisor::sentence(&points, untried)), columns([chart, design_table(app, &points)])])
}

fn choice(app: App, point: &Point) -> Choice {
    let [design, time, price, ..] = point.cells();
    let scenario = point.scenario.clone();
    Choice {
        at: position(point),
        label: format!("{design}\n{time} for {price}\nClick to open it"),
        choose: Callback::new(move |()| open_design(app, &scenario)),
    }
}

fn position(point: &Point) -> (f64, f64) {
    (point.million_dollars(), point.steps_per_hour())
}

fn open_design(app: App, scenario: &str) {
    app.open(scenario, Origin::Other("the advisor's design"));
}

fn trade_off_chart(points: &[Point]) -> Chart {
    let dots = |name: &str, colour| Series::new(name, colour, []).styled(Style::Dots);
    let mut past_limit = dots("past a limit", PAST_LIMIT_COLOUR);
    let mut others = dots("others", OTHERS_COLOUR);
    let mut best = dots("best", BEST_COLOUR);
    for point in points {
        let series = if point.is_best {
            &mut best
        } else if point.is_within_limits {
            &mut others
        } else {
            &mut past_limit
        };
        series.points.push(position(point));
    }
    // The best are drawn last, and so on top.
    let mut all_series = vec![past_limit, others, best];
    all_series.retain(|series| !series.points.is_empty());
    Chart::new("Steps per hour against $ million", [Unit::Range, Unit::Number], all_series)
}

fn design_table(app: App, points: &[Point]) -> AnyView {
    let mut best_first: Vec<&Point> = points.iter().collect();
    sort::by_key(&mut best_first, |point| !point.is_best);
    let rows = best_first.into_iter().map(|point| design_row(app, point));
    view! { <div class="wider">{table(&Point::COLUMNS, rows)}</div> }.into_any()
}

/// The design's name is a button that opens it.
fn design_row(app: App, point: &Point) -> Vec<AnyView> {
    let scenario = point.scenario.clone();
    let open = move |_| open_design(app, &scenario);
    let name = view! {
        <button class="link" title="Open it as a scenario" on:click=open>
            {point.design.clone()}
        </button>
    };
    let mut row = cells(point.cells());
    row[0] = name.into_any();
    row
}
