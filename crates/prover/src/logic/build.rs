//! Constructors. Each simplifies, and preserves meaning.

use alnico_ir::with_stack;

use super::{Formula, Logic, Node, Operator, Part, Sort, SymbolId, Term, TermNode, Terms, Variable};

impl Logic {
    pub fn variable(&mut self, variable: Variable) -> Term {
        self.intern_term(TermNode::Variable(variable))
    }

    pub fn variables(&mut self, variables: &[Variable]) -> Terms {
        variables.iter().map(|&variable| self.variable(variable)).collect()
    }

    /// The least index above the free variables of all the parts.
    pub fn index_above(&self, parts: impl IntoIterator<Item = impl Into<Part>>) -> u32 {
        let highest = parts.into_iter().filter_map(|part| self.facts(part).free.last());
        highest.map(|variable| variable.index + 1).max().unwrap_or(0)
    }

    pub fn number(&mut self, value: i64) -> Term {
        self.intern_term(TermNode::Number(value))
    }

    pub fn apply(&mut self, function: SymbolId, arguments: &[Term]) -> Term {
        self.intern_term(TermNode::Apply(function, arguments.into()))
    }

    pub fn arithmetic(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        match (operator, &self[left], &self[right]) {
            (_, &TermNode::Number(a), &TermNode::Number(b)) if let Some(value) = operator.on(a, b) => {
                self.number(value)
            }
            (Operator::Add, TermNode::Number(0), _) => right,
            (Operator::Add | Operator::Subtract, _, TermNode::Number(0)) => left,
            _ => self.intern_term(TermNode::Arithmetic(operator, left, right)),
        }
    }

    pub fn conditional(&mut self, condition: Formula, then: Term, otherwise: Term) -> Term {
        match condition {
            _ if then == otherwise => then,
            Formula::TRUE => then,
            Formula::FALSE => otherwise,
            _ => self.intern_term(TermNode::If(condition, then, otherwise)),
        }
    }

    pub fn holds(&mut self, predicate: SymbolId, arguments: &[Term]) -> Formula {
        self.intern(Node::Holds(predicate, arguments.into()))
    }

    pub fn equal(&mut self, left: Term, right: Term) -> Formula {
        match (&self[left], &self[right]) {
            _ if left == right => Formula::TRUE,
            (TermNode::Number(_), TermNode::Number(_)) => Formula::FALSE,
            _ => self.intern(Node::Equal(left.min(right), left.max(right))),
        }
    }

    pub fn less(&mut self, left: Term, right: Term) -> Formula {
        match (&self[left], &self[right]) {
            _ if left == right => Formula::FALSE,
            (TermNode::Number(a), TermNode::Number(b)) => Formula::constant(a < b),
            _ => self.intern(Node::Less(left, right)),
        }
    }

    pub fn at_most(&mut self, left: Term, right: Term) -> Formula {
        !self.less(right, left)
    }

    pub fn and(&mut self, conjuncts: impl IntoIterator<Item = Formula>) -> Formula {
        let mut flat: Vec<_> = conjuncts.into_iter().flat_map(|conjunct| self.conjuncts(conjunct)).collect();
        flat.sort_unstable_by_key(|&conjunct| (self.facts(conjunct).cost, conjunct));
        flat.dedup();
        match flat[..] {
            [] => Formula::TRUE,
            [only] => only,
            [Formula::FALSE, ..] => Formula::FALSE,
            _ if flat.windows(2).any(|pair| pair[0] == !pair[1]) => Formula::FALSE,
            _ => self.intern(Node::And(flat)),
        }
    }

    pub fn or(&mut self, disjuncts: impl IntoIterator<Item = Formula>) -> Formula {
        !self.and(disjuncts.into_iter().map(|disjunct| !disjunct))
    }

    pub fn implies(&mut self, premise: Formula, conclusion: Formula) -> Formula {
        self.or([!premise, conclusion])
    }

    pub fn iff(&mut self, left: Formula, right: Formula) -> Formula {
        let (low, high) = (left.unsigned().min(right.unsigned()), left.unsigned().max(right.unsigned()));
        let same = match low {
            _ if low == high => Formula::TRUE,
            Formula::TRUE => high,
            _ => self.intern(Node::Iff(low, high)),
        };
        same.negated_if(left.is_negated() != right.is_negated())
    }

    pub fn branch(&mut self, condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        if then == otherwise {
            return then;
        }
        let cases = [self.and([condition, then]), self.and([!condition, otherwise])];
        self.or(cases)
    }

    /// None for `true`, and the formula itself if it is no conjunction.
    pub fn conjuncts(&self, formula: Formula) -> Vec<Formula> {
        match &self[formula] {
            Node::True if !formula.is_negated() => Vec::new(),
            Node::And(conjuncts) if !formula.is_negated() => conjuncts.clone(),
            _ => vec![formula],
        }
    }

    pub fn disjuncts(&self, formula: Formula) -> Vec<Formula> {
        self.conjuncts(!formula).into_iter().map(|negated| !negated).collect()
    }

    /// The variable and the body, if it is an existential formula.
    pub fn as_existential(&self, formula: Formula) -> Option<(Variable, Formula)> {
        match self[formula] {
            Node::Exists(variable, body) if !formula.is_negated() => Some((variable, body)),
            _ => None,
        }
    }

    /// Reads a closed formula as some variables, from the index 0, and conjuncts that hold for some values of them.
    pub fn prenex(&mut self, formula: Formula) -> (Vec<Variable>, Vec<Formula>) {
        let (mut variables, mut conjuncts, mut pending) = (Vec::new(), Vec::new(), self.conjuncts(formula));
        while let Some(conjunct) = pending.pop() {
            let Some((variable, body)) = self.as_existential(conjunct) else {
                conjuncts.push(conjunct);
                continue;
            };
            let own = self.variable(*variables.push_mut(Variable { index: variables.len() as u32, ..variable }));
            let body = self.substitute(body, &[(variable, own)]);
            pending.extend(self.conjuncts(body));
        }
        (variables, conjuncts)
    }

    pub fn for_all(&mut self, variables: &[Variable], body: Formula) -> Formula {
        !self.for_some(variables, !body)
    }

    pub fn for_some(&mut self, variables: &[Variable], body: Formula) -> Formula {
        variables.iter().rfold(body, |body, &variable| self.exists(variable, body))
    }

    /// The formula for all values of its free variables.
    pub fn closed(&mut self, formula: Formula) -> Formula {
        self.for_all(&self.facts(formula).free.clone(), formula)
    }

    /// Binds the variable around as little as can be, and not at all if an equation gives its value.
    pub fn exists(&mut self, variable: Variable, body: Formula) -> Formula {
        if !self.mentions(body, variable) {
            return body;
        }
        with_stack(|| {
            if let disjuncts @ [_, _, ..] = &self.disjuncts(body)[..] {
                let cases: Vec<_> = disjuncts.iter().map(|&disjunct| self.exists(variable, disjunct)).collect();
                return self.or(cases);
            }
            let (inside, mut outside): (Vec<_>, Vec<_>) =
                self.conjuncts(body).into_iter().partition(|&conjunct| self.mentions(conjunct, variable));
            let inside = self.and(inside);
            outside.push(if outside.is_empty() { self.bind(variable, inside) } else { self.exists(variable, inside) });
            self.and(outside)
        })
    }

    /// The term that the formula equates the variable with.
    pub fn solved_for(&self, variable: Variable, formula: Formula) -> Option<Term> {
        let (&Node::Equal(left, right), false) = (&self[formula], formula.is_negated()) else { return None };
        let solves = |&(side, value): &(Term, Term)| {
            self[side] == TermNode::Variable(variable) && !self.mentions(value, variable)
        };
        [(left, right), (right, left)].into_iter().find(solves).map(|(_, value)| value)
    }

    /// For a body whose conjuncts all mention the variable.
    fn bind(&mut self, variable: Variable, body: Formula) -> Formula {
        if let Some(value) = self.conjuncts(body).into_iter().find_map(|part| self.solved_for(variable, part)) {
            return self.substitute(body, &[(variable, value)]);
        }
        if variable.sort == Sort::INTEGERS
            && let Some(without) = self.eliminate(variable, body)
        {
            return without;
        }
        let others = self.facts(body).free.iter().filter(|&&free| free != variable);
        let bound = Variable { index: others.map(|free| free.index + 1).max().unwrap_or(0), ..variable };
        let renamed = self.variable(bound);
        let body = self.substitute(body, &[(variable, renamed)]);
        self.intern(Node::Exists(bound, body))
    }

    /// Solvers are weak at quantifiers over integers, so this also looks for an equation inside the conjuncts.
    fn eliminate(&mut self, variable: Variable, body: Formula) -> Option<Formula> {
        if let Node::Iff(left, right) = self[body]
            && [left, right].iter().all(|&side| self.pins(variable, side) || self.pins(variable, !side))
        {
            let right = right.negated_if(body.is_negated());
            let cases = self.branch(left, right, !right);
            return Some(self.exists(variable, cases));
        }
        let mut rest = self.conjuncts(body);
        let pinning = rest.remove(rest.iter().position(|&conjunct| self.pins(variable, conjunct))?);
        let rest = self.and(rest);
        let within = |logic: &mut Logic, part| {
            let whole = logic.and([part, rest]);
            logic.exists(variable, whole)
        };
        if let Some((inner, part)) = self.as_existential(pinning) {
            let outer = Variable { index: self.index_above([body]), ..inner };
            let renamed = self.variable(outer);
            let part = self.substitute(part, &[(inner, renamed)]);
            let without = within(self, part);
            return Some(self.exists(outer, without));
        }
        let cases: Vec<_> = self.disjuncts(pinning).into_iter().map(|case| within(self, case)).collect();
        Some(self.or(cases))
    }

    /// Whether each way to make the formula true has an equation for the variable. A costly formula counts as not.
    fn pins(&self, variable: Variable, formula: Formula) -> bool {
        const MAX_COST: u32 = 2000;
        if !self.mentions(formula, variable) || self.facts(formula).cost > MAX_COST {
            return false;
        }
        match (&self[formula], formula.is_negated()) {
            (Node::And(parts), false) => parts.iter().any(|&part| self.pins(variable, part)),
            (Node::And(parts), true) => parts.iter().all(|&part| self.pins(variable, !part)),
            (Node::Exists(inner, body), false) => inner.sort != Sort::INTEGERS && self.pins(variable, *body),
            _ => self.solved_for(variable, formula).is_some(),
        }
    }
}

impl Operator {
    /// `None` for a division by zero, or an overflow.
    pub fn on(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Operator::Add => left.checked_add(right),
            Operator::Subtract => left.checked_sub(right),
            Operator::Multiply => left.checked_mul(right),
            Operator::Divide => left.checked_div(right),
        }
    }
}
