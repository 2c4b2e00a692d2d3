//! The next game between the same two players.

use serde::{Deserialize, Serialize};

use super::{SectionKey, Summary};
use crate::game::OptionSet;
use crate::game::{GameOptions, Heading, RoundName, Rules, Setup};
use crate::text::Label;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rematch {
    /// Whatever these leave out is as in the last game.
    pub options: GameOptions,
    pub keeps_colours: bool,
}

impl Rematch {
    /// Parses the options of the new game. An Armageddon gets FIDE's control unless they give another.
    pub fn parse(
        options: impl IntoIterator<Item = (String, String)>,
        is_armageddon: bool,
        keeps_colours: bool,
    ) -> Result<Self, String> {
        let armageddon = [("time_control", "armageddon-fide"), ("armageddon", "true")];
        let usual = armageddon
            .into_iter()
            .filter(|_| is_armageddon)
            .map(|(key, text)| (key.to_owned(), text.to_owned()));
        Ok(Self { options: GameOptions::parse(usual.chain(options))?, keeps_colours })
    }

    /// Sets up the game that follows `last`, which was played by `rules`. `round` has the games of that round,
    /// so that this one can be given the next number in its match.
    pub fn after(&self, last: &Summary, rules: &Rules, round: &[Summary], lot: u32) -> Result<Setup, String> {
        let mut heading =
            if self.keeps_colours { last.heading.clone() } else { last.heading.with_colours_swapped() };
        (heading.match_number, heading.match_board) = (None, None);
        if !heading.round.is_empty() {
            let played =
                round.iter().filter(|game| game.began_at.is_some() && is_same_match(&game.heading, &heading));
            let so_far = played.map(|game| game.heading.round_name().game_number()).max().unwrap_or(0);
            let name =
                format!("{}.{}", RoundName::before_the_dot(heading.round.as_str()), so_far.saturating_add(1));
            heading.round = Label::from_stored(&name);
        }
        let mut rules = rules.clone();
        rules.armageddon &= self.options.rules.time_control.is_none();
        self.options.over(&Setup { board: last.board, heading, rules, arranged: true }, lot)
    }

    /// Whether a pairing that waits for the board is only an earlier try at this rematch.
    pub fn replaces(rematch: &Heading, waiting: &Heading) -> bool {
        is_same_match(rematch, waiting)
    }
}

fn is_same_match(one: &Heading, other: &Heading) -> bool {
    let players = |heading: &Heading| {
        let mut names = [&heading.players.white, &heading.players.black].map(|player| player.name.key());
        names.sort();
        names
    };
    SectionKey::of(one) == SectionKey::of(other)
        && one.round_name().round == other.round_name().round
        && players(one) == players(other)
        && (one.has_names() || one.table == other.table)
}
