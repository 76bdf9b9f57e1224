//! The program as users run it. Ignored tests read the public data in `TWAY_DATA`, and `inputs/` beside it.

mod commands;
#[cfg(target_os = "linux")]
mod contestants;
mod corpus;
mod design;
mod downloads;
mod evidence;
mod features;
mod hard_rules;
mod inputs;
#[cfg(unix)]
mod interruptions;
mod keeping;
#[cfg(unix)]
mod manual;
#[cfg(target_os = "linux")]
mod mutants;
mod papers;
mod pict;
mod product_lines;
mod reports;
#[cfg(target_os = "linux")]
mod running;
#[cfg(target_os = "linux")]
mod wrong_answers;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Child, Output, Stdio};

use assert_cmd::Command;
use serde_json::Value;

const TWAY: &str = env!("CARGO_BIN_EXE_tway");

/// A folder to run commands in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| std::fs::write(desk.0.path().join(name), text).unwrap());
        desk
    }

    /// Words are split at spaces.
    fn run(&self, line: &str, input: &str) -> Output {
        Command::from_std(self.command(line)).write_stdin(input).output().unwrap()
    }

    fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(TWAY);
        command.args(line.split(' ')).current_dir(self.0.path()).env_remove("TWAY_DATA").env("NO_PROXY", "127.0.0.1");
        command.env("DESK", self.0.path());
        command
    }

    fn spawn(&self, line: &str) -> Child {
        self.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// The rows of a CSV file, each by its headings.
    fn table(&self, name: &str) -> Vec<BTreeMap<String, String>> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// Standard output and standard error of a command that must exit with this code.
    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> (String, String) {
        let output = self.run(line, "");
        let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "tway {line}\n{error}");
        (out, error)
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.exits(0, &format!("{line} --json")).0).unwrap()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

/// The processes that descend from a command of this desk.
#[cfg(target_os = "linux")]
fn processes_in(desk: &Desk) -> usize {
    let mark = format!("DESK={}\0", desk.0.path().display());
    let environments =
        std::fs::read_dir("/proc").unwrap().flatten().flat_map(|process| std::fs::read(process.path().join("environ")));
    environments.filter(|bytes| String::from_utf8_lossy(bytes).contains(&mark)).count()
}

/// Waits for something that must happen, however slow the machine.
#[track_caller]
fn eventually(mut has_happened: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !has_happened() {
        assert!(started.elapsed().as_secs() < 120, "it never happened");
        std::thread::sleep(std::time::Duration::from_micros(300));
    }
}

fn data() -> PathBuf {
    std::env::var_os("TWAY_DATA").expect("TWAY_DATA names the folder of public data").into()
}

/// The rows under a header.
fn rows(suite: &str) -> usize {
    suite.lines().count() - 1
}
