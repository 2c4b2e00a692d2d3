//! The boards and their clocks, in LiveChess's words.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use shakmaty::Color;

use crate::api::{Snapshot, TableViews};
use crate::game::Medium;
use crate::table::{Phase, View};
use crate::time::Moment;

/// One client fails if a board has any other field than these.
#[derive(Serialize)]
pub struct EBoard {
    serialnr: String,
    pub source: Option<String>,
    state: &'static str,
    battery: Option<String>,
    comment: String,
    board: Option<String>,
    flipped: bool,
    clock: Option<Stamped>,
}

/// The times are in whole seconds.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Clock {
    white: u64,
    black: u64,
    /// This is true while White's clock runs, and false while Black's does.
    run: Option<bool>,
}

#[derive(Serialize)]
pub struct Stamped {
    #[serde(flatten)]
    clock: Clock,
    time: i64,
}

impl Clock {
    /// There is a clock only while the board answers and has a timed game that has begun.
    pub fn of(view: &View, now: Moment) -> Option<Self> {
        let seconds = |color| Some(view.clock.remaining(color, now)?.as_secs());
        let clock = Self {
            white: seconds(Color::White)?,
            black: seconds(Color::Black)?,
            run: view.clock.running().map(Color::is_white),
        };
        (view.connected && !matches!(view.phase, Phase::Setup | Phase::Ready)).then_some(clock)
    }

    pub fn stamped(self) -> Stamped {
        Stamped { clock: self, time: unix_ms() }
    }
}

pub fn unix_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

/// Returns each board that senses pieces, with the name by which clients know it. That is its serial number or, if
/// it has none of its own, its number in the hall.
pub fn named(boards: &TableViews) -> Vec<(String, Arc<Snapshot>)> {
    let mut taken = BTreeSet::new();
    let sensing =
        boards.snapshots().into_iter().filter(|(_, own)| own.board.defaults.rules.medium == Medium::Board);
    let name = |(number, own): (u32, Arc<Snapshot>)| {
        let serial = own.board.serial.or(own.hardware.serial).filter(|&serial| taken.insert(serial));
        (serial.map_or_else(|| number.to_string(), |serial| serial.to_string()), own)
    };
    sensing.map(name).collect()
}

pub fn eboards(boards: &TableViews, now: Moment) -> Vec<EBoard> {
    let describe = |(serialnr, snapshot): (String, Arc<Snapshot>)| {
        let Snapshot { board, hardware, view, .. } = &*snapshot;
        let port: Option<&PathBuf> =
            hardware.device.as_ref().or(board.device.as_ref()).filter(|port| view.connected || port.exists());
        EBoard {
            serialnr,
            source: port.map(|port| port.display().to_string()),
            state: match port {
                _ if view.connected => "ACTIVE",
                Some(_) => "NOTRESPONDING",
                None => "INACTIVE",
            },
            battery: hardware.battery.filter(|_| view.connected).map(|percent| format!("{percent}%")),
            comment: format!("Board {}", board.number),
            board: view.sensed.as_ref().map(ToString::to_string),
            flipped: view.is_turned,
            clock: Clock::of(view, now).map(Clock::stamped),
        }
    };
    named(boards).into_iter().map(describe).collect()
}
