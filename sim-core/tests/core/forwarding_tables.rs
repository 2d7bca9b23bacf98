//! Routing by a subnet manager's forwarding tables, held against the routes that OpenSM gave a simulated fabric.

use crate::ibnetdiscover::opened;
use crate::infiniband::damaged;
use crate::{assert_close, assert_says, everything, hop_counts, model, refusal};
use sim_analysis::model::Model;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::terms::traffic::Routing;
use sim_engine::forwarding_tables::apply;
use sim_engine::{collectives, commands, edit, route, traffic};
use sim_fabric::routing::DeadlockRisk;
use sim_formats::import::open;
use sim_view::edit::Edit;
use std::collections::BTreeMap;

const WIRING: &str = include_str!("cases/degraded-ibnetdiscover.txt");
const TABLES: &str = include_str!("cases/degraded-dump_fts.txt");
const ROUTES: &str = include_str!("cases/degraded-routes.tsv");

fn routed_by(tables: &str) -> Model {
    apply(&opened(WIRING), tables).unwrap()
}

/// The sender, the receiver and the ports that the route leaves by.
fn expected_routes() -> Vec<Vec<&'static str>> {
    ROUTES.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

fn out_ports(model: &Model, from: &str, to: &str) -> Result<String, String> {
    let routed = route::between(model, from, to).map_err(|error| error.message)?;
    Ok(routed.route.hops.iter().map(|hop| hop.from.as_str()).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn assert_routes_are_opensms(model: &Model) {
    assert_eq!(expected_routes().len(), 240);
    for route in expected_routes() {
        assert_eq!(out_ports(model, route[0], route[1]).unwrap(), route[2]);
    }
}

fn notices(model: &Model) -> String {
    model.scenario().notices.join(" ")
}

fn edited(model: &Model, edit: Edit) -> Model {
    edit::apply(model, &edit).unwrap().model
}

fn with_setting(model: &Model, key: &str, value: &str) -> Model {
    edited(model, Edit::SetAll(vec![(key.to_owned(), value.to_owned())]))
}

/// The tables with one switch's entry for one node changed. Port 255 is no entry.
fn with_entry(tables: &str, switch: &str, node: &str, port: u8) -> String {
    let mut is_in_table = false;
    let mut text = String::new();
    for line in tables.lines() {
        if line.starts_with("Unicast") {
            is_in_table = line.contains(&format!("({switch})"));
        }
        if is_in_table && line.contains(&format!("'{node}'")) {
            text += &format!("{} {port:03}{}\n", &line[..6], &line[10..]);
        } else {
            text += &format!("{line}\n");
        }
    }
    text
}

#[test]
fn all_routes_are_those_of_the_tables_also_through_a_link() {
    let routed = routed_by(TABLES);
    assert_routes_are_opensms(&routed);
    assert_eq!(notices(&routed), "");
    assert!(!routed.scenario().assumptions.join(" ").contains("min-hop"));
    assert_routes_are_opensms(&opened(&commands::share(&routed)));
    assert_routes_are_opensms(&apply(&routed, TABLES).unwrap());
}

#[test]
fn every_tools_layout_is_read_even_without_names() {
    let of_opensm = TABLES.replace(" : (", " # ").replace("')", "'").replace(" (leaf", " ('leaf").replace("):", "'):");
    let only_numbers: String =
        TABLES.lines().map(|line| format!("{}\r\n", line.split(" : ").next().unwrap())).collect();
    for text in [of_opensm, only_numbers, format!("$ dump_fts\n{TABLES}")] {
        assert_routes_are_opensms(&routed_by(&text));
    }
}

#[test]
fn a_design_without_guids_is_matched_by_names() {
    let design = "[fabric]\nkind = 'leaf-spine'\nleaves = 4\nspines = 4\nnodes_per_leaf = 4";
    assert_routes_are_opensms(&apply(&model(design), TABLES).unwrap());
}

#[test]
fn all_to_all_traffic_loads_the_links_that_the_routes_cross() {
    let mut pairs_by_port: BTreeMap<&str, f64> = BTreeMap::new();
    for route in expected_routes() {
        for port in route[2].split(' ') {
            *pairs_by_port.entry(port).or_default() += 1.0;
        }
    }
    let most_pairs = pairs_by_port.into_values().fold(0.0, f64::max);
    assert!(most_pairs > 15.0);
    let report = traffic::load(&with_setting(&routed_by(TABLES), "traffic.pattern", "uniform")).unwrap().report;
    assert_close(report.mean_gbps, 8.0 * 15.0 / most_pairs);
}

#[test]
fn every_analysis_runs_on_sound_and_on_broken_tables() {
    let routed = routed_by(TABLES);
    everything::run(&routed, 1);
    everything::run(&edited(&routed, Edit::Fail(vec!["spine2".to_owned()])), 2);
}

#[test]
fn a_cable_cut_since_breaks_just_the_routes_over_it() {
    for cut in [Edit::Fail, Edit::Remove] {
        let model = edited(&routed_by(TABLES), cut(vec!["leaf1:6".to_owned()]));
        assert_says(&notices(&model), "which has no live cable");
        for route in expected_routes() {
            let crosses_it = route[2].split(' ').any(|port| port == "leaf1:6" || port == "spine2:1");
            assert_eq!(out_ports(&model, route[0], route[1]).is_err(), crosses_it, "{route:?}");
        }
        for operation in [Operation::AllToAll, Operation::AllReduce] {
            let error = collectives::report(&model, operation, Algorithm::Auto, &[1 << 30]).map(drop).unwrap_err();
            assert_says(&error.message, "forwarding tables");
        }
        let afresh = with_setting(&model, "fabric.routing", "min-hop");
        assert!(out_ports(&afresh, "node1", "node5").is_ok());
        assert_says(&notices(&afresh), "no effect");
    }
}

#[test]
fn missing_entries_loops_and_wrong_ports_are_named() {
    let without_spine1 = &TABLES[TABLES[1..].find("Unicast").unwrap()..];
    for (tables, from, to, cause) in [
        (with_entry(TABLES, "spine2", "node5", 255), "node1", "node5", "`spine2` has no entry for `node5`"),
        (with_entry(TABLES, "spine2", "node5", 1), "node1", "node5", "goes round a loop"),
        (with_entry(TABLES, "leaf2", "node5", 2), "node6", "node5", "out of port 2, to another NIC"),
        (without_spine1.to_owned(), "node16", "node12", "`spine1` has no table"),
    ] {
        let model = routed_by(&tables);
        assert_says(&out_ports(&model, from, to).unwrap_err(), cause);
        assert_says(&notices(&model), "The forwarding tables break");
    }
}

#[test]
fn a_longer_route_is_followed_and_two_of_them_can_deadlock() {
    assert_eq!(routed_by(TABLES).router().deadlock_risk(1, u64::MAX), DeadlockRisk::None);
    // The way to node5 turns up again at leaf3.
    let valley = with_entry(&with_entry(TABLES, "spine2", "node5", 3), "leaf3", "node5", 7);
    let valley = with_entry(&with_entry(&valley, "spine3", "node5", 2), "leaf1", "node5", 6);
    let model = routed_by(&valley);
    assert_eq!(out_ports(&model, "node1", "node5").unwrap(), "node1:1 leaf1:6 spine2:3 leaf3:7 spine3:2 leaf2:1");
    assert_says(&route::between(&model, "node1", "node5").unwrap().route.sentence(), "2 hops longer");
    let ends = ["node1", "node5"].map(|name| model.find_node(name).unwrap());
    assert_eq!(hop_counts(&model, &[ends]), [6]);

    // The way to node9 turns up again at leaf2, which closes the ring spine2, leaf3, spine3, leaf2.
    let mut ring = valley;
    for (switch, port) in [("leaf1", 7), ("spine3", 2), ("leaf2", 6), ("spine2", 3)] {
        ring = with_entry(&ring, switch, "node9", port);
    }
    assert!(matches!(routed_by(&ring).router().deadlock_risk(1, u64::MAX), DeadlockRisk::Cycle(_)));
}

#[test]
fn a_ports_first_lid_is_used_and_a_repeated_lid_is_reported() {
    let first = "0x000d 002 : (Channel Adapter portguid 0x0000000000100009: 'node5')\n";
    let second = "0x0020 003 : (path #2 out of 2: portguid 0x0000000000100009)\n";
    let several_lids = routed_by(&TABLES.replace(first, &format!("{first}{second}")));
    assert_routes_are_opensms(&several_lids);
    assert_says(&notices(&several_lids), "give 1 NIC several LIDs");
    let repeated = routed_by(&TABLES.replacen("0x000e 002", "0x000d 002", 1));
    assert_eq!(notices(&repeated), "A LID is listed twice in 1 forwarding table, so the file may be damaged: spine1.");
}

#[test]
fn renamed_parts_keep_their_tables() {
    let mut model = routed_by(TABLES);
    for (old, new) in [("spine2", "top"), ("node5", "ant")] {
        model =
            edited(&model, Edit::Change { parts: vec![old.to_owned()], key: "name".to_owned(), value: new.to_owned() });
    }
    assert_eq!(out_ports(&model, "node1", "ant").unwrap(), "node1:1 leaf1:6 top:2 leaf2:1");
}

#[test]
fn tables_of_other_wiring_or_of_none_are_refused_or_reported() {
    assert_says(&open(TABLES.as_bytes(), "").unwrap_err().message, "need the wiring");
    assert_says(&refusal("[fabric]; routing = 'tables'"), "needs forwarding tables");
    let other_fabric = opened(&WIRING.replace("S-00000000002", "S-00000000009"));
    assert_says(&apply(&other_fabric, TABLES).unwrap_err().message, "does not have");
    let replaced_spine = apply(&opened(&WIRING.replace("S-0000000000200004", "S-0000000000900004")), TABLES).unwrap();
    assert_says(&notices(&replaced_spine), "1 switch that the compute network lacks: spine1");
    assert_eq!(replaced_spine.routing.rule, Routing::Tables);
    let twice = format!("{TABLES}{}", with_entry(TABLES, "spine2", "node5", 3));
    assert_says(&apply(&opened(WIRING), &twice).unwrap_err().message, "`spine2` has two different tables");
}

#[test]
fn a_storage_network_is_not_routed_by_the_compute_networks_tables() {
    let design = "[fabric]\nkind = 'leaf-spine'\nleaves = 4\nspines = 4\nnodes_per_leaf = 4\n\
        [networks.storage]\nswitch_ports = 8";
    let routed = apply(&model(design), TABLES).unwrap();
    let over_storage = routed.variant(|cluster| cluster.route_over(sim_base::terms::cluster::Net::Storage));
    assert_says(&out_ports(&over_storage, "node1", "node16").unwrap(), "storage-spine");
}

#[test]
fn robustness_damaged_tables_are_refused_or_route_what_they_can() {
    let wiring = opened(WIRING);
    let mut applied_count = 0;
    for seed in 0..200 {
        if let Ok(model) = apply(&wiring, &damaged(TABLES, seed)) {
            assert!(traffic::load(&model).unwrap().report.mean_gbps.is_finite());
            applied_count += 1;
        }
    }
    assert!(applied_count > 10);
}
