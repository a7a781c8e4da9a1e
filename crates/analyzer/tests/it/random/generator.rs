//! Writes small random models, each with one command.

use fastrand::Rng;

#[derive(Clone, Copy, Default)]
pub struct Features {
    pub integers: bool,
    pub higher_order: bool,
    pub future: bool,
    pub past: bool,
    /// The facts have the shape `init and always (a or b)`, with definitions and frame conditions.
    pub machine: bool,
}

/// Declarations, scopes, sets, binary relations and integer sets; `[a|b]` picks one, and `var ` marks what moves.
struct Vocabulary(&'static str, &'static str, &'static str, &'static str, &'static str);

const STATIC: &[Vocabulary] = &[
    Vocabulary("sig A { r: [set|lone|one|some] A }", "[2|3|exactly 2|exactly 3] A", "A", "r", ""),
    Vocabulary("sig A { r: [|disj] [set|lone|one] B } [|some|lone] sig B {}", "2", "A B", "r", ""),
    Vocabulary(
        "[|abstract] sig A { r: [set|lone] A } [|lone|some] sig B, C extends A {}",
        "2 [|but 1 B]",
        "A B C",
        "r",
        "",
    ),
    Vocabulary("sig A { r: lone A } one sig O extends A {} [|lone|one] sig S in A {}", "2", "A O S", "r", ""),
    Vocabulary("sig A { [|disj] r, q: [set|lone] A }", "2", "A", "r q", ""),
    Vocabulary(
        "sig A { r: set A, q: [set|lone] [r|A - r|A - this] } { [some q|this !in r|lone r.@r] }",
        "2",
        "A",
        "r q",
        "",
    ),
    Vocabulary("sig A {} one sig B { t: A [|lone|one|some] -> [|lone|one|some] A }", "[2|3]", "A B", "(B.t)", ""),
    Vocabulary("sig A { r: set A, q = r.@r + this }", "2", "A", "r q", ""),
    Vocabulary(
        "sig A { r: lone A } sig S in A {} fact { pred/totalOrder[A, S, r] }",
        "[2|exactly 2] A",
        "A S",
        "r",
        "",
    ),
];

const NUMERIC: &[Vocabulary] = &[
    Vocabulary("sig A { n: [one|lone|set] Int }", "[1|2] A, 2 Int", "A", "n", "(A.n)"),
    Vocabulary("sig A {} sig N in Int {}", "[1|3] A, [2|3] Int", "A", "(A->A)", "N"),
    Vocabulary("sig A { r: set A } one sig N in Int {}", "2 A, 3 Int", "A", "r", "N"),
];

const TEMPORAL: &[Vocabulary] = &[
    Vocabulary("sig A {} var sig S in A {}", "[2|exactly 2] A, [3|4] steps", "A S", "(S->A)", ""),
    Vocabulary("var [|lone|one|some] sig A {}", "[1|2] A, [2|3|4] steps", "A", "(A->A)", ""),
    Vocabulary("one sig A {} var sig S, T in A {}", "[1|3|4] steps", "A S T", "(S->T)", ""),
    Vocabulary("sig A { var r: [set|lone|one] A }", "2 A, 2 steps", "A", "r", ""),
    Vocabulary("var sig A { [var|] r: [set|lone] A }", "1 A, 4 steps", "A", "r", ""),
    Vocabulary("var [|abstract] sig A {} [var|] sig B extends A {}", "2 A, [2|3] steps", "A B", "(B->A)", ""),
    Vocabulary("sig A { r: lone A } var [one|lone] sig S in A {}", "2 A, 3 steps", "A S", "r", ""),
    Vocabulary(
        "var sig A {} { [after this in A|eventually this !in A|once no A'] }",
        "2 A, 3 steps",
        "A",
        "(A->A)",
        "",
    ),
];

const TEMPORAL_NUMERIC: Vocabulary = Vocabulary("one sig A { var n: one Int }", "2 Int, 2 steps", "A", "n", "(A.n)");

const MACHINES: &[(Vocabulary, &[&str])] = &[
    (Vocabulary("sig A {} var sig S in A {}", "2 A, 4 steps", "A S", "(S->A)", ""), &["S"]),
    (Vocabulary("one sig A {} var sig S, T in A {}", "[3|4] steps", "A S T", "(S->T)", ""), &["S", "T"]),
    (Vocabulary("sig A { r: lone A } var sig S in A {}", "2 A, 3 steps", "A S", "r", ""), &["S"]),
    (Vocabulary("sig A {} var sig S, T in A {}", "2 A, 2 steps", "A S T", "(S->T)", ""), &["S", "T"]),
    (Vocabulary("var sig A {}", "2 A, 4 steps", "A", "(A->A)", ""), &["A"]),
];

pub fn model(rng: &mut Rng, features: Features) -> String {
    let (machine, moving) = &MACHINES[rng.usize(..MACHINES.len())];
    let vocabulary = match features {
        Features { machine: true, .. } => machine,
        Features { future: true, integers: true, .. } if rng.bool() => &TEMPORAL_NUMERIC,
        Features { future: true, .. } => rng.choice(TEMPORAL).unwrap(),
        Features { integers: true, .. } => rng.choice(NUMERIC).unwrap(),
        _ => rng.choice(STATIC).unwrap(),
    };
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect();
    let Vocabulary(declarations, scopes, sets, relations, integers) = *vocabulary;
    let (sets, relations, integers) = (words(sets), words(relations), words(integers));
    let mut writer = Writer { rng, features, sets, relations, integers, names: 0, may_call: false };

    let mut text = writer.pick(declarations) + "\n";
    text += &format!("pred p[x: set univ] {{ {} }}\n", writer.with_set("x", |it| it.formula(2, None)));
    text += &format!("fun f[x: set univ]: set univ {{ {} }}\n", writer.with_set("x", |it| it.set(2)));
    writer.may_call = true;
    if features.machine {
        text += &writer.machine(moving);
    } else if writer.rng.u8(..3) == 0 {
        text += &format!("fact {{ {} }}\n", writer.formula(2, Some(true)));
    }
    let is_run = writer.rng.bool();
    let depth = writer.rng.u32(2..=4);
    let goal = match writer.rng.u8(..4) {
        0 | 1 if features.machine => {
            format!("{} {}", if is_run { "eventually" } else { "always" }, writer.now(|it| it.formula(2, None)))
        }
        _ => writer.formula(depth, Some(is_run)),
    };
    text + &format!("{} {{ {goal} }} for {}\n", if is_run { "run" } else { "check" }, writer.pick(scopes))
}

struct Writer<'a> {
    rng: &'a mut Rng,
    features: Features,
    sets: Vec<String>,
    relations: Vec<String>,
    integers: Vec<String>,
    names: u32,
    may_call: bool,
}

impl Writer<'_> {
    /// Replaces each `[a|b]` by one of its alternatives.
    fn pick(&mut self, template: &str) -> String {
        let mut parts = template.split('[');
        let first = parts.next().unwrap().to_owned();
        parts.fold(first, |text, part| match part.split_once(']') {
            Some((choices, rest)) if choices.contains('|') => {
                text + self.rng.choice(choices.split('|').collect::<Vec<_>>()).unwrap() + rest
            }
            _ => text + "[" + part,
        })
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn with_set(&mut self, name: &str, write: impl FnOnce(&mut Self) -> String) -> String {
        self.sets.extend([name.to_owned(), name.to_owned()]);
        let text = write(self);
        self.sets.truncate(self.sets.len() - 2);
        text
    }

    fn with_integer(&mut self, name: &str, write: impl FnOnce(&mut Self) -> String) -> String {
        self.integers.push(name.to_owned());
        let text = write(self);
        self.integers.pop();
        text
    }

    /// Writes something about one state.
    fn now(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let saved = (std::mem::take(&mut self.features), std::mem::take(&mut self.may_call));
        let text = write(self);
        (self.features, self.may_call) = saved;
        text
    }

    fn machine(&mut self, moving: &[&str]) -> String {
        let mut actions = Vec::new();
        for _ in 0..self.rng.usize(1..=3) {
            let action = self.with_set("a", |it| {
                let mut parts = vec![it.now(|it| it.formula(1, None))];
                parts.truncate(it.rng.usize(..2));
                for name in moving {
                    let value = it.now(|it| it.set(1));
                    let effect =
                        it.pick(&format!("[= {name}|= {name} + a|= {name} - a|= A - {name}|= VALUE|in VALUE]"));
                    parts.push(format!("{name}' {}", effect.replace("VALUE", &value)));
                }
                parts.join(" and ")
            });
            actions.push(format!("(some a: A | {action})"));
        }
        if self.rng.bool() {
            actions.push(format!(
                "({})",
                moving.iter().map(|name| format!("{name}' = {name}")).collect::<Vec<_>>().join(" and ")
            ));
        }
        let init = self.pick(&format!("[no {0}|one {0}|{0} = A|lone {0}]", moving[0]));
        format!("fact {{ {init} and always ({}) }}\n", actions.join(" or "))
    }

    /// `sign` is the value wanted of it, where a higher-order variable could be skolemized.
    fn formula(&mut self, depth: u32, sign: Option<bool>) -> String {
        let Features { integers, higher_order, future, past, .. } = self.features;
        let Some(less) = depth.checked_sub(1) else { return self.atomic_formula(1) };
        let flipped = sign.map(|sign| !sign);
        let text = match (self.rng.u8(..18), sign) {
            (0, _) => format!("not {}", self.formula(less, flipped)),
            (1 | 2, _) => {
                format!("{} {} {}", self.formula(less, sign), self.pick("[and|or]"), self.formula(less, sign))
            }
            (3, _) => format!("{} implies {}", self.formula(less, flipped), self.formula(less, sign)),
            (4, _) => format!("{} iff {}", self.formula(less, None), self.formula(less, None)),
            (5, _) => format!(
                "{} implies {} else {}",
                self.formula(0, None),
                self.formula(less, None),
                self.formula(less, None)
            ),
            (6 | 7, _) => {
                let (quantifier, name, bound) =
                    (self.pick("[all|some|all|some|no|one|lone]"), self.fresh(), self.set(0));
                let sign = sign.filter(|_| matches!(&quantifier[..], "all" | "some"));
                let second = self.rng.bool().then(|| self.fresh()).filter(|_| less < 2);
                let names = second.as_ref().map_or(name.clone(), |it| format!("{} {name}, {it}", self.pick("[|disj]")));
                let body = self
                    .with_set(&name, |it| it.with_set(second.as_ref().unwrap_or(&name), |it| it.formula(less, sign)));
                format!("{quantifier} {names}: {bound} | {body}")
            }
            (8, _) => {
                let (name, value) = (self.fresh(), self.set(1));
                format!("let {name} = {value} | {}", self.with_set(&name, |it| it.formula(less, sign)))
            }
            (9 | 10, Some(sign)) if higher_order => {
                let (quantifier, name) = (if sign { "some" } else { "all" }, self.fresh());
                if self.rng.bool() {
                    let bound = format!("{} {}", self.pick("[set|some|lone]"), self.pick("[A|(A - A.iden)|A]"));
                    format!(
                        "{quantifier} {name}: {bound} | {}",
                        self.with_set(&name, |it| it.formula(less, Some(sign)))
                    )
                } else {
                    self.relations.push(name.clone());
                    let body = self.formula(less, None);
                    self.relations.pop();
                    format!("{quantifier} {name}: {} | {body}", self.pick("A [|lone|one] -> [lone|one] A"))
                }
            }
            (11, _) if integers => {
                let (quantifier, name) = (self.pick("[all|some|no|one]"), self.fresh());
                format!("{quantifier} {name}: Int | {}", self.with_integer(&name, |it| it.formula(less.min(1), None)))
            }
            (10..=13, _) if future => {
                format!("{} {}", self.pick("[always|eventually|after]"), self.formula(less, None))
            }
            (14, _) if future => {
                format!("{} {} {}", self.formula(less, None), self.pick("[until|releases]"), self.formula(less, None))
            }
            (15 | 16, _) if past => {
                format!("{} {}", self.pick("[|eventually|always] [once|historically|before]"), self.formula(less, None))
            }
            (17, _) if past => {
                format!("{} {} {}", self.formula(less, None), self.pick("[since|triggered]"), self.formula(less, None))
            }
            _ => return self.atomic_formula(depth.min(2)),
        };
        format!("({text})")
    }

    fn atomic_formula(&mut self, depth: u32) -> String {
        let text = match self.rng.u8(..if self.features.integers { 18 } else { 10 }) {
            0..=2 => format!("{} {}", self.pick("[some|no|one|lone]"), self.set(depth)),
            3 => format!("{} {}", self.pick("[some|no|one|lone]"), self.relation(depth)),
            4 | 5 => format!("{} {} {}", self.set(depth), self.pick("[in|=|!=]"), self.set(depth)),
            6 => format!("{} {} {}", self.relation(depth), self.pick("[in|=|!in]"), self.relation(depth)),
            7 => format!(
                "{} in {} {} {}",
                self.relation(0),
                self.set(0),
                self.pick("[|lone|one|some] -> [|lone|one|some]"),
                self.set(0)
            ),
            8 if self.may_call => format!("p[{}]", self.set(depth)),
            8 => format!("disj[{}, {}, {}]", self.set(0), self.set(depth), self.set(0)),
            9 => format!("#{} {} {}", self.set(depth), self.pick("[=|<|>]"), self.pick("[0|1|2]")),
            _ => format!("{} {} {}", self.number(depth), self.pick("[=|!=|in|<|<=|>|>=]"), self.number(depth)),
        };
        format!("({text})")
    }

    fn set(&mut self, depth: u32) -> String {
        let Some(less) = depth.checked_sub(1) else {
            let name = self.rng.choice(&self.sets).unwrap().clone();
            return if self.features.future && self.rng.u8(..5) == 0 { format!("({name}')") } else { name };
        };
        let text = match self.rng.u8(..13) {
            0..=2 => format!("{} {} {}", self.set(less), self.pick("[+|-|&]"), self.set(less)),
            3 | 4 => format!("{}.{}", self.set(less), self.relation(less)),
            5 => format!("{}.{}", self.relation(less), self.set(less)),
            6 => {
                let (name, bound) = (self.fresh(), self.set(0));
                format!("{{ {name}: {bound} | {} }}", self.with_set(&name, |it| it.formula(less, None)))
            }
            7 => format!("{} implies {} else {}", self.formula(less, None), self.set(less), self.set(less)),
            8 if self.may_call => format!("f[{}]", self.set(less)),
            9 if self.features.future => format!("{}'", self.set(less)),
            10 => self.pick("[univ - Int|none]"),
            _ => return self.set(0),
        };
        format!("({text})")
    }

    fn relation(&mut self, depth: u32) -> String {
        let Some(less) = depth.checked_sub(1) else { return self.rng.choice(&self.relations).unwrap().clone() };
        let text = match self.rng.u8(..10) {
            0 | 1 => format!("{} {} {}", self.relation(less), self.pick("[+|-|&|++|.]"), self.relation(less)),
            2 | 3 => format!("{}{}", self.pick("[~|^|*]"), self.relation(less)),
            4 => format!("{} -> {}", self.set(less), self.set(less)),
            5 => format!("{} <: {}", self.set(less), self.relation(less)),
            6 => format!("iden :> {}", self.set(less)),
            7 if self.features.future => format!("{}'", self.relation(less)),
            _ => return self.relation(0),
        };
        format!("({text})")
    }

    fn number(&mut self, depth: u32) -> String {
        let Some(less) = depth.checked_sub(1) else {
            let named = self.rng.choice(&self.integers).cloned().filter(|_| self.rng.bool());
            return named.unwrap_or_else(|| format!("({})", self.rng.i32(-3..=4)));
        };
        let text = match self.rng.u8(..11) {
            0..=3 => format!("{}[{}, {}]", self.pick("[plus|minus|mul|div|rem]"), self.number(less), self.number(less)),
            4 => format!("{} {} {}", self.number(less), self.pick("[<<|>>|>>>]"), self.number(less)),
            5 => format!("#{}", self.set(less)),
            6 => format!("{} {} {}", self.number(less), self.pick("[+|&]"), self.number(0)),
            7 => {
                let (name, bound) = (self.fresh(), self.set(0));
                format!("sum {name}: {bound} | {}", self.with_set(&name, |it| it.number(less)))
            }
            8 => format!("{} implies {} else {}", self.formula(0, None), self.number(less), self.number(less)),
            _ => return self.number(0),
        };
        format!("({text})")
    }
}
