//! All-to-all traffic between classes of nodes, against listing every flow.

use crate::{assert_close, assert_says, fabric, odd_cluster};
use sim_analysis::model::Model;
use sim_base::ids::LinkId;
use sim_base::statistics::mean;
use sim_engine::traffic::load;
use sim_fabric::flow::Demand;
use sim_fabric::routing::{Member, Rails};
use sim_view::traffic::traffic_sentence;

/// Nodes with from one to three ranks. With `in_pairs`, every two of them share a domain.
fn uneven_members(model: &Model, in_pairs: bool) -> Vec<Member> {
    let nodes = &model.network.nodes;
    let mut members = Vec::new();
    for (index, &node) in nodes.iter().enumerate() {
        let domain = if in_pairs { nodes[index - index % 2] } else { node };
        members.push(Member { node, ranks: 1 + index % 3, domain });
    }
    members
}

pub fn load_by_link(model: &Model, demand: &Demand) -> Vec<f64> {
    let mut loads = vec![0.0; model.network.capacities.len()];
    for &(link, weight) in &demand.weights {
        loads[link] += weight;
    }
    loads
}

fn regular_and_damaged_fabrics(routing: &str) -> Vec<Model> {
    let of = |kind: &str, keys: &str| fabric(kind, &format!("routing = '{routing}'; {keys}"));
    vec![
        of("fat-tree", "k = 4"),
        of("rail-optimized", "nodes = 22; switch_ports = 8; [node]; nics = 2"),
        of("clos", "nodes = 13; switch_ports = 8; [node]; nics = 2; [edits]; fail = ['spine1', 'node3:1']"),
        of("leaf-spine", "leaves = 3; spines = 2; nodes_per_leaf = 4; uplinks = 3"),
        of("dragonfly", "groups = 3; switches_per_group = 2; nodes_per_switch = 3; global_links = 2"),
        of("torus", "shape = [4, 3]"),
    ]
}

#[test]
fn folding_the_senders_of_a_static_rule_equals_listing_every_flow() {
    let mut compared = 0;
    for rule in ["d-mod-k", "min-hop", "up-down"] {
        let mut models = regular_and_damaged_fabrics(rule);
        models.extend((0..60).map(|seed| odd_cluster(seed, rule)));
        for model in &models {
            for (rails, in_pairs) in [(Rails::Kept, false), (Rails::Kept, true), (Rails::Crossed, true)] {
                let members = uneven_members(model, in_pairs);
                let listed = model.router().between_domains(&members, rails);
                let folded = model.router().between_classes(&members, rails);
                assert_eq!(listed.is_ok(), folded.is_ok());
                let (Ok(listed), Ok(folded)) = (listed, folded) else { continue };
                let folded = load_by_link(model, &folded.draw(0));
                for (link, expected) in load_by_link(model, &listed).into_iter().enumerate() {
                    assert_close(folded[link], expected);
                }
                compared += 1;
            }
        }
    }
    assert!(compared > 150, "{compared}");
}

const SEEDS: u64 = 200;

/// A link's load over the hash seeds.
struct Sample {
    mean: f64,
    variance: f64,
}

fn samples_by_link(model: &Model, demand_under: impl Fn(u64) -> Demand) -> Vec<Sample> {
    let loads: Vec<Vec<f64>> = (0..SEEDS).map(|seed| load_by_link(model, &demand_under(seed))).collect();
    let mut samples = Vec::new();
    for link in LinkId::range(model.network.capacities.len()) {
        let average = mean(loads.iter().map(|of_seed| of_seed[link])).unwrap();
        let variance = mean(loads.iter().map(|of_seed| (of_seed[link] - average).powi(2))).unwrap();
        samples.push(Sample { mean: average, variance });
    }
    samples
}

#[test]
fn drawn_loads_have_the_mean_and_variance_of_hashing_every_flow() {
    let mut models = regular_and_damaged_fabrics("ecmp");
    let with_slow_uplink = "leaves = 3; spines = 2; nodes_per_leaf = 4; routing = 'ecmp'; queue_pairs = 3; \
        [edits.change]; 'leaf1:5' = { rate = '10 Gb/s' }";
    models.push(fabric("leaf-spine", with_slow_uplink));
    for (index, model) in models.iter().enumerate() {
        let members = uneven_members(model, true);
        let hash = |seed| model.router_with_seed(seed).between_domains(&members, Rails::Kept).unwrap();
        let listed = samples_by_link(model, hash);
        let distribution = model.router().between_classes(&members, Rails::Kept).unwrap();
        let drawn = samples_by_link(model, |seed| distribution.draw(seed));

        for (listed, drawn) in listed.iter().zip(&drawn) {
            let standard_error = ((listed.variance + drawn.variance) / SEEDS as f64).sqrt();
            assert!((listed.mean - drawn.mean).abs() <= 4.5 * standard_error + 1e-9, "fabric {index}");
        }
        let total_variance = |samples: &[Sample]| samples.iter().map(|sample| sample.variance).sum::<f64>();
        let ratio = total_variance(&drawn) / total_variance(&listed);
        // Off trees, the variance is only bounded from above.
        let is_tree = model.scenario().fabric.kind.properties().is_tree_sized_by_nodes || [0, 3, 6].contains(&index);
        let most = if is_tree { 1.15 } else { 1.5 };
        assert!(0.87 < ratio && ratio < most, "fabric {index}: {ratio}");
    }
}

fn uniform_traffic(nodes: usize, routing: &str) -> Model {
    let keys = format!("nodes = {nodes}; routing = '{routing}'; [node]; nics = 8; [traffic]; pattern = 'uniform'");
    fabric("clos", &keys)
}

/// With eight NICs a node, 273 nodes are the most whose flows are listed.
#[test]
fn ecmp_makes_no_step_where_its_flows_become_too_many_to_list() {
    let [listed, drawn] = [273, 274].map(|nodes| load(&uniform_traffic(nodes, "ecmp")).unwrap().report);
    assert!(!listed.is_drawn && drawn.is_drawn);
    assert_says(&traffic_sentence(&drawn), "statistical draw");

    let [listed_min, listed_max] = listed.seed_range_gbps.unwrap();
    let [drawn_min, drawn_max] = drawn.seed_range_gbps.unwrap();
    assert!(drawn_min < listed_max && listed_min < drawn_max, "{listed_min} {listed_max} {drawn_min} {drawn_max}");
    let sprayed = load(&uniform_traffic(274, "adaptive")).unwrap().report;
    assert!(drawn_max < 0.95 * sprayed.mean_gbps, "{drawn_max} {}", sprayed.mean_gbps);
}

/// Four NICs on a leaf and three spines: d-mod-k sends to the first and fourth NIC by the same spine, at any size.
#[test]
fn a_static_rule_keeps_its_imbalance_among_many_nodes() {
    const LEAVES: usize = 200;
    let keys = format!("leaves = {LEAVES}; spines = 3; nodes_per_leaf = 4; routing = 'd-mod-k'");
    let model = fabric("leaf-spine", &format!("{keys}; [traffic]; pattern = 'uniform'"));
    let report = load(&model).unwrap().report;
    let nodes = 4.0 * LEAVES as f64;
    assert_close(report.mean_gbps, 100.0 / 2.0 * (nodes - 1.0) / (nodes - 4.0));
    assert!(!report.is_drawn);
}
