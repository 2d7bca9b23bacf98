//! Whether the routing can deadlock: the cycle, traffic that locks it, and the cures.

use super::report::devices_round;
use super::setting;
use crate::edit;
use sim_analysis::model::Model;
use sim_analysis::packets::Experiment;
use sim_base::certainty::Certainty;
use sim_base::error::Result;
use sim_base::terms::packets::CongestionControl;
use sim_base::units::Bytes;
use sim_base::words::counted;
use sim_fabric::packet::Settings;
use sim_fabric::routing::{ChannelCycle, DeadlockRisk, VirtualChannels};
use sim_view::edit::Edit;
use sim_view::figure::Figure;
use sim_view::picture::Marked;
use sim_view::plans::{Action, Colouring, Plan, Table};
use sim_view::tabs::View;

const METHOD: &str = "A channel is one direction of a cable, with one of its virtual channels. It depends on the \
    channels that its packets may take next, over all pairs of nodes. Without a cycle of dependencies there is no \
    deadlock (Dally and Seitz, 1987).";
const CHANNELS_OF_A_DATE_LINE: u8 = 2;
const ESCAPE_CHANNELS: &str = "That count is for packets that change channel at date lines. Real adaptive routers need \
    fewer, because they keep an escape channel, which is not modelled.";
/// Small buffers fill soonest. Theirs is the power of two that holds at least so many packets.
const SMALL_BUFFER_PACKETS: u64 = 5;
/// Traffic is tried for a deadlock only if it makes no more hops than this.
const MAX_TRIAL_HOPS: f64 = 6e6;
/// A number for `category`.
const CYCLE_COLOUR: usize = 4;

type Changes = Vec<(String, String)>;

pub fn plan(model: &Model, progress: &dyn Fn(f64)) -> Result<Plan> {
    let scenario = model.scenario();
    let settings = Settings::of(scenario, &scenario.packets, &model.technology)?;
    let routing = scenario.fabric.routing();
    let plain = |sentence: String| Plan { sentence, notes: vec![METHOD.to_owned()], ..Plan::default() };
    if !settings.flow_control.is_lossless() {
        return Ok(plain(
            "This fabric cannot deadlock: a full buffer drops packets, and holds nobody back.".to_owned(),
        ));
    }

    let mut router = model.router();
    let needed = router.channels_against_deadlock(Settings::DEADLOCK_SEARCH_STEPS);
    let figures = needed_figure(&needed).into_iter().collect();
    let in_use = scenario.packets.virtual_channels.map_or(needed.count, |_| settings.virtual_channels);
    let is_at_risk = in_use < needed.count || matches!(needed.risk, DeadlockRisk::Cycle(_));
    // Where the channels in use suffice, the cycle shown is the one that they break.
    let shown_count = if is_at_risk { in_use } else { 1 };
    let cycle = match router.deadlock_risk(shown_count, Settings::DEADLOCK_SEARCH_STEPS) {
        DeadlockRisk::Cycle(cycle) => cycle,
        DeadlockRisk::Unknown => return Ok(plain("This fabric is too large to search for a cycle.".to_owned())),
        DeadlockRisk::None => {
            let sentence = format!("`{routing}` routing cannot deadlock here, even with one virtual channel.");
            return Ok(Plan { figures, ..plain(sentence) });
        }
    };

    let channels = counted(shown_count.into(), "virtual channel");
    let cables = counted(cycle.links.len(), "cable");
    let mut plan = plain(format!(
        "With {channels}, `{routing}` routing can deadlock: packets on each of the {cables} drawn may wait for the next."
    ));
    if needed.risk == DeadlockRisk::None {
        let state = if is_at_risk { "would break" } else { "are in use, and break" };
        plan.sentence += &format!(" {} virtual channels {state} every such cycle.", needed.count);
    }
    if needed.count > CHANNELS_OF_A_DATE_LINE {
        plan.notes.push(ESCAPE_CHANNELS.to_owned());
    }
    match traffic_that_locks(model, &settings, shown_count, progress) {
        Some(changes) => {
            let label = if is_at_risk { "Watch it lock" } else { "Watch it lock on one channel" }.to_owned();
            plan.actions.push(Action { label, edit: Edit::SetAll(changes), then_show: Some(View::LivePackets) });
        }
        None => plan.notes.push("None of the few kinds of traffic that were tried locked it.".to_owned()),
    }
    if is_at_risk {
        plan.actions.extend(cures(&needed));
    }
    Ok(Plan { figures, tables: vec![table(model, &cycle)], groups: vec![colouring(model, &cycle)], ..plan })
}

fn needed_figure(needed: &VirtualChannels) -> Option<Figure> {
    if needed.risk != DeadlockRisk::None {
        return None;
    }
    let meaning = "The fewest with which this routing cannot deadlock, if packets change channel at date lines.";
    let figure = Figure::count("channels-needed", "Virtual channels needed", needed.count.into(), Certainty::Exact);
    Some(figure.explained(meaning, METHOD))
}

fn cures(needed: &VirtualChannels) -> Vec<Action> {
    let mut actions = Vec::new();
    if needed.risk == DeadlockRisk::None {
        let label = format!("Use {} virtual channels", needed.count);
        actions.push(Action { label, edit: setting("packets.virtual_channels", needed.count), then_show: None });
    }
    let label = "Route up*/down*".to_owned();
    actions.push(Action { label, edit: setting("fabric.routing", "up-down"), then_show: None });
    actions
}

/// The first of a few sets of changes, from the slightest on, after which the packets really lock.
fn traffic_that_locks(model: &Model, settings: &Settings, channels: u8, progress: &dyn Fn(f64)) -> Option<Changes> {
    let change = |key: &str, value: &str| (key.to_owned(), value.to_owned());
    let as_it_is = vec![change("packets.virtual_channels", &channels.to_string())];
    let mut tight = as_it_is.clone();
    let small_buffer = Bytes((SMALL_BUFFER_PACKETS * settings.packet_bytes()).next_power_of_two());
    tight.push(change("packets.buffer", &small_buffer.to_string()));
    if settings.congestion_control != CongestionControl::None {
        tight.push(change("packets.congestion_control", "none"));
    }
    let mut trials = vec![as_it_is, tight.clone()];
    for pattern in ["tornado", "uniform"] {
        let at_full_load = [change("traffic.pattern", pattern), change("packets.load", "1")];
        trials.push([tight.as_slice(), &at_full_load].concat());
    }

    let trial_count = trials.len() as f64;
    for (done, changes) in trials.into_iter().enumerate() {
        let Ok(edited) = edit::apply(model, &Edit::SetAll(changes.clone())) else { continue };
        let Ok(experiment) = Experiment::of(&edited.model) else { continue };
        let progress = |share: f64| progress((done as f64 + share) / trial_count);
        if experiment.expected_hops <= MAX_TRIAL_HOPS
            && experiment.play(&edited.model, None, &progress).deadlock.is_some()
        {
            return Some(changes);
        }
    }
    None
}

fn table(model: &Model, cycle: &ChannelCycle) -> Table {
    let names = devices_round(model, &cycle.links);
    let hop = |place: usize| format!("{} → {}", names[place % names.len()], names[(place + 1) % names.len()]);
    let mut table = Table::new(&["Packets on", "may wait for"]);
    table.rows = (0..names.len()).map(|place| vec![hop(place), hop(place + 1)]).collect();
    table
}

fn colouring(model: &Model, cycle: &ChannelCycle) -> Colouring {
    let marked = Marked {
        nodes: cycle.links.iter().map(|&link| (model.network.tail(link), CYCLE_COLOUR)).collect(),
        cycle: cycle.links.clone(),
        legend: vec![(CYCLE_COLOUR, "on the cycle".to_owned())],
        ..Marked::default()
    };
    Colouring { label: "cycle".to_owned(), marked }
}
