//! Measures how much 1,000 spectators of 100 boards slow a move down. Each polls as the page does, over a connection
//! of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{ETAG, IF_NONE_MATCH};
use tokio::sync::oneshot;

use crate::rig::{Hall, Http, eventually, free_port, http_client};
use crate::{FASTEST_PACE, Targets, start_daemon};

const BOARDS: u32 = 100;
const SPECTATORS: u32 = 1000;
const POLL: Duration = Duration::from_secs(2);
const PACE: Duration = Duration::from_secs(2);
const FIRST_TIMED_PLY: usize = 40;
/// The spectators come and go after this many plies, so that a change in the host's load falls on both sides.
const PLIES_IN_A_TURN: usize = 6;
const TURNS: usize = 6;

pub fn measure(targets: &mut Targets) {
    println!("{SPECTATORS} spectators of {BOARDS} boards, each board moving every {PACE:?}");
    let address = format!("127.0.0.1:{}", free_port());
    let mut hall = Hall::new(
        0,
        &format!("print.queue = 'none'\nspectators.listen = '{address}'\nbroadcast.delay = '5s'"),
    );
    let (boards, watcher) = start_daemon(&mut hall, BOARDS, 0);
    boards.play(0..FIRST_TIMED_PLY, FASTEST_PACE, &watcher);
    let origin = format!("http://{address}");
    eventually(
        || Http::to(&origin).get("/rounds.json").json()["rounds"][0]["playing"].take(),
        |games| *games == BOARDS,
    );
    let (mut alone, mut watched, answers) = (Vec::new(), Vec::new(), Arc::<AtomicU64>::default());
    for turn in 0..TURNS {
        let crowd = (turn % 2 == 1).then(|| gather(&origin, &answers));
        std::thread::sleep(POLL);
        let first = FIRST_TIMED_PLY + turn * PLIES_IN_A_TURN;
        if crowd.is_some() { &mut watched } else { &mut alone }.extend(boards.play(
            first..first + PLIES_IN_A_TURN,
            PACE,
            &watcher,
        ));
    }
    let answers = answers.load(Ordering::Relaxed);
    println!(
        "  the whole round was sent {answers} times, and the daemon has {} kB",
        hall.daemon.as_ref().unwrap().kilobytes("VmHWM:")
    );
    assert!(
        answers >= u64::from(SPECTATORS) * (TURNS / 2 * (PLIES_IN_A_TURN - 1)) as u64,
        "the spectators were not all served"
    );
    targets.compare("median with spectators, against none,", 50, &mut watched, &mut alone, 1.2);
}

/// The spectators leave when what this returns is dropped.
fn gather(origin: &str, answers: &Arc<AtomicU64>) -> oneshot::Sender<()> {
    let (runtime, (stay, leave)) = (crate::runtime(), oneshot::channel());
    for place in 0..SPECTATORS {
        runtime.spawn(watch(origin.to_owned(), POLL * place / SPECTATORS, answers.clone()));
    }
    std::thread::spawn(move || runtime.block_on(leave));
    stay
}

async fn watch(origin: String, arrival: Duration, answers: Arc<AtomicU64>) {
    let (client, mut etags) = (http_client().build().unwrap(), [None, None]);
    let mut ticks = tokio::time::interval_at(tokio::time::Instant::now() + arrival, POLL);
    loop {
        ticks.tick().await;
        for (path, etag) in ["rounds.json", "round-1/games.json"].into_iter().zip(&mut etags) {
            let known = etag.take().map(|etag| (IF_NONE_MATCH, etag)).into_iter().collect();
            let answer = client.get(format!("{origin}/{path}")).headers(known).send().await.unwrap();
            *etag = answer.headers().get(ETAG).cloned();
            let is_the_round = answer.status() == StatusCode::OK && path.contains("games");
            answer.bytes().await.unwrap();
            answers.fetch_add(is_the_round.into(), Ordering::Relaxed);
        }
    }
}
