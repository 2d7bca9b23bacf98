//! How many experts a step's tokens meet, which decides how many weights it reads.
//!
//! Some experts are more popular than others. The chance that a token picks a given one is taken to follow a beta
//! distribution, so the number of its tokens is beta-binomial. One figure, the correlation between the picks of two
//! tokens, sets that distribution for every model. At zero, tokens pick at random.

use crate::transformer::Transformer;

/// The share of a layer's experts that at least one of so many tokens meets.
pub fn share_met(transformer: &Transformer, tokens: f64, correlation: f64) -> f64 {
    let missed_by_one = 1.0 - f64::from(transformer.experts_per_token) / f64::from(transformer.experts);
    if correlation == 0.0 || missed_by_one == 0.0 {
        return 1.0 - libm::pow(missed_by_one, tokens);
    }
    let concentration = 1.0 / correlation - 1.0;
    let log_rising_factorial = |base: f64| libm::lgamma(base + tokens) - libm::lgamma(base);
    let log_missed_by_all = log_rising_factorial(concentration * missed_by_one) - log_rising_factorial(concentration);
    1.0 - libm::exp(log_missed_by_all)
}

/// The greatest of so many GPUs' counts, each of which has this mean and variance. All wait for that GPU.
///
/// It is the usual bound on the expected maximum of normal variables.
pub(super) fn busiest(gpus: u32, mean: f64, variance: f64) -> f64 {
    mean + (2.0 * variance * libm::log(gpus.into())).sqrt()
}
