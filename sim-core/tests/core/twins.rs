//! Routing on a network whose twins are folded, against the search of every trunk.

use crate::training::assert_within;
use crate::{fabric, hop_counts};
use sim_analysis::model::Model;
use sim_base::ids::{CableId, DeviceId, Part};
use sim_base::random::{Random, Stream};
use sim_base::terms::cluster::{Health, Role};
use sim_fabric::network::Twins;
use sim_fabric::routing::{NextHops, ShortestPaths, TwinPaths};

const FABRICS: [(&str, &str); 6] = [
    ("fat-tree", "k = 6"),
    ("clos", "nodes = 150; switch_ports = 6"),
    ("clos", "nodes = 40; switch_ports = 16; oversubscription = 3"),
    ("rail-optimized", "nodes = 20; switch_ports = 8; [node]; model = 'dgx-h100'"),
    ("dragonfly", "groups = 5; switches_per_group = 4; nodes_per_switch = 2; global_links = 1"),
    ("torus", "shape = [4, 2, 2]"),
];

fn with_failures(model: &Model, count: usize, random: &mut Random) -> Model {
    model.variant(|cluster| {
        for _ in 0..count {
            let cable = CableId::new(random.below(cluster.cable_count()));
            cluster.set_health(Part::Cable(cable), Health::Failed);
        }
    })
}

fn assert_same_spread(model: &Model, random: &mut Random) {
    let network = &model.network;
    let twins = Twins::of(network);
    let mut plain = ShortestPaths::new(network);
    let mut folded = TwinPaths::new(network, &twins);
    let mut expected = vec![0.0; network.trunks.total()];
    let mut found = expected.clone();
    let forwarding: Vec<DeviceId> = model.cluster.device_ids().filter(|&id| network.forwards[id]).collect();
    for &destination in &forwarding {
        let mut sources = Vec::new();
        for _ in 0..=random.below(6) {
            let source = forwarding[random.below(forwarding.len())];
            if network.region[source] == network.region[destination] {
                sources.push((source, 0.1 + random.unit()));
            }
        }
        plain.search(destination, sources.iter().map(|&(source, _)| source));
        for &(source, _) in &sources {
            assert_eq!(folded.distance(source, destination) as usize, plain.distance(source));
        }
        plain.spread(sources.iter().copied(), NextHops::All, |trunk, weight| expected[trunk] += weight);
        folded.spread(sources.iter().copied(), destination, |trunk, weight| found[trunk] += weight);
    }
    folded.finish(|trunk, weight| found[trunk] += weight);
    folded.finish(|_, weight| assert_eq!(weight, 0.0));
    assert!(expected.iter().any(|&load| load > 0.0));
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= 1e-12 * expected, "{found} against {expected}");
    }
}

#[test]
fn folded_twins_give_every_trunk_the_same_load() {
    let mut random = Random::new(1, Stream::Search);
    for (kind, keys) in FABRICS {
        let whole = fabric(kind, keys);
        for failures in [0, 1, 3, 12] {
            assert_same_spread(&with_failures(&whole, failures, &mut random), &mut random);
        }
    }
}

#[test]
fn a_fat_tree_folds_to_a_class_for_each_pod_and_for_each_plane_of_cores() {
    let tree = fabric("fat-tree", "k = 6");
    let twins = Twins::of(&tree.network);
    let mut classes: Vec<_> = tree.cluster.devices(Role::Switch).map(|switch| twins.class_of[switch]).collect();
    classes.sort();
    classes.dedup();
    // The 18 spines have no twins.
    assert_eq!(classes.len(), 6 + 18 + 3);
}

#[test]
fn a_tree_that_is_large_enough_to_fold_carries_an_all_to_all_as_its_symmetry_says() {
    let tree = fabric("fat-tree", "k = 24; routing = 'adaptive'");
    let nodes = &tree.network.nodes;
    let demand = tree.router().all_pairs(nodes).unwrap();
    assert_eq!(demand.weights.len(), 2 * tree.cluster.cable_count());
    for (link, weight) in demand.weights {
        let lower_end = tree.network.height[tree.network.head(link)].min(tree.network.height[tree.network.tail(link)]);
        let nodes_below = 12_f64.powi(lower_end as i32);
        assert_within(1e-9, weight, (nodes.len() as f64 - nodes_below) / (nodes.len() as f64 - 1.0));
    }
    assert_eq!(hop_counts(&tree, &[1, 12, 144].map(|other| [nodes[0], nodes[other]])), [2, 4, 6]);
}
