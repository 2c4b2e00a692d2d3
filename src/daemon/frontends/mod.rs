//! The ways in which people and programs see the hall and give it commands.

pub mod arbiter;
pub mod dbus;
pub mod web;
