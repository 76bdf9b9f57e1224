//! Finding the values that no valid row has, and removing what they settle.

use super::cnf::{Cnf, EncodedColumn, Lit};
use super::formula::{Formula, Truth};
use super::propagator::Propagator;
use super::sat::Sat;
use crate::Error;

impl Formula {
    /// `None` if the clauses are unsatisfiable.
    pub fn simplified(cnf: &Cnf, columns: &[Vec<Lit>]) -> Result<Option<Self>, Error> {
        if cnf.vars == 0 {
            return Ok(cnf.clauses.is_empty().then(|| Self::indexed(Cnf::default(), Vec::new())));
        }
        let mut sat = Sat::new(cnf);
        if !sat.solve_within_limit()? {
            return Ok(None);
        }
        let mut root: Vec<u8> = (0..cnf.vars).map(|var| sat.value(var).into()).collect();
        let raw = Self::indexed(cnf.clone(), Vec::new());
        let mut propagator = Propagator::new(&raw, Some(sat));
        propagator.assign(&mut root, cnf.units());
        for &lit in columns.iter().flatten() {
            if !propagator.permits(&mut root, [lit]) {
                propagator.assign(&mut root, [!lit]);
            }
        }
        Ok(Some(Self::without_fixed(cnf, root, columns)))
    }

    /// For clauses of which `root` is a state, and in which no value is dead unless that says so.
    pub(super) fn settled(cnf: &Cnf, mut root: Vec<u8>, columns: &[Vec<Lit>]) -> Self {
        let raw = Self::indexed(cnf.clone(), Vec::new());
        Propagator::new(&raw, None).assign(&mut root, cnf.units());
        Self::without_fixed(cnf, root, columns)
    }

    fn without_fixed(cnf: &Cnf, root: Vec<u8>, columns: &[Vec<Lit>]) -> Self {
        let truth = |lit: &Lit| Truth::of(&root, *lit);
        let open = cnf.clauses.iter().filter(|clause| clause.iter().all(|lit| truth(lit) != Truth::TRUE));
        let clauses = open.map(|clause| clause.iter().copied().filter(|lit| !truth(lit).is_fixed()).collect());
        let clauses = clauses.collect();
        let with_open_classes = |column: &EncodedColumn| EncodedColumn {
            classes: column.classes.iter().copied().filter(|lit| !truth(lit).is_fixed()).collect(),
            ..column.clone()
        };
        let cnf = Cnf { vars: cnf.vars, clauses, columns: cnf.columns.iter().map(with_open_classes).collect() };
        Self::indexed(cnf, root).with_multiplicities(columns)
    }

    fn with_multiplicities(mut self, columns: &[Vec<Lit>]) -> Self {
        for lit in columns.iter().flatten() {
            self.multiplicity[lit.index()] += 1;
        }
        for values in &mut self.multiplicity {
            *values = (*values).max(1);
        }
        self
    }

    /// Removes these columns, which share no clause with any other, and numbers the other variables anew.
    pub(super) fn without(self, removed: &[usize], columns: &mut [Vec<Lit>]) -> Self {
        let (gone, left): (Vec<_>, Vec<_>) =
            self.cnf.columns.iter().partition(|encoded| removed.contains(&encoded.column));
        let mut stays = vec![true; self.cnf.vars];
        for encoded in gone {
            stays[encoded.vars.clone()].fill(false);
            columns[encoded.column].clear();
        }
        let clauses = self.cnf.clauses.iter().filter(|clause| stays[clause[0].var()]);
        let (cnf, root) = self.compacted(&stays, clauses, left, columns);
        Self::indexed(cnf, root).with_multiplicities(columns)
    }
}
