//! The former way to read options, until its callers have moved to `GameOptions`.

use crate::game::{EditOptions, GameOptions, Heading, HeadingOptions, OptionSet, Setup};

pub fn new_game(
    defaults: &Setup,
    options: impl IntoIterator<Item = (String, String)>,
    lot: u32,
) -> Result<Setup, String> {
    GameOptions::parse(options)?.over(defaults, lot)
}

pub fn edited(
    heading: &Heading,
    options: impl IntoIterator<Item = (String, String)>,
) -> Result<Heading, String> {
    Ok(EditOptions::parse(options)?.over(heading))
}

pub fn new_game_options(setup: &Setup) -> Vec<(String, String)> {
    GameOptions::of(setup).to_text()
}

pub fn heading_options(heading: &Heading) -> Vec<(String, String)> {
    HeadingOptions::of(heading).to_text()
}
