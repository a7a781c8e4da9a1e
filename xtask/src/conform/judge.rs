//! Compares one run with what was expected of it.

use alnico_formats::json::Verdict;

use super::cases::{Case, Expectation, Expected};
use crate::alnico::{Answer, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Finding {
    Agrees,
    /// A model without a row got an error with a location.
    Refused,
    /// There is an instance, but only outside the command's bound.
    BeyondBound,
    /// The verdict contradicts an annotation that the reference could not confirm.
    Doubtful,
    ToleratedTimeout,
    Timeout,
    Error,
    Disagrees,
}

impl Finding {
    pub fn is_failure(self) -> bool {
        matches!(self, Finding::Timeout | Finding::Error | Finding::Disagrees)
    }

    pub fn label(self) -> &'static str {
        match self {
            Finding::Agrees => "agree",
            Finding::Refused => "refused",
            Finding::BeyondBound => "beyond the bound",
            Finding::Doubtful => "doubtful",
            Finding::ToleratedTimeout => "left out for time",
            Finding::Timeout => "TIME-OUT",
            Finding::Error => "ERROR",
            Finding::Disagrees => "DISAGREE",
        }
    }
}

/// The finding and a line that explains it.
pub fn judge(case: &Case, run: &Run, tolerate_timeouts: bool) -> (Finding, String) {
    let agrees = (Finding::Agrees, String::new());
    let is_refusal = run.status == Some(2) && !run.complaint().contains("internal error");
    let mismatch = if case.is_unconfirmed { Finding::Doubtful } else { Finding::Disagrees };
    match (&case.expectation, run.decided()) {
        (Expectation::Loads | Expectation::LoadsOrIsRefused, _) if run.status == Some(0) => agrees,
        (Expectation::LoadsOrIsRefused, _) if is_refusal && is_located(case, run) => {
            (Finding::Refused, run.complaint())
        }
        (Expectation::Loads | Expectation::LoadsOrIsRefused, _) => (Finding::Error, run.complaint()),
        (Expectation::Rejected, _) if matches!(run.status, Some(0..=2)) => {
            let has_verdict = run.answers.iter().any(|answer| answer.verdict != Verdict::Error);
            if is_refusal && !has_verdict { agrees } else { (mismatch, "expected a rejection".into()) }
        }
        (Expectation::Answer(expected), Some(answer)) => difference(expected, answer).map_or(agrees, |d| (mismatch, d)),
        (Expectation::NoneWithin(steps), Some(answer)) if answer.verdict == Verdict::Sat => {
            let states = answer.states.unwrap_or(0);
            let is_within = steps.as_ref().is_some_and(|steps| steps.contains(&states));
            (if is_within { mismatch } else { Finding::BeyondBound }, format!("an instance of {states} states"))
        }
        (Expectation::NoneWithin(_), Some(_)) => agrees,
        _ if !run.gave_up() => (Finding::Error, run.complaint()),
        _ if tolerate_timeouts || case.is_unconfirmed => (Finding::ToleratedTimeout, run.complaint()),
        _ => (Finding::Timeout, run.complaint()),
    }
}

fn is_located(case: &Case, run: &Run) -> bool {
    let mut names = case.question.files.iter().filter_map(|file| file.file_name()?.to_str());
    names.any(|name| run.stderr.split(&format!("{name}:")).skip(1).any(|rest| rest.starts_with(char::is_numeric)))
}

fn difference(expected: &Expected, answer: &Answer) -> Option<String> {
    if answer.verdict != expected.verdict {
        return Some(format!("expected {:?}, got {:?}", expected.verdict, answer.verdict));
    }
    if let Some(states) = expected.states.filter(|states| answer.states != Some(*states)) {
        return Some(format!("expected {states} states, got {}", answer.states.unwrap_or(0)));
    }
    if let Some(count) = expected.count.filter(|count| answer.count != *count) {
        return Some(format!("expected {count} instances, got {}", answer.count));
    }
    let (code, is_wanted) = expected.note?;
    let is_given = answer.notes.iter().any(|note| note.code == code);
    (is_given != is_wanted).then(|| format!("expected {} note `{code}`", if is_wanted { "the" } else { "no" }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::alnico::Question;

    fn line((verdict, states): (&str, usize)) -> Answer {
        let line = serde_json::json!({
            "index": 0, "name": "A", "kind": "run", "verdict": verdict, "complete": true, "expected": true,
            "states": states, "count": 1, "notes": [], "millis": { "translate": 0, "solve": 0, "total": 0 },
            "instances": [],
        });
        serde_json::from_value(line).unwrap()
    }

    fn finding(expectation: Expectation, status: i32, answer: Option<(&str, usize)>) -> Finding {
        let case = Case { question: Question::default(), expectation, is_unconfirmed: false };
        let run = Run { answers: answer.into_iter().map(line).collect(), status: Some(status), ..Run::default() };
        judge(&case, &run, true).0
    }

    #[test]
    fn only_the_expected_answer_agrees() {
        let sat = || Expectation::Answer(Expected { verdict: Verdict::Sat, states: Some(2), count: None, note: None });
        assert_eq!(finding(sat(), 0, Some(("sat", 2))), Finding::Agrees);
        assert_eq!(finding(sat(), 0, Some(("sat", 3))), Finding::Disagrees);
        assert_eq!(finding(sat(), 1, Some(("unsat", 0))), Finding::Disagrees);
        assert_eq!(finding(sat(), 3, Some(("unknown", 0))), Finding::ToleratedTimeout);
        assert_eq!(finding(sat(), 0, None), Finding::Error);
    }

    #[test]
    fn a_crash_is_no_rejection() {
        assert_eq!(finding(Expectation::Rejected, 2, None), Finding::Agrees);
        assert_eq!(finding(Expectation::Rejected, 101, None), Finding::Error);
        assert_eq!(finding(Expectation::Rejected, 0, Some(("sat", 0))), Finding::Disagrees);
    }
}
