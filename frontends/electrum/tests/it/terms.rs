//! Precedence, overloading and macros, seen in the terms they make.

use alnico_ir::{Model, Steps, Term, TermId, Time};
use expect_test::{Expect, expect};

fn show(model: &Model, id: TermId) -> String {
    let term = &model.terms[id];
    let head = match term {
        Term::Sig(sig) => return model.sigs[*sig].name.text.clone(),
        Term::Var(var) => return model.vars[*var].name.clone(),
        Term::Number(number) => return number.to_string(),
        Term::Field(field) => {
            let field = &model.fields[*field];
            return format!("{}:{}", model.sigs[field.owner.unwrap().sig].name.text, field.name.text);
        }
        Term::Call(function, _) => {
            let name = &model.functions[*function].name;
            format!("{}/{}", model.modules[name.module].alias, name.text)
        }
        Term::Unary(op, _) => format!("{op:?}"),
        Term::Binary(op, ..) => format!("{op:?}"),
        Term::Arithmetic(op, ..) => format!("{op:?}"),
        Term::Compare(op, ..) => format!("{op:?}"),
        Term::Test(op, _) | Term::Quantified(op, ..) => format!("{op:?}"),
        Term::Temporal(op, _) => format!("{op:?}"),
        Term::TemporalBinary(op, ..) => format!("{op:?}"),
        _ => format!("{term:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    let children: String = term.children().into_iter().map(|child| format!(" {}", show(model, child))).collect();
    if children.is_empty() { head.replace("this/", "") } else { format!("({head}{children})") }
}

/// Shows the term that each formula becomes under `declarations`.
pub fn check_in(file: &str, declarations: &str, formulas: &[&str], expected: Expect) {
    let commands: String = formulas.iter().map(|formula| format!("run {{ {formula} }}\n")).collect();
    let (checked, report) = crate::load(&[(file, &format!("{declarations}\n{commands}"))]);
    let checked = checked.unwrap_or_else(|| panic!("{report}"));
    let lines = formulas.iter().zip(&checked.commands);
    expected.assert_eq(
        &lines
            .map(|(text, command)| format!("{text}  ⟹  {}\n", show(&checked.model, command.formula)))
            .collect::<String>(),
    );
}

fn check(declarations: &str, formulas: &[&str], expected: Expect) {
    check_in("m.als", declarations, formulas, expected);
}

#[test]
fn relational_precedence() {
    let formulas = [
        "some A + A & A - A",
        "some A.r[A.r].r",
        "some ~r.r'",
        "#A & A + 1 = 3 -1",
        "some A <: r :> A ++ A -> A",
        "1 + -1 !< 2 << 1 fun/mul 2",
    ];
    check(
        "sig A { r: set A }",
        &formulas[2..],
        expect![[r#"
        some ~r.r'  ⟹  (Some (Join (Transpose A:r) (Prime A:r)))
        #A & A + 1 = 3 -1  ⟹  (Equal (Union (Count (Intersection A A)) 1) (Difference 3 1))
        some A <: r :> A ++ A -> A  ⟹  (Some (Override (Domain A (Range A:r A)) (Product A A)))
        1 + -1 !< 2 << 1 fun/mul 2  ⟹  (Not (Less (Union 1 -1) (ShiftLeft 2 (Multiply 1 2))))
    "#]],
    );
    check(
        "sig A { r: A -> A }",
        &formulas[..2],
        expect![[r#"
        some A + A & A - A  ⟹  (Some (Difference (Union A (Intersection A A)) A))
        some A.r[A.r].r  ⟹  (Some (Join (Join (Join A A:r) (Join A A:r)) A:r))
    "#]],
    );
}

#[test]
fn logical_and_temporal_precedence() {
    let formulas = [
        "p or q iff p implies q and p",
        "p => q => p else q",
        "not p until always q until p",
        "p ; q ; p",
        "p and all a: A | q or p",
        "some a: A | p ; q",
    ];
    check(
        "sig A {} pred p {} pred q {}",
        &formulas,
        expect![[r#"
        p or q iff p implies q and p  ⟹  (Or p (Iff q (Implies p (And q p))))
        p => q => p else q  ⟹  (Implies p (If q p q))
        not p until always q until p  ⟹  (Until (Until (Not p) (Always q)) p)
        p ; q ; p  ⟹  (And p (After (And q (After p))))
        p and all a: A | q or p  ⟹  (And p (All A (Or q p)))
        some a: A | p ; q  ⟹  (And (Some A p) (After q))
    "#]],
    );
}

#[test]
fn context_picks_among_fields() {
    let formulas = ["some A.f", "some f.A", "some B.~f", "A -> B in f", "some B <: f", "some A.f.f"];
    check(
        "sig A { f: set B } sig B { f: set A }",
        &formulas,
        expect![[r#"
        some A.f  ⟹  (Some (Join A A:f))
        some f.A  ⟹  (Some (Join B:f A))
        some B.~f  ⟹  (Some (Join B (Transpose A:f)))
        A -> B in f  ⟹  (In (Product A B) A:f)
        some B <: f  ⟹  (Some (Domain B B:f))
        some A.f.f  ⟹  (Some (Join (Join A A:f) B:f))
    "#]],
    );
}

#[test]
fn arguments_pick_among_functions() {
    let declarations = "open util/ordering[A] as a\nopen util/ordering[B] as b\nsig A {} sig B { q: seq A }\nfun id[x: univ]: set x { x }";
    check(
        declarations,
        &["some A.next", "B = last", "some id[A].nexts", "some 1.next", "A = B.q.first", "some max[B]"],
        expect![[r#"
            some A.next  ⟹  (Some (Join A a/next))
            B = last  ⟹  (Equal B b/last)
            some id[A].nexts  ⟹  (Some (a/nexts (this/id A)))
            some 1.next  ⟹  (Some (Join 1 integer/next))
            A = B.q.first  ⟹  (Equal A (seq/first (Join B B:q)))
            some max[B]  ⟹  (Some (b/max B))
        "#]],
    );
}

#[test]
fn a_reading_pays_for_the_implicit_this_that_its_operand_needs() {
    let text =
        "sig A { n: A } sig B { n: Int } fun k[b: B]: A { A } fun k: A -> B { A -> B } sig C extends B {} { some k.n }";
    assert!(crate::load(&[("m.als", text)]).0.is_some());
}

#[test]
fn macros_take_formulas_functions_and_multiplicities() {
    let declarations =
        "sig A { r: set A } pred edge[a, b: A] {} let apply[m, x] = m[x] let twice[f] = f and f let total = A -> one A";
    check(
        declarations,
        &["apply[edge[A], A]", "twice[some A]", "apply[twice, no A]", "r in total", "r.apply[A] = A"],
        expect![[r#"
            apply[edge[A], A]  ⟹  (this/edge A A)
            twice[some A]  ⟹  (And (Some A) (Some A))
            apply[twice, no A]  ⟹  (And (No A) (No A))
            r in total  ⟹  (Conforms A:r A A)
            r.apply[A] = A  ⟹  (Equal (Join A A:r) A)
        "#]],
    );
}

#[test]
fn builtin_functions() {
    let formulas = ["disj[A, A.r]", "A.n.sum = Int[sum A.n]", "pred/totalOrder[A, A, next]", "0 - 8 = 0 - 3"];
    check(
        "sig A { r: set A, n: Int } fun next: A -> A { r }",
        &formulas,
        expect![[r#"
            disj[A, A.r]  ⟹  (Disjoint A (Join A A:r))
            A.n.sum = Int[sum A.n]  ⟹  (Equal (SumOf (Join A A:n)) (SumOf (Join A A:n)))
            pred/totalOrder[A, A, next]  ⟹  (TotalOrder A A next)
            0 - 8 = 0 - 3  ⟹  (Equal (If (Equal 7 IntMax) IntMin (Difference 0 8)) (Difference 0 3))
        "#]],
    );
}

#[test]
fn quantifier_over_meta_atoms_is_expanded() {
    check(
        "sig A { f: A, g: A -> A }",
        &["all m: A$.fields | some m.value"],
        expect![[r#"
        all m: A$.fields | some m.value  ⟹  (And (Implies (In A$f (Join A$ A$:fields)) (Some (Join A$f A$f:value))) (Implies (In A$g (Join A$ A$:fields)) (Some (Join A$g A$g:value))))
    "#]],
    );
}

#[test]
fn commands_get_names_and_time() {
    let text = "sig A {} pred p[a: A] {} pred later { after some A }
        run p for 2\nlabel: run p\nrun other {} check {} run later run { later } for 2..4 steps run { A' = A } for 1.. steps";
    let commands = crate::accepts(&[("m.als", text)]).commands;
    let lasso = |min, max| Time::Lasso(Steps { min, max });
    let found: Vec<_> = commands.iter().map(|command| (command.name.text.as_str(), command.time)).collect();
    let plain = ["p", "label", "other", "check$4"].map(|name| (name, Time::Static));
    assert_eq!(found[..4], plain);
    assert_eq!(found[4..], [("later", lasso(1, Some(10))), ("run$6", lasso(2, Some(4))), ("run$7", lasso(1, None))]);
}

#[test]
fn paragraphs_keep_their_comments() {
    let text = "// A banner.\n\n// Two\n-- lines.\nsig A {} // Trailing.\nsig B {}\n/**\n * Starred.\n */\nsig C {}";
    let model = crate::accepts(&[("m.als", text)]).model;
    let comments: Vec<_> = model.top_level_sigs().map(|sig| model.sigs[sig].name.comment.as_deref()).collect();
    assert_eq!(comments, [Some("Two\nlines."), None, Some("Starred.")]);
}
