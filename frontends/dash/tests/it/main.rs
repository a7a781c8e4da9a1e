//! Statecharts in, diagnostics out.

use alnico_syntax::{Memory, Sources};
use expect_test::{Expect, expect};
use itertools::Itertools;

/// For each model, each diagnostic with the text that it points at.
fn check(models: &[&str], expected: Expect) {
    let diagnose = |text: &&str| {
        let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
        let design = alnico_dash::load(
            &["m.dsh".into()],
            Default::default(),
            &Memory(&[("m.dsh", text)]),
            &mut sources,
            &mut diagnostics,
        );
        assert_eq!(design.is_none(), diagnostics.iter().any(|it| it.is_error()));
        diagnostics
            .iter()
            .map(|it| format!("{} at `{}`: {}\n", it.severity, sources.snippet(it.span), it.message))
            .join("")
    };
    expected.assert_eq(&models.iter().map(diagnose).join("--\n"));
}

#[test]
fn structure() {
    check(
        &[
            "sig A {}",
            "state R {}",
            "state R { trans t {} state A {} state B {} }",
            "state R { trans t {} default state A {} default conc B {} }",
            "state R { trans t {} default conc A {} conc B {} }",
            "state R { trans t {} t: Int }",
            "state R { trans a/b {} }",
            "state R { trans A_t {} state A { trans t {} } }",
            "sig R_t {} state R { trans t {} }",
            "state R { trans t { when some none when no none } }",
            "state R { q: buf[Int -> Int] env r: buf[Int] trans t {} }",
            "state R { trans t { goto } }",
        ],
        expect![[r#"
            error at `s`: there is no root state
            --
            error at `R`: the model has no transition
            --
            error at `R`: `R` has no default state
            --
            error at `B`: `R` has two default states
            --
            error at `B`: regions are entered together, so all are `default` or none is
            --
            error at `t`: `t` is declared twice
            --
            error at `a/b`: a declared name cannot contain `/`, `$` or `"`
            --
            error at `A_t`: `A_t` and `A/t` would both be called `R_A_t` in properties
            --
            error at `R_t`: `R_t` is also the name that properties use for the transition `t`
            --
            error at `when`: a transition has each clause at most once
            --
            error at `buf[Int -> Int]`: a buffer holds the atoms of one signature, as in `buf[Message]`
            error at `buf[Int]`: a buffer cannot be `env`
            --
            error at `}`: expected a name, found `}`
        "#]],
    );
}

#[test]
fn references() {
    check(
        &[
            "state R { state Idle { trans t { goto Idel } } }",
            "state R { trans t { goto X } conc A { state X {} } conc B { state X {} } }",
            "state R { trans t { when some x } conc P [I] { x: I } }",
            "state R { trans t { on e } conc P [I] { env event e {} } }",
            "state R { conc P [I] { x: I trans t { when some P[thisP, thisP]/x } } }",
            "state R { trans t { when some thisP } conc P [I] {} }",
            "state R { conc P [I] { trans t { goto P[I - thisP] } } }",
            "state R { state A { trans t { when A } } }",
            "state R { pred p { q } pred q { p } trans t { when p } }",
            "sig V {} state R { x: V y: x + z z: y trans t {} }",
        ],
        expect![[r#"
            error at `Idel`: there is no state `Idel`
            --
            error at `X`: `X` is ambiguous here
            --
            error at `x`: `P/x` has a copy for each I, so outside them it needs an index
            --
            error at `e`: `P/e` has a copy for each I, so outside them it needs an index
            --
            error at `P[thisP, thisP]/x`: `P/x` takes one index for each of I, but has 2
            --
            error at `thisP`: `P` is not a replicated state that encloses this place
            --
            error at `P[I - thisP]`: a transition cannot lead from one copy of `P` into another
            --
            error at `A`: the state `A` cannot be tested in a formula
            --
            error at `p`: `p` expands to itself
            --
            error at `x + z`: this bound depends on itself, or on over 8 others in a chain
        "#]],
    );
}

#[test]
fn time() {
    check(
        &[
            "state R { x: Int trans t { when x' = 0 } }",
            "state R { x: Int init { x' = 0 } trans t {} }",
            "state R { x: Int trans t { do (x + x)' = 0 } }",
            "state R { env x: Int trans t { do x' = 0 } }",
            "state R { env event e {} trans t { on e send e } }",
            "state R { x: Int trans t { when always x = 0 } }",
            "pred keep[x: Int] { x' = x } state R { x: Int trans t { do keep[x] } }",
            "state R { trans t { when some dsh_conf0 } }",
            "state R { trans t {} } run { always some DshSnapshot }",
            "state R { trans t {} } run { some DshSnapshot } for 3 steps",
        ],
        expect![[r#"
            error at `x'`: a prime cannot stand in `when`
            --
            error at `x'`: a prime cannot stand in `init`
            --
            error at `(x + x)'`: only a variable or a buffer can be primed
            --
            error at `x'`: `x` is an input, so the model cannot write it
            --
            error at `e`: `e` comes from the environment, so the model cannot send it
            --
            error at `always x = 0`: a temporal operator cannot stand inside a state
            --
            error at `x'`: the statechart calls this, so it can have no prime or temporal operator
            --
            error at `dsh_conf0`: `dsh_conf0` is for properties; a state's formulas cannot use it
            --
            error at `always some DshSnapshot`: a prime or temporal operator needs the `electrum` method, not `traces`
            --
            error at `3 steps`: `steps` needs the `electrum` method, not `traces`
        "#]],
    );
}

#[test]
fn warnings() {
    check(
        &[
            "state R { event e {} env event f {} default state A { trans t { on e } } state B { state C {} } }",
            "sig A { x: A } state R { x: A trans t {} } check { always some x }",
        ],
        expect![[r#"
            warning at `e`: the event `e` is never sent
            warning at `f`: the event `f` triggers nothing
            warning at `B`: the state `B` is never entered
            --
            warning at `x`: this is Alloy's `x`, not the statechart's
        "#]],
    );
}

#[test]
fn limits() {
    let deep = format!("{} trans t {{}} {}", (0..200).map(|n| format!("state S{n} {{")).join(""), "}".repeat(200));
    let doubling = (0..60).map(|n| format!("pred p{n} {{ p{0} and p{0} }}", n + 1)).join(" ");
    check(
        &[&deep, &format!("state R {{ {doubling} pred p60 {{}} trans t {{ when p0 }} }}")],
        expect![[r#"
        error at `S100`: states are nested deeper than the limit of 100
        --
        error at `p60`: predicates expand past the limit of 1000000 terms or 100 levels
    "#]],
    );
}
