//! One run of packets, set up from the scenario and ready to be played.

use super::collective::CollectiveRun;
use super::flows::{self, Flow};
use super::offered::OfferedLoad;
use super::side_traffic::{self, Networks, SideTraffic};
use super::source::{self, Source};
use crate::model::Model;
use crate::traffic;
use sim_base::error::{Error, Result};
use sim_base::ids::DeviceId;
use sim_base::limits;
use sim_base::terms::traffic::Detours;
use sim_base::units::Seconds;
use sim_fabric::packet::{Settings, Setup, Simulation};
use sim_fabric::routing::{DeadlockRisk, PairTraffic};
use sim_scenario::schema::Packets;

/// The length of paths is judged by so many pairs.
const SAMPLED_PAIRS: usize = 24;
/// A smaller selection is offered with at most so many nodes, and so many packet hops, which take seconds.
const MAX_OFFERED_NODES: usize = 256;
const MAX_OFFERED_HOPS: f64 = 15e6;

pub struct Experiment {
    /// At time zero.
    pub start: Simulation,
    pub sent: Sent,
    pub side_traffic: Vec<SideTraffic>,
    pub risk: DeadlockRisk,
    /// How many nodes take part, if not all do.
    pub selected_nodes: Option<usize>,
    /// An estimate, without what is sent again.
    pub expected_hops: f64,
}

/// The compute traffic.
pub enum Sent {
    Flows(Vec<Flow>),
    Load(OfferedLoad),
    Collective(CollectiveRun),
}

/// An experiment while it is being set up.
pub(super) struct Draft<'a> {
    pub model: &'a Model,
    pub spec: &'a Packets,
    pub setup: Setup,
    pub expected_hops: f64,
    /// About how long the run will last.
    pub expected_time: Seconds,
}

/// What a packet crosses, on average over some pairs.
#[derive(Debug, Clone, Copy)]
pub(super) struct TypicalPath {
    pub hops: f64,
    pub latency: Seconds,
}

impl Experiment {
    /// Of the scenario's own `[packets]`. Past a limit, the refusal names a smaller selection if there is one.
    pub fn of(model: &Model) -> Result<Self> {
        let spec = &model.scenario().packets;
        Self::new(model, spec, Networks::AsBuilt).map_err(|error| with_advice(model, spec, error))
    }

    pub(super) fn new(model: &Model, spec: &Packets, networks: Networks) -> Result<Self> {
        let mut draft = Draft::new(model, spec)?;
        let (sent, nodes) = draft.add_compute_traffic()?;
        let side_traffic = side_traffic::add(&mut draft, &nodes, networks)?;
        let Draft { mut setup, expected_hops, .. } = draft;
        let risk = setup.settings.choose_channels(&mut model.router(), spec.virtual_channels);
        let is_selection = spec.nodes.is_some() || spec.members.is_some();
        Ok(Self {
            start: Simulation::new(setup),
            sent,
            side_traffic,
            risk,
            selected_nodes: if is_selection { Some(nodes.len()) } else { None },
            expected_hops,
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.start.setup().settings
    }
}

impl<'a> Draft<'a> {
    fn new(model: &'a Model, spec: &'a Packets) -> Result<Self> {
        let settings = Settings::of(model.scenario(), spec, &model.technology)?;
        Ok(Self { model, spec, setup: Setup::new(settings), expected_hops: 0.0, expected_time: Seconds::ZERO })
    }

    /// It also gives the nodes that take part.
    fn add_compute_traffic(&mut self) -> Result<(Sent, Vec<DeviceId>)> {
        let model = self.model;
        let source = Source::of(model, self.spec);
        if let Source::Collective { op, algorithm, size, repeats } = source {
            let run = CollectiveRun::add(self, op, algorithm, size, repeats)?;
            let nodes = run.nodes.clone();
            return Ok((Sent::Collective(run), nodes));
        }
        let selection = source::selection(model, self.spec, model.workers())?;
        let pairs = self.pattern_among(selection.as_deref())?;
        let sent = match source {
            Source::Flows(bytes) => Sent::Flows(flows::add(self, &pairs, bytes)?),
            Source::Load(load) => Sent::Load(OfferedLoad::add(self, &pairs, load)?),
            Source::Collective { .. } => unreachable!("a collective has no pattern"),
        };
        Ok((sent, selection.unwrap_or_else(|| model.workers())))
    }

    pub fn pattern_among(&self, selection: Option<&[DeviceId]>) -> Result<Vec<PairTraffic>> {
        let model = self.model;
        if model.scenario().traffic.pattern.is_all_to_all() {
            let nodes = selection.map_or(model.workers().len(), <[DeviceId]>::len) as u64;
            let nics = model.workers().first().map_or(1, |&node| model.network.nics[node].len()) as u64;
            limits::PACKET_ROUTES.check(nodes * nodes.saturating_sub(1) * nics).map_err(as_limit)?;
        }
        traffic::shares(model, selection)
    }

    /// Counts work to come, and refuses it past the limit.
    pub fn expect_hops(&mut self, hops: f64) -> Result<()> {
        self.expected_hops += hops;
        limits::PACKET_HOPS
            .check(self.expected_hops as u64)
            .map_err(|error| as_limit(Error::new(format!("an estimated {}", error.message))))
    }
}

impl TypicalPath {
    /// Pairs with no route are passed over.
    pub fn of(model: &Model, pairs: impl ExactSizeIterator<Item = [DeviceId; 2]>) -> Self {
        let mut router = model.router();
        let stride = pairs.len().div_ceil(SAMPLED_PAIRS).max(1);
        let mut total = Self { hops: 0.0, latency: Seconds::ZERO };
        let mut count = 0.0;
        for pair in pairs.step_by(stride) {
            for length in router.latencies(&[pair]).unwrap_or_default() {
                total.hops += length.hops as f64;
                total.latency += length.latency(&model.technology);
                count += 1.0;
            }
        }
        let legs = if model.routing.rule.properties().detours == Detours::Always { 2.0 } else { 1.0 };
        let scale = legs / f64::max(count, 1.0);
        Self { hops: (total.hops * scale).max(1.0), latency: total.latency * scale }
    }
}

/// Marks a refusal as one that fewer nodes would cure.
pub(super) fn as_limit(error: Error) -> Error {
    error.under(&["packets", "nodes"])
}

pub fn is_past_a_limit(error: &Error) -> bool {
    error.key == ["packets", "nodes"]
}

pub(super) fn with_advice(model: &Model, spec: &Packets, mut error: Error) -> Error {
    if is_past_a_limit(&error) {
        error.message += &match smaller_selection(model, spec) {
            Some(nodes) => format!(": play the first {nodes} nodes with `packets.nodes = {nodes}`, or send less"),
            None => ": send less, or play a smaller cluster".to_owned(),
        };
    }
    error
}

/// The largest power of two of the nodes, from the first, that can be played in seconds.
pub fn smaller_selection(model: &Model, spec: &Packets) -> Option<u32> {
    let now = spec.nodes.map_or(model.workers().len(), |nodes| nodes as usize);
    let mut nodes = (now.next_power_of_two() / 2).min(MAX_OFFERED_NODES) as u32;
    while nodes >= 2 {
        let smaller = Packets { nodes: Some(nodes), ..spec.clone() };
        let mut draft = Draft::new(model, &smaller).ok()?;
        // Counting the work above what is comfortable as spent makes a larger run fail before it is set up.
        draft.expected_hops = limits::PACKET_HOPS.max as f64 - MAX_OFFERED_HOPS;
        if let Ok((_, members)) = draft.add_compute_traffic()
            && side_traffic::add(&mut draft, &members, Networks::AsBuilt).is_ok()
        {
            return Some(nodes);
        }
        nodes /= 2;
    }
    None
}
