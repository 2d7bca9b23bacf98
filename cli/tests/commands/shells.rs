//! The command line, the Rust API and the npm package's calls give the same answers.

use crate::{json_of, run};
use serde::Serialize;
use serde_json::{Value, json};
use sim_core::api::{Cluster, Operation};
use sim_engine::json_api::{self, Files};

const SCENARIO: &str = "[node]\nmodel = 'dgx-h100'\n[fabric]\nkind = 'clos'\nnodes = 4\nswitch_ports = 16\n\
    [training]\nmodel = 'llama-3-8b'\n[workload]\nrandom_jobs = 10\n";

/// Through text, so that every answer's numbers are read alike.
fn as_value(answer: impl Serialize) -> Value {
    serde_json::from_str(&serde_json::to_string(&answer).unwrap()).unwrap()
}

fn from_npm(command: Value, log: Option<&str>) -> Value {
    let files = Files { input: Some(SCENARIO.as_bytes()), log: log.map(str::as_bytes) };
    let answer = json_api::answer(&json!({ "command": command }).to_string(), files).unwrap();
    serde_json::from_str(&answer).unwrap()
}

#[track_caller]
fn assert_alike(words: &str, npm_command: Value, from_rust: impl Serialize) {
    let printed = json_of(&words.split(' ').collect::<Vec<_>>(), SCENARIO);
    assert_eq!(from_npm(npm_command, None), printed, "{words}");
    assert_eq!(as_value(from_rust), printed, "{words}");
}

#[test]
fn every_report_is_the_same_in_all_three() {
    let cluster = Cluster::open(SCENARIO).unwrap();
    assert_alike("analyze -", json!({ "analyze": {} }), cluster.analyze());
    assert_alike(
        "route - node1 node4",
        json!({ "route": { "from": "node1", "to": "node4" } }),
        cluster.route("node1", "node4").unwrap(),
    );
    assert_alike("traffic -", json!({ "traffic": {} }), cluster.traffic().unwrap());
    assert_alike(
        "collective - --op all-reduce --size 1MiB --algorithm tree",
        json!({ "collective": { "op": "all-reduce", "sizes": ["1MiB"], "algorithm": "tree" } }),
        cluster.collective_by(Operation::AllReduce, "tree", &[1 << 20]).unwrap(),
    );
    assert_alike("schedule -", json!({ "schedule": {} }), cluster.schedule().unwrap());
    assert_alike(
        "schedule - --compare placements",
        json!({ "compare-schedules": { "what": "placements" } }),
        cluster.compare_schedules("placements").unwrap(),
    );
    assert_alike("train -", json!({ "train": {} }), cluster.train().unwrap());
    assert_alike("infer -", json!({ "infer": {} }), cluster.infer().unwrap());
    assert_alike("plan costs -", json!({ "plan": { "topic": "costs" } }), cluster.plan("costs").unwrap());
    assert_alike(
        "sweep - --key fabric.nodes --values 2,3 --figure gpus",
        json!({ "sweep": { "key": "fabric.nodes", "values": [2, 3], "figure": "gpus" } }),
        cluster.sweep("fabric.nodes", &["2", "3"], "gpus").unwrap(),
    );
    assert_alike("advise -", json!({ "advise": {} }), cluster.advise().unwrap());
}

#[test]
fn every_text_is_the_same_in_all_three() {
    let cluster = Cluster::open(SCENARIO).unwrap();
    let texts = [
        ("export - --format dot", "text", json!({ "export": { "format": "dot" } }), cluster.export("dot").unwrap()),
        ("render - --view jobs", "svg", json!({ "render": { "view": "jobs" } }), cluster.render(Some("jobs")).unwrap()),
        ("share -", "fragment", json!({ "share": {} }), cluster.share()),
    ];
    for (words, key, npm_command, from_rust) in texts {
        let arguments: Vec<&str> = words.split(' ').collect();
        assert_eq!(run(&arguments, SCENARIO).1.trim_end(), from_rust.trim_end(), "{words}");
        assert_eq!(json_of(&arguments, SCENARIO)[key], from_rust, "{words}");
        assert_eq!(from_npm(npm_command, None), from_rust, "{words}");
    }
}

#[test]
fn logs_are_read_alike_by_both_apis() {
    let cluster = Cluster::open(SCENARIO).unwrap();
    let jobs = "submit,run time,gpus\n0,10,32\n4,10,32\n";
    let replayed = cluster.replay(jobs).unwrap();
    assert_eq!(replayed.total_wait_s, 6.0);
    assert_eq!(from_npm(json!({ "schedule": {} }), Some(jobs)), as_value(replayed));

    let sweep = run(&["collective", "-"], SCENARIO).1;
    let judged = cluster.nccl_log(&sweep).unwrap();
    assert!(!judged.is_cluster_assumed);
    assert_eq!(from_npm(json!({ "nccl-log": {} }), Some(&sweep)), as_value(judged));
}

#[test]
fn a_route_lists_its_devices_from_end_to_end() {
    let route = json_of(&["route", "-", "node1", "node3"], "[fabric]\nkind = 'ring'\nnodes = 6");
    assert_eq!(route["path"], json!(["node1", "node2", "node3"]));
    let of_hops: f64 = route["hops"].as_array().unwrap().iter().map(|hop| hop["latency_us"].as_f64().unwrap()).sum();
    assert!((route["latency_us"].as_f64().unwrap() - of_hops).abs() < 1e-9);
}

#[test]
fn all_three_say_what_a_format_loses() {
    let cluster = Cluster::open(SCENARIO).unwrap();
    let lost = "This file does not hold: [workload], [training]. Save the scenario to keep everything.";
    for (format, expected) in [("dot", json!(lost)), ("scenario", Value::Null)] {
        assert_eq!(json_of(&["export", "-", "--format", format], SCENARIO)["losses"], expected);
        assert_eq!(from_npm(json!({ "export-losses": { "format": format } }), None), expected);
        assert_eq!(as_value(cluster.export_losses(format).unwrap()), expected);
    }
}
