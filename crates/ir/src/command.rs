//! A question about a model.

use crate::{Model, Name, SigId, Span, TermId};

#[derive(Clone, Debug)]
pub struct Command {
    pub name: Name,
    pub kind: CommandKind,
    /// Speaks of the first state. A `run` asks for a trace where it holds, a `check` for one where it does not.
    pub formula: TermId,
    pub scopes: Scopes,
    pub time: Time,
    /// Whether the author expects an instance.
    pub expect: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandKind {
    Run,
    Check,
}

/// The scopes as written; [`crate::Sizes`] has what follows from them.
#[derive(Clone, Debug, Default)]
pub struct Scopes {
    pub overall: Option<u32>,
    /// May name `String`, but not `Int` or `seq/Int`.
    pub sigs: Vec<SigScope>,
    pub bitwidth: Option<u32>,
    pub max_seq: Option<u32>,
    /// Electrum 1 allows a scope on a `var` signature that is not top-level; Alloy 6 does not.
    pub may_scope_var_children: bool,
    /// The place of a `steps` scope on a static command, which is an error.
    pub steps_when_static: Option<Span>,
}

impl Scopes {
    /// For a command that states none.
    pub const DEFAULT_OVERALL: u32 = 3;
}

#[derive(Clone, Debug)]
pub struct SigScope {
    pub sig: SigId,
    pub size: u32,
    pub is_exact: bool,
    /// `size..last:step`
    pub growth: Option<Growth>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Growth {
    pub last: u32,
    pub step: u32,
}

/// What counts as a trace. Declarations and signature facts hold in each of its states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    /// One state; nothing is `var` and there is no temporal operator.
    Static,
    /// An infinite trace: some states, the last of which steps to one of them.
    Lasso(Steps),
    /// One state for each atom of `snapshots`, an exact and childless signature, in the order of its atoms.
    /// `step` holds from each state to the next and the last may be a dead end. Only `step` has primes.
    Path { snapshots: SigId, step: TermId },
    /// A finite run whose last state satisfies `end`. `step` holds from each state to the next; only it has primes.
    Run { step: TermId, end: TermId, steps: Steps },
}

/// How many states a trace has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Steps {
    pub min: u32,
    /// `None` for any number.
    pub max: Option<u32>,
}

/// What numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IntMode {
    /// Mathematical values; the bit width only says which integers exist as atoms.
    ///
    /// A number that must become an atom and does not fit is undefined, and so is a division by zero. So is any
    /// expression or comparison with an undefined operand (for a conditional: the condition or the branch taken).
    /// Connectives, quantifiers and temporal operators follow Kleene's logic, and an instance must be definitely
    /// true. A quantifier, comprehension or `sum` with a variable whose type [is integer](crate::Type::is_integer)
    /// skips the bindings for which its body is undefined.
    #[default]
    Exact,
    /// Two's complement at the bit width.
    Wrap,
}

/// The options that change what a model means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Semantics {
    pub ints: IntMode,
    /// How deep recursive calls nest before they are false, 0 or empty. Without it recursion is an error.
    pub unrolls: Option<u32>,
}

/// A side question whose answer may be a reason to doubt a command that passed.
#[derive(Clone, Debug)]
pub struct Question {
    pub model: Model,
    pub command: Command,
    /// The note applies if the command has an instance (`true`), or if it has none (`false`).
    pub applies_if_found: bool,
    pub note: Note,
}

/// A reason to doubt a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// `no-instance`, `deadlock`, `premise`, `overflow`, or one of the notation's own.
    pub code: &'static str,
    pub message: String,
    pub span: Span,
}

/// Why a command cannot be answered, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CommandError {
    pub message: String,
    pub span: Span,
}

/// The largest number that a scope can be written with.
const MAX_SCOPE: u32 = i32::MAX as u32;

impl Command {
    pub fn is_lasso(&self) -> bool {
        matches!(self.time, Time::Lasso(_))
    }

    /// Adds a scope, and keeps the defaults that a first scope on a signature would take away.
    pub fn add_scope(&mut self, sig: SigId, size: u32) {
        self.scopes.sigs.push(SigScope { sig, size, is_exact: true, growth: None, span: Span::default() });
        self.keep_default_scopes();
    }

    /// Gives the signatures without a scope the default, which Alloy does only while none has a scope.
    pub fn keep_default_scopes(&mut self) {
        let scopes = &mut self.scopes;
        if scopes.overall.is_none() && !scopes.sigs.is_empty() {
            scopes.overall = Some(Scopes::DEFAULT_OVERALL);
            scopes.max_seq = scopes.max_seq.or((scopes.bitwidth.unwrap_or(4) >= 4).then_some(4));
        }
    }

    /// Fails if converting its bounds has made one too large to write.
    pub fn within_limits(self) -> Result<Command, CommandError> {
        let steps = if let Time::Lasso(steps) = self.time { steps.max } else { None };
        match self.scopes.sigs.iter().map(|scope| scope.size).chain(steps).any(|size| size > MAX_SCOPE) {
            true => self.refuse(format!("it would need a bound past the limit of {MAX_SCOPE}")),
            false => Ok(self),
        }
    }

    pub fn refuse<T>(&self, message: impl Into<String>) -> Result<T, CommandError> {
        Err(CommandError { message: message.into(), span: self.name.span })
    }
}
