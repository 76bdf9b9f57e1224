//! Every command as a user calls it, on made-up inputs of three sizes.

use std::fmt::Write;

use anyhow::Result;
use rand::RngExt;
use tway_algorithms::{Cell, Condition, Model, SubModel, Value, seed};
use tway_formats::convert::{Target, convert};

use crate::dialects;
use crate::{Bench, milliseconds, print_heading, print_row};

/// Parameters, rows of the given suite, faults, and a study's repeats.
const SIZES: [(usize, usize, usize, usize); 3] = [(5, 10, 5, 2), (40, 1_000, 100, 10), (400, 10_000, 1_000, 100)];

/// Each is run with the files that [`write_inputs`] and the commands before it leave.
const COMMANDS: &[&str] = &[
    "check model.pict",
    "check casa.model",
    "check model.cnf",
    "convert model.pict --to acts -o model.acts",
    "convert model.pict --to acts-xml -o model.xml",
    "convert model.pict --to ctwedge -o model.ctw",
    "convert model.pict --to casa -o converted.model",
    "check model.acts",
    "check model.xml",
    "check model.ctw",
    "check model.csv",
    "generate model.pict -o small.tsv",
    "generate model.pict --extend small.tsv",
    "generate model.pict --previous small.tsv",
    "pict model.pict",
    "pict special.pict",
    "generate model.pict -a construct",
    "generate model.pict -a aetg",
    "generate model.pict -a oa",
    "generate model.pict -a anneal",
    "generate model.pict -a random --rows ROWS -o suite.tsv",
    "generate model.pict -a random --rows ROWS -o suite.csv",
    "generate model.pict -a random --rows ROWS -o suite.json",
    "generate model.pict -a random --rows ROWS -o suite.xlsx",
    "coverage model.pict suite.tsv",
    "coverage model.pict suite.csv",
    "coverage model.pict suite.json",
    "coverage model.pict suite.xlsx",
    "coverage model.pict suite.tsv --report coverage.html",
    "shrink model.pict suite.tsv -t 2",
    "prioritize model.pict suite.tsv",
    "detect model.pict suite.tsv --faults faults.toml",
    "detect model.pict suite.tsv --profile browser",
    "order model.pict --profile browser --target 0.9",
    "study run study.toml --out OUT",
    "report OUT",
];

/// Forbidden pairs at random, one for every two parameters. The first values always make a valid row.
fn model(domains: &[usize]) -> (Model, Vec<[Cell; 2]>) {
    let (mut model, mut rng) = (Model::from_domains(domains), seed::rng(domains.len() as u64));
    let mut pair = |first: usize| {
        let second = (first + rng.random_range(1..domains.len().min(9))) % domains.len();
        [first, second].map(|column| Cell { column, value: rng.random_range(1..domains[column] as u16) })
    };
    let pairs: Vec<[Cell; 2]> = (0..domains.len()).step_by(2).map(&mut pair).collect();
    model.rules = pairs.iter().map(|pair| (!Condition::tuple(pair)).into()).collect();
    (model, pairs)
}

fn write_inputs(bench: &Bench, parameters: usize, faults: usize, repeats: usize) -> Result<()> {
    let write = |name: &str, text: String| std::fs::write(bench.file(name), text);
    let domains: Vec<usize> = (0..parameters).map(|column| [2, 3, 2, 5, 4, 2, 7][column % 7]).collect();
    let (model, pairs) = model(&domains);
    write("model.pict", dialects::pict(&model)?)?;

    write("model.csv", convert(&Model::from_domains(&domains), Target::Csv, false)?.text)?;
    // Every tenth parameter has a negative value, and the first four are a sub-model.
    let mut special = Model { sub_models: vec![SubModel { columns: (0..4).collect(), strength: None }], ..model };
    for parameter in special.parameters.iter_mut().step_by(10) {
        parameter.values.push(Value { is_negative: true, ..Value::named("-1".into()) });
    }
    write("special.pict", dialects::pict(&special)?)?;

    let symbol = |cell: Cell| domains[..cell.column].iter().sum::<usize>() + usize::from(cell.value);
    write("casa.model", domains.iter().fold(format!("2\n{parameters}\n"), |text, size| format!("{text} {size}")))?;
    let (mut casa, mut dimacs) = (format!("{}\n", pairs.len()), format!("p cnf {parameters} {}\n", pairs.len()));
    for &[a, b] in &pairs {
        writeln!(casa, "2 - {} - {}", symbol(a), symbol(b))?;
        writeln!(dimacs, "-{} -{} 0", a.column + 1, b.column + 1)?;
    }
    write("casa.constraints", casa)?;
    write("model.cnf", dimacs)?;

    let (mut rng, mut text) = (seed::rng(1), String::new());
    for fault in 0..faults {
        let tests: Vec<String> = (0..=fault % 4)
            .map(|_| format!("[p{}] = {}", rng.random_range(0..parameters), rng.random_range(0..2)))
            .collect();
        writeln!(text, "[[fault]]\nname = \"f{fault}\"\nwhen = '{}'", tests.join(" AND "))?;
    }
    write("faults.toml", text)?;
    let models = r#"["checkout", "tls-server", "video-export"]"#;
    let study = format!(
        "name = \"breadth\"\nrepeats = {repeats}\nmodels = {models}\nalgorithms = [\"ipog\", \"aetg\", \"random\"]\nfaults.profile = \"browser\""
    );
    Ok(write("study.toml", study)?)
}

pub fn run(bench: &Bench) -> Result<()> {
    let mut table: Vec<Vec<String>> = COMMANDS.iter().map(|command| vec![format!("`{command}`")]).collect();
    for (parameters, rows, faults, repeats) in SIZES {
        write_inputs(bench, parameters, faults, repeats)?;
        for (command, cells) in COMMANDS.iter().zip(&mut table) {
            let command = command.replace("ROWS", &rows.to_string()).replace("OUT", &format!("out{repeats}"));
            let usage = bench.time_tway(&command.split(' ').collect::<Vec<_>>())?;
            cells.push(format!("{} ms, {} MiB", milliseconds(usage.wall), usage.peak_bytes >> 20));
        }
    }
    let sizes = SIZES.map(|(parameters, rows, faults, repeats)| {
        format!("{parameters} parameters, {rows} rows, {faults} faults, {repeats} repeats")
    });
    print_heading(&["Command", &sizes[0], &sizes[1], &sizes[2]]);
    table.iter().for_each(|cells| print_row(cells));
    Ok(())
}
