//! The arbiter's answer to a doubt between two lines of moves.

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Position};

use super::command::Refusal;
use crate::game::{
    Ending, Entry, Game, Incident, IncidentKind, MoveNumber, Problem, Termination, TwoLines, WhichLine,
};
use crate::reading::Step;
use crate::text::listed;
use crate::time::Moment;

const RECORD_CHANGED: &str = "the record has been changed since the doubt arose";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pick {
    pub line: WhichLine,
    /// The move at which the two lines part. It is needed only if the game has several doubts.
    pub at: Option<MoveNumber>,
}

impl Pick {
    /// Takes the line and the move as they are typed. The move may be empty.
    pub fn parse(line: &str, at: &str) -> Result<Self, String> {
        Ok(Self {
            line: WhichLine::parse(line)?,
            at: (!at.trim().is_empty()).then(|| at.parse()).transpose()?,
        })
    }

    pub fn typed(self) -> (String, String) {
        (self.line.to_string(), self.at.map(MoveNumber::typed).unwrap_or_default())
    }

    /// Closes the doubt, and puts the other line on the record if that is picked. The later moves and any result
    /// stay. If the moves have changed, this returns how many plies were left as they were.
    pub(super) fn apply(self, game: &mut Game, now: Moment) -> Result<Option<usize>, Refusal> {
        let asked = self.find(game)?;
        let is_other = |open: &&Incident| {
            open.kind() == IncidentKind::DoubtfulMove && open.problem.lines() != Some(asked)
        };
        let other_doubts: Vec<_> = game.incidents().open().iter().filter(is_other).cloned().collect();
        let lines = as_now_recorded(asked, game).ok_or_else(|| refusal(RECORD_CHANGED, asked))?;
        let is_changed = (self.line == WhichLine::Other) == (lines == *asked);
        if is_changed {
            let steps = steps_with_the_other_line(game, &lines)?;
            game.note_correction(
                now,
                format!("{} picked in place of {}", lines.words.other, lines.words.recorded),
            );
            replace_moves(game, lines.after, steps);
        } else {
            game.note(now, format!("{} confirmed", lines.words.recorded));
        }
        game.clear(|kind| kind == IncidentKind::DoubtfulMove);
        for Incident { at, problem } in other_doubts {
            let problem = if is_changed { after_the_change(problem, &lines, game) } else { Some(problem) };
            if let Some(problem) = problem {
                game.raise_incident(at, problem);
            }
        }
        Ok(is_changed.then_some(lines.after))
    }

    pub(super) fn find(self, game: &Game) -> Result<&TwoLines, Refusal> {
        let open: Vec<_> = game.incidents().open().iter().filter_map(|open| open.problem.lines()).collect();
        let mut meant = open.iter().filter(|lines| self.at.is_none_or(|at| at == lines.words.at));
        let moves = || listed(&open.iter().map(|lines| lines.words.at.typed()).collect::<Vec<_>>());
        match (meant.next(), meant.next()) {
            _ if open.is_empty() => {
                Err(Refusal::WrongPhase("the game has no doubt between two lines".into()))
            }
            (None, _) => {
                Err(Refusal::BadArgument(format!("no doubt begins at that move, only at {}", moves())))
            }
            (_, Some(_)) if self.at.is_none() => {
                Err(Refusal::BadArgument(format!("the game has doubts at {}; say which with --at", moves())))
            }
            (Some(lines), _) => Ok(lines),
        }
    }
}

/// Later moves can make the reader change over to the other line after it has raised its doubt. The two lines are
/// then exchanged. This returns `None` if the record has neither.
fn as_now_recorded(lines: &TwoLines, game: &Game) -> Option<TwoLines> {
    if is_on_record(lines.after, &lines.recorded, game) {
        return Some(lines.clone());
    }
    let before =
        is_on_record(lines.after, &lines.other, game).then(|| game.record().position_before(lines.after))?;
    TwoLines::new(lines.after, &before, &lines.other, &lines.recorded)
}

fn refusal(reason: &str, lines: &TwoLines) -> Refusal {
    Refusal::WrongPhase(format!("{reason}; rewind to before {}, and enter the moves", lines.words.at.typed()))
}

/// Returns the other line and the recorded moves that follow it, unless the game could not have gone on so.
fn steps_with_the_other_line(game: &Game, lines: &TwoLines) -> Result<Vec<Step>, Refusal> {
    let refuse = |reason: &str| Err(refusal(reason, lines));
    if lines.after < game.record().floor() {
        return refuse(RECORD_CHANGED);
    }
    let (before, rest) = game.plies().split_at(lines.after);
    let (replaced, later) = rest.split_at(lines.recorded.len());
    // The lines take their times from the end backwards, so that the later moves keep their clocks.
    let earliest = before.last().map_or(game.opening().at, |ply| ply.step.at);
    let times = replaced.iter().rev().map(|ply| ply.step.at).chain(std::iter::repeat(earliest));
    let mut steps: Vec<_> = lines.other.iter().rev().zip(times).map(|(&m, at)| Step { m, at }).collect();
    steps.reverse();
    steps.extend(later.iter().map(|ply| ply.step));

    let start = game.record().position_before(lines.after);
    if steps.iter().try_fold(start, |position, step| position.play(step.m).ok()).is_none() {
        return refuse("the later moves are not legal after the other line");
    }
    let mut tried = game.clone();
    tried.enter(Entry::Moves { keep: lines.after, steps: steps.clone() });
    if tried.plies().len() < lines.after + steps.len() {
        return refuse("with the other line, the game would have ended before its last move");
    }
    // A ruling is never revised, so it must still follow from the moves.
    let cause = |game: &Game| Some(game.verdict(game.ending()?.at)?.cause);
    if cause(&tried) != cause(game) || result_may_differ(game, tried.position()) {
        return refuse("with the other line, the game would not have ended as it did");
    }
    Ok(steps)
}

/// Some results depend on whether a player could still mate, and so may not hold in another last `position`.
fn result_may_differ(game: &Game, position: &Chess) -> bool {
    use Termination::{DeadPosition, IllegalMove, Resignation, Time};
    game.ending().is_some_and(|ending| {
        matches!(ending.termination, DeadPosition | IllegalMove | Resignation | Time)
            && position.board() != game.position().board()
            && ending.score.winner().is_none_or(|winner| position.has_insufficient_material(winner))
    })
}

/// A game that has ended keeps its result, and gets new sheets.
fn replace_moves(game: &mut Game, keep: usize, steps: Vec<Step>) {
    game.enter(Entry::Moves { keep, steps });
    if let Some(ending) = game.ending().cloned() {
        game.conclude(Ending { plies: game.plies().len(), ..ending });
    }
}

/// Returns a doubt as it stands now that the other line of `picked` is on the record. One about the moves that
/// were replaced is settled with them, and a later one may have new move numbers.
fn after_the_change(problem: Problem, picked: &TwoLines, game: &Game) -> Option<Problem> {
    let Some(lines) = problem.lines().filter(|lines| lines.after + lines.recorded.len() > picked.after)
    else {
        return Some(problem);
    };
    let after =
        lines.after.checked_sub(picked.after + picked.recorded.len())? + picked.after + picked.other.len();
    if after == lines.after {
        return Some(problem);
    }
    let lines = TwoLines::new(after, &game.record().position_before(after), &lines.recorded, &lines.other)?;
    let ruling_waits = matches!(problem, Problem::TwoLines { ruling_waits: true, .. });
    Some(Problem::TwoLines { lines: Box::new(lines), ruling_waits })
}

fn is_on_record(after: usize, moves: &[Move], game: &Game) -> bool {
    let plies = game.plies().get(after..after + moves.len());
    plies.is_some_and(|plies| plies.iter().map(|ply| ply.step.m).eq(moves.iter().copied()))
}
