//! What the feeds send to the pages. `pages/types.js` describes the same data for the scripts.
//!
//! These types are separate from the API's status so that nothing a player must not see can slip in.
//! They have no count of repetitions, no count for the fifty-move rule, and therefore no FEN.

use std::time::Duration;

use serde::Serialize;
use shakmaty::{Bitboard, Color, Piece, Position, Square};

use crate::api::{IncidentView, Snapshot};
use crate::clock::Stage;
use crate::game::{IncidentKind, Medium, Pause, Termination};
use crate::table::{Phase, View};
use crate::time::{Moment, millis};
use crate::tournament::MatchScore;

/// How long a player is told that their press was ignored.
const IGNORED_NOTICE_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    Hall,
    BothPlayers,
    Player(Color),
}

#[derive(Serialize)]
pub struct Board<'a> {
    number: u32,
    phase: Phase,
    section: &'a str,
    round: &'a str,
    table: u32,
    white: Seat<'a>,
    black: Seat<'a>,
    running: Option<&'static str>,
    offer: Option<&'static str>,
    flag: Option<&'static str>,
    pieces: String,
    wrong: Vec<u8>,
    last: Vec<u8>,
    hint: &'a str,
    pause: &'static str,
    pub attention: &'a str,
    /// Only the hall's page gets these, because they can tell a player about the game.
    #[serde(skip_serializing_if = "Option::is_none")]
    incidents: Option<Vec<IncidentView>>,
    result: &'static str,
    ending: &'a str,
    pressed: bool,
    offer_mark: &'static str,
    moves: Vec<(u32, &'static str, String, bool)>,
}

#[derive(Serialize)]
struct Seat<'a> {
    name: &'a str,
    ms: Option<u64>,
    used_ms: u64,
    moves: u32,
    stage: &'static str,
    stage_ms: u64,
    free_ms: u64,
    count: u32,
    ignored: bool,
}

impl<'a> Board<'a> {
    pub fn of(number: u32, snapshot: &'a Snapshot, viewer: Viewer, now: Moment) -> Self {
        let view = &snapshot.view;
        let name = |color: Color| color.fold_wb("white", "black");
        let squares = |set: Bitboard| set.into_iter().map(u8::from).collect();
        let flagged = view.pause == Some(Pause::For(IncidentKind::Flag))
            || view.ending.as_ref().is_some_and(|ending| ending.termination == Termination::Time);
        // A flag can be claimed while either clock runs, so the result says best whose it was.
        let loser = view.ending.as_ref().and_then(|ending| ending.score.winner()).map(|winner| !winner);
        let pieces =
            Square::ALL.map(|square| view.position.board().piece_at(square).map_or('.', Piece::char));
        let moves = snapshot.moves.iter().filter(|_| viewer != Viewer::Hall);
        Self {
            number,
            phase: view.phase,
            section: view.section.as_str(),
            round: view.round.as_str(),
            table: view.table,
            white: Seat::of(view, Color::White, now),
            black: Seat::of(view, Color::Black, now),
            running: view.clock.running().map(name),
            offer: view.offer.map(name),
            flag: flagged.then(|| name(loser.unwrap_or(view.clock.turn()))),
            pieces: pieces.iter().filter(|_| view.medium != Medium::Clock).collect(),
            wrong: squares(view.wrong),
            last: squares(view.last_move),
            hint: &view.hint,
            pause: view.pause.map_or("", |pause| pause_in_words(pause, view)),
            attention: view.attention.as_deref().filter(|_| viewer == Viewer::Hall).unwrap_or_default(),
            incidents: (viewer == Viewer::Hall)
                .then(|| view.incidents.iter().map(IncidentView::from).collect()),
            result: view.ending.as_ref().map_or("", |ending| ending.score.as_str()),
            ending: &view.how_it_ended,
            pressed: view.pressed.is_some_and(|color| viewer == Viewer::Player(color)),
            offer_mark: view.offer_mark.as_str(),
            moves: moves
                .map(|ply| (ply.number.number, name(ply.number.color), ply.san.to_string(), ply.offer))
                .collect(),
        }
    }
}

impl<'a> Seat<'a> {
    fn of(view: &'a View, color: Color, now: Moment) -> Self {
        let (clock, none) = (&view.clock, Duration::ZERO);
        let (stage, length, free) = match clock.stage(color, now) {
            Stage::Main { period } => ("main", period, none),
            Stage::Delay { left, of } => ("delay", of, left),
            Stage::Grace { left, of } => ("grace", of, left),
            Stage::Byoyomi { of } => ("byoyomi", of, none),
            Stage::Block { of } => ("block", of, none),
        };
        let overtime = clock.overtime(color, now);
        Self {
            name: view.names[color].as_str(),
            ms: clock.remaining(color, now).map(millis),
            used_ms: millis(
                clock.used(color) + if clock.turn() == color { clock.on_this_move(now) } else { none },
            ),
            moves: clock.moves(color),
            stage,
            stage_ms: millis(length),
            free_ms: millis(free),
            count: overtime.periods.max(overtime.block_moves),
            ignored: view.ignored[color].is_some_and(|at| now - at < IGNORED_NOTICE_TIME),
        }
    }
}

#[derive(Serialize)]
pub struct MatchLine {
    section: String,
    round: String,
    sides: [String; 2],
    score: String,
    state: String,
}

impl MatchLine {
    pub fn of(score: &MatchScore) -> Self {
        Self {
            section: score.section.to_string(),
            round: score.round.to_string(),
            sides: score.sides.each_ref().map(|side| side.or("?").to_owned()),
            score: score.points_in_words(),
            state: score.state_in_words(),
        }
    }
}

fn pause_in_words(pause: Pause, view: &View) -> &'static str {
    match pause {
        _ if view.unattended && view.medium == Medium::Clock => "Press a clock button to go on.",
        _ if view.unattended && view.connected && view.wrong.any() => "Put the pieces right to go on.",
        _ if view.unattended && view.connected => "To go on, lift a piece and put it back.",
        Pause::Arbiter => "The arbiter has stopped the clocks.",
        Pause::Players => "Both buttons were held. Press one to go on.",
        Pause::Point(_) => "This is a pause point.",
        Pause::For(IncidentKind::Call) => "The arbiter has been called.",
        Pause::For(IncidentKind::Outage) => "The connection to the board was lost.",
        Pause::For(IncidentKind::Position) => "The pieces differ from the game. Wait for the arbiter.",
        Pause::For(IncidentKind::MoveChanged) => "A move was changed. Wait for the arbiter.",
        Pause::For(IncidentKind::KingsSignal) => "The kings stand in the centre. Wait for the arbiter.",
        Pause::For(_) => "The board is in doubt. Wait for the arbiter.",
    }
}
