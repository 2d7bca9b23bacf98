//! The parts that differ between two clusters, and what each difference costs.

use crate::ibnetdiscover::opened;
use crate::{assert_close, assert_says, fabric, model, odd_cluster};
use sim_analysis::model::Model;
use sim_base::terms::formats::Format;
use sim_engine::diff::compare;
use sim_engine::executor::InTurn;
use sim_engine::files::export;
use sim_view::diff::DiffReport;

/// Two leaves of two nodes, with two cables to one spine each.
const LIST: &str = "from,from port,to,to port,rate
n1,1,leaf1,1,100G
n2,1,leaf1,2,100G
n3,1,leaf2,1,100G
n4,1,leaf2,2,100G
leaf1,7,spine,1,100G
leaf1,8,spine,2,100G
leaf2,7,spine,3,100G
leaf2,8,spine,4,100G
";

const DUMP: &str = r#"Switch	8 "S-a1"		# "MF0;edge-a:MQM8700/U1" enhanced port 0 lid 1 lmc 0
[1]	"H-11"[1](11) 		# "ant mlx5_0" lid 11 4xHDR
[2]	"H-12"[1](12) 		# "ant mlx5_1" lid 12 4xHDR
[3]	"H-21"[1](21) 		# "bee mlx5_0" lid 21 4xHDR
[4]	"H-22"[1](22) 		# "bee mlx5_1" lid 22 4xHDR
"#;

fn diff(before: &Model, after: &Model) -> DiffReport {
    compare(before, after, &InTurn).report()
}

fn list_with(old: &str, new: &str) -> DiffReport {
    assert!(LIST.contains(old));
    diff(&opened(LIST), &opened(&LIST.replace(old, new)))
}

fn lines(report: &DiffReport) -> Vec<String> {
    let all = report.removed.iter().chain(&report.changed).chain(&report.added);
    all.map(|change| format!("{} {} {}", change.change, change.kind, change.name)).collect()
}

#[test]
fn a_cluster_is_the_same_as_itself_and_as_its_saved_copies() {
    for seed in 0..30 {
        let cluster = odd_cluster(seed, "ecmp");
        assert_eq!(lines(&diff(&cluster, &cluster)), [""; 0], "seed {seed}");
    }
    let design = fabric("rail-optimized", "nodes = 8; switch_ports = 8; [node]; model = 'dgx-h100'");
    for format in [Format::Dot, Format::GraphMl, Format::Csv] {
        assert_eq!(lines(&diff(&design, &opened(&export(&design, format).unwrap()))), [""; 0], "{format}");
    }
}

#[test]
fn what_one_way_removes_the_other_way_adds() {
    for seed in 0..30 {
        let [first, second] = [seed, seed + 100].map(|seed| odd_cluster(seed, "adaptive"));
        let report = diff(&first, &second);
        let cables = |changes: &[sim_view::diff::PartChange]| changes.iter().filter(|c| c.kind == "cable").count();
        let kept = first.cluster.cables().count() - cables(&report.removed);
        assert_eq!(kept + cables(&report.added), second.cluster.cables().count(), "seed {seed}");
    }
    let fewer = opened(&LIST.replace("leaf1,8,spine,2,100G\n", ""));
    let report = diff(&fewer, &opened(LIST));
    assert_eq!(lines(&report), ["added cable leaf1:8 -- spine:2"]);
    assert_eq!(report.added[0].cost.as_ref().unwrap().bisection_gbps, [Some(100.0), Some(200.0)]);
}

#[test]
fn one_of_two_uplinks_is_named_and_halves_the_bisection() {
    let report = list_with("leaf1,7,spine,1,100G\n", "");
    assert_eq!(lines(&report), ["removed cable leaf1:7 -- spine:1"]);
    assert_eq!(report.sentence, "From A to B: 1 cable removed.");
    let cost = report.removed[0].cost.as_ref().unwrap();
    assert_eq!(cost.bisection_gbps, [Some(200.0), Some(100.0)]);
    // Each node sends three shares through its NIC, and the leaf's two send four through the one uplink that is left.
    let [before, after] = cost.all_to_all_us.map(Option::unwrap);
    crate::assert_near(after / before, 4.0 / 3.0, 0.02);
    assert_close(after, report.total.all_to_all_us[1].unwrap());
}

#[test]
fn each_change_is_priced_by_itself() {
    let later = LIST.replace("spine,1,100G", "spine,1,25G").replace("spine,3,100G", "spine,3,50G");
    let report = diff(&opened(LIST), &opened(&later));
    assert_eq!(lines(&report), ["slowed cable leaf1:7 -- spine:1", "slowed cable leaf2:7 -- spine:3"]);
    let left = report.changed.iter().map(|change| change.cost.as_ref().unwrap().bisection_gbps[1].unwrap());
    assert_eq!(Vec::from_iter(left), [125.0, 150.0]);
    assert_eq!(report.total.bisection_gbps[1], Some(125.0));
}

#[test]
fn a_moved_cable_is_one_change() {
    assert_eq!(lines(&list_with("n2,1,leaf1,2", "n2,1,leaf1,5")), ["moved to another port cable n2:1 -- leaf1:2"]);
    let report = list_with("n2,1,leaf1,2", "n2,1,leaf2,3");
    assert_eq!(lines(&report), ["moved cable n2:1 -- leaf1:2"]);
    assert_says(report.changed[0].after.as_ref().unwrap(), "n2 port 1 to leaf2 port 3");
    // As the only change, it costs what all of them do.
    assert_eq!(report.changed[0].cost.as_ref().unwrap().bisection_gbps, report.total.bisection_gbps);
    let swapped = list_with("n2,1,leaf1,2,100G\nn3,1,leaf2,1", "n3,1,leaf1,2,100G\nn2,1,leaf2,1");
    assert_eq!(lines(&swapped), ["moved cable n2:1 -- leaf1:2", "moved cable n3:1 -- leaf2:1"]);
}

#[test]
fn a_node_takes_its_cable_with_it_and_another_in_its_port_is_no_move() {
    let report = list_with("n4,", "n9,");
    let expected = ["removed node n4", "removed cable n4:1 -- leaf2:2", "added node n9", "added cable n9:1 -- leaf2:2"];
    assert_eq!(lines(&report), expected);
    assert!(report.removed[0].cost.is_some() && report.removed[1].cost.is_none());
}

#[test]
fn a_lost_adapter_is_named_although_the_next_takes_its_number() {
    let later = DUMP.replace("[1]\t\"H-11\"[1](11) \t\t# \"ant mlx5_0\" lid 11 4xHDR\n", "");
    let report = diff(&opened(DUMP), &opened(&later));
    assert_eq!(lines(&report), ["removed cable ant:1 -- edge-a:1"]);
    let described = report.removed[0].before.as_ref().unwrap();
    assert_says(described, "mlx5_0 port 1");
    assert_says(described, "edge-a port 1 (MQM8700, GUID 0x00000000000000a1)");
}

#[test]
fn a_switch_is_known_by_its_guid() {
    let changes = |old, new| lines(&diff(&opened(DUMP), &opened(&DUMP.replace(old, new))));
    assert_eq!(changes("edge-a", "edge-z"), ["renamed switch edge-a"]);
    assert_eq!(changes("S-a1", "S-f7"), ["replaced switch edge-a"]);
}

#[test]
fn a_design_finds_its_switches_under_other_names() {
    let design = fabric("leaf-spine", "leaves = 3; spines = 2; nodes_per_leaf = 2");
    let keys = "leaves = 3; spines = 2; nodes_per_leaf = 2; [edits]; remove = ['leaf2 -- spine2']";
    let built = export(&fabric("leaf-spine", keys), Format::Csv).unwrap();
    let renamed = built.replace("leaf1", "sw-c").replace("leaf2", "sw-a").replace("leaf3", "sw-b");
    let renamed = renamed.replace("spine1", "sw-z").replace("spine2", "sw-y").replace(",node", ",NODE");
    let report = diff(&design, &opened(&renamed.replace("\nnode", "\nNODE")));
    assert_eq!(report.sentence, "From A to B: 1 cable removed, 5 switches renamed.");
    assert!(report.removed[0].name.starts_with("leaf2:") && report.removed[0].name.contains("spine2:"));
    assert_says(&report.notes.join(" "), "the cabling decided");
}

#[test]
fn a_failed_switch_is_one_change_and_its_cables_follow() {
    let keys = "leaves = 2; spines = 2; nodes_per_leaf = 2";
    let failed = fabric("leaf-spine", &format!("{keys}; [edits]; fail = ['spine1']"));
    let healthy = fabric("leaf-spine", keys);
    let changes = compare(&healthy, &failed, &InTurn).changes();
    assert_eq!(changes.sentence, "From A to B: 1 switch failed, 2 cables failed with a node or switch.");
    assert_eq!(changes.listed.len(), 1);
    assert_eq!(changes.marked[1].cables.len(), 2);
    assert_eq!(changes.csv.lines().count(), 4);
}

#[test]
fn a_cable_that_is_slowed_and_failed_is_one_change() {
    let keys = "leaves = 2; spines = 2; nodes_per_leaf = 2";
    let edits = "[edits]; fail = ['leaf1 -- spine1']; change = { 'leaf1 -- spine1' = { rate = '10 Gb/s' } }";
    let report = diff(&fabric("leaf-spine", keys), &fabric("leaf-spine", &format!("{keys}; {edits}")));
    assert_eq!(report.sentence, "From A to B: 1 cable failed.");
}

#[test]
fn names_stay_text_in_the_csv() {
    let before = model("[parts]\nnodes = [{ name = '=SUM(A1)' }, { name = 'b' }]");
    let after = model("[parts]\nnodes = [{ name = 'b' }]");
    assert_says(&compare(&before, &after, &InTurn).csv(), "removed,node,'=SUM(A1),'=SUM(A1),");
}
