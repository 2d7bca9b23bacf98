//! Where everything goes. Layouts come from the structure, and a force layout only where none is found.
//!
//! Removed parts keep their places and drawn parts take no part in finding the structure, so an edit never
//! rearranges the rest of the picture. Lengths in this module are world units.

mod arrangement;
mod bundles;
mod diagram;
mod drawn;
mod enclosing;
mod families;
mod floor;
mod force;
mod grid;
mod levels;
mod rings;
mod sites;
mod tiers;

use arrangement::Arrangement;
use grid::Grid;
use sim_analysis::checkup::cut_off;
use sim_analysis::model::Model;
use sim_base::ids::CableId;
use sim_base::terms::cluster::Health;
use sim_fabric::cluster::{Cluster, Shape};
use sim_fabric::structure::Frame;
use sim_view::geometry::{Rect, World};
use sim_view::picture::{Glyph, Orientation, Picture};

/// The logical layout.
pub fn picture(cluster: &Cluster) -> Picture {
    let frame = Frame::without_drawn_parts(cluster);
    let mut arrangement =
        if cluster.site_count() > 1 { sites::arrange(&frame, arrange_site) } else { arrange_site(&frame) };
    drawn::place_remaining_devices(cluster, &mut arrangement);
    arrangement.racks = drawn::rack_outlines(cluster, &arrangement);
    to_picture(cluster, arrangement)
}

/// What `picture` gives, from that of the same cluster before these cables failed.
pub fn picture_after_failures(earlier: &Picture, cluster: &Cluster, cables: &[CableId]) -> Picture {
    // The labels between sites count the failed cables.
    if cluster.site_count() > 1 {
        return picture(cluster);
    }
    let mut picture = earlier.clone();
    for &cable in cables {
        picture.mark_failed(cable);
    }
    picture.glyphs = glyphs(cluster);
    picture
}

/// The rack floor.
pub fn floor(model: &Model, orientation: Orientation) -> Picture {
    floor::picture(model, orientation, None)
}

/// The floor beside the elevation of the rack with this name, or alone if there is no such rack.
pub fn rack(model: &Model, orientation: Orientation, name: &str) -> Picture {
    floor::picture(model, orientation, Some(name))
}

/// The block diagram.
pub fn blocks(cluster: &Cluster, orientation: Orientation) -> Picture {
    diagram::picture(cluster, orientation)
}

fn arrange_site(frame: &Frame) -> Arrangement {
    let cluster = frame.cluster;
    match &cluster.shape {
        Shape::Grid(sides) => grid::arrange(frame, &Grid { sides: sides.clone(), nodes: frame.nodes().collect() }),
        Shape::Groups => rings::arrange(frame, |id| cluster.device(id).group),
        Shape::Tiers => tiers::arrange(frame),
        Shape::Unknown => arrange_bare_graph(frame),
    }
}

/// For a graph that does not say what it is: the first layout that suits it.
fn arrange_bare_graph(frame: &Frame) -> Arrangement {
    if frame.is_tree() {
        return tiers::arrange(frame);
    }
    if let Some(grid) = families::find_grid(frame)
        && grid.sides.len() > 1
    {
        return grid::arrange(frame, &grid);
    }
    if let Some(groups) = families::find_groups(frame) {
        return rings::arrange(frame, |id| groups[id]);
    }
    if frame.devices.len() <= force::MAX_DEVICES {
        return force::arrange(frame);
    }
    // All in one group, which is a circle.
    rings::arrange(frame, |_| 0)
}

fn to_picture(cluster: &Cluster, arrangement: Arrangement) -> Picture {
    let mut picture = unbundled_picture(cluster, &arrangement);
    picture.groups = rings::groups(&picture, &arrangement);
    for group in &picture.groups {
        let disc = Rect::centred(picture.block_rect(group.block).centre(), 2.0 * group.radius, 2.0 * group.radius);
        picture.bounds = picture.bounds.union(disc);
    }
    if let Some(turn) = picture.turn() {
        // This gives it the bounds that it keeps while it is turned.
        picture.turn_to(turn);
    }
    picture.bundling = bundles::build(cluster, &arrangement, &picture);
    picture
}

fn unbundled_picture(cluster: &Cluster, arrangement: &Arrangement) -> Picture {
    let bounds = shown_bounds(cluster, arrangement);
    let detail = levels::build(cluster, arrangement, bounds);
    Picture {
        glyphs: glyphs(cluster),
        levels: detail.levels,
        lanes: detail.lanes,
        ports: cluster.cable_ids().flat_map(|id| cluster.cable(id).ports).collect(),
        failed_cables: cluster.cables().filter(|&id| cluster.cable(id).health == Health::Failed).collect(),
        racks: arrangement.racks.clone(),
        style: arrangement.style,
        captions: arrangement.captions.clone(),
        bounds,
        enclosures: arrangement.enclosures.clone(),
        lattice: arrangement.lattice.clone(),
        sites: arrangement.sites.clone(),
        ..Picture::default()
    }
}

fn glyphs(cluster: &Cluster) -> Vec<Glyph> {
    let mut glyphs = Vec::with_capacity(cluster.device_count());
    for id in cluster.device_ids() {
        let device = cluster.device(id);
        let gpus = cluster.gpus(id) as u32;
        glyphs.push(Glyph {
            name: device.name.clone(),
            role: device.role,
            health: device.health,
            gpus,
            is_cut_off: false,
        });
    }
    for node in cut_off::on_any_network(cluster) {
        glyphs[node].is_cut_off = true;
    }
    glyphs
}

/// The box round the racks and the devices that have not been removed.
fn shown_bounds(cluster: &Cluster, arrangement: &Arrangement) -> Rect<World> {
    let shown = cluster.device_ids().filter(|&id| cluster.device(id).health != Health::Removed);
    let devices = shown.map(|id| arrangement.rects[id]);
    let racks = arrangement.racks.iter().chain(&arrangement.sites.outlines).map(|(outline, _)| *outline);
    devices.chain(racks).reduce(Rect::union).unwrap_or_default()
}
