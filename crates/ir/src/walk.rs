//! Finding the parts of a model.

use crate::{
    Arena, Bound, Command, CompareOp, FieldId, FieldValue, Id, Model, Name, Relation, SigId, SigKind, Term, TermId,
    Time,
};

impl Model {
    /// [`Model::children`] of every signature at once.
    pub fn child_lists(&self) -> Arena<SigId, Vec<SigId>> {
        let mut children: Arena<SigId, Vec<SigId>> = self.sigs.ids().map(|_| Vec::new()).collect();
        for (id, sig) in self.sigs.iter() {
            if let SigKind::Extends(parent) = sig.kind {
                children[parent].push(id);
            }
        }
        children
    }

    /// The declared signatures, then the fields.
    pub fn relations(&self) -> impl Iterator<Item = Relation> {
        let sigs = self.sigs.iter().filter(|(_, sig)| sig.kind != SigKind::Builtin);
        sigs.map(|(id, _)| Relation::Sig(id)).chain(self.fields.ids().map(Relation::Field))
    }

    pub fn is_var(&self, relation: Relation) -> bool {
        match relation {
            Relation::Sig(sig) => self.sigs[sig].is_var,
            Relation::Field(field) => self.fields[field].is_var,
        }
    }

    /// Whether it is a field whose value follows from a definition.
    pub fn is_defined(&self, relation: Relation) -> bool {
        matches!(relation, Relation::Field(field) if matches!(self.fields[field].value, FieldValue::Defined(_)))
    }

    pub fn name(&self, relation: Relation) -> &Name {
        match relation {
            Relation::Sig(sig) => &self.sigs[sig].name,
            Relation::Field(field) => &self.fields[field].name,
        }
    }

    pub fn is_library(&self, name: &Name) -> bool {
        self.modules[name.module].is_library
    }

    /// The model's own fields without an owner.
    pub fn variables(&self) -> impl Iterator<Item = FieldId> {
        self.fields
            .iter()
            .filter(|(id, field)| {
                field.owner.is_none() && !self.is_library(&field.name) && !self.is_retired(Relation::Field(*id))
            })
            .map(|(id, _)| id)
    }

    /// Whether a bound is made of signatures alone, and so may stand in any declaration of any notation.
    pub fn is_plain(&self, bound: &Bound) -> bool {
        let mut terms = self.reachable(bound.terms()).into_iter();
        terms.all(|term| !matches!(self.terms[term], Term::Field(_) | Term::Var(_) | Term::Call(..)))
    }

    /// The signature and those that it extends.
    pub fn ancestors(&self, sig: SigId) -> impl Iterator<Item = SigId> {
        let parent =
            |sig: &SigId| if let SigKind::Extends(parent) = self.sigs[*sig].kind { Some(parent) } else { None };
        std::iter::successors(Some(sig), parent)
    }

    /// The relation `r`, if the formula is the frame condition `r' = r`.
    pub fn kept_by(&self, formula: TermId) -> Option<Relation> {
        let Term::Compare(CompareOp::Equal, left, right) = self.terms[formula] else { return None };
        [(left, right), (right, left)].into_iter().find_map(|(now, next)| {
            let Term::Prime(operand) = self.terms[next] else { return None };
            self.terms[now].as_relation().filter(|&relation| self.terms[operand].as_relation() == Some(relation))
        })
    }

    /// Every term that constrains an instance of `command`.
    pub fn constraints(&self, command: &Command) -> Vec<TermId> {
        let mut roots = vec![command.formula];
        match command.time {
            Time::Static | Time::Lasso(_) => {}
            Time::Path { step, .. } => roots.push(step),
            Time::Run { step, end, .. } => roots.extend([step, end]),
        }
        roots.extend(self.standing_constraints());
        roots
    }

    /// The facts, and the terms in declarations.
    pub fn standing_constraints(&self) -> Vec<TermId> {
        let mut roots: Vec<TermId> = self.facts.iter().map(|fact| fact.body).collect();
        roots.extend(self.sigs.values().filter_map(|sig| sig.fact.as_ref()).map(|fact| fact.body));
        for field in self.fields.values() {
            match &field.value {
                FieldValue::Within(bound) => roots.extend(bound.terms()),
                FieldValue::Defined(value) => roots.push(*value),
            }
        }
        roots
    }

    /// The roots, their subterms and the bodies of the functions they call, each once.
    pub fn reachable(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        let mut is_seen = vec![false; self.terms.len()];
        let mut pending: Vec<TermId> = roots.into_iter().collect();
        let mut found = Vec::new();
        while let Some(term) = pending.pop() {
            if std::mem::replace(&mut is_seen[term.index()], true) {
                continue;
            }
            found.push(term);
            self.terms[term].for_each_child(|child| pending.push(child));
            if let Term::Call(function, _) = self.terms[term] {
                pending.push(self.functions[function].body);
            }
        }
        found
    }
}
