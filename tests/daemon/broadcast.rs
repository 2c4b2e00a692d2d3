//! The folder that broadcast tools watch, and the delay that all of the broadcast shares.

mod lichess;
mod livechess;
mod spectators;

use std::fs;
use std::time::{Duration, Instant};

use crate::rig::{Hall, Http, Lichess, assert_in_order, eventually, free_port, games_read_by_others, sleep};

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
    eventually(|| fs::read_dir(hall.path("live/round-3")).unwrap().count(), |&files| files == 0);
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
    sleep(1000);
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

fn files(hall: &Hall, folder: &str) -> Vec<String> {
    let names = fs::read_dir(hall.path(folder))
        .into_iter()
        .flatten()
        .flatten()
        .map(|file| file.file_name().into_string().unwrap());
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}

#[test]
fn every_pairing_has_its_file_at_once_whatever_the_delay_until_it_is_withdrawn() {
    let (mut hall, [_first, mut second]) =
        Hall::with_boards("print.queue = 'none'\nbroadcast = { folder = 'live', delay = '1h' }");
    hall.write("round.csv", "Round,Board,White,Black\n3,1,Ash,Birch\n3,2,Cedar,Elm\n3,10,Fir,Oak");
    hall.ask("pairings round.csv --boards 1-2 --section Open");
    let whole = hall.await_file("live/Open/round-3/games.pgn", "Oak");
    assert_in_order(&whole, &["3.1", "Ash", "3.2", "Cedar", "3.10", "Fir"]);
    assert_eq!(games_read_by_others(&hall.path("live/Open/round-3/games.pgn")), 3);
    assert_eq!(files(&hall, "live/Open/round-3"), ["game-1.pgn", "game-10.pgn", "game-2.pgn", "games.pgn"]);

    hall.write("live/Open/round-3/game-7.pgn", "[White \"Another program's\"]\n\n*\n\n");
    second.play("e4 e5");
    hall.await_moves(2, "e4 e5");
    hall.ask("result 3.10 1-0");
    hall.ask("edit 2 --white Pine");
    hall.ask("unseat 1");
    hall.start();
    let rest = eventually(|| hall.read("live/Open/round-3/games.pgn"), |pgn| !pgn.contains("Ash"));
    assert!(whole.ends_with(&rest) && rest.contains("Cedar"), "{rest}");
    assert_eq!(files(&hall, "live/Open/round-3"), ["game-10.pgn", "game-2.pgn", "game-7.pgn", "games.pgn"]);
}

#[test]
fn a_rematch_has_its_own_file_and_a_first_move_that_is_put_back_leaves_it() {
    const REMATCH: &str = "live/round-3/game-1-2.pgn";
    let (hall, mut board) =
        Hall::ready("print.queue = 'none'\nbroadcast.folder = 'live'\ngame.settle = '0.5s'");
    hall.ask("new-game 1 --round 3 --white First");
    hall.ask("result 1 1-0");
    let earlier = hall.await_file(GAME, "[Result \"1-0\"]");
    let marker = hall.path("state/open").join(hall.status(1)["game_id"].as_str().unwrap());
    let mut begin_and_put_back = || {
        hall.ask("new-game 1 --round 3 --white Second");
        let seated = hall.await_file(REMATCH, "Second");
        board.play("e4");
        hall.await_file(REMATCH, "e4");
        assert_in_order(
            &hall.await_file("live/round-3/games.pgn", "e4"),
            &["First", "GameId", "Second", "GameId"],
        );
        board.set_up();
        hall.await_status(1, "game_id", "");
        eventually(|| hall.read(REMATCH), |pgn| *pgn == seated);
        assert_eq!(hall.read(GAME), earlier);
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

/// Each seed gives a game in which moves, corrections and restarts come at random times.
#[test]
fn no_output_shows_anything_younger_than_the_delay() {
    std::thread::scope(|scope| {
        for seed in 0..3 {
            scope.spawn(move || watch_every_output(&mut fastrand::Rng::with_seed(seed)));
        }
    });
}

fn watch_every_output(rng: &mut fastrand::Rng) {
    const DELAY: Duration = Duration::from_secs(5);
    const PATHS: [&str; 6] =
        ["games.pgn", "game-1.pgn", "games.json", "game-1.json", "../boards/1.json", "../rounds.json"];
    let (port, page) = (free_port(), format!("127.0.0.1:{}", free_port()));
    let (mut hall, mut board) = Hall::ready(&format!(
        "print.queue = 'none'\nspectators.listen = '{page}'\n[broadcast]\nfolder = 'live'\ndelay = '5s'\n\
         lichess = {{ url = 'http://127.0.0.1:{port}', token_file = 'token', rounds = {{ 3 = 'AbCdEfGh' }} }}"
    ));
    hall.write("token", "lip_writer");
    let (lichess, spectator) =
        (Lichess::start(hall.folder.path(), port, &[]), Http::to(&format!("http://{page}")));
    hall.ask("new-game 1 --round 3 --white Ash --black Birch");
    lichess.await_push("AbCdEfGh", "Ash");

    // Each secret is a way in which some output would show a step, with the time just before that step.
    let mut secrets: Vec<(&str, Instant)> = Vec::new();
    let check = |hall: &Hall, secrets: &[(&str, Instant)]| {
        let served =
            PATHS.map(|path| spectator.get(&format!("/round-3/{path}").replace("/round-3/..", "")).body);
        let pushed: String = lichess.pushes().into_iter().map(|push| push.pgn).collect();
        let all = [hall.read(GAME), hall.read("live/round-3/games.pgn"), pushed, served.concat()];
        for (words, _) in secrets.iter().filter(|(_, since)| since.elapsed() < DELAY) {
            assert!(all.iter().all(|text| !text.contains(words)), "{words} came out early in {all:?}");
        }
        all
    };
    let mut steps: Vec<(&str, &[&str])> = vec![
        ("Nf6", &["Nf6", "/5n2/"]),
        ("Nc3", &["Nc3", "/2N5/"]),
        ("d5", &[" d5 ", "/3p4/"]),
        ("result 1 0-1", &["0-1", "\"finished\":1"]),
        ("result 1 1/2-1/2", &["1/2-1/2"]),
    ];
    steps.insert(rng.usize(..=3), ("set-time 1 both 7:07:37", &["\"7:07:", " 7:07:"]));
    steps.insert(rng.usize(..=steps.len()), ("edit 1 --white Willow", &["Willow"]));
    steps.insert(0, ("e4", &["e4 ", "/4P3/", "Clock", "GameId", "\"has_begun\":true", "\"playing\":1"]));
    let (restart_at, mut moves) = (rng.usize(1..steps.len()), String::new());
    for (index, (step, signs)) in steps.into_iter().enumerate() {
        if index == restart_at {
            hall.start();
            eventually(
                || hall.status(1),
                |status| status["connected"] == true && status["phase"] != "paused",
            );
        }
        secrets.extend(signs.iter().map(|&sign| (sign, Instant::now())));
        if step.contains(' ') {
            hall.ask(step);
        } else {
            board.play(step);
            moves = format!("{moves} {step}");
            hall.await_moves(1, &moves);
        }
        let until = Instant::now() + Duration::from_millis(rng.u64(700..2500));
        eventually(|| check(&hall, &secrets), |_| Instant::now() > until);
    }
    let is_complete = |text: &String| ["1/2-1/2", "Willow", "Nc3"].iter().all(|words| text.contains(words));
    eventually(|| check(&hall, &secrets), |all| all.iter().all(is_complete));
}
