//! The state of one board at one instant, as the arbiter sees it.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::{Color, Position};

use super::{ComputerName, Snapshot};
use crate::clock::TimeControl;
use crate::game::{Cure, Incident, IncidentKind, LinesInWords, Score, Severity, Termination, fen};
use crate::table::Phase;
use crate::text::{Label, as_text};
use crate::time::Moment;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardStatus {
    pub number: u32,
    pub connected: bool,
    pub phase: Phase,
    /// A game gets its id when it begins.
    pub game_id: Option<String>,
    pub white: PlayerStatus,
    pub black: PlayerStatus,
    pub event: Label,
    pub section: Label,
    pub round: Label,
    /// This is the game's place in the pairing list.
    pub table: u32,
    /// The players and round of the pairing that waits for this game to end, or an empty text.
    pub next: String,
    #[serde(with = "as_text")]
    pub time_control: TimeControl,
    pub fen: String,
    /// The placement part of a FEN, for the pieces as the board senses them. It is `None` if no board answers.
    pub sensed: Option<String>,
    /// The moves are in standard algebraic notation.
    pub moves: Vec<String>,
    /// Nobody is on move once the game has ended.
    #[serde(with = "as_text::optional")]
    pub turn: Option<Color>,
    /// The player whose clock is running.
    #[serde(with = "as_text::optional")]
    pub running: Option<Color>,
    pub time_on_this_move: Duration,
    /// The player whose offer of a draw stands.
    #[serde(with = "as_text::optional")]
    pub draw_offer: Option<Color>,
    pub repetitions: u32,
    pub halfmove_clock: u32,
    pub result: Option<(Score, Termination)>,
    /// What the arbiter should see to first, as a sentence that names the board.
    pub attention: Option<String>,
    /// All the open incidents, with the most pressing last.
    pub incidents: Vec<IncidentView>,
    /// What the players can put right without the arbiter, or an empty text.
    pub hint: String,
    /// What has become of the sheets of the last game that ended.
    pub printing: String,
    /// The folder of the present game or, between games, of the last one.
    pub folder: Option<PathBuf>,
    /// In a hall of several computers, this is the one that has the board.
    pub computer: Option<ComputerName>,
    pub is_in_reach: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerStatus {
    pub name: Label,
    /// This is `None` in a game without a clock.
    pub time_left: Option<Duration>,
    /// How many moves the clock has counted.
    pub moves: u32,
    /// How many periods of byo-yomi are left.
    pub periods: u32,
    /// How many moves are still to be made in this block of Canadian overtime.
    pub block_moves: u32,
    /// How many illegal moves the arbiter has counted.
    pub illegal_moves: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IncidentView {
    pub kind: IncidentKind,
    pub severity: Severity,
    pub text: String,
    /// The squares that the incident is about, by names such as `e4`.
    pub squares: Vec<String>,
    /// The player whom the incident is about.
    #[serde(with = "as_text::optional")]
    pub color: Option<Color>,
    /// The commands that would resolve the incident.
    pub cures: Vec<Cure>,
    /// The two lines between which `pick-line` picks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<LinesInWords>,
}

impl From<&Incident> for IncidentView {
    fn from(incident: &Incident) -> Self {
        Self {
            kind: incident.kind(),
            severity: incident.problem.severity(),
            text: incident.text(),
            squares: incident.problem.squares().into_iter().map(|square| square.to_string()).collect(),
            color: incident.problem.color(),
            cures: incident.problem.cures().to_vec(),
            lines: incident.problem.lines_in_words().cloned(),
        }
    }
}

impl BoardStatus {
    pub fn new(number: u32, snapshot: &Snapshot, now: Moment) -> Self {
        Self {
            moves: snapshot.moves.iter().map(|ply| ply.san.to_string()).collect(),
            incidents: snapshot.view.incidents.iter().map(IncidentView::from).collect(),
            fen: fen(&snapshot.view.position),
            sensed: snapshot.view.sensed.as_ref().map(ToString::to_string),
            ..Self::in_brief(number, snapshot, now)
        }
    }

    /// Leaves the moves, the incidents, `fen` and `sensed` empty, because they cost more to make than all the rest.
    pub fn in_brief(number: u32, snapshot: &Snapshot, now: Moment) -> Self {
        let (view, clock) = (&snapshot.view, &snapshot.view.clock);
        let player = |color| {
            let overtime = clock.overtime(color, now);
            PlayerStatus {
                name: view.names[color].clone(),
                time_left: clock.remaining(color, now),
                moves: clock.moves(color),
                periods: overtime.periods,
                block_moves: overtime.block_moves,
                illegal_moves: view.illegal_moves[color].try_into().unwrap_or(u32::MAX),
            }
        };
        Self {
            number,
            connected: view.connected,
            phase: view.phase,
            game_id: (!view.game_id.is_empty()).then(|| view.game_id.clone()),
            white: player(Color::White),
            black: player(Color::Black),
            event: view.event.clone(),
            section: view.section.clone(),
            round: view.round.clone(),
            table: view.table,
            next: view.next.clone(),
            time_control: view.time_control.clone(),
            fen: String::new(),
            sensed: None,
            moves: Vec::new(),
            turn: view.ending.is_none().then_some(view.turn),
            running: clock.running(),
            time_on_this_move: clock.on_this_move(now),
            draw_offer: view.offer,
            repetitions: view.repetitions,
            halfmove_clock: view.position.halfmoves(),
            result: view.ending.as_ref().map(|ending| (ending.score, ending.termination)),
            attention: view.attention.clone(),
            incidents: Vec::new(),
            hint: view.hint.clone(),
            printing: snapshot.sheets.to_string(),
            folder: snapshot.folder.clone(),
            computer: snapshot.board.computer.clone(),
            is_in_reach: snapshot.is_in_reach,
        }
    }

    pub fn player(&self, color: Color) -> &PlayerStatus {
        color.fold_wb(&self.white, &self.black)
    }
}
