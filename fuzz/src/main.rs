//! Feeds the reader that `READER` names. No input may make it panic, hang or swell. NUL bytes part an input into the
//! several files or arguments that some readers take.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use tway_datasets::Locator;
use tway_experiments::results::{Results, replay};
use tway_experiments::study::Study;
use tway_formats::convert::Target;
use tway_formats::pict::{self, Options};
use tway_formats::{LoadedModel, Source, faults, outcomes, parse_model, suite};

const MODEL: &str = "Plan: trial|free, plus, ~none\nRate: 1.0, 2.5\nPay: card, bank transfer\n$Result: ok, refused";

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER names a reader"));
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static LOADED: LazyLock<LoadedModel> = LazyLock::new(|| parse_model(Source::new("model", MODEL)).unwrap());

/// Writes each part to a file, and returns the folder.
fn write(names: &[&str], text: &str) -> &'static Path {
    for (name, part) in names.iter().zip(text.split('\0').chain(std::iter::repeat(""))) {
        let path = FOLDER.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, part).unwrap();
    }
    FOLDER.path()
}

/// Loads a model, and writes it in one other format if it is small.
fn load(name: &str, files: &[&str], text: &str) {
    let locator = Locator { data: Some(write(files, text).into()), ..Locator::default() };
    let is_small = |loaded: &LoadedModel| loaded.model.domains().iter().sum::<usize>() < 200;
    if let Some(loaded) = locator.load(name).ok().filter(is_small) {
        _ = loaded.compile();
        _ = loaded.convert(Target::ALL[text.len() % Target::ALL.len()].0, true);
    }
}

/// Adds a frame that checks to a stored journal, and replays some of its runs. Random bytes would never pass the checksum.
fn journal(payload: &[u8]) {
    static STORED: LazyLock<(Vec<u8>, Vec<String>)> = LazyLock::new(|| {
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../experiments/tests/science/stored/v2");
        for file in stored.read_dir().unwrap().flatten() {
            std::fs::copy(file.path(), FOLDER.path().join(file.file_name())).unwrap();
        }
        let runs = Results::read(&stored).unwrap().tables.runs;
        (
            std::fs::read(stored.join("journal.bin")).unwrap(),
            runs.iter().take(3).map(|run| run.run.to_string()).collect(),
        )
    });
    let (frames, runs) = &*STORED;
    let head = [*b"\xF7tw2", (payload.len() as u32).to_le_bytes(), crc32fast::hash(payload).to_le_bytes()];
    std::fs::write(FOLDER.path().join("journal.bin"), [frames, head.as_flattened(), payload].concat()).unwrap();
    _ = runs.iter().try_for_each(|run| replay(FOLDER.path(), run).map(drop));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match std::str::from_utf8(bytes) {
    _ if *READER == "journal" => journal(bytes),
    Ok(text) => read(text),
    Err(_) => {}
});

fn read(text: &str) {
    match READER.as_str() {
        "study" => drop(Study::parse(&Source::new("study", text), FOLDER.path().into(), &[])),
        // The format is told by content, so the seeds decide which reader is reached.
        "pict" | "acts" | "xml" | "ctwedge" | "dimacs" | "uvl" | "featureide" | "sxfm" | "shape" | "toml" => {
            load("m.txt", &["m.txt"], text)
        }
        "casa" => load("m.model", &["m.model", "m.constraints"], text),
        "spreadsheet" => load("m.csv", &["m.csv"], text),
        "wu2020" => load("wu2020/make", &WU2020, text),
        "jhipster" => load("jhipster", &["jhipster/results.csv"], text),
        "medeiros2016" => load("medeiros2016/0", &["medeiros2016/faults.jsonl"], text),
        "lenient" => {
            let parts: Vec<&str> = text.split('\0').collect();
            _ = Options::parse(&parts[1..]).map(|options| pict::read(Source::new("m", parts[0]), options.syntax));
        }
        "suite" => {
            let (path, lenient) = (write(&["suite"], text).join("suite"), Options::parse(&["/c"]).unwrap().syntax);
            let input = tway_formats::files::read(&path).unwrap();
            _ = suite::Reader::new(&LOADED.model).read(&input);
            _ = suite::Reader::new(&LOADED.model).with_syntax(lenient).allowing_changes().read(&input);
            _ = outcomes::read(&input, &LOADED.model, None);
        }
        "sample" => {
            let model = parse_model(Source::new("model", "p cnf 3 1\n1 -2 0")).unwrap().model;
            _ = suite::parse(Source::new("sample", text), &model);
        }
        "faults" => drop(faults::parse(&Source::new("faults", text), &LOADED.model)),
        other => panic!("there is no reader {other}"),
    }
}

const WU2020: [&str; 4] = [
    "wu2020/subject/make.model",
    "wu2020/subject-bugs/make.bug",
    "wu2020/matrices/make_2.data",
    "wu2020/testsuites/make/10_1.0_2_ct.ca",
];
