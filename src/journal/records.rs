//! The stored form, version 1. These types are the format: add to them, and change nothing.
//!
//! A record that has an instant must call it `at`, because `retime.rs` finds instants by that name.

use serde::{Deserialize, Serialize};

use super::setups::{StoredHeading, StoredSetup};

#[derive(Serialize, Deserialize)]
pub struct Version {
    pub boardkeeper_journal: u32,
}

/// One line of the journal. It holds everything that one input led to, so a file that is cut between two
/// lines still gives a game that makes sense.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    pub t: u64,
    /// Who asked, if a request led to this line. Only the game's log depends on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<StoredActor>,
    pub events: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Record {
    Began {
        id: String,
        time: String,
        utc_offset_s: i32,
        at: u64,
        by: String,
        fen: String,
        turned: bool,
        setup: Box<StoredSetup>,
        /// The first release did not write this.
        #[serde(default)]
        grouped_by_event: bool,
    },
    Moves {
        keep: usize,
        moves: Vec<(String, u64)>,
    },
    Run {
        at: u64,
    },
    Gong {
        at: u64,
    },
    Edited(StoredHeading),
    Pause {
        at: u64,
        why: String,
    },
    Draw {
        at: u64,
        side: Side,
    },
    Declined {
        at: u64,
        side: Side,
        number: u32,
    },
    Resign {
        at: u64,
        side: Side,
    },
    ClaimFlag {
        at: u64,
        side: Side,
    },
    IllegalMove {
        side: Side,
        number: u32,
    },
    LoseByIllegalMove {
        at: u64,
        side: Side,
    },
    Clock {
        at: u64,
        side: Side,
        #[serde(default = "usual_lead_ms", skip_serializing_if = "is_usual_lead")]
        lead_ms: u64,
    },
    HandTo {
        at: u64,
        side: Side,
    },
    SetMoves {
        at: u64,
        side: Side,
        moves: u32,
    },
    OfficialTimes {
        at: u64,
        white_ms: u64,
        black_ms: u64,
        running: Option<Side>,
    },
    NoOfficialTimes {
        at: u64,
    },
    PausePoint {
        at: u64,
        ms: u64,
    },
    Mail {
        copies: Vec<String>,
    },
    Mailed {
        edition: u32,
        copy: String,
        sent: bool,
    },
    Agree {
        at: u64,
    },
    SetTime {
        at: u64,
        side: Side,
        ms: u64,
    },
    AddTime {
        at: u64,
        side: Side,
        ms: u64,
    },
    TakeTime {
        at: u64,
        side: Side,
        ms: u64,
    },
    Rewind {
        at: u64,
        plies: usize,
        keep_clocks: bool,
    },
    Break {
        at: u64,
        fen: String,
    },
    Carried {
        at: u64,
        board: u32,
    },
    Void {
        void: bool,
    },
    SetControl {
        at: u64,
        control: String,
    },
    Ended {
        at: u64,
        plies: usize,
        result: String,
        termination: String,
        reason: String,
    },
    Incident {
        at: u64,
        kind: String,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        lines: Option<StoredLines>,
    },
    Cleared {
        kind: String,
    },
    Action {
        at: u64,
        text: String,
        corrects: bool,
    },
    Sheets {
        copies: Vec<String>,
    },
    Filed {
        edition: u32,
    },
    Held {
        edition: u32,
        copy: String,
        job: i32,
        uuid: String,
    },
    Released {
        edition: u32,
        copy: String,
    },
    Done {
        edition: u32,
        copy: String,
        printed: bool,
    },
}

/// A press that is stored without a lead has this one.
fn usual_lead_ms() -> u64 {
    400
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_usual_lead(ms: &u64) -> bool {
    *ms == usual_lead_ms()
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum StoredActor {
    Bus {
        sender: String,
    },
    Arbiter {
        name: String,
    },
    Screen {
        name: String,
    },
    Console,
    Button,
    Daemon,
    /// A later version may know more ways to ask, and that must not keep its games from opening.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    White,
    Black,
}

/// The game that the arbiter has set up on a board, in a file of its own.
#[derive(Serialize, Deserialize)]
pub struct Next {
    pub boardkeeper_next_game: u32,
    pub at: u64,
    pub setup: StoredSetup,
}

/// The two lines of a doubt, which follow the first `after` plies. Their moves are written as in `Record::Moves`.
#[derive(Serialize, Deserialize)]
pub struct StoredLines {
    pub after: usize,
    pub recorded: Vec<String>,
    pub other: Vec<String>,
}
