//! Making clauses fewer and shorter, after Eén and Biere, "Effective preprocessing in SAT through variable and clause
//! elimination" (SAT 2005).
//!
//! Subsumption and strengthening keep the solutions as they are. Eliminating a variable keeps their projection on the
//! others. Departures: gates are not looked for, and all work ends at a fixed number of steps.

use super::Lit;
use crate::limits;

/// The literals that may be read. A count, unlike a time, gives the same clauses on every machine.
const MAX_STEPS: u64 = 300_000_000;
/// A variable with more pairs of clauses to resolve than this stays.
const MAX_RESOLUTIONS: usize = 2000;

struct Clause {
    /// Ascending. Empty once the clause is removed.
    lits: Vec<Lit>,
    /// A bit for each variable, modulo 64.
    signature: u64,
}

/// The clauses of a satisfiable formula.
pub(super) struct Preprocessor {
    clauses: Vec<Clause>,
    /// For each literal, the clauses that hold it, and some that were removed.
    occurrences: Vec<Vec<u32>>,
    /// The clauses that have not yet been compared with those that they may subsume.
    waiting: Vec<u32>,
    steps: u64,
}

fn signature(lits: &[Lit]) -> u64 {
    lits.iter().fold(0, |bits, lit| bits | 1 << (lit.var() % 64))
}

/// How one clause bears on another.
enum Subsumption {
    Whole,
    /// It would subsume the other but for this literal of that, which can therefore go.
    But(Lit),
}

fn subsumption(short: &[Lit], long: &[Lit]) -> Option<Subsumption> {
    let mut opposed = None;
    let mut rest = long.iter();
    for lit in short {
        let other = *rest.find(|other| other.var() >= lit.var()).filter(|other| other.var() == lit.var())?;
        if other != *lit && opposed.replace(other).is_some() {
            return None;
        }
    }
    Some(opposed.map_or(Subsumption::Whole, Subsumption::But))
}

impl Preprocessor {
    /// Takes clauses as [`Cnf`](super::cnf::Cnf) has them, and removes and strengthens what others subsume.
    pub fn new(vars: usize, clauses: Vec<Vec<Lit>>) -> Self {
        let mut preprocessor =
            Self { clauses: Vec::new(), occurrences: vec![Vec::new(); 2 * vars], waiting: Vec::new(), steps: 0 };
        for lits in clauses {
            preprocessor.add(lits);
        }
        preprocessor.subsume();
        preprocessor
    }

    pub fn into_clauses(self) -> Vec<Vec<Lit>> {
        self.clauses.into_iter().map(|clause| clause.lits).filter(|lits| !lits.is_empty()).collect()
    }

    fn add(&mut self, lits: Vec<Lit>) {
        let number = self.clauses.len() as u32;
        for lit in &lits {
            self.occurrences[lit.index()].push(number);
        }
        self.waiting.push(number);
        self.clauses.push(Clause { signature: signature(&lits), lits });
    }

    fn remove(&mut self, number: u32) -> Vec<Lit> {
        let clause = &mut self.clauses[number as usize];
        clause.signature = 0;
        std::mem::take(&mut clause.lits)
    }

    /// The clauses that hold a literal.
    fn holding(&mut self, lit: Lit) -> Vec<u32> {
        let numbers = &mut self.occurrences[lit.index()];
        self.steps += numbers.len() as u64;
        numbers.retain(|&number| !self.clauses[number as usize].lits.is_empty());
        numbers.clone()
    }

    /// Short clauses go first, since they subsume most.
    fn subsume(&mut self) {
        while !self.waiting.is_empty() {
            let mut round = std::mem::take(&mut self.waiting);
            round.sort_by_key(|&number| self.clauses[number as usize].lits.len());
            for number in round {
                if number.is_multiple_of(256) {
                    limits::check();
                }
                if self.steps <= MAX_STEPS {
                    self.subsume_with(number);
                }
            }
        }
    }

    fn subsume_with(&mut self, number: u32) {
        let short = &self.clauses[number as usize];
        let lists = |lit: Lit| [lit, !lit].map(|lit| &self.occurrences[lit.index()]);
        let rarest = short.lits.iter().map(|&lit| lists(lit)).min_by_key(|[some, others]| some.len() + others.len());
        let mut found = Vec::new();
        for &other in rarest.into_iter().flatten().flatten() {
            let long = &self.clauses[other as usize];
            self.steps += 1;
            if short.signature & !long.signature == 0 && other != number && short.lits.len() <= long.lits.len() {
                self.steps += long.lits.len() as u64;
                found.extend(subsumption(&short.lits, &long.lits).map(|how| (other, how)));
            }
        }
        for (other, how) in found {
            let mut lits = self.remove(other);
            if let Subsumption::But(needless) = how {
                lits.retain(|&lit| lit != needless);
                self.add(lits);
            }
        }
    }

    /// Eliminates those of these variables that can go without leaving more clauses, the least used first.
    pub fn eliminate(&mut self, mut vars: Vec<usize>) {
        loop {
            let uses = |var: usize, positive: bool| self.occurrences[Lit::new(var, positive).index()].len();
            vars.sort_by_key(|&var| uses(var, true) * uses(var, false));
            let before = vars.len();
            vars.retain(|&var| self.steps > MAX_STEPS || !self.try_to_eliminate(var));
            if vars.len() == before {
                return;
            }
        }
    }

    fn try_to_eliminate(&mut self, var: usize) -> bool {
        limits::check();
        let [positive, negative] = [true, false].map(|sign| self.holding(Lit::new(var, sign)));
        if positive.len() * negative.len() > MAX_RESOLUTIONS {
            return false;
        }
        let mut resolvents = super::cnf::Cnf::default();
        for &first in &positive {
            for &second in &negative {
                let both = [first, second].into_iter().flat_map(|number| &self.clauses[number as usize].lits);
                let resolvent: Vec<Lit> = both.copied().filter(|lit| lit.var() != var).collect();
                self.steps += 20 + 4 * resolvent.len() as u64;
                resolvents.add(resolvent);
                if resolvents.clauses.len() > positive.len() + negative.len() {
                    return false;
                }
            }
        }
        for number in positive.into_iter().chain(negative) {
            self.remove(number);
        }
        for resolvent in resolvents.clauses {
            self.add(resolvent);
        }
        self.subsume();
        true
    }
}
