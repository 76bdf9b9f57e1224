//! Whether a program did what the model expects.

use tway_datasets::same_number;

use super::Outcome;
use crate::process::Ending;

/// Results that an exit code can show: 0 for the first list, and any other for the second.
const ACCEPTING: [&str; 7] = ["accept", "accepted", "pass", "ok", "success", "valid", "allow"];
const REJECTING: [&str; 8] = ["reject", "rejected", "fail", "failure", "error", "invalid", "refuse", "deny"];

pub(super) struct Expectation<'a> {
    /// One for each result column. `?` is not known.
    pub results: Vec<&'a str>,
    /// All the results that the model has.
    pub known: &'a [String],
    pub is_negative: bool,
    /// Whether the results were stated with negative values in mind. PICT's are not.
    pub are_stated: bool,
}

pub(super) fn are_same(a: &str, b: &str) -> bool {
    let (a, b) = (a.trim(), b.trim());
    a.to_lowercase() == b.to_lowercase() || same_number(a).is_some_and(|number| same_number(b) == Some(number))
}

fn is_among(words: &[&str], result: &str) -> bool {
    words.iter().any(|word| are_same(word, result))
}

impl Expectation<'_> {
    /// `answer` is the last line of standard output. Returns the outcome, and unless that is a pass, why.
    pub fn judge(&self, ending: Ending, answer: &str) -> (Outcome, String) {
        let Ending::Exited(code) = ending else { return (Outcome::Fail, format!("it {ending}")) };
        let verdict =
            |holds: bool, why: String| if holds { (Outcome::Pass, String::new()) } else { (Outcome::Fail, why) };
        let (results, wanted) = (&self.results[..], self.results.join(", "));
        let is_answered = self.known.iter().any(|known| !known.is_empty() && are_same(known, answer));
        let is_refusal = results.iter().any(|result| is_among(&REJECTING, result));
        if self.is_negative && (!self.are_stated || results.iter().all(|result| is_among(&REJECTING, result))) {
            return verdict(code != 0 || is_among(&REJECTING, answer), "it accepted an invalid value".into());
        }
        match results {
            [] => verdict(code == 0, format!("it {ending}")),
            [only] if !is_answered && (is_refusal || is_among(&ACCEPTING, only)) => {
                verdict((code != 0) == is_refusal, format!("expected {wanted}, and it {ending}"))
            }
            _ => {
                let mut fields = answer.split('\t').chain(std::iter::repeat(""));
                let agrees = results.iter().all(|result| {
                    are_same(result, if results.len() == 1 { answer } else { fields.next().unwrap_or_default() })
                        || *result == "?"
                });
                match () {
                    _ if !agrees && code == 0 => {
                        verdict(false, format!("expected {wanted}, and it printed {answer:?}"))
                    }
                    _ if !agrees => {
                        verdict(false, format!("expected {wanted}, and it printed {answer:?} and {ending}"))
                    }
                    _ if results.contains(&"?") => {
                        (Outcome::Unknown, format!("no result is expected; it printed {answer:?} and {ending}"))
                    }
                    _ => verdict(
                        code == 0 || is_refusal || self.is_negative,
                        format!("it printed {answer:?}, but {ending}"),
                    ),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Outcome::{Fail, Pass, Unknown};

    #[test]
    fn a_printed_result_counts_before_the_exit_code_and_a_crash_is_never_a_refusal() {
        let known = ["Accept", "Reject", "5", ""].map(String::from);
        let cases: [(&[&str], bool, i32, &str, Outcome); 20] = [
            (&["too big"], true, 0, "Too big", Pass),
            (&["too big"], true, 1, "fine", Fail),
            (&["12345678901234567890"], false, 0, "12345678901234567000", Fail),
            (&[], false, 0, "anything", Pass),
            (&[], false, 1, "", Fail),
            (&[], true, 2, "", Pass),
            (&[], true, 0, "", Fail),
            (&["Accept"], true, 1, "", Pass),
            (&["Accept"], false, 0, "done", Pass),
            (&["Accept"], false, 0, "reject", Fail),
            (&["Accept"], false, 1, "Accept", Fail),
            (&["Reject"], false, 0, "Reject", Pass),
            (&["Reject"], false, 1, "", Pass),
            (&["Reject"], false, 0, "", Fail),
            (&["Reject"], false, 1, "Accept", Fail),
            (&["5"], false, 0, "5.0", Pass),
            (&["5"], false, 5, "", Fail),
            (&["5", ""], false, 0, "5", Pass),
            (&["5", "?"], false, 0, "6\tX", Fail),
            (&["?"], false, 1, "", Unknown),
        ];
        for (results, is_negative, code, answer, outcome) in cases {
            let expectation = Expectation {
                results: results.into(),
                known: &known,
                is_negative,
                are_stated: results.contains(&"too big"),
            };
            assert_eq!(expectation.judge(Ending::Exited(code), answer).0, outcome, "{results:?} {code} {answer}");
            assert!(
                [Ending::Signalled(11), Ending::OutOfTime]
                    .iter()
                    .all(|&ending| expectation.judge(ending, answer).0 == Fail)
            );
        }
    }
}
