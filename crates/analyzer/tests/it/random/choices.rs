//! The random choices behind a model, kept as a tree so that the model can be shrunk.
//!
//! Any tree is a model: a choice that it lacks is 0, and the generator makes 0 its simplest option. So shrinking needs
//! no knowledge of the language, and never leaves a variable unbound. Hypothesis shrinks a flat stream in this way; a
//! tree keeps a change to one operand from shifting the choices of the next.

use fastrand::Rng;

/// How many smaller models one failure may try.
const MAX_ATTEMPTS: usize = 3000;

/// The choices of one part of a model, and of the parts inside it.
#[derive(Clone, Default)]
pub struct Tree {
    picks: Vec<usize>,
    parts: Vec<Tree>,
}

/// Makes choices at random or repeats given ones, and records them.
pub struct Choices {
    rng: Option<Rng>,
    current: Part,
    enclosing: Vec<Part>,
}

#[derive(Default)]
struct Part {
    given: Tree,
    made: Tree,
}

impl Choices {
    pub fn random(rng: Rng) -> Choices {
        Choices { rng: Some(rng), current: Part::default(), enclosing: Vec::new() }
    }

    fn repeating(given: Tree) -> Choices {
        Choices { rng: None, current: Part { given, made: Tree::default() }, enclosing: Vec::new() }
    }

    pub fn below(&mut self, count: usize) -> usize {
        let Part { given, made } = &mut self.current;
        let pick = match &mut self.rng {
            Some(rng) => rng.usize(..count),
            None => given.picks.get(made.picks.len()).map_or(0, |pick| pick % count),
        };
        made.picks.push(pick);
        pick
    }

    pub fn begin_part(&mut self) {
        let Part { given, made } = &mut self.current;
        let given = given.parts.get_mut(made.parts.len()).map(std::mem::take).unwrap_or_default();
        self.enclosing.push(std::mem::replace(&mut self.current, Part { given, made: Tree::default() }));
    }

    pub fn end_part(&mut self) {
        let inner = std::mem::replace(&mut self.current, self.enclosing.pop().unwrap());
        self.current.made.parts.push(inner.made);
    }

    pub fn into_tree(self) -> Tree {
        self.current.made
    }
}

/// The shortest text that it finds among those that `write` makes of simpler trees and that `still_fails`.
pub fn shrink(tree: Tree, write: impl Fn(&mut Choices) -> String, mut still_fails: impl FnMut(&str) -> bool) -> String {
    let replay = |tree: Tree| {
        let mut choices = Choices::repeating(tree);
        (write(&mut choices), choices.into_tree())
    };
    let (mut text, mut tree) = replay(tree);
    let mut tried = std::collections::HashSet::new();
    'smaller: loop {
        for candidate in tree.simpler() {
            let (new_text, new_tree) = replay(candidate);
            let is_smaller = (new_text.len(), &new_text) < (text.len(), &text);
            if is_smaller && tried.len() < MAX_ATTEMPTS && tried.insert(new_text.clone()) && still_fails(&new_text) {
                (text, tree) = (new_text, new_tree);
                continue 'smaller;
            }
        }
        return text;
    }
}

impl Tree {
    /// Each differs from this one in one place. The boldest come first.
    fn simpler(&self) -> Vec<Tree> {
        let mut trees = vec![Tree::default()];
        trees.extend(self.parts.iter().cloned());
        trees.extend(self.parts.iter().flat_map(|part| part.parts.iter().cloned()));
        for (at, part) in self.parts.iter().enumerate() {
            for simpler in part.simpler() {
                let mut tree = self.clone();
                tree.parts[at] = simpler;
                trees.push(tree);
            }
        }
        for (at, &pick) in self.picks.iter().enumerate() {
            for lower in 0..pick.min(4) {
                let mut tree = self.clone();
                tree.picks[at] = lower;
                trees.push(tree);
            }
        }
        trees
    }
}

#[test]
fn shrinking_keeps_only_what_the_failure_needs() {
    fn sum(choices: &mut Choices, depth: u32) -> String {
        choices.begin_part();
        let text = match choices.below(if depth == 0 { 1 } else { 8 }) {
            0 => choices.below(10).to_string(),
            _ => format!("({} + {})", sum(choices, depth - 1), sum(choices, depth - 1)),
        };
        choices.end_part();
        text
    }
    let fails = |text: &str| text.contains('7') && text.contains('+');
    let mut shrunk = std::collections::BTreeSet::new();
    for seed in 0..20 {
        let mut choices = Choices::random(Rng::with_seed(seed));
        if fails(&sum(&mut choices, 4)) {
            shrunk.insert(shrink(choices.into_tree(), |choices| sum(choices, 4), fails));
        }
    }
    assert_eq!(Vec::from_iter(shrunk), ["(0 + 7)", "(7 + 0)"]);
}
