//! Fuzzes the files that boardkeeper writes and reads back: traces and journals.

use std::time::Duration;

use serde_json::Value;

use crate::journal::{self, Story};
use crate::tournament::Summary;
use crate::trace::{self, Capture, Playable, TraceText, replay_each, to_json};

/// A replay takes a step for each second of some time controls, so a trace that lasts for years is only read.
const LONGEST_REPLAY: Duration = Duration::from_hours(24);

/// A trace or a capture that is accepted must replay, and a trace's lines must be written as they are read.
pub fn trace(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    trace::retimed(&text, &|at| at + Duration::from_secs(1));
    if Capture::is_meant(&text) {
        if let Ok(capture) = Capture::parse(&text) {
            replay(&capture.decode());
        }
    } else if let Ok(parsed) = TraceText::parse(&text) {
        let lines =
            |trace: &TraceText| trace.cues().map(|(at, cue)| trace::line(at, &cue)).collect::<String>();
        let written = lines(&parsed);
        let again = TraceText::parse(&(trace::header(parsed.rules()) + &written)).unwrap();
        assert_eq!((again.rules(), lines(&again)), (parsed.rules(), written));
        replay(&parsed);
    }
}

fn replay(trace: &impl Playable) {
    let times: Vec<_> = trace.cues().map(|(at, _)| at).collect();
    if times.first().zip(times.last()).is_some_and(|(&first, &last)| last - first <= LONGEST_REPLAY) {
        replay_each(trace).for_each(|game| drop(to_json(&game)));
    }
}

/// A journal that is accepted must be told in words, and the quick summary must agree with the whole game.
pub fn journal(input: &[u8]) {
    journal::read(input).ok();
    let bytes = with_right_checksums(input);
    journal::read_next_game(&bytes).ok();
    journal::read_ledger(&bytes).ok();
    journal::read_source(&bytes).ok();
    journal::retimed(&String::from_utf8_lossy(&bytes), &|at| at + Duration::from_secs(1));
    let summary = journal::summarise(&bytes);
    if let Some(game) = journal::read(&bytes).ok().and_then(|journal| journal.game) {
        assert_eq!(summary, Ok(Some(Summary::of(&game))));
        to_json(&game);
        Story::read(&bytes).unwrap().unwrap().tell(Vec::new());
    }
}

/// A changed line would hardly ever get past its checksum, so each line's is made anew.
fn with_right_checksums(input: &[u8]) -> Vec<u8> {
    let mended = |line: &[u8]| {
        let line: Value = serde_json::from_slice(line).ok()?;
        line.get("record").map(journal::to_checked_line)
    };
    input.split(|&byte| byte == b'\n').filter_map(mended).flatten().collect()
}
