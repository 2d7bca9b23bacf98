//! The advisor's real switches, and what it says of the workloads that it was not asked about.

use crate::training::{assert_within, dgx};
use crate::{assert_says, fabric, model};
use sim_analysis::cost::{Item, Ownership, TreeSketch};
use sim_analysis::model::Model;
use sim_base::terms::advisor::Goal;
use sim_base::terms::cluster::Role;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_engine::collectives;
use sim_engine::executor::{InTurn, Sliced};
use sim_engine::plans::{self, advisor};
use sim_scenario::schema::Technology;
use sim_view::advisor::{Point, Tried, rank, sentence};
use sim_view::messages::Slice;

fn advised(asked: &Model) -> Vec<Point> {
    plans::advise(asked, &InTurn).unwrap().points
}

fn named<'a>(points: &'a [Point], design: &str) -> &'a Point {
    points.iter().find(|point| point.design == design).unwrap_or_else(|| panic!("{design} was not tried"))
}

fn all_to_all_s(point: &Point) -> f64 {
    point.other_workloads.iter().find(|other| other.workload == Goal::AllToAll).unwrap().time_s
}

/// Training is left out of these searches, since this model does not fit.
const FOR_ALL_REDUCE: &str = "[training]; model = 'llama-3-405b'; tensor_parallel = 1; pipeline_parallel = 1; \
    sharding = 'none'; [advisor]; workload = 'all-reduce'";

#[test]
fn a_fabric_that_is_cheap_for_all_reduce_is_said_to_slow_all_to_all() {
    let points = advised(&dgx(4, &format!("{FOR_ALL_REDUCE}; gpus = 512")));
    let thin = named(&points, "clos, qm9700, 4:1, 400 Gb/s");
    let full = named(&points, "clos, qm9700, 1:1, 400 Gb/s");
    // Six nodes on a leaf send 58 parts in 64 through its 12 uplinks, where 48 NICs would each send 63 parts.
    let uplink_bound = (48.0 * 58.0 / 12.0) / 63.0;
    assert_within(0.1, all_to_all_s(thin) / all_to_all_s(full), uplink_bound);
    assert_says(&thin.cells()[5], "all-to-all");

    let report = collectives::report(&model(&thin.scenario), Operation::AllToAll, Algorithm::Auto, &[1 << 30]).unwrap();
    assert_within(1e-9, report.results[0].time_us / 1e6, all_to_all_s(thin));

    // Of these two, the thin one is the better buy for an all-reduce.
    let advice = sentence(&rank([thin.clone(), full.clone()]), 0);
    assert_says(&advice, "But on it an all-to-all of 1 GiB");
    assert_says(&advice, "times as long as on clos, qm9700, 1:1, 400 Gb/s");
}

#[test]
fn the_users_own_switch_is_tried_and_each_switch_brings_its_technology() {
    let own = "[switches.bargain]; like = 'qm9700'; dollars = 10";
    let keys = format!("nodes = 4; in_network_reduction = true; [node]; model = 'dgx-h100'; {own}; {FOR_ALL_REDUCE}");
    let points = advised(&fabric("clos", &keys));
    assert_says(&points[0].design, "bargain");
    for point in &points {
        let opened = model(&point.scenario);
        let fabric = &opened.scenario().fabric;
        let is_ethernet = point.design.contains("sn5600") || point.design.contains("tomahawk-5");
        assert_eq!(fabric.technology == Technology::Roce, is_ethernet, "{}", point.design);
        assert_eq!(fabric.in_network_reduction, !is_ethernet, "{}", point.design);
    }
}

#[test]
fn several_sites_share_the_wanted_gpus() {
    let points = advised(&dgx(2, &format!("[sites]; count = 2; {FOR_ALL_REDUCE}; gpus = 32")));
    assert_eq!(crate::analyze(&model(&points[0].scenario)).fabric.gpus, 32);
}

#[test]
fn storage_nodes_on_a_network_of_their_own_stay() {
    let pools = "[networks.storage]; [[pools]]; type = 'storage'; nodes = 3; [[pools]]; type = 'cpu'; nodes = 5";
    let points = advised(&dgx(2, &format!("{pools}; {FOR_ALL_REDUCE}")));
    let cluster = model(&points[0].scenario).cluster;
    assert_eq!([Role::Storage, Role::Compute].map(|role| cluster.devices(role).count()), [3, 2]);
}

#[test]
fn a_large_cluster_has_a_spread_of_promising_designs_tried_and_is_told_so() {
    let asked = dgx(4, &format!("{FOR_ALL_REDUCE}; gpus = 20000"));
    let search = advisor::Search::new(&asked).unwrap();
    let first = |index| search.run(&Sliced { slice: Slice { index, count: 1000 }, progress: |_| {} });
    let [cheapest, dearest, between] = [0, 1, 2].map(first);
    let price = |tried: &Tried| tried.points[0].hardware_dollars;
    assert!(price(&cheapest) < price(&between) && price(&between) < price(&dearest));
    assert_says(&cheapest.points[0].design, "4:1, 200 Gb/s");
    assert_says(&dearest.points[0].design, "1:1, 800 Gb/s");
    assert_says(&sentence(&rank(cheapest.points), cheapest.untried), "only the most promising fabrics are tried");

    let small = plans::advise(&dgx(4, FOR_ALL_REDUCE), &InTurn).unwrap();
    assert_eq!(small.untried, 0);
}

#[test]
fn the_rough_price_that_orders_designs_is_near_the_bill() {
    for (switch, oversubscription) in [("qm9700", 1), ("qm9700", 4), ("sn5600", 1), ("sn5600", 2)] {
        let keys = format!("nodes = 1024; switch = '{switch}'; oversubscription = {oversubscription}");
        let built = fabric("rail-optimized", &format!("{keys}; [node]; model = 'dgx-h100'"));
        let leaf = built.cluster.device(built.cluster.find("leaf1").unwrap());
        let sketch = TreeSketch {
            switch: leaf.hardware.as_ref().unwrap(),
            link_rate: built.cluster.default_node_type().nic_rate,
            host_ports: 8192,
            planes: 1,
            oversubscription: f64::from(oversubscription),
        };
        let bill = Ownership::of(&built).bill;
        let beside_nodes = bill.lines.iter().filter(|line| !matches!(line.part, Item::Node { .. }));
        assert_within(0.25, sketch.price(&built).0, beside_nodes.map(|line| line.price.0).sum());
    }
}
