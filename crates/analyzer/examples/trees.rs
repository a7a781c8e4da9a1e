// Hands every binary tree of up to 8 nodes to real code, and lets the model judge each result.

use std::collections::BTreeMap;
use std::error::Error;

use alnico_analyzer::{Control, Listing, LoadOptions, Memory, Options, Reading, Spec};

const MODEL: &str = "
    sig Node { left, right: lone Node }
    pred isTree[l, r: Node -> Node] {
        no iden & ^(l + r) and no l & r and lone Node - Node.(l + r) and all n: Node | lone (l + r).n
    }
    fun inOrder[l, r: Node -> Node]: Node -> Node { ~(iden + l.*(l + r)).(iden + r.*(l + r)) - iden }
    pred keepsOrder[l, r: Node -> Node] { isTree[l, r] and inOrder[l, r] = inOrder[left, right] }
    run { isTree[left, right] } for 8";

#[derive(Clone)]
struct Tree<'a> {
    left: BTreeMap<&'a str, &'a str>,
    right: BTreeMap<&'a str, &'a str>,
}

impl<'a> Tree<'a> {
    /// The code under test. Its seeded bug loses the subtree that changes sides.
    fn rotate_right(&mut self, root: &'a str, is_faulty: bool) {
        let Some(pivot) = self.left.remove(root) else { return };
        if let Some(middle) = self.right.insert(pivot, root).filter(|_| !is_faulty) {
            self.left.insert(root, middle);
        }
    }
}

fn tuples<'a>(listing: &'a Listing, name: &str) -> Vec<Vec<&'a str>> {
    listing.row(name).and_then(|row| row.at(0)).map(|value| listing.named(value)).unwrap_or_default()
}

/// As an expression that the evaluator reads.
fn relation(pointers: &BTreeMap<&str, &str>) -> String {
    pointers.iter().fold("none -> none".to_owned(), |text, (from, to)| format!("{text} + {from} -> {to}"))
}

fn main() -> Result<(), Box<dyn Error>> {
    let spec = Spec::load(&["trees.als".into()], &Memory(&[("trees.als", MODEL)]), &LoadOptions::default())?;
    let mut solver = spec.solver(0, &Options::default())?.distinct();
    let (mut trees, mut failures) = (0, [0, 0]);
    while let Some(instance) = solver.next_instance()? {
        trees += 1;
        let listing = instance.listing();
        let pointers = |name| tuples(&listing, name).iter().map(|pair| (pair[0], pair[1])).collect();
        let tree = Tree { left: pointers("left"), right: pointers("right") };
        let is_root = |node: &&str| !tree.left.values().chain(tree.right.values()).any(|child| child == node);
        let Some(root) = tuples(&listing, "Node").concat().into_iter().find(is_root) else { continue };
        for (is_faulty, failures) in [false, true].into_iter().zip(&mut failures) {
            let mut result = tree.clone();
            result.rotate_right(root, is_faulty);
            let question = format!("keepsOrder[{}, {}]", relation(&result.left), relation(&result.right));
            let answer = listing.evaluate(&question, 0, &mut spec.sources().clone(), &Control::default());
            *failures += usize::from(answer.map_err(|errors| format!("{errors:?}"))? != Reading::Truth(true));
        }
    }
    println!("{trees} trees: the right code fails on {}, and the faulty code on {}", failures[0], failures[1]);

    // The sum of the Catalan numbers from 0 to 8.
    assert_eq!(trees, 2056);
    assert!(failures[0] == 0 && failures[1] > 0);
    Ok(())
}
