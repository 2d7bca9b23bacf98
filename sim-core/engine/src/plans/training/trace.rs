//! A played step in Chrome's trace event format, which Perfetto opens. A stage is a process, and its tracks are threads.

use super::{layout, timeline};
use serde_json::{Value, json};
use sim_analysis::training::{Event, Run};
use sim_base::units::Seconds;
use std::collections::BTreeMap;

/// Events of one thread must not overlap, so an activity has as many threads as it has transfers at once.
#[derive(Default)]
struct Threads {
    /// By stage and track: each thread's number, and when its last event ends.
    of_tracks: BTreeMap<(u32, &'static str), Vec<Thread>>,
    count: usize,
}

struct Thread {
    number: usize,
    free_from: Seconds,
}

pub fn chrome_trace(run: &Run) -> String {
    let mut entries = Vec::new();
    for stage in 1..=run.layout.pipeline_parallel {
        entries.push(
            json!({ "ph": "M", "name": "process_name", "pid": stage, "args": { "name": format!("Stage {stage}") } }),
        );
    }
    let mut events = run.timeline.events.clone();
    sim_base::sort::by(&mut events, |a, b| a.start.total_cmp(&b.start));
    let mut threads = Threads::default();
    for event in &events {
        let thread = threads.take(event, &mut entries);
        entries.push(complete_event(event, thread));
    }
    let about = json!({
        "model": run.transformer.title(),
        "layout": layout::describe(&run.layout),
        "estimated_step_s": run.step_time().0,
        "note": timeline::folding_note(run),
    });
    json!({ "traceEvents": entries, "displayTimeUnit": "ms", "otherData": about }).to_string()
}

impl Threads {
    /// The first thread of the event's track that is free. A new one is named in `entries`.
    fn take(&mut self, event: &Event, entries: &mut Vec<Value>) -> usize {
        let kind = timeline::kind_of(event.activity);
        let track = if kind.is_transfer() { kind.name() } else { "GPU" };
        let threads = self.of_tracks.entry((event.stage, track)).or_default();
        if let Some(free) = threads.iter_mut().find(|thread| thread.free_from <= event.start) {
            free.free_from = event.end;
            return free.number;
        }
        self.count += 1;
        threads.push(Thread { number: self.count, free_from: event.end });
        let pid = event.stage + 1;
        entries.push(
            json!({ "ph": "M", "name": "thread_name", "pid": pid, "tid": self.count, "args": { "name": track } }),
        );
        self.count
    }
}

fn complete_event(event: &Event, thread: usize) -> Value {
    let kind = timeline::kind_of(event.activity);
    let micro_batch = event.micro_batch.map(|index| index + 1);
    let name = match micro_batch {
        Some(number) => format!("{kind} {number}"),
        None => kind.to_string(),
    };
    // Whole nanoseconds, so that rounding lets no event start before the one before it ends.
    let [start, end] = [event.start, event.end].map(|time| (time.0 * 1e9).round());
    json!({
        "ph": "X",
        "name": name,
        "cat": kind.name(),
        "pid": event.stage + 1,
        "tid": thread,
        "ts": start / 1e3,
        "dur": (end - start) / 1e3,
        "args": {
            "micro_batch": micro_batch,
            "virtual_stage": event.virtual_stage.map(|index| index + 1),
            "critical_path": event.is_critical,
        },
    })
}
