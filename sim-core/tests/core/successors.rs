//! A model that is made of the one before it, against one that is built afresh.

use crate::fabric;
use serde_json::to_value;
use sim_analysis::model::Model;
use sim_base::ids::CableId;
use sim_base::random::{Random, Stream};
use sim_base::terms::collective::{Algorithm, Operation};
use sim_engine::{bom, collectives, edit, fabric_report, traffic, validation};
use sim_scenario::document::Document;
use sim_view::edit::Edit;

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
