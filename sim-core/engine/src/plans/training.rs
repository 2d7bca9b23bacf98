//! A training run in words and figures.

use super::layout;
use super::wording::{estimate, setting};
use sim_analysis::model::Model;
use sim_analysis::training::{Exposed, Grouping, Run, Step, TimedLayout};
use sim_base::MODEL_REVISION;
use sim_base::certainty::Certainty;
use sim_base::units::Seconds;
use sim_base::words::{counted, grouped, in_words, percent, rounded};
use sim_view::edit::Edit;
use sim_view::figure::Figure;
use sim_view::picture::Marked;
use sim_view::plans::{Action, Colouring, Plan, Suggestion, Table, TimePart, TrainingReport};
use sim_view::tabs::View;

/// How long a planned job stays in the live workload, since its whole run would take months.
const LIVE_RUN_TIME: Seconds = Seconds(2.0 * Seconds::HOUR.0);

const GROUPINGS: [(Grouping, &str); 4] = [
    (Grouping::PipelineStage, "pipeline stage"),
    (Grouping::Replica, "model replica"),
    (Grouping::TensorGroup, "tensor group"),
    (Grouping::ExpertGroup, "expert group"),
];

pub fn plan(run: &Run, model: &Model) -> Plan {
    let mut notes = Vec::new();
    if run.fits() && !run.is_layout_named {
        notes.push("The scenario names no layout, so this is the fastest that was found.".to_owned());
    }
    if model.scenario().training.narrows_the_search() {
        let note = "Only layouts with the given micro-batch, virtual stages, recomputation or sharding were tried.";
        notes.push(note.to_owned());
    }
    Plan {
        sentence: if run.fits() { sentence_if_it_fits(run) } else { sentence_if_too_large(run) },
        figures: figures(run),
        split: split(&run.step),
        tables: vec![exposed_table(&run.step.exposed)],
        charts: Vec::new(),
        notes,
        actions: actions(run, model),
        groups: colourings(run),
    }
}

pub fn report(run: &Run) -> TrainingReport {
    TrainingReport {
        step_s: run.step.total().0,
        compute_s: run.step.compute.0,
        exposed_communication_s: run.step.exposed.total().0,
        bubble_s: run.step.bubble.0,
        certainty: Certainty::Estimate,
        model: run.transformer.title().to_owned(),
        parameters: run.transformer.parameters(),
        gpus: run.layout.gpus(),
        layout: layout::report(&run.layout),
        utilisation: run.mfu(),
        tokens_per_s: run.tokens_per_second(),
        days: run.duration().days(),
        memory_bytes: run.memory.total().0,
        usable_memory_bytes: run.usable_memory().0,
        fits: run.fits(),
        suggestion: run.suggestion.as_ref().map(suggestion_report),
        gpus_needed: run.gpus_needed,
        gain_over_nccl: run.gain_over_nccl,
        model_revision: MODEL_REVISION,
        _non_exhaustive: (),
    }
}

fn suggestion_report(better: &TimedLayout) -> Suggestion {
    Suggestion { layout: layout::report(&better.layout), step_s: better.step_time.0, _non_exhaustive: () }
}

/// Such as `On 256 GPUs as tensor 8 × data 32`.
fn opening(run: &Run) -> String {
    format!("On {} as {}", counted(run.layout.gpus(), "GPU"), layout::describe(&run.layout))
}

fn sentence_if_it_fits(run: &Run) -> String {
    let opening = opening(run);
    let title = run.transformer.title();
    let step = run.step.total();
    let tokens = in_words(run.transformer.training_tokens);
    let duration = run.duration();
    let mut sentence =
        format!("{opening}, a step of {title} takes an estimated {step}, and {tokens} tokens take {duration}.");
    if let Some(better) = &run.suggestion {
        sentence += &format!(" With {} it would take {}.", layout::describe(&better.layout), better.step_time);
    }
    sentence
}

fn sentence_if_too_large(run: &Run) -> String {
    let remedy = if let Some(fitting) = &run.suggestion {
        format!("It would fit as {}, at {} a step.", layout::describe(&fitting.layout), fitting.step_time)
    } else if let Some(gpus) = run.gpus_needed {
        format!("No layout fits here; one would on {}.", counted(gpus, "GPU"))
    } else {
        "No layout fits on any number of these GPUs: try a shorter sequence or a smaller model.".to_owned()
    };
    let opening = opening(run);
    let title = run.transformer.title();
    let needed = run.memory.total();
    let excess = run.excess_memory();
    format!("{opening}, {title} does not fit: each GPU would need {needed}, which is {excess} too much. {remedy}")
}

pub fn figures(run: &Run) -> Vec<Figure> {
    let mut figures = vec![step_figure(run), tokens_figure(run), mfu_figure(run), memory_figure(run), days_figure(run)];
    if let Some(gain) = run.gain_over_nccl {
        figures.push(vccl_gain_figure(gain));
    }
    figures
}

fn step_figure(run: &Run) -> Figure {
    let label = if run.fits() { "Step" } else { "Step, if it fitted" };
    let time = run.step.total();
    let how = format!(
        "{} micro-batches of kernels at fitted shares of the GPU's rates, the collectives on the real routes \
        less what overlap hides, and the pipeline's bubble.",
        run.layout.micro_batches()
    );
    estimate("step", label, time.0, time).explained("The time to train on one batch.", how)
}

fn tokens_figure(run: &Run) -> Figure {
    let rate = run.tokens_per_second();
    let sequences = grouped(run.layout.global_batch);
    let tokens = grouped(run.transformer.sequence);
    let how = format!("{sequences} sequences of {tokens} tokens a step.");
    estimate("tokens", "Tokens per second", rate, in_words(rate)).explained("How fast the whole job trains.", how)
}

fn mfu_figure(run: &Run) -> Figure {
    let mfu = run.mfu();
    estimate("flops-utilisation", "MFU", mfu, percent(mfu)).explained(
        "Model FLOPs utilisation: the model's own arithmetic, as a share of the GPUs' peak.",
        "Six operations for each parameter that a token meets, and causal attention. Recomputation does not count.",
    )
}

fn memory_figure(run: &Run) -> Figure {
    let total = run.memory.total();
    let how = format!(
        "{} of weights, gradients and optimizer state and {} of activations, of {} usable.",
        run.memory.state,
        run.memory.activations,
        run.usable_memory()
    );
    estimate("memory", "Memory per GPU", total.0, total).explained("What the fullest GPU holds.", how)
}

fn days_figure(run: &Run) -> Figure {
    let days = run.duration().days();
    let value = format!("{} d", rounded(days, 3));
    let how = format!("{} tokens; see Reliability for what failures add.", in_words(run.transformer.training_tokens));
    estimate("days", "Days to train", days, value).explained("The time for all tokens, with no failures.", how)
}

fn vccl_gain_figure(gain: f64) -> Figure {
    let value = format!("{:.2}% (published: up to 5.28%)", 100.0 * gain);
    estimate("vccl-gain", "Gain over NCCL", gain, value).explained(
        "How much faster VCCL trains.",
        "Only its lower latency is modelled. The publisher's figure also has its freeing of the GPU's cores.",
    )
}

fn split(step: &Step) -> Vec<TimePart> {
    let part = |label: &str, time| TimePart { label: label.to_owned(), time };
    vec![
        part("compute", step.compute),
        part("exposed communication", step.exposed.total()),
        part("pipeline bubble", step.bubble),
    ]
}

fn exposed_table(exposed: &Exposed) -> Table {
    let kinds = [
        ("tensor", exposed.tensor),
        ("context", exposed.context),
        ("expert", exposed.expert),
        ("pipeline", exposed.pipeline),
        ("data", exposed.data),
    ];
    let mut table = Table::new(&["Exposed traffic", "Per step"]);
    for (kind, time) in kinds {
        if time > Seconds::ZERO {
            table.rows.push(vec![kind.to_owned(), time.to_string()]);
        }
    }
    table
}

fn actions(run: &Run, model: &Model) -> Vec<Action> {
    let set_layout =
        |label: &str, layout| Action { label: label.to_owned(), edit: layout::as_edit(layout), then_show: None };
    let mut actions = Vec::new();
    if let Some(better) = &run.suggestion {
        actions.push(set_layout("Use the suggested layout", &better.layout));
    } else if !run.is_layout_named {
        actions.push(set_layout("Keep this layout, to change it", &run.layout));
    }
    if run.fits() {
        let label = "Run two hours of it under Jobs".to_owned();
        actions.push(Action { label, edit: add_as_job(run, model), then_show: Some(View::LiveJobs) });
    }
    actions
}

fn add_as_job(run: &Run, model: &Model) -> Edit {
    let node_count = run.rank_nodes.chunk_by(|a, b| a == b).count();
    let pattern = if run.layout.expert_parallel > 1 { "all-to-all" } else { "ring" };
    Edit::Append {
        list: vec!["workload".to_owned(), "jobs".to_owned()],
        entry: vec![
            setting("name", run.transformer.title()),
            setting("nodes", node_count),
            setting("run_time", format!("{} s", LIVE_RUN_TIME.0)),
            setting("communication", format!("{:.3}", run.network_share(model))),
            setting("pattern", pattern),
        ],
    }
}

/// One for each kind of parallelism that the layout uses.
fn colourings(run: &Run) -> Vec<Colouring> {
    let mut colourings = Vec::new();
    for (grouping, label) in GROUPINGS {
        if run.layout.degree(grouping) == 1 {
            continue;
        }
        let mut nodes = Vec::new();
        for (rank, &node) in run.rank_nodes.iter().enumerate() {
            let is_first_of_node = rank == 0 || run.rank_nodes[rank - 1] != node;
            if is_first_of_node {
                nodes.push((node, run.layout.group_of(grouping, rank)));
            }
        }
        let legend = vec![(0, format!("a {label}, by each node's first GPU; colours repeat"))];
        colourings.push(Colouring { label: label.to_owned(), marked: Marked { nodes, legend, ..Marked::default() } });
    }
    colourings
}
