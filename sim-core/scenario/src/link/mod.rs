//! Share links: `#v1.` and the scenario's text, deflated, in URL-safe Base64. `&a=` may follow with a
//! scenario to compare with, and `&s=` with the view.
//!
//! The zlib wrapper carries a checksum, so a damaged link is refused rather than misread. Before it is
//! deflated, a text is shortened by the frozen [`dictionary`].

pub mod dictionary;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::de::DeserializeOwned;
use sim_base::error::{Error, Result};
use sim_base::inflate::inflate;
use std::io::Read;

/// Chat tools cut messages at about this many characters.
pub const CHAT_LENGTH: usize = 2000;

const VERSION: &str = "1";
const PINNED_FIELD: &str = "a=";
const VIEW_FIELD: &str = "s=";

/// The fragment of a link to a scenario, starting with `#`.
pub fn encode(text: &str) -> String {
    encode_all(text, None, None)
}

/// The same, with the text of a scenario that it is compared with, and with the view as JSON.
pub fn encode_all(text: &str, pinned: Option<&str>, view_json: Option<&str>) -> String {
    let mut fragment = format!("#{}", encode_scenario(text));
    if let Some(pinned_text) = pinned {
        fragment += &format!("&{PINNED_FIELD}{}", encode_scenario(pinned_text));
    }
    if let Some(json) = view_json {
        fragment += &format!("&{VIEW_FIELD}{}", pack(json));
    }
    fragment
}

/// Whether the text is a whole address with a scenario in it, or the fragment of one.
pub fn is_link(text: &str) -> bool {
    scenario_field(text).is_some()
}

/// The text of the scenario that a link holds.
pub fn decode(link: &str) -> Result<String> {
    let ScenarioField { version, payload } = scenario_field(link).ok_or_else(damaged_link)?;
    if version != VERSION {
        return Err(Error::new(format!("this link is version {version}: open it in a newer Fabricscope")));
    }
    let short_text = unpack(payload)?.ok_or_else(damaged_link)?;
    dictionary::expand(&short_text)
}

/// The link to the scenario that a link pins for comparison.
pub fn pinned(link: &str) -> Option<String> {
    let pinned_scenario = named_field(link, PINNED_FIELD)?;
    Some(format!("#{pinned_scenario}"))
}

/// The view that a link holds, or the default one.
pub fn view<View: DeserializeOwned + Default>(link: &str) -> Result<View> {
    let Some(payload) = named_field(link, VIEW_FIELD) else {
        return Ok(View::default());
    };
    let json = unpack(payload)?.ok_or_else(damaged_view)?;
    serde_json::from_str(&json).map_err(|_| damaged_view())
}

fn damaged_link() -> Error {
    Error::new("this link is cut off or damaged: copy all of it again, or ask for the scenario as a file")
}

fn damaged_view() -> Error {
    Error::new("the end of this link is cut off or damaged, so its view is lost")
}

fn encode_scenario(text: &str) -> String {
    let short_text = dictionary::shorten(text);
    let payload = pack(short_text.as_deref().unwrap_or(text));
    format!("v{VERSION}.{payload}")
}

fn pack(text: &str) -> String {
    let mut encoder = ZlibEncoder::new(text.as_bytes(), Compression::best());
    let mut deflated = Vec::new();
    encoder.read_to_end(&mut deflated).expect("memory is readable");
    URL_SAFE_NO_PAD.encode(deflated)
}

/// Gives None if the payload is damaged, and an error if it unpacks to too much.
fn unpack(payload: &str) -> Result<Option<String>> {
    // Sentences end in punctuation, and mail programs wrap long lines.
    let trimmed = payload.trim_end_matches(['.', ',', ')', '>']);
    let unwrapped: String = trimmed.split_whitespace().collect();
    let Ok(deflated) = URL_SAFE_NO_PAD.decode(unwrapped) else {
        return Ok(None);
    };
    if deflated.is_empty() {
        return Ok(None);
    }
    let Some(bytes) = inflate(ZlibDecoder::new(deflated.as_slice()))? else {
        return Ok(None);
    };
    Ok(String::from_utf8(bytes).ok())
}

/// The first field of a fragment: `#v<version>.<payload>`.
struct ScenarioField<'a> {
    version: &'a str,
    payload: &'a str,
}

fn scenario_field(link: &str) -> Option<ScenarioField<'_>> {
    let (address, fragment) = link.trim().split_once("#v")?;
    let (version, fields) = fragment.split_once('.')?;
    let is_address = address.is_empty() || (address.contains("://") && !address.contains(char::is_whitespace));
    let is_number = !version.is_empty() && version.bytes().all(|digit| digit.is_ascii_digit());
    // A scenario may begin with a comment such as `#v2. Smaller`.
    let is_toml = fields.contains(" = ");
    if !is_address || !is_number || is_toml {
        return None;
    }
    let payload = fields.split('&').next().unwrap_or_default();
    Some(ScenarioField { version, payload })
}

fn named_field<'a>(link: &'a str, prefix: &str) -> Option<&'a str> {
    let (_, fragment) = link.trim().split_once('#')?;
    fragment.split('&').find_map(|field| field.strip_prefix(prefix))
}
