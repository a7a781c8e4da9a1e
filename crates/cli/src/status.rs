//! Exit statuses.

use alnico_formats::json::Verdict;

/// How the program ends. Of several, the last listed here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    AsExpected,
    Unknown,
    Unexpected,
    Error,
    /// The reader of standard output has gone.
    BrokenPipe,
    Interrupted,
}

impl Status {
    /// Of one command. `is_cut_short` says that it has no verdict, or fewer instances than were asked for.
    pub fn of_command(verdict: Verdict, is_expected: bool, is_cut_short: bool) -> Status {
        match verdict {
            Verdict::Error => Status::Error,
            Verdict::Sat | Verdict::Unsat if !is_expected => Status::Unexpected,
            _ if is_cut_short => Status::Unknown,
            _ => Status::AsExpected,
        }
    }

    pub fn code(self) -> u8 {
        match self {
            Status::AsExpected => 0,
            Status::Unexpected => 1,
            Status::Error => 2,
            Status::Unknown => 3,
            // What a shell reports for SIGINT and SIGPIPE.
            Status::Interrupted => 130,
            Status::BrokenPipe => 141,
        }
    }
}

/// A failure whose diagnostics have been shown.
#[derive(Debug, thiserror::Error)]
#[error("the model has errors")]
pub struct AlreadyReported;
