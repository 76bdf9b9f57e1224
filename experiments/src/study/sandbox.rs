//! Where one worker runs contestants as processes.

use std::io;

use super::attempt::{Attempt, Failure, RunOutput};
use crate::results::Status;
use tway_formats::words::excerpt;
use tway_runner::process::{Cores, Ending, Job, Supervisor, last_line, tail};

/// How much is kept of the end of an error output, or of an output that is no suite.
pub(super) const KEPT_BYTES: u64 = 64 << 10;

pub(super) struct WorkerSandbox<'a> {
    cores: &'a Cores,
    supervisor: Option<Supervisor>,
}

impl<'a> WorkerSandbox<'a> {
    pub fn new(cores: &'a Cores) -> Self {
        Self { cores, supervisor: None }
    }

    /// A supervisor with an empty scratch folder, so that no run finds another's files.
    pub fn begin(&mut self) -> io::Result<&Supervisor> {
        let supervisor = self.supervisor.take().map_or_else(Supervisor::start, Ok)?;
        supervisor.clear()?;
        Ok(self.supervisor.insert(supervisor))
    }

    /// Runs the job that was begun, on a core of its own. If it ends well, `collect` reads its suite from that file of the scratch folder.
    pub fn run(
        &mut self,
        job: Job,
        suite_file: &str,
        collect: impl FnOnce(&Supervisor, &mut Attempt) -> io::Result<Result<RunOutput, Failure>>,
    ) -> io::Result<Attempt> {
        let (supervisor, lease) = (self.supervisor.as_mut().expect("a job was begun"), self.cores.lease());
        let usage = supervisor.run(&Job { core: lease.as_ref().map(|lease| lease.cpu), ..job })?;
        drop(lease);
        let end = |name: &str| tail(&supervisor.file(name), KEPT_BYTES).unwrap_or_default();
        let chatter = if suite_file == Supervisor::OUTPUT { Vec::new() } else { end(Supervisor::OUTPUT) };
        let (printed, errors) = (end(suite_file), [chatter, end(Supervisor::ERRORS)].concat());
        let status = match usage.ending {
            Ending::OutOfTime => Status::Timeout,
            Ending::OutOfMemory => Status::OutOfMemory,
            Ending::Flooded => Status::Invalid,
            Ending::Exited(_) | Ending::Signalled(_) => Status::Crashed,
        };
        let mut why = format!("it {}", usage.ending);
        let text = String::from_utf8_lossy(&errors);
        if let Some(last) = last_line(&text).filter(|_| status == Status::Crashed) {
            why += &format!(": {}", excerpt(last));
        }
        let (cpu, elapsed, peak_bytes) = (Some(usage.cpu), usage.wall, Some(usage.peak_bytes));
        let mut attempt = Attempt { outcome: Err((status, why)), cpu, elapsed, peak_bytes, printed, errors };
        if usage.succeeded() {
            attempt.printed.clear();
            attempt.outcome = collect(supervisor, &mut attempt)?;
        }
        Ok(attempt)
    }
}
