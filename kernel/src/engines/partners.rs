//! The engines that put the questions of the bounded search to further solvers.

use std::sync::Arc;

use super::bounded::Bounded;
use super::engine::{Conclusion, Engine};
use crate::sat::Board;
use crate::translate::system::System;
use crate::{Control, Limit, Options};

/// It concludes nothing itself: what it finds goes to the bounded search, by way of the board.
pub struct Cubes(pub Arc<Board>);

/// A bounded search with other options.
pub struct Rival(pub Bounded);

/// A bounded search that also breaks the symmetry among given atoms. The lead cannot, since it must list as different the
/// instances that such a renaming makes.
pub struct Renamer {
    pub system: Arc<System>,
    pub options: Options,
}

/// A bounded search of the goal's cone of influence, which can only show that there is no trace.
pub struct Sliced {
    pub system: Arc<System>,
    pub options: Options,
}

impl Engine for Cubes {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        self.0.help(control).map(|()| None)
    }
}

impl Engine for Rival {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        self.0.run(&control.unwatched())
    }
}

impl Engine for Renamer {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let classes = self.system.layout.given_classes();
        tracing::debug!(?classes, "given atoms");
        if classes.is_empty() || self.options.symmetry == 0 {
            return Ok(None);
        }
        let mut system = System::clone(&self.system);
        system.layout.classes.extend(classes);
        Rival(Bounded::new(Arc::new(system), self.options.clone())).run(control)
    }
}

impl Engine for Sliced {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        // With most of the latches it would be no quicker than the lead.
        let is_small = |slice: &System| 3 * slice.latches.len() <= 2 * self.system.latches.len();
        let Some(slice) = self.system.within_influence(control)?.filter(is_small) else { return Ok(None) };
        let conclusion = Rival(Bounded::new(Arc::new(slice), self.options.clone())).run(control)?;
        Ok(conclusion.filter(|conclusion| matches!(conclusion, Conclusion::NoneWithinBound)))
    }
}
