//! Team matches and knock-out matches.

use super::columns;
use crate::rig::{
    Browser, Cups, Hall, LAPTOP, assert_in_order, eventually, fails, games_read_by_others, pdf_text,
};

const TEAM_TABLE: &str = include_str!("../../../fixtures/pairings/team-table.txt");

#[test]
fn a_league_round_of_two_matches() {
    let (mut hall, [mut one, _two, _three, _four]) = Hall::with_boards("event.name = 'League'");
    let (cups, address) = (Cups::start(hall.folder.path()), hall.start_with_pages());
    (1..=4).for_each(|board| drop(hall.await_status(board, "phase", "ready")));
    hall.write("table.txt", TEAM_TABLE);
    assert_in_order(&fails(&mut hall.command("pairings table.txt")), &["who has White", "--first-team"]);
    assert_in_order(
        &hall.ask("pairings table.txt --first-team white"),
        &["Board 2: WIM Dogwood, D (2200) - Cedar, C (2010)", "Board 3: Elm", "board 1 of match 2"],
    );
    hall.ask("start --all");
    one.play("f3 e5 g4 Qh4#");
    hall.await_status(1, "result", "0-1");
    hall.ask("result 3 1/2-1/2");
    assert_in_order(
        &hall.ask("matches"),
        &["North Rooks 0 - 1 South Knights; 1 of 2", "East Bishops ½ - ½ West Pawns; 1 of 2"],
    );
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&format!("http://{address}/"), LAPTOP);
    assert_in_order(&page.sees("½ - ½"), &["North Rooks", "0 - 1", "South Knights"]);
    page.inspect("matches");

    let match_sheets = || {
        let texts = cups.documents().into_iter().map(|document| pdf_text(&document));
        texts.filter(|text| text.contains("aptain")).collect::<Vec<_>>()
    };
    eventually(|| cups.completed(), |&jobs| jobs == 6);
    assert_eq!(match_sheets(), [""; 0]);
    hall.ask("result 2 1/2-1/2");
    eventually(|| cups.completed(), |&jobs| jobs == 10);
    assert_in_order(
        &match_sheets()[0],
        &["League", "North Rooks ½ : 1½ South Knights", "Alder, A", "Cedar, C"],
    );
    assert_eq!(hall.status(1)["attention"], "");

    // The restart must not print the first match's sheet again, and a correction must.
    hall.start();
    hall.await_status(4, "connected", true);
    hall.ask("result 4 +/-");
    eventually(match_sheets, |sheets| sheets.iter().any(|sheet| sheet.contains("West Pawns")));
    assert_eq!(match_sheets().len(), 2, "{:?}", match_sheets());
    hall.ask("result 3.2 1-0");
    eventually(match_sheets, |sheets| sheets.len() == 3 && sheets[2].contains("North Rooks 0 : 2"));
    assert_eq!(columns(&hall, "", &["Match", "Board in match"]), ["1|1", "1|2", "2|1", "2|2"]);

    // A correction prints a sheet even after a later event with the same name has got to that round.
    let id = hall.status(1)["game_id"].as_str().unwrap().to_owned();
    hall.ask("new-event League");
    hall.ask("new-game 4 --white Elm --black Fir --round 3 --set event=League");
    hall.ask(&format!("result {id} 1/2-1/2"));
    eventually(match_sheets, |sheets| sheets.len() == 4 && sheets[3].contains("North Rooks ½ : 1½"));
}

#[test]
fn a_knock_out_match_goes_to_armageddon() {
    let (hall, [mut board]) = Hall::with_boards("print.queue = 'none'\nbroadcast.folder = 'live'");
    hall.ask("new-game 1 --white Ash --black Birch --round 1.1");
    let mut play = |white: &str, moves: &str| {
        board.set_up();
        assert_eq!(hall.await_status(1, "phase", "ready")["white"], white);
        hall.ask("start 1");
        board.play(moves);
        hall.await_moves(1, moves);
    };
    play("Ash", "f3 e5 g4 Qh4#");
    hall.await_status(1, "result", "0-1");
    assert_in_order(&hall.ask("rematch 1 --time-control 15+10"), &["1.2: 15 minutes", "Birch - Ash"]);
    play("Birch", "f4 e6 g4 Qh4#");
    hall.await_status(1, "result", "0-1");
    assert_in_order(&hall.ask("matches"), &["Ash 1 - 1 Birch"]);
    assert_in_order(&hall.ask("rematch 1 --armageddon"), &["1.3: White: 5 minutes", "Black: 4 minutes"]);
    play("Ash", "d4 d5");
    hall.ask("result 1 1/2-1/2");

    assert_in_order(&hall.ask("matches"), &["Ash 1 - 1 Birch; Birch wins the Armageddon"]);
    assert_eq!(
        columns(&hall, "", &["Round", "White", "Result", "Armageddon winner"]),
        ["1.1|Ash|0-1|", "1.2|Birch|0-1|", "1.3|Ash|1/2-1/2|Birch"]
    );
    for (round, first_move) in [("1.1", "1. f3"), ("1.2", "1. f4"), ("1.3", "1. d4")] {
        hall.await_file(&format!("live/round-{round}/game-1.pgn"), first_move);
    }
    hall.write("match.pgn", hall.ask("export"));
    assert_eq!(games_read_by_others(&hall.path("match.pgn")), 3);
}
