//! The folder that broadcast tools watch.

use std::fs;
use std::time::{Duration, Instant};

use crate::rig::{Hall, assert_in_order, eventually, games_read_by_others};

const GAME: &str = "live/round-3/game-1.pgn";

#[test]
fn a_game_is_published_as_it_goes_on_and_follows_its_corrections() {
    let (hall, mut board) = Hall::ready("print.queue = 'none'\nbroadcast.folder = 'live'");
    hall.ask("new-game 1 --round 3 --white A --black B --white-email a@example.org");
    board.play("e4 e5");
    let live = hall.await_file(GAME, "e5");
    assert_in_order(
        &live,
        &["[Round \"3.1\"]", "[BlackClock", "[GameId", "[WhiteClock", "e4 {[%clk", "e5 {[%clk"],
    );
    assert!(!live.contains("example.org"));
    assert_eq!(games_read_by_others(&hall.path(GAME)), 1);

    hall.ask("result 1 1-0");
    hall.await_file(GAME, "[Result \"1-0\"]");
    hall.ask("edit 1 --set-round 4");
    hall.await_file("live/round-4/game-1.pgn", "[Round \"4.1\"]");
    assert_eq!(fs::read_dir(hall.path("live/round-3")).unwrap().count(), 0);
}

/// This checks only that nothing comes out early, which a slow machine cannot break.
#[test]
fn nothing_comes_out_before_its_delay_even_across_restarts() {
    const DELAY: Duration = Duration::from_secs(8);
    let (mut hall, mut board) =
        Hall::ready("print.queue = 'none'\nbroadcast = { folder = 'live', delay = '8s' }");
    hall.ask("new-game 1 --round 3");
    let mut unseen = vec![("Clock", Instant::now()), ("e4", Instant::now())];
    board.play("e4");
    hall.await_moves(1, "e4");
    hall.start();
    hall.await_status(1, "phase", "playing");
    unseen.push(("c5", Instant::now()));
    board.play("c5");
    hall.await_moves(1, "e4 c5");
    crate::rig::sleep(1000);
    unseen.push(("0-1\"", Instant::now()));
    hall.ask("result 1 0-1");
    // These push the game off its table before any of it is out.
    for round in 4..=6 {
        hall.ask(&format!("new-game 1 --round {round}"));
        hall.ask(&format!("result {round}.1 -/-"));
    }
    hall.start();
    let look = || {
        let pgn = hall.read(GAME);
        for (words, since) in
            unseen.extract_if(.., |(words, _)| pgn.contains(*words) || pgn.contains("0-1\""))
        {
            assert!(since.elapsed() >= DELAY, "{words} came out early in\n{pgn}");
        }
        unseen.len()
    };
    eventually(look, |&left| left == 0);
    assert_in_order(&hall.read(GAME), &["e4", "c5", "0-1"]);
}

#[test]
fn a_folder_that_cannot_be_written_is_reported_and_caught_up_with() {
    let (hall, mut board) = Hall::ready("print.queue = 'none'\nbroadcast.folder = 'live'\nevent.round = 3");
    hall.write("live", "a file in the way");
    board.play("e4 e5");
    assert_eq!(hall.await_words(1, "attention", "cannot write the broadcast")["phase"], "playing");
    fs::remove_file(hall.path("live")).unwrap();
    hall.await_file(GAME, "e5");
    hall.await_status(1, "attention", "");
}

#[test]
fn a_rematch_whose_first_move_is_put_back_gives_the_file_back() {
    let (hall, mut board) =
        Hall::ready("print.queue = 'none'\nbroadcast.folder = 'live'\ngame.settle = '0.5s'");
    hall.ask("new-game 1 --round 3 --white First");
    hall.ask("result 1 1-0");
    let earlier = hall.await_file(GAME, "[Result \"1-0\"]");
    let marker = hall.path("state/open").join(hall.status(1)["game_id"].as_str().unwrap());
    let mut begin_and_put_back = || {
        hall.ask("new-game 1 --round 3 --white Second");
        board.play("e4");
        hall.await_file(GAME, "Second");
        board.set_up();
        hall.await_status(1, "game_id", "");
        eventually(|| hall.read(GAME), |pgn| *pgn == earlier);
    };
    begin_and_put_back();

    // The same holds once the earlier game has left its table.
    for round in 4..=5 {
        hall.ask(&format!("new-game 1 --round {round}"));
        hall.ask("result next.1 -/-");
    }
    eventually(|| marker.exists(), |open| !open);
    begin_and_put_back();
}
