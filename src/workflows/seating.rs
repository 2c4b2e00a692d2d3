//! Tells the arbiter what has become of each pairing.

use std::io::{self, Write};

use super::Remarks;
use super::games::{players, round_in_words, table_and_board};
use super::together::in_runs;
use crate::api::PairingView;
use crate::game::NO_BOARD;
use crate::text::{capitalised, counted};
use crate::tournament::Seating;

/// Reports on a whole round. `byes` has the names of the players who have no game.
pub fn report(
    placed: Vec<PairingView>,
    byes: &[String],
    dry_run: bool,
    out: &mut impl Write,
    remarks: &mut Remarks,
) -> io::Result<()> {
    let (mut earlier, placed): (Vec<_>, Vec<_>) =
        placed.into_iter().partition(|pairing| matches!(pairing.seating, Seating::Kept | Seating::Withdrawn));
    write_pairings(&placed, out, remarks)?;
    byes.iter().try_for_each(|name| writeln!(out, "Bye: {name}"))?;
    earlier.sort_by_key(|pairing| (pairing.board == NO_BOARD, pairing.board));
    // Another section's pairings are no business of this file's.
    let is_beside = |old: &PairingView| placed.iter().any(|new| new.heading.section == old.heading.section);
    for old in earlier.iter().filter(|old| old.seating == Seating::Withdrawn || is_beside(old)) {
        let place = if old.board == NO_BOARD {
            format!("Table {}", old.heading.table)
        } else {
            format!("Board {}", old.board)
        };
        match (old.seating, players(&old.heading)) {
            (Seating::Kept, players) => writeln!(out, "{place} is not in the file, and keeps {players}.")?,
            (_, players) => writeln!(out, "{place} loses {players}, because the file pairs that game anew.")?,
        }
    }
    let count = |outcome| placed.iter().filter(|pairing| pairing.seating == outcome).count() as u64;
    let (seated, waiting) = (counted(count(Seating::Seated), "game"), count(Seating::Waiting));
    let boardless = match count(Seating::NoBoard) {
        0 => String::new(),
        games => format!(" {} kept with no board.", capitalised(&counted(games, "game"))),
    };
    if dry_run {
        writeln!(
            out,
            "Dry run: {seated} would be seated, and {waiting} would wait.{boardless} Nothing has changed."
        )?;
    } else {
        writeln!(out, "{seated} seated, {waiting} waiting.{boardless}")?;
    }
    let again = placed.iter().filter(|pairing| pairing.follows.is_some());
    let again: Vec<_> = again.map(|pairing| pairing.heading.table).collect();
    if !again.is_empty() {
        remarks.notes.push(format!(
"this is a second game of the same round on board {}; if it is the next round, give --round, and if it \
             is another event, begin it with `boardkeeper new-event`",
            in_runs(&again)
        ));
    } else if count(Seating::Begun) == placed.len() as u64 {
        remarks.notes.push(
"this round was seated before; to play it again in another event, begin that with `boardkeeper new-event`".to_owned(),
        );
    }
    Ok(())
}

/// Writes a line for each pairing, under what they have in common.
pub fn write_pairings(
    pairings: &[PairingView],
    out: &mut impl Write,
    remarks: &mut Remarks,
) -> io::Result<()> {
    for alike in pairings.chunk_by(|one, other| terms(one) == terms(other)) {
        writeln!(out, "{}.", terms(&alike[0]))?;
        alike.iter().try_for_each(|pairing| writeln!(out, "  {}", line(pairing)))?;
    }
    for pairing in pairings {
        let place = table_and_board(&pairing.heading, pairing.board);
        remarks.warnings.extend(pairing.warnings.iter().map(|warning| format!("{place}: {warning}")));
    }
    Ok(())
}

fn terms(PairingView { heading, time_control, .. }: &PairingView) -> String {
    format!(
        "{}: {}",
        round_in_words(&heading.event, &heading.section, &heading.round),
        time_control.in_words()
    )
}

fn line(pairing: &PairingView) -> String {
    let heading = &pairing.heading;
    let place = match pairing.board {
        NO_BOARD => format!("No board, table {}", heading.table),
        board => format!("Board {board}"),
    };
    let table = (pairing.board != NO_BOARD && pairing.board != heading.table)
        .then(|| format!("table {}", heading.table));
    let in_match = heading
        .match_number
        .zip(heading.match_board)
        .map(|(number, board)| format!("board {board} of match {number}"));
    let outcome = match pairing.seating {
        Seating::Waiting => Some("waits behind the game in progress"),
        Seating::Unchanged => Some("paired already"),
        Seating::Begun => Some("has begun already, and is left alone"),
        Seating::Seated | Seating::Kept | Seating::NoBoard | Seating::Withdrawn => None,
    };
    let replaced = pairing.replaces.as_ref().map(|old| format!("replaces {old}"));
    let details = [table, in_match, outcome.map(str::to_owned), replaced].into_iter().flatten();
    [format!("{place}: {}", players(heading))].into_iter().chain(details).collect::<Vec<_>>().join("; ")
}
