//! Works out from a spreadsheet's header which column holds which field.

use shakmaty::Color;

use super::field::Field;
use super::headings::{Meaning, OwnerOfB, meaning};
use crate::text::{folded, is_among, quoted};

const TITLES: &str = "gm im fm cm nm wgm wim wfm wcm wnm agm aim afm acm lm mi mf mn mc gmi gmf mif mff gf \
    гм гр мг мм мф мс кмс";

/// Returns whether a row could be the header, which needs at least two headings for players' names.
pub fn is_header(cells: &[String]) -> bool {
    let is_name = |cell: &&String| match meaning(cell, OwnerOfB::IN_ENGLISH) {
        Some(Meaning::Is(field)) => matches!(field, Field::Name(_)),
        Some(Meaning::OfEitherPlayer(field)) => field(Color::White) == Field::Name(Color::White),
        None => false,
    };
    cells.iter().filter(is_name).count() >= 2
}

/// Returns the field of each column, or `None` for a column that is not used. If two columns have a heading
/// that names no player, such as `Rating`, the first belongs to the player whose name comes first.
pub fn columns(header: &[String]) -> Result<Vec<Option<Field>>, String> {
    let owner_of_b = OwnerOfB::in_header(header);
    let meanings: Vec<_> = header.iter().map(|name| meaning(name, owner_of_b)).collect();
    let is_headed =
        |field| meanings.iter().any(|other| matches!(other, Some(Meaning::Is(other)) if *other == field));
    let first = meanings.iter().find_map(|meaning| match meaning {
        Some(Meaning::Is(Field::Name(color))) => Some(*color),
        _ => None,
    });
    let first = first.unwrap_or(Color::White);
    let mut columns = Vec::new();
    for (index, (name, meaning)) in header.iter().zip(&meanings).enumerate() {
        let field = match *meaning {
            // chess-results.com shortens "Mesa", which means table, to "M.".
            None if index == 0 && name.eq_ignore_ascii_case("m.") && !is_headed(Field::Table) => {
                Some(Field::Table)
            }
            None => None,
            Some(Meaning::Is(field)) => Some(field),
            Some(Meaning::OfEitherPlayer(of)) => {
                let is_alike = |other: &usize| matches!(meanings[*other], Some(Meaning::OfEitherPlayer(other)) if other(first) == of(first));
                let alike: Vec<_> = (0..header.len()).filter(is_alike).collect();
                match (pair_among(&alike, header), of(first)) {
                    (Some([left, _]), own) if index == left => Some(own),
                    (Some([_, right]), _) if index == right => Some(of(!first)),
                    (Some(_), _) => None,
                    // A single such column describes the pairing and not a player, so it is not used.
                    (
                        None,
                        Field::FideId(_) | Field::UsId(_) | Field::Id(_) | Field::Title(_) | Field::Team(_),
                    ) if alike.len() == 1 => None,
                    _ => {
                        return Err(format!(
                            "the column {} does not say whose it is; put White or Black at the start of its heading",
                            quoted(name)
                        ));
                    }
                }
            }
        };
        if field.is_some() && columns.contains(&field) {
            return Err(format!(
                "the column {} means the same as an earlier one; rename or remove one",
                quoted(name)
            ));
        }
        columns.push(field);
    }
    Ok(columns)
}

/// Picks the two players' columns from several that have the same meaning. If each player has both a `Club`
/// and a `Team` column, the heading that comes first is used.
fn pair_among(alike: &[usize], header: &[String]) -> Option<[usize; 2]> {
    alike.try_into().ok().or_else(|| {
        let first = &header[*alike.first()?];
        alike.iter().copied().filter(|&other| header[other] == *first).collect::<Vec<_>>().try_into().ok()
    })
}

/// Returns the columns without a heading that are next to the players' names. chess-results.com puts the
/// players' titles there.
pub fn unnamed_title_columns(header: &[String], columns: &[Option<Field>]) -> Vec<(usize, Field)> {
    let is_unnamed = |index: &usize| header.get(*index).is_some_and(String::is_empty);
    let beside = |step: isize| {
        let of = |color| {
            let name = columns.iter().position(|field| *field == Some(Field::Name(color)))?;
            let index = name.checked_add_signed(step).filter(is_unnamed)?;
            Some((index, Field::Title(color)))
        };
        Color::ALL.into_iter().filter_map(of).collect::<Vec<_>>()
    };
    let (before, after) = (beside(-1), beside(1));
    let found = if after.len() > before.len() { after } else { before };
    found.into_iter().filter(|(_, title)| !columns.contains(&Some(*title))).collect()
}

pub fn is_title(cell: &str) -> bool {
    is_among(&folded(cell), TITLES)
}
