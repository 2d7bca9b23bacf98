//! A model that is made of the one before it, against one that is built afresh.

use crate::fabric;
use serde_json::to_value;
use sim_analysis::model::Model;
use sim_base::ids::CableId;
use sim_base::random::{Random, Stream};
use sim_base::terms::collective::{Algorithm, Operation};
use sim_engine::session::Session;
use sim_engine::{bom, collectives, edit, fabric_report, layout, traffic, validation};
use sim_scenario::document::Document;
use sim_view::edit::Edit;
use sim_view::messages::{Reply, Request};

const FABRICS: [(&str, &str); 5] = [
    ("rail-optimized", "nodes = 6; switch_ports = 8; [node]; model = 'dgx-h100'; [networks.storage]; [racks]"),
    ("fat-tree", "k = 4; routing = 'up-down'"),
    ("clos", "nodes = 12; switch_ports = 8; routing = 'd-mod-k'; [edits]; remove = ['node3']; fail = ['spine1']"),
    ("torus", "shape = [4, 3]"),
    ("clos", "nodes = 4; switch_ports = 8; [sites]; count = 2; distance = '10 km'; links = 2"),
];

fn answers(model: &Model) -> String {
    let analysis = to_value(fabric_report::analyze(model).report).unwrap();
    let loads = traffic::load(model).map(|loaded| to_value(loaded.report).unwrap());
    let all_reduce = collectives::report(model, Operation::AllReduce, Algorithm::Auto, &[1 << 30]);
    let all_reduce = all_reduce.map(|report| to_value(report).unwrap());
    format!("{analysis} {loads:?} {all_reduce:?} {}", to_value(bom::report(model)).unwrap())
}

#[test]
fn cutting_cables_one_by_one_gives_the_answers_of_a_fresh_start() {
    let mut random = Random::new(1, Stream::Search);
    for (kind, keys) in FABRICS {
        let mut model = fabric(kind, keys);
        for _ in 0..5 {
            let live: Vec<CableId> = model.cluster.cables().filter(|&cable| model.cluster.carries(cable)).collect();
            let name = model.cluster.cable_name(live[random.below(live.len())]);
            let cut = edit::apply(&model, &Edit::Fail(vec![name])).unwrap().model;
            assert_eq!(cut.document.failures_added_to(&model.document).map(<[_]>::len), Some(1), "{keys}");
            assert_eq!(answers(&cut), answers(&validation::open(cut.document.text()).unwrap()), "{keys}");
            model = cut;
        }
    }
}

#[test]
fn the_picture_after_a_cut_is_that_of_a_fresh_start() {
    let with_bundles = [
        ("rail-optimized", "nodes = 600; switch_ports = 32; [node]; model = 'dgx-h100'"),
        ("dragonfly", "groups = 17; switches_per_group = 8; nodes_per_switch = 2; global_links = 2"),
        ("torus", "shape = [8, 8, 8]"),
    ];
    let mut random = Random::new(2, Stream::Search);
    for (kind, keys) in FABRICS.into_iter().chain(with_bundles) {
        let model = fabric(kind, keys);
        let mut session = Session::default();
        session.answer(None, Request::Show(model.document.text().into()), |_| {});
        let mut live: Vec<CableId> = model.cluster.cables().filter(|&cable| model.cluster.carries(cable)).collect();
        for _ in 0..5 {
            let name = model.cluster.cable_name(live.swap_remove(random.below(live.len())));
            let reply = session.answer(None, Request::Edit(Edit::Fail(vec![name])), |_| {});
            let Reply::Shown(shown) = reply else { panic!("{keys}: the cut was refused") };
            assert!(*shown.picture == layout::picture(&validation::open(&shown.text).unwrap().cluster), "{keys}");
        }
    }
}

#[test]
fn any_other_change_builds_the_cluster_again() {
    let document = |rest: &str| Document::parse(&format!("[fabric]\nkind = 'ring'\n{rest}")).unwrap();
    let earlier = document("nodes = 8\n[edits]\nfail = ['node1:1']");
    for changed in [
        "nodes = 9\n[edits]\nfail = ['node1:1', 'node2:1']",
        "nodes = 8\n[edits]\nfail = ['node2:1']",
        "nodes = 8\n[edits]\nfail = ['node1:1', 'node2:1']\nremove = ['node5']",
        "nodes = 8\n[edits]\nfail = ['node1:1', 'node2:1']\n[parts]\nnodes = [{ name = 'a' }]",
    ] {
        assert_eq!(document(changed).failures_added_to(&earlier), None, "{changed}");
    }
}
