use proptest::prelude::*;

use super::*;
use crate::clock::presets;
use crate::testing::seeded;

#[test]
fn what_people_type_is_understood() {
    let cases = [
        ("90 min + 30 sec", "90+30"),
        ("90'+30\"", "90+30"),
        ("90’ + 30”", "90+30"),
        ("3|2", "3+2"),
        ("G/60", "60"),
        ("g/25;+5", "25+5"),
        ("G/90 inc 30", "90+30"),
        ("1h30m+30s", "90+30"),
        ("1h30", "90"),
        ("1.5 Hours", "90"),
        ("0.5", "30s"),
        ("5400s+30", "90+30"),
        ("0+10", "0+10"),
        ("40/90, 30+30", "40/90, 30+30"),
        ("40/90, SD/30;+30", "40/90+30, 30+30"),
        (" 40 / 120 ; 20/60 , 15 + 30 ", "40/120, 20/60, 15+30"),
        ("NONE", "none"),
        ("G/60;d5", "60 d5"),
        ("G/5 d/0", "5"),
        ("40/120, SD/30;d10", "40/120 d10, 30 d10"),
        ("25 minutes delay 5 seconds", "25 d5"),
        ("5B3", "5 b3"),
        ("Hourglass 90s", "hourglass 90s"),
        ("gong 10", "gong 2x10"),
        ("1h Byo-yomi 5 × 30s", "60 byoyomi 5x30"),
        ("byoyomi 1m", "0 byoyomi 1x60"),
        ("30s grace 10", "30s grace 1x10"),
        ("60, canadian 25 / 10", "60 canadian 25/10"),
        ("5 VS. 1+1", "5 vs 1+1"),
        ("FIDE Rapid vs none", "15+10 vs none"),
    ];
    for (typed, expected) in cases {
        assert_eq!(typed.parse::<TimeControl>().unwrap().to_string(), expected, "{typed}");
    }
}

#[test]
fn what_is_senseless_is_refused_with_the_reason() {
    let cases = [
        ("5400+30", "90 hours; if you meant seconds, write \"5400s+30\""),
        ("", "not in a form"),
        ("90+", "not in a form"),
        ("90 30", "not in a form"),
        ("-5", "not in a form"),
        ("0", "no time at all"),
        ("0/90", "from 1 to 500"),
        ("90, 30", "none can follow it"),
        ("25h", "at most 24 hours"),
        ("1+0.5", "fraction of a second"),
        ("5+3 byoyomi 30", "does not go with an increment"),
        ("5 byoyomi 30 grace 10", "exclude each other"),
        ("40/60 byoyomi 30", "one main time"),
        ("5 gong 10", "nothing comes before"),
        ("hourglass 1 vs 5", "two ends"),
        ("5 byoyomi 0x30", "from 1 to 99"),
        ("5 byoyomi 0", "no time at all"),
    ];
    for (typed, reason) in cases {
        let error = typed.parse::<TimeControl>().unwrap_err().to_string();
        assert!(error.contains(reason), "{typed}: {error}");
    }
}

#[test]
fn a_control_is_echoed_in_words_and_in_seconds() {
    let control: TimeControl = "40/90+30, 30+30".parse().unwrap();
    assert_eq!(
        control.in_words(),
        "90 minutes for 40 moves, plus 30 seconds a move; then 30 minutes for the rest of the game, plus 30 seconds a move"
    );
    assert_eq!(control.pgn_tag().unwrap(), "40/5400+30:1800+30");
    let control: TimeControl = "1 byoyomi 3x30 vs 0 canadian 5/1".parse().unwrap();
    let words =
        "White: 1 minute, then 30 seconds for each move, with 2 pardons. Black: 1 minute for every 5 moves";
    assert_eq!((control.in_words().as_str(), control.pgn_tag()), (words, None));
}

#[test]
fn every_preset_is_a_control() {
    for (name, control) in presets::PRESETS {
        assert_eq!(name.parse::<TimeControl>().unwrap(), control.parse().unwrap());
    }
}

proptest! {
    #![proptest_config(seeded(2048))]

    #[test]
    fn any_control_prints_and_parses_back(white in SIDE, black in prop::option::of(SIDE)) {
        let text = black.map_or(white.clone(), |black| format!("{white} vs {black}"));
        let control = TimeControl::from_stored(&text).unwrap();
        prop_assert_eq!(TimeControl::from_stored(&control.to_string()), Ok(control.clone()));
        prop_assert_eq!(control.to_string().parse(), Ok(control));
    }

    #[test]
    fn no_jumble_of_words_panics_it_or_gives_a_control_that_cannot_be_stored(words in prop::collection::vec(WORD, 1..9)) {
        if let Ok(control) = words.concat().parse::<TimeControl>() {
            prop_assert_eq!(TimeControl::from_stored(&control.to_string()), Ok(control.clone()));
            prop_assert_eq!(control.to_string().parse(), Ok(control));
        }
    }

    #[test]
    fn and_so_does_an_hourglass(white in 1..=LONGEST_PERIOD, black in 1..1440) {
        let control: TimeControl = format!("hourglass {white}s vs hourglass {black}m").parse().unwrap();
        prop_assert_eq!(control.to_string().parse(), Ok(control));
    }
}

const WORD: &str = "(0|1|2|30|40|90|4294967295|1\\.5|1:30|1st|\\+|\\+|/|/|,|;|'|-|\\.|h|m|min|s|d|sd/|moves|from|after|then|rest|and|с|é) ?";

const SIDE: &str = "none|((15|25|40|90|120)/(10|30|40|120)(\\+30)?, )?(15|25|40|90|120)/(10|30|40|120)(\\+30)?|gong ([1-9]x)?[1-9][0-9]?|([1-9][0-9]?/[1-9][0-9]?[ms]?([+db][0-9]{1,2})?, ){0,2}([1-9]/)?[1-9][hms]?([+db][0-9]{1,2})?\
    |[0-9]{1,2}s? ((byoyomi|grace) ([1-9]x)?[1-9][0-9]?|canadian [1-9][0-9]?/[1-9][0-9]?s?)";
