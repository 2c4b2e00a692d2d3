//! What players and a timekeeper do that no board senses: clock buttons, and games without a board.

use std::time::Duration;

use shakmaty::{Color, Position};

use super::corrections::note_correction;
use super::pairing::RESULT_STAYS;
use super::play::Play;
use super::{Refusal, Stage, Table};
use crate::game::{Entry, Fact, MOST_MOVES, Medium, Pause, StartBy, line_in_words};
use crate::text::player;
use crate::time::Moment;

/// Two buttons go down one after the other and are then held; presses this recent were part of that.
const PART_OF_STOPPING: Duration = Duration::from_millis(1600);

type Outcome = Result<(), Refusal>;

impl Table {
    /// Without a board, the pieces are always where the game has them.
    pub(super) fn imagine_board(&mut self) {
        if self.defaults.rules.medium != Medium::Board {
            let position =
                self.game().map_or_else(|| self.awaited_position(), |game| game.position().clone());
            self.sensor.update(position.board().clone(), self.now);
        }
    }

    pub(super) fn press_clock(&mut self, color: Color) -> Outcome {
        let (now, rules) = (self.now, &self.setup().rules);
        if !rules.has_clock_buttons() {
            return Err(Refusal::WrongPhase(
                "the moves switch the clocks here; set clock_switch = \"button\" to use buttons".into(),
            ));
        }
        let (alone, starts) = (rules.medium == Medium::Clock, rules.start == StartBy::FirstMove);
        match &mut self.stage {
            // As on a mechanical clock, a press starts the other player's time.
            Stage::Lobby(lobby) if alone && starts && lobby.is_ready() => {
                self.begin(StartBy::Arbiter, Some(!color));
            }
            Stage::Over { game, .. }
                if alone
                    && !game.opening().setup.arranged
                    && game.ending().is_some_and(|ending| now - ending.at >= RESULT_STAYS) =>
            {
                self.enter_lobby(self.defaults.clone());
            }
            Stage::Play(play) if matches!(play.game.pause(), Some((_, Pause::Players | Pause::Point(_)))) => {
                play.needs_the_same_board(&self.sensor)?;
                if alone {
                    play.game.enter(Entry::Fact(now, Fact::HandTo(!color)));
                }
                play.run(&self.sensor, now);
            }
            stage => stage.in_play()?.game.enter(Entry::Fact(now, Fact::Clock(color))),
        }
        Ok(())
    }
}

impl Play {
    pub(super) fn stop_clocks(&mut self, now: Moment) -> Outcome {
        if self.is_paused() {
            return Err(Refusal::WrongPhase("the game is already paused".into()));
        }
        let record = self.game.record();
        let before_presses = record
            .first_clock_press(now - PART_OF_STOPPING)
            .map_or(now, |first| first - Duration::from_millis(1));
        self.pause(before_presses.max(record.last_run().unwrap_or_default()), Pause::Players);
        Ok(())
    }

    pub(super) fn set_moves(&mut self, color: Color, moves: u32, now: Moment) -> Outcome {
        self.needs_no_verdict(now)?;
        if moves > MOST_MOVES {
            return Err(Refusal::BadArgument(format!("a move count can be at most {MOST_MOVES}")));
        }
        let before = self.game.record().standing().clock.moves(color);
        self.game.enter(Entry::Fact(now, Fact::SetMoves(color, moves)));
        note_correction(
            &mut self.game,
            now,
            format!("{}'s move count set from {before} to {moves}", player(color)),
        );
        Ok(())
    }

    pub(super) fn agree(&mut self, now: Moment) -> Outcome {
        self.needs_no_verdict(now)?;
        if !self.game.record().standing().may_agree(self.game.rules()) {
            let first = self.game.rules().agreement_from_move;
            return Err(Refusal::WrongPhase(format!(
                "a draw cannot be agreed until both have made move {first}"
            )));
        }
        self.game.enter(Entry::Fact(now, Fact::Agree));
        Ok(())
    }

    pub(super) fn confirm_mate(&mut self) -> Outcome {
        let position = self.game.position();
        let side = player(position.turn());
        match (position.is_check(), position.legal_moves().first()) {
            (true, None) => self.awaits_arbiter = false,
            (true, Some(&m)) => {
                let reply = line_in_words(position, &[m]);
                return Err(Refusal::WrongPhase(format!("this is not mate; {side} can play {reply}")));
            }
            (false, _) => {
                return Err(Refusal::WrongPhase(format!("this is not mate; {side} is not in check")));
            }
        }
        Ok(())
    }
}
