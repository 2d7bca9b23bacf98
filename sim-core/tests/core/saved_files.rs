//! A saved file opens with the same all-reduce time, or saving says what it loses.

use crate::ibnetdiscover::opened;
use crate::{assert_close, assert_says, fabric, model};
use sim_analysis::model::Model;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::terms::formats::Format;
use sim_engine::files::export;
use sim_engine::{collectives, losses};

const CABLE_FORMATS: [Format; 3] = [Format::Dot, Format::GraphMl, Format::Csv];

fn all_reduce_us(model: &Model) -> f64 {
    collectives::report(model, Operation::AllReduce, Algorithm::Auto, &[1 << 30]).unwrap().results[0].time_us
}

fn losses_of(model: &Model, format: Format) -> Option<String> {
    losses::of_saved(model, format, &export(model, format).unwrap())
}

#[test]
fn gpus_their_links_and_the_technology_are_kept() {
    for keys in [
        "[node]; model = 'dgx-h100'",
        "[node]; model = 'gb200-nvl72'",
        "[node]; model = 'gh200-quad'",
        "[node]; model = 'dgx-h100'; scale_up = 'pcie'; pcie = 4; gpu_memory = '40 GB'",
        "[node]; model = 'dgx-h100'; scale_up_rate = '50 GB/s'",
        "technology = 'ethernet'",
        "technology = 'efa'; [node]; model = 'dgx-a100'",
        "[node]; model = 'dgx-h100'; [node_types.slow]; model = 'dgx-h100'; scale_up = 'pcie'; \
        [edits.change.node3]; type = 'slow'",
    ] {
        let original = fabric("clos", &format!("nodes = 36; {keys}"));
        for format in CABLE_FORMATS {
            let again = opened(&export(&original, format).unwrap());
            assert_eq!(losses_of(&original, format), None, "{format}: {keys}");
            assert_close(all_reduce_us(&again), all_reduce_us(&original));
            assert_eq!(again.scenario().fabric.technology, original.scenario().fabric.technology);
            for node in original.workers() {
                let twin = again.find_node(original.cluster.name(node)).unwrap();
                let gpus = format!("{:?}", original.cluster.node_type(node).gpus);
                assert_eq!(format!("{:?}", again.cluster.node_type(twin).gpus), gpus, "{format}: {keys}");
            }
        }
    }
}

#[test]
fn saving_names_the_lost_settings_and_both_times() {
    let original = fabric("clos", "nodes = 8; efficiency = 0.5; [collectives]; nodes = 4");
    assert_eq!(losses_of(&original, Format::Scenario), None);
    for format in CABLE_FORMATS {
        let losses = losses_of(&original, format).unwrap();
        assert_says(&losses, "does not hold: fabric.efficiency, [collectives].");
        assert_says(&losses, "a 1 GiB all-reduce takes");
    }
    let losses = losses_of(&fabric("clos", "nodes = 8; [node]; model = 'dgx-h100'"), Format::Slurm).unwrap();
    assert_says(&losses, "GPUs");
    assert_says(&losses, "a 1 GiB all-reduce takes");
}

#[test]
fn a_list_of_cables_says_that_it_loses_the_floor_and_the_parts_of_ones_own() {
    let own_parts = "[switches.mine]; like = 'qm9700'; [media.ours]; like = 'multimode'";
    let original = fabric("clos", &format!("nodes = 8; switch = 'mine'; [racks]; {own_parts}"));
    for format in CABLE_FORMATS {
        assert_says(&losses_of(&original, format).unwrap(), "[switches], [media], [racks]");
    }
}

#[test]
fn a_name_that_starts_with_a_hash_is_no_comment() {
    let original = model(
        "[parts]\nnodes = [{ name = '#1' }, { name = 'b' }]\nswitches = [{ name = 's' }]\n\
        cables = [{ from = '#1', to = 's' }, { from = 'b', to = 's' }]",
    );
    let csv = export(&original, Format::Csv).unwrap();
    let again = opened(&csv.replacen('\n', "\n# A comment, with a comma\n", 1));
    assert!(again.find_node("#1").is_ok());
    assert_eq!(again.cluster.device_count(), 3);
    assert_eq!(again.cluster.cable_count(), 2);
}

#[test]
fn another_tools_use_of_the_same_keys_still_opens() {
    let cluster = opened("graph { node1 [gpus=4 pcie=x16]; node1 -- leaf1 [technology=fibre]; node2 -- leaf1 }");
    assert_eq!(cluster.cluster.gpus(cluster.find_node("node1").unwrap()), 4);
}

#[test]
fn a_name_that_slurm_cannot_hold_is_said_to_change() {
    let drawn = model(
        "[parts]\nnodes = [{ name = '#1' }, { name = 'b' }]\nswitches = [{ name = 's' }]\n\
        cables = [{ from = '#1', to = 's' }, { from = 'b', to = 's' }]",
    );
    assert_says(&losses_of(&drawn, Format::Slurm).unwrap(), "It gives other names to #1.");
    assert_eq!(losses_of(&drawn, Format::Csv), None);
}
