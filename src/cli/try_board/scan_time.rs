//! Works out how long a board takes to scan its squares.

use std::collections::BTreeMap;
use std::time::Duration;

use shakmaty::Square;

use crate::board::BoardEvent;
use crate::time::Moment;

/// A square whose reports are closer together than this had them delivered together, and not scanned so.
const SHORTEST_SCAN_OF_SQUARES: Duration = Duration::from_millis(50);
const FEWEST_SAMPLES: usize = 3;

#[derive(Default)]
pub struct ScanTimer {
    last_report: Option<Moment>,
    between_reports: Vec<Duration>,
    last_change: BTreeMap<Square, Moment>,
    /// These are the times between two changes of the same square, on a board that reports single squares.
    between_changes: Vec<Duration>,
}

impl ScanTimer {
    /// A board that sends whole positions must be asked to report each of them.
    pub fn take(&mut self, at: Moment, event: &BoardEvent) {
        match *event {
            BoardEvent::Square(square, _) => {
                self.between_changes.extend(self.last_change.insert(square, at).map(|last| at - last));
            }
            BoardEvent::Position(_) | BoardEvent::Alive => {
                self.between_reports.extend(self.last_report.replace(at).map(|last| at - last));
            }
            _ => {}
        }
    }

    /// For a board that sends its position after every scan, this is the usual time between two of them.
    pub fn between_positions(&self) -> Option<Duration> {
        median(self.between_reports.clone())
    }

    /// Other boards are silent while nothing moves. But two reports of one square are always a whole number
    /// of scans apart, so the shortest such times are one scan.
    pub fn between_changes(&self) -> Option<Duration> {
        let gaps = self.between_changes.iter().copied().filter(|&gap| gap >= SHORTEST_SCAN_OF_SQUARES);
        let shortest = gaps.clone().min()?;
        median(gaps.filter(|&gap| gap < shortest * 3 / 2).collect())
    }
}

fn median(mut times: Vec<Duration>) -> Option<Duration> {
    times.sort_unstable();
    (times.len() >= FEWEST_SAMPLES).then(|| times[times.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scan_time_is_found_among_its_multiples() {
        let mut timer = ScanTimer::default();
        for (ms, square) in [(0, 0), (450, 0), (460, 1), (680, 0), (690, 0), (910, 0), (1135, 0), (5000, 1)] {
            timer.take(Moment::from_millis(ms), &BoardEvent::Square(Square::new(square), None));
        }
        assert_eq!(timer.between_changes(), Some(Duration::from_millis(225)));
    }
}
