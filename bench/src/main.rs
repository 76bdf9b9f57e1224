//! Side-by-side measurements. Each prints a Markdown table; docs/performance.md holds the current ones.

mod baselines;
mod breadth;
mod comparison;
mod dialects;
mod fastca;
mod hard_rules;
mod harness;
mod limits;
mod peers;
mod plain;
mod process;
mod product_lines;
mod published;
mod real_faults;
mod scale;
mod search;
mod stress;
mod uniform;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use tway_datasets::Locator;
use tway_experiments::results::Hardware;
use tway_formats::{Features, Reading};

#[derive(Parser)]
struct Arguments {
    /// The folder of public data sets
    #[arg(long, env = "TWAY_DATA", value_name = "DIR")]
    data: PathBuf,
    /// The tway program [default: the one beside this program]
    #[arg(long, value_name = "PATH")]
    tway: Option<PathBuf>,
    /// Run only the cases whose model's name holds this text
    #[arg(long, default_value = "")]
    only: String,
    /// The models that tuning has seen, by the starts of their names [default: every other one]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    tuned_on: Vec<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// The coverage and scoring kernels against plain row-by-row loops, on one thread
    Plain,
    /// Whole processes against other generators, on one thread
    Peers(peers::Peers),
    /// Suite sizes against the published ones
    Published(published::Published),
    /// First suites, final suites and counts of the product lines, against Sammy's published figures
    ProductLines(product_lines::ProductLines),
    /// Suite sizes at the default effort against PICT's
    Pict(published::Pict),
    /// The time and memory that it takes to reach FastCA's size
    Fastca(fastca::FastCa),
    /// Suite sizes on uniform models against the best known
    Uniform(uniform::Uniform),
    /// IPOG-F's sizes against NIST's table
    IpogF,
    /// The six classic algorithms against CCAG's, as whole processes on one thread
    Ccag {
        /// CCAG-GEN-1.0.jar
        #[arg(long, value_name = "PATH")]
        jar: PathBuf,
        /// Run only the cases that CCAG's authors timed at under this many seconds
        #[arg(long, default_value_t = 40.0)]
        limit: f64,
        /// The most cases for each algorithm
        #[arg(long, default_value_t = 3)]
        cases: usize,
    },
    /// Rules that count, add and compare, at a usual size and at ten times that
    HardRules,
    /// How closely each command keeps to --time and --memory
    Limits {
        /// The folders whose models are tried
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Random models that mix all kinds of rule
    Stress {
        /// For how long
        #[arg(long, default_value_t = 30.0)]
        minutes: f64,
        /// The number of the first model, which is its seed
        #[arg(long, default_value_t = 0)]
        first: u64,
        /// The folder for the models that are slow
        #[arg(long, value_name = "DIR")]
        keep: PathBuf,
    },
    /// Two threads against one
    Threads,
    /// The largest jobs, with their time and memory
    Scale,
    /// Every command on a tiny input, a usual one and ten times that
    Breadth,
    /// The estimates and intervals of `tway order` against fresh suites, on real faults
    Advice,
    /// Seeded faults that are shaped like a real program's against that program's own
    Shaped,
    /// What polishing gains on real faults
    Polish,
    /// A study of a program's mutants against xargs running the same commands. It needs a C compiler
    Harness,
}

pub struct Bench {
    locator: Locator,
    tway: PathBuf,
    only: String,
    tuned_on: Vec<String>,
    scratch: tempfile::TempDir,
}

fn main() -> anyhow::Result<()> {
    tway_runner::process::supervise_if_asked();
    let Arguments { data, tway, only, tuned_on, command } = Arguments::parse();
    let tway = tway.unwrap_or(std::env::current_exe()?.with_file_name("tway")).canonicalize()?;
    // Sammy's figures leave out the auxiliary variables, and those of every other set do not.
    let features = matches!(command, Command::ProductLines(_)).then_some(Features::Leaves);
    let reading = Reading { features, ..Reading::default() };
    let locator = Locator { base: PathBuf::new(), data: Some(data.canonicalize()?), reading };
    let bench = Bench { locator, tway, only, tuned_on, scratch: tempfile::tempdir()? };
    println!("{}\n", Hardware::detect());
    match command {
        Command::Plain => rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| plain::run(&bench)),
        Command::Peers(peers) => peers.run(&bench),
        Command::Published(published) => published.run(&bench),
        Command::ProductLines(product_lines) => product_lines.run(&bench),
        Command::Pict(pict) => pict.run(&bench),
        Command::Fastca(fastca) => fastca.run(&bench),
        Command::Uniform(uniform) => uniform.run(&bench),
        Command::IpogF => baselines::ipog_f(&bench),
        Command::Ccag { jar, limit, cases } => baselines::ccag(&bench, &jar, limit, cases),
        Command::HardRules => hard_rules::run(&bench),
        Command::Limits { folders } => limits::run(&bench, &folders),
        Command::Stress { minutes, first, keep } => stress::run(&bench, minutes, first, &keep),
        Command::Threads => scale::threads(&bench),
        Command::Scale => scale::run(&bench),
        Command::Breadth => breadth::run(&bench),
        Command::Advice => real_faults::advice(&bench),
        Command::Shaped => real_faults::shaped(&bench),
        Command::Polish => real_faults::polish(&bench),
        Command::Harness => harness::run(&bench),
    }
}

pub fn print_heading(headings: &[&str]) {
    println!("| {} |\n|{}", headings.join(" | "), "---|".repeat(headings.len()));
}

pub fn print_row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value.ln(), count + 1.0));
    (sum / count).exp()
}

/// To three significant digits.
pub fn rounded(value: f64) -> String {
    tway_formats::words::significant(value).to_string()
}

pub fn milliseconds(time: std::time::Duration) -> String {
    rounded(1000.0 * time.as_secs_f64())
}
