//! Which column of a spreadsheet holds which field.

use shakmaty::Color;

use super::field::Field;
use super::headings::{Meaning, OwnerOfB, meaning};
use crate::text::{folded, is_among, quoted};

const TITLES: &str = "gm im fm cm nm wgm wim wfm wcm wnm agm aim afm acm lm mi mf mn mc gmi gmf mif mff gf \
    гм гр мг мм мф мс кмс";

/// The header is the first row that names two players.
pub fn is_header(cells: &[String]) -> bool {
    let is_name = |cell: &&String| match meaning(cell, OwnerOfB::IN_ENGLISH) {
        Some(Meaning::Is(field)) => matches!(field, Field::Name(_)),
        Some(Meaning::OfEitherPlayer(field)) => field(Color::White) == Field::Name(Color::White),
        None => false,
    };
    cells.iter().filter(is_name).count() >= 2
}

/// Of two columns called just `Rating`, the first goes with the first player.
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
            // chess-results.com shortens "Mesa" so.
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
                    // A row's own id or title, then.
                    (None, Field::FideId(_) | Field::Title(_) | Field::Team(_)) if alike.len() == 1 => None,
                    _ => {
                        return Err(format!(
                            "the column {} does not say whose it is; put White or Black before it",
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

/// The two players' columns among some that mean the same. If each player has both a `Club` and a
/// `Team`, the first of those is taken.
fn pair_among(alike: &[usize], header: &[String]) -> Option<[usize; 2]> {
    alike.try_into().ok().or_else(|| {
        let first = &header[*alike.first()?];
        alike.iter().copied().filter(|&other| header[other] == *first).collect::<Vec<_>>().try_into().ok()
    })
}

/// The columns with no heading that stand beside the names, where chess-results.com has the titles.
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
