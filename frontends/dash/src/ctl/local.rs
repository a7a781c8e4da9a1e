//! Terms that speak of one snapshot alone, said of the present state of a run instead.

use alnico_ir::{BinaryOp, FieldId, FieldValue, Relation, Term, TermId, Type, VarId, with_stack};

use super::reader::{Read, Reader};

impl Reader<'_> {
    /// Whether the term has anything to do with snapshots as atoms.
    pub(super) fn speaks_of_snapshots(&self, term: TermId) -> bool {
        self.model.reachable([term]).into_iter().any(|part| match &self.model.terms[part] {
            Term::Var(var) => self.has_snapshots(&self.model.vars[*var].ty),
            other => other.as_relation().is_some_and(|relation| self.is_of_graph(relation)),
        })
    }

    pub(super) fn has_snapshots(&self, ty: &Type) -> bool {
        ty.products.iter().flatten().any(|&sig| self.model.ancestors(sig).any(|it| it == self.snapshots))
    }

    /// Whether the relation has snapshots in it, or belongs to a CTL module.
    pub(super) fn is_of_graph(&self, relation: Relation) -> bool {
        self.has_snapshots(&self.model.type_of(relation)) || self.is_ctl_module(self.model.name(relation).module)
    }

    /// `None` if the term needs any other snapshot than the one in `now`.
    pub(super) fn local(&mut self, term: TermId, now: Option<VarId>) -> Read<Option<TermId>> {
        if !self.speaks_of_snapshots(term) {
            return Ok(Some(term));
        }
        self.spend(term)?;
        let node = self.model.terms[term].clone();
        let is_now = |this: &Self, term: TermId| now.is_some_and(|now| this.model.terms[term] == Term::Var(now));
        let body = match &node {
            Term::Binary(BinaryOp::Join, left, right) if is_now(self, *left) => {
                let Term::Field(field) = self.model.terms[*right] else { return Ok(None) };
                return self.part(field);
            }
            Term::Call(function, arguments) => match self.timed.facades.get(function) {
                Some(facade) if facade.is_step || !is_now(self, arguments[0]) => return Ok(None),
                None if self.is_ctl_module(self.model.functions[*function].name.module) => return Ok(None),
                _ => self.model.unfold(term),
            },
            Term::Let(..) => self.model.unfold(term),
            Term::Var(_) | Term::Sig(_) | Term::Field(_) => return Ok(None),
            _ => return self.with_local_children(term, now),
        };
        with_stack(|| self.local(body, now))
    }

    /// The value that a field of the snapshots has in the present state.
    pub(super) fn part(&mut self, field: FieldId) -> Read<Option<TermId>> {
        let declared = &self.model.fields[field];
        let Some(owner) = declared.owner.filter(|owner| owner.sig == self.snapshots) else { return Ok(None) };
        match (self.timed.system.parts.get(&declared.name.text), &declared.value) {
            (Some(&variable), _) => Ok(Some(self.model.generate(Term::Field(variable)))),
            (None, &FieldValue::Defined(value)) => self.local(value, Some(owner.this)),
            (None, FieldValue::Within(_)) => Ok(None),
        }
    }

    fn with_local_children(&mut self, term: TermId, now: Option<VarId>) -> Read<Option<TermId>> {
        let (node, mut children) = (self.model.terms[term].clone(), Vec::new());
        for child in node.children() {
            let Some(child) = with_stack(|| self.local(child, now))? else { return Ok(None) };
            children.push(child);
        }
        let mut children = children.into_iter();
        let node = node.map_children(|_| children.next().expect("one for each"));
        Ok(Some(self.model.terms.add(node, self.model.terms.span(term))))
    }
}
