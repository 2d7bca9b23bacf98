//! When the running jobs of a zone are expected to end, which is all that backfill knows of the future.

use sim_base::units::Seconds;

/// A longer page is cut in two.
const MAX_PAGE_LENGTH: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct ExpectedEnd {
    pub time: Seconds,
    pub slots: u64,
}

/// One sorted list, kept in pages so that a change moves few entries however many jobs run.
#[derive(Debug, Clone)]
pub struct ExpectedEnds {
    /// There is at least one, and none is empty unless it is the only one.
    pages: Vec<Vec<ExpectedEnd>>,
}

impl Default for ExpectedEnds {
    fn default() -> Self {
        Self { pages: vec![Vec::new()] }
    }
}

impl ExpectedEnds {
    /// The soonest first.
    pub fn iter(&self) -> impl Iterator<Item = &ExpectedEnd> {
        self.pages.iter().flatten()
    }

    pub fn insert(&mut self, time: Seconds, slots: u64) {
        let end = ExpectedEnd { time, slots };
        let number = self.page_for(end);
        let page = &mut self.pages[number];
        page.insert(page.partition_point(|&other| other <= end), end);
        if page.len() > MAX_PAGE_LENGTH {
            let second_half = page.split_off(page.len() / 2);
            self.pages.insert(number + 1, second_half);
        }
    }

    pub fn remove(&mut self, time: Seconds, slots: u64) {
        let end = ExpectedEnd { time, slots };
        let number = self.page_for(end);
        let page = &mut self.pages[number];
        let place = page.partition_point(|&other| other < end);
        if page.get(place) == Some(&end) {
            page.remove(place);
        }
        if page.is_empty() && self.pages.len() > 1 {
            self.pages.remove(number);
        }
    }

    /// The first page that reaches as far as `end`, or else the last.
    fn page_for(&self, end: ExpectedEnd) -> usize {
        let all_but_last = &self.pages[..self.pages.len() - 1];
        all_but_last.partition_point(|page| page[page.len() - 1] < end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sim_base::random::{Random, Stream};

    #[test]
    fn the_pages_read_as_one_sorted_list() {
        let mut random = Random::new(1, Stream::Traffic);
        let mut ends = ExpectedEnds::default();
        let mut expected = Vec::new();
        for step in 0..8000 {
            // The list grows over several pages, and then shrinks to nothing.
            let chance_to_add = if step < 4000 { 0.8 } else { 0.1 };
            if expected.is_empty() || random.unit() < chance_to_add {
                let end = ExpectedEnd { time: Seconds(random.below(40) as f64), slots: random.below(3) as u64 };
                ends.insert(end.time, end.slots);
                expected.insert(expected.partition_point(|&other| other < end), end);
            } else {
                let end = expected.remove(random.below(expected.len()));
                ends.remove(end.time, end.slots);
            }
            assert!(step % 50 != 0 || ends.iter().eq(&expected), "step {step}");
        }
    }
}
