//! Training layouts: their memory, the rules that they keep, where they are placed, and published steps.

use crate::{assert_close, assert_says, fabric};
use sim_analysis::model::Model;
use sim_analysis::training::published::{self, PublishedRun};
use sim_analysis::training::{self, Depth, Extent, Grouping, KERNELS, Run};
use sim_base::statistics::{mean, median};
use sim_base::units::Seconds;
use sim_engine::edit;
use sim_engine::plans::{self, accuracy};
use sim_scenario::schema::plan::Recompute;
use sim_view::edit::Edit;
use sim_view::plans::{Topic, TrainingReport};

/// GPT-3 over 8 stages of 8 GPUs each, with no communication hidden.
const GPT_3_LAYOUT: &str =
    "[training]; model = 'gpt-3'; tensor_parallel = 8; pipeline_parallel = 8; global_batch = 64; overlap = false";
const GPT_3_HIDDEN: f64 = 12_288.0;
/// Those on a GPU of its first stage: an eighth of 12 layers and of the embedding.
const GPT_3_PARAMETERS_PER_GPU: f64 = (12.0 * 12.0 * GPT_3_HIDDEN * GPT_3_HIDDEN + 51_200.0 * GPT_3_HIDDEN) / 8.0;

/// The published runs start with so many of dense models in 16 bits, whose settings are best known.
const DENSE_16_BIT_RUNS: usize = 13;

pub fn on_nodes(node: &str, nodes: u32, more: &str) -> Model {
    fabric("rail-optimized", &format!("nodes = {nodes}; [node]; model = '{node}'; {more}"))
}

pub fn dgx(nodes: u32, more: &str) -> Model {
    on_nodes("dgx-h100", nodes, more)
}

pub fn trained(model: &Model) -> TrainingReport {
    plans::train(model).unwrap()
}

pub fn step_of(model: &Model) -> Run {
    training::run(model, Depth::Step).unwrap()
}

pub fn edited(model: &Model, change: &Edit) -> Model {
    edit::apply(model, change).unwrap().model
}

#[track_caller]
pub fn assert_within(tolerance: f64, actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[test]
fn published_steps_are_matched_as_the_docs_say() {
    let comparisons = published::comparisons().unwrap();
    for comparison in &comparisons {
        let ratio = PublishedRun::new(comparison.record).unwrap().ratio(&KERNELS, Extent::Ample).unwrap();
        let is_current = (ratio - 1.0 - comparison.errors.fitted).abs() < 1e-3;
        assert!(is_current, "{}: run the `fit_training` example, and take its constants", comparison.record.name);
    }
    let (first, later) = comparisons.split_at(DENSE_16_BIT_RUNS);
    assert!(mean(first.iter().map(|run| run.errors.fitted.abs())).unwrap() <= 0.05);
    assert!(median(later.iter().map(|run| run.errors.left_out.abs())).unwrap() <= 0.13);
    let docs = include_str!("../../../docs/accuracy.md");
    assert!(docs.contains(&accuracy::markdown().unwrap()), "renew it with the `fit_training` example");
}

#[test]
fn every_published_run_fits_if_need_be_with_recomputation() {
    for record in published::records() {
        let model = record.model().unwrap();
        let run = step_of(&model);
        assert_eq!(run.broken_rules, [], "{}", record.name);
        if !run.fits() {
            assert_eq!(run.layout.recompute, Recompute::None, "{}", record.name);
            let recomputing = Edit::SetAll(vec![("training.recompute".to_owned(), "full".to_owned())]);
            assert!(step_of(&edited(&model, &recomputing)).fits(), "{}", record.name);
        }
    }
}

/// Korthikanti et al. give 34 + 5as/h bytes for each hidden value of a layer, and the first stage keeps all 96
/// layers' worth.
#[test]
fn memory_and_the_bubble_follow_their_closed_forms() {
    let report = trained(&dgx(8, &format!("{GPT_3_LAYOUT}; flash_attention = false")));
    let state = 16.0 * GPT_3_PARAMETERS_PER_GPU;
    let bytes_per_value = 34.0 + 5.0 * 96.0 * 2048.0 / GPT_3_HIDDEN;
    let activations = 96.0 * 2048.0 * GPT_3_HIDDEN * bytes_per_value / 8.0;
    assert_close(report.memory_bytes, state + activations);

    assert_close(report.step_s, report.compute_s + report.exposed_communication_s + report.bubble_s);
    let busy_s = report.step_s - report.bubble_s;
    assert_within(0.05, report.bubble_s / busy_s, 7.0 / 64.0);
}

/// ZeRO keeps 4 + 12/n of a parameter's 16 bytes on each of n copies. A context group divides the activations.
#[test]
fn sharding_and_context_parallelism_save_what_their_closed_forms_say() {
    let memory = |more: &str| trained(&dgx(16, &format!("{GPT_3_LAYOUT}; {more}"))).memory_bytes;
    let unsharded = memory("sharding = 'none'");
    let optimizer_sharded = memory("sharding = 'optimizer'");
    assert_close(unsharded - optimizer_sharded, 6.0 * GPT_3_PARAMETERS_PER_GPU);
    assert!(memory("sharding = 'full'") < optimizer_sharded);
    assert_close(unsharded - memory("context_parallel = 2"), 96.0 * 1024.0 * GPT_3_HIDDEN * 34.0 / 8.0);
}

#[test]
fn oversubscription_slows_experts_more_than_a_pipeline() {
    fn step_time(oversubscription: u32, layout: &str) -> Seconds {
        let keys = format!(
            "nodes = 32; switch_ports = 40; oversubscription = {oversubscription}; [node]; model = 'dgx-h100'; \
            [training]; model = 'large-moe'; tensor_parallel = 8; {layout}"
        );
        step_of(&fabric("clos", &keys)).step_time()
    }
    let slowdown = |layout: &str| step_time(4, layout) / step_time(1, layout);
    let of_experts = slowdown("expert_parallel = 32; expert_tensor_parallel = 8");
    let of_pipeline = slowdown("pipeline_parallel = 32");
    assert!(of_experts > 1.3, "{of_experts}");
    assert!(of_pipeline < 1.02, "{of_pipeline}");
}

#[test]
fn a_model_that_does_not_fit_says_by_how_much_and_what_would() {
    let crowded = dgx(8, "[training]; tensor_parallel = 1; overlap = false");
    let plan = plans::plan(&crowded, Topic::Training).unwrap();
    assert_says(&plan.sentence, "too much. It would fit as ");
    let mended = trained(&edited(&crowded, &plan.actions[0].edit));
    assert!(mended.fits);
    assert!(mended.suggestion.is_none());

    // 6.5 TB of state alone need 86 GPUs.
    let largest_llama = "[training]; model = 'llama-3-405b'";
    assert_eq!(trained(&dgx(1, largest_llama)).gpus_needed, Some(128));
    assert!(trained(&dgx(16, largest_llama)).fits);
}

#[test]
fn a_layout_that_does_not_divide_is_refused_at_its_line() {
    let error = |keys: &str| plans::train(&dgx(4, &format!("[training]; {keys}"))).unwrap_err().to_string();
    assert_says(
        &error("tensor_parallel = 4; pipeline_parallel = 3"),
        "line 8, column 1: tensor 4 × context 1 × pipeline 3 is 12, which does not divide the 32 GPUs",
    );
    assert_says(&error("expert_parallel = 4"), "must divide both the 1 expert");
    assert_says(&error("data_parallel = 32; global_batch = 8"), "too small for 32 replicas");
}

#[test]
fn each_stage_of_zero_keeps_what_its_closed_form_says() {
    let memory = |sharding: &str| trained(&dgx(16, &format!("{GPT_3_LAYOUT}; sharding = '{sharding}'"))).memory;
    let whole = 2.0 * GPT_3_PARAMETERS_PER_GPU;
    // Two replicas keep half each, and two of the twelve layers are held whole while they are worked on.
    let sharded = whole * (1.0 / 2.0 + 2.0 / 12.0);
    for (sharding, weights, gradients) in
        [("optimizer", whole, whole), ("gradients", whole, sharded), ("full", sharded, sharded)]
    {
        let memory = memory(sharding);
        assert_close(memory.weights_bytes, weights);
        assert_close(memory.gradients_bytes, gradients);
        assert_close(memory.optimizer_bytes, 6.0 * GPT_3_PARAMETERS_PER_GPU);
    }
}

/// With one micro-batch and full recomputation, the activations are too small to matter.
#[test]
fn no_stage_holds_more_than_the_one_that_is_reported() {
    for (stages, virtual_stages) in [(63, 1), (32, 1), (21, 3), (8, 7), (3, 2)] {
        let layout = format!("pipeline_parallel = {stages}; virtual_stages = {virtual_stages}; data_parallel = 1");
        let keys = format!("[training]; model = 'deepseek-v3'; {layout}; recompute = 'full'; global_batch = 1");
        let report = trained(&dgx(8, &keys));
        assert!(report.memory.weights_bytes >= 2.0 * report.parameters / f64::from(stages), "{stages}");
        assert!(!report.fits);
    }
}

#[test]
fn the_replicas_that_a_refusal_offers_are_accepted_and_a_rounded_batch_is_told() {
    let layout = "[training]; model = 'qwen3-30b-a3b'; pipeline_parallel = 3; expert_parallel = 8";
    assert_says(&plans::train(&dgx(10, layout)).unwrap_err().to_string(), "give `data_parallel = 24`");
    let notes = trained(&dgx(10, &format!("{layout}; data_parallel = 24"))).notes;
    assert_says(&notes[0], "2,064 sequences of 4,096 tokens, rounded up from 2,048");
}

#[test]
fn gpipe_keeps_every_micro_batch_and_1f1b_one_for_each_stage() {
    let kept = |schedule: &str| {
        let keys = format!("{GPT_3_LAYOUT}; vocab = 1; schedule = '{schedule}'");
        trained(&dgx(8, &keys)).memory.activations_bytes
    };
    assert_within(1e-6, kept("gpipe") / kept("1f1b"), 64.0 / 8.0);
}

/// The rules are written out again here, from Megatron-LM's checks.
#[test]
fn the_search_picks_only_layouts_that_would_run() {
    let clusters = [("dgx-h100", 9), ("dgx-h100", 31), ("dgx-b200", 36), ("gb200-nvl72", 54)];
    for (node, nodes) in clusters {
        for model in ["llama-3-8b", "llama-3-70b", "gpt-3", "mixtral-8x7b", "qwen3-30b-a3b", "gpt-oss-120b"] {
            let Run { layout, transformer, .. } =
                step_of(&on_nodes(node, nodes, &format!("[training]; model = '{model}'")));
            let at_once = layout.data_parallel * layout.micro_batch;
            let rounds = if layout.virtual_stages > 1 { layout.pipeline_parallel } else { 1 };
            let expert_group = layout.expert_parallel * layout.expert_tensor_parallel;
            let remainders = [
                layout.global_batch % (at_once * rounds),
                transformer.heads % layout.tensor_parallel,
                transformer.kv_heads % layout.tensor_parallel,
                transformer.sequence % (2 * layout.context_parallel),
                transformer.experts % layout.expert_parallel,
                layout.gpus_per_stage() as u32 % expert_group,
            ];
            assert_eq!(remainders, [0; 6], "{model} on {nodes} {node}: {layout:?}");
            let stages = 0..layout.pipeline_parallel;
            assert_eq!(
                stages.map(|stage| layout.layers_of_stage(&transformer, stage)).sum::<u32>(),
                transformer.layers
            );
        }
    }
}

#[test]
fn a_named_layout_that_would_not_run_says_why_and_is_offered_one_that_would() {
    let model = dgx(9, "[training]; model = 'llama-3-8b'; tensor_parallel = 1; global_batch = 1024");
    let report = trained(&model);
    assert_eq!(report.broken_rules, ["a batch of 1,024 does not divide among 72 replicas with micro-batches of 1"]);
    let plan = plans::plan(&model, Topic::Training).unwrap();
    assert_says(&plan.sentence, "Megatron-LM would refuse this layout");
    assert!(trained(&edited(&model, &plan.actions[0].edit)).broken_rules.is_empty());
}

#[test]
fn experts_span_tensor_ranks_and_the_ends_of_an_uneven_pipeline_get_fewer_layers() {
    let keys = "model = 'qwen3-235b-a22b'; tensor_parallel = 2; pipeline_parallel = 8; expert_parallel = 32";
    let Run { layout, transformer, .. } = step_of(&dgx(32, &format!("[training]; {keys}")));
    assert_eq!((layout.data_parallel, layout.expert_tensor_parallel), (16, 1));
    let layers: Vec<u32> = (0..8).map(|stage| layout.layers_of_stage(&transformer, stage)).collect();
    assert_eq!(layers, [11, 12, 12, 12, 12, 12, 12, 11]);
}

#[test]
fn groups_lie_inside_nvlink_domains_or_are_said_to_straddle() {
    let on_racks = |racks: u32, keys: &str| on_nodes("gb200-nvl72", 18 * racks, &format!("[training]; {keys}"));
    let layout = "model = 'qwen3-235b-a22b'; expert_parallel = 64; pipeline_parallel";
    let model = on_racks(8, &format!("{layout} = 8; data_parallel = 64"));
    let inside = step_of(&model);
    assert!(inside.straddling.is_empty());
    assert_eq!(inside.idle_gpus, 64);
    for group in inside.ranks.chunks(64) {
        let domain_of = |place: usize| model.cluster.device(group[place].node).domain;
        assert!((0..64).all(|place| domain_of(place) == domain_of(0)));
    }

    // Of nine blocks of 64 over racks of 72, only the first and the last lie in one rack.
    let all_gpus = on_racks(8, &format!("{layout} = 9"));
    let [straddling] = step_of(&all_gpus).straddling[..] else { panic!() };
    assert_eq!((straddling.grouping, straddling.count, straddling.of), (Grouping::ExpertGroup, 7, 9));
    assert_says(&trained(&all_gpus).notes.join(" "), "Of the 9 expert groups, 7 straddle NVLink domains");
}

#[test]
fn gb200_trains_faster_than_as_many_b200() {
    for model in ["llama-3-405b", "deepseek-v3"] {
        let keys = format!("[training]; model = '{model}'");
        let rate = |node: &str, nodes: u32| step_of(&on_nodes(node, nodes, &keys)).tokens_per_second();
        assert!(rate("gb200-nvl72", 144) > rate("dgx-b200", 72), "{model}");
    }
}

#[test]
fn fp8_is_faster_where_the_gpu_has_it_and_is_reported_where_it_has_not() {
    let keys =
        |precision: &str| format!("[training]; model = 'llama-3-8b'; data_parallel = 8; precision = '{precision}'");
    let speed_up = trained(&dgx(1, &keys("bf16"))).step_s / trained(&dgx(1, &keys("fp8"))).step_s;
    assert!((1.1..2.0).contains(&speed_up), "{speed_up}");

    let [asked, plain] = ["8-bit", "16-bit"].map(|precision| trained(&on_nodes("dgx-a100", 1, &keys(precision))));
    assert_eq!(asked.step_s, plain.step_s);
    assert_says(&asked.notes.join(" "), "has no FP8");
    assert_says(&crate::refusal("[training]; precision = 'fp4'"), "training in 4 bits is not modelled");
}

#[test]
fn a_pipeline_too_long_to_play_is_refused() {
    let keys = "[training]; layers = 100000; pipeline_parallel = 64; virtual_stages = 1000; global_batch = 64000";
    assert_says(&plans::train(&dgx(8, keys)).unwrap_err().to_string(), "past the limit of 200,000 passes");
}
