//! From a file's bytes to plain text, however it was packed and saved.

use anstream::adapter::strip_str;
use flate2::read::MultiGzDecoder;
use sim_base::error::{Error, Result};
use sim_base::inflate::inflate;
use sim_base::limits;
use std::borrow::Cow;

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

/// It starts each of a terminal's codes.
const ESCAPE: char = '\u{1b}';

const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

/// The byte-order mark, the zero-width space, and the end-of-file mark of DOS.
const INVISIBLE_MARKS: [char; 3] = ['\u{feff}', '\u{200b}', '\u{1a}'];

/// Where Windows-1252 differs from Latin-1, with `?` for the bytes that it leaves unassigned. A library of encodings
/// would bring 150 KiB of tables for others.
const WINDOWS_1252_FROM_0X80: [char; 32] = [
    '€', '?', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '?', 'Ž', '?', '?', '‘', '’', '“', '”', '•', '–',
    '—', '˜', '™', 'š', '›', 'œ', '?', 'ž', 'Ÿ',
];

/// Undoes gzip, UTF-16, byte-order marks, Windows-1252, other systems' line ends, a terminal's colours
/// and a Markdown fence.
pub fn text(bytes: &[u8]) -> Result<String> {
    borrowed(bytes).map(Cow::into_owned)
}

/// The same, without a copy of what is plain already.
pub(super) fn borrowed(bytes: &[u8]) -> Result<Cow<'_, str>> {
    limits::FILE_BYTES.check(bytes.len())?;
    if is_plain_ascii(bytes) {
        return Ok(without_markdown_fence(decode(bytes)));
    }
    let unpacked = unpack(bytes)?;
    let text = decode(&unpacked);
    if text.contains('\0') {
        return Err(Error::new("this is not a text file"));
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut text = text.replace(NO_BREAK_SPACES, " ").replace(INVISIBLE_MARKS, "");
    if text.contains(ESCAPE) {
        // Line by line, so that a code which is cut short cannot swallow the lines after it.
        text = text.split('\n').map(|line| strip_str(line).to_string()).collect::<Vec<_>>().join("\n");
    }
    Ok(without_markdown_fence(Cow::Owned(text)))
}

/// Text copied from Markdown often brings its fence. Blanking it keeps the line numbers.
fn without_markdown_fence(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    if !is_fence(&text) {
        return text;
    }
    let lines: Vec<&str> = text.lines().map(|line| if is_fence(line) { "" } else { line }).collect();
    Cow::Owned(lines.join("\n"))
}

fn is_plain_ascii(bytes: &[u8]) -> bool {
    // A fold has no early exit, so it is done many bytes at a time.
    bytes.iter().fold(true, |all, &byte| all & ((b' '..=b'~').contains(&byte) | (byte == b'\n') | (byte == b'\t')))
}

fn unpack(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let mut unpacked = Cow::Borrowed(bytes);
    if bytes.starts_with(GZIP_SIGNATURE) {
        let Some(inflated) = inflate(MultiGzDecoder::new(bytes))? else {
            return Err(Error::new("this gzip file is cut off or damaged"));
        };
        unpacked = Cow::Owned(inflated);
    }
    if unpacked.starts_with(ZIP_SIGNATURE) {
        return Err(Error::new("this is a zip archive or a workbook: unpack it, or save the sheet as CSV"));
    }
    Ok(unpacked)
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // UTF-16 shows in its byte-order mark, or else in the zero byte that each ASCII letter has.
    match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, _, 0, ..] => from_utf16(bytes, u16::from_le_bytes).into(),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, ..] => from_utf16(bytes, u16::from_be_bytes).into(),
        _ => match str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => bytes.iter().copied().map(from_windows_1252).collect(),
        },
    }
}

fn from_utf16(bytes: &[u8], code_unit: fn([u8; 2]) -> u16) -> String {
    // A shell that appends a line end to UTF-16 leaves half a code unit.
    let (pairs, _half) = bytes.as_chunks();
    let code_units: Vec<u16> = pairs.iter().copied().map(code_unit).collect();
    String::from_utf16_lossy(&code_units)
}

fn from_windows_1252(byte: u8) -> char {
    match byte {
        0x80..=0x9f => WINDOWS_1252_FROM_0X80[usize::from(byte - 0x80)],
        _ => char::from(byte),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_1252_keeps_its_letters_and_marks() {
        assert_eq!(text(b"\x80 \x93caf\xe9\x94 \x96 \x81 \x9f").unwrap(), "€ “café” – ? Ÿ");
    }

    #[test]
    fn utf16_joins_surrogates_and_survives_damage() {
        let with_pair_lone_surrogate_and_half_unit = b"\xff\xfe\x3d\xd8\x00\xde\x3d\xd8a\x00\n";
        assert_eq!(text(with_pair_lone_surrogate_and_half_unit).unwrap(), "\u{1f600}\u{fffd}a");
    }
}
