//! A collective's own schedule as packets, once or several times over.

use super::experiment::{Draft, TypicalPath, as_limit};
use super::flows::part_sizes;
use super::offered::OfferedLoad;
use super::source;
use crate::collective::group::{Group, chosen_nodes};
use crate::collective::messages::{Messages, Way};
use sim_base::error::{Error, Result};
use sim_base::ids::DeviceId;
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::units::{Bytes, Seconds};
use sim_fabric::packet::{Message, MessageId, OwnPorts, Part, Picos, SenderId};
use sim_fabric::resources::Resources;

#[derive(Debug, Clone)]
pub struct CollectiveRun {
    pub op: Operation,
    /// Never `auto`.
    pub algorithm: Algorithm,
    pub size: Bytes,
    pub ranks: usize,
    pub nodes: Vec<DeviceId>,
    /// The collective model's time, which includes the library's overheads and leaves side traffic out.
    pub fluid_time: Seconds,
}

impl CollectiveRun {
    pub(super) fn add(
        draft: &mut Draft,
        op: Operation,
        algorithm: Algorithm,
        size: Bytes,
        repeats: u32,
    ) -> Result<Self> {
        let model = draft.model;
        Resources::check_size(&model.cluster)?;
        let chosen = chosen_nodes(model)?;
        let selection = source::selection(model, draft.spec, chosen.clone())?;
        let nodes = selection.clone().unwrap_or(chosen);
        let group = Group::of_nodes(&model.cluster, &nodes, model.scenario().collectives.gpus_per_node);
        if group.domains.len() < 2 {
            return Err(Error::new("these ranks lie in one node or NVLink domain, so no packet crosses the fabric"));
        }
        let messages = Messages::new(model, &group, op, algorithm, size)?;
        draft.setup.repeats = repeats as usize;
        draft.expected_time = f64::from(repeats) * messages.fluid_time;
        add_messages(draft, &messages)?;
        if let Some(load) = source::other_traffic(model) {
            let pairs = draft.pattern_among(selection.as_deref())?;
            OfferedLoad::add_beside(draft, &pairs, load)?;
        }
        let Messages { algorithm, fluid_time, .. } = messages;
        Ok(Self { op, algorithm, size, ranks: group.ranks.len(), nodes, fluid_time })
    }
}

fn add_messages(draft: &mut Draft, messages: &Messages) -> Result<()> {
    let model = draft.model;
    let mut router = model.router();
    router.set_channels(messages.channels_per_connection as u32);
    let queue_pairs = router.queue_pairs() as usize;

    let path = TypicalPath::of(model, messages.connections.iter().map(|connection| connection.nodes));
    let mut packets = 0.0;
    for message in &messages.list {
        if let Way::Across(connections) = &message.way {
            let in_all = draft.setup.settings.packets_in(message.size.0 as u64) as f64;
            packets += in_all.max((connections.len() * queue_pairs) as f64);
        }
    }
    draft.expect_hops(packets * path.hops * draft.setup.repeats as f64)?;

    let setup = &mut draft.setup;
    let routes = setup.add_routes(&mut router, &messages.connections, OwnPorts::PerFlow).map_err(as_limit)?;
    let senders: Vec<SenderId> = routes.into_iter().map(|route| setup.add_queue_pair(route)).collect();
    for message in &messages.list {
        let mut played =
            Message { after: message.after.iter().copied().map(MessageId::new).collect(), ..Message::default() };
        match &message.way {
            Way::Inside(time) => played.delay = Picos::of(*time),
            Way::Across(range) => {
                // A message with no data, as in a barrier, is still one packet.
                let bytes = (message.size.0.round() as u64).max(1);
                let sizes = part_sizes(bytes, &messages.connections[range.clone()], queue_pairs as u32);
                let parts = senders[range.start * queue_pairs..].iter().zip(sizes);
                played.parts =
                    parts.filter(|&(_, bytes)| bytes > 0).map(|(&sender, bytes)| Part { sender, bytes }).collect();
            }
        }
        setup.add_message(played);
    }
    Ok(())
}
