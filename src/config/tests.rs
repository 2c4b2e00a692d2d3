use super::*;
use crate::game::{Medium, Rules};

#[test]
fn the_shipped_example_is_valid() {
    let settings = Settings::parse(include_str!("../../config/boardkeeper.toml")).unwrap();
    assert_eq!((settings.boards.len(), &settings.bus), (1, &Bus::System));
}

#[test]
fn every_key_has_a_default() {
    let settings = Settings::parse("[[board]]\ndevice = '/dev/a'\n[[board]]\ndevice = '/dev/b'").unwrap();
    assert_eq!(settings.boards.iter().map(Board::number).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(settings.boards[0].first_game.rules, Rules::default());
    assert_eq!((settings.print.queue, settings.print.copies), (Queue::Default, Recipient::ALL.into()));
}

#[test]
fn a_board_without_a_device_is_a_clock() {
    let seats = "near.clock = { input = '/k', key = 'Esc' }\nfar.clock = { port = '/s', line = 'dsr' }";
    let board = Settings::parse(&format!("[[board]]\nnumber = '7'\n{seats}")).unwrap().boards.remove(0);
    assert_eq!((board.number(), board.first_game.rules.medium), (7, Medium::Clock));
    let buttons: Vec<_> = board.buttons.iter().map(Button::to_string).collect();
    assert_eq!(buttons, ["near seat's clock button: KEY_ESC on /k", "far seat's clock button: DSR on /s"]);
}

#[test]
fn spelling_makes_no_difference() {
    let board = "\n[[board]]\ndevice = '/dev/a'\nnear.draw = { input = '/dev/b', key = ";
    let clean = format!(
        "event.round = '5'\ngame.time_control = '90'\nprint = {{ paper = 'letter', copies = ['white'] }}{board}'KEY_A' }}"
    );
    let typed = format!(
        "event.round = 5\ngame.time_control = 90\nprint = {{ paper = 'Letter ', copies = ['White', 'white'] }}{board}'a' }}"
    );
    assert_eq!(Settings::parse(&typed).unwrap(), Settings::parse(&clean).unwrap());
}

#[test]
fn pages_whose_addresses_overlap_get_a_warning_and_are_not_refused() {
    for (web, arbiter, overlaps) in [
        ("127.0.0.1:8064", "0.0.0.0:8064", true),
        ("0.0.0.0:8064", "192.168.1.5:8064", true),
        ("127.0.0.1:8064", "[::]:8064", true),
        ("[::1]:8064", "0.0.0.0:8064", false),
        ("127.0.0.1:8064", "192.168.1.5:8064", false),
        ("127.0.0.1:8064", "0.0.0.0:8065", false),
        ("127.0.0.1:0", "0.0.0.0:0", false),
    ] {
        let text = format!("[web]\nlisten = '{web}'\n[arbiter]\nlisten = '{arbiter}'");
        let warnings = Settings::parse(&text).unwrap().warnings;
        let lines: Vec<_> = warnings.iter().map(|warning| warning.line).collect();
        assert_eq!(lines, Vec::from_iter(overlaps.then_some(Some(3))), "{text}");
    }
}

#[test]
fn a_button_on_a_later_boards_port_gets_a_warning_and_is_not_refused() {
    let text =
        "[[board]]\ndevice = '/a'\nnear.draw = { port = '/b', line = 'cts' }\n[[board]]\ndevice = '/b'";
    let warnings = Settings::parse(text).unwrap().warnings;
    assert!(matches!(&warnings[..], [only] if only.message.contains("the port of board 2")), "{warnings:?}");
}

#[test]
fn faults_name_the_line_the_cause_and_the_cure() {
    let board = "[[board]]\ndevice = '/dev/a'\n";
    let cases = [
        (
            "[game]\ntime_contrl = '5'".to_owned(),
            2,
            "unknown key \"time_contrl\"; did you mean \"time_control\"?",
        ),
        ("\n[zzz]".to_owned(), 2, "use one of: state_dir, bus"),
        ("[game]\n\ntime_control = '5400+30'".to_owned(), 3, "write \"5400s+30\""),
        ("[game]\ntime_control = 90+30".to_owned(), 2, "key = \"value\""),
        ("\nbus =\u{a0}'none'".to_owned(), 2, "a no-break space (U+00A0) in column 6"),
        ("event.name = 'A\u{a0}B'\u{202f}".to_owned(), 1, "a no-break space (U+202F) in column 19"),
        ("[game]\n\u{a0}\u{a0}flag = 'board'".to_owned(), 2, "a no-break space (U+00A0) in column 1"),
        ("[game]\n\u{a0}\n".to_owned(), 2, "a no-break space"),
        ("bus\u{3000}= 'none'".to_owned(), 1, "an unusual space"),
        ("\n\u{200b}bus = 'none'".to_owned(), 2, "an invisible character (U+200B)"),
        ("bus = “none”".to_owned(), 1, "a curly quote"),
        ("bus = none # \u{a0}".to_owned(), 1, "not valid TOML"),
        ("[game]\nsettle = 2".to_owned(), 2, "write it like \"1.5s\""),
        ("[game]\nstart_fen = '8/8/8/8/8/8/8/8 w - - 0 1'".to_owned(), 2, "give each side one king"),
        (
            "[game]\nstart_fen = '1k5r/8/8/8/8/8/8/1K5R w Kk - 0 1'".to_owned(),
            2,
            "set variant = \"chess960\"",
        ),
        ("[print]\npaper = 'a5'".to_owned(), 2, "unknown value \"a5\""),
        ("[print]\nqueue = 'a b'".to_owned(), 2, "lpstat -e"),
        (
            "\nspare_ports = '/dev/a'".to_owned(),
            2,
            "\"/dev/a\" does not fit here; write a list in square brackets",
        ),
        (
            "spare_ports = [\n'/dev/a',\n5]".to_owned(),
            3,
            "this number does not fit here; write text in quotes",
        ),
        ("\nprint = true".to_owned(), 2, "true does not fit here; write a section of keys"),
        ("[mail]\nport = 70000".to_owned(), 2, "write a whole number from 0 to 65535"),
        ("[game]\nnear.draw = 'a'".to_owned(), 2, "unknown key \"near\""),
        ("[print]\n'pa`per' = 'a4'".to_owned(), 2, "unknown key \"pa`per\"; did you mean \"paper\"?"),
        ("web.listen = 8064".to_owned(), 1, "127.0.0.1:8064"),
        ("bus = 'sytem'".to_owned(), 1, "write system, session"),
        ("[board]\ndevice = '/dev/a'".to_owned(), 1, "write [[board]]"),
        ("\n[[board]]\ndevice = ''".to_owned(), 2, "leave it out for a clock alone"),
        ("\n[mail]\nserver = 's'\nfrom = 'a@b.c'\nuser = 'u'".to_owned(), 2, "both user and password_file"),
        ("[mail]\nserver = 's'\nfrom = 'me'".to_owned(), 3, "not a mail address"),
        ("[console.speech]\ncommand = 'say | play'".to_owned(), 2, "as a list"),
        (format!("{board}near.call = {{ port = '/dev/a', line = 'CTS' }}"), 3, "a board's port"),
        (format!("{board}serial = 'A1'"), 3, "not a serial number"),
        (format!("{board}serial = 7\n[[board]]\nserial = '00007'"), 4, "same serial as board 1"),
        ("[[board]]\nserial = 7".to_owned(), 2, "add a device, or spare_ports"),
        (format!("spare_ports = ['/dev/a']\n{board}"), 1, "only once"),
        ("[broadcast]\nfolder = 'a'\ndelay = 15".to_owned(), 1, "like \"1.5s\" or \"20m\""),
        ("[broadcast.lichess]\nrounds = {}".to_owned(), 1, "\"token_file\" is missing"),
        (
            "[broadcast.lichess]\ntoken_file = 'a'\nurl = 'http://lichess.org'".to_owned(),
            1,
            "must begin with https://",
        ),
        (
            "[broadcast.lichess]\ntoken_file = 'a'\nurl = 'http://127.0.0.1.example.org'".to_owned(),
            1,
            "must begin with https://",
        ),
        ("[broadcast.lichess]\ntoken_file = 'lip_secret'".to_owned(), 1, "has the token itself"),
        (
            "[broadcast.lichess]\ntoken_file = 'a'\nrounds = { 1 = 'AbCdEfGh', 2 = 'AbCdEfGh' }".to_owned(),
            1,
            "round 1 already has",
        ),
        ("[livechess]\norigins = ['lichess.org']".to_owned(), 2, "not a web origin"),
        ("[spectators]\nlisten = '0.0.0.0:8064'".to_owned(), 1, "[web] already listens"),
        ("[arbiter]\nlisten = '127.0.0.1:8064'".to_owned(), 1, "[web] already listens"),
        ("[game]\ndefault_time = '0s'".to_owned(), 2, "zero tolerance"),
        (format!("{board}number = -1"), 3, "a whole number"),
        (format!("{board}{board}"), 3, "same device as board 1"),
        (format!("{board}{board}number = 1"), 3, "its own number"),
        (format!("{board}near.draw = {{ key = 'KEY_A' }}"), 3, "write a button as"),
        (format!("{board}near.draw = {{ input = '/i', key = 'KEY_ÄÖ' }}"), 3, "is not a key"),
        (
            format!("{board}near.draw = {{ input = '/i' }}\nfar.draw = {{ input = '/i', key = 'b' }}"),
            4,
            "its own key",
        ),
    ];
    for (text, line, cure) in cases {
        let fault = Settings::parse(&text).unwrap_err();
        assert!(fault.line == Some(line) && fault.message.contains(cure), "{text}: {fault:?}");
    }
}
