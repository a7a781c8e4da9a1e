//! Why a command has no verdict.

use std::panic::{AssertUnwindSafe, catch_unwind};

use alnico_ir::CommandError;
use alnico_kernel::{Control, Failure, Limit};
use alnico_syntax::{Diagnostic, Span};

use super::with_large_stack;

/// Why a command has no verdict.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// The command is wrong, or this program is.
    #[error("{}", .0.message)]
    Error(Diagnostic),
    /// The search was cut short.
    #[error(transparent)]
    Stopped(#[from] Limit),
    /// There is no counterexample, but on some instance of the facts this part of the assertion has no value.
    #[error("the assertion is undefined on an instance of the facts")]
    Undefined(Span),
    /// There is neither a proof for every scope nor a counterexample.
    #[error("{message}")]
    Unproved {
        /// What stands in the way.
        message: String,
        /// Its place, unless this is a generated one.
        span: Span,
    },
}

/// Runs the kernel on a large stack, and makes a panic an internal error of the command at `span`.
pub(crate) fn guarded<T>(
    span: Span,
    control: &Control,
    work: impl FnOnce(&Control) -> Result<T, Fault>,
) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(|| with_large_stack(|| work(control)))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Fault::internal(text.unwrap_or("a panic"), span))
    })
}

impl Fault {
    pub(crate) fn internal(what: &str, span: Span) -> Fault {
        let diagnostic = Diagnostic::error(span, format!("internal error: {what}"));
        Fault::Error(diagnostic.with_help("this is a bug in alnico, not in the model"))
    }

    /// The part of the model at fault, if it is known.
    pub fn span(&self) -> Option<Span> {
        let span = match self {
            Fault::Error(diagnostic) => diagnostic.span,
            Fault::Stopped(Limit::Size { span, .. }) | Fault::Undefined(span) | Fault::Unproved { span, .. } => *span,
            Fault::Stopped(_) => return None,
        };
        (!span.is_generated()).then_some(span)
    }
}

impl From<CommandError> for Fault {
    fn from(error: CommandError) -> Fault {
        Fault::Error(Diagnostic::error(error.span, error.message))
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Fault {
        match failure {
            Failure::Error(error) => error.into(),
            Failure::Stopped(limit) => limit.into(),
        }
    }
}
