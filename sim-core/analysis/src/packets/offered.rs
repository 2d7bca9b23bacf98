//! A pattern at an offered load, measured as in Dally and Towles, chapter 23: sources never wait for the fabric, the
//! first quarter of the run is a warm-up, and a packet's latency includes its wait at the source.

use super::experiment::{Draft, TypicalPath, as_limit};
use sim_base::error::{Error, Result};
use sim_base::ids::DeviceId;
use sim_base::terms::packets::TrafficClass;
use sim_base::units::Seconds;
use sim_fabric::packet::{Offer, Picos, SenderId, Simulation};
use sim_fabric::routing::PairTraffic;

/// Unless a duration is given, a run makes about so many packet hops, within these numbers of packet times.
pub(super) const USUAL_HOPS: f64 = 3e6;
const MIN_PACKET_TIMES: f64 = 1500.0;
const MAX_PACKET_TIMES: f64 = 60_000.0;
/// It also lasts so many times the latency of a path, so that long cables fill.
const MIN_PATH_LATENCIES: f64 = 12.0;
const WARM_UP_SHARE: f64 = 0.25;

/// The fabric is saturated if it takes less than this share of the load, beyond what chance explains.
const MIN_ACCEPTED_SHARE: f64 = 0.99;
const STANDARD_DEVIATIONS: f64 = 3.0;
/// It is saturated too if some source has fallen behind by this share of the run.
const MAX_BACKLOG_SHARE: f64 = 0.04;

#[derive(Debug, Clone)]
pub struct OfferedLoad {
    pub load: f64,
    /// The pairs that have no route, and so are offered nothing.
    pub cut_off_pairs: usize,
    /// If the run is too short for its queues to settle: how long it should be.
    pub duration_needed: Option<Seconds>,
    senders: Vec<SenderId>,
    /// Of all nodes that send, in bytes a second.
    line_rate: f64,
    /// What they offer of that.
    offered_rate: f64,
    path: TypicalPath,
    /// Of one of their NICs.
    packet_time: Seconds,
}

#[derive(Debug, Clone, Copy)]
pub struct LoadOutcome {
    pub offered: f64,
    /// In the same unit: a share of the senders' line rate.
    pub accepted: f64,
    /// Queues grow for as long as the run lasts, and so do the latencies.
    pub is_saturated: bool,
}

impl OfferedLoad {
    /// It sets the length of the run.
    pub(super) fn add(draft: &mut Draft, pairs: &[PairTraffic], load: f64) -> Result<Self> {
        let mut offered = Self::measure(draft, pairs, load)?;
        let duration = draft.spec.duration.unwrap_or_else(|| offered.duration_of(draft, USUAL_HOPS));
        if duration < offered.min_duration() {
            offered.duration_needed = Some(offered.min_duration());
        }
        draft.expected_time = duration;
        draft.setup.end = Some(Picos::of(duration));
        draft.setup.warm_up = Picos::of(duration * WARM_UP_SHARE);
        offered.add_senders(draft, pairs)?;
        Ok(offered)
    }

    /// For as long as the rest of the run lasts.
    pub(super) fn add_beside(draft: &mut Draft, pairs: &[PairTraffic], load: f64) -> Result<()> {
        Self::measure(draft, pairs, load)?.add_senders(draft, pairs)
    }

    fn measure(draft: &Draft, pairs: &[PairTraffic], load: f64) -> Result<Self> {
        let network = &draft.model.network;
        let mut nodes: Vec<DeviceId> = pairs.iter().map(|pair| pair.from).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let line_rate: f64 = nodes.iter().map(|&node| network.line_rate(node)).sum();
        let nics: usize = nodes.iter().map(|&node| network.nics[node].len()).sum();
        if nics == 0 {
            return Err(Error::new("no node of this pattern has a live cable"));
        }
        Ok(Self {
            load,
            cut_off_pairs: 0,
            duration_needed: None,
            senders: Vec::new(),
            line_rate,
            offered_rate: 0.0,
            path: TypicalPath::of(draft.model, pairs.iter().map(|pair| [pair.from, pair.to])),
            packet_time: Seconds(draft.setup.settings.packet_bytes() as f64 * nics as f64 / line_rate),
        })
    }

    fn hops_per_second(&self, packet_bytes: u64) -> f64 {
        self.load * self.line_rate / packet_bytes as f64 * self.path.hops
    }

    fn duration_of(&self, draft: &Draft, hops: f64) -> Seconds {
        let affordable = Seconds(hops / self.hops_per_second(draft.setup.settings.packet_bytes()));
        affordable.min(MAX_PACKET_TIMES * self.packet_time).max(self.min_duration())
    }

    fn min_duration(&self) -> Seconds {
        (MIN_PACKET_TIMES * self.packet_time).max(MIN_PATH_LATENCIES * self.path.latency)
    }

    fn add_senders(&mut self, draft: &mut Draft, pairs: &[PairTraffic]) -> Result<()> {
        let model = draft.model;
        draft.expect_hops(self.hops_per_second(draft.setup.settings.packet_bytes()) * draft.expected_time.0)?;
        let mut router = model.router();
        let mut connections = Vec::new();
        for &pair in pairs {
            let weight = pair.weight * self.load * model.network.line_rate(pair.from);
            match router.connections([PairTraffic { weight, ..pair }]) {
                Ok(of_pair) => connections.extend(of_pair),
                Err(_) => self.cut_off_pairs += 1,
            }
        }
        if connections.is_empty() {
            return Err(Error::new("no live route joins any pair of this pattern"));
        }
        self.offered_rate = connections.iter().map(|connection| connection.weight).sum();
        let burst_bytes = draft.setup.settings.payload.0;
        let offer = Offer { class: TrafficClass::Compute, burst_bytes, connections: &connections };
        self.senders = draft.setup.add_offer(&mut router, offer).map_err(as_limit)?;
        Ok(())
    }

    pub(super) fn outcome(&self, run: &Simulation) -> LoadOutcome {
        let setup = run.setup();
        let end = setup.end.unwrap_or(run.now());
        let window = (end - setup.warm_up).seconds().0;
        let delivered: u64 = self.senders.iter().map(|&sender| run.counters().senders[sender].bytes).sum();

        let expected_packets = self.offered_rate * window / setup.settings.packet_bytes() as f64;
        let chance = STANDARD_DEVIATIONS / libm::sqrt(expected_packets);
        let falls_short = (delivered as f64) < self.offered_rate * window * (MIN_ACCEPTED_SHARE - chance);
        let max_backlog = self.senders.iter().map(|&sender| run.backlog(sender)).max().unwrap_or_default();
        LoadOutcome {
            offered: self.load,
            accepted: delivered as f64 / window / self.line_rate,
            is_saturated: falls_short || max_backlog.seconds() > MAX_BACKLOG_SHARE * end.seconds(),
        }
    }
}
