//! The devices: boards' ports, and buttons.

pub mod buttons;
pub mod finder;
pub mod port;
pub mod probe;
