//! Diameter and mean distance between nodes, by breadth-first search from 64 sources at a time.
//!
//! Nodes that are cabled alike form a class, which is searched from once. Past a fixed amount of work the
//! sources are a sample, and the diameter is then a lower bound. On a sound torus one source stands for all.

use sim_base::ids::DeviceId;
use sim_base::random::{Random, Stream};
use sim_fabric::network::{Lists, Network};

/// Cable crossings to spend: about a second.
const MAX_WORK: u64 = 500_000_000;
/// Visiting a device costs about as much as crossing so many cables.
const WORK_PER_VISIT: u64 = 8;
/// Nodes that are cabled alike share a switch.
const HOPS_WITHIN_CLASS: u32 = 2;

/// Some of the classes of one batch, with a bit for each.
type SourceSet = u64;
const BATCH_SIZE: usize = SourceSet::BITS as usize;

/// Nodes that are cabled alike. The first stands for them all.
type Class = Vec<DeviceId>;

#[derive(Debug, Clone, Default)]
pub struct Hops {
    /// None where no two nodes are connected.
    pub diameter: Option<u32>,
    /// Over the pairs that are connected.
    pub mean: Option<f64>,
    /// Two nodes as far apart as the diameter.
    pub farthest: Option<[DeviceId; 2]>,
    /// Unordered pairs of nodes with no route.
    pub cut_off_pairs: u64,
    pub cut_off_example: Option<[DeviceId; 2]>,
    /// Only some of the nodes were searched from.
    pub is_sampled: bool,
}

pub fn measure(network: &Network) -> Hops {
    let classes = network.alike(&network.nodes);
    let mut search = Search::new(network, &classes);
    if looks_the_same_from_every_node(network) {
        search.run_from(&classes[..1]);
        return search.finish();
    }
    for batch in shuffled_batches(&classes) {
        if search.work > MAX_WORK {
            search.hops.is_sampled = true;
            break;
        }
        search.run_from(batch);
    }
    search.finish()
}

fn looks_the_same_from_every_node(network: &Network) -> bool {
    let Some(grid) = &network.grid else { return false };
    grid.is_symmetric() && network.nodes.iter().copied().eq(DeviceId::range(grid.device_count()))
}

/// All batches but the first come in random order, so that stopping early leaves a fair sample.
fn shuffled_batches(classes: &[Class]) -> Vec<&[Class]> {
    let batches: Vec<&[Class]> = classes.chunks(BATCH_SIZE).collect();
    let Some((&first, later)) = batches.split_first() else { return Vec::new() };
    let mut shuffled = vec![first];
    for index in Random::new(0, Stream::Search).order(later.len()) {
        shuffled.push(later[index]);
    }
    shuffled
}

/// Where a search can go from each device, with one node standing for each class.
fn neighbour_lists(network: &Network, classes: &[Class]) -> Lists<DeviceId> {
    let mut lists: Vec<Vec<DeviceId>> = Vec::with_capacity(network.device_count());
    for device in DeviceId::range(network.device_count()) {
        lists.push(network.trunks[device].iter().map(|trunk| trunk.to).collect());
    }
    for class in classes {
        let node = class[0];
        if network.forwards[node] {
            continue;
        }
        let mut peers: Vec<DeviceId> = network.neighbours(node).collect();
        peers.dedup();
        for peer in peers {
            lists[node].push(peer);
            if network.forwards[peer] {
                lists[peer].push(node);
            }
        }
    }
    let mut neighbours = Lists::default();
    for list in lists {
        neighbours.push(list);
    }
    neighbours
}

/// The sizes of a batch's classes in binary, so that the nodes of any set of them are summed by counting bits.
struct BatchSizes {
    /// For each binary digit, the classes whose size has it.
    classes_with_digit: Vec<SourceSet>,
}

impl BatchSizes {
    fn new(batch: &[Class]) -> Self {
        let digits = batch.iter().map(|class| class.len().ilog2() + 1).max().unwrap_or(0);
        let mut classes_with_digit = vec![0; digits as usize];
        for (digit, classes) in classes_with_digit.iter_mut().enumerate() {
            for (bit, class) in batch.iter().enumerate() {
                if class.len() & (1 << digit) != 0 {
                    *classes |= 1 << bit;
                }
            }
        }
        Self { classes_with_digit }
    }

    #[inline]
    fn nodes_in(&self, sources: SourceSet) -> u64 {
        let mut nodes = 0;
        for (digit, classes) in self.classes_with_digit.iter().enumerate() {
            nodes += u64::from((sources & classes).count_ones()) << digit;
        }
        nodes
    }
}

struct Search<'a> {
    network: &'a Network,
    neighbours: Lists<DeviceId>,
    /// The nodes that each device stands for.
    class_sizes: Vec<u64>,
    work: u64,
    /// The nodes searched from so far.
    source_nodes: u64,
    /// The ordered pairs found connected so far, and the sum of their distances.
    connected_pairs: u64,
    total_hops: u64,
    hops: Hops,
}

impl<'a> Search<'a> {
    fn new(network: &'a Network, classes: &[Class]) -> Self {
        let mut class_sizes = vec![0; network.device_count()];
        for class in classes {
            class_sizes[class[0]] = class.len() as u64;
        }
        Self {
            network,
            neighbours: neighbour_lists(network, classes),
            class_sizes,
            work: 0,
            source_nodes: 0,
            connected_pairs: 0,
            total_hops: 0,
            hops: Hops::default(),
        }
    }

    fn run_from(&mut self, batch: &[Class]) {
        let device_count = self.network.device_count();
        let mut seen_by: Vec<SourceSet> = vec![0; device_count];
        let mut frontier: Vec<(DeviceId, SourceSet)> = Vec::new();
        for (bit, class) in batch.iter().enumerate() {
            seen_by[class[0]] = 1 << bit;
            frontier.push((class[0], 1 << bit));
            self.count_sources(class);
        }

        let sizes = BatchSizes::new(batch);
        let mut arriving: Vec<SourceSet> = vec![0; device_count];
        let mut reached = Vec::new();
        let mut distance = 0;
        while !frontier.is_empty() {
            distance += 1;
            self.cross_one_cable(&frontier, &seen_by, &mut arriving, &mut reached);
            frontier.clear();
            for device in reached.drain(..) {
                let sources = std::mem::take(&mut arriving[device]);
                seen_by[device] |= sources;
                if self.class_sizes[device] > 0 {
                    let pairs = sizes.nodes_in(sources) * self.class_sizes[device];
                    let first_source = batch[sources.trailing_zeros() as usize][0];
                    self.record(distance, pairs, [first_source, device]);
                }
                if self.network.forwards[device] {
                    frontier.push((device, sources));
                }
            }
        }

        if self.hops.cut_off_example.is_none() {
            self.hops.cut_off_example = self.first_cut_off_pair(batch, &seen_by);
        }
        self.work += device_count as u64;
    }

    /// Counts a class's nodes, and the pairs within it, which the search does not see.
    fn count_sources(&mut self, class: &Class) {
        let size = class.len() as u64;
        self.source_nodes += size;
        if size > 1 {
            self.record(HOPS_WITHIN_CLASS, size * (size - 1), [class[0], class[1]]);
        }
    }

    /// Lists in `reached` the devices that some source now comes to for the first time, and in `arriving` which.
    fn cross_one_cable(
        &mut self,
        frontier: &[(DeviceId, SourceSet)],
        seen_by: &[SourceSet],
        arriving: &mut [SourceSet],
        reached: &mut Vec<DeviceId>,
    ) {
        for &(device, sources) in frontier {
            let neighbours = &self.neighbours[device];
            self.work += neighbours.len() as u64 + WORK_PER_VISIT;
            for &neighbour in neighbours {
                let new_sources = sources & !seen_by[neighbour];
                if new_sources != 0 {
                    if arriving[neighbour] == 0 {
                        reached.push(neighbour);
                    }
                    arriving[neighbour] |= new_sources;
                }
            }
        }
    }

    #[inline]
    fn record(&mut self, distance: u32, pairs: u64, example: [DeviceId; 2]) {
        self.connected_pairs += pairs;
        self.total_hops += pairs * u64::from(distance);
        if self.hops.diameter.is_none_or(|diameter| distance > diameter) {
            self.hops.diameter = Some(distance);
            self.hops.farthest = Some(example);
        }
    }

    /// A source of the batch, and a node that it never reached.
    fn first_cut_off_pair(&self, batch: &[Class], seen_by: &[SourceSet]) -> Option<[DeviceId; 2]> {
        for device in DeviceId::range(seen_by.len()) {
            let first_missing = seen_by[device].trailing_ones() as usize;
            if first_missing < batch.len() && self.class_sizes[device] > 0 {
                return Some([batch[first_missing][0], device]);
            }
        }
        None
    }

    fn finish(mut self) -> Hops {
        if self.connected_pairs > 0 {
            self.hops.mean = Some(self.total_hops as f64 / self.connected_pairs as f64);
        }
        // What the sources missed is scaled up to all nodes, which counts each pair from both of its ends.
        let nodes = self.network.nodes.len() as u64;
        let missed = self.source_nodes * nodes.saturating_sub(1) - self.connected_pairs;
        let ordered_pairs = missed * nodes / self.source_nodes.max(1);
        self.hops.cut_off_pairs = ordered_pairs.div_ceil(2);
        self.hops
    }
}
