mod programs;

use proptest::prelude::*;

use super::*;
use crate::game::{GameOptions, OptionSet, Setup};
use crate::testing::seeded;

const CSV: &str = include_str!("../../fixtures/pairings/round.csv");
const PGN: &str = include_str!("../../fixtures/pairings/round.pgn");

fn read(text: &str) -> Result<Round, Fault> {
    super::read(text, Given::default())
}

fn setups(text: &str) -> Vec<(u32, Setup)> {
    let seats = read(text).unwrap_or_else(|fault| panic!("{text}: {fault:?}")).seats;
    seats
        .into_iter()
        .map(|seat| {
            (seat.board, GameOptions::parse(seat.options).unwrap().over(&Setup::default(), 0).unwrap())
        })
        .collect()
}

fn pairings(text: &str) -> Vec<String> {
    setups(text).iter().map(|(board, setup)| format!("{board}: {}", setup.heading.pairing())).collect()
}

#[test]
fn a_pgn_and_a_spreadsheet_give_the_same_round() {
    let mut from_csv = setups(CSV);
    let (heading, white) = (from_csv[0].1.heading.clone(), &mut from_csv[0].1.heading.players.white);
    assert_eq!(
        (heading.round.as_str(), white.rating, heading.players.black.rating),
        ("5", "2410".parse().ok(), None)
    );
    let labels = [&white.title, &white.fide_id, &white.team, &white.email].map(ToString::to_string);
    assert_eq!(labels, ["IM", "12345678", "Café Nord", "a@example.org"]);
    white.email = "".parse().unwrap();
    assert_eq!(from_csv, setups(PGN));
    assert_eq!(pairings(PGN), ["1: Weiß, A - Schwarz, B", "3: Léger, C - Noël, D"]);
    assert_eq!([CSV, PGN].map(|text| read(text).unwrap().byes()), [["Odd, E"], ["Odd, E"]]);
}

#[test]
fn layout_makes_no_difference() {
    let with = |separator| CSV.replace(", ", "~").replace(',', separator).replace('~', ", ").replace('"', "");
    let (header, body) = CSV.split_once('\n').unwrap();
    for typed in [
        with(";"),
        with("\t"),
        with(" ; "),
        format!(
            "sep=;\n\"Club night, round 9\n;;;\n\n{}\n;;\nPrinted today",
            with(";").replace('\n', "\n;;\n")
        ),
        format!("{}\n{body}{}\n", header.to_uppercase(), header.to_uppercase()),
        CSV.replace("White Elo", "Rating (white)")
            .replace("Black Elo", "black's_rtg")
            .replace("Board", "Bo."),
        CSV.replace("White Elo", "Elo").replace("Black Elo", "Elo"),
        CSV.replace("2410", "\"2,410\"")
            .replace("1850", "1850.00")
            .replace("5,3,", "5.0,3.0,")
            .replace(",0,", ",unr,"),
        CSV.replace("5,1,", "Round 5,１,").replace("5,3,", "０５,3,").replace("1850", "１８５０"),
        CSV.replace("1790,90+30", "1790,").replace("5,3,", ",Board 3,").replace("bye", "(Half-point BYE)"),
    ] {
        assert_eq!(setups(&typed), setups(CSV), "{typed}");
    }
    for typed in [
        PGN.replace("*\n", ""),
        PGN.replace("\n*\n\n", ""),
        PGN.replace('\n', "\n\n  "),
        PGN.replace("]\n[", "] ["),
        format!("[Pairings]\nRound 9\n{}", PGN.replace("[White", "[WHITE").replace("[Round", "[round")),
        PGN.replace("\n*", "\n1. e4 {\n[%clk 1:00:00]} *"),
    ] {
        assert_eq!(setups(&typed), setups(PGN), "{typed}");
    }
}

#[test]
fn the_board_is_the_first_that_is_given() {
    for (tags, board) in [
        ("[Round \"5.3\"][Table \"7\"][Board \"9\"]", 9),
        ("[Round \"5.3\"][Table \"7\"][Board \"?\"]", 7),
        ("[Round \"5.3\"]", 3),
        ("[Round \"5\"]", 2),
    ] {
        let text = format!("[White \"A\"]\n[Black \"bye\"]\n*\n{tags}\n[White \"Bye, A\"]\n[Black \"B\"]");
        assert_eq!(pairings(&text), [format!("{board}: Bye, A - B")]);
    }
    assert_eq!(pairings("Black,White\nB,A\n\nD,C"), ["1: A - B", "2: C - D"]);
}

#[test]
fn a_time_control_tag_is_in_seconds() {
    for (tag, control, is_doubted) in [
        ("40/5400+30:1800+30", "40/90+30, 30+30", false),
        ("180+2", "3+2", false),
        ("*300", "hourglass 5", false),
        ("-", "none", false),
        ("25 min + 10 sec", "25+10", false),
        ("90+30", "90+30", true),
    ] {
        let text = PGN.replace("5400+30", tag);
        assert_eq!(setups(&text)[0].1.rules.time_control, control.parse().unwrap(), "{tag}");
        assert_eq!(read(&text).unwrap().notes.len(), usize::from(is_doubted), "{tag}");
    }
}

#[test]
fn faults_name_the_line_the_cause_and_the_cure() {
    for (text, line, cure) in [
        (
            "Title\n\nBoard,White,Black\n1,A,B\n\n\n1,C,D",
            Some(7),
            "board 1 is named twice, here and on line 4",
        ),
        ("Board,White,Black\nx,A,B", Some(2), "is not a board's number"),
        ("Board,White,Black\n,A,B", Some(2), "has no board"),
        ("Board,White,Black\n1,Name, A,Name, B", Some(2), "put quotes"),
        ("Seat,White,Black\n3,A,B", Some(2), "give it the heading Board"),
        ("White,Rating,Black\nA,1,B", Some(1), "does not say whose"),
        ("White,White name,Black\nA,A,B", Some(1), "means the same"),
        ("White,Black,White Elo\nA,B,18.5", Some(2), "is not a rating"),
        ("White,Black,White id\nA,B,1.2E+07", Some(2), "format its column as text"),
        ("White,Black\nA,#N/A", Some(2), "a formula has given #N/A"),
        ("White,Black,Black mail\nA,B,a at b", Some(2), "not a mail address"),
        ("[White \"A\"]\n[Black B]", Some(2), "is not a tag"),
        ("[White \"A\"]\n[Black \"B", Some(2), "is not a tag"),
        ("White,Black\nA,bye", None, "no game"),
        ("012 Open\n001    1      Name", None, "TRF"),
        ("PK\u{3}\u{4}", None, "save it as CSV"),
        ("", None, "Board,White,Black"),
    ] {
        let fault = read(text).unwrap_err();
        assert!(fault.line == line && fault.message.contains(cure), "{text}: {fault:?}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_damage_panics_it_or_seats_a_board_twice(pgn: bool, place in 0usize..200, cut in 0usize..9, junk in "[\\[\\]\",;.\n0-9é]{0,4}") {
        let text = if pgn { PGN } else { CSV };
        let damaged: String = text.chars().take(place).chain(junk.chars()).chain(text.chars().skip(place + cut)).collect();
        if let Ok(round) = read(&damaged) {
            prop_assert!(round.seats.is_sorted_by(|a, b| a.board < b.board));
        }
    }
}
