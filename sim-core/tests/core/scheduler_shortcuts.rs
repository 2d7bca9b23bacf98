//! The scheduler's quick ways give the schedules of the plain ones: skipped turns, remembered routes and mended failures.

use super::*;
use sim_analysis::scheduler::timeline::{Ending, Timeline};
use sim_analysis::scheduler::{Playback, Simulation};
use sim_base::ids::{CableId, Part};
use sim_base::terms::cluster::Health;
use sim_fabric::network::Network;
use sim_fabric::routing::{LeafTraffic, PairTraffic, Rails, TwinRouter};

fn any<'a>(random: &mut Random, choices: &[&'a str]) -> &'a str {
    choices[random.below(choices.len())]
}

/// A tree of two or three tiers, perhaps with one cable failed and another slowed. Further tables may follow it.
fn some_tree(seed: u64, routing: &str) -> String {
    let mut random = random(seed);
    let node = any(&mut random, &["dgx-h100", "dgx-h100", "gh200-quad", "amd-mi300x", "dgx-a100", "cpu"]);
    let kind = any(&mut random, &["rail-optimized", "rail-optimized", "clos", "multi-plane"]);
    let planes = if kind == "multi-plane" && node != "cpu" { "planes = 2\n" } else { "" };
    let kind = if node == "cpu" { "clos" } else { kind };
    let nodes = 10 + random.below(20);
    let ports = any(&mut random, &["16", "16", "32"]);
    let ratio = any(&mut random, &["1", "3"]);
    let mut text = format!(
        "seed = {seed}\n[node]\nmodel = '{node}'\n[fabric]\nkind = '{kind}'\nnodes = {nodes}\nswitch_ports = {ports}\n\
        oversubscription = {ratio}\nrouting = '{routing}'\n{planes}"
    );
    if random.below(2) == 0 {
        let cluster = model(&text).cluster;
        let mut some_cable = || cluster.cable_name(CableId::new(random.below(cluster.cable_count())));
        text += &format!("[edits]\nfail = ['{}']\nchange.'{}'.rate = '20 Gb/s'\n", some_cable(), some_cable());
    }
    text
}

/// Plays it both ways, and gives one of the equal timelines.
#[track_caller]
fn same_both_ways(text: &str) -> Timeline {
    let model = model(text);
    let quick = Simulation::of(&model).unwrap().finish(&model, |_| {});
    let plain = Simulation::of(&model).unwrap().without_shortcuts(&model).finish(&model, |_| {});
    for (run, expected) in quick.runs.iter().zip(&plain.runs) {
        let is_same = run.job == expected.job && run.allocation == expected.allocation && run.ending == expected.ending;
        let is_on_time = (run.start - expected.start).0.abs() < 1e-4 && (run.end - expected.end).0.abs() < 1e-4;
        assert!(is_same && is_on_time && run.is_backfilled == expected.is_backfilled, "{text}\n{run:?}\n{expected:?}");
    }
    assert_eq!((quick.runs.len(), quick.given_up.len()), (plain.runs.len(), plain.given_up.len()), "{text}");
    for share in [0.2, 0.4, 0.6] {
        let waiting = |timeline: &Timeline| {
            let snapshot = Playback::default().at(&model, timeline, plain.end() * share);
            snapshot.pending.iter().map(|pending| (pending.job, pending.reason)).collect::<Vec<_>>()
        };
        assert_eq!(waiting(&quick), waiting(&plain), "{text}");
    }
    quick
}

fn count(timeline: &Timeline, ending: Ending) -> usize {
    timeline.runs.iter().filter(|run| run.ending == ending).count()
}

#[test]
fn skipping_the_turns_of_lookalikes_changes_no_schedule() {
    let mut preempted = 0;
    let mut held = 0;
    for seed in 0..60 {
        let mut random = random(seed);
        let policy = any(&mut random, &["kubernetes", "kubernetes-gang"]);
        let mix = any(&mut random, &["mixed", "ai", "hpc", "shared"]);
        let cluster = any(&mut random, &["", "", "[sites]\ncount = 2\ndistance = '10 km'"]);
        let queueing = [
            "",
            "order = 'fair-share'",
            "order = 'arrival'",
            "quotas = 'strict'",
            "quotas = 'borrowing'",
            "windows = { training = '20:00-08:00', batch = '03:00-12:00' }",
            "partitions = [{ name = 'own', share = 0.5, teams = ['physics'] }]",
            "preemption = 'cancel'",
        ];
        let placing = [
            "",
            "placement = 'random'",
            "level = 'leaf'\nlevel_wait = '20 min'",
            "placement = 'block'",
            "sharing = 'partitions'",
            "needs.batch.ram = '900 GB'",
            "rented.count = 4",
            "failures.node_rate = 300",
        ];
        let timeline = same_both_ways(&format!(
            "seed = {seed}\n[node]\nmodel = 'dgx-h100'\n[fabric]\nkind = 'rail-optimized'\nnodes = 16\nswitch_ports = 12\n\
            {cluster}\n[workload]\npolicy = '{policy}'\nmix = '{mix}'\nrandom_jobs = 100\nload = 2.5\ncommunication = 0\n{}\n{}",
            any(&mut random, &queueing),
            any(&mut random, &placing),
        ));
        preempted += count(&timeline, Ending::Preempted);
        held += count(&timeline, Ending::Held);
    }
    assert!(preempted > 100 && held > 100, "{preempted} runs were preempted, and {held} held nodes");
}

#[test]
fn remembered_routes_and_limits_change_no_schedule() {
    for seed in 0..40 {
        let mut random = random(seed);
        let placement = any(&mut random, &["random", "random", "spread", "least-contention"]);
        // Small buffers make the limit depend on the longest path.
        let libraries =
            ["", "library = 'textbook'", "profile.forwards_to_rail = false", "profile.channels.buffer = '32 KiB'"];
        let tree = some_tree(seed, "adaptive");
        let library = if tree.contains("'cpu'") { "" } else { any(&mut random, &libraries) };
        same_both_ways(&format!(
            "{tree}[collectives]\n{library}\n[workload]\nrandom_jobs = 40\nplacement = '{placement}'"
        ));
    }
}

#[test]
fn mending_after_failures_changes_no_schedule() {
    let mut failed = 0;
    for seed in 0..40 {
        let mut random = random(seed);
        let tree = some_tree(seed, any(&mut random, &["adaptive", "adaptive", "adaptive", "ecmp", "min-hop"]));
        let pool = "[[pools]]\ntype = 'storage'\nnodes = 2\n";
        let storage = any(&mut random, &["", "", pool, &format!("{pool}[networks.storage]\n")]).to_owned();
        // Storage nodes change the cables' names.
        let storage = if tree.contains("[edits]") { "" } else { &storage };
        let timeline = same_both_ways(&format!(
            "{tree}{storage}[workload]\nrandom_jobs = 20\nplacement = '{}'\nstorage.stage_checkpoints = {}\n\
            failures = {{ node_rate = 200, cable_rate = 200, switch_rate = 500 }}",
            any(&mut random, &["random", "topology-aware"]),
            random.below(2) == 0,
        ));
        failed += count(&timeline, Ending::Failed);
    }
    assert!(failed > 10, "only {failed} runs failed");
}

#[test]
fn twins_spray_as_the_router_does() {
    let mut sprayed = 0;
    for seed in 0..60 {
        let model = model(&some_tree(seed, "adaptive"));
        let network = &model.network;
        let mut random = random(seed);
        let mut twins = TwinRouter::new(network);
        for _ in 0..3 {
            let mut pairs = Vec::new();
            for _ in 0..8 {
                let [from, to] = [(); 2].map(|()| network.nodes[random.below(network.nodes.len())]);
                pairs.push(PairTraffic { from, to, weight: 0.5 + random.unit() });
            }
            let traffic = LeafTraffic::of_pairs(network, &pairs, Rails::Kept);
            let Some(mut demand) = traffic.and_then(|traffic| twins.spray(network, &traffic)) else { continue };
            let mut expected = model.router().together(pairs).unwrap();
            demand.weights.sort_by_key(|&(link, _)| link);
            expected.weights.sort_by_key(|&(link, _)| link);
            assert_eq!(demand.weights.len(), expected.weights.len(), "seed {seed}");
            for ((link, weight), (expected_link, expected_weight)) in demand.weights.into_iter().zip(expected.weights) {
                assert_eq!(link, expected_link, "seed {seed}");
                assert_close(weight, expected_weight);
            }
            sprayed += 1;
        }
    }
    assert!(sprayed > 150, "only {sprayed} demands were sprayed");
}

#[test]
fn a_path_through_a_third_leaf_adds_to_that_leafs_own_traffic() {
    let cuts = "[edits]; fail = ['leaf1 -- spine1', 'leaf3 -- spine2']";
    let model = fabric("leaf-spine", &format!("leaves = 3; spines = 2; nodes_per_leaf = 1; {cuts}"));
    let network = &model.network;
    let pairs = [0, 1].map(|sender| PairTraffic { from: network.nodes[sender], to: network.nodes[2], weight: 1.0 });
    let traffic = LeafTraffic::of_pairs(network, &pairs, Rails::Kept).unwrap();
    let mut sprayed = TwinRouter::new(network).spray(network, &traffic).unwrap().weights;
    let mut expected = model.router().together(pairs).unwrap().weights;
    sprayed.sort_by_key(|&(link, _)| link);
    expected.sort_by_key(|&(link, _)| link);
    assert_eq!(sprayed, expected);
}

#[test]
fn a_mended_network_is_the_one_that_would_be_built() {
    for seed in 0..200 {
        let mut random = random(seed);
        let built = if seed % 10 == 0 { fabric("torus", "shape = [4, 3]") } else { odd_cluster(seed, "adaptive") };
        let mut cluster = built.cluster;
        let mut network = Network::new(&cluster);
        for _ in 0..cluster.cable_count().min(6) {
            let health = [Health::Live, Health::Failed][random.below(2)];
            let mut cables = vec![CableId::new(random.below(cluster.cable_count()))];
            if random.below(2) == 0 {
                cluster.set_health(Part::Cable(cables[0]), health);
            } else {
                let device = cluster.ends(cables[0])[0];
                cluster.set_health(Part::Device(device), health);
                cables = cluster.cabled_ports(device).iter().map(|port| port.cable).collect();
            }
            network.mend(&cluster, &cables);
            assert_eq!(format!("{network:?}"), format!("{:?}", Network::new(&cluster)), "seed {seed}");
        }
    }
}
