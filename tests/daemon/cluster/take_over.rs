//! One computer stands in for another.

use super::{NO_PRINTING, await_boards, await_results, pair, start_with};
use crate::rig::{
    Board, Broker, Browser, Hall, LAPTOP, Link, PHONE, assert_in_order, eventually, fails, succeeds,
};

#[test]
fn an_arbiter_takes_a_computer_over_on_the_page_and_gives_its_boards_back() {
    let broker = Broker::open();
    let (mut desk, mut left) = (
        broker.computer("desk", &[], &format!("{NO_PRINTING}\nspare_ports = ['spare']")),
        broker.computer("left", &[1], NO_PRINTING),
    );
    let [mut board] = start_with(&mut left, [1]);
    desk.start_with_arbiters_page("127.0.0.1");
    await_boards(&[&desk], &[1]);
    let browser = Browser::start(desk.folder.path());
    let page = browser.open(&desk.link("Vera"), LAPTOP);
    succeeds(&mut pair(&desk, 1, &["Alder,Ash"]));
    board.play("f3 e5");
    page.sees("Alder");
    desk.await_moves(1, "f3 e5");
    succeeds(&mut pair(&desk, 2, &["Ash,Alder"]));
    assert!(fails(&mut desk.command("take-over left")).contains("left is running"));
    assert!(desk.ask("export").contains("e5"));

    left.daemon = None;
    page.sees("computer left is out of reach");
    page.inspect("out-of-reach");
    board.plug_into(&desk.path("spare"));
    page.resize(PHONE);
    page.tap("Set up");
    page.sees("Out of reach, with 1 board");
    page.inspect("computers");
    page.tap("Take over left");
    page.fill("The ports that its cables are in now", "spare");
    page.inspect("take-over");
    page.confirm("Take it over");
    page.sees("Taken over, with 0 boards");
    assert_eq!(desk.await_status(1, "connected", true)["next"], "Ash - Alder (round 2)");
    assert!(desk.ask("log 1").contains("Taken over from the computer left by desk [by Vera]"));

    // What has been taken over stays so through a restart of both.
    desk.start();
    left.start();
    await_boards(&[&desk, &left], &[1]);
    assert_eq!(left.status(1)["computer"], "desk");
    left.ask("resume 1");
    assert!(fails(&mut desk.command("give-back left")).contains("board 1 has Alder - Ash"));
    board.play("g4 Qh4#");
    left.await_status(1, "result", "0-1");
    left.ask("unseat 1");
    page.tap("Give its boards back to left");
    page.confirm("Give them back");
    board.plug_into(&left.port(1));
    for computer in [&left, &desk] {
        computer.await_status(1, "computer", "left");
        computer.await_status(1, "connected", true);
        await_results(computer, "--all", &["1|1|Alder|0-1"]);
    }
}

#[test]
fn a_computer_that_was_only_cut_off_gives_its_game_up_and_says_what_the_copy_lacked() {
    let broker = Broker::open();
    let link = Link::to(&broker);
    let mut desk = broker.computer("desk", &[], NO_PRINTING);
    let mut left = Hall::with_numbers(&[1], &format!("{NO_PRINTING}\n{}", broker.section("left", link.port)));
    let [mut board] = start_with(&mut left, [1]);
    desk.start();
    await_boards(&[&desk], &[1]);
    succeeds(&mut pair(&desk, 1, &["Alder,Ash"]));
    board.play("e4 e5");
    eventually(|| desk.ask("export"), |pgn| pgn.contains("e5"));
    link.cut();
    board.play("Nf3 Nc6");
    let game = left.await_moves(1, "e4 e5 Nf3 Nc6")["game_id"].as_str().unwrap().to_owned();
    left.ask("result 1 1-0");
    desk.await_status(1, "in_reach", false);

    // Here the board is put into the configuration first, and the command needs no port.
    board.plug_into(&desk.port(1));
    desk.configure("[[board]]\nnumber = 1\ndevice = 'board-1'\n");
    assert!(desk.ask("reload").contains("if left has failed, take it over"));
    assert!(desk.ask("take-over left").contains("paused on board 1"));
    desk.await_moves(1, "e4 e5");
    desk.ask("result 1 1/2-1/2");

    link.mend();
    left.await_status(1, "computer", "desk");
    let status =
        desk.await_words(1, "attention", "without the last moves or the result that the computer left had");
    assert!(status["attention"].as_str().unwrap().contains(&format!("taken-over/{game}")));
    assert_in_order(&left.ask(&format!("log state/taken-over/{game}")), &["Nc6", "1-0"]);
    left.ask("dismiss 1");
    assert_eq!(left.status(1)["attention"], "");
    for computer in [&desk, &left] {
        await_results(computer, "--all", &["1|1|Alder|1/2-1/2"]);
    }
}

#[test]
fn taking_over_a_finished_game_leaves_the_game_that_is_now_on_its_board_alone() {
    let broker = Broker::open();
    let (mut desk, mut left) =
        (broker.computer("desk", &[], NO_PRINTING), broker.computer("left", &[1, 2], NO_PRINTING));
    let [mut board, _other] = start_with(&mut left, [1, 2]);
    desk.start();
    await_boards(&[&desk], &[1, 2]);
    board.play("f3 e5 g4 Qh4#");
    await_results(&desk, "--all", &["|1||0-1"]);

    left.write("config.toml", left.read("config.toml").replace("number = 1", "number = 3"));
    left.ask("reload");
    await_boards(&[&desk], &[2, 3]);
    desk.configure("[[board]]\nnumber = 1\ndevice = 'board-1'\n");
    let mut board = Board::plug(&desk.port(1));
    desk.ask("reload");
    desk.await_status(1, "phase", "ready");
    board.play("e4 e5");
    desk.await_moves(1, "e4 e5");

    left.daemon = None;
    desk.await_status(2, "in_reach", false);
    desk.ask("take-over left");
    board.play("Nf3");
    let status = desk.await_moves(1, "e4 e5 Nf3");
    assert_eq!([&status["phase"], &status["attention"]], ["playing", ""]);
}
