//! Whole tasks in a browser. After the sign-in, no command is typed.

use shakmaty::{Color, Square};

use super::{downloaded, hall_with_page};
use crate::rig::{Board, Browser, Hall, LAPTOP, PHONE, Page, Size, assert_in_order, eventually};

const MARKUP: &str = "<img src=x onerror=alert(1)><b>Réti";

#[test]
fn an_event_is_run_from_a_phone() {
    run_an_event(PHONE);
}

#[test]
fn an_event_is_run_from_a_laptop() {
    run_an_event(LAPTOP);
}

fn run_an_event(size: Size) {
    let mut hall = Hall::new(0, "print.queue = 'none'");
    let ports = [1, 2, 3].map(|number| hall.port(number));
    hall.configure(&format!("spare_ports = {ports:?}"));
    let [mut second, mut first, _unticked] = ports.map(|port| Board::plug(&port));
    hall.start_with_arbiters_page("127.0.0.1");
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&hall.link("Vera"), size);

    set_up(&page, [&first, &second]);
    hall.start();
    seat_and_start(&page, &hall, &second, size == LAPTOP);
    rule_on_an_illegal_move(&page, &mut first);
    rewind_and_decide(&page, &mut second);
    correct_and_hand_in(&page, &hall);
    assert_eq!(page.run("return document.querySelectorAll('main img, b').length"), 0);
}

fn set_up(page: &Page, boards: [&Board; 2]) {
    page.tap("There are no boards yet");
    page.tap("board-1");
    page.tap("board-2");
    page.inspect("set-up");
    page.tap("Look for boards");
    for (board, number) in boards.into_iter().zip(1..) {
        page.sees(&format!("Lift a king on board {number}"));
        board.lift_a_king();
    }
    assert_in_order(&page.sees("Every board has its number"), &["Board 2", "board-1", "Board 1", "board-2"]);
    page.inspect("numbering");
    page.tap("Use 2 boards");
    page.sees("Added: board 1 and 2");

    page.fill("The event's name", "Winter Open");
    page.fill("Time control", "soon");
    page.tap("Save the event");
    page.await_value("document.querySelector('.fault:not(:empty)')?.innerText.includes('soon')", true);
    page.fill("Time control", "90+30");
    page.sees("90 minutes");
    page.type_into("A game begins", "When");
    page.tap("Save the event");
    page.sees("Saved.");
    page.inspect("event");
}

fn seat_and_start(page: &Page, hall: &Hall, second: &Board, from_a_file: bool) {
    second.touch(Square::D8, None);
    page.tap("Round");
    let pairings = format!(
        "Round;Board;White;Black\n1;1;{MARKUP};Tartakower\n1;2;Menchik;Graf\n1;3;Lasker;Rubinstein\n"
    );
    if from_a_file {
        hall.write("round.csv", pairings.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<_>>());
        page.type_into("File of pairings", hall.path("round.csv").to_str().unwrap());
    } else {
        page.fill("Or paste the pairings", &pairings);
    }
    page.tap("More");
    page.fill("Boards", "1-2");
    page.tap("See what it will do");
    assert_in_order(
        &page.sees("Nothing has changed"),
        &["Winter Open, round 1: 90 minutes", MARKUP, "No board, table 3"],
    );
    page.inspect("pairings");
    page.tap("Seat these pairings");
    page.sees("2 games seated");
    assert_in_order(
        &page.sees("1 ready · 1 not ready"),
        &["1 not ready", "Menchik – Graf", "black queen on d8"],
    );
    page.inspect("not-ready");
    second.touch(Square::D8, Some(Color::Black.queen()));
    page.tap("Start 2 boards");
    page.sees("Board 2: Menchik – Graf");
    page.confirm("Start");
    page.sees("2 playing");
}

fn rule_on_an_illegal_move(page: &Page, board: &mut Board) {
    page.tap("Hall");
    board.play("e4 e5");
    board.touch(Square::F1, None);
    board.touch(Square::B4, Some(Color::White.bishop()));
    page.sees("White has made an illegal move");
    page.inspect("arbiters-hall");
    page.tap("Board 1");
    page.sees("On the board: 2 squares differ");
    page.await_value(
        "[...document.querySelectorAll('.diagram')].map((own) => own.querySelectorAll('.wrong').length)",
        [2, 2],
    );
    page.inspect("board");
    page.tap("Illegal move: give Black 2 minutes");
    page.sees(&format!("Has {MARKUP} (White) completed an illegal move?"));
    page.inspect("penalty");
    page.confirm("Give the penalty");
    page.sees("White has made 1 illegal move");
    page.tap("Resume");
    page.sees("The board differs from the game");
    page.inspect("refused");
    board.touch(Square::B4, None);
    board.touch(Square::F1, Some(Color::White.bishop()));
    page.sees("On the board: the same");
    page.tap("Resume");
    page.sees("Playing");
    page.tap("The log");
    assert_in_order(
        &page.sees("Resumed [by Vera]"),
        &["White plays 1.e4", "Illegal move 1 by White; Black gains 2:00 [by Vera]"],
    );
    page.inspect("log");
}

fn rewind_and_decide(page: &Page, board: &mut Board) {
    page.tap("Hall");
    page.tap("Board 2");
    board.play("d4 d5 c4 e6");
    page.sees("e6");
    page.tap("Previous move");
    page.tap("Previous move");
    page.sees("After 1...d5");
    page.tap("Rewind");
    page.sees("Board 2: Menchik – Graf");
    page.confirm("Rewind");
    page.sees("4 squares differ");
    board.take_back("d4 d5", &[(Square::E6, Square::E7), (Square::C4, Square::C2)]);
    page.sees("On the board: the same");
    page.tap("Resume");
    page.sees("Playing");
    page.tap("Set a clock");
    page.tap("Graf (Black)");
    page.fill("Time left", "12:34");
    page.confirm("Set the clock");
    assert!(!page.sees("12:34").contains("c4"));
    page.tap("Set the result");
    page.tap("Menchik wins");
    page.inspect("result");
    page.confirm("Set the result");
    page.sees("Correct the result");
}

fn correct_and_hand_in(page: &Page, hall: &Hall) {
    page.tap("Results");
    page.tap("Lasker – Rubinstein");
    page.tap("Set the result");
    page.tap("Draw");
    page.confirm("Set the result");
    page.sees("Correct the result");
    page.tap("Results");
    page.tap("Menchik – Graf");
    page.tap("Correct the details");
    page.fill("Black", "Graf, Sonja");
    page.confirm("Save");
    page.sees("Menchik – Graf, Sonja");
    page.inspect("game");
    page.tap("Organizer's sheet");
    assert!(downloaded(hall, "organizer.pdf").starts_with("%PDF"));

    page.tap("Results");
    page.sees("2 of 3 games finished");
    page.inspect("results");
    page.tap("Results as CSV");
    assert_in_order(
        &downloaded(hall, "results-round-1.csv"),
        &["in progress", "Menchik,\"Graf, Sonja\",1-0", "Lasker,Rubinstein,1/2-1/2"],
    );
    page.tap("Games as PGN");
    assert_in_order(&downloaded(hall, "games-round-1.pgn"), &["[Event \"Winter Open\"]", "1. e4", "1. d4"]);
    page.tap("For Swiss-Manager");
    page.sees("was not seated from a swiss-manager file");
}

#[test]
fn an_earlier_events_match_can_be_looked_up_and_its_sheet_fetched() {
    let (hall, _boards) = hall_with_page::<2>("");
    let browser = Browser::start(hall.folder.path());
    let page = browser.open(&hall.link("Vera"), LAPTOP);
    let seat = |pairings: &str| {
        page.tap("Round");
        page.fill("Or paste the pairings", pairings);
        page.tap("See what it will do");
        page.tap("Seat these pairings");
        page.sees("seated, 0 waiting");
    };
    seat(
        "Event,Round,Match,Board,White,Black,White team,Black team\nLeague,1,1,1,Tal,Keres,Riga,Tallinn\nLeague,1,1,2,Nei,Gipslis,Tallinn,Riga",
    );
    for (game, result) in [("Tal – Keres", "Tal wins"), ("Nei – Gipslis", "Draw")] {
        page.tap("Results");
        page.tap(game);
        page.tap("Set the result");
        page.tap(result);
        page.confirm("Set the result");
    }
    page.tap("Set up");
    page.tap("Begin a new event");
    page.fill("The new event's name", "League");
    page.confirm("Begin it");
    seat("Round,Board,White,Black\n1,1,Euwe,Flohr");

    page.tap("Results");
    page.sees("Euwe – Flohr");
    page.run("const list = document.querySelector('select'); list.focus()");
    page.press("L");
    assert_in_order(&page.sees("Tal – Keres"), &["Riga", "1½", "Tallinn"]);
    page.inspect("match");
    // The sheet is made a moment after the result.
    let fetch = || {
        page.tap("Match sheet");
        eventually(|| page.text(), |text| text.contains("Saved match") || text.contains("no such sheet"))
    };
    eventually(fetch, |text| text.contains("Saved match"));
    assert!(downloaded(&hall, "match-1.pdf").starts_with("%PDF"));
    page.tap("Tal – Keres");
    page.tap("Void");
    page.confirm("Void the game");
    page.tap("Count it again");
    page.sees("The game counts again");
}
