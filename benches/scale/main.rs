//! Measures how long the real daemon takes to signal a move, with 1, 100 and 1,000 boards. The baseline is
//! a relay that turns the same frames into the same signals and does nothing else.
//!
//! Run it with `cargo bench --bench scale`. It takes about twenty minutes, and fails if a target is missed. To
//! run only some parts, name any of `1`, `100`, `1000`, `lines`, `spectators`, `cluster`, `start` and `past-games`
//! after `--`. The part `cluster-on-shared-cores` runs only if it is named.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::unwrap_used)]

mod boards;
mod cluster;
#[path = "../common/mod.rs"]
mod common;
mod lines;
mod past_games;
mod relay;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/daemon/rig/mod.rs"]
mod rig;
mod spectators;
mod start;
mod watcher;

use std::ops::Range;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use boards::Boards;
use rig::{Cups, Hall, Process, eventually};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use watcher::Watcher;

/// In a hall with more boards than this, this many games end and print while the others go on.
const GAMES_THAT_END: u32 = 100;
/// The shortest time between two moves on one board. If they came faster, the daemon could not be sure of
/// their order. The moves before the timed ones are played at this pace.
const FASTEST_PACE: Duration = Duration::from_millis(500);

struct HallSize {
    boards: u32,
    /// How many times the relay and the daemon are each measured, with new games every time.
    runs: u64,
    timed_plies: Range<usize>,
    /// The time between two timed moves on one board.
    pace: Duration,
}

const SIZES: [HallSize; 3] = [
    HallSize { boards: 1, runs: 3, timed_plies: 0..100, pace: FASTEST_PACE },
    HallSize { boards: 100, runs: 1, timed_plies: 60..80, pace: Duration::from_secs(2) },
    HallSize { boards: 1000, runs: 1, timed_plies: 60..80, pace: Duration::from_secs(2) },
];

#[derive(Default)]
struct Targets {
    missed: bool,
}

fn main() -> ExitCode {
    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).unwrap();
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [relay, bus, ports @ ..] = &words[..]
        && relay == "relay"
    {
        runtime().block_on(relay::run(bus, ports));
    }
    let is_wanted = |part: &str| words.is_empty() || words.iter().any(|word| word == part);
    let mut targets = Targets::default();
    SIZES
        .iter()
        .filter(|size| is_wanted(&size.boards.to_string()))
        .for_each(|size| size.measure(&mut targets));
    if is_wanted("lines") {
        lines::measure(&mut targets);
    }
    if is_wanted("spectators") {
        spectators::measure(&mut targets);
    }
    if is_wanted("cluster") {
        cluster::measure(&mut targets, false);
    }
    if words.iter().any(|word| word == "cluster-on-shared-cores") {
        cluster::measure(&mut targets, true);
    }
    if is_wanted("start") {
        start::measure(&mut targets);
    }
    if is_wanted("past-games") {
        past_games::measure(&mut targets);
    }
    ExitCode::from(u8::from(targets.missed))
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

impl HallSize {
    fn measure(&self, targets: &mut Targets) {
        println!("{} in play, each moving every {:?}", self.boards, self.pace);
        let (mut relay_delays, mut daemon_delays, mut printing) = (Vec::new(), Vec::new(), Vec::new());
        let before = processor_ticks();
        for seed in 0..self.runs {
            relay_delays.extend(self.time_relay(seed));
            let mut hall = Hall::new(0, "");
            let cups = Cups::start_with(hall.folder.path(), "");
            let (mut boards, watcher) = start_daemon(&mut hall, self.boards, seed);
            boards.play(0..self.timed_plies.start, FASTEST_PACE, &watcher);
            watcher.await_quiet();
            let (daemon, began) = (hall.daemon.as_ref().unwrap(), Instant::now());
            let processor_time = daemon.processor_time();
            daemon_delays.extend(boards.play(self.timed_plies.clone(), self.pace, &watcher));
            let share =
                daemon.processor_time().saturating_sub(processor_time).div_duration_f64(began.elapsed());
            let megabytes = f64::from(u32::try_from(daemon.kilobytes("VmHWM:")).unwrap()) * 1024.0 / 1e6;
            if seed == 0 {
                targets.check(
                    &format!("{:.1}% of a core; megabytes resident", 100.0 * share),
                    megabytes,
                    100.0,
                );
            }
            if self.boards > GAMES_THAT_END {
                printing = self.time_printing(&hall, &mut boards, &watcher);
                assert_eq!(cups.completed(), 3 * GAMES_THAT_END as usize);
            }
            assert_eq!(watcher.incidents(), [""; 0]);
        }
        let [stolen, all] = [0, 1].map(|which| processor_ticks()[which] - before[which]);
        println!("  {:.1}% of the processors' time went to other virtual machines", 100.0 * stolen / all);
        targets.compare("median", 50, &mut daemon_delays, &mut relay_delays, 3.0);
        targets.compare("99th percentile", 99, &mut daemon_delays, &mut relay_delays, 10.0);
        if !printing.is_empty() {
            targets.compare(
                "99th percentile while games end and print",
                99,
                &mut printing,
                &mut relay_delays,
                10.0,
            );
        }
    }

    fn time_relay(&self, seed: u64) -> Vec<Duration> {
        let hall = Hall::new(0, "");
        let (boards, watcher) = (Boards::plug(&hall, self.boards, seed), Watcher::start(&hall));
        let mut relay = Command::new(std::env::current_exe().unwrap());
        relay.args(["relay", &hall.bus.address]).args((1..=self.boards).map(|board| hall.port(board)));
        let _relay = Process::start(&mut relay, &hall.path("relay.log"));
        hall.await_file("relay.log", relay::READY);
        boards.play(0..self.timed_plies.len(), self.pace, &watcher)
    }

    /// Ends some games by resignation, and times the other boards' moves until the last scoresheet has
    /// printed.
    fn time_printing(&self, hall: &Hall, boards: &mut Boards, watcher: &Watcher) -> Vec<Duration> {
        boards.stop_first(GAMES_THAT_END);
        let (began, mut delays) = (Instant::now(), Vec::new());
        watcher.resign(1..=GAMES_THAT_END);
        for ply in self.timed_plies.end.. {
            delays.extend(boards.play(ply..ply + 1, self.pace, watcher));
            if hall.read("daemon.log").matches(": printed").count() == GAMES_THAT_END as usize {
                break;
            }
        }
        println!("  {GAMES_THAT_END} games ended and printed within {:.0?}", began.elapsed());
        delays
    }
}

/// Starts the daemon and waits until every board is ready. The boards are configured by serial number, as
/// `identify` would configure them.
fn start_daemon(hall: &mut Hall, count: u32, seed: u64) -> (Boards, Watcher) {
    let section = |board| format!("[[board]]\nserial = {board}\ndevice = 'board-{board}'\n");
    hall.configure(&(1..=count).map(section).collect::<String>());
    let parts = (Boards::plug(hall, count, seed), Watcher::start(hall));
    hall.start_with_pages();
    eventually(|| hall.read("daemon.log").matches(": ready").count(), |&ready| ready == count as usize);
    parts
}

/// Returns the processor time that the hypervisor has given to other machines, and the total processor
/// time. The share is printed because a busy host spoils every figure of this benchmark.
fn processor_ticks() -> [f64; 2] {
    let stat = std::fs::read_to_string("/proc/stat").unwrap();
    let ticks: Vec<f64> = stat.split_whitespace().skip(1).take(8).map(|word| word.parse().unwrap()).collect();
    [ticks[7], ticks.iter().sum()]
}

fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1]
}

impl Targets {
    fn compare(
        &mut self,
        what: &str,
        percent: usize,
        own: &mut [Duration],
        base: &mut [Duration],
        most: f64,
    ) {
        let (count, own, base) = (own.len(), percentile(own, percent), percentile(base, percent));
        self.check(
            &format!("{what} of {count}: {own:.2?} against {base:.2?}; ratio"),
            own.div_duration_f64(base),
            most,
        );
    }

    fn check(&mut self, what: &str, value: f64, most: f64) {
        println!("  {what} {value:.2} ({} {most})", if value > most { "MISSED: over" } else { "within" });
        self.missed |= value > most;
    }
}
