//! One port's queue over the whole run.

use sim_analysis::model::Model;
use sim_analysis::packets::{QueueSample, Recording};
use sim_base::error::{Error, Result};
use sim_base::ids::{LinkId, Part};
use sim_base::units::Bytes;
use sim_fabric::packet::{PortId, Setup};
use sim_view::scene::chart::axis::Unit;
use sim_view::scene::chart::{Chart, Series, Style};

/// Numbers for `category`.
const QUEUE_COLOUR: usize = 2;
const FAR_BUFFER_COLOUR: usize = 0;
const OTHER_WAY_COLOUR: usize = 1;

/// Of the ports of `parts`, or of all ports, it is the one whose queue is longest on average.
pub fn of(model: &Model, setup: &Setup, recording: &Recording, parts: &[Part]) -> Result<Chart> {
    // A NIC has no queue of its own, so what it has piled up at the far end breaks ties.
    let fullness = |port: PortId| {
        let samples = recording.samples_of(port);
        samples.fold((0, 0), |(queue, far), (_, sample)| (queue + sample.queue as u64, far + sample.far_buffer as u64))
    };
    let candidates = links_of(model, parts).into_iter().filter_map(|link| Some((link, setup.port_of(link)?)));
    let Some((link, port)) = candidates.rev().max_by_key(|&(_, port)| fullness(port)) else {
        return Err(Error::new("no route of this traffic passes what is selected"));
    };

    let series = |name: String, colour: usize, port: PortId, bytes: fn(QueueSample) -> f32| {
        let points = recording.samples_of(port);
        let in_kibibytes = |sample| f64::from(bytes(sample)) / Bytes::KIB.volume().0;
        Series::new(name, colour, points.map(|(time, sample)| (time.seconds().micros(), in_kibibytes(sample))))
    };
    let [near, far] = [link, link.reversed()].map(|leaving| port_name(model, leaving));
    let mut all = vec![series(format!("waiting for {near}"), QUEUE_COLOUR, port, |sample| sample.queue)];
    if setup.far_buffer(port).is_some() {
        let in_buffer = series(format!("in the buffer of {far}"), FAR_BUFFER_COLOUR, port, |sample| sample.far_buffer);
        all.push(in_buffer.styled(Style::Thin));
    }
    if let Some(other_way) = setup.port_of(link.reversed()).filter(|&port| fullness(port).0 > 0) {
        let waiting = series(format!("waiting for {far}"), OTHER_WAY_COLOUR, other_way, |sample| sample.queue);
        all.push(waiting.styled(Style::Thin));
    }
    let subject = if parts.is_empty() { "The longest queue" } else { "The queue" };
    Ok(Chart::new(format!("{subject}, {near} → {far}"), [Unit::Microseconds, Unit::Kibibytes], all))
}

/// A device stands for the links that leave it, and a node that forwards nothing for those that come to it too.
fn links_of(model: &Model, parts: &[Part]) -> Vec<LinkId> {
    let cluster = &model.cluster;
    if parts.is_empty() {
        return LinkId::range(2 * cluster.cable_count()).collect();
    }
    let mut links = Vec::new();
    for &part in parts.iter().filter(|&&part| cluster.holds(part)) {
        match part {
            Part::Cable(cable) => links.extend(cable.links()),
            Part::Device(device) => {
                for port in cluster.used_ports(device) {
                    let leaving = port.cable.link_from(port.end);
                    links.push(leaving);
                    if !cluster.device(device).forwards {
                        links.push(leaving.reversed());
                    }
                }
            }
        }
    }
    links
}

/// The port that a link leaves by, such as `leaf1:17`.
fn port_name(model: &Model, link: LinkId) -> String {
    let number = model.cluster.cable(link.cable()).ports[link.source_end()];
    format!("{}:{number}", model.cluster.name(model.network.tail(link)))
}
