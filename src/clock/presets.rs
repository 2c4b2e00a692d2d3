//! Time controls that can be chosen by name.
//!
//! A journal stores the control itself and never its name, so changing a preset does not alter old games.

use super::TimeControl;

pub const PRESETS: [(&str, &str); 15] = [
    ("fide-classical", "40/90+30, 30+30"),
    ("fide-rapid", "15+10"),
    ("fide-blitz", "3+2"),
    ("us-classical", "40/120 d10, 30 d10"),
    ("us-regular", "60 d5"),
    ("us-quick", "25 d3"),
    ("us-blitz", "5"),
    ("armageddon-fide", "60/5, 0+2 vs 60/4, 0+2"),
    ("armageddon-norway", "40/10, 0+1 vs 40/7, 0+1"),
    ("shogi-tournament", "40 byoyomi 60"),
    ("shogi-club", "15 byoyomi 30"),
    ("shogi-blitz", "0 byoyomi 10"),
    ("go-tournament", "60 byoyomi 5x30"),
    ("go-fast", "10 byoyomi 3x30"),
    ("go-canadian", "60 canadian 25/10"),
];

/// Returns the control of the preset that `text` names. `text` must be in lower case, and its words may be
/// separated by spaces, hyphens or underscores.
pub fn lookup(text: &str) -> Option<&'static str> {
    let name = text.split([' ', '-', '_']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    PRESETS.iter().find(|(known, _)| *known == name).map(|(_, control)| *control)
}

impl TimeControl {
    /// Whether this is the control of one of the presets for Armageddon.
    pub fn is_for_armageddon(&self) -> bool {
        let presets = PRESETS.iter().filter(|(name, _)| name.starts_with("armageddon"));
        presets
            .filter_map(|(_, control)| Self::from_stored(control).ok())
            .any(|preset| preset.sides == self.sides)
    }
}
