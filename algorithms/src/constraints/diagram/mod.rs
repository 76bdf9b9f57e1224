//! A decision diagram with AND nodes (a decision-DNNF), holding exact counts.
//!
//! A few clauses may be *set aside* from it. Counts then allow for them by inclusion and exclusion, and a draw that breaks one is
//! made again, so both stay exact.

mod compile;
mod order;

pub(super) use compile::compile;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rand::Rng as _;

use crate::bits;
use crate::constraints::{Lit, Truth};
use crate::seed::Rng;

/// Clauses are set aside only if a draw takes no more than this many tries on average.
const MOST_DRAWS: u32 = 64;

/// Returns `part / whole`, even for counts that are each beyond the range of a float.
pub fn ratio(part: &BigUint, whole: &BigUint) -> f64 {
    let leading = |count: &BigUint| {
        let shift = count.bits().saturating_sub(64);
        ((count >> shift).to_f64().unwrap_or(0.0), shift as i32)
    };
    let (part, part_shift) = leading(part);
    let (whole, whole_shift) = leading(whole);
    libm::scalbn(part / whole, part_shift - whole_shift)
}

/// Literals that hold, and independent parts that remain to be chosen.
struct Branch {
    pub literals: Vec<Lit>,
    pub parts: Vec<u32>,
    /// The rows below, a literal counting once for each value that it stands for.
    pub count: BigUint,
}

/// A choice between a variable's two values, over the same variables. A branch without solutions has count zero.
struct Decision {
    branches: [Branch; 2],
    pub count: BigUint,
    /// The first 64 binary digits of the first branch's share.
    threshold: u64,
    shares: [f64; 2],
}

impl Decision {
    pub fn new(branches: [Branch; 2]) -> Self {
        let count = &branches[0].count + &branches[1].count;
        let threshold = ((&branches[0].count << 64u32) / &count).to_u64().unwrap_or(u64::MAX);
        let shares = [0, 1].map(|side| ratio(&branches[side].count, &count));
        Self { branches, count, threshold, shares }
    }

    /// Compares a uniform real with the first branch's share, 64 digits at a time, so that no rounding enters.
    #[inline]
    fn choose(&self, rng: &mut Rng) -> &Branch {
        let mut digits = rng.next_u64();
        if digits != self.threshold {
            return &self.branches[usize::from(digits > self.threshold)];
        }
        let mut remainder = self.branches[0].count.clone();
        loop {
            remainder <<= 64u32;
            let low = &self.count * digits;
            if remainder <= low {
                return &self.branches[1];
            }
            remainder -= low;
            if remainder >= self.count {
                return &self.branches[0];
            }
            digits = rng.next_u64();
        }
    }
}

pub(crate) struct Diagram {
    decisions: Vec<Decision>,
    root: Branch,
    set_aside: Vec<Vec<Lit>>,
    count: BigUint,
}

impl Branch {
    fn contradicts(&self, literals: &[Lit]) -> bool {
        self.literals.iter().any(|&lit| literals.contains(&!lit))
    }
}

impl Diagram {
    pub fn count(&self) -> &BigUint {
        &self.count
    }

    /// The diagram with only the solutions that also meet these clauses. `None` if too few do for drawing again to be quick.
    fn restricted_to(mut self, clauses: Vec<Vec<Lit>>) -> Option<Self> {
        self.set_aside = clauses;
        let mut totals = [BigUint::ZERO, BigUint::ZERO];
        for (is_excluded, literals) in self.terms(&[]) {
            totals[usize::from(is_excluded)] += self.count_in_diagram(&literals);
        }
        self.count = &totals[0] - &totals[1];
        (&self.count * MOST_DRAWS >= self.root.count).then_some(self)
    }

    /// For each subset of the clauses that are set aside: whether its size is odd, and these literals with those that break
    /// all its clauses.
    fn terms(&self, literals: &[Lit]) -> impl Iterator<Item = (bool, Vec<Lit>)> {
        (0..1u64 << self.set_aside.len()).map(move |subset| {
            let broken = bits::ones_in(subset, 0).flat_map(|clause| &self.set_aside[clause]).map(|&lit| !lit);
            (subset.count_ones() % 2 == 1, literals.iter().copied().chain(broken).collect())
        })
    }

    /// The solutions in which all these literals are true, whatever the clauses that are set aside say.
    fn count_in_diagram(&self, literals: &[Lit]) -> BigUint {
        let mut counts: Vec<BigUint> = Vec::with_capacity(self.decisions.len());
        let of_branch = |branch: &Branch, counts: &[BigUint]| {
            if branch.contradicts(literals) {
                return BigUint::ZERO;
            }
            // A branch's count is the weight of its own literals, times the counts of its parts.
            let whole: BigUint = branch.parts.iter().map(|&part| &self.decisions[part as usize].count).product();
            &branch.count / whole * branch.parts.iter().map(|&part| &counts[part as usize]).product::<BigUint>()
        };
        for decision in &self.decisions {
            crate::limits::check();
            counts.push(decision.branches.iter().map(|branch| of_branch(branch, &counts)).sum());
        }
        of_branch(&self.root, &counts)
    }

    /// The share of the solutions in which all these literals are true.
    pub fn share_with(&self, literals: &[Lit]) -> f64 {
        let signed = |(is_excluded, literals): (bool, Vec<Lit>)| {
            let share = self.share_in_diagram(&literals);
            if is_excluded { -share } else { share }
        };
        self.terms(literals).map(signed).sum::<f64>().max(0.0) / ratio(&self.count, &self.root.count)
    }

    /// Like [`Self::count_in_diagram`], as a share.
    fn share_in_diagram(&self, literals: &[Lit]) -> f64 {
        if literals.is_empty() {
            return 1.0;
        }
        // A decision's parts were made before it.
        let mut shares = Vec::with_capacity(self.decisions.len());
        let of_branch = |branch: &Branch, shares: &[f64]| {
            if branch.contradicts(literals) {
                0.0
            } else {
                branch.parts.iter().map(|&part| shares[part as usize]).product()
            }
        };
        for decision in &self.decisions {
            shares.push(
                [0, 1].map(|side| decision.shares[side] * of_branch(&decision.branches[side], &shares)).iter().sum(),
            );
        }
        of_branch(&self.root, &shares)
    }

    /// Writes a uniformly drawn solution into a state's witness.
    pub fn draw(&self, state: &mut [u8], rng: &mut Rng) {
        self.draw_from_diagram(state, rng);
        while self.set_aside.iter().any(|clause| !clause.iter().any(|&lit| Truth::of(state, lit).in_witness())) {
            self.draw_from_diagram(state, rng);
        }
    }

    fn draw_from_diagram(&self, state: &mut [u8], rng: &mut Rng) {
        let mut pending = vec![&self.root];
        while let Some(branch) = pending.pop() {
            for lit in &branch.literals {
                state[lit.var()] = u8::from(!lit.is_negative());
            }
            pending.extend(branch.parts.iter().map(|&part| self.decisions[part as usize].choose(rng)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::constraints::Constraints;
    use crate::{Cell, Condition, Model, seed};

    /// Short clauses are set aside here, so that they matter and the whole formula can be compiled too.
    #[test]
    fn clauses_that_are_set_aside_count_as_if_they_were_compiled() {
        let clauses: [&[(usize, u16)]; 5] = [
            &[(0, 0), (1, 1)],
            &[(2, 1), (3, 0), (4, 1)],
            &[(0, 1), (2, 1)],
            &[(0, 0), (4, 0)],
            &[(1, 1), (3, 1), (4, 1)],
        ];
        let compiled = |count: usize| {
            let mut model = Model::from_domains(&[2, 2, 2, 2, 2]);
            let test = |&(column, value): &(usize, u16)| Condition::is(Cell { column, value });
            let rules = clauses[..count].iter().map(|clause| Condition::Any(clause.iter().map(test).collect()).into());
            model.rules = rules.collect();
            Constraints::compile(&model).unwrap()
        };
        let (whole, rest) = (compiled(5), compiled(2));
        let literal = |&(column, value): &(usize, u16)| rest.literal(Cell { column, value }).unwrap();
        let aside = clauses[2..].iter().map(|clause| clause.iter().map(literal).collect()).collect();
        let diagram = compile(rest.formula()).unwrap().restricted_to(aside).unwrap();
        let expected = whole.diagram().unwrap();
        assert_eq!(diagram.count(), expected.count());
        for lit in Lit::all(5) {
            assert!((diagram.share_with(&[lit]) - expected.share_with(&[lit])).abs() < 1e-12);
        }
        let mut rng = seed::rng(0);
        let mut drawn = std::collections::BTreeSet::new();
        for _ in 0..300 {
            let mut state = [0; 5];
            diagram.draw(&mut state, &mut rng);
            drawn.insert(state);
        }
        assert_eq!(BigUint::from(drawn.len()), *expected.count());
    }
}
