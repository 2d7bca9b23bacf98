//! Refuses traffic that would take too long to route, before it is routed. A step is one look at one trunk.

use super::connection::Connection;
use super::error::{Result, RoutingError};
use super::router::Router;
use super::shortest::NextHops;
use sim_base::limits;
use sim_base::random::{Random, Stream};
use sim_base::terms::traffic::Detours;

/// The steps to a sample of the destinations stand for those to all.
const MAX_SAMPLES: usize = 64;
const DESTINATIONS_PER_SAMPLE: usize = 16;
/// Spreading traffic over a trunk takes about so many steps.
const STEPS_PER_SPRAYED_TRUNK: u64 = 3;

pub(super) fn check_steps(steps: u64) -> Result<()> {
    if steps > limits::ROUTING_STEPS.max { Err(RoutingError::TooManySteps { steps }) } else { Ok(()) }
}

impl Router<'_> {
    /// From now on, what is checked stands for so many times as much, such as one stage of a pipeline for all.
    pub fn set_repeats(&mut self, repeats: u64) {
        self.repeats = repeats;
    }

    fn check_repeated(&self, steps: u64) -> Result<()> {
        check_steps(steps.saturating_mul(self.repeats))
    }

    /// Refuses connections that are past the limit of steps to route. It takes a small part of those steps to tell.
    pub fn check_effort(&mut self, connections: &[Connection]) -> Result<()> {
        if self.sprays_over_twins(self.forwarding) && self.are_folded_searches_few() {
            return Ok(());
        }
        self.check_searches(connections, self.forwarding.next_hops(), self.sprays())?;
        if self.detours == Detours::Never {
            return Ok(());
        }
        // Each connection has two ends, and each end's detours take one search of the network.
        if self.check_repeated(2 * connections.len() as u64 * self.network.trunks.total() as u64).is_ok() {
            return Ok(());
        }
        self.carry_all(connections, self.forwarding);
        let steps = self.take_detour_steps();
        self.check_repeated(steps)
    }

    /// The most trunks that the traffic to one destination is routed over. Those that are folded count as one.
    pub fn trunks_searched(&self) -> usize {
        match &self.twin_paths {
            Some(twin_paths) if self.sprays_over_twins(self.forwarding) => twin_paths.bundle_count(),
            Some(_) | None => self.network.trunks.total(),
        }
    }

    /// Whether the folded network could be searched from every switch, and so for any traffic, within the limit.
    /// Repeats do not count, since the stages of a pipeline divide the switches among them.
    pub(super) fn are_folded_searches_few(&self) -> bool {
        let Some(twin_paths) = &self.twin_paths else { return false };
        let switches = self.network.forwarding_devices().count();
        check_steps(switches as u64 * twin_paths.bundle_count() as u64).is_ok()
    }

    /// The same for the searches along `next_hops` alone, or also for spraying over what they find.
    pub(super) fn check_searches(
        &mut self,
        connections: &[Connection],
        next_hops: NextHops,
        sprays: bool,
    ) -> Result<()> {
        let most_per_search = (1 + STEPS_PER_SPRAYED_TRUNK) * self.network.trunks.total() as u64;
        if self.check_repeated(connections.len() as u64 * most_per_search).is_ok() {
            return Ok(());
        }
        let mut crossing: Vec<Connection> = connections.iter().copied().filter(Connection::crosses_fabric).collect();
        crossing.sort_by_key(|connection| connection.to);
        let groups: Vec<&[Connection]> = crossing.chunk_by(|a, b| a.to == b.to).collect();
        if self.check_repeated(groups.len() as u64 * most_per_search).is_ok() {
            return Ok(());
        }

        // At random, because even strides would meet the same place in each row of a grid or each level of a tree.
        let mut random = Random::new(0, Stream::Search);
        let mut steps = 0;
        let samples = groups.len().div_ceil(DESTINATIONS_PER_SAMPLE).min(MAX_SAMPLES);
        for _ in 0..samples {
            let group = groups[random.below(groups.len())];
            let sources = group.iter().map(|connection| connection.from);
            self.paths.search_from(group[0].to, sources.clone(), next_hops);
            steps += self.paths.steps();
            if sprays {
                steps += STEPS_PER_SPRAYED_TRUNK * self.paths.path_graph(sources, next_hops).trunk_count() as u64;
            }
        }
        self.check_repeated(steps * groups.len() as u64 / samples as u64)
    }
}
