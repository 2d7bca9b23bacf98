//! The bytes that a collective puts on each link, with the links' names.

use sim_analysis::collective::plan::{LinkBytes, Plan};
use sim_analysis::model::Model;
use sim_base::certainty::Certainty;
use sim_base::error::Result;
use sim_base::escape::csv_table;
use sim_base::ids::{CableId, LinkId};
use sim_base::sort;
use sim_base::terms::cluster::Role;
use sim_base::units::Bytes;
use sim_fabric::resources::{Resource, ResourceKind};
use sim_view::collectives::{KindOfLink, LinkTraffic, Links, LinksReport, Question};
use sim_view::picture::Marked;
use sim_view::traffic::LinkLoad;

/// The page lists so many, and offers all as a file.
const LINKS_IN_PAGE: usize = 12;
/// Utilisations that are equal to so many parts in one differ through rounding, which must not decide their order.
const UTILISATION_STEPS: f64 = 1e9;
/// A cable that has this share of the fullest one's utilisation is as full.
const AS_FULL: f64 = 0.99;
const MAX_CABLES_SEARCHED: usize = 5000;

/// Every link that carries something.
pub fn links_report(model: &Model, question: Question) -> Result<LinksReport> {
    let plan = plan_of(model, question)?;
    Ok(report(model, question, &plan, busiest_first(model, &plan), usize::MAX))
}

pub fn links_shown(model: &Model, question: Question) -> Result<Links> {
    let plan = plan_of(model, question)?;
    let links = busiest_first(model, &plan);
    let mut loads = Vec::new();
    for used in &links {
        if model.resources().kind(used.link) == ResourceKind::Cable {
            loads.push(LinkLoad { link: used.link, load: used.utilisation as f32 });
        }
    }
    let marked = Marked { loads, ..Marked::default() };
    Ok(Links { report: report(model, question, &plan, links, LINKS_IN_PAGE), marked })
}

pub fn links_csv(model: &Model, question: Question) -> Result<String> {
    let mut rows = vec![["kind", "from", "to", "bytes", "utilisation"].map(str::to_owned)];
    for link in links_report(model, question)?.links {
        rows.push([link.kind, link.from, link.to, format!("{:.0}", link.bytes), format!("{:.4}", link.utilisation)]);
    }
    Ok(csv_table(rows))
}

/// The cables that are as full as the fullest. On a very large fabric none are sought, since that would delay the time.
pub(super) fn fullest_cables(model: &Model, question: Question) -> Result<Vec<CableId>> {
    if model.cluster.cable_count() > MAX_CABLES_SEARCHED {
        return Ok(Vec::new());
    }
    let mut links = plan_of(model, question)?.link_bytes(model.resources());
    links.retain(|used| model.resources().kind(used.link) == ResourceKind::Cable);
    let max = links.iter().map(|used| used.utilisation).fold(0.0, f64::max);
    links.retain(|used| used.utilisation >= AS_FULL * max);
    Ok(links.into_iter().map(|used| used.link.cable()).collect())
}

pub(crate) fn plan_of(model: &Model, question: Question) -> Result<Plan> {
    Plan::of_chosen_ranks(model, question.op, question.algorithm, Bytes(question.bytes))
}

fn busiest_first(model: &Model, plan: &Plan) -> Vec<LinkBytes> {
    let mut links = plan.link_bytes(model.resources());
    sort::by_key(&mut links, |used| (-(used.utilisation * UTILISATION_STEPS).round() as i64, used.link));
    links
}

fn report(model: &Model, question: Question, plan: &Plan, links: Vec<LinkBytes>, max_listed: usize) -> LinksReport {
    LinksReport {
        op: question.op,
        bytes: question.bytes,
        algorithm: plan.algorithm.to_string(),
        time_us: plan.time.micros(),
        certainty: Certainty::Estimate,
        kinds: by_kind(model, &links),
        links: links.into_iter().take(max_listed).map(|used| describe(model, used)).collect(),
        model_revision: sim_base::MODEL_REVISION,
        _non_exhaustive: (),
    }
}

/// `links` come with the busiest first, and so do the kinds.
fn by_kind(model: &Model, links: &[LinkBytes]) -> Vec<KindOfLink> {
    let mut kinds: Vec<KindOfLink> = Vec::new();
    for used in links {
        let name = kind_name(model, used.link);
        match kinds.iter_mut().find(|kind| kind.kind == name) {
            Some(kind) => {
                kind.links += 1;
                kind.bytes += used.bytes.0;
            }
            None => kinds.push(KindOfLink {
                kind: name.to_owned(),
                links: 1,
                bytes: used.bytes.0,
                max_utilisation: used.utilisation,
                _non_exhaustive: (),
            }),
        }
    }
    kinds
}

fn describe(model: &Model, used: LinkBytes) -> LinkTraffic {
    let [from, to] = ends(model, used.link);
    LinkTraffic {
        kind: kind_name(model, used.link).to_owned(),
        from,
        to,
        bytes: used.bytes.0,
        utilisation: used.utilisation,
        _non_exhaustive: (),
    }
}

fn kind_name(model: &Model, link: LinkId) -> &'static str {
    match model.resources().kind(link) {
        ResourceKind::Cable => {
            let ends = [model.network.tail(link), model.network.head(link)];
            let joins_switches = ends.iter().all(|&end| model.cluster.device(end).role == Role::Switch);
            if joins_switches { "fabric cable" } else { "host cable" }
        }
        ResourceKind::NvLink => "NVLink",
        ResourceKind::Pcie => "PCIe",
        ResourceKind::SocketLink => "socket link",
        ResourceKind::HostBridge => "host bridge",
        ResourceKind::Disk => "disks",
    }
}

/// Where a link's traffic leaves, and where it enters.
pub(crate) fn ends(model: &Model, link: LinkId) -> [String; 2] {
    let cluster = &model.cluster;
    match model.resources().describe(link) {
        Resource::Cable(cable) => {
            let ports = cluster.cable(cable).ports;
            let from_end = if link == cable.link_from(0) { 0 } else { 1 };
            let from = format!("{}:{}", cluster.name(model.network.tail(link)), ports[from_end]);
            let to = format!("{}:{}", cluster.name(model.network.head(link)), ports[1 - from_end]);
            [from, to]
        }
        Resource::InNode { node, from, to } => [from, to].map(|part| format!("{} {part}", cluster.name(node))),
        Resource::Disks(node) => [cluster.name(node).to_owned(), format!("{} disks", cluster.name(node))],
    }
}
