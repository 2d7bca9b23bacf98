//! The small language in a lesson's texts.
//!
//! `{name}` is a figure of the scenario as it stands, `{name with key=value; …}` that of a changed one, and
//! `{name from key=value to key=value}` how it differs between two.

mod check;
pub mod locks;
pub mod number;
pub mod typed_number;

pub use check::check;

use sim_base::error::{Error, Result};
use sim_view::sweep::Probe;

/// Keys, whose parts are joined by dots, and the values to give them.
pub type Settings = Vec<(String, String)>;

/// What stands between braces, or in a goal.
pub struct Expression {
    pub probe: Probe,
    /// The changes to make to the scenario first.
    pub settings: Settings,
    /// Those of a second scenario, to compare with the first.
    pub compared_settings: Option<Settings>,
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let (figure, clauses) = text.split_once(' ').unwrap_or((text, ""));
        let mut settings = "";
        let mut compared_settings = None;
        if let Some(changes) = clauses.strip_prefix("with ") {
            settings = changes;
        } else if let Some(both) = clauses.strip_prefix("from ")
            && let Some((before, after)) = both.split_once(" to ")
        {
            settings = before;
            compared_settings = Some(after);
        } else if !clauses.is_empty() {
            let message = format!("after `{figure}` comes `with key=value`, or `from key=value to key=value`");
            return Err(Error::new(message));
        }
        Ok(Self {
            probe: figure.parse()?,
            settings: parse_settings(settings)?,
            compared_settings: compared_settings.map(parse_settings).transpose()?,
        })
    }
}

/// Reads `key=value; key=value`.
pub fn parse_settings(text: &str) -> Result<Settings> {
    let mut settings = Vec::new();
    for setting in text.split(';').map(str::trim) {
        if setting.is_empty() {
            continue;
        }
        let Some((key, value)) = setting.split_once('=') else {
            return Err(Error::new(format!("`{setting}` is not `key=value`")));
        };
        settings.push((key.trim().to_owned(), value.trim().to_owned()));
    }
    Ok(settings)
}

/// Replaces each expression in braces with what `to_words` makes of it.
pub fn fill_in(text: &str, mut to_words: impl FnMut(&Expression) -> String) -> Result<String> {
    let mut pieces = text.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((inside, after)) = piece.split_once('}') else {
            return Err(Error::new("a `{` has no `}`"));
        };
        filled += &to_words(&Expression::parse(inside)?);
        filled += after;
    }
    Ok(filled)
}
