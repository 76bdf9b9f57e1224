//! Which rules conflict, forbid a tuple, or do nothing. The solver takes each rule as an assumption.

use super::cnf::Lit;
use super::encode::Encoding;
use super::sat::Sat;
use crate::{Cell, Condition, Model};

/// Comparing each rule with all the others takes quadratic time, so [`idle_rules`] declines larger models.
pub const MAX_RULES_COMPARED: usize = 5_000;
/// It also declines where the rules times the tests in the model's structure exceed this.
const MAX_STRUCTURE_COMPARED: usize = 2_000_000;

/// Why a rule makes no difference to the valid rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idleness {
    /// Every row meets the rule.
    AlwaysTrue,
    /// Every row that meets the other rules meets this one.
    Implied,
}

/// A rule that can be deleted without changing the valid rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdleRule {
    /// The rule's index in [`Model::rules`].
    pub rule: usize,
    /// Why it can be deleted.
    pub why: Idleness,
}

/// Encodes the rules so that each holds only while its own literal, its *switch*, is assumed.
fn switched(domains: &[usize], rules: &[&Condition]) -> (Encoding, Vec<Lit>) {
    let mut encoding = Encoding::new(domains, rules);
    let switches: Vec<Lit> = rules.iter().map(|_| encoding.cnf.fresh()).collect();
    for (rule, &switch) in rules.iter().zip(&switches) {
        encoding.require(rule, &[!switch]);
    }
    (encoding, switches)
}

/// Rules that no row satisfies together, though one does if any is left out. The rules must be unsatisfiable.
pub(super) fn conflicting_rules(domains: &[usize], rules: &[&Condition]) -> Vec<usize> {
    let (encoding, switches) = switched(domains, rules);
    minimal_core(&mut Sat::new(&encoding.cnf), &switches, &[])
}

/// Switches that conflict with `given`, and of which none can be left out. All together must conflict with it.
fn minimal_core(sat: &mut Sat, switches: &[Lit], given: &[Lit]) -> Vec<usize> {
    let mut needed: Vec<usize> = Vec::new();
    let mut suspects: Vec<usize> = (0..switches.len()).collect();
    while let Some(rule) = suspects.pop() {
        if sat.solve(given.iter().copied().chain(needed.iter().chain(&suspects).map(|&rule| switches[rule]))) {
            needed.push(rule);
        } else {
            suspects.retain(|&rule| sat.blames(switches[rule]));
        }
    }
    needed.reverse();
    needed
}

/// Says which of [`Model::conditions`] forbid a tuple.
pub struct Explainer {
    sat: Sat,
    /// For each condition, the literal that is true exactly when it is.
    holds: Vec<Lit>,
    /// For each column, the literal of each value; empty if no rule tells them apart.
    literals: Vec<Vec<Lit>>,
    /// The rules that may yet be put to the solver, over all its calls, in looking for a smaller answer.
    allowance: usize,
}

impl Explainer {
    const ALLOWANCE: usize = 5_000_000;

    /// Encodes the model's rules once, for any number of questions.
    pub fn new(model: &Model) -> Self {
        let conditions = model.conditions();
        let rules: Vec<&Condition> = conditions.iter().map(AsRef::as_ref).collect();
        let mut encoding = Encoding::new(&model.domains(), &rules);
        let holds: Vec<Lit> = rules.iter().map(|rule| encoding.define(rule)).collect();
        // These clauses say nothing new, but columns that all differ are recognised only in this form.
        for (rule, &holds) in rules.iter().zip(&holds) {
            encoding.require(rule, &[!holds]);
        }
        Self { sat: Sat::new(&encoding.cnf), holds, literals: encoding.literals, allowance: 0 }
    }

    /// Explains why no valid row holds the cells, or returns `None` if one does.
    ///
    /// The answer lists the indices of conditions that together forbid the cells, and of which none can be left out.
    /// Its flag says whether that list is also proved to be as short as any.
    pub fn forbidding(&mut self, cells: &[Cell]) -> Option<(Vec<usize>, bool)> {
        let given: Vec<Lit> =
            cells.iter().filter_map(|cell| self.literals[cell.column].get(usize::from(cell.value)).copied()).collect();
        if self.sat.solve(given.iter().chain(&self.holds).copied()) {
            return None;
        }
        let core = minimal_core(&mut self.sat, &self.holds, &given);
        let mut chosen = Vec::new();
        self.allowance = Self::ALLOWANCE;
        if (1..core.len()).any(|size| self.extend(&given, &mut chosen, size)) {
            let holds: Vec<Lit> = chosen.iter().map(|&rule| self.holds[rule]).collect();
            chosen = minimal_core(&mut self.sat, &holds, &given).into_iter().map(|place| chosen[place]).collect();
            chosen.sort_unstable();
            return Some((chosen, true));
        }
        Some((core, self.allowance > 0))
    }

    /// Whether at most `left` more rules make the chosen ones conflict. One of them must be a rule that any row which
    /// meets the chosen ones breaks.
    fn extend(&mut self, given: &[Lit], chosen: &mut Vec<usize>, left: usize) -> bool {
        self.allowance = self.allowance.saturating_sub(20 + self.holds.len());
        if self.allowance == 0 {
            return false;
        }
        if !self.sat.solve(given.iter().copied().chain(chosen.iter().map(|&rule| self.holds[rule]))) {
            return true;
        }
        let is_broken = |&rule: &usize| self.sat.value(self.holds[rule].var()) == self.holds[rule].is_negative();
        let broken: Vec<usize> = (0..self.holds.len()).filter(|_| left > 0).filter(is_broken).collect();
        for rule in broken {
            chosen.push(rule);
            if self.extend(given, chosen, left - 1) {
                return true;
            }
            chosen.pop();
        }
        false
    }
}

/// The rules whose premise is the same in every valid row, each with whether it holds. Empty if the model has more than
/// [`MAX_RULES_COMPARED`] rules.
pub fn settled_premises(model: &Model) -> Vec<(usize, bool)> {
    let premises = model.rules.iter().enumerate().filter_map(|(number, rule)| Some((number, rule.premise.as_ref()?)));
    if model.rules.len() > MAX_RULES_COMPARED || premises.clone().next().is_none() {
        return Vec::new();
    }
    let conditions = model.conditions();
    let all: Vec<&Condition> =
        conditions.iter().map(AsRef::as_ref).chain(premises.clone().map(|(_, premise)| premise)).collect();
    let mut encoding = Encoding::new(&model.domains(), &all);
    for condition in &conditions {
        encoding.require(condition, &[]);
    }
    let premises: Vec<(usize, Lit)> = premises.map(|(number, premise)| (number, encoding.define(premise))).collect();
    let mut sat = Sat::new(&encoding.cnf);
    let settled = |(rule, holds): (usize, Lit)| {
        [(holds, false), (!holds, true)].into_iter().find(|&(lit, _)| !sat.solve([lit])).map(|(_, holds)| (rule, holds))
    };
    premises.into_iter().filter_map(settled).collect()
}

/// Rules that can all be deleted together without changing the valid rows. Of two that say the same, the later is
/// named. The first `given` rules state the model's structure, and are never named. `None` if the model has more than
/// [`MAX_RULES_COMPARED`] rules, or too large a structure to compare them with.
pub fn idle_rules(model: &Model, given: usize) -> Option<Vec<IdleRule>> {
    let structure: usize = model.rules[..given].iter().map(|rule| rule.condition.tests()).sum();
    if model.rules.len() > MAX_RULES_COMPARED || (model.rules.len() - given) * structure > MAX_STRUCTURE_COMPARED {
        return None;
    }
    let conditions = model.conditions();
    let all: Vec<&Condition> = conditions.iter().map(AsRef::as_ref).collect();
    let (mut encoding, switches) = switched(&model.domains(), &all);
    let rules = &all[..model.rules.len()];
    let holds: Vec<Lit> = rules.iter().map(|rule| encoding.define(rule)).collect();
    let mut sat = Sat::new(&encoding.cnf);
    for &switch in switches[..given].iter().chain(&switches[rules.len()..]) {
        sat.add(&[switch]);
    }
    let mut idle = Vec::new();
    for rule in (given..rules.len()).rev() {
        // A rule on ranges says more about their numbers than it does about their classes.
        let implied = model.rules[rule].on_members.is_none()
            && !sat.solve(std::iter::once(!holds[rule]).chain(switches[given..rule].iter().copied()));
        if implied {
            idle.push(rule);
        }
        sat.add(&[if implied { !switches[rule] } else { switches[rule] }]);
    }
    let mut unruled = Sat::new(&encoding.cnf);
    let why = |rule: usize| {
        let why = if unruled.solve([!holds[rule]]) { Idleness::Implied } else { Idleness::AlwaysTrue };
        IdleRule { rule, why }
    };
    Some(idle.into_iter().rev().map(why).collect())
}
