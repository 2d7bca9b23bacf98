//! The graph inside a node, named for its drawing.

mod gpus;
mod links;
mod load;
mod nics;

pub(crate) use load::load;

use sim_base::ids::DeviceId;
use sim_base::sort;
use sim_base::terms::cluster::{Component, Role};
use sim_base::units::Bandwidth;
use sim_base::words::rounded;
use sim_fabric::cluster::Cluster;
use sim_fabric::resources::Interior;
use sim_scenario::catalog::NodeGraph;
use sim_view::scene::inside::{Inside, PartBox, State};
use std::collections::BTreeSet;

/// None for a switch.
pub(crate) fn inside(cluster: &Cluster, node: DeviceId) -> Option<Inside> {
    let device = cluster.device(node);
    if device.role == Role::Switch {
        return None;
    }
    let interior = Interior::of(cluster, node);
    let graph = &interior.graph;
    let mut inside = Inside {
        name: device.name.clone(),
        summary: cluster.node_type(node).describe(),
        caption: links::caption(cluster, node, graph),
        parts: hubs(cluster, node, graph),
        links: links::all(cluster, node, graph),
    };
    inside.parts.extend((0..graph.gpu_count()).map(|gpu| gpus::gpu_box(cluster, node, graph, gpu)));
    nics::add(&mut inside, cluster, node, &interior);
    sort::by_key(&mut inside.parts, |part| part.component);
    Some(inside)
}

/// The parts that are neither GPUs nor NICs. Every node has a first socket.
fn hubs(cluster: &Cluster, node: DeviceId, graph: &NodeGraph) -> Vec<PartBox> {
    let mut components: BTreeSet<Component> = graph.links().iter().map(|link| link.to).collect();
    components.insert(Component::Socket(0));
    let has_one_socket = !components.contains(&Component::Socket(1));
    let gpus_in_domain = gpus_in_domain(cluster, node);

    let mut boxes = Vec::new();
    for component in components {
        let title = match component {
            Component::Gpu(_) | Component::Nic(_) => continue,
            Component::PcieSwitch(switch) => format!("PCIe switch {}", switch + 1),
            Component::Socket(_) if has_one_socket => "CPU".to_owned(),
            Component::Socket(socket) => format!("CPU {}", socket + 1),
            Component::HostMemory(socket) => format!("Host memory {}", socket + 1),
            Component::NvSwitch => format!("NVSwitch, among {gpus_in_domain} GPUs"),
            Component::Peers => format!("Links among {gpus_in_domain} GPUs"),
        };
        boxes.push(PartBox { component, title, note: String::new(), control: None, ports: Vec::new() });
    }
    boxes
}

/// The GPUs that are installed in a node's NVLink domain.
fn gpus_in_domain(cluster: &Cluster, node: DeviceId) -> usize {
    let domain = cluster.device(node).domain;
    let members = cluster.devices(Role::Compute).filter(|&other| cluster.device(other).domain == domain);
    members.map(|member| cluster.gpus(member)).sum()
}

/// The state of something that has this share of its usual rate left.
fn state_of_share(share: f64) -> State {
    if share == 0.0 {
        State::Failed
    } else if share < 1.0 {
        State::Slowed
    } else {
        State::Sound
    }
}

fn gbytes(rate: Bandwidth) -> String {
    rounded(rate.gbytes_per_second(), 3)
}
