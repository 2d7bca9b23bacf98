//! One replica of an inference service as a queue: how many of its requests come late.
//!
//! With a plain service time it is an M/M/1 queue, and the target is for a whole request. Serving the model of
//! `[inference]` it is an M/M/c queue whose servers are the places in its batch, and the target is for the first
//! token. The chance of having to wait is then Sakasegawa's approximation of Erlang's C formula (1977).
//! Left out: that a replica with a part of its batch is faster.

use crate::inference::Performance;
use sim_base::units::Seconds;

/// Enough replicas are asked for that no more than this share of the requests is late.
const MAX_LATE_SHARE: f64 = 0.01;
/// They leave an interval smaller than the rounding of a float.
const BISECTIONS: u32 = 60;

#[derive(Debug, Clone, Copy)]
pub enum ReplicaQueue {
    Plain {
        /// What one request takes on a replica that has no other.
        service_time: Seconds,
    },
    Batched {
        batch: u32,
        /// With the batch full.
        requests_per_second: f64,
        /// For a request that finds a place at once.
        first_token: Seconds,
    },
}

impl ReplicaQueue {
    pub fn serving(performance: &Performance) -> Self {
        Self::Batched {
            batch: performance.running,
            requests_per_second: performance.requests_per_second,
            first_token: performance.prefill,
        }
    }

    /// `arrival_rate` is in requests per second. A replica with no slowdown has a `speed` of 1.
    pub fn late_share(self, arrival_rate: f64, speed: f64, target: Seconds) -> f64 {
        match self {
            Self::Plain { service_time } => {
                let spare_rate = (speed / service_time.0 - arrival_rate).max(0.0);
                libm::exp(-spare_rate * target.0)
            }
            Self::Batched { batch, requests_per_second, first_token } => {
                let service_rate = speed * requests_per_second;
                let allowed_wait = target - first_token / speed;
                if arrival_rate >= service_rate || allowed_wait < Seconds::ZERO {
                    return 1.0;
                }
                let exponent = (2.0 * (f64::from(batch) + 1.0)).sqrt() - 1.0;
                let waiting_share = libm::pow(arrival_rate / service_rate, exponent);
                waiting_share * libm::exp((arrival_rate - service_rate) * allowed_wait.0)
            }
        }
    }

    /// The requests per second that it can take and still meet the target. It is not positive if it cannot.
    pub fn capacity(self, target: Seconds) -> f64 {
        match self {
            Self::Plain { service_time } => 1.0 / service_time.0 + libm::log(MAX_LATE_SHARE) / target.0,
            Self::Batched { requests_per_second, .. } => {
                let mut in_time = 0.0;
                let mut too_many = requests_per_second;
                for _ in 0..BISECTIONS {
                    let rate = f64::midpoint(in_time, too_many);
                    if self.late_share(rate, 1.0, target) <= MAX_LATE_SHARE {
                        in_time = rate;
                    } else {
                        too_many = rate;
                    }
                }
                in_time
            }
        }
    }
}
