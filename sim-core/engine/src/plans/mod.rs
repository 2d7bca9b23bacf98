//! Planning a cluster: training, inference, reliability, power and cost in words, and searches over them.

pub mod accuracy;
pub mod advisor;
mod costs;
pub mod failures;
pub mod form;
pub mod inference;
pub(crate) mod probe;
mod racks;
mod reliability;
mod sweep;
mod training;
mod wording;

pub use inference::infer;
pub(crate) use sweep::overview;
pub use training::PlayedStep;

use crate::executor::Executor;
use crate::validation;
use sim_analysis::model::Model;
use sim_base::MODEL_REVISION;
use sim_base::error::{Error, Result};
use sim_view::advisor::{Advice, Tried, rank};
use sim_view::figure::Figure;
use sim_view::plans::{Plan, Topic, TrainingReport};
use sim_view::sweep::{Point as SweepPoint, Sweep, SweepReport};

pub fn plan(model: &Model, topic: Topic) -> Result<Plan> {
    plan_with_progress(model, topic, &|_| {})
}

/// `progress` hears the share done of the topics that take long.
pub fn plan_with_progress(model: &Model, topic: Topic, progress: &dyn Fn(f64)) -> Result<Plan> {
    match topic {
        Topic::Training => Ok(PlayedStep::new(model, progress)?.plan(model)),
        Topic::Inference => Ok(infer(model)?.plan),
        Topic::Racks => Ok(racks::plan(model)),
        Topic::Reliability => reliability::plan(model),
        Topic::Failures => Ok(failures::plan(model, progress)),
        Topic::Parts => Ok(crate::bom::plan(model)),
        Topic::Costs => Ok(costs::plan(model)),
    }
}

/// What `fabricscope train --json` prints.
pub fn train(model: &Model) -> Result<TrainingReport> {
    Ok(PlayedStep::new(model, &|_| {})?.report(model))
}

/// The training model against published runs.
pub fn training_accuracy() -> Result<Plan> {
    accuracy::plan()
}

pub fn sweep_points(model: &Model, asked: &Sweep, executor: &impl Executor) -> Result<Vec<SweepPoint>> {
    let values = sweep::values(asked)?;
    Ok(executor.map(values, |value| sweep::point(asked, model, value)))
}

/// `values` has commas between them, and `figure` is a figure's name. It fails if no value gives a result.
pub fn sweep_report(
    model: &Model,
    key: &str,
    values: &str,
    figure: &str,
    executor: &impl Executor,
) -> Result<SweepReport> {
    let asked = Sweep { key: key.to_owned(), values: values.to_owned(), figure: figure.parse()? };
    let points = sweep_points(model, &asked, executor)?;
    let has_result = points.iter().any(|point| point.figure.is_ok());
    if !has_result && let Err(reason) = &points[0].figure {
        return Err(Error::new(format!("no value of `{key}` gives a result: {reason}")));
    }
    Ok(SweepReport {
        figure: asked.figure.title(),
        points,
        sweep: asked,
        model_revision: MODEL_REVISION,
        _non_exhaustive: (),
    })
}

/// The buyer's figures of each scenario. One that does not open has none.
pub fn overviews(texts: Vec<String>, executor: &impl Executor) -> Vec<Vec<Figure>> {
    executor.map(texts, |text| match validation::open(&text) {
        Ok(model) => overview(&model),
        Err(_) => Vec::new(),
    })
}

pub fn advise(model: &Model, executor: &impl Executor) -> Result<Advice> {
    let Tried { points, untried } = advisor::Search::new(model)?.run(executor);
    Ok(Advice { points: rank(points), untried, model_revision: MODEL_REVISION, _non_exhaustive: () })
}
