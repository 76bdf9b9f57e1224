//! Top-down compilation of clauses into a [`Diagram`].
//!
//! This is exhaustive search with decomposition into components and a cache of them, as in Huang and Darwiche, "The
//! language of search" (JAIR 29, 2007). It learns no clauses: the feasibility solver prunes every empty branch.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::order::priorities;
use super::{Branch, Decision, Diagram};
use crate::constraints::cnf::Cnf;
use crate::constraints::{Formula, Lit, Propagator, Truth};

/// The limits are counts, not times, so that every machine agrees on which models are counted exactly.
const MAX_STEPS: u64 = 400_000_000;
const MAX_STORED_WORDS: usize = 64_000_000;
/// From this many clauses on, they are reduced first.
const MANY_CLAUSES: usize = 1000;
/// A tree decomposition that is deeper than this is a poor guide on its own.
const DEEP: u32 = 64;
/// Clauses with more literals than this may be set aside, if there are no more than so many of them.
const LONG: usize = 24;
const MOST_SET_ASIDE: usize = 6;

/// Open variables that clauses connect, and the unsatisfied long clauses among them: together, a residual formula.
#[derive(PartialEq, Eq, Hash)]
struct Component {
    vars: Vec<u32>,
    clauses: Vec<u32>,
}

struct Compiler<'a> {
    formula: &'a Formula,
    propagator: Propagator<'a>,
    state: Vec<u8>,
    decisions: Vec<Decision>,
    cache: FxHashMap<Component, u32>,
    /// For each variable and each clause, the last split that reached it.
    var_seen: Vec<u64>,
    clause_seen: Vec<u64>,
    split: u64,
    /// A component is split on its variable of highest priority.
    priority: &'a [u32],
    /// For each variable, how often its component's clauses have it, and whether that adds to its priority.
    uses: Vec<u32>,
    counts_uses: bool,
    steps: u64,
    stored_words: usize,
}

pub(crate) fn compile(formula: &Formula) -> Option<Diagram> {
    let reduced = (formula.cnf.clauses.len() >= MANY_CLAUSES).then(|| formula.reduced());
    let formula = reduced.as_ref().unwrap_or(formula);
    let priority = &priorities(formula);
    let is_deep = reduced.is_some() && priority.iter().any(|&height| height > DEEP);
    is_deep
        .then(|| compile_by(formula, priority, true))
        .flatten()
        .or_else(|| compile_by(formula, priority, false))
        .or_else(|| compile_without_long_clauses(formula))
}

/// A long clause, such as that of a wide `or` group, holds a formula together although nearly every row meets it.
fn compile_without_long_clauses(formula: &Formula) -> Option<Diagram> {
    let (long, short): (Vec<_>, Vec<_>) = formula.cnf.clauses.iter().cloned().partition(|clause| clause.len() > LONG);
    if !(1..=MOST_SET_ASIDE).contains(&long.len()) {
        return None;
    }
    let mut rest =
        Formula::indexed(Cnf { vars: formula.cnf.vars, clauses: short, ..Cnf::default() }, formula.root().into());
    rest.multiplicity.clone_from(&formula.multiplicity);
    compile_by(&rest, &priorities(&rest), false)?.restricted_to(long)
}

fn compile_by(formula: &Formula, priority: &[u32], counts_uses: bool) -> Option<Diagram> {
    let vars = formula.cnf.vars;
    let mut compiler = Compiler {
        formula,
        propagator: Propagator::new(formula, None),
        state: formula.root().to_vec(),
        decisions: Vec::new(),
        cache: FxHashMap::default(),
        var_seen: vec![0; vars],
        clause_seen: vec![0; formula.cnf.clauses.len()],
        split: 0,
        priority,
        uses: vec![0; vars],
        counts_uses,
        steps: 0,
        stored_words: 0,
    };
    let fixed = Lit::all(vars).filter(|&lit| Truth::of(formula.root(), lit) == Truth::TRUE).collect();
    let root = compiler.branch(fixed, &(0..vars as u32).collect::<Vec<_>>())?;
    Some(Diagram { decisions: compiler.decisions, count: root.count.clone(), root, set_aside: Vec::new() })
}

impl Compiler<'_> {
    /// The branch in which `literals` have just been fixed and the rest of `vars` remain.
    fn branch(&mut self, literals: Vec<Lit>, vars: &[u32]) -> Option<Branch> {
        let mut count = BigUint::from(1u32);
        for lit in &literals {
            count *= self.formula.multiplicity[lit.index()];
        }
        let mut parts = Vec::new();
        for component in self.components(vars) {
            let part = stacker::maybe_grow(64 << 10, 4 << 20, || self.decide(component))?;
            count *= &self.decisions[part as usize].count;
            parts.push(part);
        }
        self.stored_words += literals.len() + parts.len() + count.bits() as usize / 16 + 32;
        Some(Branch { literals, parts, count })
    }

    fn decide(&mut self, component: Component) -> Option<u32> {
        if let Some(&known) = self.cache.get(&component) {
            return Some(known);
        }
        self.stored_words += component.vars.len() + component.clauses.len();
        if component.vars.len() > 64 || self.decisions.len().is_multiple_of(64) {
            crate::limits::check();
        }
        if self.steps > MAX_STEPS || self.stored_words > MAX_STORED_WORDS {
            return None;
        }
        let merit = |var: usize| self.priority[var] + u32::from(self.counts_uses) * self.uses[var];
        let var = component.vars.iter().map(|&var| var as usize).rev().max_by_key(|&var| merit(var))?;
        let mut side = |positive| {
            let mark = self.propagator.mark();
            if !self.propagator.assume(&mut self.state, [Lit::new(var, positive)]) {
                return Some(Branch { literals: Vec::new(), parts: Vec::new(), count: BigUint::ZERO });
            }
            let branch = self.branch(self.propagator.fixed_since(mark).collect(), &component.vars);
            self.propagator.retract(&mut self.state, mark);
            branch
        };
        let decision = Decision::new([side(true)?, side(false)?]);
        self.decisions.push(decision);
        let number = self.decisions.len() as u32 - 1;
        self.cache.insert(component, number);
        Some(number)
    }

    fn components(&mut self, vars: &[u32]) -> Vec<Component> {
        self.split += 1;
        let mut components = Vec::new();
        for &var in vars {
            let mut component = Component { vars: Vec::new(), clauses: Vec::new() };
            self.reach(Lit::new(var as usize, true), &mut component);
            let mut next = 0;
            while let Some(&var) = component.vars.get(next) {
                self.expand(Lit::new(var as usize, true), &mut component);
                self.expand(Lit::new(var as usize, false), &mut component);
                next += 1;
            }
            if !component.vars.is_empty() {
                component.vars.sort_unstable();
                component.clauses.sort_unstable();
                components.push(component);
            }
        }
        components
    }

    /// Adds the literal's variable to the component, if it is open.
    #[inline]
    fn reach(&mut self, lit: Lit, component: &mut Component) {
        let var = lit.var();
        self.steps += 1;
        if Truth::of(&self.state, lit).is_fixed() {
            return;
        }
        if std::mem::replace(&mut self.var_seen[var], self.split) != self.split {
            component.vars.push(var as u32);
            self.uses[var] = 0;
        }
        self.uses[var] += 1;
    }

    fn expand(&mut self, lit: Lit, component: &mut Component) {
        let formula = self.formula;
        for &other in &formula.implied[lit.index()] {
            self.reach(other, component);
        }
        for number in formula.occurrences[lit.index()].iter().map(|occurrence| occurrence.clause) {
            self.steps += 1;
            if std::mem::replace(&mut self.clause_seen[number as usize], self.split) == self.split {
                continue;
            }
            let clause = &formula.cnf.clauses[number as usize];
            if clause.iter().all(|&lit| Truth::of(&self.state, lit) != Truth::TRUE) {
                component.clauses.push(number);
                for &other in clause {
                    self.reach(other, component);
                }
            }
        }
    }
}
