//! Works out the result that a verdict gives under the game's rules.

use shakmaty::{Color, Position};

use super::official_clock;
use crate::game::{Cause, Game, Medium, Problem, Score, Termination, ToWin, Verdict};
use crate::table::mates::{Answer, Mates};

/// Returns `None` until the mate search has answered. If it cannot tell, the arbiter is asked to check.
pub fn of_verdict(verdict: Verdict, game: &mut Game, mates: &mut Mates) -> Option<(Score, Termination)> {
    let (termination, loser) = match verdict.cause {
        Cause::Move(Termination::Checkmate) => {
            return Some((Score::Win(!game.position().turn()), Termination::Checkmate));
        }
        Cause::Move(termination) | Cause::Claim(termination) => return Some((Score::Draw, termination)),
        Cause::Agreement => return Some((Score::Draw, Termination::Agreement)),
        Cause::BothFlags => return Some((Score::Draw, Termination::Time)),
        // This is how the players show that a flag has been claimed on the official clock.
        Cause::Resigned(color) if official_clock::fallen_flag(game) == Some(color) => {
            (Termination::Time, color)
        }
        Cause::Resigned(color) => (Termination::Resignation, color),
        Cause::Flag(color) | Cause::FlagClaimed(color) => (Termination::Time, color),
        Cause::IllegalMove(color) => (Termination::IllegalMove, color),
    };
    let (wins, doubt) = wins(!loser, termination, game, mates)?;
    if let Some(problem) = doubt {
        game.raise_incident(verdict.at, problem);
    }
    Some((if wins { Score::Win(!loser) } else { Score::Draw }, termination))
}

/// Returns whether a player whose opponent has lost `by` this termination wins, and any doubt about that.
fn wins(winner: Color, by: Termination, game: &Game, mates: &mut Mates) -> Option<(bool, Option<Problem>)> {
    let (position, rules) = (game.position(), game.rules());
    let needed = if rules.medium == Medium::Clock {
        ToWin::Nothing
    } else {
        rules.laws().to_win(position, winner, by)
    };
    Some(match needed {
        ToWin::Nothing => (true, None),
        ToWin::LivePosition => (!mates.is_dead(position)?, None),
        ToWin::PossibleMate => {
            let answer = mates.can_mate(position, winner)?;
            (
                answer != Answer::CannotMate,
                (answer == Answer::Unproven).then_some(Problem::MateUnproven(winner)),
            )
        }
        ToWin::ForcedMate => {
            let answer = mates.can_force_mate(position, winner)?;
            // Against a lone king, a long forced mate is impossible with so little material.
            let is_in_doubt =
                answer == Answer::Unproven && position.board().by_color(!winner).more_than_one();
            (answer == Answer::CanMate, is_in_doubt.then_some(Problem::ForcedMateUnproven(winner)))
        }
    })
}
