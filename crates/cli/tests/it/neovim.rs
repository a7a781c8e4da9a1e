//! The language server, through a real editor.

use std::process::Command;

use crate::{Desk, Outcome, has_tool};

#[test]
fn neovim_gets_every_feature_in_every_notation() {
    if !has_tool("nvim") {
        return;
    }
    let desk = Desk::with("sig Lamp {}\npred lit { some Lamp }\nrun lit\n");
    desk.write("m.dals", "sig Lamp {}\nprogram lit[l: set Lamp] { l := Lamp }\nrun lit\n");
    desk.write("m.dsh", "sig Lamp {}\nstate Room { l: set Lamp  trans lit { do l' = Lamp } }\nrun {}\n");
    desk.write("check.lua", include_str!("neovim.lua"));
    let mut editor = Command::new("nvim");
    editor.args(["--headless", "--clean", "-n", "-c", "luafile check.lua", "-c", "cquit"]).current_dir(desk.0.path());
    editor
        .env("ALNICO", env!("CARGO_BIN_EXE_alnico"))
        .envs(["XDG_STATE_HOME", "XDG_CACHE_HOME"].map(|name| (name, desk.0.path())));
    let outcome = Outcome::from(editor.output().unwrap());
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
}
