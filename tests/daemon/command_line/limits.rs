//! Large files take little memory, and a refusal names its limit and stays short.

use std::process::Command;

use crate::rig::{BINARY, Hall, fails, succeeds};

/// Returns a command that runs the binary with only 48 MiB for its data.
fn with_little_memory(hall: &Hall, words: &str) -> Command {
    let mut command = Command::new("prlimit");
    command.args(["--data=50331648", BINARY]).args(words.split(' ')).current_dir(hall.folder.path());
    command
}

fn numbered(count: u32, line: impl Fn(u32) -> String) -> String {
    (1..=count).map(line).collect()
}

#[test]
fn a_trace_of_tiny_lines_is_not_held_whole() {
    let hall = Hall::new(0, "");
    let games = "2 start\n2 result 1-0\n2 new-game\n".repeat(3);
    hall.write(
        "tiny",
        format!("boardkeeper trace 1\nset medium = 'clock'\n{}{games}", "1 00\n".repeat(300_000)),
    );
    assert_eq!(succeeds(&mut with_little_memory(&hall, "replay --json tiny")).lines().count(), 3);

    hall.write("tiny", format!("boardkeeper trace 1\n{}oops", "1 00\n".repeat(300_000)));
    assert!(
        fails(&mut with_little_memory(&hall, "simulate tiny"))
            .contains("line 300002: \"oops\" is not a time")
    );
    hall.write("tiny", format!("boardkeeper trace 1\n{}set flag = 'nobody'", "\n".repeat(2_000_000)));
    assert!(fails(&mut with_little_memory(&hall, "replay tiny")).contains("line 2000002: unknown value"));
}

#[test]
fn a_pgn_of_empty_lines_or_tiny_games_is_not_held_whole() {
    let hall = Hall::new(0, "");
    for (text, words) in
        [("\n".repeat(4_000_000), "there is no game"), ("[a \"\"]\n*\n".repeat(300_000), "only 300000 games")]
    {
        hall.write("tiny", text);
        assert!(fails(&mut with_little_memory(&hall, "simulate tiny --game 999999")).contains(words));
    }
}

#[test]
fn a_clash_is_found_among_very_many_boards() {
    let hall = Hall::new(0, "");
    let boards = numbered(10_000, |n| {
        format!("[[board]]\ndevice = '/d{n}'\nserial = {n}\nnear.draw = {{ input = '/i{n}' }}\n")
    });
    for (last, words) in [
        ("device = '/d77'", "same device as board 77"),
        ("far.call = { input = '/i77', key = 'a' }", "already a near seat's Draw? button: any key on /i77"),
    ] {
        hall.write("many", format!("{boards}[[board]]\n{last}"));
        assert!(fails(&mut hall.command("check-config many")).contains(words));
    }
}

#[test]
fn a_refusal_names_the_limit_and_is_short() {
    let hall = Hall::new(0, "");
    let long = |count: usize| "x".repeat(count);
    let trace = |body: String| format!("boardkeeper trace 1\n{body}");
    let control = |text: String| format!("game.time_control = '{text}'");
    let marks = numbered(33, |n| format!("{n}s,"));
    for (command, text, limit) in [
        ("check-config", "#".repeat((4 << 20) + 1), "larger than 4 MiB"),
        ("check-config", format!("board = [{}]", "{},".repeat(200_001)), "at most 200000 boards"),
        (
            "check-config",
            control(format!("90{}+30", " ".repeat(396))),
            "401 bytes, and a time control can have at most 400",
        ),
        ("check-config", control(format!("{}sd/5+30", "9/9,".repeat(90))), "more than the 400 bytes"),
        ("check-config", format!("board = [{}]", "{a=1},".repeat(500_001)), "at most 500000 keys"),
        ("check-config", control("25h".to_owned()), "at most 24 hours"),
        ("check-config", control("501/90".to_owned()), "from 1 to 500"),
        ("check-config", format!("event.name = '{}'", long(9000)), "200 or fewer"),
        ("check-config", format!("game.time_marks = '{marks}'"), "at most 32"),
        ("check-config", format!("spare_ports = '{}'", long(9000)), "write a list"),
        ("check-config", format!("{} = 1", long(9000)), "unknown key"),
        ("replay", trace(format!("1 {}", "00".repeat(40_000))), "longer than 65536 bytes"),
        ("replay", trace("set flag = 'board'\n".repeat(9000)), "more than 65536 bytes"),
        ("simulate", format!("[Event \"{}\"]\n1. e4", long(5000)), "at most 4096 bytes"),
        ("simulate", format!("[Event \"{}\"]\n1. e4", long(900_000)), "at most 4096 bytes"),
        ("simulate", "Nf3 Nf6 Ng1 Ng8 ".repeat(5001), "at most 20000 half-moves"),
        (
            "pairings",
            format!("[Event \"{}\"]\n[White \"A\"]\n[Black \"B\"]", long(5000)),
            "at most 4096 bytes",
        ),
        ("pairings", format!("White,Black\n{},bye\nA,B", long(9000)), "200 or fewer"),
        ("pairings", format!("White,Black\n{}", "A,B\n".repeat(100_001)), "at most 100000 games"),
        ("pairings", format!("White,Black{}", ",x".repeat(9000)), "at most 256 columns"),
        ("pairings", format!("{}White,Black\nA,B", "title\n".repeat(2000)), "among the first 1000"),
        (
            "pairings",
            format!("Round,White,Black\n{}", numbered(2000, |n| format!("{n},A,B\n"))),
            "and 1988 more",
        ),
    ] {
        hall.write("file", text);
        let refusal = fails(&mut hall.command(&format!("{command} file")));
        assert!(refusal.contains(limit) && refusal.len() < 400, "{limit}: {refusal}");
    }
}
