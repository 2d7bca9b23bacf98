//! Who takes part in a collective, and in which order.

use crate::model::Model;
use sim_base::error::{Error, Result};
use sim_base::hostlist;
use sim_base::ids::DeviceId;
use sim_base::random::{Random, Stream};
use sim_base::sort;
use sim_base::words::counted;
use sim_fabric::cluster::Cluster;
use sim_fabric::resources::{GpuId, Resources};
use sim_scenario::schema::RankOrder;
use std::collections::HashMap;
use std::ops::Range;

/// A GPU, or a node that has none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rank {
    pub node: DeviceId,
    /// Its local rank, from 0. This is also its rail: the GPUs with the same local rank on all nodes form one.
    pub gpu: u32,
}

impl Rank {
    pub fn gpu_id(&self) -> GpuId {
        GpuId { node: self.node, index: self.gpu }
    }

    pub(super) fn shares_node_with(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

/// The ranks of a communicator.
#[derive(Debug, Clone)]
pub struct Group {
    pub ranks: Vec<Rank>,
    /// The ranks of each NVLink domain, as indices of `ranks`. A node that NVLink joins to no other is one domain.
    pub domains: Vec<Range<usize>>,
    /// The domains of each site, as indices of `domains`. It is empty unless there are several.
    sites: Vec<Range<usize>>,
}

impl Group {
    /// As libraries do, this puts the ranks of an NVLink domain next to each other, and keeps the order otherwise.
    /// So it does with those of a site, and a ring then leaves each site once.
    pub fn new(cluster: &Cluster, mut ranks: Vec<Rank>) -> Self {
        let site_of = |rank: &Rank| cluster.device(rank.node).site;
        let spans_sites = cluster.site_count() > 1 && ranks.iter().any(|rank| site_of(rank) != site_of(&ranks[0]));
        if spans_sites {
            let mut first_place_of_site = vec![usize::MAX; cluster.site_count()];
            for (place, rank) in ranks.iter().enumerate().rev() {
                first_place_of_site[site_of(rank)] = place;
            }
            sort::by_key(&mut ranks, |rank| first_place_of_site[site_of(rank)]);
        }

        let domain_of = |rank: &Rank| cluster.device(rank.node).domain;
        let mut first_place = HashMap::new();
        let mut stretches = 0;
        for in_one_domain in ranks.chunk_by(|a, b| domain_of(a) == domain_of(b)) {
            first_place.entry(domain_of(&in_one_domain[0])).or_insert(stretches);
            stretches += 1;
        }
        let is_any_domain_split = stretches > first_place.len();
        if is_any_domain_split {
            sort::by_key(&mut ranks, |rank| first_place[&domain_of(rank)]);
        }

        let mut domains = Vec::new();
        let mut start = 0;
        for members in ranks.chunk_by(|a, b| domain_of(a) == domain_of(b)) {
            let end = start + members.len();
            domains.push(start..end);
            start = end;
        }
        let mut sites = Vec::new();
        if spans_sites {
            let mut start = 0;
            for at_site in domains.chunk_by(|a, b| site_of(&ranks[a.start]) == site_of(&ranks[b.start])) {
                sites.push(start..start + at_site.len());
                start += at_site.len();
            }
        }
        Self { ranks, domains, sites }
    }

    pub fn spans_sites(&self) -> bool {
        !self.sites.is_empty()
    }

    pub(super) fn domain_counts_by_site(&self) -> Vec<usize> {
        if self.spans_sites() { self.sites.iter().map(Range::len).collect() } else { vec![self.domains.len()] }
    }

    /// The ranks of each site, as indices of `ranks`.
    pub fn ranks_by_site(&self) -> Vec<Range<usize>> {
        if !self.spans_sites() {
            return std::iter::once(0..self.ranks.len()).collect();
        }
        self.sites.iter().map(|site| self.domains[site.start].start..self.domains[site.end - 1].end).collect()
    }

    /// The ranks of each site, starting with the site that has the most.
    pub fn largest_site_first(&self) -> Vec<&[Rank]> {
        let mut sites: Vec<&[Rank]> = self.ranks_by_site().into_iter().map(|site| &self.ranks[site]).collect();
        sort::by(&mut sites, |a, b| b.len().cmp(&a.len()));
        sites
    }

    /// All working GPUs of these nodes, or the first so many of each.
    pub fn of_nodes(cluster: &Cluster, nodes: &[DeviceId], gpus_per_node: Option<u32>) -> Self {
        let max_gpus = gpus_per_node.unwrap_or(u32::MAX);
        let mut ranks = Vec::new();
        for &node in nodes {
            // A node without GPUs is one rank.
            let gpus = 0..(cluster.gpus(node) as u32).max(1);
            let working_gpus = gpus.filter(|&gpu| !cluster.condition(node).has_failed(gpu));
            for gpu in working_gpus.take(max_gpus.max(1) as usize) {
                ranks.push(Rank { node, gpu });
            }
        }
        Self::new(cluster, ranks)
    }

    /// The group that the scenario's `[collectives]` describes.
    pub fn chosen(model: &Model) -> Result<Self> {
        Resources::check_size(&model.cluster)?;
        let nodes = chosen_nodes(model).map_err(|error| model.document.place(error.under(&["collectives"])))?;
        Ok(Self::of_nodes(&model.cluster, &nodes, model.scenario().collectives.gpus_per_node))
    }

    pub fn nodes(&self) -> Vec<DeviceId> {
        nodes_of(&self.ranks)
    }
}

pub(super) fn nodes_of(ranks: &[Rank]) -> Vec<DeviceId> {
    ranks.chunk_by(Rank::shares_node_with).map(|on_one_node| on_one_node[0].node).collect()
}

/// The nodes that the scenario's `[collectives]` describes, in rank order.
pub fn chosen_nodes(model: &Model) -> Result<Vec<DeviceId>> {
    let settings = &model.scenario().collectives;
    let members = match &settings.members {
        Some(list) => named_nodes(model, list).map_err(|error| error.under(&["members"]))?,
        None => model.workers(),
    };
    let mut nodes = match settings.order {
        RankOrder::Packed => members,
        RankOrder::Scattered => {
            let order = Random::new(model.scenario().seed(), Stream::Ranks).order(members.len());
            order.into_iter().map(|index| members[index]).collect()
        }
    };
    if let Some(wanted) = settings.nodes {
        let wanted = wanted as usize;
        if wanted > nodes.len() {
            let message = format!("{} should take part, and only {} can", counted(wanted, "node"), nodes.len());
            return Err(Error::new(message).under(&["nodes"]));
        }
        nodes.truncate(wanted);
    }
    Ok(nodes)
}

/// The live compute nodes of a host list such as `node[1-4,9]`, each once.
pub fn named_nodes(model: &Model, list: &str) -> Result<Vec<DeviceId>> {
    let mut is_listed = vec![false; model.cluster.device_count()];
    let mut nodes = Vec::new();
    for name in hostlist::expand(list)? {
        let node = model.find_node(&name)?;
        if model.network.nodes.binary_search(&node).is_err() {
            return Err(Error::new(format!("`{name}` is not a live compute node")));
        }
        if model.cluster.has_lost_all_gpus(node) {
            return Err(Error::new(format!("every GPU of `{name}` has failed")));
        }
        if is_listed[node] {
            return Err(Error::new(format!("`{name}` is listed twice")));
        }
        is_listed[node] = true;
        nodes.push(node);
    }
    Ok(nodes)
}
