//! boardkeeper keeps the score and the clocks of games played on DGT-style sensing boards.
//!
//! ```text
//! serial bytes -> dgt -> reading --+                      +-> journal, trace
//! buttons -------------------------+-> table -> events ---+-> D-Bus, pages, speech
//! arbiter, console ----------------+   (game, clock)      +-> scoresheets -> printer, mail
//! time ----------------------------+
//! ```

// The core. It does no I/O and reads no clock, and `clippy.toml` sees to that.
mod api;
mod board;
mod clock;
mod config;
mod fault;
mod game;
mod journal;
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

// The edges.
#[expect(clippy::disallowed_methods)]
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
