//! The `[traffic]` table.

use serde::Deserialize;
use sim_base::terms::traffic::Pattern;

const DEFAULT_HOT_SHARE: f64 = 0.2;

/// A steady pattern of flows between the nodes.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Traffic {
    /// Who sends to whom.
    pub pattern: Pattern,
    /// For `shift`: how many places further on each node's partner is. The default is half the nodes.
    pub shift: Option<u32>,
    /// For `incast` and `hot-spot`: the node that all others send to. The default is the first.
    pub target: Option<String>,
    /// For `hot-spot`: the share of each node's traffic that is aimed at the target, from 0 to 1. The default is 0.2.
    pub hot_share: Option<f64>,
    /// For `pairs`: each sender with its receiver.
    pub pairs: Vec<[String; 2]>,
}

impl Traffic {
    /// The share of each node's traffic that a hot spot draws to its target.
    pub fn hot_share(&self) -> f64 {
        self.hot_share.unwrap_or(DEFAULT_HOT_SHARE)
    }
}
