//! Puts the difference between two clusters into words, a table and marks on their pictures.

mod costs;
mod csv;
mod marks;
mod parts;

use crate::executor::Executor;
use sim_analysis::diff::cost::{self, ALL_TO_ALL_SIZE, Performance, Trial};
use sim_analysis::diff::{self, Change, Diff, How, Sides};
use sim_analysis::model::Model;
use sim_base::MODEL_REVISION;
use sim_base::ids::Part;
use sim_base::units::Bandwidth;
use sim_base::words::{counted, grouped};
use sim_view::diff::{ChangeCost, Changes, DiffReport, PartChange};
use sim_view::fabric::{Finding, Severity};

/// The list for people stops here. The CSV and the JSON have every change.
const MAX_LISTED: usize = 100;
/// A file in which so many of the names are those of the open cluster is taken to be of the same fabric.
const MIN_SHARE_OF_SAME_FABRIC: f64 = 0.7;

/// A finished comparison, which can be told in several forms.
pub struct Compared<'a> {
    sides: Sides<'a>,
    diff: Diff,
    /// Of the first cluster and of the second.
    performances: [Performance; 2],
    /// By change.
    costs: Vec<Option<ChangeCost>>,
    /// The changes that could have been tried, had the cluster been smaller.
    untried: usize,
}

pub fn compare<'a>(before: &'a Model, after: &'a Model, executor: &impl Executor) -> Compared<'a> {
    let sides = Sides { before, after };
    let diff = diff::between(sides);
    let performances = [Performance::of(before), Performance::of(after)];

    let mut to_try: Vec<usize> = (0..diff.changes.len()).filter(|&index| diff.changes[index].can_be_tried()).collect();
    let untried = to_try.len().saturating_sub(cost::max_trials(sides));
    to_try.truncate(cost::max_trials(sides));
    let trials = executor.map(to_try.clone(), |index| cost::try_alone(sides, &diff.pairing, &diff.changes[index]));
    let mut costs = vec![None; diff.changes.len()];
    for (index, trial) in to_try.into_iter().zip(trials) {
        costs[index] = match trial {
            Some(Trial::FirstWithIt(changed)) => Some(costs::between(&performances[0], &changed)),
            Some(Trial::SecondWithoutIt(unchanged)) => Some(costs::between(&unchanged, &performances[1])),
            None => None,
        };
    }
    Compared { sides, diff, performances, costs, untried }
}

/// Whether two clusters are one fabric at two times. A generated design is not, and neither is a logical
/// topology beside real cables.
pub fn is_same_fabric(first: &Model, second: &Model) -> bool {
    let is_listed =
        |model: &Model| !model.scenario().parts.cables.is_empty() && !model.scenario().fabric.kind.is_generated();
    let are_alike = first.cluster.has_assumed_wiring() == second.cluster.has_assumed_wiring();
    is_listed(first)
        && is_listed(second)
        && are_alike
        && diff::share_of_names_in_common(&first.cluster, &second.cluster) >= MIN_SHARE_OF_SAME_FABRIC
}

impl Compared<'_> {
    pub fn report(&self) -> DiffReport {
        let mut report = DiffReport {
            sentence: self.sentence(),
            added: Vec::new(),
            removed: Vec::new(),
            changed: Vec::new(),
            total: self.total(),
            notes: self.notes(),
            model_revision: MODEL_REVISION,
            _non_exhaustive: (),
        };
        for (index, change) in self.diff.changes.iter().enumerate() {
            let list = match change.how {
                How::Added => &mut report.added,
                How::Removed => &mut report.removed,
                _ => &mut report.changed,
            };
            list.push(self.part_change(index));
        }
        report
    }

    pub fn csv(&self) -> String {
        csv::table(self.sides, &self.diff.changes, &self.costs)
    }

    pub fn changes(&self) -> Changes {
        let own_changes = self.diff.changes.iter().filter(|change| !change.follows_device).count();
        let listed = (0..own_changes.min(MAX_LISTED)).map(|index| self.finding(index)).collect();
        let mut notes = self.notes();
        if own_changes > MAX_LISTED {
            notes.insert(
                0,
                format!("The list shows {MAX_LISTED} changes of {}. The CSV has all.", grouped(own_changes)),
            );
        }
        Changes {
            sentence: self.sentence(),
            total: format!("In all: {}. The all-to-all is of {ALL_TO_ALL_SIZE}.", costs::in_words(&self.total())),
            listed,
            notes,
            csv: self.csv(),
            marked: marks::of(self.sides, &self.diff),
        }
    }

    fn total(&self) -> ChangeCost {
        costs::between(&self.performances[0], &self.performances[1])
    }

    fn part_change(&self, index: usize) -> PartChange {
        let change = &self.diff.changes[index];
        let (cluster, part) = parts::subject(self.sides, change);
        PartChange {
            kind: parts::kind(cluster, part),
            name: cluster.part_name(part),
            change: parts::verb(change.how),
            before: change.before.map(|part| parts::describe(&self.sides.before.cluster, part)),
            after: change.after.map(|part| parts::describe(&self.sides.after.cluster, part)),
            cost: self.costs[index].clone(),
            _non_exhaustive: (),
        }
    }

    fn finding(&self, index: usize) -> Finding {
        let change = &self.diff.changes[index];
        let PartChange { kind, name, change: verb, before, after, cost, .. } = self.part_change(index);
        let now = match self.new_rate(change) {
            Some(rate) => Some(rate.to_string()),
            None => after,
        };
        let mut detail = match (before, now) {
            (Some(before), Some(now)) if before != now => format!("Before: {before}. Now: {now}."),
            (Some(only), _) | (None, Some(only)) => format!("{only}."),
            (None, None) => String::new(),
        };
        if let Some(cost) = cost {
            detail += &format!(" By itself: {}.", costs::in_words(&cost));
        }
        let severity = match change.how {
            How::Removed | How::Failed | How::Slowed => Severity::Fault,
            How::Moved | How::OtherPort | How::OtherNetwork | How::OtherGpus => Severity::Warning,
            How::Added | How::Restored | How::Faster | How::Replaced | How::Renamed => Severity::Note,
        };
        let helper = if change.how == How::Failed { "has" } else { "was" };
        let parts = marks::names_in_second(self.sides, &self.diff.pairing, change);
        Finding { severity, title: format!("The {kind} {name} {helper} {verb}"), detail, parts, _non_exhaustive: () }
    }

    /// Of a cable whose change is its rate.
    fn new_rate(&self, change: &Change) -> Option<Bandwidth> {
        let (How::Slowed | How::Faster, Some(Part::Cable(id))) = (change.how, change.after) else { return None };
        Some(self.sides.after.cluster.cable(id).rate)
    }

    fn has_loss_that_helps(&self) -> bool {
        for (change, cost) in self.diff.changes.iter().zip(&self.costs) {
            let is_loss = matches!(change.how, How::Removed | How::Failed | How::Slowed);
            if is_loss && cost.as_ref().is_some_and(costs::has_faster_all_to_all) {
                return true;
            }
        }
        false
    }

    /// Such as `1 switch removed, 2 cables slowed`.
    fn sentence(&self) -> String {
        let changes = &self.diff.changes;
        if changes.is_empty() {
            return "A and B have the same nodes, switches and cables.".to_owned();
        }
        let kind_of = |change: &Change| {
            let (cluster, part) = parts::subject(self.sides, change);
            parts::kind(cluster, part)
        };
        let are_alike = |a: &Change, b: &Change| a.how == b.how && a.follows_device == b.follows_device;
        let mut counts = Vec::new();
        for alike in changes.chunk_by(are_alike) {
            let cause = if alike[0].follows_device { " with a node or switch" } else { "" };
            for kind in parts::KINDS {
                let count = alike.iter().filter(|change| kind_of(change) == kind).count();
                if count > 0 {
                    counts.push(format!("{} {}{cause}", counted(count, kind), parts::verb(alike[0].how)));
                }
            }
        }
        format!("From A to B: {}.", counts.join(", "))
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let Sides { before, after } = self.sides;
        let pairing = &self.diff.pairing;
        let has_nodes = !before.network.nodes.is_empty() && !after.network.nodes.is_empty();
        if has_nodes && before.network.nodes.iter().all(|&node| pairing.after_of[node].is_none()) {
            notes.push("No node has the same name in both, so none could be paired.".to_owned());
        }
        for network in &self.diff.lone_networks {
            notes.push(format!("Only one side has a {network} network, so its parts are not compared."));
        }
        if self.diff.changes.iter().any(|change| change.how == How::OtherPort) {
            notes.push(
                "A cable in another port of a node may be on the wrong rail, which the check-up finds.".to_owned(),
            );
        }
        if pairing.switches_by_cabling > 0 {
            let switches = counted(pairing.switches_by_cabling, "switch");
            notes.push(format!("For {switches}, neither name nor GUID agreed, so the cabling decided which is which."));
        }
        if before.cluster.has_assumed_wiring() || after.cluster.has_assumed_wiring() {
            notes.push("Some cables are assumed and not from a file, so their differences may not be real.".to_owned());
        }
        let gpus_of = |model: &Model| model.workers().iter().map(|&node| model.cluster.gpus(node)).sum::<usize>();
        if before.scenario().fabric.routing() != after.scenario().fabric.routing() || gpus_of(before) != gpus_of(after)
        {
            notes.push(
                "A and B differ in their routing or their count of GPUs, which moves the all-to-all too.".to_owned(),
            );
        }
        for (side, performance) in ["A", "B"].iter().zip(&self.performances) {
            if let Err(reason) = &performance.all_to_all {
                notes.push(format!("An all-to-all cannot run on {side}: {}.", reason.message));
            }
        }
        if self.has_loss_that_helps() {
            let note = "A loss can shorten the all-to-all: fewer ranks may take part, a slow link may be gone, or \
                the routes that are dealt out anew may by chance collide less.";
            notes.push(note.to_owned());
        }
        if self.untried > 0 {
            let tried = cost::max_trials(self.sides);
            let untried = grouped(self.untried);
            notes.push(format!("At this size only {tried} changes are tried alone, so {untried} more have no cost."));
        }
        if self.costs.iter().flatten().count() > 1 {
            notes.push("Costs need not add up, because only the weakest place sets each figure.".to_owned());
        }
        notes
    }
}
