//! Formulas, and the declarations of their variables.

use super::{Sort, Writer};

pub const QUANTIFIERS: &[&str] = &["some", "all", "some", "all", "no", "one", "lone"];

const COMPARISONS: &[&str] = &[
    "[some|no|one|lone] $S",
    "[some|no|one|lone] $S",
    "$S [in|=|!=|!in] $S",
    "$S [in|=|!=|!in] $S",
    "$s [in|!in] $S",
    "[some|no|one|lone] $R",
    "$R [in|=|!in] $R",
    // The kernel rewrites some of these pairs of operators, which chance alone seldom brings together.
    "[some|no|lone] $s.($r [-|++|.|.] [~|*]$r)",
    "[some|no|lone] $s.([~|*]$r [-|++|.|.] $r)",
    "$r in $S [|lone|one|some] -> [|lone|one|some] $s",
    "disj[$s, $S, $s]",
    "#$S [=|<|>] [0|1|2]",
];

const FUTURE: &[&str] = &["[always|eventually|after] $F", "[always|eventually|after] $F", "$F [until|releases|;] $F"];

const PAST: &[&str] =
    &["before $F", "[before|once|historically] $F", "[once|historically] $F", "$F [since|triggered] $F"];

impl Writer<'_> {
    /// `sign` is the value wanted of it, where a higher-order variable could be skolemized.
    pub(super) fn formula(&mut self, depth: u32, sign: Option<bool>) -> String {
        self.part(|writer| format!("({})", writer.bare_formula(depth, sign)))
    }

    fn bare_formula(&mut self, depth: u32, sign: Option<bool>) -> String {
        let (features, less, flipped) = (self.features, depth.saturating_sub(1), sign.map(|sign| !sign));
        match (self.below(if depth == 0 { 1 } else { 22 }), sign) {
            (1, _) => format!("not {}", self.formula(less, flipped)),
            (2 | 3, _) => {
                let (left, right) = (self.formula(less, sign), self.formula(less, sign));
                format!("{left} {} {right}", self.pick("[and|or]"))
            }
            (4, _) => format!("{} implies {}", self.formula(less, flipped), self.formula(less, sign)),
            (5, _) => self.fill("$F iff $F", less),
            (6, _) => self.fill("$C implies $F else $F", less),
            (7..=9, _) => {
                let quantifier = self.one_of(QUANTIFIERS);
                self.quantified(quantifier, less, sign)
            }
            (10, _) => self.binding(less, |writer| writer.formula(less, sign)),
            (11 | 12, _) => self.call(Sort::Formula, less).unwrap_or_else(|| self.comparison(depth)),
            (13..=15, Some(sign)) if features.higher_order => self.higher_order(less, sign),
            (13..=19, _) if features.future => self.temporal(less),
            (20, _) if features.past => format!("{} {}", self.pick("[eventually|always|after]"), self.temporal(less)),
            _ => self.comparison(depth),
        }
    }

    /// What a conditional or a comprehension tests. It is often temporal, so that the value shifts along a trace.
    pub(super) fn condition(&mut self, depth: u32) -> String {
        self.part(|writer| match writer.features.future && writer.below(4) > 0 {
            true => format!("({})", writer.temporal(depth)),
            false => writer.formula(depth, None),
        })
    }

    fn temporal(&mut self, depth: u32) -> String {
        let templates = if self.features.past && self.below(3) > 0 { PAST } else { FUTURE };
        let template = self.one_of(templates);
        self.fill(template, depth)
    }

    fn comparison(&mut self, depth: u32) -> String {
        // Deep comparisons are often constant, which hides whatever stands around them.
        if depth == 0 && !self.one_in(2) {
            return match self.locals.last() {
                Some((Sort::Set, name)) => self.fill(&format!("[some $g|{name} in $g|{name} !in $g]"), 0),
                _ => self.fill("[some|some|no] $g", 0),
            };
        }
        let template = match self.features.integers && self.one_in(2) {
            true => "$N [=|!=|in|<|<=|>|>=] $N",
            false => self.one_of(COMPARISONS),
        };
        let depth = self.below(depth.clamp(1, 2) as usize + 1) as u32;
        self.fill(template, depth)
    }

    pub(super) fn quantified(&mut self, quantifier: &str, depth: u32, sign: Option<bool>) -> String {
        let sign = sign.filter(|_| matches!(quantifier, "some" | "all"));
        self.scoped(|writer| {
            // Each variable multiplies the evaluator's work on the body.
            let count = if depth < 2 { writer.one_of(&[1, 1, 1, 1, 1, 1, 2, 2, 3]) } else { 1 };
            let variables = writer.variables(count, depth);
            format!("{quantifier} {variables} | {}", writer.formula(depth, sign))
        })
    }

    /// Declares variables that stand for atoms, and brings them into scope. A range may read the earlier ones.
    pub(super) fn variables(&mut self, count: usize, depth: u32) -> String {
        self.part(|writer| {
            let mut groups = Vec::new();
            let mut left = count;
            while left > 0 {
                let size = 1 + writer.below(left);
                let is_disjoint = size > 1 && writer.one_in(2);
                let (sort, range) = match writer.features.integers && count == 1 && writer.one_in(4) {
                    true => (Sort::Number, writer.fill("[Int|(Int - $N)]", 0)),
                    false => (Sort::Set, writer.range(depth)),
                };
                let names: Vec<String> = (0..size).map(|_| writer.fresh()).collect();
                groups.push(format!("{}{}: {range}", if is_disjoint { "disj " } else { "" }, names.join(", ")));
                writer.locals.extend(names.into_iter().map(|name| (sort, name)));
                left -= size;
            }
            groups.join(", ")
        })
    }

    fn higher_order(&mut self, depth: u32, sign: bool) -> String {
        let (quantifier, name) = (if sign { "some" } else { "all" }, self.fresh());
        let (sort, bound, sign) = match self.one_in(2) {
            false => (Sort::Set, self.fill("[set|some|lone] [A|(A - $S)]", 1), Some(sign)),
            true => (Sort::Relation, self.fill("[A|(A - $s)] [|lone|one] -> [lone|one] A", 0), None),
        };
        format!("{quantifier} {name}: {bound} | {}", self.with_local(sort, &name, |writer| writer.formula(depth, sign)))
    }
}
