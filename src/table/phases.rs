//! Moves a table from `setup` to `ready`, `playing` and `finished`, and then on to the next game.

use shakmaty::{Chess, Color, Position};

use super::announcer::Announcer;
use super::false_start::FalseStart;
use super::lobby::Lobby;
use super::mates::Mates;
use super::play::{Context, Play, watch_kings_after_the_end};
use super::{Event, Stage, Table};
use crate::game::{Entry, Fact, Game, Medium, Opening, Setup, StartBy, Termination};
use crate::time::Alarm;

impl Table {
    /// Applies the rules of the present phase. Returns whether the phase has changed.
    pub(super) fn review_stage(&mut self, alarm: &mut Alarm) -> bool {
        let can_see = self.connected && !self.is_faulty();
        let official_times = self.official_times();
        match &mut self.stage {
            Stage::Lobby(lobby) => {
                let first_move = can_see && lobby.review(&self.sensor, alarm);
                if first_move {
                    self.begin(StartBy::FirstMove, None);
                } else if can_see {
                    self.events.extend(lobby.look_for_false_start(&self.sensor, alarm).map(Event::Incident));
                }
                first_move
            }
            Stage::Play(play) => {
                if play.game.ending().is_none() {
                    play.review(&mut Context {
                        sensor: &self.sensor,
                        official_times,
                        alarm,
                        mates: &mut self.mates,
                        events: &mut self.events,
                    });
                }
                let over = play.game.ending().is_some() || play.never_began();
                if over {
                    self.leave_play();
                }
                over
            }
            Stage::Over { game, disturbed, is_watched } => {
                if can_see && *is_watched {
                    watch_kings_after_the_end(game, &self.sensor, alarm);
                }
                let set_up = self.defaults.rules.starts_from().stands_either_way(self.sensor.board());
                *disturbed |= !set_up;
                let next = self.defaults.rules.medium == Medium::Board
                    && can_see
                    && set_up
                    && *disturbed
                    && self.waiting.is_none()
                    && !game.opening().setup.is_closed_by_the_arbiter();
                if next {
                    self.enter_lobby(self.casual_game());
                }
                next
            }
        }
    }

    pub(super) fn enter_lobby(&mut self, setup: Setup) {
        self.report();
        if let Stage::Over { game, .. } = self.take_stage() {
            self.events.extend(self.previous.replace(game).map(Event::Shelved));
        }
        self.stage = Stage::Lobby(Box::new(Lobby::new(setup)));
        self.announcer = Announcer::default();
        self.mirror_game_without_board();
        self.look_for_start();
    }

    /// Before a game, finds out from the pieces which way round the board lies, and whether they are set
    /// up.
    pub(super) fn look_for_start(&mut self) {
        let (false, Stage::Lobby(lobby)) = (self.is_faulty(), &mut self.stage) else {
            return;
        };
        let start = lobby.setup.rules.starts_from();
        if (lobby.watch.is_none() || start.stands_either_way(self.sensor.board()))
            && start.suits_turned(self.sensor.board())
        {
            self.sensor.turn_round();
            lobby.false_start.turn_round();
            self.turned = !self.turned;
        }
        if lobby.recognise(&mut self.sensor, self.now) {
            self.events.push(Event::SetUp);
        }
    }

    /// Begins the game that the lobby is ready for, with the moves that have already been made. On a
    /// clock without a board, `first` says whose time runs first.
    pub(super) fn begin(&mut self, by: StartBy, first: Option<Color>) {
        let Stage::Lobby(lobby) = self.take_stage() else {
            return;
        };
        let Lobby { setup, watch: Some(watch), false_start } = *lobby else {
            return;
        };
        let mut play = self.open_game(setup, watch.start, by, &false_start);
        if let Some(times) = self
            .dgt_clock
            .times(Color::from_white(!self.turned))
            .filter(|_| play.game.rules().follows_dgt_clock())
        {
            // The first move's time is taken from this, so it is dated no later than that move.
            let at = watch.reader.steps_from(0).next().map_or(self.now, |first| first.at);
            play.game.enter(Entry::Fact(at, Fact::OfficialTimes(Some(times.as_of(at)))));
        }
        play.game.revise(0, watch.reader.steps_from(0).collect());
        if let Some(color) = first {
            play.game.enter(Entry::Fact(self.now, Fact::HandTo(color)));
        }
        if by == StartBy::Arbiter {
            play.game.enter(Entry::Fact(self.now, Fact::Run));
        }
        play.adopt_reader(watch.reader, self.now);
        self.stage = Stage::Play(play);
    }

    /// Begins a game only so that it can be given a result, such as a forfeit.
    pub(super) fn begin_unplayed(&mut self) {
        if let Stage::Lobby(lobby) = self.take_stage() {
            let position = lobby.setup.rules.starts_from().nearest(self.sensor.board());
            self.stage =
                Stage::Play(self.open_game(lobby.setup, position, StartBy::Arbiter, &lobby.false_start));
        }
    }

    fn open_game(
        &mut self,
        setup: Setup,
        position: Chess,
        by: StartBy,
        false_start: &FalseStart,
    ) -> Box<Play> {
        let filing = self.calendar.as_mut().and_then(|calendar| calendar.file(setup.board, self.now));
        let opening = Opening { setup, position, turned: self.turned, by, at: self.now, filing };
        self.mates = Mates::default();
        self.events.push(Event::Began(Box::new(opening.clone())));
        let mut game = Game::begin(opening);
        // A false start belongs on the organizer's sheet. It was announced when it happened, so here it
        // is only written to the journal.
        for incident in false_start.incidents() {
            game.enter(Entry::Incident(incident.clone()));
        }
        game.clear(|_| true);
        let news = game.take_news();
        self.events.extend(news.into_iter().map(|entry| Event::Entered(game.id().to_owned(), entry)));
        Box::new(Play::new(game, self.now))
    }

    fn leave_play(&mut self) {
        self.report();
        let Stage::Play(play) = self.take_stage() else {
            return;
        };
        let (game, reader) = play.into_parts();
        if let Some(ending) = game.ending() {
            // An abandoned game is closed by setting the pieces up, so they need not be set up once more.
            let may_be_set_up = ending.termination == Termination::Unfinished || game.rules().unattended;
            let disturbed = may_be_set_up && game.position().board() != self.sensor.board();
            self.stage = Stage::Over { game: Box::new(game), disturbed, is_watched: true };
        } else if let Some(reader) = reader {
            let Opening { setup, position, .. } = game.opening().clone();
            self.events.push(Event::Discarded);
            self.stage = Stage::Lobby(Box::new(Lobby::watching(setup, position, reader)));
            self.look_for_start();
        }
    }
}
