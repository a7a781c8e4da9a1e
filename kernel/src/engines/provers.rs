//! The engines that look for one proof of a whole command.

use std::sync::Arc;

use alnico_ir::{Command, Model, Sizes};

use super::engine::{Conclusion, Engine};
use super::prove::prove;
use crate::translate::system::System;
use crate::{Control, Limit, Options};

pub struct Prover {
    pub system: Arc<System>,
    pub symmetry: u32,
}

/// A command that has a trace whenever the one being solved does, and suits the provers better.
pub struct Abstraction {
    pub model: Model,
    pub command: Command,
    pub sizes: Sizes,
}

pub struct AbstractProver {
    pub abstraction: Arc<Abstraction>,
    pub options: Options,
}

impl Engine for Prover {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let proof = prove(&self.system, self.symmetry, control)?;
        Ok(proof.map(|proof| Conclusion::Proved(vec![proof])))
    }
}

impl Engine for AbstractProver {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let Abstraction { model, command, sizes } = &*self.abstraction;
        let Ok(system) = System::translate(model, command, sizes, &self.options, None, control) else {
            return Ok(None);
        };
        Prover { system: Arc::new(system), symmetry: self.options.symmetry }.run(control)
    }
}
