//! The value of a term in every state of a graph.
//!
//! Most states agree on the few relations that a term reads, so the evaluator sees only one of each such class.

use std::collections::BTreeMap;
use std::rc::Rc;

use alnico_eval::{Env, Evaluated, Evaluator, Gap};
use alnico_ir::{Atom, Relation, Span, TermId, TupleSet, VarId};
use alnico_kernel::{Classes, Control, Limit, StateGraph};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{Fault, Problem};

/// How many states one evaluator gets.
const STATES_PER_TRACE: usize = 256;

/// The values of the variables around a term, the outermost first.
pub(super) type Bindings = [(VarId, Atom)];

pub(super) struct Conditions<'a> {
    /// Its instances are the paths of the graph.
    paths: &'a Problem,
    graph: &'a StateGraph,
    control: &'a Control,
    pub configurations: Classes,
    classes: FxHashMap<Vec<Relation>, Rc<Classes>>,
}

impl<'a> Conditions<'a> {
    pub fn new(paths: &'a Problem, graph: &'a StateGraph, control: &'a Control) -> Conditions<'a> {
        Conditions { paths, graph, control, configurations: graph.classes(&[]), classes: FxHashMap::default() }
    }

    /// The states in which a formula holds. A fault points to `span`.
    pub fn holding(&mut self, formula: TermId, bindings: &Bindings, span: Span) -> Result<Vec<bool>, Fault> {
        let (classes, truths) =
            self.values(formula, bindings, span, |evaluator, env, time| evaluator.holds(formula, env, time))?;
        Ok(classes.of_state.iter().map(|&class| truths[class as usize]).collect())
    }

    /// Each atom that is ever in a set, with the states in which it is.
    pub fn members(&mut self, set: TermId, bindings: &Bindings, span: Span) -> Result<Vec<(Atom, Vec<bool>)>, Fault> {
        let (classes, values) =
            self.values(set, bindings, span, |evaluator, env, time| evaluator.tuples(set, env, time))?;
        let atoms = values.iter().flat_map(|value| value.atoms()).copied().sorted().dedup();
        let states = |atom| {
            self.control.check()?;
            Ok((atom, classes.of_state.iter().map(|&class| values[class as usize].contains(&[atom])).collect()))
        };
        atoms.map(states).collect()
    }

    /// The classes that the term tells apart, and what `read` gives for each.
    fn values<T>(
        &mut self,
        term: TermId,
        bindings: &Bindings,
        span: Span,
        read: impl Fn(&mut Evaluator, &Env, usize) -> Evaluated<T>,
    ) -> Result<(Rc<Classes>, Vec<T>), Fault> {
        let classes = self.classes_for(term);
        let configuration = |&state: &u32| self.configurations.of_state[state as usize];
        let should_stop = || self.control.check().is_err();
        let mut values = BTreeMap::new();
        // An evaluator takes the static relations to be the same throughout its trace.
        for (_, members) in &classes.members.iter().copied().sorted_by_key(configuration).chunk_by(configuration) {
            for states in members.collect_vec().chunks(STATES_PER_TRACE) {
                let trace = self.graph.trace(states, None);
                let mut evaluator = self.paths.evaluator(&trace).stop_when(&should_stop);
                // An environment remembers values, so each evaluator needs its own.
                let env =
                    bindings.iter().fold(Env::default(), |env, &(var, atom)| env.with(var, TupleSet::singleton(atom)));
                for (time, &state) in states.iter().enumerate() {
                    let value = read(&mut evaluator, &env, time).map_err(|gap| self.fault(gap, span))?;
                    values.insert(classes.of_state[state as usize], value);
                }
                self.control.check()?;
            }
        }
        Ok((classes, values.into_values().collect()))
    }

    fn classes_for(&mut self, term: TermId) -> Rc<Classes> {
        let model = self.paths.model();
        let read = model.reachable([term]).into_iter().filter_map(|part| model.terms[part].as_relation());
        let changing = read.filter(|&relation| model.is_var(relation)).sorted().dedup().collect_vec();
        Rc::clone(self.classes.entry(changing).or_insert_with_key(|changing| Rc::new(self.graph.classes(changing))))
    }

    fn fault(&self, gap: Gap, span: Span) -> Fault {
        let message = match gap {
            Gap::Undefined => "this is undefined in some reachable snapshot",
            Gap::Unknown => "this has too many values to try in each reachable snapshot",
        };
        let span = if span.is_generated() { self.paths.heading().span } else { span };
        self.control.check().err().unwrap_or(Limit::Size { message: message.to_owned(), span }).into()
    }
}
