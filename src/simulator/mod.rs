//! A virtual board and the hands that play on it, for the demo, tests and benchmarks.
//!
//! A game goes from PGN to a [`Script`], through modelled hands and the sensor's scan to a trace,
//! and from there out of a pseudo-terminal.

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
