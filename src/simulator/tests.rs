//! Each protocol against its virtual boards, in virtual time.

use std::collections::BTreeSet;
use std::time::Duration;

use clap::ValueEnum;
use fastrand::Rng;
use proptest::prelude::*;
use shakmaty::{Bitboard, Board, Chess, Piece, Square};

use super::offline::VirtualLink;
use super::*;
use crate::board::dgt::Message;
use crate::board::dgt::bus::{Request, TO_BUS_MODE};
use crate::board::{
    Address, BoardCommand, BoardEvent, CableAnswer, CableCommand, Options, Output, ProtocolKind, Report,
};
use crate::game::Ply;
use crate::testing::{random_moves, seeded};
use crate::time::Moment;
use crate::trace::replay;

const SECOND: Duration = Duration::from_secs(1);

fn full_line(faults: u32, seed: u64) -> Equipment {
    Equipment {
        boards: 12,
        first_address: Address(1020),
        faults,
        seed,
        ..Equipment::new(ProtocolKind::DgtBus)
    }
}

/// Returns twelve boards in the start position, with the daemon reading them all.
fn connected_line(faults: u32, seed: u64) -> VirtualLink {
    let mut link = VirtualLink::new(full_line(faults, seed));
    (0..12).for_each(|board| link.show(board, Board::default()));
    link.run_for(8 * SECOND);
    link.outputs.clear();
    link
}

fn touch(link: &mut VirtualLink, board: usize, square: Square, piece: Option<Piece>) {
    link.firmware.play(board, &Message::Change(square, piece).encode(), &mut link.line);
}

fn events(link: &VirtualLink, address: u16) -> impl Iterator<Item = &BoardEvent> {
    link.outputs.iter().filter_map(move |(_, output)| match output {
        Output::Report { board, report: Report::Event(_, event), .. } if board.0 == address => Some(event),
        _ => None,
    })
}

/// Returns the times between one poll of a board and the next.
fn rounds(link: &VirtualLink, address: u16) -> Vec<Duration> {
    let poll = Output::Write(Request::Changes.encode(Address(address)));
    let polls: Vec<_> =
        link.outputs.iter().filter(|(_, output)| *output == poll).map(|&(at, _)| at).collect();
    polls.windows(2).map(|pair| pair[1].saturating_sub(pair[0])).collect()
}

fn random_scripts(count: usize, plies: usize) -> Vec<Script> {
    let mut rng = Rng::with_seed(7);
    let script = |_| Script { moves: random_moves(&Chess::default(), plies, &mut rng), ..Script::default() };
    (0..count).map(script).collect()
}

#[test]
fn every_kind_of_board_has_its_games_read_over_a_bad_cable() {
    for &protocol in ProtocolKind::value_variants() {
        // These two protocols have no checksum, so damage to them cannot always be told from a hand.
        let faults = if matches!(protocol, ProtocolKind::Dgt | ProtocolKind::Chessnut) { 2 } else { 50 };
        let boards = if protocol.is_shared() { 12 } else { 1 };
        let scripts = random_scripts(boards, 30);
        let played: Vec<_> = scripts
            .iter()
            .zip(1..)
            .map(|(script, seed)| perform(script, Pace::Club, protocol, Condition::Sound, seed).trace)
            .collect();
        let heard = as_the_daemon_hears(Equipment { boards, faults, ..Equipment::new(protocol) }, &played);
        for (script, trace) in scripts.iter().zip(heard) {
            let games = replay(&trace);
            let read: Vec<_> = games[0].plies().iter().map(|ply| ply.step.m).collect();
            assert_eq!((read, games[0].incidents().all().count()), (script.moves.clone(), 0), "{protocol}");
        }
    }
}

#[test]
fn the_times_of_an_official_clock_come_through_a_bus() {
    let mut performance =
        perform(&random_scripts(1, 20)[0], Pace::Careful, ProtocolKind::DgtBus, Condition::Sound, 1);
    performance.press_lever(&"15+10".parse().unwrap());
    let played = vec![performance.trace; 12];
    let clocks = |trace| replay(trace)[0].plies().iter().map(Ply::clock).collect::<Option<Vec<_>>>().unwrap();
    let shown = clocks(&played[0]);
    // The clock starts at 15:10 and adds 10 s. White's first press comes 0.3 s after the piece is let go.
    assert_eq!((shown.len(), shown[0].as_secs()), (20, (919_700 - performance.released[0].millis()) / 1000));
    for trace in &as_the_daemon_hears(full_line(50, 1), &played) {
        assert_eq!(clocks(trace), shown);
    }
}

#[test]
fn a_round_of_idle_boards_takes_little_more_than_the_line_needs() {
    let mut link = connected_line(0, 1);
    link.run_for(120 * SECOND);
    let needed = link.line.time_for(12 * 10);
    assert!(rounds(&link, 1020).iter().max().unwrap() <= &needed.mul_f64(1.2));
}

#[test]
fn silent_boards_have_outages_of_their_own_and_hardly_slow_the_others() {
    for silent in [1, 3, 11] {
        let mut link = connected_line(0, 1);
        (12 - silent..12).for_each(|board| link.firmware.unplug(board));
        link.run_for(5 * SECOND);
        let lost = |address: &u16| events(&link, *address).any(|event| *event == BoardEvent::Lost);
        assert_eq!((1020..1032).filter(lost).count(), silent);

        link.outputs.clear();
        link.run_for(30 * SECOND);
        let (rounds, alone) = (rounds(&link, 1020), link.line.time_for((12 - silent) * 10));
        let mean = rounds.iter().sum::<Duration>() / u32::try_from(rounds.len()).unwrap();
        assert!(mean <= alone * 4 / 3, "{mean:?} with {silent} silent");
        assert!(silent > 1 || rounds.iter().all(|&round| round <= link.line.time_for(120) * 4 / 3));

        touch(&mut link, 11, Square::E2, None);
        link.show(11, Board::default());
        link.run_for(4 * SECOND);
        let Some(BoardEvent::Missed(changes)) = events(&link, 1031).next() else { panic!("{silent}") };
        assert_eq!(changes.len(), 3, "the position before, the lift and the landing: {changes:?}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    /// The changes are many and quick, so that most damaged replies have some in them.
    #[test]
    fn no_change_on_a_bus_is_lost_or_doubled(seed: u64) {
        let (mut link, mut rng) = (connected_line(100, seed), Rng::with_seed(seed));
        let mut made = vec![Vec::new(); 12];
        for step in 0..300_u32 {
            let board = rng.usize(..12);
            let count = u32::try_from(made[board].len()).unwrap();
            let (square, piece) = (Square::new(16 + count / 2 % 32), Piece::from_char('N').filter(|_| count % 2 == 0));
            touch(&mut link, board, square, piece);
            made[board].push(BoardEvent::Square(square, piece));
            link.run_for(Duration::from_millis(u64::from(step % 80)));
        }
        link.run_for(3 * SECOND);
        for (address, made) in (1020..).zip(made) {
            let told = events(&link, address).filter(|event| matches!(event, BoardEvent::Square(..) | BoardEvent::Lost));
            prop_assert_eq!(told.cloned().collect::<Vec<_>>(), made);
        }
    }

    #[test]
    fn a_search_finds_every_board_and_sends_only_bus_commands(seed: u64, served in 0..12_u16) {
        let mut link = VirtualLink::new(full_line(20, seed));
        link.protocol.handle_cable_command(CableCommand::Serve((1020..1020 + served).map(Address).collect()));
        link.run_for(3 * SECOND);
        for address in (1020..1032).map(Address) {
            link.protocol.handle_command(address, BoardCommand::SendMemory);
            link.protocol.handle_command(address, BoardCommand::ReadClock(true));
        }
        link.protocol.handle_cable_command(CableCommand::Search);
        link.run_for(16 * SECOND);
        let mut found = None;
        for (_, output) in link.outputs {
            match output {
                Output::Write(bytes) => {
                    let is_request = bytes[..].try_into().is_ok_and(|bytes| Request::decode(bytes).is_some());
                    prop_assert!(is_request || bytes == [TO_BUS_MODE], "{bytes:02x?}");
                }
                Output::Answer(CableAnswer::Found(addresses)) => found = Some(addresses),
                Output::Report { report, .. } => prop_assert!(!matches!(report, Report::Event(_, BoardEvent::Lost))),
                other => prop_assert!(false, "{other:?}"),
            }
        }
        prop_assert_eq!(found, Some((1020 + served..1032).map(Address).collect::<BTreeSet<_>>()));
    }

    /// Random bytes seldom get past a header or a checksum, so real messages with damage are mixed in.
    #[test]
    fn no_bytes_panic_a_protocol_or_keep_it_from_sleeping(seed: u64) {
        for &kind in ProtocolKind::value_variants() {
            let (mut rng, mut now) = (Rng::with_seed(seed), Moment::default());
            let (mut firmware, mut line) = Equipment { faults: 300, seed, ..Equipment::new(kind) }.build();
            let options = Options { asks_serial: rng.bool(), stagger: 0, reads_whole_reports: rng.bool() };
            let mut protocol = kind.start(options, now);
            protocol.handle_cable_command(CableCommand::Serve([Address(1)].into()));
            protocol.handle_cable_command(CableCommand::Calibrate);
            for _ in 0..300 {
                now = now + Duration::from_millis(rng.u64(..60));
                line.now = now - Moment::default();
                let change = Message::Change(Square::new(rng.u32(..64)), rng.choice(['K', 'q', '.', 'p']).and_then(Piece::from_char));
                firmware.play(0, &change.encode(), &mut line);
                firmware.tick(&mut line);
                let mut bytes: Vec<u8> = std::iter::from_fn(|| line.take_arrived()).flatten().collect();
                if rng.u8(..5) == 0 {
                    bytes.extend(std::iter::repeat_n((), rng.usize(..80)).map(|()| rng.u8(..)));
                }
                protocol.handle_bytes(now, &bytes);
                let commands = [BoardCommand::SendMemory, BoardCommand::ReadClock(true), BoardCommand::Light(Bitboard(rng.u64(..)))];
                if let Some(command) = commands.into_iter().nth(rng.usize(..100)) {
                    protocol.handle_command(Address(1), command);
                }
                protocol.handle_timeout(now);
                let mut has_failed = false;
                while let Some(output) = protocol.poll() {
                    has_failed |= matches!(output, Output::Failed(_));
                    if let Output::Write(bytes) = output {
                        firmware.receive(&bytes, &mut line);
                    }
                }
                if has_failed {
                    protocol = kind.start(options, now);
                } else {
                    prop_assert!(protocol.next_timeout().is_none_or(|next| next > now), "{kind}");
                }
            }
        }
    }
}
