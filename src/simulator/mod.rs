//! Virtual boards and simulated players, for the demo, the tests and the benchmarks.
//!
//! A game passes through these steps:
//!
//! - `pgn` reads it into a [`Script`], which says what is played.
//! - `hands` and `gesture` turn the script into *touches*, each of which is a piece leaving or landing on a
//!   square at a certain time. The [`Pace`] sets how fast and how untidy the players are.
//! - `wear` adds the times for which a worn board fails to sense a piece.
//! - `scan` works out what a board's sensor would see of those touches. The result is a trace.
//! - `firmware` plays traces in one maker's protocol, and `line` delays and damages its bytes as a cable does.
//! - `cable` runs those on a pseudo-terminal, where the daemon sees them as boards. `offline` instead runs
//!   them against the daemon's protocol in virtual time.

#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod cable;
mod clock;
mod firmware;
mod gesture;
mod hands;
mod lever;
mod line;
pub mod offline;
mod pace;
mod pgn;
mod scan;
pub mod scenes;
mod wear;

#[cfg(test)]
mod tests;

pub use cable::VirtualCable;
pub use clock::{Model, VirtualClock};
pub use firmware::{Equipment, MOST_BOARDS_ON_A_LINE};
pub use hands::{SimulatedGame, perform};
pub use offline::as_the_daemon_hears;
pub use pace::Pace;
pub use pgn::{Script, read_games};
pub use wear::Condition;
