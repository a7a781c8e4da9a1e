//! What the analyzer needs from a model in any notation.

use std::sync::Arc;

use alnico_syntax::{Diagnostic, FileId, Sources};
use alnico_transform::port::{Part, Ported};

use super::Lowered;
use crate::{Heading, Resize};

/// A model that has been read and checked.
pub(crate) trait Frontend: Send + Sync {
    fn headings(&self) -> Vec<Heading>;

    /// The models that these of its commands are about, for a port.
    fn parts(&self, indices: &[usize]) -> Ported<Vec<Part>>;

    /// If the model has no commands, and a port cannot ask what stands in for them: the question that it asks.
    fn ported_default(&self) -> Option<Arc<dyn Lowered>> {
        None
    }

    fn resize(&mut self, resize: Resize);

    /// Gives these commands the `for ...` that `file` holds, and no `expect`. After an error they are of no use.
    fn rescope(&mut self, indices: &[usize], file: FileId, sources: &Sources, diagnostics: &mut Vec<Diagnostic>);

    /// With `unbounded`, a bound on the length of runs must not be built into the result.
    fn lower(&self, index: usize, unbounded: bool) -> Result<Arc<dyn Lowered>, Diagnostic>;
}
