//! Measures a hall whose boards share serial lines, each of which is simulated at 9600 baud.

use std::time::{Duration, Instant};

use crate::boards::Boards;
use crate::rig::{Hall, Line, eventually};
use crate::watcher::Watcher;
use crate::{Targets, percentile};

const LINES: u32 = 20;
const BOARDS_A_LINE: u16 = 12;
/// A poll of an idle board is a request of four bytes and a reply of six.
const BYTES_A_POLL: u32 = 10;
const IDLE: Duration = Duration::from_secs(20);
const PLIES: usize = 20;
const PACE: Duration = Duration::from_secs(2);

pub fn measure(targets: &mut Targets) {
    println!("{LINES} lines of {BOARDS_A_LINE} boards");
    let (mut hall, mut pieces) = (Hall::new(0, "print.queue = 'none'"), Vec::new());
    let lines: Vec<_> = (1..=LINES).map(|number| Line::plug(&hall.port(number))).collect();
    for (line, number) in lines.iter().zip(1..) {
        for address in 1..=BOARDS_A_LINE {
            hall.configure(&format!(
                "[[board]]\nprotocol = 'dgt-bus'\ndevice = 'board-{number}'\naddress = {address}\n"
            ));
            pieces.push(line.add_board(address));
        }
    }
    let watcher = Watcher::start(&hall);
    hall.start_with_pages();
    eventually(|| hall.read("daemon.log").matches(": ready").count(), |&ready| ready == pieces.len());
    let take_rounds = || lines.iter().flat_map(Line::take_rounds).collect::<Vec<_>>();
    let needed = Line::BYTE_TIME * BYTES_A_POLL * BOARDS_A_LINE.into();

    take_rounds();
    std::thread::sleep(IDLE);
    let mut idle = take_rounds();
    for (what, percent) in [("median idle round", 50), ("99th percentile of the idle rounds", 99)] {
        targets.compare(what, percent, &mut idle, &mut [needed], 1.2);
    }

    let (daemon, began) = (hall.daemon.as_ref().unwrap(), Instant::now());
    let processor_time = daemon.processor_time();
    let mut delays = Boards::on_lines(pieces).play(0..PLIES, PACE, &watcher);
    let share = daemon.processor_time().saturating_sub(processor_time).div_duration_f64(began.elapsed());
    let mut busy = take_rounds();
    for (what, times) in [("round", &mut busy), ("time from a landing to its signal", &mut delays)] {
        let [median, slowest] = [50, 99].map(|percent| percentile(times, percent));
        println!(
            "  {what}, each board moving every {PACE:?}: median {median:.0?}, 99th percentile {slowest:.0?}"
        );
    }
    println!("  {:.1}% of a core, and {} kB resident", 100.0 * share, daemon.kilobytes("VmHWM:"));
    assert_eq!(watcher.incidents(), [""; 0]);
}
