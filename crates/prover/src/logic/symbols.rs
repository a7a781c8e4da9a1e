//! Predicates and functions, free or defined.

use alnico_ir::id_type;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Formula, Logic, Part, Sort, Term, TermNode, Variable, Variables, numbered};

id_type!(SymbolId);

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub arguments: Vec<Sort>,
    /// `None` for a predicate.
    pub result: Option<Sort>,
    /// If it changes: how many states ahead it is read.
    pub ahead: Option<u32>,
    pub meaning: Meaning,
}

/// In a definition, the variables from index 0 stand for the arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Free,
    /// A strict total order on the atoms that satisfy `members`, and false of any others.
    Order {
        members: Formula,
    },
    /// A path of one or more edges leads from the last argument but one to the last.
    Closure {
        edge: Formula,
    },
    /// The weights of all values of the variables, of which only finitely many are not zero.
    Sum {
        over: Variables,
        weight: Term,
    },
}

impl Symbol {
    pub fn parameters(&self) -> Variables {
        numbered(0, self.arguments.iter().copied())
    }

    fn definition(&self) -> Option<Part> {
        match self.meaning {
            Meaning::Free => None,
            Meaning::Order { members: formula } | Meaning::Closure { edge: formula } => Some(formula.into()),
            Meaning::Sum { weight, .. } => Some(weight.into()),
        }
    }
}

impl Logic {
    pub fn declare(&mut self, name: &str, arguments: Vec<Sort>, result: Option<Sort>, changes: bool) -> SymbolId {
        let ahead = changes.then_some(0);
        self.symbols.push(Symbol { name: name.to_owned(), arguments, result, ahead, meaning: Meaning::Free })
    }

    /// A new constant.
    pub fn constant(&mut self, name: &str, sort: Sort) -> Term {
        let symbol = self.declare(name, Vec::new(), Some(sort), false);
        self.apply(symbol, &[])
    }

    /// For a free symbol, the one that has its value in the next state.
    pub fn successor(&mut self, id: SymbolId) -> SymbolId {
        let symbol = &self.symbols[id];
        let Some(ahead) = symbol.ahead else { return id };
        if let Some(&known) = self.successors.get(&id) {
            return known;
        }
        let next =
            self.symbols.push(Symbol { name: format!("{}'", symbol.name), ahead: Some(ahead + 1), ..symbol.clone() });
        self.successors.insert(id, next);
        next
    }

    /// That a path leads from one of `ends` to the other, along the pairs of values of `step` that satisfy `edge`.
    pub fn closure(&mut self, step: [Variable; 2], edge: Formula, ends: [Term; 2]) -> Formula {
        if edge == Formula::FALSE {
            return edge;
        }
        let parameters = self.free_but(edge, &step);
        let renaming = self.renumbering(&[&parameters[..], &step].concat());
        let meaning = Meaning::Closure { edge: self.substitute(edge, &renaming) };
        let symbol = self.define("path", parameters.iter().chain(&step).map(|it| it.sort).collect(), None, meaning);
        let arguments = self.variables(&parameters);
        self.holds(symbol, &[&arguments[..], &ends].concat())
    }

    /// See [`Meaning::Sum`].
    pub fn sum(&mut self, over: &[Variable], weight: Term) -> Term {
        if over.is_empty() || self[weight] == TermNode::Number(0) {
            return weight;
        }
        let parameters = self.free_but(weight, over);
        let renaming = self.renumbering(&[&parameters[..], over].concat());
        let over = numbered(parameters.len() as u32, over.iter().map(|variable| variable.sort));
        let meaning = Meaning::Sum { over, weight: self.substitute_in_term(weight, &renaming) };
        let symbol = self.define("sum", parameters.iter().map(|it| it.sort).collect(), Some(Sort::INTEGERS), meaning);
        let arguments = self.variables(&parameters);
        self.apply(symbol, &arguments)
    }

    /// The formulas and terms in the roots and in the definitions that they use, each once and without its sign.
    pub fn parts(&self, roots: &[Formula]) -> IndexSet<Part, FxBuildHasher> {
        let mut found: IndexSet<_, _> = roots.iter().map(|&root| Part::from(root)).collect();
        let mut next = 0;
        while let Some(&part) = found.get_index(next) {
            found.extend(self.children(part));
            found.extend(self.head(part).and_then(|symbol| self.symbols[symbol].definition()));
            next += 1;
        }
        found
    }

    /// The symbols of [`Logic::parts`].
    pub fn symbols_in(&self, roots: &[Formula]) -> IndexSet<SymbolId, FxBuildHasher> {
        self.parts(roots).into_iter().filter_map(|part| self.head(part)).collect()
    }

    /// The first order on the sort.
    pub fn order_on(&self, sort: Sort) -> Option<SymbolId> {
        let mut orders = self.symbols.iter().filter(|(_, symbol)| matches!(symbol.meaning, Meaning::Order { .. }));
        orders.find(|(_, symbol)| symbol.arguments[0] == sort).map(|(id, _)| id)
    }

    /// Pairs the parameters of a symbol with arguments.
    pub fn arguments_for(&self, symbol: SymbolId, arguments: &[Term]) -> Vec<(Variable, Term)> {
        self.symbols[symbol].parameters().into_iter().zip(arguments.iter().copied()).collect()
    }

    fn free_but(&self, part: impl Into<Part>, bound: &[Variable]) -> Variables {
        self.facts(part).free.iter().copied().filter(|free| !bound.contains(free)).collect()
    }

    fn renumbering(&mut self, variables: &[Variable]) -> Vec<(Variable, Term)> {
        let renumbered = self.variables(&numbered(0, variables.iter().map(|variable| variable.sort)));
        variables.iter().copied().zip(renumbered).collect()
    }

    fn define(&mut self, name: &str, arguments: Vec<Sort>, result: Option<Sort>, meaning: Meaning) -> SymbolId {
        let key = (arguments.clone(), meaning.clone());
        if let Some(&known) = self.defined.get(&key) {
            return known;
        }
        let mut symbol = Symbol { name: name.to_owned(), arguments, result, ahead: None, meaning };
        symbol.ahead = symbol.definition().and_then(|definition| self.facts(definition).ahead);
        let id = self.symbols.push(symbol);
        self.defined.insert(key, id);
        id
    }
}
