//! Serving a model, against sums done on paper and the published runs.

use crate::{assert_close, assert_near, assert_says, fabric, model, refusal};
use sim_analysis::inference::published::{self, PublishedRun};
use sim_analysis::inference::{self, Allocation, Deployment, Kernels, Layout, Server, Serving, Sizing, experts};
use sim_analysis::model::Model;
use sim_analysis::transformer::Transformer;
use sim_base::units::{Dollars, Seconds};
use sim_engine::executor::InTurn;
use sim_engine::jobs;
use sim_engine::plans::{self, inference::accuracy};
use sim_scenario::presets;
use sim_view::jobs::ScheduleReport;

/// A GPU that delivers its whole data sheet, under a server that costs nothing.
const IDEAL: Kernels = Kernels {
    memory_efficiency: 1.0,
    cache_efficiency: 1.0,
    matmul_efficiency: 1.0,
    expert_efficiency: 1.0,
    attention_efficiency: 1.0,
    cuda_kernel_us: 0.0,
    rocm_kernel_us: 0.0,
    all_reduce_us: 0.0,
    step_us: 0.0,
    request_us: 0.0,
    front_end_us: 0.0,
    routing_correlation: 0.0,
};

/// Those of Llama 3 70B's 80 layers.
const LAYER_PARAMETERS: f64 = 80.0 * 8192.0 * (2.0 * 8192.0 + 2.0 * 1024.0 + 3.0 * 28_672.0);
const OUTPUT_PARAMETERS: f64 = 128_256.0 * 8192.0;
/// In 16 bits: a key and a value for each of 8 heads of 128, in 80 layers.
const CACHE_BYTES_PER_TOKEN: f64 = 2.0 * 2.0 * 1024.0 * 80.0;

fn dgx(nodes: u32, inference: &str) -> Model {
    fabric("rail-optimized", &format!("nodes = {nodes}; [node]; model = 'dgx-h100'; [inference]; {inference}"))
}

fn served(model: &Model) -> Serving {
    inference::serve(model).unwrap()
}

fn with_kernels(kernels: Kernels, model: &Model) -> Deployment {
    let mut server = Server::new(model).unwrap();
    server.kernels = kernels;
    server.deployment().unwrap()
}

/// Four nodes of one GPU with 200 GB.
fn own_gpus(rates: &str, inference: &str) -> Model {
    let gpu = format!("[gpus.own]; memory = '200 GB'; watts = 400; {rates}");
    fabric("star", &format!("nodes = 4; [node]; gpu = 'own'; gpus = 1; {gpu}; [inference]; {inference}"))
}

#[test]
fn a_step_that_waits_for_memory_reads_the_weights_and_the_cache_once() {
    let keys = "prompt_tokens = 4000; output_tokens = 200; batch = 4";
    let step = with_kernels(IDEAL, &own_gpus("memory_rate = '1 TB/s'; tflops = 1e6", keys)).performance.step;
    assert_near(step.weights.0, 2.0 * (LAYER_PARAMETERS + OUTPUT_PARAMETERS) / 1e12, 2e-3);
    assert_near(step.attention.0, 4.0 * 4100.0 * CACHE_BYTES_PER_TOKEN / 1e12, 1e-6);
}

#[test]
fn a_prompt_costs_two_flop_for_each_weight_and_every_other_request_waits_for_it() {
    let keys = "prompt_tokens = 1000; output_tokens = 500; batch = 11";
    let cluster = own_gpus("memory_rate = '100 TB/s'; tflops = 1", keys);
    let performance = with_kernels(IDEAL, &cluster).performance;
    let attention = 80.0 * 4.0 * 8192.0 * 1000.0 * 500.0;
    let prompt_s = (2.0 * LAYER_PARAMETERS * 1000.0 + 2.0 * OUTPUT_PARAMETERS + attention) / 1e12;
    assert_near(performance.interruption.0, 10.0 * prompt_s / 500.0, 1e-4);
    // The GPU is never idle, so a batch of requests takes their steps and all their prompts.
    let batch_s = 500.0 * performance.step.total().0 + 11.0 * prompt_s;
    assert_near(performance.tokens_per_second, 11.0 * 500.0 / batch_s, 1e-4);
}

#[test]
fn fixed_costs_grow_with_the_layers_and_no_number_of_gpus_divides_them() {
    let kernels = Kernels { cuda_kernel_us: 1.0, ..IDEAL };
    let fixed = |keys: &str| with_kernels(kernels, &dgx(1, keys)).performance.step.fixed;
    assert_close(fixed("gpus = 8") / fixed("gpus = 4"), 1.0);
    assert_close(fixed("gpus = 8") / fixed("gpus = 8; model = 'llama-3-8b'"), 80.0 / 32.0);
}

#[test]
fn a_pipeline_makes_room_and_does_not_make_one_request_faster() {
    let on_stages = |stages: u32, batch: u32| {
        let keys = format!("gpus = {stages}; tensor_parallel = 1; context = 2; batch = {batch}");
        with_kernels(IDEAL, &own_gpus("memory_rate = '1 TB/s'; tflops = 1e6", &keys))
    };
    let alone = on_stages(1, 1).performance.step;
    assert_close(on_stages(4, 1).performance.step.weights.0, alone.weights.0);
    assert_close(on_stages(4, 4).performance.step.weights.0, alone.weights.0);
    // Three stages have 27, 27 and 26 layers, and the longest sets the pace.
    assert_close(on_stages(3, 3).performance.step.weights.0, alone.weights.0 * 81.0 / 80.0);
    let held = 2.0 * (LAYER_PARAMETERS / 4.0 + OUTPUT_PARAMETERS) + 2.0 * CACHE_BYTES_PER_TOKEN / 4.0;
    assert_close(on_stages(4, 1).memory_per_gpu.0, held);
}

#[test]
fn only_counts_that_a_server_accepts_are_offered() {
    // The bytes fill less than three GPUs, and three do not divide 64 heads.
    let serving = served(&dgx(4, ""));
    assert!(serving.weights + serving.kv_cache < 3.0 * serving.usable_memory_per_gpu);
    assert_eq!(serving.fewest, Some(Allocation::Whole { gpus: 4, nodes: 1 }));
    assert_eq!(served(&dgx(1, "gpus = 3")).deployment.layout, Layout { tensor: 1, pipeline: 3, expert: 1 });
    assert_eq!(served(&dgx(2, "tensor_parallel = 2")).deployment.layout, Layout { tensor: 2, pipeline: 2, expert: 1 });

    for (keys, cause) in [
        ("tensor_parallel = 3", "must divide the 64 attention heads"),
        ("model = 'large-moe'; tensor_parallel = 6", "must divide the 8 KV heads, or be a multiple"),
        ("pipeline_parallel = 81", "must not exceed its 80 layers"),
        ("expert_parallel = 2", "must not exceed its 1 expert"),
        ("model = 'deepseek-v3'; tensor_parallel = 8; expert_parallel = 12", "must divide `tensor_parallel`"),
        ("gpus = 12; tensor_parallel = 8", "no server divides Llama 3 70B among 12 GPUs"),
        ("gpus = 2000", "`gpus` lies between 1 and 1024"),
        ("context = 100; prompt_tokens = 100", "less than the `context` of 100"),
    ] {
        let message = refusal(&format!("[fabric]; kind = 'star'; nodes = 2; [inference]; {keys}"));
        assert_says(&message, cause);
        assert_says(&message, "line ");
    }
    let too_many = inference::serve(&dgx(1, "gpus = 16")).unwrap_err().to_string();
    assert_says(&too_many, "16 GPUs, and here it can have 8");
}

#[test]
fn a_cache_is_divided_only_as_far_as_its_heads_go() {
    let cache_per_gpu = |keys: &str, requests: u32| {
        let memory = |batch: u32| {
            served(&dgx(2, &format!("{keys}; context = 1000; batch = {batch}"))).deployment.memory_per_gpu.0
        };
        memory(2 * requests) - memory(requests)
    };
    assert_close(cache_per_gpu("tensor_parallel = 4", 1), 1000.0 * CACHE_BYTES_PER_TOKEN / 4.0);
    assert_close(cache_per_gpu("tensor_parallel = 16", 1), 1000.0 * CACHE_BYTES_PER_TOKEN / 8.0);

    // Every GPU of a tensor group keeps the whole latent. With data-parallel attention, each keeps its own requests'.
    let latents = 1000.0 * 61.0 * (512.0 + 64.0) * 2.0;
    let deepseek = "model = 'deepseek-v3'; precision = 'fp8'; gpus = 16";
    assert_close(cache_per_gpu(&format!("{deepseek}; tensor_parallel = 16"), 16), 16.0 * latents);
    assert_close(cache_per_gpu(&format!("{deepseek}; tensor_parallel = 1; expert_parallel = 16"), 16), latents);

    // Half of the layers keep a window of 128 tokens.
    let windowed = served(&dgx(1, "model = 'gpt-oss-120b'; context = 1000; batch = 1")).kv_cache;
    assert_close(windowed.0, 18.0 * (1000.0 + 128.0) * 2.0 * 512.0 * 2.0);
}

#[test]
fn context_gives_the_length_that_is_missing() {
    for (keys, lengths) in [
        ("", [7168, 1024]),
        ("context = 800", [700, 100]),
        ("context = 800; prompt_tokens = 300", [300, 500]),
        ("context = 800; output_tokens = 300", [500, 300]),
        ("prompt_tokens = 300", [300, 1024]),
    ] {
        let request = served(&dgx(1, keys)).settings.request;
        assert_eq!([request.prompt_tokens, request.output_tokens], lengths, "{keys}");
    }
}

#[test]
fn a_batch_meets_the_experts_that_chance_gives_it() {
    let mixtral = Transformer::from_preset(Some("mixtral-8x7b")).unwrap();
    assert_close(experts::share_met(&mixtral, 3.0, 0.0), 1.0 - 0.75 * 0.75 * 0.75);
    assert_close(experts::share_met(&mixtral, 1.0, 0.1), 0.25);
    // Two picks with the chance p and the correlation ρ coincide with the chance p² + ρ p (1 − p).
    assert_close(experts::share_met(&mixtral, 2.0, 0.1), 0.5 - (0.0625 + 0.1 * 0.25 * 0.75));

    let cluster = own_gpus("memory_rate = '1 TB/s'; tflops = 1e6", "model = 'mixtral-8x7b'; batch = 1");
    let parameters_read = mixtral.active_parameters() - mixtral.embedding_parameters();
    assert_near(with_kernels(IDEAL, &cluster).performance.step.weights.0, 2.0 * parameters_read / 1e12, 1e-3);
}

fn two_nodes(nic_rate: &str, inference: &str) -> Model {
    let node = format!("[node]; model = 'dgx-h100'; nic_rate = '{nic_rate}'");
    fabric("rail-optimized", &format!("nodes = 2; {node}; [inference]; {inference}"))
}

#[test]
fn tokens_go_to_their_experts_over_the_fabric() {
    let keys = "model = 'deepseek-v3'; precision = 'fp8'; tensor_parallel = 1; expert_parallel = 16; \
        context = 8; batch = 4096";
    let communication = served(&two_nodes("10 Gb/s", keys)).deployment.performance.step.communication;
    // In 58 layers, each GPU sends 256 tokens to 8 experts in 8 bits and gets them back in 16. Half leave the node.
    let bits_on_nic = 58.0 * 256.0 * 8.0 * 7168.0 * (8.0 + 16.0) / 2.0;
    let at_line_rate = bits_on_nic / 10e9;
    assert!((1.0..1.2).contains(&(communication.0 / at_line_rate)), "{communication} against {at_line_rate}");
}

#[test]
fn with_separate_prefill_the_cache_crosses_the_fabric_and_nothing_interrupts() {
    let keys = "gpus = 4; prompt_tokens = 8000; output_tokens = 100; batch = 32";
    let together = served(&two_nodes("100 Gb/s", keys)).deployment;
    let separately = |nic_rate| served(&two_nodes(nic_rate, &format!("{keys}; separate_prefill = true"))).deployment;
    let apart = separately("100 Gb/s");
    assert_eq!(apart.performance.inter_token(), together.performance.step.total());
    assert!(apart.cost_per_hour > together.cost_per_hour);

    let bits_per_gpu = 8.0 * 8000.0 * CACHE_BYTES_PER_TOKEN / 4.0;
    let transfer = |deployment: &Deployment| deployment.performance.prefill_pool.unwrap().transfer;
    assert_near(transfer(&apart).unwrap().0, bits_per_gpu / 100e9, 0.06);

    // Over slow links, the transfers set the pace.
    let starved = separately("1 Gb/s").performance;
    assert_near(starved.requests_per_second, 1e9 / bits_per_gpu, 0.06);

    let without_room = served(&dgx(1, "gpus = 8; separate_prefill = true"));
    assert_eq!(transfer(&without_room.deployment), None);
}

#[test]
fn requests_queue_when_the_cache_is_full() {
    let with_batch = |batch: u32| {
        let keys = format!("gpus = 1; context = 10000; batch = {batch}");
        served(&own_gpus("memory_rate = '1 TB/s'; tflops = 500", &keys)).deployment
    };
    let room = 180e9 - 2.0 * (LAYER_PARAMETERS + 2.0 * OUTPUT_PARAMETERS);
    let places = (room / (10_000.0 * CACHE_BYTES_PER_TOKEN)) as u32;
    let full = with_batch(places).performance;
    let doubled = with_batch(2 * places).performance;
    assert_eq!(doubled.running, places);
    assert_eq!(doubled.tokens_per_second, full.tokens_per_second);
    assert_close(doubled.queueing.0, f64::from(places) / full.requests_per_second);
    assert!(full.queueing < Seconds(1e-9));
}

#[test]
fn replicas_run_the_largest_batch_that_meets_the_targets() {
    let keys = "gpus = 8; context = 2000; requests_per_second = 500";
    let sizing = |target: &str| served(&dgx(1, &format!("{keys}; {target}"))).sizing.unwrap();
    let at_batch = |batch: u32| served(&dgx(1, &format!("{keys}; batch = {batch}"))).deployment.performance;

    let Sizing::Met(fleet) = sizing("inter_token_target = '30 ms'") else { panic!("30 ms can be met") };
    assert!(at_batch(fleet.each.batch).inter_token() <= Seconds(0.03));
    assert!(at_batch(fleet.each.batch + 1).inter_token() > Seconds(0.03));
    let rate_of = |replicas: u64| replicas as f64 * at_batch(fleet.each.batch).requests_per_second;
    assert!(rate_of(fleet.replicas - 1) < 500.0 && 500.0 <= rate_of(fleet.replicas));

    assert!(matches!(sizing("first_token_target = '1 ms'"), Sizing::Missed(_)));
}

#[test]
fn one_spark_holds_a_model_in_8_bits_and_it_takes_two_in_16() {
    let sparks = presets::named("two-sparks").unwrap().text;
    let serving = served(&model(sparks));
    assert_close(serving.kv_cache.0, 8.0 * 8192.0 * CACHE_BYTES_PER_TOKEN);
    assert_close(serving.weights.0, LAYER_PARAMETERS + 2.0 * 2.0 * OUTPUT_PARAMETERS);

    let [one, two] = &serving.by_size[..] else { panic!("{serving:?}") };
    assert_eq!(one.cost_per_hour, Dollars(0.79));
    assert_eq!(two.cost_per_hour, Dollars(1.79));
    assert!((1.5..2.0).contains(&(two.performance.tokens_per_second / one.performance.tokens_per_second)));
    assert!(two.cost_per_million_tokens() > one.cost_per_million_tokens());

    assert_eq!(served(&model(&sparks.replace("8-bit", "16-bit"))).fewest.unwrap().gpus(), 2);

    let too_large = plans::infer(&model(&format!("{sparks}model = 'llama-3-405b'"))).unwrap();
    assert!(!too_large.report.fits);
    assert_says(&too_large.plan.sentence, "would fit on 4 GPUs in 4 nodes");

    let small = served(&model(&format!("{sparks}model = 'llama-3-8b'")));
    assert_eq!(small.by_size[0].allocation, Allocation::Shared { parts: 4 });
}

#[test]
fn a_slow_gpu_holds_its_replica_back() {
    let weights_time = |more: &str| served(&dgx(1, more)).deployment.performance.step.weights;
    assert_close(weights_time("[edits]; change.'node1/gpu2'.speed = 0.5") / weights_time(""), 2.0);
}

fn with_service(inference: &str, job: &str) -> ScheduleReport {
    let model = dgx(16, &format!("{inference}; [[workload.jobs]]; kind = 'inference'; {job}"));
    jobs::play(&model, None, &InTurn).unwrap().report(&model)
}

#[test]
fn a_live_service_has_the_replicas_that_the_model_needs() {
    let keys = "model = 'llama-3-8b'; context = 2000; batch = 1; gpus = 1";
    let replica = served(&dgx(1, keys)).deployment.performance;
    // With one place and no time to wait, a request is late whenever the replica is busy, which may be 1% of the time.
    let target = format!("latency_target = '{} s'", replica.prefill.0 + 1e-9);
    let peak = 9.5 * 0.01 * replica.requests_per_second;
    let report =
        with_service(keys, &format!("gpus = 1; submit = '15 h'; run_time = '1 h'; peak_requests = {peak}; {target}"));
    assert_eq!(report.job_count, 10);
    assert_near(report.late_requests.unwrap(), 0.0095, 0.01);

    let replicas = |keys: &str| with_service(keys, "gpus = 4; peak_requests = 5").job_count;
    assert!(replicas("model = 'llama-3-70b'; context = 2000") > replicas("model = 'llama-3-8b'; context = 2000"));
}

#[test]
fn a_service_that_cannot_serve_the_model_is_rejected_with_the_cause() {
    let cause = |job: &str| format!("{:?}", with_service("model = 'llama-3-70b'", job).unfinished_examples);
    assert_says(&cause("gpus = 1"), "serving Llama 3 70B takes 144 GB on each GPU of a replica, which has 77 GB");
    assert_says(&cause("gpus = 4; latency_target = '10 ms'"), "to its first token, and the target is 10 ms");
    assert_eq!(cause("gpus = 1; service_time = '50 ms'"), "[]");
}

#[test]
fn published_runs_fit_and_are_matched_with_their_source_left_out() {
    for run in PublishedRun::all() {
        assert!(served(&run.model().unwrap()).deployment.fits(), "{}", run.name);
    }
    let accuracy = published::accuracy().unwrap();
    assert!(accuracy.fitted.median_error <= 0.15 && accuracy.left_out.median_error <= 0.15);
    assert!(accuracy.fitted.coverage >= 0.75 && accuracy.range_width <= 1.7);
    let docs = include_str!("../../../docs/accuracy.md");
    assert!(docs.contains(&accuracy::markdown().unwrap()), "renew it with the `fit_inference` example");
}
