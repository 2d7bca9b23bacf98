//! The shortest paths to one destination, and fluid spread over them.
//!
//! With a `Ranking`, only paths that never lead up after leading down count. Distances, next links and path graphs
//! then all keep to those, so whatever reads them is right under up*/down* routing too.
//!
//! There are two quicker ways to the same loads: one for `few_sources`, and a `flood` for sources everywhere.

mod few_sources;
mod flood;
mod grid_paths;

pub use few_sources::MAX_TRACED_SOURCES;
pub use flood::Flood;

use super::ranking::Ranking;
use crate::network::{Network, Trunk, TrunkId};
use few_sources::{OnPath, SourceSide};
use grid_paths::GridPaths;
use sim_base::ids::{DeviceId, LinkId};
use std::ops::Range;

/// The distance of a device that the search has not reached.
const UNREACHED: u32 = u32::MAX;

/// Which of the trunks that lead one hop nearer a device may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NextHops {
    All,
    /// Those along the lowest dimension that has any.
    LowestDimension,
}

/// The trunks by which traffic leaves one device.
struct Fan {
    device: DeviceId,
    /// A range of the graph's trunks.
    trunks: Range<usize>,
}

/// Every shortest path from some sources to the destination. Each device comes after all that send to it.
#[derive(Default)]
pub struct PathGraph<'a> {
    fans: Vec<Fan>,
    trunks: Vec<&'a Trunk>,
}

impl<'a> PathGraph<'a> {
    /// Each device but the destination, with the trunks that leave it, the farthest first.
    pub fn fans(&self) -> impl DoubleEndedIterator<Item = (DeviceId, &[&'a Trunk])> {
        self.fans.iter().map(|fan| (fan.device, &self.trunks[fan.trunks.clone()]))
    }

    pub fn trunk_count(&self) -> usize {
        self.trunks.len()
    }
}

/// The result of the last search. Its arrays are cleared in proportion to what was used, so a near pair costs little.
pub struct ShortestPaths<'a> {
    network: &'a Network,
    /// Which way is up, if no path may lead up after leading down.
    ranking: Option<&'a Ranking>,
    /// By device that a search with a ranking reached: whether its paths lead only down. Otherwise they start upwards.
    descends: Vec<bool>,
    destination: DeviceId,
    /// By device: its hops to the destination.
    distance: Vec<u32>,
    /// The devices that the search reached, nearest first.
    reached: Vec<DeviceId>,
    /// By device, and all false between calls: whether it is in the set at hand.
    marked: Vec<bool>,
    /// By device, and all 0 between calls: the traffic that passes it.
    inflow: Vec<f64>,
    /// By device, and all 0 between calls: what it can carry towards the destination.
    onward_capacity: Vec<f64>,
    /// The trunks that the search looked at.
    steps: u64,

    // The rest is room that one search leaves to the next.
    /// Each once, without the destination.
    sources: Vec<DeviceId>,
    on_paths: Vec<OnPath>,
    source_side: SourceSide,
    grid_paths: GridPaths,
}

impl<'a> ShortestPaths<'a> {
    pub fn new(network: &'a Network) -> Self {
        let device_count = network.device_count();
        Self {
            network,
            ranking: None,
            descends: Vec::new(),
            destination: DeviceId::default(),
            distance: vec![UNREACHED; device_count],
            reached: Vec::new(),
            marked: vec![false; device_count],
            inflow: vec![0.0; device_count],
            onward_capacity: vec![0.0; device_count],
            steps: 0,
            sources: Vec::new(),
            on_paths: Vec::new(),
            source_side: SourceSide::default(),
            grid_paths: GridPaths::default(),
        }
    }

    /// For the paths that never lead up after leading down.
    pub fn up_then_down(network: &'a Network, ranking: &'a Ranking) -> Self {
        Self { ranking: Some(ranking), descends: vec![false; network.device_count()], ..Self::new(network) }
    }

    pub fn network(&self) -> &'a Network {
        self.network
    }

    /// Searches breadth first from `destination` until it has met all of `sources`.
    pub fn search(&mut self, destination: DeviceId, sources: impl Iterator<Item = DeviceId> + Clone) {
        self.start_search(destination, sources.clone());
        match self.ranking {
            Some(ranking) => self.reach_by_legal_paths(ranking, self.sources.len()),
            None => self.reach_by_any_path(self.sources.len()),
        }
        for source in sources {
            self.marked[source] = false;
        }
    }

    /// Forgets the last search, and marks the sources.
    fn start_search(&mut self, destination: DeviceId, sources: impl Iterator<Item = DeviceId>) {
        for device in self.reached.drain(..) {
            self.distance[device] = UNREACHED;
        }
        self.sources.clear();
        for source in sources {
            if source != destination && !self.marked[source] {
                self.marked[source] = true;
                self.sources.push(source);
            }
        }
        self.destination = destination;
        self.distance[destination] = 0;
        self.reached.push(destination);
        self.steps = 0;
    }

    /// Goes on from the destination until it has met so many marked devices.
    fn reach_by_any_path(&mut self, mut sources_left: usize) {
        let mut visited = 0;
        while sources_left > 0 && visited < self.reached.len() {
            sources_left -= self.reach_neighbours(self.reached[visited]);
            visited += 1;
        }
    }

    /// Goes one hop on from a device, and counts the marked devices that it newly meets.
    #[inline]
    fn reach_neighbours(&mut self, device: DeviceId) -> usize {
        let trunks = &self.network.trunks[device];
        let distance = self.distance[device] + 1;
        let mut sources_met = 0;
        for trunk in trunks {
            if self.distance[trunk.to] == UNREACHED {
                self.distance[trunk.to] = distance;
                self.reached.push(trunk.to);
                sources_met += usize::from(self.marked[trunk.to]);
            }
        }
        self.steps += trunks.len() as u64;
        sources_met
    }

    /// The same, one distance at a time. A device that can go either way goes down, so that those above it can follow.
    fn reach_by_legal_paths(&mut self, ranking: &Ranking, mut sources_left: usize) {
        self.descends[self.destination] = true;
        let mut layer = 0..1;
        while sources_left > 0 && !layer.is_empty() {
            for descends in [true, false] {
                for index in layer.clone() {
                    let device = self.reached[index];
                    if descends && !self.descends[device] {
                        continue;
                    }
                    self.steps += self.network.trunks[device].len() as u64;
                    for trunk in &self.network.trunks[device] {
                        let sender = trunk.to;
                        if self.distance[sender] == UNREACHED && ranking.leads_up(device, sender) == descends {
                            self.distance[sender] = self.distance[device] + 1;
                            self.descends[sender] = descends;
                            self.reached.push(sender);
                            sources_left -= usize::from(self.marked[sender]);
                        }
                    }
                }
            }
            layer = layer.end..self.reached.len();
        }
    }

    /// Whether a device may send to a neighbour that is one hop nearer.
    #[inline]
    fn allows(&self, device: DeviceId, nearer: DeviceId) -> bool {
        let Some(ranking) = self.ranking else { return true };
        let leads_up = ranking.leads_up(device, nearer);
        if self.descends[device] { !leads_up && self.descends[nearer] } else { leads_up }
    }

    /// The work of the last search.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Whether the search found a path from this device.
    pub fn has_reached(&self, device: DeviceId) -> bool {
        self.distance[device] != UNREACHED
    }

    /// The devices that the search reached, without the destination, nearest first.
    pub fn devices_upstream(&self) -> &[DeviceId] {
        &self.reached[1..]
    }

    /// The hops to the destination.
    pub fn distance(&self, from: DeviceId) -> usize {
        self.distance[from] as usize
    }

    /// The trunks that lead one hop nearer.
    fn next_trunks(&self, device: DeviceId) -> impl Iterator<Item = &'a Trunk> {
        let nearer = self.distance[device].checked_sub(1);
        let trunks: &'a [Trunk] = &self.network.trunks[device];
        trunks.iter().filter(move |trunk| Some(self.distance[trunk.to]) == nearer && self.allows(device, trunk.to))
    }

    /// The links that lead one hop nearer, by neighbour and then by port. The destination has none.
    pub fn next_links(&self, device: DeviceId) -> Vec<LinkId> {
        let mut links = Vec::new();
        for trunk in self.next_trunks(device) {
            for &link in self.network.links(trunk.id) {
                links.push(link);
            }
        }
        links
    }

    /// One path from `source` to the destination. `choose` gives one of the `next_links` of each device on the way.
    pub fn walk(&self, source: DeviceId, mut choose: impl FnMut(DeviceId) -> LinkId) -> Vec<LinkId> {
        let mut path = Vec::new();
        let mut device = source;
        while device != self.destination {
            let link = choose(device);
            path.push(link);
            device = self.network.head(link);
        }
        path
    }

    /// Follows the paths from `sources`, one distance after another.
    pub fn path_graph(&mut self, sources: impl Iterator<Item = DeviceId>, next_hops: NextHops) -> PathGraph<'a> {
        let mut waiting = Vec::new();
        for source in sources {
            if !self.marked[source] {
                self.marked[source] = true;
                waiting.push(source);
            }
        }
        waiting.sort_by_key(|&source| self.distance[source]);
        let max_distance = waiting.last().map_or(0, |&farthest| self.distance[farthest]);

        let mut graph = PathGraph::default();
        let mut layer = Vec::new();
        let mut next_layer = Vec::new();
        for distance in (1..=max_distance).rev() {
            let nearer_sources = waiting.partition_point(|&source| self.distance[source] < distance);
            layer.extend(waiting.drain(nearer_sources..));
            for device in layer.drain(..) {
                self.marked[device] = false;
                self.add_fan(device, next_hops, &mut graph, &mut next_layer);
            }
            std::mem::swap(&mut layer, &mut next_layer);
        }
        self.marked[self.destination] = false;
        graph
    }

    /// Adds the trunks that leave `device` to the graph, and the devices that they newly reach to `next_layer`.
    #[inline]
    fn add_fan(
        &mut self,
        device: DeviceId,
        next_hops: NextHops,
        graph: &mut PathGraph<'a>,
        next_layer: &mut Vec<DeviceId>,
    ) {
        let network = self.network;
        let only_dimension = match next_hops {
            NextHops::All => None,
            NextHops::LowestDimension => self.next_trunks(device).map(|trunk| network.dimension(trunk.id)).min(),
        };
        let nearer = self.distance[device] - 1;
        let first_trunk = graph.trunks.len();
        for trunk in &network.trunks[device] {
            if self.distance[trunk.to] != nearer || !self.allows(device, trunk.to) {
                continue;
            }
            if let Some(dimension) = only_dimension
                && network.dimension(trunk.id) != dimension
            {
                continue;
            }
            graph.trunks.push(trunk);
            if !self.marked[trunk.to] {
                self.marked[trunk.to] = true;
                next_layer.push(trunk.to);
            }
        }
        graph.fans.push(Fan { device, trunks: first_trunk..graph.trunks.len() });
    }

    /// Sends each source's weight to the destination, and tells `load` what each trunk carries.
    /// Traffic splits at each device in proportion to what each way can carry onward, as in weighted ECMP.
    pub fn spread(
        &mut self,
        sources: impl Iterator<Item = (DeviceId, f64)> + Clone,
        next_hops: NextHops,
        mut load: impl FnMut(TrunkId, f64),
    ) {
        let graph = self.path_graph(sources.clone().map(|(source, _)| source), next_hops);
        self.onward_capacity[self.destination] = f64::INFINITY;
        for (device, trunks) in graph.fans().rev() {
            self.onward_capacity[device] = trunks.iter().map(|trunk| self.capacity_through(trunk)).sum();
        }

        for (source, weight) in sources {
            self.inflow[source] += weight;
        }
        for (device, trunks) in graph.fans() {
            let utilisation = self.inflow[device] / self.onward_capacity[device];
            for trunk in trunks {
                let weight = utilisation * self.capacity_through(trunk);
                self.inflow[trunk.to] += weight;
                load(trunk.id, weight);
            }
        }

        for fan in &graph.fans {
            self.inflow[fan.device] = 0.0;
            self.onward_capacity[fan.device] = 0.0;
        }
        self.inflow[self.destination] = 0.0;
        self.onward_capacity[self.destination] = 0.0;
    }

    /// Spreads one source's weight over all its shortest paths with no search. False, and nothing is loaded, unless
    /// those lie in a sound part of a grid.
    pub fn spread_on_grid(&mut self, [from, to]: [DeviceId; 2], weight: f64, load: impl FnMut(TrunkId, f64)) -> bool {
        let Some(grid) = &self.network.grid else { return false };
        let is_sound = self.grid_paths.trace(grid, from, to, NextHops::All);
        if is_sound {
            self.grid_paths.spread(grid, weight, load);
        }
        is_sound
    }

    /// What can reach the destination by way of this trunk.
    #[inline]
    fn capacity_through(&self, trunk: &Trunk) -> f64 {
        let beyond = self.onward_capacity[trunk.to];
        // Unlike `min`, this is one instruction in WebAssembly.
        if trunk.capacity < beyond { trunk.capacity } else { beyond }
    }
}
