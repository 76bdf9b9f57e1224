//! The rules as they bear on some of the columns. A row of those is feasible just if it was before.

use std::sync::Arc;

use super::cnf::{Cnf, EncodedColumn};
use super::preprocess::Preprocessor;
use super::{Constraints, Equivalences, Formula, Lit, Parts};
use crate::bits;

impl Constraints {
    /// The literals that are true in just the same rows.
    pub(crate) fn equivalences(&self) -> Equivalences {
        Equivalences::of(&self.formula)
    }

    /// The same rules from fewer clauses, for a job that asks very many questions.
    pub(crate) fn reduced(&self) -> Self {
        let formula = self.formula.reduced();
        let mut root = self.root.to_vec();
        root[..formula.cnf.vars].copy_from_slice(formula.root());
        Self { formula: Arc::new(formula), root: root.into(), ..self.clone() }
    }

    /// New column `c` is old column `columns[c]`. Those must include all the columns of the parts. The result has other
    /// numbers of solutions, so it is not for counting or for uniform draws.
    pub(crate) fn projected(&self, columns: &[usize], equivalences: &Equivalences) -> Self {
        let values: Vec<Vec<u16>> = columns.iter().map(|&column| (0..self.domains[column] as u16).collect()).collect();
        let chosen = self.renumbered(columns, &values);
        // The parts' variables are numbered after those of the clauses, which therefore have to stay as they are.
        if !self.parts.is_empty() {
            return chosen;
        }
        let mut literals = chosen.literals.to_vec();
        let formula = self.formula.projected(&mut literals, equivalences);
        let mut root = formula.root().to_vec();
        let parts = Parts::new(Vec::new(), &chosen.domains, &mut literals, &mut root);
        Self {
            domains: chosen.domains,
            literals: literals.into(),
            formula: Arc::new(formula),
            parts: Arc::new(parts),
            root: root.into(),
            diagram: Arc::default(),
        }
    }
}

impl Formula {
    /// Eliminates variables that none of these columns has, and numbers the others anew.
    fn projected(&self, columns: &mut [Vec<Lit>], equivalences: &Equivalences) -> Self {
        let vars = self.cnf.vars;
        let mut is_frozen = vec![false; vars];
        for lit in columns.iter().flatten() {
            is_frozen[lit.var()] = true;
        }
        let has_frozen = |column: &&EncodedColumn| is_frozen[column.vars.clone()].contains(&true);
        let encoded: Vec<&EncodedColumn> = self.cnf.columns.iter().filter(has_frozen).collect();
        for column in &encoded {
            is_frozen[column.vars.clone()].fill(true);
        }
        let mut preprocessor = Preprocessor::new(vars, self.without_equivalents(&is_frozen, equivalences));
        preprocessor.eliminate((0..vars).filter(|&var| !is_frozen[var]).collect());
        let clauses = preprocessor.into_clauses();

        let mut stays = is_frozen;
        for lit in clauses.iter().flatten() {
            stays[lit.var()] = true;
        }
        let (cnf, root) = self.compacted(&stays, clauses.iter(), encoded, columns);
        Self::settled(&cnf, root, columns)
    }

    /// The same solutions from fewer clauses. Of equivalent variables, all but one are only in the clauses that tie them to it.
    pub(super) fn reduced(&self) -> Self {
        let vars = self.cnf.vars;
        let equivalences = Equivalences::of(self);
        let clauses = Preprocessor::new(vars, self.without_equivalents(&vec![false; vars], &equivalences));
        let mut cnf = Cnf { vars, clauses: clauses.into_clauses(), columns: self.cnf.columns.clone() };
        for lit in Lit::all(vars) {
            cnf.add(vec![!lit, equivalences.representative(lit)]);
        }
        let mut reduced = Self::settled(&cnf, self.root().to_vec(), &[]);
        reduced.multiplicity.clone_from(&self.multiplicity);
        reduced
    }

    /// The clauses, with one literal in place of all that are equivalent to it and not frozen.
    fn without_equivalents(&self, is_frozen: &[bool], equivalences: &Equivalences) -> Vec<Vec<Lit>> {
        // For each representative's variable, the literal that takes its place: a frozen one, if the class has any.
        let mut substitutes: Vec<Lit> = (0..self.cnf.vars).map(|var| Lit::new(var, true)).collect();
        for var in (0..self.cnf.vars).filter(|&var| is_frozen[var]) {
            let first = equivalences.representative(Lit::new(var, true));
            substitutes[first.var()] = Lit::new(var, !first.is_negative());
        }
        let substitute = |&lit: &Lit| {
            let first = equivalences.representative(lit);
            if is_frozen[lit.var()] { lit } else { substitutes[first.var()].negated_if(first.is_negative()) }
        };
        let mut substituted = Cnf::default();
        for clause in &self.cnf.clauses {
            substituted.add(clause.iter().map(substitute).collect());
        }
        substituted.clauses
    }

    /// These clauses and encoded columns with only the variables that stay, and the root's state of those. The columns'
    /// literals get the new numbers too.
    pub(super) fn compacted<'a>(
        &self,
        stays: &[bool],
        clauses: impl Iterator<Item = &'a Vec<Lit>>,
        encoded: Vec<&EncodedColumn>,
        columns: &mut [Vec<Lit>],
    ) -> (Cnf, Vec<u8>) {
        let numbers = bits::offsets(stays.iter().map(|&stays| usize::from(stays)));
        let renumbered =
            |lits: &[Lit]| Vec::from_iter(lits.iter().map(|lit| Lit::new(numbers[lit.var()], !lit.is_negative())));
        for lits in columns.iter_mut() {
            *lits = renumbered(lits);
        }
        let moved = |encoded: &EncodedColumn| EncodedColumn {
            column: encoded.column,
            classes: renumbered(&encoded.classes),
            vars: numbers[encoded.vars.start]..numbers[encoded.vars.end],
        };
        let cnf = Cnf {
            vars: numbers[self.cnf.vars],
            clauses: clauses.map(|clause| renumbered(clause)).collect(),
            columns: encoded.into_iter().map(moved).collect(),
        };
        (cnf, (0..stays.len()).filter(|&var| stays[var]).map(|var| self.root()[var]).collect())
    }
}
