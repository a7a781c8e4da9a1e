//! `port`: what goes to which stream, and the exit status.

use crate::{Desk, LAMP};

#[test]
fn a_port_runs_with_the_verdicts_of_its_original() {
    let desk = Desk::with(LAMP);
    let port = desk.run("port m.als --to dash --verify");
    assert_eq!((port.status, port.stderr.matches(": agrees: ").count()), (0, 3), "{}", port.stderr);
    desk.write("m.dsh", &port.stdout);
    let [original, ported] = ["m.als", "m.dsh"].map(|file| desk.run(&format!("{file} -t json")).column("verdict"));
    assert_eq!(original, ported);
}

#[test]
fn a_command_that_the_target_cannot_say_is_located_and_left_out() {
    let desk = Desk::with(LAMP);
    let port = desk.run("port m.als --to alloy");
    assert_eq!(port.status, 0);
    assert!(port.stderr.contains("`check AtMostOne` is not ported") && port.stderr.contains("m.als:8:"));
    assert!(port.stdout.contains("StaysDark") && !port.stdout.contains("AtMostOne"));
    assert_eq!(desk.run("port m.als --to alloy -c AtMostOne").status, 2);
}

#[test]
fn a_port_with_its_bounds_built_in_is_not_compared_without_them() {
    let desk = Desk::with(LAMP);
    assert_eq!(desk.run("port m.als --to dash --verify --unbounded").status, 0);
    assert_eq!(desk.run("port m.als --to alloy --verify --unbounded").status, 2);
    let compared = desk.run("compare m.als --idioms --unbounded -r 1 -t json");
    assert_eq!(compared.status, 0);
    assert!(compared.stdout.contains("bounds built in"), "{}", compared.stdout);
}
