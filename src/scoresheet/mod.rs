//! Writes a game as PGN, as plain text and as a PDF scoresheet.

mod canvas;
mod diagram;
mod fonts;
mod layout;
mod live;
mod moves;
mod pgn;
mod plain;

#[cfg(test)]
mod tests;

pub use fonts::Fonts;
pub use layout::{pdf, users_text};
pub use live::{LiveGame, live_path};
pub use pgn::{for_export, pgn};
pub use plain::text;
