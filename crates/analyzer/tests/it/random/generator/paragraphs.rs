//! Definitions, facts and commands.

use itertools::Itertools;

use super::declarations::{Moving, Schema};
use super::formulas::QUANTIFIERS;
use super::{Sort, Writer};

/// A paragraph that can be called.
struct Definition {
    heading: &'static str,
    /// Of its parameter `x`.
    parameter: Sort,
    result: Sort,
    call: &'static str,
}

const DEFINITIONS: [Definition; 7] = [
    Definition { heading: "fun f[x: set univ]: set univ", parameter: Sort::Set, result: Sort::Set, call: "f[$S]" },
    Definition { heading: "let e[x]", parameter: Sort::Set, result: Sort::Set, call: "e[$S]" },
    Definition {
        heading: "fun g[x: univ -> univ]: univ -> univ",
        parameter: Sort::Relation,
        result: Sort::Relation,
        call: "g[$R]",
    },
    Definition { heading: "fun h[x: Int]: Int", parameter: Sort::Number, result: Sort::Number, call: "h[$N]" },
    Definition { heading: "pred p[x: set univ]", parameter: Sort::Set, result: Sort::Formula, call: "p[$S]" },
    Definition { heading: "pred q[x: univ -> univ]", parameter: Sort::Relation, result: Sort::Formula, call: "q[$R]" },
    Definition { heading: "let m[x]", parameter: Sort::Set, result: Sort::Formula, call: "m[$S]" },
];

impl Writer<'_> {
    /// Each may call those before it.
    pub(super) fn definitions(&mut self) -> String {
        let mut text = String::new();
        for Definition { heading, parameter, result, call } in DEFINITIONS {
            self.part(|writer| {
                if writer.one_in(3) && (result != Sort::Number || writer.features.integers) {
                    let body = writer.with_local(parameter, "x", |writer| writer.term(result, 2));
                    text += &format!("{heading} {{ {body} }}\n");
                    writer.calls.push((result, call.to_owned()));
                }
            });
        }
        text
    }

    pub(super) fn facts(&mut self, schema: &Schema) -> String {
        if self.features.machine {
            self.machine(&schema.moving)
        } else if self.one_in(4) {
            format!("fact {{ {} }}\n", self.claim(2, true))
        } else {
            String::new()
        }
    }

    pub(super) fn command(&mut self, schema: &Schema) -> String {
        let is_run = !self.one_in(2);
        let depth = self.one_of(&[2, 3, 3, 4]);
        let goal = if self.features.machine && self.one_in(2) {
            format!("{} {}", if is_run { "eventually" } else { "always" }, self.now(|writer| writer.formula(2, None)))
        } else {
            self.claim(depth, is_run)
        };
        let goal = match self.part(|writer| writer.demand(schema)) {
            Some(demand) => format!("{demand} {} ({goal})", if is_run { "and" } else { "implies" }),
            None => goal,
        };
        let scopes = self.part(|writer| writer.scopes(schema));
        format!("{} {{ {goal} }} for {scopes}\n", if is_run { "run" } else { "check" })
    }

    /// People often write a quantifier right under `always`, and the kernel gives an existential there a skolem.
    fn claim(&mut self, depth: u32, sign: bool) -> String {
        let (operator, quantifier) = match self.below(if self.features.future { 6 } else { 1 }) {
            0..=2 => return self.formula(depth, Some(sign)),
            3 if self.features.higher_order => {
                // Such a variable is chosen anew in each state, so its body must keep to that state.
                let (operator, quantifier) = if sign { ("always", "some") } else { ("eventually", "all") };
                let (name, bound) = (self.fresh(), self.fill("[set|some|lone] (A - $S)", 1));
                let body = self.now(|writer| writer.with_local(Sort::Set, &name, |writer| writer.formula(1, None)));
                return format!("{operator} {quantifier} {name}: {bound} | {body}");
            }
            3 => (self.one_of(&["always", "eventually", "always eventually"]), self.one_of(QUANTIFIERS)),
            _ if sign => ("always", "some"),
            _ => ("eventually", "all"),
        };
        let depth = self.one_of(&[0, 0, depth / 2]);
        format!("{operator} {}", self.part(|writer| writer.quantified(quantifier, depth, None)))
    }

    /// Most random goals are met by a trace that stands still and is nearly empty, which shows little. This asks more.
    fn demand(&mut self, schema: &Schema) -> Option<String> {
        match self.below(8) {
            4 | 5 => {
                let regions = schema.regions.iter().filter(|_| self.below(6) > 0).collect_vec();
                let all = regions.iter().map(|region| format!("(some {region})")).join(" ");
                Some(format!("({}{{ {all} }})", if self.features.future { "eventually " } else { "" }))
            }
            6 | 7 if self.features.future => {
                let Moving { name, .. } = &schema.moving[self.below(schema.moving.len())];
                Some(self.one_of(&[
                    format!("(eventually {name}' != {name})"),
                    format!("(eventually (no {name} and after some {name}))"),
                    format!("(always {name}' != {name})"),
                ]))
            }
            _ => None,
        }
    }

    fn machine(&mut self, moving: &[Moving]) -> String {
        let (mut text, mut actions) = (String::new(), Vec::new());
        for number in 0..=self.below(3) {
            self.part(|writer| {
                let range = writer.now(|writer| writer.fill("[A|A|$S]", 1));
                let mut body = writer.with_local(Sort::Set, "a", |writer| writer.action(moving));
                if writer.one_in(2) {
                    text += &format!("pred act{number}[a: univ] {{ {body} }}\n");
                    body = format!("act{number}[a]");
                }
                actions.push(format!("(some a: {range} | {body})"));
            });
        }
        if self.one_in(2) {
            actions.push(format!("({})", moving.iter().map(|it| format!("{0}' = {0}", it.name)).join(" and ")));
        }
        let init = self.now(|writer| writer.fill(&format!("[no {0}|one {0}|lone {0}|$F]", moving[0].name), 0));
        text + &format!("fact {{ {init} and always ({}) }}\n", actions.join(" or "))
    }

    fn action(&mut self, moving: &[Moving]) -> String {
        self.now(|writer| {
            let guard = writer.part(|writer| writer.one_in(2).then(|| writer.formula(1, None)));
            let effects = moving.iter().map(|it| writer.part(|writer| writer.effect(it))).collect_vec();
            guard.into_iter().chain(effects).join(" and ")
        })
    }

    fn effect(&mut self, Moving { name, arity, ceiling }: &Moving) -> String {
        let (changed, value) = match arity {
            1 => ("a", "$S"),
            2 => ("a -> $s", "$R"),
            _ => ("a -> $r", "$s -> $R"),
        };
        let template = format!(
            "{name}' [= {name}|= {name} + {changed}|= {name} + {changed}|= {name} - {changed}|= {name} ++ {changed}\
             |= {ceiling} - {name}|= {value}|in {value}]"
        );
        self.fill(&template, 1)
    }
}
