//! Puts incidents into words. Each sentence says what happened and what to do, and follows "Board 4: ".

mod cluster;
mod equipment;

use std::fmt;

use super::{LinesInWords, Mismatch, MoveChange, Problem, Recovery, Reverted};
use crate::clock::span_in_words;
use crate::game::{NumberedMove, Score, Termination};
use crate::text::{counted, listed, player};

pub const BOARD_IS_SILENT: &str = "the board does not answer; check its cable";
pub const BOARD_IS_FAULTY: &str = "the board is faulty: it reports changes that no hand could make";

impl fmt::Display for Problem {
    #[expect(clippy::too_many_lines, reason = "this is a table with one row for each problem")]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::IllegalMove { color, fixes, is_paused } => {
                let first = if fixes.is_empty() { "the pieces are right again".to_owned() } else { fixes.to_string() };
                let (name, resume) = (player(*color), match (is_paused, fixes.is_empty()) {
                    (false, _) => "",
                    (true, false) => ", then resume",
                    (true, true) => ", so resume",
                });
                write!(f, "{name} has made an illegal move; {first}{resume}; if {name} completed it, give the penalty with illegal-move")
            }
            Self::Misplaced(fixes) => fixes.fmt(f),
            Self::Unpromoted(square) => {
                write!(f, "replace the pawn on {square} with the piece it is promoted to")
            }
            Self::Upset(fixes) if fixes.is_empty() => {
                write!(f, "the pieces are right again; resume the game")
            }
            Self::Upset(fixes) => write!(f, "{fixes}, then resume; or accept the board as it stands"),
            Self::PiecesReset(reverted) => write!(
                f,
                "the pieces are being set up again{reverted}; set the result, or put the pieces back and resume"
            ),

            Self::IllegalFirstMove(fixes) => {
                write!(f, "the game has not begun, and the pieces show no legal move; {fixes}")
            }
            Self::PlayedOnUnrecorded => f.write_str(
                "the players have gone on after an illegal move, so no move is being recorded; set the \
                 pieces up, and have them begin again",
            ),
            Self::WrongSetUp(fixes) => write!(
                f,
                "the players have begun from a wrong start position, so no move is being recorded; have them \
                 take their moves back, {fixes}"
            ),
            Self::BoardSideways => f.write_str(
                "the players have begun with the board sideways, so no move is being recorded; turn it so \
                 that each has a light corner square on the right, and have them begin again",
            ),

            Self::TwoLines { lines, ruling_waits } => {
                let LinesInWords { recorded, other, .. } = &lines.words;
                let then = if *ruling_waits { ", before the game can end" } else { "" };
                write!(
                    f,
                    "ask the players whether they played {recorded}, as recorded, or {other}; give their answer \
                     with pick-line{then}"
                )
            }
            Self::MoveOrSignal(m) => {
                write!(f, "ask the players whether {m} was a move, as recorded, or half of the kings' signal")
            }
            Self::EndingNotConfirmed(Some(last)) => write!(
                f,
                "the game ends if {last} was played, but the pieces did not stay; put them back, or rewind, or \
                 set the result"
            ),
            Self::EndingNotConfirmed(None) => f.write_str(
                "the game is about to end, but its moves are in doubt; put the pieces back, or rewind, or set the \
                 result",
            ),
            Self::MoveChanged { original, stood, change } => write!(
                f,
                "{original} stood for {} s and was then {change}; if it had been released, rewind and have \
                 it played",
                stood.as_secs()
            ),
            Self::LateChangeRefused(original) => write!(
                f,
                "{original} was changed late, which would end the game, so it stays and the clocks are \
                 stopped; have it put back and resume, or rewind"
            ),

            Self::SignalOrStep => f.write_str(
                "the kings stand side by side in the centre; set the result if that is a signal, or else \
                 have the illegal move put back and resume",
            ),
            Self::DrawBarred { until_move } => write!(
                f,
                "the kings show a draw, which is barred {}; have them put back and resume, or set the result",
                how_long_barred(*until_move)
            ),
            Self::SignalChanged { recorded, shown } => write!(
                f,
                "the result is recorded as {recorded}, but the kings now show {shown}; ask the players, and \
                 set the result if it is wrong"
            ),

            Self::Flag { color, button_may_be_dead, fixes } => {
                let cause = if *button_may_be_dead { ", perhaps because of a dead clock button" } else { "" };
                write!(f, "{}'s flag has fallen{cause}", player(*color))?;
                if fixes.is_empty() {
                    return write!(f, "; resume to rule it, or add time");
                }
                write!(
                    f,
                    " while the board differs from the game; accept the board if a move was made, or else \
                     {fixes} and resume"
                )
            }
            Self::FlagOrMove { m, within } => write!(
                f,
                "{}'s flag fell within the same {} ms in which {m} was made, so the board cannot tell which \
                 came first; accept the board and resume if the move counts, or else set the result",
                player(m.number.color),
                within.as_millis()
            ),
            Self::ControlOverrun { color, control } => write!(
                f,
                "{} has used more time than {control} allows; check both clocks, set them with set-time, and \
                 resume",
                player(*color)
            ),
            Self::OfficialFlag(color) => write!(
                f,
                "the DGT clock shows that {}'s flag has fallen; set the result, or correct that clock",
                player(*color)
            ),
            Self::EndedAfterOfficialFlag(color) => write!(
                f,
                "the game has ended on the board, but {}'s flag had fallen on the DGT clock; resume to let \
                 the moves decide, or set the result",
                player(*color)
            ),
            Self::NoOfficialClock => f.write_str(
                "the DGT clock is the official one, but the board reports no clock, so no times are being \
                 recorded; check the clock's cable, and that it is switched on",
            ),
            Self::ClockNotPressed(first) => {
                let (owner, opponent, number) = (player(first.color), player(!first.color), first.number);
                write!(
                    f,
                    "{owner}'s clock button has not been pressed from move {number} on, so {owner}'s clock \
                     has also run during {opponent}'s moves; check the button, and correct the times"
                )
            }
            Self::Absent { color, limit, both_may_be } => {
                let (absent, limit, forfeit) =
                    (player(*color), span_in_words(*limit), Score::Forfeit(Some(!*color)));
                let both = if *both_may_be { ", or -/- if both are" } else { "" };
                write!(
                    f,
                    "{absent} has not moved in the default time of {limit}; set the result {forfeit} if \
                     {absent} is absent{both}"
                )
            }
            Self::MateUnproven(winner) => write!(
                f,
                "check that {} could still mate by some legal moves; if not, set the result to a draw",
                player(*winner)
            ),
            Self::ForcedMateUnproven(winner) => write!(
                f,
                "check whether {} could have forced mate; if so, set the result to {}",
                player(*winner),
                Score::Win(*winner)
            ),
            Self::MayDraw(Termination::Fivefold) => f.write_str(
                "the same position has stood five times; if that was on consecutive moves, you may set the \
                 result to a draw",
            ),
            Self::MayDraw(_) => f.write_str(
                "each side has made 75 moves with no capture and no pawn move; you may set the result to a draw",
            ),
            Self::FlagClaimInDoubt(color) => write!(
                f,
                "{} claims a win on time, but a move or a press of the clock may have gone unseen; set the \
                 result if the claim is right, or else resume",
                player(*color)
            ),
            Self::CalledBy(color) => {
                write!(
                    f,
                    "{} has stopped the clocks and calls you; resume when it is settled",
                    player(*color)
                )
            }

            Self::BoardSilent => f.write_str(BOARD_IS_SILENT),
            Self::DaemonRestarted => {
                f.write_str("the daemon was restarted, and the board has not answered yet; check its cable")
            }
            Self::TableReloaded => f.write_str(
                "boardkeeper failed at this board and reloaded the game; check the moves, resume, and report \
                 the fault",
            ),
            Self::Carried => f.write_str("the game has been moved to this board; set its position up, and resume"),
            Self::BoardBack(recovery, Some(mismatch)) => write!(f, "{recovery}; {mismatch}"),
            Self::BoardBack(recovery, None) => write!(f, "{recovery}; resume when the players are ready"),
            Self::FaultyBoard(None) => {
                write!(f, "{BOARD_IS_FAULTY}; check its cable and power, or use a spare")
            }
            Self::FaultyBoard(Some(reverted)) => write!(
                f,
                "{BOARD_IS_FAULTY}{reverted}; check its cable and power, or use a spare, and then check the \
                 moves and resume"
            ),
            Self::Equipment(fault) => fault.fmt(f),
            Self::Described(described) => f.write_str(&described.text),
Self::Recorded { text, .. } => f.write_str(text),
        }
    }
}

/// Says for how long a draw cannot be agreed, as in "until both have made move 30".
pub fn how_long_barred(until_move: Option<u32>) -> String {
    until_move.map_or("in this event".to_owned(), |number| format!("until both have made move {number}"))
}

impl fmt::Display for MoveChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::To(new) => write!(f, "changed to {new}"),
            Self::TakenBack => f.write_str("taken back"),
            Self::MadeIllegal => f.write_str("made part of an illegal move"),
        }
    }
}

/// Gives a clause such as ", so 4.Ng1 is struck out", or nothing if no move was changed.
impl fmt::Display for Reverted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clause = |(moves, what): (&Vec<NumberedMove>, &str)| {
            let verb = if moves.len() == 1 { "is" } else { "are" };
            let moves: Vec<_> = moves.iter().map(NumberedMove::to_string).collect();
            (!moves.is_empty()).then(|| format!("{} {verb} {what}", listed(&moves)))
        };
        let changes = [(&self.struck, "struck out"), (&self.restored, "put back on the record")];
        let clauses: Vec<_> = changes.into_iter().filter_map(clause).collect();
        if clauses.is_empty() { Ok(()) } else { write!(f, ", so {}", listed(&clauses)) }
    }
}

impl fmt::Display for Recovery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AlsoPaused => f.write_str("the board answers again"),
            Self::TooLong { lasted, plies: 0 } => write!(f, "the board was out for {} s", lasted.as_secs()),
            Self::TooLong { lasted, plies } => write!(
                f,
                "the board was out for {} s, and its memory has added {} to the game",
                lasted.as_secs(),
                counted(*plies as u64, "half-move")
            ),
            Self::TooMuchChanged(lasted) => {
                write!(f, "the board was out for {} s, and too much has changed", lasted.as_secs())
            }
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fixes = &self.fixes;
        match &self.explained_by {
            Some(line) => write!(f, "accept the board if {line} was played, or else {fixes}"),
            None => write!(f, "{fixes}, or accept the board as it stands"),
        }
    }
}
