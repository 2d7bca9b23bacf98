//! Finds the name that a user probably meant.

use crate::words::{excerpt, some_of};

/// Up to two slips in five letters.
const LIKELY_TYPO: f64 = 0.6;
/// Long words share letters by chance, as `topology` and `technology` do.
const MAX_SLIPS: usize = 3;
const MAX_NAMES_LISTED: usize = 50;

/// From 0 for nothing in common to 1 for the same letters, and more if one name holds the other.
pub fn likeness(typed: &str, known: &str) -> f64 {
    const CONTAINMENT_BONUS: f64 = 0.3;
    /// Shorter names are found inside others by chance.
    const MIN_CONTAINED_LENGTH: usize = 3;
    let typed = excerpt(typed).to_lowercase();
    let known = known.to_lowercase();
    let without_separators = |name: &str| name.replace(['-', '_', ' '], "");
    let typed_letters = without_separators(&typed);
    let known_letters = without_separators(&known);
    let spelling = strsim::normalized_damerau_levenshtein(&typed_letters, &known_letters);
    let are_long = typed.len().min(known.len()) >= MIN_CONTAINED_LENGTH;
    let one_holds_the_other = known.contains(&typed) || typed.contains(&known);
    if are_long && one_holds_the_other {
        return spelling + CONTAINMENT_BONUS;
    }
    let is_another_word =
        spelling >= LIKELY_TYPO && strsim::damerau_levenshtein(&typed_letters, &known_letters) > MAX_SLIPS;
    if is_another_word { 0.0 } else { spelling }
}

/// The first of the most alike. None unless it is near enough to be a slip of the finger.
pub fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let mut nearest = None;
    let mut best_likeness = 0.0;
    for &name in known {
        let likeness = likeness(typed, name);
        if likeness >= LIKELY_TYPO && likeness > best_likeness {
            nearest = Some(name);
            best_likeness = likeness;
        }
    }
    nearest
}

/// What follows the name in a refusal: the nearest name, or else the choice.
pub(crate) fn suggestion(typed: &str, known: &[&str]) -> String {
    if let Some(nearest) = nearest(typed, known) {
        format!("; did you mean `{nearest}`?")
    } else if known.is_empty() {
        String::new()
    } else if known.len() > MAX_NAMES_LISTED {
        format!("; choose from {}", some_of(known))
    } else {
        format!("; choose from {}", known.join(", "))
    }
}
