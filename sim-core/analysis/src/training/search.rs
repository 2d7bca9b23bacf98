//! Looks for the fastest layout that fits.
//!
//! Routing is the expensive part, so layouts are ranked in closed form on a fabric with no contention, and only the
//! first few are routed and played. The result is the best found, and is not proved the best.

use super::candidates::{Candidates, Pool};
use super::estimate::{Estimator, LongLinks};
use super::layout::Layout;
use super::sites;
use super::timeline::Extent;
use super::trainer::{Placed, Trainer};
use sim_base::error::Result;
use sim_base::sort;
use sim_base::units::Seconds;

/// The GPUs that are routed over all layouts. It limits the search's time on large clusters.
const ROUTING_BUDGET: usize = 50_000;
const MIN_PLAYED: usize = 3;
const MAX_PLAYED: usize = 12;
/// With more nodes, routing a layout takes ten seconds or more, so only the most promising one is played.
const MAX_NODES_FOR_SEVERAL: usize = 100_000;
/// A layout is played only if its estimate is below this multiple of the best step so far.
const WORTH_PLAYING: f64 = 1.02;

/// The largest cluster that is proposed has 2 to this power GPUs.
const MAX_GPUS_LOG2: u32 = 21;

#[derive(Debug, Clone, Copy)]
pub struct TimedLayout {
    pub layout: Layout,
    pub step_time: Seconds,
}

pub(super) struct Search<'a> {
    trainer: &'a Trainer<'a>,
    candidates: Candidates<'a>,
}

impl<'a> Search<'a> {
    pub fn new(trainer: &'a Trainer<'a>, global_batch: u32) -> Self {
        let base = Layout { global_batch, ..trainer.undivided() };
        let candidates = Candidates::new(&trainer.given, &trainer.transformer, base, trainer.usable_memory());
        Self { trainer, candidates }
    }

    /// None if no layout fits. `progress` hears the share done.
    pub fn fastest(&self, progress: &dyn Fn(f64)) -> Result<Option<Placed<'a>>> {
        let shortlist = self.shortlist();
        let mut best = None;
        let mut best_time = Seconds::FOREVER;
        for (place, estimated) in shortlist.iter().enumerate() {
            if estimated.step_time > WORTH_PLAYING * best_time {
                break;
            }
            progress(place as f64 / shortlist.len() as f64);
            let placed = match self.trainer.place(estimated.layout) {
                Ok(placed) => placed,
                // A layout that is past the limit of routing must not undo the work on one that is not.
                Err(_) if best.is_some() => continue,
                Err(error) => return Err(error),
            };
            let time = placed.play(Extent::Brief)?.step.total();
            if time < best_time {
                best_time = time;
                best = Some(placed);
            }
        }
        Ok(best)
    }

    /// The layout that fits and has the lowest estimate. Nothing is routed for it.
    pub fn most_promising(&self) -> Option<Layout> {
        Some(self.shortlist().first()?.layout)
    }

    /// The layouts that fit and have the lowest estimates, with only the best of those that have the same groups.
    fn shortlist(&self) -> Vec<TimedLayout> {
        let trainer = self.trainer;
        let estimator = Estimator {
            transformer: &trainer.transformer,
            gpu: trainer.gpus.entry(),
            domains: &trainer.domains,
            rates: trainer.communicators.rates(),
            long_links: LongLinks::of(trainer.communicators.model, &trainer.domains),
        };
        let mut ranked = Vec::new();
        for layout in self.layouts_here() {
            if self.candidates.fits(&layout) {
                ranked.push(TimedLayout { layout, step_time: estimator.step(&layout) });
            }
        }
        sort::by(&mut ranked, |a, b| a.step_time.total_cmp(&b.step_time));

        let length = if trainer.communicators.model.network.nodes.len() > MAX_NODES_FOR_SEVERAL {
            1
        } else {
            (ROUTING_BUDGET / trainer.domains.gpu_count()).clamp(MIN_PLAYED, MAX_PLAYED)
        };
        let mut shortlist: Vec<TimedLayout> = Vec::new();
        for estimated in ranked {
            let is_new = shortlist.iter().all(|listed| !have_same_groups(&listed.layout, &estimated.layout));
            if is_new && shortlist.len() < length {
                shortlist.push(estimated);
            }
        }
        shortlist
    }

    fn layouts_here(&self) -> Vec<Layout> {
        let domains = &self.trainer.domains;
        let room = domains.gpus_by_site();
        let [largest, .., smallest] = room[..] else { return self.layouts_on(domains.gpu_count()) };

        // All GPUs, an equal part of each site, and one site alone, which wins where the long links are too poor.
        let mut gpu_counts = vec![domains.gpu_count(), smallest * room.len(), largest];
        gpu_counts.dedup();
        let mut layouts = Vec::new();
        for gpus in gpu_counts {
            for layout in self.layouts_on(gpus) {
                layouts.extend(sites::divisions(layout, self.trainer.given.across_sites, &room));
            }
        }
        layouts
    }

    fn layouts_on(&self, gpus: usize) -> Vec<Layout> {
        let domains = &self.trainer.domains;
        let in_blocks = |block| domains.gpus_in_blocks(block).min(gpus);
        self.candidates.in_pool(&Pool { gpus, domain_size: domains.largest(), in_blocks: &in_blocks })
    }

    /// The layout that needs the least memory.
    pub fn leanest(&self) -> Option<Layout> {
        let excess = |layout: &Layout| self.candidates.excess_memory(layout);
        self.layouts_here().into_iter().min_by(|a, b| excess(a).total_cmp(&excess(b)))
    }

    /// The first power of two above the cluster's GPUs on which some layout fits.
    pub fn gpus_needed(&self) -> Option<usize> {
        let domains = &self.trainer.domains;
        for power in domains.gpu_count().ilog2() + 1..=MAX_GPUS_LOG2 {
            let gpus = 1 << power;
            let pool = Pool { gpus, domain_size: domains.largest(), in_blocks: &|_| gpus };
            if self.candidates.in_pool(&pool).iter().any(|layout| self.candidates.fits(layout)) {
                return Some(gpus);
            }
        }
        None
    }
}

fn have_same_groups(a: &Layout, b: &Layout) -> bool {
    degrees(a) == degrees(b) && a.across_sites == b.across_sites
}

fn degrees(layout: &Layout) -> [u32; 6] {
    [
        layout.tensor_parallel,
        layout.context_parallel,
        layout.pipeline_parallel,
        layout.data_parallel,
        layout.expert_parallel,
        layout.expert_tensor_parallel,
    ]
}
