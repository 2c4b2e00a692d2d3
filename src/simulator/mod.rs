//! A virtual board and simulated players, for the demo, the tests and the benchmarks.
//!
//! A game passes through these steps:
//!
//! - `pgn` reads it into a [`Script`], which says what is played.
//! - `hands` and `gesture` turn the script into *touches*, each of which is a piece leaving or landing on a
//!   square at a certain time. The [`Pace`] sets how fast and how untidy the players are.
//! - `scan` works out what a real board would report of those touches. The result is a trace.
//! - `port` plays the trace on a pseudo-terminal, where the daemon sees it as a board.

mod clock;
mod gesture;
mod hands;
mod pace;
mod pgn;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod port;
mod scan;

pub use clock::{Model, VirtualClock};
pub use hands::perform;
pub use pace::Pace;
pub use pgn::{Script, read_games};
pub use port::VirtualBoard;
