//! The ways in which people and programs see the hall and give it commands.

mod arbiter;
pub mod dbus;
pub mod listeners;
mod livechess;
mod spectators;
mod web;
