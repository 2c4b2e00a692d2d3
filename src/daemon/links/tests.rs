use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;

use futures_channel::mpsc;
use futures_util::FutureExt;
use shakmaty::Square;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_serial::SerialStream;

use super::device::OpenDevice;
use super::session::Session;
use super::*;
use crate::board::{Address, BoardCommand, BoardEvent, Output, PieceSet, Profile, Protocol, Report};
use crate::daemon::tables::connection::Connection;
use crate::daemon::tables::handle::{Inbox, TableMessage};
use crate::time::Moment;

const PANIC: u8 = 0xff;

/// A protocol for up to three boards on one cable. Each byte that arrives holds a board's address in
/// its top two bits, and a square that was emptied in the rest. A command is sent as the address alone.
#[derive(Default)]
struct SharedCable(VecDeque<Output>);

impl Protocol for SharedCable {
    fn profile(&self) -> Profile {
        Profile::default()
    }

    fn handle_bytes(&mut self, now: Moment, bytes: &[u8]) {
        for &byte in bytes {
            assert_ne!(byte, PANIC, "asked to by a test");
            let report = Report::Event(now, BoardEvent::Square(Square::new((byte & 63).into()), None));
            self.0.push_back(Output::Report { board: Address((byte >> 6).into()), serial: None, report });
        }
    }

    fn handle_command(&mut self, board: Address, _: BoardCommand) {
        self.0.push_back(Output::Write(vec![board.0.try_into().unwrap()]));
    }

    fn handle_timeout(&mut self, _: Moment) {}

    fn poll(&mut self) -> Option<Output> {
        self.0.pop_front()
    }

    fn next_timeout(&self) -> Option<Moment> {
        None
    }
}

async fn connection(inbox: &mut Inbox) -> Box<Connection> {
    match inbox.recv().await.map(|message| *message) {
        Ok(TableMessage::Connect(connection)) => connection,
        other => panic!("{other:?}"),
    }
}

async fn emptied_square(connection: &mut Connection) -> Option<Square> {
    loop {
        match connection.next_report().await? {
            Report::Event(_, BoardEvent::Square(square, None)) => return Some(square),
            Report::Event(_, BoardEvent::Profile(_)) | Report::Troubles(_) => {}
            other => panic!("{other:?}"),
        }
    }
}

#[tokio::test]
async fn one_link_serves_several_boards_and_each_table_learns_if_it_panics() {
    let (tables, [mut seventh, mut eighth]) = Tables::with_inboxes([7, 8]);
    let plan = LinkPlan {
        port: PathBuf::from("shared").into(),
        routing: Routing::Fixed([(Address(1), 7), (Address(2), 8)].into()),
        piece_set: PieceSet::default(),
    };
    let ((_sender, plan), timeline) = (watch::channel(plan), Timeline::continuing(None, None));
    let link = Link { plan, stagger: 0, timeline, tables, directory: Directory::default() };
    let (mut cable, port) = SerialStream::pair().unwrap();
    let serve = async {
        Session::new(&link, OpenDevice::new(port::Stream::Serial(port)), Box::<SharedCable>::default())
            .serve(&mut mpsc::unbounded().1)
            .await
    };

    let play = async {
        let emptied = |address: u8, square: Square| address << 6 | u8::from(square);
        // No table has the board at address 0.
        let bytes = [(1, Square::E2), (0, Square::A2), (2, Square::D2), (1, Square::G1)];
        cable.write_all(&bytes.map(|(address, square)| emptied(address, square))).await.unwrap();
        let (mut seventh, mut eighth) = (connection(&mut seventh).await, connection(&mut eighth).await);
        assert_eq!(emptied_square(&mut seventh).await, Some(Square::E2));
        assert_eq!(emptied_square(&mut seventh).await, Some(Square::G1));
        assert_eq!(emptied_square(&mut eighth).await, Some(Square::D2));

        eighth.want_report_at(Some(timeline.now()));
        assert_eq!(cable.read_u8().await.unwrap(), 2);

        cable.write_u8(PANIC).await.unwrap();
        assert_eq!((emptied_square(&mut seventh).await, emptied_square(&mut eighth).await), (None, None));
    };
    let (end, ()) = tokio::join!(AssertUnwindSafe(serve).catch_unwind(), play);
    assert!(end.is_err());
}
