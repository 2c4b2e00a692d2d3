use proptest::prelude::*;

use super::*;
use crate::game::{GameOptions, OptionSet, Rules};
use crate::table::tests::bench::Bench;
use crate::testing::seeded;
use crate::trace::{Trace, replay, to_json};

/// These files were written by version 1 of the format. They must open for good, and must never be remade.
const V1_JOURNAL: &[u8] = include_bytes!("../../fixtures/version-1/journal.jsonl");
const V1_TRACE: &str = include_str!("../../fixtures/version-1/game.trace");
const V1_GAME: &str = include_str!("../../fixtures/version-1/game.json");
const V1_ROUND: &[u8] = include_bytes!("../../fixtures/version-1/round.jsonl");
const V1_NEXT: &[u8] = include_bytes!("../../fixtures/version-1/next.json");

fn eventful_game() -> Bench {
    let mut bench = Bench::new(Rules::default(), true);
    bench.perform(
        "[new-game] [start] e4 e6 1s [draw black] [draw white] d4 -d7 +pd6 -d6 +pd5 [add-time both 5000] [add-time white -1000] \
         [set-time black 90000] Nc3 [call black] [rewind 4] -c3 +Nb1 [resume] 2s -g1 +Ng3 2s -g8 +nf6 5s [accept-board white] \
         [resume] exd5 [restart] 3s [link-up] exd5 9s -e1 -e8 +Ke4 +ke5 4s [rewind 6] [resign white] [result 0-0 both phones rang]",
    );
    bench
}

#[test]
fn version_1_opens_whole() {
    let journal = read(V1_JOURNAL).unwrap();
    let (game, expected) = (journal.game.unwrap(), V1_GAME.parse::<serde_json::Value>().unwrap());
    assert_eq!(to_json(&game), expected);
    assert_eq!(
        (game.id(), game.editions(), game.record().breaks().len(), game.actions().len()),
        ("20260314-151000-b1", 3, 1, 10)
    );
    let job = Job { id: 7, uuid: "urn:uuid:1".to_owned() };
    assert_eq!(
        journal.owed,
        Owed {
            files: false,
            copies: [(Recipient::Black, Some(job)), (Recipient::Organizer, None)].into(),
            ..Owed::default()
        }
    );
    assert_eq!(to_json(&replay(&Trace::parse(V1_TRACE).unwrap())[0]), expected);
    let (_, next) = read_next_game(V1_NEXT).unwrap();
    assert_eq!(
        (next.heading.players.white.name.as_str(), next.heading.players.white.rating),
        ("Å \"W\"", "1500".parse().ok())
    );
}

#[test]
fn version_1_keeps_an_edit_and_a_shared_gong() {
    let game = read(V1_ROUND).unwrap().game.unwrap();
    let (heading, white) = (game.heading(), &game.heading().players.white);
    assert_eq!((game.board(), heading.table, heading.players.black.name.as_str()), (1, 7, "Black, C"));
    assert_eq!(
        [&white.title, &white.fide_id, &white.team].map(ToString::to_string),
        ["IM", "12345678", "North"]
    );
    // The game ended 1,045 ms after a stroke of the gong, and the time until the next stroke was free for
    // Black.
    let left = game.record().standing().clock.remaining(shakmaty::Color::Black, game.ending().unwrap().at);
    assert_eq!(left.map(crate::time::millis), Some(8955));
}

#[test]
fn a_journal_cut_at_any_byte_opens_as_its_last_whole_line_left_it() {
    let bench = eventful_game();
    let whole = bench.journals.values().next().unwrap();
    let (mut intact, mut game) = (0, None);
    for cut in 0..=whole.len() {
        let journal = read(&whole[..cut]).unwrap();
        if whole[..cut].ends_with(b"\n") {
            assert!(
                journal.game.is_none() || journal.game != game,
                "the line that ends at {cut} added nothing"
            );
            (intact, game) = (cut, journal.game.clone());
        }
        assert_eq!((journal.intact_bytes, &journal.game), (intact, &game), "cut at {cut}");
    }
    assert_eq!(game.as_ref().map(Game::record), bench.game().map(Game::record));
}

#[test]
fn a_stored_setup_opens_although_its_options_would_now_be_refused() {
    let long_name = "n".repeat(300);
    for (key, text) in [
        ("white", long_name.as_str()),
        ("white_rating", "9000"),
        ("black_email", "not an address"),
        ("time_control", "15/10"),
        ("settle", "100ms"),
        ("default_time", "0s"),
        ("time_marks", "90000s"),
        ("start_fen", "4k3/8/8/8/8/8/8/4K3 w - - 0 1"),
        ("start_fen", "1k5r/8/8/8/8/8/8/1K5R w Kk - 0 1"),
    ] {
        let as_option =
            GameOptions::parse([(key, text)]).and_then(|options| options.over(&Setup::default(), 0));
        assert!(as_option.is_err(), "{key} = {text} is no longer refused");

        let setup = serde_json::json!({ "board": 1, "arranged": true, "options": { key: text } });
        let file =
            to_checked_line(&serde_json::json!({ "boardkeeper_next_game": 1, "at": 0, "setup": setup }));
        let (at, setup) = read_next_game(&file).unwrap();
        let written: serde_json::Value = from_checked_line(&next_game_line(&setup, at)).unwrap();
        let written = written["setup"]["options"][key].as_str().unwrap();
        // The control gains a unit when it is written, so that it has only one reading.
        assert_eq!(written, if key == "time_control" { "15/10m" } else { text });
    }
}

#[test]
fn a_line_says_who_asked_and_opens_as_it_would_without() {
    let gong = Entry::Fact(Moment::from_millis(5), crate::game::Fact::Gong);
    let events = [Event::Entered("id".to_owned(), gong)];
    let line = |by| event_lines(&events, Moment::from_millis(5), &CopyPlan::default(), by).remove(0).1;
    let actor = Actor::Bus { sender: ":1.7".to_owned() };
    let (asked, unasked) = (line(Some(&actor)), line(None));
    assert!(
        String::from_utf8_lossy(&asked).contains(r#"{"t":5,"by":{"type":"bus","sender":":1.7"},"events""#)
    );
    assert!(String::from_utf8_lossy(&unasked).contains(r#"{"t":5,"events""#));
    let game_with = |line: &[u8]| read(&[V1_JOURNAL, line].concat()).unwrap().game;
    assert_eq!(game_with(&asked), game_with(&unasked));
}

#[test]
fn a_setup_and_an_edit_are_written_with_the_bytes_of_the_first_release() {
    let waiting = include_bytes!("../../fixtures/first-release/state/next/1.json");
    let (at, setup) = read_next_game(waiting).unwrap();
    assert_eq!(next_game_line(&setup, at), waiting);

    let journal = include_str!("../../fixtures/first-release/state/games/20261226-105830-b2/journal.jsonl");
    let heading = read(journal.as_bytes()).unwrap().game.unwrap().heading().clone();
    let edit = serde_json::to_string(&encode::entry(&Entry::Edited(Box::new(heading)), &[])).unwrap();
    assert!(journal.contains(&edit), "{edit}");
}

#[test]
fn zeros_after_a_power_cut_are_a_torn_line() {
    let torn = [V1_JOURNAL, &[0; 300], b"}}\n"].concat();
    assert_eq!(read(&torn).unwrap().intact_bytes, V1_JOURNAL.len());
}

#[test]
fn a_newer_version_is_not_called_damage() {
    assert_eq!(
        read(&to_checked_line(&Version { boardkeeper_journal: 2 })).unwrap_err(),
        Unreadable::Newer(2)
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_flipped_bit_is_never_taken_for_another_game(place in 0..V1_JOURNAL.len(), bit in 0u8..8) {
        let mut bytes = V1_JOURNAL.to_vec();
        bytes[place] ^= 1 << bit;
        let last_line = V1_JOURNAL.trim_ascii_end().iter().rposition(|&byte| byte == b'\n').unwrap();
        match read(&bytes) {
            Ok(journal) => prop_assert!(place >= last_line && journal.intact_bytes <= last_line + 1),
            Err(error) => prop_assert!(matches!(error, Unreadable::Damaged { .. }), "{}", error),
        }
    }
}
