//! Other solvers, and commands cut into shares.

use std::process::Command;

use serde_json::json;

use crate::{Desk, LAMP, Outcome, hard, has_tool};

fn solve_with(desk: &Desk, solver: &str, more: &[&str]) -> Outcome {
    desk.command(&[&["m.als", "-t", "json", "--solver-command", solver], more].concat()).output().unwrap().into()
}

#[test]
fn another_solver_gives_the_same_answers() {
    if !has_tool("cadical") {
        return;
    }
    let desk = Desk::with(LAMP);
    let own = desk.run("m.als -t json");
    for solver in ["cadical -q", "cadical '{}'"] {
        let other = solve_with(&desk, solver, &[]);
        assert_eq!([other.column("verdict"), other.column("states")], [own.column("verdict"), own.column("states")]);
    }
}

#[test]
fn a_solver_that_fails_or_lies_is_an_error() {
    let desk = Desk::with("sig A { f: A } run { #f = 2 }");
    let cases = [
        ("no-such-solver", "cannot be run"),
        ("sh -c 'echo out of memory >&2; exit 1'", "out of memory"),
        ("echo s MAYBE", "gave no `s SATISFIABLE`"),
        ("printf 's SATISFIABLE\\nv 0\\n'", "does not satisfy"),
    ];
    for (solver, cause) in cases {
        let outcome = solve_with(&desk, solver, &[]);
        assert_eq!((outcome.status, outcome.column("verdict")), (2, json!(["error"])), "{solver}");
        assert!(outcome.stdout.contains(cause), "{}", outcome.stdout);
    }
}

#[test]
fn a_solver_that_does_not_know_leaves_the_command_unknown() {
    let outcome = solve_with(&Desk::with("sig A { f: A } run { #f = 2 }"), "echo s UNKNOWN", &[]);
    assert_eq!((outcome.status, outcome.column("verdict")), (3, json!(["unknown"])));
    assert_eq!(outcome.json()[0]["reason"], "the solver `echo` answered UNKNOWN");
}

#[test]
fn the_path_to_a_solver_stays_whole() {
    let desk = Desk::with("sig A { f: A } run { #f = 2 }");
    desk.write("not a program", "");
    for (command, program) in [
        (r"C:\no\such.exe -q", r"C:\no\such.exe"),
        (r#""C:\No Files\\such.exe" -q"#, r"C:\No Files\\such.exe"),
        ("./not a program", "./not a program"),
        (r"no\ such -q", "no such"),
    ] {
        let reason = solve_with(&desk, command, &[]).json()[0]["reason"].clone();
        assert!(reason.as_str().unwrap().starts_with(&format!("the solver `{program}` cannot be run")), "{reason}");
    }
}

#[test]
fn cadicals_variables_reach_only_a_solver_that_the_user_names() {
    let desk = Desk::with("sig A { r: set A } run { some r and no iden & ^r } for 5");
    let with_options = |arguments: &[&str]| {
        let options = [("CADICAL_PHASE", "0"), ("CADICAL_LUCKY", "0"), ("CADICAL_CHECK", "1")];
        Outcome::from(desk.command(arguments).envs(options).output().unwrap()).stdout
    };
    assert_eq!(with_options(&["m.als", "-j1", "-r5"]), desk.run("m.als -j1 -r5").stdout);
    let echoed = with_options(&["m.als", "--solver-command", "sh -c 'echo phase=$CADICAL_PHASE >&2'"]);
    assert!(echoed.contains("phase=0"), "{echoed}");
    let traced = Outcome::from(desk.command(&["m.als"]).env("CADICAL_LIDRUP_TRACE", "trace").output().unwrap()).stdout;
    assert!(traced.contains("cannot run while `CADICAL_LIDRUP_TRACE` is set"), "{traced}");
}

#[test]
fn a_time_out_stops_the_solver_and_what_it_started() {
    let desk = Desk::with("sig A { f: A } run { #f = 2 }");
    // The pipe stays open for as long as the solver or its child lives, and `cat` waits for it.
    let script = "mkfifo alive; cat alive & \"$0\" m.als --timeout 0.5 --solver-command \"sh -c 'exec 3>alive; sleep 600 & wait'\"; wait";
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_alnico")])
        .current_dir(desk.0.path())
        .output()
        .unwrap();
    assert!(Outcome::from(output).stdout.contains("unknown: timed out"));
}

const BOUNDED: &str = "sig P {} var sig In in P {} fact { no In and always lone In' - In }
    check Crowded { always lone In } run Never { some In } check Fine { always In in P }";

fn shards(desk: &Desk, arguments: &str, indices: &[u32]) -> String {
    let run = |index| desk.run(&format!("m.als {arguments} --shard {index}/3"));
    indices
        .iter()
        .map(run)
        .inspect(|outcome| assert!([0, 3].contains(&outcome.status)))
        .map(|outcome| outcome.stdout)
        .collect()
}

#[test]
fn merged_shards_give_the_answers_of_the_whole() {
    let desk = Desk::with(BOUNDED);
    let whole = desk.run("m.als -t json");
    for indices in [[1, 2, 3], [2, 0, 1]] {
        let merged = desk.type_into("merge", &shards(&desk, "", &indices));
        assert_eq!(merged.status, whole.status, "{}", merged.stderr);
        for key in ["index", "name", "verdict", "expected", "states", "count"] {
            assert_eq!(merged.column(key), whole.column(key));
        }
    }
}

#[test]
fn an_incomplete_or_mixed_set_is_refused() {
    let desk = Desk::with(BOUNDED);
    let (two, third) = (shards(&desk, "", &[1, 2]), shards(&desk, "", &[3]));
    let cut_short = two.clone() + third.lines().next().unwrap();
    let cases = [
        (two.repeat(2), "lacks 1 of its 3 shards: 3"),
        (cut_short, "command 1 lacks"),
        (two.clone() + &shards(&desk, "--ints wrap", &[3]), "different models, options"),
        (two.clone() + &desk.run("m.als --shard 3/4").stdout, "some one of 4"),
        (two.clone() + &third[..40], "not the output of `--shard`"),
        (desk.run("m.als -t json").stdout, "not the output of `--shard`"),
        (String::new(), "no results"),
    ];
    for (input, cause) in cases {
        let outcome = desk.type_into("merge", &input);
        assert!(
            outcome.status == 2 && outcome.stdout.is_empty() && outcome.stderr.contains(cause),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_shard_that_timed_out_leaves_the_command_unknown() {
    let desk = Desk::with(&hard());
    let merged = desk.type_into("merge", &shards(&desk, "--timeout 0.3 -c Hard", &[1, 2, 3]));
    assert_eq!((merged.status, merged.column("verdict")), (3, json!(["unknown"])));
}

#[test]
fn gnu_parallel_runs_the_shards() {
    if !has_tool("parallel") {
        return;
    }
    let desk = Desk::with(BOUNDED);
    let mut parallel = Command::new("parallel");
    parallel.args([env!("CARGO_BIN_EXE_alnico"), "m.als", "-j1", "--shard", "{}/4", ":::", "1", "2", "3", "4"]);
    let shares =
        Outcome::from(parallel.current_dir(desk.0.path()).env("PARALLEL_HOME", desk.0.path()).output().unwrap());
    assert_eq!(shares.status, 0, "{}", shares.stderr);
    assert_eq!(desk.type_into("merge", &shares.stdout).column("verdict"), json!(["sat", "unsat", "unsat"]));
}
