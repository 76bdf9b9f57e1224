//! All that a generator sees, and the lowering of a model to it.

use rand::SeedableRng;
use rayon::prelude::*;

use crate::constraints::Constraints;
use crate::limits::Limit;
use crate::seed::Rng;
use crate::{Error, Group, Model, Parameter, Renumbering, Suite, Value};

/// Under wide rules, threads fill the free cells in blocks of about so many cells.
const FILL_BLOCK: usize = 1 << 19;

/// What a generator is asked to solve. It has only numbers, and knows nothing of names, negative values or sub-models.
#[derive(Clone)]
pub struct Problem {
    /// The number of values of each column, and the compiled rules.
    pub constraints: Constraints,
    /// The groups of columns to cover, each at its own strength.
    pub groups: Vec<Group>,
    /// Rows that must open the suite, in this order. A generator may fill their free cells.
    pub kept: Suite,
    /// Valid rows, to follow the kept ones, that a search shrinks in place of building its own. It then keeps the
    /// tuples that they cover, whether or not those are all.
    pub start: Option<Suite>,
    /// Rows that were tested before. A covering suite then prefers other rows, and other tuples of the next strength.
    pub previous: Option<Suite>,
    /// For each column, the weights with which its free cells are filled; empty where they are equal.
    pub weights: Vec<Vec<u32>>,
    /// For each column, the values that the fixed baselines single out.
    pub roles: Vec<Roles>,
}

/// The values of a column that the fixed baselines single out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Roles {
    /// The base choice; or else the heaviest positive value, or the first.
    pub base: u16,
    /// The value whose name means "off", or else the first that does not mean "on".
    pub off: u16,
    /// The last value that is not `off`.
    pub on: u16,
}

/// The names of a switch's values.
const ON: [&str; 6] = ["1", "on", "true", "yes", "y", "enabled"];
const OFF: [&str; 7] = ["0", "off", "false", "no", "n", "disabled", "none"];

impl Roles {
    /// The value that means "on", if the parameter's only other ordinary value means "off".
    pub fn switched_on(parameter: &Parameter) -> Option<u16> {
        let is_among = |value: &Value, names: &[&str]| names.iter().any(|name| value.name.eq_ignore_ascii_case(name));
        let ordinary = (0..).zip(&parameter.values).filter(|(_, value)| !value.is_negative && !value.is_absent());
        match Vec::from_iter(ordinary)[..] {
            [(on, a), (_, b)] | [(_, b), (on, a)] if is_among(a, &ON) && is_among(b, &OFF) => Some(on),
            _ => None,
        }
    }

    /// Picks a parameter's roles from its values' names, weights and base marks. No negative value gets a role.
    pub fn of(parameter: &Parameter) -> Self {
        let values =
            || (0..parameter.values.len() as u16).zip(&parameter.values).filter(|(_, value)| !value.is_negative);
        let named = |names: &[&str]| {
            values()
                .find(|(_, value)| names.iter().any(|name| value.name.eq_ignore_ascii_case(name)))
                .map(|(number, _)| number)
        };
        let on = named(&ON).filter(|_| values().count() == 2);
        let off =
            named(&OFF).or_else(|| values().map(|(number, _)| number).find(|&number| Some(number) != on)).unwrap_or(0);
        Self {
            base: values().rev().max_by_key(|(_, value)| (value.is_base, value.weight)).map_or(0, |(number, _)| number),
            off,
            on: values().map(|(number, _)| number).rfind(|&number| number != off).unwrap_or(off),
        }
    }
}

impl Problem {
    /// All the model's columns at one strength. This ignores whatever else the model asks for, so only a
    /// [`CoverageGoal`](crate::goal::CoverageGoal) builds on it. `constraints` are the model's own.
    pub(crate) fn lower(model: &Model, constraints: &Constraints, strength: usize) -> Result<Self, Error> {
        let columns = model.parameters.len();
        let group = Group::all(columns, strength);
        group.validate()?;
        let weights = model.parameters.iter().map(|parameter| {
            let weights = parameter.values.iter().map(|value| value.weight);
            if weights.clone().min() == weights.clone().max() { Vec::new() } else { weights.collect() }
        });
        let roles = model.parameters.iter().map(Roles::of).collect();
        Ok(Self::new(constraints.clone(), vec![group], weights.collect(), roles))
    }

    /// A problem with no rows given. `weights` may be empty until it is shuffled for a generator.
    pub(crate) fn new(constraints: Constraints, groups: Vec<Group>, weights: Vec<Vec<u32>>, roles: Vec<Roles>) -> Self {
        let kept = Suite::new(constraints.domains().len());
        Self { constraints, groups, kept, start: None, previous: None, weights, roles }
    }

    /// The number of values of each column.
    pub fn domains(&self) -> &[usize] {
        self.constraints.domains()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.domains().len()
    }

    /// Gives each free cell a value that keeps its row valid, drawn by weight.
    pub fn fill(&self, suite: &mut Suite, rng: &mut Rng) {
        let columns = suite.columns().max(1);
        let fill = |cells: &mut [u16], rng: &mut Rng| {
            let mut solver = self.constraints.solver();
            for row in cells.chunks_exact_mut(columns) {
                solver.fill(row, &self.weights, rng);
            }
        };
        let cells = suite.cells_mut();
        if !self.constraints.is_wide() || cells.len() < 2 * FILL_BLOCK {
            return fill(cells, rng);
        }
        // Each block has random numbers of its own, so the threads decide nothing.
        let blocks = cells.chunks_mut(FILL_BLOCK.next_multiple_of(columns));
        let blocks: Vec<_> = blocks.map(|cells| (cells, Rng::from_rng(rng))).collect();
        let limit = Limit::current();
        blocks.into_par_iter().for_each(|(cells, mut rng)| limit.clone().apply(|| fill(cells, &mut rng)));
    }

    /// The same problem with its columns and values renumbered at random, and the way back.
    pub(crate) fn shuffled(&self, rng: &mut Rng) -> (Self, Renumbering) {
        let forward = Renumbering::random(self.domains(), rng);
        let back = forward.inverse();
        let groups = self.groups.iter().map(|group| forward.group(group));
        let weights = back.columns.iter().zip(&back.values).map(|(&column, values)| {
            values.iter().filter_map(|&value| self.weights.get(column)?.get(usize::from(value)).copied()).collect()
        });
        let roles = back.columns.iter().map(|&column| {
            let Roles { base, off, on } = self.roles[column];
            let values = &forward.values[column];
            let [base, off, on] = [base, off, on].map(|value| values[usize::from(value)]);
            Roles { base, off, on }
        });
        let problem = Self {
            roles: roles.collect(),
            constraints: self.constraints.renumbered(&back.columns, &back.values),
            groups: groups.collect(),
            kept: forward.apply(self.kept.clone()),
            start: self.start.clone().map(|start| forward.apply(start)),
            previous: None,
            weights: weights.collect(),
        };
        (problem, back)
    }
}
