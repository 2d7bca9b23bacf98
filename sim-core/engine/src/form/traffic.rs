//! The fields of `[traffic]`, and those of the fabric that decide where its flows go.

use super::fabric::{ecn_field, routing_fields, seed_field};
use super::field::{FieldBuilder, field_of};
use sim_analysis::model::Model;
use sim_base::terms::traffic::Pattern;
use sim_scenario::schema::Traffic;
use sim_view::form::Field;

pub fn traffic(model: &Model) -> Vec<Field> {
    let mut fields = pattern_fields(model);
    fields.extend(routing_fields(model));
    fields.push(seed_field(model));
    fields.extend(ecn_field(model));
    fields
}

/// The pattern, and the keys that it takes.
pub(super) fn pattern_fields(model: &Model) -> Vec<Field> {
    let field = |key: &str| field_of(model, &["traffic", key]);
    let pattern = model.scenario().traffic.pattern;
    let target_field = field("target").or("the first node");
    let mut pattern_field = field("pattern").or(Pattern::default()).among(Pattern::ALL);
    pattern_field.help = pattern.explanation().to_owned();

    let mut fields = vec![pattern_field];
    match pattern {
        Pattern::Shift => fields.push(field("shift").or("half the nodes")),
        Pattern::Incast => fields.push(target_field),
        Pattern::HotSpot => {
            fields.push(target_field);
            fields.push(field("hot_share").or(Traffic::default().hot_share()));
        }
        Pattern::Pairs => fields.push(field("pairs").or("node1 > node2, …")),
        Pattern::Uniform
        | Pattern::Permutation
        | Pattern::Pairing
        | Pattern::Tornado
        | Pattern::Transpose
        | Pattern::BitReversal
        | Pattern::BitComplement
        | Pattern::Shuffle
        | Pattern::Halo => {}
    }
    fields
}
