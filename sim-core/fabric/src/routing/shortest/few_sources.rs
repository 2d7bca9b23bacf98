//! The shortest paths from a few sources, without searching all that is nearer to the destination than they are.
//!
//! On a grid they are read from the coordinates. Elsewhere the search runs from both ends until the two meet (Pohl,
//! 1971). Either way each device on a shortest path gets its true distance, so the next hops are those of a full search.

use super::{NextHops, ShortestPaths, UNREACHED};
use sim_base::ids::DeviceId;
use std::ops::Range;

/// With more sources than this, their boxes on a grid take longer than one search.
pub const MAX_TRACED_SOURCES: usize = 16;
/// A search starts from a source too once the destination's has a rim of so many devices for each source left.
const MIN_RIM_PER_SOURCE: usize = 32;

/// A device on a shortest path, beyond what the search from the destination has reached.
#[derive(Clone, Copy)]
pub struct OnPath {
    device: DeviceId,
    distance: u32,
}

/// The devices within some hops of a source.
#[derive(Default)]
pub struct SourceSide {
    /// By device, and all `UNREACHED` between searches: its hops from the source. It is empty until first needed.
    depth: Vec<u32>,
    /// Nearest first.
    reached: Vec<DeviceId>,
}

impl ShortestPaths<'_> {
    /// As `search`, for a caller that only follows `next_hops` from these sources. Other devices may be left unreached.
    pub fn search_from(
        &mut self,
        destination: DeviceId,
        sources: impl Iterator<Item = DeviceId> + Clone,
        next_hops: NextHops,
    ) {
        if self.ranking.is_some() {
            self.search(destination, sources);
            return;
        }
        self.start_search(destination, sources.clone());
        self.reach_few_sources(next_hops);
        for source in sources {
            self.marked[source] = false;
        }
    }

    fn reach_few_sources(&mut self, next_hops: NextHops) {
        let mut sources = std::mem::take(&mut self.sources);
        if sources.len() <= MAX_TRACED_SOURCES {
            sources.retain(|&source| !self.trace_on_grid(source, next_hops));
        }

        let mut sources_left = sources.len();
        let mut rim = 0..1;
        while sources_left > 0 && !rim.is_empty() && rim.len() < MIN_RIM_PER_SOURCE * sources_left {
            for index in rim.clone() {
                sources_left -= self.reach_neighbours(self.reached[index]);
                if sources_left == 0 {
                    break;
                }
            }
            rim = rim.end..self.reached.len();
        }
        for &source in &sources {
            if !self.has_reached(source) {
                self.meet(source, &mut rim, sources_left);
                sources_left -= 1;
            }
        }
        self.sources = sources;

        // These come last, because the search from the destination would not go on from a device that has a distance.
        for OnPath { device, distance } in self.on_paths.drain(..) {
            if self.distance[device] == UNREACHED {
                self.distance[device] = distance;
                self.reached.push(device);
            }
        }
    }

    /// False if the network is no grid, or is damaged on the way.
    fn trace_on_grid(&mut self, source: DeviceId, next_hops: NextHops) -> bool {
        let Some(grid) = &self.network.grid else { return false };
        if !self.grid_paths.trace(grid, source, self.destination, next_hops) {
            return false;
        }
        let cells = self.grid_paths.cells();
        self.on_paths.extend(cells.iter().map(|cell| OnPath { device: cell.device, distance: cell.hops_left }));
        self.steps += cells.len() as u64;
        self.marked[source] = false;
        true
    }

    /// Widens the source's side or the destination's, a whole layer at a time, until they touch. `rim` is the last
    /// layer of the destination's side, which serves all the sources that are left.
    fn meet(&mut self, source: DeviceId, rim: &mut Range<usize>, sources_left: usize) {
        let mut side = std::mem::take(&mut self.source_side);
        side.depth.resize(self.network.device_count(), UNREACHED);
        side.depth[source] = 0;
        side.reached.push(source);
        let mut source_rim = 0..1;
        let mut touching = Vec::new();
        while touching.is_empty() && !source_rim.is_empty() && rim.start < rim.end {
            if source_rim.len() * sources_left <= rim.len() {
                source_rim = self.widen_source_side(&mut side, source_rim);
            } else {
                for index in rim.clone() {
                    self.reach_neighbours(self.reached[index]);
                }
                *rim = rim.end..self.reached.len();
            }
            touching.extend(side.reached[source_rim.clone()].iter().filter(|&&device| self.has_reached(device)));
        }
        self.trace_back(&mut side, touching);
        for device in side.reached.drain(..) {
            side.depth[device] = UNREACHED;
        }
        self.source_side = side;
    }

    /// Adds the layer beyond `rim`, and returns it.
    fn widen_source_side(&mut self, side: &mut SourceSide, rim: Range<usize>) -> Range<usize> {
        for index in rim.clone() {
            let device = side.reached[index];
            let depth = side.depth[device] + 1;
            let trunks = &self.network.trunks[device];
            self.steps += trunks.len() as u64;
            for trunk in trunks {
                if side.depth[trunk.to] == UNREACHED {
                    side.depth[trunk.to] = depth;
                    side.reached.push(trunk.to);
                }
            }
        }
        rim.end..side.reached.len()
    }

    /// Notes the devices between the source and those where the two sides touch.
    fn trace_back(&mut self, side: &mut SourceSide, touching: Vec<DeviceId>) {
        let Some(&first) = touching.first() else { return };
        let path_length = side.depth[first] + self.distance[first];
        let mut layer = touching;
        for depth in (0..side.depth[first]).rev() {
            let distance = path_length - depth;
            let mut nearer_to_source = Vec::new();
            for device in layer {
                for trunk in &self.network.trunks[device] {
                    if side.depth[trunk.to] == depth {
                        // So that it is noted once.
                        side.depth[trunk.to] = UNREACHED;
                        nearer_to_source.push(trunk.to);
                        self.on_paths.push(OnPath { device: trunk.to, distance });
                    }
                }
            }
            layer = nearer_to_source;
        }
    }
}
