//! `-e`, with its input from a pipe.

use expect_test::expect;

use crate::{Desk, LAMP};

#[test]
fn queries_at_any_state() {
    let input = "Lit\n:+\nLit\nLit' + Lamp$0\n:state 4\nbefore on[Lamp]\n#Lamb\nplus[#Lamp, 99]\n:quit\nLit\n";
    let outcome = Desk::with(LAMP).type_into("m.als -c Blinks -e -t none", input);
    assert_eq!((outcome.status, &outcome.stdout[..]), (0, "{}\n{Lamp$0}\n{Lamp$0}\nfalse\n100\n"));
    assert!(outcome.stderr.contains("`Lamp`"), "{}", outcome.stderr);
}

#[test]
fn moves_between_instances() {
    let model = "one sig Lamp {} var sig Lit in Lamp {} run { no Lit and always (no Lit or no Lit') } for 2 steps";
    let outcome = Desk::with(model).type_into("m.als -e -j 1", ":init\n:config\n:fork\nLit\n:fork\n:back\n:back\n");
    expect![[r#"
        run run$1: instance found, 1 state
          State 0
            Lit = {}
          Loops back to state 0
        There are no more initial states in this configuration.
        There are no more configurations.
          State 0
            Lit = {}
          State 1
            Lit = {Lamp$0}
          Loops back to state 0
        {Lamp$0}
        There are no more ways to go on from this state.
          State 0
            Lit = {}
          Loops back to state 0
        This is the first instance.
    "#]]
    .assert_eq(&outcome.stdout);
}
