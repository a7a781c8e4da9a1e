//! The axioms of equality, added where the solver's values break them.

use alnico_ir::Arena;
use alnico_kernel::SatLit;
use rustc_hash::FxHashMap;

use super::ground::{Constant, Ground, Tuple};
use super::structure::Relevant;

/// The classes of the true equations, each as a tree.
struct Forest {
    roots: Arena<Constant, Constant>,
    parents: Arena<Constant, Constant>,
}

/// The representative of each constant's class. `None` if the values contradict equality; they are then ruled out.
pub fn classes(ground: &mut Ground, relevant: &Relevant) -> Option<Arena<Constant, Constant>> {
    let forest = Forest::new(ground, &relevant.equal);
    let mut is_sound = true;
    let mut numbers = FxHashMap::default();
    let pairs_of_numbers = ground.elements.iter().filter(|(_, element)| element.is_number);
    let clashes =
        pairs_of_numbers.filter_map(|(number, _)| Some((number, numbers.insert(forest.roots[number], number)?)));
    for (left, right) in clashes.chain(relevant.unequal.iter().copied()).collect::<Vec<_>>() {
        if forest.roots[left] == forest.roots[right] {
            forest.derive(ground, left, right);
            is_sound = false;
        }
    }
    let key = |predicate, tuple: &Tuple| (predicate, tuple.iter().map(|&it| forest.roots[it]).collect::<Tuple>());
    let truths: FxHashMap<_, _> = relevant.truths.iter().map(|atom| (key(atom.predicate, &atom.tuple), atom)).collect();
    for falsehood in &relevant.falsehoods {
        let Some(truth) = truths.get(&key(falsehood.predicate, &falsehood.tuple)) else { continue };
        let columns = truth.tuple.iter().zip(&falsehood.tuple);
        let mut clause: Vec<SatLit> = columns.map(|(&left, &right)| -forest.derive(ground, left, right)).collect();
        clause.extend([-truth.lit, falsehood.lit]);
        ground.gates.sat.add(&clause);
        is_sound = false;
    }
    is_sound.then_some(forest.roots)
}

impl Forest {
    /// The oldest constant of a class is its root.
    fn new(ground: &Ground, equations: &[(Constant, Constant)]) -> Forest {
        let mut neighbours: Arena<Constant, Vec<Constant>> = ground.elements.ids().map(|_| Vec::new()).collect();
        for &(left, right) in equations {
            neighbours[left].push(right);
            neighbours[right].push(left);
        }
        let mut forest = Forest { roots: ground.elements.ids().collect(), parents: ground.elements.ids().collect() };
        for root in ground.elements.ids() {
            let mut pending = vec![root];
            while let Some(parent) = pending.pop().filter(|_| forest.roots[root] == root) {
                for &child in neighbours[parent].iter().filter(|&&child| child != root) {
                    if forest.roots[child] == child {
                        (forest.roots[child], forest.parents[child]) = (root, parent);
                        pending.push(child);
                    }
                }
            }
        }
        forest
    }

    /// Adds the steps of transitivity that lead to the equation of two constants of one class, and gives that.
    fn derive(&self, ground: &mut Ground, left: Constant, right: Constant) -> SatLit {
        let upwards = |from: Constant| {
            let parent = |&child: &Constant| Some(self.parents[child]).filter(|&parent| parent != child);
            std::iter::successors(Some(from), parent).collect::<Vec<_>>()
        };
        let (mut path, mut descent) = (upwards(left), upwards(right));
        while path.len() > 1 && descent.len() > 1 && path[path.len() - 2] == descent[descent.len() - 2] {
            path.pop();
            descent.pop();
        }
        path.extend(descent.into_iter().rev().skip(1));
        for step in path.windows(2).skip(1) {
            let clause =
                [-ground.equation(left, step[0]), -ground.equation(step[0], step[1]), ground.equation(left, step[1])];
            ground.gates.sat.add(&clause);
        }
        ground.equation(left, right)
    }
}
