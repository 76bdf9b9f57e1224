//! Progress bars. They are drawn only on a terminal, and only once a job has taken long enough to need one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tway::algorithms::generators::Monitor;
use tway::experiments::study::Progress;

const PATIENCE: Duration = Duration::from_millis(200);
const STEPS: f64 = 1000.0;

fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are well formed");
    let bar = ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(PATIENCE);
    }
    bar
}

pub struct GeneratorBar {
    started: Instant,
    bar: OnceLock<ProgressBar>,
    /// Set by a signal handler.
    pub interrupted: Arc<AtomicBool>,
}

impl GeneratorBar {
    pub fn new() -> Self {
        Self { started: Instant::now(), bar: OnceLock::new(), interrupted: Arc::default() }
    }
}

impl Monitor for GeneratorBar {
    fn is_cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    fn progress(&self, done: f64, rows: usize) {
        if self.started.elapsed() > PATIENCE {
            let bar = self.bar.get_or_init(|| bar(STEPS as u64, "{bar:40} {percent:>3}%  {msg} rows  {elapsed}"));
            if !bar.is_hidden() {
                bar.set_position((done * STEPS) as u64);
                bar.set_message(rows.to_string());
            }
        }
    }
}

pub struct StudyBar(ProgressBar);

impl StudyBar {
    pub fn new() -> Self {
        Self(bar(1, "{spinner} preparing the models  {elapsed}"))
    }
}

impl Progress for StudyBar {
    fn start(&self, runs: usize) {
        self.0.set_length(runs as u64);
        self.0.set_style(
            self.0
                .style()
                .template("{bar:40} {pos} of {len} runs  {elapsed}, about {eta} left")
                .expect("the template is well formed"),
        );
    }

    fn wait(&self) {
        self.0.suspend(say_waiting);
    }

    fn advance(&self, is_reused: bool) {
        // Counting a reused run as done would make the time left look too short.
        if is_reused { self.0.dec_length(1) } else { self.0.inc(1) }
    }
}

pub fn say_waiting() {
    crate::common::say("another tway is writing to this folder; waiting for it to end");
}

/// Does a job whose progress is not known, under a spinner.
pub fn waiting<T>(doing: &'static str, job: impl FnOnce() -> T) -> T {
    let _spinner = bar(1, "{spinner} {msg}  {elapsed}").with_message(doing);
    job()
}
