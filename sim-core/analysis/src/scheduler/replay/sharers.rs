//! Which jobs sent over the same links, in the same direction, at the same time.

use super::stays::Stay;
use crate::model::Model;
use crate::scheduler::ids::JobId;
use sim_base::ids::LinkId;
use sim_base::random::mix;
use sim_base::units::Seconds;
use sim_fabric::flow::Demand;

/// A long job meets thousands of others, so only those that matter most are named.
const MAX_NAMED: usize = 3;

#[derive(Debug, Clone, Copy)]
pub struct Sharer {
    pub job: JobId,
    pub link_count: usize,
    /// The shared link of which the two together ask most.
    pub busiest_link: LinkId,
    /// What they ask of it, as a share of its capacity.
    pub load: f64,
    /// When, and for how long, both ran.
    pub from: Seconds,
    pub overlap: Seconds,
}

impl Sharer {
    fn weight(&self) -> Seconds {
        self.load * self.overlap
    }
}

#[derive(Debug, Clone, Default)]
pub struct Sharers {
    pub count: usize,
    /// The first by load times overlap.
    pub named: Vec<Sharer>,
}

impl Sharers {
    fn add(&mut self, sharer: Sharer) {
        self.count += 1;
        let place = self.named.partition_point(|heavier| heavier.weight() >= sharer.weight());
        if place < MAX_NAMED {
            self.named.truncate(MAX_NAMED - 1);
            self.named.insert(place, sharer);
        }
    }
}

#[derive(Clone, Copy)]
struct User {
    job: JobId,
    load: f64,
}

/// What the job that starts has in common with one that runs.
#[derive(Clone, Copy, Default)]
struct CommonLinks {
    count: usize,
    busiest: LinkId,
    load: f64,
}

struct Running {
    links: Vec<LinkId>,
    sharers: Sharers,
}

/// The jobs on one link. Those that have ended stay listed until they are half of all, so that leaving is quick.
#[derive(Clone, Default)]
struct Users {
    listed: Vec<User>,
    ended_count: usize,
    /// The sum of a hash of each listed job with its load. Links that are used alike have equal sums.
    fingerprint: u64,
}

impl Users {
    fn add(&mut self, user: User) {
        self.listed.push(user);
        self.fingerprint = self.fingerprint.wrapping_add(mix(user.job.index() as u64, user.load.to_bits()));
    }
}

/// One link of the job that starts.
struct Use {
    link: LinkId,
    load: f64,
    /// That of the link's users before this job.
    fingerprint: u64,
}

pub struct LinkUsers {
    /// By link of a cable.
    users: Vec<Users>,
    /// By job.
    running: Vec<Option<Box<Running>>>,
    /// By job. It is all zeros between calls.
    common: Vec<CommonLinks>,
}

impl LinkUsers {
    pub fn new(model: &Model, job_count: usize) -> Self {
        Self {
            users: vec![Users::default(); model.network.capacities.len()],
            running: (0..job_count).map(|_| None).collect(),
            common: vec![CommonLinks::default(); job_count],
        }
    }

    pub fn add(&mut self, model: &Model, job: JobId, demand: &Demand, stays: &[Stay]) {
        let mut uses = Vec::new();
        for &(link, weight) in &demand.weights {
            // The other resources are numbered after the cables, and are left out.
            if link.index() < self.users.len() && weight > 0.0 {
                let load = weight * demand.limit.unwrap_or(0.0) / model.network.capacities[link];
                uses.push(Use { link, load, fingerprint: self.users[link].fingerprint });
            }
        }
        let others = self.find_common_links(&uses);
        let mut own = Running { links: Vec::with_capacity(uses.len()), sharers: Sharers::default() };
        for Use { link, load, .. } in uses {
            self.users[link].add(User { job, load });
            own.links.push(link);
        }

        let from = stays[job].start;
        for other in others {
            let common = std::mem::take(&mut self.common[other]);
            let Some(running) = &mut self.running[other] else {
                continue;
            };
            let overlap = stays[job].end.min(stays[other].end) - from;
            let sharer = Sharer {
                job,
                link_count: common.count,
                busiest_link: common.busiest,
                load: common.load,
                from,
                overlap,
            };
            own.sharers.add(Sharer { job: other, ..sharer });
            running.sharers.add(sharer);
        }
        self.running[job] = Some(Box::new(own));
    }

    /// Fills in `common` for the jobs that are listed on these links, and gives those.
    fn find_common_links(&mut self, uses: &[Use]) -> Vec<JobId> {
        let mut others = Vec::new();
        // Sprayed traffic loads whole rows of links alike, and the first of a row stands for all of it.
        for alike in uses.chunk_by(|a, b| a.fingerprint == b.fingerprint && a.load == b.load) {
            let Use { link, load, .. } = alike[0];
            for other in &self.users[link].listed {
                let common = &mut self.common[other.job];
                if common.count == 0 {
                    others.push(other.job);
                }
                if common.count == 0 || load + other.load > common.load {
                    common.busiest = link;
                    common.load = load + other.load;
                }
                common.count += alike.len();
            }
        }
        others
    }

    /// The job has ended, and these are all that it met.
    pub fn remove(&mut self, job: JobId) -> Sharers {
        let Some(ended) = self.running[job].take() else {
            return Sharers::default();
        };
        for link in ended.links {
            let users = &mut self.users[link];
            users.ended_count += 1;
            if 2 * users.ended_count < users.listed.len() {
                continue;
            }
            for user in std::mem::take(users).listed {
                if self.running[user.job].is_some() {
                    users.add(user);
                }
            }
        }
        ended.sharers
    }
}
