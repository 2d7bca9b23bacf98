//! Failed and slowed GPUs and NVLink ports: what they leave of the links, and how every answer takes them.

use super::resources::{between, gpu, nodes, slowest, to_nic};
use super::*;
use sim_analysis::collective::group::Group;
use sim_analysis::training::{self, Depth};
use sim_engine::edit;
use sim_fabric::flow::Demand;
use sim_view::edit::Edit;

const DGX: &str = "model = 'dgx-h100'";
const MESH: &str = "gpu = 'h100'; gpus = 4; scale_up = 'nvlink'";

fn with_edits(node: &str, edits: &str) -> Model {
    nodes(&format!("{node}; [edits]; {edits}"))
}

fn failing(names: impl IntoIterator<Item = String>) -> String {
    format!("fail = {:?}", names.into_iter().collect::<Vec<_>>())
}

fn ports(gpu: u32, numbers: impl IntoIterator<Item = u32>) -> impl Iterator<Item = String> {
    numbers.into_iter().map(move |port| format!("node1/gpu{gpu}/nvlink{port}"))
}

fn pair_rate(model: &Model, from: u32, to: u32) -> f64 {
    slowest(model, &[between(model, gpu(0, from), gpu(0, to))])
}

fn rate_over_all_ports(model: &Model, index: u32) -> f64 {
    let mut demand = Demand::default();
    model.resources().gpu_to_peers(gpu(0, index), |link, share| demand.weights.push((link, share)));
    slowest(model, &[demand])
}

fn edited(model: &Model, edit: Edit) -> Model {
    edit::apply(model, &edit).unwrap().model
}

#[test]
fn a_port_takes_its_share_of_an_nvswitch_link_in_both_directions() {
    let model = with_edits(DGX, "fail = ['node1/gpu1/nvlink18']; change.'node1/gpu1/nvlink2'.speed = 0.5");
    assert_close(pair_rate(&model, 0, 1), 16.5 * 25.0);
    assert_close(pair_rate(&model, 1, 0), 16.5 * 25.0);
    assert_close(pair_rate(&model, 1, 2), 450.0);
    assert_close(slowest(&model, &[to_nic(&model, 0, 0)]), 63.0);
    assert_close(pair_rate(&with_edits("model = 'dgx-a100'", &failing(ports(1, [1]))), 0, 1), 11.0 * 25.0);
}

#[test]
fn a_port_of_a_mesh_leads_to_one_peer_and_both_ends_of_a_link_fail_it_once() {
    let one_end = with_edits(MESH, &failing(ports(1, [1])));
    assert_close(pair_rate(&one_end, 1, 0), 5.0 * 25.0);
    assert_close(pair_rate(&one_end, 0, 2), 6.0 * 25.0);
    assert_close(pair_rate(&with_edits(MESH, &failing(ports(1, [1]).chain(ports(2, [1])))), 0, 1), 5.0 * 25.0);
    assert_close(pair_rate(&with_edits(MESH, &failing(ports(1, [1]).chain(ports(2, [2])))), 0, 1), 4.0 * 25.0);
}

#[test]
fn any_port_costs_the_same_share_however_the_ports_divide_among_the_peers() {
    for gpus in [2, 3, 5, 8] {
        for port in [1, 3, 11, 18] {
            let mesh = format!("gpu = 'h100'; gpus = {gpus}; scale_up = 'nvlink'");
            assert_close(rate_over_all_ports(&with_edits(&mesh, &failing(ports(2, [port]))), 1), 17.0 * 25.0);
        }
    }
}

#[test]
fn the_other_peers_relay_round_a_dead_link_of_a_mesh() {
    let model = with_edits(MESH, &failing(ports(1, 1..=6)));
    let detour = between(&model, gpu(0, 0), gpu(0, 1));
    assert_eq!(detour.weights.len(), 4);
    assert_close(pair_rate(&model, 0, 1), 300.0);
    let from_first = [detour, between(&model, gpu(0, 0), gpu(0, 2)), between(&model, gpu(0, 0), gpu(0, 3))];
    assert_close(slowest(&model, &from_first), 100.0);
    assert_close(rate_over_all_ports(&model, 0), 300.0);
}

#[test]
fn whatever_ports_fail_the_scenario_is_refused_or_all_working_gpus_are_joined() {
    let mut outcomes = [0, 0];
    for seed in 0..60 {
        let mut random = random(seed);
        let mut failed = vec![format!("node1/gpu{}", 1 + random.below(5))];
        for _ in 0..random.below(9) {
            let first_port = 1 + 3 * random.below(4) as u32;
            failed.extend(ports(1 + random.below(5) as u32, first_port..first_port + 3));
        }
        let node = "node = { gpu = 'a100-80gb', gpus = 5, scale_up = 'nvlink' }";
        let text = format!("{node}\nfabric = {{ kind = 'star', nodes = 1 }}\nedits.{}", failing(failed));
        let opened = sim_engine::validation::open(&text);
        outcomes[usize::from(opened.is_ok())] += 1;
        match opened {
            Err(error) => assert_says(&error.message, "NVLink"),
            Ok(model) => {
                let ranks = Group::chosen(&model).unwrap().ranks;
                for (from, to) in ranks.iter().flat_map(|from| ranks.iter().map(move |to| (from, to))) {
                    assert!(pair_rate(&model, from.gpu, to.gpu) > 0.0, "{text}");
                }
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 0), "{outcomes:?}");
}

#[test]
fn a_slowed_gpu_slows_all_its_links() {
    let model = with_edits(DGX, "change.'node1/gpu2'.speed = 0.5");
    assert_close(pair_rate(&model, 0, 1), 225.0);
    assert_close(slowest(&model, &[to_nic(&model, 1, 1)]), 31.5);
    assert_close(slowest(&model, &[to_nic(&model, 0, 0)]), 63.0);
    assert_close(pair_rate(&with_edits(MESH, "change.'node1/gpu2'.speed = 0.5"), 0, 1), 75.0);
}

#[test]
fn a_failed_gpu_leaves_the_counts_and_the_collectives_and_a_neighbour_takes_its_nic() {
    let model = with_edits(DGX, "fail = ['node1/gpu2']");
    let report = analyze(&model);
    assert_eq!((report.fabric.gpus, report.fabric.failed_parts), (15, 1));
    let ranks = Group::chosen(&model).unwrap().ranks;
    assert_eq!(ranks.iter().take(3).map(|rank| rank.gpu).collect::<Vec<_>>(), [0, 2, 3]);
    assert_eq!(ranks.len(), 15);
    // GPUs 1 and 2 share a PCIe switch.
    assert_eq!(model.resources().nearest_gpu(DeviceId::new(0), 1), 0);

    let lone = fabric("star", "nodes = 3; [node]; gpu = 'h100'; [edits]; fail = ['node2/gpu1']");
    assert_eq!(Group::chosen(&lone).unwrap().nodes(), ids(&[0, 2]));
}

#[test]
fn the_bisection_of_a_domain_loses_what_its_ports_do() {
    let rack = |edits: &str| fabric("star", &format!("nodes = 36; [node]; model = 'gb200-nvl72'; [edits]; {edits}"));
    let inside_gbytes = |edits: &str| analyze(&rack(edits)).bisection.inside_domain_gbps.unwrap() / 8.0;
    assert_close(inside_gbytes("fail = ['node1/gpu1/nvlink1']"), 36.0 * 900.0 - 50.0);
    assert_close(inside_gbytes("fail = ['node36/gpu4']"), 35.0 * 900.0);
}

#[test]
fn the_slowest_gpu_paces_a_training_step() {
    let compute = |edits: &str| {
        let layout = "[training]; tensor_parallel = 8; data_parallel = 1";
        let run = training::run(&nodes(&format!("{DGX}; {layout}; [edits]; {edits}")), Depth::Step).unwrap();
        run.timeline.step.compute.0
    };
    assert_close(compute("change.'node1/gpu5'.speed = 0.5"), 2.0 * compute(""));
    // The layout leaves the second node idle.
    assert_close(compute("change.'node2/gpu5'.speed = 0.5"), compute(""));
}

#[test]
fn the_scheduler_drains_a_node_with_a_failed_gpu_and_a_slowed_one_stretches_its_job() {
    let report = |edits: &str| {
        let job = "{ nodes = 1, run_time = '1 h', communication = 0 }";
        let model = with_edits(DGX, &format!("{edits}; [workload]; jobs = [{job}, {job}]"));
        let played = sim_engine::jobs::play(&model, None, &sim_engine::executor::InTurn).unwrap();
        serde_json::to_value(played.report(&model)).unwrap()
    };
    assert_eq!(report("")["total_wait_s"].as_f64(), Some(0.0));
    assert_eq!(report("fail = ['node1/gpu3']")["total_wait_s"].as_f64(), Some(3600.0));
    assert_eq!(report("fail = ['node1/gpu3']; change.'node2/gpu1'.speed = 0.5")["total_wait_s"].as_f64(), Some(7200.0));
}

#[test]
fn the_check_up_names_each_fault() {
    let model = with_edits(DGX, "fail = ['node1/gpu2', 'node2/gpu1/nvlink4']; change.'node2/gpu8'.speed = 0.25");
    let checkup = analyze(&model).checkup;
    let expected = [
        ("1 GPU marked as failed", "node1/gpu2", "node1"),
        ("1 GPU slowed, down to 25% of the usual speed", "node2/gpu8", "node2"),
        ("1 NVLink port failed or slowed", "node2/gpu1/nvlink4", "node2"),
    ];
    for (title, name, node) in expected {
        let finding = checkup.iter().find(|finding| finding.title == title).expect(title);
        assert_says(&finding.detail, name);
        assert_eq!(finding.parts, [node]);
    }
}

#[test]
fn a_wrong_name_or_key_is_refused_with_its_cause() {
    let refused = |node: &str, edits: &str| {
        refusal(&format!("[fabric]; kind = 'star'; nodes = 2; [node]; {node}; [edits]; {edits}"))
    };
    assert_says(&refused(DGX, "fail = ['node1/gpu0']"), "`node1` has 8 GPUs, counted from 1");
    assert_says(&refused(DGX, "fail = ['node1/gpu1/nvlink19']"), "has 18 NVLink ports");
    assert_says(&refused(DGX, "fail = ['nod1/gpu1']"), "node1");
    assert_says(&refused("nics = 1", "fail = ['node1/gpu1']"), "has no GPUs");
    assert_says(&refused("gpus = 2; scale_up = 'pcie'", "fail = ['node1/gpu1/nvlink1']"), "has no NVLink");
    assert_says(&refused(DGX, "remove = ['node1/gpu1']"), "can only be failed or slowed");
    assert_says(&refused(DGX, "change.'node1/gpu1'.rate = '1 Gb/s'"), "takes only `speed`");
    assert_says(&refused(DGX, "change.'node1/gpu1'.speed = 0"), "between 0.001 and 1");
    assert_says(&refused(DGX, "change.node1.speed = 0.5"), "is for GPUs and NVLink ports");
    assert_says(&refused(DGX, &failing(ports(3, 1..=18))), "`node1/gpu3` would have no NVLink port left");
    let in_two_pairs = failing(ports(1, 7..=18).chain(ports(2, 7..=18)));
    assert_says(&refused(MESH, &in_two_pairs), "no NVLink would join `node1/gpu1` to `node1/gpu3`");
}

#[test]
fn a_device_that_is_named_like_a_gpu_keeps_its_name() {
    let model = model("node.gpus = 2\nparts.nodes = [{ name = 'a' }, { name = 'a/gpu1' }]\nedits.fail = ['a/gpu1']");
    assert_eq!(model.network.nodes, ids(&[0]));
    assert!(model.cluster.inner_faults().is_empty());
}

#[test]
fn edits_fail_slow_and_restore_and_follow_their_node() {
    let names = |name: &str| vec![name.to_owned()];
    let change =
        |name: &str, key: &str, value: &str| Edit::Change { parts: names(name), key: key.into(), value: value.into() };
    let drawn = model("[node]\nmodel = 'dgx-h100'\n[[parts.nodes]]\nname = 'a'\n");
    let failed = edited(&drawn, Edit::Fail(names("a/gpu8/nvlink1")));
    let slowed = edited(&failed, change("a/gpu1", "speed", "0.5"));
    let renamed = edited(&slowed, change("a", "name", "b"));
    assert_close(pair_rate(&renamed, 7, 6), 425.0);
    assert_close(pair_rate(&renamed, 0, 1), 225.0);

    let restored = edited(&edited(&renamed, Edit::Restore(names("b/gpu8/nvlink1"))), change("b/gpu1", "speed", ""));
    assert!(restored.cluster.inner_faults().is_empty());

    let fewer_gpus = Edit::Set { key: vec!["node".into(), "gpus".into()], value: "4".into() };
    let smaller = edit::apply(&renamed, &fewer_gpus).unwrap();
    assert_says(&smaller.notice.unwrap(), "b/gpu8/nvlink1");
    assert_eq!(smaller.model.cluster.inner_faults().len(), 1);
}
