//! What is legal but probably not meant.

use expect_test::expect;

use crate::check;

#[test]
fn always_empty() {
    check(
        "sig A { f: set A }\nsig B {}\nfact { some B.f }\nfact { some A & B }\nfact { some B <: f }\nfact { A = B }\nfact { A.f in A.f }",
        expect![[r#"
            m.als:3:13: warning: this join of `B` and `A -> A` is always empty «B.f»
            m.als:4:13: warning: this is always empty, since its operands are `A` and `B` «A & B»
            m.als:5:13: warning: this is always empty, since its operands are `B` and `A -> A` «B <: f»
            m.als:6:8: warning: the two sides have nothing in common: `A` and `B` «A = B»
            m.als:7:8: warning: the two sides are the same «A.f in A.f»
        "#]],
    );
}

#[test]
fn irrelevant_operands() {
    check(
        "sig A { f: set B }\nsig B {}\nfact { some (A + B).f }\nfact { some A - B }\nfact { some (no A => A else B).f }\nfact { some ^f }",
        expect![[r#"
            m.als:3:18: warning: this is `B`, which cannot matter where `A` does «B»
            m.als:4:13: warning: this removes nothing, since its operands are `A` and `B` «A - B»
            m.als:5:29: warning: this is `B`, which cannot matter where `A` does «B»
            m.als:6:13: warning: this closure finds no longer path, since `A -> B` cannot follow itself «^f»
        "#]],
    );
}

#[test]
fn numbers() {
    check(
        "sig A { n: Int }\nfact { #A + 1 = 2 }\nfact { all a: A | a.n - 1 = 0 }\nfact { int[A] = 0 }",
        expect![[r#"
        m.als:2:8: warning: `+` is set union, also between numbers «#A + 1»
          help: for arithmetic write `plus[a, b]`
        m.als:3:19: warning: `-` is set difference, also between numbers «a.n - 1»
          help: for arithmetic write `minus[a, b]`
        m.als:4:8: warning: this sum is always 0: `A` holds no integers «int[A]»
    "#]],
    );
}

#[test]
fn unused_variables() {
    check(
        "sig A {}\nfact { all a, b: A | some a }\nfact { let c = A | no A }",
        expect![[r#"
        m.als:2:15: warning: `b` is never used «b»
        m.als:3:12: warning: `c` is never used «c»
    "#]],
    );
}

#[test]
fn two_formulas_on_a_line() {
    check(
        "sig A {}\nfact { some A no A }",
        expect![[r#"
        m.als:2:15: warning: this is a second formula on the line, joined to the first by `and` «no A»
          help: write `and`, or the operator that is missing
    "#]],
    );
}

#[test]
fn body_outside_its_result() {
    check(
        "sig A {}\nsig B {}\nfun f: A { B }",
        expect![[r#"
        m.als:3:8: warning: the body of `f` is `B`, but its result is `A` «A»
    "#]],
    );
}

#[test]
fn static_meets_var() {
    check(
        "var sig A { f: A }\nsig B in A {}\nsig C {}\nvar sig D extends C {}",
        expect![[r#"
        m.als:1:13: warning: `f` is static, so the atoms it relates can never leave `A` «f»
          help: make it `var` if they should come and go
        m.als:2:5: warning: this signature is static, so its atoms can never leave `A` «B»
        m.als:4:9: warning: this signature cannot change, since it extends the static `C` «D»
          help: write `in` for a subset that changes
    "#]],
    );
}

#[test]
fn a_scope_that_is_raised() {
    check(
        "sig A {}\none sig B, C extends A {}\nrun {} for 1 A\nrun {} for 2 A",
        expect![[r#"
        m.als:3:12: warning: `A` gets 2 atoms, since the signatures that extend it need them «1 A»
    "#]],
    );
}

#[test]
fn ordinary_idioms_are_quiet() {
    let text = "sig A { f: set A, n: Int }\nsig B {}\nlet either[x] = (x + B).f
        fact { A.n in 1 + 2 + (Int - 0)  some disj a, b: A | no B }
        fact { some either[A] and no f & iden and A.*f in A + B and f.none = none and some _: A | no B }";
    crate::accepts(&[("m.als", text)]);
}

#[test]
fn a_raised_scope_is_warned_of_once_for_each_cause() {
    check(
        "sig A {}\none sig B, C extends A {}\nsig D extends A {}\nrun {} for 1 A\ncheck {} for 0 A\nrun {} for 1 A, exactly 1 D",
        expect![[r#"
            m.als:4:12: warning: `A` gets 2 atoms, since the signatures that extend it need them «1 A»
            m.als:6:12: warning: `A` gets 3 atoms, since the signatures that extend it need them «1 A»
        "#]],
    );
}

#[test]
fn a_let_does_not_hide_what_cannot_matter() {
    let declarations = "sig A { f: set A }\nsig B {}\n";
    check(
        &format!("{declarations}fact {{ let x = A + B | some x.f }}\nfact {{ let x = (no f => B else A) | x = A.f }}"),
        expect![[r#"
            m.als:3:20: warning: this is `B`, which cannot matter where `A` does «B»
            m.als:4:25: warning: this is `B`, which cannot matter where `A` does «B»
        "#]],
    );
    crate::accepts(&[("m.als", &format!("{declarations}fact {{ let x = A + B | some x.f and lone x }}"))]);
}

#[test]
fn an_arrow_with_an_empty_side() {
    check(
        "sig A { f: set A }\nfact { f = A -> none }\nfact { f = none -> A }\nfact { f = none -> none }",
        expect![[r#"
            m.als:2:12: warning: the left of this `->` cannot matter, since the right is always empty «A -> none»
            m.als:3:12: warning: the right of this `->` cannot matter, since the left is always empty «none -> A»
        "#]],
    );
}
