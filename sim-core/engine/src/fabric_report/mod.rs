//! The report on a cluster's fabric: the results of its analyses, with names and words.

mod cuts;
mod findings;
mod parts;
mod pcie;

pub use cuts::cut_between;

use sim_analysis::checkup::{self, inventory, oversubscription};
use sim_analysis::model::Model;
use sim_analysis::{bisection, hops, traffic};
use sim_base::MODEL_REVISION;
use sim_base::certainty::Certainty;
use sim_base::ids::DeviceId;
use sim_fabric::cluster::Cluster;
use sim_fabric::structure::tree_tiers;
use sim_scenario::schema::Assumed;
use sim_view::fabric::{Analysis, DrawnCut, EffectiveBisection, FabricReport, Report, TierReport};
use sim_view::figure::Figure;

/// The keys of the figures above the picture.
const HEADLINE_KEYS: [&str; 6] = ["nodes", "gpus", "switches", "cables", "bisection", "diameter"];

pub fn analyze(model: &Model) -> Analysis {
    Outline::new(model).complete(model)
}

/// A report with only what the headline waits for.
pub struct Outline {
    report: Report,
    /// The cut behind the headline's bisection, for drawing.
    cut: Option<bisection::Cut>,
}

impl Outline {
    pub fn new(model: &Model) -> Self {
        let scenario = model.scenario();
        let of_nodes = bisection::of_nodes(model);
        let of_domains = bisection::of_domains(model);
        let report = Report {
            name: scenario.name.clone(),
            fabric: counts_and_distances(model),
            bisection: cuts::bisection_report(model, of_nodes.as_ref(), of_domains.as_ref()),
            effective_bisection: None,
            tiers: Vec::new(),
            weakest_cut: None,
            checkup: Vec::new(),
            parts: Vec::new(),
            assumptions: scenario.assumptions.clone(),
            notices: scenario.notices.clone(),
            model_revision: MODEL_REVISION,
            _non_exhaustive: (),
        };
        let headline_bisection = of_domains.or(of_nodes);
        Self { report, cut: headline_bisection.map(|bisection| bisection.cut) }
    }

    pub fn headline(&self) -> Vec<Figure> {
        let mut figures = self.report.figures();
        figures.retain(|figure| HEADLINE_KEYS.contains(&figure.key.as_str()));
        if self.report.fabric.gpus == 0 {
            figures.retain(|figure| figure.key != "gpus");
        }
        figures
    }

    /// Adds what the outline left out.
    pub fn complete(self, model: &Model) -> Analysis {
        let cluster = &model.cluster;
        let tiers = tree_tiers(cluster);
        let tiers = tiers.as_deref();
        let report = Report {
            effective_bisection: effective_bisection(model),
            tiers: tier_reports(cluster, tiers),
            weakest_cut: cuts::weakest_cables(model),
            checkup: findings::describe_all(cluster, &checkup::run(model, tiers)),
            parts: parts::list(cluster, tiers),
            ..self.report
        };
        let cut = self.cut.map(|cut| DrawnCut { halves: cut.halves(model), cables: cut.cables });
        Analysis { figures: report.figures(), report, cut }
    }
}

fn counts_and_distances(model: &Model) -> FabricReport {
    let cluster = &model.cluster;
    let counts = inventory::count(cluster);
    let hops = hops::measure(&model.network);
    let are_gpus_assumed = model.scenario().assumed.contains(&Assumed::Gpus);
    let hops_certainty = if cluster.has_assumed_wiring() {
        Certainty::Estimate
    } else if hops.is_sampled {
        Certainty::Bound
    } else {
        Certainty::Exact
    };
    let names = |[a, b]: [DeviceId; 2]| [cluster.name(a).to_owned(), cluster.name(b).to_owned()];
    FabricReport {
        nodes: counts.nodes,
        gpus: counts.gpus,
        gpus_certainty: if are_gpus_assumed { Certainty::Estimate } else { Certainty::Exact },
        switches: counts.switches,
        cables: counts.cables,
        failed_parts: counts.failed_parts,
        islands: model.network.islands().len(),
        diameter_hops: hops.diameter,
        mean_hops: hops.mean,
        hops_certainty,
        hops_sampled: hops.is_sampled,
        farthest_nodes: hops.farthest.map(names),
        cut_off_pairs: hops.cut_off_pairs,
        cut_off_example: hops.cut_off_example.map(names),
        _non_exhaustive: (),
    }
}

/// Empty unless the fabric is a tree.
fn tier_reports(cluster: &Cluster, tiers: Option<&[usize]>) -> Vec<TierReport> {
    let Some(tiers) = tiers else { return Vec::new() };
    let mut reports = Vec::new();
    for tier in oversubscription::of_tiers(cluster, tiers) {
        reports.push(TierReport {
            tier: tier.tier,
            switches: tier.switches,
            oversubscription: tier.overall,
            worst: tier.worst,
            _non_exhaustive: (),
        });
    }
    reports
}

fn effective_bisection(model: &Model) -> Option<EffectiveBisection> {
    let delivered = traffic::effective_bisection(model)?;
    Some(EffectiveBisection {
        mean_gbps: delivered.mean_gbps,
        range_gbps: [delivered.min_gbps, delivered.max_gbps],
        pairings: delivered.pairings as u64,
        in_step: delivered.in_step,
        _non_exhaustive: (),
    })
}
