//! Reads formulas over snapshots, and sets of snapshots, as CTL.

use alnico_ir::{
    BinaryOp, Bound, CommandError, CompareOp, Decl, Model, ModuleId, Multiplicity, Quantifier, SigId, Term, TermId,
    VarId, with_stack,
};

use super::{Formula, Operator};
use crate::lower::system::{Timed, is_generated};
use crate::names::SNAPSHOT;

/// How many terms may be looked at, which ends recursion and formulas that double with each definition.
const MOST_TERMS: usize = 50_000;

pub(super) type Read<T> = Result<T, CommandError>;

pub(super) struct Reader<'a> {
    pub timed: &'a Timed,
    /// That of `timed`, with the terms that are made on the way.
    pub model: Model,
    pub snapshots: SigId,
    /// Whether a module with fairness is open.
    pub has_fairness: bool,
    terms_left: usize,
}

impl<'a> Reader<'a> {
    pub fn new(timed: &'a Timed, snapshots: SigId) -> Reader<'a> {
        let model = timed.system.model().clone();
        let has_fairness = model.modules.values().any(|it| it.path == "util/ctl_fair" && it.arguments == [snapshots]);
        Reader { timed, model, snapshots, has_fairness, terms_left: MOST_TERMS }
    }

    /// `now` is the variable for the snapshot that the formula is about. It may speak of no other that is bound outside.
    pub fn formula(&mut self, term: TermId, now: Option<VarId>) -> Read<Formula> {
        let read = match self.local(term, now)? {
            Some(condition) => Ok(Operator::Condition(condition).of([])),
            None => with_stack(|| self.compound(term, now)),
        };
        self.located(read, term)
    }

    /// The formula that holds of the members of a set of snapshots.
    pub fn members(&mut self, set: TermId) -> Read<Formula> {
        self.spend(set)?;
        let read = with_stack(|| self.set(set));
        self.located(read, set)
    }

    /// The name and the arguments, if the term calls a CTL module or one of the significance axioms.
    pub fn known_call(&self, term: TermId) -> Option<(String, Vec<TermId>)> {
        let Term::Call(function, arguments) = &self.model.terms[term] else { return None };
        let name = &self.model.functions[*function].name;
        (self.is_ctl_module(name.module) || is_generated(name)).then(|| (name.text.clone(), arguments.clone()))
    }

    pub fn is_ctl_module(&self, module: ModuleId) -> bool {
        let module = &self.model.modules[module];
        let is_ctl = ["util/tcmc", "util/ctl_", "util/kripke"].iter().any(|stem| module.path.starts_with(stem));
        is_ctl && module.is_library && module.arguments == [self.snapshots]
    }

    pub fn spend(&mut self, term: TermId) -> Read<()> {
        self.terms_left = self.terms_left.saturating_sub(1);
        match self.terms_left {
            0 => self.refuse(term, &format!("this expands to more than {MOST_TERMS} terms over snapshots")),
            _ => Ok(()),
        }
    }

    pub fn refuse<T>(&self, term: TermId, reason: &str) -> Read<T> {
        Err(CommandError { message: needing_a_scope(reason), span: self.model.terms.span(term) })
    }

    /// Gives the innermost text of the user's to a formula or an error.
    fn located(&self, read: Read<Formula>, term: TermId) -> Read<Formula> {
        let span = self.model.terms.span(term);
        match read {
            Ok(formula) if formula.span.is_generated() => Ok(Formula { span, ..formula }),
            Err(error) if error.span.is_generated() => Err(CommandError { span, ..error }),
            read => read,
        }
    }

    fn not_ctl<T>(&self, term: TermId) -> Read<T> {
        self.refuse(term, "this is not CTL, so it is not decided on all reachable snapshots")
    }

    fn compound(&mut self, term: TermId, now: Option<VarId>) -> Read<Formula> {
        match self.known_call(term).as_ref().map(|(name, arguments)| (name.as_str(), &arguments[..])) {
            Some(("ctl_mc" | "ctlfc_mc", &[set])) => {
                return Ok(Operator::Initially.of([self.members(set)?.negated()]).negated());
            }
            Some(("dsh_reachability", _)) => return Ok(Formula::truth()),
            Some(_) => return self.not_ctl(term),
            None => {}
        }
        let each = |this: &mut Self, parts: &[TermId]| {
            parts.iter().map(|&part| this.formula(part, now)).collect::<Read<Vec<_>>>()
        };
        Ok(match self.model.terms[term].clone() {
            Term::Not(operand) => self.formula(operand, now)?.negated(),
            Term::And(parts) => Operator::And.of(each(self, &parts)?),
            Term::Or(parts) => Operator::Or.of(each(self, &parts)?),
            Term::Implies(premise, conclusion) => self.formula(premise, now)?.implies(self.formula(conclusion, now)?),
            Term::Iff(a, b) => {
                let forth = self.formula(a, now)?.implies(self.formula(b, now)?);
                Operator::And.of([forth, self.formula(b, now)?.implies(self.formula(a, now)?)])
            }
            Term::If(condition, then, otherwise) => {
                let then = self.formula(condition, now)?.implies(self.formula(then, now)?);
                Operator::And.of([then, self.formula(condition, now)?.negated().implies(self.formula(otherwise, now)?)])
            }
            Term::Call(..) | Term::Let(..) => {
                let body = self.model.unfold(term);
                self.formula(body, now)?
            }
            Term::Quantified(quantifier, decls, body) => self.quantified(term, quantifier, &decls, body, now)?,
            Term::Compare(CompareOp::In, atom, set) if now.map(Term::Var).as_ref() == Some(&self.model.terms[atom]) => {
                self.members(set)?
            }
            Term::Compare(CompareOp::In, part, whole) => self.within(part, whole)?,
            Term::Compare(CompareOp::Equal, a, b) => Operator::And.of([self.within(a, b)?, self.within(b, a)?]),
            Term::Test(Quantifier::Some, set) => Operator::Somewhere.of([self.members(set)?]),
            Term::Test(Quantifier::No, set) => Operator::Somewhere.of([self.members(set)?]).negated(),
            _ => return self.not_ctl(term),
        })
    }

    fn within(&mut self, part: TermId, whole: TermId) -> Read<Formula> {
        Ok(Operator::Somewhere.of([Operator::And.of([self.members(part)?, self.members(whole)?.negated()])]).negated())
    }

    fn quantified(
        &mut self,
        term: TermId,
        quantifier: Quantifier,
        decls: &[Decl],
        body: TermId,
        mut now: Option<VarId>,
    ) -> Read<Formula> {
        // From the outermost variable in: the operator that asks for a value, and what that value must meet.
        let mut layers = Vec::new();
        for decl in decls {
            let Bound::Of(Multiplicity::One, bound) = decl.bound else { return self.not_ctl(term) };
            for (position, &var) in decl.vars.iter().enumerate() {
                let mut domain = bound;
                for &earlier in decl.vars[..position].iter().filter(|_| decl.disjoint) {
                    let earlier = self.model.generate(Term::Var(earlier));
                    domain = self.model.binary(BinaryOp::Difference, domain, earlier);
                }
                let ty = &self.model.vars[var].ty;
                if ty.arity != 1 {
                    return self.not_ctl(term);
                } else if self.has_snapshots(ty) {
                    layers.push((Operator::Somewhere, self.members(domain)?));
                    now = Some(var);
                } else {
                    let Some(domain) = self.local(domain, now)? else { return self.not_ctl(bound) };
                    layers.push((Operator::Exists { var, domain }, Formula::truth()));
                }
            }
        }
        let some = |body| {
            let wrap =
                |inner, (operator, condition): (Operator, _)| operator.of([Operator::And.of([condition, inner])]);
            layers.into_iter().rfold(body, wrap)
        };
        let body = self.formula(body, now)?;
        match quantifier {
            Quantifier::Some => Ok(some(body)),
            Quantifier::No => Ok(some(body).negated()),
            Quantifier::All => Ok(some(body.negated()).negated()),
            Quantifier::One | Quantifier::Lone => self.not_ctl(term),
        }
    }

    fn set(&mut self, set: TermId) -> Read<Formula> {
        if let Some((name, arguments)) = self.known_call(set) {
            return self.operation(set, &name, &arguments);
        }
        Ok(match self.model.terms[set].clone() {
            Term::Sig(sig) if sig == self.snapshots => Formula::truth(),
            Term::Empty(1) => Formula::truth().negated(),
            Term::Binary(BinaryOp::Union, a, b) => Operator::Or.of([self.members(a)?, self.members(b)?]),
            Term::Binary(BinaryOp::Intersection, a, b) => Operator::And.of([self.members(a)?, self.members(b)?]),
            Term::Binary(BinaryOp::Difference, a, b) => {
                Operator::And.of([self.members(a)?, self.members(b)?.negated()])
            }
            Term::Binary(BinaryOp::Join, relation, values) => self.leading_to(set, relation, values)?,
            Term::Comprehension(decls, body) => {
                let [Decl { vars, bound: Bound::Of(Multiplicity::One, bound), .. }] = &decls[..] else {
                    return self.not_ctl(set);
                };
                let &[var] = &vars[..] else { return self.not_ctl(set) };
                Operator::And.of([self.members(*bound)?, self.formula(body, Some(var))?])
            }
            Term::Call(..) | Term::Let(..) => {
                let body = self.model.unfold(set);
                self.members(body)?
            }
            _ => return self.not_ctl(set),
        })
    }

    /// The snapshots that `relation` takes to one of `values`, as in `dsh_conf0.A` or `ks_sigma.p`.
    fn leading_to(&mut self, set: TermId, relation: TermId, values: TermId) -> Read<Formula> {
        if self.known_call(relation).is_some_and(|(name, _)| name == "ks_sigma" || name == "nextState") {
            return Ok(Operator::Next.of([self.members(values)?]));
        }
        let Term::Field(field) = self.model.terms[relation] else { return self.not_ctl(set) };
        let (Some(part), Some(values), 1) = (self.part(field)?, self.local(values, None)?, self.model.arity(set))
        else {
            return self.not_ctl(set);
        };
        if self.model.arity(values) != 1 {
            return self.not_ctl(set);
        }
        let shared = self.model.binary(BinaryOp::Intersection, part, values);
        Ok(Operator::Condition(self.model.generate(Term::Test(Quantifier::Some, shared))).of([]))
    }

    /// The functions of `util/tcmc` and its variants.
    fn operation(&mut self, set: TermId, name: &str, arguments: &[TermId]) -> Read<Formula> {
        let has_fairness = self.has_fairness;
        // Under fairness a path may end only where a fair one starts.
        let end = |p| if has_fairness { Operator::And.of([Operator::Fair.of([]), p]) } else { p };
        let next = |p| Operator::Next.of([end(p)]);
        let until = |p, q| Operator::Until.of([p, end(q)]);
        let mut of = |argument| self.members(argument);
        Ok(match (name, arguments) {
            ("not_ctl" | "not_", &[p]) => of(p)?.negated(),
            ("and_ctl" | "and_", &[p, q]) => Operator::And.of([of(p)?, of(q)?]),
            ("or_ctl" | "or_", &[p, q]) => Operator::Or.of([of(p)?, of(q)?]),
            ("imp_ctl" | "imp_", &[p, q]) => of(p)?.implies(of(q)?),
            ("ex", &[p]) => next(of(p)?),
            ("ef", &[p]) => until(Formula::truth(), of(p)?),
            ("eu", &[p, q]) => until(of(p)?, of(q)?),
            ("eg", &[p]) => Operator::Globally.of([of(p)?]),
            ("ax", &[p]) => next(of(p)?.negated()).negated(),
            ("ag", &[p]) => until(Formula::truth(), of(p)?.negated()).negated(),
            ("af", &[p]) => Operator::Globally.of([of(p)?.negated()]).negated(),
            ("au", &[p, q]) => {
                let neither = Operator::And.of([of(q)?.negated(), of(p)?.negated()]);
                let [never, too_late] = [Operator::Globally.of([of(q)?.negated()]), until(of(q)?.negated(), neither)];
                Operator::Or.of([never, too_late]).negated()
            }
            ("ks_s0" | "initialState", []) => Operator::Condition(self.initial()).of([]),
            _ => return self.not_ctl(set),
        })
    }
}

/// Adds what the user can do about it.
pub(super) fn needing_a_scope(reason: &str) -> String {
    format!("{reason}; a `{SNAPSHOT}` scope asks about the graphs of that size")
}
