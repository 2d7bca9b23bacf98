//! Reads an answer as people type it: `12.5`, `12,5`, `1 600`, `1.6 Tb/s`, `~40%`, `$2 million`.

use sim_base::error::{Error, Result, excerpt};
use sim_base::units::{Bandwidth, Bytes, Seconds};

/// The digits between two separators of a large number.
const GROUP_DIGITS: usize = 3;
const MULTIPLES: [(&str, f64); 6] =
    [("thousand", 1e3), ("million", 1e6), ("billion", 1e9), ("trillion", 1e12), ("k", 1e3), ("M", 1e6)];
const WATTS: [(&str, f64); 4] = [("w", 1.0), ("kw", 1e3), ("mw", 1e6), ("gw", 1e9)];
const FLOPS: [(&str, f64); 4] = [("gflops", 1e9), ("tflops", 1e12), ("pflops", 1e15), ("eflops", 1e18)];
/// Spellings that a scenario's times do not take.
const TIME_WORDS: [(&str, &str); 6] =
    [("nanosecond", "ns"), ("microsecond", "µs"), ("millisecond", "ms"), ("sec", "s"), ("min", "min"), ("hr", "h")];

/// What a unit measures. Only units that measure the same convert into each other.
#[derive(Clone, Copy)]
enum Dimension {
    Time,
    Rate,
    Size,
    Power,
    Arithmetic,
}

impl Dimension {
    /// None for a unit that only names what is counted, such as `hops`.
    fn of(unit: &str) -> Option<Self> {
        let dimension = if unit.ends_with("/s") || unit.ends_with("bps") {
            Self::Rate
        } else if unit.ends_with('B') || unit == "bytes" {
            Self::Size
        } else if unit.ends_with('W') {
            Self::Power
        } else if unit.ends_with("FLOPS") {
            Self::Arithmetic
        } else {
            Self::Time
        };
        dimension.size_of(unit).map(|_| dimension)
    }

    /// In any one base unit.
    fn size_of(self, unit: &str) -> Option<f64> {
        // A digit would be read as more of the number.
        if !unit.starts_with(char::is_alphabetic) {
            return None;
        }
        let lower_case = unit.to_lowercase();
        match self {
            Self::Time => {
                let symbol = look_up(&TIME_WORDS, lower_case.trim_end_matches('s')).unwrap_or(unit);
                format!("1 {symbol}").parse().ok().map(|time: Seconds| time.0)
            }
            Self::Rate => format!("1 {unit}").parse().ok().map(Bandwidth::gbps),
            Self::Size => {
                // Nobody who types `gb` for a size means gigabits.
                let symbol = if unit == lower_case && unit.ends_with('b') { &unit.to_uppercase() } else { unit };
                format!("1 {symbol}").parse().ok().map(|size: Bytes| size.0 as f64)
            }
            Self::Power => look_up(&WATTS, &lower_case),
            Self::Arithmetic => look_up(&FLOPS, &lower_case),
        }
    }
}

fn look_up<T: Copy>(table: &[(&str, T)], wanted: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == wanted).map(|&(_, value)| value)
}

/// Whether other units convert into this one.
pub fn is_physical(unit: &str) -> bool {
    Dimension::of(unit).is_some()
}

/// How many of the unit `to` make one of the unit `from`. None if they measure different things.
pub fn conversion(from: &str, to: &str) -> Option<f64> {
    if from == to || from == to.to_lowercase() {
        return Some(1.0);
    }
    if let Some(dimension) = Dimension::of(to) {
        return Some(dimension.size_of(from)? / dimension.size_of(to)?);
    }
    let singular = |unit: &str| unit.to_lowercase().trim_end_matches('s').to_owned();
    let other_names: &[&str] = match to {
        "" | "×" => &["x", "×", "time"],
        "%" => &["percent", "per cent"],
        "$" => &["dollar", "usd"],
        _ => &[],
    };
    let is_same = singular(from) == singular(to) || other_names.contains(&singular(from).as_str());
    if is_same && !from.eq_ignore_ascii_case("s") { Some(1.0) } else { None }
}

/// The answer in `unit`, which is also that of a bare number.
pub fn read(typed: &str, unit: &str) -> Result<f64> {
    let mut text = typed.trim().trim_start_matches(['~', '≈', '=', ' ']);
    if unit == "$" {
        text = text.trim_start_matches('$');
    }
    let (digits, typed_unit) = text.split_at(end_of_number(text));
    let Some(number) = read_digits(digits)? else {
        let example = with_unit("12.5", unit);
        return Err(Error::new(format!("Type a number, such as {example}.")));
    };
    let typed_unit = typed_unit.trim().trim_end_matches('.');
    if unit == "%" && typed_unit.is_empty() && number > 0.0 && number < 1.0 {
        return Err(Error::new(format!("That may be a share or a percentage: add the % sign, as in {number}%.")));
    }
    let Some(factor) = factor_of(typed_unit, unit) else {
        let wanted = if unit.is_empty() { "a plain number".to_owned() } else { format!("the answer in {unit}") };
        return Err(Error::new(format!("`{}` does not fit this question: give {wanted}.", excerpt(typed_unit))));
    };
    Ok(number * factor)
}

pub fn with_unit(number: &str, unit: &str) -> String {
    match unit {
        "" | "%" | "×" => format!("{number}{unit}"),
        "$" => format!("${number}"),
        _ => format!("{number} {unit}"),
    }
}

fn factor_of(typed_unit: &str, unit: &str) -> Option<f64> {
    if typed_unit.is_empty() {
        return Some(1.0);
    }
    if let Some(factor) = conversion(typed_unit, unit) {
        return Some(factor);
    }
    let (first_word, rest) = typed_unit.split_once(' ').unwrap_or((typed_unit, ""));
    let multiple = look_up(&MULTIPLES, first_word)?;
    if rest.is_empty() { Some(multiple) } else { Some(multiple * conversion(rest.trim(), unit)?) }
}

fn end_of_number(text: &str) -> usize {
    for (offset, character) in text.char_indices() {
        let after = &text[offset + character.len_utf8()..];
        let digit_follows = after.trim_start_matches(['+', '-']).starts_with(|next: char| next.is_ascii_digit());
        let is_exponent = matches!(character, 'e' | 'E') && digit_follows;
        let is_of_number = character.is_ascii_digit() || character.is_whitespace() || ".,'’_+-−".contains(character);
        if !is_of_number && !is_exponent {
            return offset;
        }
    }
    text.len()
}

/// None if they are no number. `1,500` is an error, since a guess at its meaning could mark a right answer wrong.
fn read_digits(digits: &str) -> Result<Option<f64>> {
    let mut digits = digits.replace('−', "-");
    digits.retain(|character| !character.is_whitespace() && !"'’_".contains(character));
    let commas = digits.matches(',').count();
    let points = digits.matches('.').count();
    if let Some((whole, rest)) = digits.split_once(',')
        && commas == 1
        && points == 0
        && is_grouped(&[whole, rest])
    {
        return Err(Error::new(format!("`{digits}` is ambiguous: write {whole}{rest} or {whole}.{rest}.")));
    }

    // The last separator is the decimal one, unless it is one of several alike.
    let is_lone = |place: &usize| if digits[*place..].starts_with(',') { commas == 1 } else { points == 1 };
    let (whole, fraction) = match digits.rfind([',', '.']).filter(is_lone) {
        Some(place) => (&digits[..place], format!(".{}", &digits[place + 1..])),
        None => (digits.as_str(), String::new()),
    };
    let groups: Vec<&str> = whole.split([',', '.']).collect();
    if groups.len() > 1 && !is_grouped(&groups) {
        return Ok(None);
    }
    let number = (groups.concat() + &fraction).parse::<f64>().ok();
    Ok(number.filter(|number| number.is_finite()))
}

/// Whether these could be the thousands of one number.
fn is_grouped(groups: &[&str]) -> bool {
    let first = groups[0].trim_start_matches(['+', '-']);
    let starts_thousands = (1..=GROUP_DIGITS).contains(&first.len()) && !first.starts_with('0');
    let is_group = |group: &&str| group.len() == GROUP_DIGITS && group.bytes().all(|byte| byte.is_ascii_digit());
    starts_thousands && groups[1..].iter().all(is_group)
}
