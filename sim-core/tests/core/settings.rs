//! What a user gives is what is used, and what is doubtful is said.

use crate::{analyze, assert_close, assert_says, fabric};
use sim_analysis::model::Model;
use sim_analysis::training::{self, Depth, Layout};
use sim_base::terms::collective::{Algorithm, Operation, usual_sizes};
use sim_engine::{collectives, files, plans};
use sim_scenario::schema::plan::{Recompute, Sharding};
use sim_view::plans::Topic;

fn cluster(more: &str) -> Model {
    fabric("rail-optimized", &format!("nodes = 4; [node]; model = 'dgx-h100'; {more}"))
}

fn searched_layout(keys: &str) -> Layout {
    let model = cluster(&format!("[training]; {keys}"));
    training::run(&model, Depth::Diagnosis(&|_| {})).unwrap().layout
}

#[test]
fn the_search_for_a_layout_keeps_the_keys_that_are_given() {
    for &recompute in Recompute::ALL {
        assert_eq!(searched_layout(&format!("recompute = '{recompute}'")).recompute, recompute);
    }
    for &sharding in Sharding::ALL {
        assert_eq!(searched_layout(&format!("sharding = '{sharding}'")).sharding, sharding);
    }
    assert_eq!(searched_layout("micro_batch = 3").micro_batch, 3);
    assert_eq!(searched_layout("virtual_stages = 3").virtual_stages, 3);
}

#[test]
fn a_suggestion_may_still_change_the_keys_of_a_named_layout() {
    let model = cluster("[training]; layers = 8; tensor_parallel = 8; recompute = 'full'");
    let run = training::run(&model, Depth::Diagnosis(&|_| {})).unwrap();
    assert_eq!(run.layout.recompute, Recompute::Full);
    assert_eq!(run.suggestion.unwrap().layout.recompute, Recompute::None);
}

#[test]
fn nodes_with_a_failure_rate_of_zero_never_fail() {
    let plan = plans::plan(&cluster("[workload.failures]; node_rate = 0"), Topic::Reliability).unwrap();
    assert_says(&plan.sentence, "a job on all 4 nodes never fails");
    let value = |key: &str| plan.figures.iter().find(|figure| figure.key == key).unwrap().value.as_str();
    assert_eq!(value("time-to-failure"), "never");
    assert_eq!(value("interval"), "never");
    assert_eq!(value("useful-time"), "100%");
    assert_eq!(value("spares"), "0");
    assert!(plan.charts.is_empty());

    let by_default = plans::plan(&cluster(""), Topic::Reliability).unwrap();
    assert_close(by_default.figures[0].amount.unwrap(), 1000.0 * 86_400.0 / (4.0 * 6.5));
}

#[test]
fn a_small_size_without_a_unit_opens_with_a_notice() {
    let notices = |keys: &str| cluster(keys).scenario().notices.clone();
    let expected = ["`node.gpu_memory` has no unit, so it is 80 bytes. For gigabytes, write \"80 GB\"."];
    assert_eq!(notices("gpu_memory = 80"), expected);
    assert_eq!(notices("gpu_memory = '80'"), expected);
    for meant in ["gpu_memory = '80 GB'", "gpu_memory = 80000000000", "[workload.storage]; dataset = 0"] {
        assert!(notices(meant).is_empty(), "{meant}");
    }
}

#[test]
fn a_verdict_that_rests_on_a_saved_fit_says_so() {
    let at_half_speed = cluster("[collectives]; efficiency = 0.5");
    let op = Operation::AllReduce;
    let mut log = String::new();
    for time in collectives::report(&at_half_speed, op, Algorithm::Auto, &usual_sizes(op)).unwrap().results {
        let figures = format!("{:.2} {:.2} {:.2} 0", time.time_us, time.algbw_gbytes_per_s, time.busbw_gbytes_per_s);
        log += &format!("{} {} float sum -1 {figures} {figures}\n", time.bytes, time.bytes / 4);
    }
    let verdict = |model: &Model| collectives::check_log(log.as_bytes(), Some(model)).unwrap().tests.remove(0).verdict;
    assert_says(&verdict(&at_half_speed), "Large sizes are as expected");
    assert_says(&verdict(&at_half_speed), "includes a saved fit of 1 times the latency and 0.5 times the bandwidth");
    assert!(!verdict(&cluster("")).contains("saved fit"));
}

#[test]
fn no_example_has_a_doubtful_setting() {
    for preset in sim_scenario::presets::all() {
        let written = sim_scenario::document::Document::parse(preset.text).unwrap().scenario.notices;
        assert_eq!(crate::model(preset.text).scenario().notices, written, "{}", preset.key);
    }
}

#[test]
fn a_key_of_jobs_that_has_no_effect_gets_a_notice() {
    let notices =
        |keys: &str| fabric("torus", &format!("shape = [2, 3]; [workload]; {keys}")).scenario().notices.clone();
    let job = |key: &str| format!("jobs = [{{ nodes = 1, run_time = '1 h', {key} }}]");
    const LIMITED_SERVICE: &str = "jobs = [{ kind = 'inference', nodes = 1, time_limit = '1 h' }]";
    // Each key is idle beside the first setting, and at work beside the second.
    let cases = [
        ("level_wait", "level_wait = '1 h'".to_owned(), "", "level = 'leaf'"),
        ("level_wait", "level_wait = '1 h'".to_owned(), "placement = 'pack'", "placement = 'block'"),
        ("level_wait", "level_wait = '1 h'".to_owned(), "", "placement = 'box'"),
        ("sharing_overhead", "sharing_overhead = 1".to_owned(), "", "sharing = 'time-slices'"),
        ("jobs.priority", job("priority = 9"), "", "policy = 'priority'"),
        ("jobs.preemptible", job("preemptible = false"), "", "preemption = 'cancel'"),
        ("jobs.time_limit", "random_jobs = 0".to_owned(), LIMITED_SERVICE, ""),
        ("placement", "placement = 'pack'".to_owned(), "flat_pool = 8", ""),
        ("slow_nodes", "slow_nodes = 'node1'".to_owned(), "flat_pool = 8", ""),
        ("failures.cable_rate", "failures.cable_rate = 9".to_owned(), "flat_pool = 8", ""),
        ("storage.dataset", "storage.dataset = '1 TB'".to_owned(), "flat_pool = 8", ""),
        ("jobs.memory", job("memory = '1 GB'"), "flat_pool = 8", ""),
        ("jobs.pattern", job("pattern = 'halo'"), "flat_pool = 8", ""),
    ];
    for (key, setting, idle, at_work) in cases {
        let said = notices(&format!("{setting}; {idle}"));
        assert_eq!(said.len(), 1, "{said:?}");
        assert_says(&said[0], &format!("`workload.{key}` has no effect"));
        assert!(notices(&format!("{setting}; {at_work}")).is_empty(), "{key}");
    }
}

#[test]
fn the_advisor_refuses_a_limit_that_nothing_can_meet() {
    for (key, value) in [("most_million_dollars", "-1"), ("most_megawatts", "0")] {
        let model = cluster(&format!("[advisor]; workload = 'all-reduce'; {key} = {value}"));
        let refusal = plans::advise(&model, &sim_engine::executor::InTurn).unwrap_err().to_string();
        assert_says(&refusal, &format!("line 8, column 1: `{key}` must be above zero, and is {value}"));
    }
}

#[test]
fn a_key_in_quotes_names_what_is_between_them() {
    let with = |key: &str| {
        let pool = "[node_types.'v1.5']; gpu = 'h100'; gpus = 2; [[pools]]; type = 'v1.5'; nodes = 3";
        let model = fabric("star", &format!("nodes = 2; {pool}"));
        files::with_settings(model, &[(key.to_owned(), "4".to_owned())]).unwrap()
    };
    for key in ["node_types.\"v1.5\".gpus", "node_types.'v1.5'.gpus"] {
        assert_eq!(analyze(&with(key)).fabric.gpus, 3 * 4);
    }
}
