//! Pairings as other programs and other languages write them, and PGN as other programs read it.

use std::fs;
use std::process::Command;

use crate::rig::{Hall, assert_in_order, eventually, fails, games_read_by_others, request, succeeds};

/// A running daemon with four clocks, which need no board to be plugged in.
fn hall() -> Hall {
    let mut hall = Hall::new(0, &format!("print.queue = 'none'\n{}", "[[board]]\n".repeat(4)));
    hall.start();
    hall.await_status(4, "phase", "ready");
    hall
}

fn dry_run(hall: &Hall, file: impl AsRef<[u8]>, flags: &str) -> Command {
    hall.write("pairings", file);
    hall.command(&format!("pairings pairings --dry-run {flags}"))
}

/// Returns the games and the byes that a dry run lists.
fn seated(hall: &Hall, file: impl AsRef<[u8]>, flags: &str) -> Vec<String> {
    let shown = succeeds(&mut dry_run(hall, file, flags));
    shown
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with("Board") || line.starts_with("Bye"))
        .map(str::to_owned)
        .collect()
}

fn game(tags: &str) -> String {
    format!("{tags}\n[White \"Elm\"]\n[Black \"Fir\"]\n\n*\n\n")
}

#[test]
fn a_time_control_tag_is_never_taken_in_the_wrong_unit() {
    let hall = hall();
    let tagged = |tag: &str| game(&format!("[TimeControl \"{tag}\"]"));
    for (tag, words) in [
        ("60", "1 minute for the game."),
        ("120+1", "2 minutes for the game, plus 1 second"),
        ("180+2", "3 minutes for the game, plus 2 seconds"),
        ("300", "5 minutes for the game."),
        ("40/7200+30", "120 minutes for 40 moves, plus 30 seconds a move, repeating"),
        ("40/5400:1800+30", "90 minutes for 40 moves; then 30 minutes for the rest of the game, plus 30"),
        ("90+30", "90 minutes for the game, plus 30 seconds"),
        ("60+30", "60 minutes for the game, plus 30 seconds"),
        ("15+10", "15 minutes for the game, plus 10 seconds"),
        ("3+2", "3 minutes for the game, plus 2 seconds"),
        ("90 + 30 sec/move", "90 minutes for the game, plus 30 seconds"),
        ("40/90+30:30+30", "90 minutes for 40 moves, plus 30 seconds a move; then 30 minutes"),
        ("40/90+30, 30+30", "90 minutes for 40 moves, plus 30 seconds a move; then 30 minutes"),
        ("G/60", "60 minutes for the game."),
        ("G/90+30", "90 minutes for the game, plus 30 seconds"),
        ("20 min/game + 3 sec/move", "20 minutes for the game, plus 3 seconds"),
        ("90'+30\\\"", "90 minutes for the game, plus 30 seconds"),
        ("90'+30\"", "90 minutes for the game, plus 30 seconds"),
    ] {
        let shown = succeeds(&mut dry_run(&hall, tagged(tag), ""));
        assert!(shown.contains(&format!(": {words}")), "{tag}: {shown}");
    }
    for (tag, parts) in [
        ("90", ["--time-control \"90\" for minutes", "--time-control \"90s\" for seconds"]),
        ("60+5", ["\"60+5\" for minutes", "\"60s+5\" for seconds"]),
        ("40/120", ["\"40/120\" for minutes", "\"40/120s\" for seconds"]),
        ("90/40+30:30+30", ["two readings", "--time-control"]),
        ("see the notice board", ["because of \"see\"", "--time-control"]),
    ] {
        assert_in_order(&fails(&mut dry_run(&hall, tagged(tag), "")), &parts);
        for flags in ["--time-control 25+5", "--set time_control=25+5"] {
            assert!(succeeds(&mut dry_run(&hall, tagged(tag), flags)).contains("25 minutes"), "{tag}");
        }
    }
    assert_in_order(
        &fails(&mut dry_run(&hall, "White,Black,TC\nElm,Fir,soon", "")),
        &["line 2", "--time-control"],
    );
}

#[test]
fn headers_and_byes_are_read_in_eight_languages() {
    let hall = hall();
    for (header, byes) in [
        ("Bd;White;Rtg;Black;Rtg", &["not paired", "BYE", "1/2 pt bye"][..]),
        ("Br.;Weiß;Elo;Schwarz;Elo", &["spielfrei", "nicht ausgelost", "frei", "Brett nicht besetzt"]),
        ("Tisch Nr.;Teilnehmer;Elo;Teilnehmer;Elo", &["Freilos"]),
        ("Éch.;Blancs;Elo B;Noirs;Elo N", &["EXEMPT", "non apparié", "non apparie\u{301}"]),
        ("Échiquier;Nom des Blancs;Elo des Blancs;Nom des Noirs;Elo des Noirs", &["exempte"]),
        ("M.;Blancas;Elo;Negras;Elo", &["descansa", "no emparejado", "Libre", "sin rival"]),
        ("Tabuleiro;Brancas;Rating;Pretas;Rating", &["não emparceirado", "folga"]),
        ("Scacchiera;Bianco;Elo bianco;Nero;Elo nero", &["riposo", "non abbinato"]),
        ("Bord;Witspeler;Rating wit;Zwartspeler;Rating zwart", &["Vrij", "oneven", "niet ingedeeld"]),
        ("№ доски;Белые;Рейтинг белых;Чёрные;Рейтинг чёрных", &["без пары", "пропуск тура", "свободен"]),
    ] {
        for bye in byes {
            let file = format!("{header}\n3;Elm;1800;Fir;1700\n4;Oak;1500;{bye};");
            assert_eq!(seated(&hall, &file, ""), ["Board 3: Elm (1800) - Fir (1700)", "Bye: Oak"], "{file}");
        }
    }
    let russian = "Тур;Стол;Белые;Черные\r\n2;3;Сосна Анна;Берёза Иван\r\n2;4;Клён Пётр;без пары\r\n";
    assert_eq!(
        seated(&hall, encoding_rs::WINDOWS_1251.encode(russian).0, ""),
        ["Board 3: Сосна Анна - Берёза Иван", "Bye: Клён Пётр"]
    );
    assert_eq!(
        seated(&hall, "White;Black\nFrei;Libre, Ana\nRival;De Vrij", ""),
        ["Board 1: Frei - Libre, Ana", "Board 2: Rival - De Vrij"]
    );
}

#[test]
fn a_results_site_table_keeps_its_titles_and_loses_its_marks() {
    let hall = hall();
    for (file, provisional) in [
        (
            "Bo.;No.;;White;Rtg;Result;;Black;Rtg\n1;4;WGM;Elm, E *);2400;;;Fir, F;850P\n2;7;;Oak, O;1399 E;;FM;Yew, Y*);2300\n\
         *) This player is assigned to a fixed board.",
            "850P",
        ),
        (
            "White;;Rtg;Black;;Rtg\nElm, E *);wgm;2.400E+03;Fir, F;;850/12\nOak, O;;(1399);Yew, Y;FM;2300\n*) Fixed board",
            "850/12",
        ),
    ] {
        let first = format!("Board 1: WGM Elm, E (2400) - Fir, F ({provisional})");
        assert_eq!(seated(&hall, file, ""), [&first, "Board 2: Oak, O (1399) - FM Yew, Y (2300)"], "{file}");
    }
    assert_eq!(seated(&hall, game("").replace("Fir", "Fir *)"), ""), ["Board 1: Elm - Fir"]);

    let output = dry_run(&hall, "Bo.;;White;;Black\n1;NOR;Elm;SWE;Fir", "").output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("Board 1: Elm - Fir"));
    assert_in_order(&String::from_utf8(output.stderr).unwrap(), &["left out", "column 2", "column 4"]);
    assert!(
        fails(&mut dry_run(&hall, "White;Black;White Elo\nElm;Fir;1.85E+03", "")).contains("has rounded")
    );
}

#[test]
fn one_round_is_picked_from_a_file_of_several() {
    let hall = hall();
    let pgn = |rounds: [&str; 4]| {
        let players = [("Elm", "Fir"), ("Oak", "Yew"), ("Yew", "Elm"), ("Fir", "Oak")];
        let games = rounds.iter().zip(players);
        games
            .map(|(round, (white, black))| {
                format!("[Round \"{round}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n*\n")
            })
            .collect::<Vec<_>>()
            .concat()
    };
    for file in [
        &pgn(["1.1", "1.2", "2.1", "2.2"]),
        &pgn(["1", "1", "2", "2"]),
        "Round,Board,White,Black\n1,1,Elm,Fir\n1,2,Oak,Yew\n1,3,Box,bye\n2,1,Yew,Elm\n2,2,Fir,Oak",
        "Runde,Nr,Weiß,Schwarz\n1. Runde,1,Elm,Fir\n,2,Oak,Yew\n2. Runde,1,Yew,Elm\n,2,Fir,Oak",
        "Nr,Rd,White,Black\n1,Rd. 1,Elm,Fir\n2,Rd. 1,Oak,Yew\n1,Rd. 2,Yew,Elm\n2,Rd. 2,Fir,Oak",
        "Round 1 on 2026/03/14\nBo.,White,Black\n1,Elm,Fir\n2,Oak,Yew\n\nRound 2 on 2026/03/15\nBo.,White,Black\n1,Yew,Elm\n2,Fir,Oak",
    ] {
        assert_eq!(seated(&hall, file, "--round 2"), ["Board 1: Yew - Elm", "Board 2: Fir - Oak"], "{file}");
        assert!(succeeds(&mut dry_run(&hall, file, "--round 02")).starts_with("Round 2:"), "{file}");
        assert_in_order(&fails(&mut dry_run(&hall, file, "")), &["rounds 1 and 2", "--round"]);
        assert_in_order(&fails(&mut dry_run(&hall, file, "--round 3")), &["rounds 1 and 2", "no round 3"]);
    }
    let postponed = "Round,Board,White,Black\n2,1,Elm,Fir\n1,2,Oak,Yew";
    assert_eq!(seated(&hall, postponed, ""), ["Board 1: Elm - Fir", "Board 2: Oak - Yew"]);
    assert!(succeeds(&mut dry_run(&hall, game("[Round \"1.1\"]"), "--round 7")).starts_with("Round 7:"));
}

#[test]
fn a_round_is_a_number_however_a_spreadsheet_wrote_it() {
    let hall = hall();
    for (round, board) in [
        ("5E+00", "2"),
        ("5.00E+00", "2.00E+00"),
        ("5,0E+00", "2e+0"),
        ("5.2E+00", ""),
        ("5 тур", "2"),
        ("5th round", "2"),
    ] {
        let shown =
            succeeds(&mut dry_run(&hall, format!("Round;Board;White;Black\n{round};{board};Elm;Fir"), ""));
        assert_in_order(&shown, &["Round 5: ", "Board 2: Elm - Fir"]);
    }
}

#[test]
fn a_broken_tag_is_refused_wherever_it_stands() {
    let hall = hall();
    for broken in [
        "[Board 2]",
        "[Board \"2]",
        "[Board 2\"]",
        "[Board '2']",
        "[Board “2”]",
        "Board \"2\"]",
        "(Board \"2\")",
        "[Round 5.2]",
        "[Board2]",
        "[Time Control 5400]",
        "[Event \"Open\"] [Board 2]",
        "[Board 2] [Event \"Open\"]",
        "[Board \"2] [Event \"Open\"]",
    ] {
        assert_in_order(&fails(&mut dry_run(&hall, game(broken), "")), &["line 1: ", "is not a tag"]);
        assert_in_order(
            &fails(&mut dry_run(&hall, game("") + &game(broken), "")),
            &["line 7: ", "is not a tag"],
        );
    }
    let first = game("[Board \"4\"]");
    let second = "[Board \"3\"]\n[White \"Oak, \"Al\" O\"]\n[Black \"Yew\"]\n*";
    for joined in [format!("{first}\u{feff}{second}"), format!("{}{second}", first.trim_end())] {
        assert_eq!(seated(&hall, joined, ""), ["Board 3: Oak, \"Al\" O - Yew", "Board 4: Elm - Fir"]);
    }
}

#[test]
fn every_pgn_can_be_joined_to_another() {
    let (mut hall, _board) = Hall::ready("print.queue = 'none'\nbroadcast.folder = 'live'");
    let pages = hall.start_with_pages();
    hall.await_status(1, "phase", "ready");
    hall.ask("new-game 1 --white Elm --black Fir --round 1");
    hall.ask("start 1");
    hall.ask("result 1 1-0");
    let folder = hall.game_folder(1);
    let saved =
        eventually(|| fs::read_to_string(folder.join("game.pgn")).unwrap_or_default(), |pgn| !pgn.is_empty());
    let get_pgn = |interface: &str, words: &[&str]| {
        let reply = succeeds(hall.busctl("call", interface, words).arg("--json=short"));
        serde_json::from_str::<serde_json::Value>(&reply).unwrap()["data"][0].as_str().unwrap().to_owned()
    };
    let served = std::io::read_to_string(request(&pages, "/board/1/game.pgn")).unwrap();
    let files = [
        saved,
        hall.ask("export"),
        succeeds(hall.command("replay").arg(folder.join("game.trace"))),
        get_pgn("Board1", &["GetPgn"]),
        get_pgn("Hall1", &["GetPgn", "s", "1"]),
        served.split_once("\r\n\r\n").unwrap().1.to_owned(),
        hall.await_file("live/round-1/game-1.pgn", "[Result \"1-0\"]"),
    ];
    for file in &files {
        assert!(file.ends_with("1-0\n\n"), "{file}");
    }
    hall.write("joined.pgn", files.concat());
    assert_eq!(games_read_by_others(&hall.path("joined.pgn")), files.len());
}
