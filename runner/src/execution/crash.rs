//! Errors that a program did not catch. Its runtime then ends it with an exit code like any other, so only what the
//! runtime prints tells such a crash from a rejection.

/// The line that describes an uncaught error of Python, Java, Rust, Go, Node.js, .NET, Ruby or PHP, or a shell's report
/// of a program that it could not run or that a signal ended. `output` is what a program printed that exited with `code`.
pub(super) fn uncaught_error(code: i32, output: &str) -> Option<String> {
    if code == 0 {
        return None;
    }
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let runtimes = [java_and_others, rust, go, node];
    let described = python(code, &lines).or_else(|| runtimes.iter().find_map(|find| find(&lines)));
    described.or_else(|| shell(code))
}

/// The part of such a line that names the error's type. Its message may mention other types.
pub(super) fn error_type(description: &str) -> &str {
    if is_ruby(description) {
        return description.rsplit_once('(').map_or(description, |(_, name)| name);
    }
    let openings = ["Unhandled Exception: ", "Uncaught "];
    let after_opening = openings.iter().find_map(|opening| description.split_once(opening));
    let is_opening = |(before, _): &(&str, &str)| before.is_empty() || before.trim_end().ends_with("Fatal error:");
    let rest = after_opening.filter(is_opening).map_or(description, |(_, rest)| rest);
    rest.split_once(':').map_or(rest, |(name, _)| name)
}

fn is_ruby(line: &str) -> bool {
    line.contains(":in ") && line.ends_with("Error)")
}

/// A traceback with any other exit code than 1 was printed by a program that caught the error.
fn python(code: i32, lines: &[&str]) -> Option<String> {
    let is_frame =
        |line: &&str| line.trim_start_matches([' ', '|']).starts_with("File \"") && line.contains("\", line ");
    let last_frame = lines.iter().rposition(is_frame).filter(|_| code == 1)?;
    let plain = lines[last_frame..].iter().copied().find(|line| !line.starts_with(' '));
    // A group of errors is drawn in a box, whose outermost bar is two spaces in.
    let group = || lines.iter().filter_map(|line| line.strip_prefix("  | ")).rfind(|line| !line.starts_with(' '));
    let error = plain.or_else(group).or(lines.last().copied())?;
    Some(error.to_string())
}

fn java_and_others(lines: &[&str]) -> Option<String> {
    let openings = ["Exception in thread \"", "Unhandled exception. ", "Unhandled Exception: "];
    let is_report = |line: &&&str| {
        openings.iter().any(|opening| line.starts_with(opening))
            || line.contains("Fatal error: Uncaught ")
            || is_ruby(line)
    };
    lines.iter().find(is_report).map(ToString::to_string)
}

fn rust(lines: &[&str]) -> Option<String> {
    let place = lines.iter().position(|line| line.starts_with("thread '") && line.contains(" panicked at "))?;
    Some(format!("{} {}", lines[place], lines.get(place + 1).unwrap_or(&"")))
}

fn go(lines: &[&str]) -> Option<String> {
    let place = lines.iter().position(|line| line.starts_with("panic: ") || line.starts_with("fatal error: "))?;
    let has_stack = lines[place..].iter().any(|line| line.starts_with("goroutine ") && line.ends_with("]:"));
    has_stack.then(|| lines[place].into())
}

/// It prints the line that threw with a caret below, then the error, and then its own version.
fn node(lines: &[&str]) -> Option<String> {
    let is_version = |line: &&str| {
        line.strip_prefix("Node.js v").is_some_and(|rest| rest.split('.').all(|part| part.parse::<u32>().is_ok()))
    };
    let end = lines.iter().position(is_version)?;
    let caret = lines[..end].iter().rposition(|line| line.trim().chars().all(|character| character == '^'));
    let stack = || lines[..end].iter().position(|line| line.starts_with("    at "))?.checked_sub(1);
    Some(lines[caret.map(|caret| caret + 1).or_else(stack)?].into())
}

/// A script that wraps the program passes on what became of it: POSIX gives 126 and 127, and 128 plus a signal's number.
fn shell(code: i32) -> Option<String> {
    let what = match code {
        126 | 127 => "a command that could not be run",
        132 => "SIGILL",
        134 => "SIGABRT",
        135 => "SIGBUS",
        136 => "SIGFPE",
        137 => "SIGKILL",
        139 => "SIGSEGV",
        _ => return None,
    };
    Some(format!("exit code {code} is a shell's report of {what}"))
}

#[cfg(test)]
mod tests {
    use super::{error_type, uncaught_error};

    #[test]
    fn an_errors_type_is_told_from_its_message() {
        let lines = [
            "KeyError: 'ValueError' object",
            "Exception in thread \"main\" a.KeyError: ValueError",
            "Unhandled Exception: A.KeyError: ValueError",
            "PHP Fatal error:  Uncaught KeyError: ValueError in p.php:1",
            "p.rb:1:in 'f': ValueError (KeyError)",
        ];
        for name in lines.map(error_type) {
            assert!(name.contains("KeyError") && !name.contains("ValueError"), "{name}");
        }
    }

    #[test]
    fn each_runtimes_report_is_a_crash() {
        let reports = [
            (
                1,
                "Traceback (most recent call last):\n  File \"p.py\", line 1, in <module>\n    1/0\nZeroDivisionError: division by zero\n",
                "ZeroDivisionError",
            ),
            (1, "  File \"p.py\", line 1\n    if\n      ^\nSyntaxError: invalid syntax\n", "SyntaxError"),
            (
                1,
                "Exception in thread \"main\" java.lang.ArithmeticException: / by zero\n\tat P.main(P.java:1)\n",
                "ArithmeticException",
            ),
            (
                101,
                "\nthread 'main' (4711) panicked at p.rs:1:9:\nattempt to divide by zero\nnote: run with\n",
                "divide by zero",
            ),
            (
                2,
                "panic: runtime error: integer divide by zero\n\ngoroutine 1 [running]:\nmain.main()\n",
                "divide by zero",
            ),
            (
                1,
                "p.js:1\nnull.x\n     ^\n\nTypeError: Cannot read\n    at Object.<anonymous> (p.js:1:6)\n\nNode.js v26.1.0\n",
                "TypeError",
            ),
            (
                1,
                "  + Exception Group Traceback (most recent call last):\n  |   File \"p.py\", line 1, in f\n  | ExceptionGroup: two\n  +-+-- 1 --\n    | KeyError: 1\n    +----\n",
                "ExceptionGroup",
            ),
            (139, "", "SIGSEGV"),
        ];
        for (code, output, part) in reports {
            assert!(uncaught_error(code, output).is_some_and(|error| error.contains(part)), "{output}");
            assert_eq!(uncaught_error(0, output), None);
        }
    }

    #[test]
    fn a_programs_own_complaint_is_none() {
        let caught = "Traceback (most recent call last):\n  File \"p.py\", line 1, in <module>\nValueError: no\n";
        for (code, output) in
            [(2, caught), (1, "Error: N must be above 0\n"), (1, "fatal error: no input\n"), (1, "needs Node.js v20\n")]
        {
            assert_eq!(uncaught_error(code, output), None, "{output}");
        }
    }
}
