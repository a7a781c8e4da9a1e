//! Text typed into the evaluator, which may name states, events, transitions and variables as a property does.

use alnico_alloy::Checked;
use alnico_ir::{TermId, Type, VarId};
use alnico_syntax::{Diagnostic, Sources};

use crate::check::properties::Rewriter;
use crate::lower::{Clock, Controls};
use crate::parse::parse_expression;
use crate::{Method, System};

/// Under `tcmc`, the value of each moment that holds its snapshot.
pub(crate) const SNAPSHOT_VALUE: &str = "snapshot";

impl System {
    /// Like [`Checked::check_expression`] on `checked`, which is a copy of the system's own.
    pub fn check_expression(
        &self,
        checked: &mut Checked,
        text: &str,
        names: &[(String, VarId)],
        sources: &mut Sources,
    ) -> Result<(TermId, Type), Vec<Diagnostic>> {
        let (file, mut diagnostics) = (sources.add("input", text), Vec::new());
        let mut expr = parse_expression(sources, file, &mut diagnostics);
        let controls = Controls::new(&self.chart, &self.behaviour);
        let mut rewriter = Rewriter::new(&controls, self.method, &self.declared);
        let clock = if self.method == Method::Tcmc { Clock::At(SNAPSHOT_VALUE) } else { Clock::Now };
        // A variable of the statechart must move in time, which the value of its name in one moment would not.
        let locals = names.iter().map(|(name, _)| name.clone()).filter(|name| self.chart.named(name).next().is_none());
        if let Some(expr) = &mut expr {
            rewriter.query(expr, locals.clone().collect(), clock);
        }
        diagnostics.append(&mut rewriter.diagnostics);
        checked.check_parsed(expr, names, sources, diagnostics)
    }
}
