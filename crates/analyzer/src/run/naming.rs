//! The atoms that the names in a log stand for.
//!
//! Where the model does not tell the atoms of a signature apart, a new name may as well take the first that has none.

use alnico_ir::{Atom, AtomKind, Multiplicity, SigId, TupleSet, Type};
use alnico_kernel::Runner;
use indexmap::IndexMap;
use itertools::Itertools;

use super::Tuples;
use crate::Problem;

#[derive(Default)]
pub(super) struct Naming {
    atoms: IndexMap<String, Atom, rustc_hash::FxBuildHasher>,
}

impl Naming {
    /// An error is the cause.
    pub fn value(
        &mut self,
        tuples: &Tuples,
        ty: &Type,
        runner: &Runner,
        problem: &Problem,
    ) -> Result<TupleSet, String> {
        let mut atoms = Vec::new();
        for tuple in tuples {
            if tuple.len() != ty.arity as usize {
                return Err(format!("a tuple has {} values, where {} are needed", tuple.len(), ty.arity));
            }
            for (column, name) in tuple.iter().enumerate() {
                let known = self.atoms.get(name).copied();
                let sigs = || ty.products.iter().map(|product| product[column]).collect_vec();
                atoms.push(known.map_or_else(|| self.atom(name, &sigs(), runner, problem), Ok)?);
            }
        }
        Ok(TupleSet::from_unsorted(ty.arity, atoms))
    }

    /// The names that the log has given to objects.
    pub fn names(&self) -> impl Iterator<Item = (Atom, String)> {
        self.atoms.iter().map(|(name, &atom)| (atom, name.clone()))
    }

    fn atom(&mut self, name: &str, sigs: &[SigId], runner: &Runner, problem: &Problem) -> Result<Atom, String> {
        let may_be = |sig| sigs.contains(&sig) || sigs.contains(&SigId::UNIV);
        if let Some(number) = name.parse::<i64>().ok().filter(|_| may_be(SigId::INT) || may_be(SigId::SEQ_INT)) {
            let integers = problem.sizes().integers();
            return match integers.contains(&number) {
                true => Ok(Atom(number.abs_diff(integers.start))),
                false => Err(format!("{number} does not fit `{} Int`; widen it with --for", problem.sizes().bitwidth)),
            };
        }
        let text = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
        let is_it = |atom: &Atom| matches!(&runner.universe()[*atom], AtomKind::Str(other) if **other == *text);
        if let Some(atom) = runner.atoms_of(SigId::STRING).into_iter().find(is_it).filter(|_| may_be(SigId::STRING)) {
            return Ok(atom);
        }
        let atom = self.object(name, sigs, runner, problem)?;
        self.atoms.insert(name.to_owned(), atom);
        Ok(atom)
    }

    fn object(&self, name: &str, sigs: &[SigId], runner: &Runner, problem: &Problem) -> Result<Atom, String> {
        let model = problem.model();
        let (prefix, number) =
            name.rsplit_once('$').map_or((name, None), |(prefix, number)| (prefix, number.parse::<usize>().ok()));
        let is_one = |sig: SigId| model.sigs[sig].multiplicity == Multiplicity::One;
        let is_named = |sig: &SigId| {
            [&model.sigs[*sig].name.text, &model.qualified(&model.sigs[*sig].name)].contains(&&prefix.to_owned())
        };
        let named = model.sigs.ids().filter(is_named).find(|&sig| number.is_some() || is_one(sig));
        if let Some(Ok(atom)) =
            named.filter(|&sig| is_one(sig)).map(|sig| runner.atoms_of(sig).into_iter().exactly_one())
        {
            return Ok(atom);
        }
        let constants =
            model.sigs.ids().filter(|&sig| is_one(sig) && !model.sigs[sig].is_var).map(|sig| runner.atoms_of(sig));
        let constants = constants.filter(|atoms| atoms.len() == 1).concat();
        let sigs = named.map_or(sigs.to_vec(), |sig| vec![sig]);
        let is_open =
            |atom: &Atom| matches!(runner.universe()[*atom], AtomKind::Object(_)) && !constants.contains(atom);
        let candidates =
            sigs.iter().flat_map(|&sig| runner.atoms_of(sig)).filter(is_open).sorted().dedup().collect_vec();
        let class = |atom: &Atom| {
            let position = runner.universe().position(*atom).expect("an object is listed") as u32;
            runner.classes().iter().find(|class| class.contains(&position)).map_or(position, |class| class.start)
        };
        let kinds = sigs.iter().map(|&sig| format!("`{}`", model.sigs[sig].name.text)).unique().join(" or ");
        let mut free = candidates.iter().filter(|atom| !self.atoms.values().contains(atom));
        if candidates.iter().map(class).all_equal() {
            let count = candidates.len();
            return free
                .next()
                .copied()
                .ok_or(format!("`{name}` can be no atom of {kinds}: the scope has {count} to name"));
        }
        // The atoms are in an order, and the listing numbers them by it.
        let is_ordered = candidates.iter().map(class).all_unique();
        let by_number = number.filter(|_| named.is_some() && is_ordered).and_then(|number| candidates.get(number));
        by_number.copied().ok_or(format!("cannot tell which atom of {kinds} `{name}` is; write it as `Signature$0`"))
    }
}
