//! What a comparison of one count with a share of another says about the sets, with no arithmetic left in it.
//!
//! So the built-in procedure can reason about majorities (after Berkovits et al., CAV 2019).

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Axiom;
use super::sums::counted;
use crate::logic::{Formula, Logic, Node, Operator, Part, Term, TermNode, Variables, numbered};

/// No more thresholds than this are compared with one another.
const MAX_THRESHOLDS: usize = 8;
/// A number that costs more is not taken apart.
const MAX_COST: u32 = 40;

/// A formula that says `factor * count > share * whole + margin`, for a positive factor.
#[derive(Clone, Copy)]
struct Threshold {
    formula: Formula,
    count: Term,
    bar: Bar,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Bar {
    factor: i64,
    share: i64,
    /// A count without free variables.
    whole: Option<Term>,
    margin: i64,
}

/// The factor of each term. That of `None` is the constant.
type Linear = BTreeMap<Option<Term>, i64>;

pub fn all(logic: &mut Logic, formulas: &[Formula]) -> Vec<Axiom> {
    let as_formula = |part| if let Part::Formula(formula) = part { Some([formula, !formula]) } else { None };
    let signed = logic.parts(formulas).into_iter().filter_map(as_formula).flatten().collect_vec();
    let thresholds = signed.into_iter().filter_map(|formula| Threshold::of(logic, formula)).collect_vec();
    let general = thresholds.into_iter().map(|it| it.over_parameters(logic, 0)).unique_by(|it| it.formula);
    let (general, mut axioms) = (general.take(MAX_THRESHOLDS).collect_vec(), Vec::new());
    for (&one, &other) in general.iter().cartesian_product(&general).filter(|(one, other)| one.bar == other.bar) {
        let other = other.over_parameters(logic, logic.index_above([one.formula]));
        let sorts = |count| counted(logic, count).map(|(over, _)| over.iter().map(|it| it.sort).collect_vec());
        let Some(columns) = sorts(one.count).filter(|own| Some(own) == sorts(other.count).as_ref()) else { continue };
        let Bar { factor, share, whole, margin } = one.bar;
        let whole = whole.filter(|&whole| sorts(whole).as_ref() == Some(&columns));
        let witnesses = numbered(logic.index_above([one.formula, other.formula]), columns);
        let [in_one, in_other] = [one.count, other.count].map(|count| member(logic, count, &witnesses));

        // A set that passes has a member that one which fails has not.
        let (premise, conclusion) = (logic.and([one.formula, !other.formula]), logic.and([in_one, !in_other]));
        axioms.push(Axiom { premise, witnesses: witnesses.clone(), conclusion });

        // Two sets that each have more than half as many as the whole do not fit in it side by side.
        if let Some(whole) = whole.filter(|_| share.saturating_mul(2) >= factor && margin >= 0) {
            let is_outside = [logic.or([in_one, in_other]), !member(logic, whole, &witnesses)];
            let cases = [logic.and([in_one, in_other]), logic.and(is_outside)];
            axioms.push(Axiom {
                premise: logic.and([one.formula, other.formula]),
                witnesses,
                conclusion: logic.or(cases),
            });
        }
    }
    axioms
}

impl Threshold {
    fn of(logic: &Logic, formula: Formula) -> Option<Threshold> {
        let Node::Less(mut low, mut high) = logic[formula] else { return None };
        let (mut excess, mut scale) = (Linear::new(), 1);
        // A count exceeds a quotient exactly when its multiple exceeds the dividend.
        if let TermNode::Arithmetic(Operator::Divide, dividend, divisor) = logic[low]
            && let (&TermNode::Number(divisor @ 1..), Some(_)) = (&logic[divisor], counted(logic, dividend))
        {
            (low, scale) = (dividend, divisor);
        }
        let mut scales = [-1, scale];
        if formula.is_negated() {
            (low, high, scales) = (high, low, [-scale, 1]);
            excess.insert(None, 1);
        }
        add(logic, &mut excess, low, scales[0])?;
        add(logic, &mut excess, high, scales[1])?;
        let margin = excess.remove(&None).unwrap_or(0).checked_neg()?;
        let terms = excess.into_iter().filter_map(|(term, factor)| Some((term?, factor))).sorted_by_key(|it| it.1);
        let (count, factor, whole, share) = match terms.collect_vec()[..] {
            [(count, factor @ 1..)] => (count, factor, None, 0),
            [(whole, share @ ..0), (count, factor @ 1..)] if logic.facts(whole).free.is_empty() => {
                (count, factor, Some(whole), share.checked_neg()?)
            }
            _ => return None,
        };
        counted(logic, count).map(|_| Threshold { formula, count, bar: Bar { factor, share, whole, margin } })
    }

    /// The same for any arguments of the count, which are the variables from this index.
    fn over_parameters(self, logic: &mut Logic, first: u32) -> Threshold {
        let symbol = logic.head(self.count.into()).expect("a count is an application");
        let parameters = logic.variables(&numbered(first, logic.symbols[symbol].arguments.clone()));
        let count = logic.apply(symbol, &parameters);
        Threshold { formula: logic.with_term(self.formula, self.count, count), count, ..self }
    }
}

/// `None` on an overflow.
fn add(logic: &Logic, sum: &mut Linear, term: Term, factor: i64) -> Option<()> {
    let (key, amount) = match logic[term] {
        TermNode::Number(value) => (None, value.checked_mul(factor)?),
        TermNode::Arithmetic(operator, left, right) if logic.facts(term).cost <= MAX_COST => {
            return match (operator, &logic[left], &logic[right]) {
                (Operator::Add, ..) => add(logic, sum, left, factor).and(add(logic, sum, right, factor)),
                (Operator::Subtract, ..) => {
                    add(logic, sum, left, factor).and(add(logic, sum, right, factor.checked_neg()?))
                }
                (Operator::Multiply, &TermNode::Number(by), _) => add(logic, sum, right, factor.checked_mul(by)?),
                (Operator::Multiply, _, &TermNode::Number(by)) => add(logic, sum, left, factor.checked_mul(by)?),
                _ => None,
            };
        }
        _ => (Some(term), factor),
    };
    let total = sum.entry(key).or_insert(0);
    *total = total.checked_add(amount)?;
    Some(())
}

/// That the tuple of these variables is among those counted.
fn member(logic: &mut Logic, count: Term, tuple: &Variables) -> Formula {
    let (TermNode::Apply(symbol, arguments), Some((over, condition))) = (logic[count].clone(), counted(logic, count))
    else {
        unreachable!("it is a count")
    };
    let mut values = logic.arguments_for(symbol, &arguments);
    values.extend(over.into_iter().zip(logic.variables(tuple)));
    logic.substitute(condition, &values)
}
