//! What a table shows to those who look at it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Board, ByColor, Chess, Color, Position};
use strum::{Display, EnumString, IntoStaticStr};

use super::play::may_be_put_right;
use super::{Stage, Table};
use crate::clock::{Clock, TimeControl};
use crate::game::{
    BOARD_IS_FAULTY, BOARD_IS_SILENT, Ending, EquipmentFault, Game, Incident, IncidentKind, Medium,
    OfferMark, Pause, Problem, Revision, Score, Setup, carried_as,
};
use crate::reading::{Difference, differing, landing};
use crate::text::{Label, as_pair, as_text, listed, piece_name};
use crate::time::{Moment, Shift};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Setup,
    Ready,
    Playing,
    Paused,
    Finished,
}

impl Phase {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// The state of a table at one moment. The list of moves is left out, since it follows from the events,
/// and so a view does not grow with the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "each flag is a separate fact that a display shows")]
pub struct View {
    pub connected: bool,
    pub phase: Phase,
    pub game_id: String,
    pub revision: Revision,
    #[serde(with = "as_pair")]
    pub names: ByColor<Label>,
    pub event: Label,
    pub section: Label,
    pub round: Label,
    pub table: u32,
    /// Whether this game, or the pairing that waits behind it, names a player.
    pub has_players: bool,
    /// This is the section of the pairing that waits behind the game or, if none does, of the game.
    pub next_section: Label,
    /// This names the pairing that waits behind the game. It is empty if none does.
    pub next: String,
    #[serde(with = "carried_as::stored_control")]
    pub time_control: TimeControl,
    #[serde(with = "carried_as::position")]
    pub position: Chess,
    /// The pieces as the board senses them, whether or not they make a legal position.
    #[serde(with = "as_text::optional")]
    pub sensed: Option<Board>,
    /// The board lies the other way round, so `sensed` has been turned to put White at the bottom.
    pub is_turned: bool,
    pub plies: usize,
    #[serde(with = "as_text")]
    pub turn: Color,
    /// The mate search is at work, and a ruling may follow when it answers.
    pub searching: bool,
    pub clock: Clock,
    /// This player's offer of a draw stands.
    #[serde(with = "as_text::optional")]
    pub offer: Option<Color>,
    /// This player has pressed Draw? although the rules bar an offer.
    #[serde(with = "as_text::optional")]
    pub barred_offer: Option<Color>,
    pub agreement_from_move: Option<u32>,
    pub repetitions: u32,
    #[serde(with = "as_pair")]
    pub illegal_moves: ByColor<usize>,
    pub penalty: Penalty,
    pub ending: Option<Ending>,
    /// This is empty until the game has ended.
    pub how_it_ended: String,
    /// This is the last game that has ended on this board, if it is no longer on show.
    pub last_game: Option<Box<LastGame>>,
    /// This is the sentence for the last of the open `incidents`.
    pub attention: Option<String>,
    /// These are all the open incidents, with the most pressing last.
    pub incidents: Vec<Incident>,
    /// This tells the players which pieces to put right. It needs no arbiter.
    pub hint: String,
    /// These are the squares that the hint is about, if the game cannot go on until they are right.
    #[serde(with = "carried_as::squares")]
    pub wrong: Bitboard,
    #[serde(with = "carried_as::squares")]
    pub last_move: Bitboard,
    pub pause: Option<Pause>,
    /// This player has pressed Draw? and has yet to move.
    #[serde(with = "as_text::optional")]
    pub pressed: Option<Color>,
    /// This is when each player last pressed Draw? while not on move.
    #[serde(with = "as_pair")]
    pub ignored: ByColor<Option<Moment>>,
    pub offer_mark: OfferMark,
    pub medium: Medium,
    pub unattended: bool,
    #[serde(with = "as_text")]
    pub near_seat: Color,
}

/// What an illegal move costs in this game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Penalty {
    /// The opponent gains this much time.
    pub time: Duration,
    /// This many illegal moves lose the game, if any number does.
    pub losing_count: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastGame {
    pub id: String,
    #[serde(with = "as_pair")]
    pub names: ByColor<Label>,
    pub section: Label,
    pub round: Label,
    pub score: Score,
}

impl View {
    /// Returns the view as it reads on another computer's time, unless its clock is impossible.
    pub fn shifted(mut self, shift: Shift) -> Option<Self> {
        self.clock = self.clock.shifted(shift)?;
        for at in self.ignored.iter_mut().flatten().chain(self.ending.as_mut().map(|ending| &mut ending.at)) {
            *at = *at + shift;
        }
        Some(self)
    }
}

impl LastGame {
    fn of(game: &Game) -> Option<Box<Self>> {
        let (heading, ending) = (game.heading(), game.ending().filter(|_| !game.is_void())?);
        Some(Box::new(Self {
            id: game.id().to_owned(),
            names: ByColor::new_with(|color| heading.players[color].name.clone()),
            section: heading.section.clone(),
            round: heading.round.clone(),
            score: ending.score,
        }))
    }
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

    /// Returns the game that is in progress, or that has just finished.
    pub fn game(&self) -> Option<&Game> {
        self.stage.game()
    }

    /// Returns the revision of the game on show or, if there is none, of the game that is set up.
    pub fn revision(&self) -> Revision {
        self.game().map_or_else(|| self.setup().revision(), Game::revision)
    }

    /// Returns the game to which the pieces still matter. That is the one in progress, or a finished one
    /// whose result the kings may yet put in doubt.
    pub fn watched_game(&self) -> Option<&Game> {
        match &self.stage {
            Stage::Over { game, is_watched, .. } => {
                Some(&**game).filter(|game| *is_watched && may_be_put_right(game, self.now))
            }
            stage => stage.game(),
        }
    }

    /// Returns the game before the present one.
    pub fn previous_game(&self) -> Option<&Game> {
        self.previous.as_deref()
    }

    /// Returns the incidents that have kept the next game from beginning.
    pub fn false_starts(&self) -> &[Incident] {
        match &self.stage {
            Stage::Lobby(lobby) => lobby.false_start.incidents(),
            Stage::Play(_) | Stage::Over { .. } => &[],
        }
    }

    /// Returns how the present game was set up or, if there is none, how the next one is.
    pub fn setup(&self) -> &Setup {
        self.stage.setup()
    }

    /// Whether the board reports noise. Nothing that it shows is then taken for a move, a signal or a set-up.
    pub fn is_faulty(&self) -> bool {
        self.health.is_faulty()
    }

    /// Returns the colour of the player in the near seat. The buttons stay where they are during a game,
    /// so this does not change if a spare board is put down the other way round.
    pub fn near_seat(&self) -> Color {
        Color::from_white(!self.game().map_or(self.turned, |game| game.opening().turned))
    }

    /// Returns the board's own names for these squares of the game.
    pub fn as_the_board_lies(&self, squares: Bitboard) -> Bitboard {
        if self.turned { squares.rotate_180() } else { squares }
    }

    /// Returns the pieces as the board last reported them, unless it does not answer.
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
        let (incidents, rules) = (self.open_incidents(), game.map_or(&setup.rules, Game::rules));
        View {
            connected: self.connected,
            phase: self.phase(),
            game_id: game.map(Game::id).unwrap_or_default().to_owned(),
            revision: self.revision(),
            names: ByColor::new_with(|color| heading.players[color].name.clone()),
            event: heading.event.clone(),
            section: heading.section.clone(),
            round: heading.round.clone(),
            table: heading.table,
            has_players: heading.has_names() || self.waiting().is_some_and(|next| next.heading.has_names()),
            next_section: self.waiting().map_or(heading, |next| &next.heading).section.clone(),
            next: self.waiting().map(|setup| setup.heading.pairing_and_round()).unwrap_or_default(),
            time_control: rules.time_control.clone(),
            position: standing.map_or_else(|| self.awaited_position(), |standing| standing.position.clone()),
            sensed: (self.connected && setup.rules.medium == Medium::Board)
                .then(|| self.sensor.board().clone()),
            is_turned: self.turned,
            turn: standing.map_or_else(
                || self.awaited_position().turn(),
                |standing| standing.next_move(&setup.rules).color,
            ),
            searching: self.mates.is_searching(),
            plies: game.map_or(0, |game| game.plies().len()),
            clock: self.shown_clock(),
            offer: standing
                .filter(|standing| standing.offered && ending.is_none())
                .map(|standing| !standing.next_move(&setup.rules).color),
            barred_offer: standing.and_then(|standing| standing.barred_offer(rules)),
            agreement_from_move: rules.agreement_from_move,
            repetitions: standing.map_or(1, |standing| standing.repetitions),
            illegal_moves: ByColor::new_with(|color| {
                game.map_or(0, |game| game.illegal_moves_by(color).count())
            }),
            penalty: Penalty {
                time: rules.illegal_move_penalty(),
                losing_count: rules.laws().losing_illegal_moves(rules.speed()),
            },
            last_game: self.previous_game().and_then(LastGame::of),
            ending,
            how_it_ended: game.and_then(Game::how_it_ended).unwrap_or_default(),
            attention: self.attention(&incidents),
            incidents,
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
            unattended: setup.rules.unattended,
            near_seat: self.near_seat(),
        }
    }

    fn shown_clock(&self) -> Clock {
        let Some(game) = self.game() else {
            let clock = self.setup().rules.new_clock();
            return self.official_times().map_or(clock, |times| clock.showing(times));
        };
        let mut clock = game.record().standing().shown_clock();
        // The players stop an official DGT clock only after the game has ended.
        if let Some(ending) = game.ending() {
            clock.stop(ending.at);
        }
        clock
    }

    pub(super) fn awaited_position(&self) -> Chess {
        match &self.stage {
            Stage::Lobby(lobby) => lobby.position(&self.sensor),
            _ => Chess::default(),
        }
    }

    /// Returns every open incident, with the one that is most likely to need the arbiter last: first
    /// those of the equipment, then the game's, and then whatever keeps the next game from beginning.
    fn open_incidents(&self) -> Vec<Incident> {
        let game = self.game().or(self.previous_game().filter(|_| !self.setup().arranged));
        let mut open = self.incidents.clone();
        open.extend(game.into_iter().flat_map(|game| game.incidents().open()).cloned());
        match &self.stage {
            Stage::Lobby(lobby) => open.extend(lobby.false_start.open_incident().cloned()),
            Stage::Play(play) => {
                let about_pieces = open.iter_mut().find(|incident| incident.kind() == IncidentKind::Position);
                if let Some((incident, advice)) = about_pieces.zip(play.piece_watch().advice()) {
                    incident.problem = advice.clone();
                }
            }
            Stage::Over { .. } => {}
        }
        if !self.connected && self.awaits_players() {
            open.push(Incident { at: Moment::default(), problem: Problem::BoardSilent });
        }
        open
    }

    /// Whether players are due on this board, so that it must be working before they have made a move.
    fn awaits_players(&self) -> bool {
        !matches!(self.stage, Stage::Play(_)) && self.next_game().is_some_and(|next| next.heading.has_names())
    }

    /// Returns the faults of the equipment that are still open.
    pub fn equipment_faults(&self) -> impl Iterator<Item = &EquipmentFault> {
        self.incidents.iter().filter_map(|incident| match &incident.problem {
            Problem::Equipment(fault) => Some(fault),
            _ => None,
        })
    }

    /// Returns the sentence for the last open incident. If that is a fault of the equipment, all the
    /// faults of its kind are told together.
    fn attention(&self, open: &[Incident]) -> Option<String> {
        let last = open.last()?;
        let text = if let Problem::Equipment(_) = last.problem {
            let alike = self.equipment_faults().filter(|fault| fault.kind() == last.kind());
            alike.map(EquipmentFault::to_string).collect::<Vec<_>>().join(". Also, ")
        } else {
            last.text()
        };
        Some(super::for_board(self.defaults.board, &text))
    }

    pub(super) fn hint(&self) -> String {
        match (self.to_put_right(), &self.stage) {
            _ if !self.connected => BOARD_IS_SILENT.to_owned(),
            _ if self.is_faulty() => BOARD_IS_FAULTY.to_owned(),
            (Some(position), _) => Difference::new(position.board(), self.sensor.board()).fixes().to_string(),
            (None, Stage::Play(play)) => {
                ask_to_centre(play.piece_watch().unsensed(), play.game.position().board())
            }
            (None, _) => String::new(),
        }
    }

    /// Returns the position that the pieces must be brought to, during set-up, in a pause or after an
    /// illegal move.
    fn to_put_right(&self) -> Option<Chess> {
        match &self.stage {
            _ if !self.connected || self.is_faulty() => None,
            Stage::Lobby(lobby) if !lobby.is_ready() => Some(self.awaited_position()),
            Stage::Play(play) if play.is_paused() || play.piece_watch().advice().is_some() => {
                Some(play.game.position().clone())
            }
            _ => None,
        }
    }
}

fn ask_to_centre(unsensed: Bitboard, board: &Board) -> String {
    let name = |square| Some(format!("the {} on {square}", piece_name(board.piece_at(square)?)));
    match &unsensed.into_iter().filter_map(name).collect::<Vec<_>>()[..] {
        [] => String::new(),
        [piece] => format!("the board does not sense {piece}; centre it on its square"),
        pieces => format!("the board does not sense {}; centre them on their squares", listed(pieces)),
    }
}
