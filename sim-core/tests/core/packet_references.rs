//! The packet simulator against other simulators and against queueing theory.

use crate::{assert_near, fabric, pairs_table, play_packets};
use sim_base::terms::packets::Divergence;
use sim_view::packets::PacketReport;

/// Of 4,096 + 64 bytes at 100 Gb/s.
const PACKET_TIME_NS: f64 = 332.8;
const PACKET: &str = "payload = '4096 B'; header = '64 B'";

fn uniform(kind: &str, keys: &str, packets: &str, packet_times: f64) -> PacketReport {
    let duration = packet_times * PACKET_TIME_NS;
    let tables = format!("[traffic]; pattern = 'uniform'; [packets]; {PACKET}; duration = '{duration} ns'; {packets}");
    play_packets(&fabric(kind, &format!("{keys}; {tables}")))
}

/// A packet's mean wait in packet times, from BookSim 2 (booksim/booksim2@28f4329) with one-flit packets and what are in
/// effect output queues.
#[test]
fn waits_under_uniform_traffic_are_booksims() {
    let cases = [
        ("mesh", "shape = [8, 8]", 3000.0, [(0.1477, 0.395), (0.2953, 1.371), (0.3938, 3.306)]),
        ("torus", "shape = [9, 9]", 2000.0, [(0.2667, 0.661), (0.5333, 2.358), (0.7111, 6.361)]),
        ("ring", "nodes = 15", 20_000.0, [(0.1503, 0.38), (0.2996, 1.37), (0.4004, 3.903)]),
    ];
    for (kind, size, packet_times, points) in cases {
        for (load, expected) in points {
            let keys = format!("{size}; routing = 'dimension-order'");
            let report = uniform(kind, &keys, &format!("load = {load}; virtual_channels = 2"), packet_times);
            let wait = report.mean_queueing_ns.unwrap() / PACKET_TIME_NS;
            assert!((wait - expected).abs() <= f64::max(0.2 * expected, 0.2), "{kind} at {load}: {wait}");
            assert_near(report.accepted_load.unwrap(), load, 0.03);
            assert_eq!(report.saturated, Some(false), "{kind} at {load}");
        }
    }
}

/// With n inputs that may send to an output, the wait is (n − 1)/n × ρ / 2(1 − ρ) (Karol, Hluchyj and Morgan, 1987).
#[test]
fn an_output_queued_switch_has_the_wait_of_its_closed_form() {
    for (nodes, load) in [(4, 0.5), (16, 0.8)] {
        let report = uniform("star", &format!("nodes = {nodes}"), &format!("load = {load}"), 30_000.0);
        let inputs = f64::from(nodes - 1);
        let expected = (inputs - 1.0) / inputs * load / (2.0 * (1.0 - load));
        assert_near(report.mean_queueing_ns.unwrap() / PACKET_TIME_NS, expected, 0.04);
    }
}

/// Karol's senders may pick their own port and ours may not, which matters less the more ports there are.
#[test]
fn one_fifo_for_each_input_saturates_a_switch_near_two_minus_root_two() {
    let accepted = |nodes: u32, queues: &str| {
        let packets = format!("load = 1; queues = '{queues}'");
        uniform("star", &format!("nodes = {nodes}"), &packets, 4000.0).accepted_load.unwrap()
    };
    assert_near(accepted(8, "input"), 0.618, 0.03);
    assert_near(accepted(64, "input"), 2.0 - 2.0_f64.sqrt(), 0.015);
    assert!(accepted(64, "output") > 0.97);
}

/// The network of htsim's runs: 4 leaves of 8 nodes under one spine, 100 Gb/s, and PFC that pauses at 15 packets.
fn lossless(pairs: &str, congestion_control: &str) -> PacketReport {
    let keys = format!(
        "leaves = 4; spines = 1; nodes_per_leaf = 8; technology = 'roce'; {}; [packets]; {PACKET}; buffer = '60 KiB'; \
        bytes = '20 MB'; congestion_control = '{congestion_control}'",
        pairs_table(pairs)
    );
    play_packets(&fabric("leaf-spine", &keys))
}

const INCAST: &str = "2>1 3>1 4>1 5>1 6>1 7>1 8>1";
const PARKING_LOT: &str = "2>1 3>1 4>1 9>1 10>1 11>1 12>1";
const VICTIM: &str = "2>1 3>1 4>1 9>1 10>5";

/// Finish times in µs, from htsim's RoCE (Broadcom/csg-htsim@841d9e7).
#[test]
fn finish_times_under_pfc_are_htsims() {
    let cases: [(&str, &[f64]); 4] = [
        ("1>9", &[1634.0]),
        (INCAST, &[11380.0, 11363.0, 11366.0, 11369.0, 11372.0, 11375.0, 11378.0]),
        (PARKING_LOT, &[6502.0, 6500.0, 6501.0, 11381.0, 11380.0, 11382.0, 11382.0]),
        (VICTIM, &[6245.0, 6242.0, 6243.0, 6760.0, 6760.0]),
    ];
    for (pairs, expected) in cases {
        let report = lossless(pairs, "none");
        assert_eq!(report.flows.len(), expected.len());
        for (flow, &finish) in report.flows.iter().zip(expected) {
            assert_near(flow.finish_us.unwrap(), finish, 0.1);
        }
        assert_eq!(report.dropped, 0);
    }
}

#[test]
fn a_flow_that_differs_from_its_fluid_is_told_why() {
    let reasons = |pairs| lossless(pairs, "none").flows.iter().map(|flow| flow.reason).collect::<Vec<_>>();
    assert_eq!(reasons(INCAST), [None; 7]);
    assert_eq!(reasons(PARKING_LOT)[2..4], [Some(Divergence::MoreTurns), None]);
    assert_eq!(reasons(VICTIM), [None, None, None, None, Some(Divergence::Victim)]);
}

#[test]
fn dcqcn_frees_the_victim_and_shortens_the_queue() {
    let [paused, paced] = ["none", "dcqcn"].map(|control| lossless(VICTIM, control));
    let victim = |report: &PacketReport| report.flows[4].finish_us.unwrap();
    assert!(victim(&paced) < 0.5 * victim(&paused), "{} against {}", victim(&paced), victim(&paused));
    assert!(paced.mean_queueing_ns.unwrap() < 0.25 * paused.mean_queueing_ns.unwrap());
    assert!(paced.pauses < paused.pauses / 10);
    assert!(paced.marked > 0 && paced.dropped == 0);
    // The price is that the incast leaves its cable idle at times.
    assert!(paced.flows[0].finish_us.unwrap() < 1.25 * paused.flows[0].finish_us.unwrap());
}
