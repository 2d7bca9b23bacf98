//! DCQCN (Zhu et al., SIGCOMM 2015): switches mark packets that leave a long queue, a receiver reports marks to the
//! sender, and the sender cuts its rate and then raises it again.
//!
//! The intervals, the gain and the five steps of fast recovery are the paper's. Its thresholds of 5 and 200 kB and
//! its step of 40 Mb/s were for 40 Gb/s; here they are shares of the buffer and of the line rate. As in ConnectX
//! adapters, the timer alone raises the rate, with no byte counter. Hyper increase grows with each step, as in QCN
//! (IEEE 802.1Qau). An offered load has one rate for all its
//! destinations. Real fabrics are tuned, so these results show the mechanism and not any one installation.

use super::time::Picos;

/// A receiver sends a flow at most one notification in this time.
pub const NOTIFICATION_INTERVAL: Picos = Picos::from_micros(50);
/// Each time that this passes with no notification, α decays and the rate rises.
const TIMER: Picos = Picos::from_micros(55);
const GAIN: f64 = 1.0 / 256.0;
const FAST_RECOVERY_STEPS: u32 = 5;
/// These three are shares of the line rate.
const ADDITIVE_INCREASE: f64 = 0.001;
const HYPER_INCREASE: f64 = 0.01;
const MIN_RATE: f64 = 0.001;
/// Marking starts at this share of an input's buffer, and is certain above the whole.
const MIN_THRESHOLD: f64 = 5.0 / 200.0;
const CHANCE_AT_MAX_THRESHOLD: f64 = 0.01;

/// For a packet that leaves `queue` bytes behind it.
#[inline]
pub fn marking_chance(queue: u64, buffer: u64) -> f64 {
    let fill = queue as f64 / buffer as f64;
    if fill > 1.0 {
        return 1.0;
    }
    CHANCE_AT_MAX_THRESHOLD * (fill - MIN_THRESHOLD) / (1.0 - MIN_THRESHOLD)
}

/// The state of a sender that has been notified. Rates are shares of its line rate.
#[derive(Debug, Clone)]
pub struct RateLimiter {
    rate: f64,
    target: f64,
    /// How congested its path has lately been, from 0 to 1.
    alpha: f64,
    /// Of the timer, since the last cut.
    steps: u32,
    next_step: Picos,
}

impl RateLimiter {
    pub fn at_line_rate(now: Picos) -> Self {
        Self { rate: 1.0, target: 1.0, alpha: 1.0, steps: 0, next_step: now + TIMER }
    }

    pub fn cut(&mut self, now: Picos) {
        self.target = self.rate_at(now);
        self.rate = (self.rate * (1.0 - self.alpha / 2.0)).max(MIN_RATE);
        self.alpha = (1.0 - GAIN) * self.alpha + GAIN;
        self.steps = 0;
        self.next_step = now + TIMER;
    }

    /// The timer's steps are made up when the rate is needed, which saves an event for each.
    pub fn rate_at(&mut self, now: Picos) -> f64 {
        /// By then the rate is the line's, and α has all but gone.
        const STEPS_TO_FORGET: u32 = 2000;
        while self.next_step <= now && self.steps < STEPS_TO_FORGET {
            self.next_step += TIMER;
            self.steps += 1;
            self.alpha *= 1.0 - GAIN;
            let increase = match self.steps.saturating_sub(FAST_RECOVERY_STEPS) {
                0 => 0.0,
                1 => ADDITIVE_INCREASE,
                later => f64::from(later - 1) * HYPER_INCREASE,
            };
            self.target = (self.target + increase).min(1.0);
            self.rate = (self.rate + self.target) / 2.0;
        }
        self.rate
    }
}
