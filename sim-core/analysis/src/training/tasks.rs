//! A step as tasks for the transfer engine: each stage's passes in their order, and the transfers that they need.
//!
//! A pass does the collectives of all its layers as one transfer of each kind. What may overlap runs beside the
//! kernels that can hide it, and the pass goes on when both have ended. A stage's SMs are a resource like a link:
//! a transfer takes its share of them first, and the kernels get the rest. Left out: the SMs of a transfer that only
//! waits, and that a stage gathers its shards again after a hand-over without sequence parallelism.

use super::compute::Work;
use super::exchange::{Exchange, Parallelism};
use super::kernels::Passes;
use super::layout::Layout;
use super::schedule::{self, Direction, Pass};
use super::sharing::Sharing;
use sim_base::ids::LinkId;
use sim_base::units::{Seconds, Volume};
use sim_fabric::flow::{Demand, Task, TaskId, Transfer};
use sim_scenario::schema::plan::Sharding;
use std::mem;

/// The capacity of a stage's SMs is so many times the rate of any flow, so max-min serves the flows before the kernels.
const SMS_OVER_FLOWS: f64 = 1000.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Forward,
    Backward,
    Optimizer,
    Transfer(Parallelism),
}

/// What a task stands for.
#[derive(Debug, Clone, Copy)]
pub(super) struct Label {
    pub stage: u32,
    pub activity: Activity,
    pub pass: Option<Pass>,
    /// For kernels: their time with all of the SMs.
    pub computing: Seconds,
    /// For a transfer: its place among the flows.
    pub flow: Option<usize>,
}

/// One chunk of layers, on the slowest GPU of its stage.
#[derive(Debug, Clone, Copy)]
pub(super) struct Chunk {
    pub work: Passes<Work>,
    pub layers: u32,
    /// The collectives that move its weights once, for each of `Exchange::OF_WEIGHTS`.
    pub buckets: [f64; 2],
}

/// All that the tasks of a step are made from.
pub(super) struct Recipe<'a> {
    pub layout: &'a Layout,
    pub chunks: Vec<Chunk>,
    /// By stage.
    pub optimizer_times: Vec<Seconds>,
    /// The share of a tensor group's collectives that runs beside its projections.
    pub tensor_overlap_share: f64,
    pub resources: Resources<'a>,
}

/// The shared links and each stage's SMs, with the demands on them.
pub(super) struct Resources<'a> {
    sharing: &'a Sharing,
    pub capacities: Vec<f64>,
    sm_capacity: f64,
    /// By flow.
    of_flows: Vec<Demand>,
    /// By stage.
    of_kernels: Vec<Demand>,
    /// By stage and exchange: the place of its flow.
    flow_places: Vec<[Option<usize>; Exchange::ALL.len()]>,
}

impl<'a> Resources<'a> {
    /// `sm_share` tells the share of a GPU's SMs that an exchange takes while it runs at its full rate.
    pub fn new(layout: &Layout, sharing: &'a Sharing, sm_share: impl Fn(Exchange) -> f64) -> Self {
        let stages = layout.pipeline_parallel;
        let sms_of = |stage: u32| LinkId::new(sharing.capacities.len() + stage as usize);
        let mut capacities = sharing.capacities.clone();
        let fastest_flow = sharing.flows.iter().map(|flow| flow.demand.alone(&capacities).rate).fold(1.0, f64::max);
        let sm_capacity = SMS_OVER_FLOWS * fastest_flow;
        capacities.resize(capacities.len() + stages as usize, sm_capacity);

        let mut of_flows = Vec::new();
        let mut flow_places = vec![[None; Exchange::ALL.len()]; stages as usize];
        for (place, flow) in sharing.flows.iter().enumerate() {
            flow_places[flow.stage as usize][flow.exchange as usize] = Some(place);
            let mut demand = flow.demand.clone();
            let weight = sm_share(flow.exchange) * sm_capacity / demand.alone(&capacities).rate;
            demand.weights.push((sms_of(flow.stage), weight));
            if let Some(receiving) = flow.exchange.receiving_stage(layout, flow.stage) {
                demand.weights.push((sms_of(receiving), weight));
            }
            of_flows.push(demand);
        }
        let of_kernels = (0..stages).map(|stage| Demand { weights: vec![(sms_of(stage), 1.0)], limit: None }).collect();
        Self { sharing, capacities, sm_capacity, of_flows, of_kernels, flow_places }
    }
}

pub(super) struct Tasks<'a> {
    pub list: Vec<Task<'a>>,
    /// By task. One that only joins others has none.
    pub labels: Vec<Option<Label>>,
}

impl Recipe<'_> {
    pub fn tasks(&self, micro_batches: u32) -> Tasks<'_> {
        // The first tasks stand for the arrival of each pass's input, since its sender may be listed later.
        let arrivals = 2 * self.chunks.len() * micro_batches as usize;
        let mut tasks = Tasks { list: vec![Task::default(); arrivals], labels: vec![None; arrivals] };
        let mut ends = Vec::new();
        for stage in 0..self.layout.pipeline_parallel {
            let lane = Lane {
                recipe: self,
                tasks: &mut tasks,
                stage,
                micro_batches,
                pass: None,
                frontier: Vec::new(),
                last_transfers: [None; Exchange::ALL.len()],
                prefetched: Vec::new(),
            };
            ends.extend(lane.add_passes());
        }

        // Gradients are clipped by their norm over all stages, so no optimizer starts before all are in.
        let all_ended = tasks.push(Task { after: ends, ..Task::default() }, None);
        for (stage, &time) in (0..).zip(&self.optimizer_times) {
            let label = Label { stage, activity: Activity::Optimizer, pass: None, computing: time, flow: None };
            tasks.push(Task { after: vec![all_ended], delay: time, transfer: None }, Some(label));
        }
        tasks
    }
}

impl<'a> Tasks<'a> {
    fn push(&mut self, task: Task<'a>, label: Option<Label>) -> TaskId {
        self.list.push(task);
        self.labels.push(label);
        TaskId::new(self.list.len() - 1)
    }
}

/// Adds the tasks of one stage.
struct Lane<'a, 'b> {
    recipe: &'a Recipe<'a>,
    tasks: &'b mut Tasks<'a>,
    stage: u32,
    micro_batches: u32,
    /// The one that is being added.
    pass: Option<Pass>,
    /// What the stage's next kernels wait for.
    frontier: Vec<TaskId>,
    /// By exchange.
    last_transfers: [Option<TaskId>; Exchange::ALL.len()],
    /// By virtual stage: the gathering of its weights at the start of the step.
    prefetched: Vec<Gathering>,
}

/// A chunk's weights on their way. It can start with its first layer's, and end with all of them.
#[derive(Default)]
struct Gathering {
    first_layer: Vec<TaskId>,
    rest: Vec<TaskId>,
}

impl Lane<'_, '_> {
    /// Gives the tasks that the optimizer must wait for.
    fn add_passes(mut self) -> Vec<TaskId> {
        let layout = self.recipe.layout;
        self.prefetch_weights();
        for pass in schedule::passes(layout, self.stage, self.micro_batches) {
            self.add_pass(pass);
        }
        self.pass = None;
        if !layout.overlap && !self.reduces_in_every_pass() {
            self.frontier = self.move_all_weights_in_turn();
        }
        self.frontier.extend(self.last_transfers.iter().flatten());
        self.frontier
    }

    fn reduces_in_every_pass(&self) -> bool {
        matches!(self.recipe.layout.sharding, Sharding::Gradients | Sharding::Full)
    }

    /// Each replica has updated only its shard of the weights, so the step starts by gathering them.
    fn prefetch_weights(&mut self) {
        let layout = self.recipe.layout;
        if !matches!(layout.sharding, Sharding::Optimizer | Sharding::Gradients) {
            return;
        }
        if !layout.overlap {
            self.frontier = self.move_all_weights_in_turn();
            return;
        }
        for chunk in layout.chunks_of(self.stage) {
            let gathering = self.gather(chunk, &[]);
            self.prefetched.push(gathering);
        }
    }

    fn gather(&mut self, chunk: u32, after: &[TaskId]) -> Gathering {
        let one_layer = self.share_of_one_layer(chunk);
        let first_layer = self.move_weights(chunk, one_layer, after, Seconds::ZERO);
        let rest = self.move_weights(chunk, 1.0 - one_layer, after, Seconds::ZERO);
        Gathering { first_layer, rest }
    }

    fn add_pass(&mut self, pass: Pass) {
        let layout = self.recipe.layout;
        let chunk = &self.recipe.chunks[pass.chunk as usize];
        let is_forward = pass.direction == Direction::Forward;
        let work = if is_forward { &chunk.work.forward } else { &chunk.work.backward };
        self.pass = Some(pass);
        self.frontier.push(self.arrival(pass));

        let gathering = self.weights_for(pass);
        self.frontier.extend(gathering.first_layer);
        let start = self.frontier.clone();
        self.add_layers(work);
        self.frontier.extend(gathering.rest);

        let is_last = pass.micro_batch + 1 == self.micro_batches;
        if !is_forward && (self.reduces_in_every_pass() || (is_last && layout.overlap)) {
            self.reduce_gradients(pass.chunk, &start, work.time());
        }
        self.hand_over(pass);
    }

    fn weights_for(&mut self, pass: Pass) -> Gathering {
        let layout = self.recipe.layout;
        let is_first_use = pass.direction == Direction::Forward && pass.micro_batch == 0;
        if layout.sharding != Sharding::Full {
            let prefetched = self.prefetched.get_mut((pass.chunk / layout.pipeline_parallel) as usize);
            return prefetched.map(mem::take).unwrap_or_default();
        }
        let start = self.frontier.clone();
        if layout.overlap && is_first_use {
            return self.gather(pass.chunk, &start);
        }
        let all = self.move_weights(pass.chunk, 1.0, &start, Seconds::ZERO);
        // With overlap, a later pass finds that the one before has fetched its first layer.
        if layout.overlap {
            Gathering { first_layer: Vec::new(), rest: all }
        } else {
            Gathering { first_layer: all, rest: Vec::new() }
        }
    }

    fn add_layers(&mut self, work: &Work) {
        let layout = self.recipe.layout;
        let hides_tensor = layout.overlap && layout.sequence_parallel;
        let hidden_tensor = if hides_tensor { work.tensor_collectives * self.recipe.tensor_overlap_share } else { 0.0 };
        let hidden_context = if layout.overlap { work.context_collectives } else { 0.0 };
        let hidden_all_to_alls = if layout.expert_overlap { work.all_to_alls } else { 0.0 };

        let start = self.frontier.clone();
        let all_to_alls = self.transfer(Exchange::Dispatch, hidden_all_to_alls, &start, Seconds::ZERO);
        let mut rest = work.rest;
        rest += self.compute_beside(work.attention, Exchange::Context, hidden_context);
        rest += self.compute_beside(work.projections, Exchange::Tensor, hidden_tensor);
        self.compute(rest);
        self.frontier.extend(all_to_alls);

        self.wait_for(Exchange::Tensor, work.tensor_collectives - hidden_tensor);
        self.wait_for(Exchange::Context, work.context_collectives - hidden_context);
        self.wait_for(Exchange::Dispatch, work.all_to_alls - hidden_all_to_alls);
        self.wait_for(Exchange::ExpertTensor, work.expert_tensor_collectives);
    }

    /// If there is nothing to run beside, it gives the time back, to be added to other kernels.
    fn compute_beside(&mut self, time: Seconds, exchange: Exchange, collectives: f64) -> Seconds {
        let Some(transfer) = self.transfer(exchange, collectives, &self.frontier.clone(), Seconds::ZERO) else {
            return time;
        };
        self.compute(time);
        self.frontier.push(transfer);
        Seconds::ZERO
    }

    fn compute(&mut self, time: Seconds) {
        let is_forward = self.pass.is_some_and(|pass| pass.direction == Direction::Forward);
        let activity = if is_forward { Activity::Forward } else { Activity::Backward };
        let label = Label { stage: self.stage, activity, pass: self.pass, computing: time, flow: None };
        let demand = &self.recipe.resources.of_kernels[self.stage as usize];
        let transfer = Some(Transfer { demand, size: Volume(time.0 * self.recipe.resources.sm_capacity) });
        let task = Task { after: mem::take(&mut self.frontier), delay: Seconds::ZERO, transfer };
        self.frontier.push(self.tasks.push(task, Some(label)));
    }

    fn wait_for(&mut self, exchange: Exchange, collectives: f64) {
        if let Some(transfer) = self.transfer(exchange, collectives, &self.frontier.clone(), Seconds::ZERO) {
            self.frontier = vec![transfer];
        }
    }

    /// With overlap, each layer's gradients leave while the next is computed, and only the last layer's come after.
    fn reduce_gradients(&mut self, chunk: u32, pass_start: &[TaskId], pass_time: Seconds) {
        let pass_end = self.frontier.clone();
        if !self.recipe.layout.overlap {
            let reduced = self.move_weights(chunk, 1.0, &pass_end, Seconds::ZERO);
            self.frontier.extend(reduced);
            return;
        }
        let one_layer = self.share_of_one_layer(chunk);
        let early = self.move_weights(chunk, 1.0 - one_layer, pass_start, one_layer * pass_time);
        self.move_weights(chunk, one_layer, &pass_end, Seconds::ZERO);
        // There is no room to keep whole gradients beyond their pass.
        if self.reduces_in_every_pass() {
            self.frontier.extend(early);
        }
    }

    fn hand_over(&mut self, pass: Pass) {
        let is_last_chunk = pass.chunk as usize + 1 == self.recipe.chunks.len();
        let (exchange, chunk) = match pass.direction {
            Direction::Forward if !is_last_chunk => (Exchange::ToNextStage, pass.chunk + 1),
            Direction::Backward if pass.chunk > 0 => (Exchange::ToPreviousStage, pass.chunk - 1),
            Direction::Forward | Direction::Backward => return,
        };
        let mut after = self.frontier.clone();
        if let Some(sent) = self.transfer(exchange, 1.0, &after, Seconds::ZERO) {
            after = vec![sent];
            if !self.recipe.layout.overlap {
                self.frontier = vec![sent];
            }
        }
        let arrival = self.arrival(Pass { chunk, ..pass });
        self.tasks.list[arrival].after = after;
    }

    fn arrival(&self, pass: Pass) -> TaskId {
        let place = pass.chunk as usize * self.micro_batches as usize + pass.micro_batch as usize;
        TaskId::new(2 * place + pass.direction as usize)
    }

    fn share_of_one_layer(&self, chunk: u32) -> f64 {
        1.0 / f64::from(self.recipe.chunks[chunk as usize].layers.max(1))
    }

    /// Gives the new frontier.
    fn move_all_weights_in_turn(&mut self) -> Vec<TaskId> {
        let mut after = self.frontier.clone();
        for chunk in self.recipe.layout.chunks_of(self.stage) {
            let moved = self.move_weights(chunk, 1.0, &after, Seconds::ZERO);
            after.extend(moved);
        }
        after
    }

    /// Gathers a share of a chunk's weights, or reduces as many gradients.
    fn move_weights(&mut self, chunk: u32, share: f64, after: &[TaskId], wait: Seconds) -> Vec<TaskId> {
        let mut transfers = Vec::new();
        for (exchange, buckets) in Exchange::OF_WEIGHTS.into_iter().zip(self.recipe.chunks[chunk as usize].buckets) {
            transfers.extend(self.transfer(exchange, share * buckets, after, wait));
        }
        transfers
    }

    /// So many collectives, once `wait` has passed. None if they send nothing.
    fn transfer(&mut self, exchange: Exchange, collectives: f64, after: &[TaskId], wait: Seconds) -> Option<TaskId> {
        let resources = &self.recipe.resources;
        let place = resources.flow_places[self.stage as usize][exchange as usize]?;
        if collectives <= 0.0 {
            return None;
        }
        let mut after = after.to_vec();
        if wait > Seconds::ZERO {
            after = vec![self.tasks.push(Task { after, delay: wait, transfer: None }, None)];
        }
        after.extend(self.last_transfers[exchange as usize]);

        let flow = &resources.sharing.flows[place];
        let transfer = Some(Transfer { demand: &resources.of_flows[place], size: collectives * flow.bytes });
        let activity = Activity::Transfer(exchange.parallelism());
        let label = Label { stage: self.stage, activity, pass: self.pass, computing: Seconds::ZERO, flow: Some(place) };
        let task = self.tasks.push(Task { after, delay: collectives * flow.latency, transfer }, Some(label));
        self.last_transfers[exchange as usize] = Some(task);
        Some(task)
    }
}
