//! Whether a trace is an instance of a command.

use alnico_ir::{
    Atom, AtomKind, Bound, CommandKind, FieldId, FieldValue, Multiplicity, Name, Relation, SigId, SigKind, Span, Steps,
    TermId, Time, TupleSet,
};
use itertools::Itertools;

use crate::bounds::allows;
use crate::env::Binding;
use crate::{Env, Evaluated, Evaluator, Gap};

/// The first rule that a trace does not definitely obey.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{rule} {}", match .gap {
    None => "does not hold",
    Some(Gap::Undefined) => "is undefined",
    Some(Gap::Unknown) => "could not be evaluated",
})]
pub struct Violation {
    pub rule: String,
    pub span: Span,
    /// `None` if the rule is false.
    pub gap: Option<Gap>,
}

type Checked = Result<(), Violation>;

fn require(truth: Evaluated<bool>, rule: &str, name: &Name) -> Checked {
    if truth == Ok(true) {
        return Ok(());
    }
    let rule = if name.text.is_empty() { format!("{rule} without a name") } else { format!("{rule} `{}`", name.text) };
    Err(Violation { rule, span: name.span, gap: truth.err() })
}

impl Evaluator<'_> {
    /// Checks the length, hierarchy, scopes, declarations, facts and goal.
    pub fn check(&mut self) -> Checked {
        self.check_declarations()?;
        self.check_steps()?;
        let env = Env::default();
        for fact in &self.model.facts {
            require(self.holds(fact.body, &env, 0), "the fact", &fact.name)?;
        }
        let is_run = self.command.kind == CommandKind::Run;
        let goal = self.holds(self.command.formula, &env, 0).map(|truth| truth == is_run);
        require(goal, "the goal of", &self.command.name)
    }

    fn check_declarations(&mut self) -> Checked {
        require(Ok(self.has_allowed_length()), "the trace length of", &self.command.name)?;
        require(Ok(self.has_builtin_sigs()), "the universe of", &self.command.name)?;
        let (model, states) = (self.model, &self.trace.states);
        for relation in model.relations().filter(|&relation| !model.is_var(relation) && !model.is_defined(relation)) {
            let is_constant = states.iter().all(|state| state[relation] == states[0][relation]);
            require(Ok(is_constant), "the constancy of", model.name(relation))?;
        }
        let children = model.child_lists();
        for (id, sig) in model.sigs.iter().filter(|(_, sig)| sig.kind != SigKind::Builtin) {
            let is_counted_right = states.iter().all(|state| allows(sig.multiplicity, state.sigs[id].len()));
            require(Ok(is_counted_right), "the multiplicity of", &sig.name)?;
            require(
                Ok(self.has_its_place(id) && self.is_divided_among(id, &children[id])),
                "the hierarchy at",
                &sig.name,
            )?;
            require(Ok(self.is_within_scope(id)), "the scope of", &sig.name)?;
        }
        for (id, field) in model.fields.iter() {
            let FieldValue::Within(bound) = &field.value else { continue };
            let obeys = self.in_every_state(&bound.terms(), field.is_var || self.has_var_owner(id), |this, time| {
                this.field_is_within(id, bound, time)
            });
            require(obeys, "the declaration of", &field.name)?;
            require(Ok(self.field_is_disjoint(id)), "the disjointness of", &field.name)?;
        }
        for (id, sig) in model.sigs.iter() {
            let Some(fact) = &sig.fact else { continue };
            let holds = self.in_every_state(&[fact.body], sig.is_var, |this, time| {
                if sig.multiplicity == Multiplicity::One {
                    let env = Env::default().push(fact.this, Binding::Sig(id), sig.is_var, 0);
                    return this.truth(fact.body, &env, time);
                }
                let atoms = this.relation(Relation::Sig(id), time);
                let envs = atoms.atoms().iter().map(|&atom| Env::default().with(fact.this, TupleSet::singleton(atom)));
                all(envs.map(|env| this.truth(fact.body, &env, time)))
            });
            require(holds, "the signature fact of", &sig.name)?;
        }
        Ok(())
    }

    fn check_steps(&mut self) -> Checked {
        let (step, end) = match self.command.time {
            Time::Static | Time::Lasso(_) => return Ok(()),
            Time::Path { step, .. } => (step, None),
            Time::Run { step, end, .. } => (step, Some(end)),
        };
        let (env, name, last) = (Env::default(), &self.command.name, self.trace.states.len() - 1);
        require(all((0..last).map(|time| self.holds(step, &env, time))), "a step of", name)?;
        require(end.map_or(Ok(true), |end| self.holds(end, &env, last)), "the end condition of", name)
    }

    fn has_allowed_length(&self) -> bool {
        let length = self.trace.states.len() as u32;
        let is_within = |steps: Steps| length >= steps.min && steps.max.is_none_or(|max| length <= max);
        length > 0
            && match (self.command.time, self.trace.loop_to) {
                (Time::Static, Some(0)) => length == 1,
                (Time::Lasso(steps), Some(head)) => is_within(steps) && head < length as usize,
                (Time::Path { snapshots, .. }, None) => length == self.sizes.sigs[snapshots].atoms,
                (Time::Run { steps, .. }, None) => is_within(steps),
                _ => false,
            }
    }

    fn has_builtin_sigs(&self) -> bool {
        let universe = &self.trace.universe;
        let (all, unlisted) = (self.sizes.integers(), universe.unlisted());
        if unlisted > 0 && (unlisted, universe.integer(Atom(0))) != (all.end.abs_diff(all.start), Some(all.start)) {
            return false;
        }
        let integers = (if unlisted > 0 { 0..0 } else { all }).map(AtomKind::Int);
        let fixed: Vec<AtomKind> = integers.chain(self.sizes.strings.iter().cloned().map(AtomKind::Str)).collect();
        let select = |keep: &dyn Fn(&AtomKind) -> bool| {
            TupleSet::from_sorted(1, universe.iter().filter(|(_, kind)| keep(kind)).map(|(atom, _)| atom).collect())
        };
        let integers = select(&|kind| matches!(kind, AtomKind::Int(_)));
        let indices = (0..self.sizes.max_seq).filter_map(|index| self.number_as_atom(index.into()));
        let indices = TupleSet::from_sorted(1, indices.collect());
        let strings = select(&|kind| matches!(kind, AtomKind::Str(_)));
        universe.values().take(fixed.len()).eq(&fixed)
            && integers.len() + strings.len() == fixed.len()
            && self.trace.states.iter().all(|state| {
                let parts = [SigId::INT, SigId::STRING].into_iter().chain(self.model.top_level_sigs());
                state.sigs[SigId::INT] == integers
                    && state.sigs[SigId::SEQ_INT] == indices
                    && state.sigs[SigId::STRING] == strings
                    && state.sigs[SigId::UNIV] == union(parts.map(|sig| &state.sigs[sig]))
            })
    }

    /// The atoms that are in `sig` in some state.
    fn ever_in(&self, sig: SigId) -> TupleSet {
        union(self.trace.states.iter().map(|state| &state.sigs[sig]))
    }

    fn has_its_place(&self, sig: SigId) -> bool {
        let ever = self.ever_in(sig);
        let mut states = self.trace.states.iter();
        match &self.model.sigs[sig].kind {
            SigKind::Builtin => true,
            SigKind::TopLevel => ever.atoms().iter().all(|&atom| self.trace.universe[atom] == AtomKind::Object(sig)),
            // An atom comes and goes, but never changes its place in the tree.
            SigKind::Extends(parent) => states.all(|state| state.sigs[sig] == state.sigs[*parent].intersection(&ever)),
            SigKind::Subset { parents, is_equal } => states.all(|state| {
                let whole = union(parents.iter().map(|&parent| &state.sigs[parent]));
                // The values of `Int` and `univ` lack the unlisted integers.
                let has_integers = parents.iter().any(|parent| [SigId::INT, SigId::UNIV].contains(parent));
                let unlisted = if has_integers { self.trace.universe.unlisted() } else { 0 };
                let is_inherited = |atom: &Atom| atom.0 < unlisted || whole.contains(&[*atom]);
                let count = unlisted as usize + whole.atoms().iter().filter(|atom| atom.0 >= unlisted).count();
                state.sigs[sig].atoms().iter().all(is_inherited) && (!*is_equal || state.sigs[sig].len() == count)
            }),
        }
    }

    fn is_divided_among(&self, sig: SigId, children: &[SigId]) -> bool {
        let shares: Vec<TupleSet> = children.iter().map(|&child| self.ever_in(child)).collect();
        let together = union(shares.iter());
        together.len() == shares.iter().map(TupleSet::len).sum()
            && (children.is_empty() || !self.model.sigs[sig].is_abstract || together == self.ever_in(sig))
    }

    fn is_within_scope(&self, sig: SigId) -> bool {
        let size = self.sizes.sigs[sig];
        let is_full = || self.trace.states.iter().all(|state| state.sigs[sig].len() == size.atoms as usize);
        matches!(self.model.sigs[sig].kind, SigKind::Subset { .. })
            || (self.ever_in(sig).len() <= size.atoms as usize && (!size.is_exact || is_full()))
    }

    fn has_var_owner(&self, field: FieldId) -> bool {
        self.model.fields[field].owner.is_some_and(|owner| self.model.sigs[owner.sig].is_var)
    }

    /// Asks `test` at every time at which `roots`, or something else that `varies`, may differ.
    fn in_every_state(
        &mut self,
        roots: &[TermId],
        varies: bool,
        test: impl Fn(&mut Self, usize) -> Evaluated<bool>,
    ) -> Evaluated<bool> {
        self.ask(roots, |this| {
            let varies = varies || roots.iter().any(|&root| this.shapes[root].varies);
            let past_depth = roots.iter().map(|&root| this.shapes[root].past_depth).max().unwrap_or(0);
            let end = if varies { this.horizon(0, past_depth) } else { 1 };
            all((0..end).map(|time| test(this, time)))
        })
    }

    fn field_is_within(&mut self, id: FieldId, bound: &Bound, time: usize) -> Evaluated<bool> {
        let (field, trace) = (&self.model.fields[id], self.trace);
        let whole = self.relation(Relation::Field(id), time);
        let mut fits = |value: &TupleSet, env: &Env| self.extent(bound, env, time)?.admits(value);
        let Some(owner) = field.owner else { return fits(&whole, &Env::default()) };
        let owners = &trace.states[trace.state_at(time)].sigs[owner.sig];
        Ok(whole.tuples().all(|tuple| owners.contains(&tuple[..1]))
            && all(owners.tuples().map(|atom| {
                let env = Env::default().with(owner.this, TupleSet::singleton(atom[0]));
                fits(&whole.after(atom), &env)
            }))?)
    }

    fn field_is_disjoint(&self, id: FieldId) -> bool {
        let field = &self.model.fields[id];
        self.trace.states.iter().all(|state| {
            let value = &state.fields[id];
            field.disjoint_from.iter().all(|&other| value.is_disjoint(&state.fields[other]))
                && (!field.is_disjoint_across_owners || value.tuples().map(|tuple| &tuple[1..]).all_unique())
        })
    }
}

fn all(truths: impl Iterator<Item = Evaluated<bool>>) -> Evaluated<bool> {
    crate::formulas::connect(false, truths)
}

fn union<'s>(sets: impl Iterator<Item = &'s TupleSet>) -> TupleSet {
    TupleSet::from_unsorted(1, sets.flat_map(TupleSet::atoms).copied().collect())
}
