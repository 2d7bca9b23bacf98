//! The tables of `train`, `infer`, `plan`, `bom`, `sweep` and `advise`.

use super::{figure_table, printable, table, wide};
use sim_view::advisor::{self, Advice, Point};
use sim_view::plans::Plan;
use sim_view::sweep::SweepReport;

/// Its parts, with a blank line between each two.
pub fn plan(plan: &Plan) -> String {
    let mut split = String::new();
    for part in &plan.split {
        split += &format!("{}: {}\n", part.label, part.time);
    }
    let memory: String = plan.memory.iter().map(|part| format!("{}: {}\n", part.label, part.size)).collect();
    let notes: String = plan.notes.iter().map(|note| format!("{note}\n")).collect();

    let mut paragraphs = vec![printable(&plan.sentence) + "\n", figure_table(&plan.figures), split, memory];
    for table in &plan.tables {
        paragraphs.push(wide(table.lines()));
    }
    paragraphs.push(notes);
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}

/// The parts list, whose first two columns are words, and then the racks.
pub fn bom(parts: &Plan, racks: &Plan) -> String {
    let mut paragraphs = vec![printable(&parts.sentence) + "\n"];
    paragraphs.extend(parts.tables.iter().map(|parts| table("<<>>>>", parts.lines())));
    paragraphs.extend(parts.notes.iter().map(|note| format!("{note}\n")).reduce(|notes, note| notes + &note));
    paragraphs.push(plan(racks));
    paragraphs.join("\n")
}

pub fn sweep(report: &SweepReport) -> String {
    let mut rows = vec![report.sweep.columns().to_vec()];
    for point in &report.points {
        rows.push(point.cells().to_vec());
    }
    let sentence = printable(&report.sweep.sentence(&report.points));
    format!("{sentence}\n\n{}", wide(rows))
}

/// Only the best trade-offs are listed.
pub fn advice(advice: &Advice) -> String {
    let mut rows = vec![Point::COLUMNS.map(str::to_owned).to_vec()];
    for point in &advice.points {
        if point.is_best {
            rows.push(point.cells().to_vec());
        }
    }
    let sentence = advisor::sentence(&advice.points, advice.untried);
    format!("{sentence}\n\n{}", wide(rows))
}
