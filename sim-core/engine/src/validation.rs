//! Checks a scenario's settings against its cluster, so that a mistake is reported when it is made and
//! not when some tab is opened.

use crate::{notices, routing_choice};
use sim_analysis::model::Model;
use sim_base::error::{Error, Result};
use sim_base::limits;
use sim_fabric::cluster::Shape;
use sim_scenario::document::Document;
use sim_scenario::schema::Technology;
use std::sync::Arc;

/// Reads a scenario, builds its cluster and checks every setting.
pub fn open(text: &str) -> Result<Model> {
    checked(Model::build(Document::parse(text)?)?)
}

/// The same, with what can be kept of the model that it follows.
pub fn open_after(earlier: &Model, text: &str) -> Result<Model> {
    checked(earlier.build_successor(Document::parse(text)?)?)
}

fn checked(mut model: Model) -> Result<Model> {
    check(&model).map_err(|error| model.document.place(error))?;
    let notices = notices::about(&model);
    let of_sites = notices::sites::assumptions(&model);
    let scenario = &mut Arc::make_mut(&mut model.document).scenario;
    scenario.notices.extend(notices);
    scenario.assumptions.extend(routing_choice::assumption(scenario));
    scenario.assumptions.extend(of_sites);
    Ok(model)
}

fn check(model: &Model) -> Result<()> {
    check_routing(model)?;
    sim_analysis::scheduler::check(model)?;
    sim_analysis::traffic::check(model)?;
    sim_analysis::packets::check(model)?;
    sim_analysis::collective::check(model)?;
    sim_analysis::training::check(model.scenario())?;
    sim_analysis::inference::check(model.scenario())?;
    sim_analysis::cost::check(model.scenario())?;
    crate::lesson_syntax::check(&model.scenario().lesson)
}

fn check_routing(model: &Model) -> Result<()> {
    let fabric = &model.scenario().fabric;
    let queue_pairs = model.routing.queue_pairs;
    if queue_pairs == 0 {
        return Err(Error::new("`queue_pairs` must be at least 1").under(&["fabric", "queue_pairs"]));
    }
    limits::QUEUE_PAIRS.check(queue_pairs).map_err(|error| error.under(&["fabric", "queue_pairs"]))?;

    let has_dimensions = matches!(model.cluster.shape, Shape::Grid(_)) || fabric.kind.has_dimensions();
    if fabric.routing().properties().needs_dimensions && !has_dimensions {
        let message = "`dimension-order` needs a ring, mesh, torus, hypercube or HyperX";
        return Err(Error::new(message).under(&["fabric", "routing"]));
    }
    if fabric.ecn.is_some() && fabric.technology != Technology::Roce {
        return Err(Error::new("`ecn` is for the technology `roce`").under(&["fabric", "ecn"]));
    }
    model.routing.check_size(&model.network)
}
