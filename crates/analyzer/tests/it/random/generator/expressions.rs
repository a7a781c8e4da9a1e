//! Sets, binary relations and numbers.

use super::{Sort, Writer, of_sort};

const SETS: &[&str] = &["$S [+|-|&] $S", "$S [+|-|&] $S", "$S.$R", "$R.$S", "$R[$S]", "[univ - Int|none]"];

const RELATIONS: &[&str] =
    &["$R [+|-|&|++|.] $R", "$R [+|-|&|++|.] $R", "[~|^|*]$R", "[~|^|*]$R", "$S -> $S", "$S <: $R", "[iden|$R] :> $S"];

const NUMBERS: &[&str] = &[
    "#$S",
    "#$R",
    "[plus|minus|mul|div|rem][$N, $N]",
    "[plus|minus|mul|div|rem][$N, $N]",
    "[plus|minus|mul|div|rem][$N, $N]",
    "$N [<<|>>|>>>] $N",
    "$N [+|&] $n",
    "[max|min][$n + $N]",
];

impl Writer<'_> {
    pub(super) fn term(&mut self, sort: Sort, depth: u32) -> String {
        if sort == Sort::Formula {
            return self.formula(depth, None);
        }
        self.part(|writer| {
            let less = depth.saturating_sub(1);
            let compound = match writer.below(if depth == 0 { 1 } else { 16 }) {
                2..=9 => Some(writer.operation(sort, less)),
                10 => Some(writer.gathering(sort, less)),
                11 => Some(writer.conditional(sort, less)),
                12 => Some(writer.binding(less, |writer| writer.term(sort, less))),
                13 | 14 => writer.call(sort, less),
                15 if writer.features.future => Some(format!("{}'", writer.term(sort, less))),
                _ => None,
            };
            compound.map_or_else(|| writer.name(sort), |text| format!("({text})"))
        })
    }

    /// What a variable ranges over.
    pub(super) fn range(&mut self, depth: u32) -> String {
        self.part(|writer| match writer.below(if writer.features.future { 9 } else { 7 }) {
            0..=2 => writer.term(Sort::Set, 0),
            3 | 4 => writer.term(Sort::Set, depth.clamp(1, 2)),
            5 => format!("({})", writer.conditional(Sort::Set, 0)),
            _ => {
                // Either the members of a set or the others.
                let name = writer.fresh();
                format!(
                    "{{ {name}: {} | {name} in {} }}",
                    writer.fill("[A|(A + $s)|(univ - Int)|(univ - Int)]", 0),
                    writer.fill("$s iff $C", 0)
                )
            }
        })
    }

    /// A `let` around what `body` writes.
    pub(super) fn binding(&mut self, depth: u32, body: impl FnOnce(&mut Self) -> String) -> String {
        let sorts = [Sort::Set, Sort::Set, Sort::Relation, Sort::Number];
        let sort = self.one_of(&sorts[..if self.features.integers { 4 } else { 3 }]);
        let (name, value) = (self.fresh(), self.term(sort, depth.min(1)));
        format!("let {name} = {value} | {}", self.with_local(sort, &name, body))
    }

    /// `None` if nothing of this sort can be called.
    pub(super) fn call(&mut self, sort: Sort, depth: u32) -> Option<String> {
        let templates = of_sort(&self.calls, sort);
        if templates.is_empty() {
            return None;
        }
        let template = self.one_of(&templates);
        Some(self.fill(&self.spelled(&template), depth))
    }

    /// `None` if nothing of this sort is declared.
    pub(super) fn declared(&mut self, sort: Sort) -> Option<String> {
        let names = of_sort(&self.globals, sort);
        let name = (!names.is_empty()).then(|| self.one_of(&names))?;
        Some(self.spelled(&name))
    }

    fn name(&mut self, sort: Sort) -> String {
        let mut locals = of_sort(&self.locals, sort);
        locals.reverse();
        let name = match self.below(4) {
            2 | 3 if !locals.is_empty() => self.one_of(&locals),
            0 | 2 if sort == Sort::Number => return self.pick("[0|1|2|3|4|(-1)|(-2)|(-3)]"),
            _ => match self.declared(sort) {
                Some(name) => name,
                None => return self.fill(if sort == Sort::Number { "(#$s)" } else { "($s -> $s)" }, 0),
            },
        };
        if self.features.future && self.one_in(8) { format!("({name}')") } else { name }
    }

    fn operation(&mut self, sort: Sort, depth: u32) -> String {
        let template = self.one_of(match sort {
            Sort::Set => SETS,
            Sort::Relation => RELATIONS,
            _ => NUMBERS,
        });
        self.fill(template, depth)
    }

    fn conditional(&mut self, sort: Sort, depth: u32) -> String {
        format!("{} implies {} else {}", self.condition(depth), self.term(sort, depth), self.term(sort, depth))
    }

    /// A comprehension or a sum.
    fn gathering(&mut self, sort: Sort, depth: u32) -> String {
        self.scoped(|writer| {
            let count = match sort {
                Sort::Set => 1,
                Sort::Relation => 2,
                _ => 1 + writer.below(2),
            };
            let variables = writer.variables(count, depth);
            match sort {
                Sort::Number => format!("sum {variables} | {}", writer.term(sort, depth)),
                _ => format!("{{ {variables} | {} }}", writer.condition(depth)),
            }
        })
    }
}
