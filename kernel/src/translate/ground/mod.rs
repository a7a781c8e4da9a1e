//! From the core logic to one circuit, for the atoms that the scopes allow.
//!
//! In: [`Requirements`]. Out: a [`Grounding`], whose constraints are propositional LTL. Its traces, read through the
//! matrices of the relations, are exactly those of the command, up to the orders that were fixed.

mod atoms;
mod closure;
mod costs;
mod formulas;
mod given;
mod hazards;
mod heaps;
mod layout;
mod matrix;
mod numbers;
mod partial;
mod ranges;
mod regions;
mod relations;
mod sets;
mod symbolic;
mod words;

use std::rc::Rc;
use std::sync::Arc;

use alnico_ir::{Arena, Command, FieldId, Model, Relation, SigId, Sizes, Span, Time, Universe, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::atoms::Atoms;
use self::closure::Elimination;
use self::costs::Costs;
use self::formulas::When;
use self::hazards::HazardLog;
use self::heaps::Heaps;
use self::layout::WitnessCells;
pub use self::layout::{HAS_WORD, Layout};
use self::matrix::{EVERY_INTEGER, WORD_ELEMENT_BITS};
pub use self::matrix::{Matrix, Tuple};
use self::partial::Definition;
pub use self::words::FIRST_BIT;
use self::words::Words;
use crate::circuit::{Circuit, Lit, Number};
use crate::translate::logic::{
    Binder, ClosureUses, FieldShape, Formulas, Levels, Logic, Node, Ref, Requirements, Skolem, SkolemId,
};
use crate::{Control, Failure, Hazards, Levers, Limit, Options, Probe, limits};

type Grounded<T> = Result<T, Failure>;

pub struct Grounding {
    pub circuit: Circuit,
    /// True in the first state.
    pub initial: Vec<Lit>,
    /// True in every state.
    pub invariant: Vec<Lit>,
    /// For a finite path or run: true from each state to the next.
    pub step: Lit,
    /// For a finite run: true in the last state.
    pub end: Lit,
    /// Inputs that have one value in every solution.
    pub units: FxHashMap<Lit, bool>,
    pub layout: Layout,
    pub hazards: Hazards,
    pub costs: Vec<(Span, usize)>,
}

/// An element, or from [`FIRST_VALUE`] on a place in [`Grounder::values`].
type Binding = u32;

const FIRST_VALUE: Binding = EVERY_INTEGER + 1;

/// Up to this bit width, a cell for each integer propagates better than a word does.
const WIDEST_ATOMS: u32 = 7;

/// The last skolems tend to be the goal's. One that a trace does not need can take any atom, which undoes the ordering.
const MOST_CHOICES: usize = 3;

#[derive(PartialEq, Eq, Hash)]
struct Key {
    node: Ref,
    /// For a formula that need only be implied.
    when: Option<When>,
    bindings: SmallVec<[Binding; 4]>,
}

#[derive(Clone)]
enum Cached {
    Formula(Lit),
    Set(Rc<Matrix>),
    Number(Rc<Number>),
}

struct Grounder<'a> {
    model: &'a Model,
    sizes: &'a Sizes,
    control: &'a Control,
    levers: Levers,
    /// The width that numbers wrap at, if they do.
    wrap_width: Option<u32>,
    logic: Logic,
    atoms: Atoms,
    words: Words,
    /// Which nodes [are vast](Grounder::is_vast).
    vast: FxHashMap<Ref, bool>,
    atom_bits: u32,
    /// The place of what was last begun to be grounded.
    place: Span,
    snapshots: Option<SigId>,
    circuit: Circuit,
    invariant: Vec<Lit>,
    units: FxHashMap<Lit, bool>,

    shapes: FxHashMap<FieldId, FieldShape>,
    definitions: FxHashMap<FieldId, Vec<Definition>>,
    /// Units that the matrices do not reflect yet.
    fresh_units: usize,
    being_declared: FxHashSet<FieldId>,
    relations: FxHashMap<(Relation, u32), Rc<Matrix>>,
    root_skolems: &'a Arena<SkolemId, Skolem>,
    skolems: FxHashMap<SkolemId, Rc<Matrix>>,
    witnesses: Vec<WitnessCells>,
    choices: Vec<Matrix>,

    bindings: [Binding; Levels::BITS as usize],
    /// The variables that the innermost binder's body can see.
    in_scope: Levels,
    /// The values of the skolems that are not at the root.
    values: Vec<Rc<Matrix>>,
    cache: FxHashMap<Key, Cached>,
    /// Those that do more than fix cells.
    open_formulas: Vec<Ref>,
    closure_uses: ClosureUses,
    eliminations: FxHashMap<Key, Rc<Elimination>>,
    steps: u32,
    hazards: HazardLog,
    costs: Option<Costs>,
    /// The input behind [`Node::Mark`].
    mark: Option<Lit>,
}

impl Grounding {
    pub fn new(
        model: &Model,
        command: &Command,
        sizes: &Sizes,
        options: &Options,
        probe: Option<Probe>,
        control: &Control,
    ) -> Grounded<Grounding> {
        let Requirements { logic, formulas, sites, fields, skolems, orders } =
            Requirements::new(model, command, sizes, options.semantics, probe, control)?;
        let Formulas { initial, invariant, step, end } = formulas;
        let widest_atoms = if options.levers.has(Levers::NARROW_ATOMS) { WIDEST_ATOMS } else { 0 };
        let widest_tuple = model.fields.values().map(|field| field.ty.arity).fold(logic.widest_arity(), u32::max);
        let has_words = sizes.bitwidth > widest_atoms && widest_tuple * WORD_ELEMENT_BITS <= Tuple::BITS;
        let may_allot = options.symmetry > 0 && options.levers.has(Levers::ALLOTMENT);
        let atoms = Atoms::new(model, sizes, may_allot, has_words, command.name.span)?;
        let wraps = options.semantics.ints == alnico_ir::IntMode::Wrap && sizes.bitwidth > 0;
        let closure_uses = ClosureUses::of(&logic, initial.iter().chain(&invariant).copied().chain([step, end]));
        let mut grounder = Grounder {
            model,
            sizes,
            control,
            levers: options.levers,
            wrap_width: wraps.then_some(sizes.bitwidth),
            logic,
            words: Words::new(has_words.then_some(atoms.universe.len() as u32)),
            vast: FxHashMap::default(),
            atom_bits: if has_words { WORD_ELEMENT_BITS } else { atoms.atom_bits() },
            place: command.name.span,
            atoms,
            snapshots: if let Time::Path { snapshots, .. } = command.time { Some(snapshots) } else { None },
            circuit: Circuit::default(),
            invariant: Vec::new(),
            units: FxHashMap::default(),
            shapes: fields.iter().map(|shape| (shape.field, *shape)).collect(),
            definitions: FxHashMap::default(),
            fresh_units: 0,
            being_declared: FxHashSet::default(),
            relations: FxHashMap::default(),
            root_skolems: &skolems,
            skolems: FxHashMap::default(),
            witnesses: Vec::new(),
            choices: Vec::new(),
            bindings: [0; Levels::BITS as usize],
            in_scope: 0,
            values: Vec::new(),
            cache: FxHashMap::default(),
            open_formulas: closure_uses.pointers.keys().copied().chain([step, end]).collect(),
            closure_uses,
            eliminations: FxHashMap::default(),
            steps: 0,
            hazards: HazardLog::default(),
            costs: tracing::enabled!(tracing::Level::INFO).then(Costs::default),
            mark: None,
        };
        grounder.declare_hierarchy()?;
        let mut settled = FxHashSet::default();
        for order in orders {
            if grounder.fix_order(order, grounder.snapshots, options.symmetry > 0) {
                settled.extend(grounder.logic.conjuncts(&[order.formula]));
            }
        }
        if let Some(&first) = grounder.snapshots.and_then(|snapshots| grounder.atoms.sigs[snapshots].possible.first()) {
            grounder.atoms.classes.retain(|class| class.start != first);
        }
        let initial = grounder.constrain(&initial, &invariant, settled, Heaps::worth_numbering(command, options))?;
        let (step, end) = (grounder.implicant(step, When::Repeatedly)?, grounder.implicant(end, When::Repeatedly)?);
        let layout = grounder.layout()?;
        let Grounder { logic, circuit, invariant, units, hazards, costs, .. } = grounder;
        Ok(Grounding {
            circuit,
            initial,
            invariant,
            step,
            end,
            units,
            layout,
            hazards: hazards.conclude(sites, &logic),
            costs: costs.map(Costs::highest).unwrap_or_default(),
        })
    }
}

impl Grounder<'_> {
    /// Grounds every conjunct that is not `settled`, and gives those about the first state. The static ones without
    /// a quantifier go first, because they are the ones that fix cells.
    fn constrain(
        &mut self,
        initial: &[Ref],
        invariant: &[Ref],
        mut settled: FxHashSet<Ref>,
        heaps: Heaps,
    ) -> Grounded<Vec<Lit>> {
        let tagged = |formulas, holds_always| {
            self.logic.conjuncts(formulas).into_iter().map(move |formula| (formula, holds_always))
        };
        let mut conjuncts: Vec<_> = tagged(invariant, true).chain(tagged(initial, false)).collect();
        conjuncts.retain(|&(formula, _)| settled.insert(formula));
        let folds = self.levers.has(Levers::PARTIAL_INSTANCES);
        if folds {
            for &(formula, _) in &conjuncts {
                self.note_definition(formula);
            }
        }
        let mut initial = self.number_heaps(heaps)?;
        let stage = |logic: &Logic, formula| {
            let is_equation = matches!(logic.node(formula), Node::Equal(..) | Node::SameNumber(..));
            (logic.facts(formula).is_dynamic, logic.facts(formula).has_quantifier, !is_equation)
        };
        conjuncts.sort_by_key(|&(formula, _)| stage(&self.logic, formula));
        let mut last_stage = None;
        for (formula, holds_always) in conjuncts {
            let this_stage = Some(stage(&self.logic, formula));
            self.absorb_units(std::mem::replace(&mut last_stage, this_stage) != this_stage);
            let holds_always = holds_always && self.logic.facts(formula).is_dynamic;
            let lit = self.implicant(formula, if holds_always { When::Repeatedly } else { When::Initially })?;
            if holds_always { &mut self.invariant } else { &mut initial }.push(lit);
            if !(folds && self.note_units(lit, holds_always)) {
                self.open_formulas.push(formula);
            }
            self.control.check()?;
        }
        Ok(initial)
    }

    fn layout(&mut self) -> Grounded<Layout> {
        let open = std::mem::take(&mut self.open_formulas);
        let (model, given) = (self.model, self.given(open));
        let mut cells = |relation| self.relation(relation, 0).map(Rc::unwrap_or_clone);
        let mut sigs: Arena<_, Matrix> =
            model.sigs.ids().map(|sig| cells(Relation::Sig(sig))).collect::<Grounded<_>>()?;
        // Until here `univ` stood for every atom; in an instance it is those in use.
        let parts = [SigId::INT, SigId::STRING].into_iter().chain(model.top_level_sigs());
        sigs[SigId::UNIV] = Matrix::new(1, self.atom_bits, parts.flat_map(|sig| sigs[sig].cells.clone()));
        let mut fields = Arena::default();
        for (id, field) in model.fields.iter() {
            fields.push(match self.shapes.contains_key(&id) {
                true => Rc::unwrap_or_clone(self.relation(Relation::Field(id), 0)?),
                false => self.constant(field.ty.arity.max(1), []),
            });
        }
        let mut witnesses = Vec::new();
        for (id, skolem) in self.root_skolems.iter() {
            let cells = Rc::unwrap_or_clone(self.skolem(id)?);
            witnesses.push(WitnessCells { var: skolem.var, label: Some(skolem.label.clone()), cells });
        }
        witnesses.append(&mut self.witnesses);
        let (mut universe, integers) = (std::mem::take(&mut self.atoms.universe), self.sizes.integers());
        if self.words.are_used() {
            universe = Universe::with_unlisted(integers.clone(), universe);
            let witnesses = witnesses.iter_mut().map(|witness| &mut witness.cells);
            for matrix in sigs.values_mut().chain(fields.values_mut()).chain(witnesses) {
                *matrix = self.in_bits(matrix);
            }
        }
        let (classes, constants) = (std::mem::take(&mut self.atoms.classes), self.words.constants().collect());
        // Without time, the goal's skolems are at the root already.
        let has_time = self.model.relations().any(|relation| self.model.is_var(relation));
        let count = if has_time && self.levers.has(Levers::WITNESSES_FIRST) { MOST_CHOICES } else { 0 };
        let choices = self.choices.drain(..).rev().take(count).collect();
        Ok(Layout {
            universe: Arc::new(universe),
            sigs,
            fields,
            witnesses,
            choices,
            classes,
            given,
            integers,
            constants,
        })
    }

    /// A stored relation as a [`Layout`] has it.
    fn in_bits(&self, matrix: &Matrix) -> Matrix {
        let mut cells = Vec::new();
        for &(tuple, lit) in &matrix.cells {
            let column = self.words.concrete_prefix(matrix, tuple);
            if column == matrix.arity {
                cells.push((tuple, lit));
            } else if let Some(word) = self.words.number(matrix.element(tuple, column)) {
                cells.push((matrix.replaced(tuple, column, HAS_WORD), lit));
                cells.extend(
                    (FIRST_BIT..).zip(word.lits()).map(|(bit, lit)| (matrix.replaced(tuple, column, bit), lit)),
                );
            }
        }
        cells.sort_unstable();
        matrix.like(cells)
    }

    /// Grounds `node` once for each valuation of its free variables.
    fn cached(
        &mut self,
        node: Ref,
        when: Option<When>,
        ground: impl FnOnce(&mut Self) -> Grounded<Cached>,
    ) -> Grounded<Cached> {
        let facts = self.logic.facts(node);
        let (free, span) = (facts.free, facts.span);
        // A skolem chosen for one moment cannot serve another.
        let may_recur = (facts.parents > 1 || free != self.in_scope || free == 0) && when != Some(When::Once);
        self.place = if span.is_generated() { self.place } else { span };
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(1024) {
            self.check_limits(span)?;
        }
        if !may_recur {
            return self.charged_to(span, ground);
        }
        let key = self.key(node, when);
        if let Some(known) = self.cache.get(&key) {
            return Ok(known.clone());
        }
        let value = self.charged_to(span, ground)?;
        self.cache.insert(key, value.clone());
        Ok(value)
    }

    fn charged_to<T>(&mut self, place: Span, ground: impl FnOnce(&mut Self) -> T) -> T {
        if let Some(costs) = &mut self.costs {
            costs.enter(place, self.circuit.len());
        }
        let result = with_stack(|| ground(self));
        if let Some(costs) = &mut self.costs {
            costs.leave(self.circuit.len());
        }
        result
    }

    /// After the cells of some relation have changed.
    fn forget_cached(&mut self) {
        self.cache.clear();
        self.eliminations.clear();
    }

    /// The node, with the present values of its free variables.
    fn key(&self, node: Ref, when: Option<When>) -> Key {
        let (mut free, mut bindings) = (self.logic.facts(node).free, SmallVec::new());
        while free != 0 {
            bindings.push(self.bindings[free.trailing_zeros() as usize]);
            free &= free - 1;
        }
        Key { node, when, bindings }
    }

    /// Runs `inside` with the variable of `binder`, which belongs to `node`, bound.
    fn bound<T>(&mut self, node: Ref, binder: Binder, value: Binding, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer_value = std::mem::replace(&mut self.bindings[binder.level as usize], value);
        let outer_scope = std::mem::replace(&mut self.in_scope, self.logic.facts(node).free | 1 << binder.level);
        let result = inside(self);
        (self.bindings[binder.level as usize], self.in_scope) = (outer_value, outer_scope);
        result
    }

    fn check_limits(&self, span: Span) -> Grounded<()> {
        self.control.check()?;
        if self.circuit.len().max(self.cache.len()) > limits::GATES {
            let message = format!("the circuit passes {} gates here; try a smaller scope", limits::GATES);
            return Err(Limit::Size { message, span }.into());
        }
        Ok(())
    }

    fn too_large(&self, what: &str, span: Span) -> Failure {
        let message = format!(
            "{what} could hold more than {} tuples, or has too many columns; try a smaller scope",
            limits::TUPLES
        );
        self.control.check().err().unwrap_or(Limit::Size { message, span }).into()
    }
}
