//! Time controls as people write them, and as they were stored.

use std::fs;
use std::path::Path;

use crate::rig::{Hall, assert_in_order, fails, succeeds};

/// Returns the control in its short form, or the refusal.
fn read(hall: &Hall, typed: &str) -> Result<String, String> {
    let output = hall.command("time-control").arg(typed).output().unwrap();
    let first_line = |bytes| String::from_utf8(bytes).unwrap().lines().next().unwrap_or_default().to_owned();
    if output.status.success() { Ok(first_line(output.stdout)) } else { Err(first_line(output.stderr)) }
}

#[test]
fn each_control_is_read_rightly_or_refused_with_its_readings() {
    let hall = Hall::new(0, "");
    for case in
        include_str!("time_controls.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let (typed, expected) = case.split_once(" => ").unwrap();
        let Some(parts) = expected.strip_prefix("! ") else {
            assert_eq!(read(&hall, typed).as_deref(), Ok(expected), "{typed}");
            continue;
        };
        let parts: Vec<_> = parts.split(" ... ").collect();
        let refusal = read(&hall, typed).err().unwrap_or_else(|| panic!("{typed} is not refused"));
        assert_in_order(&refusal, &parts);
        if refusal.contains("two readings") {
            for offered in parts.iter().filter_map(|part| part.strip_prefix('"')?.strip_suffix('"')) {
                assert_eq!(read(&hall, offered).as_deref(), Ok(offered), "offered for {typed}");
            }
        }
    }
}

/// Replaces words in a file of checksummed lines.
fn rewrite(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(old), "{text}");
    let reseal = |line: &str| {
        let record = line.split_once("\"record\":").unwrap().1.strip_suffix('}').unwrap().replace(old, new);
        format!("{{\"crc\":\"{:08x}\",\"record\":{record}}}\n", crc32fast::hash(record.as_bytes()))
    };
    fs::write(path, text.lines().map(reseal).collect::<String>()).unwrap();
}

#[test]
fn a_stored_game_and_a_waiting_pairing_keep_a_control_that_is_now_refused() {
    let (mut hall, _board) = Hall::ready("print.queue = 'none'");
    hall.ask("new-game 1 --white Elm --black Fir --time-control 90/40m,30");
    hall.ask("start 1");
    hall.write("next.csv", "Round,Board,White,Black,Time control\n2,1,Oak,Yew,100/40m");
    assert!(hall.ask("pairings next.csv").contains("1 waiting"));
    let journal = hall.game_folder(1).join("journal.jsonl");
    assert!(hall.daemon.take().unwrap().terminate());

    // Version 1 wrote these controls without the unit.
    rewrite(&journal, "90/40m", "90/40");
    let found = succeeds(
        std::process::Command::new("grep").args(["-rl", "boardkeeper_next_game"]).arg(hall.path("state")),
    );
    rewrite(Path::new(found.trim()), "100/40m", "100/40");
    hall.start();
    hall.await_status(1, "time_control", "90/40m, 30");
    assert_in_order(&hall.ask("results --all"), &["Elm", "in progress"]);
    assert!(hall.ask("pairings next.csv --dry-run").contains("paired already"));
    assert!(fails(&mut hall.command("pairings next.csv --time-control 100/40")).contains("two readings"));
}

#[test]
fn a_trace_keeps_the_reading_that_it_was_written_for() {
    let hall = Hall::new(0, "");
    for (control, tag) in [
        ("40/2, SD/1", "40/120:60"),
        ("90/40+30, 30+30", "90/2400+30:1800+30"),
        ("40/2h + 30min", "40/7200+1800"),
        ("40/90, G/30, +5", "40/5400:1800+5"),
        ("15 Minuten + 5 Sekunden pro Zug", "900+5"),
    ] {
        hall.write(
            "old.trace",
            format!("boardkeeper trace 1\nset medium = 'clock'\nset time_control = '{control}'\n1 start"),
        );
        let pgn = hall.ask("replay old.trace");
        assert!(pgn.contains(&format!("[TimeControl \"{tag}\"]")), "{control}: {pgn}");
    }
}

#[test]
fn a_configuration_keeps_its_old_reading_of_an_ambiguous_control_with_a_warning() {
    let warning = ["line ", "\"15/10\" is taken as 10 minutes for 15 moves", "\"15/10m\""];
    let (hall, _board) = Hall::ready("print.queue = 'none'\ngame.time_control = '15/10'");
    hall.await_status(1, "time_control", "15/10m");
    assert_in_order(&hall.read("daemon.log"), &warning);

    hall.write("old.toml", "game.time_control = '15/10'\n[[board]]");
    let checked = hall.command("check-config old.toml").output().unwrap();
    let (said, warned) =
        (String::from_utf8(checked.stdout).unwrap(), String::from_utf8(checked.stderr).unwrap());
    assert!(checked.status.success() && said.contains("Time control: 10 minutes for 15 moves"), "{said}");
    assert_in_order(&warned, &warning);
    assert!(warned.contains("\"15+10\""), "{warned}");

    hall.write("old.toml", "game.time_control = '10+2m'\n[[board]]");
    assert!(hall.ask("check-config old.toml").contains("plus 2 minutes a move"));
}

#[test]
fn a_configuration_does_not_keep_a_reading_that_was_plainly_wrong() {
    let hall = Hall::new(0, "");
    hall.write("corrected.toml", "game.time_control = '40/2h + 30min'\n[[board]]");
    assert!(hall.ask("check-config corrected.toml").contains("then 30 minutes for the rest of the game"));
    hall.write("refused.toml", "game.time_control = '2h + 30min'\n[[board]]");
    assert!(fails(&mut hall.command("check-config refused.toml")).contains("30 minutes at every move"));
}
