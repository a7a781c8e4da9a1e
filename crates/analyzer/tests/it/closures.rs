//! Closures that are encoded by their use, and heaps in canonical order, against the whole closure without symmetry.

use alnico_analyzer::{Levers, Options, Spec};
use fastrand::Rng;

fn unbroken(levers: Levers) -> Options {
    Options { symmetry: 0, levers, ..Options::default() }
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn count(spec: &Spec, options: &Options, is_distinct: bool) -> usize {
    let solver = spec.solver(0, options).unwrap();
    let mut solver = if is_distinct { solver.distinct() } else { solver };
    std::iter::from_fn(|| solver.next_instance().unwrap()).count()
}

fn use_of_a_closure(rng: &mut Rng) -> String {
    let relation = pick(
        rng,
        &["f", "~f", "(f + g)", "(f - g)", "(f :> S)", "(f + S -> R)", "(f ++ R -> S)", "(g ++ S -> R.f + R -> S)"],
    );
    let formula = pick(
        rng,
        &[
            "S in R.^$",
            "one ^$.S",
            "R.*$ = S",
            "no iden & ^$",
            "some ^$ & iden",
            "all n: N | n not in n.^$",
            "some n: N | n in ^$.n",
            "no n: S | n in n.^$",
            "lone S.^$ & ^$.R",
        ],
    );
    format!("{} {}", pick(rng, &["", "not"]), formula.replace('$', relation))
}

#[test]
fn each_use_of_a_closure_has_the_same_instances() {
    for seed in crate::seeds(0..100) {
        let rng = &mut Rng::with_seed(seed);
        let goal = format!("({}) {} ({})", use_of_a_closure(rng), pick(rng, &["and", "iff"]), use_of_a_closure(rng));
        let rest = pick(rng, &["no g and some R", "g = S -> R and one S", "g = ~f and R not in S"]);
        let scope = pick(rng, &["2", "2", "2", "exactly 3 N"]);
        let text = format!(
            "sig N {{ f: lone N, g: set N }} sig S in N {{}} lone sig R in N {{}}
             run {{ {rest} and lone f.N - N.f and ({goal}) }} for {scope}"
        );
        let spec = crate::load(&text);
        let counts = [Levers::ALL, Levers::NONE].map(|levers| count(&spec, &unbroken(levers), false));
        assert_eq!(counts[0], counts[1], "{text}");
    }
}

/// Up to isomorphism there are 7 lists of at most six nodes, 21 more that end in a loop, 132 binary trees of six nodes,
/// 20 rooted trees, and 130 functions.
#[test]
fn a_canonical_heap_loses_no_shape() {
    let reach = "one sig Root in N {} run { N = Root.*";
    for (text, shapes) in [
        ("sig N { f: lone N } lone sig Root in N {} run { N = Root.*f } for 6".to_owned(), 28),
        (format!("sig N {{ disj l, r: lone N }} {reach}(l + r) and #(l + r) = 5 }} for exactly 6 N"), 132),
        (format!("sig N {{ up: lone N }} {reach}~up and no Root.up }} for exactly 6 N"), 20),
        ("sig N { f: N } lone sig Root in N {} run { no Root.^f } for exactly 6 N".to_owned(), 130),
    ] {
        assert_eq!(count(&crate::load(&text), &Options::default(), true), shapes, "{text}");
    }
}

#[test]
fn a_canonical_heap_gives_the_same_verdicts() {
    let mut found = [0; 2];
    for seed in crate::seeds(0..150) {
        let rng = &mut Rng::with_seed(seed);
        let is_var = rng.bool();
        let (var, prime, steps) = if is_var { ("var", "'", "but 2 steps") } else { ("", "", "") };
        let walk = pick(rng, &["R.*f", "R.*(f + g)", "R.^~f", "R.*(~f + g)", "R.f.^g"]);
        let mut fact = || {
            let size = rng.u8(..7);
            let set = pick(rng, &["N", "M", "N.f", "f.N", "(N.f & N.g)", "(N - W)", "(W & M)", "(f & ~g).N", "N.f@"]);
            format!("#{} {} {size}", set.replace('W', walk).replace('@', prime), pick(rng, &["=", ">"]))
        };
        let facts = [fact(), fact(), fact()].join(" and ");
        let text = format!(
            "sig N {{ {var} f: lone N, g: lone N }} sig M extends N {{}} {var} lone sig R in N {{}}
             run {{ #{walk} = {} and {facts} }} for 6 {steps}",
            rng.u8(..7)
        );
        let spec = crate::load(&text);
        let has_instance = |levers| {
            spec.solver(0, &Options { levers, ..Options::default() }).unwrap().next_instance().unwrap().is_some()
        };
        let expected = has_instance(Levers::NONE);
        assert_eq!(has_instance(Levers::ALL), expected, "{text}");
        found[usize::from(expected)] += 1;
    }
    assert!(found.iter().all(|&count| count > 20), "{found:?}");
}
