//! Has the linker put together the functions that run while games are in play.
//!
//! Linux brings a program's code into memory in blocks of 64 kB. A fifth of the daemon's code runs during a game, but
//! in the linker's usual order nearly every block has some of it.

#![allow(clippy::disallowed_methods)]

use std::path::Path;
use std::{env, fs, io};

const LIST: &str = "config/linker/used-functions.txt";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={LIST}");
    let variable = |name| env::var(name).unwrap_or_default();
    // Only the profiles `bench` and `dist` optimise for size. Linkers other than rustc's usual ones may not
    // understand the script.
    let has_own_linker =
        ["linker", "fuse-ld"].iter().any(|word| variable("CARGO_ENCODED_RUSTFLAGS").contains(word));
    if variable("OPT_LEVEL") != "s" || has_own_linker {
        return Ok(());
    }
    let list = fs::read_to_string(LIST)?;
    let names = list.lines().filter(|line| !line.starts_with('#'));
    let sections: Vec<_> = names.map(|name| format!(".text.{name}* .text.unlikely.{name}*")).collect();
    let script = Path::new(&variable("OUT_DIR")).join("used-functions.ld");
    fs::write(
        &script,
        format!("SECTIONS {{ .text.used : {{ *({}) }} }} INSERT BEFORE .text;\n", sections.join("\n")),
    )?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}
