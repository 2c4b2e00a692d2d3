//! Finds the one game that a name such as `2.4` or `Open/2.4` means.

use jiff::Timestamp;

use super::selection::in_round;
use super::{Events, Listing, SectionKey};
use crate::game::{GameName, NO_BOARD};
use crate::text::{listed_briefly, quoted};

/// `round` may begin with the name of a section, of an event, or of both. It is an error if no open event has
/// such a game, or if there is more than one. `players` names a game's players for that message.
pub fn find_in_round<'a>(
    (round, table): (&str, u32),
    games: &[&'a Listing],
    events: &Events,
    now: Timestamp,
    players: impl Fn(&Listing) -> String,
) -> Result<&'a Listing, String> {
    let find = |round: &str| {
        // A slash may also be part of a name, as in the round 1/4, so every way to read the text is tried.
        let readings =
            round.match_indices('/').map(|(slash, _)| (Some(&round[..slash]), &round[slash + 1..]));
        let of_reading = |(group, round): (Option<&str>, &str)| {
            let group = group.map(|group| group.trim().to_lowercase());
            let counts = |game: &&Listing| {
                !game.is_void && group.as_ref().is_none_or(|group| is_called(&game.section, group))
            };
            in_round(round, games.iter().copied().filter(counts).collect(), events, now)
        };
        let found = readings.chain([(None, round)]).flat_map(of_reading).filter(|game| game.table == table);
        found.partition::<Vec<_>, _>(|game| game.is_current(events))
    };
    let (mut open, closed) = find(round);
    let describe = |game: &&Listing| {
        let SectionKey { event, section } = &game.section;
        let number = game.round.game_number();
        let exact = format!("{}.{number}", game.round.round);
        let rounds = [game.round.to_string(), exact];
        let groups = ["", section, event, &format!("{event}/{section}")].map(str::to_owned);
        let names = groups
            .iter()
            .flat_map(|group| rounds.iter().map(|round| GameName::in_section(group, round, table)));
        let mut unique =
            names.filter(|name| matches!(name, GameName::InRound { round, .. } if find(round).0 == [*game]));
        let plain = || {
            game.id
                .clone()
                .map(GameName::Id)
                .or((game.board != NO_BOARD).then_some(GameName::Next(game.board)))
        };
        let name = unique.next().or_else(plain).map(|name| name.to_string()).unwrap_or_default();
        format!("{} for {}", if name.contains(' ') { quoted(&name) } else { name }, players(game))
    };
    let place = format!("table {table} in round {}", quoted(round));
    open.sort_by_key(|game| std::cmp::Reverse(game.order()));
    match (&open[..], &closed[..]) {
        ([game], _) => Ok(game),
        ([], []) => Err(format!("there is no game at {place}; `boardkeeper results --all` lists the games")),
        ([], _) => Err(format!(
            "the game on {place} is of an earlier event; if you mean it, give {}",
            listed_briefly(closed.iter().map(describe))
        )),
        _ => Err(format!(
            "there are {} games on {place}; give one of {}",
            open.len(),
            listed_briefly(open.iter().map(describe))
        )),
    }
}

fn is_called(SectionKey { event, section }: &SectionKey, name: &str) -> bool {
    name == section
        || name == event
        || name.strip_prefix(event.as_str()).and_then(|rest| rest.strip_prefix('/')) == Some(section)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Moment;
    use crate::tournament::selection::tests::{listings, time};

    #[test]
    fn a_name_means_one_game_or_says_how_to_name_each() {
        let rows = [
            "old//3/1/07T10",
            "cup/open/1/1/14T10",
            "cup/u12/1/1/14T11",
            "cup/open/2/1/14T12",
            "cup/open/2.2/1/",
            "cup/open/9/1/14T13",
            "cup/open/9/1/14T14",
        ];
        let games = listings(&rows, false);
        let mut events = Events::default();
        events.close("old", Moment::LAST - std::time::Duration::from_secs(1));
        let find = |round, table| {
            let found =
                find_in_round((round, table), &Vec::from_iter(&games), &events, time("14T18"), |_| {
                    "?".to_owned()
                });
            found.map_or_else(|complaint| complaint, |game| game.id.clone().unwrap_or("a pairing".to_owned()))
        };
        for (round, table, expected) in [
            ("Open/1", 1, "14T10-b1"),
            ("Cup/U12/1", 1, "14T11-b1"),
            ("2.1", 1, "14T12-b1"),
            ("2.2", 1, "a pairing"),
            ("1", 1, "give one of u12/1.1 for ? and open/1.1 for ?"),
            ("2", 1, "give one of 2.2.1 for ? and 2.1.1 for ?"),
            ("9", 1, "give one of 14T14-b1 for ? and 14T13-b1 for ?"),
            ("3", 1, "of an earlier event; if you mean it, give 07T10-b1"),
            ("9", 2, "no game at table 2"),
        ] {
            assert!(find(round, table).contains(expected), "{round}.{table}: {}", find(round, table));
        }
    }
}
