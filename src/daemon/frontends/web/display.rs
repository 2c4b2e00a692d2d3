//! What the feeds send to the pages. `pages/types.js` describes the same data for the scripts.
//!
//! These types are separate from the API's status so that nothing a player must not see can slip in.
//! They have no count of repetitions, no count for the fifty-move rule, and therefore no FEN.

use std::time::Duration;

use serde::Serialize;
use shakmaty::{Bitboard, Color, Piece, Position, Square};

use crate::api::{IncidentView, Snapshot};
use crate::clock::Stage;
use crate::game::{Incident, IncidentKind, Medium, Pause, Revision, Severity, Termination};
use crate::table::{Phase, View};
use crate::time::{Moment, millis};
use crate::tournament::MatchScore;

/// How long a player is told that their press was ignored.
const IGNORED_NOTICE_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    Hall,
    /// An arbiter who has signed in is looking at one board.
    Arbiter,
    BothPlayers,
    Player(Color),
}

#[derive(Serialize)]
pub struct Board<'a> {
    number: u32,
    phase: Phase,
    game: &'a str,
    revision: Revision,
    section: &'a str,
    round: &'a str,
    table: u32,
    control: String,
    unattended: bool,
    /// This is false for another computer's board while that cannot be heard.
    in_reach: bool,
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
    attention: &'a str,
    #[serde(skip)]
    pub urgency: Option<Severity>,
    /// The players' pages do not get this, because it can tell them about the game.
    #[serde(flatten)]
    oversight: Option<Oversight<'a>>,
    result: &'static str,
    ending: &'a str,
    last_game: Option<LastGame<'a>>,
    pressed: bool,
    barred: Option<String>,
    offer_mark: &'static str,
    moves: Vec<(u32, &'static str, String, bool)>,
}

/// What only the hall's page and the arbiter's are told.
#[derive(Serialize)]
struct Oversight<'a> {
    incidents: Vec<OpenIncident>,
    connected: bool,
    pause_cause: &'static str,
    turn: &'static str,
    has_players: bool,
    next: &'a str,
    next_section: &'a str,
    penalty_ms: u64,
    losing_illegal_moves: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sensed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    printing: Option<String>,
}

#[derive(Serialize)]
struct OpenIncident {
    #[serde(flatten)]
    view: IncidentView,
    at: u64,
    is_quiet: bool,
}

#[derive(Serialize)]
struct LastGame<'a> {
    id: &'a str,
    white: &'a str,
    black: &'a str,
    section: &'a str,
    round: &'a str,
    result: &'static str,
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
    illegal_moves: usize,
    ignored: bool,
}

impl<'a> Board<'a> {
    pub fn of(snapshot: &'a Snapshot, viewer: Viewer, now: Moment) -> Self {
        let view = &snapshot.view;
        let squares = |set: Bitboard| set.into_iter().map(u8::from).collect();
        let flagged = view.pause == Some(Pause::For(IncidentKind::Flag))
            || view.ending.as_ref().is_some_and(|ending| ending.termination == Termination::Time);
        // A flag can be claimed while either clock runs, so the result says best whose it was.
        let loser = view.ending.as_ref().and_then(|ending| ending.score.winner()).map(|winner| !winner);
        let moves = snapshot.moves.iter().filter(|_| viewer != Viewer::Hall);
        let is_overseer = matches!(viewer, Viewer::Hall | Viewer::Arbiter);
        let is_viewer = |color: Option<Color>| color.is_some_and(|color| viewer == Viewer::Player(color));
        let calls = view.incidents.iter().filter(|incident| !incident.problem.is_quiet());
        let urgency = calls.map(|incident| incident.problem.severity()).max();
        Self {
            number: snapshot.board.number,
            phase: view.phase,
            game: &view.game_id,
            revision: view.revision,
            section: view.section.as_str(),
            round: view.round.as_str(),
            table: view.table,
            control: view.time_control.to_string(),
            unattended: view.unattended,
            in_reach: snapshot.is_in_reach,
            white: Seat::of(view, Color::White, viewer, now),
            black: Seat::of(view, Color::Black, viewer, now),
            running: view.clock.running().map(name),
            offer: view.offer.map(name),
            flag: flagged.then(|| name(loser.unwrap_or(view.clock.turn()))),
            pieces: if view.medium == Medium::Clock { String::new() } else { letters(view.position.board()) },
            wrong: squares(view.wrong),
            last: squares(view.last_move),
            hint: &view.hint,
            pause: view.pause.map_or("", |pause| pause_in_words(pause, view)),
            attention: view
                .attention
                .as_deref()
                .filter(|_| is_overseer && urgency.is_some())
                .unwrap_or_default(),
            urgency,
            oversight: is_overseer.then(|| Oversight::of(snapshot, viewer)),
            result: view.ending.as_ref().map_or("", |ending| ending.score.as_str()),
            ending: &view.how_it_ended,
            last_game: view.last_game.as_ref().map(|game| LastGame {
                id: &game.id,
                white: game.names.white.as_str(),
                black: game.names.black.as_str(),
                section: game.section.as_str(),
                round: game.round.as_str(),
                result: game.score.as_str(),
            }),
            pressed: is_viewer(view.pressed),
            barred: is_viewer(view.barred_offer).then(|| match view.agreement_from_move {
                Some(number) => format!("No draw offers before move {number}"),
                None => "No draw offers in this event".to_owned(),
            }),
            offer_mark: view.offer_mark.as_str(),
            moves: moves
                .map(|ply| (ply.number.number, name(ply.number.color), ply.san.to_string(), ply.offer))
                .collect(),
        }
    }
}

impl<'a> Oversight<'a> {
    fn of(snapshot: &'a Snapshot, viewer: Viewer) -> Self {
        let (view, is_arbiter) = (&snapshot.view, viewer == Viewer::Arbiter);
        let open = |incident: &Incident| OpenIncident {
            view: incident.into(),
            at: incident.at.millis(),
            is_quiet: incident.problem.is_quiet(),
        };
        Self {
            incidents: view.incidents.iter().map(open).collect(),
            connected: view.connected,
            pause_cause: view.pause.map_or("", pause_cause),
            turn: name(view.turn),
            has_players: view.has_players,
            next: &view.next,
            next_section: view.next_section.as_str(),
            penalty_ms: millis(view.penalty.time),
            losing_illegal_moves: view.penalty.losing_count,
            sensed: view.sensed.as_ref().filter(|_| is_arbiter).map(letters),
            printing: is_arbiter.then(|| snapshot.sheets.to_string()),
        }
    }
}

fn name(color: Color) -> &'static str {
    color.fold_wb("white", "black")
}

/// Returns one letter for each square, starting at a1, with a dot for an empty square.
fn letters(pieces: &shakmaty::Board) -> String {
    Square::ALL.into_iter().map(|square| pieces.piece_at(square).map_or('.', Piece::char)).collect()
}

impl<'a> Seat<'a> {
    fn of(view: &'a View, color: Color, viewer: Viewer, now: Moment) -> Self {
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
            illegal_moves: view.illegal_moves[color],
            ignored: viewer == Viewer::Player(color)
                && view.ignored[color].is_some_and(|at| now - at < IGNORED_NOTICE_TIME),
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
        Pause::For(IncidentKind::Outage) if !view.connected => "The connection to the board was lost.",
        Pause::For(IncidentKind::MoveChanged) => "A move was changed. Wait for the arbiter.",
        // What stopped the clocks may have been put right since, and naming it would then be untrue.
        Pause::For(_) if view.wrong.is_empty() => "Wait for the arbiter.",
        Pause::For(IncidentKind::KingsSignal)
            if view.sensed.as_ref().is_some_and(kings_are_in_the_centre) =>
        {
            "The kings stand in the centre. Wait for the arbiter."
        }
        Pause::For(_) => "The pieces differ from the game. Wait for the arbiter.",
    }
}

fn kings_are_in_the_centre(pieces: &shakmaty::Board) -> bool {
    (pieces.kings() & Bitboard::CENTER).count() == 2
}

/// Returns the words that follow "paused".
fn pause_cause(pause: Pause) -> &'static str {
    match pause {
        Pause::Arbiter => "by the arbiter",
        Pause::Players => "by the players",
        Pause::Point(_) => "at a pause point",
        Pause::For(IncidentKind::Call) => "for a call",
        Pause::For(IncidentKind::Flag) => "for a flag",
        Pause::For(IncidentKind::Outage) => "by an outage",
        Pause::For(IncidentKind::FaultyBoard) => "by a faulty board",
        Pause::For(IncidentKind::Position) => "for misplaced pieces",
        Pause::For(_) => "for a doubt",
    }
}
