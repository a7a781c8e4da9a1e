//! The engines that look for one proof of a whole command.

use std::sync::Arc;

use alnico_ir::{Command, Model, Sizes};

use super::engine::{Conclusion, Engine};
use super::prove::prove;
use crate::translate::system::System;
use crate::{Control, Limit, Options};

pub struct Prover {
    system: Arc<System>,
    symmetry: u32,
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
    pub engine: fn(&Arc<System>, &Options) -> Option<E>,
}

impl Prover {
    pub fn new(system: &Arc<System>, options: &Options) -> Prover {
        Prover { system: Arc::clone(system), symmetry: options.symmetry }
    }
}

impl Engine for Prover {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let proof = prove(&self.system, self.symmetry, control)?;
        Ok(proof.map(|proof| Conclusion::Proved(vec![proof])))
    }
}

impl<E: Engine> Engine for OnAbstraction<E> {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let Abstraction { model, command, sizes } = &*self.abstraction;
        let Ok(system) = System::translate(model, command, sizes, &self.options, None, control) else {
            return Ok(None);
        };
        (self.engine)(&Arc::new(system), &self.options).map_or(Ok(None), |mut engine| engine.run(control))
    }
}
