//! The PDFs are read back by poppler, and the PGN by pgn-extract.

#![expect(clippy::disallowed_methods, clippy::disallowed_types)]

use std::process::Command;

use fastrand::Rng;
use shakmaty::{Chess, Color};

use super::*;
use crate::game::{
    Action, Ending, Entry, Fact, Game, GameOptions, IncidentKind, OptionSet, Paper, Pause, Problem,
    Recipient, Score, Setup, Style, Termination, parse_fen,
};
use crate::reading::Step;
use crate::testing::{game_of, moves, random_moves};
use crate::text::Label;
use crate::time::Moment;

const A4: Style = Style { paper: Paper::A4, clock_times: true };

fn setup(options: &[(&str, &str)]) -> Setup {
    let usual = [
        ("event", "Winter Open"),
        ("site", "Town Hall"),
        ("round", "5"),
        ("white", "White, A"),
        ("black", "Black, B"),
        ("white_rating", "2010"),
    ];
    let options = usual.iter().chain(options).map(|&(key, value)| (key.to_owned(), value.to_owned()));
    let mut setup = GameOptions::parse(options).unwrap().over(&Setup::default(), 0).unwrap();
    setup = setup.on_board(3);
    setup
}

fn ended(mut game: Game, score: Score, termination: Termination) -> Game {
    let (at, plies) = (game.plies().last().map(|ply| ply.step.at).unwrap_or_default(), game.plies().len());
    game.enter(Entry::Ended(Ending { score, termination, at, plies, reason: Label::default() }));
    game
}

fn short_game(options: &[(&str, &str)]) -> Game {
    let mut game = game_of(setup(options), &moves("e4 c5 Nf3"));
    game.enter(Entry::Fact(Moment::from_millis(7000), Fact::Draw(Color::White)));
    ended(game, Score::Draw, Termination::Agreement)
}

fn long_game(moves: usize) -> Game {
    let line = (0..1000)
        .map(|seed| random_moves(&Chess::default(), 2 * moves, &mut Rng::with_seed(seed)))
        .find(|line| line.len() == 2 * moves);
    ended(game_of(setup(&[]), &line.unwrap()), Score::Win(Color::Black), Termination::Resignation)
}

fn broken_game() -> Game {
    let (mut game, at) = (game_of(setup(&[]), &moves("e4 e5")), Moment::from_millis(20_000));
    let position = parse_fen("rnbqkbnr/pppp1ppp/8/4p3/4P3/6N1/PPPP1PPP/RNBQKB1R b KQkq - 0 2").unwrap();
    let m = crate::game::parse_move(&position, "d6").unwrap();
    let text = "put the white knight on g3 back on g1".to_owned();
    game.raise_incident(at, Problem::Recorded { kind: IncidentKind::Position, text, lines: None });
    game.enter(Entry::Fact(at, Fact::Pause(Pause::Arbiter)));
    game.enter(Entry::Break { at, position });
    game.enter(Entry::Action(Action { at, text: "Board accepted".to_owned(), corrects: true }));
    game.revise(2, vec![Step { m, at }]);
    ended(game, Score::BothLose, Termination::Arbiter)
}

fn run(program: &str, args: &[&str], input: &[u8], last: &[&str]) -> (String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output = Command::new(program)
        .args(args)
        .arg(file.path())
        .args(last)
        .output()
        .unwrap_or_else(|_| panic!("install {program}"));
    assert!(output.status.success());
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// Set `SHEETS` to a folder to keep the PDFs and look at them.
fn pages(name: &str, game: &Game, copy: Recipient, style: Style) -> Vec<String> {
    let bytes = pdf(game, copy, style, &Fonts::bundled()).unwrap();
    if let Some(folder) = std::env::var_os("SHEETS") {
        std::fs::write(std::path::Path::new(&folder).join(format!("{name}.pdf")), &bytes).unwrap();
    }
    run("pdftotext", &["-raw"], &bytes, &["-"]).0.split_terminator('\u{c}').map(str::to_owned).collect()
}

#[test]
fn a_sheet_has_all_that_a_tournament_needs() {
    let pages = pages("short", &short_game(&[("arbiter", "Chief, C")]), Recipient::Black, A4);
    let heading = [
        "Black's copy",
        "Winter Open",
        "Town Hall",
        "2026-03-14",
        "White, A",
        "2010",
        "Black, B",
        "Chief, C",
        "90 minutes for the game",
    ];
    let body = [
        "Nf3 =?",
        "1:30:55",
        "1/2-1/2",
        "Drawn by agreement",
        "White's signature",
        "Arbiter's signature",
        "Page 1 of 1",
    ];
    for words in heading.iter().chain(&body) {
        assert!(pages[0].contains(words), "{words} is missing from {pages:?}");
    }
    assert!(!pages[0].contains("Corrected"));
}

#[test]
fn times_can_be_left_out_and_the_offer_mark_changed() {
    let game = short_game(&[("offer_mark", "(=)")]);
    let page = pages("untimed", &game, Recipient::White, Style { clock_times: false, ..A4 }).remove(0);
    assert!(page.contains("Nf3 (=)") && !page.contains("1:30:"), "{page}");
    assert_eq!(text(&game, false), "1.e4 c5\n2.Nf3(=)\n1/2-1/2 Drawn by agreement\n");
    assert_eq!(text(&game, true), "1.e4 c5 1:31:00 1:30:55\n2.Nf3(=) 1:31:25\n1/2-1/2 Drawn by agreement\n");
}

#[test]
fn long_games_run_on_and_lose_no_move() {
    for (moves, expected) in [(60, 1), (61, 2), (269, 4)] {
        for paper in [Paper::A4, Paper::Letter] {
            let game = long_game(moves);
            let pages = pages(
                &format!("{moves}-{}", paper.name()),
                &game,
                Recipient::Organizer,
                Style { paper, ..A4 },
            );
            assert_eq!(pages.len(), expected, "{moves} moves");
            assert!(
                pages[expected - 1].contains(&format!("Page {expected} of {expected}"))
                    && pages[expected - 1].contains("Black's signature")
            );
            let mut words = pages.iter().flat_map(|page| page.split_whitespace());
            assert!(
                game.plies().iter().all(|ply| words.any(|word| word.starts_with(&ply.san.to_string()))),
                "{moves} moves"
            );
        }
    }
}

#[test]
fn names_print_as_typed() {
    let long = "Abcdefghij-".repeat(18);
    for (index, name) in ["Белые, Игрок Ёж", "Người chơi quân Trắng", "السوداء", "Affligé <b>(\\)", &long]
        .into_iter()
        .enumerate()
    {
        assert!(!name.chars().any(|c| Fonts::bundled().lacks(c)));
        let page = pages(
            &format!("name-{index}"),
            &short_game(&[("black", name), ("event", name), ("site", name)]),
            Recipient::White,
            A4,
        )
        .remove(0);
        let letters = |text: &str| {
            text.chars().filter(|c| c.is_alphanumeric() || c.is_ascii_punctuation()).collect::<String>()
        };
        let (page, name) = (letters(&page), letters(name));
        let found = page.matches(&name).count();
        assert_eq!(found, 3, "{name} in {page}");
    }
}

#[test]
fn only_the_organizer_gets_the_incidents_but_all_see_the_correction() {
    let game = broken_game();
    let [white, organizer] =
        [Recipient::White, Recipient::Organizer].map(|copy| pages("broken", &game, copy, A4).concat());
    assert!(white.contains("Corrected sheet") && white.contains("Break") && !white.contains("knight"));
    assert!(
        organizer.contains("16:09:46 Incident (position): put the white knight")
            && organizer.contains("Arbiter: Board accepted")
    );
}

#[test]
fn many_incidents_get_pages_of_their_own() {
    let mut game = short_game(&[]);
    for number in 0..100 {
        game.enter(Entry::Action(Action {
            at: Moment::default(),
            text: format!("note {number}."),
            corrects: false,
        }));
    }
    let pages = pages("notes", &game, Recipient::Organizer, A4);
    assert!(pages.len() == 3 && (0..100).all(|number| pages.concat().contains(&format!("note {number}."))));
}

#[test]
fn pgn_is_in_export_format() {
    let expected = r#"[Event "Winter Open"]
[Site "Town Hall"]
[Date "2026.03.14"]
[Round "5.3"]
[White "a\"] [b\\ c"]
[Black "Black, B"]
[Result "1/2-1/2"]
[Board "3"]
[Ending "agreement"]
[GameId "20260314-150926-b3"]
[Termination "normal"]
[TimeControl "5400+30"]
[WhiteElo "2010"]

1. e4 {[%clk 1:31:00]} 1... c5 {[%clk 1:30:55]} 2. Nf3 {=?} {[%clk 1:31:25]}
1/2-1/2

"#;
    assert_eq!(pgn(&short_game(&[("white", "a\"] [b\\\nc")])), expected);
}

#[test]
fn another_program_reads_the_pgn_without_a_warning() {
    for game in [short_game(&[]), long_game(269), broken_game()] {
        let text = pgn(&game);
        assert!(text.lines().all(|line| line.len() < 80));
        let (read, warnings) = run("/usr/games/pgn-extract", &["--quiet", "-s"], text.as_bytes(), &[]);
        assert!(read.contains("GameId") && warnings.is_empty(), "{warnings}");
    }
}

#[test]
fn an_overruled_mate_is_exported_as_a_comment() {
    let mated = |score| ended(game_of(setup(&[]), &moves("f3 e5 g4 Qh4#")), score, Termination::Arbiter);
    assert_eq!(for_export(&mated(Score::Win(Color::Black))), pgn(&mated(Score::Win(Color::Black))));
    let text = for_export(&mated(Score::Win(Color::White)));
    assert!(text.contains("{2...Qh4# was played"), "{text}");
    let (read, warnings) = run("/usr/games/pgn-extract", &["--quiet"], text.as_bytes(), &[]);
    assert!(read.contains("[Result \"1-0\"]") && !warnings.contains("nconsistent"), "{warnings}");
}
