//! Finding, copying and qualifying modules.

use expect_test::expect;

use crate::{accepts, check, check_files};

const BOX: (&str, &str) = ("lib/box.als", "module lib/box[Item]\nsig Box { holds: Item }\nprivate sig Spare {}");

#[test]
fn one_copy_per_list_of_arguments() {
    let root = "open lib/box[A] as a\nopen lib/box[A] as again\nopen lib/box[a/Box] as outer\nsig A {}\nrun { some again/Box.~holds }";
    let model = accepts(&[("m.als", root), BOX]).model;
    let boxes = model.sigs.values().filter(|sig| sig.name.text == "Box");
    assert_eq!(boxes.map(|sig| &model.modules[sig.name.module].alias).collect::<Vec<_>>(), ["a", "outer"]);
}

#[test]
fn an_argument_may_come_from_a_later_open() {
    accepts(&[("m.als", "open util/ordering[Box]\nopen lib/box[Int]\nrun { some first.holds }"), BOX]);
}

#[test]
fn the_declared_name_says_where_the_root_of_the_tree_is() {
    accepts(&[("app/deep/m.als", "module app/deep/m\nopen lib/box[Int]"), BOX]);
    accepts(&[("lib/m.als", "module lib/m\nopen lib/box[Int]"), BOX]);
    accepts(&[("lib/m.als", "module any/other/name\nopen box[Int]"), BOX]);
}

#[test]
fn a_model_may_bring_its_own_util() {
    accepts(&[("m.als", "open util/boolean\nrun { some Maybe }"), ("util/boolean.als", "sig Maybe {}")]);
}

#[test]
fn every_library_module_checks() {
    for (path, text) in alnico_alloy::LIBRARY {
        let header = text.lines().find(|line| line.starts_with("module ")).unwrap();
        let arguments = ["A", "B"][..header.matches(['[', ',']).count()].join(", ");
        accepts(&[("m.als", &format!("open {path}[{arguments}]\nsig A, B {{}}"))]);
    }
}

#[test]
fn private_names_stay_inside() {
    let middle = ("middle.als", "private open util/boolean\nopen lib/box[Bool]");
    check_files(
        &[("m.als", "open middle\nrun { some Box + Spare + True + middle/box/Spare }"), middle, BOX],
        expect![[r#"
            m.als:2:18: error: cannot find the name `Spare` «Spare»
              help: it is private to its module, or that is not opened here
            m.als:2:26: error: cannot find the name `True` «True»
              help: it is private to its module, or that is not opened here
            m.als:2:33: error: cannot find the name `middle/box/Spare` «middle/box/Spare»
              help: it is private to its module, or that is not opened here
        "#]],
    );
}

#[test]
fn bad_opens() {
    check(
        "open util/ordring[A]\nopen nowhere\nopen util/ordering\nopen util/graph[B]\nsig A {}",
        expect![[r#"
        m.als:1:6: error: cannot find the module `util/ordring` «util/ordring»
          help: did you mean `util/ordering`?
        m.als:2:6: error: cannot find the module `nowhere` «nowhere»
          help: it should be at nowhere.als
        m.als:3:6: error: `util/ordering` takes 1 signature, but has 0 «util/ordering»
        m.als:4:17: error: cannot find the signature `B` «B»
    "#]],
    );
    check(
        "open util/ordering[A]\nvar sig A {}",
        expect![[r#"
        m.als:1:20: error: `A` is `var`, so it cannot be passed for an `exactly` parameter «A»
          help: pass a static signature, and declare a `var` subset of it
    "#]],
    );
}

#[test]
fn cycles_are_refused() {
    check_files(
        &[("m.als", "open a\nopen b"), ("a.als", "open b"), ("b.als", "open a")],
        expect![[r#"
        b.als:1:6: error: opening `a` here makes a cycle of modules «a»
          help: move what the modules share into one that both open
    "#]],
    );
    check(
        "open m",
        expect![[r#"
        m.als:1:6: error: opening `m` here makes a cycle of modules «m»
          help: move what the modules share into one that both open
    "#]],
    );
}

#[test]
fn an_argument_may_come_from_the_module_itself() {
    let copies = |files: &[(&str, &str)], path: &str| {
        let modules = accepts(files).model.modules;
        modules.values().filter(|module| module.path == path && module.arguments.len() == 1).count()
    };
    let root =
        "open util/ordering[Box]\nopen lib/box[Box] as a\nopen lib/box[Box] as b\nrun { some first.holds.holds }";
    assert_eq!(copies(&[("m.als", root), BOX], "lib/box"), 1);
    let crate_ = ("crate.als", "module crate[exactly Load]\nopen util/ordering[Load]\nsig Crate { has: Load }");
    let root = "open lib/box[Crate]\nopen crate[Box]\nopen util/ordering[Box]\nrun { some Box.holds.has }";
    assert_eq!(copies(&[("m.als", root), BOX, crate_], "util/ordering"), 1);
    let outer = ("outer.als", "module outer[T]\nopen lib/box[T]");
    assert_eq!(copies(&[("m.als", "open outer[Box]\nrun { some holds.holds }"), outer, BOX], "lib/box"), 1);
    check_files(
        &[("m.als", "open outer[Missing]"), outer, BOX],
        expect![[r#"
        m.als:1:12: error: cannot find the signature `Missing` «Missing»
    "#]],
    );
}

#[test]
fn an_open_may_stand_above_the_header() {
    let root = "open lib/box[A]\nmodule app/m\nopen util/boolean\nsig A { on: Bool }\nrun { some holds.on }";
    accepts(&[("app/m.als", root), BOX]);
}
