//! How fast and how untidily the modelled hands play.
//!
//! The habits were seen in captures of a real board and in users' reports. Their rates are guesses.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Pace {
    /// One piece at a time, lifted and put down
    Careful,
    /// Slides, second thoughts and adjusted pieces
    Club,
    /// As club, at about two seconds a move, with replies that overlap
    Blitz,
    /// About a second a move, with pieces knocked over
    Scramble,
}

/// Times are in milliseconds, and chances in thousandths of the moves that allow the habit.
#[derive(Clone, Debug)]
pub struct Habits {
    /// From one release to the next lift.
    pub think: Range<u64>,
    /// A piece in the air.
    pub carry: Range<u64>,
    /// A hand that stays on a piece, on a square that it will leave again.
    pub rest: Range<u64>,
    pub slide: u32,
    pub rest_on_the_way: u32,
    pub drag_victim: u32,
    pub try_square: u32,
    pub adjust: u32,
    pub off_centre: u32,
    pub overlap: u32,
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
