//! What all the runs on one model share, and who runs there.

use tway_algorithms::duties::Duties;
use tway_algorithms::generators::Kind;
use tway_algorithms::{Error as AlgorithmError, Suite};

use super::plan::Entrant;
use super::subject::Subject;

/// Coverage at t+1 is left out where counting it would take more steps than this.
pub(super) const MAX_NEXT_WORK: f64 = 5e9;

/// One model at one strength.
pub(super) struct Arena<'a> {
    pub subject: &'a Subject,
    pub strength: usize,
    pub duties: Result<Duties<'a>, AlgorithmError>,
    /// Those of the next strength, if they can be counted.
    pub next: Option<Duties<'a>>,
}

impl<'a> Arena<'a> {
    pub fn new(subject: &'a Subject, strength: usize) -> Self {
        let (model, constraints) = (subject.model(), subject.constraints());
        let counted = |duties: Duties<'a>| duties.feasible_tuples().map(|_| duties);
        let duties = Duties::new(model, constraints, strength).and_then(counted);
        let next = Duties::new(model, constraints, strength + 1).ok();
        let next = next.filter(|next| duties.is_ok() && next.feasibility_work() <= MAX_NEXT_WORK);
        Self { subject, strength, duties, next: next.and_then(|next| counted(next).ok()) }
    }

    /// Those who run in a repeat with a size of their own, or after `leader`.
    pub fn entrants<'e>(
        &self,
        all: &'e [Entrant],
        repeat: usize,
        leader: Option<&Entrant>,
    ) -> impl Iterator<Item = &'e Entrant> {
        all.iter().filter(move |entrant| self.admits(entrant, repeat, leader))
    }

    pub fn admits(&self, Entrant { contestant, .. }: &Entrant, repeat: usize, leader: Option<&Entrant>) -> bool {
        leader.map_or(contestant.kind != Kind::Sampling, |leader| contestant.follows(&leader.contestant))
            && (!contestant.is_published() || self.published_suite(&contestant.name, repeat).is_some())
    }

    pub fn published_suite(&self, contestant: &str, repeat: usize) -> Option<&'a Suite> {
        let mut all = self.subject.published().iter();
        all.find(|one| one.contestant == contestant && one.strength == self.strength)?.suites.get(repeat - 1)
    }
}
