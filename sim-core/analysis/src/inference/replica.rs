//! One replica in its steady state, with a number of requests always in flight.
//!
//! The server batches continuously (Orca, OSDI 2022) and reads prompts in chunks beside the requests that generate
//! (Sarathi-Serve, OSDI 2024), so each request waits for the prompt of every other once. With separate prefill
//! (DistServe, OSDI 2024), replicas of the same layout read the prompts and send their KV cache over the fabric.
//! Requests whose cache finds no room wait in a queue. A pipeline keeps one micro-batch in each stage.

use super::kernels::Roofline;
use super::network::Network;
use super::shard::Shard;
use super::step::{Load, Step, StepTime};
use sim_base::error::Result;
use sim_base::units::Seconds;

/// A longer prompt is read in several steps. Assumed: the servers' usual limit on data-centre GPUs.
const CHUNK_TOKENS: f64 = 8192.0;

#[derive(Debug, Clone, Copy)]
pub struct Performance {
    /// The requests in flight.
    pub batch: u32,
    /// Those of them that the KV cache has room for.
    pub running: u32,
    /// What gives each running request one token.
    pub step: StepTime,
    /// What the prompts of others add to that, in the mean.
    pub interruption: Seconds,
    /// The wait for room in the KV cache, or for the links that bring it.
    pub queueing: Seconds,
    /// The rest of the time to the first token, with the server's front end.
    pub prefill: Seconds,
    pub requests_per_second: f64,
    /// Generated ones, over the whole batch.
    pub tokens_per_second: f64,
    /// None unless prompts are read elsewhere.
    pub prefill_pool: Option<PrefillPool>,
}

#[derive(Debug, Clone, Copy)]
pub struct PrefillPool {
    /// So many keep one generating replica busy.
    pub replicas: f64,
    /// Of one prompt's KV cache. None if the cluster has no room for a second replica.
    pub transfer: Option<Seconds>,
}

impl Performance {
    pub fn first_token(&self) -> Seconds {
        self.queueing + self.prefill
    }

    pub fn inter_token(&self) -> Seconds {
        self.step.total() + self.interruption
    }

    /// With its share of the prefill pool.
    pub fn replicas(&self) -> f64 {
        1.0 + self.prefill_pool.map_or(0.0, |pool| pool.replicas)
    }
}

pub(super) struct Replica<'a, 'model> {
    pub shard: Shard<'a>,
    pub roofline: Roofline<'a>,
    pub network: &'a mut Network<'model>,
}

impl Replica<'_, '_> {
    pub fn performance(&mut self, batch: u32, running: u32) -> Result<Performance> {
        let step = self.generating_step(running)?;
        let output_tokens = self.shard.settings.request.output();
        // A request keeps its place in the batch for so long.
        let mut residence = output_tokens * step.total();
        let mut interruption = Seconds::ZERO;
        let mut requests_per_second = f64::from(running) / residence.0;
        let mut prefill_pool = None;
        let prefill;

        if self.shard.settings.has_separate_prefill {
            let transfer = self.cache_transfer()?;
            if let Some(transfer) = transfer {
                // Each tensor group receives over its own links, one cache at a time.
                requests_per_second = requests_per_second.min(self.groups() / transfer.0);
            }
            prefill = self.reading_time(0.0, 1.0)? + transfer.unwrap_or_default();
            prefill_pool = Some(PrefillPool { replicas: requests_per_second / self.prompts_per_second()?, transfer });
        } else {
            let own_prompt = self.added_by_prompts(running, 1.0)?;
            interruption = self.interruption(running)?;
            residence += own_prompt + output_tokens * interruption;
            requests_per_second = f64::from(running) / residence.0;
            let prompts_ahead = prompts_ahead(running, interruption / step.total());
            prefill = self.chunks() * step.total() + (1.0 + prompts_ahead) * own_prompt;
        }

        // By Little's law, a request is in flight for the batch over the rate.
        let in_flight = Seconds(f64::from(batch) / requests_per_second);
        Ok(Performance {
            batch,
            running,
            step,
            interruption,
            queueing: (in_flight - residence).max(Seconds::ZERO),
            prefill: prefill + Seconds::from_micros(self.roofline.kernels.front_end_us),
            requests_per_second,
            tokens_per_second: requests_per_second * output_tokens,
            prefill_pool,
        })
    }

    fn groups(&self) -> f64 {
        self.shard.layout.attention_groups().into()
    }

    fn chunks(&self) -> f64 {
        (self.shard.settings.request.prompt() / CHUNK_TOKENS).ceil()
    }

    fn micro_batches(&self, running: u32) -> f64 {
        running.min(self.shard.layout.pipeline).into()
    }

    fn pass(&mut self, generating: f64, prompts: f64) -> Result<StepTime> {
        let load = Load { generating, prompts, share_of_prompt: 1.0 / self.chunks() };
        Step::new(self.shard, self.roofline, load).time(self.network)
    }

    /// A micro-batch passes through all stages, and all of them pass through the longest.
    fn generating_step(&mut self, running: u32) -> Result<StepTime> {
        let micro_batches = self.micro_batches(running);
        let pass = self.pass(f64::from(running) / micro_batches, 0.0)?;
        Ok(pass.times((micro_batches * self.shard.share_of_layers()).max(1.0)))
    }

    /// The passes that reading a prompt lasts. Its chunks follow each other through the stages.
    fn passes_per_prompt(&self) -> f64 {
        1.0 + (self.chunks() - 1.0) * self.shard.share_of_layers()
    }

    fn reading_time(&mut self, generating: f64, prompts: f64) -> Result<Seconds> {
        Ok(self.passes_per_prompt() * self.pass(generating, prompts)?.total())
    }

    /// By how much so many prompts in one micro-batch hold up the requests that generate.
    fn added_by_prompts(&mut self, running: u32, prompts: f64) -> Result<Seconds> {
        let generating = f64::from(running) / self.micro_batches(running);
        let with_prompts = self.reading_time(generating, prompts)?;
        let without = self.reading_time(generating, 0.0)?;
        Ok((with_prompts - without).max(Seconds::ZERO))
    }

    /// Where more than one prompt comes for each step, they are read together.
    fn interruption(&mut self, running: u32) -> Result<Seconds> {
        let prompts_per_step = f64::from(running - 1) / self.shard.settings.request.output();
        let share_of_steps = prompts_per_step.min(1.0);
        let prompts_together = (prompts_per_step / self.micro_batches(running)).max(1.0);
        Ok(share_of_steps * self.added_by_prompts(running, prompts_together)?)
    }

    /// Of a replica that does nothing else, with every group's chunk full and every stage busy.
    fn prompts_per_second(&mut self) -> Result<f64> {
        let prompts_per_group = (CHUNK_TOKENS / self.shard.settings.request.prompt()).max(1.0);
        let prompts = prompts_per_group * self.groups();
        let in_longest_stage = self.shard.share_of_layers() * self.pass(0.0, prompts)?.total();
        Ok(prompts / (self.chunks() * in_longest_stage).0)
    }

    fn cache_transfer(&mut self) -> Result<Option<Seconds>> {
        let cache = self.shard.cache(self.shard.settings.request.prompt());
        self.network.cache_transfer(self.shard.layout, cache)
    }
}

/// The wait of an M/D/1 queue, in prompts. It is at most half of the other requests.
fn prompts_ahead(running: u32, reading_over_generating: f64) -> f64 {
    reading_over_generating.min(f64::from(running - 1)) / 2.0
}
