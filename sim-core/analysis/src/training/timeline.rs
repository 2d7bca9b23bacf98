//! Plays a step on the transfer engine, and keeps what each stage did when.
//!
//! A step with very many micro-batches repeats itself in the middle. Then two shorter steps are played, one round of
//! micro-batches apart, and the rounds that are missing each add the difference between those.

use super::compute::Compute;
use super::exchange::Exchange;
use super::kernels::{Kernels, Passes};
use super::layout::Layout;
use super::sharing::Sharing;
use super::step::{Step, busiest_stage};
use super::tasks::{Activity, Chunk, Label, Recipe, Resources, Tasks};
use crate::transformer::Transformer;
use sim_base::error::{Error, Result};
use sim_base::limits;
use sim_base::units::{Seconds, Volume};
use sim_fabric::flow::{self, Played};
use sim_scenario::catalog::GpuEntry;

/// A step of up to so many passes is played whole.
const PASSES_PLAYED_WHOLE: u64 = 8192;
/// After two rounds of one micro-batch per stage, the pipeline is full and a third round is like any other.
const MIN_ROUNDS: u32 = 3;

/// How much of a long step is played.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// As much as is worth looking at.
    Ample,
    /// As little as gives its time, for comparing many steps.
    Brief,
}

/// A stretch of one activity on one stage.
#[derive(Debug, Clone, Copy)]
pub struct Event {
    pub stage: u32,
    pub activity: Activity,
    /// From 0. None for what belongs to the whole step.
    pub micro_batch: Option<u32>,
    pub virtual_stage: Option<u32>,
    pub start: Seconds,
    pub end: Seconds,
    /// It is on the chain of tasks, each waiting for the one before, that sets the step's time.
    pub is_critical: bool,
    /// For a transfer: its place among the flows, and the bytes that it sends.
    pub(super) sent: Option<(usize, Volume)>,
}

#[derive(Debug, Clone)]
pub struct Timeline {
    /// With all of its micro-batches.
    pub step: Step,
    /// The part of the step's compute in which the GPU waits for its host.
    pub host_wait: Seconds,
    /// Those that `events` has, which may be fewer than the step has.
    pub micro_batches: u32,
    /// Stage by stage. There are none if the extent is brief.
    pub events: Vec<Event>,
    /// When the last event ends.
    pub end: Seconds,
}

/// A model under a layout, on GPUs whose routes are known.
#[derive(Clone, Copy)]
pub(super) struct Player<'a> {
    pub kernels: &'a Kernels,
    pub gpu: &'a GpuEntry,
    pub transformer: &'a Transformer,
    pub layout: &'a Layout,
    /// By stage: the share of its usual speed at which its slowest GPU runs.
    pub speeds: &'a [f64],
    pub sharing: &'a Sharing,
    /// The library's plain sends run on SMs, as its collectives do.
    pub sends_take_sms: bool,
}

/// Refuses a pipeline whose shortest timeline is too long to play.
pub(super) fn check_length(layout: &Layout) -> Result<()> {
    let passes = passes_per_micro_batch(layout) * u64::from(micro_batches_played(layout, Extent::Brief));
    limits::PASSES.check(passes).map_err(|error| error.under(&["pipeline_parallel"]))
}

fn passes_per_micro_batch(layout: &Layout) -> u64 {
    2 * u64::from(layout.chunk_count())
}

/// It leaves out whole rounds.
fn micro_batches_played(layout: &Layout, extent: Extent) -> u32 {
    let all = layout.micro_batches();
    let round = layout.pipeline_parallel;
    let affordable = if extent == Extent::Ample { PASSES_PLAYED_WHOLE / passes_per_micro_batch(layout) } else { 0 };
    let wanted = round.saturating_mul(MIN_ROUNDS).max(affordable as u32);
    let spare = all.saturating_sub(wanted);
    all - (spare - spare % round)
}

impl Player<'_> {
    pub fn play(&self, extent: Extent) -> Result<Timeline> {
        let layout = self.layout;
        let recipe = self.recipe();
        let micro_batches = micro_batches_played(layout, extent);
        let tasks = recipe.tasks(micro_batches);
        let played = play_tasks(&recipe, &tasks)?;
        let busiest = busiest_stage(&played, &tasks.labels, layout.pipeline_parallel);
        let mut step = Step::of(&played, &tasks.labels, busiest);

        let round = layout.pipeline_parallel;
        let missing_rounds = (layout.micro_batches() - micro_batches) / round;
        if missing_rounds > 0 {
            let fewer = recipe.tasks(micro_batches - round);
            let shorter = Step::of(&play_tasks(&recipe, &fewer)?, &fewer.labels, busiest);
            step = step.extended(&shorter, missing_rounds.into());
        }

        let mut host_wait = Seconds::ZERO;
        for chunk in layout.chunks_of(step.busiest_stage) {
            let Passes { forward, backward } = recipe.chunks[chunk as usize].work;
            host_wait += f64::from(layout.micro_batches()) * (forward.host_wait + backward.host_wait);
        }
        let events = if extent == Extent::Ample { events(layout, &tasks, &played) } else { Vec::new() };
        Ok(Timeline { step, host_wait, micro_batches, events, end: played.end() })
    }

    fn recipe(&self) -> Recipe<'_> {
        let Self { kernels, transformer, layout, .. } = *self;
        let compute = Compute::new(kernels, self.gpu, transformer, layout);
        let mut optimizer_times = Vec::new();
        let mut bucket_sizes = Vec::new();
        for (stage, &speed) in (0..).zip(self.speeds) {
            optimizer_times.push(compute.optimizer(stage) / speed);
            bucket_sizes.push(Exchange::OF_WEIGHTS.map(|exchange| exchange.bucket(transformer, layout, stage)));
        }

        let mut chunks = Vec::new();
        for chunk in 0..layout.chunk_count() {
            let stage = (chunk % layout.pipeline_parallel) as usize;
            let speed = self.speeds[stage];
            let Passes { forward, backward } = compute.chunk(chunk);
            let held = layout.parameters_of_chunk(transformer, chunk);
            let mut buckets = [0.0; 2];
            for (index, exchange) in Exchange::OF_WEIGHTS.into_iter().enumerate() {
                buckets[index] = exchange.parameters_among(held) / bucket_sizes[stage][index].max(1.0);
            }
            chunks.push(Chunk {
                work: Passes { forward: forward.at_speed(speed), backward: backward.at_speed(speed) },
                layers: layout.layers_of_chunk(transformer, chunk).len() as u32,
                buckets,
            });
        }

        let sm_share = |exchange: Exchange| {
            let is_free = exchange.is_made_of_sends() && !self.sends_take_sms;
            let overlaps = if exchange == Exchange::Dispatch { layout.expert_overlap } else { layout.overlap };
            if is_free || !overlaps { 0.0 } else { kernels.communication_sm_share }
        };
        let resources = Resources::new(layout, self.sharing, sm_share);
        Recipe { layout, chunks, optimizer_times, tensor_overlap_share: kernels.tensor_overlap_share, resources }
    }
}

fn play_tasks(recipe: &Recipe, tasks: &Tasks) -> Result<Played> {
    let played = flow::play(&recipe.resources.capacities, &tasks.list, &[]);
    played.map_err(|_| Error::new("a step would never end, because a link that it needs carries nothing"))
}

fn events(layout: &Layout, tasks: &Tasks, played: &Played) -> Vec<Event> {
    let mut is_critical = vec![false; tasks.list.len()];
    for task in played.critical_path() {
        is_critical[task] = true;
    }
    let mut events: Vec<Event> = Vec::new();
    let mut last_kernels = None;
    for (index, span) in played.spans.iter().enumerate() {
        let Some(Label { stage, activity, pass, flow, .. }) = tasks.labels[index] else { continue };
        let bytes = tasks.list[index].transfer.map_or(Volume::ZERO, |transfer| transfer.size);
        let event = Event {
            stage,
            activity,
            micro_batch: pass.map(|pass| pass.micro_batch),
            virtual_stage: pass.map(|pass| pass.chunk / layout.pipeline_parallel),
            start: span.start,
            end: span.end,
            is_critical: is_critical[index],
            sent: flow.map(|flow| (flow, bytes)),
        };
        if flow.is_none() {
            if let Some(earlier) = last_kernels.map(|place: usize| &mut events[place])
                && event.continues(earlier)
            {
                earlier.end = event.end;
                continue;
            }
            last_kernels = Some(events.len());
        }
        events.push(event);
    }
    events.retain(|event| event.end > event.start);
    events
}

impl Event {
    /// Whether it is more of the same pass, with no wait between.
    fn continues(&self, earlier: &Self) -> bool {
        let is_same_pass = self.micro_batch == earlier.micro_batch && self.virtual_stage == earlier.virtual_stage;
        let is_alike = self.stage == earlier.stage && self.activity == earlier.activity;
        is_same_pass && is_alike && self.is_critical == earlier.is_critical && self.start == earlier.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::training::compute::Work;
    use crate::training::sharing::SharedFlow;
    use sim_base::ids::LinkId;
    use sim_fabric::flow::Demand;
    use sim_scenario::schema::plan::{Schedule, Sharding, Training};

    const FORWARD: Seconds = Seconds(1.0);
    const BACKWARD: Seconds = Seconds(2.0);

    fn pipeline(schedule: Schedule, stages: u32, virtual_stages: u32, micro_batches: u32) -> Layout {
        let given = Training::default();
        let undivided = Layout::undivided(&given, &Transformer::new(&given).unwrap(), 1);
        Layout { schedule, pipeline_parallel: stages, virtual_stages, global_batch: micro_batches, ..undivided }
    }

    /// Every stage takes `FORWARD` and `BACKWARD` for a micro-batch, and each transfer takes this share of its SMs.
    fn step_of(layout: &Layout, sharing: &Sharing, sm_share: f64) -> Step {
        let part = |time: Seconds| Work { rest: time / f64::from(layout.virtual_stages), ..Work::default() };
        let chunk = Chunk {
            work: Passes { forward: part(FORWARD), backward: part(BACKWARD) },
            layers: 1000,
            buckets: [1.0; 2],
        };
        let recipe = Recipe {
            layout,
            chunks: vec![chunk; layout.chunk_count() as usize],
            optimizer_times: vec![Seconds::ZERO; layout.pipeline_parallel as usize],
            tensor_overlap_share: 0.0,
            resources: Resources::new(layout, sharing, |_| sm_share),
        };
        let tasks = recipe.tasks(layout.micro_batches());
        Step::of(&play_tasks(&recipe, &tasks).unwrap(), &tasks.labels, 0)
    }

    /// It takes so many seconds alone, on link 0.
    fn flow(stage: u32, exchange: Exchange, seconds: f64) -> SharedFlow {
        let demand = Demand { weights: vec![(LinkId::new(0), 1.0)], limit: Some(1.0) };
        SharedFlow { stage, exchange, latency: Seconds::ZERO, bytes: Volume(seconds), demand }
    }

    #[track_caller]
    fn assert_near(actual: Seconds, expected: Seconds) {
        assert!((actual - expected).0.abs() < 1e-6, "{actual:?} is not {expected:?}");
    }

    /// Narayanan et al. give (p − 1)(t_f + t_b) / v.
    #[test]
    fn with_communication_free_each_schedule_has_its_closed_form_bubble() {
        let schedules = [
            (Schedule::GPipe, 1),
            (Schedule::OneForwardOneBackward, 1),
            (Schedule::Interleaved, 2),
            (Schedule::Interleaved, 5),
        ];
        for (schedule, virtual_stages) in schedules {
            for stages in [2, 3, 8] {
                for rounds in [1, 2, 5] {
                    let step =
                        step_of(&pipeline(schedule, stages, virtual_stages, rounds * stages), &Sharing::default(), 0.0);
                    let both = FORWARD + BACKWARD;
                    assert_near(step.bubble, both * f64::from(stages - 1) / f64::from(virtual_stages));
                    assert_near(step.total() - step.bubble, both * f64::from(rounds * stages));
                }
            }
        }
    }

    #[test]
    fn an_interleaved_schedule_ends_with_any_number_of_micro_batches() {
        for micro_batches in 1..=13 {
            let step = step_of(&pipeline(Schedule::Interleaved, 4, 3, micro_batches), &Sharing::default(), 0.0);
            // No micro-batch is quicker than its own way through all stages.
            assert!(step.total().0 > 4.0 * (FORWARD + BACKWARD).0 - 1e-6);
        }
    }

    #[test]
    fn transfers_beside_kernels_share_their_link_and_take_their_sms() {
        let layout = Layout { sharding: Sharding::None, ..pipeline(Schedule::OneForwardOneBackward, 1, 1, 1) };
        let one = |seconds| Sharing { capacities: vec![1.0], flows: vec![flow(0, Exchange::DenseWeights, seconds)] };
        // All but the last of a thousand layers' gradients leave during the backward pass.
        let hidden = step_of(&layout, &one(1.0), 0.25);
        assert_near(hidden.lost_sms, Seconds(0.25 * 0.999));
        assert_near(hidden.communication() - hidden.lost_sms, Seconds(0.001));

        let mut two = one(3.0);
        two.flows.push(flow(0, Exchange::ExpertWeights, 3.0));
        assert_near(step_of(&layout, &two, 0.0).total(), FORWARD + BACKWARD / 1000.0 + Seconds(6.0));
    }

    #[test]
    fn a_step_that_is_extended_takes_as_long_as_one_that_is_played_whole() {
        let transformer = Transformer::from_preset(Some("llama-3-8b")).unwrap();
        let mut sharing = Sharing { capacities: vec![1.5], flows: Vec::new() };
        for stage in 0..5 {
            sharing.flows.push(flow(stage, Exchange::ToNextStage, 0.005));
            sharing.flows.push(flow(stage, Exchange::ToPreviousStage, 0.005));
        }
        for (schedule, virtual_stages) in
            [(Schedule::GPipe, 1), (Schedule::OneForwardOneBackward, 1), (Schedule::Interleaved, 3)]
        {
            let player = Player {
                kernels: &crate::training::KERNELS,
                gpu: &sim_scenario::catalog::CATALOG.gpus["h100"],
                transformer: &transformer,
                layout: &pipeline(schedule, 5, virtual_stages, 200),
                speeds: &[1.0, 1.0, 0.8, 1.0, 1.0],
                sharing: &sharing,
                sends_take_sms: true,
            };
            let [whole, extended] = [Extent::Ample, Extent::Brief].map(|extent| player.play(extent).unwrap());
            assert_eq!([whole.micro_batches, extended.micro_batches], [200, 15]);
            let ratio = extended.step.total() / whole.step.total();
            assert!((ratio - 1.0).abs() < 0.01, "{schedule}: {ratio}");
        }
    }
}
