//! Training a transformer on the cluster: its layout, the timeline of a step, its memory, and what would be faster.
//!
//! Read it in this order. Each file gives its sources and what it leaves out.
//!
//! 1. `layout` divides the model, `rules` says whether Megatron-LM would start with that, and `placement` gives each
//!    rank a GPU, at the site that `sites` chooses.
//! 2. `kernels` and `compute` time a pass through some layers, and `memory` adds up what it keeps.
//! 3. `exchange` says what each stage sends, `flows` puts that on the real routes, and `sharing` keeps the links on
//!    which flows meet.
//! 4. `schedule` orders the passes, `tasks` makes tasks of them and their transfers, and `timeline` plays those on
//!    the transfer engine. `step` says where the time went.
//! 5. `search` plays the `candidates` that have the best `estimate`, and `diagnosis` plays other changes.
//! 6. `crossing` says what the distance between sites costs.

mod candidates;
mod compute;
mod crossing;
mod diagnosis;
mod estimate;
mod exchange;
mod flows;
mod kernels;
mod layout;
mod memory;
mod placement;
pub mod published;
mod rules;
mod schedule;
mod search;
mod sharing;
mod sites;
mod step;
mod survivors;
mod tasks;
mod timeline;
mod traffic;
mod trainer;

pub use crossing::{Baseline, BaselineKind, Crossing};
pub use diagnosis::{Bottleneck, Change, Diagnosis, Faulty, Hindrance, Remedy};
pub use exchange::Parallelism;
pub use kernels::{KERNELS, Kernels};
pub use layout::{Grouping, Layout};
pub use memory::Memory;
pub use placement::Straddling;
pub use rules::BrokenRule;
pub use search::TimedLayout;
pub use step::Step;
pub use survivors::throughput_on;
pub use tasks::Activity;
pub use timeline::{Event, Extent, Timeline};
pub use traffic::{StandingTraffic, check_job_size, standing_traffic};

use crate::collective::communicators::Communicators;
use crate::collective::group::Rank;
use crate::collective::profile::library_of;
use crate::collective::range::TimeRange;
use crate::model::Model;
use crate::transformer::Transformer;
use flows::Flows;
use search::Search;
use sim_base::error::{Error, Result};
use sim_base::units::{FlopRate, Seconds, Volume};
use sim_fabric::flow::Demand;
use sim_scenario::catalog::{Gpus, within};
use sim_scenario::schema::plan::{Precision, Training};
use sim_scenario::schema::{Library, Scenario};
use std::ops::Range;
use trainer::{Placed, Trainer};

/// Another layout is suggested only if its step takes less than this share of the present one.
const WORTH_SUGGESTING: f64 = 0.99;
const MAX_EXPERT_IMBALANCE: f64 = 1000.0;

/// How much is worked out.
#[derive(Clone, Copy)]
pub enum Depth<'a> {
    /// The step alone. Layouts are searched only if the scenario names none.
    Step,
    /// Also what holds it back, and what would be faster. The function hears the share done.
    Diagnosis(&'a dyn Fn(f64)),
}

#[derive(Debug)]
pub struct Run {
    pub transformer: Transformer,
    /// The scenario's, or else the fastest that fits, or else the one that needs the least memory.
    pub layout: Layout,
    pub is_layout_named: bool,
    /// The default batch, if it was rounded up so that the layout divides it.
    pub batch_before_rounding: Option<u32>,
    pub broken_rules: Vec<BrokenRule>,
    /// The GPU of each rank.
    pub ranks: Vec<Rank>,
    /// Those that it could have used besides.
    pub idle_gpus: usize,
    pub straddling: Vec<Straddling>,
    /// The ranks' kind of GPU, or the weakest of several.
    pub gpus: Gpus,
    pub timeline: Timeline,
    /// What the fullest GPU needs.
    pub memory: Memory,
    /// The fastest layout found that fits, if it is better than this one.
    pub suggestion: Option<TimedLayout>,
    /// If nothing fits: the fewest GPUs, doubling, on which something would.
    pub gpus_needed: Option<usize>,
    /// Under VCCL: how much faster a step is than under NCCL.
    pub gain_over_nccl: Option<f64>,
    pub diagnosis: Option<Diagnosis>,
    /// None if all the GPUs that it could use are at one site.
    pub crossing: Option<Crossing>,
    flows: Flows,
}

impl Run {
    pub fn step_time(&self) -> Seconds {
        self.timeline.step.total()
    }

    /// It is meant to hold four in five real runs.
    pub fn step_range(&self) -> TimeRange {
        published::range_around(self.step_time())
    }

    /// Over all GPUs.
    pub fn tokens_per_second(&self) -> f64 {
        let tokens_per_step = f64::from(self.layout.global_batch) * f64::from(self.transformer.sequence);
        tokens_per_step / self.step_time().0
    }

    /// The time to train on all tokens, with no failures.
    pub fn duration(&self) -> Seconds {
        Seconds(self.transformer.training_tokens / self.tokens_per_second())
    }

    /// Model FLOPs utilisation: the model's own arithmetic over the GPUs' peak in its precision.
    pub fn mfu(&self) -> f64 {
        let achieved = FlopRate(self.tokens_per_second() * self.transformer.training_flop_per_token().0);
        achieved / (self.gpus.entry().peak(self.layout.precision) * self.layout.gpus() as f64)
    }

    /// What each GPU has for state and activations.
    pub fn usable_memory(&self) -> Volume {
        memory::usable(&self.gpus)
    }

    pub fn fits(&self) -> bool {
        self.memory.total() <= self.usable_memory()
    }

    /// By how much the fullest GPU is over its usable memory.
    pub fn excess_memory(&self) -> Volume {
        self.memory.total() - self.usable_memory()
    }

    /// The bytes on each direction of each cable in a stretch of the timeline, as the weights of a demand.
    pub fn bytes_on_cables(&self, model: &Model, stretch: &Range<Seconds>) -> Demand {
        traffic::bytes_on_cables(model, &self.timeline, &self.flows, stretch)
    }
}

/// Refuses what is wrong under `[training]` whatever the cluster is.
pub fn check(scenario: &Scenario) -> Result<()> {
    check_keys(&scenario.training).map_err(|error| error.under(&["training"]))
}

fn check_keys(given: &Training) -> Result<()> {
    Transformer::new(given)?;
    within(given.expert_imbalance.unwrap_or(1.0), 1.0, MAX_EXPERT_IMBALANCE, "expert_imbalance")?;
    if given.precision == Some(Precision::Bits4) {
        return Err(Error::new("training in 4 bits is not modelled: give `bf16` or `fp8`").under(&["precision"]));
    }
    Ok(())
}

/// Trains the scenario's `[training]` on the ranks of its `[collectives]`.
pub fn run(model: &Model, depth: Depth) -> Result<Run> {
    let trainer = Trainer::new(Communicators::new(model)?, other_traffic(model)?)?;
    let named = trainer.named_layout_on_sites()?;
    let search = Search::new(&trainer, named.unwrap_or_else(|| trainer.undivided()).global_batch);
    let mut fastest = match depth {
        Depth::Diagnosis(progress) => search.fastest(progress)?,
        Depth::Step if named.is_none() => search.fastest(&|_| {})?,
        Depth::Step => None,
    };
    let has_fitting_layout = fastest.is_some();
    let mut placed = match (named, fastest.take_if(|fastest| named.is_none_or(|named| named == fastest.layout))) {
        (_, Some(fastest)) => fastest,
        (Some(named), None) => trainer.place(named)?,
        (None, None) => trainer.place(search.leanest().ok_or_else(|| no_layout(&trainer))?)?,
    };

    let layout = placed.layout;
    let timeline = placed.play(Extent::Ample)?;
    let broken_rules = rules::broken_by(&layout, &trainer.transformer);
    let fits = trainer.fits(&layout);
    let mut suggestion = None;
    if let Some(fastest) = fastest {
        let step_time = fastest.play(Extent::Ample)?.step.total();
        if !fits || !broken_rules.is_empty() || step_time < WORTH_SUGGESTING * timeline.step.total() {
            suggestion = Some(TimedLayout { layout: fastest.layout, step_time });
        }
    }
    let mut diagnosis = None;
    let mut gpus_needed = None;
    let mut crossing = trainer.domains.spans_sites().then(|| Crossing::of(model, &placed));
    if let Depth::Diagnosis(_) = depth {
        if let Some(crossing) = &mut crossing {
            crossing.baseline = baseline(model, &layout);
        }
        diagnosis = Some(Diagnosis::new(&trainer, &mut placed, &timeline, suggestion)?);
        gpus_needed = if fits || has_fitting_layout { None } else { search.gpus_needed() };
    }
    Ok(Run {
        transformer: trainer.transformer.clone(),
        layout,
        is_layout_named: named.is_some(),
        batch_before_rounding: trainer.batch_before_rounding(&layout),
        broken_rules,
        ranks: placed.ranks().to_vec(),
        idle_gpus: trainer.domains.gpu_count() - layout.gpus(),
        straddling: trainer.domains.straddling(&model.cluster, &layout, placed.ranks()),
        gpus: trainer.gpus.clone(),
        memory: Memory::needed(&trainer.transformer, &layout),
        suggestion,
        gpus_needed,
        gain_over_nccl: gain_over_nccl(&trainer, &placed, &timeline)?,
        diagnosis,
        crossing,
        timeline,
        flows: placed.flows,
    })
}

/// A good layout, found without routing: the one that the scenario names, or else the one with the best estimate.
/// None if that does not fit.
pub fn promising_layout(model: &Model) -> Result<Option<Layout>> {
    let trainer = Trainer::new(Communicators::new(model)?, Vec::new())?;
    let Some(named) = trainer.named_layout_on_sites()? else {
        return Ok(Search::new(&trainer, trainer.undivided().global_batch).most_promising());
    };
    Ok(if trainer.fits(&named) { Some(named) } else { None })
}

/// None if the same batch would not run or fit there.
fn baseline(model: &Model, layout: &Layout) -> Option<Baseline> {
    let (kind, without_distance) = crossing::baseline_model(model, layout.global_batch);
    let run = run(&without_distance, Depth::Step).ok()?;
    run.fits().then(|| Baseline { kind, step_time: run.step_time() })
}

fn other_traffic(model: &Model) -> Result<Vec<Demand>> {
    crate::traffic::flows(model, model.scenario().collectives.other_traffic.unwrap_or(0.0))
}

fn no_layout(trainer: &Trainer) -> Error {
    let title = trainer.transformer.title();
    let gpus = trainer.domains.gpu_count();
    let is_narrowed = trainer.given.narrows_the_search() || trainer.given.across_sites.is_some();
    let limits = if is_narrowed { "this batch and these settings" } else { "this batch" };
    Error::new(format!("no layout of {title} would run on {gpus} GPUs with {limits}"))
}

fn gain_over_nccl(trainer: &Trainer, placed: &Placed, timeline: &Timeline) -> Result<Option<f64>> {
    let model = trainer.communicators.model;
    if library_of(model) != Library::Vccl {
        return Ok(None);
    }
    let under_nccl = Trainer::new(trainer.communicators.under(Library::Nccl)?, other_traffic(model)?)?;
    let nccl_step = under_nccl.place(placed.layout)?.play(Extent::Ample)?.step;
    Ok(Some(nccl_step.total() / timeline.step.total() - 1.0))
}
