//! Packing tuples into partial rows, the hardest first. It is made for heavy rules, such as those of product lines.
//!
//! As in the first phase of Sammy (Keldenich, Krupke and others, 2025), a row is a partial assignment that is kept closed
//! under propagation, so it covers all that its cells imply. Tuples go into rows as vertices go into colour classes.
//!
//! Departures: the order is fixed beforehand, by the [values' widths](values), and is not by the rows that a tuple still
//! fits. So no tuple is ever stored, and any strength and any number of values will do. At strength 2, values that exclude
//! each other first grow the rows [horizontally](horizontal), as one parameter does in IPOG. Each row has a valid
//! completion at all times, and so none has to be taken apart again.

mod horizontal;
mod rows;
mod values;
mod vertical;

use rows::Rows;
use values::Values;
use vertical::Packer;

use super::draft::{Draft, strongest_first};
use super::{Capability, Context, Description, Generated, Generator};
use crate::{Error, Group, Problem};

pub(super) struct Packing;

impl Generator for Packing {
    fn description(&self) -> Description {
        Description {
            about: "Packs the hardest tuples first into partial rows, which suits heavy rules",
            papers: &["keldenich2025sammy"],
        }
    }

    fn capabilities(&self) -> &[Capability] {
        &[]
    }

    fn generate(&self, problem: &Problem, context: &mut Context) -> Result<Generated, Error> {
        let mut draft = Draft::new(problem)?;
        for group in strongest_first(problem) {
            cover(problem, group, &mut draft, context)?;
        }
        Ok(Generated::new(draft.into_suite(), "packing"))
    }
}

fn cover<'p>(problem: &'p Problem, group: &Group, draft: &mut Draft<'p>, context: &Context) -> Result<(), Error> {
    let constraints = &problem.constraints;
    let table_bytes = Values::bytes(constraints, group);
    Draft::reserve(problem, group, table_bytes, context)?;
    let values = &Values::new(constraints, group, &mut draft.solver);
    let mut rows = Rows::new(constraints, values, draft);
    let mut packer = Packer::new(constraints, values, group.strength);
    for clique in &values.cliques {
        if group.strength == 2 {
            horizontal::grow(&mut rows, values, clique.clone());
        }
        for id in clique.clone() {
            let done = libm::pow(id as f64 / values.len() as f64, group.strength as f64);
            context.reserve(table_bytes + Draft::bytes(problem, rows.draft.len() as f64))?;
            context.checkpoint(done, rows.draft.len())?;
            packer.cover_tuples_ending_in(id, &mut rows);
        }
    }
    rows.finish();
    Ok(())
}
