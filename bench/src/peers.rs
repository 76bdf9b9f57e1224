//! tway's generators against other programs: whole process, CPU time, one thread, every suite checked.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use tway_formats::LoadedModel;

use crate::dialects;
use crate::{Bench, geometric_mean, milliseconds, print_heading, print_row, rounded};

#[derive(clap::Args)]
pub struct Peers {
    /// PICT's program
    #[arg(long, value_name = "PATH")]
    pict: Option<PathBuf>,
    /// LibreCA's single-threaded program, libreca-s, built with constraints
    #[arg(long, value_name = "PATH")]
    libreca: Option<PathBuf>,
    /// SamplingCA's program
    #[arg(long, value_name = "PATH")]
    samplingca: Option<PathBuf>,
    /// A peer is stopped after this many seconds on a case
    #[arg(long, default_value_t = 30)]
    limit: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    rows: usize,
    cpu: Duration,
}

/// Pairs of a peer's entry and tway's on one case.
#[derive(Default)]
struct Tally(Vec<(Entry, Entry)>);

impl Tally {
    fn add(&mut self, peer: Option<Entry>, ours: Option<Entry>, at_least: Duration) {
        self.0.extend(peer.filter(|peer| peer.cpu >= at_least).zip(ours));
    }

    fn print(&self, what: &str) {
        let ratios = || self.0.iter().map(|(peer, ours)| peer.cpu.div_duration_f64(ours.cpu));
        let times = |ratio: f64| format!("{}×", rounded(ratio));
        let rows =
            |side: fn(&(Entry, Entry)) -> Entry| self.0.iter().map(|pair| side(pair).rows).sum::<usize>().to_string();
        if let Some(least) = ratios().reduce(f64::min) {
            let mean = geometric_mean(ratios());
            let larger = self.0.iter().filter(|(peer, ours)| ours.rows > peer.rows).count();
            print_row(&[
                what.into(),
                self.0.len().to_string(),
                times(mean),
                times(least),
                rows(|pair| pair.1),
                rows(|pair| pair.0),
                larger.to_string(),
            ]);
        }
    }
}

fn cell(entry: Option<Entry>) -> String {
    entry.map_or("–".into(), |entry| format!("{} in {}", entry.rows, milliseconds(entry.cpu)))
}

/// The distinct models and strengths in the data folder's `sizes/peers-measured.csv`.
fn cases(bench: &Bench) -> Result<Vec<(String, usize)>> {
    let path = bench.data("sizes/peers-measured.csv");
    let mut cases = Vec::new();
    for record in csv::Reader::from_path(path)?.into_records() {
        let record = record?;
        let case = (record[0].to_owned(), record[1].parse()?);
        if !cases.contains(&case) && !case.0.starts_with("features/") && case.0.contains(&bench.only) {
            cases.push(case);
        }
    }
    Ok(cases)
}

impl Peers {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let ours = |name: &str, loaded: &LoadedModel, strength: usize, algorithm: &str| -> Result<Option<Entry>> {
            let cpu = bench
                .time_tway(&["generate", name, "-t", &strength.to_string(), "-a", algorithm, "--threads", "1"])?
                .cpu;
            Ok(Some(Entry { cpu, rows: bench.confirmed_rows("stdout", "", loaded, strength)? }))
        };
        let theirs = |program: &Option<PathBuf>,
                      arguments: &[&str],
                      (file, header): (&str, &str),
                      loaded: &LoadedModel,
                      strength|
         -> Result<Option<Entry>> {
            let Some(program) = program else { return Ok(None) };
            let Some(usage) = bench.time(&program.canonicalize()?, arguments, Duration::from_secs(self.limit))? else {
                return Ok(None);
            };
            let rows = bench
                .confirmed_rows(file, header, loaded, strength)
                .inspect_err(|error| eprintln!("{}: {error}", program.display()));
            Ok(rows.ok().map(|rows| Entry { rows, cpu: usage.cpu }))
        };
        let [mut libreca_long, mut libreca_all, mut pict_ipog, mut pict_aetg, mut pict_start, mut sampling] =
            <[Tally; 6]>::default();

        println!(
            "Each cell is rows in milliseconds. A dash is a program that failed, ran out of time or was not run.\n"
        );
        print_heading(&["Model", "t", "tway ipog", "LibreCA", "PICT", "tway aetg"]);
        for (name, strength) in cases(bench)?.into_iter().filter(|_| self.pict.is_some() || self.libreca.is_some()) {
            let loaded = bench.locator.load(&name)?;
            std::fs::write(bench.file("model.pict"), dialects::pict(&loaded.model)?)?;
            std::fs::write(bench.file("model.cocoa"), dialects::libreca(&loaded.model))?;
            let ipog = ours(&name, &loaded, strength, "ipog")?;
            let rules = if loaded.model.rules.is_empty() { "-n" } else { "-c" };
            let libreca = theirs(
                &self.libreca,
                &["model.cocoa", "-s", &strength.to_string(), rules, "-o", "rows"],
                ("rows", ""),
                &loaded,
                strength,
            )?;
            let pict =
                theirs(&self.pict, &["model.pict", &format!("/o:{strength}")], ("stdout", ""), &loaded, strength)?;
            let aetg = if pict.is_some_and(|pict| pict.cpu.as_secs() >= 1) {
                ours(&name, &loaded, strength, "aetg")?
            } else {
                None
            };
            libreca_long.add(libreca, ipog, Duration::from_millis(25));
            libreca_all.add(libreca, ipog, Duration::ZERO);
            pict_ipog.add(pict, ipog, Duration::from_secs(1));
            pict_aetg.add(pict, aetg, Duration::from_secs(1));
            pict_start.add(pict.filter(|_| name == "3^4"), ipog, Duration::ZERO);
            print_row(&[name, strength.to_string(), cell(ipog), cell(libreca), cell(pict), cell(aetg)]);
        }

        println!();
        print_heading(&["Pairwise suite of", "tway ipog", "SamplingCA"]);
        for name in bench
            .locator
            .expand("features/*")?
            .into_iter()
            .filter(|name| self.samplingca.is_some() && name.contains(&bench.only))
        {
            let loaded = bench.locator.load(&name)?;
            std::fs::write(bench.file("model.cnf"), &loaded.source.text)?;
            let header =
                loaded.model.parameters.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(" ");
            let arguments =
                ["-input_cnf_path", "model.cnf", "-output_testcase_path", "rows", "-use_formula_simplification", "0"];
            let (first, peer) = (
                ours(&name, &loaded, 2, "ipog")?,
                theirs(&self.samplingca, &arguments, ("rows", &header), &loaded, 2)?,
            );
            sampling.add(peer, first, Duration::ZERO);
            print_row(&[name, cell(first), cell(peer)]);
        }

        println!();
        print_heading(&[
            "Comparison",
            "Cases",
            "Geometric mean",
            "Least ratio",
            "tway's rows",
            "The peer's rows",
            "Cases with more rows",
        ]);
        libreca_long.print("IPOG against LibreCA, where that needs 25 ms");
        libreca_all.print("IPOG against LibreCA, everywhere");
        pict_ipog.print("IPOG against PICT, where that needs 1 s");
        pict_aetg.print("AETG against PICT, where that needs 1 s");
        pict_start.print("Start-up against PICT, on 3^4");
        sampling.print("Against SamplingCA");
        Ok(())
    }
}
