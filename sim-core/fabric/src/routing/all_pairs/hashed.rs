//! An all-to-all under ECMP with more flows than can be listed: each link's load is drawn as hashing would give it.
//!
//! Every switch hashes a flow onto each of its next links with equal chance. If flows of weight w take a link with
//! chances p, its load has the mean Σ w p and the variance Σ w² p − Σ w² p². The first two sums spread from switch to
//! switch as a fluid does. The third does not where a flow's paths meet again, and is taken as the greater of two
//! lower bounds. That is exact on regular trees, and elsewhere errs towards more variance.
//!
//! Left out: links are drawn apart from each other, so a draw does not quite conserve the traffic at a switch.

use super::Member;
use super::classes::Bundle;
use crate::flow::Demand;
use crate::network::{Grid, Network, TrunkId};
use crate::routing::shortest::{NextHops, ShortestPaths};
use sim_base::ids::LinkId;
use sim_base::random::{Random, Stream, mix};

/// The loads of an all-to-all, of which some may yet be drawn.
#[derive(Debug, Clone)]
pub struct LoadDistribution {
    certain: Demand,
    hashed: Vec<(LinkId, Moments)>,
    /// Tells its draws from those of other nodes' all-to-alls.
    salt: u64,
}

#[derive(Debug, Clone, Copy, Default)]
struct Moments {
    mean: f64,
    variance: f64,
}

impl LoadDistribution {
    pub(super) fn certain(demand: Demand) -> Self {
        Self { certain: demand, hashed: Vec::new(), salt: 0 }
    }

    pub(super) fn divide_by(&mut self, divisor: f64) {
        for (_, weight) in &mut self.certain.weights {
            *weight /= divisor;
        }
        for (_, moments) in &mut self.hashed {
            moments.mean /= divisor;
            moments.variance /= divisor * divisor;
        }
    }

    /// Each link has a stream of its own, so that a change elsewhere leaves its luck as it was.
    pub fn draw(&self, hash_seed: u64) -> Demand {
        let seed = mix(hash_seed, self.salt);
        let mut demand = self.certain.clone();
        for &(link, moments) in &self.hashed {
            let load = moments.draw(&mut Random::new(mix(seed, link.index() as u64), Stream::Hashing));
            if load > 0.0 {
                demand.weights.push((link, load));
            }
        }
        demand
    }
}

impl Moments {
    /// A count of rare events is skewed, and its power of 2/3 is not, so that is drawn from a normal distribution.
    fn draw(self, random: &mut Random) -> f64 {
        let spread = libm::sqrt(self.variance.max(0.0)) / self.mean;
        let power = 1.0 - spread * spread / 9.0 + 2.0 / 3.0 * spread * random.normal();
        self.mean * power * libm::sqrt(power.max(0.0))
    }
}

/// Sums over flows of weight w that pass a place with chance p.
#[derive(Clone, Copy, Default)]
struct FlowSums {
    /// Σ w p
    load: f64,
    /// Σ w² p
    squares: f64,
    /// Σ w² p², or a lower bound of it.
    squared_means: f64,
}

impl FlowSums {
    fn add(&mut self, other: Self, times: f64) {
        self.load += other.load * times;
        self.squares += other.squares * times;
        self.squared_means += other.squared_means * times * times;
    }
}

/// Adds up the moments of every link, one destination after another.
pub struct HashedLoads<'a> {
    network: &'a Network,
    queue_pairs: f64,
    /// By trunk: those of each of its links.
    moments: Vec<Moments>,
    /// By device, and all 0 between destinations: the flows that enter the fabric there.
    entering: Vec<FlowSums>,
    /// Likewise, the flows that come from other switches.
    arriving: Vec<FlowSums>,
}

impl<'a> HashedLoads<'a> {
    pub fn new(network: &'a Network, queue_pairs: u32) -> Self {
        Self {
            network,
            queue_pairs: queue_pairs.into(),
            moments: vec![Moments::default(); network.trunks.total()],
            entering: vec![FlowSums::default(); network.device_count()],
            arriving: vec![FlowSums::default(); network.device_count()],
        }
    }

    /// The bundles are sorted by where they leave the fabric.
    pub fn add(&mut self, paths: &mut ShortestPaths, bundles: &[Bundle]) {
        for to_one_switch in bundles.chunk_by(|a, b| a.connection.to == b.connection.to) {
            for bundle in to_one_switch {
                let load = bundle.connection.weight;
                let weight_per_flow = load / (bundle.pairs * self.queue_pairs);
                let squares = load * weight_per_flow;
                self.entering[bundle.connection.from].add(FlowSums { load, squares, squared_means: squares }, 1.0);
            }
            self.spread(paths, to_one_switch);
        }
    }

    /// Moves what has entered on to the one switch where these bundles end.
    fn spread(&mut self, paths: &mut ShortestPaths, bundles: &[Bundle]) {
        let network = self.network;
        let destination = bundles[0].connection.to;
        let sources = bundles.iter().map(|bundle| bundle.connection.from);
        paths.search(destination, sources.clone());
        let graph = paths.path_graph(sources, NextHops::All);

        // Σ w² of the flows that have entered so far, and of those that did so farther off than the switch at hand.
        let mut squares_so_far = 0.0;
        let mut squares_from_farther = 0.0;
        let mut distance = usize::MAX;
        for (switch, trunks) in graph.fans() {
            if paths.distance(switch) < distance {
                distance = paths.distance(switch);
                squares_from_farther = squares_so_far;
            }
            let mut passing = std::mem::take(&mut self.arriving[switch]);
            if passing.squares > 0.0 {
                // By Cauchy and Schwarz, the sum is least if all those flows pass with the same chance.
                let if_alike = passing.squares * passing.squares / squares_from_farther;
                passing.squared_means = passing.squared_means.max(if_alike);
            }
            let entering = std::mem::take(&mut self.entering[switch]);
            squares_so_far += entering.squares;
            passing.add(entering, 1.0);

            let choices: usize = trunks.iter().map(|trunk| network.links(trunk.id).len()).sum();
            let mut per_link = FlowSums::default();
            per_link.add(passing, 1.0 / choices as f64);
            for trunk in trunks {
                self.moments[trunk.id].mean += per_link.load;
                self.moments[trunk.id].variance += per_link.squares - per_link.squared_means;
                self.arriving[trunk.to].add(per_link, network.links(trunk.id).len() as f64);
            }
        }
        self.arriving[destination] = FlowSums::default();
    }

    /// Turns the moments of one destination on a symmetric grid into those of all. As the destination moves over the
    /// grid and its mirror images, a trunk takes the place of each other trunk of its dimension equally often.
    pub fn repeat_for_each_device(&mut self, grid: &Grid) {
        let dimension_of = |trunk| usize::from(self.network.dimension(trunk));
        let mut by_dimension = vec![Moments::default(); grid.axes.len()];
        for trunk in TrunkId::range(self.moments.len()) {
            let dimension = dimension_of(trunk);
            let share = 1.0 / grid.axes[dimension].trunks_per_device();
            by_dimension[dimension].mean += share * self.moments[trunk].mean;
            by_dimension[dimension].variance += share * self.moments[trunk].variance;
        }
        for trunk in TrunkId::range(self.moments.len()) {
            self.moments[trunk] = by_dimension[dimension_of(trunk)];
        }
    }

    pub fn into_distribution(self, host_loads: Demand, members: &[Member]) -> LoadDistribution {
        let mut hashed = Vec::new();
        for trunk in TrunkId::range(self.moments.len()) {
            let moments = self.moments[trunk];
            if moments.mean > 0.0 {
                hashed.extend(self.network.links(trunk).iter().map(|&link| (link, moments)));
            }
        }
        let salt = members.first().map_or(0, |member| member.node.index() as u64);
        LoadDistribution { certain: host_loads, hashed, salt }
    }
}
