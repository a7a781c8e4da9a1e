//! Writes small random models, in which any construct may stand wherever its sort may.
//!
//! Most of the grammar is templates. In one, `[a|b]` picks an alternative, and a hole takes a random term: `$F` a
//! formula, `$C` a condition, `$S` a set, `$R` a binary relation and `$N` a number. `$s`, `$r` and `$n` take a name,
//! and `$g` the name of a declared set. The first option of every choice is the simplest, as shrinking expects.

mod declarations;
mod expressions;
mod formulas;
mod paragraphs;

use super::choices::Choices;

/// What a model may use besides first-order relational logic.
#[derive(Clone, Copy)]
pub struct Features {
    pub integers: bool,
    pub higher_order: bool,
    pub future: bool,
    pub past: bool,
    /// The facts have the shape `init and always (a or b)`, with definitions and frame conditions.
    pub machine: bool,
    pub commands: usize,
}

impl Features {
    const RELATIONAL: Features =
        Features { integers: false, higher_order: false, future: false, past: false, machine: false, commands: 1 };
    const FUTURE: Features = Features { future: true, ..Features::RELATIONAL };
    const PAST: Features = Features { past: true, ..Features::FUTURE };

    /// Seeds take these in turn. A model with few features meets their combinations more often than one with all.
    const MIXES: [Features; 10] = [
        Features::RELATIONAL,
        Features { integers: true, ..Features::RELATIONAL },
        Features { higher_order: true, ..Features::RELATIONAL },
        Features::FUTURE,
        Features::PAST,
        Features { machine: true, ..Features::FUTURE },
        Features { integers: true, ..Features::FUTURE },
        Features::PAST,
        Features { machine: true, ..Features::PAST },
        Features { integers: true, higher_order: true, ..Features::PAST },
    ];

    pub fn of_seed(seed: u64) -> Features {
        Features::MIXES[seed as usize % Features::MIXES.len()]
    }
}

pub fn model(choices: &mut Choices, features: Features) -> String {
    let mut writer = Writer {
        choices,
        features,
        globals: Vec::new(),
        locals: Vec::new(),
        calls: Vec::new(),
        variables: 0,
        is_in_signature: false,
    };
    let schema = writer.part(Writer::schema);
    let mut text = schema.text();
    text += &writer.part(Writer::definitions);
    text += &writer.part(|writer| writer.facts(&schema));
    for _ in 0..features.commands {
        text += &writer.part(|writer| writer.command(&schema));
    }
    text
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Formula,
    Set,
    Relation,
    Number,
}

struct Writer<'a> {
    choices: &'a mut Choices,
    features: Features,
    /// What the declarations offer. A field is written `@f`.
    globals: Vec<(Sort, String)>,
    /// The variables in scope, outermost first.
    locals: Vec<(Sort, String)>,
    /// Templates that call the model's own definitions, or a library's.
    calls: Vec<(Sort, String)>,
    variables: u32,
    /// Here a bare field would mean `this.f`.
    is_in_signature: bool,
}

impl Writer<'_> {
    /// What `write` chooses is shrunk as a unit.
    fn part<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.choices.begin_part();
        let written = write(self);
        self.choices.end_part();
        written
    }

    fn below(&mut self, count: usize) -> usize {
        self.choices.below(count)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    fn one_of<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// Replaces each `[a|b]` by one of its alternatives.
    fn pick(&mut self, template: &str) -> String {
        let mut pieces = template.split('[');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            match piece.split_once(']') {
                Some((options, rest)) if options.contains('|') => {
                    text += self.one_of(&options.split('|').collect::<Vec<_>>());
                    text += rest;
                }
                _ => text += &format!("[{piece}"),
            }
        }
        text
    }

    /// Picks the alternatives, and fills the holes with terms of this depth.
    fn fill(&mut self, template: &str, depth: u32) -> String {
        let picked = self.pick(template);
        let mut pieces = picked.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &match hole {
                "F" => self.formula(depth, None),
                "C" => self.condition(depth),
                "S" => self.term(Sort::Set, depth),
                "R" => self.term(Sort::Relation, depth),
                "N" => self.term(Sort::Number, depth),
                "s" => self.term(Sort::Set, 0),
                "g" => self.declared(Sort::Set).unwrap(),
                "r" => self.term(Sort::Relation, 0),
                "n" => self.term(Sort::Number, 0),
                _ => panic!("`${hole}` is no hole"),
            };
            text += rest;
        }
        text
    }

    fn fresh(&mut self) -> String {
        self.variables += 1;
        format!("v{}", self.variables)
    }

    fn with_local<T>(&mut self, sort: Sort, name: &str, write: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|writer| {
            writer.locals.push((sort, name.to_owned()));
            write(writer)
        })
    }

    /// The variables that `write` declares end with it.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let written = write(self);
        self.locals.truncate(outer);
        written
    }

    /// Writes something about one state.
    fn now<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let timeless = Features { future: false, past: false, ..self.features };
        let saved = (std::mem::replace(&mut self.features, timeless), std::mem::take(&mut self.calls));
        let written = write(self);
        (self.features, self.calls) = saved;
        written
    }

    fn spelled(&self, text: &str) -> String {
        if self.is_in_signature { text.to_owned() } else { text.replace('@', "") }
    }
}

fn of_sort(entries: &[(Sort, String)], sort: Sort) -> Vec<String> {
    entries.iter().filter(|entry| entry.0 == sort).map(|entry| entry.1.clone()).collect()
}
