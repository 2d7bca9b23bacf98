//! Tests of the core, as scenario text in and figures out. One binary, so that it links once.

mod advisor;
mod all_pairs;
mod bills;
mod bisection;
mod cable_lengths;
mod cable_lists;
mod channels;
mod charts;
mod checkup;
mod collectives;
mod comparison;
mod deadlock;
mod diff;
mod dragonflies;
mod edits;
mod everything;
mod explaining;
mod failures;
mod files;
mod floor_picture;
mod flows;
mod followed_jobs;
mod forms;
mod forwarding_tables;
mod gpu_faults;
mod gpus;
mod graph_files;
mod grids;
mod hand_over;
mod host_resources;
mod ibnetdiscover;
mod inference;
mod infiniband;
mod inside;
mod job_collectives;
mod job_log_formats;
mod job_logs;
mod job_reports;
mod jobs_on_sites;
mod joining;
mod laws;
mod lesson_help;
mod lesson_locks;
mod lesson_questions;
mod live_fabric;
mod logs_as_held;
mod nccl_logs;
mod node_lists;
mod node_topology;
mod packet_references;
mod packet_studies;
mod packets;
mod patterns;
mod pictures;
mod plans;
mod rack_laws;
mod rack_moves;
mod racks;
mod real_switches;
mod rented_nodes;
mod reopened_slurm;
mod replays;
mod resources;
mod review;
mod robustness;
mod routing;
mod saved_files;
mod scenarios;
mod scheduler_shortcuts;
mod schedules;
mod scheduling;
mod schema_keys;
mod session;
mod settings;
mod sharing;
mod site_workloads;
mod sites;
mod slurm_export;
mod staging;
mod successors;
mod syntax;
mod teams;
mod together;
mod topologies;
mod traffic;
mod training;
mod training_timeline;
mod transfer_engine;
mod transformers;
mod twins;
mod up_down;
mod walkthroughs;
mod weaknesses;

use sim_analysis::model::Model;
use sim_base::ids::DeviceId;
use sim_base::random::{Random, Stream};
use sim_engine::executor::InTurn;
use sim_engine::fabric_report as report;
use sim_view::fabric::Report;
use sim_view::packets::PacketReport;

#[track_caller]
fn model(text: &str) -> Model {
    sim_engine::validation::open(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// `keys` are the fabric's, and whatever tables follow them, with `; ` for a new line.
#[track_caller]
fn fabric(kind: &str, keys: &str) -> Model {
    model(&format!("[fabric]\nkind = '{kind}'\n{}", keys.replace("; ", "\n")))
}

fn analyze(model: &Model) -> Report {
    report::analyze(model).report
}

#[track_caller]
fn refusal(text: &str) -> String {
    sim_engine::validation::open(&text.replace("; ", "\n")).map(drop).expect_err("this should be refused").to_string()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= 1e-9 * expected.abs().max(1e-9), "{actual} is not {expected}");
}

/// Within a share of what is expected.
#[track_caller]
fn assert_near(actual: f64, expected: f64, share: f64) {
    assert!((actual - expected).abs() <= share * expected.abs(), "{actual} is not within {share} of {expected}");
}

#[track_caller]
fn play_packets(model: &Model) -> PacketReport {
    sim_engine::packets::report(model, &InTurn).unwrap_or_else(|error| panic!("{error}\n{}", model.document.text()))
}

/// The `[traffic]` table for pairs such as `2>1 3>1`.
fn pairs_table(pairs: &str) -> String {
    let listed: Vec<String> =
        pairs.split(' ').map(|pair| format!("['node{}']", pair.replace('>', "', 'node"))).collect();
    format!("[traffic]; pattern = 'pairs'; pairs = [{}]", listed.join(", "))
}

#[track_caller]
fn assert_says(message: &str, expected: &str) {
    assert!(message.contains(expected), "`{message}` does not say `{expected}`");
}

fn random(seed: u64) -> Random {
    Random::new(seed, Stream::Traffic)
}

/// A small irregular cluster: mixed rates, some nodes that forward, loops, islands and failed parts.
fn odd_cluster(seed: u64, routing: &str) -> Model {
    let mut random = random(seed);
    let nodes = 2 + random.below(7);
    let switches = random.below(5);
    let name = |index: usize| if index < nodes { format!("n{index}") } else { format!("s{index}") };
    let mut text = format!("seed = {seed}\n[fabric]\nrouting = '{routing}'\n");
    for node in 0..nodes {
        text += &format!("[[parts.nodes]]\nname = 'n{node}'\nnics = 64\nforwards = {}\n", random.below(3) == 0);
    }
    for switch in nodes..nodes + switches {
        text += &format!("[[parts.switches]]\nname = 's{switch}'\n");
    }
    let mut failed = Vec::new();
    for cable in 0..nodes + random.below(14) {
        let from = if cable < nodes { cable } else { random.below(nodes + switches) };
        let to = if switches > 0 && random.below(4) > 0 { nodes + random.below(switches) } else { random.below(nodes) };
        let from = format!("{}:{}", name(from), 2 * cable + 1);
        let to = format!("{}:{}", name(to), 2 * cable + 2);
        text += &format!(
            "[[parts.cables]]\nfrom = '{from}'\nto = '{to}'\nrate = '{} Gb/s'\n",
            [100, 100, 200, 25][random.below(4)]
        );
        if random.below(9) == 0 {
            failed.push(format!("'{from}'"));
        }
    }
    if random.below(6) == 0 {
        failed.push(format!("'{}'", name(random.below(nodes + switches))));
    }
    model(&format!("{text}[edits]\nfail = [{}]\n", failed.join(", ")))
}

fn ids(indices: &[usize]) -> Vec<DeviceId> {
    indices.iter().copied().map(DeviceId::new).collect()
}

/// The cables between each pair's first NICs.
fn hop_counts(model: &Model, pairs: &[[DeviceId; 2]]) -> Vec<usize> {
    model.router().latencies(pairs).unwrap().iter().map(|length| length.hops).collect()
}
