//! Collectives as packets, latency against load, and one network against several.

use crate::{assert_near, assert_says, fabric, play_packets};
use sim_analysis::packets::{load_curve, planes};
use sim_base::statistics::mean;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_engine::executor::InTurn;

/// Each of its 2(n − 1) rounds sends a chunk of 1/n through the switch, which stores one packet.
#[test]
fn a_ring_all_reduce_takes_its_rounds_one_after_another() {
    let packets = "[packets]; collective = 'all-reduce'; algorithm = 'ring'; bytes = '3276800 B'; header = '64 B'";
    let report = play_packets(&fabric("star", &format!("nodes = 8; {packets}")));
    let round_us = 101.0 * 0.3328 + 2.8;
    assert_near(report.collective.unwrap().times_us[0], 14.0 * round_us, 1e-9);
    assert_eq!(report.delivered, 14 * 8 * 100);
}

#[test]
fn large_collectives_as_packets_take_what_the_textbook_model_gives() {
    let cluster = "nodes = 4; [node]; model = 'dgx-h100'; [collectives]; library = 'textbook'";
    for (op, algorithm) in
        [("all-reduce", "ring"), ("all-gather", "ring"), ("all-to-all", "pairwise"), ("all-reduce", "hierarchical")]
    {
        let packets = format!("[packets]; collective = '{op}'; algorithm = '{algorithm}'; bytes = '128 MiB'");
        let played = play_packets(&fabric("rail-optimized", &format!("{cluster}; {packets}"))).collective.unwrap();
        assert_near(played.times_us[0], played.fluid_us, 0.15);
    }
}

#[test]
fn every_algorithm_ends_as_packets_or_is_refused() {
    let mut played = 0;
    for op in Operation::ALL {
        for algorithm in Algorithm::ALL.iter().filter(|algorithm| algorithm.does(*op)) {
            let packets =
                format!("[packets]; collective = '{op}'; algorithm = '{algorithm}'; bytes = '600 kB'; repeats = 2");
            let model = fabric(
                "clos",
                &format!("nodes = 3; in_network_reduction = true; [node]; model = 'dgx-h100'; {packets}"),
            );
            match sim_engine::packets::report(&model, &InTurn) {
                Ok(report) => {
                    let times = report.collective.unwrap().times_us;
                    assert!(times.len() == 2 && times[0] > 0.0 && report.queued == 0, "{op}, {algorithm}");
                    played += 1;
                }
                Err(error) if *algorithm == Algorithm::Sharp => assert_says(&error.message, "not played as packets"),
                Err(error) => {
                    assert!(error.message.contains("needs") || error.message.contains("not played"), "{error}")
                }
            }
        }
    }
    assert!(played > 30, "{played}");
}

/// Under uniform traffic the middle cables of a k × k mesh fill at 4(k² − 1)/k³, and an incast's last cable at 1/(n − 1).
#[test]
fn the_load_curve_finds_saturation_near_its_closed_form() {
    for (kind, keys, expected) in [
        ("mesh", "shape = [6, 6]; routing = 'dimension-order'; [traffic]; pattern = 'uniform'", 4.0 * 35.0 / 216.0),
        ("star", "nodes = 9; [traffic]; pattern = 'incast'", 1.0 / 8.0),
    ] {
        let model = fabric(kind, &format!("{keys}; [packets]; duration = '800 us'; buffer = '64 KiB'"));
        let curve = load_curve::run(&model, &|_| {}).unwrap();
        assert_near(curve.saturation.unwrap(), expected, 0.1);
        let stable = curve.points.iter().filter(|point| !point.load.is_saturated);
        let latencies: Vec<f64> = stable.map(|point| point.latencies.mean().unwrap().0).collect();
        assert!(latencies.len() >= 6 && latencies[latencies.len() - 1] > 1.2 * latencies[0]);
    }
    let free = fabric("star", "nodes = 4; [packets]; duration = '200 us'");
    assert_eq!(load_curve::run(&free, &|_| {}).unwrap().saturation, None);
}

#[test]
fn networks_of_their_own_give_a_collective_its_time_alone_and_no_jitter() {
    let collective = "nodes = 8; [packets]; collective = 'all-reduce'; algorithm = 'ring'; bytes = '4 MiB'";
    let alone = play_packets(&fabric("star", collective)).collective.unwrap().times_us[0];
    let beside = format!("{collective}; storage_traffic = '20 Gb/s'; management_traffic = '20 Mb/s'");
    let study = planes::run(&fabric("star", &format!("{beside}; [networks.management]")), &|_| {}).unwrap();
    let [shared, as_built, separate] = &study.cases[..] else { panic!("there should be three cases") };

    assert!(as_built.is_current);
    for time in &separate.times {
        assert_near(time.micros(), alone, 1e-9);
    }
    assert!(mean(shared.times.iter().map(|time| time.micros())).unwrap() > 1.15 * alone);
    assert!(shared.times.iter().any(|&time| time > 1.05 * shared.times[0] || time < 0.95 * shared.times[0]));
    assert!(separate.side_latencies.iter().all(|latencies| latencies.count > 0));
}
