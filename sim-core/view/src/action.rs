//! What an answer offers to do next.

use crate::edit::Edit;
use crate::tabs::View;
use serde::{Deserialize, Serialize};

/// A button that edits the scenario.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Action {
    pub label: String,
    pub edit: Edit,
    /// The view that is opened after it. One that plays does so from its start.
    pub then_show: Option<View>,
}
