//! Coverage-guided fuzz targets for the parsers. `tests/fuzz/run` builds and runs them.
//!
//! They share one program, so that boardkeeper's sources are compiled only once. The variable `FUZZ_TARGET`
//! says which one runs.

#![no_main]
#![allow(clippy::unwrap_used, clippy::disallowed_methods, clippy::disallowed_types)]

/// boardkeeper has no library, so the layers below the daemon are included by path.
#[path = "../../src"]
#[allow(dead_code, unused_imports)]
mod sources {
    pub mod api;
    pub mod board;
    pub mod clock;
    pub mod fault;
    pub mod files;
    pub mod game;
    pub mod journal;
    pub mod lists;
    pub mod pairings;
    pub mod reading;
    pub mod simulator;
    pub mod table;
    pub mod text;
    pub mod time;
    pub mod tournament;
    pub mod trace;
}

mod cables;
mod stored;
mod typed;

use std::sync::LazyLock;

use sources::{
    api, board, clock, fault, files, game, journal, lists, pairings, reading, simulator, table, text, time,
    tournament, trace,
};

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|input: &[u8]| match TARGET.as_str() {
    "time-controls" => typed::time_control(input),
    "pairings" => typed::pairings(input),
    "trf" => typed::trf(input),
    "traces" => stored::trace(input),
    "journals" => stored::journal(input),
    other => match other.parse() {
        Ok(protocol) => cables::converse(protocol, input),
        Err(error) => panic!("there is no target {other:?} ({error}); tests/fuzz/run lists them"),
    },
});
