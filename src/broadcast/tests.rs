use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::api::LichessRounds;
use crate::game::{Filing, GameOptions, Heading, OptionSet, Rules, Score, Setup, Termination};
use crate::table::tests::bench::Bench;
use crate::time::Moment;
use crate::tournament::{Events, Listing, Summary};

const HOUR: u64 = 3_600_000;

/// Makes a game that began at this hour and has ended or, with no hour, a pairing.
fn game(event: &str, round: &str, table: u32, hour: Option<u64>) -> Summary {
    let options =
        GameOptions::parse([("event", event), ("round", round), ("white", event), ("black", "B")]).unwrap();
    let setup = Setup { arranged: true, ..options.over(&Setup::default(), 0).unwrap().on_board(table) };
    let filing = |hour| Filing {
        id: format!("{hour}-b{table}"),
        began: jiff::Zoned::default(),
        is_grouped_by_date: false,
    };
    Summary {
        filing: hour.map(filing),
        began_at: hour.map(|hour| Moment::from_millis(hour * HOUR)),
        result: hour.map(|_| (Score::Draw, Termination::Agreement)),
        ..Summary::of_pairing(setup)
    }
}

fn broadcast(games: &[Summary], events: &Events) -> Broadcast {
    let shown = |game: &Summary| {
        Arc::new(ShownGame { summary: game.clone(), ..ShownGame::pairing_of(game).unwrap() })
    };
    Broadcast::of(games.iter().map(shown), events.clone())
}

fn files(games: &[Summary], events: &Events) -> Vec<String> {
    let describe = |round: &ShownRound| {
        let games =
            round.games.iter().map(|filed| format!(" {}={}", filed.name, filed.game.summary.heading.event));
        [round.folder.clone()].into_iter().chain(games).collect()
    };
    broadcast(games, events).rounds.iter().map(describe).collect()
}

#[test]
fn a_name_is_never_a_path() {
    for (round, folder) in [("5.2", "round-5.2"), ("", "round-1"), ("a/b", "round-a-b"), ("../x", "round-1")]
    {
        assert_eq!(folder_of(&Heading { round: round.parse().unwrap(), ..Heading::default() }), folder);
    }
    let (event, section) = ("../x".parse().unwrap(), "..".parse().unwrap());
    assert_eq!(
        folder_of(&Heading { event, section, has_event_folder: true, ..Heading::default() }),
        "---x/--/round-1"
    );
}

#[test]
fn a_rematch_comes_last_and_takes_no_file_away() {
    let games = [
        game("A", "10", 1, None),
        game("A", "9", 10, Some(1)),
        game("A", "9", 2, None),
        game("A", "9", 2, Some(1)),
    ];
    assert_eq!(
        files(&games, &Events::default()),
        ["round-9 game-2=A game-10=A game-2-2=A", "round-10 game-1=A"]
    );
}

#[test]
fn an_earlier_event_leaves_a_folder_once_its_results_are_out() {
    let (old, mut events) = ([game("Old", "1", 1, Some(1)), game("Old", "1", 2, Some(1))], Events::default());
    let with = |games: &[Summary], round, table| [games, &[game("New", round, table, None)]].concat();
    assert_eq!(files(&with(&old, "1", 1), &events), ["round-1 game-1=New"]);
    assert_eq!(files(&with(&old, "1", 3), &events), ["round-1 game-1=Old game-2=Old game-3=New"]);
    assert_eq!(files(&with(&old, "", 1), &events), ["round-1 game-1=Old game-2=Old game-1-2=New"]);
    events.close("old", Moment::from_millis(2 * HOUR));
    assert_eq!(files(&with(&old, "1", 3), &events), ["round-1 game-3=New"]);
    let still_delayed = [Summary { result: None, ..old[0].clone() }];
    assert_eq!(files(&with(&still_delayed, "1", 1), &events), ["round-1 game-1=Old game-1-2=New"]);
}

#[test]
fn a_round_on_lichess_has_the_games_of_its_matches_and_no_casual_game() {
    let games = [
        game("A", "1.1", 1, Some(1)),
        game("B", "1.2", 1, Some(2)),
        game("C", "1.3", 1, None),
        game("D", "", 2, Some(1)),
    ];
    let (broadcast, names) =
        (broadcast(&games, &Events::default()), ["01", "1.3"].map(|name| name.parse().unwrap()));
    let mut all = LichessRounds::default();
    all.set(&names[1], "AbCdEfGh".parse().ok()).unwrap();
    let events = |own| {
        broadcast
            .games_for(own, &all)
            .iter()
            .map(|game| game.summary.heading.event.to_string())
            .collect::<String>()
    };
    assert_eq!([events(&names[0]), events(&names[1])], ["AB", "C"]);
}

#[test]
fn closed_events_and_earlier_days_casual_games_are_left_out() {
    let casual = |hour| game("Club", "", 1, Some(hour));
    let games =
        [casual(1), casual(20), casual(30), game("Open", "1", 1, Some(2)), game("Blitz", "1", 1, Some(3))];
    let (listings, mut events) = (games.each_ref().map(Listing::of), Events::default());
    events.close("blitz", Moment::from_millis(10 * HOUR));
    let ids = |hour| {
        Vec::from_iter(
            Lineup::of(&listings.each_ref(), Vec::new(), &events, Moment::from_millis(hour * HOUR)).games,
        )
    };
    assert_eq!(ids(33), ["2-b1", "20-b1", "3-b1", "30-b1"]);
    assert_eq!(ids(35), ["2-b1", "20-b1", "30-b1"]);
}

const IN_PLAY: &[&str] = &[
    "",
    "",
    "",
    "[pause] 2s [resume]",
    "[add-time white 120000]",
    "[set-time black 540000]",
    "[draw white]",
    "[edit]",
];
const AFTERWARDS: &[&str] =
    &["[result 1-0]", "[result 0-1]", "[result -/-]", "[edit]", "[void]", "[void undo]"];

/// Each step has a wait in milliseconds, and one of the `commands`.
fn steps(commands: &'static [&'static str], count: usize) -> impl Strategy<Value = Vec<(u64, &'static str)>> {
    proptest::collection::vec((400..9000u64, proptest::sample::select(commands)), count)
}

proptest! {
    #![proptest_config(crate::testing::seeded(48))]

    /// Every output is made from a release. If that is the same whether or not a later part of the game has
    /// happened, no output can show anything of that part.
    #[test]
    fn a_release_is_the_same_whatever_happens_later(in_play in steps(IN_PLAY, 8), afterwards in steps(AFTERWARDS, 3)) {
        let mut bench = Bench::new(Rules::default(), false);
        bench.perform("[start]");
        let mut earlier = Vec::new();
        let moves = "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6".split(' ').chain([""; 3]);
        for ((ms, command), san) in in_play.into_iter().chain(afterwards).zip(moves) {
            bench.perform(&format!("{ms}ms"));
            earlier.push((bench.now, bench.journals.values().next().unwrap().clone()));
            bench.perform(&format!("1ms {san} 2s {command}"));
        }
        let whole = bench.journals.values().next().unwrap();
        let at = |journal: &[u8], shown| Release::of(journal, shown).map(|release| (release.game, release.folders)).unwrap();
        for (shown, then) in &earlier {
            prop_assert_eq!(at(whole, *shown), at(then, *shown));
        }
        prop_assert_ne!(at(whole, bench.now + Duration::from_mins(1)), at(whole, earlier[0].0));
    }
}
