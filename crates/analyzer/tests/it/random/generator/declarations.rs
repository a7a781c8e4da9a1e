//! Signatures, fields and scopes, few and small enough for the brute force.
//!
//! A declaration costs about one bit for each tuple that it may hold, and a `var` one costs that in every state.

use itertools::Itertools;

use super::{Sort, Writer};

/// The brute force tries about two to the power of this many traces at most.
const MAX_BITS: usize = 10;

#[derive(Default)]
pub struct Schema {
    sigs: Vec<Sig>,
    /// The `var` signatures and fields. A temporal model has some.
    pub moving: Vec<Moving>,
    /// Each signature and field, and the share that a subset has of each of its parents.
    pub regions: Vec<String>,
    /// The signature that `util/ordering` orders.
    ordered: Option<String>,
    has_enum: bool,
    /// The last signature with a defined field.
    last_defining: usize,
    bit_width: usize,
    scopes: Vec<String>,
    static_bits: usize,
    var_bits: usize,
}

pub struct Moving {
    pub name: String,
    pub arity: usize,
    /// Holds all the tuples that it may.
    pub ceiling: String,
}

#[derive(Clone, Default)]
struct Sig {
    name: String,
    /// All that stands before its fields.
    heading: String,
    /// The most that it can hold.
    atoms: usize,
    is_subset: bool,
    fields: Vec<String>,
    /// Its binary fields, which are sets where `this` is in scope.
    members: Vec<String>,
    fact: Option<String>,
}

impl Schema {
    pub fn text(&self) -> String {
        let mut text = self.ordered.iter().map(|sig| format!("open util/ordering[{sig}] as ord\n")).join("");
        if self.has_enum {
            text += "enum E { E0, E1 }\n";
        }
        for Sig { heading, fields, fact, .. } in &self.sigs {
            let fields = if fields.is_empty() { String::new() } else { format!(" {} ", fields.join(", ")) };
            let fact = fact.iter().map(|fact| format!(" {{ {fact} }}")).join("");
            text += &format!("{heading} {{{fields}}}{fact}\n");
        }
        text
    }

    /// Takes the bits from the budget, unless that would leave no room for a trace of two states.
    fn afford(&mut self, bits: usize, is_var: bool) -> bool {
        let (static_bits, var_bits) = match is_var {
            true => (self.static_bits, self.var_bits + bits),
            false => (self.static_bits + bits, self.var_bits),
        };
        let fits = static_bits + 2 * var_bits + usize::from(var_bits > 0) <= MAX_BITS;
        if fits {
            (self.static_bits, self.var_bits) = (static_bits, var_bits);
        }
        fits
    }

    fn max_steps(&self) -> usize {
        let fits = |steps: &usize| self.static_bits + steps * self.var_bits + steps.ilog2() as usize <= MAX_BITS;
        (3..=5).rfind(fits).unwrap_or(2)
    }

    fn max_seq(&self) -> usize {
        self.bit_width - 1
    }
}

impl Writer<'_> {
    pub(super) fn schema(&mut self) -> Schema {
        let mut schema = Schema { bit_width: self.one_of(&[2, 2, 3]), ..Schema::default() };
        self.part(|writer| writer.top_level(&mut schema, "A"));
        self.part(|writer| writer.one_in(2).then(|| writer.top_level(&mut schema, "B")));
        self.is_in_signature = true;
        // With few names, the parts of a formula are more often about the same thing.
        for number in 0..self.one_of(&[1, 1, 2, 3, 4]) {
            self.part(|writer| match writer.below(14) {
                1..=4 => writer.subset(&mut schema, number),
                5 | 6 => writer.children(&mut schema, number),
                7..=12 => {
                    let owner = writer.owner(&schema);
                    writer.field(&mut schema, owner, number);
                }
                13 if writer.one_in(4) => writer.enumeration(&mut schema),
                _ => {}
            });
        }
        if self.features.future && schema.moving.is_empty() {
            schema.var_bits += 1;
            schema.scopes.push("1 V".to_owned());
            self.add_sig(&mut schema, Sig::new("V", "var sig V".to_owned(), 1), Some("V"));
        }
        self.offer_ordering(&schema);
        for number in 0..2 {
            self.part(|writer| writer.one_in(4).then(|| writer.defined_field(&mut schema, number)));
        }
        self.part(|writer| writer.one_in(6).then(|| writer.signature_fact(&mut schema)));
        self.is_in_signature = false;
        schema
    }

    pub(super) fn scopes(&mut self, schema: &Schema) -> String {
        let mut scopes = schema.scopes.clone();
        scopes.push(format!("{} Int", schema.bit_width));
        if schema.sigs.iter().flat_map(|sig| &sig.fields).any(|field| field.contains(": seq ")) {
            scopes.push(format!("{} seq", schema.max_seq()));
        }
        if self.features.future {
            let most = schema.max_steps();
            let most = self.one_of(&[1, 2, most, most, most, most]);
            let least = if most > 1 && self.one_in(10) { "2.." } else { "" };
            scopes.push(format!("{least}{most} steps"));
        }
        scopes.join(", ")
    }

    /// The first declaration that can be `var` mostly is, since a temporal model needs one.
    fn is_var(&mut self, schema: &Schema) -> bool {
        let pick = self.below(8);
        self.features.future && if schema.moving.is_empty() { pick > 0 } else { pick > 4 }
    }

    /// A `var` signature comes with the set that holds it.
    fn add_sig(&mut self, schema: &mut Schema, sig: Sig, var_ceiling: Option<&str>) {
        if let Some(ceiling) = var_ceiling {
            schema.moving.push(Moving { name: sig.name.clone(), arity: 1, ceiling: format!("({ceiling})") });
        }
        self.globals.push((Sort::Set, sig.name.clone()));
        schema.regions.push(sig.name.clone());
        schema.sigs.push(sig);
    }

    fn top_level(&mut self, schema: &mut Schema, name: &str) {
        let mut atoms = self.one_of(match (name, self.features.future) {
            ("A", false) => &[1, 2, 2, 2, 3, 3][..],
            ("A", true) => &[1, 2, 2, 2, 2],
            _ => &[1, 1, 2],
        });
        let is_var = self.one_in(5) && self.features.future && schema.afford(atoms, true);
        let qualifier = self.pick("[|||||some |abstract |one |lone ]");
        if !is_var && matches!(qualifier.as_str(), "one " | "lone ") {
            atoms = 1;
        }
        let is_exact = self.one_in(3) && !is_var;
        let is_ordered = self.one_in(6) && !is_var && schema.ordered.is_none();
        if is_ordered {
            schema.ordered = Some(name.to_owned());
        }
        // Where a signature is not full, all that depends on it has far fewer values. So one bit does for both.
        if !is_var && !is_exact && !is_ordered && qualifier != "one " {
            schema.static_bits = 1;
        }
        schema.scopes.push(format!("{}{atoms} {name}", if is_exact { "exactly " } else { "" }));
        let sig = Sig::new(name, format!("{}{qualifier}sig {name}", var(is_var)), atoms);
        self.add_sig(schema, sig, is_var.then_some(name));
    }

    fn enumeration(&mut self, schema: &mut Schema) {
        if !schema.has_enum && schema.afford(1, false) {
            schema.has_enum = true;
            self.globals.extend(["E", "E0"].map(|name| (Sort::Set, name.to_owned())));
        }
    }

    /// One or two ordinary children, or many that hold an atom at most.
    fn children(&mut self, schema: &mut Schema, number: usize) {
        let parent = self.one_of(&schema.sigs.iter().filter(|sig| !sig.is_subset).cloned().collect_vec());
        let count = self.one_of(&[1, 1, 2, 2, 3, 6]);
        for letter in "CDFGHJ".chars().take(count) {
            let name = format!("{letter}{number}");
            let mut qualifier =
                self.pick(if count > 2 { "[lone |lone |one ]" } else { "[||one |lone |some |abstract ]" });
            // More would raise the scope of the parent.
            let is_single = |sig: &&Sig| sig.heading.starts_with("one ") && sig.heading.contains(" extends ");
            if qualifier == "one " && schema.sigs.iter().filter(is_single).count() >= parent.atoms {
                qualifier = "lone ".to_owned();
            }
            let is_var = self.one_in(2) && self.is_var(schema);
            let atoms = if matches!(qualifier.as_str(), "one " | "lone ") && !is_var { 1 } else { parent.atoms };
            if !schema.afford(atoms, is_var) {
                return;
            }
            if qualifier.is_empty() && !is_var && !parent.heading.starts_with("var") && self.one_in(4) {
                schema.scopes.push(format!("{}1 {name}", self.pick("[|exactly ]")));
            }
            let heading = format!("{}{qualifier}sig {name} extends {}", var(is_var), parent.name);
            self.add_sig(schema, Sig::new(&name, heading, atoms), is_var.then_some(&parent.name));
        }
    }

    /// Of one signature, of the union of two, or of the integers. It often gets a field.
    fn subset(&mut self, schema: &mut Schema, number: usize) {
        let name = format!("S{number}");
        let is_numeric = self.one_in(2) && self.features.integers;
        let parents = match is_numeric {
            true => vec![Sig::integers(schema)],
            false => [self.one_of(&schema.sigs), schema.sigs[self.owner(schema)].clone()]
                .into_iter()
                .dedup_by(same)
                .collect(),
        };
        let (whole, atoms) = (parents.iter().map(|it| &it.name).join(" + "), parents.iter().map(|it| it.atoms).sum());
        let (is_var, qualifier) = (self.is_var(schema), self.pick("[|||one |lone |some ]"));
        let relation = if self.one_in(10) { "=" } else { "in" };
        if !schema.afford(atoms, is_var) {
            return;
        }
        if is_numeric {
            self.globals.push((Sort::Number, name.clone()));
        }
        schema.regions.extend(parents.iter().map(|parent| format!("{name} & {}", parent.name)));
        let heading = format!("{}{qualifier}sig {name} {relation} {whole}", var(is_var));
        self.add_sig(schema, Sig { is_subset: true, ..Sig::new(&name, heading, atoms) }, is_var.then_some(&whole));
        let at = schema.sigs.len() - 1;
        self.part(|writer| writer.one_in(2).then(|| writer.field(schema, at, number)));
    }

    fn field(&mut self, schema: &mut Schema, at: usize, number: usize) {
        let is_var = self.is_var(schema);
        let (owner, target, other) = (schema.sigs[at].clone(), self.one_of(&schema.sigs), self.one_of(&schema.sigs));
        let mut names = vec![format!("r{number}")];
        let shape = self.below(10);
        let is_numeric = self.features.integers && matches!(shape, 1..=5);
        let is_sequence = shape == 9;
        let (columns, bound) = match shape {
            _ if is_numeric => (vec![Sig::integers(schema)], self.pick("[one|one|lone|set] Int")),
            _ if is_sequence => {
                let indices = Sig::new("seq/Int", String::new(), schema.max_seq());
                (vec![indices, target.clone()], format!("seq {}", target.name))
            }
            7 | 8 => {
                let (left, right) = (self.column(&owner, &target), self.column(&owner, &other));
                (vec![target, other], format!("{left} {} {right}", self.pick("[|lone|one|some] -> [|lone|one|some]")))
            }
            _ => {
                names.extend((shape == 6).then(|| format!("t{number}")));
                let bound =
                    format!("{} {}", self.pick("[|||||disj ][set|set|lone|one|some]"), self.column(&owner, &target));
                (vec![target], bound)
            }
        };
        // A subset is half full on average.
        let owners = if owner.is_subset { owner.atoms.div_ceil(2) } else { owner.atoms };
        let bits = names.len() * owners * columns.iter().map(|it| it.atoms).product::<usize>();
        if !schema.afford(bits, is_var) {
            return;
        }
        let disjoint = if names.len() > 1 { self.pick("[|disj |disj ]") } else { String::new() };
        schema.sigs[at].fields.push(format!("{}{disjoint}{}: {bound}", var(is_var), names.join(", ")));
        for name in names {
            schema.regions.push(name.clone());
            let image = format!("({}.@{name})", owner.name);
            if is_var {
                let ceiling = std::iter::once(&owner).chain(&columns).map(|it| &it.name).join(" -> ");
                schema.moving.push(Moving { name: name.clone(), arity: 1 + columns.len(), ceiling });
            }
            if let [_, last] = &columns[..] {
                self.globals.push((Sort::Relation, format!("(@{name}.{})", last.name)));
                self.globals.push((Sort::Relation, image.clone()));
            } else {
                self.globals.push((Sort::Relation, format!("@{name}")));
                self.globals.push((if is_numeric { Sort::Number } else { Sort::Set }, image.clone()));
                schema.sigs[at].members.push(name);
            }
            if is_sequence {
                self.offer_sequence(&image);
            }
        }
    }

    /// Favours the latest signature, which is often a subset or a child, and so the less usual.
    fn owner(&mut self, schema: &Schema) -> usize {
        if self.one_in(3) { schema.sigs.len() - 1 } else { self.below(schema.sigs.len()) }
    }

    /// A signature, or a part of it that depends on the owner. It may read only the owner's fields, and call nothing.
    fn column(&mut self, owner: &Sig, whole: &Sig) -> String {
        self.part(|writer| {
            if !writer.one_in(4) {
                return whole.name.clone();
            }
            let sigs = writer.globals.iter().filter(|(_, name)| !name.contains('@')).cloned().collect();
            let saved = (std::mem::replace(&mut writer.globals, sigs), std::mem::take(&mut writer.calls));
            // Arithmetic is a call too.
            let integers = std::mem::take(&mut writer.features.integers);
            let text = writer.inside(owner, |writer| writer.fill(&format!("({} - $S)", whole.name), 1));
            (writer.globals, writer.calls) = saved;
            writer.features.integers = integers;
            text
        })
    }

    fn defined_field(&mut self, schema: &mut Schema, number: usize) {
        // It may read a defined field only if that stands before it.
        let (at, name) = (self.owner(schema).max(schema.last_defining), format!("d{number}"));
        schema.last_defining = at;
        // Neither can have the type of `none`, which no field may.
        let value = self.inside(&schema.sigs[at], |writer| writer.fill("[A - $S|this + $S]", 1 + number as u32));
        let owner = &mut schema.sigs[at];
        owner.fields.push(format!("{name} = {value}"));
        self.globals.push((Sort::Relation, format!("@{name}")));
        self.globals.push((Sort::Set, format!("({}.@{name})", owner.name)));
        owner.members.push(name);
    }

    fn signature_fact(&mut self, schema: &mut Schema) {
        let at = self.owner(schema);
        schema.sigs[at].fact = Some(self.inside(&schema.sigs[at], |writer| writer.formula(1, None)));
    }

    fn inside(&mut self, owner: &Sig, write: impl FnOnce(&mut Self) -> String) -> String {
        self.with_local(Sort::Set, "this", |writer| {
            writer.locals.extend(owner.members.iter().map(|name| (Sort::Set, name.clone())));
            write(writer)
        })
    }

    fn offer_ordering(&mut self, schema: &Schema) {
        let Some(sig) = &schema.ordered else { return };
        self.globals.extend(["ord/first", "ord/last"].map(|name| (Sort::Set, name.to_owned())));
        self.globals.push((Sort::Relation, "ord/next".to_owned()));
        self.calls.extend([
            (Sort::Relation, "ord/prev".to_owned()),
            (Sort::Set, format!("ord/[nexts|prevs|min|max][{sig} - $S]")),
            (Sort::Formula, format!("ord/[lt|lte|gt|gte][{sig} - $S, {sig} - $S]")),
        ]);
    }

    fn offer_sequence(&mut self, sequence: &str) {
        self.calls.extend([
            (Sort::Set, format!("seq/[elems|first|last|inds][{sequence}]")),
            (Sort::Relation, format!("seq/[rest|butlast][{sequence}]")),
            (Sort::Relation, format!("seq/add[{sequence}, A - $S]")),
            (Sort::Relation, format!("seq/append[{sequence}, {sequence}]")),
            (Sort::Relation, format!("seq/[insert|setAt][{sequence}, [0|1], A - $S]")),
            (Sort::Relation, format!("seq/delete[{sequence}, [0|1]]")),
            (Sort::Number, format!("seq/[lastIdx|afterLastIdx][{sequence}]")),
            (Sort::Formula, format!("seq/[isEmpty|hasDups][{sequence}]")),
        ]);
    }
}

impl Sig {
    fn new(name: &str, heading: String, atoms: usize) -> Sig {
        Sig { name: name.to_owned(), heading, atoms, ..Sig::default() }
    }

    fn integers(schema: &Schema) -> Sig {
        Sig::new("Int", String::new(), 1 << schema.bit_width)
    }
}

fn same(left: &Sig, right: &Sig) -> bool {
    left.name == right.name
}

fn var(is_var: bool) -> &'static str {
    if is_var { "var " } else { "" }
}
