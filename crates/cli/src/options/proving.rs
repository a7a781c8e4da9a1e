//! The options that say how to prove a check for every scope.

use std::sync::Arc;

use alnico_analyzer::SolverCommand;
use clap::{Args, ValueHint};

// A doc comment here would replace the description of each verb.
#[derive(Args)]
#[command(next_help_heading = "Proving")]
pub struct Proving {
    /// A predicate or assertion to use in the invariant. It is proved too. May be repeated.
    #[arg(long, value_name = "NAME")]
    lemma: Vec<String>,
    /// Infer nothing: the assertion and the lemmas are inductive together, or a counterexample to induction is shown.
    #[arg(long)]
    induction: bool,
    /// Signatures that keep the command's scope. `Int` and `seq` may be among them.
    #[arg(long, value_name = "SIG,...", value_delimiter = ',')]
    keep: Vec<String>,
    /// The SMT solver, or `none` [default: z3 or cvc5, if one is on the PATH].
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    smt: Option<SolverCommand>,
}

impl Proving {
    pub fn is_given(&self) -> bool {
        self.induction || self.smt.is_some() || !self.lemma.is_empty() || !self.keep.is_empty()
    }

    pub fn proving(&self) -> alnico_analyzer::Proving {
        let solver = self.smt.clone().or_else(SolverCommand::installed_smt_solver).filter(|it| it.program() != "none");
        alnico_analyzer::Proving {
            lemmas: self.lemma.clone(),
            is_by_induction: self.induction,
            kept: self.keep.iter().map(|name| name.trim().to_owned()).collect(),
            solver: solver.map(|solver| Arc::new(solver) as _),
        }
    }
}
