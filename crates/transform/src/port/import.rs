//! Copies one model into another that was read from the same text. A signature or field that both declare is shared.

use alnico_ir::{
    Arena, Bound, Command, Decl, Field, FieldId, FieldValue, Function, FunctionId, Id, Model, Module, ModuleId, Name,
    Owner, Paragraph, Relation, Sig, SigFact, SigId, SigKind, Term, TermId, Type, VarId, Variable,
};
use rustc_hash::FxHashMap;

/// What each part of the source is in the target.
pub(super) struct Import<'s> {
    source: &'s Model,
    modules: FxHashMap<ModuleId, ModuleId>,
    sigs: FxHashMap<SigId, SigId>,
    fields: Arena<FieldId, FieldId>,
    terms: Arena<TermId, TermId>,
    first_var: usize,
    first_function: usize,
}

impl<'s> Import<'s> {
    /// Copies all but the facts and assertions. Shared declarations stay as the target has them.
    pub fn new(target: &mut Model, source: &'s Model) -> Import<'s> {
        let (first_var, first_function) = (target.vars.len(), target.functions.len());
        let (known_sigs, known_fields) = (target.sigs.len(), target.fields.len());
        let (sigs, fields, terms) = Default::default();
        let modules = [(ModuleId::ROOT, ModuleId::ROOT)].into_iter().collect();
        let mut this = Import { source, modules, sigs, fields, terms, first_var, first_function };
        for id in source.sigs.ids() {
            this.add_sig(target, id);
        }
        for id in source.modules.ids() {
            this.add_module(target, id);
        }
        for var in source.vars.values() {
            target.vars.push(Variable { ty: this.ty(&var.ty), ..var.clone() });
        }
        this.fields = source.fields.values().map(|field| this.add_field(target, field, known_fields)).collect();
        for id in source.terms.ids() {
            this.add_term(target, id);
        }
        for function in source.functions.values() {
            target.functions.push(this.function(function));
        }
        for (id, sig) in source.sigs.iter().filter(|(id, _)| this.sigs[id].index() >= known_sigs) {
            let copy = |fact: &SigFact| SigFact { this: this.var(fact.this), body: this.terms[fact.body] };
            target.sigs[this.sigs[&id]].fact = sig.fact.as_ref().map(copy);
        }
        for (id, field) in source.fields.iter().filter(|(id, _)| this.fields[*id].index() >= known_fields) {
            let copy = &mut target.fields[this.fields[id]];
            copy.disjoint_from = field.disjoint_from.iter().map(|other| this.fields[*other]).collect();
            copy.value = match &field.value {
                FieldValue::Within(bound) => FieldValue::Within(this.bound(bound)),
                FieldValue::Defined(value) => FieldValue::Defined(this.terms[*value]),
            };
        }
        this
    }

    pub fn relation(&self, relation: Relation) -> Relation {
        match relation {
            Relation::Sig(sig) => Relation::Sig(self.sigs[&sig]),
            Relation::Field(field) => Relation::Field(self.fields[field]),
        }
    }

    pub fn paragraph(&self, paragraph: &Paragraph) -> Paragraph {
        Paragraph { name: self.name(&paragraph.name), body: self.terms[paragraph.body] }
    }

    /// For a static or lasso command.
    pub fn command(&self, command: &Command) -> Command {
        let mut copy = Command { formula: self.terms[command.formula], ..command.clone() };
        for scope in &mut copy.scopes.sigs {
            scope.sig = self.sigs[&scope.sig];
        }
        copy
    }

    fn add_module(&mut self, target: &mut Model, id: ModuleId) -> ModuleId {
        if let Some(&known) = self.modules.get(&id) {
            return known;
        }
        let module = &self.source.modules[id];
        let opened_by = module.opened_by.map(|opener| self.add_module(target, opener));
        let arguments: Vec<_> = module.arguments.iter().map(|sig| self.add_sig(target, *sig)).collect();
        let shared = target.modules.iter().find(|(_, it)| it.path == module.path && it.arguments == arguments);
        let shared = shared.map(|(id, _)| id);
        let image = shared.unwrap_or_else(|| target.modules.push(Module { arguments, opened_by, ..module.clone() }));
        self.modules.insert(id, image);
        image
    }

    fn add_sig(&mut self, target: &mut Model, id: SigId) -> SigId {
        if let Some(&known) = self.sigs.get(&id) {
            return known;
        }
        let sig = &self.source.sigs[id];
        self.add_module(target, sig.name.module);
        let kind = match &sig.kind {
            SigKind::Extends(parent) => SigKind::Extends(self.add_sig(target, *parent)),
            SigKind::Subset { parents, is_equal } => {
                let parents = parents.iter().map(|parent| self.add_sig(target, *parent)).collect();
                SigKind::Subset { parents, is_equal: *is_equal }
            }
            other => other.clone(),
        };
        let name = self.name(&sig.name);
        let shared = target.sigs.iter().find(|(_, it)| is_same(&it.name, &name) && it.kind == kind).map(|(id, _)| id);
        let image = shared.unwrap_or_else(|| target.sigs.push(Sig { name, kind, ..sig.clone() }));
        self.sigs.insert(id, image);
        image
    }

    fn add_field(&self, target: &mut Model, field: &Field, known: usize) -> FieldId {
        let (name, ty) = (self.name(&field.name), self.ty(&field.ty));
        let owner = field.owner.map(|owner| Owner { sig: self.sigs[&owner.sig], this: self.var(owner.this) });
        let is_it =
            |it: &Field| is_same(&it.name, &name) && it.ty == ty && it.owner.map(|it| it.sig) == owner.map(|it| it.sig);
        let shared = target.fields.iter().take(known).find(|(_, it)| is_it(it)).map(|(id, _)| id);
        shared.unwrap_or_else(|| target.fields.push(Field { name, owner, ty, ..field.clone() }))
    }

    fn add_term(&mut self, target: &mut Model, id: TermId) {
        let term = match self.source.terms[id].map_children(|child| self.terms[child]).map_vars(|var| self.var(var)) {
            Term::Sig(sig) => Term::Sig(self.sigs[&sig]),
            Term::Field(field) => Term::Field(self.fields[field]),
            Term::Call(id, arguments) => {
                Term::Call(FunctionId::from_index(self.first_function + id.index()), arguments)
            }
            other => other,
        };
        self.terms.push(target.terms.add(term, self.source.terms.span(id)));
    }

    fn function(&self, function: &Function) -> Function {
        let parameter = |decl: &Decl| Decl {
            vars: decl.vars.iter().map(|var| self.var(*var)).collect(),
            disjoint: decl.disjoint,
            bound: self.bound(&decl.bound),
        };
        Function {
            name: self.name(&function.name),
            parameters: function.parameters.iter().map(parameter).collect(),
            result: function.result.as_ref().map(|(bound, ty)| (self.bound(bound), self.ty(ty))),
            body: self.terms[function.body],
        }
    }

    fn bound(&self, bound: &Bound) -> Bound {
        bound.map_terms(&mut |term| self.terms[term])
    }

    fn ty(&self, ty: &Type) -> Type {
        let product = |product: &Vec<SigId>| product.iter().map(|sig| self.sigs[sig]).collect();
        Type { arity: ty.arity, products: ty.products.iter().map(product).collect() }
    }

    fn var(&self, var: VarId) -> VarId {
        VarId::from_index(self.first_var + var.index())
    }

    fn name(&self, name: &Name) -> Name {
        Name { module: self.modules[&name.module], ..name.clone() }
    }
}

fn is_same(first: &Name, second: &Name) -> bool {
    first.text == second.text && first.module == second.module
}
