//! How full a node's links are during the collective in question.

use super::nics;
use crate::collectives::plan_of;
use sim_analysis::model::Model;
use sim_base::error::Result;
use sim_base::sort;
use sim_base::units::Bytes;
use sim_fabric::resources::{Interior, Resource};
use sim_view::collectives::Question;
use sim_view::scene::inside::{InsideLoad, LinkUse};

pub(crate) fn load(model: &Model, name: &str, question: Question) -> Result<InsideLoad> {
    let node = model.find_node(name)?;
    let plan = plan_of(model, question)?;
    let ports = nics::by_nic(&model.cluster, node, &Interior::of(&model.cluster, node));

    let mut links = Vec::new();
    let mut cables = vec![0.0_f32; ports.len()];
    for used in plan.link_bytes(model.resources()) {
        let utilisation = used.utilisation as f32;
        match model.resources().describe(used.link) {
            Resource::InNode { node: owner, from, to } if owner == node => {
                links.push(LinkUse { from, to, utilisation });
            }
            Resource::Cable(cable) => {
                if let Some(nic) = ports.iter().position(|port| port.is_some_and(|port| port.cable == cable)) {
                    cables[nic] = cables[nic].max(utilisation);
                }
            }
            Resource::InNode { .. } | Resource::Disks(_) => {}
        }
    }
    sort::by_key(&mut links, |link| (link.from, link.to));

    let collective =
        format!("the {} {} ({}) of the Collectives tab", Bytes(question.bytes), question.op, plan.algorithm);
    let is_idle = links.is_empty() && cables.iter().all(|&utilisation| utilisation == 0.0);
    let caption = if is_idle {
        format!("This node sends nothing during {collective}.")
    } else {
        format!("Estimated utilisation during {collective}: the share of its time for which each link is busy.")
    };
    Ok(InsideLoad { caption, links, cables })
}
