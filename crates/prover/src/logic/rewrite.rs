//! Putting terms for variables, and formulas for symbols.

use alnico_ir::with_stack;
use rustc_hash::FxHashMap;

use super::{Formula, Logic, Meaning, Node, Part, SymbolId, Term, TermNode, Terms, Variable};

/// For some predicates, a formula over their parameters that is to stand in their place.
pub type Definitions = FxHashMap<SymbolId, Formula>;

/// What becomes of the children of a node.
trait Pass {
    fn formula(&mut self, logic: &mut Logic, formula: Formula) -> Formula;
    fn term(&mut self, logic: &mut Logic, term: Term) -> Term;

    fn terms(&mut self, logic: &mut Logic, terms: &[Term]) -> Terms {
        terms.iter().map(|&term| self.term(logic, term)).collect()
    }
}

impl Logic {
    pub fn substitute(&mut self, formula: Formula, values: &[(Variable, Term)]) -> Formula {
        Substitution(values).formula(self, formula)
    }

    pub fn substitute_in_term(&mut self, term: Term, values: &[(Variable, Term)]) -> Term {
        Substitution(values).term(self, term)
    }

    /// The formula as it is read in the next state.
    pub fn shifted(&mut self, formula: Formula) -> Formula {
        Replacement { change: Change::Shift, done: FxHashMap::default() }.formula(self, formula)
    }

    /// For definitions of changing predicates.
    pub fn expanded(&mut self, formulas: &[Formula], definitions: &Definitions) -> Vec<Formula> {
        let mut pass = Replacement { change: Change::Expand(definitions), done: FxHashMap::default() };
        formulas.iter().map(|&formula| pass.formula(self, formula)).collect()
    }

    /// The formula, given that `atom` is true. Does not look inside quantifiers or terms.
    pub fn given(&mut self, formula: Formula, atom: Formula) -> Formula {
        Assumption { atom, done: FxHashMap::default() }.formula(self, formula)
    }

    /// An atomic formula with `new` in the place of `old`, wherever that stands under nothing but arithmetic.
    pub fn with_term(&mut self, atom: Formula, old: Term, new: Term) -> Formula {
        self.rebuilt(atom, &mut Exchange { old, new })
    }

    /// The same node over other children.
    fn rebuilt(&mut self, formula: Formula, pass: &mut impl Pass) -> Formula {
        let rebuilt = with_stack(|| match self[formula].clone() {
            Node::True => Formula::TRUE,
            Node::Holds(predicate, arguments) => {
                let arguments = pass.terms(self, &arguments);
                self.holds(predicate, &arguments)
            }
            Node::Equal(left, right) => {
                let (left, right) = (pass.term(self, left), pass.term(self, right));
                self.equal(left, right)
            }
            Node::Less(left, right) => {
                let (left, right) = (pass.term(self, left), pass.term(self, right));
                self.less(left, right)
            }
            Node::And(conjuncts) => {
                let conjuncts: Vec<_> = conjuncts.into_iter().map(|conjunct| pass.formula(self, conjunct)).collect();
                self.and(conjuncts)
            }
            Node::Iff(left, right) => {
                let (left, right) = (pass.formula(self, left), pass.formula(self, right));
                self.iff(left, right)
            }
            Node::Exists(variable, body) => {
                let body = pass.formula(self, body);
                self.exists(variable, body)
            }
        });
        rebuilt.negated_if(formula.is_negated())
    }

    fn rebuilt_term(&mut self, term: Term, pass: &mut impl Pass) -> Term {
        with_stack(|| match self[term].clone() {
            TermNode::Variable(_) | TermNode::Number(_) => term,
            TermNode::Apply(function, arguments) => {
                let arguments = pass.terms(self, &arguments);
                self.apply(function, &arguments)
            }
            TermNode::Arithmetic(operator, left, right) => {
                let (left, right) = (pass.term(self, left), pass.term(self, right));
                self.arithmetic(operator, left, right)
            }
            TermNode::If(condition, then, otherwise) => {
                let condition = pass.formula(self, condition);
                let (then, otherwise) = (pass.term(self, then), pass.term(self, otherwise));
                self.conditional(condition, then, otherwise)
            }
        })
    }
}

struct Substitution<'a>(&'a [(Variable, Term)]);

impl Substitution<'_> {
    /// Of the free variables of a part. `None` if each stays as it is.
    fn images(&self, logic: &mut Logic, part: Part) -> Option<Terms> {
        let free = logic.facts(part).free.clone();
        let own = logic.variables(&free);
        let image = |(variable, &own)| self.0.iter().find(|(other, _)| other == variable).map_or(own, |pair| pair.1);
        let images: Terms = free.iter().zip(&own).map(image).collect();
        (images != own).then_some(images)
    }
}

impl Pass for Substitution<'_> {
    fn formula(&mut self, logic: &mut Logic, formula: Formula) -> Formula {
        let Some(images) = self.images(logic, formula.into()) else { return formula };
        let key = (formula.unsigned(), images);
        if let Some(&known) = logic.substituted.get(&key) {
            return known.negated_if(formula.is_negated());
        }
        let result = match logic[formula] {
            Node::Exists(variable, body) => {
                let bound = Variable { index: logic.index_above(key.1.iter().copied()), ..variable };
                let mut values: Vec<_> = logic.facts(formula).free.iter().copied().zip(key.1.clone()).collect();
                values.push((variable, logic.variable(bound)));
                let body = with_stack(|| logic.substitute(body, &values));
                logic.exists(bound, body)
            }
            _ => logic.rebuilt(formula.unsigned(), self),
        };
        logic.substituted.insert(key, result);
        result.negated_if(formula.is_negated())
    }

    fn term(&mut self, logic: &mut Logic, term: Term) -> Term {
        let Some(images) = self.images(logic, term.into()) else { return term };
        if let TermNode::Variable(_) = logic[term] {
            return images[0];
        }
        let key = (term, images);
        if let Some(&known) = logic.substituted_terms.get(&key) {
            return known;
        }
        let result = logic.rebuilt_term(term, self);
        logic.substituted_terms.insert(key, result);
        result
    }
}

enum Change<'a> {
    Shift,
    Expand(&'a Definitions),
}

/// Changes the changing symbols, also inside the definitions of others.
struct Replacement<'a> {
    change: Change<'a>,
    done: FxHashMap<Part, Part>,
}

impl Replacement<'_> {
    fn free(&self, logic: &mut Logic, symbol: SymbolId) -> SymbolId {
        match self.change {
            Change::Shift => logic.successor(symbol),
            Change::Expand(_) => symbol,
        }
    }

    /// What the predicate becomes, over its parameters.
    fn predicate(&mut self, logic: &mut Logic, predicate: SymbolId) -> Formula {
        let parameters = logic.symbols[predicate].parameters();
        let own = logic.variables(&parameters);
        match (&logic.symbols[predicate].meaning, &self.change) {
            (&Meaning::Closure { edge }, _) => {
                let (edge, from) = (self.formula(logic, edge), own.len() - 2);
                logic.closure([parameters[from], parameters[from + 1]], edge, [own[from], own[from + 1]])
            }
            (_, Change::Expand(definitions)) if let Some(&definition) = definitions.get(&predicate) => definition,
            _ => {
                let predicate = self.free(logic, predicate);
                logic.holds(predicate, &own)
            }
        }
    }

    fn function(&mut self, logic: &mut Logic, function: SymbolId) -> Term {
        if let Meaning::Sum { over, weight } = logic.symbols[function].meaning.clone() {
            let weight = self.term(logic, weight);
            return logic.sum(&over, weight);
        }
        let (own, function) = (logic.variables(&logic.symbols[function].parameters()), self.free(logic, function));
        logic.apply(function, &own)
    }
}

impl Pass for Replacement<'_> {
    fn formula(&mut self, logic: &mut Logic, formula: Formula) -> Formula {
        let result = match (self.done.get(&formula.into()), logic[formula].clone()) {
            _ if logic.facts(formula).ahead.is_none() => return formula,
            (Some(&Part::Formula(known)), _) => known,
            (_, Node::Holds(predicate, arguments)) => {
                let (general, arguments) = (self.predicate(logic, predicate), self.terms(logic, &arguments));
                logic.substitute(general, &logic.arguments_for(predicate, &arguments))
            }
            _ => logic.rebuilt(formula.unsigned(), self),
        };
        self.done.insert(formula.into(), Part::Formula(result));
        result.negated_if(formula.is_negated())
    }

    fn term(&mut self, logic: &mut Logic, term: Term) -> Term {
        let result = match (self.done.get(&term.into()), logic[term].clone()) {
            _ if logic.facts(term).ahead.is_none() => return term,
            (Some(&Part::Term(known)), _) => known,
            (_, TermNode::Apply(function, arguments)) => {
                let (general, arguments) = (self.function(logic, function), self.terms(logic, &arguments));
                logic.substitute_in_term(general, &logic.arguments_for(function, &arguments))
            }
            _ => logic.rebuilt_term(term, self),
        };
        self.done.insert(term.into(), result.into());
        result
    }
}

struct Exchange {
    old: Term,
    new: Term,
}

impl Pass for Exchange {
    fn formula(&mut self, _: &mut Logic, formula: Formula) -> Formula {
        formula
    }

    fn term(&mut self, logic: &mut Logic, term: Term) -> Term {
        match logic[term] {
            _ if term == self.old => self.new,
            TermNode::Arithmetic(..) => logic.rebuilt_term(term, self),
            _ => term,
        }
    }
}

struct Assumption {
    atom: Formula,
    done: FxHashMap<Formula, Formula>,
}

impl Pass for Assumption {
    fn formula(&mut self, logic: &mut Logic, formula: Formula) -> Formula {
        let result = match logic[formula] {
            _ if let Some(&known) = self.done.get(&formula) => known,
            _ if formula.unsigned() == self.atom => Formula::constant(!formula.is_negated()),
            Node::And(_) | Node::Iff(..) => logic.rebuilt(formula, self),
            _ => formula,
        };
        self.done.insert(formula, result);
        result
    }

    fn term(&mut self, _: &mut Logic, term: Term) -> Term {
        term
    }
}
