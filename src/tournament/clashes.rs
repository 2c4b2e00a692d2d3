//! The usual mix-ups that are allowed, because they can be meant, but that the arbiter must be told of.

use shakmaty::Color;

use super::Summary;
use super::history::is_same_round;
use crate::game::{Heading, HeadingOptions, NO_BOARD, OptionSet, Player};
use crate::text::{listed, or_blank, player};

/// Returns a sentence for each of the `others` that has a player or the table of a game that is `heading`
/// on `board`. The others must not include that game itself.
pub fn clashes<'a>(
    heading: &Heading,
    board: u32,
    others: impl IntoIterator<Item = &'a Summary>,
) -> Vec<String> {
    let mut sentences = Vec::new();
    if heading.players.white.is(&heading.players.black) {
        sentences.push(format!("{} is both White and Black", heading.players.white.name));
    }
    for other in others {
        let shared =
            heading.players.iter().find(|own| other.heading.players.iter().any(|other| own.is(other)));
        let is_elsewhere = other.result.is_none() && (other.board != board || board == NO_BOARD);
        if let Some(Player { name, .. }) = shared.filter(|_| is_elsewhere) {
            let state = if other.is_in_play() { "is still playing" } else { "is also paired in" };
            let place = if other.board == NO_BOARD {
                "with no board".to_owned()
            } else {
                format!("on board {}", other.board)
            };
            sentences.push(format!("{name} {state} {} {place}", other.heading.pairing_and_round()));
        } else if other.heading.table == heading.table
            && !heading.round.is_empty()
            && is_same_round(heading, &other.heading)
        {
            let (round, table, players) = (&heading.round, heading.table, other.heading.pairing());
            sentences
                .push(format!("round {round} now has two games at table {table}; the other is {players}"));
        }
    }
    sentences
}

/// A new name may only mend a spelling, so an edit keeps the player's other details. If it is another person,
/// those are wrong. Returns a sentence for each player whose name has changed and who has kept some.
pub fn kept_details(before: &Heading, after: &Heading, options: &HeadingOptions) -> Vec<String> {
    let given = options.to_text();
    let sentence = |color: Color| {
        let (old, new) = (&before.players[color], &after.players[color]);
        let details = [
            ("rating", "rating", or_blank(new.rating)),
            ("title", "title", new.title.to_string()),
            ("fide_id", "FIDE id", new.fide_id.to_string()),
            ("us_id", "US Chess id", new.us_id.to_string()),
            ("email", "mail address", new.email.to_string()),
            ("start_number", "start number", or_blank(new.start_number)),
        ];
        let is_given = |key: &str| given.iter().any(|(other, _)| *other == format!("{color}_{key}"));
        let kept = details.into_iter().filter(|(key, _, value)| !value.is_empty() && !is_given(key));
        let kept: Vec<_> = kept.map(|(_, name, value)| format!("{name} {value}")).collect();
        let is_swap = new.name.key() == before.players[!color].name.key()
            && old.name.key() == after.players[!color].name.key();
        (new.name != old.name && !is_swap && !kept.is_empty()).then(|| {
            format!(
                "{} now has the {} of {}; if {} is another player, correct those too",
                new.name.or("?"),
                listed(&kept),
                old.name.or("?"),
                player(color),
            )
        })
    };
    Color::ALL.into_iter().filter_map(sentence).collect()
}
