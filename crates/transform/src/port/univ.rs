//! Spells out `univ` and `iden`, so that a port may add signatures without changing what they mean.

use alnico_ir::{BinaryOp, CompareOp, Model, Sig, SigId, SigKind, Term, TermId, UnaryOp, with_stack};
use rustc_hash::FxHashMap;

use super::Document;

impl Document {
    /// Makes `univ` and `iden` mean just the atoms of `tops`, the integers and the strings, whatever is added later.
    pub fn spell_out_univ(&mut self, tops: &[SigId]) {
        let has_var = tops.iter().any(|sig| self.model.sigs[*sig].is_var);
        let mut speller = Speller { tops: tops.to_vec(), sigs: None, has_var, done: FxHashMap::default() };
        let model = &mut self.model;
        for id in model.sigs.ids() {
            if !model.is_library(&model.sigs[id].name)
                && let SigKind::Subset { parents, is_equal } = model.sigs[id].kind.clone()
                && parents.contains(&SigId::UNIV)
            {
                model.sigs[id].kind = SigKind::Subset { parents: speller.sigs(model), is_equal };
            }
        }
        self.rewrite(false, &mut |model, term, module| match model.modules[module].is_library {
            true => term,
            false => speller.spell(model, term),
        });
    }
}

struct Speller {
    tops: Vec<SigId>,
    /// Those that make up `univ` in the port, once they have been needed.
    sigs: Option<Vec<SigId>>,
    has_var: bool,
    done: FxHashMap<TermId, TermId>,
}

impl Speller {
    /// A library's private signature cannot be named, but its atom counts, so a new signature stands in for it.
    fn sigs(&mut self, model: &mut Model) -> Vec<SigId> {
        let nameable = |sig: SigId| {
            let Sig { name, multiplicity, .. } = &model.sigs[sig];
            if !(name.is_private && model.is_library(name)) {
                return sig;
            }
            let name = format!("{}_{}", model.modules[name.module].alias.replace(['/', '$'], "_"), name.text);
            model.add_sig(&name, SigKind::TopLevel, *multiplicity)
        };
        let tops = self.tops.iter().copied();
        self.sigs.get_or_insert_with(|| tops.map(nameable).chain([SigId::INT, SigId::STRING]).collect()).clone()
    }

    fn atoms(&mut self, model: &mut Model) -> TermId {
        let terms = self.sigs(model).into_iter().map(|sig| model.generate(Term::Sig(sig))).collect();
        model.union_of(terms, 1)
    }

    fn spell(&mut self, model: &mut Model, id: TermId) -> TermId {
        if let Some(&done) = self.done.get(&id) {
            return done;
        }
        let (term, iden) = (model.terms[id].clone(), model.generate(Term::Iden));
        // Further atoms make no difference where the other operand cannot have them.
        let is_harmless = |model: &Model, child: TermId| match (&term, &model.terms[child]) {
            (
                Term::Binary(BinaryOp::Join | BinaryOp::Intersection | BinaryOp::Domain | BinaryOp::Range, a, b),
                other,
            ) => {
                let is_all = |term: &Term| matches!(term, Term::Sig(SigId::UNIV) | Term::Iden);
                is_all(other) && !(is_all(&model.terms[*a]) && is_all(&model.terms[*b]))
            }
            (Term::Binary(BinaryOp::Difference, _, b) | Term::Compare(CompareOp::In, _, b), Term::Iden) => *b == child,
            _ => false,
        };
        let spelled = match term {
            Term::Sig(SigId::UNIV) => self.atoms(model),
            Term::Iden => {
                let atoms = self.atoms(model);
                model.binary(BinaryOp::Domain, atoms, iden)
            }
            Term::Unary(UnaryOp::ReflexiveClosure, operand) if self.has_var => {
                let closure = model.generate(Term::Unary(UnaryOp::Closure, operand));
                let union = model.binary(BinaryOp::Union, closure, iden);
                self.spell(model, union)
            }
            _ => {
                let spell =
                    |child| if !self.has_var && is_harmless(model, child) { child } else { self.spell(model, child) };
                let changed = with_stack(|| term.map_children(spell));
                model.terms.add(changed, model.terms.span(id))
            }
        };
        self.done.insert(id, spelled);
        spelled
    }
}
