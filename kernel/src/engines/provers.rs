//! The engines that look for one proof of a whole command.

use std::sync::Arc;

use alnico_ir::{Command, Model, Sizes};

use super::bounded::Follower;
use super::engine::{Conclusion, Engine};
use super::prove::prove;
use crate::translate::system::System;
use crate::{Certifier, Control, Levers, Limit, Options};

pub struct Prover {
    system: Arc<System>,
    symmetry: u32,
    certifier: Option<Certifier>,
    /// Without it, the prover concludes only that there is no trace.
    follower: Option<Follower>,
}

/// A command that has a trace whenever the one being solved does, and suits the provers better.
pub struct Abstraction {
    pub model: Model,
    pub command: Command,
    pub sizes: Sizes,
}

/// Runs an engine that can only prove on the translation of an abstraction.
pub struct OnAbstraction<E> {
    pub abstraction: Arc<Abstraction>,
    pub options: Options,
    pub engine: fn(&Arc<System>, &Options, Option<Follower>) -> E,
}

impl Prover {
    pub fn new(system: &Arc<System>, options: &Options, follower: Option<Follower>) -> Prover {
        let follower = follower.filter(|_| options.levers.has(Levers::PROVERS_PATHS));
        Prover {
            system: Arc::clone(system),
            symmetry: options.symmetry,
            certifier: options.certifier.clone(),
            follower,
        }
    }
}

impl Engine for Prover {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let slice = self.system.within_influence(control)?;
        for system in slice.iter().chain([&*self.system]) {
            let mut found = None;
            let mut follow = |path, ending| {
                let Some(follower) = &self.follower else { return Ok(false) };
                found = follower.follow(path, ending, control)?;
                Ok(found.is_some())
            };
            if let Some(proof) = prove(system, self.symmetry, self.certifier.as_ref(), &mut follow, control)? {
                return Ok(Some(Conclusion::Proved(vec![proof])));
            }
            if let Some(found) = found {
                return Ok(Some(Conclusion::Trace(found)));
            }
        }
        Ok(None)
    }
}

impl<E: Engine> Engine for OnAbstraction<E> {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let Abstraction { model, command, sizes } = &*self.abstraction;
        let Ok(system) = System::translate(model, command, sizes, &self.options, None, control) else {
            return Ok(None);
        };
        (self.engine)(&Arc::new(system), &self.options, None).run(control)
    }
}
