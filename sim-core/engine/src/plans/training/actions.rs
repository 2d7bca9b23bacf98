//! The buttons of a training run: what to do next, and what might go wrong.

use super::layout;
use crate::plans::wording::setting;
use sim_analysis::collective::group::Rank;
use sim_analysis::model::Model;
use sim_analysis::training::{Faulty, Hindrance, Run};
use sim_base::ids::CableId;
use sim_base::terms::cluster::Role;
use sim_base::units::Seconds;
use sim_fabric::cluster::InnerPart;
use sim_scenario::catalog::GpuPart;
use sim_scenario::schema::workload::JobPattern;
use sim_view::edit::Edit;
use sim_view::plans::Action;
use sim_view::tabs::View;

/// How long a planned job stays in the live workload, since its whole run would take months.
const LIVE_RUN_TIME: Seconds = Seconds(2.0 * Seconds::HOUR.0);

/// A GPU that is too hot runs at about this share of its speed.
const THROTTLED_SPEED: f64 = 0.7;
/// A link that has lost three of its four lanes runs at this share of its rate.
const ONE_LANE: f64 = 0.25;
/// The share of its line rate that a neighbour's traffic asks for.
const NEIGHBOURS_SHARE: f64 = 0.5;
const UNEVEN_EXPERTS: f64 = 1.5;

fn button(label: &str, edit: Edit) -> Action {
    Action { label: label.to_owned(), edit, then_show: None }
}

pub fn next_steps(run: &Run) -> Vec<Action> {
    let mut actions = Vec::new();
    if let Some(better) = &run.suggestion {
        actions.push(button("Use the suggested layout", layout::as_edit(&better.layout)));
    } else if !run.is_layout_named {
        actions.push(button("Keep this layout, to change it", layout::as_edit(&run.layout)));
    }
    if run.fits() {
        actions
            .push(Action { then_show: Some(View::LiveJobs), ..button("Run two hours of it under Jobs", as_job(run)) });
    }
    actions
}

fn as_job(run: &Run) -> Edit {
    let node_count = run.ranks.chunk_by(|a, b| a.node == b.node).count();
    Edit::Append {
        list: vec!["workload".to_owned(), "jobs".to_owned()],
        entry: vec![
            setting("name", run.transformer.title()),
            setting("nodes", node_count),
            setting("run_time", format!("{} s", LIVE_RUN_TIME.0)),
            setting("pattern", JobPattern::Training),
        ],
    }
}

/// Each brings a hindrance to the busiest stage, or takes away the one that is there.
pub fn what_ifs(run: &Run, model: &Model) -> Vec<Action> {
    let present = run.diagnosis.as_ref().map_or(&[][..], |diagnosis| &diagnosis.hindrances);
    let victim = run.ranks[run.timeline.step.busiest_stage as usize * run.layout.gpus_per_stage()];
    let mut actions = vec![slow_gpu(model, present, victim), slow_node(model, present, victim)];
    actions.extend(slow_links(run, model, victim));

    let toggle = |hindrance, key: &str, value: f64, [adding, removing]: [&str; 2]| {
        if present.contains(&hindrance) { button(removing, set(key, "")) } else { button(adding, set(key, value)) }
    };
    let neighbour = ["Add a neighbour's traffic", "Stop the neighbour"];
    actions.push(toggle(Hindrance::OtherTraffic, "collectives.other_traffic", NEIGHBOURS_SHARE, neighbour));
    if run.layout.expert_parallel > 1 {
        let labels = ["Load experts unevenly", "Balance the experts"];
        actions.push(toggle(Hindrance::UnevenExperts, "training.expert_imbalance", UNEVEN_EXPERTS, labels));
    }
    actions
}

fn set(key: &str, value: impl ToString) -> Edit {
    Edit::SetAll(vec![setting(key, value)])
}

fn change(part: String, key: &str, value: impl ToString) -> Edit {
    Edit::Change { parts: vec![part], key: key.to_owned(), value: value.to_string() }
}

fn slow_gpu(model: &Model, present: &[Hindrance], victim: Rank) -> Action {
    let name = |rank: Rank| model.cluster.inner_name(InnerPart { node: rank.node, part: GpuPart::whole(rank.gpu) });
    for hindrance in present {
        if let &Hindrance::Gpus(Faulty { first: rank, .. }) = hindrance
            && model.cluster.condition(rank.node).gpu_speed(rank.gpu) < 1.0
        {
            return button("Mend the GPU", change(name(rank), "speed", ""));
        }
    }
    button("Slow a GPU", change(name(victim), "speed", THROTTLED_SPEED))
}

fn slow_node(model: &Model, present: &[Hindrance], victim: Rank) -> Action {
    if present.iter().any(|hindrance| matches!(hindrance, Hindrance::Nodes(_))) {
        return button("Mend the slow nodes", set("workload.slow_nodes", ""));
    }
    button("Slow a node", set("workload.slow_nodes", model.cluster.name(victim.node)))
}

/// One button for a node's cable, and one for the cable between switches that the step loads most.
fn slow_links(run: &Run, model: &Model, victim: Rank) -> Vec<Action> {
    let cluster = &model.cluster;
    let joins_switches = |id: CableId| cluster.ends(id).iter().all(|&end| cluster.device(end).role == Role::Switch);
    let mut used = run.bytes_on_cables(model, &(Seconds::ZERO..run.timeline.end)).weights;
    sim_base::sort::by(&mut used, |a, b| b.1.total_cmp(&a.1));
    let used: Vec<CableId> = used.into_iter().map(|(link, _)| link.cable()).collect();

    let mut actions = Vec::new();
    for (noun, between_switches) in [("NIC", false), ("cable", true)] {
        let is_of_kind = |id: &CableId| joins_switches(*id) == between_switches;
        let is_slow = |id: &CableId| cluster.cable(*id).rate < cluster.cable(*id).built_rate;
        let is_at_hand = |id: &CableId| between_switches || cluster.ends(*id).contains(&victim.node);
        if let Some(slow) = cluster.cables().filter(is_of_kind).find(is_slow) {
            actions.push(button(&format!("Mend the {noun}"), change(cluster.cable_name(slow), "rate", "")));
        } else if let Some(busiest) = used.iter().copied().filter(is_of_kind).find(is_at_hand) {
            let rate = cluster.cable(busiest).rate * ONE_LANE;
            actions.push(button(&format!("Slow a {noun}"), change(cluster.cable_name(busiest), "rate", rate)));
        }
    }
    actions
}
