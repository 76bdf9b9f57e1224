//! Compiled rules, and exact answers to "does some valid row hold these cells?".
//!
//! Most rules become clauses. Sums, wide columns and columns that all differ become [parts] of their own where they can.

mod cnf;
mod diagnose;
mod diagram;
mod differences;
mod encode;
mod encode_sums;
mod equivalences;
mod examples;
mod exclusions;
mod formula;
mod matching;
mod parts;
mod preprocess;
mod projection;
mod propagator;
mod repair;
mod sat;
mod simplify;
mod solver;
mod thresholds;

use std::sync::{Arc, OnceLock};

pub(crate) use cnf::Lit;
pub use diagnose::{Explainer, IdleRule, Idleness, MAX_RULES_COMPARED, idle_rules, settled_premises};
pub(crate) use diagram::Diagram;
pub use diagram::ratio;
pub(crate) use equivalences::Equivalences;
pub use examples::Examples;
pub(crate) use examples::Rows;
pub(crate) use exclusions::Exclusions;
pub(crate) use formula::{Components, Formula, Truth};
pub(crate) use parts::Parts;
pub(crate) use propagator::Propagator;
pub(crate) use repair::Repairer;
use smallvec::SmallVec;
pub use solver::Solver;
pub(crate) use thresholds::Thresholds;

use crate::{Cell, Condition, Error, Model, limits};

/// Each negative value takes a copy of the model, and all copies together may have this many values.
const MAX_COPIED_VALUES: usize = 10_000_000;
/// See [`Constraints::is_wide`].
const WIDE: usize = 500;

/// Domain sizes and the rules over them. There is always at least one valid row.
#[derive(Clone)]
pub struct Constraints {
    domains: Arc<[usize]>,
    /// For each column, the literal of each value; empty if no rule tells its values apart.
    literals: Arc<[Vec<Lit>]>,
    formula: Arc<Formula>,
    parts: Arc<Parts>,
    /// The state of a row with no cells.
    root: Arc<[u8]>,
    /// Built on first use. `None` if it would be too large.
    diagram: Arc<OnceLock<Option<Diagram>>>,
}

impl Constraints {
    /// Compiles a model's rules. If no row satisfies them, the error names a minimal set of rules that conflict.
    pub fn compile(model: &Model) -> Result<Self, Error> {
        let domains = model.domains();
        let negatives = model.negative_cells().count();
        if negatives.saturating_mul(domains.iter().sum()) > MAX_COPIED_VALUES {
            return Err(Error::TooManyNegatives { negatives });
        }
        let conditions = model.conditions();
        let rules: Vec<&Condition> = conditions.iter().map(AsRef::as_ref).collect();
        Self::satisfying(&domains, &rules)?
            .ok_or_else(|| Error::Unsatisfiable { rules: diagnose::conflicting_rules(&domains, &rules) })
    }

    /// Compiles a model's rules together with one more condition. Returns `None` if no valid row meets it.
    pub fn compile_with(model: &Model, condition: &Condition) -> Result<Option<Self>, Error> {
        let conditions = model.conditions();
        Self::satisfying(&model.domains(), &conditions.iter().map(AsRef::as_ref).chain([condition]).collect::<Vec<_>>())
    }

    /// Compiles conditions on columns of these sizes. Returns `None` if no row meets them all.
    pub(crate) fn satisfying(domains: &[usize], conditions: &[&Condition]) -> Result<Option<Self>, Error> {
        let _phase = limits::phase("compiling the rules");
        let Some((mut parts, others)) = parts::take_diagrams(domains, conditions) else { return Ok(None) };
        let mut encoding = encode::Encoding::new(domains, &others);
        for condition in &others {
            encoding.require(condition, &[]);
        }
        let Some(formula) = Formula::simplified(&encoding.cnf, &encoding.literals)? else { return Ok(None) };
        let mut literals = encoding.literals;
        let (all_different, formula) = parts::take_all_different(formula, &mut literals);
        parts.extend(all_different);
        let mut root = formula.root().to_vec();
        let parts = Parts::new(parts, domains, &mut literals, &mut root);
        Ok(Some(Self {
            domains: domains.into(),
            literals: literals.into(),
            formula: Arc::new(formula),
            parts: Arc::new(parts),
            root: root.into(),
            diagram: Arc::default(),
        }))
    }

    /// The number of values of each column.
    pub fn domains(&self) -> &[usize] {
        &self.domains
    }

    /// Makes a solver for questions about these rules. It holds working memory, so each thread needs one of its own.
    pub fn solver(&self) -> Solver<'_> {
        Solver::new(self)
    }

    /// Whether any rule bears on the column.
    #[inline]
    pub fn binds(&self, column: usize) -> bool {
        !self.literals[column].is_empty()
    }

    /// The number of columns on which some rule bears.
    pub(crate) fn bound_columns(&self) -> usize {
        self.literals.iter().filter(|literals| !literals.is_empty()).count()
    }

    /// Whether no valid row holds the value.
    pub fn is_dead(&self, cell: Cell) -> bool {
        self.rules_out(&self.root, cell)
    }

    /// Whether a row's state shows, without a search, that the row cannot have a cell.
    #[inline]
    pub(crate) fn rules_out(&self, state: &[u8], cell: Cell) -> bool {
        self.literal(cell).is_some_and(|lit| match self.parts.place(lit) {
            Some(place) => self.parts.rules_out(state, place),
            None => Truth::of(state, lit) == Truth::FALSE,
        })
    }

    /// Whether the clauses have so many variables that filling a row takes long.
    pub(crate) fn is_wide(&self) -> bool {
        self.formula.cnf.vars >= WIDE
    }

    /// The value that a row's state fixes in a column of two values, if it does.
    #[inline]
    pub(crate) fn settled_value(&self, state: &[u8], column: usize) -> Option<u16> {
        let &[_, second] = self.literals[column].as_slice() else { return None };
        let truth = self.parts.place(second).is_none().then(|| Truth::of(state, second))?;
        truth.is_fixed().then_some(truth.in_witness().into())
    }

    /// Whether a state's witness has the cell, or a value that no rule tells from it.
    #[inline]
    pub(crate) fn witnesses(&self, state: &[u8], cell: Cell) -> bool {
        self.literal(cell).is_none_or(|lit| match self.parts.place(lit) {
            Some(place) => self.parts.witnesses(state, place),
            None => Truth::of(state, lit).in_witness(),
        })
    }

    /// The place and the differing bits of each byte in which the witnesses of two states differ.
    pub(crate) fn flips(&self, old: &[u8], new: &[u8]) -> impl Iterator<Item = (u32, u8)> {
        let bytes =
            (0..self.formula.cnf.vars).map(|var| (var, 1)).chain(self.parts.witness_bytes().map(|byte| (byte, !0)));
        bytes.map(|(byte, mask)| (byte as u32, (old[byte] ^ new[byte]) & mask)).filter(|&(_, bits)| bits != 0)
    }

    /// The state of a row with no cells.
    #[inline]
    pub(crate) fn root(&self) -> &[u8] {
        &self.root
    }

    pub(crate) fn is_in_part(&self, column: usize) -> bool {
        self.literals[column].first().is_some_and(|&lit| self.parts.place(lit).is_some())
    }

    pub(crate) fn parts(&self) -> &Parts {
        &self.parts
    }

    /// The number of values that a literal stands for.
    pub(crate) fn multiplicity(&self, lit: Lit) -> u32 {
        self.formula.multiplicity.get(lit.index()).copied().unwrap_or(1)
    }

    /// The values that no valid row holds.
    pub fn dead_values(&self) -> Vec<Cell> {
        (0..self.domains.len()).flat_map(|column| self.cells(column)).filter(|&cell| self.is_dead(cell)).collect()
    }

    /// Every value of a column.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = Cell> + Clone + use<> {
        (0..self.domains[column] as u16).map(move |value| Cell { column, value })
    }

    /// Splits columns into sets between which no rule reaches, each in the given order.
    pub fn components(&self, columns: &[usize]) -> Vec<Vec<usize>> {
        let labels = self.formula.component_labels();
        let mut components: Vec<Vec<usize>> = Vec::new();
        let mut slots = rustc_hash::FxHashMap::default();
        for &column in columns {
            // Clauses connect a column's open variables, so any one of them names its component.
            let label = self.literals[column].iter().find_map(|&lit| match self.parts.place(lit) {
                Some(place) => Some(labels.len() + place.part as usize),
                None => labels[lit.var()],
            });
            let slot = label.map_or(components.len(), |label| *slots.entry(label).or_insert(components.len()));
            components.resize(components.len().max(slot + 1), Vec::new());
            components[slot].push(column);
        }
        components
    }

    #[inline]
    pub(crate) fn literal(&self, cell: Cell) -> Option<Lit> {
        self.literals[cell.column].get(usize::from(cell.value)).copied()
    }

    /// For each literal, the places in `cells` of those that it stands for.
    pub(crate) fn places_by_literal(&self, cells: impl Iterator<Item = Cell>) -> Vec<SmallVec<u32, 2>> {
        let mut places = vec![SmallVec::new(); 2 * self.parts.vars()];
        for (place, cell) in (0..).zip(cells) {
            if let Some(lit) = self.literal(cell) {
                places[lit.index()].push(place);
            }
        }
        places
    }

    pub(crate) fn literals(&self, column: usize) -> &[Lit] {
        &self.literals[column]
    }

    pub(crate) fn formula(&self) -> &Formula {
        &self.formula
    }

    /// The solutions of the clauses as a decision diagram, unless that would be too large.
    pub(crate) fn diagram(&self) -> Option<&Diagram> {
        let compile = || {
            let _phase = limits::phase("counting the valid rows");
            diagram::compile(&self.formula)
        };
        self.diagram.get_or_init(compile).as_ref()
    }

    /// New column `c` is old column `columns[c]`, and its value `v` is old value `values[c][v]`.
    pub(crate) fn renumbered(&self, columns: &[usize], values: &[Vec<u16>]) -> Self {
        let literals = columns
            .iter()
            .zip(values)
            .map(|(&column, values)| values.iter().filter_map(|&value| self.literal(Cell { column, value })).collect());
        let domains = values.iter().map(Vec::len).collect();
        Self { domains, literals: literals.collect(), ..self.clone() }
    }
}
