use std::fmt::Write;

use super::tables::handle::{Change, TableHandle, TableMessage};
use super::*;
use crate::api::{Actor, Snapshot};
use crate::board::ProtocolKind;
use crate::game::{GameName, Score};
use crate::simulator::{Condition, Equipment, Pace, VirtualCable, perform, read_games};
use crate::table::{Command, Phase};
use crate::text::Label;

async fn until(handle: &TableHandle, test: impl Fn(&Snapshot) -> bool) {
    let mut snapshots = handle.snapshot.clone();
    let reached = tokio::time::timeout(Duration::from_mins(1), snapshots.wait_for(|snapshot| test(snapshot)))
        .await
        .is_ok();
    assert!(reached, "{:?}", handle.snapshot.borrow());
}

#[tokio::test]
async fn a_panic_reloads_one_table_paused_and_touches_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let mut config = format!(
        "state_dir = '{}'\nbus = 'none'\nprint.queue = 'none'\nweb.listen = 'none'\n",
        folder.path().display()
    );
    for _ in 0..2 {
        let mut board =
            VirtualCable::open(Equipment { speed: 2.0, ..Equipment::new(ProtocolKind::Dgt) }).unwrap();
        writeln!(config, "[[board]]\ndevice = '{}'", board.path().display()).unwrap();
        tokio::spawn(async move {
            let script = &read_games("1. d4 Nf6 2. c4 *", 1).unwrap()[0];
            let trace = [perform(script, Pace::Blitz, ProtocolKind::Dgt, Condition::Sound, 1).trace];
            board.await_daemon(&trace, async {}).await.unwrap();
            board.play(&trace, |_, _| async {}).await.unwrap();
            board.serve_until(tokio::time::Instant::now() + Duration::from_mins(10)).await
        });
    }
    let daemon = Daemon::start(Settings::parse(&config).unwrap(), None, None).await.unwrap();
    let (first, second) = (&daemon.tables.board(1).unwrap(), &daemon.tables.board(2).unwrap());
    for handle in [first, second] {
        until(handle, |snapshot| snapshot.moves.last().is_some_and(|ply| ply.san.to_string() == "c4")).await;
    }
    first.messages.unbounded_send(Box::new(TableMessage::Panic { again_in_reload: false })).unwrap();

    until(first, |snapshot| snapshot.view.phase == Phase::Paused && snapshot.view.connected).await;
    let view = first.snapshot.borrow().view.clone();
    assert!(view.attention.is_some() && view.plies == 3, "{view:?}");
    let view = second.snapshot.borrow().view.clone();
    assert_eq!((view.phase, view.attention), (Phase::Playing, None));
    assert_eq!(first.change(Actor::Console.into(), Change::Command(Command::Resume)).await.unwrap(), Ok(()));

    // When the reload fails too, the board still answers, and its game can be given a result.
    let game = GameName::Id(second.snapshot.borrow().view.game_id.clone());
    second.messages.unbounded_send(Box::new(TableMessage::Panic { again_in_reload: true })).unwrap();
    until(second, |Snapshot { view, .. }| {
        view.connected && view.attention.as_ref().is_some_and(|text| text.contains("could not reload"))
    })
    .await;
    daemon.hall.set_result(Actor::Console.into(), &game, Score::Draw, Label::default()).await.unwrap();
    let game = daemon.hall.game(&game).await.unwrap();
    assert_eq!((game.plies().len(), game.score()), (3, Score::Draw));
    daemon.stop().await.unwrap();
}
