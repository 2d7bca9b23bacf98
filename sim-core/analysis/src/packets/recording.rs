//! What a viewer keeps of a run: each port's queue at even intervals, and a few copies of the whole state, from which
//! any moment is played again. When either list is full, every second entry goes, so neither grows with the run.

use sim_fabric::packet::{Picos, PortId, Simulation};

/// The samples of all ports together stay near this number, within these numbers for each.
const SAMPLES_IN_ALL: usize = 4_000_000;
const MIN_SAMPLES: usize = 32;
const MAX_SAMPLES: usize = 512;
const FIRST_INTERVAL: Picos = Picos(10_000);
const MAX_CHECKPOINTS: usize = 12;
/// Playing so many hops again is too quick to notice.
const MIN_HOPS_BETWEEN_CHECKPOINTS: u64 = 100_000;

/// In bytes.
#[derive(Debug, Clone, Copy)]
pub struct QueueSample {
    /// Waiting for the port.
    pub queue: f32,
    /// In the fullest buffer at its far end.
    pub far_buffer: f32,
}

pub struct Recording {
    interval: Picos,
    max_samples: usize,
    /// From time zero, and in each by port.
    samples: Vec<Vec<QueueSample>>,
    /// The first is at time zero.
    checkpoints: Vec<Simulation>,
    hops_between_checkpoints: u64,
    /// The moment last asked for.
    shown: Simulation,
}

impl Recording {
    pub fn new(start: &Simulation) -> Self {
        let affordable = SAMPLES_IN_ALL / start.setup().port_count().max(1);
        Self {
            interval: FIRST_INTERVAL,
            max_samples: affordable.clamp(MIN_SAMPLES, MAX_SAMPLES),
            samples: Vec::new(),
            checkpoints: vec![start.clone()],
            hops_between_checkpoints: MIN_HOPS_BETWEEN_CHECKPOINTS,
            shown: start.clone(),
        }
    }

    pub(super) fn next_time(&self) -> Picos {
        self.interval.times(self.samples.len() as u64)
    }

    /// Keeps whatever is due.
    pub(super) fn take(&mut self, run: &Simulation) {
        if run.now() >= self.next_time() {
            let sample = |port| {
                let state = run.port_state(port);
                QueueSample { queue: state.queue as f32, far_buffer: state.far_buffer as f32 }
            };
            self.samples.push(PortId::range(run.setup().port_count()).map(sample).collect());
            if self.samples.len() > self.max_samples {
                keep_every_second(&mut self.samples);
                self.interval = self.interval.times(2);
            }
        }
        if run.counters().hops >= self.hops_between_checkpoints * self.checkpoints.len() as u64 {
            self.checkpoints.push(run.clone());
            if self.checkpoints.len() > MAX_CHECKPOINTS {
                keep_every_second(&mut self.checkpoints);
                self.hops_between_checkpoints *= 2;
            }
        }
    }

    pub fn samples_of(&self, port: PortId) -> impl Iterator<Item = (Picos, QueueSample)> {
        let timed = self.samples.iter().enumerate();
        timed.map(move |(index, of_ports)| (self.interval.times(index as u64), of_ports[port]))
    }

    /// The run as it was at a time.
    pub fn at(&mut self, time: Picos) -> &Simulation {
        let place = self.checkpoints.partition_point(|checkpoint| checkpoint.now() <= time);
        let checkpoint = &self.checkpoints[place - 1];
        if self.shown.now() > time || self.shown.now() < checkpoint.now() {
            self.shown = checkpoint.clone();
        }
        self.shown.run(time, u64::MAX);
        &self.shown
    }
}

fn keep_every_second<T>(list: &mut Vec<T>) {
    *list = std::mem::take(list).into_iter().step_by(2).collect();
}
