//! `[inference]` with every key settled.

use super::layout::{self, Degrees};
use crate::transformer::Transformer;
use sim_base::error::{Error, Result};
use sim_base::units::Seconds;
use sim_scenario::catalog::within;
use sim_scenario::schema::Scenario;
use sim_scenario::schema::plan::{Inference, Precision};

pub const DEFAULT_BATCH: u32 = 8;
pub const DEFAULT_PRECISION: Precision = Precision::Bits16;
const DEFAULT_CONTEXT: u32 = 8192;
/// Unless the scenario says otherwise, one in so many tokens of a context is generated.
const CONTEXT_PER_OUTPUT_TOKEN: u32 = 8;

/// The most GPUs of one replica.
pub const MAX_GPUS: u32 = 1024;
pub(super) const MAX_BATCH: u32 = 1_000_000;
const MAX_TOKENS: f64 = 1e8;
const MAX_HOURLY_PRICE: f64 = 1e9;
const MIN_REQUEST_RATE: f64 = 1e-6;
const MAX_REQUEST_RATE: f64 = 1e9;

#[derive(Debug, Clone)]
pub struct Settings {
    pub transformer: Transformer,
    pub precision: Precision,
    pub kv_precision: Precision,
    pub request: Request,
    /// The requests that are always in flight.
    pub batch: u32,
    pub has_separate_prefill: bool,
    pub(super) degrees: Degrees,
    /// None unless the scenario gives a rate of requests.
    pub target: Option<Target>,
}

/// The length of every request.
#[derive(Debug, Clone, Copy)]
pub struct Request {
    pub prompt_tokens: u32,
    pub output_tokens: u32,
}

/// What all replicas together must deliver.
#[derive(Debug, Clone, Copy)]
pub struct Target {
    pub requests_per_second: f64,
    pub first_token: Option<Seconds>,
    pub inter_token: Option<Seconds>,
}

impl Settings {
    pub fn new(scenario: &Scenario) -> Result<Self> {
        Self::of_keys(scenario).map_err(|error| error.under(&["inference"]))
    }

    fn of_keys(scenario: &Scenario) -> Result<Self> {
        let given = &scenario.inference;
        check_ranges(given)?;
        let transformer = match &given.model {
            Some(name) => Transformer::from_preset(Some(name))?,
            None => Transformer::new(&scenario.training)?,
        };
        let degrees = Degrees {
            gpus: given.gpus,
            tensor: given.tensor_parallel,
            pipeline: given.pipeline_parallel,
            expert: given.expert_parallel,
        };
        layout::check(&transformer, degrees)?;
        Ok(Self {
            transformer,
            precision: given.precision.unwrap_or(DEFAULT_PRECISION),
            kv_precision: given.kv_precision.unwrap_or(DEFAULT_PRECISION),
            request: Request::new(given)?,
            batch: given.batch.unwrap_or(DEFAULT_BATCH),
            has_separate_prefill: given.separate_prefill.unwrap_or(false),
            degrees,
            target: given.requests_per_second.map(|requests_per_second| Target {
                requests_per_second,
                first_token: given.first_token_target,
                inter_token: given.inter_token_target,
            }),
        })
    }
}

fn check_ranges(given: &Inference) -> Result<()> {
    let max_gpus = f64::from(MAX_GPUS);
    let counts = [
        ("context", given.context, MAX_TOKENS),
        ("prompt_tokens", given.prompt_tokens, MAX_TOKENS),
        ("output_tokens", given.output_tokens, MAX_TOKENS),
        ("batch", given.batch, MAX_BATCH.into()),
        ("gpus", given.gpus, max_gpus),
        ("tensor_parallel", given.tensor_parallel, max_gpus),
        ("pipeline_parallel", given.pipeline_parallel, max_gpus),
        ("expert_parallel", given.expert_parallel, max_gpus),
    ];
    for (key, count, max) in counts {
        if let Some(count) = count {
            within(count.into(), 1.0, max, key)?;
        }
    }
    for &price in &given.hourly_prices {
        within(price, 0.0, MAX_HOURLY_PRICE, "hourly_prices")?;
    }
    if let Some(rate) = given.requests_per_second {
        within(rate, MIN_REQUEST_RATE, MAX_REQUEST_RATE, "requests_per_second")?;
    }
    let targets = [("first_token_target", given.first_token_target), ("inter_token_target", given.inter_token_target)];
    for (key, target) in targets {
        if target.is_some_and(|time| time <= Seconds::ZERO) {
            return Err(Error::new(format!("`{key}` must be above zero")).under(&[key]));
        }
    }
    Ok(())
}

impl Request {
    /// `context` is the sum of the two lengths, and gives the one that is missing.
    fn new(given: &Inference) -> Result<Self> {
        let mut prompt_tokens = given.prompt_tokens;
        let mut output_tokens = given.output_tokens;
        if let Some(context) = given.context {
            match (prompt_tokens, output_tokens) {
                (Some(prompt), None) => output_tokens = Some(rest_of(context, prompt, "prompt_tokens")?),
                (None, Some(output)) => prompt_tokens = Some(rest_of(context, output, "output_tokens")?),
                (None, None) | (Some(_), Some(_)) => {}
            }
        }
        let context = given.context.unwrap_or(DEFAULT_CONTEXT);
        let usual_output = context.div_ceil(CONTEXT_PER_OUTPUT_TOKEN);
        let usual_prompt = (context - usual_output).max(1);
        Ok(Self {
            prompt_tokens: prompt_tokens.unwrap_or(usual_prompt),
            output_tokens: output_tokens.unwrap_or(usual_output),
        })
    }

    pub(super) fn prompt(self) -> f64 {
        self.prompt_tokens.into()
    }

    pub(super) fn output(self) -> f64 {
        self.output_tokens.into()
    }

    /// The tokens that a request holds at its end.
    pub(super) fn context(self) -> f64 {
        self.prompt() + self.output()
    }

    /// Those that it holds in the mean while it generates.
    pub(super) fn mean_context(self) -> f64 {
        self.prompt() + self.output() / 2.0
    }
}

fn rest_of(context: u32, part: u32, key: &str) -> Result<u32> {
    if part >= context {
        let message = format!("`{key}` must be less than the `context` of {context}, which holds prompt and output");
        return Err(Error::new(message).under(&[key]));
    }
    Ok(context - part)
}
