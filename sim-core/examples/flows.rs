//! Prints the finish time of each flow in a file, as the product's own transfer engine finds it.
//!
//! ```text
//! link NAME BYTES_PER_SECOND
//! flow BYTES LINK_NAME...
//! start SECONDS
//! ```
//!
//! A flow starts at the time of the last `start` above it, or at zero if there is none.

use sim_base::ids::LinkId;
use sim_base::units::{Seconds, Volume};
use sim_fabric::flow::{PlayError, Tally, Task, Transfer, play};
use std::collections::HashMap;
use std::process::ExitCode;

const BYTE_ORDER_MARK: char = '\u{feff}';
/// The exit code for bad input, as in the command line.
const BAD_INPUT: u8 = 2;

struct Flow {
    links: Vec<LinkId>,
    size: Volume,
    start: Seconds,
}

#[derive(Default)]
struct Problem<'a> {
    links_by_name: HashMap<&'a str, LinkId>,
    /// By link, in bytes a second.
    capacities: Vec<f64>,
    flows: Vec<Flow>,
    /// That of the flows that are read next.
    start: Seconds,
}

impl<'a> Problem<'a> {
    fn read(text: &'a str) -> Result<Self, String> {
        let mut problem = Self::default();
        for (index, line) in text.trim_start_matches(BYTE_ORDER_MARK).lines().enumerate() {
            problem.read_line(line).map_err(|message| format!("line {}: {message}", index + 1))?;
        }
        Ok(problem)
    }

    fn read_line(&mut self, line: &'a str) -> Result<(), String> {
        let before_comment = line.split('#').next().unwrap_or_default();
        let words: Vec<&str> = before_comment.split_whitespace().collect();
        match words.as_slice() {
            [] => {}
            ["link", name, capacity] => {
                self.links_by_name.insert(name, LinkId::new(self.capacities.len()));
                self.capacities.push(read_amount(capacity)?);
            }
            ["flow", bytes, names @ ..] => {
                let mut links = Vec::new();
                for name in names {
                    let link = self.links_by_name.get(name).ok_or_else(|| format!("unknown link `{name}`"))?;
                    links.push(*link);
                }
                self.flows.push(Flow { links, size: Volume(read_amount(bytes)?), start: self.start });
            }
            ["start", seconds] => self.start = Seconds(read_amount(seconds)?),
            _ => return Err("expected `link NAME RATE`, `flow BYTES LINK...` or `start SECONDS`".to_owned()),
        }
        Ok(())
    }

    fn solve(&self) -> Result<Vec<Seconds>, String> {
        // A flow may name a link twice, and then weighs 2 on it.
        let mut tally = Tally::new(self.capacities.len());
        let mut demands = Vec::with_capacity(self.flows.len());
        for flow in &self.flows {
            for &link in &flow.links {
                tally.add(link, 1.0);
            }
            demands.push(tally.take());
        }
        let mut tasks = Vec::with_capacity(demands.len());
        for (demand, flow) in demands.iter().zip(&self.flows) {
            // A flow over a dead link never ends, and holds no other back.
            let is_stopped = flow.size > Volume::ZERO && demand.alone(&self.capacities).rate == 0.0;
            let transfer = if is_stopped { None } else { Some(Transfer { demand, size: flow.size }) };
            tasks.push(Task { delay: flow.start, transfer, ..Task::default() });
        }
        let played = play(&self.capacities, &tasks, &[]).map_err(|error| match error {
            PlayError::NeverEnds(flow) => format!("flow {} takes longer than a number can tell", flow.index() + 1),
            other => format!("the flows cannot be played: {other:?}"),
        })?;
        let mut times = Vec::with_capacity(tasks.len());
        for (task, span) in tasks.iter().zip(played.spans) {
            times.push(if task.transfer.is_some() { span.end } else { Seconds::FOREVER });
        }
        Ok(times)
    }
}

fn read_amount(word: &str) -> Result<f64, String> {
    match word.parse::<f64>() {
        Ok(amount) if amount.is_finite() && amount >= 0.0 => Ok(amount),
        _ => Err(format!("`{word}` is not an amount")),
    }
}

fn run() -> Result<(), String> {
    let path = std::env::args().nth(1).ok_or("usage: flows FILE")?;
    let text = std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
    let times = Problem::read(&text)?.solve()?;
    // One write is much faster than one for each line.
    let output: String = times.iter().map(|time| format!("{}\n", time.0)).collect();
    print!("{output}");
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(BAD_INPUT)
        }
    }
}
