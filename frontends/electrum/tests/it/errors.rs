//! Each mistake gets one located message, and the fix where it is plain.

use expect_test::expect;

use crate::check;

#[test]
fn each_broken_paragraph_is_reported() {
    check(
        "sig A { f: A g: A }\npred p { A == A }\nfact { some (A }\nrun { p(A, A) }",
        expect![[r#"
        m.als:1:14: error: expected `,` or `}`, found `g` «g»
          help: put a `,` between declarations
        m.als:2:13: error: expected an expression, found `=` «=»
          help: equality is written `=`
        m.als:3:16: error: expected `)`, found `}` «}»
        m.als:4:10: error: expected `)`, found `,` «,»
          help: a call takes brackets: `p[a, b]`
    "#]],
    );
}

#[test]
fn unclosed_brace() {
    check(
        "sig A {}\npred p { some A\npred q {}",
        expect![[r#"
        m.als:3:1: error: expected an expression or `}`, found `pred` «pred»
    "#]],
    );
}

#[test]
fn lexical_errors() {
    check(
        r#"run { 3x = 99999999999 and "" = "\q" and A ∈ B } /* open"#,
        expect![[r#"
        m.als:1:7: error: this is not a number, and a name cannot start with a digit «3x»
        m.als:1:12: error: this number is larger than the limit of 2147483647 «99999999999»
        m.als:1:28: error: a string cannot be empty «""»
        m.als:1:33: error: a string may only use the escapes \n, \" and \\ «"\q"»
        m.als:1:44: error: unexpected character `∈` «∈»
          help: write `in`
        m.als:1:50: error: this comment is never closed «/*»
          help: end it with `*/`
    "#]],
    );
}

#[test]
fn reserved_word_as_a_name() {
    check(
        "sig A { set: A }",
        expect![[r#"
        m.als:1:9: error: expected `,`, a name or `}`, found `set` «set»
          help: `set` is a reserved word
    "#]],
    );
}

#[test]
fn late_open() {
    check(
        "sig A {}\nopen util/boolean",
        expect![[r#"
        m.als:2:1: error: expected a paragraph such as `sig`, `fact`, `pred` or `run`, found `open` «open»
          help: move every `open` above the first signature, fact, function or command
    "#]],
    );
}

#[test]
fn misspelt_names() {
    check(
        "sig Node { next: Nod }\nrun { some n: Node | no n.nxet } for 3 Nodes\ncheck sorted",
        expect![[r#"
        m.als:1:18: error: cannot find the name `Nod` «Nod»
          help: did you mean `Node`?
        m.als:2:27: error: cannot find the name `nxet` «nxet»
          help: did you mean `next`?
        m.als:2:40: error: cannot find the signature `Nodes` «Nodes»
          help: did you mean `Node`?
        m.als:3:7: error: cannot find the assertion `sorted` «sorted»
    "#]],
    );
}

#[test]
fn an_error_does_not_spread() {
    check(
        "sig A { f: Missing }\nfun g: Missing { none }\nrun { some A.f.f + g and f = g }",
        expect![[r#"
        m.als:1:12: error: cannot find the name `Missing` «Missing»
        m.als:2:8: error: cannot find the name `Missing` «Missing»
    "#]],
    );
}

#[test]
fn formula_and_set_are_not_mixed() {
    check(
        "sig A {}\nfact { A }\nfact { some (no A) }\nfact { (no A) = (some A) }\nfact { A < 1 }",
        expect![[r#"
        m.als:2:8: error: a formula is needed here, but this is `A` «A»
          help: compare it with something, or put `some` or `no` before it
        m.als:3:13: error: a set or relation is needed here, but this is a formula «(no A)»
        m.als:4:8: error: `=` compares sets, not formulas «(no A) = (some A)»
          help: write `iff`
        m.als:5:8: error: an integer is needed here, but this is `A` «A»
          help: `#e` counts a set, and `util/ordering` compares atoms with `lt` and `gt`
    "#]],
    );
}

#[test]
fn arities() {
    check(
        "sig A { r: set A } { no r.r }\nfact { r = A }\nfact { some ^A }\nfact { some r <: r }\nfun f: A { r }",
        expect![[r#"
            m.als:1:25: error: cannot join `A` with `A`: one side must be a relation «r.r»
              help: here a field `f` of the signature means `this.f`; write `@f` for the whole field
            m.als:2:8: error: the two sides need the same number of columns, but one is `A -> A` and the other `A` «r = A»
            m.als:3:13: error: this needs a binary relation, but its operand is `A` «^A»
            m.als:4:13: error: the left of `<:` must be a set, not `A -> A` «r <: r»
            m.als:5:8: error: the body of `f` is `A -> A`, but its result is `A` «A»
        "#]],
    );
}

#[test]
fn ambiguous_names() {
    check(
        "sig A { f: A }\nsig B { f: B }\nrun { some f }\nrun { let g = f | some A.g }",
        expect![[r#"
        m.als:3:12: error: `f` is ambiguous here: it may be the field `A <: f`, or the field `B <: f` «f»
          help: qualify it with a module's alias or `this/`, or narrow a field as in `S <: f`
        m.als:4:15: error: `f` is ambiguous here: it may be the field `A <: f`, or the field `B <: f` «f»
          help: qualify it with a module's alias or `this/`, or narrow a field as in `S <: f`
    "#]],
    );
}

#[test]
fn bad_calls() {
    check(
        "sig A {}\nsig B {}\npred p[a: A] {}\nlet m[x] = x\nrun { p[B] }\nrun { p }\nrun { p[A, A] }\nrun { some m }\nrun { plus[A, 1] = 1 }",
        expect![[r#"
            m.als:5:9: error: `p[A]` needs `A` for `a`, but this is `B` «B»
            m.als:6:7: error: `p[A]` takes 1 argument, but has 0 «p»
            m.als:7:7: error: this is a formula, so it takes no more arguments and cannot be joined «p[A, A]»
            m.als:8:12: error: `m` takes 1 argument, but has 0 «m»
            m.als:9:12: error: `integer/plus[Int, Int]` needs `Int` for `a`, but this is `A` «A»
        "#]],
    );
}

#[test]
fn misplaced_multiplicities() {
    check(
        "sig A { r: one A -> A }\nrun { A -> A = A -> one A }\nrun { some { s: set A | no s } }",
        expect![[r#"
        m.als:1:16: error: `one`, `lone` and `some` need a set, but this is `A -> A` «A -> A»
          help: put the multiplicity beside an arrow, as in `A -> lone B`
        m.als:2:16: error: a multiplicity can stand only in a declaration or to the right of `in` «A -> one A»
        m.als:3:17: error: a comprehension or `sum` binds single atoms, so this must be a plain set «set A»
    "#]],
    );
}

#[test]
fn field_bounds_see_little() {
    check(
        "sig A { g: set f, f: set A, h: all_of }\nfun all_of: set A { A }",
        expect![[r#"
        m.als:1:16: error: cannot find the name `f` «f»
          help: a field's bound sees only inherited and earlier fields of its signature
        m.als:1:32: error: cannot find the name `all_of` «all_of»
          help: a field's bound sees only inherited and earlier fields of its signature
    "#]],
    );
}

#[test]
fn hierarchy() {
    check(
        "sig A {}\nabstract sig B in A {}\nsig C extends B {}\nsig D extends Int {}\nenum E { X }\nsig F extends E {}",
        expect![[r#"
            m.als:2:14: error: a subset signature cannot be abstract «B»
            m.als:3:5: error: `B` cannot be extended; write `in` to declare a subset of it «C»
            m.als:4:5: error: `Int` cannot be extended; write `in` to declare a subset of it «D»
            m.als:6:5: error: only a `one sig` can extend the enum `E` «F»
        "#]],
    );
}

#[test]
fn cyclic_hierarchy() {
    check(
        "sig A extends B {}\nsig B in A {}",
        expect![[r#"
        m.als:1:5: error: `A` is its own ancestor «A»
    "#]],
    );
}

#[test]
fn repeated_names() {
    check(
        "sig A { f: A, f: A }\nsig B extends A { f: A }\npred p[x, x: A] {}\nassert a {}\nassert a {}",
        expect![[r#"
        m.als:1:15: error: `f` is declared twice «f»
        m.als:2:19: error: `B` and `A` may share atoms, so they cannot both have a field `f` «f»
        m.als:3:11: error: `x` is declared twice «x»
        m.als:5:8: error: `a` is declared twice «a»
    "#]],
    );
}

#[test]
fn circular_defined_field() {
    check(
        "sig A { f = g[this] }\nfun g[a: A]: set A { a.f }",
        expect![[r#"
        m.als:1:9: error: `f` is defined in terms of itself «f»
    "#]],
    );
}

#[test]
fn scopes() {
    check(
        "var sig A {}\nrun {} for exactly 3 Int\nrun {} for 2.. steps\nrun {} for 0 steps\nrun {} for 3..2 A\nrun {} for 3 Int, 4 int",
        expect![[r#"
            m.als:2:12: error: the scope of `Int` is a plain number «exactly 3 Int»
              help: write `3 Int`
            m.als:3:12: error: an open range of steps must start at 1 «2.. steps»
            m.als:4:12: error: a trace has at least one state «0 steps»
            m.als:5:12: error: a range of scopes must grow «3..2 A»
            m.als:6:19: error: `int` has two scopes «4 int»
        "#]],
    );
}

#[test]
fn error_inside_a_macro() {
    check(
        "sig A {}\nlet twice[r] = r.r\nrun { some twice[A] }",
        expect![[r#"
        m.als:2:16: error: cannot join `A` with `A`: one side must be a relation «r.r»
    "#]],
    );
}
