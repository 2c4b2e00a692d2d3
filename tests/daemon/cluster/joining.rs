//! Who may join a hall, and what a computer says when it cannot.

use std::process::Command;

use super::{NO_PRINTING, await_boards, start_with};
use crate::rig::{BINARY, Broker, Hall, assert_in_order, eventually, fails, succeeds};

/// Returns what `doctor` says of the broker.
fn checked(section: &str) -> String {
    let report = Hall::new(0, &format!("{NO_PRINTING}\n{section}"))
        .command("doctor --config config.toml")
        .output()
        .unwrap();
    let report = String::from_utf8(report.stdout).unwrap();
    report.lines().find(|line| line.contains(" broker: ")).unwrap_or_else(|| panic!("{report}")).to_owned()
}

#[test]
fn only_a_computer_with_the_credentials_joins_and_doctor_names_each_cure() {
    let (broker, other) = (Broker::secure(), Broker::secure());
    let section = broker.section("left", broker.port);
    let path = |broker: &Broker, file| broker.path(file).display().to_string();
    let with_others = |file| section.replace(&path(&broker, file), &path(&other, file));
    let without_credentials = section.replace("credentials_file", "#");
    assert_in_order(&checked(&section), &["ok", "nats-server 2."]);
    for (section, words) in [
        (&with_others("broker-credentials"), "does not let this computer in"),
        (&without_credentials, "does not let this computer in"),
        (&with_others("broker.pem"), "as ca_file"),
        (&section.replace("ca_file", "#"), "as ca_file"),
        (&section.replace("broker-credentials", "missing"), "copy it from the broker's computer"),
        (&broker.section("left", crate::rig::free_port()), "start it, or check the network"),
    ] {
        assert_in_order(&checked(section), &["FAULT", words]);
    }
    let (open, forgetful) = (Broker::open(), Broker::plain(""));
    assert!(checked(&forgetful.section("left", forgetful.port)).contains("add jetstream"));
    let needless = format!(
        "{}credentials_file = '{}'",
        open.section("left", open.port),
        path(&broker, "broker-credentials")
    );
    assert!(checked(&needless).contains("also lets in those who have no credentials"));

    let (mut member, mut stranger) = (
        broker.computer("left", &[1], NO_PRINTING),
        Hall::with_numbers(
            &[2],
            &format!("{NO_PRINTING}\n{}", without_credentials.replace("'left'", "'stranger'")),
        ),
    );
    let _boards = (start_with(&mut member, [1]), start_with(&mut stranger, [2]));
    member.await_file("daemon.log", "joined the hall");
    stranger.await_file("daemon.log", "does not let this computer in");
    stranger.await_status(2, "phase", "ready");
    assert!(fails(&mut stranger.command("pause 1")).contains("there is no board 1"));
    let password = std::fs::read_to_string(broker.path("broker-credentials")).unwrap();
    assert!(!member.read("daemon.log").contains(password.trim().split_once(':').unwrap().1));
    assert!(
        fails(Command::new(BINARY).arg("new-broker").arg(broker.path("")))
            .contains("has a broker's files already")
    );
}

#[test]
fn a_credentials_file_may_have_a_password_a_token_or_a_key_however_it_was_saved() {
    // This key is made from the bytes of "a key for the tests, and no more".
    const SEED: &str = "SUAGCIDLMV4SAZTPOIQHI2DFEB2GK43UOMWCAYLOMQQG43ZANVXXEZOQ74";
    const PUBLIC_KEY: &str = "UCSQGSKSMEZS46T6X3LQBX3ATWEOWIE563FLIV3WJI43DOQSKR2363WJ";
    for (authorization, file) in [
        ("user: hall, password: 'a:b'", "\u{feff}# From the broker\r\n\r\nhall:a:b \r\n"),
        ("token: secret", "secret\n"),
        (&format!("users: [{{nkey: {PUBLIC_KEY}}}]"), SEED),
    ] {
        let broker = Broker::plain(&format!(
            "jetstream {{ store_dir: 'FOLDER' }}\nauthorization {{ {authorization} }}"
        ));
        std::fs::write(broker.path("credentials"), file).unwrap();
        let section = format!(
            "{}credentials_file = '{}'",
            broker.section("left", broker.port),
            broker.path("credentials").display()
        );
        assert!(checked(&section).starts_with("ok"), "{authorization}: {}", checked(&section));
    }
}

#[test]
fn a_name_or_a_board_number_that_is_used_twice_is_reported_and_stops_no_game() {
    let broker = Broker::open();
    let [mut first, mut twin, mut right] = [("left", 1), ("Left", 2), ("right", 1)]
        .map(|(name, board)| broker.computer(name, &[board], NO_PRINTING));
    let _first = start_with(&mut first, [1]);
    first.await_file("daemon.log", "joined the hall");
    eventually(|| first.read("state/cluster/directory.json"), |directory| directory.contains("board.1"));
    let ([mut of_twin], [mut of_right]) = (start_with(&mut twin, [2]), start_with(&mut right, [1]));
    twin.await_words(2, "attention", "another computer in the hall is called left");
    for computer in [&first, &right] {
        computer.await_words(1, "attention", "the computers left and right both have a board 1");
        assert!(fails(&mut computer.command("doctor --config config.toml")).contains("found 1 fault"));
    }
    of_twin.play("e4");
    of_right.play("d4");
    twin.await_moves(2, "e4");
    right.await_moves(1, "d4");
    assert_eq!(first.status(1)["phase"], "ready");
    assert!(fails(&mut first.command("pause 2")).contains("there is no board 2"));

    right.ask("result 1 1-0");
    right.write("config.toml", right.read("config.toml").replace("number = 1", "number = 3"));
    right.ask("reload");
    await_boards(&[&first, &right], &[1, 3]);
    first.await_status(1, "attention", "");

    // A copy of the whole disk has even the identity of its original.
    twin.daemon = None;
    succeeds(Command::new("cp").arg("-rT").arg(first.path("state/cluster")).arg(twin.path("state/cluster")));
    twin.start();
    twin.await_words(2, "attention", "another computer in the hall is called left");
    await_boards(&[&right], &[1]);
}

#[test]
fn messages_of_another_version_are_named_and_nonsense_does_no_harm() {
    let broker = Broker::open();
    let (mut desk, mut left) =
        (broker.computer("desk", &[], NO_PRINTING), broker.computer("left", &[1], NO_PRINTING));
    let [mut board] = start_with(&mut left, [1]);
    desk.start();
    await_boards(&[&desk], &[1]);
    broker.publish("boardkeeper.live.newer", r#"{"version":2,"from":"newer","shape":"unknown"}"#);
    for computer in [&desk, &left] {
        computer.await_file(
            "daemon.log",
            "the computer newer sends messages of version 2, and this one reads only version 1",
        );
        assert!(computer.ask("computers").contains("install the same boardkeeper"));
    }
    let entry = |content: &str| format!(r#"{{"version":1,"from":"other","sent":5,"content":{content}}}"#);
    let piece = r#"{"start":0,"end":2,"text":"x\n"}"#;
    let lines = format!(r#"{{"journal":{piece},"trace":{piece},"checksum":0,"before_boot":0}}"#);
    broker.publish(
        "boardkeeper.log.game.x",
        &entry(&format!(r#"{{"game":{{"id":"../x-b1","term":0,"lines":{lines}}}}}"#)),
    );
    broker.publish("boardkeeper.log.round.2e2e", &entry(r#"{"source":{"folder":"..","text":"x"}}"#));
    for subject in ["log.board.1", "log.ledger", "live.left", "call.left"] {
        broker.publish(&format!("boardkeeper.{subject}"), "[not json");
    }
    desk.await_file("daemon.log", "cannot read a message on boardkeeper.log.ledger");
    desk.ask("new-game 1 --white Alder --round 1");
    board.play("e4 e5");
    eventually(|| desk.ask("export"), |pgn| pgn.contains("Alder") && pgn.contains("e5"));
    assert!(!desk.path("state/x-b1").exists() && !desk.path("state/pairings.json").exists());
}

#[test]
fn a_wrong_section_is_refused_with_its_cure() {
    for (keys, words) in [
        ("url = 'nats://hall:secret@desk'\nname = 'a'", "credentials_file"),
        ("url = 'http://desk'\nname = 'a'", "write it like"),
        ("url = 'desk'\nname = 'Room 1'", "room-2"),
        ("url = 'desk'", "name"),
    ] {
        let complaint =
            fails(&mut Hall::new(0, &format!("[cluster]\n{keys}")).command("check-config config.toml"));
        assert!(complaint.contains(words) && !complaint.contains("secret"), "{complaint}");
    }
    let exposed = Hall::new(0, "[cluster]\nurl = 'desk.local'\nname = 'A'")
        .command("check-config config.toml")
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&exposed.stdout)
            .contains("This computer is a, and meets the hall's others at nats://desk.local")
    );
    assert!(String::from_utf8_lossy(&exposed.stderr).contains("anybody who can reach the broker"));
}
