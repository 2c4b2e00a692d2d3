//! How a game's journal and trace become a copy on another computer.
//!
//! A copy has the same lines as its original, with every instant on the copying computer's clock. So whatever reads
//! a journal can read a copy, and the game can go on there.

use serde::{Deserialize, Serialize};

use crate::api::ComputerName;
use crate::time::{Moment, Shift};
use crate::{journal, trace};

/// What the owner has added to a game's files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameLines {
    pub journal: Piece,
    pub trace: Piece,
    /// This is the checksum of the whole journal so far. A power cut can take lines from the owner that the log has.
    pub checksum: u32,
    /// The owner's clock showed this last before it booted. A clock can jump at a boot, and at no other time.
    pub before_boot: Moment,
}

/// Whole lines from the owner's file, with their place in it. A piece that starts at zero replaces the copy.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Piece {
    pub start: u64,
    pub end: u64,
    pub text: String,
}

/// What the log has of one game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameState {
    pub owner: ComputerName,
    pub term: u32,
    pub journal: Extent,
    pub trace: Extent,
    pub checksum: u32,
    /// The owner's instants after each of these get that shift. It is fixed when it is first needed, because the
    /// times on the chess clocks are differences between instants and must come out exactly.
    shifts: Vec<(Moment, Shift)>,
    /// The shifts were worked out in the boot of ours that followed this time.
    our_boot: Moment,
    /// The owner sent the last lines at this time on its clock.
    last_sent: Moment,
    /// The journal was last sent from its start in this entry of the log.
    pub sent_whole_in: u64,
}

/// How lines have reached this computer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrival {
    /// This is on the owner's clock.
    pub sent: Moment,
    /// This takes the owner's clock to ours.
    pub shift: Shift,
    /// Our clock showed this last before we booted.
    pub our_boot: Moment,
}

/// The lengths can differ, because a shifted instant may have more digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    pub original: u64,
    copy: u64,
}

/// What is to be written to a copy.
#[derive(Debug)]
pub struct CopyChange {
    pub journal: FileChange,
    pub trace: FileChange,
}

#[derive(Debug)]
pub struct FileChange {
    pub offset: u64,
    pub bytes: Vec<u8>,
}

impl GameState {
    pub fn new(owner: ComputerName, term: u32) -> Self {
        Self {
            owner,
            term,
            journal: Extent::default(),
            trace: Extent::default(),
            checksum: 0,
            shifts: Vec::new(),
            our_boot: Moment::default(),
            last_sent: Moment::default(),
            sent_whole_in: 0,
        }
    }

    /// Notes lines that this computer sent itself.
    pub fn note_own(&mut self, lines: &GameLines) {
        (self.journal.original, self.trace.original) = (lines.journal.end, lines.trace.end);
        self.checksum = lines.checksum;
    }

    /// Whether the copy's instants can be compared with our clock, which may have jumped when we booted.
    pub fn is_on_our_clock(&self, our_boot: Moment) -> bool {
        self.our_boot == our_boot
    }

    /// Returns `None` if the lines do not follow those that we have. `was_over` says whether the copy has a result.
    pub fn add(
        &mut self,
        lines: &GameLines,
        Arrival { sent, shift, our_boot }: Arrival,
        was_over: impl FnOnce() -> bool,
    ) -> Option<CopyChange> {
        let offsets = [self.journal.offset_for(&lines.journal)?, self.trace.offset_for(&lines.trace)?];
        // After any computer has booted, an owner sends the whole game with its next lines. If our clock has jumped
        // ahead, the old shift would make them look older than they are, and the broadcast would be early.
        if offsets == [0, 0]
            && std::mem::replace(&mut self.our_boot, our_boot) != our_boot
            && self.shifts.last().is_some_and(|&(_, old)| sent + old < sent + shift)
        {
            if was_over() {
                self.shifts.push((self.last_sent, shift));
            } else {
                self.shifts.clear();
            }
        }
        if self.shifts.last().is_none_or(|&(since, _)| since < lines.before_boot) {
            self.shifts.push((lines.before_boot, shift));
        }
        self.last_sent = sent;
        let time = |at: Moment| {
            let own = self.shifts.iter().rfind(|&&(since, _)| since < at).or(self.shifts.first());
            at + own.map_or(shift, |&(_, shift)| shift)
        };
        let change = CopyChange {
            journal: FileChange { offset: offsets[0], bytes: journal::retimed(&lines.journal.text, &time) },
            trace: FileChange { offset: offsets[1], bytes: trace::retimed(&lines.trace.text, &time) },
        };
        self.note_own(lines);
        (self.journal.copy, self.trace.copy) = (change.journal.end(), change.trace.end());
        Some(change)
    }
}

impl Extent {
    fn offset_for(self, piece: &Piece) -> Option<u64> {
        if piece.start == 0 { Some(0) } else { (piece.start == self.original).then_some(self.copy) }
    }
}

impl FileChange {
    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }
}
