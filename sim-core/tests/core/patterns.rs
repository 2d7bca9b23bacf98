//! The bit patterns and the hot spot, against their definitions and closed forms.

use crate::routing::RULES;
use crate::{assert_close, assert_says, fabric, refusal};
use sim_analysis::model::Model;
use sim_analysis::traffic::{self, Throughput};
use sim_base::ids::DeviceId;
use sim_base::units::Bandwidth;

/// `traffic` is the keys of the `[traffic]` table.
fn with_traffic(kind: &str, keys: &str, traffic: &str) -> Model {
    fabric(kind, &format!("{keys}; [traffic]; {traffic}"))
}

fn throughput(model: &Model) -> Throughput {
    traffic::run(model, &model.scenario().traffic).unwrap()
}

/// Who sends to whom in a full mesh, where each flow has a cable to itself.
fn partners(keys: &str, pattern: &str) -> Vec<[usize; 2]> {
    let model = with_traffic("full-mesh", keys, &format!("pattern = '{pattern}'"));
    let mut pairs = Vec::new();
    for load in throughput(&model).links.in_use {
        pairs.push([model.network.tail(load.link).index(), model.network.head(load.link).index()]);
    }
    pairs.sort_unstable();
    pairs
}

#[test]
fn bit_patterns_pair_the_nodes_as_defined() {
    assert_eq!(partners("nodes = 8", "bit-reversal"), [[1, 4], [3, 6], [4, 1], [6, 3]]);
    assert_eq!(partners("nodes = 8", "shuffle"), [[1, 2], [2, 4], [3, 6], [4, 1], [5, 3], [6, 5]]);
    assert_eq!(partners("nodes = 4", "bit-complement"), [[0, 3], [1, 2], [2, 1], [3, 0]]);
    assert_eq!(partners("nodes = 5", "bit-complement"), [[0, 4], [1, 3], [3, 1], [4, 0]]);
    assert_eq!(partners("nodes = 8; [edits]; fail = ['node2']", "bit-reversal"), [[3, 6], [6, 3]]);
}

#[test]
fn bit_patterns_load_a_mesh_as_the_closed_forms_say() {
    let mesh = "shape = [8, 8]; routing = 'dimension-order'";
    // Under the complement half of a row crosses its middle. Under reversal the rest of a row turns at its end.
    for (pattern, flows_on_one_link) in [("bit-complement", 4.0), ("bit-reversal", 7.0)] {
        let result = throughput(&with_traffic("mesh", mesh, &format!("pattern = '{pattern}'")));
        assert_close(result.slowest_gbps, 100.0 / flows_on_one_link);
    }
}

#[test]
fn a_count_that_is_no_power_of_two_is_refused_with_the_nearest_that_are() {
    for pattern in ["bit-reversal", "shuffle"] {
        let model = with_traffic("star", "nodes = 12", &format!("pattern = '{pattern}'"));
        let error = traffic::run(&model, &model.scenario().traffic).unwrap_err();
        assert_says(&error.message, "such as 8 or 16, and this cluster was built with 12");
        assert!(traffic::flows(&model, 0.5).is_err());
    }
}

#[test]
fn a_hot_spot_is_held_back_by_the_link_into_its_target() {
    for rule in RULES {
        for (keys, share) in [("", 0.2), ("hot_share = 0", 0.0), ("hot_share = 0.5", 0.5), ("hot_share = 1", 1.0)] {
            let star = format!("nodes = 9; routing = '{rule}'");
            let result = throughput(&with_traffic("star", &star, &format!("pattern = 'hot-spot'; {keys}")));
            assert_eq!(result.senders, 9);
            assert_close(result.mean_gbps, 100.0 / (1.0 + share * 7.0));
        }
    }
}

#[test]
fn a_hot_spot_gives_each_pair_its_share() {
    let model = with_traffic("full-mesh", "nodes = 5", "pattern = 'hot-spot'; target = 'node3'; hot_share = 0.4");
    let loads = throughput(&model).links.in_use;
    assert_eq!(loads.len(), 20);
    let target = DeviceId::new(2);
    for load in loads {
        let expected = if model.network.tail(load.link) == target {
            1.0 / 4.0
        } else if model.network.head(load.link) == target {
            0.4 + 0.6 / 4.0
        } else {
            0.6 / 4.0
        };
        assert_close(load.asked, expected);
    }
}

#[test]
fn a_hot_spot_among_too_many_flows_to_list_keeps_its_closed_form() {
    let model = with_traffic("clos", "nodes = 1024; routing = 'ecmp'", "pattern = 'hot-spot'");
    let result = throughput(&model);
    assert!(result.is_drawn);
    assert_close(result.mean_gbps, 100.0 / (1.0 + 0.2 * 1022.0));
}

#[test]
fn a_hot_spot_runs_as_background_traffic() {
    let model = with_traffic("star", "nodes = 9", "pattern = 'hot-spot'");
    let flows = traffic::flows(&model, 1.0).unwrap();
    let share = flows[0].alone(&model.network.capacities);
    assert_close(Bandwidth::from_bytes_per_second(share.rate).gbps(), 100.0 / (1.0 + 0.2 * 7.0));
    assert_eq!(model.network.head(share.bottleneck.unwrap()), DeviceId::new(0));
}

#[test]
fn a_hot_spot_refuses_a_bad_share_and_a_failed_target() {
    for share in ["-0.1", "1.5"] {
        assert_says(&refusal(&format!("[traffic]; pattern = 'hot-spot'; hot_share = {share}")), "from 0 to 1");
    }
    let model = with_traffic("star", "nodes = 4; [edits]; fail = ['node2']", "pattern = 'hot-spot'; target = 'node2'");
    let error = traffic::run(&model, &model.scenario().traffic).unwrap_err();
    assert_says(&error.message, "`node2` is cut off");
}
