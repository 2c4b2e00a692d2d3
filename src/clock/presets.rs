//! Controls by name. A journal stores the control itself, never the name.

pub const PRESETS: [(&str, &str); 13] = [
    ("fide-classical", "40/90+30, 30+30"),
    ("fide-rapid", "15+10"),
    ("fide-blitz", "3+2"),
    ("us-classical", "40/120 d10, 30 d10"),
    ("us-regular", "60 d5"),
    ("us-quick", "25 d3"),
    ("us-blitz", "5"),
    ("shogi-tournament", "40 byoyomi 60"),
    ("shogi-club", "15 byoyomi 30"),
    ("shogi-blitz", "0 byoyomi 10"),
    ("go-tournament", "60 byoyomi 5x30"),
    ("go-fast", "10 byoyomi 3x30"),
    ("go-canadian", "60 canadian 25/10"),
];

/// `text` is in lower case.
pub fn lookup(text: &str) -> Option<&'static str> {
    let name = text.split([' ', '-', '_']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    PRESETS.iter().find(|(known, _)| *known == name).map(|(_, control)| *control)
}
