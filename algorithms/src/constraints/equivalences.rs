//! Literals that are true in just the same rows, as far as unit propagation shows.
//!
//! If one literal implies another and both have equally many consequences, they have the same consequences. So each
//! implies the other.

use super::{Formula, Lit, Propagator, Truth};
use crate::limits;

/// For each variable, the literal that stands for its class of equivalent literals.
pub(crate) struct Equivalences(Vec<Lit>);

impl Equivalences {
    pub(super) fn of(formula: &Formula) -> Self {
        let vars = formula.cnf.vars;
        let mut classes = Self((0..vars).map(|var| Lit::new(var, true)).collect());
        let mut propagator = Propagator::new(formula, None);
        let mut state = formula.root().to_vec();
        // For each literal so far, the number of its consequences. It is 0 for one that is fixed or impossible.
        let mut sizes = vec![0; 2 * vars];
        let mut consequences = Vec::new();
        for lit in Lit::all(vars).filter(|&lit| !Truth::of(formula.root(), lit).is_fixed()) {
            limits::check();
            consequences.clear();
            propagator.consequences(&mut state, lit, |implied| consequences.push(implied));
            if let Some(&earlier) = consequences.iter().find(|other| sizes[other.index()] == consequences.len()) {
                classes.0[lit.var()] = classes.representative(earlier).negated_if(lit.is_negative());
            }
            sizes[lit.index()] = consequences.len();
        }
        classes
    }

    /// The literal of the first variable in a literal's class. One that is not of the clauses stands for itself.
    pub fn representative(&self, lit: Lit) -> Lit {
        self.0.get(lit.var()).map_or(lit, |first| first.negated_if(lit.is_negative()))
    }
}
