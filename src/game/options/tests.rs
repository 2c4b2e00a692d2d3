use super::*;

/// Every option, with a value that is not its default.
const UNUSUAL: &[(&str, &str)] = &[
    ("white", "White, A"),
    ("black", "Black, B"),
    ("white_rating", "1500P"),
    ("black_rating", "850/12"),
    ("white_title", "IM"),
    ("black_title", "FM"),
    ("white_fide_id", "1"),
    ("black_fide_id", "2"),
    ("white_team", "North"),
    ("black_team", "South"),
    ("white_email", "white@example.org"),
    ("black_email", "black@example.org"),
    ("date", "2026-03-14"),
    ("event", "Open"),
    ("site", "Hall"),
    ("round", "5"),
    ("arbiter", "Arbiter, C"),
    ("section", "Juniors"),
    ("white_us_id", "3"),
    ("black_us_id", "4"),
    ("white_start_number", "5"),
    ("black_start_number", "6"),
    ("match_number", "7"),
    ("match_board", "8"),
    ("time_control", "40/90+30, 30+30"),
    ("variant", "chess960"),
    ("start_fen", "1k5r/8/8/8/8/8/8/1K5R w Kk - 0 1"),
    ("start", "arbiter"),
    ("settle", "2000ms"),
    ("agreement_from_move", "30"),
    ("offer_mark", "(=)"),
    ("flag", "arbiter"),
    ("kings_signal", "false"),
    ("medium", "console"),
    ("clock_switch", "button"),
    ("period_added", "at-zero"),
    ("pause_points", "1200s, 2400s"),
    ("time_marks", "0s, 60s"),
    ("byoyomi_marks", ""),
    ("countdown", "5"),
    ("default_time", "900s"),
    ("official_clock", "dgt"),
    ("rules", "us-chess"),
    ("speed", "blitz"),
    ("illegal_move_penalty", "30s"),
    ("armageddon", "true"),
    ("unattended", "true"),
];

fn setup_with(options: &[(&str, &str)]) -> Result<Setup, String> {
    GameOptions::parse(options.iter().copied())?.over(&Setup::default(), 0)
}

#[test]
fn options_override_the_defaults() {
    let options = [
        ("black", "B\nB"),
        ("black_rating", "1850"),
        ("time_control", "3|2"),
        ("chess960_position", "random"),
    ];
    let Setup { heading, rules, .. } = setup_with(&options).unwrap();
    assert_eq!(
        (heading.players.black.name.as_str(), heading.players.black.rating),
        ("B B", "1850".parse().ok())
    );
    assert_eq!(rules.time_control.to_string(), "3+2");
    assert_eq!((rules.variant, rules.start_position), (Variant::Chess960, chess960(0).map(Box::new)));
}

#[test]
fn a_new_time_control_keeps_the_way_that_periods_are_added() {
    let defaults = setup_with(&[("period_added", "together")]).unwrap();
    let setup = GameOptions::parse([("time_control", "40/90, 30")]).unwrap().over(&defaults, 0).unwrap();
    assert_eq!(setup.rules.time_control.period_added, defaults.rules.time_control.period_added);
}

#[test]
fn every_option_is_written_back_as_it_was_read() {
    let written = GameOptions::of(&setup_with(UNUSUAL).unwrap()).to_text();
    assert_eq!(
        written,
        UNUSUAL.iter().map(|&(key, text)| (key.to_owned(), text.to_owned())).collect::<Vec<_>>()
    );
}

#[test]
fn every_rule_has_a_stored_form() {
    let rules = setup_with(UNUSUAL).unwrap().rules;
    let stored: Vec<_> = StoredRules::of(&rules).into_text().collect();
    assert_eq!(stored.iter().map(|(key, _)| key).collect::<Vec<_>>(), RuleOptions::keys());
    let mut read = Rules::default();
    for (key, text) in stored {
        StoredRules::read_into(&mut read, &key, &text).unwrap();
    }
    assert_eq!(read, rules);
}

#[test]
fn options_cross_json_and_are_checked_when_they_arrive() {
    let options = GameOptions::parse(UNUSUAL.iter().copied().chain([("chess960_position", "7")])).unwrap();
    let json = serde_json::to_string(&options).unwrap();
    assert_eq!(serde_json::from_str::<GameOptions>(&json).unwrap(), options);
    let refusal = serde_json::from_str::<GameOptions>(r#"{"white_rating": 9000}"#).unwrap_err();
    assert!(refusal.to_string().contains("not a rating"), "{refusal}");
}

#[test]
fn wrong_options_are_explained() {
    for (key, value, reason) in [
        ("timecontrol", "5", "did you mean \"time_control\""),
        ("white_rating", "high", "not a rating"),
        ("chess960_position", "960", "from 0 to 959"),
        ("date", "01/02/2026", "year first"),
        ("white_email", "a@b\nBcc: c@d", "not a mail address"),
        ("pause_points", "20", "like \"1.5s\""),
        ("flag", "arbitre", "did you mean \"arbiter\""),
    ] {
        let error = setup_with(&[(key, value)]).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}
