//! Jobs under a supervisor. A supervisor is a second copy of the program, so this test has a `main` of its own. It holds for
//! the process code of every system.

#[cfg(not(unix))]
fn main() {}

#[cfg(unix)]
fn main() {
    use std::time::Duration;

    use tway_runner::process::{Ending, Job, Supervisor, supervise_if_asked};

    supervise_if_asked();
    let mut supervisor = Supervisor::start().unwrap();
    let output = supervisor.file(Supervisor::OUTPUT);
    let shell = |script: &str, seconds| Job::new(["sh", "-c", script], Duration::from_secs_f64(seconds));
    let printed = || std::fs::read_to_string(&output).unwrap();

    assert_eq!(supervisor.run(&shell("echo hello; exit 3", 60.0)).unwrap().ending, Ending::Exited(3));
    assert_eq!(printed(), "hello\n");
    assert_eq!(supervisor.run(&shell("kill -SEGV $$", 60.0)).unwrap().ending, Ending::Signalled(11));
    assert!(supervisor.run(&Job::new(["no-such-program-anywhere"], Duration::from_secs(60))).is_err());

    let hungry = Job { memory: 20 << 20, ..shell("text=x; while :; do text=$text$text; sleep 0.02; done", 60.0) };
    assert_eq!(supervisor.run(&hungry).unwrap().ending, Ending::OutOfMemory);

    // The time limit ends the job's children too. One that has ended may stay listed as a zombie, with no command line.
    assert_eq!(supervisor.run(&shell("sleep 600 & echo $!; wait", 2.0)).unwrap().ending, Ending::OutOfTime);
    let command_line = format!("/proc/{}/cmdline", printed().trim());
    let has_ended = || {
        std::thread::sleep(Duration::from_millis(10));
        std::fs::read(&command_line).unwrap_or_default().is_empty()
    };
    assert!(std::iter::repeat_with(has_ended).take(6000).any(|has_ended| has_ended));
}
