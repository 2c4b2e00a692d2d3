//! Adds the lifts and landings of a game's trace to the story that its journal tells.

use shakmaty::{Board, Square};

use crate::board::BoardEvent;
use crate::game::Medium;
use crate::journal::{Story, Unreadable};
use crate::reading::differing;
use crate::text::{listed, piece_name};
use crate::time::Moment;
use crate::trace::{Playable, TraceText};

/// Returns `None` if the journal holds no game. Without the trace there are no lifts and landings.
pub fn story(journal: &[u8], trace: Option<&TraceText>) -> Result<Option<String>, Unreadable> {
    Ok(Story::read(journal)?.map(|story| {
        let game = story.game();
        let lifts = trace
            .filter(|_| game.rules().medium == Medium::Board)
            .map(|trace| sensed(trace, game.opening().turned, |at| story.was_over(at)));
        story.tell(lifts.unwrap_or_default())
    }))
}

/// Tells the lifts and landings in a trace. `was_over` says whether the game had ended by a given time.
///
/// Nobody watches the board during an outage or after the game. The next whole position then shows
/// which squares have changed but not when, so those changes are told without a time of their own.
fn sensed(trace: &TraceText, turned: bool, was_over: impl Fn(Moment) -> bool) -> Vec<(Moment, String)> {
    let (mut known, mut lines) = (None::<Board>, Vec::new());
    let name = |square: Square| if turned { square.rotate_180() } else { square };
    let mut in_outage = false;
    for (at, event) in trace.board_events() {
        in_outage |= event == BoardEvent::Lost;
        let is_whole = matches!(event, BoardEvent::Position(_));
        let Some(board) = event.applied_to(known.as_ref()) else {
            continue;
        };
        let before = known.replace(board.clone()).unwrap_or_else(|| board.clone());
        let changed = differing(&before, &board);
        if is_whole && (std::mem::take(&mut in_outage) || was_over(at)) {
            let squares: Vec<_> = changed.into_iter().map(|square| name(square).to_string()).collect();
            let when = if was_over(at) { "after the game" } else { "while the board did not answer" };
            let text = format!("  The pieces on {} were changed at some time {when}", listed(&squares));
            lines.extend(changed.any().then_some((at, text)));
            continue;
        }
        for square in changed {
            let tell = |board: &Board, verb: &str| {
                let piece = piece_name(board.piece_at(square)?);
                Some((at, format!("  {piece} {verb} {}", name(square))))
            };
            lines.extend(tell(&before, "lifted from").into_iter().chain(tell(&board, "lands on")));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    const V1_JOURNAL: &[u8] =
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/version-1/journal.jsonl"));
    const V1_TRACE: &str =
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/version-1/game.trace"));

    #[test]
    fn the_story_has_lifts_presses_incidents_and_corrections() {
        let story = story(V1_JOURNAL, Some(&TraceText::parse(V1_TRACE).unwrap())).unwrap().unwrap();
        let mut rest = story.as_str();
        for words in [
            "15:10:02.800    white pawn lifted from e2",
            "15:10:03.000  White plays 1.e4 (1:30:57 left)",
            "Black presses Draw?: ignored, it is not their move",
            "White plays 2.d4, offering a draw",
            "Struck out: 2...d6",
            "Incident (call)",
            "Arbiter: Rewound to 2...d5",
            "Result 0-0. Decided by the arbiter: both phones rang",
            "White's copy has printed",
        ] {
            rest = rest
                .split_once(words)
                .unwrap_or_else(|| panic!("{words:?} is missing or out of order in\n{story}"))
                .1;
        }
    }
}
