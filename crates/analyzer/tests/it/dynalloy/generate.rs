//! Random programs over the two atoms `P` and `Q`, and their text.

use fastrand::Rng;
use itertools::Itertools;

/// A set of atoms, as bits.
pub type Set = u8;

#[derive(Clone, Copy, Debug)]
pub enum Size {
    One,
    Lone,
    Any,
}

#[derive(Debug)]
pub enum Expr {
    Constant(Set),
    /// A variable by position, and whether it is primed.
    Variable(usize, bool),
    /// `\pre[x]`
    Entry(usize),
    Union(Box<[Expr; 2]>),
    Difference(Box<[Expr; 2]>),
    /// `e.f`, written out or through a function.
    Image(Box<Expr>, bool),
    /// `e.f'`, in an assertion's post.
    LastImage(Box<Expr>),
}

#[derive(Debug)]
pub enum Formula {
    Equal(Expr, Expr),
    In(Expr, Expr),
    Not(Box<Formula>),
    And(Box<[Formula; 2]>),
}

#[derive(Debug)]
pub enum Statement {
    Skip,
    Test(Formula),
    Assign(usize, Expr),
    AssignField(usize, Expr),
    Invoke(usize, Vec<Expr>),
    Sequence(Box<[Statement; 2]>),
    Choice(Box<[Statement; 2]>),
    If(Formula, Box<[Statement; 2]>),
    While(Formula, Box<Statement>),
    Star(Box<Statement>),
}

#[derive(Debug)]
pub enum Body {
    Action(Formula, Formula),
    /// With at most one local.
    Program(Option<Size>, Statement),
}

/// It has [`PARAMETERS`] parameters.
#[derive(Debug)]
pub struct Routine {
    pub body: Body,
    pub is_written: [bool; PARAMETERS],
}

#[derive(Debug)]
pub struct Case {
    pub routines: Vec<Routine>,
    pub sizes: [Size; PARAMETERS],
    pub pre: Formula,
    pub program: Statement,
    pub post: Formula,
}

pub const PARAMETERS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Pre,
    Statement,
    ActionPost,
    AssertionPost,
}

struct Generator {
    rng: Rng,
    routines: Vec<Routine>,
    variables: usize,
    is_written: [bool; PARAMETERS + 1],
}

pub fn case(seed: u64) -> Case {
    let mut generator =
        Generator { rng: Rng::with_seed(seed), routines: Vec::new(), variables: PARAMETERS, is_written: [false; 3] };
    for position in 0..3 {
        generator.add_routine(position == 0);
    }
    generator.variables = PARAMETERS;
    let (pre, program) = (generator.conjunction(Place::Pre), generator.statement(3));
    let post = Formula::Not(Box::new(generator.conjunction(Place::AssertionPost)));
    Case { sizes: [generator.size(), generator.size()], routines: generator.routines, pre, program, post }
}

impl Generator {
    fn add_routine(&mut self, is_action: bool) {
        (self.variables, self.is_written) = (PARAMETERS, [false; 3]);
        let body = if is_action || self.rng.u8(..3) == 0 {
            Body::Action(self.formula(Place::Pre, 1), self.conjunction(Place::ActionPost))
        } else {
            let local = self.rng.bool().then(|| self.size());
            self.variables += usize::from(local.is_some());
            Body::Program(local, self.statement(2))
        };
        self.routines.push(Routine { body, is_written: [self.is_written[0], self.is_written[1]] });
    }

    fn size(&mut self) -> Size {
        [Size::One, Size::Lone, Size::Any, Size::Any][self.rng.usize(..4)]
    }

    fn written(&mut self) -> usize {
        let variable = self.rng.usize(..self.variables);
        self.is_written[variable] = true;
        variable
    }

    fn expr(&mut self, place: Place, depth: u32) -> Expr {
        match self.rng.u8(..if depth == 0 { 5 } else { 9 }) {
            0 => Expr::Constant(self.rng.u8(..4)),
            1 | 2 if place == Place::ActionPost => Expr::Variable(self.written(), true),
            1..=3 if place == Place::AssertionPost => Expr::Variable(self.rng.usize(..PARAMETERS), true),
            1 if place == Place::Statement && self.rng.bool() => Expr::Entry(self.rng.usize(..self.variables)),
            1..=4 => Expr::Variable(self.rng.usize(..self.variables), false),
            5 => Expr::Union(Box::new([(); 2].map(|()| self.expr(place, depth - 1)))),
            6 => Expr::Difference(Box::new([(); 2].map(|()| self.expr(place, depth - 1)))),
            7 if place == Place::AssertionPost => Expr::LastImage(Box::new(self.expr(place, depth - 1))),
            _ => Expr::Image(Box::new(self.expr(place, depth - 1)), self.rng.bool()),
        }
    }

    fn conjunction(&mut self, place: Place) -> Formula {
        Formula::And(Box::new([(); 2].map(|()| self.formula(place, 1))))
    }

    fn formula(&mut self, place: Place, depth: u32) -> Formula {
        match self.rng.u8(..4 + depth as u8) {
            0 | 1 => Formula::Equal(self.expr(place, 0), self.expr(place, 1)),
            2 | 3 => Formula::In(self.expr(place, 1), self.expr(place, 1)),
            _ => Formula::Not(Box::new(self.formula(place, depth - 1))),
        }
    }

    fn statement(&mut self, depth: u32) -> Statement {
        let place = Place::Statement;
        let pair = |this: &mut Self| Box::new([(); 2].map(|()| this.statement(depth - 1)));
        match if depth == 0 { self.rng.u8(..9) } else { self.rng.u8(6..18) } {
            0 => Statement::Skip,
            1 => Statement::Test(self.formula(place, 1)),
            2..=4 => Statement::Assign(self.written(), self.expr(place, 1)),
            5 => Statement::AssignField(self.rng.usize(..self.variables), self.expr(place, 1)),
            6..=8 => {
                let callee = self.rng.usize(..self.routines.len());
                let is_written = self.routines[callee].is_written;
                let argument =
                    |is_written| if is_written { Expr::Variable(self.written(), false) } else { self.expr(place, 1) };
                Statement::Invoke(callee, is_written.map(argument).into())
            }
            9..=11 => Statement::Sequence(pair(self)),
            12 | 13 => Statement::Choice(pair(self)),
            14 => Statement::If(self.formula(place, 1), pair(self)),
            15 => Statement::While(self.formula(place, 1), Box::new(self.statement(depth - 1))),
            _ => Statement::Star(Box::new(self.statement(depth - 1))),
        }
    }
}

impl Case {
    /// Without a command. The assertion is `claim`.
    pub fn text(&self) -> String {
        let mut text =
            "abstract sig V { f: lone V }\none sig P, Q extends V {}\nfun image[s: set V]: set V { s.f }\n".to_owned();
        for (index, routine) in self.routines.iter().enumerate() {
            text += &match &routine.body {
                Body::Action(pre, post) => format!("act r{index}[x0, x1: V] {{ pre {{ {pre} }} post {{ {post} }} }}\n"),
                Body::Program(local, body) => {
                    let local = local.map(|size| format!("var [x2: {size} V]")).unwrap_or_default();
                    format!("program r{index}[x0, x1: V] {local} {{ {body} }}\n")
                }
            };
        }
        let Case { sizes: [first, second], pre, program, post, .. } = self;
        text + &format!(
            "assert claim[x0: {first} V, x1: {second} V] {{\n  pre {{ {pre} }}\n  program {{ {program} }}\n  post {{ {post} }}\n}}\n"
        )
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(["one", "lone", "set"][*self as usize])
    }
}

impl std::fmt::Display for Expr {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Expr::Constant(set) => f.write_str(["none", "P", "Q", "V"][*set as usize]),
            Expr::Variable(variable, is_primed) => write!(f, "x{variable}{}", if *is_primed { "'" } else { "" }),
            Expr::Entry(variable) => write!(f, "\\pre[x{variable}]"),
            Expr::Union(parts) => write!(f, "({} + {})", parts[0], parts[1]),
            Expr::Difference(parts) => write!(f, "({} - {})", parts[0], parts[1]),
            Expr::Image(set, true) => write!(f, "image[{set}]"),
            Expr::Image(set, false) => write!(f, "{set}.f"),
            Expr::LastImage(set) => write!(f, "{set}.f'"),
        }
    }
}

impl std::fmt::Display for Formula {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Formula::Equal(left, right) => write!(f, "{left} = {right}"),
            Formula::In(left, right) => write!(f, "{left} in {right}"),
            Formula::Not(formula) => write!(f, "not ({formula})"),
            Formula::And(parts) => write!(f, "{} and {}", parts[0], parts[1]),
        }
    }
}

impl std::fmt::Display for Statement {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Statement::Skip => f.write_str("skip"),
            Statement::Test(formula) => write!(f, "[{formula}]?"),
            Statement::Assign(variable, value) => write!(f, "x{variable} := {value}"),
            Statement::AssignField(row, value) => write!(f, "x{row}.f := {value}"),
            Statement::Invoke(callee, arguments) => write!(f, "r{callee}[{}]", arguments.iter().join(", ")),
            Statement::Sequence(parts) => write!(f, "({}; {})", parts[0], parts[1]),
            Statement::Choice(parts) => write!(f, "({} + {})", parts[0], parts[1]),
            Statement::If(condition, parts) => write!(f, "if ({condition}) {{ {} }} else {{ {} }}", parts[0], parts[1]),
            Statement::While(condition, body) => write!(f, "while ({condition}) do {{ {body} }}"),
            Statement::Star(body) => write!(f, "({body})*"),
        }
    }
}
