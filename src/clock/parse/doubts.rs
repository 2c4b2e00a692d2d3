//! Forms that have two readings.

/// A control is read twice, taking the first reading at every doubt and then the second. If the two
/// controls differ, it is refused and both are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    First,
    Second,
}

/// Whether `90/40` could as well be 90 minutes for 40 moves.
pub fn could_be_minutes_first(moves: u32, minutes: u64) -> bool {
    (60..=180).contains(&moves) && (20..=60).contains(&minutes) && u64::from(moves) > minutes
}

/// Whether `15/10`, with nothing else, could as well be the well-known `15+10`.
pub fn could_be_an_increment(moves: u32, minutes: u64) -> bool {
    const WELL_KNOWN: [(u32, u64); 12] = [
        (3, 2),
        (5, 2),
        (5, 3),
        (10, 2),
        (10, 5),
        (15, 5),
        (15, 10),
        (25, 5),
        (25, 10),
        (45, 15),
        (60, 30),
        (90, 30),
    ];
    WELL_KNOWN.contains(&(moves, minutes))
}
