//! Ports keep verdicts and traces, and read as a person would write them.

mod random;

use alnico_analyzer::{Control, Idiom, Notation, Settings, Target};
use expect_test::expect;

use crate::load_as;

const ELECTRUM: Target = Target::Notation(Notation::Electrum);
const DYNALLOY: Target = Target::Notation(Notation::DynAlloy);
const DASH: Target = Target::Notation(Notation::Dash);
const IDIOMS: [Target; 3] =
    [Target::Alloy(Idiom::State), Target::Alloy(Idiom::Duplicate), Target::Alloy(Idiom::Parameter)];

const LAMPS: &str = "sig Lamp {}
    var sig Lit in Lamp {}
    // Only a dark lamp.
    pred light[l: Lamp] { l not in Lit and Lit' = Lit + l }
    pred rest { Lit' = Lit }
    fact { no Lit and always (rest or some l: Lamp | light[l]) }
    assert Dim { always lone Lit }
    check Dim for 2 but 3 steps";

/// Every command is ported, and agrees.
fn agrees(path: &str, text: &str, targets: &[Target]) {
    let spec = load_as(path, text);
    for &target in targets {
        let port = spec.port(target).unwrap_or_else(|errors| panic!("{target:?}: {errors:?}"));
        assert!(port.refused.is_empty(), "{target:?}: {:?}", port.refused);
        for index in 0..port.origins.len() {
            let comparison = port.verify(&spec, index, &Settings::default(), &Control::default());
            let (verdicts, replays) = ([&comparison.original, &comparison.ported], &comparison.replays);
            assert_eq!(comparison.agrees(), Some(true), "{target:?}: {verdicts:?} {replays:?}\n{}", port.text);
            assert!(comparison.original.is_expected(), "{}", comparison.original.heading);
        }
    }
}

#[test]
fn a_machine_that_can_stutter_is_a_plain_loop() {
    expect![[r#"
        // Ported from m.als by alnico.

        sig Lamp {}

        act rest[] {
          pre {}
          post {}
        }

        // Only a dark lamp.
        act light[Lit: set Lamp] {
          pre {}
          post { some l: Lamp | l not in Lit and Lit' = Lit + l }
        }

        assertCorrectness Dim[Lit: set Lamp] {
          pre { no Lit }
          program { repeat { (rest[] + light[Lit]) } }
          post { lone Lit' }
        }

        check Dim for 2 lurs 2
    "#]]
    .assert_eq(&load_as("m.als", LAMPS).port(DYNALLOY).unwrap().text);
}

#[test]
fn a_check_of_the_first_state_is_a_postcondition() {
    let text = LAMPS.replace("always lone Lit", "lone Lit");
    let port = load_as("m.als", &text).port(DYNALLOY).unwrap();
    assert!(port.text.contains("pre { no Lit }") && port.text.contains("post { lone Lit }"), "{}", port.text);
}

#[test]
fn line_ends_make_no_difference() {
    let text = format!("/* Two\n   lines. */\n{LAMPS}");
    let ports = ["\n", "\r\n", "\r"].map(|end| load_as("m.als", &text.replace('\n', end)).port(DASH).unwrap().text);
    assert!(ports[0].contains("// Two\n// lines.\n") && ports.iter().all(|port| *port == ports[0]));
}

#[test]
fn actions_become_transitions() {
    expect![[r#"
        // Ported from m.als by alnico.

        sig Lamp {}

        // A snapshot holds the transition that led to it, so each command has one step more than in the
        // original. With the previous values in each snapshot, that step can only repeat an earlier one.
        one sig Previous { var Lit_was: set Lamp }

        state System {
          Lit: set Lamp

          init { no Lit }

          trans rest {}

          // Only a dark lamp.
          trans light { do { some l: Lamp | l not in Lit and Lit' = Lit + l } }
        }

        // A statechart rests when no transition is enabled, which the original does not.
        fact { dsh_strong_no_stutter }

        fact previous {
          no Previous.Lit_was
          always (Previous.Lit_was' = Lit)
        }

        assert Dim { always lone Lit }

        check Dim for 2 but 4 steps
    "#]]
    .assert_eq(&load_as("m.als", LAMPS).port(DASH).unwrap().text);
}

#[test]
fn the_state_idiom_adds_a_column() {
    expect![[r#"
        // Ported from m.als by alnico.

        open util/ordering[State] as states

        sig Lamp {}
        sig State { Lit: set Lamp }

        // The last state steps back to this one.
        one sig Loop in State {}

        // Only a dark lamp.
        pred light[s, sn: State, l: Lamp] {
          l not in s.Lit
          sn.Lit = s.Lit + l
        }

        pred rest[s, sn: State] { sn.Lit = s.Lit }

        fact {
          no first.Lit
          all s: first.*successor | rest[s, s.successor] or (some l: Lamp | light[s, s.successor, l])
        }

        fun successor: State -> State { states/next + last -> Loop }

        assert Dim { all s: first.*successor | lone s.Lit }

        check Dim for 2 but exactly 3 State
    "#]]
    .assert_eq(&load_as("m.als", LAMPS).port(IDIOMS[0]).unwrap().text);
}

#[test]
fn a_run_that_deadlocks_is_no_counterexample_in_any_notation() {
    let text = "some sig A {} var sig S in A {}
        fact { no S and always (some a: A - S | S' = S + a) }
        check { always no S } for 2 but 4 steps";
    agrees("m.als", text, &[[DYNALLOY, DASH].as_slice(), &IDIOMS].concat());
}

#[test]
fn goals_may_nest_and_look_ahead() {
    let text = "some sig A {} var lone sig S in A {}
        fact { no S and always S' != S }
        check { always all a: S | always S in a } for 2 but 4 steps expect 1
        check { always all a: S | always S in a } for 1 but 4 steps
        check { always S'' = S } for 2 but 3 steps expect 1
        check { always S'' = S } for 1 but 3 steps
        run { eventually (some S and after eventually some S) } for 1 but 2 steps
        run { after eventually no S and after eventually (some S and after eventually no S) } for 2 but 3 steps
        check { always lone S and always no S } for 1 but 2 steps expect 1";
    agrees("m.als", text, &[[DYNALLOY, DASH].as_slice(), &IDIOMS].concat());
}

#[test]
fn a_later_goal_is_not_met_in_the_same_state() {
    let text = "var lone sig S {}
        fact { some S and always no S' }
        run { after eventually some S } for 1 but 3 steps expect 0
        run { eventually (some S and after eventually some S) } for 1 but 3 steps expect 0
        run { eventually (some S and after eventually no S) } for 1 but 2 steps expect 1";
    agrees("m.als", text, &[DYNALLOY]);
}

#[test]
fn every_future_operator_has_its_idiom() {
    let text = "var lone sig P, Q {} pred moves[x: set univ] { x' != x }
        run { (some P until some Q) and no Q and after no Q } for 1 but 3 steps
        run { eventually (no Q and not (some P until some Q)) and always (some P and eventually some Q) } for 1 but 3 steps expect 0
        check { (some P releases some Q) iff not (no P until no Q) } for 1 but 3 steps
        run { always moves[P] } for 1 but 1 steps expect 0
        run { always moves[P] and always univ - Int = P } for 1 but 2 steps";
    agrees("m.als", text, &IDIOMS);
}

#[test]
fn the_past_differs_from_lap_to_lap() {
    let text = "var lone sig P {} fact { always (some P iff after no P) } pred seen { once some P }
        run { no P and eventually (no P and before before (no P and seen)) } for 1 but 2 steps
        run { no P and always (no P implies not seen) } for 1 but 2 steps expect 0
        check { always (some P implies after (no P since some P)) } for 1 but 2 steps";
    agrees("m.als", text, &IDIOMS);
}

#[test]
fn the_extra_step_of_dash_finds_no_longer_trace() {
    let text = "sig A {} var sig S in A {}
        fact { no S and always (some a: A | S' = S + a) }
        run { eventually S = A } for exactly 2 A, 2 steps expect 0
        run { eventually S = A } for exactly 2 A, 3 steps expect 1";
    agrees("m.als", text, &[DASH]);
}

const SWITCH: &str = "state Switch { default state Off { trans press { goto On } } state On {} }";

#[test]
fn one_port_has_the_commands_of_all_methods() {
    // The fact leaves no infinite trace, which must not matter to a path or a graph.
    let text = format!(
        "{SWITCH}
        fact {{ dsh_strong_no_stutter }}
        run {{ eventually On }} for 3 steps expect 0
        run {{ lone univ - Int - DshStates - Transitions - DshSnapshot }} for 2 DshSnapshot expect 1
        run {{ some DshSnapshot }} for 3 DshSnapshot expect 0
        run {{ dsh_reachability }} for exactly 2 DshSnapshot expect 1
        check {{ ag Off }} for 2 DshSnapshot expect 1"
    );
    agrees("m.dsh", &text, &[[ELECTRUM].as_slice(), &IDIOMS].concat());
}

#[test]
fn a_statechart_without_commands_is_compared_on_infinite_runs() {
    // Only one of its initial snapshots leads anywhere.
    let text = "one sig A {} state S { x: lone A trans go { do { some x and x' = x } } }";
    agrees("m.dsh", text, &[ELECTRUM, DYNALLOY, IDIOMS[0]]);
}

#[test]
fn a_declaration_over_both_kinds_of_snapshot_is_refused() {
    let spec = load_as(
        "m.dsh",
        &format!("{SWITCH} sig Marked in DshSnapshot {{}} run {{}} run {{ some ks_s0 }} for 3 DshSnapshot"),
    );
    let Err(errors) = spec.port(ELECTRUM) else { panic!("it was ported") };
    assert_eq!(spec.sources().snippet(errors[0].span), "Marked");
    assert!([0, 1].iter().all(|index| spec.port_commands(ELECTRUM, &[*index]).is_ok()));
}

#[test]
fn a_static_command_does_not_need_the_programs_to_run() {
    let text = "sig A {}
        program pick[a: A] var [b: A] { a := b; b := a }
        run pick
        run { no A }";
    agrees("m.dals", text, &[[ELECTRUM, DASH].as_slice(), &IDIOMS].concat());
}

#[test]
fn each_program_keeps_to_its_own_transitions() {
    let text = "some sig A {}
        act fill[s: set A] { pre {} post { s' = A } }
        act clear[s: set A] { pre {} post { no s' } }
        assertCorrectness Full[s: set A] { pre {} program { fill[s] } post { some s' } }
        assertCorrectness Empty[s: set A] { pre {} program { clear[s] } post { no s' } }
        check Full
        check Empty";
    agrees("m.dals", text, &[DASH]);
    let port = load_as("m.dals", text).port(DASH).unwrap().text;
    assert!(port.contains("pred Full_step { after (System/fill or System/stay) }") && !port.contains("pred fill"));
}

#[test]
fn a_program_takes_one_step_for_each_action() {
    let text = "sig Lamp {}
        // Only a dark lamp.
        act light[l: Lamp, lit: set Lamp] { pre { l not in lit } post { lit' = lit + l } }
        program one_more[lit: set Lamp] var [l: Lamp] { light[l, lit] }
        assertCorrectness Dim[lit: set Lamp] { pre { no lit } program { (call one_more[lit])* } post { lone lit' } }
        check Dim for 2 lurs 2";
    expect![[r#"
        // Ported from m.dals by alnico.

        open util/ordering[Count] as counts

        sig Lamp {}

        // The iterations that a loop has made. Its scope is one more than `lurs`.
        sig Count {}

        abstract sig Location {}
        one sig Done, L1 extends Location {}
        var sig lit in Lamp {}
        var one sig pc in Location {}
        var one sig loop1 in Count {}

        // Only a dark lamp.
        pred light {
          pc = L1
          some l: Lamp | l not in lit and lit' = lit + l
          loop1' = loop1.counts/next
          pc' = L1
        }

        pred leave_loop1 {
          pc = L1
          lit' = lit
          loop1' = first
          pc' = Done
        }

        pred stay {
          pc = Done
          lit' = lit
          loop1' = loop1
          pc' = Done
        }

        pred Dim_start {
          pc = L1
          loop1 = first
          no lit
        }

        pred Dim_step { light or leave_loop1 or stay }

        assert Dim { Dim_start and always Dim_step implies always (pc = Done implies lone lit) }

        check Dim for 2 but exactly 3 Count, 4 steps
    "#]]
    .assert_eq(&load_as("m.dals", text).port(ELECTRUM).unwrap().text);
}

#[test]
fn declarations_that_vary_become_facts() {
    let text = "var sig Box { var holds: lone Item, tag: lone Item } { some tag implies some holds }
        var sig Crate extends Box {} sig Item {} var one sig Chosen in Item {}
        fact { no Box and always Box in Box' }
        run { eventually some Crate.holds } for 2 but 3 steps
        check { always (holds.Item in Box and one Chosen and no tag) } for 2 but 3 steps";
    agrees("m.als", text, &[[ELECTRUM, DYNALLOY, DASH].as_slice(), &IDIOMS].concat());
}

/// Every target, with a command's trace replayed both ways.
fn agrees_everywhere(text: &str) {
    agrees("m.als", text, &[[ELECTRUM, DYNALLOY, DASH].as_slice(), &IDIOMS].concat());
}

#[test]
fn a_defined_field_follows_the_state() {
    agrees_everywhere(
        "sig Seat {} one sig Hall { var taken: set Seat, free = Seat - taken, pairs = free -> taken, load = #taken }
        fact { no taken and always some s: Seat | Hall.taken' = Hall.taken + s }
        check { always Hall.free = Seat } for 2 but 3 steps expect 1
        check { always no pairs } for 2 but 3 steps expect 1
        run { eventually Hall.load = 2 } for 2 but 3 steps
        check { always no Hall.free & Hall.taken } for 2 but 3 steps",
    );
    agrees_everywhere(
        "sig Node { var to: set Node, far = to.@to, wide = far -> to, degree = #to, var alias = Node } { lone far }
        var sig Busy in Node { others = Node - this }
        fact { no to and no Busy and always (to in to' and Busy in Busy') }
        check { always no wide } for 2 but 2 steps expect 1
        check { always no others } for 2 but 2 steps expect 1
        run { eventually 1 in Node.degree } for 2 but 2 steps
        check { always (alias = Node -> Node and others.Node in Busy and all n: Node | lone n.far) } for 2 but 2 steps",
    );
}

#[test]
fn a_defined_field_may_hold_atoms_of_another_state() {
    let text = "var sig Guest {} some sig Desk { due = Guest' -> Guest' }
        run { no Guest and some due } for 1 but 2 steps";
    agrees("m.als", text, &IDIOMS);
}

#[test]
fn a_field_of_a_subset_stays_on_every_parent() {
    for owner in ["var sig Pet in Cat + Dog", "sig Tame in Cat + Dog {} var sig Pet in Tame", "var sig Pet in univ"] {
        for field in ["likes", "var likes"] {
            agrees_everywhere(&format!(
                "sig Cat, Dog {{}} {owner} {{ {field}: one Cat }}
                fact {{ Pet in Cat + Dog and always Pet' = Pet }}
                check {{ always no Pet & Dog }} for 1 but 2 steps expect 1
                check {{ always likes.Cat = Pet }} for 1 but 2 steps"
            ));
        }
    }
}

#[test]
fn a_subset_of_integers_or_constants_keeps_its_fields() {
    for parent in ["Int", "Suit", "Suit + Card"] {
        agrees_everywhere(&format!(
            "enum Suit {{ Red, Black }} sig Card {{}} var lone sig Trump in {parent} {{ top: one Card }}
            fact {{ always Trump' = Trump }}
            check {{ always no top }} for 1 but 2 steps expect 1"
        ));
    }
}

#[test]
fn a_subset_of_a_var_subset_still_reads_its_fields() {
    agrees_everywhere(
        "sig Cat, Dog {} var sig Pet in Cat + Dog { likes: set Cat } sig Old in Pet { best: one likes, same = likes }
        fact { always Pet' = Pet }
        check { always no Dog.best } for 1 but 2 steps expect 1
        check { always (best in likes and best in same) } for 1 but 2 steps",
    );
}

#[test]
fn a_subset_of_univ_has_only_the_atoms_of_the_original() {
    agrees_everywhere(
        "var sig Cat {} sig Kept in univ {} var sig Seen in univ {}
        fact { always Cat in Cat' }
        check { always Kept + Seen in Cat + Int } for 1 but 2 steps
        run { eventually some Seen & Cat } for 1 but 2 steps",
    );
}

#[test]
fn each_loop_keeps_its_own_bound() {
    let text = "sig A {}
        act grow[s: set A] { pre {} post { s in s' and one s' - s } }
        assertCorrectness Nested[s: set A] { pre { no s } program { (grow[s]*)* } post { #s' < 4 } }
        assertCorrectness Twice[s: set A] { pre { no s } program { grow[s]*; grow[s]* } post { #s' = 2 } }
        check Nested for 4 lurs 1
        check Nested for 4 lurs 2 expect 1
        check Twice for 4 lurs 1 expect 1
        check Twice for 4 lurs exactly 1
        run { #univ = 2 and no Int } for 2 but 0 Int";
    agrees("m.dals", text, &[ELECTRUM, IDIOMS[0]]);
}

#[test]
fn names_that_clash_stay_apart() {
    let text = "open util/ordering[A] sig A { next: lone B, f: set A } sig B { f: set B } sig State, Now {}
        pred p[a: A] { some a.f } pred p[b: B] { no b.f } let m[x] { some s: A | s != x }
        var sig skip in A {} fact { always skip' = skip }
        run { all s: A | m[s] and p[s] and (some b: B | p[b] and some B <: f) } for 2 but 2 steps";
    agrees("m.als", text, &[[ELECTRUM, DYNALLOY, DASH].as_slice(), &IDIOMS].concat());
}

#[test]
fn a_name_that_a_port_makes_up_is_not_the_users() {
    let program = "some sig A {}
        act clear[x: set A] { pre {} post { no x' } }
        assertCorrectness Same[x, x_first: set A] { pre {} program { clear[x] } post { x = x_first } }
        check Same expect 1";
    agrees("m.dals", program, &[ELECTRUM, DASH, IDIOMS[0]]);
    let statechart = format!(
        "sig DshGraphSnapshot {{}} {SWITCH}
        run {{ some DshSnapshot }} for 2 DshSnapshot
        run {{ dsh_reachability and no DshGraphSnapshot }} for 2 DshSnapshot"
    );
    agrees("m.dsh", &statechart, &[ELECTRUM]);
}

#[test]
fn liveness_is_refused_where_it_stands_and_the_rest_is_ported() {
    let spec = load_as("m.als", &format!("{LAMPS} check Bright {{ eventually some Lit }}"));
    let port = spec.port(DYNALLOY).unwrap();
    assert_eq!(port.origins, [0]);
    assert_eq!(spec.sources().snippet(port.refused[0].1.span), "eventually some Lit");
}

#[test]
fn too_many_states_to_copy_are_refused() {
    let spec = load_as("m.als", &format!("{LAMPS} run {{}} for 1 but 2000000000 steps"));
    assert_eq!(spec.port(IDIOMS[1]).unwrap().origins, [0]);
}

#[test]
fn a_port_past_a_limit_is_refused() {
    let refusal = |path, text: &str, target| {
        let Err(errors) = load_as(path, text).port(target) else { panic!("it was ported") };
        assert!(!errors[0].span.is_generated());
        errors[0].message.clone()
    };
    let program = |body: String| format!("sig A {{}} program p[s: set A] {{ {body} }} run p lurs 100");
    let nested = (0..5).fold("s := A".into(), |body, _| format!("(s := A; {body})*"));
    assert!(refusal("m.dals", &program(nested), ELECTRUM).contains("2147483647"));
    assert!(refusal("m.dals", &program(["(s := A)*"; 600].join(";")), ELECTRUM).contains("terms"));
    let long = format!("sig {} {{}} run {{ {} }}", "A".repeat(3000), "some univ ".repeat(1500));
    let Err(errors) = load_as("m.als", &format!("var sig S {{}} {long}")).port(IDIOMS[0]) else {
        panic!("it was ported")
    };
    assert!(errors[0].message.starts_with("the port would be larger"), "{}", errors[0].message);
    let far = "var sig S {} run { always S' = S } for 1 but 2147483647 steps";
    assert!(refusal("m.als", far, DASH).contains("2147483647"));
}

#[test]
fn verifying_notices_a_port_that_is_wrong() {
    let spec = load_as("m.als", LAMPS);
    let tampered = |from: &str, to: &str| {
        let mut port = spec.port(ELECTRUM).unwrap();
        assert!(port.text.contains(from));
        port.spec = load_as("port.als", &port.text.replace(from, to));
        port.verify(&spec, 0, &Settings::default(), &Control::default()).agrees()
    };
    assert_eq!(tampered("Lit + l", "l"), Some(false));
    // The verdict stays, and only the replay can tell.
    assert_eq!(tampered("Lit + l", "Lamp"), Some(false));
}

#[test]
fn univ_keeps_the_atom_of_an_ordering() {
    let text = "open util/ordering[A] enum E { X } sig A {} var sig V {} fact { no V and always V' = V }
        run { #(univ - Int - A - E) = 2 } for 1 but 1 steps expect 1
        run { no iden - (Int + A + E) -> univ } for 1 but 1 steps expect 0";
    agrees("m.als", text, &[[ELECTRUM, DYNALLOY, DASH].as_slice(), &IDIOMS].concat());
}
