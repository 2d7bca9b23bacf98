//! Rings of groups: each group's routers on a circle with their nodes outside, and the groups on an ellipse.
//!
//! Angles are in turns: whole circles, clockwise from straight up.

use super::arrangement::{Arrangement, BlockLabel};
use sim_base::ids::DeviceId;
use sim_base::sort;
use sim_base::terms::cluster::{Health, Net, Role};
use sim_fabric::structure::Frame;
use sim_view::geometry::{Point, World, offset_in_row, point};
use sim_view::picture::{Group, PITCH, Picture, Style};
use std::f32::consts::TAU;

/// From one node to the next. It is wider than in a row, because squares on a circle meet corner to corner.
const STEP: f32 = PITCH * 1.25;
/// Routers are wider than nodes, so they stand this many steps apart, and their nodes stand a little farther off.
const ROUTER_STEPS: f32 = 1.15;
const ROUTER_CLEARANCE: f32 = STEP * 0.25;
/// A lone group is larger, because the cables inside it are all that there is to see.
const MIN_LONE_RADIUS: f32 = 4.0 * STEP;
/// From the centres of a group's outermost devices to its rim.
const GROUP_PADDING: f32 = STEP * 0.65;
/// The ring is this many times the size at which the rims of groups would touch.
const GROUP_SPACING: f32 = 1.1;
/// The ring's width over its height, which with the groups on it is about that of a screen.
const RING_ASPECT: f32 = 1.9;
/// The ring is measured in this many straight pieces for each group.
const PIECES_PER_GROUP: usize = 32;
const QUARTER_TURN: f32 = 0.25;
/// So many of a group's nodes stand for all from afar.
const SAMPLE_SIZE: usize = 16;

/// Where a device is, seen from the middle of its group.
struct Spot {
    device: DeviceId,
    radius: f32,
    turns: f32,
}

/// Where a group's routers stand.
struct RouterCircle {
    min_radius: f32,
    /// The place among the routers that faces outward. It may lie between two of them.
    outward_place: f32,
}

pub fn arrange(frame: &Frame, group_of: impl Fn(DeviceId) -> usize) -> Arrangement {
    let Attachment { mut routers, hosts } = attach_hosts(frame);
    sort::by_key(&mut routers, |&id| group_of(id));
    let groups: Vec<&[DeviceId]> = routers.chunk_by(|&a, &b| group_of(a) == group_of(b)).collect();
    let is_lone_group = groups.len() == 1;

    let mut spots_by_group = Vec::new();
    for group in &groups {
        let circle = if is_lone_group { RouterCircle::alone(group) } else { RouterCircle::in_ring(group, &hosts) };
        spots_by_group.push(group_spots(group, &hosts, &circle));
    }
    let outermost = spots_by_group.iter().flatten().map(|spot| spot.radius).fold(0.0, f32::max);
    let centres = ring_of_centres(groups.len(), 2.0 * (outermost + GROUP_PADDING) * GROUP_SPACING);

    let mut arrangement = Arrangement::new(frame.cluster, Style::Rings);
    for (index, spots) in spots_by_group.iter().enumerate() {
        let centre = centres[index];
        // This is square to the ellipse.
        let outward = if is_lone_group { 0.0 } else { libm::atan2f(centre.x / RING_ASPECT.powi(2), -centre.y) / TAU };
        for spot in spots {
            arrangement.place(frame.cluster, spot.device, centre.around(spot.radius, outward + spot.turns));
            if !is_lone_group {
                arrangement.join_block(spot.device, groups[index][0]);
            }
        }
        if !is_lone_group {
            arrangement.groups.push(spots.iter().map(|spot| spot.device).collect());
        }
    }
    if is_lone_group {
        arrangement.routers = routers;
    }
    arrangement
}

/// The discs round what the user has left in each group.
pub fn groups(picture: &Picture, arrangement: &Arrangement) -> Vec<Group> {
    let mut groups = Vec::new();
    for members in &arrangement.groups {
        let is_in_place = |id: &DeviceId| matches!(arrangement.block_labels[*id], BlockLabel::With(_));
        let Some(&first) = members.iter().find(|id| is_in_place(id)) else { continue };
        let block = picture.levels[0].block_above[first];
        let centre = picture.block_rect(block).centre();
        let distances =
            members.iter().filter(|id| is_in_place(id)).map(|&id| picture.rect(id).centre().distance(centre));
        let radius = distances.fold(0.0, f32::max) + GROUP_PADDING;

        let present = members.iter().filter(|&&id| picture.glyphs[id].health != Health::Removed);
        let (switches, nodes): (Vec<DeviceId>, Vec<DeviceId>) =
            present.partition(|&&id| picture.glyphs[id].role == Role::Switch);
        let sample = nodes.iter().copied().step_by(nodes.len().div_ceil(SAMPLE_SIZE).max(1)).collect();
        groups.push(Group { block, radius, switches: switches.len(), nodes: nodes.len(), sample });
    }
    groups
}

pub struct Attachment {
    /// The switches, and the nodes that are cabled to nodes only.
    pub routers: Vec<DeviceId>,
    /// By router: the nodes that stand by it. A node on several switches stands by the one that has the fewest so far.
    pub hosts: Vec<Vec<DeviceId>>,
}

/// Devices of other networks and devices with no cable are left out.
pub fn attach_hosts(frame: &Frame) -> Attachment {
    let mut routers = Vec::new();
    let mut hosts: Vec<Vec<DeviceId>> = vec![Vec::new(); frame.cluster.device_count()];
    for &id in &frame.devices {
        if frame.cluster.device(id).network != Net::Compute {
            continue;
        }
        let is_cabled = frame.peers(id, Net::Compute).next().is_some();
        let switches = frame.peers(id, Net::Compute).filter(|&peer| frame.is_switch(peer));
        if !frame.is_switch(id)
            && let Some(switch) = switches.min_by_key(|&switch| hosts[switch].len())
        {
            hosts[switch].push(id);
        } else if is_cabled || frame.devices.len() == 1 {
            routers.push(id);
        }
    }
    Attachment { routers, hosts }
}

/// Points at equal distances along an ellipse, clockwise from the top, of which the nearest two are `spacing` apart.
fn ring_of_centres(count: usize, spacing: f32) -> Vec<Point<World>> {
    if count <= 1 {
        return vec![point(0.0, 0.0)];
    }
    // Two groups stand side by side, to suit a wide screen.
    let start = if count == 2 { -QUARTER_TURN } else { 0.0 };
    let pieces = count * PIECES_PER_GROUP;
    let mut outline: Vec<Point<World>> = Vec::new();
    let mut lengths = vec![0.0];
    for piece in 0..=pieces {
        let on_circle: Point<World> = point(0.0, 0.0).around(1.0, start + piece as f32 / pieces as f32);
        let at = point(on_circle.x * RING_ASPECT, on_circle.y);
        if let Some(before) = outline.last() {
            lengths.push(lengths[piece - 1] + before.distance(at));
        }
        outline.push(at);
    }
    let along = |index: usize| lengths[pieces] * index as f32 / count as f32;
    let centres: Vec<Point<World>> =
        (0..count).map(|index| outline[lengths.partition_point(|&length| length < along(index))]).collect();

    let mut nearest = f32::INFINITY;
    for (index, centre) in centres.iter().enumerate() {
        // At the ellipse's ends, the next but one may be nearer than the next.
        for other in centres.iter().cycle().skip(index + 1).take(2.min(count - 1)) {
            nearest = nearest.min(centre.distance(*other));
        }
    }
    centres.iter().map(|centre| point(centre.x * spacing / nearest, centre.y * spacing / nearest)).collect()
}

impl RouterCircle {
    /// The first router is at the top, but two stand side by side.
    fn alone(routers: &[DeviceId]) -> Self {
        let outward_place = if routers.len() == 2 { 0.5 } else { 0.0 };
        Self { min_radius: MIN_LONE_RADIUS, outward_place }
    }

    /// Routers with nodes face outward, which leaves a Dragonfly+'s spines facing the other groups.
    fn in_ring(routers: &[DeviceId], hosts: &[Vec<DeviceId>]) -> Self {
        let with_hosts = routers.iter().filter(|&&router| !hosts[router].is_empty()).count();
        Self { min_radius: STEP, outward_place: with_hosts.saturating_sub(1) as f32 / 2.0 }
    }
}

/// Each router has an equal sector, and its nodes fill arcs of that sector from the inside out.
fn group_spots(routers: &[DeviceId], hosts: &[Vec<DeviceId>], circle: &RouterCircle) -> Vec<Spot> {
    let router_count = routers.len() as f32;
    // A single router is in the middle, with its nodes all round it.
    let is_star = routers.len() == 1;
    let router_radius = if is_star { 0.0 } else { (router_count * STEP * ROUTER_STEPS / TAU).max(circle.min_radius) };
    let clear_radius = if is_star { circle.min_radius } else { router_radius + ROUTER_CLEARANCE };

    let mut spots = Vec::new();
    for (index, &router) in routers.iter().enumerate() {
        let router_turns = (index as f32 - circle.outward_place) / router_count;
        spots.push(Spot { device: router, radius: router_radius, turns: router_turns });

        let mut radius = clear_radius;
        let mut unplaced = hosts[router].as_slice();
        while !unplaced.is_empty() {
            radius += STEP;
            let circumference = TAU * radius;
            let room = ((circumference / router_count / STEP) as usize).max(1);
            let (arc, rest) = unplaced.split_at(room.min(unplaced.len()));
            let turns_apart = if is_star { 1.0 / arc.len() as f32 } else { STEP / circumference };
            for (place, &host) in arc.iter().enumerate() {
                let turns = router_turns + offset_in_row(place, arc.len()) * turns_apart;
                spots.push(Spot { device: host, radius, turns });
            }
            unplaced = rest;
        }
    }
    spots
}
