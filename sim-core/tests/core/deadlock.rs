//! Cycles of channel dependencies, the deadlocks that they allow, and their cures.

use crate::{analyze, assert_says, fabric, odd_cluster, play_packets};
use sim_analysis::model::Model;
use sim_base::ids::{DeviceId, LinkId};
use sim_engine::edit;
use sim_engine::executor::InTurn;
use sim_fabric::routing::DeadlockRisk;
use sim_view::fabric::Severity;
use sim_view::packets::Study;
use std::collections::BTreeSet;

fn can_deadlock(model: &Model, channels: u8) -> bool {
    match model.router().deadlock_risk(channels, u64::MAX) {
        DeadlockRisk::None => false,
        DeadlockRisk::Cycle(cycle) => {
            let next_links = cycle.links.iter().cycle().skip(1);
            for (&link, &next) in cycle.links.iter().zip(next_links) {
                assert_eq!(model.network.head(link), model.network.tail(next));
            }
            true
        }
        DeadlockRisk::Unknown => panic!("the search had no limit"),
    }
}

/// Dally and Seitz, 1987, and for the dragonfly Kim et al., 2008.
#[test]
fn the_textbook_results_hold() {
    let dragonfly = "groups = 9; switches_per_group = 4; nodes_per_switch = 2; global_links = 2";
    for (kind, keys, routing, channels_needed) in [
        ("ring", "nodes = 8", "dimension-order", 2),
        ("ring", "nodes = 8", "adaptive", 2),
        ("ring", "nodes = 3", "dimension-order", 1),
        ("ring", "nodes = 8", "up-down", 1),
        ("torus", "shape = [5, 6, 7]", "dimension-order", 2),
        ("torus", "shape = [6, 6]", "up-down", 1),
        ("mesh", "shape = [8, 8]", "dimension-order", 1),
        ("hypercube", "dimensions = 5", "dimension-order", 1),
        ("fat-tree", "k = 6", "adaptive", 1),
        ("fat-tree", "k = 6", "ecmp", 1),
        ("fat-tree", "k = 6", "d-mod-k", 1),
        ("fat-tree", "k = 4", "valiant", 2),
        ("slim-fly", "q = 5; nodes_per_switch = 1", "adaptive", 2),
        ("dragonfly", dragonfly, "adaptive", 2),
    ] {
        let model = fabric(kind, &format!("{keys}; routing = '{routing}'"));
        assert!(!can_deadlock(&model, channels_needed), "{kind}, {routing}");
        assert!(channels_needed == 1 || can_deadlock(&model, channels_needed - 1), "{kind}, {routing}");
    }
    assert!(can_deadlock(&fabric("mesh", "shape = [3, 3]; routing = 'adaptive'"), 1));
}

/// Lists every turn of every shortest path, and strips turns that lead nowhere until none is left or all are in cycles.
fn has_cycle_by_brute_force(model: &Model) -> bool {
    let network = &model.network;
    let is_fabric_link = |link: &LinkId| {
        network.capacities[*link] > 0.0
            && network.forwards[network.head(*link)]
            && network.forwards[network.tail(*link)]
    };
    let links: Vec<LinkId> = LinkId::range(network.capacities.len()).filter(is_fabric_link).collect();
    let count = network.device_count();
    let mut distance = vec![vec![u32::MAX / 8; count]; count];
    for (device, row) in distance.iter_mut().enumerate() {
        row[device] = 0;
    }
    for _ in 0..count {
        for &link in &links {
            for row in &mut distance {
                row[network.head(link)] = row[network.head(link)].min(row[network.tail(link)] + 1);
            }
        }
    }
    let ends: Vec<_> = network.nodes.iter().flat_map(|&node| &network.nics[node]).map(|nic| nic.peer).collect();
    let mut turns = BTreeSet::new();
    for &first in &links {
        for &second in links.iter().filter(|&&second| network.tail(second) == network.head(first)) {
            let by_turn = |from: DeviceId, to: DeviceId| {
                distance[from][network.tail(first)] + 2 + distance[network.head(second)][to]
            };
            if ends
                .iter()
                .any(|&from| ends.iter().any(|&to| by_turn(from, to) == distance[from][to] && distance[from][to] < 100))
            {
                turns.insert((first, second));
            }
        }
    }
    loop {
        let held: BTreeSet<LinkId> = turns.iter().map(|&(first, _)| first).collect();
        let before = turns.len();
        turns.retain(|(_, second)| held.contains(second));
        if turns.len() == before {
            return before > 0;
        }
    }
}

#[test]
fn the_search_agrees_with_brute_force_on_any_graph() {
    let mut cyclic = 0;
    for seed in 0..150 {
        let jellyfish = format!("switches = {}; switch_links = 3; nodes_per_switch = 1", 4 + 2 * (seed % 4));
        let cut_tree = format!("k = 4; [edits]; fail = ['leaf{}:3', 'leaf{}:4']", 1 + seed % 8, 1 + seed / 8 % 8);
        let seeded = |kind: &str, keys: &str| {
            crate::model(&format!("seed = {seed}\n[fabric]\nkind = '{kind}'\n{}", keys.replace("; ", "\n")))
        };
        for model in [odd_cluster(seed, "adaptive"), seeded("jellyfish", &jellyfish), seeded("fat-tree", &cut_tree)] {
            let expected = has_cycle_by_brute_force(&model);
            assert_eq!(can_deadlock(&model, 1), expected, "{}", model.document.text());
            cyclic += usize::from(expected);
        }
    }
    assert!((50..400).contains(&cyclic), "{cyclic}");
}

#[test]
fn a_ring_locks_on_one_channel_and_not_with_a_cure() {
    for flow_control in ["credits", "pfc"] {
        for queues in ["output", "input"] {
            let run = |routing: &str, channels: u8| {
                let packets =
                    format!("flow_control = '{flow_control}'; queues = '{queues}'; virtual_channels = {channels}");
                let keys =
                    format!("nodes = 8; routing = '{routing}'; [traffic]; pattern = 'tornado'; [packets]; {packets}");
                play_packets(&fabric("ring", &format!("{keys}; bytes = '2 MB'; buffer = '32 KiB'")))
            };
            let locked = run("dimension-order", 1);
            assert!(locked.deadlocked && locked.can_deadlock == Some(true) && locked.queued > 0);
            assert_eq!(locked.cycle.len(), 8);
            assert!(locked.flows.iter().all(|flow| flow.finish_us.is_none()));
            for cured in [run("dimension-order", 2), run("up-down", 1)] {
                assert!(!cured.deadlocked && cured.can_deadlock == Some(false));
                assert!(cured.flows.iter().all(|flow| flow.finish_us.is_some()));
            }
        }
    }
}

#[test]
fn a_saturated_fabric_is_not_taken_for_a_locked_one_and_a_partly_locked_one_is_found() {
    let run = |kind: &str, keys: &str| {
        let packets = "[packets]; load = 1; virtual_channels = 1; buffer = '16 KiB'; duration = '1 ms'";
        play_packets(&fabric(kind, &format!("routing = 'dimension-order'; {keys}; {packets}")))
    };
    let jammed = run("mesh", "shape = [6, 6]; [traffic]; pattern = 'uniform'");
    assert!(jammed.saturated == Some(true) && !jammed.deadlocked);

    // The first row locks, and the pair in the second goes on.
    let partly = run("torus", &format!("shape = [7, 2]; {}", crate::pairs_table("1>4 2>5 3>6 4>7 5>1 6>2 7>3 8>9")));
    assert!(partly.deadlocked && partly.accepted_load.unwrap() > 0.05);
}

#[test]
fn the_checkup_tells_of_a_cycle_and_warns_if_the_channels_given_are_too_few() {
    let finding = |keys: &str| {
        let findings = analyze(&fabric("ring", &format!("nodes = 6; {keys}"))).checkup;
        findings.into_iter().find(|finding| finding.title.contains("deadlock"))
    };
    let by_default = finding("").unwrap();
    assert_eq!((by_default.severity, by_default.parts.len()), (Severity::Note, 6));
    assert_eq!(finding("[packets]; virtual_channels = 1").unwrap().severity, Severity::Warning);
    for safe in ["[packets]; virtual_channels = 2", "routing = 'up-down'", "technology = 'ethernet'"] {
        assert!(finding(safe).is_none(), "{safe}");
    }
}

#[test]
fn the_deadlock_views_buttons_do_what_they_say() {
    let torus = fabric("torus", "shape = [6, 6]; routing = 'dimension-order'");
    let press = |model: &Model, label: &str| {
        let plan = sim_engine::packets::study(model, Study::Deadlock, &InTurn).unwrap();
        let action = plan.actions.iter().find(|action| action.label.starts_with(label)).expect(label);
        edit::apply(model, &action.edit).unwrap().model
    };
    let locking = press(&torus, "Watch it lock");
    assert!(play_packets(&locking).deadlocked);
    for cure in ["Use 2 virtual channels", "Route up*/down*"] {
        assert!(!play_packets(&press(&locking, cure)).deadlocked);
    }
    let tree = sim_engine::packets::study(&fabric("fat-tree", "k = 4"), Study::Deadlock, &InTurn).unwrap();
    assert_says(&tree.sentence, "cannot deadlock");
}
