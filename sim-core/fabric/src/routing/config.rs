//! All that a router needs to know besides the network.

use super::forwarding::Forwarding;
use super::given_tables::GivenTables;
use super::ranking::Ranking;
use super::roots;
use super::shortest::ShortestPaths;
use super::single_path::{RuleSetup, SinglePathRule};
use super::twin_paths::TwinPaths;
use crate::cluster::Cluster;
use crate::network::Network;
use crate::structure::{NO_TIER, tree_tiers};
use sim_base::error::Result;
use sim_base::ids::DeviceId;
use sim_base::terms::traffic::Routing;
use sim_scenario::schema::Scenario;
use std::sync::{Arc, OnceLock};

/// A routing rule with its settings. It belongs to one network, whose static tables it keeps.
#[derive(Debug)]
pub struct RoutingConfig {
    pub rule: Routing,
    /// Seeds the hashes of ECMP.
    pub seed: u64,
    /// The flows that a hashed rule splits a connection into.
    pub queue_pairs: u32,
    /// Is told the share done of routing that takes seconds.
    pub progress: fn(f64),
    /// For a rule with roots: each device's tier as built, or `NO_TIER` outside a tree.
    tiers: Option<Arc<[usize]>>,
    /// For such a rule: which way is up. It is worked out when the first router needs it.
    ranking: OnceLock<Ranking>,
    /// For the rule `tables`.
    given_tables: Option<Arc<GivenTables>>,
    /// Whether those are of this network, and not of another in the same cluster.
    is_covered_by_tables: OnceLock<bool>,
    /// A single-path rule with its tables, which are worked out when the first flow needs them.
    prepared_rule: OnceLock<Box<dyn SinglePathRule>>,
}

impl RoutingConfig {
    pub fn new(rule: Routing, seed: u64, queue_pairs: u32, cluster: &Cluster) -> Self {
        let mut tiers = None;
        if rule.properties().has_roots {
            let by_device = tree_tiers(cluster).unwrap_or_else(|| vec![NO_TIER; cluster.device_count()]);
            tiers = Some(by_device.into());
        }
        Self {
            rule,
            seed,
            queue_pairs,
            progress: |_| {},
            tiers,
            ranking: OnceLock::new(),
            given_tables: None,
            is_covered_by_tables: OnceLock::new(),
            prepared_rule: OnceLock::new(),
        }
    }

    /// The scenario's routing, with its forwarding tables if they are in use.
    pub fn of(scenario: &Scenario, cluster: &Cluster) -> Result<Self> {
        let queue_pairs = scenario.fabric.queue_pairs.unwrap_or(1);
        let mut config = Self::new(scenario.fabric.routing(), scenario.seed(), queue_pairs, cluster);
        if config.rule.needs_tables() {
            config.given_tables = Some(Arc::new(GivenTables::new(&scenario.forwarding_tables, cluster)?));
        }
        Ok(config)
    }

    /// The scenario's forwarding tables, if they route this network.
    pub fn given_tables(&self, network: &Network) -> Option<&GivenTables> {
        let tables = self.given_tables.as_deref()?;
        self.is_covered_by_tables.get_or_init(|| tables.cover(network)).then_some(tables)
    }

    /// The same settings, without what was worked out, for the same cluster with its parts in other states.
    pub fn for_another_network(&self) -> Self {
        Self {
            tiers: self.tiers.clone(),
            given_tables: self.given_tables.clone(),
            is_covered_by_tables: OnceLock::new(),
            ranking: OnceLock::new(),
            prepared_rule: OnceLock::new(),
            ..*self
        }
    }

    /// Refuses a rule whose tables would be too large for this network.
    pub fn check_size(&self, network: &Network) -> Result<()> {
        match Forwarding::of(self.rule) {
            Forwarding::SinglePath(setup) => (setup.check_size)(network),
            Forwarding::Spray(_) => Ok(()),
        }
    }

    /// The roots of all regions. Most rules have none.
    pub fn roots(&self, network: &Network) -> &[DeviceId] {
        match self.ranking(network) {
            Some(ranking) => &ranking.roots,
            None => &[],
        }
    }

    fn ranking(&self, network: &Network) -> Option<&Ranking> {
        let tiers = self.tiers.as_ref()?;
        Some(self.ranking.get_or_init(|| Ranking::new(network, roots::choose(network, tiers))))
    }

    /// A search for the shortest of the paths that the rule allows.
    pub(super) fn paths<'a>(&'a self, network: &'a Network) -> ShortestPaths<'a> {
        match self.ranking(network) {
            Some(ranking) => ShortestPaths::up_then_down(network, ranking),
            None => ShortestPaths::new(network),
        }
    }

    /// The same on the folded network, unless it does not fold, or the rule has paths of its own.
    pub(super) fn twin_paths<'a>(&self, network: &'a Network) -> Option<TwinPaths<'a>> {
        if self.tiers.is_some() || self.given_tables.is_some() {
            return None;
        }
        Some(TwinPaths::new(network, network.twins()?))
    }

    pub(super) fn prepared_rule(&self, setup: RuleSetup, network: &Network) -> &dyn SinglePathRule {
        if let Some(tables) = self.given_tables(network) {
            return tables;
        }
        self.prepared_rule.get_or_init(|| (setup.prepare)(&mut self.paths(network))).as_ref()
    }
}
