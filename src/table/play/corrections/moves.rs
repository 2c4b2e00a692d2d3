//! Commands that put moves on the record, or that say how a game without a board has ended.

use shakmaty::{Color, Move, Position};

use super::{Corrections, Outcome};
use crate::game::{
    Entry, Fact, IncidentKind, Medium, MoveLine, NumberedMove, Pause, Problem, Severity, TwoLines, WhichLine,
    fen, how_long_barred, parse_move,
};
use crate::reading::Step;
use crate::table::amendments::require_moves;
use crate::table::command::Refusal;
use crate::table::pick::Pick;
use crate::table::play::unwatched::{explanations, position_as_sensed};
use crate::text::player;

impl Corrections<'_> {
    pub fn enter_move(mut self, typed: &str) -> Outcome {
        self.require_no_verdict()?;
        let game = &mut self.play.game;
        require_moves(game)?;
        let m = parse_move(game.position(), typed).map_err(Refusal::BadArgument)?;
        if game.rules().medium == Medium::Board {
            let note = format!("{} entered by hand", NumberedMove::new(game.position(), m));
            self.record_by_hand(&[m], note);
        } else {
            // At the console a typed move is no correction. But a slip of the keys must not print a mate.
            game.revise(game.plies().len(), vec![Step { m, at: self.now }]);
            self.play.vouch(self.now);
            if self.play.game.position().is_checkmate() {
                self.play.rulings.wait_for_confirmation();
            }
        }
        Ok(())
    }

    /// Takes the pieces as they stand, with `turn` on move. If a few legal moves lead there, they are
    /// recorded. Otherwise the game goes on from the new position, and the sheets show a break.
    pub fn accept_board(mut self, turn: Color) -> Outcome {
        if !self.play.is_paused() {
            return Err(Refusal::WrongPhase("the clocks are running; pause the game first".into()));
        }
        require_moves(&self.play.game)?;
        self.require_a_board()?;
        self.require_no_verdict()?;
        let (position, now) = (self.play.game.position().clone(), self.now);
        match &explanations(&position, self.sensor, Some(turn))[..] {
            [best, ..] if best.moves.is_empty() => {
                self.play.game.note(now, "Board accepted as the game has it".into());
            }
            [best, others @ ..] => {
                let (recorded, after) = (MoveLine::new(&position, &best.moves), self.play.game.plies().len());
                self.record_by_hand(&best.moves, format!("Board accepted: {recorded}"));
                if let Some(other) = others.first().filter(|other| other.out_of_order == best.out_of_order)
                    && let Some(lines) = TwoLines::new(after, &position, &best.moves, &other.moves)
                {
                    let doubt = Problem::TwoLines { lines: Box::new(lines), ruling_waits: false };
                    self.play.game.raise_incident(now, doubt);
                }
            }
            [] => {
                let mode = self.play.game.rules().variant.castling();
                let position =
                    position_as_sensed(&position, self.sensor, turn, mode).map_err(Refusal::BoardDiffers)?;
                let note = format!("Board accepted with no legal moves that lead to it: {}", fen(&position));
                self.play.game.enter(Entry::Break { at: now, position });
                self.play.game.note_correction(now, note);
                self.play.vouch(now);
            }
        }
        Ok(())
    }

    /// If the game waited only for this answer, it goes on, and so can end.
    pub fn pick_line(self, pick: Pick) -> Outcome {
        let Self { play, now, .. } = self;
        pick.find(&play.game)?;
        // A change makes the whole record final, which must not include a piece that is on its way.
        if pick.line == WhichLine::Other
            && !play.is_paused()
            && play.following.settled() < play.game.plies().len()
        {
            return Err(Refusal::WrongPhase(
                "a move is being made; give the answer again in a moment".into(),
            ));
        }
        let changed_from = pick.apply(&mut play.game, now)?;
        play.rulings.forget_from(changed_from.unwrap_or(usize::MAX));
        let is_answered =
            !play.game.incidents().open().iter().any(|open| open.problem.severity() == Severity::StopsPlay);
        let was_waiting = matches!(play.game.pause(), Some((_, Pause::For(IncidentKind::DoubtfulMove))));
        let corrections = Corrections { play, ..self };
        if was_waiting && is_answered && corrections.require_the_games_position().is_ok() {
            corrections.play.run(now);
        } else if changed_from.is_some() || (was_waiting && is_answered) {
            corrections.play.vouch(now);
        }
        Ok(())
    }

    pub fn agree(self) -> Outcome {
        self.require_no_verdict()?;
        let game = &mut self.play.game;
        if !game.record().standing().may_agree(game.rules()) {
            let barred = how_long_barred(game.rules().agreement_from_move);
            return Err(Refusal::WrongPhase(format!("a draw cannot be agreed {barred}")));
        }
        game.enter(Entry::Fact(self.now, Fact::Agree));
        Ok(())
    }

    pub fn confirm_mate(self) -> Outcome {
        let position = self.play.game.position();
        let side = player(position.turn());
        let objection = match (position.is_check(), position.legal_moves().first()) {
            (true, None) => {
                self.play.rulings.confirm();
                return Ok(());
            }
            (true, Some(&reply)) => format!("{side} can play {}", NumberedMove::new(position, reply)),
            (false, _) => format!("{side} is not in check"),
        };
        Err(Refusal::WrongPhase(format!("this is not mate; {objection}")))
    }

    fn record_by_hand(&mut self, moves: &[Move], note: String) {
        let (play, now) = (&mut *self.play, self.now);
        play.game.revise(play.game.plies().len(), moves.iter().map(|&m| Step { m, at: now }).collect());
        play.game.note_correction(now, note);
        play.leave_to_the_arbiter();
        play.vouch(now);
    }
}
