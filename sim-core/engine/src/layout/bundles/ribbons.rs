//! The bundles of a tree: one for each pair of tiers, in as many ribbons as stand apart.

use super::Bundler;
use crate::layout::arrangement::Arrangement;
use petgraph::unionfind::UnionFind;
use sim_base::sort;
use sim_view::geometry::{Rect, World};
use sim_view::picture::{Band, BandId, BlockId, Form, Ribbon};
use std::collections::{BTreeMap, BTreeSet};

/// Two tiers with no more lines than this between them keep their lines.
const FEW_LINES: usize = 100;

/// Blocks that are cabled together: those of the higher row, and those of the lower.
#[derive(Default)]
struct Joined {
    rows: [BTreeSet<BlockId>; 2],
    rails: BTreeSet<u16>,
    extent: Option<Rect<World>>,
}

impl Joined {
    fn absorb(&mut self, other: Self) {
        for (row, blocks) in self.rows.iter_mut().zip(other.rows) {
            row.extend(blocks);
        }
        self.rails.extend(other.rails);
        self.extent = self.extent.into_iter().chain(other.extent).reduce(Rect::union);
    }

    fn extent(&self) -> Rect<World> {
        self.extent.unwrap_or_default()
    }
}

pub fn add_all(bundler: &mut Bundler, arrangement: &Arrangement, bands: &[BandId]) {
    let captions = &bundler.picture.captions;
    let mut by_rows: BTreeMap<[usize; 2], Vec<BandId>> = BTreeMap::new();
    for &band in bands {
        let [Some(a), Some(b)] = bundler.devices(band).map(|end| arrangement.caption_of[end]) else { continue };
        if a != b {
            let rows = if captions[a].row.top < captions[b].row.top { [a, b] } else { [b, a] };
            by_rows.entry(rows).or_default().push(band);
        }
    }
    for ([higher, lower], bands) in by_rows {
        if bands.len() > FEW_LINES {
            let [above, below] = [higher, lower].map(|row| captions[row].title.to_lowercase());
            let joined = side_by_side(find_joined(bundler, arrangement, higher, &bands));
            add(bundler, &joined, &bands, &format!("between {below} and {above}"));
        }
    }
}

fn find_joined(bundler: &Bundler, arrangement: &Arrangement, higher_row: usize, bands: &[BandId]) -> Vec<Joined> {
    let picture = bundler.picture;
    let mut components = UnionFind::new(picture.levels[1].blocks.len());
    for &band in bands {
        let [a, b] = bundler.blocks(band);
        components.union(a.index(), b.index());
    }
    let mut by_component: BTreeMap<usize, Joined> = BTreeMap::new();
    for &band in bands {
        let joined = by_component.entry(components.find(bundler.blocks(band)[0].index())).or_default();
        joined.rails.insert(picture.device_bands()[band].rail);
        for end in bundler.devices(band) {
            let row = usize::from(arrangement.caption_of[end] != Some(higher_row));
            let block = bundler.block_of(end);
            if joined.rows[row].insert(block) {
                let rect = picture.block_rect(block);
                joined.extent = Some(joined.extent.unwrap_or(rect).union(rect));
            }
        }
    }
    by_component.into_values().collect()
}

/// From left to right. Those that would be drawn over each other become one.
fn side_by_side(mut all: Vec<Joined>) -> Vec<Joined> {
    sort::by(&mut all, |a, b| a.extent().left.total_cmp(&b.extent().left));
    let mut apart: Vec<Joined> = Vec::new();
    for joined in all {
        match apart.last_mut() {
            Some(last) if joined.extent().left < last.extent().right => last.absorb(joined),
            _ => apart.push(joined),
        }
    }
    apart
}

fn add(bundler: &mut Bundler, all: &[Joined], bands: &[BandId], ends: &str) {
    let picture = bundler.picture;
    let first_strand = bundler.bundling.strands.len();
    let mut ribbons = Vec::new();
    for joined in all {
        let rails =
            if joined.rails.contains(&Band::NO_RAIL) { Vec::new() } else { joined.rails.iter().copied().collect() };
        ribbons.push(Ribbon { rows: [0..0, 0..0], rails });
    }
    // All strands of one row come before those of the other, so that neighbouring ribbons can be drawn as one.
    let mut blocks: Vec<BlockId> = Vec::new();
    for row in 0..2 {
        for (joined, ribbon) in all.iter().zip(&mut ribbons) {
            let start = blocks.len();
            blocks.extend(&joined.rows[row]);
            sort::by(&mut blocks[start..], |&a, &b| picture.block_rect(a).left.total_cmp(&picture.block_rect(b).left));
            ribbon.rows[row] = first_strand + start..first_strand + blocks.len();
        }
    }
    bundler.add(Form::Ribbons(ribbons), bands, &blocks, ends);
}
