//! Fuzzes what people type and what other programs write: time controls, pairings and TRF.

use shakmaty::Color;

use crate::api::GameView;
use crate::clock::TimeControl;
use crate::files::SavedText;
use crate::game::{GameOptions, OptionSet, Score, Setup, Termination};
use crate::pairings::{self, Given, PlayedRound, Players, Seat};

/// Some pairings come with a second file, of players. In an input, this byte stands between the two.
const BETWEEN_FILES: u8 = 0x1c;

/// A control that is accepted must be read as the same one after it has been written out or stored.
pub fn time_control(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    match text.parse::<TimeControl>() {
        Ok(control) => assert_eq!(control.to_string().parse(), Ok(control)),
        Err(error) => drop((error.to_string(), error.ambiguity())),
    }
    for control in [text.parse(), TimeControl::from_stored(&text)].into_iter().flatten() {
        drop((control.in_words(), control.pgn_tag(), control.for_sixty_moves()));
        assert_eq!(TimeControl::from_stored(&control.to_string()), Ok(control));
    }
}

/// The input is a file of pairings in any format, and perhaps a file of players after it.
pub fn pairings(input: &[u8]) {
    let mut files = input.splitn(2, |&byte| byte == BETWEEN_FILES).map(SavedText::decode);
    play_rounds(&files.next().unwrap(), files.next().as_ref());
}

/// The input is a TRF, and perhaps a pairing engine's list for its next round before it.
pub fn trf(input: &[u8]) {
    let trf = input.splitn(2, |&byte| byte == BETWEEN_FILES).last().unwrap_or_default();
    // Without this, the fuzzer would spend most of its time in the other formats.
    if trf.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"001")) {
        pairings(input);
    }
}

/// Seats the file in each way that an arbiter can ask for, and writes results back. A rating report that
/// comes of this must be readable as a list of players.
fn play_rounds(file: &SavedText, players: Option<&SavedText>) {
    let Ok(players) = players.map(Players::read).transpose() else { return };
    let colours = "white".parse().unwrap();
    for round in [None, Some("1"), Some("2")] {
        let given = Given { round, players: players.as_ref(), colours: Some(&colours), ..Given::default() };
        let Ok(round) = pairings::read(&file.text, given) else { continue };
        let games: Vec<_> = round.seats.iter().filter_map(played).collect();
        let source = round.source(file);
        if let Some(file) = &source.file {
            pairings::fill_in(file, &games).ok();
        }
        if !games.is_empty()
            && let Ok((report, _)) = pairings::rating_report(&[PlayedRound { games, source }])
        {
            assert_eq!(Players::read(&SavedText::decode(report.as_bytes())).err(), None, "{report}");
        }
    }
}

/// Returns the seat's game as White has won it, unless the daemon would refuse its options.
fn played(seat: &Seat) -> Option<GameView> {
    let mut options = GameOptions::default();
    seat.options.iter().try_for_each(|(key, text)| options.set(key, text)).ok()?;
    Some(GameView {
        id: Some(seat.board.to_string()),
        heading: options.over(&Setup::default().on_board(seat.board), 0).ok()?.heading,
        board: seat.board,
        edition: 0,
        is_armageddon: false,
        is_void: false,
        result: Some((Score::Win(Color::White), Termination::Checkmate)),
    })
}
