//! The files of pairing programs, and rounds of teams.

use proptest::prelude::*;

use crate::fault::Fault;
use crate::files::SavedText;
use crate::pairings::{Given, Kept, Players, Round, read};
use crate::testing::seeded;

const PLAYERS: &str = include_str!("../../../fixtures/pairings/swiss-manager-players.txt");
const PAIRINGS: &str = include_str!("../../../fixtures/pairings/swiss-manager-pairings.txt");
const TRF: &str = include_str!("../../../fixtures/pairings/event.trf");
const ENGINE_LIST: &str = include_str!("../../../fixtures/pairings/engine-list.txt");
const TEAM_TABLE: &str = include_str!("../../../fixtures/pairings/team-table.txt");

fn round(text: &str, players: Option<&str>) -> Result<Round, Fault> {
    let players = players.map(|text| SavedText::decode(text.as_bytes()));
    let players = players.as_ref().map(Players::read).transpose()?;
    let given =
        Given { players: players.as_ref(), colours: Some(&"white".parse().unwrap()), ..Given::default() };
    read(&SavedText::decode(text.as_bytes()).with_plain_line_ends(), given)
}

/// Returns each game's board, and these of its options.
fn seats(text: &str, players: Option<&str>, keys: &[&str]) -> Vec<String> {
    let seats = round(text, players).unwrap_or_else(|fault| panic!("{text}: {fault:?}")).seats;
    let line = |seat: crate::pairings::Seat| {
        let options: Vec<_> =
            keys.iter().map(|&key| seat.options.get(key).map_or("", String::as_str)).collect();
        format!("{}: {}", seat.board, options.join("|"))
    };
    seats.into_iter().map(line).collect()
}

/// This is the TRF as it was before round 2 was paired.
fn trf_after_round_1() -> String {
    let cut = |line: &str| line.chars().take(99).chain("\r\n".chars()).collect::<String>();
    TRF.replace("1.5    4", "0.5    4").lines().map(cut).collect()
}

#[test]
fn swiss_managers_lists_are_read_however_they_were_saved() {
    let keys = ["round", "white", "white_fide_id", "black", "black_rating"];
    let expected =
        ["1: 1|Lärche, Anna|900001|Érable, Céline|1950", "2: 1|Dogwood, Dan|900004|Birch, Ben|2100"];
    let changes: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| text.replace(';', "\t"),
        |text| text.replace(';', ",").replace("\r\n", "\r"),
        |text| format!("Winter Open;;\n\n{text}\n;;;\n"),
        |text| {
            text.split_once('\n').map(|(header, rest)| format!("{}\n{rest}", header.to_uppercase())).unwrap()
        },
    ];
    for change in changes {
        assert_eq!(seats(&change(PAIRINGS), Some(&change(PLAYERS)), &keys), expected);
    }
    assert_eq!(round(PAIRINGS, Some(PLAYERS)).unwrap().byes(), ["Elm, Eva"]);
}

#[test]
fn a_trf_is_read_whether_its_names_are_padded_by_letters_or_by_bytes() {
    let by_bytes = TRF.replace("Anna ", "Anna").replace("Céline  ", "Céline");
    for text in [TRF, &by_bytes, &TRF.replace("\r\n", "\n")] {
        assert_eq!(
            seats(text, None, &["round", "white", "black", "black_rating"]),
            ["1: 2|Elm, Eva|Lärche, Anna|2210", "2: 2|Birch, Ben|Érable, Céline|"]
        );
    }
}

#[test]
fn an_engines_list_becomes_the_next_round_of_its_trf() {
    let from_list = round(ENGINE_LIST, Some(&trf_after_round_1())).unwrap();
    assert_eq!(from_list.seats, round(TRF, None).unwrap().seats);
    assert_eq!(from_list.byes(), ["Dogwood, Dan"]);
    assert_eq!(from_list.kept, Kept::Trf(TRF.into()));
}

#[test]
fn a_team_round_is_the_same_from_every_kind_of_file() {
    let games = [
        (1, 1, "Alder, A", "North Rooks", "Beech, B", "South Knights"),
        (1, 2, "Dogwood, D", "South Knights", "Cedar, C", "North Rooks"),
        (2, 1, "Elm, E", "East Bishops", "Fir, F", "West Pawns"),
        (2, 2, "Hazel, H", "West Pawns", "Ginkgo, G", "East Bishops"),
    ];
    let pgn = games.map(|(number, board, white, white_team, black, black_team)| {
        format!(
            "[Round \"3.{number}\"]\n[Board \"{board}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n\
             [WhiteTeam \"{white_team}\"]\n[BlackTeam \"{black_team}\"]\n\n*\n\n"
        )
    });
    let csv = games.map(|(_, board, white, white_team, black, black_team)| {
        format!("3;{board};{white};{white_team};{black};{black_team}\n")
    });
    let expected = (1..).zip(games).map(|(table, (number, board, white, white_team, black, _))| {
        format!("{table}: 3|{number}|{board}|{white}|{white_team}|{black}")
    });
    let (expected, keys) = (
        expected.collect::<Vec<_>>(),
        ["round", "match_number", "match_board", "white", "white_team", "black"],
    );
    let csv = format!("Round;Board;White;White team;Black;Black team\n{}", csv.concat());
    for text in [TEAM_TABLE, &TEAM_TABLE.replace('\t', ";"), &pgn.concat(), &csv] {
        assert_eq!(seats(text, None, &keys), expected, "{text}");
    }
}

#[test]
fn the_games_of_a_knock_out_round_keep_their_number() {
    let game = |board, white| {
        format!("[Round \"1.2\"]\n[Board \"{board}\"]\n[White \"{white}\"]\n[Black \"B{board}\"]\n\n*\n\n")
    };
    assert_eq!(
        seats(&(game(1, "Ash") + &game(2, "Elm")), None, &["round", "white"]),
        ["1: 1.2|Ash", "2: 1.2|Elm"]
    );
}

#[test]
fn a_file_that_does_not_fit_is_refused_with_its_line_and_the_cure() {
    let before = trf_after_round_1();
    for (text, players, line, cure) in [
        (PAIRINGS.replace(";4;2;", ";9;2;"), Some(PLAYERS), Some(3), "export both lists"),
        (PAIRINGS.replace(";4;2;", ";1;2;"), Some(PLAYERS), Some(3), "paired twice"),
        (PAIRINGS.to_owned(), None, None, "--players"),
        (PLAYERS.to_owned(), None, None, "--players"),
        (TRF.replace("   1 w\r", "   2 w\r"), None, Some(5), "export the TRF again"),
        (TRF.replace("2100", "21x0"), None, Some(6), "columns 49 to 52"),
        (before.clone(), None, None, "pair the next round"),
        (ENGINE_LIST.to_owned(), None, None, "--players"),
        (ENGINE_LIST.replace("2 3", "2 8"), Some(&before), Some(3), "no player 8"),
        (ENGINE_LIST.replace("4 0\n", ""), Some(&before), Some(1), "write it again"),
        (TEAM_TABLE.replace("2.1", "02 Jan"), None, Some(6), "like 5.1"),
    ] {
        let fault = round(&text, players).unwrap_err();
        assert!(fault.line == line && fault.message.contains(cure), "{text}: {fault:?}");
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn no_damage_to_either_file_panics_it(
        kind in 0usize..4, damages_players: bool, place in 0usize..700, cut in 0usize..9, junk in "[-wb=;,. \t\n0-9é]{0,4}",
    ) {
        let damaged = |text: &str| -> String {
            let place = place % text.chars().count();
            text.chars().take(place).chain(junk.chars()).chain(text.chars().skip(place + cut)).collect()
        };
        let (text, players) = [(PAIRINGS, Some(PLAYERS)), (ENGINE_LIST, Some(TRF)), (TRF, None), (TEAM_TABLE, None)][kind];
        let outcome = match players.filter(|_| damages_players) {
            Some(players) => round(text, Some(&damaged(players))),
            None => round(&damaged(text), players),
        };
        if let Ok(round) = outcome {
            prop_assert!(round.seats.is_sorted_by(|a, b| a.board < b.board));
        }
    }
}
