//! What a model asks of every state, whatever the command.

use alnico_ir::{BinaryOp, FieldId, Model, Multiplicity, Relation, SigId, Term, TermId, with_stack};

use super::lower::{Lowered, Lowering};
use super::{FieldShape, Node, Ref};

#[derive(Default)]
pub struct Declarations {
    /// The declarations and the signature facts, less the hierarchy of signatures.
    pub invariant: Vec<Ref>,
    pub fields: Vec<FieldShape>,
    pub orders: Vec<Order>,
}

/// A fact says that `owner.next` chains `sig` from `owner.first`, where `owner` is a `one` signature.
#[derive(Clone, Copy)]
pub struct Order {
    pub sig: SigId,
    pub owner: SigId,
    pub first: FieldId,
    pub next: FieldId,
    /// The fact itself.
    pub formula: Ref,
}

impl Declarations {
    pub(super) fn of(lowering: &mut Lowering) -> Lowered<Declarations> {
        let (model, mut found) = (lowering.model, Declarations::default());
        for (id, sig) in model.sigs.iter() {
            lowering.logic.span = sig.name.span;
            found.invariant.push(lowering.sig_declaration(id));
            if let Some(fact) = &sig.fact {
                let holds = lowering.for_each_atom(id, fact.this, |lowering, _| {
                    // The fact of a signature that may be empty need not hold at all.
                    if sig.multiplicity == Multiplicity::One {
                        found.find_orders(lowering, fact.body)?;
                    }
                    lowering.formula(fact.body).map(|truth| lowering.required(truth))
                })?;
                found.invariant.push(holds);
            }
        }
        for id in model.fields.ids() {
            if let Some((shape, declaration)) = lowering.field_declaration(id)? {
                found.fields.push(shape);
                found.invariant.push(declaration);
            }
        }
        for fact in &model.facts {
            found.find_orders(lowering, fact.body)?;
        }
        Ok(found)
    }

    fn find_orders(&mut self, lowering: &mut Lowering, term: TermId) -> Lowered<()> {
        match &lowering.model.terms[term] {
            Term::And(parts) => parts.iter().try_for_each(|&part| with_stack(|| self.find_orders(lowering, part)))?,
            Term::TotalOrder { set, first, next } => {
                let [set, first, next] =
                    [lowering.set(*set)?.node, lowering.set(*first)?.node, lowering.set(*next)?.node];
                if let (&Node::Relation(Relation::Sig(sig), 0), Some((owner, first)), Some((same_owner, next))) =
                    (lowering.logic.node(set), static_attribute(lowering, first), static_attribute(lowering, next))
                    && owner == same_owner
                    && [first, next].iter().all(|&field| holds_only(lowering.model, field, sig))
                {
                    self.orders.push(Order { sig, owner, first, next, formula: lowering.formula(term)?.must });
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Whether every column after the owner's has the type `sig`.
fn holds_only(model: &Model, field: FieldId, sig: SigId) -> bool {
    model.fields[field].ty.products.iter().all(|product| product[1..].iter().all(|&column| column == sig))
}

/// Reads `owner.field`, for a static field of a static `one` signature.
fn static_attribute(lowering: &Lowering, node: Ref) -> Option<(SigId, FieldId)> {
    let logic = &lowering.logic;
    let &Node::Binary(BinaryOp::Join, owner, field) = logic.node(node) else { return None };
    let (&Node::Relation(Relation::Sig(owner), 0), &Node::Relation(Relation::Field(field), 0)) =
        (logic.node(owner), logic.node(field))
    else {
        return None;
    };
    let is_own = lowering.model.fields[field].owner.is_some_and(|declared| declared.sig == owner);
    let is_one = lowering.model.sigs[owner].multiplicity == Multiplicity::One;
    (is_own && is_one && !logic.facts(node).is_dynamic).then_some((owner, field))
}
