//! Ground formulas as literals. A quantified one is a literal of its own, which its instances constrain.

use alnico_ir::{Arena, id_type, with_stack};
use alnico_kernel::SatLit;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Weighted;
use crate::gates::{FALSE, Gates, TRUE, having};
use crate::logic::{Formula, Logic, Node, Operator, Part, Sort, SymbolId, Term, TermNode, Variable};

id_type!(Constant);
id_type!(QuantifierId);
id_type!(
    /// An atomic formula with holes for its variables and constants.
    Predicate
);

pub type Tuple = SmallVec<[Constant; 4]>;

/// The value of each variable, by its index.
#[derive(Clone, Default)]
pub struct Env(Vec<Constant>);

pub struct Element {
    pub sort: Sort,
    /// How many witnesses it took to come to it.
    pub depth: u32,
    pub is_number: bool,
}

/// An existential formula over constants.
pub struct Quantifier {
    pub variable: Variable,
    pub body: Formula,
    pub env: Env,
    pub lit: SatLit,
    pub standing: Standing,
    /// With the body's literal.
    pub witness: Option<(Constant, SatLit)>,
    pub instances: Vec<(Constant, SatLit)>,
}

/// How soon a quantifier gets its witness.
#[derive(Clone, Copy)]
pub struct Standing {
    /// That of its witness.
    pub depth: u32,
    /// How much deeper than the constant of an instance are the witnesses in that instance.
    stride: u32,
}

/// What a literal says.
pub enum Meaning {
    Atom(Predicate, Tuple),
    Equation(Constant, Constant),
    /// In the order of their cost.
    And(Vec<SatLit>),
    Iff(SatLit, SatLit),
    Quantifier(QuantifierId),
}

/// An atomic formula, taken apart.
#[derive(Clone)]
pub struct Pattern {
    /// `None` for an equation between its two holes.
    pub predicate: Option<Predicate>,
    pub holes: SmallVec<[Hole; 4]>,
}

#[derive(Clone, Copy)]
pub enum Hole {
    Variable(Variable),
    Constant(Constant),
}

/// A piece of the spelling of a predicate, in prefix form.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Hole,
    Symbol(SymbolId),
    Equal,
    Less,
    Arithmetic(Operator),
    /// With a hole for each free variable.
    Whole(Term),
}

pub struct Ground<'a> {
    pub logic: &'a Logic,
    pub gates: Gates,
    pub roots: Vec<SatLit>,
    pub elements: Arena<Constant, Element>,
    /// The constants and numbers of the formulas. They are the first elements.
    pub named: usize,
    pub quantifiers: Arena<QuantifierId, Quantifier>,
    /// By variable, with the literal that says it.
    pub meanings: Vec<Option<(SatLit, Meaning)>>,
    pub patterns: FxHashMap<Formula, Pattern>,
    atoms: FxHashMap<(Option<Predicate>, Tuple), SatLit>,
    encoded: FxHashMap<(Formula, Tuple), SatLit>,
}

impl Env {
    pub fn get(&self, variable: Variable) -> Constant {
        self.0[variable.index as usize]
    }

    /// Gives the value that it had.
    pub fn set(&mut self, variable: Variable, value: Constant) -> Constant {
        let index = variable.index as usize;
        self.0.resize(self.0.len().max(index + 1), value);
        std::mem::replace(&mut self.0[index], value)
    }

    pub fn with(&self, variable: Variable, value: Constant) -> Env {
        let mut env = self.clone();
        env.set(variable, value);
        env
    }

    pub fn fill(&self, hole: Hole) -> Constant {
        match hole {
            Hole::Variable(variable) => self.get(variable),
            Hole::Constant(constant) => constant,
        }
    }
}

impl<'a> Ground<'a> {
    pub fn new(logic: &'a Logic, formulas: &[Weighted]) -> Ground<'a> {
        let (gates, roots, elements, quantifiers, meanings, patterns, atoms, encoded) = Default::default();
        let mut ground =
            Ground { logic, gates, roots, elements, named: 0, quantifiers, meanings, patterns, atoms, encoded };
        ground.take_atoms_apart(&formulas.iter().map(|&(formula, _)| formula).collect::<Vec<_>>());
        ground.named = ground.elements.len();
        for &(formula, stride) in formulas {
            let root = ground.encode(formula, &Env::default(), Standing { depth: stride - 1, stride });
            ground.gates.sat.add(&[root]);
            ground.roots.push(root);
        }
        ground
    }

    /// Adds that the body, of this constant, implies the quantified formula. Says whether that is new.
    pub fn add_instance(&mut self, id: QuantifierId, constant: Constant) -> bool {
        let quantifier = &self.quantifiers[id];
        if quantifier.instances.iter().any(|&(other, _)| other == constant) {
            return false;
        }
        let (env, lit) = (quantifier.env.with(quantifier.variable, constant), quantifier.lit);
        let Standing { depth, stride } = quantifier.standing;
        let standing = Standing { depth: depth.max(self.elements[constant].depth + stride), stride };
        let instance = self.encode(quantifier.body, &env, standing);
        self.gates.sat.add(&[-instance, lit]);
        self.quantifiers[id].instances.push((constant, instance));
        true
    }

    /// Adds that the quantified formula implies its body of a new constant, and so on for those that the body demands.
    pub fn name_witness(&mut self, id: QuantifierId) {
        let &Quantifier { variable, body, ref env, lit, standing, witness: None, .. } = &self.quantifiers[id] else {
            return;
        };
        let (depth, standing) = (standing.depth, Standing { stride: 1, ..standing });
        let witness = self.elements.push(Element { sort: variable.sort, depth, is_number: false });
        let env = env.with(variable, witness);
        let instance = self.encode(body, &env, standing);
        self.gates.sat.add(&[-lit, instance]);
        self.quantifiers[id].witness = Some((witness, instance));
        for conjunct in self.logic.conjuncts(body) {
            if self.logic.as_existential(conjunct).is_some() {
                let inner = self.quantifier(conjunct, &env);
                with_stack(|| self.name_witness(inner));
            }
        }
    }

    /// For an existential formula that has been encoded.
    pub fn quantifier(&self, formula: Formula, env: &Env) -> QuantifierId {
        let lit = self.encoded[&self.key(formula, env)];
        match self.meanings[lit.unsigned_abs() as usize] {
            Some((_, Meaning::Quantifier(id))) => id,
            _ => unreachable!("a quantified formula has a literal of its own"),
        }
    }

    pub fn equation(&mut self, left: Constant, right: Constant) -> SatLit {
        match (left.min(right), left.max(right)) {
            _ if left == right => TRUE,
            _ if self.elements[left].is_number && self.elements[right].is_number => FALSE,
            (low, high) => self.atom(None, [low, high][..].into()),
        }
    }

    fn atom(&mut self, predicate: Option<Predicate>, tuple: Tuple) -> SatLit {
        let key = (predicate, tuple);
        if let Some(&known) = self.atoms.get(&key) {
            return known;
        }
        let lit = self.gates.sat.fresh();
        self.note(
            lit,
            predicate.map_or_else(|| Meaning::Equation(key.1[0], key.1[1]), |it| Meaning::Atom(it, key.1.clone())),
        );
        self.atoms.insert(key, lit);
        lit
    }

    fn key(&self, formula: Formula, env: &Env) -> (Formula, Tuple) {
        (formula.unsigned(), self.logic.facts(formula).free.iter().map(|&variable| env.get(variable)).collect())
    }

    /// `standing` is that of any new quantifiers.
    fn encode(&mut self, formula: Formula, env: &Env, standing: Standing) -> SatLit {
        let (logic, key) = (self.logic, self.key(formula, env));
        if let Some(&known) = self.encoded.get(&key) {
            return having(known, !formula.is_negated());
        }
        let lit = with_stack(|| match logic[formula] {
            Node::True => TRUE,
            Node::And(ref conjuncts) => {
                let inputs: Vec<_> = conjuncts.iter().map(|&conjunct| self.encode(conjunct, env, standing)).collect();
                let lit = self.gates.and(inputs.iter().copied());
                self.note(lit, Meaning::And(inputs))
            }
            Node::Iff(left, right) => {
                let (left, right) = (self.encode(left, env, standing), self.encode(right, env, standing));
                let lit = self.gates.iff(left, right);
                self.note(lit, Meaning::Iff(left, right))
            }
            Node::Exists(variable, body) => {
                let (lit, env, instances) = (self.gates.sat.fresh(), env.clone(), Vec::new());
                let id =
                    self.quantifiers.push(Quantifier { variable, body, env, lit, standing, witness: None, instances });
                self.note(lit, Meaning::Quantifier(id))
            }
            Node::Holds(..) | Node::Equal(..) | Node::Less(..) => {
                let pattern = &self.patterns[&formula.unsigned()];
                let tuple: Tuple = pattern.holes.iter().map(|&hole| env.fill(hole)).collect();
                match pattern.predicate {
                    None => self.equation(tuple[0], tuple[1]),
                    predicate => self.atom(predicate, tuple),
                }
            }
        });
        self.encoded.insert(key, lit);
        having(lit, !formula.is_negated())
    }

    /// A gate may simplify to a literal that has its meaning already.
    fn note(&mut self, lit: SatLit, meaning: Meaning) -> SatLit {
        let variable = lit.unsigned_abs() as usize;
        if self.meanings.len() <= variable {
            self.meanings.resize_with(variable + 1, || None);
        }
        if lit.abs() != TRUE {
            self.meanings[variable].get_or_insert((lit, meaning));
        }
        lit
    }

    fn take_atoms_apart(&mut self, formulas: &[Formula]) {
        let (logic, mut predicates, mut names) = (self.logic, FxHashMap::default(), FxHashMap::default());
        for part in logic.parts(formulas) {
            let Part::Formula(atom) = part else { continue };
            let (head, operands): (_, &[Term]) = match logic[atom] {
                Node::Holds(symbol, ref arguments) => (Token::Symbol(symbol), arguments),
                Node::Equal(left, right) => (Token::Equal, &[left, right]),
                Node::Less(left, right) => (Token::Less, &[left, right]),
                _ => continue,
            };
            let (mut spelling, mut holes) = (vec![head], SmallVec::new());
            let mut pending: Vec<Term> = operands.iter().rev().copied().collect();
            while let Some(term) = pending.pop() {
                let mut name = || {
                    let is_number = matches!(logic[term], TermNode::Number(_));
                    let element = Element { sort: logic.sort_of(term), depth: 0, is_number };
                    Hole::Constant(*names.entry(term).or_insert_with(|| self.elements.push(element)))
                };
                let (token, hole) = match logic[term] {
                    TermNode::Variable(variable) => (Token::Hole, Some(Hole::Variable(variable))),
                    TermNode::Number(_) => (Token::Hole, Some(name())),
                    TermNode::Apply(_, ref arguments) if arguments.is_empty() => (Token::Hole, Some(name())),
                    TermNode::Apply(symbol, ref arguments) if logic.facts(term).cost < 100 => {
                        pending.extend(arguments.iter().rev());
                        (Token::Symbol(symbol), None)
                    }
                    TermNode::Arithmetic(operator, left, right) if logic.facts(term).cost < 100 => {
                        pending.extend([right, left]);
                        (Token::Arithmetic(operator), None)
                    }
                    _ => {
                        holes.extend(logic.facts(term).free.iter().map(|&variable| Hole::Variable(variable)));
                        (Token::Whole(term), None)
                    }
                };
                spelling.push(token);
                holes.extend(hole);
            }
            let (is_equation, fresh) =
                (spelling == [Token::Equal, Token::Hole, Token::Hole], Predicate(predicates.len() as u32));
            let predicate = (!is_equation).then(|| *predicates.entry(spelling).or_insert(fresh));
            self.patterns.insert(atom, Pattern { predicate, holes });
        }
    }
}
