//! The arbiter's commands to a game in progress. Each checks everything before it changes anything.

use std::num::NonZeroU32;
use std::time::Duration;

use jiff::SignedDuration;
use shakmaty::{
    CastlingMode, Chess, Color, EnPassantMode, FromSetup, Move, Position, PositionError, PositionErrorKinds,
};

use super::faulty_board::FAULTY;
use super::play::Play;
use super::{Refusal, RewindTo};
use crate::clock::TimeControl;
use crate::game::{
    Action, Entry, Fact, Game, IncidentKind, Medium, Pause, Ply, fen, line_in_words, parse_move,
};
use crate::reading::{Sensor, Step, explain};
use crate::text::player;
use crate::time::{Face, Moment};

const MOST_PLIES_ACCEPTED: usize = 4;
const MOST_TIME: Duration = Duration::from_hours(24);

type Outcome = Result<(), Refusal>;

pub fn note(game: &mut Game, at: Moment, text: String) {
    game.enter(Entry::Action(Action { at, text, corrects: false }));
}

pub fn note_correction(game: &mut Game, at: Moment, text: String) {
    game.enter(Entry::Action(Action { at, text, corrects: true }));
}

impl Play {
    pub fn pause_by_hand(&mut self, now: Moment) -> Outcome {
        let resumes_by_itself =
            self.outage.is_some() && self.game.pause().is_some_and(|(_, why)| why != Pause::Arbiter);
        if self.is_paused() && !resumes_by_itself {
            return Err(Refusal::WrongPhase("the game is already paused".into()));
        }
        self.pause(now, Pause::Arbiter);
        self.leave_to_the_arbiter();
        note(&mut self.game, now, "Paused".into());
        Ok(())
    }

    pub fn resume(&mut self, sensor: &Sensor, now: Moment) -> Outcome {
        let Some((since, why)) = self.game.pause() else {
            return Err(Refusal::WrongPhase("the game is not paused".into()));
        };
        self.needs_the_same_board(sensor)?;
        let unmoved = self.game.plies().last().is_none_or(|ply| ply.step.at < since);
        self.upheld_flag =
            Some((now, if why == Pause::For(IncidentKind::Flag) && unmoved { since } else { now }));
        self.game.clear(|_| true);
        note(&mut self.game, now, "Resumed".into());
        self.run(sensor, now);
        Ok(())
    }

    /// What must be done first, if the board differs from the game.
    pub(super) fn objection_to_resuming(&self, sensor: &Sensor) -> Option<String> {
        let difference = self.difference(sensor);
        let cure = difference.squares().any().then(|| difference.cure())?;
        Some(match self.likeliest_lines(sensor, None).first() {
            Some((_, moves)) => format!(
                "accept the board if {} was played, or else {cure}",
                line_in_words(self.game.position(), moves)
            ),
            None => format!("{cure}, or accept the board as it stands"),
        })
    }

    pub fn add_time(&mut self, whose: Option<Color>, amount: SignedDuration, now: Moment) -> Outcome {
        let (span, penalty) = (amount.unsigned_abs(), amount.is_negative());
        for (color, left) in self.clocks_of(whose, now)? {
            if span.is_zero() || (!penalty && left.saturating_add(span) > MOST_TIME) {
                return Err(Refusal::BadArgument(
                    "add some time, but not so much that a clock passes 24 hours".into(),
                ));
            }
            if penalty && span >= left {
                let reason =
                    format!("{} has only {} left; take less, or set the result", player(color), Face(left));
                return Err(Refusal::BadArgument(reason));
            }
        }
        for (color, _) in self.clocks_of(whose, now)? {
            let (fact, verb) = if penalty {
                (Fact::TakeTime(color, span), "taken from")
            } else {
                (Fact::AddTime(color, span), "added to")
            };
            self.game.enter(Entry::Fact(now, fact));
            note_correction(&mut self.game, now, format!("{} {verb} {}'s clock", Face(span), player(color)));
        }
        Ok(())
    }

    pub fn set_time(&mut self, whose: Option<Color>, time: Duration, now: Moment) -> Outcome {
        if time > MOST_TIME {
            return Err(Refusal::BadArgument("a clock can show at most 24 hours".into()));
        }
        for (color, left) in self.clocks_of(whose, now)? {
            self.game.enter(Entry::Fact(now, Fact::SetTime(color, time)));
            note_correction(
                &mut self.game,
                now,
                format!("{}'s clock set from {} to {}", player(color), Face(left), Face(time)),
            );
        }
        Ok(())
    }

    pub fn set_control(&mut self, control: &TimeControl, now: Moment) -> Outcome {
        self.needs_no_verdict(now)?;
        let (old, rules) = (self.game.rules().time_control.clone(), self.game.rules().with_control(control));
        if rules.time_control == old {
            return Err(Refusal::WrongPhase(format!("the time control is already {old}")));
        }
        // The players kept to the clock that they saw, so only the arbiter can make one of them lose by this.
        if let Some(color) = self.game.record().first_to_overrun(&rules, now) {
            let text = format!(
                "{} has used more time than {control} allows; check both clocks, set them with set-time, and resume",
                player(color)
            );
            self.refer(IncidentKind::Flag, now, text);
        }
        self.game.enter(Entry::Control { at: now, control: control.clone() });
        note_correction(&mut self.game, now, format!("Time control changed from {old} to {control}"));
        Ok(())
    }

    pub fn enter_move(&mut self, typed: &str, sensor: &Sensor, now: Moment) -> Outcome {
        self.needs_no_verdict(now)?;
        has_moves(&self.game)?;
        let m = parse_move(self.game.position(), typed).map_err(Refusal::BadArgument)?;
        let text = format!("{} entered by hand", line_in_words(self.game.position(), &[m]));
        if self.game.rules().medium == Medium::Board {
            self.record_by_hand(&[m], text, sensor, now);
        } else {
            // At the console this is no correction, but a slip of the keys must not print a mate.
            self.game.revise(self.game.plies().len(), vec![Step { m, at: now }]);
            self.vouch(sensor, now);
            self.awaits_arbiter = self.game.position().is_checkmate();
        }
        Ok(())
    }

    pub fn accept_board(&mut self, turn: Color, sensor: &Sensor, now: Moment) -> Outcome {
        if !self.is_paused() {
            return Err(Refusal::WrongPhase("the clocks are running; pause the game first".into()));
        }
        has_moves(&self.game)?;
        self.needs_board()?;
        self.needs_no_verdict(now)?;
        let position = self.game.position().clone();
        let lines = self.likeliest_lines(sensor, Some(turn));
        match &lines[..] {
            [(_, moves), ..] if moves.is_empty() => {
                note(&mut self.game, now, "Board accepted as the game has it".into());
            }
            [(disorder, moves), others @ ..] => {
                let line = line_in_words(&position, moves);
                self.record_by_hand(moves, format!("Board accepted: {line}"), sensor, now);
                if let Some((_, other)) = others.first().filter(|(as_much, _)| as_much == disorder) {
                    let text = format!(
                        "ask the players whether they played {line}, as recorded, or {}",
                        line_in_words(&position, other)
                    );
                    self.game.raise(IncidentKind::DoubtfulMove, now, text);
                }
            }
            [] => {
                let position = as_it_stands(&position, sensor, turn, self.game.rules().variant.castling())?;
                let text = format!("Board accepted with no legal moves that lead to it: {}", fen(&position));
                self.game.enter(Entry::Break { at: now, position });
                note_correction(&mut self.game, now, text);
                self.vouch(sensor, now);
            }
        }
        Ok(())
    }

    fn record_by_hand(&mut self, moves: &[Move], text: String, sensor: &Sensor, now: Moment) {
        let plies = self.game.plies().len();
        self.game.revise(plies, moves.iter().map(|&m| Step { m, at: now }).collect());
        note_correction(&mut self.game, now, text);
        self.leave_to_the_arbiter();
        self.vouch(sensor, now);
    }

    /// The lines that lead to the board, each with how often it contradicts the order in which
    /// the pieces landed, the likeliest first.
    fn likeliest_lines(&self, sensor: &Sensor, turn: Option<Color>) -> Vec<(usize, Vec<Move>)> {
        let position = self.game.position();
        let mut lines = explain(position, sensor.board(), MOST_PLIES_ACCEPTED);
        lines
            .retain(|line| turn.is_none_or(|turn| (turn == position.turn()) == line.len().is_multiple_of(2)));
        let disorder = |line: &[Move]| {
            line.windows(2)
                .filter(|pair| sensor.changed_at(pair[0].to()) > sensor.changed_at(pair[1].to()))
                .count()
        };
        let mut lines: Vec<_> = lines.into_iter().map(|line| (disorder(&line), line)).collect();
        lines.sort_by_key(|(disorder, line)| (line.len(), *disorder));
        lines
    }

    fn clocks_of(&self, whose: Option<Color>, now: Moment) -> Result<Vec<(Color, Duration)>, Refusal> {
        self.needs_no_verdict(now)?;
        let clock = &self.game.record().standing().clock;
        let colors = Color::ALL.into_iter().filter(|&color| whose.is_none_or(|whose| whose == color));
        let clocks: Option<Vec<_>> =
            colors.map(|color| Some((color, clock.remaining(color, now)?))).collect();
        clocks.ok_or_else(|| Refusal::WrongPhase("this game is played without a clock".into()))
    }

    pub(super) fn needs_the_same_board(&self, sensor: &Sensor) -> Outcome {
        self.needs_board()?;
        let objection = self.objection_to_resuming(sensor);
        objection.map_or(Ok(()), |objection| {
            Err(Refusal::BoardDiffers(format!("the board differs from the game; {objection}")))
        })
    }

    fn needs_board(&self) -> Outcome {
        if self.board_is_faulty {
            Err(Refusal::BoardDiffers(format!("{FAULTY}; mend it, or use a spare")))
        } else if self.is_blind() {
            Err(Refusal::BoardDiffers("the board does not answer; check its cable".into()))
        } else {
            Ok(())
        }
    }

    pub(super) fn needs_no_verdict(&self, now: Moment) -> Outcome {
        match self.game.record().verdict(now) {
            Some(_) => {
                Err(Refusal::WrongPhase("the game is about to be ruled over; rewind it to play on".into()))
            }
            None => Ok(()),
        }
    }
}

fn has_moves(game: &Game) -> Outcome {
    match game.rules().medium {
        Medium::Clock => Err(Refusal::WrongPhase(
            "a clock alone has no moves; correct it with set-time and set-moves".into(),
        )),
        Medium::Board | Medium::Console => Ok(()),
    }
}

/// The number of plies that a rewind leaves, if the game can go on from there.
pub fn rewind_target(game: &Game, to: RewindTo) -> Result<usize, Refusal> {
    has_moves(game)?;
    let played = game.plies();
    let plies = match to {
        RewindTo::Ply(plies) => Some(plies).filter(|&plies| plies <= played.len()),
        RewindTo::Move(number) => played.iter().rposition(|ply| ply.number == number).map(|index| index + 1),
    };
    let Some(plies) = plies else {
        let last = played.last().map_or("no move is on record".to_owned(), |ply| {
            format!("the last on record is {} ({})", ply.number.typed(), ply.label())
        });
        return Err(Refusal::BadArgument(format!("the game has no such move; {last}")));
    };
    match (played[..plies].last(), game.standing_after(plies).ends_by_itself()) {
        (Some(ply), Some(ending)) => Err(Refusal::BadArgument(format!(
            "{} ends the game ({}); go back further",
            ply.label(),
            ending.as_str()
        ))),
        _ => Ok(plies),
    }
}

pub fn rewind(game: &mut Game, plies: usize, keep_clocks: bool, now: Moment) {
    let undone =
        game.ending().map(|ending| format!(", undoing the result {}", ending.score)).unwrap_or_default();
    game.enter(Entry::Rewind { at: now, plies, keep_clocks });
    game.clear(|_| true);
    let to = game.plies().last().map_or("the start".to_owned(), Ply::label);
    note_correction(
        game,
        now,
        format!("Rewound to {to}{}{undone}", if keep_clocks { ", clocks kept" } else { "" }),
    );
}

/// The sensed pieces as a position, with the castling rights that still can hold.
fn as_it_stands(game: &Chess, sensor: &Sensor, turn: Color, mode: CastlingMode) -> Result<Chess, Refusal> {
    let mut setup = game.to_setup(EnPassantMode::Legal);
    let sensed = sensor.board();
    for color in Color::ALL.into_iter().filter(|&color| sensed.king_of(color) != game.board().king_of(color))
    {
        setup.castling_rights &= !game.board().by_color(color);
    }
    if (game.turn(), turn) == (Color::Black, Color::White) {
        setup.fullmoves = setup.fullmoves.checked_add(1).unwrap_or(NonZeroU32::MAX);
    }
    (setup.board, setup.turn, setup.ep_square, setup.halfmoves) = (sensed.clone(), turn, None, 0);
    let position = Chess::from_setup(setup, mode)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_impossible_check)
        .or_else(PositionError::ignore_too_much_material);
    let fault = match position {
        Ok(position) if !position.is_game_over() => return Ok(position),
        Ok(_) => "the game would be over in that position; set the result instead".to_owned(),
        Err(error) if error.kinds().contains(PositionErrorKinds::OPPOSITE_CHECK) => {
            format!("{} is in check, so it cannot be {}'s move", player(!turn), player(turn))
        }
        Err(error) if error.kinds().contains(PositionErrorKinds::PAWNS_ON_BACKRANK) => {
            "a pawn stands on the first or last rank; replace it first".to_owned()
        }
        Err(_) => "the board must show one king of each colour".to_owned(),
    };
    Err(Refusal::BoardDiffers(fault))
}
