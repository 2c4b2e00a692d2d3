//! Everything that the arbiter can be called for, with the facts of each case.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Color, Square};

use super::{Described, EquipmentFault, IncidentKind, LinesInWords, TwoLines};
use crate::clock::TimeControl;
use crate::game::{MoveLine, MoveNumber, NumberedMove, Score, Termination};
use crate::reading::Fixes;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The player on move has put a piece where no legal move would. If the opponent has answered, the game
    /// `is_paused`.
    IllegalMove {
        color: Color,
        fixes: Fixes,
        is_paused: bool,
    },
    /// Pieces of one side stand where the game does not have them, and it does not look like a move.
    Misplaced(Fixes),
    /// A pawn has reached the last rank and has not been exchanged.
    Unpromoted(Square),
    /// Pieces of both sides are misplaced. The fixes are empty once they have been put right.
    Upset(Fixes),
    /// The players are setting the pieces up again without having shown a result.
    PiecesReset(Reverted),

    /// The pieces show no legal move, and so the game has not begun.
    IllegalFirstMove(Fixes),
    /// The players have gone on for several moves after such an illegal move.
    PlayedOnUnrecorded,
    /// The players have begun from a wrong start position, which these fixes would have mended.
    WrongSetUp(Fixes),
    BoardSideways,

    /// Another line fits the squares about as well. If the game would end by it, the ruling waits.
    TwoLines {
        lines: Box<TwoLines>,
        ruling_waits: bool,
    },
    /// A king went to the centre shortly before the kings' signal.
    MoveOrSignal(NumberedMove),
    /// This last move ends the game, but its pieces did not stay long enough to confirm it.
    EndingNotConfirmed(Option<NumberedMove>),
    MoveChanged {
        original: NumberedMove,
        stood: Duration,
        change: MoveChange,
    },
    /// This move was changed late into one that would end the game, so it stays on the record.
    LateChangeRefused(NumberedMove),

    /// The kings' signal may as well be one king's illegal step.
    SignalOrStep,
    /// The kings show a draw, which is barred until both players have made this move, or altogether.
    DrawBarred {
        until_move: Option<u32>,
    },
    /// The kings have come to show another result than the one that was ruled.
    SignalChanged {
        recorded: Score,
        shown: Score,
    },

    /// A flag has fallen and is left to the arbiter. The fixes say how the board differs from the game.
    Flag {
        color: Color,
        button_may_be_dead: bool,
        fixes: Fixes,
    },
    /// A flag fell and this move was made `within` one round of polling, so nobody knows which came first.
    FlagOrMove {
        m: NumberedMove,
        within: Duration,
    },
    /// A player has already used more time than a corrected time control allows.
    ControlOverrun {
        color: Color,
        control: TimeControl,
    },
    /// The official DGT clock shows that this player's time is gone.
    OfficialFlag(Color),
    /// The moves end the game, but this player's flag had already fallen on the official DGT clock.
    EndedAfterOfficialFlag(Color),
    /// The DGT clock is the official one, and the board reports none.
    NoOfficialClock,
    /// The clock button has not been pressed from this move on.
    ClockNotPressed(MoveNumber),
    /// A player has not moved within the default time. The opponent may not have moved either.
    Absent {
        color: Color,
        limit: Duration,
        both_may_be: bool,
    },
    /// The search could not tell whether this player, who has won, could still have mated.
    MateUnproven(Color),
    /// The game is drawn because the search found no forced mate for this player, but there may be a long one.
    ForcedMateUnproven(Color),
    /// The game has come to fivefold repetition or 75 moves, under rules that leave that to the arbiter.
    MayDraw(Termination),
    CalledBy(Color),
    /// This player claims the opponent's flag, but the board or a clock button may be to blame for its fall.
    FlagClaimInDoubt(Color),

    BoardSilent,
    DaemonRestarted,
    /// A bug stopped this table, and its game was reloaded from the journal.
    TableReloaded,
    /// The game has been moved to this board.
    Carried,
    /// The board answers again, but the game cannot go on by itself.
    BoardBack(Recovery, Option<Mismatch>),
    /// The board reports what no hand could do. During a game, this says how the moves were changed.
    FaultyBoard(Option<Reverted>),
    Equipment(EquipmentFault),

    /// The incident is on another computer's board.
    Described(Box<Described>),
    /// A journal keeps only an incident's kind, the sentence that the arbiter was given, and any lines to pick from.
    Recorded {
        kind: IncidentKind,
        text: String,
        lines: Option<Box<TwoLines>>,
    },
}

/// What became of a move that had stood for a long time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveChange {
    To(NumberedMove),
    TakenBack,
    MadeIllegal,
}

/// How the record was changed when it went back to the moves that were beyond suspicion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reverted {
    pub struck: Vec<NumberedMove>,
    pub restored: Vec<NumberedMove>,
}

/// Why a game stays paused although its board answers again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recovery {
    /// Something other than the outage has stopped the clocks too.
    AlsoPaused,
    /// The outage `lasted` so long that the players may have left. This many plies were recovered.
    TooLong {
        lasted: Duration,
        plies: usize,
    },
    TooMuchChanged(Duration),
}

/// How the board differs from a paused game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub fixes: Fixes,
    /// These legal moves would lead from the game to the board, if any do.
    pub explained_by: Option<MoveLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// Something needs attention, but the moves and the result are not in question.
    Notice,
    /// The moves, the times or the result may be wrong. The clocks are not stopped for it.
    Doubt,
    /// A game in progress is paused until the arbiter has dealt with it.
    StopsPlay,
}

/// A command that can resolve an incident.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cure {
    Resume,
    AcceptBoard,
    Rewind,
    AddTime,
    SetTime,
    SetResult,
    IllegalMove,
    UseSpare,
    Reprint,
    Dismiss,
    PickLine,
}

impl Problem {
    pub fn kind(&self) -> IncidentKind {
        use IncidentKind as Kind;
        match self {
            Self::IllegalMove { .. }
            | Self::Misplaced(_)
            | Self::Unpromoted(_)
            | Self::Upset(_)
            | Self::PiecesReset(_)
            | Self::IllegalFirstMove(_)
            | Self::PlayedOnUnrecorded
            | Self::WrongSetUp(_)
            | Self::BoardSideways => Kind::Position,
            Self::TwoLines { .. } | Self::MoveOrSignal(_) | Self::EndingNotConfirmed(_) => Kind::DoubtfulMove,
            Self::MoveChanged { .. } | Self::LateChangeRefused(_) => Kind::MoveChanged,
            Self::SignalOrStep | Self::DrawBarred { .. } | Self::SignalChanged { .. } => Kind::KingsSignal,
            Self::Flag { .. }
            | Self::FlagOrMove { .. }
            | Self::ControlOverrun { .. }
            | Self::EndedAfterOfficialFlag(_) => Kind::Flag,
            Self::OfficialFlag(_) | Self::NoOfficialClock => Kind::OfficialClock,
            Self::ClockNotPressed(_) => Kind::ClockButton,
            Self::Absent { .. } => Kind::DefaultTime,
            Self::MateUnproven(_) | Self::ForcedMateUnproven(_) => Kind::Unproven,
            Self::MayDraw(_) => Kind::MayDraw,
            Self::CalledBy(_) | Self::FlagClaimInDoubt(_) => Kind::Call,
            Self::BoardSilent
            | Self::DaemonRestarted
            | Self::TableReloaded
            | Self::Carried
            | Self::BoardBack(..) => Kind::Outage,
            Self::FaultyBoard(_) => Kind::FaultyBoard,
            Self::Equipment(fault) => fault.kind(),
            Self::Described(described) => described.kind,
            Self::Recorded { kind, .. } => *kind,
        }
    }

    pub fn severity(&self) -> Severity {
        use IncidentKind as Kind;
        match (self, self.kind()) {
            (Self::Described(described), _) => described.severity,
            (Self::Equipment(_) | Self::FaultyBoard(None), _)
            | (
                _,
                Kind::Printer
                | Kind::Storage
                | Kind::Mail
                | Kind::Speech
                | Kind::Broadcast
                | Kind::DefaultTime
                | Kind::MayDraw,
            ) => Severity::Notice,
            (
                Self::IllegalMove { is_paused: true, .. }
                | Self::Upset(_)
                | Self::PiecesReset(_)
                | Self::TwoLines { ruling_waits: true, .. }
                | Self::EndingNotConfirmed(_)
                | Self::LateChangeRefused(_)
                | Self::SignalOrStep
                | Self::DrawBarred { .. },
                _,
            )
            | (_, Kind::Flag | Kind::Call | Kind::Outage | Kind::FaultyBoard) => Severity::StopsPlay,
            _ => Severity::Doubt,
        }
    }

    /// Returns the commands that can resolve this, the likeliest first. There are none if it is
    /// resolved by putting the pieces or the network right.
    pub fn cures(&self) -> &[Cure] {
        use Cure::{
            AcceptBoard, AddTime, Dismiss, IllegalMove, PickLine, Reprint, Resume, Rewind, SetResult,
            SetTime, UseSpare,
        };
        use IncidentKind as Kind;
        if let Self::Described(described) = self {
            return &described.cures;
        }
        let is_paused = self.severity() == Severity::StopsPlay;
        match (self.kind(), is_paused) {
            (_, true) if matches!(self, Self::IllegalMove { .. }) => &[IllegalMove, Resume, AcceptBoard],
            (_, false) if matches!(self, Self::IllegalMove { .. }) => &[IllegalMove],
            (Kind::Position, true) => &[Resume, AcceptBoard, SetResult],
            (Kind::Position, false) | (Kind::Cluster, _) => &[],
            (_, true) if self.lines().is_some() => &[PickLine, Resume, Rewind, SetResult],
            (_, false) if self.lines().is_some() => &[PickLine, Dismiss, Rewind],
            (Kind::DoubtfulMove | Kind::MoveChanged, true) => &[Resume, Rewind, SetResult],
            (Kind::DoubtfulMove | Kind::MoveChanged, false) => &[Dismiss, Rewind],
            (Kind::KingsSignal, true) => &[SetResult, Resume],
            (
                Kind::KingsSignal | Kind::Unproven | Kind::DefaultTime | Kind::OfficialClock | Kind::MayDraw,
                _,
            ) => &[SetResult, Dismiss],
            (Kind::Flag, _) => &[Resume, AddTime, SetTime, AcceptBoard],
            (Kind::ClockButton, _) => &[SetTime, Dismiss],
            (Kind::Call, _) => &[Resume, IllegalMove, SetResult],
            (Kind::Outage | Kind::FaultyBoard, true) => &[Resume, AcceptBoard, UseSpare],
            (Kind::Printer, _) => &[Reprint, Dismiss],
            (
                Kind::Outage
                | Kind::FaultyBoard
                | Kind::Storage
                | Kind::Mail
                | Kind::Speech
                | Kind::Broadcast
                | Kind::Battery
                | Kind::UnusableBoard,
                _,
            ) => &[Dismiss],
        }
    }

    /// Returns the lines between which the arbiter can pick, if this is a doubt in a game on this computer.
    pub fn lines(&self) -> Option<&TwoLines> {
        match self {
            Self::TwoLines { lines, .. } => Some(lines),
            Self::Recorded { lines, .. } => lines.as_deref(),
            _ => None,
        }
    }

    pub fn lines_in_words(&self) -> Option<&LinesInWords> {
        match self {
            Self::Described(described) => described.lines.as_ref(),
            problem => problem.lines().map(|lines| &lines.words),
        }
    }

    /// A missing font can wait until the round is over, so it must not look like a call.
    pub fn is_quiet(&self) -> bool {
        match self {
            Self::Described(described) => described.is_quiet,
            problem => matches!(problem, Self::Equipment(EquipmentFault::NoFontFor { .. })),
        }
    }

    /// Returns the squares that the arbiter should look at.
    pub fn squares(&self) -> Bitboard {
        match self {
            Self::IllegalMove { fixes, .. }
            | Self::Misplaced(fixes)
            | Self::Upset(fixes)
            | Self::IllegalFirstMove(fixes)
            | Self::WrongSetUp(fixes)
            | Self::Flag { fixes, .. }
            | Self::BoardBack(_, Some(Mismatch { fixes, .. })) => fixes.squares(),
            Self::Described(described) => described.squares,
            Self::Unpromoted(square) => (*square).into(),
            _ => Bitboard::EMPTY,
        }
    }

    /// Returns the player whom this is about, if it is about one.
    pub fn color(&self) -> Option<Color> {
        match self {
            Self::IllegalMove { color, .. }
            | Self::ForcedMateUnproven(color)
            | Self::FlagClaimInDoubt(color)
            | Self::Flag { color, .. }
            | Self::ControlOverrun { color, .. }
            | Self::Absent { color, .. }
            | Self::OfficialFlag(color)
            | Self::EndedAfterOfficialFlag(color)
            | Self::MateUnproven(color)
            | Self::CalledBy(color)
            | Self::ClockNotPressed(MoveNumber { color, .. }) => Some(*color),
            Self::MoveChanged { original: m, .. }
            | Self::FlagOrMove { m, .. }
            | Self::LateChangeRefused(m)
            | Self::MoveOrSignal(m) => Some(m.number.color),
            Self::Described(described) => described.color,
            _ => None,
        }
    }
}
