//! Paints that show a result: a route, a cut, link loads, or whatever a view points out.

use super::{EMPHASIS, FULL_LOAD, Paint, Painter, Tint};
use crate::picture::{BandId, LaneId, Level, Marked, Picture};
use crate::route::Route;
use crate::scene::lattice::cut_planes;
use crate::scene::theme::{Colour, Theme, category};
use crate::traffic::LinkLoad;
use sim_base::ids::{CableId, DeviceId};

/// Paths that are as short as the route are faint beside it, on the fabric and in the legend.
const EQUAL_PATH_STRENGTH: f32 = 0.15;
const EQUAL_PATH_LEGEND_OPACITY: f32 = 0.35;

/// Shares of a link's capacity, and their words.
const LOAD_LEGEND: [(f32, &str); 4] =
    [(0.05, "near idle"), (0.33, "a third"), (0.67, "two thirds"), (FULL_LOAD, "full")];
const LINE_LOAD_NOTE: &str = " (by direction; the mean of parallel cables)";
const BUNDLE_LOAD_NOTE: &str = " (a band shows its worst link)";
const RACK_LOAD_NOTE: &str = " (a rack shows its worst link)";

impl Paint {
    pub fn marked(picture: &Picture, theme: &Theme, marked: &Marked) -> Self {
        if !marked.loads.is_empty() {
            return Self::loads(picture, theme, &marked.loads);
        }
        let mut painter = Painter::new(picture);
        for &(node, colour) in &marked.nodes {
            painter.colour_device(node, category(colour));
        }
        for &(cable, colour) in &marked.cables {
            painter.pin_link(cable.link_from(0), Tint::still(category(colour), EMPHASIS));
        }
        for &link in &marked.links {
            painter.tint_link(link, Tint::moving(theme.accent, FULL_LOAD));
        }
        for (colour, meaning) in &marked.legend {
            painter.add_legend(category(*colour), meaning);
        }
        for &link in &marked.cycle {
            painter.pin_link(link, Tint::moving(theme.hot, EMPHASIS));
        }
        if !marked.cycle.is_empty() {
            painter.add_legend(theme.hot, "each waits for the next");
        }
        if let Some(cable) = marked.bottleneck {
            painter.pin_link(cable.link_from(0), Tint::still(theme.hot, EMPHASIS));
            painter.add_legend(theme.hot, "sets the pace");
        }
        painter.finish()
    }

    pub fn cut(picture: &Picture, theme: &Theme, sides: [Vec<DeviceId>; 2], cables: &[CableId]) -> Self {
        let mut painter = Painter::new(picture);
        painter.paint.cut_planes = cut_planes(picture, &sides);
        for ((side, colour), meaning) in sides.into_iter().zip(theme.sides).zip(["one side", "the other"]) {
            if !side.is_empty() {
                painter.add_legend(colour, meaning);
            }
            for device in side {
                painter.colour_device(device, colour);
            }
        }
        for &cable in cables {
            painter.tint_link(cable.link_from(0), Tint::still(theme.hot, EMPHASIS));
            if let Some(bundle) = picture.band_of(cable).and_then(|band| picture.bundling.bundle_of(band)) {
                painter.paint.bundles[bundle].cut_cables += 1;
            }
        }
        if !cables.is_empty() {
            painter.add_legend(theme.hot, "cut cable");
        }
        painter.finish()
    }

    pub fn route(picture: &Picture, theme: &Theme, route: &Route, ends: &[DeviceId]) -> Self {
        let mut painter = Painter::new(picture);
        for &end in ends {
            painter.colour_device(end, theme.accent);
        }
        for &link in &route.equal_links {
            painter.tint_link(link, Tint::still(theme.accent, EQUAL_PATH_STRENGTH));
        }
        for hop in &route.hops {
            painter.pin_link(hop.link, Tint::moving(theme.accent, EMPHASIS));
        }
        painter.add_legend(theme.accent, "the route");
        if route.equal_links.iter().any(|&link| route.hops.iter().all(|hop| hop.link != link)) {
            painter.add_legend(theme.accent.faded(EQUAL_PATH_LEGEND_OPACITY), "equally short");
        }
        painter.finish()
    }

    /// A band shows the mean load of its live cables, each way apart. A bundle shows its worst.
    pub fn loads(picture: &Picture, theme: &Theme, loads: &[LinkLoad]) -> Self {
        let mut paint = Self { is_two_way: true, ..Self::default() };
        let mut totals = Vec::new();
        for (index, level) in picture.levels.iter().enumerate() {
            totals = if index == 0 {
                finest_totals(picture, level, loads)
            } else {
                merged_totals(&picture.levels[index - 1], &totals, level)
            };
            paint.lanes.push(load_tints(level, theme, &totals));
        }
        paint.strands = vec![None; picture.bundling.strands.len()];
        for &LinkLoad { link, load } in loads.iter().filter(|used| used.load > 0.0) {
            if let Some(lane) = picture.lane_of(link) {
                paint.tint_strands(picture, lane.band(), Tint::moving(theme.load(load), load));
            }
        }
        paint.note_loads(picture, loads.iter().map(|used| (used.link, used.load)));
        paint.legend = load_legend(picture, theme, &paint);
        paint
    }
}

/// The part of the scale that lies between the lightest and the heaviest load.
fn load_legend(picture: &Picture, theme: &Theme, paint: &Paint) -> Vec<(Colour, String)> {
    let mut lightest = f32::INFINITY;
    let mut heaviest: f32 = 0.0;
    for tint in paint.lanes.iter().take(1).flatten().chain(&paint.strands).flatten() {
        lightest = lightest.min(tint.strength);
        heaviest = heaviest.max(tint.strength);
    }
    let mut legend: Vec<(Colour, String)> = Vec::new();
    if heaviest == 0.0 {
        return legend;
    }
    let nearest_entry = |load: f32| (load.min(FULL_LOAD) * (LOAD_LEGEND.len() - 1) as f32).round() as usize;
    for &(load, meaning) in &LOAD_LEGEND[nearest_entry(lightest)..=nearest_entry(heaviest)] {
        legend.push((theme.load(load), meaning.to_owned()));
    }
    if let Some((_colour, meaning)) = legend.last_mut() {
        let note = if picture.bundling.bundles.is_empty() { LINE_LOAD_NOTE } else { BUNDLE_LOAD_NOTE };
        meaning.push_str(if picture.floor.is_some() { RACK_LOAD_NOTE } else { note });
    }
    legend
}

/// By lane of the finest level, the sum of the loads of the links in it.
fn finest_totals(picture: &Picture, finest: &Level, loads: &[LinkLoad]) -> Vec<f32> {
    let mut totals = vec![0.0; finest.lane_count()];
    for &LinkLoad { link, load } in loads {
        if let Some(lane) = picture.lane_of(link) {
            totals[lane] += load;
        }
    }
    totals
}

/// Adds the totals of one level's lanes into the lanes of the next.
fn merged_totals(finer: &Level, totals: &[f32], coarser: &Level) -> Vec<f32> {
    let mut merged = vec![0.0; coarser.lane_count()];
    for (index, band) in finer.bands.iter().enumerate() {
        let Some(above) = band.lane_above.get() else { continue };
        let id = BandId::new(index);
        merged[above] += totals[id.forward()];
        merged[above.reversed()] += totals[id.backward()];
    }
    merged
}

fn load_tints(level: &Level, theme: &Theme, totals: &[f32]) -> Vec<Option<Tint>> {
    let mut tints = Vec::with_capacity(totals.len());
    for (index, &total) in totals.iter().enumerate() {
        let band = &level.bands[LaneId::new(index).band()];
        let mean = total / band.live_cables().max(1) as f32;
        let tint = if total > 0.0 { Some(Tint::moving(theme.load(mean), mean)) } else { None };
        tints.push(tint);
    }
    tints
}
