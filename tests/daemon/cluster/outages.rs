//! The broker, the network and a computer fail in turn.

use std::collections::BTreeMap;
use std::fs;

use rustix::process::Signal;

use super::{NO_PRINTING, await_boards, await_results, pair, results, start_with};
use crate::rig::{
    Broker, Cups, Hall, Link, assert_in_order, eventually, fails, games_read_by_others, pdf_text, sleep,
    succeeds,
};

const MATE: &str = "f3 e5 g4 Qh4#";

/// Counts the sheets that the printer has been sent, by the round and White's name.
fn sheets(cups: &Cups, names: &[&str]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for text in cups.documents().iter().map(|document| pdf_text(document)) {
        *counts.entry(names.iter().find(|&name| text.contains(name)).unwrap().to_string()).or_default() += 1;
    }
    counts
}

#[test]
#[expect(clippy::too_many_lines, reason = "each failure must meet what the earlier ones have left")]
fn three_computers_play_two_rounds_through_a_dead_broker_a_cut_link_and_a_dead_computer() {
    let mut broker = Broker::secure();
    let link = Link::to(&broker);
    let mut desk = broker.computer("desk", &[], "broadcast.folder = 'live'");
    let mut left = broker.computer("left", &[1, 2], "");
    let mut right =
        Hall::with_numbers(&[3, 4], &format!("{}print_on = 'desk'", broker.section("right", link.port)));
    left.set_clock_wrong("-1h");
    right.set_clock_wrong("+1h");
    let (desk_printer, left_printer) = (Cups::start(desk.folder.path()), Cups::start(left.folder.path()));
    let ([mut one, mut two], [mut three, mut four]) =
        (start_with(&mut left, [1, 2]), start_with(&mut right, [3, 4]));
    desk.start();
    await_boards(&[&desk, &left, &right], &[1, 2, 3, 4]);

    succeeds(&mut pair(&desk, 1, &["Alder,Ash", "Birch,Beech", "Cedar,Cherry", "Elm,Elder"]));
    assert!(right.ask("start --all").contains("Started 4 boards"));
    two.play("e4 e5");
    right.await_moves(2, "e4 e5");

    // Without the broker the games go on, and so does printing where the printer is.
    broker.process = None;
    one.play(MATE);
    three.play(MATE);
    right.await_status(3, "result", "0-1");
    eventually(|| left_printer.completed(), |&jobs| jobs == 3);
    assert_in_order(
        &eventually(|| left.ask("status"), |text| text.contains("broker")),
        &["broker at nats://", "right is out of reach", "out of reach  1      Cedar"],
    );
    assert_in_order(
        &fails(&mut desk.command("result 2 1-0")),
        &["computer left", "board 2", "nothing was done"],
    );
    left.ask("result 2 1/2-1/2");
    broker.start();
    await_results(&desk, "", &["1|1|Alder|0-1", "1|2|Birch|1/2-1/2", "1|3|Cedar|0-1", "1|4|Elm|*"]);
    await_boards(&[&desk, &left, &right], &[1, 2, 3, 4]);

    link.cut();
    four.play(MATE);
    desk.await_status(4, "in_reach", false);
    right.await_status(4, "result", "0-1");
    let second_round = ["Fir,Fig", "Hazel,Holly", "Larch,Lime", "Oak,Olive"];
    assert_in_order(
        &fails(&mut pair(&desk, 2, &second_round)),
        &["computer right", "boards 3 and 4", "nothing was done"],
    );
    assert_eq!(left.status(1)["white"], "Alder");
    link.mend();
    await_boards(&[&desk, &left, &right], &[1, 2, 3, 4]);
    succeeds(&mut pair(&left, 2, &second_round));
    for (board, number) in [&mut one, &mut two, &mut three, &mut four].into_iter().zip(1..) {
        board.set_up();
        desk.await_status(number, "phase", "ready");
    }
    desk.ask("start --all");
    three.play("f3 e5");
    four.play(MATE);
    eventually(|| right.read("daemon.log").matches(": printed").count(), |&games| games == 3);
    assert!(desk.ask("export --round 2").contains("1. f3"));

    right.daemon = None;
    desk.await_status(3, "in_reach", false);
    assert_in_order(&desk.ask("log 2.3"), &["Larch", "f3", "e5"]);
    three.unplug();
    four.unplug();
    assert!(
        fails(&mut left.command("take-over right"))
            .contains("name 2 ports for them, in this order: board 3; board 4")
    );
    three.plug_into(&left.port(3));
    four.plug_into(&left.port(4));
    assert_in_order(
        &left.ask("take-over right board-3 board-4"),
        &["boards 3 and 4 from right", "paused on board 3", "2 earlier games"],
    );
    await_boards(&[&desk], &[3, 4]);
    let paused = desk.status(3);
    assert_eq!(
        (&paused["phase"], &paused["computer"], &paused["moves"]),
        (&"paused".into(), &"left".into(), &["f3", "e5"].into())
    );
    // The two wall clocks are two hours apart, and the players have lost only the seconds that they thought.
    assert!((88 * 60_000..=91 * 60_000).contains(&paused["white_ms"].as_i64().unwrap()), "{paused}");
    desk.ask("resume 3");
    three.play("g4 Qh4#");
    one.play(MATE);
    desk.ask("resign 2 black");

    // The first owner comes back, and leaves those games alone.
    let game = paused["game_id"].as_str().unwrap();
    let journal_before = right.read(&format!("state/games/{game}/journal.jsonl"));
    right.start();
    await_boards(&[&right], &[1, 2, 3, 4]);
    assert_eq!(right.read(&format!("state/taken-over/{game}/journal.jsonl")), journal_before);
    assert_eq!(fs::read_dir(right.path("state/games")).unwrap().count(), 0);

    let expected = [
        "1|1|Alder|0-1",
        "1|2|Birch|1/2-1/2",
        "1|3|Cedar|0-1",
        "1|4|Elm|0-1",
        "2|1|Fir|0-1",
        "2|2|Hazel|1-0",
        "2|3|Larch|0-1",
        "2|4|Oak|0-1",
    ];
    for computer in [&desk, &left, &right] {
        await_results(computer, "--all", &expected);
        assert_eq!(results(computer, ""), expected[4..]);
        assert_eq!(computer.ask("export"), desk.ask("export"));
        assert!(
            computer.ask("status").lines().all(|line| !line.starts_with('!')),
            "{}",
            computer.ask("status")
        );
    }
    desk.write("all.pgn", desk.ask("export"));
    assert_eq!(games_read_by_others(&desk.path("all.pgn")), 8);
    eventually(
        || desk.read("live/round-2/games.pgn"),
        |pgn| pgn.matches("[Event ").count() == 4 && !pgn.contains("[Result \"*\"]"),
    );
    let replayed = left.ask(&format!("replay state/games/{game}/game.trace"));
    assert_in_order(&replayed, &["f3", "Qh4#"]);

    eventually(|| (desk_printer.completed(), left_printer.completed()), |&jobs| jobs == (9, 15));
    sleep(1500);
    let three_each =
        |names: &[&str]| names.iter().map(|&name| (name.to_owned(), 3)).collect::<BTreeMap<_, _>>();
    for (printer, names) in [
        (&desk_printer, &["Cedar", "Elm", "Oak"][..]),
        (&left_printer, &["Alder", "Birch", "Fir", "Hazel", "Larch"]),
    ] {
        assert_eq!(sheets(printer, names), three_each(names));
    }
}

#[test]
fn a_command_that_was_held_up_never_takes_effect_and_a_half_seated_round_is_completed() {
    let broker = Broker::open();
    let link = Link::to(&broker);
    let mut left = broker.computer("left", &[1], NO_PRINTING);
    let mut right =
        Hall::with_numbers(&[2, 3], &format!("{NO_PRINTING}\n{}", broker.section("right", link.port)));
    right.set_clock_wrong("-1h");
    let _boards = (start_with(&mut left, [1]), start_with(&mut right, [2, 3]));
    await_boards(&[&left, &right], &[1, 2, 3]);

    let round = ["Alder,Ash", "Birch,Beech", "Cedar,Cherry"];
    link.cut_at("{\"seat\":");
    let complaint = fails(&mut pair(&left, 1, &round));
    assert_in_order(
        &complaint,
        &["Seated: board 1.", "not seated: boards 2 and 3", "right did not answer", "Give the file again"],
    );
    link.mend();
    await_boards(&[&left], &[2, 3]);
    assert_eq!(results(&right, "--round 1"), ["1|1|Alder|*"]);
    assert_in_order(
        &succeeds(&mut pair(&left, 1, &round)),
        &["Alder - Ash; paired already", "2 games seated"],
    );
    left.ask("start --all");

    // A computer that hangs finds the command when it goes on, and must see that its sender has given up.
    link.cut_at("add-time");
    assert!(fails(&mut left.command("add-time 2 black 30m")).contains("never will"));
    right.daemon.as_ref().unwrap().signal(Signal::STOP);
    link.mend();
    assert_in_order(
        &fails(&mut left.command("result 2 1-0")),
        &["computer right", "board 2", "nothing was done"],
    );
    let paused = fails(&mut left.command("pause --all"));
    assert!(paused.contains("2 boards") || paused.contains("Board 2"), "{paused}");
    assert_eq!(left.status(1)["phase"], "paused");
    right.daemon.as_ref().unwrap().signal(Signal::CONT);
    await_boards(&[&left], &[2, 3]);
    sleep(1000);
    let status = left.status(2);
    assert!(status["result"] == "*" && status["black_ms"].as_i64().unwrap() < 92 * 60_000, "{status}");
    assert!(!right.ask("log 2").contains("Paused [by"), "{}", right.ask("log 2"));
}

#[test]
fn a_broker_that_has_lost_everything_gets_it_back() {
    let mut broker = Broker::open();
    let [mut left, mut right, mut late] = [("left", &[1][..]), ("right", &[2]), ("late", &[])]
        .map(|(name, boards)| broker.computer(name, boards, NO_PRINTING));
    late.set_clock_wrong("+1h");
    let ([mut one], [mut two]) = (start_with(&mut left, [1]), start_with(&mut right, [2]));
    await_boards(&[&left, &right], &[1, 2]);
    succeeds(&mut pair(&left, 1, &["Old,Older", "Past,Gone"]));
    left.ask("result 1.1 +/-");
    left.ask("result 1.2 -/+");
    right.ask("new-event");
    left.write("round.csv", "Round,Board,White,Black\n1,1,Alder,Ash\n1,2,Birch,Beech\n1,3,Cedar,Cherry\n");
    left.ask("pairings round.csv --boards 1-2");
    one.play(MATE);
    two.play("e4 e5");
    left.await_moves(2, "e4 e5");
    let expected = ["1|1|Alder|0-1", "1|2|Birch|*", "1|3|Cedar|*"];
    await_results(&right, "--round 1", &expected);

    // A computer that starts without the broker still knows the hall.
    assert!(right.daemon.take().unwrap().terminate());
    broker.process = None;
    fs::remove_dir_all(broker.path("jetstream")).unwrap();
    right.start();
    right.await_words(1, "attention", "left is out of reach");
    assert_eq!(results(&right, "--round 1"), expected);
    right.await_moves(1, MATE);
    right.await_status(2, "phase", "playing");
    two.play("Nf3");

    broker.start();
    late.start();
    await_boards(&[&late], &[1, 2]);
    await_results(&late, "--all", &[&["1|1|Old|+/-", "1|2|Past|-/+"], &expected[..]].concat());
    await_results(&late, "--round 1", &expected);
    for computer in [&late, &left] {
        eventually(|| computer.ask("export"), |pgn| pgn.contains("Nf3") && *pgn == right.ask("export"));
    }
}

#[test]
fn a_game_that_never_began_leaves_no_copy_and_lines_lost_in_a_power_cut_leave_the_copies_too() {
    use shakmaty::Square::{E2, E4};
    let broker = Broker::open();
    let (mut desk, mut left) =
        (broker.computer("desk", &[], NO_PRINTING), broker.computer("left", &[1], NO_PRINTING));
    let [mut board] = start_with(&mut left, [1]);
    desk.start();
    await_boards(&[&desk], &[1]);
    let copies = || fs::read_dir(desk.path("state/copies")).map_or(0, Iterator::count);
    board.play("e4");
    eventually(copies, |&count| count == 1);
    board.take_back("", &[(E4, E2)]);
    eventually(copies, |&count| count == 0);

    board.play("d4 d5");
    let journal =
        format!("state/games/{}/journal.jsonl", left.await_moves(1, "d4 d5")["game_id"].as_str().unwrap());
    let synced = left.await_file(&journal, "d7d5");
    board.play("c4 e6");
    eventually(|| desk.ask("export"), |pgn| pgn.contains("e6"));
    left.daemon = None;
    board.unplug();
    left.write(&journal, synced);
    left.start();
    eventually(|| desk.ask("export"), |pgn| pgn.contains("d5") && !pgn.contains("e6"));
}
