//! Which command is allowed in which phase, and the moves between phases that they cause.

use shakmaty::Color;

use super::corrections::{note, rewind, rewind_target};
use super::lobby::Lobby;
use super::mates::Mates;
use super::play::Play;
use super::{Command, Event, Occasion, Refusal, Report, RewindTo, Stage, Table, amendments};
use crate::clock::TimeControl;
use crate::game::{Entry, Fact, Game, Heading, IncidentKind, Score, StartBy};
use crate::text::{Label, player};

type Outcome = Result<(), Refusal>;

fn wrong_phase<T>(reason: &str) -> Result<T, Refusal> {
    Err(Refusal::WrongPhase(reason.to_owned()))
}

impl Stage {
    pub(super) fn in_play(&mut self) -> Result<&mut Play, Refusal> {
        match self {
            Self::Play(play) => Ok(play),
            Self::Lobby(_) => wrong_phase("no game has begun on this board"),
            Self::Over { .. } => wrong_phase("the game is finished; rewind it to play on"),
        }
    }
}

impl Table {
    pub(super) fn obey(&mut self, command: Command) -> Outcome {
        let (now, sensor) = (self.now, &self.sensor);
        match command {
            Command::PressDraw(color) => self.press_draw(color),
            Command::CallArbiter(color) => {
                let text = format!(
                    "{} has stopped the clocks and calls you; resume when it is settled",
                    player(color)
                );
                self.stage.in_play()?.refer(IncidentKind::Call, now, text);
            }
            Command::Resign(color) => self.stage.in_play()?.game.enter(Entry::Fact(now, Fact::Resign(color))),
            Command::PressClock(color) => self.press_clock(color)?,
            Command::StopClocks => self.stage.in_play()?.stop_clocks(now)?,
            Command::AskTimes => {
                let report = Report::of(&self.stage.in_play()?.game, now, Occasion::Asked);
                self.events.push(Event::Report(report));
            }
            Command::Agree => self.stage.in_play()?.agree(now)?,
            Command::ConfirmMate => self.stage.in_play()?.confirm_mate()?,
            Command::SetMoves(color, moves) => self.stage.in_play()?.set_moves(color, moves, now)?,
            Command::NewGame(setup) => self.new_game(*setup)?,
            Command::Pair(setup) => self.pair(*setup),
            Command::Start => self.start()?,
            Command::StartTogether => {
                self.start()?;
                self.stage.in_play()?.share_gong(now);
            }
            Command::ResumeTogether => self.stage.in_play()?.resume_together(sensor, now)?,
            Command::Pause => self.stage.in_play()?.pause_by_hand(now)?,
            Command::Resume => self.stage.in_play()?.resume(sensor, now)?,
            Command::AddTime(whose, amount) => self.stage.in_play()?.add_time(whose, amount, now)?,
            Command::SetTime(whose, time) => self.stage.in_play()?.set_time(whose, time, now)?,
            Command::SetControl(control) => self.set_control(&control)?,
            Command::Rewind { to, keep_clocks } => self.rewind(to, keep_clocks)?,
            Command::EnterMove(typed) => self.stage.in_play()?.enter_move(&typed, sensor, now)?,
            Command::AcceptBoard(turn) => self.stage.in_play()?.accept_board(turn, sensor, now)?,
            Command::SetResult(score, reason) => self.set_result(score, reason)?,
            Command::Reprint => self.reprint()?,
            Command::Edit { heading, print } => self.edit(*heading, print)?,
            Command::Dismiss => self.dismiss()?,
        }
        Ok(())
    }

    /// A press that does not count now is kept all the same: the last move may yet be reread.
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
            Stage::Lobby(_) if !self.connected => {
                Err(Refusal::BoardDiffers("the board does not answer; check its cable".into()))
            }
            Stage::Lobby(lobby) if !lobby.is_ready() => {
                Err(Refusal::BoardDiffers(format!("the pieces are not set up; {}", self.hint())))
            }
            Stage::Lobby(_) => {
                self.begin(StartBy::Arbiter, None);
                Ok(())
            }
        }
    }

    /// The game that a correction means: the last one stays within reach until the arbiter sets
    /// up the next, or the next begins.
    fn latest_game(&mut self) -> Option<&mut Game> {
        match &mut self.stage {
            Stage::Play(play) => Some(&mut play.game),
            Stage::Over { game, .. } => Some(game),
            Stage::Lobby(lobby) => self.previous.as_mut().filter(|_| !lobby.setup.arranged),
        }
    }

    fn rewind(&mut self, to: RewindTo, keep_clocks: bool) -> Outcome {
        let now = self.now;
        let Some(game) = self.latest_game() else {
            return wrong_phase("no game has begun on this board");
        };
        let plies = rewind_target(game, to)?;
        rewind(game, plies, keep_clocks, now);
        let was_shown = self.game().is_some();
        let game = match self.take_stage() {
            Stage::Play(play) => Some(play.game),
            Stage::Over { game, .. } => Some(*game),
            Stage::Lobby(lobby) => {
                // Names from the configuration wait behind the game that is reopened.
                self.waiting = lobby.setup.heading.has_names().then(|| Box::new(lobby.setup));
                self.previous.take()
            }
        };
        if let Some(game) = game {
            if !was_shown {
                self.face(game.opening().turned);
            }
            self.mates = Mates::default();
            let mut play = Play::new(game, now);
            if !self.connected {
                play.lose_board(now, super::SILENT);
            }
            self.stage = Stage::Play(Box::new(play));
        }
        Ok(())
    }

    fn set_control(&mut self, control: &TimeControl) -> Outcome {
        if matches!(self.stage, Stage::Lobby(_)) {
            return wrong_phase(
                "no game has begun on this board; give the control to new-game or to pairings, with --time-control",
            );
        }
        self.stage.in_play()?.set_control(control, self.now)
    }

    fn set_result(&mut self, score: Score, reason: Label) -> Outcome {
        let now = self.now;
        if self.latest_game().is_none() {
            if score == Score::Unfinished || !(self.setup().arranged || matches!(score, Score::Forfeit(_))) {
                return wrong_phase("no game has begun on this board; set one up with new-game first");
            }
            self.begin_unplayed();
        }
        let Some(game) = self.latest_game() else {
            return wrong_phase("no game has begun on this board");
        };
        amendments::set_result(game, score, reason, now)
    }

    fn reprint(&mut self) -> Outcome {
        let game = match &mut self.stage {
            Stage::Play(play) => Some(&mut play.game),
            Stage::Over { game, .. } => Some(&mut **game),
            Stage::Lobby(_) => self.previous.as_mut(),
        };
        game.map_or_else(
            || wrong_phase("no game has ended on this board"),
            |game| amendments::reprint(game, self.now),
        )
    }

    fn edit(&mut self, heading: Heading, print: bool) -> Outcome {
        let now = self.now;
        let Some(game) = self.latest_game() else {
            return wrong_phase("no game has begun on this board");
        };
        amendments::edit(game, heading, print, now);
        Ok(())
    }

    fn dismiss(&mut self) -> Outcome {
        if let Stage::Lobby(lobby) = &mut self.stage
            && lobby.false_start.dismiss()
        {
            return Ok(());
        }
        let (now, had_troubles) = (self.now, !self.troubles.is_empty());
        match self.latest_game().filter(|game| !game.incidents().open().is_empty()) {
            Some(game) if game.pause().is_some() => {
                return wrong_phase("the game is paused for you; resume it, or set the result");
            }
            Some(game) => {
                game.clear(|_| true);
                note(game, now, "Incidents seen".into());
            }
            None if had_troubles => {}
            None => return wrong_phase("nothing on this board needs attention"),
        }
        self.troubles.clear();
        Ok(())
    }

    pub(super) fn take_stage(&mut self) -> Stage {
        std::mem::replace(&mut self.stage, Stage::Lobby(Box::new(Lobby::new(self.defaults.clone()))))
    }
}
