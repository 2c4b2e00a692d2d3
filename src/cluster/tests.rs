use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use shakmaty::Color;

use super::*;
use crate::api::{BoardStatus, ComputerName, Snapshot};
use crate::game::{Rules, Setup};
use crate::journal;
use crate::table::tests::bench::Bench;
use crate::time::{Moment, Shift};
use crate::trace::{Trace, replay, to_json};

const HOUR: u64 = 3_600_000;

fn name(text: &str) -> ComputerName {
    text.parse().unwrap()
}

fn shift(ms: u64) -> Shift {
    Shift::between(Moment::default(), Moment::from_millis(ms))
}

fn arrival(ahead: u64, our_boot: u64) -> Arrival {
    Arrival { sent: Moment::from_millis(15), shift: shift(ahead), our_boot: Moment::from_millis(our_boot) }
}

fn lines(journal: (u64, &str), trace: &str, before_boot: u64) -> GameLines {
    let piece = |start, text: &str| Piece { start, end: start + text.len() as u64, text: text.to_owned() };
    GameLines {
        journal: piece(journal.0, journal.1),
        trace: piece(0, trace),
        checksum: 0,
        before_boot: Moment::from_millis(before_boot),
    }
}

/// A missed instant would be out by hours, and would show in the clocks.
#[test]
fn a_copy_is_the_same_game_at_another_time() {
    let mut bench = Bench::new(Rules::default(), true);
    bench.perform(
        "[new-game] [start] e4 e6 1s [draw white] d4 3s d5 [add-time both 5000] [set-time black 90000] Nc3 [call black] [rewind 4] \
         -c3 +Nb1 [resume] 2s [set-control 25+10] exd5 [restart] 3s [link-up] exd5 9s [pause] 4s [resume] 2s [resign white]",
    );
    let (original, trace) = (
        String::from_utf8(bench.journals.pop_first().unwrap().1).unwrap(),
        bench.traces.pop_first().unwrap().1,
    );
    let change = GameState::new(name("left"), 0)
        .add(&lines((0, &original), &trace, 0), arrival(5 * HOUR, 0), || false)
        .unwrap();
    let [original, copy] =
        [original.as_bytes(), &change.journal.bytes].map(|bytes| journal::read(bytes).unwrap());
    assert_eq!(copy.last_written - original.last_written, Duration::from_hours(5));
    let [original, copy] = [original, copy].map(|journal| journal.game.unwrap());
    assert_eq!(copy.opening().at - original.opening().at, Duration::from_hours(5));
    assert_eq!(crate::scoresheet::pgn(&copy), crate::scoresheet::pgn(&original));
    assert_eq!(
        to_json(&replay(&Trace::parse(str::from_utf8(&change.trace.bytes).unwrap()).unwrap())[0]),
        to_json(&copy)
    );
}

#[test]
fn a_games_shift_is_fixed_until_its_owner_boots_and_lines_must_follow_on() {
    let mut game = GameState::new(name("left"), 0);
    let mut add = |start, trace: &str, before_boot, ms| {
        let change = game.add(&lines((start, "x\n"), trace, before_boot), arrival(ms, 0), || false)?;
        Some((change.journal.offset, String::from_utf8(change.trace.bytes).unwrap()))
    };
    assert_eq!(add(0, "10 start\n", 0, 1000), Some((0, "1010 start\n".to_owned())));
    assert_eq!(add(2, "20 unseen-until 25\n", 0, 1007), Some((2, "1020 unseen-until 1025\n".to_owned())));
    assert_eq!(
        add(4, "30 restart\n90 resume\n", 30, 5000),
        Some((4, "1030 restart\n5090 resume\n".to_owned()))
    );
    assert_eq!(add(8, "", 30, 5000), None);
}

#[test]
fn after_our_clock_has_jumped_ahead_a_game_in_play_moves_with_it_and_a_finished_one_keeps_its_place() {
    for (ahead, was_over, expected) in [
        (5000, false, "5010 a\n5020 b\n"),
        (5000, true, "1010 a\n5020 b\n"),
        (500, false, "1010 a\n1020 b\n"),
    ] {
        let mut game = GameState::new(name("left"), 0);
        game.add(&lines((0, "x\n"), "10 a\n", 0), arrival(1000, 0), || false);
        let change =
            game.add(&lines((0, "x\n"), "10 a\n20 b\n", 0), arrival(ahead, 2000), || was_over).unwrap();
        assert_eq!(String::from_utf8(change.trace.bytes).unwrap(), expected);
    }
}

#[test]
fn a_board_goes_to_whoever_had_it_first_until_that_one_is_taken_over() {
    let held = HeldBoard {
        defaults: SharedSetup(Setup::default()),
        wiring: None,
        games: Vec::new(),
        in_play: None,
        next: None,
    };
    let (own, mut directory) = ([(1, held)].into(), Directory::default());
    let publish = |directory: &mut Directory, from: &str, entries: Vec<Entry>| {
        for entry in entries {
            directory.position.sequence += 1;
            directory.apply(&name(from), entry, Shift::default(), None);
        }
        directory.board(1).map(|(owner, _)| owner.to_string()).unwrap_or_default()
    };
    let first_claim = directory.board_entries(&name("left"), &own);
    assert_eq!(publish(&mut directory, "left", first_claim.clone()), "left");
    assert!(["left", "right"].iter().all(|me| directory.board_entries(&name(me), &own).is_empty()));

    let record = ComputerRecord {
        identity: 0,
        boards: vec![1],
        mails_a_director: false,
        before_boot: Moment::default(),
        taken_over_by: Some(name("right")),
    };
    publish(&mut directory, "right", vec![Entry::Computer(name("left"), record)]);
    let second_claim = directory.board_entries(&name("right"), &own);
    assert_eq!(publish(&mut directory, "right", second_claim), "right");
    assert_eq!(directory.boards_taken_from(&name("left")), [1].into());

    // The broker loses its log, and the first owner, who has heard nothing, is the first to come back.
    directory.forget_the_log();
    assert_eq!(publish(&mut directory, "left", first_claim), "right");
    assert_eq!(directory.board_entries(&name("right"), &own).len(), 1);
}

#[test]
fn a_board_reads_the_same_on_another_computer_at_every_step() {
    let (mut bench, mut sent, mut shown) = (Bench::new(Rules::default(), true), None::<Snapshot>, None);
    for step in [
        "[new-game]",
        "[start]",
        "e4",
        "-e7",
        "+pe5",
        "[draw white] Nf3",
        "[rewind 2]",
        "-f3 +Ng1 [resume]",
        "-g1 +Ng3 5s",
        "[resign white] 3s",
    ] {
        bench.perform(step);
        let now = Snapshot::of(&bench.table, bench.table.view(), Arc::default(), |id| id.into());
        let message =
            Envelope::new(name("left"), Moment::default(), BoardNews::of(sent.as_ref(), &now, Vec::new()))
                .encode();
        let news = Envelope::<BoardNews>::decode("", &message).unwrap().content;
        shown = Some(news.over(shown.as_ref(), Arc::default(), shift(HOUR), "".as_ref()).unwrap().0);
        let status = |snapshot, at| BoardStatus::new(1, snapshot, at);
        let at = bench.table.now() + Duration::from_secs(1);
        assert_eq!(status(shown.as_ref().unwrap(), at + shift(HOUR)), status(&now, at), "{step}");
        sent = Some(now);
    }
}

/// Returns where each number in some JSON begins and ends.
fn numbers_in(json: &str) -> Vec<Range<usize>> {
    let is_a_start =
        |&(place, c): &(usize, char)| c.is_ascii_digit() && json[..place].ends_with([':', ',', '[']);
    let range = |(start, _)| Some(start..start + json[start..].find(|c: char| !c.is_ascii_digit())?);
    json.char_indices().filter(is_a_start).filter_map(range).collect()
}

#[test]
fn no_number_in_a_live_message_makes_a_reader_panic() {
    let (mut shown, mut refused) = (0, 0);
    for control in ["40/90+30, 30+30", "10 byoyomi 3x30", "hourglass 5"] {
        let mut bench =
            Bench::new(Rules { time_control: control.parse().unwrap(), ..Rules::default() }, true);
        bench.perform("[new-game] [start] e4 e5 [draw black]");
        let snapshot = Snapshot::of(&bench.table, bench.table.view(), Arc::default(), |id| id.into());
        let json = serde_json::to_string(&BoardNews::of(None, &snapshot, Vec::new())).unwrap();
        for range in numbers_in(&json) {
            for number in [0, -1, i128::from(u32::MAX), i64::MIN.into(), i64::MAX.into(), u64::MAX.into()] {
                let mut json = json.clone();
                json.replace_range(range.clone(), &number.to_string());
                let news = serde_json::from_str::<BoardNews>(&json).ok();
                let Some((mut snapshot, _)) =
                    news.and_then(|news| news.over(None, Arc::default(), shift(HOUR), "".as_ref()))
                else {
                    refused += 1;
                    continue;
                };
                let now = bench.table.now() + shift(2 * HOUR);
                BoardStatus::new(1, &snapshot, now);
                for color in Color::ALL {
                    snapshot.view.clock.stage(color, now);
                }
                snapshot.view.clock.stop(now);
                shown += 1;
            }
        }
    }
    assert!(shown > 100 && refused > 100, "{shown} were shown, and {refused} refused");
}
