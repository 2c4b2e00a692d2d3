//! Which command is allowed in which phase, and the changes of phase that commands cause.

use shakmaty::Color;

use super::lobby::Lobby;
use super::mates::Mates;
use super::pairing::RESULT_STAYS;
use super::play::{Corrections, Play};
use super::{Command, Event, Occasion, Refusal, Report, RewindTo, Stage, Table, amendments};
use crate::game::{BOARD_IS_SILENT, Entry, Fact, Game, Heading, Medium, Problem, Score, StartBy};
use crate::text::Label;
use crate::time::Moment;

type Outcome = Result<(), Refusal>;

const NO_GAME: &str = "no game has begun on this board";

fn wrong_phase<T>(reason: &str) -> Result<T, Refusal> {
    Err(Refusal::WrongPhase(reason.to_owned()))
}

impl Stage {
    pub(super) fn in_play(&mut self) -> Result<&mut Play, Refusal> {
        match self {
            Self::Play(play) => Ok(play),
            Self::Lobby(_) => wrong_phase(NO_GAME),
            Self::Over { .. } => wrong_phase("the game is finished; rewind it to play on"),
        }
    }
}

impl Table {
    /// Amends the game before the one on show, as [`amendments::amend`] does. Returns `None` if that
    /// is not the game with this id.
    pub fn amend_previous(
        &mut self,
        id: &str,
        command: Command,
        now: Moment,
    ) -> Option<Result<Vec<Event>, Refusal>> {
        let game = self.previous.as_mut().filter(|game| game.id() == id)?;
        Some(amendments::amend(game, command, now, now))
    }

    pub(super) fn obey(&mut self, command: Command) -> Outcome {
        let now = self.now;
        match command {
            Command::PressDraw(color) => self.press_draw(color),
            Command::CallArbiter(color) => self.corrections()?.call_arbiter(color),
            Command::IllegalMove(color) => self.corrections()?.illegal_move(color)?,
            Command::Resign(color) => self.stage.in_play()?.game.enter(Entry::Fact(now, Fact::Resign(color))),
            Command::PressClock(color) => self.press_clock(color)?,
            Command::StopClocks => self.corrections()?.stop_clocks()?,
            Command::AskTimes => {
                let report = Report::of(&self.stage.in_play()?.game, now, Occasion::Asked);
                self.events.push(Event::Report(report));
            }
            Command::Agree => self.corrections()?.agree()?,
            Command::ConfirmMate => self.corrections()?.confirm_mate()?,
            Command::SetMoves(color, moves) => self.corrections()?.set_moves(color, moves)?,
            Command::NewGame(setup) => self.new_game(*setup)?,
            Command::Pair(setup) => self.pair(*setup),
            Command::Start => self.start()?,
            Command::StartTogether => {
                self.start()?;
                self.corrections()?.share_gong();
            }
            Command::ResumeTogether => self.corrections()?.resume_with_the_hall()?,
            Command::Pause => self.corrections()?.pause()?,
            Command::Resume => self.corrections()?.resume()?,
            Command::AddTime(whose, amount) => self.corrections()?.add_time(whose, amount)?,
            Command::SetTime(whose, time) => self.corrections()?.set_time(whose, time)?,
            Command::SetControl(_) if matches!(self.stage, Stage::Lobby(_)) => {
                wrong_phase(&format!(
                    "{NO_GAME}; give the control to new-game or to pairings, with --time-control"
                ))?;
            }
            Command::SetControl(control) => self.corrections()?.set_control(control)?,
            Command::Rewind { to, keep_clocks } => self.rewind(to, keep_clocks)?,
            Command::EnterMove(typed) => self.corrections()?.enter_move(&typed)?,
            Command::AcceptBoard(turn) => self.corrections()?.accept_board(turn)?,
            Command::PickLine(pick) if matches!(self.stage, Stage::Play(_)) => {
                self.corrections()?.pick_line(pick)?;
            }
            Command::PickLine(pick) => pick.apply(self.latest_game()?, now).map(drop)?,
            Command::SetResult(score, reason) => self.set_result(score, reason)?,
            Command::Reprint => self.reprint()?,
            Command::Edit { heading, print } => self.edit(*heading, print)?,
            Command::Void(is_void) => amendments::void(self.latest_game()?, is_void, now)?,
            Command::Dismiss => self.dismiss()?,
        }
        Ok(())
    }

    fn corrections(&mut self) -> Result<Corrections<'_>, Refusal> {
        Ok(self.stage.in_play()?.corrections(&self.sensor, self.now))
    }

    /// A press that does not count now is kept all the same, since the last move may yet be read differently.
    fn press_draw(&mut self, color: Color) {
        let counts = self.stage.in_play().is_ok_and(|play| {
            let counts = play.game.record().standing().on_move(color);
            play.game.enter(Entry::Fact(self.now, Fact::Draw(color)));
            counts
        });
        self.ignored[color] = (!counts).then_some(self.now);
        if !counts {
            self.events.push(Event::PressIgnored(color));
        }
    }

    fn press_clock(&mut self, color: Color) -> Outcome {
        let (now, rules) = (self.now, &self.setup().rules);
        if !rules.has_clock_buttons() {
            return wrong_phase(
                "the moves switch the clocks here; set clock_switch = \"button\" to use buttons",
            );
        }
        let (is_clock_alone, players_start) = (rules.medium == Medium::Clock, rules.players_start());
        let may_be_cleared = |game: &Game| {
            !game.opening().setup.is_closed_by_the_arbiter()
                && game.ending().is_some_and(|ending| now - ending.at >= RESULT_STAYS)
        };
        match &self.stage {
            // As on a mechanical clock, the first press starts the other player's time.
            Stage::Lobby(lobby) if is_clock_alone && players_start && lobby.is_ready() => {
                self.begin(StartBy::Arbiter, Some(!color));
            }
            Stage::Over { game, .. } if is_clock_alone && may_be_cleared(game) => {
                self.enter_lobby(self.casual_game());
            }
            _ => self.corrections()?.press_clock(color)?,
        }
        Ok(())
    }

    fn start(&mut self) -> Outcome {
        match &self.stage {
            Stage::Play(_) if self.waiting.is_some() => {
                Err(Refusal::NeedsArbiter("the pairing waits behind a game in progress".into()))
            }
            Stage::Play(play) if play.is_paused() => {
                wrong_phase("the game has begun and is paused; resume it")
            }
            Stage::Play(_) => wrong_phase("the game has already begun"),
            Stage::Over { .. } if self.waiting.is_some() => {
                Err(Refusal::BoardDiffers("the last game is still on the board; set the pieces up".into()))
            }
            Stage::Over { .. } => wrong_phase("the game is finished; set up the next with new-game"),
            Stage::Lobby(_) if !self.connected => Err(Refusal::BoardDiffers(BOARD_IS_SILENT.into())),
            Stage::Lobby(lobby) if !lobby.is_ready() => {
                Err(Refusal::BoardDiffers(format!("the pieces are not set up; {}", self.hint())))
            }
            Stage::Lobby(_) => {
                self.begin(StartBy::Arbiter, None);
                Ok(())
            }
        }
    }

    /// Returns the game that a correction is meant for. A finished game stays within reach until the
    /// arbiter sets up the next one, or the next one begins.
    fn latest_game(&mut self) -> Result<&mut Game, Refusal> {
        match &mut self.stage {
            Stage::Play(play) => Ok(&mut play.game),
            Stage::Over { game, .. } => Ok(game),
            Stage::Lobby(lobby) => self
                .previous
                .as_deref_mut()
                .filter(|_| !lobby.setup.arranged)
                .map_or_else(|| wrong_phase(NO_GAME), Ok),
        }
    }

    fn rewind(&mut self, to: RewindTo, keep_clocks: bool) -> Outcome {
        let (now, was_watched) = (self.now, self.watched_game().is_some());
        amendments::rewind(self.latest_game()?, to, keep_clocks, now)?;
        let was_shown = self.game().is_some();
        let game = match self.take_stage() {
            Stage::Play(play) => Some(play.game),
            Stage::Over { game, .. } => Some(*game),
            Stage::Lobby(lobby) => {
                // Names from the configuration wait behind the game that is reopened.
                self.waiting = lobby.setup.heading.has_names().then(|| Box::new(lobby.setup));
                self.previous.take().map(|game| *game)
            }
        };
        if let Some(game) = game {
            if !was_shown {
                self.set_turned(game.opening().turned);
            }
            if !was_watched {
                // The game's trace gets only this much of what has been sensed since its end.
                self.sensor.keep_only(&self.ages_of_squares(), now);
            }
            self.mates = Mates::default();
            let mut play = Play::new(game, now);
            if !self.connected {
                play.lose_board(now, Problem::BoardSilent);
            }
            self.stage = Stage::Play(Box::new(play));
        }
        Ok(())
    }

    fn set_result(&mut self, score: Score, reason: Label) -> Outcome {
        let now = self.now;
        if self.latest_game().is_err() {
            if score == Score::Unfinished || !(self.setup().arranged || matches!(score, Score::Forfeit(_))) {
                return wrong_phase(&format!("{NO_GAME}; set one up with new-game first"));
            }
            self.begin_unplayed();
        }
        amendments::set_result(self.latest_game()?, score, reason, now)
    }

    fn reprint(&mut self) -> Outcome {
        let game = match &mut self.stage {
            Stage::Play(play) => Some(&mut play.game),
            Stage::Over { game, .. } => Some(&mut **game),
            Stage::Lobby(_) => self.previous.as_deref_mut(),
        };
        game.map_or_else(
            || wrong_phase("no game has ended on this board"),
            |game| amendments::reprint(game, self.now),
        )
    }

    fn edit(&mut self, heading: Heading, print: bool) -> Outcome {
        let now = self.now;
        amendments::edit(self.latest_game()?, heading, print, now);
        Ok(())
    }

    fn dismiss(&mut self) -> Outcome {
        if let Stage::Lobby(lobby) = &mut self.stage
            && lobby.false_start.dismiss()
        {
            return Ok(());
        }
        let (now, has_own_incidents) = (self.now, !self.incidents.is_empty());
        match self.latest_game().ok().filter(|game| !game.incidents().open().is_empty()) {
            Some(game) if game.pause().is_some() => {
                return wrong_phase("the game is paused for you; resume it, or set the result");
            }
            Some(game) => {
                game.clear(|_| true);
                game.note(now, "Incidents seen".into());
            }
            None if has_own_incidents => {}
            None => return wrong_phase("nothing on this board needs attention"),
        }
        self.incidents.clear();
        Ok(())
    }

    /// Takes the stage out of the table. The caller must put another in its place.
    pub(super) fn take_stage(&mut self) -> Stage {
        let lobby = Lobby::new(self.casual_game());
        std::mem::replace(&mut self.stage, Stage::Lobby(Box::new(lobby)))
    }
}
