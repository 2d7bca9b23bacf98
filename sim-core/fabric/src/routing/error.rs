//! Why traffic cannot be routed.

use super::given_tables::TableFault;
use super::stranded;
use crate::cluster::Cluster;
use sim_base::error::Error;
use sim_base::ids::DeviceId;
use sim_base::limits;
use sim_base::words::grouped;

pub(super) type Result<T> = std::result::Result<T, RoutingError>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RoutingError {
    /// No live route joins the two nodes.
    CutOff { from: DeviceId, to: DeviceId },
    /// Traffic must change rails between the two nodes, and no switch joins their rails.
    RailsApart { from: DeviceId, to: DeviceId },
    /// Cables join the two nodes, but the forwarding tables do not lead from one to the other.
    BrokenTables { from: DeviceId, to: DeviceId, fault: TableFault },
    /// Routing the traffic would take about so many steps, which is past the limit.
    TooManySteps { steps: u64 },
    /// In-network reduction was asked of nodes that are cabled directly.
    NoSwitches,
    /// A route was asked for from a node to itself.
    SameNode,
}

impl RoutingError {
    /// The refusal that a user sees, with the nodes' names.
    pub fn explain(self, cluster: &Cluster) -> Error {
        let message = match self {
            Self::CutOff { from, to } => stranded::explain(cluster, from, to),
            Self::RailsApart { from, to } => format!(
                "no route crosses from one rail of `{}` to another of `{}`, and nothing forwards over NVLink",
                cluster.name(from),
                cluster.name(to)
            ),
            Self::BrokenTables { from, to, fault } => format!(
                "the forwarding tables do not lead from `{}` to `{}`: {}. Use tables and wiring of the same moment, \
                or the routing `min-hop`",
                cluster.name(from),
                cluster.name(to),
                fault.explain(cluster, to)
            ),
            Self::TooManySteps { steps } => format!(
                "routing this traffic would take about {} steps, past the limit of {}: let fewer nodes take part, \
                or try a smaller fabric",
                grouped(steps),
                grouped(limits::ROUTING_STEPS.max)
            ),
            Self::NoSwitches => "`sharp` needs switches between the nodes".to_owned(),
            Self::SameNode => "a route needs two different nodes".to_owned(),
        };
        Error::new(message)
    }
}
