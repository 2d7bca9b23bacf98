//! A played training step: its bubble against closed forms, what slows it, and what is made of it.

use crate::training::{assert_within, dgx, edited, step_of, trained};
use crate::{assert_close, assert_says, fabric, model};
use serde_json::Value;
use sim_analysis::model::Model;
use sim_analysis::training::{Activity, Event, Parallelism};
use sim_base::units::Seconds;
use sim_engine::executor::InTurn;
use sim_engine::jobs;
use sim_engine::plans::{self, PlayedStep};
use sim_scenario::presets;
use sim_view::plans::Topic;

const SMALL_PIPELINE: &str =
    "[training]; model = 'llama-3-8b'; tensor_parallel = 2; pipeline_parallel = 4; global_batch = 64";
const EXPERTS: &str = "[training]; model = 'qwen3-30b-a3b'; expert_parallel = 32; global_batch = 256; micro_batch = 2";

fn played(model: &Model) -> PlayedStep {
    PlayedStep::new(model, &|_| {}).unwrap()
}

fn what_if(model: &Model, label: &str) -> Model {
    let offered = played(model).timeline(model).what_ifs;
    edited(model, &offered.iter().find(|action| action.label == label).expect(label).edit)
}

#[test]
fn with_one_micro_batch_interleaving_saves_nothing() {
    let step = |virtual_stages: u32| {
        let keys = "model = 'gpt-3'; tensor_parallel = 8; pipeline_parallel = 8; global_batch = 1";
        step_of(&dgx(8, &format!("[training]; {keys}; virtual_stages = {virtual_stages}"))).step_time()
    };
    let ratio = step(4) / step(1);
    assert!((1.0..1.05).contains(&ratio), "{ratio}");
}

#[test]
fn every_pass_follows_the_one_that_feeds_it_and_a_stage_does_one_at_a_time() {
    for schedule in ["gpipe", "1f1b", "interleaved"] {
        let run = step_of(&dgx(4, &format!("{SMALL_PIPELINE}; schedule = '{schedule}'")));
        let is_kernels = |event: &&Event| matches!(event.activity, Activity::Forward | Activity::Backward);
        let mut kernels: Vec<&Event> = run.timeline.events.iter().filter(is_kernels).collect();
        kernels.sort_by(|a, b| a.start.total_cmp(&b.start));
        for stage in 0..4 {
            let of_stage: Vec<_> = kernels.iter().filter(|event| event.stage == stage).collect();
            assert!(of_stage.windows(2).all(|pair| pair[0].end <= pair[1].start), "{schedule}");
        }

        let chunks = 4 * run.layout.virtual_stages;
        let there_and_back: Vec<u32> = (0..chunks).chain((0..chunks).rev()).collect();
        for micro_batch in 0..16 {
            let own: Vec<_> = kernels.iter().filter(|event| event.micro_batch == Some(micro_batch)).collect();
            assert!(own.windows(2).all(|pair| pair[0].end <= pair[1].start), "{schedule}");
            let mut visits: Vec<_> =
                own.iter().map(|event| (event.activity, 4 * event.virtual_stage.unwrap() + event.stage)).collect();
            visits.dedup();
            assert_eq!(visits.into_iter().map(|(_, chunk)| chunk).collect::<Vec<_>>(), there_and_back);
        }
        assert_close(run.step_time().0, run.timeline.end.0);
    }
}

#[test]
fn the_critical_path_runs_from_the_start_to_the_end_without_a_gap() {
    let run = step_of(&dgx(4, &format!("{SMALL_PIPELINE}; overlap = false")));
    let critical = run.timeline.events.iter().filter(|event| event.is_critical);
    assert_close(critical.map(|event| (event.end - event.start).0).sum(), run.step_time().0);
}

/// Each of two replicas sends half of its gradients and half of its weights, in 16 bits.
#[test]
fn the_cables_carry_what_the_replicas_must_send() {
    let model = dgx(2, "[training]; model = 'llama-3-8b'; tensor_parallel = 8; global_batch = 8");
    let run = step_of(&model);
    let on_all_cables: f64 =
        run.bytes_on_cables(&model, &(Seconds::ZERO..run.timeline.end)).weights.iter().map(|used| used.1).sum();
    let sent_by_both = 2.0 * 2.0 * run.transformer.parameters();
    // Each byte goes up to a leaf and down again. Headers and flags add a little.
    let overhead = on_all_cables / (2.0 * sent_by_both);
    assert!((1.0..1.15).contains(&overhead), "{overhead}");
}

#[test]
fn overlap_hides_traffic_and_costs_sms() {
    let step = |overlap: bool| {
        step_of(&dgx(4, &format!("{SMALL_PIPELINE}; sharding = 'optimizer'; overlap = {overlap}"))).timeline.step
    };
    let [overlapped, in_turn] = [step(true), step(false)];
    assert_close(overlapped.compute.0, in_turn.compute.0);
    assert_eq!(in_turn.lost_sms, Seconds::ZERO);
    assert!(overlapped.lost_sms > Seconds::ZERO);
    assert!(overlapped.exposed(Parallelism::Tensor) < in_turn.exposed(Parallelism::Tensor) / 2.0);
    assert!(overlapped.total() < in_turn.total());
}

#[test]
fn vccl_gains_by_the_sms_that_its_sends_leave_free() {
    let layout = "[training]; model = 'llama-3-8b'; pipeline_parallel = 8; virtual_stages = 4; global_batch = 256";
    let gain = |profile: &str| {
        let model = dgx(8, &format!("[collectives]; library = 'vccl'; {profile}; {layout}"));
        trained(&model).gain_over_nccl.unwrap()
    };
    let own = gain("");
    assert!((0.01..0.0528).contains(&own), "{own}");
    assert!(gain("profile.sends_take_sms = true") < own / 10.0);
}

#[test]
fn a_slow_node_stretches_the_kernels_of_its_stage_alone() {
    let computing = |workload: &str, stage: u32| -> f64 {
        let run = step_of(&dgx(4, &format!("{SMALL_PIPELINE}; overlap = false; [workload]; {workload}")));
        let of_stage =
            run.timeline.events.iter().filter(|event| event.stage == stage && event.activity == Activity::Forward);
        of_stage.map(|event| (event.end - event.start).0).sum()
    };
    let slow = "slow_nodes = 'node2'; slow_factor = 3";
    assert_close(computing(slow, 1), 3.0 * computing("", 1));
    assert_close(computing(slow, 2), computing("", 2));
}

#[test]
fn each_what_if_slows_the_step_is_named_and_can_be_undone() {
    let keys = format!("nodes = 4; switch_ports = 16; routing = 'ecmp'; [node]; model = 'dgx-h100'; {EXPERTS}");
    let sound = fabric("clos", &keys);
    let sound_step = trained(&sound).step_s;
    let what_ifs = [
        ("Slow a GPU", "Mend the GPU", "a faulty GPU (node1/gpu1)"),
        ("Slow a node", "Mend the slow nodes", "a slow node (node1)"),
        ("Slow a NIC", "Mend the NIC", "a slow link (node1:"),
        ("Slow a cable", "Mend the cable", "a slow link ("),
        ("Add a neighbour's traffic", "Stop the neighbour", "other traffic"),
        ("Load experts unevenly", "Balance the experts", "uneven experts"),
    ];
    for (doing, undoing, named) in what_ifs {
        let hindered = what_if(&sound, doing);
        let report = trained(&hindered);
        assert!(report.step_s > 1.02 * sound_step, "{doing}: {} against {sound_step}", report.step_s);
        assert_says(&played(&hindered).timeline(&hindered).sentence, named);
        assert_close(trained(&what_if(&hindered, undoing)).step_s, sound_step);
    }
}

#[test]
fn the_change_that_is_said_to_help_most_gives_the_step_that_is_promised() {
    let layout = "[training]; model = 'llama-3-8b'; data_parallel = 8; global_batch = 64";
    let in_fp8 = Seconds(trained(&dgx(1, &format!("{layout}; precision = 'fp8'"))).step_s);
    let diagnosis = trained(&dgx(1, layout)).diagnosis;
    assert_says(&diagnosis, "The GPUs' own kernels take ");
    assert_says(&diagnosis, &format!("FP8 would help most, and give {in_fp8}."));

    let short_pipeline = "[training]; tensor_parallel = 8; pipeline_parallel = 8; global_batch = 8";
    assert_says(&trained(&dgx(8, short_pipeline)).diagnosis, "The pipeline's bubble takes ");
}

#[test]
fn a_thin_network_is_blamed_on_the_experts_and_not_on_the_bubble() {
    let thin = presets::named("deepseek-v3").unwrap().text.replace("[node]", "[node]\nnic_rate = '100 Gb/s'");
    assert_says(&trained(&model(&thin)).diagnosis, "Exposed expert-parallel traffic takes ");
}

#[test]
fn a_slow_node_stretches_a_planned_job_as_it_does_its_step() {
    let job = "jobs = [{ nodes = 4, run_time = '1 h', pattern = 'training' }]";
    let with = |keys: &str| dgx(4, &format!("{SMALL_PIPELINE}; [workload]; {job}; {keys}"));
    let slow = with("slow_nodes = 'node1'");
    let stretch = trained(&slow).step_s / trained(&with("")).step_s;
    assert_within(0.001, jobs::play(&slow, None, &InTurn).unwrap().report(&slow).makespan_s, 3600.0 * stretch);
}

#[test]
fn a_long_step_shows_a_part_of_its_micro_batches_and_says_so() {
    let model = dgx(1, "[training]; model = 'llama-3-8b'; pipeline_parallel = 8; global_batch = 100000");
    let timeline = played(&model).timeline(&model);
    assert_says(&timeline.note.unwrap(), "of the 100,000 micro-batches");
}

#[test]
fn the_trace_has_every_event_and_no_two_of_a_thread_overlap() {
    let model = dgx(4, &format!("{SMALL_PIPELINE}; virtual_stages = 2"));
    let trace: Value = serde_json::from_str(&played(&model).trace()).unwrap();
    let complete: Vec<&Value> =
        trace["traceEvents"].as_array().unwrap().iter().filter(|entry| entry["ph"] == "X").collect();
    let run = step_of(&model);
    assert_eq!(complete.len(), run.timeline.events.len());

    let mut free_from = std::collections::BTreeMap::new();
    for event in complete {
        let start = event["ts"].as_f64().unwrap();
        let before = free_from.insert(event["tid"].as_u64(), start + event["dur"].as_f64().unwrap());
        assert!(before.unwrap_or(0.0) <= start + 1e-6);
    }
    assert_within(1e-6, free_from.into_values().fold(0.0, f64::max), run.step_time().micros());
}

#[test]
fn a_planned_job_joins_the_workload_and_is_stretched_as_its_step_is() {
    let on_fabric = |oversubscription: u32| {
        let tree = format!("nodes = 4; switch_ports = 20; oversubscription = {oversubscription}");
        fabric("clos", &format!("{tree}; [node]; model = 'dgx-h100'; {EXPERTS}; [workload]; random_jobs = 0"))
    };
    let makespan = |model: &Model| {
        let plan = plans::plan(model, Topic::Training).unwrap();
        let with_job = edited(model, &plan.actions.last().unwrap().edit);
        jobs::play(&with_job, None, &InTurn).unwrap().report(&with_job).makespan_s
    };
    let [full, thin] = [on_fabric(1), on_fabric(4)];
    assert_within(0.001, makespan(&full), 7200.0);
    let stretch = trained(&thin).step_s / trained(&full).step_s;
    assert!(stretch > 1.2, "{stretch}");
    assert_within(0.001, makespan(&thin), 7200.0 * stretch);
}

/// Its paper gives 180,000 GPU-hours for a trillion tokens. The run is not among those of the fit.
#[test]
fn the_range_of_the_deepseek_example_holds_its_published_step() {
    let run = step_of(&model(presets::named("deepseek-v3").unwrap().text));
    let published = Seconds(180_000.0 * 3600.0 / 2048.0 * (15_360.0 * 4096.0 / 1e12));
    let range = run.step_range();
    assert!(run.fits());
    assert!(range.low < published && published < range.high, "{range:?}");
}
