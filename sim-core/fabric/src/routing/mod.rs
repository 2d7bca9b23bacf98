//! Turns traffic between nodes into demands on links, by the scenario's routing rule.
//!
//! Traffic between two nodes is shared out over pairs of NICs (`nic_pairs`), each of which makes a
//! `Connection`. The `Router` carries connections over the `shortest` paths, in the way that `forwarding`
//! states for the rule: each flow on a `single_path`, or sprayed over all, and perhaps by a `detour`. Under a rule with
//! `roots`, the shortest paths are those that its `ranking` allows. A large tree is searched by `twin_paths`.
//!
//! Every rule works on the live graph, so all of them route round failed parts; only `given_tables` do not. A pair
//! with no route is an error that names it: traffic is never dropped. Nothing is stored per pair; paths are found per
//! destination, on demand. Traffic that would take too much `effort` is refused beforehand.
//!
//! Packets take the same routes one `next_hop` at a time, on `virtual_channels`, and the `dependencies` among those
//! tell whether they can deadlock.

mod all_pairs;
mod config;
mod connection;
mod dependencies;
mod detour;
mod detour_legs;
mod effort;
mod error;
mod forwarding;
mod given_tables;
mod latency;
mod next_hop;
mod nic_pairs;
mod path;
mod ranking;
mod reduction;
mod roots;
mod router;
mod shortest;
mod single_path;
mod stranded;
mod twin_paths;
mod twins;
mod valleys;
mod virtual_channels;

pub use all_pairs::{LoadDistribution, Member};
pub use config::RoutingConfig;
pub use connection::{Connection, PairTraffic};
pub use dependencies::{ChannelCycle, DeadlockRisk, VirtualChannels};
pub(crate) use detour::detour_area;
pub use error::RoutingError;
pub use given_tables::{BrokenRoutes, GivenTables, TableFault};
pub use latency::PathLength;
pub(crate) use next_hop::Choosing;
pub use nic_pairs::{NicPair, RailNic, Rails, pair_evenly};
pub use path::Path;
pub use reduction::TreeLoad;
pub use router::Router;
pub use shortest::{NextHops, ShortestPaths};
pub use twin_paths::TwinPaths;
pub use twins::{Footprint, LeafTraffic, TwinRouter, Vicinity};
pub(crate) use virtual_channels::Heading;
