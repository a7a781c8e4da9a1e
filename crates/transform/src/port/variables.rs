//! Turns `var` signatures and fields into *variables*, which are fields without an owner whose bounds do not change. The
//! traces stay the same.

use alnico_ir::{
    BinaryOp, Bound, CompareOp, Decl, FieldId, FieldValue, Model, ModuleId, Multiplicity, Owner, Quantifier, Reads,
    Relation, SigId, SigKind, TemporalOp, Term, TermId, Type, VarId,
};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Document;
use super::housing::takes_fields;

impl Document {
    /// Afterwards only variables are `var`, and facts say what the declarations said of each state.
    ///
    /// A top-level `var` signature stays, as the atoms that it may ever have. Gives the variable for each signature
    /// that gets one. If there is such a signature, `univ` must have been spelled out.
    pub fn separate_variables(&mut self) -> FxHashMap<SigId, FieldId> {
        self.call_timed_definitions();
        let model = &mut self.model;
        let mut declarations = Declarations { model, reads: Reads::as_written(), always: Vec::new() };
        let bounds: Vec<_> =
            declarations.model.fields.ids().filter_map(|id| Some((id, declarations.field(id)?))).collect();
        for sig in declarations.model.sigs.ids() {
            declarations.sig(sig);
        }
        let always = declarations.always;
        if !always.is_empty() {
            let all = model.conjoin(always);
            let body = model.generate(Term::Temporal(TemporalOp::Always, all));
            model.add_fact("declarations", body);
        }

        let varying: Vec<SigId> = model.sigs.ids().filter(|sig| model.sigs[*sig].is_var).collect();
        let mut variables = FxHashMap::default();
        for &sig in
            varying.iter().filter(|sig| !matches!(model.sigs[**sig].kind, SigKind::Extends(_))).collect::<Vec<_>>()
        {
            let (name, ty) = (model.sigs[sig].name.clone(), model.type_of(Relation::Sig(sig)));
            let nothing = model.generate(Term::Empty(1));
            variables.insert(sig, model.add_variable(name, ty, Bound::Of(Multiplicity::Set, nothing), true));
        }
        let mut present = |model: &mut Model, term: &Term| {
            let &Term::Sig(sig) = term else { return None };
            let holder = model.ancestors(sig).last().filter(|_| model.sigs[sig].is_var)?;
            let (ever, now) = (model.generate(Term::Sig(sig)), model.generate(Term::Field(*variables.get(&holder)?)));
            Some(if holder == sig { now } else { model.binary(BinaryOp::Intersection, ever, now) })
        };
        self.rewrite(true, &mut |model, term, _| model.replace(term, &mut present));

        let model = &mut self.model;
        for (id, bound) in bounds {
            loosen(model, id, bound);
        }
        for (&sig, &variable) in &variables {
            let extent = model.extent_of(&model.fields[variable].ty.clone());
            model.fields[variable].value = FieldValue::Within(Bound::Of(model.sigs[sig].multiplicity, extent));
        }
        make_static(model, &varying);
        // A library function over a `var` signature now reads a variable, which the library's text does not.
        let mut reads = Reads::as_written();
        for function in model.functions.ids() {
            if model.is_library(&model.functions[function].name) && reads.of_function(model, function).is_timed() {
                let name = &mut model.functions[function].name;
                (name.module, name.is_private) = (ModuleId::ROOT, true);
            }
        }
        variables
    }
}

/// `bound` is for the whole relation if the field is `var`, and for each owner if not.
fn loosen(model: &mut Model, id: FieldId, bound: Bound) {
    let Some(owner) = model.fields[id].owner else { return };
    let is_shared =
        model.fields.iter().any(|(other, field)| other != id && field.name.text == model.fields[id].name.text);
    let (owner, field) = (&model.sigs[owner.sig].name.text, &mut model.fields[id]);
    (field.value, field.is_disjoint_across_owners, field.disjoint_from) =
        (FieldValue::Within(bound), false, Vec::new());
    if field.is_var {
        field.owner = None;
        field.name.text = if is_shared { format!("{owner}_{}", field.name.text) } else { field.name.text.clone() };
    }
}

fn make_static(model: &mut Model, varying: &[SigId]) {
    let is_gone =
        |model: &Model, sig: &SigId| varying.contains(sig) && matches!(model.sigs[*sig].kind, SigKind::Subset { .. });
    for id in model.sigs.ids() {
        if matches!(&model.sigs[id].kind, SigKind::Subset { parents, .. } if parents.iter().any(|it| varying.contains(it)))
        {
            let parents = model.type_of(Relation::Sig(id)).products.into_iter().flatten().collect();
            model.sigs[id].kind = SigKind::Subset { parents, is_equal: false };
        }
    }
    let mut hosts = FxHashMap::default();
    for id in model.fields.ids() {
        if let Some(owner) = model.fields[id].owner.filter(|owner| is_gone(model, &owner.sig)) {
            let sig = *hosts.entry(owner.sig).or_insert_with(|| host_for_fields(model, owner.sig));
            model.fields[id].owner = Some(Owner { sig, ..owner });
        }
    }
    for &id in varying {
        let is_gone = is_gone(model, &id);
        let sig = &mut model.sigs[id];
        (sig.is_var, sig.multiplicity) = (false, Multiplicity::Set);
        if sig.kind == SigKind::TopLevel {
            sig.name.text += "Pool";
        } else if is_gone {
            model.retire(Relation::Sig(id));
        }
    }
}

/// A signature that has every atom that the subset may ever have, and can declare its static fields.
fn host_for_fields(model: &mut Model, subset: SigId) -> SigId {
    let parents: Vec<SigId> = model.type_of(Relation::Sig(subset)).products.into_iter().flatten().collect();
    match parents[..] {
        [only] if takes_fields(model, only) => only,
        _ => {
            let name = format!("{}Pool", model.sigs[subset].name.text);
            model.add_sig(&name, SigKind::Subset { parents, is_equal: true }, Multiplicity::Set)
        }
    }
}

/// Collects, as formulas about one state, what declarations say that depends on time.
struct Declarations<'m> {
    model: &'m mut Model,
    reads: Reads,
    always: Vec<TermId>,
}

impl Declarations<'_> {
    /// The bound that is left for the field, unless it can stay as it is.
    fn field(&mut self, id: FieldId) -> Option<Bound> {
        let field = self.model.fields[id].clone();
        let owner = field.owner?;
        let FieldValue::Within(declared) = field.value else { return None };
        let is_timed =
            self.model.sigs[owner.sig].is_var || declared.terms().into_iter().any(|term| self.is_timed(term));
        let is_apart_from_var = field.disjoint_from.iter().any(|other| self.model.fields[*other].is_var);
        // A bound may read the fields that its signature inherits, and a subset of a `var` signature gets other parents.
        let loses_sight = self.is_within_var_sig(owner.sig) && !self.model.is_plain(&declared);
        if !(field.is_var || is_timed || is_apart_from_var || loses_sight) {
            return None;
        }
        let model = &mut *self.model;
        let [whole, owners, this] =
            [Term::Field(id), Term::Sig(owner.sig), Term::Var(owner.this)].map(|it| model.generate(it));
        let own = model.binary(BinaryOp::Join, this, whole);
        let mut each = Vec::new();
        for other in field.disjoint_from {
            let other = model.generate(Term::Field(other));
            self.always.push(model.generate(Term::Disjoint(vec![other, whole])));
        }
        if field.is_disjoint_across_owners {
            let others = model.binary(BinaryOp::Difference, owners, this);
            let theirs = model.binary(BinaryOp::Join, others, whole);
            each.push(model.generate(Term::Disjoint(vec![own, theirs])));
        }
        let from_owners = |multiplicity, bound| {
            Bound::Arrow(
                Box::new(Bound::Of(Multiplicity::Set, owners)),
                Multiplicity::Set,
                multiplicity,
                Box::new(bound),
            )
        };
        let bound = if field.is_var && !is_timed && model.is_plain(&declared) {
            match declared {
                Bound::Of(multiplicity, set) => from_owners(multiplicity, Bound::Of(Multiplicity::Set, set)),
                wide => from_owners(Multiplicity::Set, wide),
            }
        } else {
            each.push(model.generate(Term::Conforms(own, declared)));
            let owned = model.binary(BinaryOp::Domain, owners, whole);
            let is_wider = model.sigs[owner.sig].is_var || matches!(model.sigs[owner.sig].kind, SigKind::Subset { .. });
            self.always.extend(is_wider.then(|| model.generate(Term::Compare(CompareOp::In, whole, owned))));
            let skipped = usize::from(!field.is_var);
            let products = field.ty.products.iter().map(|product| product[skipped..].to_vec()).unique().collect();
            model.bound_of(&Type { arity: field.ty.arity - skipped as u32, products })
        };
        if !each.is_empty() {
            let body = model.conjoin(each);
            self.demand_of_each(owner.sig, owner.this, body);
        }
        Some(bound)
    }

    fn sig(&mut self, id: SigId) {
        let sig = self.model.sigs[id].clone();
        if let Some(fact) = sig.fact.filter(|fact| sig.is_var || self.is_timed(fact.body)) {
            self.model.sigs[id].fact = None;
            self.demand_of_each(id, fact.this, fact.body);
        }
        let model = &mut *self.model;
        let (own, op, parents) = match sig.kind {
            SigKind::Subset { parents, is_equal } => {
                (id, if is_equal { CompareOp::Equal } else { CompareOp::In }, parents)
            }
            SigKind::Extends(parent) if !sig.is_var => (id, CompareOp::In, vec![parent]),
            SigKind::Extends(_) => {
                let count = match sig.multiplicity {
                    Multiplicity::Set => return,
                    Multiplicity::Lone => Quantifier::Lone,
                    Multiplicity::One => Quantifier::One,
                    Multiplicity::Some => Quantifier::Some,
                };
                let own = model.generate(Term::Sig(id));
                return self.always.push(model.generate(Term::Test(count, own)));
            }
            SigKind::Builtin | SigKind::TopLevel => return,
        };
        let is_type =
            |parent: &SigId| !model.sigs[*parent].is_var && !matches!(model.sigs[*parent].kind, SigKind::Subset { .. });
        let is_implied = op == CompareOp::In && parents.iter().all(is_type);
        if !is_implied && (sig.is_var || parents.iter().any(|parent| model.sigs[*parent].is_var)) {
            let parents = parents.into_iter().map(|parent| model.generate(Term::Sig(parent))).collect();
            let (own, parents) = (model.generate(Term::Sig(own)), model.union_of(parents, 1));
            self.always.push(model.generate(Term::Compare(op, own, parents)));
        }
    }

    fn demand_of_each(&mut self, sig: SigId, this: VarId, body: TermId) {
        let atoms = self.model.generate(Term::Sig(sig));
        self.always.push(match self.model.sigs[sig].multiplicity {
            Multiplicity::One => self.model.substitute(body, &[(this, atoms)]),
            _ => {
                let decl = Decl { vars: vec![this], disjoint: false, bound: Bound::Of(Multiplicity::One, atoms) };
                self.model.quantified(Quantifier::All, vec![decl], body)
            }
        });
    }

    /// Whether a chain of `in` leads from the signature to one that is `var`.
    fn is_within_var_sig(&self, sig: SigId) -> bool {
        let (mut pending, mut seen) = (vec![sig], FxHashSet::default());
        while let Some(next) = pending.pop() {
            if let SigKind::Subset { parents, .. } = &self.model.sigs[next].kind {
                pending.extend(parents.iter().filter(|parent| seen.insert(**parent)));
            }
        }
        seen.into_iter().any(|above| self.model.sigs[above].is_var)
    }

    fn is_timed(&mut self, term: TermId) -> bool {
        self.reads.of(self.model, term).is_timed()
    }
}
