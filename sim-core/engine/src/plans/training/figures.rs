//! The figures of a training run.

use crate::plans::wording::estimate;
use sim_analysis::training::Run;
use sim_base::words::{counted, grouped, in_words, percent, rounded};
use sim_view::collectives::DIGITS_WITHIN_RANGE;
use sim_view::figure::Figure;

pub fn figures(run: &Run) -> Vec<Figure> {
    let mut figures = vec![step_figure(run), tokens_figure(run), mfu_figure(run), memory_figure(run), days_figure(run)];
    if let Some(gain) = run.gain_over_nccl {
        figures.push(vccl_gain_figure(gain));
    }
    figures
}

/// Such as `12 s to 16 s`.
pub fn step_range(run: &Run) -> String {
    let range = run.step_range();
    format!("{} to {}", range.low.to_digits(DIGITS_WITHIN_RANGE), range.high.to_digits(DIGITS_WITHIN_RANGE))
}

fn step_figure(run: &Run) -> Figure {
    let label = if run.fits() { "Step" } else { "Step, if it fitted" };
    let time = run.step_time();
    let how = format!(
        "The passes of {} and their collectives are played as dependent tasks on the real routes, with kernels at \
        fitted shares of the GPU's rates. The range is meant to hold four in five real runs.",
        counted(run.layout.micro_batches() as usize, "micro-batch")
    );
    let mut figure = estimate("step", label, time.0, time).explained("The time to train on one batch.", how);
    figure.range = Some(step_range(run));
    figure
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
    let how = format!(
        "Six operations for each parameter that a token meets, and causal attention, over the {} peak of the GPUs that \
        the layout uses. Recomputation does not count.",
        run.layout.precision
    );
    let meaning = "Model FLOPs utilisation: the model's own arithmetic, as a share of the GPUs' peak.";
    estimate("flops-utilisation", "MFU", mfu, percent(mfu)).explained(meaning, how)
}

fn memory_figure(run: &Run) -> Figure {
    let memory = &run.memory;
    let total = memory.total();
    let how = format!(
        "A GPU of stage {} holds {} of weights, {} of gradients, {} of optimizer state and {} of activations. It has \
        {} for those.",
        memory.stage + 1,
        memory.weights,
        memory.gradients,
        memory.optimizer,
        memory.activations,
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
        "The same step is played under both libraries. VCCL's sends have less latency, and take none of the GPU's SMs \
        from the kernels that run beside them.",
    )
}
