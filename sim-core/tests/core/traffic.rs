//! Traffic patterns against the throughputs in Dally and Towles.

use crate::assert_near;
use crate::routing::RULES;
use crate::{analyze, assert_close, assert_says, fabric, odd_cluster};
use sim_analysis::model::Model;
use sim_base::terms::traffic::Pattern;
use sim_base::terms::traffic::PauseModel;
use sim_engine::traffic::load;
use sim_scenario::schema::Traffic;
use sim_view::traffic::TrafficReport;

fn report_of(model: &Model) -> TrafficReport {
    load(model).unwrap().report
}

/// `traffic` is the keys of the `[traffic]` table.
fn report_under(kind: &str, keys: &str, traffic: &str) -> TrafficReport {
    report_of(&fabric(kind, &format!("{keys}; [traffic]; {traffic}")))
}

#[test]
fn patterns_give_their_textbook_throughput() {
    let ordered_grid = "shape = [8, 8]; routing = 'dimension-order'";
    let tapered_tree = "nodes = 64; switch_ports = 20; oversubscription = 4";
    for (kind, keys, pattern, gbps) in [
        // A ring of k carries k²/8 pairs per link, and each node's traffic is shared among k − 1.
        ("ring", "nodes = 16", "uniform", 100.0 * 15.0 / 32.0),
        ("ring", "nodes = 16", "tornado", 100.0 / 7.0),
        ("torus", ordered_grid, "tornado", 100.0 / 3.0),
        ("torus", "shape = [4, 4, 4]", "halo", 600.0),
        ("star", "nodes = 27", "halo", 100.0),
        ("star", "nodes = 9", "incast", 100.0 / 8.0),
        ("fat-tree", "k = 4", "permutation", 100.0),
        ("clos", tapered_tree, "shift", 25.0),
        ("clos", tapered_tree, "uniform", 400.0 / 16.0 * 63.0 / 48.0),
    ] {
        let report = report_under(kind, keys, &format!("pattern = '{pattern}'"));
        assert_close(report.mean_gbps, gbps);
    }
    // Seven flows turn at the corner of the diagonal.
    let transpose = report_under("mesh", ordered_grid, "pattern = 'transpose'");
    assert_close(transpose.slowest_gbps, 100.0 / 7.0);
    assert_close(transpose.hottest[0].asked, 7.0);
}

#[test]
fn each_direction_has_its_own_load() {
    let report = report_under("star", "nodes = 5", "pattern = 'incast'; target = 'node3'");
    assert_eq!(report.histogram, [5, 0, 4, 0, 0, 0, 0, 0, 0, 1]);
    let hottest = &report.hottest[0];
    assert_eq!(hottest.from, "switch1");
    assert_eq!(hottest.to, "node3");
    assert_eq!(hottest.carried, 1.0);
    assert_eq!(hottest.asked, 4.0);
}

#[test]
fn pairs_that_are_cut_off_lower_the_result_and_are_named() {
    let broken_star = "nodes = 4; [edits]; fail = ['node4:1']";
    let pairs = "pattern = 'pairs'; pairs = [['node1', 'node2'], ['node3', 'node4']]";
    let report = report_under("star", broken_star, pairs);
    assert_eq!(report.mean_gbps, 50.0);
    assert_eq!(report.slowest_gbps, 0.0);
    assert_eq!(report.cut_off_examples, [["node3", "node4"]]);

    let uniform = fabric("star", &format!("{broken_star}; [traffic]; pattern = 'uniform'"));
    assert_says(&load(&uniform).unwrap_err().message, "cut off");
}

/// node1 joins a four-way incast, and shares its leaf's one uplink with node2's innocent flow.
#[test]
fn without_ecn_a_pause_slows_the_flows_that_share_the_link() {
    let roce = "leaves = 2; spines = 1; nodes_per_leaf = 5; technology = 'roce'";
    let pairs = "pattern = 'pairs'; \
        pairs = [['node1', 'node6'], ['node7', 'node6'], ['node8', 'node6'], ['node9', 'node6'], ['node2', 'node10']]";

    let with_ecn = report_under("leaf-spine", &format!("{roce}; ecn = true"), pairs);
    assert_close(with_ecn.total_gbps, 100.0 + 75.0);
    assert_eq!(with_ecn.paused_flows, 0);

    let without_ecn = report_under("leaf-spine", &format!("{roce}; ecn = false"), pairs);
    assert_near(without_ecn.total_gbps, 100.0 + 25.0, 0.005);
    assert_eq!(without_ecn.paused_flows, 1);
    assert_eq!(without_ecn.pause_model, Some(PauseModel::Packets));

    // Four times the pairs, with 128 queue pairs each, are past what is played as packets.
    let listed = "['node1', 'node6'], ['node7', 'node6'], ['node8', 'node6'], ['node9', 'node6'], ['node2', 'node10'],";
    let repeated = format!("pattern = 'pairs'; pairs = [{}]", listed.repeat(4));
    let estimated = report_under("leaf-spine", &format!("{roce}; ecn = false; queue_pairs = 128"), &repeated);
    assert_close(estimated.total_gbps, 100.0 + 25.0);
    assert_eq!((estimated.pause_model, estimated.paused_flows), (Some(PauseModel::OneStep), 4 * 128));
}

/// The far leaf's four senders come in by one port, which has one turn in four.
#[test]
fn without_ecn_ports_share_by_input_and_not_by_flow() {
    let roce = "leaves = 2; spines = 1; nodes_per_leaf = 4; technology = 'roce'";
    let with_ecn = report_under("leaf-spine", roce, "pattern = 'incast'");
    assert_close(with_ecn.slowest_gbps, 100.0 / 7.0);
    let without_ecn = report_under("leaf-spine", &format!("{roce}; ecn = false"), "pattern = 'incast'");
    assert_near(without_ecn.slowest_gbps, 100.0 / 16.0, 0.01);
}

#[test]
fn hashing_has_a_range_over_seeds_and_a_lower_effective_bisection() {
    let hashed = fabric("clos", "nodes = 512; routing = 'ecmp'");
    let sprayed = fabric("clos", "nodes = 512; routing = 'adaptive'");

    let [min, max] = report_of(&hashed).seed_range_gbps.unwrap();
    assert!(40.0 < min && min < max && max < 64.0, "{min} {max}");
    assert_eq!(report_of(&sprayed).seed_range_gbps, None);

    let effective_gbps = |model: &Model| analyze(model).effective_bisection.unwrap().mean_gbps;
    assert_close(effective_gbps(&sprayed), 25_600.0);
    assert!(effective_gbps(&hashed) < 0.8 * 25_600.0);
}

#[test]
fn no_link_is_over_capacity_under_any_rule_or_pattern() {
    let mut solved = 0;
    for seed in 0..25 {
        for rule in RULES {
            let model = odd_cluster(seed, rule);
            for &pattern in Pattern::ALL {
                let traffic = Traffic { pattern, ..Traffic::default() };
                let Ok(throughput) = sim_analysis::traffic::run(&model, &traffic) else { continue };
                let is_within_capacity = throughput.links.in_use.iter().all(|load| load.carried <= 1.0 + 1e-6);
                assert!(is_within_capacity, "{rule} {seed} {pattern}");
                assert!(throughput.mean_gbps.is_finite(), "{rule} {seed} {pattern}");
                solved += 1;
            }
        }
    }
    assert!(solved > 500);
}
