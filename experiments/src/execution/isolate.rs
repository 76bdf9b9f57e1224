//! Finding the smallest combinations that fail: the minimal failure-causing schemas of Nie and Leung (ACM TOSEM 20, 2011).
//!
//! A passing row clears every combination in it. So the suspect in a failing row is its smallest combination that is in no
//! passing row, and further rows that hold the suspect either clear it or confirm it. Unlike changing one factor at a time,
//! this keeps to the rules and survives other faults. It ends when:
//!
//! - no cause is in a passing row;
//! - every failing row has a cause;
//! - each cause has failed in several rows that have no other: laid over passing rows, laid over the values that pass
//!   most often, and with every other parameter varied.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use tway_algorithms::constraints::Constraints;
use tway_algorithms::{Cell, Model};

use super::campaign::{Session, avoiding, retry};
use super::hitting::smallest_hitting_set;
use super::{Cause, Log, Member, Outcome, Part, Row, locked};
use crate::Error;

/// Probes that must fail to confirm a cause; and more after each round, whose passing rows are new ground.
const CONFIRMATIONS: usize = 8;
const CONFIRMATIONS_A_ROUND: usize = 3;
const MAX_CONFIRMATIONS: usize = 20;
/// Those that confirm that nothing passes.
const CONFIRMATIONS_OF_ALL: usize = 60;
/// How many of its failing rows must differ from the first in each parameter.
const VARIATIONS: usize = 2;
/// The share of the failing row that the first probes keep. If such a row passes it clears many suspects at once.
const KEPT: [f64; 2] = [0.75, 0.5];
const MAX_PROBES: usize = 100;
/// Draws in search of a valid row that has not been run.
const MAX_DRAWS: usize = 40;
/// Retries of a row on which a doubtful cause would rest.
const THOROUGH_RETRIES: usize = 12;

/// A negative value can hide a fault, so a row clears nothing in one that lacks its negative value.
fn speaks_for(model: &Model, row: &Row, origin: &Row) -> bool {
    Cell::of(&row.cells).all(|cell| !model.value(cell).is_negative || origin.cells[cell.column] == cell.value)
}

fn is_cleared(model: &Model, log: &Log, cause: &Cause) -> bool {
    let origin = &log.records[cause.origin];
    origin.observation.outcome != Outcome::Fail
        || log
            .with(Outcome::Pass)
            .any(|passed| cause.explains(&passed.row) && speaks_for(model, &passed.row, &origin.row))
}

fn suspect(model: &Model, log: &Log, origin: usize) -> Cause {
    let row = &log.records[origin].row;
    let unexplained: Vec<&Row> =
        log.with(Outcome::Fail).map(|record| &record.row).filter(|row| !log.explains(row)).collect();
    let whole = Cell::of(&row.cells).map(|cell| Part { cell, member: None });
    let members = row.texts.iter().map(|(column, text)| Part {
        cell: Cell { column: *column, value: row.cells[*column] },
        member: Some(Member::One(text.clone())),
    });
    let mut parts: Vec<Part> = whole.chain(members).collect();
    parts.sort_by_cached_key(|part| {
        (part.member.is_some(), std::cmp::Reverse(unexplained.iter().filter(|row| row.has(part)).count()))
    });
    let passing = log.with(Outcome::Pass).filter(|passed| speaks_for(model, &passed.row, row));
    let lacking: Vec<Vec<usize>> =
        passing.map(|passed| (0..parts.len()).filter(|&part| !passed.row.has(&parts[part])).collect()).collect();
    let mut parts: Vec<Part> = smallest_hitting_set(&lacking).into_iter().map(|part| parts[part].clone()).collect();
    parts.sort_by_key(|part| part.cell);
    Cause { parts, is_confirmed: false, origin, probes: 0 }
}

/// The value of each column that the most passing rows have. It need not be a valid row.
fn safest(model: &Model, passing: &[&Row]) -> Option<Row> {
    let mut counts: Vec<Vec<usize>> = model.domains().into_iter().map(|values| vec![0; values]).collect();
    passing
        .iter()
        .flat_map(|row| Cell::of(&row.cells))
        .for_each(|cell| counts[cell.column][usize::from(cell.value)] += 1);
    let commonest = |own: &Vec<usize>| (0..own.len()).rev().max_by_key(|&value| own[value]).unwrap_or(0) as u16;
    (!passing.is_empty()).then(|| Row { cells: counts.iter().map(commonest).collect(), texts: Vec::new() })
}

enum Finding {
    /// It is cleared, or other causes account for all its rows.
    Dropped,
    Stands {
        is_confirmed: bool,
    },
}

impl Session<'_> {
    pub(super) fn isolate(&mut self) -> Result<(), Error> {
        let (model, shared) = (self.campaign.model, self.campaign.log);
        // The causes before this one have been examined since the list last changed.
        let mut next = 0;
        loop {
            let mut log = locked(shared);
            let standing: Vec<Cause> =
                log.causes.iter().filter(|cause| !is_cleared(model, &log, cause)).cloned().collect();
            next = if standing.len() < log.causes.len() { 0 } else { next };
            log.causes = standing;
            if log.is_out_of_budget {
                return Ok(());
            } else if next < log.causes.len() {
                drop(log);
                match self.examine(next)? {
                    Finding::Stands { is_confirmed } => {
                        locked(shared).causes[next].is_confirmed = is_confirmed;
                        next = if is_confirmed && self.widen(next)? { 0 } else { next + 1 };
                    }
                    Finding::Dropped => (_, next) = (locked(shared).causes.remove(next), 0),
                }
                continue;
            }
            let is_open =
                |record: &super::Record| record.observation.outcome == Outcome::Fail && !log.explains(&record.row);
            let Some(origin) = log.records.iter().position(is_open) else {
                log.causes.sort_by_cached_key(|cause| (cause.parts.len(), cause.cells()));
                return Ok(());
            };
            let cause = suspect(model, &log, origin);
            let is_doubtful = cause.parts.len() > 3 || log.with(Outcome::Flaky).next().is_some();
            // The newest goes first: the others need another look only if it stands.
            log.causes.insert(0, cause);
            drop(log);
            next = 0;
            self.recheck(origin, is_doubtful)?;
        }
    }

    fn recheck(&mut self, origin: usize, is_thorough: bool) -> Result<(), Error> {
        let (campaign, mut record) = (self.campaign, locked(self.campaign.log).records[origin].clone());
        retry(
            campaign.subject,
            &mut record,
            if campaign.retries > 0 && is_thorough { THOROUGH_RETRIES.max(campaign.retries) } else { campaign.retries },
        )?;
        let mut log = locked(campaign.log);
        log.records[origin] = record;
        if log.records[origin].observation.outcome == Outcome::Flaky {
            (campaign.on_record)(&log.records[origin])
        } else {
            Ok(())
        }
    }

    /// Runs rows that hold one cause and no other, until it is cleared or confirmed, or there are no more.
    fn examine(&mut self, number: usize) -> Result<Finding, Error> {
        let (model, shared) = (self.campaign.model, self.campaign.log);
        let mut others = locked(shared).causes.clone();
        let cause = others.remove(number);
        let (origin, cells) =
            (locked(shared).records[cause.origin].row.clone(), cause.parts.iter().map(|part| part.cell));
        let rules = avoiding(model, others.iter())?.map(|(_, constraints)| constraints);
        let rules = rules.filter(|rules| rules.solver().is_feasible(cells.clone()));
        let is_other = |row: &Row| others.iter().any(|other| other.explains(row));
        let mut variable = Vec::new();
        if let Some(rules) = &rules {
            let (mut solver, is_open) =
                (rules.solver(), |column: &usize| cells.clone().all(|cell| cell.column != *column));
            let mut differs = |cell: Cell| {
                cell.value != origin.cells[cell.column]
                    && !model.value(cell).is_negative
                    && solver.is_feasible(cells.clone().chain([cell]))
            };
            variable.extend(
                (0..origin.cells.len()).filter(is_open).filter(|&column| rules.cells(column).any(&mut differs)),
            );
        }
        for attempt in 0.. {
            let log = locked(shared);
            let probes = log.causes[number].probes;
            if is_cleared(model, &log, &cause) {
                return Ok(Finding::Dropped);
            }
            let evidence: Vec<&Row> = log
                .with(Outcome::Fail)
                .map(|record| &record.row)
                .filter(|row| cause.explains(row) && !is_other(row))
                .collect();
            let variations =
                |column: usize| evidence.iter().filter(|row| row.cells[column] != origin.cells[column]).count();
            let unvaried: Vec<usize> =
                variable.iter().copied().filter(|&column| variations(column) < VARIATIONS).collect();
            let bases: Vec<&Row> = log
                .with(Outcome::Pass)
                .map(|record| &record.row)
                .filter(|row| !model.is_negative_row(&row.cells))
                .collect();
            // Where many faults overlap, a harmless value passes only beside the safest of the others.
            let safest = safest(model, &bases).zip(rules.as_ref()).map(|(safest, rules)| {
                let probe =
                    Probe { cause: &cause, origin: &origin, bases: vec![&safest], unvaried: Vec::new(), kept: 0.0 };
                self.draw(&probe, rules, 0)
            });
            let is_untried = |row: &Row| {
                attempt < 3
                    && probes >= KEPT.len()
                    && !is_other(row)
                    && log.records.iter().all(|record| record.row.cells != row.cells)
            };
            let safest = safest.filter(is_untried);
            let needed = (CONFIRMATIONS + CONFIRMATIONS_A_ROUND * log.rounds.len()).min(MAX_CONFIRMATIONS);
            let is_enough = probes >= if cause.parts.is_empty() { CONFIRMATIONS_OF_ALL } else { needed }
                && evidence.len() >= CONFIRMATIONS / 2;
            let is_confirmed = is_enough && unvaried.is_empty() && safest.is_none();
            if is_confirmed || log.is_out_of_budget || attempt == MAX_PROBES {
                return Ok(Finding::Stands { is_confirmed });
            }
            let probe = Probe {
                cause: &cause,
                origin: &origin,
                bases,
                unvaried,
                kept: KEPT.get(probes).copied().unwrap_or(0.0),
            };
            let fresh = |rules| {
                (0..MAX_DRAWS).find_map(|draw| {
                    Some(self.draw(&probe, rules, draw)).filter(|row| !self.seen.contains(row) && !is_other(row))
                })
            };
            let Some(row) = safest.or_else(|| rules.as_ref().and_then(fresh)) else {
                let is_needed =
                    log.with(Outcome::Fail).any(|record| cause.explains(&record.row) && !is_other(&record.row));
                let is_confirmed = variable.iter().all(|&column| variations(column) > 0);
                drop(log);
                if !is_needed {
                    break;
                } else if !is_enough {
                    self.recheck(cause.origin, true)?;
                }
                return Ok(Finding::Stands { is_confirmed });
            };
            drop(log);
            locked(shared).causes[number].probes += 1;
            self.run_rows(vec![row], None)?;
        }
        Ok(Finding::Dropped)
    }

    /// A valid row with the cause. Its other cells are mostly a passing row's, which seldom brings in another fault; later
    /// draws stray further.
    fn draw(&mut self, probe: &Probe, rules: &Constraints, draw: usize) -> Row {
        let (model, Probe { cause, origin, unvaried, .. }, rng) = (self.campaign.model, probe, &mut self.rng);
        let news = |row: &&&Row| unvaried.iter().filter(|&&column| row.cells[column] != origin.cells[column]).count();
        let base = (0..4).filter_map(|_| probe.bases.choose(rng)).max_by_key(news).copied();
        let straying = if base.is_some() { (draw as f64 / 20.0).min(1.0) } else { 1.0 };
        let mut columns: Vec<usize> = (0..origin.cells.len())
            .filter(|&column| cause.parts.iter().all(|part| part.cell.column != column))
            .collect();
        columns.shuffle(rng);
        // Under rules, the columns that most need to change get the first choice.
        columns.sort_by_key(|column| probe.kept > 0.0 || unvaried.binary_search(column).is_err());

        let (mut cells, mut solver): (Vec<Cell>, _) =
            (cause.parts.iter().map(|part| part.cell).collect(), rules.solver());
        let member = |part: &Part| match part.member.as_ref()? {
            Member::One(text) => Some((part.cell.column, text.clone())),
            Member::Between(span) => Some((part.cell.column, span.text(rng.random_range(0..span.len())))),
        };
        let mut texts: Vec<_> = cause.parts.iter().filter_map(member).collect();
        let mut bound: Vec<Cell> = cells.clone();
        for column in columns {
            let is_stuck = probe.kept == 0.0
                && unvaried.binary_search(&column).is_ok()
                && base.is_some_and(|base| base.cells[column] == origin.cells[column]);
            let source = match () {
                _ if rng.random_bool(probe.kept * (1.0 - straying)) => Some(*origin),
                _ if rng.random_bool(if is_stuck { 0.5f64.max(straying) } else { straying }) => None,
                _ => base,
            };
            let mut values: Vec<Cell> = rules.cells(column).collect();
            values.shuffle(rng);
            values.sort_by_key(|&cell| {
                let is_wanted = source
                    .map_or(!is_stuck || cell.value != origin.cells[column], |row| row.cells[column] == cell.value);
                (model.value(cell).is_negative, !is_wanted)
            });
            let mut fits =
                |cell: &Cell| !rules.binds(column) || solver.is_feasible(bound.iter().chain([cell]).copied());
            let cell = values.into_iter().find(&mut fits).expect("the cells so far are feasible");
            texts.extend(
                source
                    .filter(|row| row.cells[column] == cell.value)
                    .and_then(|row| Some((column, row.text(column)?.clone()))),
            );
            bound.extend(rules.binds(column).then_some(cell));
            cells.push(cell);
        }
        cells.sort_unstable();
        self.completed(Row { cells: cells.iter().map(|cell| cell.value).collect(), texts })
    }
}

struct Probe<'a> {
    cause: &'a Cause,
    origin: &'a Row,
    /// The passing rows without a negative value.
    bases: Vec<&'a Row>,
    /// Ascending.
    unvaried: Vec<usize>,
    kept: f64,
}
