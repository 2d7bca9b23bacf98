//! Up*/down* routing: legal paths and no cycle of waiting by brute force, and closed forms on trees and rings.

use crate::all_pairs::load_by_link;
use crate::routing::every_pair;
use crate::{assert_close, assert_says, fabric, hop_counts, odd_cluster, random, refusal};
use sim_analysis::model::Model;
use sim_base::ids::{CableId, DeviceId, LinkId, Part};
use sim_base::terms::cluster::Health;
use sim_engine::route;
use sim_fabric::cluster::Shape;
use sim_fabric::flow::Tally;
use sim_fabric::routing::{Member, Rails, RoutingConfig, TreeLoad};
use std::collections::BTreeSet;

const TREES: [(&str, &str); 7] = [
    ("fat-tree", "k = 4"),
    ("clos", "nodes = 24; switch_ports = 8"),
    ("clos", "nodes = 40; switch_ports = 8"),
    ("clos", "nodes = 30; switch_ports = 8; oversubscription = 3"),
    ("leaf-spine", "leaves = 4; spines = 3; nodes_per_leaf = 3"),
    ("rail-optimized", "nodes = 12; switch_ports = 8; [node]; nics = 2"),
    ("multi-plane", "nodes = 12; switch_ports = 8; [node]; nics = 2"),
];

const OTHER_GRAPHS: [(&str, &str); 11] = [
    ("star", "nodes = 4"),
    ("ring", "nodes = 9"),
    ("full-mesh", "nodes = 6"),
    ("mesh", "shape = [4, 4]"),
    ("torus", "shape = [5, 5]"),
    ("hypercube", "dimensions = 4"),
    ("hyperx", "shape = [3, 4]; nodes_per_switch = 2"),
    ("dragonfly", "groups = 7; switches_per_group = 3; nodes_per_switch = 1; global_links = 2"),
    ("dragonfly-plus", "groups = 3; leaves = 2; spines = 2; nodes_per_leaf = 2; global_links = 2"),
    ("slim-fly", "q = 5; nodes_per_switch = 1"),
    ("jellyfish", "switches = 24; switch_links = 3; nodes_per_switch = 1"),
];

fn under(routing: &str, kind: &str, keys: &str) -> Model {
    fabric(kind, &format!("routing = '{routing}'; {keys}"))
}

/// About one cable in `one_in` fails.
fn damaged(model: &Model, seed: u64, one_in: usize) -> Model {
    let mut random = random(seed);
    model.variant(|cluster| {
        for cable in CableId::range(cluster.cable_count()) {
            if random.below(one_in) == 0 {
                cluster.set_health(Part::Cable(cable), Health::Failed);
            }
        }
    })
}

/// Every topology, intact and with cut cables, and irregular clusters.
fn many_fabrics() -> Vec<Model> {
    let mut models: Vec<Model> = (0..60).map(|seed| odd_cluster(seed, "up-down")).collect();
    for (kind, keys) in TREES.into_iter().chain(OTHER_GRAPHS) {
        let intact = under("up-down", kind, keys);
        for (seed, one_in) in [(1, 20), (2, 8), (3, 4)] {
            models.push(damaged(&intact, seed, one_in));
        }
        models.push(intact);
    }
    models
}

/// One connection as the router carries it.
struct Carried {
    from: DeviceId,
    to: DeviceId,
    weight: f64,
    /// Between forwarding devices, in order.
    links: Vec<LinkId>,
}

/// Those of all pairs of nodes that are not cut off.
fn all_connections(model: &Model) -> Vec<Carried> {
    let mut router = model.router();
    let mut connections = Vec::new();
    for pair in every_pair(model, 1.0) {
        connections.extend(router.connections([pair]).unwrap_or_default());
    }
    let mut carried = Vec::new();
    for (index, demand) in router.route_each(&connections, usize::MAX).unwrap() {
        let connection = connections[index];
        let mut links: Vec<LinkId> = demand.weights.iter().map(|&(link, _)| link).collect();
        links.retain(|&link| is_in_fabric(model, link));
        carried.push(Carried { from: connection.from, to: connection.to, weight: connection.weight, links });
    }
    carried
}

fn is_in_fabric(model: &Model, link: LinkId) -> bool {
    let network = &model.network;
    network.capacities[link] > 0.0 && network.forwards[network.tail(link)] && network.forwards[network.head(link)]
}

fn fabric_links(model: &Model) -> Vec<LinkId> {
    LinkId::range(model.network.capacities.len()).filter(|&link| is_in_fabric(model, link)).collect()
}

/// By link: whether it leads up. The ranks come from relaxing every link until nothing could change.
fn upward_links(model: &Model) -> Vec<bool> {
    let network = &model.network;
    let mut ranks = vec![network.device_count(); network.device_count()];
    for &root in model.routing.roots(network) {
        ranks[root] = 0;
    }
    let links = fabric_links(model);
    for _ in 0..network.device_count() {
        for &link in &links {
            ranks[network.head(link)] = ranks[network.head(link)].min(ranks[network.tail(link)] + 1);
        }
    }
    let place = |device: DeviceId| (ranks[device], device);
    LinkId::range(network.capacities.len()).map(|link| place(network.head(link)) < place(network.tail(link))).collect()
}

/// Whether links wait for each other in a cycle. What waits for a link that itself waits for none is no part of one.
fn can_deadlock(connections: &[Carried]) -> bool {
    let mut waits = BTreeSet::new();
    for connection in connections {
        waits.extend(connection.links.windows(2).map(|turn| [turn[0], turn[1]]));
    }
    loop {
        let waiting: BTreeSet<LinkId> = waits.iter().map(|&[held, _]| held).collect();
        let count_before = waits.len();
        waits.retain(|[_, wanted]| waiting.contains(wanted));
        if waits.len() == count_before {
            return !waits.is_empty();
        }
    }
}

fn root_names(model: &Model) -> Vec<&str> {
    model.routing.roots(&model.network).iter().map(|&root| model.cluster.name(root)).collect()
}

fn uniform_gbps(model: &Model) -> f64 {
    let demand = model.router().all_pairs(&model.network.nodes).unwrap();
    demand.alone(&model.network.capacities).rate * 8e-9
}

#[test]
fn every_path_arrives_and_is_legal_and_no_links_wait_in_a_cycle() {
    for (index, model) in many_fabrics().iter().enumerate() {
        let leads_up = upward_links(model);
        let connections = all_connections(model);
        for connection in &connections {
            let mut device = connection.from;
            let mut has_descended = false;
            for &link in &connection.links {
                assert_eq!(model.network.tail(link), device, "fabric {index}");
                assert!(!(has_descended && leads_up[link]), "fabric {index}");
                has_descended = !leads_up[link];
                device = model.network.head(link);
            }
            assert_eq!(device, connection.to, "fabric {index}");
        }
        assert!(!can_deadlock(&connections), "fabric {index}");
    }
    // The same search does find the cycle round a ring.
    assert!(can_deadlock(&all_connections(&under("min-hop", "ring", "nodes = 9"))));
}

#[test]
fn folded_all_to_all_loads_are_the_sum_of_the_single_paths() {
    let mut compared = 0;
    for model in many_fabrics() {
        let nodes = &model.network.nodes;
        let members: Vec<Member> = nodes.iter().map(|&node| Member { node, ranks: 1, domain: node }).collect();
        let Ok(folded) = model.router().between_classes(&members, Rails::Kept) else { continue };
        let folded = load_by_link(&model, &folded.draw(0));
        let mut summed = vec![0.0; folded.len()];
        for connection in all_connections(&model) {
            for link in connection.links {
                summed[link] += connection.weight;
            }
        }
        for link in fabric_links(&model) {
            assert_close(folded[link], summed[link]);
        }
        compared += 1;
    }
    assert!(compared > 40, "{compared}");
}

#[test]
fn hop_counts_are_those_of_the_paths_taken() {
    for (kind, keys) in OTHER_GRAPHS {
        let model = under("up-down", kind, keys);
        let shortest = under("min-hop", kind, keys);
        let pairs: Vec<[DeviceId; 2]> = every_pair(&model, 1.0).iter().map(|pair| [pair.from, pair.to]).collect();
        let hops = hop_counts(&model, &pairs);
        let fewest_hops = hop_counts(&shortest, &pairs);
        let mut router = model.router();
        for (index, &[from, to]) in pairs.iter().enumerate() {
            let path = router.path(from, to).unwrap();
            assert_eq!(path.links.len(), hops[index], "{kind}");
            assert_eq!(path.extra_hops, hops[index] - fewest_hops[index], "{kind}");
            let mut in_fabric = path.links.iter().filter(|&&link| is_in_fabric(&model, link));
            assert!(in_fabric.all(|link| path.equal_links.contains(link)), "{kind}");
        }
    }
}

#[test]
fn an_intact_tree_has_the_loads_of_min_hop() {
    for (kind, keys) in TREES {
        let [up_down, min_hop] = ["up-down", "min-hop"].map(|routing| {
            let model = under(routing, kind, keys);
            load_by_link(&model, &model.router().all_pairs(&model.network.nodes).unwrap())
        });
        assert_eq!(up_down, min_hop, "{kind} {keys}");
    }
}

/// The storage network is such a tree to the router.
#[test]
fn a_tree_whose_tiers_are_unknown_has_the_same_loads_from_one_leaf() {
    for (kind, keys) in TREES {
        let mut model = under("up-down", kind, keys);
        let from_top_tier = load_by_link(&model, &model.router().all_pairs(&model.network.nodes).unwrap());
        model.cluster.shape = Shape::Groups;
        model.routing = RoutingConfig::new(model.routing.rule, 0, 1, &model.cluster);
        assert!(root_names(&model).iter().all(|name| name.contains("leaf")), "{kind} {keys}");
        let from_one_leaf = load_by_link(&model, &model.router().all_pairs(&model.network.nodes).unwrap());
        assert_eq!(from_one_leaf, from_top_tier, "{kind} {keys}");
    }
}

#[test]
fn a_spine_with_a_cut_cable_stays_a_root() {
    let keys = "leaves = 4; spines = 3; nodes_per_leaf = 3; [edits]; fail = ['leaf1 -- spine1']";
    assert_eq!(root_names(&under("up-down", "leaf-spine", keys)), ["spine1", "spine2", "spine3"]);
}

#[test]
fn leaves_that_share_no_spine_make_the_best_cabled_leaf_the_root() {
    let keys = "leaves = 3; spines = 2; nodes_per_leaf = 1; [edits]; fail = ['leaf1 -- spine1', 'leaf2 -- spine2']";
    let model = under("up-down", "leaf-spine", keys);
    assert_eq!(root_names(&model), ["leaf3"]);
    let route = route::between(&model, "node1", "node2").unwrap().route;
    assert_eq!(route.path, ["node1", "leaf1", "spine2", "leaf3", "spine1", "leaf2", "node2"]);
}

#[test]
fn each_region_has_its_most_central_device_as_its_root() {
    assert_eq!(root_names(&under("up-down", "mesh", "shape = [3, 3]")), ["node5"]);
    let halved_ring = under("up-down", "ring", "nodes = 8; [edits]; fail = ['node1', 'node5']");
    assert_eq!(root_names(&halved_ring), ["node3", "node7"]);
}

/// Nothing passes through the node opposite the root. The others form a line, whose middle link joins its halves.
#[test]
fn a_ring_is_routed_as_a_line() {
    for nodes in [5, 9, 15] {
        let model = under("up-down", "ring", &format!("nodes = {nodes}"));
        let longest = all_connections(&model).iter().map(|connection| connection.links.len()).max();
        assert_eq!(longest, Some(nodes - 2));
        let others = (nodes - 1) as f64;
        let pairs_on_middle_link = (others / 2.0).powi(2);
        assert_close(uniform_gbps(&model), 100.0 * others / pairs_on_middle_link);
    }
}

#[test]
fn a_route_says_when_it_is_not_the_shortest() {
    let model = under("up-down", "ring", "nodes = 8");
    let route = route::between(&model, "node4", "node6").unwrap().route;
    assert_eq!(route.equal_paths, 1.0);
    assert_says(&route.sentence(), "in 6 hops");
    assert_says(&route.sentence(), "the only path this short that the routing allows");
    assert_says(&route.sentence(), "the root (node1), which makes this path 4 hops longer than the shortest");

    // Both ways round are as short, but one passes through node5.
    assert_eq!(route::between(&model, "node3", "node7").unwrap().route.equal_paths, 1.0);
    assert_eq!(route::between(&model, "node1", "node5").unwrap().route.equal_paths, 2.0);
}

#[test]
fn reduction_trees_make_no_forbidden_turn() {
    let model = under("up-down", "jellyfish", "switches = 24; switch_links = 3; nodes_per_switch = 1");
    let network = &model.network;
    let leads_up = upward_links(&model);
    let mut nodes = network.nodes.clone();
    for _ in 0..nodes.len() {
        nodes.rotate_left(1);
        let mut tally = Tally::new(network.capacities.len());
        model.router().reduce_in_switches(&nodes, TreeLoad { up: 1.0, down: 0.0 }, &mut tally).unwrap();
        let mut tree = fabric_links(&model);
        tree.retain(|&link| tally.sum(link) > 0.0);
        assert_eq!(tree.len(), 23);
        for &link in &tree {
            let onward = tree.iter().find(|&&next| network.tail(next) == network.head(link));
            assert!(leads_up[link] || !onward.is_some_and(|&next| leads_up[next]));
        }
    }
}

#[test]
fn tables_past_the_limits_are_refused() {
    let too_many_entries = refusal("[fabric]; kind = 'torus'; shape = [80, 80]; routing = 'up-down'");
    assert_says(&too_many_entries, "up-down tables would hold 40,960,000 entries");
    let dense = "[fabric]; kind = 'hyperx'; shape = [48, 50]; nodes_per_switch = 1; routing = 'up-down'";
    assert_says(&refusal(dense), "would take 552,960,000 steps");
}
