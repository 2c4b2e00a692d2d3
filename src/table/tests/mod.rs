//! Whole games through a table, in virtual time.

pub mod bench;
mod properties;
mod scenarios;
