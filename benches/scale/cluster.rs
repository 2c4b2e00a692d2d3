//! Measures a hall of 10 daemons with 100 boards each, against the same daemons without a broker.
//!
//! The first daemon's bus is watched. It signals the moves of its own boards and, in the hall, those of the 900 others.
//! In a real hall the others' work would not delay it, so it shares the first core only with its bus and this program.
//! The broker and the other daemons, which have no bus, get the rest of the machine.

use std::process::Command;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use tokio::sync::oneshot;

use crate::boards::Boards;
use crate::rig::{Broker, Hall, Http, eventually, free_port, succeeds};
use crate::watcher::Watcher;
use crate::{Targets, percentile, runtime};

const COMPUTERS: u32 = 10;
const BOARDS_EACH: u32 = 100;
/// This is the pace of a game of three minutes and two seconds a move.
const PACE: Duration = Duration::from_secs(6);
const WARM_UP_PLIES: usize = 2;
const TIMED_PLIES: usize = 10;
/// This is about the size of the message for a move.
const MESSAGE: [u8; 1500] = [b'x'; 1500];

/// This has the first and the last of some cores.
type Cores = (usize, usize);

/// With `shares_cores`, every program runs wherever the kernel puts it.
pub fn measure(targets: &mut Targets, shares_cores: bool) {
    let last_core = std::thread::available_parallelism().unwrap().get() - 1;
    let [all, first, others] =
        if shares_cores { [(0, last_core); 3] } else { [(0, last_core), (0, 0), (1, last_core)] };
    println!("{COMPUTERS} daemons of {BOARDS_EACH} boards, each board moving every {PACE:?}");
    use_cores(others);
    let broker =
        Broker::plain(&format!("jetstream {{ store_dir: 'FOLDER' }}\nhttp: 127.0.0.1:{}", free_port()));
    use_cores(first);
    let (stop, round_trips) = time_round_trips(&broker);
    let (mut alone, _) = play(None, first, others);
    drop(stop);
    let mut round_trips = round_trips.join().unwrap();
    let (mut local, mut remote) = play(Some(&broker), first, others);
    use_cores(all);
    targets.compare("median on its own computer, against no broker,", 50, &mut local, &mut alone, 1.2);
    let [round_trip, alone, median] =
        [&mut round_trips, &mut alone, &mut remote].map(|times| percentile(times, 50));
    println!(
        "  a bare round trip takes {round_trip:.2?}; the 99th percentile on another computer is {:.2?}",
        percentile(&mut remote, 99)
    );
    let limit = 3 * round_trip + alone;
    let what =
        format!("median of {} on another computer: {median:.2?} against {limit:.2?}; ratio", remote.len());
    targets.check(&what, median.div_duration_f64(limit), 1.0);
}

/// Returns how long the moves took to reach the first daemon's bus: those of its own boards, and the others'.
fn play(broker: Option<&Broker>, first: Cores, others: Cores) -> (Vec<Duration>, Vec<Duration>) {
    let ports = Hall::new(0, "");
    let boards = Boards::plug(&ports, COMPUTERS * BOARDS_EACH, 0);
    let start = |index: u32| {
        use_cores(if index == 0 { first } else { others });
        let section = broker.map(|broker| broker.section(&format!("room-{index}"), broker.port));
        let mut computer = Hall::new(0, &format!("print.queue = 'none'\n{}", section.unwrap_or_default()));
        if index > 0 {
            computer
                .write("config.toml", computer.read("config.toml").replace(&computer.bus.address, "none"));
        }
        let board =
            |number| format!("[[board]]\nnumber = {number}\ndevice = '{}'\n", ports.port(number).display());
        computer.configure(
            &(1..=BOARDS_EACH).map(|place| board(index * BOARDS_EACH + place)).collect::<String>(),
        );
        computer.start();
        eventually(
            || computer.read("daemon.log").matches(": ready").count(),
            |&ready| ready == BOARDS_EACH as usize,
        );
        computer
    };
    let computers: Vec<_> = (0..COMPUTERS).map(start).collect();
    use_cores(first);
    let (watcher, last) =
        (Watcher::start(&computers[0]), if broker.is_some() { COMPUTERS * BOARDS_EACH } else { BOARDS_EACH });
    computers[0].await_status(last, "phase", "ready");
    boards.play_watching(0..WARM_UP_PLIES, PACE, &watcher, last);
    let processes = || {
        computers
            .iter()
            .map(|computer| computer.daemon.as_ref())
            .chain(broker.map(|broker| broker.process.as_ref()))
            .flatten()
    };
    let sent_before = broker.map(bytes_sent);
    let (began, before): (_, Vec<_>) =
        (Instant::now(), processes().map(crate::rig::Process::processor_time).collect());
    let delays = boards.play_watching(WARM_UP_PLIES..WARM_UP_PLIES + TIMED_PLIES, PACE, &watcher, last);
    let costs: Vec<_> = processes()
        .zip(before)
        .map(|(process, before)| {
            let share = process.processor_time().saturating_sub(before).div_duration_f64(began.elapsed());
            format!("{:.1}% of a core and {} kB", 100.0 * share, process.kilobytes("VmHWM:"))
        })
        .collect();
    match broker {
        Some(broker) => println!(
            "  in the hall a daemon takes {}, and the broker {}; {}",
            costs[1],
            costs[COMPUTERS as usize],
            traffic(broker)
        ),
        None => println!("  alone a daemon takes {}", costs[1]),
    }
    if let Some((broker, before)) = broker.zip(sent_before) {
        let plies = u64::from(COMPUTERS * BOARDS_EACH) * TIMED_PLIES as u64;
        println!(
            "  for each ply, the broker sends each daemon {} bytes",
            (bytes_sent(broker) - before) / plies / u64::from(COMPUTERS)
        );
    }
    let (local, remote): (Vec<_>, Vec<_>) = delays.into_iter().partition(|&(board, _)| board <= BOARDS_EACH);
    [local, remote].map(|delays| delays.into_iter().map(|(_, delay)| delay).collect()).into()
}

/// This holds for the calling thread, and for the threads and programs that it starts from now on.
fn use_cores((first, last): Cores) {
    succeeds(Command::new("taskset").args([
        "--cpu-list",
        "--pid",
        &format!("{first}-{last}"),
        &std::process::id().to_string(),
    ]));
}

/// Returns how much the broker has sent to its clients.
fn bytes_sent(broker: &Broker) -> u64 {
    let log = std::fs::read_to_string(broker.path("log")).unwrap();
    let address = log.split_once("Starting http monitor on ").unwrap().1.lines().next().unwrap();
    Http::to(&format!("http://{address}")).get("/varz").json()["out_bytes"].as_u64().unwrap()
}

fn traffic(broker: &Broker) -> String {
    runtime().block_on(async {
        let client = async_nats::connect(format!("127.0.0.1:{}", broker.port)).await.unwrap();
        let log = async_nats::jetstream::new(client).get_stream("BOARDKEEPER").await.unwrap();
        let state = &log.cached_info().state;
        format!(
            "its log has {} entries and {} bytes after {} plies on each board",
            state.messages,
            state.bytes,
            WARM_UP_PLIES + TIMED_PLIES
        )
    })
}

/// One thread asks another through the broker, as often as one computer's boards move, until the sender is dropped.
fn time_round_trips(broker: &Broker) -> (oneshot::Sender<()>, std::thread::JoinHandle<Vec<Duration>>) {
    let (address, (stop, mut stopped)) = (format!("127.0.0.1:{}", broker.port), oneshot::channel());
    let (answerer, same_address) = (runtime(), address.clone());
    let client = answerer.block_on(async_nats::connect(same_address)).unwrap();
    let mut requests = answerer.block_on(client.subscribe("echo")).unwrap();
    std::thread::spawn(move || {
        answerer.block_on(async {
            while let Some(request) = requests.next().await {
                client.publish(request.reply.unwrap(), request.payload).await.unwrap();
            }
        });
    });
    let ask = async move {
        let (client, mut times) = (async_nats::connect(address).await.unwrap(), Vec::new());
        while stopped.try_recv() == Err(oneshot::error::TryRecvError::Empty) {
            tokio::time::sleep(PACE / BOARDS_EACH).await;
            let began = Instant::now();
            client.request("echo", MESSAGE[..].into()).await.unwrap();
            times.push(began.elapsed());
        }
        times
    };
    (stop, std::thread::spawn(|| runtime().block_on(ask)))
}
