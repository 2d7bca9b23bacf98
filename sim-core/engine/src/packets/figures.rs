//! The figures of one run. Each key is also the name by which a lesson or a sweep asks for it.

use super::report::NANOS_PER_MICRO;
use sim_base::certainty::Certainty;
use sim_base::statistics;
use sim_base::terms::packets::FlowControl;
use sim_base::units::{Bytes, Seconds};
use sim_base::words::{counted, percent, rounded};
use sim_view::figure::Figure;
use sim_view::packets::{CollectiveAsPackets, PacketReport};

const PLAYED: &str = "The traffic was played packet by packet on the fabric's routes.";

pub fn time_figure(key: &str, label: &str, micros: f64) -> Figure {
    Figure::new(key, label, Seconds::from_micros(micros), Certainty::Estimate).of(micros)
}

pub fn share_figure(key: &str, label: &str, share: f64) -> Figure {
    Figure::new(key, label, percent(share), Certainty::Estimate).of(share)
}

fn count_figure(key: &str, label: &str, count: u64) -> Figure {
    Figure::count(key, label, count as usize, Certainty::Estimate)
}

/// The standard deviation of a sample. None for fewer than two values.
pub fn spread(values: &[f64]) -> Option<f64> {
    let mean = statistics::mean(values.iter().copied())?;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    if values.len() < 2 {
        return None;
    }
    // Equal values would otherwise leave the rounding of their mean.
    let are_equal = values.iter().all(|&value| value == values[0]);
    Some(if are_equal { 0.0 } else { (squares / (values.len() - 1) as f64).sqrt() })
}

/// Those that say something in this run.
pub fn shown_figures(report: &PacketReport) -> Vec<Figure> {
    let is_idle = |figure: &Figure| match figure.key.as_str() {
        "dropped" => report.flow_control.is_lossless(),
        "pauses" => !report.flow_control.is_lossless(),
        "marked" => report.marked == 0,
        "delivered" => !report.deadlocked,
        _ => false,
    };
    let mut figures = all_figures(report);
    figures.retain(|figure| !is_idle(figure));
    figures
}

pub fn all_figures(report: &PacketReport) -> Vec<Figure> {
    let mut figures = flow_figures(report);
    figures.extend(report.collective.iter().flat_map(collective_figures));
    if let Some(accepted) = report.accepted_load {
        let meaning = "What is delivered, as a share of what the senders' NICs could send.";
        let how = format!("{PLAYED} The first quarter of the run is left out as a warm-up.");
        figures.push(share_figure("accepted-load", "Accepted load", accepted).explained(meaning, how));
    }
    figures.extend(latency_figures(report));
    figures.extend(counter_figures(report));
    figures
}

/// When all flows have ended. None if one never did, or if there are none.
pub fn last_finish(report: &PacketReport) -> Option<f64> {
    let finishes: Option<Vec<f64>> = report.flows.iter().map(|flow| flow.finish_us).collect();
    finishes?.into_iter().reduce(f64::max)
}

fn flow_figures(report: &PacketReport) -> Vec<Figure> {
    let Some(last) = last_finish(report) else { return Vec::new() };
    let meaning = "When the last packet of the last flow arrives.";
    let mut figures = vec![time_figure("finish", "Last flow ends", last).explained(meaning, PLAYED)];
    let slowdowns = report.flows.iter().filter_map(|flow| Some(flow.finish_us? / flow.fluid_us?));
    if let Some(worst) = slowdowns.reduce(f64::max) {
        let value = format!("×{}", rounded(worst, 3));
        let meaning = "The greatest ratio of a flow's time as packets to its time under fair sharing.";
        let how = "The fluid model carried the same bytes and headers over the same routes, at max-min fair rates.";
        let figure = Figure::new("worst-slowdown", "Worst flow against fluid", value, Certainty::Estimate);
        figures.push(figure.of(worst).explained(meaning, how));
    }
    figures
}

fn collective_figures(collective: &CollectiveAsPackets) -> Vec<Figure> {
    let times = &collective.times_us;
    let Some(mean) = statistics::mean(times.iter().copied()) else { return Vec::new() };
    let runs = counted(times.len(), "run");
    let meaning = "What the collective's messages take on the network, without the library's launch and protocol.";
    let how = format!("Its schedule was played packet by packet, and this is the mean of {runs}.");
    let mut figures = vec![time_figure("finish", "Collective's time", mean).explained(meaning, how)];
    if let Some(jitter) = spread(times) {
        let meaning = "How much the collective's time varies from one run to the next.";
        let how = format!("It is the standard deviation of {runs}, one after another, so it is rough.");
        figures.push(time_figure("collective-jitter", "Collective's jitter", jitter).explained(meaning, how));
    }
    figures
}

fn latency_figures(report: &PacketReport) -> Vec<Figure> {
    let how = match report.saturated {
        Some(true) => "The fabric is saturated, so this grows for as long as the run lasts, and is only a lower bound.",
        Some(false) => "It counts from when a packet is offered, so it includes the wait at its source.",
        None => "It counts from when a packet first leaves its NIC.",
    };
    let kinds = [
        ("packet-latency", "Mean latency", report.mean_latency_ns, "The time that a packet takes to its receiver."),
        ("tail-latency", "Tail latency", report.p99_latency_ns, "One packet in a hundred takes longer than this."),
        ("jitter", "Jitter", report.jitter_ns, "The standard deviation of the packets' latencies."),
    ];
    let mut figures = Vec::new();
    for (key, label, nanos, meaning) in kinds {
        let Some(nanos) = nanos else { continue };
        let mut figure = time_figure(key, label, nanos / NANOS_PER_MICRO).explained(meaning, format!("{PLAYED} {how}"));
        if report.saturated == Some(true) {
            figure.value = format!("over {}", figure.value);
            figure.certainty = Certainty::Bound;
        }
        figures.push(figure);
    }
    figures
}

fn counter_figures(report: &PacketReport) -> Vec<Figure> {
    let queue = Bytes(report.max_queue_bytes);
    let longest = Figure::new("longest-queue", "Longest queue", queue, Certainty::Estimate);
    let (stops, stop_meaning) = match report.flow_control {
        FlowControl::Credits => ("Stops for credit", "How often a port had used up the room at its cable's far end."),
        FlowControl::Pfc | FlowControl::Drop => ("Pauses", "How often a full buffer paused the port that feeds it."),
    };
    let delivered = report.delivered as f64 / report.sent.max(report.packets_of_flows).max(1) as f64;
    vec![
        longest
            .of(queue.volume() / Bytes::KIB.volume())
            .explained("The most that ever waited for one port, over all the inputs of its switch.", PLAYED),
        count_figure("dropped", "Dropped", report.dropped)
            .explained("Packets that found their buffer full. Each was sent again after a timeout.", PLAYED),
        count_figure("pauses", stops, report.pauses).explained(stop_meaning, PLAYED),
        count_figure("marked", "Marked", report.marked)
            .explained("Packets that ECN marked for leaving a long queue. A mark slows its sender.", PLAYED),
        share_figure("delivered", "Delivered", delivered).explained(
            "The share of the packets that arrived. The rest were dropped, are still queued, or never left their sender.",
            PLAYED,
        ),
    ]
}
