//! Times parts of the engine on one file, for the benchmarks: `stopwatch FILE PART...`.
//!
//! A part is `analyze`, `bisection`, `cut`, `first-design`, `packets`, `step`, `train` or a collective operation.
//! It prints JSON with the seconds of each part, and the process's peak memory where the system tells it.
//! `cut` fails a cable, and asks for the headline as the page does.

use serde_json::{Value, json};
use sim_analysis::bisection;
use sim_analysis::model::Model;
use sim_analysis::training::{self, Depth};
use sim_base::error::{Error, Result};
use sim_base::ids::CableId;
use sim_base::terms::collective::Algorithm;
use sim_base::units::Bytes;
use sim_engine::executor::{InTurn, Sliced};
use sim_engine::files::{self, Input};
use sim_engine::session::Session;
use sim_engine::{collectives, fabric_report, packets, plans};
use sim_view::collectives::Question;
use sim_view::edit::Edit;
use sim_view::messages::{Reply, Request, Slice};
use std::time::Instant;

fn peak_mebibytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let (_, after_label) = status.split_once("VmHWM:")?;
    let kibibytes: f64 = after_label.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes / 1024.0)
}

/// The page has one session that edits, and another for the figures, to which it hands the new text.
fn time_cut(model: &Model, report: &mut Value) {
    let text = model.document.text();
    let mut editor = Session::default();
    let mut figures = Session::default();
    editor.answer(None, Request::Show(text.into()), |_| {});
    figures.answer(Some(text), Request::Headline, |_| {});
    let cable = model.cluster.cable_name(CableId::new(model.cluster.cable_count() / 2));

    let start = Instant::now();
    let Reply::Shown(shown) = editor.answer(None, Request::Edit(Edit::Fail(vec![cable])), |_| {}) else { return };
    report["picture"] = start.elapsed().as_secs_f64().into();
    figures.answer(Some(&shown.text), Request::Headline, |_| {});
    report["headline"] = start.elapsed().as_secs_f64().into();
    figures.answer(None, Request::Collective(Question::default()), |_| {});
    report["cut"] = start.elapsed().as_secs_f64().into();
}

fn run(path: &str, parts: &[String]) -> Result<Value> {
    let bytes = std::fs::read(path).map_err(|error| Error::new(format!("{path}: {error}")))?;
    let start = Instant::now();
    let model = files::open(Input { bytes: &bytes, file_name: path, ..Input::default() })?;
    let mut report = json!({ "open": start.elapsed().as_secs_f64() });
    for part in parts {
        if part == "cut" {
            time_cut(&model, &mut report);
            continue;
        }
        let start = Instant::now();
        match part.as_str() {
            "analyze" => report["exact"] = fabric_report::analyze(&model).report.bisection.exact.into(),
            "bisection" => report["cut"] = bisection::of_nodes(&model).map(|best| best.cut.cables.len()).into(),
            "first-design" => {
                let first = Sliced { slice: Slice { index: 0, count: usize::MAX }, progress: |_| {} };
                report["untried"] = plans::advisor::Search::new(&model)?.run(&first).untried.into();
            }
            "packets" => report["hops"] = packets::report(&model, &InTurn)?.packet_hops.into(),
            "step" => report["step_s"] = training::run(&model, Depth::Step)?.step_time().0.into(),
            "train" => report["step_s"] = plans::train(&model)?.step_s.into(),
            op => {
                collectives::report(&model, op.parse()?, Algorithm::Auto, &[Bytes::GIB.0])?;
            }
        }
        report[part] = start.elapsed().as_secs_f64().into();
    }
    report["mebibytes"] = peak_mebibytes().into();
    Ok(report)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (path, parts) = arguments.split_first().ok_or_else(|| Error::new("usage: stopwatch FILE PART..."))?;
    println!("{}", run(path, parts)?);
    Ok(())
}
