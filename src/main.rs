//! boardkeeper keeps the score and the clocks of games played on DGT-style sensing boards.
//!
//! `docs/architecture.md` describes the layers, and `tests/layers.rs` keeps the imports going one way.

// These modules are the core, which does no I/O and reads no clock. `clippy.toml` enforces that.
mod api;
mod board;
mod broadcast;
mod clock;
mod cluster;
mod config;
mod fault;
mod game;
mod journal;
mod lists;
mod pairings;
mod reading;
mod scoresheet;
mod simulator;
mod speech;
mod table;
mod text;
mod time;
mod tournament;
mod trace;
mod workflows;

// These modules do the I/O.
#[expect(clippy::disallowed_methods, clippy::disallowed_types)]
mod cli;
#[expect(clippy::disallowed_methods, clippy::disallowed_types)]
mod daemon;
#[expect(clippy::disallowed_types)]
mod files;

#[cfg(test)]
mod testing;

fn main() -> std::process::ExitCode {
    cli::main()
}
