//! A laid-out cluster: all that a renderer needs of it.

mod bundle;
mod diagram;
mod enclosure;
mod floor;
mod lattice;
mod level;
mod marked;
mod pose;

pub use bundle::{Bundle, BundleId, Bundling, Cabling, Form, Ribbon, Strand, StrandId};
pub use diagram::{Card, CardKind, Diagram, Note, NoteKind};
pub use enclosure::{Enclosure, EnclosureKind, Group, Sites};
pub use floor::{Area, AreaKind, FloorPlan, Label, LabelKind, RackKind, RackTile, Spot, TrayRun};
pub use lattice::{Lattice, MAX_DEGREES_ABOVE, SPATIAL_DIMENSIONS, Space, Turn, Vector};
pub use level::{Band, BandId, BlockId, LaneId, Level, OptionalLane};
pub use marked::Marked;
pub use pose::{Orientation, Warp};

use crate::geometry::{Point, Rect, World};
use serde::{Deserialize, Serialize};
use sim_base::ids::{CableId, DeviceId, LinkId};
use sim_base::sort;
use sim_base::terms::cluster::{Health, Role};
use std::collections::HashSet;

/// The side of a node's square.
pub const NODE_SIZE: f32 = 30.0;
/// From one node to the next in a row.
pub const PITCH: f32 = 36.0;
/// From one node to the next in a mesh or torus, which leaves room to see the cable between them.
pub const GRID_PITCH: f32 = 66.0;

/// For the arrow keys, a device must be this far ahead not to count as level with the current one.
const MIN_STEP_AHEAD: f32 = 1.0;
/// For the arrow keys, distance to the side counts this many times, so that they keep to a row or column.
const SIDEWAYS_PENALTY: f32 = 3.0;

/// What is drawn of one device.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Glyph {
    pub name: String,
    pub role: Role,
    pub health: Health,
    pub gpus: u32,
    /// It is a live node that one of its networks does not reach.
    pub is_cut_off: bool,
}

/// How cables run between their ends.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub enum Style {
    /// Straight, between the facing edges.
    Tiers,
    /// Bowed where they would pass over other devices.
    Grid,
    /// Drawn towards the middle.
    Rings,
    /// Along the trays, and only those that are pointed out.
    Floor,
    #[default]
    Straight,
}

/// The words to the left of a tier, such as "Spines" and "16".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Caption {
    /// The room that the tier has.
    pub row: Rect<World>,
    pub title: String,
    pub count: usize,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Picture {
    /// By device.
    pub glyphs: Vec<Glyph>,
    /// From the finest, which has a block for each device. Each later one merges the blocks and bands before it.
    pub levels: Vec<Level>,
    /// By link: its lane in the finest level. Removed cables and loops have none, and are not drawn.
    #[serde(with = "crate::bulk")]
    pub lanes: Vec<OptionalLane>,
    /// By link: the port that it leaves from.
    #[serde(with = "crate::bulk")]
    pub ports: Vec<u32>,
    /// In ascending order.
    pub failed_cables: Vec<CableId>,
    /// The outline and name of each rack that the user has drawn.
    pub racks: Vec<(Rect<World>, String)>,
    pub style: Style,
    pub captions: Vec<Caption>,
    pub bounds: Rect<World>,
    /// From the outermost kind to the innermost.
    pub enclosures: Vec<Enclosure>,
    /// In the order of their ring.
    pub groups: Vec<Group>,
    pub sites: Sites,
    pub bundling: Bundling,
    pub lattice: Option<Lattice>,
    pub diagram: Option<Diagram>,
    pub floor: Option<FloorPlan>,
    /// For a picture that has been stood upright: the way back to the positions that a scenario stores.
    pub to_stored: Option<Warp>,
}

impl Picture {
    pub fn rect(&self, device: DeviceId) -> Rect<World> {
        self.levels[0].blocks[device]
    }

    /// Where a block of the second level is: the nodes or the leaves of a unit, a group, or a rack.
    pub fn block_rect(&self, block: BlockId) -> Rect<World> {
        self.levels[1].blocks[block]
    }

    /// A rack of the floor. None for a number that was kept from another picture.
    pub fn rack(&self, index: usize) -> Option<&RackTile> {
        self.floor.as_ref()?.racks.get(index)
    }

    /// False for an id that was kept from a larger picture.
    pub fn has_device(&self, device: DeviceId) -> bool {
        device.index() < self.glyphs.len()
    }

    /// The devices that have not been removed.
    pub fn shown_devices(&self) -> impl Iterator<Item = DeviceId> + Clone {
        DeviceId::range(self.glyphs.len()).filter(|&id| self.glyphs[id].health != Health::Removed)
    }

    /// Those that have a place of their own, which in a block diagram or an open rack are few.
    pub fn placed_devices(&self) -> Vec<DeviceId> {
        if let Some(rack) = self.floor.as_ref().and_then(FloorPlan::opened) {
            return rack.devices.clone();
        }
        match &self.diagram {
            Some(diagram) => diagram.devices.clone(),
            None => self.shown_devices().collect(),
        }
    }

    /// The box round the devices with these names, and round the ends of cables named as `leaf1:17 -- spine2:1`.
    pub fn bounds_of_named(&self, parts: &[String]) -> Option<Rect<World>> {
        let mut names = HashSet::new();
        for part in parts {
            names.insert(part.as_str());
            let Some((near, far)) = part.split_once(" -- ") else { continue };
            for end in [near, far] {
                names.insert(end.rsplit_once(':').map_or(end, |(device, _port)| device));
            }
        }
        let named = self.shown_devices().filter(|&id| names.contains(self.glyphs[id].name.as_str()));
        named.map(|id| self.rect(id)).reduce(Rect::union)
    }

    /// The bands of the finest level: one for each pair of devices with cables between them.
    pub fn device_bands(&self) -> &[Band] {
        match self.levels.first() {
            Some(finest) => &finest.bands,
            None => &[],
        }
    }

    /// A link's lane in the finest level. None if it is not drawn, or belongs to a larger picture.
    pub(crate) fn lane_of(&self, link: LinkId) -> Option<LaneId> {
        self.lanes.get(link.index())?.get()
    }

    /// A cable's band in the finest level. None if it is not drawn, or belongs to a larger picture.
    pub fn band_of(&self, cable: CableId) -> Option<BandId> {
        self.lane_of(cable.link_from(0)).map(LaneId::band)
    }

    /// Counts a cable that was live as failed, in its bundle and in its band of each level.
    pub fn mark_failed(&mut self, cable: CableId) {
        let Err(place) = self.failed_cables.binary_search(&cable) else { return };
        self.failed_cables.insert(place, cable);
        let Some(mut band) = self.band_of(cable) else { return };
        if let Some(bundle) = self.bundling.bundle_of(band) {
            self.bundling.bundles[bundle].cabling.failed += 1;
        }
        for level in &mut self.levels {
            level.bands[band].failed += 1;
            let Some(lane_above) = level.bands[band].lane_above.get() else { break };
            band = lane_above.band();
        }
    }

    /// The cables of a band of the finest level.
    pub fn cables_of(&self, band: BandId) -> Vec<CableId> {
        let cable_count = self.lanes.len() / 2;
        CableId::range(cable_count).filter(|&cable| self.band_of(cable) == Some(band)).collect()
    }

    /// The device that lies most nearly in a direction from another, for the arrow keys.
    pub fn next_towards(&self, from: DeviceId, [right, down]: [f32; 2]) -> Option<DeviceId> {
        let origin = self.rect(from).centre();
        let mut best = None;
        let mut best_cost = f32::INFINITY;
        for id in self.placed_devices() {
            let centre = self.rect(id).centre();
            let x = centre.x - origin.x;
            let y = centre.y - origin.y;
            let ahead = x * right + y * down;
            let aside = (x * down - y * right).abs();
            let cost = ahead + SIDEWAYS_PENALTY * aside;
            if ahead > MIN_STEP_AHEAD && cost < best_cost {
                best = Some(id);
                best_cost = cost;
            }
        }
        best
    }

    /// The first place from `near` rightward where something `width` wide touches nothing.
    pub fn free_spot(&self, near: Point<World>, width: f32) -> Point<World> {
        let row = Rect::centred(near, width, PITCH);
        let mut in_row: Vec<Rect<World>> = self.shown_devices().map(|id| self.rect(id)).collect();
        in_row.retain(|rect| rect.top <= row.bottom && row.top <= rect.bottom);
        // From left to right, so that no device has to be tried twice.
        sort::by(&mut in_row, |a, b| a.left.total_cmp(&b.left));
        let mut spot = near;
        for rect in in_row {
            if rect.meets(Rect::centred(spot, width, PITCH)) {
                spot.x = rect.right + width / 2.0 + PITCH / 2.0;
            }
        }
        spot
    }
}
