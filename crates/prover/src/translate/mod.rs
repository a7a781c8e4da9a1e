//! From the kernel's core logic to first-order logic.
//!
//! A set becomes the formula that a tuple is in it. Every trace at every scope gives a structure for the result: its own
//! atoms, and one more in each sort, which is in no relation. Each formula has the value there that its node has in the
//! trace. Where a symbol stands for a choice, as for a variable that ranges over sets, some value of it makes that so.

mod columns;
mod formulas;
mod kinds;
mod numbers;
mod sets;
mod standing;

use std::rc::Rc;

use alnico_ir::{Model, Relation, Semantics, Sizes};
use alnico_kernel::Control;
use alnico_kernel::logic::{Declarations, Level, Logic as Core, Ref, SkolemId, Unscoped};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::columns::Columns;
pub use self::kinds::{Atom, Kind, Kinds};
pub use self::standing::Standing;
use crate::Obstacle;
use crate::logic::{Formula, Logic, Part, Sort, SymbolId, Terms, Variable};

/// Nodes and operands of the first-order logic.
const MAX_SIZE: usize = 4_000_000;

pub type Translated<T> = Result<T, Obstacle>;

pub struct Translator<'a> {
    pub logic: Logic,
    pub kinds: Kinds,
    /// What defines the symbols that stand for temporal formulas, and what holds of the declarations.
    pub standing: Standing,
    model: &'a Model,
    sizes: &'a Sizes,
    semantics: Semantics,
    unscoped: &'a Unscoped<'a>,
    core: &'a Core,
    declarations: &'a Declarations,
    control: &'a Control,
    /// By level.
    bindings: Vec<Binding>,
    /// How many variables are in scope.
    depth: u32,
    symbols: FxHashMap<(Origin, Vec<Kind>), SymbolId>,
    /// The quantifiers over sets and the temporal formulas, for each kind of value of their free variables.
    families: IndexMap<(Ref, Vec<Shape>), Family, FxBuildHasher>,
    known: FxHashMap<Occurrence, Part>,
    columns: FxHashMap<(Ref, Vec<Columns>), Columns>,
}

/// What a variable of the core logic stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Binding {
    Atom(Atom),
    /// The set that a family's symbols hold after these arguments.
    Set(usize, Terms),
}

/// A [`Binding`] without its terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Atom(Kind),
    Set(usize),
}

#[derive(Clone, Default)]
struct Family {
    columns: Rc<[Vec<Kind>]>,
    changes: bool,
}

/// What a free symbol stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Relation(Relation),
    /// The integer that the other columns determine.
    ValueOf(Relation),
    Frozen(SkolemId),
    Family(usize),
    /// The position of an order among those declared.
    Order(usize),
}

/// All that the translation of a node depends on.
#[derive(PartialEq, Eq, Hash)]
struct Occurrence {
    node: Ref,
    /// For a closure, how many kinds a path may pass through.
    stage: Option<usize>,
    tuple: Vec<Atom>,
    bindings: Vec<Binding>,
}

impl<'a> Translator<'a> {
    pub fn new(
        task: &'a crate::Task,
        model: &'a Model,
        lowered: (&'a Unscoped, &'a Declarations),
        control: &'a Control,
    ) -> Self {
        let (mut logic, (unscoped, declarations)) = (Logic::default(), lowered);
        Translator {
            kinds: Kinds::new(task, &mut logic),
            logic,
            standing: Standing::default(),
            model,
            sizes: task.sizes,
            semantics: task.semantics,
            unscoped,
            core: unscoped.logic(),
            declarations,
            control,
            bindings: Vec::new(),
            depth: 0,
            symbols: FxHashMap::default(),
            families: IndexMap::default(),
            known: FxHashMap::default(),
            columns: FxHashMap::default(),
        }
    }

    /// A formula whose first levels are bound to atoms of these kinds, with a variable for each open one.
    pub fn formula_over(&mut self, node: Ref, kinds: &[Kind]) -> Translated<(Formula, Vec<Variable>)> {
        self.with_atoms(kinds, |this, atoms, variables| {
            this.bindings = atoms.iter().map(|&atom| Binding::Atom(atom)).collect();
            Ok((this.formula(node)?, variables.to_vec()))
        })
    }

    /// Runs `inside` on atoms of these kinds, and the new variables that the open ones are.
    fn with_atoms<T>(&mut self, kinds: &[Kind], inside: impl FnOnce(&mut Self, &[Atom], &[Variable]) -> T) -> T {
        let (outer, mut variables, mut atoms) = (self.depth, Vec::new(), Vec::new());
        for &kind in kinds {
            let mut term = None;
            if let Kind::Open(sort) = kind {
                term = Some(self.logic.variable(*variables.push_mut(Variable { index: self.depth, sort })));
                self.depth += 1;
            }
            atoms.push(Atom { kind, term });
        }
        let result = inside(self, &atoms, &variables);
        self.depth = outer;
        result
    }

    /// That `body` holds of some tuple whose atoms have the kinds of the columns.
    fn some_tuple(
        &mut self,
        columns: &[Vec<Kind>],
        body: &mut dyn FnMut(&mut Self, &[Atom]) -> Translated<Formula>,
    ) -> Translated<Formula> {
        let mut cases = Vec::new();
        for kinds in columns::combinations(columns) {
            self.check_limits(None)?;
            cases.push(self.with_atoms(&kinds, |this, tuple, variables| {
                body(this, tuple).map(|body| this.logic.for_some(variables, body))
            })?);
        }
        Ok(self.logic.or(cases))
    }

    fn bound<T>(&mut self, level: Level, binding: Binding, inside: impl FnOnce(&mut Self) -> T) -> T {
        let level = usize::from(level);
        self.bindings.resize(self.bindings.len().max(level + 1), binding.clone());
        let hidden = std::mem::replace(&mut self.bindings[level], binding);
        let result = inside(self);
        self.bindings[level] = hidden;
        result
    }

    fn free_levels(&self, node: Ref) -> impl Iterator<Item = usize> + use<> {
        let free = self.core.facts(node).free;
        (0..(u128::BITS - free.leading_zeros()) as usize).filter(move |level| free >> level & 1 == 1)
    }

    /// Translates each occurrence once.
    fn remembered(
        &mut self,
        (node, stage): (Ref, Option<usize>),
        tuple: &[Atom],
        translate: impl FnOnce(&mut Self) -> Translated<Part>,
    ) -> Translated<Part> {
        let bindings = self.free_levels(node).map(|level| self.bindings[level].clone()).collect();
        let occurrence = Occurrence { node, stage, tuple: tuple.to_vec(), bindings };
        if let Some(&known) = self.known.get(&occurrence) {
            return Ok(known);
        }
        self.check_limits(Some(node))?;
        let part = alnico_ir::with_stack(|| translate(self))?;
        self.known.insert(occurrence, part);
        Ok(part)
    }

    fn remembered_formula(
        &mut self,
        key: (Ref, Option<usize>),
        tuple: &[Atom],
        translate: impl FnOnce(&mut Self) -> Translated<Formula>,
    ) -> Translated<Formula> {
        match self.remembered(key, tuple, |this| translate(this).map(Part::Formula))? {
            Part::Formula(formula) => Ok(formula),
            Part::Term(_) => unreachable!("a node has one sort"),
        }
    }

    fn check_limits(&self, node: Option<Ref>) -> Translated<()> {
        if self.logic.size() + self.known.len() > MAX_SIZE {
            return Err(self.refusal(node.unwrap_or(Ref::TRUE), "a formula of this size"));
        }
        Ok(self.control.check()?)
    }

    fn refusal(&self, node: Ref, what: &str) -> Obstacle {
        Obstacle::Untranslatable { what: what.to_owned(), span: self.core.facts(node).span }
    }

    /// The position of the node's family, and the terms in the values of its free variables.
    fn family(&mut self, node: Ref, columns: Columns) -> (usize, Terms) {
        let (mut shapes, mut terms, mut changes) = (Vec::new(), Terms::new(), self.core.facts(node).is_dynamic);
        for level in self.free_levels(node) {
            match &self.bindings[level] {
                Binding::Atom(atom) => {
                    shapes.push(Shape::Atom(atom.kind));
                    terms.extend(atom.term);
                }
                Binding::Set(family, arguments) => {
                    shapes.push(Shape::Set(*family));
                    terms.extend_from_slice(arguments);
                    changes |= self.families[*family].changes;
                }
            }
        }
        (self.families.insert_full((node, shapes), Family { columns, changes }).0, terms)
    }

    /// The symbol for the tuples of these kinds, and its arguments: `leading`, then the open atoms.
    fn symbol(&mut self, origin: Origin, leading: &[crate::logic::Term], tuple: &[Atom]) -> (SymbolId, Terms) {
        let arguments: Terms = leading.iter().copied().chain(tuple.iter().filter_map(|atom| atom.term)).collect();
        let key = (origin, tuple.iter().map(|atom| atom.kind).collect::<Vec<_>>());
        if let Some(&known) = self.symbols.get(&key) {
            return (known, arguments);
        }
        let (mut name, changes) = match origin {
            Origin::Relation(relation) | Origin::ValueOf(relation) => {
                (self.model.name(relation).text.clone(), self.model.is_var(relation))
            }
            Origin::Frozen(skolem) => (self.model.vars[self.unscoped.frozen(skolem).0].name.clone(), false),
            Origin::Family(family) => ("auxiliary".to_owned(), self.families[family].changes),
            Origin::Order(_) => ("lt".to_owned(), false),
        };
        for kind in &key.1 {
            if let Kind::Sig(sig) = *kind {
                name = format!("{name}.{}", self.model.sigs[sig].name.text);
            }
        }
        let sorts = arguments.iter().map(|&argument| self.logic.sort_of(argument)).collect();
        let result = matches!(origin, Origin::ValueOf(_)).then_some(Sort::INTEGERS);
        let symbol = self.logic.declare(&name, sorts, result, changes);
        self.symbols.insert(key, symbol);
        (symbol, arguments)
    }

    fn predicate(&mut self, origin: Origin, leading: &[crate::logic::Term], tuple: &[Atom]) -> Formula {
        let (symbol, arguments) = self.symbol(origin, leading, tuple);
        self.logic.holds(symbol, &arguments)
    }
}
