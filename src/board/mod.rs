//! Each maker's protocol, as bytes to and from events and commands that name no maker.

pub mod dgt;
mod event;
mod serial;

pub use event::BoardEvent;
pub use serial::Serial;
