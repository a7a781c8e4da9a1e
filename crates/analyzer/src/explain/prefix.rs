//! Reads temporal formulas on a finite run that may lead nowhere.
//!
//! The run is the start of a lasso whose later states are marked as *beyond* it, and are free. An assumption is read
//! weakly: it asks nothing of a step or state beyond. A goal is read strongly: it must hold however the run goes on
//! (Eisner, Fisman, Havlicek, Lustig, McIsaac and Van Campenhout, CAV 2003).

use alnico_ir::{
    Bound, Field, FieldId, FieldValue, Model, Multiplicity, Name, Quantifier, Reads, SigId, Sizes, Span, Steps,
    TemporalBinaryOp, TemporalOp, Term, TermId, Time, Type, with_stack,
};
use rustc_hash::FxHashMap;

/// Calls and `let`s are opened this many times at most, which ends recursion.
const MAX_UNFOLDINGS: u32 = 5000;

pub(super) struct Prefix {
    pub model: Model,
    /// It is not empty in the states beyond the run.
    beyond: FieldId,
    reads: Reads,
    known: FxHashMap<(TermId, Reading), TermId>,
    unfoldings: u32,
    /// Whether some assumption could not be read, and was left out.
    pub is_lossy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reading {
    /// The value of what lies beyond the run.
    beyond_is: bool,
    /// In an assumption a step is one thing, so the last state need not meet the guard of some action.
    is_assumption: bool,
}

impl Prefix {
    /// Takes the facts out of `model`, and reads its signature facts weakly.
    pub fn new(mut model: Model, sizes: &Sizes) -> Prefix {
        let beyond = flag(&mut model, sizes, true);
        model.facts.clear();
        let (reads, known) = Default::default();
        let mut prefix = Prefix { model, beyond, reads, known, unfoldings: 0, is_lossy: false };
        for sig in prefix.model.sigs.ids() {
            if let Some(mut fact) = prefix.model.sigs[sig].fact.clone() {
                fact.body = prefix.weakly(fact.body);
                prefix.model.sigs[sig].fact = Some(fact);
            }
        }
        let (now, next) = (prefix.is_beyond(0), prefix.is_beyond(1));
        let model = &mut prefix.model;
        let stays = model.generate(Term::Implies(now, next));
        let parts = vec![
            model.negation(now),
            model.generate(Term::Temporal(TemporalOp::Always, stays)),
            model.generate(Term::Temporal(TemporalOp::Eventually, now)),
        ];
        let fact = model.conjoin(parts);
        model.add_fact("", fact);
        prefix
    }

    /// The lassos that hold a run of at most `longest` states.
    pub fn time(longest: Option<u32>) -> Time {
        Time::Lasso(Steps { min: 1, max: longest.map(|states| states.saturating_add(1)) })
    }

    /// Nothing in the run contradicts the formula.
    pub fn weakly(&mut self, formula: TermId) -> TermId {
        self.read(formula, Reading { beyond_is: true, is_assumption: true })
    }

    /// The run alone makes the formula true. Plainly false for one that speaks of all time.
    pub fn strongly(&mut self, formula: TermId) -> TermId {
        self.read(formula, Reading { beyond_is: false, is_assumption: false })
    }

    /// The formula holds of a step within the run.
    pub fn as_a_step(&mut self, formula: TermId) -> TermId {
        self.unless_beyond(formula, 1, Reading { beyond_is: false, is_assumption: false })
    }

    fn is_beyond(&mut self, ahead: u32) -> TermId {
        let flag = self.model.generate(Term::Field(self.beyond));
        let flag = (0..ahead).fold(flag, |flag, _| self.model.generate(Term::Prime(flag)));
        self.model.generate(Term::Test(Quantifier::Some, flag))
    }

    fn read(&mut self, formula: TermId, reading: Reading) -> TermId {
        if let Some(&known) = self.known.get(&(formula, reading)) {
            return known;
        }
        let image = with_stack(|| self.read_anew(formula, reading));
        self.known.insert((formula, reading), image);
        image
    }

    fn read_anew(&mut self, formula: TermId, reading: Reading) -> TermId {
        let usage = self.reads.of(&self.model, formula);
        let is_open_ended = usage.is_temporal && looks_far_ahead(&self.model, formula);
        if !is_open_ended && usage.lookahead() == 0 {
            return if usage.is_static() { formula } else { self.unless_beyond(formula, 0, reading) };
        }
        if !is_open_ended && reading.is_assumption && !self.is_conjunction(formula, reading) {
            // Once the step is taken, what it says of the next state counts, even if it also looks further.
            let in_parts = Reading { is_assumption: false, ..reading };
            let step = if usage.lookahead() > 1 { self.read(formula, in_parts) } else { formula };
            return self.unless_beyond(step, 1, reading);
        }
        let opposite = Reading { beyond_is: !reading.beyond_is, ..reading };
        match self.model.terms[formula].clone() {
            Term::Not(operand) => {
                let operand = self.read(operand, opposite);
                self.model.negation(operand)
            }
            Term::And(parts) => self.connective(parts, true, reading),
            Term::Or(parts) => self.connective(parts, false, reading),
            Term::Implies(premise, conclusion) => {
                let parts = vec![self.model.negation(premise), conclusion];
                self.connective(parts, false, reading)
            }
            Term::If(condition, then, otherwise) => self.either(condition, then, otherwise, reading),
            Term::Iff(left, right) => {
                let other = self.model.negation(right);
                self.either(left, right, other, reading)
            }
            Term::Quantified(quantifier @ (Quantifier::All | Quantifier::Some | Quantifier::No), decls, body)
                if decls
                    .iter()
                    .flat_map(|decl| decl.bound.terms())
                    .all(|bound| !looks_far_ahead(&self.model, bound)) =>
            {
                let body = self.read(body, if quantifier == Quantifier::No { opposite } else { reading });
                let bounds = decls.iter().flat_map(|decl| decl.bound.terms());
                let ahead = bounds.map(|bound| self.reads.of(&self.model, bound).lookahead()).max().unwrap_or(0);
                // Whether there is anything to range over is no matter for a run that leads nowhere.
                if let Term::Bool(value) = self.model.terms[body]
                    && (value == reading.beyond_is) == (quantifier != Quantifier::No)
                {
                    return self.model.generate(Term::Bool(reading.beyond_is));
                }
                let quantified = self.model.generate(Term::Quantified(quantifier, decls, body));
                self.unless_beyond(quantified, ahead, reading)
            }
            Term::Temporal(TemporalOp::Always, _) if !reading.beyond_is => self.model.generate(Term::Bool(false)),
            Term::Temporal(TemporalOp::Eventually, _) if reading.beyond_is => self.model.generate(Term::Bool(true)),
            Term::Temporal(op, operand) => match self.read(operand, reading) {
                operand if self.model.terms[operand] == Term::Bool(reading.beyond_is) => operand,
                operand => self.model.generate(Term::Temporal(op, operand)),
            },
            node @ Term::TemporalBinary(..) => {
                let node = node.map_children(|operand| self.read(operand, reading));
                self.model.generate(node)
            }
            Term::Call(..) | Term::Let(..) if self.unfoldings < MAX_UNFOLDINGS => {
                self.unfoldings += 1;
                let body = self.model.unfold(formula);
                self.read(body, reading)
            }
            _ if is_open_ended => {
                self.is_lossy |= reading.is_assumption;
                self.model.generate(Term::Bool(reading.beyond_is))
            }
            _ => self.unless_beyond(formula, usage.lookahead(), reading),
        }
    }

    /// Whether the formula may ask for several things, some of which are about the present state alone.
    fn is_conjunction(&self, formula: TermId, reading: Reading) -> bool {
        match &self.model.terms[formula] {
            Term::Not(_) | Term::Call(..) | Term::Let(..) => true,
            Term::And(_) | Term::Quantified(Quantifier::All, ..) => reading.beyond_is,
            Term::Or(_) | Term::Quantified(Quantifier::Some, ..) => !reading.beyond_is,
            _ => false,
        }
    }

    fn connective(&mut self, parts: Vec<TermId>, is_conjunction: bool, reading: Reading) -> TermId {
        let parts: Vec<_> = parts.into_iter().map(|part| self.read(part, reading)).collect();
        match parts.iter().find(|&&part| self.model.terms[part] == Term::Bool(!is_conjunction)) {
            Some(&decisive) => decisive,
            None if is_conjunction => self.model.conjoin(parts),
            None => self.model.disjoin(parts),
        }
    }

    fn either(&mut self, condition: TermId, then: TermId, otherwise: TermId, reading: Reading) -> TermId {
        let unless = self.model.negation(condition);
        let cases = [[condition, then], [unless, otherwise]].map(|case| self.model.conjoin(case.into()));
        self.connective(cases.into(), false, reading)
    }

    /// `formula`, which reads this many states ahead, where those are in the run.
    fn unless_beyond(&mut self, formula: TermId, ahead: u32, reading: Reading) -> TermId {
        let is_beyond = self.is_beyond(ahead);
        if reading.beyond_is {
            return self.model.disjoin(vec![is_beyond, formula]);
        }
        let is_within = self.model.negation(is_beyond);
        self.model.conjoin(vec![is_within, formula])
    }
}

/// Whether the term has an operator that looks ahead without a bound.
fn looks_far_ahead(model: &Model, term: TermId) -> bool {
    model.reachable([term]).into_iter().any(|part| {
        matches!(
            model.terms[part],
            Term::Temporal(TemporalOp::Always | TemporalOp::Eventually, _)
                | Term::TemporalBinary(TemporalBinaryOp::Until | TemporalBinaryOp::Releases, ..)
        )
    })
}

/// Whether an assumption is `always` of something that looks no further than a few steps: no fairness, but a rule.
pub(super) fn is_rule(model: &Model, assumption: TermId) -> bool {
    match model.terms[assumption] {
        Term::Temporal(TemporalOp::Always, body) => !looks_far_ahead(model, body),
        _ => !looks_far_ahead(model, assumption),
    }
}

/// A new relation that is only ever asked whether it is empty. A new signature would add an atom to `univ`.
pub(crate) fn flag(model: &mut Model, sizes: &Sizes, is_var: bool) -> FieldId {
    let (atoms, sig) =
        if sizes.bitwidth > 0 { (Term::Number(0), SigId::INT) } else { (Term::Sig(SigId::UNIV), SigId::UNIV) };
    let value = FieldValue::Within(Bound::Of(Multiplicity::Set, model.generate(atoms)));
    model.fields.push(Field {
        name: Name::new("flag", Span::default()),
        owner: None,
        value,
        ty: Type { arity: 1, products: vec![vec![sig]] },
        is_var,
        is_disjoint_across_owners: false,
        disjoint_from: Vec::new(),
    })
}
