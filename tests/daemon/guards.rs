//! Who may do what, and how much the daemon takes.

mod sleep;

use std::fs::{self, File};
use std::process::Command;

use rustix::process::getuid;

use crate::rig::{Board, Bus, Hall, NAME, fails, succeeds};

/// What the system bus allows before any service's own policy.
const SYSTEM_POLICY: &str = r#"<policy context="default">
  <allow user="*"/><deny own="*"/><deny send_type="method_call"/>
  <allow send_type="signal"/><allow send_requested_reply="true" send_type="method_return"/>
  <allow send_requested_reply="true" send_type="error"/><allow receive_sender="*"/>
  <allow send_destination="org.freedesktop.DBus"/>
</policy>"#;
const NOBODY: &str = "65534";
/// Debian's `games`, which stands in for the group `boardkeeper`.
const ARBITERS: &str = "60";

fn as_nobody(groups: &str, call: &Command) -> Command {
    let mut command = Command::new(if getuid().is_root() { "env" } else { "sudo" });
    command
        .args(["setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--groups", groups])
        .arg(call.get_program())
        .args(call.get_args());
    command
}

#[test]
fn anyone_may_read_and_only_the_group_may_command() {
    let mut hall = Hall::new(1, "print.queue = 'none'");
    let shipped = include_str!("../../config/org.boardkeeper.Daemon1.conf")
        .replace("user=\"boardkeeper\"", &format!("user=\"{}\"", getuid().as_raw()))
        .replace("group=\"boardkeeper\"", &format!("group=\"{ARBITERS}\""));
    fs::write(hall.path("shipped.conf"), shipped).unwrap();
    hall.bus.process = None;
    hall.bus = Bus::start(
        hall.folder.path(),
        &format!("{SYSTEM_POLICY}<include>{}</include>", hall.path("shipped.conf").display()),
    );
    let _board = Board::plug(&hall.port(1));
    hall.start();
    hall.await_status(1, "phase", "ready");

    let phase = || succeeds(&mut as_nobody(NOBODY, &hall.busctl("get-property", "Board1", &["Phase"])));
    for (interface, call) in [
        ("Arbiter1", &["Start"][..]),
        ("Player1", &["PressDraw", "s", "white"]),
        ("Player1", &["Resign", "s", "white"]),
        ("Hall1", &["Start"]),
        ("Hall1", &["ListGames", "ss", "", ""]),
    ] {
        assert!(
            fails(&mut as_nobody(NOBODY, &hall.busctl("call", interface, call))).contains("Access denied")
        );
    }
    assert!(
        fails(&mut as_nobody(NOBODY, &hall.busctl("set-property", "Board1", &["Result", "s", "1-0"])))
            .contains("Failed to set")
    );
    let mut take_name = Command::new("busctl");
    take_name.arg(format!("--address={}", hall.bus.address)).args([
        "call",
        "org.freedesktop.DBus",
        "/",
        "org.freedesktop.DBus",
        "RequestName",
        "su",
        NAME,
        "0",
    ]);
    assert!(fails(&mut as_nobody(ARBITERS, &take_name)).contains("Access denied"));
    assert_eq!(phase(), "s \"ready\"\n");

    succeeds(&mut as_nobody(ARBITERS, &hall.busctl("call", "Arbiter1", &["Start"])));
    succeeds(&mut as_nobody(ARBITERS, &hall.busctl("call", "Player1", &["PressDraw", "s", "white"])));
    assert_eq!(phase(), "s \"playing\"\n");
    assert_eq!(
        succeeds(&mut as_nobody(ARBITERS, &hall.busctl("call", "Hall1", &["Pause"]))),
        "aua(uss) 1 1 0\n"
    );
    assert!(succeeds(&mut as_nobody(NOBODY, &hall.busctl("call", "Board1", &["GetPgn"]))).contains("[Event"));
}

#[test]
fn what_is_too_large_is_refused() {
    let (hall, _board) = Hall::ready("print.queue = 'none'");
    File::create(hall.path("huge")).unwrap().set_len(65 << 20).unwrap();
    fs::write(hall.path("wide"), format!("boardkeeper trace 1\n0 {}", "00".repeat(40_000))).unwrap();
    let cases = [
        ("check-config huge".to_owned(), "larger than 4 MiB"),
        ("simulate huge".to_owned(), "larger than 64 MiB"),
        ("replay huge".to_owned(), "larger than 64 MiB"),
        ("replay wide".to_owned(), "line 2: this line is longer than"),
        (format!("new-game 1 --white {}", "x".repeat(201)), "shorten it to 200"),
        (format!("move 1 {}", "x".repeat(100_000)), "shorten it to 1024"),
    ];
    for (words, reason) in cases {
        let complaint = fails(&mut hall.command(&words));
        assert!(complaint.contains(reason) && complaint.len() < 300, "{complaint}");
    }
    hall.ask("start 1");
    for call in [
        &["AddTime", "sx", "white", "9223372036854775807"][..],
        &["SetTime", "sx", "", "9223372036854775807"],
        &["RewindTo", "ub", "4294967295", "true"],
    ] {
        assert!(fails(&mut hall.busctl("call", "Arbiter1", call)).contains("Call failed"));
    }
    assert_eq!(hall.status(1)["phase"], "playing");
}

#[test]
fn a_name_is_never_a_path_a_tag_or_an_escape_code() {
    let (hall, _board) = Hall::ready("print.queue = 'none'");
    let name = "../../x\"]\n[Result \"0-1\u{1b}[2J";
    succeeds(hall.command("new-game 1").args(["--white", name, "--round", name]));
    succeeds(hall.command("result 1 1-0").args(["--reason", name]));
    hall.await_status(1, "printing", "saved");
    let folder = hall.game_folder(1);
    assert_eq!(folder.parent(), Some(&*hall.path("state/games")));
    let pgn = fs::read_to_string(folder.join("game.pgn")).unwrap();
    assert_eq!(
        pgn.lines().filter(|line| line.starts_with("[Result")).collect::<Vec<_>>(),
        ["[Result \"1-0\"]"]
    );
    let shown = [
        hall.ask("status"),
        hall.ask("status 1"),
        succeeds(hall.command("log").arg(&folder)),
        hall.read("daemon.log"),
    ];
    assert!(shown.iter().all(|text| text.contains("../../x") && !text.contains('\u{1b}')), "{shown:?}");
}

#[test]
fn the_doctor_warns_of_a_link_that_two_boards_would_share() {
    let hall = Hall::new(0, "print.queue = 'none'");
    let _boards = ["by-id", "by-path"].map(|folder| {
        fs::create_dir_all(hall.path(&format!("serial/{folder}"))).unwrap();
        let link = hall.path(&format!("serial/{folder}/usb-board"));
        hall.configure(&format!("[[board]]\ndevice = '{}'\n", link.display()));
        Board::plug(&link)
    });
    let report = hall.ask("doctor --config config.toml");
    let warnings: Vec<_> = report.lines().filter(|line| line.starts_with("warn")).collect();
    assert!(
        matches!(warnings[..], [only] if only.contains("board 1: ") && only.contains("serial/by-path")),
        "{report}"
    );
}
