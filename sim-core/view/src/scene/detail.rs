//! How much detail a frame shows: the finest blocks and bands that fit in a fixed number of shapes.

use super::Camera;
use crate::geometry::{Rect, World};
use crate::picture::{Band, BandId, Level, NODE_SIZE, Picture};

/// Software rendering manages about this many long lines in a frame, and this many boxes.
pub const MAX_BANDS: usize = 1500;
pub const MAX_BOXES: usize = 5200;
/// Nodes of fewer pixels than this blur together, so their blocks are drawn instead.
const MIN_NODE_PIXELS: f32 = 1.5;
/// How far a curve may stray from the box round its two ends, in world units.
const BOW_ALLOWANCE: f32 = 60.0;

/// The level whose blocks are drawn. None if the picture has no levels.
pub fn block_level(picture: &Picture, camera: &Camera) -> Option<usize> {
    let coarsest = picture.levels.len().checked_sub(1)?;
    let are_nodes_legible = NODE_SIZE * camera.scale >= MIN_NODE_PIXELS;
    let finest = if are_nodes_legible { 0 } else { 1 };
    let view = camera.view();
    for level in finest..coarsest {
        let mut in_view = picture.levels[level].blocks.iter().filter(|block| block.meets(view));
        let has_too_many = in_view.nth(MAX_BOXES).is_some();
        if !has_too_many {
            return Some(level);
        }
    }
    Some(coarsest)
}

#[derive(Clone, Copy)]
pub struct VisibleBand {
    pub level: usize,
    pub id: BandId,
}

/// From the coarsest level down, bands open into the finer bands that they hold while there is room: all of
/// them if possible, and otherwise those that end in view.
pub fn visible_bands(picture: &Picture, camera: &Camera) -> Vec<VisibleBand> {
    let Some(coarsest) = picture.levels.last() else {
        return Vec::new();
    };
    let view = camera.view();
    let mut level = picture.levels.len() - 1;
    let mut candidates: Vec<BandId> =
        BandId::range(coarsest.bands.len()).filter(|&id| may_cross(view, coarsest, &coarsest.bands[id])).collect();
    let mut visible = Vec::new();

    while level > 0 {
        let step = Refinement {
            coarse: &picture.levels[level],
            fine: &picture.levels[level - 1],
            candidates: &candidates,
            view,
            budget: MAX_BANDS.saturating_sub(visible.len()),
        };
        let Some(opened) = step.open(Scope::Everywhere).or_else(|| step.open(Scope::InView)) else {
            break;
        };
        for id in opened.still_closed {
            visible.push(VisibleBand { level, id });
        }
        candidates = opened.finer;
        level -= 1;
    }
    for id in candidates {
        visible.push(VisibleBand { level, id });
    }
    visible
}

fn may_cross(view: Rect<World>, level: &Level, band: &Band) -> bool {
    let [a, b] = level.end_rects(band);
    a.union(b).grown(BOW_ALLOWANCE).meets(view)
}

/// Which blocks have their bands opened.
#[derive(Clone, Copy)]
enum Scope {
    Everywhere,
    InView,
}

/// One step from a level to the next finer one.
struct Refinement<'a> {
    coarse: &'a Level,
    fine: &'a Level,
    /// The coarse bands that are drawn unless they open.
    candidates: &'a [BandId],
    view: Rect<World>,
    /// How many more bands the frame can take.
    budget: usize,
}

struct Opened {
    /// Bands of the coarse level.
    still_closed: Vec<BandId>,
    /// Bands of the fine level.
    finer: Vec<BandId>,
}

impl Refinement<'_> {
    /// None if that would make more bands than the budget allows.
    fn open(&self, scope: Scope) -> Option<Opened> {
        let mut is_open = vec![false; self.coarse.bands.len()];
        let mut still_closed = Vec::new();
        for &id in self.candidates {
            let [a, b] = self.coarse.end_rects(&self.coarse.bands[id]);
            if self.is_within(scope, a) || self.is_within(scope, b) {
                is_open[id] = true;
            } else {
                still_closed.push(id);
            }
        }

        let room = self.budget.saturating_sub(still_closed.len());
        let mut finer = Vec::new();
        for (index, band) in self.fine.bands.iter().enumerate() {
            let is_revealed = match band.lane_above.get() {
                Some(above) => is_open[above.band()],
                // It lies within one coarse block, so no coarse band stands for it.
                None => self.is_within(scope, self.fine.blocks[band.blocks()[0]]),
            };
            if is_revealed && may_cross(self.view, self.fine, band) {
                if finer.len() == room {
                    return None;
                }
                finer.push(BandId::new(index));
            }
        }
        Some(Opened { still_closed, finer })
    }

    fn is_within(&self, scope: Scope, block: Rect<World>) -> bool {
        match scope {
            Scope::Everywhere => true,
            Scope::InView => block.meets(self.view),
        }
    }
}
