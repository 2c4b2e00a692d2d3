use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

/// Plays moves that take the given numbers of seconds, and returns the seconds on the mover's clock after
/// each.
fn times_after_moves(control: &str, seconds: &[u64]) -> Vec<u64> {
    let control: TimeControl = control.parse().unwrap();
    let (mut clock, mut now, mut mover) = (Clock::new(&control), Moment::default(), Color::White);
    clock.start(mover, now);
    let mut shown = Vec::new();
    for &move_time in seconds {
        now = now + Duration::from_secs(move_time);
        clock.complete_move(&control, mover, now);
        shown.push(clock.remaining(mover, now).unwrap().as_secs());
        mover = !mover;
    }
    shown
}

#[test]
fn moves_earn_what_the_control_says() {
    let cases: [(&str, &str, &[u64], &[u64]); 5] = [
        ("sudden death", "5", &[10, 20, 30], &[290, 280, 260]),
        ("Fischer", "5+3", &[10, 1, 10], &[296, 305, 289]),
        ("second period", "2/2, 5", &[10, 10, 10, 10, 10], &[110, 110, 400, 400, 390]),
        ("late increment", "1/2, 5+30", &[10, 10, 10], &[440, 440, 460]),
        ("repeating period", "2/1", &[1, 1, 1, 1, 1, 1, 1], &[59, 59, 118, 118, 117, 117, 176]),
    ];
    for (name, control, move_times, expected) in cases {
        assert_eq!(times_after_moves(control, move_times), expected, "{name}");
    }
}

#[test]
fn a_period_is_not_given_twice_after_a_rewind() {
    let control: TimeControl = "1/2, 5".parse().unwrap();
    let (earlier, now) = (Clock::new(&control), Moment::default());
    let mut clock = earlier;
    clock.complete_move(&control, Color::White, now);
    let mut clock = clock.with_moves_of(&earlier);
    clock.complete_move(&control, Color::White, now);
    assert_eq!(clock.remaining(Color::White, now), Some(Duration::from_mins(7)));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn time_is_conserved(
        count in 1u64..12,
        increment in 0u64..40,
        turns in prop::collection::vec((0u64..20_000, 0u64..90_000, 0u64..20_000), 0..80),
    ) {
        let control: TimeControl = format!("{count}/60+{increment}, 30+{increment}").parse().unwrap();
        let (mut clock, mut now, mut mover) = (Clock::new(&control), Moment::default(), Color::White);
        let (mut used, mut moves) = (ByColor::<u64>::default(), ByColor::<u64>::default());
        clock.start(mover, now);
        for (before, pause, after) in turns {
            now = now + Duration::from_millis(before);
            clock.stop(now);
            now = now + Duration::from_millis(pause);
            clock.start(mover, now);
            now = now + Duration::from_millis(after);
            clock.complete_move(&control, mover, now);
            used[mover] += before + after;
            moves[mover] += 1;
            mover = !mover;
        }
        for color in Color::ALL {
            let given = 3600 + increment * (moves[color] + 1) + if moves[color] >= count { 1800 } else { 0 };
            prop_assert_eq!(clock.remaining(color, now), Some(Duration::from_millis(given * 1000 - used[color])));
        }
    }
}

/// Plays moves that take the given numbers of milliseconds, and stops if a flag would fall. Each move is
/// interrupted by a pause, which must make no difference. `check` is given the mover, the move's time, and
/// the clock before and after the move.
fn play(control: &str, move_times: &[u64], mut check: impl FnMut(Color, u64, &Clock, &Clock)) {
    let control: TimeControl = control.parse().unwrap();
    let (mut clock, mut mover) = (Clock::new(&control), Color::White);
    for &move_time in move_times {
        clock.start(mover, ZERO);
        let before = clock;
        if allowed(&before) <= move_time {
            return;
        }
        clock.stop(Moment::from_millis(move_time / 2));
        clock.start(mover, Moment::from_millis(900_000));
        let now = Moment::from_millis(900_000 + move_time - move_time / 2);
        clock.complete_move(&control, mover, now);
        clock.stop(now);
        check(mover, move_time, &before, &clock);
        mover = !mover;
    }
}

const ZERO: Moment = Moment::from_millis(0);

fn left(clock: &Clock, color: Color) -> u64 {
    crate::time::millis(clock.remaining(color, ZERO).unwrap())
}

fn allowed(clock: &Clock) -> u64 {
    clock.flag().unwrap().1.millis()
}

fn move_times() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(prop_oneof![0u64..9000, 0u64..28_000, Just(5000), Just(10_000)], 1..60)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_delay_is_never_saved_up_and_bronstein_shows_it_in_advance(move_times in move_times()) {
        for (control, ahead) in [("2 d5", 0), ("2 b5", 5000)] {
            play(control, &move_times, |mover, move_time, before, after| {
                assert_eq!(left(after, mover), left(before, mover) - move_time.saturating_sub(5000));
                assert_eq!(allowed(before), left(before, mover) + 5000 - ahead);
            });
        }
    }

    #[test]
    fn an_hourglass_keeps_the_sum_of_both_times(move_times in move_times()) {
        play("hourglass 1 vs hourglass 2", &move_times, |mover, move_time, before, after| {
            assert_eq!(left(after, mover), left(before, mover) - move_time);
            assert_eq!(left(after, mover) + left(after, !mover), 180_000);
        });
    }

    #[test]
    fn byoyomi_and_the_gong_use_a_period_for_each_overrun(move_times in move_times()) {
        for (control, main) in [("20s byoyomi 4x10", 20_000u64), ("gong 4x10", 0)] {
            let mut model = ByColor::new_with(|_| (main, 4));
            play(control, &move_times, |mover, move_time, before, after| {
                let (main, periods) = &mut model[mover];
                assert_eq!(allowed(before), *main + *periods * 10_000);
                *periods -= move_time.saturating_sub(*main) / 10_000;
                *main = main.saturating_sub(move_time);
                assert_eq!(left(after, mover), if *main > 0 { *main } else { 10_000 });
                assert_eq!(u64::from(after.overtime(mover, ZERO).periods), *periods);
            });
        }
    }

    #[test]
    fn grace_makes_quick_moves_free_and_charges_slow_ones_whole(move_times in move_times()) {
        let mut pardons = ByColor::new_with(|_| 2);
        play("40s grace 3x10", &move_times, |mover, move_time, before, after| {
            let main = left(before, mover);
            assert_eq!(allowed(before), main.max(10_000) + pardons[mover] * 10_000);
            assert_eq!(left(after, mover), if move_time <= 10_000 { main } else { main.saturating_sub(move_time) });
            pardons[mover] -= move_time.checked_sub(main.max(10_000)).map_or(0, |over| 1 + over / 10_000);
        });
    }

    #[test]
    fn a_canadian_block_is_refilled_with_its_last_move(move_times in move_times()) {
        let mut model = ByColor::new_with(|_| (0, Vec::<u64>::new()));
        play("20s canadian 3/40s", &move_times, |mover, move_time, _, after| {
            let (used, block) = &mut model[mover];
            *used += move_time;
            if *used < 20_000 {
                return assert_eq!(left(after, mover), 20_000 - *used);
            }
            block.push(move_time.min(*used - 20_000));
            if block.len() == 3 {
                block.clear();
            }
            assert_eq!(left(after, mover), 40_000 - block.iter().sum::<u64>());
            assert_eq!(after.overtime(mover, ZERO).block_moves as usize, 3 - block.len());
        });
    }

    #[test]
    fn with_odds_each_player_has_their_own_control(move_times in move_times()) {
        play("5 vs 1+4", &move_times, |mover, move_time, before, after| {
            assert_eq!(left(after, mover), left(before, mover) - move_time + mover.fold_wb(0, 4000));
        });
    }
}

#[test]
fn a_period_is_added_in_one_of_three_ways() {
    use PeriodAdded::{AtZero, Each, Together};
    // Each row has both players' seconds after White's move, after Black's, and 70 s into White's next
    // move.
    for (period_added, expected) in [
        (Each, [(350, 60), (350, 350), (280, 350)]),
        (Together, [(50, 60), (350, 350), (280, 350)]),
        (AtZero, [(50, 60), (50, 50), (280, 350)]),
    ] {
        let control = TimeControl { period_added, .."1/1, 5".parse().unwrap() };
        let mut clock = Clock::new(&control);
        clock.start(Color::White, ZERO);
        let shown =
            [(10, Some(Color::White)), (20, Some(Color::Black)), (90, None)].map(|(second, mover)| {
                let now = Moment::from_millis(1000 * second);
                if let Some(mover) = mover {
                    clock.complete_move(&control, mover, now);
                }
                Color::ALL.map(|color| clock.remaining(color, now).unwrap().as_secs()).into()
            });
        assert_eq!((shown, allowed(&clock)), (expected, 370_000), "{period_added:?}");
    }
}

#[test]
fn periods_follow_a_corrected_count() {
    let control: TimeControl = "40/60, 20/30+10, 15".parse().unwrap();
    let mut clock = Clock::new(&control);
    let shown = [39, 40, 60, 59, 0].map(|moves| {
        clock.set_moves(&control, Color::Black, moves);
        left(&clock, Color::Black) / 1000
    });
    assert_eq!(shown, [3600, 5410, 6300, 5410, 3600]);
}
