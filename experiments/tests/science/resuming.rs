//! What a folder keeps, and what is done again.

use std::path::Path;

use tway_algorithms::generators::{Algorithm, Context, Generated, Generator, Kind};
use tway_algorithms::{Error as AlgorithmError, Problem};
use tway_experiments::Error;
use tway_experiments::results::{Results, Status};
use tway_experiments::study::{Finished, Options, Plan, Study};
use tway_formats::Source;

use crate::without_times;

/// Panics on one model, and never ends on another.
struct Unreliable;

impl Generator for Unreliable {
    fn generate(&self, problem: &Problem, context: &mut Context) -> Result<Generated, AlgorithmError> {
        assert_ne!(problem.columns(), 3, "a planted panic");
        while problem.columns() == 5 {
            context.checkpoint(0.0, 0)?;
        }
        Algorithm::named("ipog").unwrap().generator.generate(problem, context)
    }
}

fn run(base: &Path, out: &str, text: &str, options: Options) -> Result<Finished, Error> {
    let added = [Algorithm { name: "unreliable", kind: Kind::Covering, generator: &Unreliable }];
    let study = Study::parse(&Source::new("study.toml", text), base.into(), &added)?;
    Plan::new(&study, None, 1 << 30)?.run(&base.join(out), options, &())
}

#[test]
fn only_the_runs_that_a_change_affects_are_done_again_and_none_is_stale() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let mut text = "name = 's'\nrepeats = 2\nmodels = ['m.pict', '2^4']\nalgorithms = ['ipog', 'long', 'random']\n\
                    algorithm.long = { uses = 'anneal', effort = 1 }\nmodel.'m.pict'.faults.file = 'f.toml'"
        .to_owned();
    let mut fresh = 0;
    // Makes a change, and gives the runs generated, measured again and reused.
    let mut after = |old: &str, new: &str| {
        text = text.replace(old, new);
        fresh += 1;
        let [resumed, whole] =
            ["out", &format!("fresh-{fresh}")].map(|out| run(folder.path(), out, &text, Options::default()).unwrap());
        assert_eq!(Results::read(resumed.folder.path()).unwrap(), resumed.results);
        assert_eq!(without_times(resumed.results), without_times(whole.results));
        [resumed.work.generated, resumed.work.measured_again, resumed.work.reused]
    };
    write("m.pict", "a: 1, 2\nb: 1, 2\nc: 1, 2");
    write("f.toml", "[[fault]]\nname = 'f'\nwhen = '[a] = 1'");
    assert_eq!(after("", ""), [16, 0, 0]);
    assert_eq!(after("name = 's'", "name = 's'\ntimeout_s = 500\nanalysis.alpha = 0.01"), [0, 0, 16]);
    write("m.pict", "# The same model.\na:1,2\nb:1,2\nc:1,2");
    assert_eq!(after("", ""), [0, 0, 16]);
    write("m.pict", "a: 1, 2\nb: 1, 2\nc: 1, 2\nIF [a] = 1 THEN [b] = 1;");
    assert_eq!(after("", ""), [8, 0, 8]);
    write("m.pict", "a: 1 | one, 2\nb: 1, 2\nc: 1, 2\nIF [a] = 1 THEN [b] = 1;");
    assert_eq!(after("", ""), [8, 0, 8]);
    write("f.toml", "[[fault]]\nname = 'f'\nwhen = '[a] = 1 AND [b] = 1 AND [c] = 2'");
    assert_eq!(after("", ""), [0, 8, 8]);
    assert_eq!(after("effort = 1", "effort = 2"), [4, 0, 12]);
    assert_eq!(after("repeats = 2", "repeats = 3"), [8, 0, 16]);
    assert_eq!(after("'ipog', ", ""), [0, 0, 12]);
    assert_eq!(after("['long'", "['ipog', 'long'"), [0, 0, 24]);
    assert_eq!(after("repeats = 3", "repeats = 3\nprioritize = true"), [12, 0, 12]);
    assert_eq!(after("repeats = 3", "repeats = 3\nseed = 9"), [24, 0, 0]);
}

#[test]
fn a_panic_or_an_endless_generator_fails_its_own_runs_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let text = "name = 's'\nrepeats = 1\nmodels = ['2^3', '2^4', '2^5']\nalgorithms = ['unreliable', 'ipog']\nalgorithm.unreliable.timeout_s = 1";
    let first = run(folder.path(), "out", text, Options::default()).unwrap().results;
    let statuses: Vec<Status> = first.tables.runs.iter().map(|run| run.status).collect();
    assert_eq!(statuses, [Status::Crashed, Status::Ok, Status::Ok, Status::Ok, Status::Timeout, Status::Ok]);
    assert!(first.tables.runs[0].recipe.contains("a planted panic"));
    assert_eq!(run(folder.path(), "out", text, Options::default()).unwrap().results, first);
    let generated = |text: &str, retry_failed| {
        run(folder.path(), "out", text, Options { retry_failed, shard: None }).unwrap().work.generated
    };
    assert_eq!([generated(text, true), generated(&format!("{text}.1"), false), generated(text, false)], [2, 1, 0]);
}

#[test]
fn a_folder_that_holds_something_else_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let attempt = |out: &str, name: &str, shard: &str| {
        let text = format!("name = '{name}'\nrepeats = 1\nmodels = ['2^3']\nalgorithms = ['ipog']");
        run(folder.path(), out, &text, Options { shard: shard.parse().ok(), retry_failed: false })
            .map(drop)
            .map_err(|error| error.to_string())
    };
    attempt("out", "a", "").unwrap();
    assert!(attempt("out", "b", "").unwrap_err().contains("the results of the study “a”"));
    assert!(attempt("out", "a", "1/2").is_err());
    attempt("part", "a", "1/2").unwrap();
    assert!(attempt("part", "a", "2/2").unwrap_err().contains("shard 1 of the study “a”"));
    for name in ["runs.csv", "journal.bin", "study.json"] {
        let own = folder.path().join(format!("holds-{name}"));
        std::fs::create_dir(&own).unwrap();
        std::fs::write(own.join(name), "mine").unwrap();
        assert!(attempt(&format!("holds-{name}"), "a", "").unwrap_err().contains("other files"));
        assert_eq!((own.read_dir().unwrap().count(), std::fs::read(own.join(name)).unwrap()), (1, b"mine".into()));
    }
}
