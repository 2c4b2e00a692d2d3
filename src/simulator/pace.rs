//! How fast and how untidily the simulated players move.
//!
//! The habits were seen in recordings of a real board and in users' reports. How often each occurs is a
//! guess.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Pace {
    /// The players lift one piece at a time and put it down cleanly
    Careful,
    /// The players sometimes slide pieces, adjust them, or try a square and change their minds
    Club,
    /// Like club, but at about two seconds a move, and a reply may begin before the move is finished
    Blitz,
    /// Like blitz, but at about one second a move, and more pieces are knocked over
    Scramble,
}

/// Each range is a time in milliseconds. Each number is a chance, in thousandths of the occasions on which
/// the habit is possible.
#[derive(Clone, Debug)]
pub struct Habits {
    /// The time from the end of one move to the start of the next.
    pub think: Range<u64>,
    /// The time for which a piece is in the air.
    pub carry: Range<u64>,
    /// The time for which a piece rests on a square that it will leave again.
    pub rest: Range<u64>,
    /// The chance that a piece is slid across the squares instead of lifted over them.
    pub slide: u32,
    /// The chance that a sliding piece rests on a square that it crosses.
    pub rest_on_the_way: u32,
    /// The chance that a captured piece is dragged over a neighbouring square.
    pub drag_victim: u32,
    /// The chance that the player first tries the piece on another square.
    pub try_square: u32,
    /// The chance that the player adjusts a piece before moving.
    pub adjust: u32,
    /// The chance that a nearby piece is pushed off-centre and goes unsensed for up to five plies.
    pub off_centre: u32,
    /// The chance that a reply begins before the move is finished.
    pub overlap: u32,
    /// The chance that a nearby piece is knocked over and put back.
    pub knock_over: u32,
}

impl Pace {
    pub fn habits(self) -> Habits {
        let careful = Habits {
            think: 1500..20_000,
            carry: 270..700,
            rest: 500..2500,
            slide: 0,
            rest_on_the_way: 0,
            drag_victim: 0,
            try_square: 0,
            adjust: 0,
            off_centre: 0,
            overlap: 0,
            knock_over: 0,
        };
        let club = Habits {
            think: 500..20_000,
            slide: 300,
            rest_on_the_way: 150,
            drag_victim: 200,
            try_square: 30,
            adjust: 40,
            off_centre: 5,
            ..careful.clone()
        };
        let blitz = Habits {
            think: 200..2800,
            carry: 150..400,
            rest: 300..2000,
            try_square: 10,
            adjust: 20,
            overlap: 50,
            knock_over: 10,
            ..club.clone()
        };
        match self {
            Self::Careful => careful,
            Self::Club => club,
            Self::Blitz => blitz,
            Self::Scramble => Habits { think: 100..1400, overlap: 170, knock_over: 20, ..blitz },
        }
    }
}
