//! A switch from inside: a column for each port, with its input buffers above and the queue that waits for it below.

use super::queue_colour;
use crate::geometry::{Rect, Screen, point};
use crate::packet_frame::{PortBuffers, SwitchBuffers};
use crate::scene::shape::text_width;
use crate::scene::theme::Theme;
use crate::scene::{Align, Shape};

const FONT_SIZE: f32 = 11.0;
const ROW_TITLE_WIDTH: f32 = 30.0;
const LABEL_HEIGHT: f32 = 18.0;
const MAX_COLUMN_WIDTH: f32 = 64.0;
/// Of a column's width.
const TANK_SHARE: f32 = 0.72;
const TANK_RADIUS: f32 = 2.0;
const TANK_OPACITY: f32 = 0.18;
const STOPPED_OUTLINE: f32 = 1.6;
const MARGIN: f32 = 2.0;
/// The room that a port's number needs.
const NUMBER_WIDTH: f32 = 20.0;

pub fn buffers(switch: &SwitchBuffers, area: Rect<Screen>, theme: &Theme) -> Vec<Shape> {
    let area = area.grown(-MARGIN);
    let column_width = ((area.width() - ROW_TITLE_WIDTH) / switch.ports.len().max(1) as f32).min(MAX_COLUMN_WIDTH);
    let middle = area.centre().y;
    let rows = [[area.top, middle - LABEL_HEIGHT / 2.0], [middle + LABEL_HEIGHT / 2.0, area.bottom]];
    let mut shapes = Vec::new();
    for (title, [top, bottom]) in ["in", "out"].into_iter().zip(rows) {
        let at = point(area.left, (top + bottom) / 2.0);
        shapes.push(Shape::Text {
            at,
            text: title.to_owned(),
            size: FONT_SIZE,
            colour: theme.muted,
            align: Align::Start,
        });
    }

    let has_room_for_names = switch.ports.iter().all(|port| text_width(&port.peer, FONT_SIZE) <= column_width);
    let label_stride = if has_room_for_names { 1 } else { (NUMBER_WIDTH / column_width).ceil() as usize };
    for (index, port) in switch.ports.iter().enumerate() {
        let centre = area.left + ROW_TITLE_WIDTH + (index as f32 + 0.5) * column_width;
        let half_width = column_width * TANK_SHARE / 2.0;
        let [input, output] = rows
            .map(|[top, bottom]| Rect::spanning(point(centre - half_width, top), point(centre + half_width, bottom)));
        draw_port(port, input, output, theme, &mut shapes);
        if index % label_stride.max(1) == 0 {
            let label = if has_room_for_names { port.peer.clone() } else { port.number.to_string() };
            shapes.push(Shape::centred_text(point(centre, middle), label, FONT_SIZE, theme.text));
        }
    }
    shapes
}

fn draw_port(port: &PortBuffers, input: Rect<Screen>, output: Rect<Screen>, theme: &Theme, shapes: &mut Vec<Shape>) {
    let channel_width = input.width() / port.inputs.len().max(1) as f32;
    for (channel, &fill) in port.inputs.iter().enumerate() {
        let left = input.left + channel as f32 * channel_width;
        let gap = if channel + 1 < port.inputs.len() { 1.0 } else { 0.0 };
        draw_tank(
            Rect::spanning(point(left, input.top), point(left + channel_width - gap, input.bottom)),
            fill,
            theme,
            shapes,
        );
    }
    draw_tank(output, port.output, theme, shapes);
    for (rect, is_stopped) in [(input, port.holds_back_peer), (output, port.is_stopped)] {
        if is_stopped {
            shapes.push(Shape::outlined_box(rect, TANK_RADIUS, theme.hot, STOPPED_OUTLINE));
        }
    }
}

fn draw_tank(rect: Rect<Screen>, fill: f32, theme: &Theme, shapes: &mut Vec<Shape>) {
    shapes.push(Shape::filled_box(rect, TANK_RADIUS, theme.wire.faded(TANK_OPACITY)));
    if fill > 0.0 {
        let level = rect.bottom - rect.height() * fill.min(1.0);
        let filled = Rect::spanning(point(rect.left, level), point(rect.right, rect.bottom));
        shapes.push(Shape::filled_box(filled, TANK_RADIUS, queue_colour(theme, fill)));
    }
}
