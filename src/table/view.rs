//! What a table shows to whoever asks.

use shakmaty::{Bitboard, Board, ByColor, Chess, Color, Position};

use super::faulty_board::FAULTY;
use super::signal::may_be_put_right;
use super::{Stage, Table};
use crate::clock::{Clock, TimeControl};
use crate::game::{Ending, Game, Incident, IncidentKind, Medium, OfferMark, Pause, Setup};
use crate::reading::{Difference, differing, landing};
use crate::text::Label;
use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Setup,
    Ready,
    Playing,
    Paused,
    Finished,
}

impl Phase {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Setup => "setup",
            Self::Ready => "ready",
            Self::Playing => "playing",
            Self::Paused => "paused",
            Self::Finished => "finished",
        }
    }
}

/// Everything but the list of moves, which follows from the events; so its size is fixed.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub connected: bool,
    pub phase: Phase,
    pub game_id: String,
    pub names: ByColor<Label>,
    pub round: Label,
    /// The arbiter set this game up, or the configuration names its players.
    pub paired: bool,
    /// The pairing that waits behind this game, in words.
    pub next: String,
    pub time_control: TimeControl,
    pub position: Chess,
    pub plies: usize,
    pub turn: Color,
    /// A ruling may follow once the mate search answers.
    pub searching: bool,
    pub clock: Clock,
    /// Whose offer stands.
    pub offer: Option<Color>,
    pub repetitions: u32,
    pub ending: Option<Ending>,
    /// The newest open incident.
    pub attention: Option<String>,
    /// Squares to put right that need no arbiter.
    pub hint: String,
    /// The squares that the hint is about, if the game cannot go on until they are right.
    pub wrong: Bitboard,
    pub last_move: Bitboard,
    pub pause: Option<Pause>,
    /// Who has pressed Draw? and has yet to move.
    pub pressed: Option<Color>,
    /// When each last pressed Draw? off the move.
    pub ignored: ByColor<Option<Moment>>,
    pub offer_mark: OfferMark,
    pub medium: Medium,
    pub near_seat: Color,
}

impl Table {
    pub fn phase(&self) -> Phase {
        match &self.stage {
            Stage::Lobby(lobby) if self.connected && lobby.is_ready() => Phase::Ready,
            Stage::Lobby(_) => Phase::Setup,
            Stage::Play(play) if play.is_paused() => Phase::Paused,
            Stage::Play(_) => Phase::Playing,
            Stage::Over { .. } => Phase::Finished,
        }
    }

    /// The game in progress, or just finished.
    pub fn game(&self) -> Option<&Game> {
        match &self.stage {
            Stage::Lobby(_) => None,
            Stage::Play(play) => Some(&play.game),
            Stage::Over { game, .. } => Some(game),
        }
    }

    /// The game to which the pieces still matter: the one in progress, or one whose result the
    /// kings may yet put in doubt.
    pub fn watched_game(&self) -> Option<&Game> {
        self.game().filter(|game| game.ending().is_none() || may_be_put_right(game, self.now))
    }

    /// The game before the present one.
    pub fn previous_game(&self) -> Option<&Game> {
        self.previous.as_ref()
    }

    /// The incidents that have kept the next game from beginning.
    pub fn false_starts(&self) -> &[Incident] {
        match &self.stage {
            Stage::Lobby(lobby) => lobby.false_start.incidents(),
            Stage::Play(_) | Stage::Over { .. } => &[],
        }
    }

    /// Of the present game, or else the next.
    pub fn setup(&self) -> &Setup {
        match &self.stage {
            Stage::Lobby(lobby) => &lobby.setup,
            Stage::Play(play) => &play.game.opening().setup,
            Stage::Over { game, .. } => &game.opening().setup,
        }
    }

    /// The colour of whoever has the cable on his left. A spare board does not move the buttons.
    pub fn near_seat(&self) -> Color {
        Color::from_white(!self.game().map_or(self.turned, |game| game.opening().turned))
    }

    /// The pieces as the board last reported them, if it answers.
    pub fn as_reported(&self) -> Option<Board> {
        let mut board = self.sensor.board().clone();
        if self.turned {
            board.rotate_180();
        }
        self.connected.then_some(board)
    }

    pub fn view(&self) -> View {
        let (setup, game) = (self.setup(), self.game());
        let standing = game.map(|game| game.record().standing());
        let (heading, ending) =
            (game.map_or(&setup.heading, Game::heading), game.and_then(Game::ending).cloned());
        View {
            connected: self.connected,
            phase: self.phase(),
            game_id: game.map(Game::id).unwrap_or_default().to_owned(),
            names: ByColor::new_with(|color| heading.players[color].name.clone()),
            round: heading.round.clone(),
            paired: setup.arranged || heading.has_names() || self.waiting.is_some(),
            next: self.waiting().map(|setup| setup.heading.pairing_and_round()).unwrap_or_default(),
            time_control: game.map_or(&setup.rules, Game::rules).time_control.clone(),
            position: standing.map_or_else(|| self.awaited_position(), |standing| standing.position.clone()),
            turn: standing.map_or_else(
                || self.awaited_position().turn(),
                |standing| standing.next_move(&setup.rules).color,
            ),
            searching: self.mates.is_searching(),
            plies: game.map_or(0, |game| game.plies().len()),
            clock: standing.map_or_else(|| Clock::new(&setup.rules.time_control), |standing| standing.clock),
            offer: standing
                .filter(|standing| standing.offered && ending.is_none())
                .map(|standing| !standing.next_move(&setup.rules).color),
            repetitions: standing.map_or(1, |standing| standing.repetitions),
            ending,
            attention: self.attention(),
            hint: self.hint(),
            wrong: self
                .to_put_right()
                .map_or(Bitboard::EMPTY, |position| differing(position.board(), self.sensor.board())),
            last_move: game.and_then(|game| game.plies().last()).map_or(Bitboard::EMPTY, |ply| {
                ply.step.m.from().into_iter().chain([landing(ply.step.m, ply.number.color).0]).collect()
            }),
            pause: game.and_then(Game::pause).map(|(_, why)| why),
            pressed: standing.filter(|standing| standing.pressed).map(|standing| standing.clock.turn()),
            ignored: self.ignored,
            offer_mark: setup.rules.offer_mark,
            medium: setup.rules.medium,
            near_seat: self.near_seat(),
        }
    }

    pub(super) fn awaited_position(&self) -> Chess {
        match &self.stage {
            Stage::Lobby(lobby) => lobby.position(&self.sensor),
            _ => Chess::default(),
        }
    }

    fn attention(&self) -> Option<String> {
        let in_game = self.game().or(self.previous.as_ref().filter(|_| !self.setup().arranged));
        let text = match (in_game.and_then(|game| game.incidents().open().last()), &self.stage) {
            (_, Stage::Lobby(lobby)) if let Some(incident) = lobby.false_start.open_incident() => {
                incident.text()
            }
            (Some(incident), Stage::Play(play)) if incident.kind() == IncidentKind::Position => {
                play.advice.clone().unwrap_or(incident.text())
            }
            (Some(incident), _) => incident.text(),
            (None, _) => self.troubles.last()?.text(),
        };
        Some(super::for_board(self.defaults.heading.board, &text))
    }

    pub(super) fn hint(&self) -> String {
        match (self.to_put_right(), &self.stage) {
            _ if !self.connected => super::SILENT.to_owned(),
            _ if self.is_faulty() => FAULTY.to_owned(),
            (Some(position), _) => Difference::new(position.board(), self.sensor.board()).cure(),
            (None, Stage::Play(play)) => play.unsensed.clone().unwrap_or_default(),
            (None, _) => String::new(),
        }
    }

    /// The position that the pieces must be brought to: in set-up, in a pause, or after an illegal move.
    fn to_put_right(&self) -> Option<Chess> {
        match &self.stage {
            _ if !self.connected || self.is_faulty() => None,
            Stage::Lobby(lobby) if !lobby.is_ready() => Some(self.awaited_position()),
            Stage::Play(play) if play.is_paused() || play.advice.is_some() => {
                Some(play.game.position().clone())
            }
            _ => None,
        }
    }
}
