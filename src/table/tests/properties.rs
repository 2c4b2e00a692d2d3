//! What holds whatever the players, the arbiter and the cable do.

use std::time::Duration;

use fastrand::Rng;
use jiff::SignedDuration;
use proptest::prelude::*;
use shakmaty::{ByColor, Chess, Color, Position, Role, Square};

use super::bench::Bench;
use crate::board::ProtocolKind;
use crate::game::{ClockSwitch, Game, Heading, Rules, Score, Variant, WhichLine};
use crate::reading::chess960;
use crate::simulator::{Condition, Pace, Script, perform};
use crate::table::{Answer, Command, Phase, Pick, RewindTo};
use crate::testing::{random_moves, seeded};
use crate::text::Label;
use crate::time::millis;
use crate::trace::replay;

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_game_moved_by_hands_reads_back_the_same(
        seed: u64,
        array in prop::option::of(0u32..960),
        pace in prop::sample::select(&[Pace::Careful, Pace::Club]),
    ) {
        let start = array.and_then(chess960).unwrap_or_default();
        let moves = random_moves(&start, 120, &mut Rng::with_seed(seed));
        let variant = if array.is_some() { Variant::Chess960 } else { Variant::Standard };
        let mut performance = perform(&Script { start, variant, moves: moves.clone(), ..Script::default() }, pace, ProtocolKind::Dgt, Condition::Sound, seed);
        // The board must find out for itself which of the 960 this is.
        performance.trace.rules.start_position = None;
        let games = replay(&performance.trace);
        prop_assert_eq!(games[0].plies().iter().map(|ply| ply.step.m).collect::<Vec<_>>(), moves);
        let on_time = games[0].plies().iter().zip(performance.released).filter(|(ply, released)| {
            (ply.step.at - *released).max(*released - ply.step.at) <= Duration::from_millis(300)
        });
        prop_assert!(on_time.count() + 1 >= games[0].plies().len());
    }
}

/// Each of these games has several dropouts and pieces that stand off-centre, and a scan that takes half a second.
#[test]
fn on_a_worn_board_nearly_every_game_is_read_and_the_arbiter_hears_of_the_rest() {
    let mut misread = 0;
    for seed in 0..60 {
        let moves = random_moves(&Chess::default(), 80, &mut Rng::with_seed(seed));
        let script = Script { moves, ..Script::default() };
        let game =
            replay(&perform(&script, Pace::Blitz, ProtocolKind::Dgt, Condition::Worn, seed).trace).remove(0);
        if !game.plies().iter().map(|ply| ply.step.m).eq(script.moves) {
            assert!(game.incidents().all().next().is_some(), "seed {seed}");
            misread += 1;
        }
    }
    assert!(misread <= 2, "{misread} games were misread");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_record_survives_any_mixture_of_inputs(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let control = rng.choice(["30s", "2+1", "3/1, 1+2", "none", "hourglass 20s", "gong 4x5", "5s byoyomi 3x5 vs 9s canadian 3/20s"]).unwrap();
        let clock_switch = rng.choice([ClockSwitch::Move, ClockSwitch::Move, ClockSwitch::Button]).unwrap();
        let pause_points = vec![Duration::from_secs(25)];
        let mut bench = Bench::new(Rules { time_control: control.parse().unwrap(), clock_switch, pause_points, default_time: Some(Duration::from_secs(9)), ..Rules::default() }, rng.bool());
        bench.answer = Some(Answer::CanMate);
        for _ in 0..120 {
            match rng.u8(..10) {
                0..5 => play_a_move(&mut bench, &mut rng),
                5..8 => bench.command(any_command(&bench, &mut rng)),
                8 => have_a_mishap(&mut bench, &mut rng),
                _ => bench.wait(Duration::from_millis(rng.u64(..12_000))),
            }
            bench.game().into_iter().for_each(assert_legal);
        }
        bench.check_evidence();
    }

    /// The model counts each player's time itself, from outside the table.
    #[test]
    fn the_clocks_add_up(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let mut bench = Bench::new(Rules { time_control: "60+2".parse().unwrap(), ..Rules::default() }, false);
        bench.answer = Some(Answer::CanMate);
        bench.command(Command::Start);
        let mut left = ByColor::new_with(|_| 3_602_000);
        let mut history = vec![(left, Chess::default())];
        for _ in 0..60 {
            let (position, span) = (bench.table.view().position, rng.u64(2000..9000));
            let (mover, color) = (position.turn(), Color::from_white(rng.bool()));
            match (rng.u8(..8), random_moves(&position, 1, &mut rng).pop()) {
                (0, _) => {
                    bench.perform(&format!("{span}ms [call {color}] 90s [resume]"));
                    left[mover] -= span;
                }
                (1, _) => {
                    bench.perform(&format!("[add-time {color} {span}]"));
                    left[color] += span;
                }
                (2, _) => {
                    bench.perform(&format!("{span}ms [restart] 20s [link-up] [draw {}]", !mover));
                    left[mover] -= span;
                }
                (3, _) => {
                    history.truncate(rng.usize(1..=history.len()));
                    let (then, position) = history.last().unwrap();
                    let keep = if rng.bool() { "keep-clocks" } else { "" };
                    bench.perform(&format!("[rewind {} {keep}] 9s [board {}] [resume]", history.len() - 1, position.board()));
                    left = if keep.is_empty() { *then } else { left };
                }
                (_, Some(m)) => {
                    bench.make(m, Duration::from_millis(span));
                    left[mover] = left[mover] + 2000 - span;
                    history.push((left, position.play(m).unwrap()));
                }
                _ => {}
            }
            let view = bench.table.view();
            prop_assert_eq!(view.phase, Phase::Playing);
            prop_assert_eq!(ByColor::new_with(|color| view.clock.remaining(color, bench.now).map(millis)), left.map(Some));
        }
        bench.check_evidence();
    }
}

fn assert_legal(game: &Game) {
    let mut position = game.record().start().clone();
    for index in 0..=game.plies().len() {
        if let Some(gap) = game.record().breaks().iter().find(|gap| gap.after_plies == index) {
            position = gap.position.clone();
        }
        if let Some(ply) = game.plies().get(index) {
            position = position.play(ply.step.m).unwrap();
        }
    }
    assert_eq!(&position, game.position());
    assert!(game.plies().is_sorted_by_key(|ply| ply.step.at));
}

fn play_a_move(bench: &mut Bench, rng: &mut Rng) {
    let view = bench.table.view();
    if rng.bool() && (bench.board != *view.position.board() || view.phase == Phase::Paused) {
        bench.perform(&format!("[board {}] [link-up] [resume]", view.position.board()));
    } else if let Some(m) = rng.choice(view.position.legal_moves()) {
        bench.make(m, Duration::from_millis(rng.u64(200..7000)));
    }
}

fn have_a_mishap(bench: &mut Bench, rng: &mut Rng) {
    let square = |rng: &mut Rng| rng.choice(Square::ALL).unwrap();
    match rng.u8(..8) {
        0 => bench.perform("[link-down] 5s"),
        1 => bench.perform("[restart] 2s [link-up]"),
        2 => bench.perform(&format!("[board {}] 11s", Chess::default().board())),
        3 => {
            bench
                .board
                .kings()
                .into_iter()
                .for_each(|king| bench.touch(king, None, Duration::from_millis(300)));
            bench.perform(rng.choice(["+Ke4 +kd5 4s", "+Kd4 +kd5 4s", "+Ke4 1s"]).unwrap());
        }
        4 => bench.touch(
            square(rng),
            Some(rng.choice(Role::ALL).unwrap().of(Color::from_white(rng.bool()))),
            Duration::ZERO,
        ),
        _ => {
            let from = rng.choice(bench.board.occupied()).unwrap_or(Square::A1);
            let piece = bench.board.piece_at(from);
            bench.touch(from, None, Duration::from_millis(rng.u64(..7000)));
            bench.touch(square(rng), piece, Duration::from_millis(rng.u64(..400)));
        }
    }
}

fn any_command(bench: &Bench, rng: &mut Rng) -> Command {
    let (color, view) = (Color::from_white(rng.bool()), bench.table.view());
    match rng.u8(..49) {
        0..6 => Command::PressDraw(color),
        6 => Command::CallArbiter(color),
        7 => Command::Resign(color),
        8 => Command::NewGame(Box::new(bench.table.setup().clone())),
        9 | 10 => Command::Start,
        11 | 12 => Command::Pause,
        13..17 => Command::Resume,
        17 => Command::AddTime(Some(color), SignedDuration::from_secs(rng.i64(-30..60))),
        18 => Command::SetTime(rng.bool().then_some(color), Duration::from_secs(rng.u64(..20))),
        19..23 => Command::Rewind { to: RewindTo::Ply(rng.usize(..view.plies + 2)), keep_clocks: rng.bool() },
        23 | 24 => Command::EnterMove(
            rng.choice(view.position.legal_moves())
                .map_or("e9".to_owned(), |m| m.to_uci(Variant::Standard.castling()).to_string()),
        ),
        25..29 => Command::AcceptBoard(color),
        29 => Command::SetResult(
            rng.choice([Score::Draw, Score::Forfeit(None), Score::Unfinished]).unwrap(),
            Label::default(),
        ),
        30 => Command::Reprint,
        31..39 => Command::PressClock(color),
        39 => Command::StopClocks,
        40 => Command::SetMoves(color, rng.u32(..6)),
        41 => Command::StartTogether,
        42 => Command::ResumeTogether,
        43 => Command::Pair(Box::new(bench.table.setup().clone())),
        44 => Command::Edit {
            heading: Box::new(Heading { table: rng.u32(1..9), ..Heading::default() }),
            print: rng.bool(),
        },
        45 | 46 => Command::SetControl(rng.choice(["20s+1", "2/1, 1 d2", "none"]).unwrap().parse().unwrap()),
        47 => Command::PickLine(Pick { line: WhichLine::Other, at: None }),
        _ => Command::Dismiss,
    }
}

#[test]
fn a_board_that_flickers_for_an_hour_takes_no_more_memory() {
    let flickers =
        ["-e2 +Pe3 -e3 +Pe4 -e4 +Pe2", "-a1 +Ra1", "+Qh5 4s -h5", "-g1 +Nf3 6s -f3 +Nh3 6s -h3 +Ng1 2s"];
    for flicker in flickers {
        let mut bench =
            Bench::new(Rules { time_control: "none".parse().unwrap(), ..Rules::default() }, false);
        bench.perform("d4 d5");
        let mut size_after = |minutes: u64| {
            let until = bench.now + Duration::from_secs(60 * minutes);
            while bench.now < until {
                bench.perform(flicker);
                bench.events.clear();
            }
            // Everything that a table holds shows in its debug form.
            format!("{:?}", bench.table).len()
        };
        let (early, late) = (size_after(3), size_after(60));
        assert!(late <= early + early / 20, "{flicker}: from {early} to {late}");
        assert_eq!(bench.table.view().plies, 2, "{flicker}");
    }
}
