//! One computer prints, mails and broadcasts for the hall.

use std::time::{Duration, Instant};

use super::{NO_PRINTING, await_boards, pair, start_with};
use crate::mail::{hall_with_mail, received, start_server};
use crate::rig::{Broker, Cups, Hall, assert_in_order, eventually, pdf_text, sleep, succeeds};

fn room(broker: &Broker, name: &str, boards: &[u32], more: &str) -> Hall {
    Hall::with_numbers(boards, &format!("{}{more}", broker.section(name, broker.port)))
}

#[test]
fn a_match_across_two_rooms_has_one_score_and_one_sheet() {
    let broker = Broker::open();
    let [mut desk, mut left, mut right] = [("desk", &[][..]), ("left", &[1]), ("right", &[2])]
        .map(|(name, boards)| room(&broker, name, boards, "print_on = 'desk'"));
    let cups = Cups::start(desk.folder.path());
    let _boards = (start_with(&mut left, [1]), start_with(&mut right, [2]));
    desk.start();
    await_boards(&[&desk, &left, &right], &[1, 2]);
    desk.write("round.csv", "Round,Match,Board,White,Black,White team,Black team\n1,1,1,Alder,Ash,North,South\n1,1,2,Birch,Beech,South,North\n");
    desk.ask("pairings round.csv");
    desk.ask("start --all");
    desk.ask("result 1 1-0");
    assert!(right.ask("matches").contains("North 1 - 0 South; 1 of 2"));

    // The sheets wait for the computer that prints, and their own may restart meanwhile.
    eventually(|| cups.completed(), |&jobs| jobs == 3);
    desk.daemon = None;
    left.ask("result 2 1/2-1/2");
    right.await_words(2, "printing", "the computer desk, which prints for this one, is out of reach");
    right.start();
    desk.start();
    eventually(|| cups.completed(), |&jobs| jobs == 7);
    for computer in [&mut left, &mut right] {
        computer.start();
    }
    await_boards(&[&desk], &[1, 2]);
    sleep(2000);
    let sheets: Vec<_> = cups.documents().iter().map(|document| pdf_text(document)).collect();
    assert_eq!(
        (sheets.len(), sheets.iter().filter(|text| text.contains("North 1½ : ½ South")).count()),
        (7, 1)
    );
    right.ask("matches --print");
    eventually(|| cups.completed(), |&jobs| jobs == 8);
}

#[test]
fn one_computer_mails_for_another() {
    let broker = Broker::open();
    let (mut desk, port) = hall_with_mail(0);
    desk.configure(&broker.section("desk", broker.port));
    desk.environment.push(("SSL_CERT_FILE", desk.path("cert.pem").display().to_string()));
    let mut left = Hall::with_numbers(
        &[1],
        &format!("{NO_PRINTING}\n{}mail_on = 'desk'", broker.section("left", broker.port)),
    );
    let _board = start_with(&mut left, [1]);
    desk.start();
    await_boards(&[&desk], &[1]);
    desk.ask("new-game 1 --white Alder --white-email white@example.org");
    desk.ask("start 1");
    desk.ask("result 1 1-0");
    desk.await_words(1, "attention", "mail is waiting");
    let _server = start_server(&desk, port);
    desk.await_status(1, "attention", "");
    left.start();
    await_boards(&[&desk], &[1]);
    sleep(1500);
    let mails = received(&desk);
    assert_eq!(
        mails.iter().map(|mail| mail["to"][0].as_str().unwrap()).collect::<Vec<_>>(),
        ["white@example.org", "director@example.org"]
    );
    assert!(
        mails[0]["files"]["white.pdf"]
            == hex::encode(std::fs::read(left.game_folder(1).join("white.pdf")).unwrap())
    );
}

#[test]
fn the_delay_holds_whichever_way_the_wall_clocks_disagree_and_for_a_computer_that_comes_late() {
    const DELAY: Duration = Duration::from_secs(8);
    let broker = Broker::open();
    let broadcast = format!("{NO_PRINTING}\nbroadcast = {{ folder = 'live', delay = '8s' }}");
    let [mut desk, mut late] = ["desk", "late"].map(|name| broker.computer(name, &[], &broadcast));
    let (mut behind, mut ahead) =
        (broker.computer("behind", &[1], NO_PRINTING), broker.computer("ahead", &[2], NO_PRINTING));
    behind.set_clock_wrong("-1h");
    ahead.set_clock_wrong("+1h");
    late.set_clock_wrong("+2h");
    let ([mut one], [mut two]) = (start_with(&mut behind, [1]), start_with(&mut ahead, [2]));
    desk.start();
    await_boards(&[&desk], &[1, 2]);
    succeeds(&mut pair(&desk, 1, &["Alder,Ash", "Birch,Beech"]));
    assert_in_order(&desk.await_file("live/round-1/games.pgn", "Birch"), &["Alder", "Birch"]);

    let before_the_moves = Instant::now();
    one.play("f3 e5 g4 Qh4#");
    two.play("d4 d5");
    late.start();
    let has_all = |pgn: &String| pgn.contains("Qh4#") && pgn.contains("0-1") && pgn.contains("d5");
    let look = || {
        let shown = [&desk, &late].map(|computer| computer.read("live/round-1/games.pgn"));
        assert!(
            before_the_moves.elapsed() >= DELAY
                || shown.iter().all(|pgn| !pgn.contains("f3") && !pgn.contains("d4")),
            "{shown:?}"
        );
        shown
    };
    eventually(look, |shown| shown.iter().all(has_all));
}

#[test]
fn the_delay_holds_when_the_broadcasting_computer_boots_with_another_time() {
    const DELAY: Duration = Duration::from_secs(5);
    let broker = Broker::open();
    let mut desk = broker.computer(
        "desk",
        &[2],
        &format!("{NO_PRINTING}\nbroadcast = {{ folder = 'live', delay = '5s' }}"),
    );
    let mut left = broker.computer("left", &[1], NO_PRINTING);
    let ([mut one], _two) = (start_with(&mut left, [1]), start_with(&mut desk, [2]));
    await_boards(&[&desk], &[1, 2]);
    succeeds(&mut pair(&desk, 1, &["Alder,Ash", "Birch,Beech"]));
    one.play("f3 e5");
    eventually(|| desk.ask("export"), |pgn| pgn.contains("e5"));

    // Without its heartbeat, a daemon takes its time from the wall clock, as it does after a boot.
    assert!(desk.daemon.take().unwrap().terminate());
    std::fs::remove_file(desk.path("state/heartbeat")).unwrap();
    desk.set_clock_wrong("+1h");
    desk.start();
    await_boards(&[&desk], &[1]);
    let before_the_moves = Instant::now();
    one.play("g4 Qh4#");
    let pgn = desk.await_file("live/round-1/games.pgn", "Qh4#");
    assert!(before_the_moves.elapsed() >= DELAY, "{pgn}");
    assert_eq!(desk.ask("export"), left.ask("export"));
}
