//! A cable's length delays whatever crosses it, by 4.9 ns a metre.

use crate::edits::{change, edited};
use crate::ibnetdiscover::opened;
use crate::{assert_close, assert_says, fabric, hop_counts, model, odd_cluster, random, refusal};
use sim_analysis::model::Model;
use sim_base::ids::{DeviceId, Part};
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::terms::formats::Format;
use sim_base::units::{Length, Seconds};
use sim_core::api::Cluster;
use sim_engine::edit::clip;
use sim_engine::files::export;
use sim_engine::layout::picture;
use sim_engine::{collectives, form, route};
use sim_fabric::routing::{PairTraffic, PathLength};
use sim_view::edit::Edit;
use sim_view::route::Route;

/// Two nodes, each under a switch of its own. `keys` are those of the cable between the switches.
fn two_sites(keys: &str) -> Model {
    model(&format!(
        "[parts]
        nodes = [{{ name = 'a' }}, {{ name = 'b' }}]
        switches = [{{ name = 'east' }}, {{ name = 'west' }}]
        cables = [{{ from = 'a', to = 'east' }}, {{ from = 'b', to = 'west' }}, {{ from = 'east', to = 'west'{keys} }}]"
    ))
}

fn route_of(model: &Model, from: &str, to: &str) -> Route {
    route::between(model, from, to).unwrap().route
}

fn path_length(model: &Model, from: &str, to: &str) -> PathLength {
    let pair = [from, to].map(|name| model.find_node(name).unwrap());
    model.router().latencies(&[pair]).unwrap()[0]
}

fn lengths(model: &Model) -> Vec<Option<Length>> {
    let cluster = &model.cluster;
    let mut lengths: Vec<Option<Length>> = cluster.cables().map(|id| cluster.cable(id).length).collect();
    lengths.sort_by(|a, b| a.partial_cmp(b).unwrap());
    lengths
}

#[test]
fn a_hundred_kilometres_add_490_microseconds_to_the_hop_that_crosses_them() {
    let near = route_of(&two_sites(""), "a", "b");
    let far = route_of(&two_sites(", length = '100 km'"), "a", "b");
    assert_close(far.latency_us - near.latency_us, 490.0);
    for (index, added_us) in [0.0, 490.0, 0.0].into_iter().enumerate() {
        assert_close(far.hops[index].latency_us, near.hops[index].latency_us + added_us);
    }
    assert_close(far.gbps, near.gbps);
    assert_says(&far.sentence(), "The lengths of its cables make up 490 µs of that. Over");
}

#[test]
fn a_small_message_between_sites_takes_at_least_the_time_of_light() {
    let time_us = |keys: &str| {
        let report = collectives::report(&two_sites(keys), Operation::SendReceive, Algorithm::Auto, &[8]);
        report.unwrap().results[0].time_us
    };
    let added_us = time_us(", length = '100 km'") - time_us("");
    assert!(added_us > 489.99, "only {added_us} µs were added");
}

#[test]
fn traffic_waits_for_the_slowest_path_that_its_routing_may_use() {
    let tree = |routing: &str, spine: &str| {
        let keys = "leaves = 2; spines = 2; nodes_per_leaf = 1";
        fabric(
            "leaf-spine",
            &format!("{keys}; routing = '{routing}'; [edits.change]; 'leaf1 -- {spine}'.length = '1 km'"),
        )
    };
    let delays_us = |routing| {
        ["spine1", "spine2"].map(|spine| path_length(&tree(routing, spine), "node1", "node2").cable_delay.micros())
    };
    for routing in ["adaptive", "ecmp"] {
        for delay_us in delays_us(routing) {
            assert_close(delay_us, 4.9);
        }
    }
    // A table sends the pair over one of the two spines.
    for routing in ["d-mod-k", "min-hop", "up-down"] {
        assert_close(delays_us(routing).iter().sum(), 4.9);
    }
    let sentence = route_of(&tree("adaptive", "spine2"), "node1", "node2").sentence();
    assert_says(&sentence, "On the slowest path that their traffic may take, cables add 4.9 µs.");
}

#[test]
fn a_long_cable_on_any_rail_counts_and_a_node_reaches_itself_at_once() {
    let rails = fabric("star", "nodes = 3; [node]; nics = 4; [edits.change]; 'node2:3'.length = '200 m'");
    assert_close(path_length(&rails, "node1", "node2").cable_delay.micros(), 0.98);
    assert_eq!(path_length(&rails, "node1", "node3"), PathLength { hops: 2, cable_delay: Seconds::ZERO });
    assert_eq!(path_length(&rails, "node2", "node2").latency(&rails.technology), Seconds::ZERO);
    let node = rails.find_node("node1").unwrap();
    assert_eq!(hop_counts(&rails, &[[node, node]]), [0]);
}

/// Tries every walk of exactly so many hops between forwarding devices.
fn slowest_walk(model: &Model, from: DeviceId, to: DeviceId, hops: usize) -> Option<f64> {
    if hops == 0 {
        return (from == to).then_some(0.0);
    }
    let cluster = &model.cluster;
    let mut slowest: Option<f64> = None;
    for port in cluster.used_ports(from) {
        if cluster.carries(port.cable)
            && cluster.device(port.peer).forwards
            && let Some(rest) = slowest_walk(model, port.peer, to, hops - 1)
        {
            let metres = cluster.cable(port.cable).length.unwrap().0 + rest;
            slowest = Some(metres.max(slowest.unwrap_or(0.0)));
        }
    }
    slowest
}

/// The longest of the paths with the fewest hops, over all the pair's NICs.
fn longest_path_metres(model: &Model, [from, to]: [DeviceId; 2]) -> f64 {
    let mut longest: f64 = 0.0;
    for connection in model.router().connections([PairTraffic { from, to, weight: 1.0 }]).unwrap() {
        let mut metres = (0..).find_map(|hops| slowest_walk(model, connection.from, connection.to, hops)).unwrap();
        for link in connection.up.into_iter().chain(connection.down) {
            metres += model.cluster.cable(link.cable()).length.unwrap().0;
        }
        longest = longest.max(metres);
    }
    longest
}

#[test]
fn delays_on_irregular_clusters_match_a_search_of_all_paths() {
    let mut pairs_checked = 0;
    for seed in 0..40 {
        let mut random = random(seed);
        let mut text = String::new();
        for line in odd_cluster(seed, "adaptive").document.text().lines() {
            text += &format!("{line}\n");
            if line == "[[parts.cables]]" {
                text += &format!("length = '{} m'\n", 1 + random.below(1000));
            }
        }
        let model = model(&text);
        let mut pairs = Vec::new();
        for &from in &model.network.nodes {
            for &to in &model.network.nodes {
                if model.router().path(from, to).is_ok() {
                    pairs.push([from, to]);
                }
            }
        }
        for (&pair, length) in pairs.iter().zip(model.router().latencies(&pairs).unwrap()) {
            assert_close(length.cable_delay.0, longest_path_metres(&model, pair) * 4.9e-9);
            pairs_checked += 1;
        }
    }
    assert!(pairs_checked > 200);
}

#[test]
fn lengths_are_typed_with_a_unit() {
    for (text, metres) in [("30 m", 30.0), ("1,5km", 1500.0), ("50 cm", 0.5), ("10 ft", 3.048), ("0", 0.0)] {
        let length: Length = text.parse().unwrap();
        assert_close(length.0, metres);
        assert_eq!(length.in_full().parse(), Ok(length));
    }
    let star = "fabric = { kind = 'star', nodes = 2 }; [edits.change]";
    assert_says(&refusal(&format!("{star}; 'node1:1'.length = 30")), "needs a unit");
    assert_says(&refusal(&format!("{star}; 'node1:1'.length = '-3 m'")), "not a quantity");
    assert_says(&refusal(&format!("{star}; 'node1:1'.length = '1e9 km'")), "past the limit");
    assert_says(&refusal(&format!("{star}; node1.length = '3 m'")), "`length` is for cables");
}

#[test]
fn the_inspector_sets_and_clears_a_length_and_a_copy_keeps_it() {
    let long = edited(fabric("star", "nodes = 2"), [change("node1:1", "length", "2 km")]);
    let cable: Vec<Part> = long.cluster.resolve("node1:1").unwrap();
    let field = form::of_parts(&long, &cable).into_iter().find(|field| field.key == ["length"]).unwrap();
    assert_eq!(field.value, "2 km");

    let devices: Vec<DeviceId> = long.cluster.device_ids().collect();
    let text = clip(&long.cluster, &picture(&long.cluster), &devices);
    let copied = edited(model(""), [Edit::Paste { text, times: 1 }]);
    assert_eq!(lengths(&copied), [None, Some(Length(2000.0))]);
    assert_eq!(lengths(&edited(long, [change("node1:1", "length", "")])), [None, None]);
}

#[test]
fn saved_files_keep_lengths() {
    let original = two_sites(", length = '1234.5 m'");
    for format in [Format::Dot, Format::GraphMl, Format::Csv] {
        let again = opened(&export(&original, format).unwrap());
        assert_eq!(lengths(&again), [None, None, Some(Length(1234.5))], "{format}");
    }
}

#[test]
fn a_length_column_counts_where_it_has_a_unit() {
    for (headings, cells) in
        [("Length", "30m"), ("Cable length (m)", "30"), ("length_km", "0.03"), ("Length,Length unit", "30,Meters")]
    {
        let list = opened(&format!("from,to,{headings}\nnode1,leaf1,{cells}\n"));
        assert_eq!(lengths(&list), [Some(Length(30.0))], "{headings}");
    }
    let bare = opened("from,to,length\nnode1,leaf1,30\n");
    assert_eq!(lengths(&bare), [None]);
    assert_says(&bare.scenario().notices.join(" "), "the length of 1 cable");
}

#[test]
fn a_cable_beyond_the_reach_of_copper_is_priced_as_optical() {
    let dollars = |length: &str| {
        let text = format!(
            "fabric = {{ kind = 'star', nodes = 2 }}\nedits.change.'node1:1'.length = '{length}'
            costs = {{ copper_per_gbps = 1, optical_per_gbps = 5 }}"
        );
        crate::scenarios::hardware_dollars(&Cluster::open(text).unwrap())
    };
    assert_close(dollars("30 m") - dollars("2 m"), 100.0 * (5.0 - 1.0));
}
