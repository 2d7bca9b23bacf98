//! The largest inputs that are accepted. Each is checked before anything is allocated for it.

use crate::error::{Error, Result};
use crate::words::grouped;

#[derive(Clone, Copy)]
pub struct Limit {
    pub max: u64,
    what: &'static str,
}

pub const NODES: Limit = Limit { max: 300_000, what: "nodes" };
pub const SWITCHES: Limit = Limit { max: 300_000, what: "switches" };
pub const CABLES: Limit = Limit { max: 2_500_000, what: "cables" };
pub const SITES: Limit = Limit { max: 32, what: "sites" };
pub const JOBS: Limit = Limit { max: 1_000_000, what: "jobs" };
pub const FILE_BYTES: Limit = Limit { max: 64 << 20, what: "bytes in a file" };
pub const FILES: Limit = Limit { max: 500, what: "files at once" };
pub const NICS: Limit = Limit { max: 256, what: "NICs in a node" };
pub const GPUS: Limit = Limit { max: 1024, what: "GPUs in a node" };
pub const TOPOLOGY_PARTS: Limit = Limit { max: 128, what: "GPUs and NICs in a node's topology" };
pub const PORTS: Limit = Limit { max: 1_000_000, what: "ports on a switch" };
pub const PARTITIONS: Limit = Limit { max: 1000, what: "partitions" };
pub const LEVELS: Limit = Limit { max: 32, what: "network nodes above an instance" };
pub const PASTED: Limit = Limit { max: 20_000, what: "parts pasted at once" };
pub const LOG_TESTS: Limit = Limit { max: 200, what: "tests in a benchmark's log" };
pub const LOG_ROWS: Limit = Limit { max: 20_000, what: "rows in a benchmark's log" };
pub const LOG_RANKS: Limit = Limit { max: 500_000, what: "ranks in the tests of a log" };
pub const LOG_LINES: Limit = Limit { max: 8_000_000, what: "lines in a job log" };
pub const LISTED_NODES: Limit = Limit { max: 30_000_000, what: "names in the node lists of a job log" };
pub const COLLECTIVES: Limit = Limit { max: 256, what: "collectives at once" };
pub const DIMENSIONS: Limit = Limit { max: 32, what: "dimensions" };
pub const QUEUE_PAIRS: Limit = Limit { max: 128, what: "queue pairs a connection" };
pub const PACKET_HOPS: Limit = Limit { max: 100_000_000, what: "packet hops" };
pub const PACKET_ROUTES: Limit = Limit { max: 1_100_000, what: "routes for packets" };
pub const PACKET_MESSAGES: Limit = Limit { max: 600_000, what: "messages played as packets" };
pub const PACKET_ROUTING_STEPS: Limit = Limit { max: 250_000_000, what: "steps to route packets" };
pub const ROUTING_STEPS: Limit = Limit { max: 4_000_000_000, what: "steps to route traffic" };
/// A larger cluster opens, and answers what concerns its fabric alone.
pub const GPUS_IN_ALL: Limit = Limit { max: 5_000_000, what: "GPUs in a cluster whose GPUs are to work" };
pub const PASSES: Limit = Limit { max: 200_000, what: "passes in the timeline of a training step" };
/// At four bytes each, this is 128 MB, which a browser can spare.
pub const TABLE_ENTRIES: Limit = Limit { max: 32_000_000, what: "entries in forwarding tables" };
/// A scenario holds two characters for each.
pub const GIVEN_ENTRIES: Limit = Limit { max: 8_000_000, what: "entries in a file's forwarding tables" };
pub const VIRTUAL_CHANNELS: Limit = Limit { max: 16, what: "virtual channels" };

impl Limit {
    pub fn check(self, count: impl TryInto<u64>) -> Result<()> {
        let count = count.try_into().unwrap_or(u64::MAX);
        if count <= self.max {
            return Ok(());
        }
        // A count that overflowed has stuck at the largest number, which is not worth showing.
        let amount = if count == u64::MAX { "far".to_owned() } else { format!("{} is", grouped(count)) };
        Err(Error::new(format!("{amount} past the limit of {} {}", grouped(self.max), self.what)))
    }
}
