//! What isolation buys: one collective beside the same storage, tenant and management traffic, first with all on the
//! compute fabric, and then with a network for each. A network that the cluster lacks is added with its defaults.

use super::collective::CollectiveRun;
use super::experiment::{Experiment, Sent, with_advice};
use super::side_traffic::{Networks, SideTraffic, has_network_for};
use crate::model::Model;
use sim_base::error::Result;
use sim_base::terms::collective::Operation;
use sim_base::terms::packets::TrafficClass;
use sim_base::units::{Bandwidth, Seconds};
use sim_fabric::packet::Latencies;
use sim_scenario::schema::Packets;

/// Assumed, for a scenario that gives no side traffic at all. Each fits the default network of its class.
const USUAL_STORAGE: Bandwidth = Bandwidth::from_gbps(25.0);
const USUAL_TENANT: Bandwidth = Bandwidth::from_gbps(10.0);
const USUAL_MANAGEMENT: Bandwidth = Bandwidth::from_gbps(0.002);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrangement {
    OneNetwork,
    /// Some classes have a network of their own, and some do not.
    AsBuilt,
    Separate,
}

pub struct Planes {
    pub collective: CollectiveRun,
    pub side_traffic: Vec<SideTraffic>,
    pub is_side_traffic_assumed: bool,
    /// `OneNetwork` first, and `Separate` last.
    pub cases: Vec<Case>,
}

pub struct Case {
    pub arrangement: Arrangement,
    /// It is how the cluster is built now.
    pub is_current: bool,
    /// Of each run of the collective that ended.
    pub times: Vec<Seconds>,
    /// In the order of the side traffic.
    pub side_latencies: Vec<Latencies>,
    pub is_side_traffic_behind: bool,
    pub is_deadlocked: bool,
}

/// The scenario's `[packets]`, with a collective and side traffic where it has none.
pub fn with_company(spec: &Packets) -> Packets {
    let mut spec = spec.clone();
    if spec.collective.is_none() {
        spec = Packets { collective: Some(Operation::AllReduce), algorithm: None, bytes: None, ..spec };
    }
    if side_classes(&spec).is_empty() {
        spec.storage_traffic = Some(USUAL_STORAGE);
        spec.tenant_traffic = Some(USUAL_TENANT);
        spec.management_traffic = Some(USUAL_MANAGEMENT);
    }
    spec
}

fn side_classes(spec: &Packets) -> Vec<TrafficClass> {
    TrafficClass::SIDE.into_iter().filter(|&class| spec.side_traffic(class).is_some()).collect()
}

pub fn run(model: &Model, progress: &dyn Fn(f64)) -> Result<Planes> {
    let spec = with_company(&model.scenario().packets);
    let classes = side_classes(&spec);
    let lacking: Vec<TrafficClass> = classes.iter().copied().filter(|&class| !has_network_for(model, class)).collect();
    let current = match lacking.len() {
        0 => Arrangement::Separate,
        count if count == classes.len() => Arrangement::OneNetwork,
        _ => Arrangement::AsBuilt,
    };
    let mut arrangements = vec![Arrangement::OneNetwork, current, Arrangement::Separate];
    arrangements.dedup();

    let mut separate = (*model.document).clone();
    for class in lacking {
        separate.scenario.networks.entry(class.own_network()).or_default();
    }
    let separate = Model::build(separate)?;

    let mut cases = Vec::new();
    let mut last = None;
    for &arrangement in &arrangements {
        let carrier = if arrangement == Arrangement::Separate { &separate } else { model };
        let networks = if arrangement == Arrangement::OneNetwork { Networks::ComputeOnly } else { Networks::AsBuilt };
        let experiment = Experiment::new(carrier, &spec, networks).map_err(|error| with_advice(model, &spec, error))?;
        let done = cases.len() as f64;
        let outcome = experiment.play(carrier, None, &|share| progress((done + share) / arrangements.len() as f64));
        cases.push(Case {
            arrangement,
            is_current: arrangement == current,
            side_latencies: classes.iter().map(|&class| outcome.run.counters().latencies(class).clone()).collect(),
            is_side_traffic_behind: outcome.is_side_traffic_behind,
            is_deadlocked: outcome.deadlock.is_some(),
            times: outcome.collective_times,
        });
        last = Some(experiment);
    }
    let Some(Experiment { sent: Sent::Collective(collective), side_traffic, .. }) = last else {
        unreachable!("every case plays a collective");
    };
    let is_side_traffic_assumed = side_classes(&model.scenario().packets).is_empty();
    Ok(Planes { collective, side_traffic, is_side_traffic_assumed, cases })
}
