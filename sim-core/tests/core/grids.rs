//! The quick ways of routing on grids and other large graphs, against the definition of each rule.

use crate::all_pairs::load_by_link;
use crate::scheduling::{jobs, judged};
use crate::{analyze, assert_close, assert_says, fabric, hop_counts, odd_cluster, random};
use sim_analysis::collective::group::Group;
use sim_analysis::model::Model;
use sim_base::ids::{CableId, DeviceId, LinkId};
use sim_base::terms::traffic::Routing;
use sim_fabric::network::{Grid, Network};
use sim_fabric::routing::{Member, PairTraffic, Rails};
use std::collections::VecDeque;

const GRIDS: [(&str, &str); 14] = [
    ("torus", "shape = [4, 4]"),
    ("torus", "shape = [5, 3]"),
    ("torus", "shape = [2, 6, 3]"),
    ("torus", "shape = [4, 1, 2, 4]"),
    ("torus", "shape = [4, 6, 4]"),
    ("torus", "shape = [9, 8]"),
    ("ring", "nodes = 2"),
    ("ring", "nodes = 3"),
    ("ring", "nodes = 11"),
    ("ring", "nodes = 12"),
    ("hypercube", "dimensions = 4"),
    ("mesh", "shape = [2, 2, 2]"),
    ("mesh", "shape = [5, 4]"),
    ("mesh", "shape = [3, 2, 4]"),
];
const SPRAYING_RULES: [&str; 4] = ["adaptive", "dimension-order", "valiant", "ugal"];

fn cable_name(model: &Model, cable: CableId) -> String {
    format!("'{}:{}'", model.cluster.name(model.cluster.ends(cable)[0]), model.cluster.cable(cable).ports[0])
}

/// The fabric as it was built, and then with each kind of edit at places that the seed picks.
fn sound_and_edited(kind: &str, keys: &str, seed: u64) -> Vec<Model> {
    let sound = fabric(kind, keys);
    let nodes = &sound.network.nodes;
    if nodes.len() < 4 {
        return vec![sound];
    }
    let mut random = random(seed);
    let cables = random.order(sound.cluster.cable_count());
    let [first, second] = [0, 1].map(|place| cable_name(&sound, CableId::new(cables[place])));
    let [node, other] = [0, nodes.len() / 2].map(|place| sound.cluster.name(nodes[place]).to_owned());
    let [from, to] = sound.cluster.ends(CableId::new(cables[0])).map(|end| sound.cluster.name(end).to_owned());
    let mut edits = vec![
        format!("[edits]; fail = [{first}]"),
        format!("[edits]; remove = [{first}]; [edits.change]; {second} = {{ rate = '25 Gb/s' }}"),
        format!("[edits.change]; {first} = {{ rate = '1600 Gb/s' }}"),
        format!("[edits]; fail = ['{other}']"),
    ];
    if sound.network.forwards[nodes[0]] {
        edits.push(format!("[[parts.cables]]; from = '{node}'; to = '{other}'"));
        edits.push(format!("[[parts.cables]]; from = '{from}'; to = '{to}'"));
    }
    let mut models: Vec<Model> = edits.iter().map(|edit| fabric(kind, &format!("{keys}; {edit}"))).collect();
    models.retain(|model| model.network.islands().len() == 1);
    models.insert(0, sound);
    models
}

fn grids(routing: &str) -> Vec<Model> {
    let mut models = Vec::new();
    for (seed, (kind, keys)) in GRIDS.iter().enumerate() {
        models.extend(sound_and_edited(kind, &format!("{keys}; routing = '{routing}'"), seed as u64));
    }
    models
}

fn distances_to(network: &Network, destination: DeviceId) -> Vec<usize> {
    let mut distance = vec![usize::MAX; network.device_count()];
    distance[destination] = 0;
    let mut queue = VecDeque::from([destination]);
    while let Some(device) = queue.pop_front() {
        for trunk in &network.trunks[device] {
            if distance[trunk.to] == usize::MAX {
                distance[trunk.to] = distance[device] + 1;
                queue.push_back(trunk.to);
            }
        }
    }
    distance
}

/// Sprays as the rules are defined, with a search of the whole network for each destination.
struct Oracle<'a> {
    model: &'a Model,
    /// By device, and within that by trunk: its links in the order of their ports.
    links: Vec<Vec<Vec<LinkId>>>,
    loads: Vec<f64>,
}

impl<'a> Oracle<'a> {
    fn new(model: &'a Model) -> Self {
        let mut links = Vec::new();
        for device in model.cluster.device_ids() {
            let mut ports = model.cluster.cabled_ports(device);
            ports.retain(|port| model.cluster.carries(port.cable));
            let to =
                |peer| ports.iter().filter(move |port| port.peer == peer).map(|port| port.cable.link_from(port.end));
            links.push(model.network.trunks[device].iter().map(|trunk| to(trunk.to).collect()).collect());
        }
        Self { model, links, loads: vec![0.0; model.network.capacities.len()] }
    }

    /// With `is_mirrored`, the traffic takes the same paths away from the destination.
    fn spray(&mut self, mut inflow: Vec<f64>, destination: DeviceId, is_mirrored: bool) {
        let network = &self.model.network;
        let distance = distances_to(network, destination);
        let mut nearest_first: Vec<DeviceId> = self.model.cluster.device_ids().collect();
        nearest_first.retain(|&device| device != destination && distance[device] != usize::MAX);
        nearest_first.sort_by_key(|&device| distance[device]);

        let dimension = |links: &[LinkId]| self.model.cluster.cable(links[0].cable()).dimension;
        let capacity = |links: &[LinkId]| links.iter().map(|&link| network.capacities[link]).sum::<f64>();
        let next_trunks = |device: DeviceId| {
            let mut trunks: Vec<&Vec<LinkId>> = self.links[device].iter().collect();
            trunks.retain(|links| distance[network.head(links[0])] < distance[device]);
            if self.model.routing.rule == Routing::DimensionOrder {
                let lowest = trunks.iter().map(|links| dimension(links)).min();
                trunks.retain(|links| Some(dimension(links)) == lowest);
            }
            trunks
        };
        let through = |links: &[LinkId], onward: &[f64]| capacity(links).min(onward[network.head(links[0])]);
        let mut onward = vec![f64::INFINITY; network.device_count()];
        for &device in &nearest_first {
            onward[device] = next_trunks(device).iter().map(|links| through(links, &onward)).sum();
        }
        for &device in nearest_first.iter().rev() {
            for links in next_trunks(device) {
                let weight = inflow[device] * through(links, &onward) / onward[device];
                inflow[network.head(links[0])] += weight;
                for &link in links {
                    let loaded = if is_mirrored { link.reversed() } else { link };
                    self.loads[loaded] += weight * network.capacities[link] / capacity(links);
                }
            }
        }
    }

    /// Between nodes with one NIC each.
    fn add(&mut self, pair: PairTraffic) {
        let network = &self.model.network;
        let [sending, receiving] = [pair.from, pair.to].map(|node| network.nics[node][0]);
        for link in sending.link.into_iter().chain(receiving.link.map(LinkId::reversed)) {
            self.loads[link] += pair.weight;
        }
        let mut inflow = vec![0.0; network.device_count()];
        if self.model.routing.rule != Routing::Valiant {
            inflow[sending.peer] = pair.weight;
            self.spray(inflow, receiving.peer, false);
        } else if sending.peer != receiving.peer {
            let mut waypoints: Vec<DeviceId> = network.nodes.iter().map(|&node| network.nics[node][0].peer).collect();
            waypoints.dedup();
            for &waypoint in &waypoints {
                inflow[waypoint] = pair.weight / waypoints.len() as f64;
            }
            self.spray(inflow.clone(), sending.peer, true);
            self.spray(inflow, receiving.peer, false);
        }
    }
}

#[track_caller]
fn assert_same_loads(model: &Model, actual: &[f64], expected: &[f64]) {
    let most = expected.iter().copied().fold(0.0, f64::max);
    for (link, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (actual - expected).abs() <= 1e-9 * most,
            "link {link}: {actual}, {expected}\n{}",
            model.document.text()
        );
    }
}

#[track_caller]
fn assert_routed_as_defined(model: &Model, pairs: &[PairTraffic]) {
    let mut oracle = Oracle::new(model);
    let mut hops = Vec::new();
    for &pair in pairs {
        oracle.add(pair);
        let [sending, receiving] = [pair.from, pair.to].map(|node| model.network.nics[node][0]);
        let host_links = sending.link.iter().chain(&receiving.link).count();
        hops.push(distances_to(&model.network, receiving.peer)[sending.peer] + host_links);
    }
    let mut router = model.router();
    let together = router.together(pairs.iter().copied()).unwrap();
    assert_same_loads(model, &load_by_link(model, &together), &oracle.loads);

    let connections = router.connections(pairs.iter().copied()).unwrap();
    let mut of_each = vec![0.0; oracle.loads.len()];
    for (index, flow) in router.route_each(&connections, usize::MAX).unwrap() {
        for (link, weight) in flow.weights {
            of_each[link] += weight * connections[index].weight;
        }
    }
    assert_same_loads(model, &of_each, &oracle.loads);

    let ends: Vec<[DeviceId; 2]> = pairs.iter().map(|pair| [pair.from, pair.to]).collect();
    assert_eq!(hop_counts(model, &ends), hops, "{}", model.document.text());
}

/// Each of some receivers hears from one to four senders.
fn random_pairs(model: &Model, seed: u64) -> Vec<PairTraffic> {
    let nodes = &model.network.nodes;
    let mut random = random(seed);
    let mut pairs = Vec::new();
    for _ in 0..30 {
        let to = nodes[random.below(nodes.len())];
        for _ in 0..=random.below(4) {
            let from = nodes[random.below(nodes.len())];
            pairs.push(PairTraffic { from, to, weight: 1.0 + random.below(3) as f64 });
        }
    }
    pairs.retain(|pair| pair.from != pair.to);
    pairs
}

#[test]
fn pairs_on_sound_and_edited_grids_are_routed_as_the_rules_define() {
    for rule in ["adaptive", "dimension-order", "valiant"] {
        for (seed, model) in grids(rule).iter().enumerate() {
            assert_routed_as_defined(model, &random_pairs(model, seed as u64));
            // Here every node sends and receives as much, so that Valiant's legs are symmetric too.
            let nodes = &model.network.nodes;
            let ahead = nodes.iter().cycle().skip(nodes.len() / 2);
            let shift: Vec<_> =
                nodes.iter().zip(ahead).map(|(&from, &to)| PairTraffic { from, to, weight: 2.0 }).collect();
            assert_routed_as_defined(model, &shift);
        }
    }
}

#[test]
fn a_search_from_both_ends_finds_the_paths_of_a_whole_search() {
    let fabrics = [
        ("jellyfish", "switches = 900; switch_links = 5; nodes_per_switch = 1"),
        ("dragonfly", "groups = 33; switches_per_group = 8; nodes_per_switch = 1; global_links = 4"),
        ("fat-tree", "k = 14"),
        ("torus", "shape = [10, 9, 8]"),
        ("torus", "shape = [10, 9, 8]; routing = 'dimension-order'"),
        ("hypercube", "dimensions = 9"),
    ];
    for (seed, (kind, keys)) in fabrics.into_iter().enumerate() {
        for model in sound_and_edited(kind, keys, seed as u64) {
            assert_routed_as_defined(&model, &random_pairs(&model, seed as u64));
        }
    }
}

#[test]
fn single_paths_on_a_grid_are_those_that_a_search_gives() {
    for rule in ["ecmp", "d-mod-k", "min-hop"] {
        for (seed, model) in grids(rule).iter().enumerate() {
            let pairs = random_pairs(model, seed as u64);
            let mut searched = vec![0.0; model.network.capacities.len()];
            for pair in &pairs {
                for link in model.router().path(pair.from, pair.to).unwrap().links {
                    searched[link] += pair.weight;
                }
            }
            assert_same_loads(model, &load_by_link(model, &model.router().together(pairs).unwrap()), &searched);
        }
    }
}

fn members(model: &Model, ranks_at: impl Fn(usize) -> usize) -> Vec<Member> {
    let nodes = model.network.nodes.iter().enumerate();
    let all = nodes.map(|(place, &node)| Member { node, ranks: ranks_at(place), domain: node });
    all.filter(|member| member.ranks > 0).collect()
}

#[test]
fn an_all_to_all_by_switch_or_by_symmetry_equals_that_between_classes() {
    let mut compared = 0;
    for rule in SPRAYING_RULES {
        let mut models = grids(rule);
        let hyperx = format!("shape = [3, 4]; nodes_per_switch = 2; routing = '{rule}'; [node]; nics = 2");
        models.extend(sound_and_edited("hyperx", &hyperx, 0));
        if rule != "dimension-order" {
            models.extend((0..60).map(|seed| odd_cluster(seed, rule)));
        }
        for model in &models {
            for (members, rails) in [(members(model, |_| 3), Rails::Kept), (members(model, |n| n % 4), Rails::Crossed)]
            {
                let Some(quick) = model.router().between_switches(&members, rails).unwrap() else { continue };
                let plain = model.router().between_classes(&members, rails).unwrap();
                assert_same_loads(model, &load_by_link(model, &quick.draw(0)), &load_by_link(model, &plain.draw(0)));
                compared += 1;
            }
        }
    }
    assert!(compared > 600, "{compared}");
}

#[test]
fn hashed_loads_by_symmetry_are_drawn_as_those_between_classes() {
    let mut compared = 0;
    for model in &grids("ecmp") {
        let members = members(model, |_| 2);
        let quick = model.router().between_switches(&members, Rails::Kept).unwrap();
        assert_eq!(quick.is_some(), model.network.grid.as_ref().is_some_and(Grid::is_symmetric));
        let Some(quick) = quick else { continue };
        let plain = model.router().between_classes(&members, Rails::Kept).unwrap();
        // Where the variance is 0, the square root of its rounding error shows in a draw.
        for (quick, plain) in load_by_link(model, &quick.draw(7)).into_iter().zip(load_by_link(model, &plain.draw(7))) {
            crate::assert_near(quick, plain, 1e-6);
        }
        compared += 1;
    }
    assert_eq!(compared, 12);
}

#[test]
fn every_edit_ends_the_symmetry_and_a_shortcut_ends_the_grid() {
    let models = sound_and_edited("torus", "shape = [6, 5, 4]", 0);
    let symmetry: Vec<_> = models.iter().map(|model| model.network.grid.as_ref().map(Grid::is_symmetric)).collect();
    assert_eq!(symmetry[..6], [Some(true), Some(false), Some(false), Some(false), Some(false), None]);
    assert_ne!(symmetry[6], Some(true));
}

#[test]
fn a_torus_too_large_to_search_has_the_textbooks_distances_and_uniform_throughput() {
    let model = fabric("torus", "shape = [32, 32, 32]; [traffic]; pattern = 'uniform'; [node]; nic_rate = '400 Gb/s'");
    let nodes = 32.0 * 32.0 * 32.0;
    let hops = sim_analysis::hops::measure(&model.network);
    assert_eq!((hops.diameter, hops.is_sampled), (Some(48), false));
    assert_close(hops.mean.unwrap(), 3.0 * 32.0 / 4.0 * nodes / (nodes - 1.0));
    // Dally and Towles, section 5.2: each link carries k / 8 of what a node sends, if it sends to itself too.
    let throughput = sim_analysis::traffic::run(&model, &model.scenario().traffic).unwrap();
    assert_close(throughput.mean_gbps, 400.0 / 4.0 * (nodes - 1.0) / nodes);
}

#[test]
fn traffic_past_the_limit_of_steps_is_refused_unless_symmetry_answers() {
    let run = |keys: &str| {
        let model = fabric("ring", &format!("nodes = 100000; {keys}; [node]; nic_rate = '400 Gb/s'"));
        sim_analysis::traffic::run(&model, &model.scenario().traffic)
    };
    let too_far = ["", "routing = 'valiant'; [edits]; fail = ['node1']; [traffic]; pattern = 'halo'"];
    for keys in too_far.into_iter().chain(["[edits]; fail = ['node1']; [traffic]; pattern = 'uniform'"]) {
        assert_says(&run(keys).unwrap_err().to_string(), "past the limit of 4,000,000,000");
    }
    assert_close(run("[traffic]; pattern = 'uniform'").unwrap().mean_gbps, 400.0 * 8.0 * 99_999.0 / 1e10);
}

#[test]
fn flows_are_listed_one_by_one_just_when_they_fit() {
    for (kind, keys) in [("mesh", "shape = [12, 12]"), ("torus", "shape = [6, 6, 6]"), ("fat-tree", "k = 8")] {
        let model = fabric(kind, keys);
        let nodes = &model.network.nodes;
        let pairs = nodes.iter().zip(nodes.iter().rev()).map(|(&from, &to)| PairTraffic { from, to, weight: 1.0 });
        let mut router = model.router();
        let connections = router.connections(pairs).unwrap();
        let flows = router.route_each(&connections, usize::MAX).unwrap();
        let weights: usize = flows.iter().map(|(_, flow)| flow.weights.len()).sum();
        assert!(router.route_each(&connections, weights).is_some(), "{kind}");
        for too_few in [weights - 1, weights / 20] {
            assert!(router.route_each(&connections, too_few).is_none(), "{kind}");
        }
    }
}

#[test]
fn a_job_that_cannot_be_routed_is_given_up_with_the_cause() {
    let job = jobs("communication = 0.5", &[(99_999, 0, 100, "pattern = 'all-to-all'")]);
    let report = judged(&fabric("ring", &format!("nodes = 100000; [edits]; fail = ['node1']; {job}")));
    assert_says(&report.unfinished_examples[0], "past the limit of 4,000,000,000");
}

#[test]
fn a_cluster_with_too_many_gpus_opens_and_refuses_their_work() {
    let model = fabric("clos", "nodes = 5000; switch_ports = 128; [node]; gpu = 'h100'; gpus = 1024; nics = 1");
    assert_eq!(analyze(&model).fabric.gpus, 5_120_000);
    assert_says(&Group::chosen(&model).unwrap_err().to_string(), "5,120,000 is past the limit of 5,000,000 GPUs");
    assert!(sim_analysis::scheduler::Play::new(&model, None).is_err());
}
