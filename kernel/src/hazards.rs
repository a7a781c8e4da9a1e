//! What can rule a trace out for a reason that the model's author did not write, and the questions about it.

use alnico_ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hazard {
    /// With exact integers, a number that is no atom is needed as one, or is equated with a relation.
    Misfit,
    /// With exact integers, a division by zero.
    ZeroDivisor,
    /// A call past the recursion depth.
    Recursion,
}

/// A place where the translation could not rule a hazard out. Only a [`Probe`] tells whether it can occur.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub hazard: Hazard,
    pub span: Span,
    /// A misfit here makes an equation false. Anywhere else it is undefined.
    pub is_equation: bool,
}

/// What the translation of a command came across.
#[derive(Clone, Debug, Default)]
pub struct Hazards {
    pub sites: Vec<Site>,
    /// The bit width that holds the command's literals and counts.
    pub given_width: u32,
    /// The bit width that holds every value that a number at one of the sites could have.
    pub computed_width: u32,
}

/// A question that takes the place of the command's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// Is there a run, however it would go on, whose last state or step is ruled out only by this hazard?
    ///
    /// It errs towards yes. Its traces are no instances of the command, and may hold made-up numbers.
    Occurs {
        hazard: Hazard,
        /// Only at this site.
        place: Option<Span>,
        /// Whether it counts where a quantifier over integers skips the binding, and is the easier to meet for that.
        counts_skipped: bool,
        /// For a [path](alnico_ir::Time::Path): ask about what is said of all its snapshots, and not about its steps.
        is_whole: bool,
    },
    /// Is there an instance of the facts on which the goal is undefined? For a command that has no instance.
    Undefined(Cause),
}

/// What may make a goal undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Any,
    /// A division by zero, or a misfit that is not in a premise.
    NotAMisfitInAPremise,
    ZeroDivisor,
}

impl Hazards {
    pub fn of(&self, hazard: Hazard) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(move |site| site.hazard == hazard)
    }

    pub fn has(&self, hazard: Hazard) -> bool {
        self.of(hazard).next().is_some()
    }
}

impl Probe {
    pub(crate) fn hazard(self) -> Option<Hazard> {
        match self {
            Probe::Occurs { hazard, .. } => Some(hazard),
            Probe::Undefined(_) => None,
        }
    }
}
