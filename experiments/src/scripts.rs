//! A state machine's paths as test scripts: a line a step, with values for the events' parameters.

use std::collections::HashMap;

use tway_algorithms::classes::Choice;
use tway_algorithms::constraints::Constraints;
use tway_algorithms::generators::{self, Settings, Unmonitored};
use tway_algorithms::machine::{Criterion, Event, Machine, Step};
use tway_algorithms::{Error, Group, Model, Problem, Suite};
use tway_formats::suite::as_shown;

const MAX_STEPS: f64 = 5e6;

pub struct Scripts {
    pub paths: usize,
    pub header: Vec<String>,
    pub steps: Vec<Vec<String>>,
}

/// Rows that cover an event's parameters. Only its own columns count.
fn variants(event: &Event, model: &Model, strength: usize, settings: &Settings) -> Result<Suite, Error> {
    if event.columns.is_empty() {
        return Ok(Suite::new(0));
    }
    let group = Group { columns: event.columns.clone(), strength: strength.min(event.columns.len()) };
    let problem = Problem { groups: vec![group], ..Problem::lower(model, &Constraints::compile(model)?, 1)? };
    let auto = generators::by_name("auto").expect("it is registered");
    Ok(generators::run_and_fill(auto, &problem, settings, &Unmonitored)?.suite)
}

/// For transitions and pairs, the parameters of each transition's event are covered at `strength` by that transition alone.
pub fn scripts(
    machine: &Machine,
    model: &Model,
    criterion: Criterion,
    strength: usize,
    settings: &Settings,
) -> Result<Scripts, Error> {
    Group::all(strength, strength).validate()?;
    let suites =
        machine.events.iter().map(|event| variants(event, model, strength, settings)).collect::<Result<Vec<_>, _>>()?;
    let tests = if criterion == Criterion::Invalid {
        machine.invalid().len()
    } else {
        machine.transitions.iter().map(|one| suites[one.event].len().max(1)).sum()
    };
    // A test takes at most a whole path, and in a large machine nearly that.
    let amount =
        if criterion == Criterion::Invalid { tests as f64 * machine.depth(false) as f64 } else { tests as f64 };
    if amount > MAX_STEPS {
        return Err(Error::TooLarge { amount, unit: "steps", limit: MAX_STEPS });
    }
    let paths = machine.paths(criterion, &suites.iter().map(Suite::len).collect::<Vec<_>>());
    let refusals: HashMap<_, _> = machine.refused.iter().map(|one| ((one.0, one.1), &*one.2)).collect();
    let (mut turns, mut steps) = (HashMap::new(), Vec::new());
    for (path, (number, &step)) in
        (1..).zip(&paths).flat_map(|(path, steps)| (1..).zip(steps).map(move |step| (path, step)))
    {
        let (state, event, action, next, response) = match step {
            Step::Take(own) => {
                let own = &machine.transitions[own];
                (own.state, own.event, &*own.action, own.next, "Accept")
            }
            Step::Refuse { state, event } => {
                (state, event, refusals.get(&(state, event)).copied().unwrap_or_default(), state, "Reject")
            }
        };
        let mut values = vec![String::new(); model.parameters.len()];
        if !suites[event].is_empty() {
            let turn = turns.entry((state, event)).and_modify(|turn| *turn += 1).or_insert(0);
            let row = suites[event].select([*turn % suites[event].len()]);
            let texts = model.draw_members(
                &row,
                Vec::new(),
                Choice::Drawn,
                settings.seed.wrapping_add((steps.len() as u64) << 32),
            );
            let (names, row) = as_shown(model, &row, &texts)?;
            machine.events[event].columns.iter().for_each(|&column| {
                values[column] = names.parameters[column].values[usize::from(row.row(0)[column])].name.clone()
            });
        }
        let before =
            [path.to_string(), number.to_string(), machine.states[state].clone(), machine.events[event].name.clone()];
        steps.push(
            before
                .into_iter()
                .chain(values)
                .chain([response.into(), action.into(), machine.states[next].clone()])
                .collect(),
        );
    }
    let own = |name: &str| {
        if model.parameters.iter().any(|parameter| parameter.name == name) { format!("({name})") } else { name.into() }
    };
    let names = model.parameters.iter().map(|parameter| parameter.name.clone());
    let header = ["Path", "Step", "State", "Event"]
        .map(own)
        .into_iter()
        .chain(names)
        .chain(["Expected", "Action", "Next state"].map(own))
        .collect();
    Ok(Scripts { paths: paths.len(), header, steps })
}
