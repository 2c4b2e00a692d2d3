//! Games and pairings as the string maps that `Hall1` returns, with the keys that the manual lists.

use std::collections::BTreeMap;

use shakmaty::ByColor;

use crate::api::{EditedGame, Error, GameView, PairingView};
use crate::clock::TimeControl;
use crate::game::{Heading, HeadingOptions, NO_BOARD, OptionSet, Player, Rating, Score, Termination};
use crate::text::{Label, or_blank};
use crate::tournament::{Entrant, HalfPoints, MatchScore, PairingsFile, RoundSource};

pub type Record = BTreeMap<String, String>;
/// A file's format, its bytes, and its entrants.
pub type SourceRecord = (String, Vec<u8>, Vec<Record>);

/// A computer's name, its state, its boards, and the computers that it stands in for.
pub type ComputerRow = (String, String, Vec<u32>, Vec<String>);

pub fn game_record(game: &GameView) -> Record {
    let fields = [
        ("game_id", game.id.clone().unwrap_or_default()),
        ("state", game.state().to_string()),
        ("result", game.score().to_string()),
        ("termination", or_blank(game.result.map(|(_, termination)| termination))),
        ("edition", game.edition.to_string()),
        ("armageddon", game.is_armageddon.to_string()),
    ];
    with_heading(&game.heading, game.board, fields)
}

pub fn edit_record(edited: EditedGame) -> (Record, Vec<String>) {
    let mut record = game_record(&edited.game);
    record.insert("warnings".to_owned(), edited.warnings.join("\n"));
    (record, edited.changes)
}

pub fn pairing_record(pairing: &PairingView) -> Record {
    let fields = [
        ("time_control", pairing.time_control.to_string()),
        ("outcome", pairing.seating.to_string()),
        ("replaces", pairing.replaces.clone().unwrap_or_default()),
        ("follows", pairing.follows.clone().unwrap_or_default()),
        ("warnings", pairing.warnings.join("\n")),
    ];
    with_heading(&pairing.heading, pairing.board, fields)
}

pub fn match_record(score: &MatchScore) -> Record {
    let points = |side: usize| or_blank(score.points.map(|points| points[side].with_point('.')));
    record([
        ("event", score.event.to_string()),
        ("section", score.section.to_string()),
        ("round", score.round.to_string()),
        ("match_number", or_blank(score.number)),
        ("first", score.sides[0].to_string()),
        ("second", score.sides[1].to_string()),
        ("first_points", points(0)),
        ("second_points", points(1)),
        ("games", score.games.to_string()),
        ("finished", score.finished.to_string()),
        ("armageddon_winner", score.armageddon_winner.to_string()),
    ])
}

pub fn source_record(RoundSource { file, entrants }: RoundSource) -> SourceRecord {
    let entrant = |Entrant { player, section, federation, sex, born, bye }: Entrant| {
        record([
            ("player", player.name.to_string()),
            ("player_rating", or_blank(player.rating)),
            ("player_title", player.title.to_string()),
            ("player_fide_id", player.fide_id.to_string()),
            ("player_us_id", player.us_id.to_string()),
            ("player_team", player.team.to_string()),
            ("player_start_number", or_blank(player.start_number)),
            ("section", section.to_string()),
            ("federation", federation.to_string()),
            ("sex", sex.to_string()),
            ("born", born.to_string()),
            ("bye", or_blank(bye)),
        ])
    };
    let (format, bytes) = file.map(|file| (file.format.to_string(), file.bytes)).unwrap_or_default();
    (format, bytes, entrants.into_iter().map(entrant).collect())
}

fn record(fields: impl IntoIterator<Item = (&'static str, String)>) -> Record {
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// The key `board` has always had the number on the sheets, which is that of the table.
fn with_heading(
    heading: &Heading,
    board: u32,
    more: impl IntoIterator<Item = (&'static str, String)>,
) -> Record {
    let place = [
        ("board", heading.table.to_string()),
        ("on_board", or_blank(Some(board).filter(|&board| board != NO_BOARD))),
    ];
    let mut record = record(more.into_iter().chain(place));
    record.extend(HeadingOptions::of(heading).to_text());
    record
}

pub fn parse_game(record: &Record) -> Result<GameView, Error> {
    let game = || {
        let result = match field(record, "termination") {
            "" => None,
            termination => Some(parse_result(field(record, "result"), termination)?),
        };
        Some(GameView {
            id: non_empty(field(record, "game_id")),
            heading: parse_heading(record)?,
            board: field(record, "on_board").parse().unwrap_or(NO_BOARD),
            edition: field(record, "edition").parse().ok()?,
            is_armageddon: field(record, "armageddon").parse().ok()?,
            // No list that goes over the bus has void games.
            is_void: false,
            result,
        })
    };
    game().ok_or_else(Error::other_version)
}

pub fn parse_edit((record, changes): (Record, Vec<String>)) -> Result<EditedGame, Error> {
    Ok(EditedGame { game: parse_game(&record)?, changes, warnings: warnings(&record) })
}

pub fn parse_pairing(record: &Record) -> Result<PairingView, Error> {
    let pairing = || {
        Some(PairingView {
            heading: parse_heading(record)?,
            board: field(record, "on_board").parse().unwrap_or(NO_BOARD),
            time_control: TimeControl::from_stored(field(record, "time_control")).ok()?,
            seating: field(record, "outcome").parse().ok()?,
            replaces: non_empty(field(record, "replaces")),
            follows: non_empty(field(record, "follows")),
            warnings: warnings(record),
        })
    };
    pairing().ok_or_else(Error::other_version)
}

pub fn parse_match(record: &Record) -> Result<MatchScore, Error> {
    let points = |key: &str| {
        let text = field(record, key);
        let (whole, half) = text.strip_suffix(".5").map_or((text, 0), |whole| (whole, 1));
        Some(HalfPoints(whole.parse::<u32>().ok()?.checked_mul(2)? + half))
    };
    let score = || {
        Some(MatchScore {
            event: label(record, "event")?,
            section: label(record, "section")?,
            round: label(record, "round")?,
            number: field(record, "match_number").parse().ok(),
            sides: [label(record, "first")?, label(record, "second")?],
            points: points("first_points").zip(points("second_points")).map(Into::into),
            games: field(record, "games").parse().ok()?,
            finished: field(record, "finished").parse().ok()?,
            armageddon_winner: label(record, "armageddon_winner")?,
        })
    };
    score().ok_or_else(Error::other_version)
}

/// Returns `None` if the format or a bye is not known, or if a text is too long.
pub fn parse_source((format, bytes, entrants): SourceRecord) -> Option<RoundSource> {
    let entrant = |record: &Record| {
        Some(Entrant {
            player: parse_player(record, "player")?,
            section: label(record, "section")?,
            federation: label(record, "federation")?,
            sex: label(record, "sex")?,
            born: label(record, "born")?,
            bye: non_empty(field(record, "bye")).map(|bye| bye.parse()).transpose().ok()?,
        })
    };
    let format = non_empty(format).map(|format| format.parse()).transpose().ok()?;
    Some(RoundSource {
        file: format.map(|format| PairingsFile { format, bytes }),
        entrants: entrants.iter().map(entrant).collect::<Option<_>>()?,
    })
}

/// This does not use the parser of options, because a stored game need not pass today's checks.
fn parse_heading(record: &Record) -> Option<Heading> {
    Some(Heading {
        event: label(record, "event")?,
        section: label(record, "section")?,
        has_event_folder: false,
        site: label(record, "site")?,
        round: label(record, "round")?,
        arbiter: label(record, "arbiter")?,
        date: field(record, "date").parse().ok(),
        table: field(record, "board").parse().ok()?,
        match_number: field(record, "match_number").parse().ok(),
        match_board: field(record, "match_board").parse().ok(),
        players: ByColor { white: parse_player(record, "white")?, black: parse_player(record, "black")? },
    })
}

fn parse_player(record: &Record, who: &str) -> Option<Player> {
    let key = |detail: &str| format!("{who}_{detail}");
    Some(Player {
        name: label(record, who)?,
        rating: field(record, &key("rating")).parse().ok().filter(|rating: &Rating| rating.points > 0),
        email: label(record, &key("email"))?,
        title: label(record, &key("title"))?,
        fide_id: label(record, &key("fide_id"))?,
        us_id: label(record, &key("us_id"))?,
        team: label(record, &key("team"))?,
        start_number: field(record, &key("start_number")).parse().ok(),
    })
}

fn warnings(record: &Record) -> Vec<String> {
    field(record, "warnings").lines().map(str::to_owned).collect()
}

fn label(record: &Record, key: &str) -> Option<Label> {
    field(record, key).parse().ok()
}

pub fn parse_result(score: &str, termination: &str) -> Option<(Score, Termination)> {
    score.parse().ok().zip(termination.parse().ok())
}

/// D-Bus has no optional values, so an empty string stands for none.
pub fn non_empty(text: impl Into<String>) -> Option<String> {
    Some(text.into()).filter(|text| !text.is_empty())
}

fn field<'a>(record: &'a Record, key: &str) -> &'a str {
    record.get(key).map_or("", String::as_str)
}
