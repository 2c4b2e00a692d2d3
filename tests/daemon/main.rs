//! The real binary against real parts: pseudo-terminals, dbus-daemon and cupsd.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::unwrap_used)]

mod arbiter;
mod arbiters_page;
mod boards;
mod broadcast;
mod clocks;
mod cluster;
mod command_line;
mod console;
mod faults;
mod game;
mod guards;
mod kills;
mod mail;
mod pages;
mod printing;
mod rig;
mod tournament;
mod wiring;
