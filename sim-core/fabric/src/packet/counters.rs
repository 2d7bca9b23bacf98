//! What a run has counted. None of it grows with the run's length.

use super::settings::Settings;
use super::time::Picos;
use sim_base::terms::packets::TrafficClass;
use sim_base::units::Seconds;

/// A latency is kept to so many leading bits, which is within 1%.
const SIGNIFICANT_BITS: u32 = 7;
/// Of a victim's packets, at least this share come to a buffer that others have filled.
const VICTIM_SHARE: f64 = 0.25;

#[derive(Debug, Clone)]
pub struct Counters {
    /// Packets that left a NIC, each time that they did.
    pub sent: u64,
    pub delivered: u64,
    pub dropped: u64,
    pub marked: u64,
    /// Cables crossed.
    pub hops: u64,
    pub messages_ended: u64,
    /// When each of the repeats ended.
    pub repeat_ends: Vec<Picos>,
    pub ports: Vec<PortCounters>,
    pub senders: Vec<SenderCounters>,
    /// By traffic class.
    pub(super) latencies: Vec<Latencies>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct PortCounters {
    /// Sent after the warm-up, with headers.
    pub bytes: u64,
    pub max_queue: u64,
    /// Of packets that were to leave by it.
    pub drops: u64,
    pub marks: u64,
    /// How often it was paused, or ran out of credit.
    pub stops: u64,
    /// Of the stops that are over, summed over its virtual channels.
    pub(super) time_stopped: Picos,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct SenderCounters {
    /// Delivered after the warm-up, with headers.
    pub bytes: u64,
    pub drops: u64,
    pub rate_cuts: u64,
    /// Its packets that came to a buffer half full of packets for other ports.
    pub met_others_jams: u64,
}

impl SenderCounters {
    /// Whether it keeps coming to buffers that others have filled.
    pub fn is_victim(&self, settings: &Settings) -> bool {
        self.met_others_jams as f64 > VICTIM_SHARE * self.bytes as f64 / settings.packet_bytes() as f64
    }
}

impl Counters {
    pub(super) fn new(port_count: usize, sender_count: usize) -> Self {
        Self {
            sent: 0,
            delivered: 0,
            dropped: 0,
            marked: 0,
            hops: 0,
            messages_ended: 0,
            repeat_ends: Vec::new(),
            ports: vec![PortCounters::default(); port_count],
            senders: vec![SenderCounters::default(); sender_count],
            latencies: vec![Latencies::default(); TrafficClass::ALL.len()],
        }
    }

    pub fn latencies(&self, class: TrafficClass) -> &Latencies {
        &self.latencies[class as usize]
    }
}

/// The times of packets from their making to their delivery. Each figure is None if none was delivered.
#[derive(Debug, Clone, Default)]
pub struct Latencies {
    pub count: u64,
    /// These three are in picoseconds.
    sum: f64,
    sum_of_squares: f64,
    sum_of_waits: f64,
    /// How many fall into each bin, whose widths grow with the latency.
    bins: Vec<u64>,
}

impl Latencies {
    #[inline]
    pub(super) fn add(&mut self, latency: Picos, waited: Picos) {
        self.count += 1;
        self.sum += latency.0 as f64;
        self.sum_of_squares += latency.0 as f64 * latency.0 as f64;
        self.sum_of_waits += waited.0 as f64;
        let bin = bin_of(latency);
        if bin >= self.bins.len() {
            self.bins.resize(bin + 1, 0);
        }
        self.bins[bin] += 1;
    }

    fn per_packet(&self, sum: f64) -> Option<f64> {
        if self.count == 0 { None } else { Some(sum / self.count as f64) }
    }

    pub fn mean(&self) -> Option<Seconds> {
        Some(in_seconds(self.per_packet(self.sum)?))
    }

    /// The part of the mean that packets spent waiting.
    pub fn mean_wait(&self) -> Option<Seconds> {
        Some(in_seconds(self.per_packet(self.sum_of_waits)?))
    }

    /// The standard deviation.
    pub fn jitter(&self) -> Option<Seconds> {
        let mean = self.per_packet(self.sum)?;
        let variance = self.per_packet(self.sum_of_squares)? - mean * mean;
        Some(in_seconds(libm::sqrt(variance.max(0.0))))
    }

    /// The latency that this share of the packets do not exceed.
    pub fn percentile(&self, share: f64) -> Option<Seconds> {
        let wanted = (share * self.count as f64).ceil().max(1.0) as u64;
        let mut so_far = 0;
        for (bin, count) in self.bins.iter().enumerate() {
            so_far += count;
            if so_far >= wanted {
                return Some(middle_of(bin).seconds());
            }
        }
        None
    }
}

fn in_seconds(picos: f64) -> Seconds {
    picos * Picos(1).seconds()
}

/// Bins are numbered like floating-point numbers: by the bits dropped, and then by those kept.
#[inline]
fn bin_of(latency: Picos) -> usize {
    let dropped_bits = (u64::BITS - latency.0.leading_zeros()).saturating_sub(SIGNIFICANT_BITS);
    ((dropped_bits as usize) << SIGNIFICANT_BITS) + (latency.0 >> dropped_bits) as usize
}

fn middle_of(bin: usize) -> Picos {
    let dropped_bits = bin >> SIGNIFICANT_BITS;
    let kept = (bin % (1 << SIGNIFICANT_BITS)) as u64;
    Picos((kept << dropped_bits) + (1 << dropped_bits) / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_of_evenly_spread_latencies_are_right_within_a_percent() {
        let mut latencies = Latencies::default();
        for micros in 1..=1000 {
            latencies.add(Picos::from_micros(micros), Picos::ZERO);
        }
        for share in [0.01, 0.5, 0.99, 1.0] {
            let found = latencies.percentile(share).unwrap().micros();
            assert!((found / (1000.0 * share) - 1.0).abs() < 0.01, "{found} at {share}");
        }
        let deviation_of_uniform = (1000.0_f64.powi(2) - 1.0).sqrt() / 12.0_f64.sqrt();
        assert!((latencies.jitter().unwrap().micros() - deviation_of_uniform).abs() < 1e-6);
    }
}
